"""Which sequences train, validate and test. The unit is a whole sequence, or a whole group of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from seqexplore.core.disk.arrays import Array, digest
from seqexplore.core.errors import InputError
from seqexplore.data.corpus import PARTS as PARTS
from seqexplore.data.corpus import Corpus
from seqexplore.data.groups import STRETCH, described
from seqexplore.data.protocols import folded, held_out
from seqexplore.data.protocols.folded import MAX_FOLDS
from seqexplore.data.protocols.method import Cutter, Method

PROTOCOLS: dict[str, Method] = {
    "standard": held_out.Standard(),
    "holdout": held_out.Holdout(),
    "k-fold": folded.KFold(),
    "one-fold-trains": folded.OneFoldTrains(),
    "cross-validation": folded.CrossValidation(),
    "leave-one-group-out": folded.LeaveOneGroupOut(),
    "known-and-new": held_out.KnownAndNew(),
}


@dataclass(frozen=True)
class Protocol:
    """How to split a corpus into training, validation and test sequences.

    Each split is called a sample. There is one for every training size and fold. Where the corpus has
    groups, each stays on one side of every cut that is made here.

    Parameters
    ----------
    method : str
        "standard" follows the data's own folds or test set, and otherwise acts as "holdout", which draws
        a test set at random. "k-fold" tests on each of k folds in turn, and "one-fold-trains" trains on
        each in turn. "cross-validation" keeps one test set, and chooses settings by their mean loss over
        k folds of the rest. "leave-one-group-out" tests on each of the corpus's groups in turn.
        "known-and-new" is "standard" with a quarter of the distinct label sequences kept out of training
        and validation, for data such as OCR whose test words would otherwise all be known.
    train_sizes : list of int, optional
        Numbers of training sequences, counting those that are held out of them for validation. By
        default, the dataset's usual size.
    fold : int
        The number of the first repeat. Where the corpus has its own folds, "standard" trains on the fold
        of that number.
    repeats : int
        How many samples "standard", "holdout" and "known-and-new" draw at each size.
    k : int
        The number of folds, for the other methods. "leave-one-group-out" sets it to the number of groups.
    group_equal : bool
        Whether sequences with equal labels stay on one side of every cut.
    seed : int
        Fixes the splits and the bootstraps.

    Examples
    --------
    >>> list(sx.Protocol("k-fold", k=3).folds)
    [0, 1, 2]
    >>> sx.Protocol(train_sizes=[200, 100], repeats=5).train_sizes
    (100, 200)
    """

    method: str = "standard"
    train_sizes: tuple[int, ...] = ()
    fold: int = 0
    repeats: int = 1
    k: int = 5
    group_equal: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.method, str) or self.method not in PROTOCOLS:
            raise InputError(f"The protocol's method is {self.method!r}. Use one of: {', '.join(PROTOCOLS)}.")
        if not isinstance(self.group_equal, bool):
            raise InputError(f"The protocol's group_equal is {self.group_equal!r}. Use true or false.")
        given = self.train_sizes if np.iterable(self.train_sizes) else [self.train_sizes]
        sizes = {_whole("training size", size, 2, 10**9) for size in given}
        object.__setattr__(self, "train_sizes", tuple(sorted(sizes)))
        bounds = {"fold": (0, MAX_FOLDS), "repeats": (1, MAX_FOLDS), "k": (2, MAX_FOLDS), "seed": (0, 2**32)}
        for name, (low, high) in bounds.items():
            object.__setattr__(self, name, _whole(name, getattr(self, name), low, high))

    @property
    def folds(self) -> range:
        """The numbers of the samples that are drawn at each training size."""
        return PROTOCOLS[self.method].folds(self)


def _whole(name: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"The protocol's {name} is {value!r}. Use a whole number from {low} to {high:,}.")
    return int(value)


@dataclass(frozen=True)
class Sizes:
    """A dataset's usual numbers of sequences."""

    train_size: int | None = None  # None: all that are left
    validation_size: float = 0.15  # a share of the training sample, or a count
    separate_validation: int | None = None  # validate on this many other sequences instead
    test_size: int | None = None


class Split(NamedTuple):
    size: int  # the training size that names it; the same for every fold
    fold: int
    train: Array
    validation: Array
    test: Array

    @property
    def key(self) -> str:
        return digest(self.train, self.validation, self.test)


def settled(corpus: Corpus, protocol: Protocol) -> Protocol:
    """The protocol with its number of folds, where the corpus decides that."""
    return PROTOCOLS[protocol.method].settled(protocol, corpus)


def split(corpus: Corpus, protocol: Protocol, sizes: Sizes) -> list[Split]:
    """A split for each training size and fold. Within a fold, smaller samples lie inside larger ones."""
    protocol = settled(corpus, protocol)
    method, cutter = PROTOCOLS[protocol.method], Cutter(corpus, protocol, sizes)
    pools = {fold: method.pools(cutter, fold) for fold in protocol.folds}
    available = max(len(pool.train) for pool in pools.values())
    for size in protocol.train_sizes:
        if size > available:
            raise InputError(
                f"The training size is {size:,}, but this protocol leaves {available:,} sequences of "
                f"{corpus.about.title} to train on. Choose a size of at most {available:,}."
            )
    splits = []
    for size in protocol.train_sizes or (min(sizes.train_size or available, available),):
        for fold, (train, validation, test) in pools.items():
            sample = train[:size]
            parts = method.hold_out(cutter, sample, fold) if validation is None else (sample, validation)
            splits.append(Split(size, fold, *(np.sort(part).astype(np.int64) for part in (*parts, test))))
    return splits


def most_training(corpus: Corpus, protocol: Protocol, sizes: Sizes) -> int:
    """The largest training size that `split` accepts."""
    protocol = settled(corpus, protocol)
    method, cutter = PROTOCOLS[protocol.method], Cutter(corpus, protocol, sizes)
    return max(len(method.pools(cutter, fold).train) for fold in protocol.folds)


def groups_sentence(corpus: Corpus, splits: Sequence[Split]) -> str:
    """What became of the corpus's groups in these splits; empty if it has none."""
    if (groups := corpus.X.groups) is None:
        return ""
    if groups.name == STRETCH:
        return "There are too few recordings to hold one out, so unbroken stretches of time are held out."
    sides = [[set(groups.codes[getattr(each, part)].tolist()) for part in PARTS] for each in splits]
    if any(sum(map(len, each)) > len(set().union(*each)) for each in sides):
        return f"The data's own split puts some of its {described(groups)} on two sides."
    whole = f"Each of the {described(groups)} stays on one side"
    if len(splits) != 1:
        return f"{whole} of every split."
    train, validation, test = map(len, sides[0])
    return f"{whole}: {train:,} for training, {validation:,} for validation and {test:,} for test."
