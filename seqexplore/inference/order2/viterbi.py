"""The best path of order 2.

    δₜ(j, k) = scores[t, k] + links[j, k] + maxᵢ (δₜ₋₁(i, j) + triple(i, j, k))

Two pairs that end in the same label differ afterwards by one triple only. So a pair is dropped when its
best triple would leave it behind another pair's worst. That loses no best path, and few pairs remain.
"""

from typing import NamedTuple

import numpy as np

from seqexplore.core.arrays import Array
from seqexplore.core.jit.decorator import compiled
from seqexplore.core.jit.lanes import LANES, aligned_zeros, keep, largest, load, maximum, splat, store
from seqexplore.inference.triples import Triples

_LOWEST = -3e38  # stands for −∞ where that would be subtracted from itself
_KEPT = np.dtype([("first", np.uint16), ("second", np.uint16), ("score", np.float32)])


class Bounds(NamedTuple):
    """Limits on the triples around each pair of labels, each (K + 1, P). They need not be tight."""

    into: Array  # no triple that ends with the pair scores more
    best: Array  # no triple that begins with it scores more
    worst: Array  # or less

    @classmethod
    def of(cls, triples: Triples) -> "Bounds":
        n_labels, width = triples.rows.shape[1], triples.weights.shape[1]
        into, best, worst = (aligned_zeros(n_labels + 1, width) for _ in range(3))
        _find_bounds(triples, bounds := cls(into, best, worst))
        return bounds


@compiled(inline=True)
def widen(bounds: Bounds, first: int, second: int, third: int, weight: float) -> None:
    """Keep the bounds true when a triple takes a new weight."""
    bounds.into[second, third] = max(bounds.into[second, third], weight)
    bounds.best[first, second] = max(bounds.best[first, second], weight)
    bounds.worst[first, second] = min(bounds.worst[first, second], weight)


@compiled
def _find_bounds(triples: Triples, bounds: Bounds) -> None:
    rows, weights = triples.rows, triples.weights
    for first in range(rows.shape[0]):
        for second in range(rows.shape[1]):
            for third in range(rows.shape[1] if rows[first, second] else 0):
                widen(bounds, first, second, third, weights[rows[first, second], third])


@compiled(exact=True)
def viterbi(scores: Array, links: Array, triples: Triples, bounds: Bounds, path: Array) -> None:
    """Write the best labels to `path` (int32, as long as the sequence). Ties go to the lowest label."""
    n_labels, room = len(links) - 2, 16 * len(path) + len(links)
    tables = np.empty((3, n_labels + 3, links.shape[1]), np.float32)
    labels, starts = np.empty((2, n_labels), np.uint32), np.zeros(len(path) + 1, np.int64)
    kept = np.empty(room, _KEPT)
    while not _forward(scores, links, triples, bounds, (tables, labels, kept, starts), path):
        kept = np.empty(4 * len(kept), _KEPT)
    _trace_back(kept, starts, triples, path)


