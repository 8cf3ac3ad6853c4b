"""What a protocol's method declares, and the cuts that it is made of."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import InputError
from seqexplore.data.corpus import Corpus
from seqexplore.data.groups import STRETCH, described, equal_sequences, joined, nearest, shuffled_by_group

if TYPE_CHECKING:
    from seqexplore.data.splits import Protocol, Sizes

_TEST_SHARE = 0.2
_LEAST_STRETCHES = 5  # so that one of them is about the share that a cut asks for
# What a stream of random numbers is for. Stored trials depend on these numbers.
FOR_POOLS, FOR_FOLDS, FOR_VALIDATION, FOR_NEW_LABELS = range(4)


class Pools(NamedTuple):
    """A fold's sequences, before a training sample of some size is drawn."""

    train: Array  # shuffled
    validation: Array | None  # None: hold it out of the training sample
    test: Array


class Method(ABC):
    """One way to split a corpus, and all that the engine, the reports and the pages know of it."""

    title: str  # in a menu
    sentence: str  # in a report; {k} stands for the number of folds
    count = "k"  # what says how many samples it makes: `Protocol`'s "k" or "repeats", or the data's "groups"
    own_split = False  # whether it follows the corpus's own folds or test set
    chooses_across_folds = False  # whether settings are chosen by their mean loss over the folds

    @abstractmethod
    def pools(self, cutter: "Cutter", fold: int) -> Pools: ...

    def applies(self, corpus: Corpus) -> bool:
        """Whether a menu should offer it for this corpus."""
        return True

    def settled(self, protocol: "Protocol", corpus: Corpus) -> "Protocol":
        """The protocol, with whatever the corpus decides filled in."""
        return protocol

    def folds(self, protocol: "Protocol") -> range:
        return range(protocol.k)

    def hold_out(self, cutter: "Cutter", sample: Array, fold: int) -> tuple[Array, Array]:
        """A training sample as training and validation sequences, where the pools have none to validate."""
        wanted = cutter.sizes.validation_size
        count = round(wanted * len(sample)) if wanted < 1 else min(int(wanted), len(sample) // 3)
        return cutter.cut(sample, count, cutter.random(FOR_VALIDATION, fold))

    def describe(self, protocol: "Protocol", corpus: Corpus | None) -> str:
        """How the data was split, as a sentence without its full stop. The corpus may not be at hand."""
        return self.sentence.format(k=protocol.k)


class Cutter:
    """Cuts a corpus's sequences at random, and never through a group."""

    def __init__(self, corpus: Corpus, protocol: "Protocol", sizes: "Sizes") -> None:
        self.corpus, self.protocol, self.sizes = corpus, protocol, sizes
        self.everything = np.flatnonzero(corpus.X.lengths)
        self.own_groups = own = corpus.X.groups
        self.groups = np.arange(len(corpus)) if own is None else own.codes
        if protocol.group_equal:
            equal = equal_sequences(corpus.labels.codes, corpus.X.offsets)
            self.groups = equal if own is None else joined(own.codes, equal)

    def random(self, *purpose: int) -> np.random.Generator:
        """Each purpose has its own stream, so that a draw for one leaves the others as they were."""
        return np.random.default_rng([self.protocol.seed, *purpose])

    def pools(
        self, train: Array, test: Array, random: np.random.Generator, validation: Array | None = None
    ) -> Pools:
        """Shuffles `train`, after taking out the validation sequences if the dataset keeps them apart."""
        if validation is None and (separate := self.sizes.separate_validation):
            train, validation = self.cut(train, min(separate, len(train) // 3), random)
        train = random.permutation(train)
        if self.own_groups is not None and len(train) > 1:
            # Even the smallest training sample must hold two groups, as one is held out for validation.
            other = max(int(np.argmax(self.groups[train] != self.groups[train[0]])), 1)
            train[[1, other]] = train[[other, 1]]
        return Pools(train, validation, test)

    def own_fold(self, folds: Array, fold: int) -> tuple[Array, Array]:
        """The sequences inside and outside one of the corpus's own folds."""
        inside = folds[self.everything] == fold
        return self.everything[inside], self.everything[~inside]

    def hold_out_test(self, sequences: Array, random: np.random.Generator) -> tuple[Array, Array]:
        count = self.sizes.test_size or round(_TEST_SHARE * len(sequences))
        return self.cut(sequences, min(count, len(sequences) // 2), random, spare=self.own_groups is not None)

    def cut(
        self, sequences: Array, count: int, random: np.random.Generator, spare: bool = False
    ) -> tuple[Array, Array]:
        """The rest, and about `count` sequences; neither is empty.

        With `spare`, the rest keeps two groups if it can, so that it can be cut again.
        """
        shuffled, starts = self._shuffled(sequences, 2, random)
        cut = nearest(starts[:-1] if spare and len(starts) > 1 else starts, count)
        return shuffled[cut:], shuffled[:cut]

    def deal(self, sequences: Array, fold: int) -> tuple[Array, Array]:
        """The sequences inside and outside one of k folds, whose numbers of groups differ by at most one."""
        k = self.protocol.k
        shuffled, starts = self._shuffled(sequences, k, self.random(FOR_FOLDS))
        inside = np.split(shuffled, starts[np.arange(1, k) * (len(starts) + 1) // k - 1])[fold]
        return inside, np.setdiff1d(sequences, inside)

    def _shuffled(self, sequences: Array, pieces: int, random: np.random.Generator) -> tuple[Array, Array]:
        """The sequences with their groups in random order, and the places where a group starts."""
        groups, own = self.groups[sequences], self.own_groups
        if own and own.name == STRETCH and not self.protocol.group_equal and len(np.unique(groups)) < pieces:
            # Stretches are no subjects: where there are too few, shorter ones serve as well.
            groups = sequences.argsort().argsort() * max(pieces, _LEAST_STRETCHES) // len(sequences)
        if (found := len(np.unique(groups))) < pieces:
            raise InputError(self._too_few(found, pieces))
        order, starts = shuffled_by_group(groups, random)
        return sequences[order], starts

    def _too_few(self, found: int, pieces: int) -> str:
        unit = "distinct label sequences" if self.protocol.group_equal else "sequences"
        remedy = (
            "Add sequences, use fewer folds or a larger training size, or cut a long recording into pieces."
        )
        if self.own_groups is not None:
            unit = "groups"
            remedy = f"It has {described(self.own_groups)}, and each must stay whole. "
            if self.protocol.group_equal:
                remedy += "Equal label sequences join them into fewer, so stop keeping those together. "
            remedy += (
                "Add groups (at least three are needed), or use fewer folds or a larger training size. "
                "To test on more data from the same groups instead, read the data with none (group=False)."
            )
        return (
            f"{self.corpus.about.title} has too few {unit} to split into training, validation and "
            f"test data: {found} would have to make {pieces} parts. {remedy}"
        )
