"""The training windows as C4.5 reads them, and how a node deals its rows out to its children.

While a tree is made, a node's START:END are its stretch of `TrainingRows.rows`, and a numeric TEST is the
rank of its threshold.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import int64

from seqexplore.core.disk.arrays import Array, offsets_of
from seqexplore.core.jit.decorator import compiled
from seqexplore.features.windows import Windows
from seqexplore.learners.solvers.trees.forest import (
    ATTRIBUTE,
    BY_VALUE,
    COUNT,
    END,
    FIRST,
    START,
    TEST,
    VALUE,
)

SMALL = 1e-6  # weights and merits that are closer than this are tied
WORK_PER_CALL = 10_000_000  # cells read before a compiled function returns, so that it can be cancelled
_MIXER = 0x61C88647  # 2³² over the golden ratio squared: its multiples spread evenly


class Levels(NamedTuple):
    """The sorted distinct values of the numeric attributes."""

    values: Array
    first: Array  # (attributes,) where each one's values begin
    sizes: Array  # (attributes,) 0 for a nominal attribute


class TrainingRows(NamedTuple):
    codes: Array  # uint32, like `Windows.cells` with each number replaced by its rank
    starts: Array
    reach: Array
    labels: Array
    weights: Array
    rows: Array  # uint32, the windows that have weight


class Deal(NamedTuple):
    """Work space. After `deal`, group g has the value `values[g]` and its rows end at `ends[g]`."""

    values: Array
    ends: Array
    counts: Array  # zero between calls
    keys: Array
    spare: Array

    @classmethod
    def sized(cls, n_rows: int, n_values: int) -> "Deal":
        by_value = (np.zeros(n_values + 2, np.int64) for _ in range(3))
        return cls(*by_value, np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32))  # type: ignore[call-arg]


def ranked(windows: Windows) -> tuple[Array, Levels]:
    """The table as small integers, and the numbers that they stand for."""
    table = windows.cells.reshape(-1, windows.width)
    columns, numeric = windows.reach % windows.width, windows.arity == 0
    codes = np.zeros(table.shape, np.uint32)
    levels = [np.empty(0)] * windows.width
    for column in set(columns[~numeric].tolist()):
        codes[:, column] = table[:, column]
    for column in set(columns[numeric].tolist()):
        levels[column], codes[:, column] = np.unique(table[:, column], return_inverse=True)
    offsets = offsets_of(map(len, levels))
    return codes.reshape(-1), Levels(np.concatenate(levels), offsets[columns], np.diff(offsets)[columns])


@compiled
def find_twins(sample: TrainingRows, table: Array, twins: Array) -> None:
    """For each window, the first that has the same label and attributes.

    `table` is a hash table of windows, all −1 at first. Its size is a power of two, above their number.
    """
    codes, starts, reach, labels = sample.codes, sample.starts, sample.reach, sample.labels
    for row in range(len(twins)):
        mixed = int64(labels[row])
        for shift in reach:
            mixed = (mixed * _MIXER + int64(codes[starts[row] + shift])) & 0xFFFFFFFF
        place = (mixed * _MIXER) >> 20
        while True:
            place = (place + 1) & (len(table) - 1)
            if table[place] < 0:
                table[place] = row
            twins[row] = table[place]
            differs = labels[row] != labels[twins[row]]
            for shift in reach:
                differs |= codes[starts[row] + shift] != codes[starts[twins[row]] + shift]
            if not differs:
                break


@compiled(exact=True)
def add_and_list(sums: Array, listed: Array, count: Any, key: Any, weight: float) -> Any:
    """Add a weight to a sum, and list its key if the sum was empty. Returns the new length of the list.

    To save a branch, the key is written down every time, but counted only the first.
    """
    before = sums[key]
    listed[count], sums[key] = key, before + weight
    return count + np.uint64(before == 0)


@compiled
def sort_prefix(values: Array, count: int) -> None:
    """Shell sort: most lists here are very short."""
    gap = count
    while gap > 1:
        gap = 1 if gap < 12 else (gap * 5 // 11) | 1
        for place in range(gap, count):
            value, hole = values[place], place
            while hole >= gap and values[hole - gap] > value:
                values[hole] = values[hole - gap]
                hole -= gap
            values[hole] = value


@compiled
def deal(sample: TrainingRows, work: Deal, attribute: int, test: int, start: int, end: int) -> int:
    """Group `rows[start:end]` by the outcome of a test, keeping their order. Returns the number of groups."""
    rows, reach = sample.rows, sample.reach[attribute]
    n_groups = 0
    for place in range(np.uint64(start), np.uint64(end)):
        key = sample.codes[np.uint64(sample.starts[rows[place]] + reach)]
        if test != BY_VALUE:
            key = np.uint32(key > test)
        work.keys[place] = key
        work.spare[place] = rows[place]
        work.values[np.uint64(n_groups)] = key
        n_groups += work.counts[key] == 0
        work.counts[key] += 1
    sort_prefix(work.values, n_groups)
    for group in range(n_groups):
        work.ends[group] = start + work.counts[work.values[group]]
        work.counts[work.values[group]] = start
        start = work.ends[group]
    for place in range(np.uint64(work.counts[work.values[0]]), np.uint64(end)):
        key = work.keys[place]
        rows[np.uint64(work.counts[key])] = work.spare[place]
        work.counts[key] += 1
    for group in range(n_groups):
        work.counts[work.values[group]] = 0
    return n_groups


@compiled
def add_children(sample: TrainingRows, work: Deal, nodes: Array, node: int, n_nodes: int) -> int:
    """Give a node with a test a leaf for each outcome that occurs. Returns the new number of nodes."""
    start, end = int64(nodes[node, START]), int64(nodes[node, END])
    count = deal(sample, work, int64(nodes[node, ATTRIBUTE]), int64(nodes[node, TEST]), start, end)
    nodes[node, FIRST], nodes[node, COUNT] = n_nodes, count
    for group in range(count):
        child = n_nodes + group
        for column in range(nodes.shape[1]):
            nodes[child, column] = 0
        nodes[child, VALUE] = work.values[group]
        nodes[child, START], nodes[child, END] = start, work.ends[group]
        start = work.ends[group]
    return n_nodes + count
