"""Which sequences train, validate and test. The unit is always a whole sequence."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from seqexplore.core.arrays import Array, digest
from seqexplore.core.errors import InputError
from seqexplore.data.column import Column
from seqexplore.data.corpus import Corpus

PARTS = ("train", "validation", "test")
METHODS = {
    "standard": "The dataset's own protocol",
    "holdout": "Random hold-out",
    "k-fold": "k-fold: each fold in turn is the test set",
    "one-fold-trains": "One fold trains and the others test",
    "cross-validation": "One test set; settings chosen by k-fold cross-validation",
}
MAX_FOLDS = 100
_TEST_SHARE = 0.2


@dataclass(frozen=True)
class Protocol:
    """How to draw samples from a corpus.

    `standard` and `holdout` make `repeats` samples, numbered from `fold`. Where the corpus has its
    own folds, `standard` trains on the fold of that number. The other methods make `k` samples.
    A training size counts the validation sequences that are held out of it.
    """

    method: str = "standard"
    train_sizes: tuple[int, ...] = ()  # none: the dataset's usual size
    fold: int = 0
    repeats: int = 1
    k: int = 5
    group_equal: bool = False  # keep equal label sequences on one side of every cut
    seed: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.method, str) or self.method not in METHODS:
            raise InputError(f"The protocol's method is {self.method!r}. Use one of: {', '.join(METHODS)}.")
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
        if self.method in ("standard", "holdout"):
            return range(self.fold, self.fold + self.repeats)
        return range(self.k)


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


def split(corpus: Corpus, protocol: Protocol, sizes: Sizes) -> list[Split]:
    """A split for each training size and fold. Within a fold, smaller samples lie inside larger ones."""
    splitter = _Splitter(corpus, protocol, sizes)
    pools = {fold: splitter.pools(fold) for fold in protocol.folds}
    available = max(len(pool.train) for pool in pools.values())
    for size in protocol.train_sizes:
        if size > available:
            raise InputError(
                f"The training size is {size:,}, but this protocol leaves {available:,} sequences of "
                f"{corpus.about.title} to train on. Choose a size of at most {available:,}."
            )
    wanted = protocol.train_sizes or (min(sizes.train_size or available, available),)
    return [splitter.sample(pool, size, fold) for size in wanted for fold, pool in pools.items()]


def most_training(corpus: Corpus, protocol: Protocol, sizes: Sizes) -> int:
    """The largest training size that `split` accepts."""
    splitter = _Splitter(corpus, protocol, sizes)
    return max(len(splitter.pools(fold).train) for fold in protocol.folds)


class _Pools(NamedTuple):
    train: Array  # shuffled
    validation: Array | None  # None: hold it out of the training sample
    test: Array


class _Splitter:
    def __init__(self, corpus: Corpus, protocol: Protocol, sizes: Sizes) -> None:
        self.corpus, self.protocol, self.sizes = corpus, protocol, sizes
        self.everything = np.flatnonzero(corpus.X.lengths)
        self.groups = np.arange(len(corpus))
        if protocol.group_equal:
            self.groups = Column.of("group", map(tuple, corpus.y)).codes

    def pools(self, fold: int) -> _Pools:
        method = self.protocol.method
        if method == "cross-validation":
            fold = self.protocol.fold
        random = self._random(0, fold)
        if method in ("k-fold", "one-fold-trains"):
            inside, outside = self._fold(fold)
            train, test = (outside, inside) if method == "k-fold" else (inside, outside)
            validation = None
        elif method == "holdout" or self.protocol.group_equal:
            train, test = self._hold_out_test(self.everything, random)
            validation = None
        else:
            train, validation, test = self._own_split(fold, random)
        separate = self.sizes.separate_validation
        if validation is None and separate and method != "cross-validation":
            train, validation = self._cut(train, min(separate, len(train) // 3), random)
        return _Pools(random.permutation(train), validation, test)

    def sample(self, pools: _Pools, size: int, fold: int) -> Split:
        train, validation = pools.train[:size], pools.validation
        if self.protocol.method == "cross-validation":
            validation = self._deal(train, self._random(1))[fold]
            train = np.setdiff1d(train, validation)
        elif validation is None:
            wanted = self.sizes.validation_size
            count = round(wanted * len(train)) if wanted < 1 else min(int(wanted), len(train) // 3)
            train, validation = self._cut(train, count, self._random(2, fold))
        return Split(
            size, fold, *(np.sort(part).astype(np.int64) for part in (train, validation, pools.test))
        )

    def _own_split(self, fold: int, random: np.random.Generator) -> tuple[Array, Array | None, Array]:
        folds = self.corpus.folds
        if folds is not None:
            if fold > folds.max():
                raise InputError(
                    f"{self.corpus.about.title} has the folds 0 to {folds.max()}, and no fold {fold}. "
                    "Lower the first fold or the repeats."
                )
            train, test = self._own_fold(folds, fold)
            return train, None, test
        own = {name: np.intersect1d(part, self.everything) for name, part in self.corpus.parts.items()}
        own = {name: part for name, part in own.items() if len(part)}
        train = own.get("train", self.everything)
        train, test = (train, own["test"]) if "test" in own else self._hold_out_test(train, random)
        # A paper that names a training size holds its validation data out of that sample.
        return train, None if self.sizes.train_size else own.get("validation"), test

    def _own_fold(self, folds: Array, fold: int) -> tuple[Array, Array]:
        inside = folds[self.everything] == fold
        return self.everything[inside], self.everything[~inside]

    def _fold(self, fold: int) -> tuple[Array, Array]:
        folds = self.corpus.folds
        if folds is not None and folds.max() + 1 == self.protocol.k and not self.protocol.group_equal:
            return self._own_fold(folds, fold)
        inside = self._deal(self.everything, self._random(1))[fold]
        return inside, np.setdiff1d(self.everything, inside)

    def _hold_out_test(self, sequences: Array, random: np.random.Generator) -> tuple[Array, Array]:
        count = self.sizes.test_size or round(_TEST_SHARE * len(sequences))
        return self._cut(sequences, min(count, len(sequences) // 2), random)

    def _shuffled(self, sequences: Array, pieces: int, random: np.random.Generator) -> tuple[Array, Array]:
        """The sequences with their groups in random order, and the places where a group starts."""
        groups, group_of = np.unique(self.groups[sequences], return_inverse=True)
        if len(groups) < pieces:
            unit = "distinct label sequences" if self.protocol.group_equal else "sequences"
            raise InputError(
                f"{self.corpus.about.title} has too few {unit} to split into training, validation and "
                f"test data: {len(groups)} would have to make {pieces} parts. Add sequences, use fewer "
                "folds or a larger training size, or cut a long recording into pieces."
            )
        ranks = random.permutation(len(groups))[group_of]
        order = np.argsort(ranks, kind="stable")
        return sequences[order], np.flatnonzero(np.diff(ranks[order])) + 1

    def _cut(self, sequences: Array, count: int, random: np.random.Generator) -> tuple[Array, Array]:
        """The rest, and about `count` sequences; neither is empty."""
        shuffled, starts = self._shuffled(sequences, 2, random)
        cut = starts[np.argmin(np.abs(starts - count))]
        return shuffled[cut:], shuffled[:cut]

    def _deal(self, sequences: Array, random: np.random.Generator) -> list[Array]:
        """k folds, with numbers of groups that differ by at most one."""
        k = self.protocol.k
        shuffled, starts = self._shuffled(sequences, k, random)
        return np.split(shuffled, starts[np.arange(1, k) * (len(starts) + 1) // k - 1])

    def _random(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.protocol.seed, *purpose])
