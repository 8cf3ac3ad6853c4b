"""Sliding windows over items and labels, without copying a window out.

The items lie in one table with padding rows between sequences, so every window has the same
shape in memory: attribute a of window i is `cells[starts[i] + reach[a]]`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from seqexplore.core import limits
from seqexplore.core.disk.arrays import Array, offsets_of
from seqexplore.data.inputs import Inputs
from seqexplore.features.window_blocks import BlockCoder
from seqexplore.features.window_items import UNSEEN

LEFT_TO_RIGHT, RIGHT_TO_LEFT = "left-to-right", "right-to-left"
PADDING = "(padding)"


class Window(NamedTuple):
    """How many items are seen on each side, and how many labels are fed back."""

    left: int = 0
    right: int = 0
    outputs: int = 0
    direction: str = LEFT_TO_RIGHT

    @property
    def input_shifts(self) -> range:
        return range(-self.left, self.right + 1)

    @property
    def output_shifts(self) -> list[int]:
        """Nearest first."""
        side = -1 if self.direction == LEFT_TO_RIGHT else 1
        return [side * distance for distance in range(1, self.outputs + 1)]

    @property
    def margin(self) -> int:
        return max(self.left, self.right, self.outputs)


class Attribute(NamedTuple):
    name: str
    shift: int  # from the item being labelled
    column: int  # in the table
    values: list[Any]  # none for a number


class Windows(NamedTuple):
    """A nominal attribute holds a code below its arity, or UNSEEN. A number has arity 0."""

    cells: Array  # float64, the table's rows end to end
    width: int  # of the table
    starts: Array  # (windows,) int64
    reach: Array  # (attributes,) int64
    arity: Array  # (attributes,) int64

    @classmethod
    def of_rows(cls, rows: Array, arity: Array) -> "Windows":
        """An ordinary table, a window to a row."""
        count, width = rows.shape
        cells = np.array(rows, np.float64, order="C").reshape(-1)
        return cls(cells, width, np.arange(count) * width, np.arange(width), arity)

    @property
    def size(self) -> int:
        return len(self.starts)

    def take(self, chosen: Array | slice) -> "Windows":
        return Windows(self.cells, self.width, self.starts[chosen], self.reach, self.arity)

    def attribute(self, number: int) -> Array:
        return self.cells[self.starts + self.reach[number]]

    def rows(self) -> Array:
        return self.cells[self.starts[:, None] + self.reach]

    @property
    def one_hot_offsets(self) -> Array:
        """Attribute a has the columns `offsets[a]:offsets[a + 1]` of `one_hot()`."""
        return offsets_of(np.maximum(self.arity, 1))

    def one_hot(self, sparse: bool) -> Any:
        """The matrix that scikit-learn takes: a column for each number and for each nominal value."""
        offsets, nominal = self.one_hot_offsets, self.arity > 0
        per_window = 40 * len(self.reach) + (0 if sparse else 8 * int(offsets[-1]))
        limits.check_memory("Giving these windows to a scikit-learn classifier", self.size * per_window)
        rows = self.rows()
        entries = np.where(nominal, rows != UNSEEN, rows)
        columns = (offsets[:-1] + np.where(nominal, np.maximum(rows, 0), 0)).astype(np.int32)
        ends = np.arange(self.size + 1, dtype=np.int32) * len(self.reach)
        matrix = scipy.sparse.csr_array((entries.ravel(), columns.ravel(), ends), (self.size, offsets[-1]))
        matrix.eliminate_zeros()
        return matrix if sparse else matrix.toarray()


@dataclass(frozen=True, eq=False)
class WindowCoder:
    """A row of the table holds the item's label, a padding flag, then the item's own columns."""

    items: BlockCoder
    window: Window
    labels: list[Any]

    @cached_property
    def attributes(self) -> list[Attribute]:
        """The inputs from left to right, then the outputs, nearest first."""
        found, bare = [], not self.items.columns
        for shift in self.window.input_shifts:
            columns = self.items.seen_at(shift)
            for column, (name, values) in columns.items():
                padded = [*values, PADDING] if values and shift else values
                found.append(Attribute(name, shift, column + 2, padded))
            if (
                (shift and not all(values for _, values in columns.values()))
                or not (shift or columns)
                or bare
            ):
                found.append(Attribute("padding", shift, 1, ["no", "yes"]))
        outputs = [*self.labels, PADDING]
        return found + [Attribute("label", shift, 0, outputs) for shift in self.window.output_shifts]

    @cached_property
    def arity(self) -> Array:
        return np.array([len(each.values) for each in self.attributes], np.int64)

    def encode(self, inputs: Inputs, labels: Array | None = None) -> Windows:
        """A window for each item. Its label is `cells[start]`, which a decoder may fill in."""
        margin = self.window.margin
        padding = [len(self.labels), 1, *(len(values) for _, values in self.items.columns)]
        n_rows, width = inputs.n_items + margin * (len(inputs) + 1), len(padding)
        limits.check_memory("Laying out the windows", 16 * n_rows * width)
        rows = np.arange(inputs.n_items) + margin * np.repeat(np.arange(1, len(inputs) + 1), inputs.lengths)
        table = np.tile(np.array(padding, np.float64), (n_rows, 1))
        table[rows, 0] = UNSEEN if labels is None else labels
        table[rows, 1] = 0
        table[rows, 2:] = self.items.encode(inputs)
        reach = np.array([each.shift * width + each.column for each in self.attributes], np.int64)
        return Windows(table.reshape(-1), width, rows * width, reach, self.arity)

    def in_given_units(self, attribute: Attribute, number: float) -> float:
        """Undo the standardisation of a numeric attribute's value."""
        return self.items.in_given_units(attribute.column - 2, number)
