"""Labelled sequences, and what is known about them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from seqexplore.core.disk.arrays import Array, digest, item_indices, unflatten
from seqexplore.core.errors import InputError
from seqexplore.core.released import extended
from seqexplore.data.column import Column
from seqexplore.data.conversion import as_inputs, as_labels
from seqexplore.data.groups import as_groups
from seqexplore.data.inputs import Inputs

PARTS = ("train", "validation", "test")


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
    """Input sequences `X` with their label lists `y`.

    Get one from `sx.load`, `sx.read` or `Corpus.from_lists`. Its length is its number of sequences.

    Parameters
    ----------
    X : sequence of sequences
        The inputs. It acts as a list, and any learner's `fit` and `predict` take it.
    labels : column
        Every item's label, in order: item i has `labels.values[labels.codes[i]]`.
    about : record
        The title, description, credit and terms of use.
    parts : dict, optional
        Sequence numbers under "train", "validation" and "test", where the source has its own split.
    folds : array of int, optional
        Each sequence's fold, where the source has its own folds.

    Attributes
    ----------
    y : list of lists
        The labels of each sequence.
    tokens : list of lists of str, or None
        The words or letters of each sequence, where the inputs have text.
    groups : array, or None
        Each sequence's group, such as its speaker. Splits and bootstraps keep a group whole. `X` carries
        them, so `SLE` and `Bagged` do so too.
    fingerprint : str
        A hash of the inputs and the labels.

    Examples
    --------
    >>> data = sx.Corpus.from_lists([["the", "dog"], ["run"]], [["D", "N"], ["V"]])
    >>> data
    <data: 2 sequences, 3 items, 3 labels>
    >>> data.X[0], data.y[0]
    (['the', 'dog'], ['D', 'N'])
    """

    X: Inputs
    labels: Column
    about: About
    parts: Mapping[str, Array] = field(default_factory=dict)
    folds: Array | None = None

    @classmethod
    def from_lists(
        cls, X: Any, y: Any, title: str = "data", *, groups: Any = None, parts: Any = None
    ) -> "Corpus":
        """Make a corpus of sequences that are in memory.

        Parameters
        ----------
        X : list
            For each sequence: a list of strings, a 2-D array with a row for each item, a list of feature
            dicts, or a DataFrame.
        y : list of lists
            A label for each item of each sequence.
        title : str
            What charts and reports call it.
        groups : list, optional
            A name or number for each sequence: its subject, speaker or document. No split divides a group.
        parts : list or dict, optional
            The data's own split: "train", "validation" or "test" for each sequence, or sequence numbers
            under those names.

        Returns
        -------
        Corpus
            Ready for `sx.sweep`.
        """
        inputs = as_inputs(X)
        if groups is not None:
            inputs = replace(inputs, groups=as_groups(groups, len(inputs)))
        own = {} if parts is None else _as_parts(parts, len(inputs))
        return cls(inputs, as_labels(y, inputs.offsets), About(title), own)

    @cached_property
    def groups(self) -> Array | None:
        return None if self.X.groups is None else pd.Series(self.X.groups.tolist()).to_numpy()

    @cached_property
    def y(self) -> list[list[Any]]:
        return unflatten(self.labels.tolist(), self.X.offsets)

    @cached_property
    def tokens(self) -> list[list[str]] | None:
        text = self.X.text
        return None if text is None else unflatten(text.tolist(), self.X.offsets)

    @cached_property
    def fingerprint(self) -> str:
        return extended(digest(self.X.fingerprint, self.labels.codes, self.labels.values), self, "Corpus")

    def take(self, sequences: Sequence[int] | Array) -> "Corpus":
        """Pick some of the sequences.

        Parameters
        ----------
        sequences : list of int
            Their numbers, from 0, in the order wanted. Repeats are allowed.

        Returns
        -------
        Corpus
            Those sequences. They keep their folds and groups, but not the source's own split.
        """
        chosen = np.arange(len(self))[sequences]
        items, _ = item_indices(self.X.offsets, chosen)
        folds = None if self.folds is None else self.folds[chosen]
        return replace(self, X=self.X.take(chosen), labels=self.labels.take(items), parts={}, folds=folds)

    def __len__(self) -> int:
        return len(self.X)

    def __repr__(self) -> str:
        n_labels = len(np.unique(self.labels.codes))
        return f"<{self.about.title}: {len(self):,} sequences, {self.X.n_items:,} items, {n_labels} labels>"


def _as_parts(given: Any, n_sequences: int) -> dict[str, Array]:
    """Check a caller's split. Sequences that a dict leaves out train, unless it lists those that do."""
    if not isinstance(given, Mapping):
        names = list(given) if np.iterable(given) and not isinstance(given, str) else [given]
        if len(names) != n_sequences:
            raise InputError(
                f"X has {n_sequences:,} sequences and parts has {len(names):,}. Give one part for each."
            )
        given = {name: [at for at, each in enumerate(names) if each == name] for name in set(map(str, names))}
    for name in given:
        if name not in PARTS:
            raise InputError(f"parts has {name!r}. Use 'train', 'validation' or 'test'.")
    parts = {name: np.array(list(given[name]) if np.iterable(given[name]) else [None]) for name in given}
    parts = {name: part for name, part in parts.items() if len(part)}
    for name, part in parts.items():
        if part.ndim != 1 or part.dtype.kind not in "iu" or part.min() < 0 or part.max() >= n_sequences:
            raise InputError(f"parts[{name!r}] must list sequence numbers from 0 to {n_sequences - 1}.")
    if not parts:
        return {}
    uses = np.bincount(np.concatenate(list(parts.values())), minlength=n_sequences)
    if uses.max() > 1:
        raise InputError(f"parts lists sequence {uses.argmax()} twice. Put each sequence in one part.")
    if not len(parts.setdefault("train", np.flatnonzero(uses == 0))):
        raise InputError("parts leaves nothing to train on. Put some sequences under 'train'.")
    return {name: np.sort(parts[name]).astype(np.int64) for name in PARTS if name in parts}
