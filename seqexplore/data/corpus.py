"""Labelled sequences, and what is known about them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from seqexplore.core.arrays import Array, digest, item_indices, unflatten
from seqexplore.data.column import Column
from seqexplore.data.conversion import as_inputs, as_labels
from seqexplore.data.inputs import Inputs


@dataclass(frozen=True)
class About:
    """What a page or a report says about a corpus. All of it is plain text."""

    title: str
    description: str = ""
    credit: str = ""
    terms: str = ""
    sequence_noun: str = "sequence"
    item_noun: str = "item"
    image_shape: tuple[int, int] | None = None  # rows and columns, where the numbers are pixels


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Input sequences `X` with their label lists `y`."""

    X: Inputs
    labels: Column
    about: About
    # Sequence numbers under "train", "validation" and "test", where the source has its own split.
    parts: Mapping[str, Array] = field(default_factory=dict)
    folds: Array | None = None  # each sequence's fold, where the source has its own folds

    @classmethod
    def from_lists(cls, X: Any, y: Any, title: str = "data") -> "Corpus":
        inputs = as_inputs(X)
        return cls(inputs, as_labels(y, inputs.offsets), About(title))

    @cached_property
    def y(self) -> list[list[Any]]:
        return unflatten(self.labels.tolist(), self.X.offsets)

    @cached_property
    def tokens(self) -> list[list[str]] | None:
        text = self.X.text
        return None if text is None else unflatten(text.tolist(), self.X.offsets)

    @cached_property
    def fingerprint(self) -> str:
        return digest(self.X.fingerprint, self.labels.codes, self.labels.values)

    def take(self, sequences: Sequence[int] | Array) -> "Corpus":
        """Some of the sequences, in the order given; repeats are allowed."""
        chosen = np.arange(len(self))[sequences]
        items, _ = item_indices(self.X.offsets, chosen)
        folds = None if self.folds is None else self.folds[chosen]
        return replace(self, X=self.X.take(chosen), labels=self.labels.take(items), parts={}, folds=folds)

    def __len__(self) -> int:
        return len(self.X)

    def __repr__(self) -> str:
        n_labels = len(np.unique(self.labels.codes))
        return f"<{self.about.title}: {len(self):,} sequences, {self.X.n_items:,} items, {n_labels} labels>"
