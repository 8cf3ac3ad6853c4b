"""The weights of a linear chain, and the compiled functions that read and move them.

One float32 matrix holds them all, with a column per label, padded with zeros to whole vectors:

    rows 0 to F − 1      a row for each item feature
    the next K rows      transitions, from the row's label to the column's
    the last two rows    start and end

So `weights[F:]` is the `links` of `seqexplore.inference`. Rows that a switch turns off stay zero.

Indices are often cast to `np.uint64`, here and in the solvers: numba then skips its test for a negative one.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled
from seqexplore.core.jit.lanes import LANES, aligned_zeros, load, padded, splat, store
from seqexplore.features.items import Items

_WORK_PER_BATCH = 4e8  # multiply-adds: well under a second
_CELLS_PER_BATCH = 2**18  # scores: they stay in the processor's cache


class Switches(NamedTuple):
    """Which links are learnt."""

    transitions: bool
    boundaries: bool


def zero_weights(n_rows: int, n_labels: int) -> Array:
    return aligned_zeros(n_rows, padded(n_labels))


def batches(
    lengths: Array, n_labels: int, row_size: float = 0.0, scale: int = 1
) -> Iterator[tuple[int, int]]:
    """Cut sequences of these lengths into runs `first:last`, with a chance to cancel before each.

    The runs are `scale` times as long as usual.
    """
    width = padded(n_labels)
    most = scale * min(_WORK_PER_BATCH / (width * (n_labels + row_size)), _CELLS_PER_BATCH / width)
    ends = np.cumsum(lengths)
    first = 0
    while first < len(ends):
        checkpoint()
        last = max(first + 1, int(np.searchsorted(ends, ends[first] - lengths[first] + int(most), "right")))
        yield first, last
        first = last


@compiled
def score_items(items: Items, start: int, end: int, weights: Array, scores: Array) -> None:
    """scores[t] = x[start + t] · weights, for the items `start:end`."""
    for item in range(start, end):
        score_item(items, item, weights, scores, item - start)


@compiled
def add_items(items: Items, start: int, end: int, amounts: Array, weights: Array) -> None:
    """weights += x[start + t] ⊗ amounts[t], for the items `start:end`."""
    for item in range(start, end):
        add_item(items, item, amounts, item - start, weights)


# The functions of one item are inlined, since passing all the arrays of `items` takes as long as the work.


@compiled(inline=True)
def score_item(items: Items, item: int, weights: Array, scores: Array, row: int) -> None:
    """scores[row] = x[item] · weights."""
    dense, indptr, indices, values = items.dense, items.indptr, items.indices, items.values
    width = weights.shape[1]
    # Two vectors of labels at a time, so that each feature is read half as often.
    # If only one vector is left, `left` and `right` are the same one.
    for left in range(0, width, 2 * LANES):
        right = min(left + LANES, width - LANES)
        low, high = splat(0.0), splat(0.0)
        for feature in range(dense.shape[1]):
            value = splat(dense[item, feature])
            low += value * load(weights, feature, left)
            high += value * load(weights, feature, right)
        for entry in range(np.uint64(indptr[item]), np.uint64(indptr[item + 1])):
            value = splat(values[entry])
            low += value * load(weights, indices[entry], left)
            high += value * load(weights, indices[entry], right)
        store(scores, row, left, low)
        store(scores, row, right, high)


@compiled(inline=True)
def add_item(items: Items, item: int, amounts: Array, row: int, weights: Array) -> None:
    """weights += x[item] ⊗ amounts[row]: every label at once."""
    dense, indptr, indices, values = items.dense, items.indptr, items.indices, items.values
    for lane in range(0, weights.shape[1], LANES):
        amount = load(amounts, row, lane)
        for feature in range(dense.shape[1]):
            value = splat(dense[item, feature])
            store(weights, feature, lane, load(weights, feature, lane) + value * amount)
        for entry in range(np.uint64(indptr[item]), np.uint64(indptr[item + 1])):
            feature = indices[entry]
            store(weights, feature, lane, load(weights, feature, lane) + splat(values[entry]) * amount)


@compiled(inline=True)
def move_item(items: Items, item: int, towards: int, away: int, step: float, weights: Array) -> None:
    """Add step · x[item] to one label's weights and take it from another's."""
    up, down = np.uint64(towards), np.uint64(away)
    for feature in range(items.dense.shape[1]):
        change = np.float32(step) * items.dense[item, feature]
        weights[feature, up] += change
        weights[feature, down] -= change
    for entry in range(np.uint64(items.indptr[item]), np.uint64(items.indptr[item + 1])):
        row, change = np.uint64(items.indices[entry]), np.float32(step) * items.values[entry]
        weights[row, up] += change
        weights[row, down] -= change


@compiled
def move_path(
    items: Items, start: int, towards: Array, away: Array, step: float, switches: Switches, weights: Array
) -> None:
    """weights += step · (φ(x, towards) − φ(x, away)), for the sequence whose first item is `start`."""
    links, last = items.n_features, len(towards) - 1
    for t in range(last + 1):
        differs = towards[t] != away[t]
        if differs:
            move_item(items, start + t, towards[t], away[t], step, weights)
        if switches.transitions and t > 0 and (differs or towards[t - 1] != away[t - 1]):
            weights[links + towards[t - 1], towards[t]] += step
            weights[links + away[t - 1], away[t]] -= step
    if switches.boundaries:
        for row, t in ((len(weights) - 2, 0), (len(weights) - 1, last)):
            if towards[t] != away[t]:
                weights[row, towards[t]] += step
                weights[row, away[t]] -= step


def squared_norm(weights: Array) -> float:
    """‖w‖², with the rows' sums added in double precision."""
    return float(np.einsum("ij,ij->i", weights, weights).sum(dtype=np.float64))
