"""The input side of many sequences, flat."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
import scipy.sparse

from seqexplore.core.disk.arrays import Array, digest, item_indices
from seqexplore.data.column import Column

InputKind = Literal["words", "symbols", "numbers", "table", "features"]


@dataclass(frozen=True, eq=False, repr=False)
class Inputs(Sequence[Any]):
    """Acts as a list of input sequences; every array has a row per item.

    `inputs[i]` is a list of strings (one text column), a 2-D array (unnamed numbers), a list of
    feature dicts (sparse features) or else a DataFrame. A slice or an index array gives `Inputs`.
    Named numbers are measurements, which learners standardise; unnamed ones are used as given.
    """

    offsets: Array  # int64, one more than there are sequences
    columns: tuple[Column, ...] = ()
    numbers: Array | None = None  # float64 (items, dimensions); NaN is a gap
    number_names: tuple[str, ...] | None = None
    sparse: scipy.sparse.csr_array | None = None  # (items, features); never beside columns or numbers
    sparse_names: tuple[str, ...] = ()
    # One for each sequence, and no feature. They are kept here so that a learner that resamples has them.
    groups: Column | None = None
    # How a file was read, in JSON values. It is kept here so that a model trained on these has it too.
    reading: Mapping[str, Any] | None = None

    @property
    def n_items(self) -> int:
        return int(self.offsets[-1])

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    @property
    def text(self) -> Column | None:
        """The tokens: the first text column."""
        return next((column for column in self.columns if column.kind == "text"), None)

    @cached_property
    def kind(self) -> InputKind:
        if self.sparse is not None:
            return "features"
        if not self.columns:
            return "numbers"
        if self.numbers is not None or len(self.columns) > 1 or self.text is None:
            return "table"
        return "words" if self.text.compact().holds_words else "symbols"

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the items, whatever their groups."""
        parts: list[Any] = [self.offsets, self.numbers, self.number_names]
        for column in map(Column.compact, self.columns):
            parts += [column.name, column.kind, column.codes, column.values]
        if self.sparse is not None:
            parts += [self.sparse.indptr, self.sparse.indices, self.sparse.data, self.sparse_names]
        return digest(*parts)

    def take(self, sequences: Sequence[int] | Array) -> "Inputs":
        chosen = np.arange(len(self))[sequences]
        items, offsets = item_indices(self.offsets, chosen)
        return replace(
            self,
            offsets=offsets,
            columns=tuple(column.take(items) for column in self.columns),
            numbers=None if self.numbers is None else self.numbers[items],
            sparse=None if self.sparse is None else self.sparse[items],
            groups=self.groups and self.groups.take(chosen),
        )

    def part(self, items: slice) -> "Inputs":
        """Some neighbouring items, as one sequence."""
        cut = np.array([0, *items.indices(self.n_items)[:2], self.n_items])
        return replace(self, offsets=cut, groups=None).take([1])

    def without_empty(self) -> "Inputs":
        return self if self.lengths.all() else self.take(np.flatnonzero(self.lengths))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return self.take(np.arange(len(self))[index])
        if np.ndim(index):
            return self.take(index)
        number = range(len(self))[index]
        return self._sequence(slice(self.offsets[number], self.offsets[number + 1]))

    def __iter__(self) -> Iterator[Any]:
        return (self[number] for number in range(len(self)))

    def __add__(self, other: Sequence[Any]) -> list[Any]:
        return [*self, *other]

    def __radd__(self, other: Sequence[Any]) -> list[Any]:
        return [*other, *self]

    def __repr__(self) -> str:
        return f"<{len(self):,} sequences of {self.kind}, {self.n_items:,} items>"

    def _sequence(self, items: slice) -> Any:
        if self.sparse is not None:
            return [self._features(item) for item in range(items.start, items.stop)]
        if self.kind in ("words", "symbols"):
            return self.columns[0].take(items).tolist()
        if self.numbers is not None and self.number_names is None:
            return self.numbers[items]
        table: dict[str, Any] = {column.name: column.take(items).tolist() for column in self.columns}
        if self.numbers is not None and self.number_names is not None:
            table |= dict(zip(self.number_names, self.numbers[items].T, strict=True))
        frame = pd.DataFrame(table)
        frame.attrs["text"] = [column.name for column in self.columns if column.kind == "text"]
        return frame

    def _features(self, item: int) -> dict[str, float]:
        assert self.sparse is not None
        row = slice(self.sparse.indptr[item], self.sparse.indptr[item + 1])
        names = [self.sparse_names[index] for index in self.sparse.indices[row].tolist()]
        return dict(zip(names, self.sparse.data[row].tolist(), strict=True))
