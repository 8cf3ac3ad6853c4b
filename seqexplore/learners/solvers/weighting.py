"""Class weights, as a training set whose examples count more or less than once.

A learner with a loss for each item multiplies it by the item's weight. A chain's loss belongs to a whole
sequence, so the sequence is cut into pieces, like the contours of a hill:

    weights   1 1 5 9 1
    pieces    ─────────  counts 1 time
                  ───    counts 4 more times
                    ─    counts 4 more times

Each item is then counted as often as its weight says. A piece is labelled given the true labels on either
side of it: it takes those items along, with their labels fixed. At order 2 that is two on each side.
"""

from typing import NamedTuple

import numpy as np

from seqexplore.core import limits
from seqexplore.core.disk.arrays import Array, item_indices, offsets_of
from seqexplore.core.jit.decorator import compiled
from seqexplore.features.items import Items


class Weighted(NamedTuple):
    items: Items
    labels: Array  # int32 (items,)
    counts: Array  # float64 (items,): how many times each item counts
    fixed: Array  # bool (items,): those that can only take their true label; empty if none is


def by_item(items: Items, labels: Array, class_weights: Array | None) -> Weighted:
    counts = np.ones(len(labels)) if class_weights is None else class_weights[labels]
    return Weighted(items, labels, counts, np.empty(0, bool))


def in_pieces(items: Items, labels: Array, class_weights: Array | None, reach: int = 1) -> Weighted:
    """Each piece is a sequence, whose items all count the same. It takes `reach` items from each side."""
    if class_weights is None:
        return by_item(items, labels, None)
    is_edge = np.zeros(len(labels) + 1, bool)
    is_edge[items.offsets] = True
    starts, ends, counts = _contours(class_weights[labels], is_edge)
    sequences = np.searchsorted(items.offsets, starts, "right") - 1
    before = np.minimum(starts - items.offsets[sequences], reach)
    after = np.minimum(items.offsets[sequences + 1] - ends, reach)
    lengths = ends - starts + before + after
    limits.check_memory("Weighting the classes", int(lengths.sum() * (24 * items.row_size + 40)))
    offsets = offsets_of(lengths)
    rows = np.arange(offsets[-1]) + np.repeat(starts - before - offsets[:-1], lengths)
    fixed = (rows < np.repeat(starts, lengths)) | (rows >= np.repeat(ends, lengths))
    entries, indptr = item_indices(items.indptr, rows)
    taken = Items(
        offsets, items.dense[rows], indptr, items.indices[entries], items.values[entries], items.n_features
    )
    return Weighted(taken, labels[rows], np.repeat(counts, lengths), fixed)


def _contours(weights: Array, is_edge: Array) -> tuple[Array, Array, Array]:
    """The pieces `start:end`, and how many times each counts."""
    levels, base = np.unique(weights), len(is_edge)
    runs = []
    for level in levels:
        high = weights >= level
        joined = np.r_[False, high[:-1] & high[1:], False] & ~is_edge
        runs.append(np.flatnonzero(high & ~joined[:-1]) * base + np.flatnonzero(high & ~joined[1:]) + 1)
    # A run that is the same at several levels is one piece.
    pieces, piece_of = np.unique(np.concatenate(runs), return_inverse=True)
    rises = np.repeat(np.diff(levels, prepend=0), [len(each) for each in runs])
    return pieces // base, pieces % base, np.bincount(piece_of, rises)


@compiled(inline=True)
def hold_fixed(fixed: Array, labels: Array, start: int, end: int, scores: Array) -> None:
    """Rule out every wrong label of the fixed items among `start:end`, whose scores these are."""
    for item in range(start, min(end, len(fixed))):
        if fixed[item]:
            for label in range(scores.shape[1]):
                if label != labels[item]:
                    scores[item - start, label] = -np.inf