@compiled(exact=True, allocates=False)
def _forward(
    scores: Array, links: Array, triples: Triples, bounds: Bounds, scratch: tuple[Array, ...], path: Array
) -> bool:
    """List item t's pairs in `kept[starts[t]:starts[t + 1]]`, or return False if there is no room for them.

    `path` gets each item's leading label, which at the last item is the answer.
    """
    length, n_labels, width = len(path), len(links) - 2, links.shape[1]
    tables, labels, kept, starts = scratch
    # δ before the item's own score, and the same for the next item. Only the `live` rows count.
    pairs, later, live, later_live = tables[0], tables[1], labels[0], labels[1]
    live[0], n_live = n_labels, 1
    # For each label: its best δ, the score that it is sure of after one more triple, and both for the next.
    tops = tables[2]
    for lane in range(0, width, LANES):
        store(pairs, n_labels, lane, load(links, n_labels, lane))
        store(tops, 2, lane, load(links, n_labels, lane))
        store(tops, 3, lane, load(links, n_labels, lane) + load(bounds.worst, n_labels, lane))
    for t in range(length):
        for lane in range(0, width, LANES):
            ending = load(links, n_labels + 1, lane) if t == length - 1 else splat(0.0)
            store(tops, 0, lane, load(tops, 2, lane) + load(scores, t, lane) + ending)
            store(tops, 1, lane, load(tops, 3, lane))
            store(tops, 2, lane, splat(-np.inf))
            store(tops, 3, lane, splat(_LOWEST))
        leader, top = 0, np.float32(_LOWEST)
        for label in range(n_labels):
            if tops[0, label] > top:
                leader, top = label, tops[0, label]
        path[t] = leader

        n_kept, n_later = starts[t], 0
        for turn in range(n_labels + 1 if t < length - 1 else 1):
            # The leader goes first, so that the others can be measured against it.
            label = turn - 1 if turn else leader
            if turn:
                lead, ahead = splat(tops[0, label] - top), splat(-np.inf)
                for lane in range(0, width, LANES):
                    hope = load(links, label, lane) + load(bounds.into, label, lane) + lead
                    hope = hope + load(bounds.best, label, lane) - load(tops, 3, lane)
                    ahead = maximum(keep(hope, n_labels - lane, ahead), ahead)
                if largest(ahead) < 0 and label != leader:
                    continue
                later_live[n_later] = label
                n_later += 1
                if label == leader:
                    continue
            if n_kept + n_live > len(kept):
                return False
            first_kept, sure, is_reached = n_kept, tops[1, label], False
            for place in range(n_live):
                first = live[place]
                at_best = pairs[first, label] + bounds.best[first, label]
                if at_best > sure or (at_best == sure and not is_reached):
                    is_reached |= pairs[first, label] + bounds.worst[first, label] == sure
                    pair = kept[n_kept]
                    pair["first"], pair["second"] = first, label
                    pair["score"] = pairs[first, label] + scores[t, label] - top  # small sums keep digits
                    n_kept += 1
            for lane in range(0, width, LANES):
                best = splat(-np.inf)
                for place in range(first_kept, n_kept):
                    row = triples.rows[kept[place]["first"], label]
                    best = maximum(best, splat(kept[place]["score"]) + load(triples.weights, row, lane))
                best = best + load(links, label, lane)
                store(later, label, lane, best)
                store(tops, 2, lane, maximum(best, load(tops, 2, lane)))
                store(tops, 3, lane, maximum(best + load(bounds.worst, label, lane), load(tops, 3, lane)))
        starts[t + 1] = n_kept
        pairs, later, live, later_live, n_live = later, pairs, later_live, live, n_later
    return True


@compiled(exact=True, allocates=False)
def _trace_back(kept: Array, starts: Array, triples: Triples, path: Array) -> None:
    """Given the last label, find each earlier one among the pairs that were kept."""
    for t in range(len(path) - 1, 0, -1):
        top = np.float32(-np.inf)
        for place in range(starts[t], starts[t + 1]):
            first, second, score = kept[place]["first"], kept[place]["second"], kept[place]["score"]
            if second == path[t]:
                if t + 1 < len(path):
                    score += triples.weights[triples.rows[first, second], path[t + 1]]
                if score > top:
                    path[t - 1], top = first, score


@compiled
def _viterbi_each(
    scores: Array, links: Array, triples: Triples, bounds: Bounds, offsets: Array, paths: Array
) -> None:
    for sequence in range(len(offsets) - 1):
        start, end = offsets[sequence], offsets[sequence + 1]
        viterbi(scores[start:end], links, triples, bounds, paths[start:end])


def best_paths(scores: Array, links: Array, triples: Triples, offsets: Array) -> Array:
    """Viterbi for many sequences, none of them empty."""
    paths = np.empty(len(scores), np.int32)
    _viterbi_each(scores, links, triples, Bounds.of(triples), offsets, paths)
    return paths
