"""The best path of order 2.

    δₜ(j, k) = scores[t, k] + links[j, k] + maxᵢ (δₜ₋₁(i, j) + triple(i, j, k))

Two pairs that end in the same label differ afterwards by one triple only. So a pair is dropped when its
best triple would leave it behind another pair's worst. That loses no best path, and few pairs remain.
"""

from typing import Any, NamedTuple

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled
from seqexplore.core.jit.lanes import LANES, aligned_zeros, keep, largest, load, maximum, splat, store
from seqexplore.core.jit.stopping import is_stopped
from seqexplore.inference.triples import Triples

_LOWEST = -3e38  # stands for −∞ where that would be subtracted from itself
# For each label: its best δ, the δ that it is sure of after one more triple, and both at the next item.
_BEST, _SURE, _NEXT_BEST, _NEXT_SURE = range(4)
# What a rival has to reach with each next label. Then two rows for the least and the most that a label can
# add afterwards, if another label follows and if the sequence ends.
_BAR, _ONWARD, _ENDING = 4, 5, 7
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


@compiled
def scratch_for(links: Array, longest: int) -> tuple[Array, ...]:
    """Room for `viterbi` to work in, which is nearly always enough for sequences up to this length."""
    tables, labels = (
        np.empty((4, max(len(links), _ENDING + 2), links.shape[1]), np.float32),
        np.empty((2, len(links)), np.uint32),
    )
    return tables, labels, np.empty(16 * longest + 64 * len(links), _KEPT), np.zeros(longest + 1, np.int64)


@compiled
def enlarged(scratch: tuple[Array, ...]) -> tuple[Array, ...]:
    return scratch[0], scratch[1], np.empty(4 * len(scratch[2]), _KEPT), scratch[3]


@compiled(exact=True, allocates=False)
def viterbi(
    scores: Array, links: Array, triples: Triples, bounds: Bounds, scratch: tuple[Array, ...], path: Array
) -> bool:
    """Write the best labels to `path` (int32, as long as the sequence). Ties go to the lowest label.

    Item t's pairs are listed in `kept[starts[t]:starts[t + 1]]`. If there is no room for them it returns
    False, and has to be called again with the scratch `enlarged`.
    """
    length, n_labels, width = len(path), len(links) - 2, links.shape[1]
    tables, labels, kept, starts = scratch
    # δ before the item's own score, and the same for the next item. Only the `live` rows count.
    pairs, later, live, later_live = tables[0], tables[1], labels[0], labels[1]
    live[0], n_live = n_labels, 1
    tops = tables[2]
    # At [k, j], the most that the pair (j, k) can add: its link, a triple into it and a triple out of it.
    hopes, (into, best, worst), (rows, _, weights) = tables[3], bounds, triples
    for label in range(n_labels):
        for lane in range(0, width, LANES):
            store(
                later,
                label,
                lane,
                load(links, label, lane) + load(into, label, lane) + load(best, label, lane),
            )
    for following in range(n_labels):
        for lane in range(0, width, LANES):
            store(hopes, following, lane, splat(0.0))
        for label in range(n_labels):
            hopes[following, label] = later[label, following]
    for label in range(n_labels):
        loss = splat(-np.inf)
        for lane in range(0, width, LANES):
            at_worst = load(links, label, lane) + load(worst, label, lane)
            loss = maximum(keep(splat(0.0) - at_worst, n_labels - lane, loss), loss)
        tops[_ONWARD, label] = -largest(loss)
    for lane in range(0, width, LANES):
        most = splat(_LOWEST)
        for following in range(n_labels):
            most = maximum(most, load(hopes, following, lane))
        store(tops, _ONWARD + 1, lane, most)
        store(tops, _ENDING, lane, load(links, n_labels + 1, lane))
        store(tops, _ENDING + 1, lane, maximum(load(links, n_labels + 1, lane), splat(_LOWEST)))
        store(pairs, n_labels, lane, load(links, n_labels, lane))
        store(tops, _NEXT_BEST, lane, load(links, n_labels, lane))
        store(tops, _NEXT_SURE, lane, load(links, n_labels, lane) + load(worst, n_labels, lane))
    for t in range(length):
        if is_stopped(t, 4 * n_labels * width):
            for later_item in range(t, length):
                path[later_item] = 0
            return True
        for lane in range(0, width, LANES):
            ending = load(links, n_labels + 1, lane) if t == length - 1 else splat(0.0)
            store(tops, _BEST, lane, load(tops, _NEXT_BEST, lane) + load(scores, t, lane) + ending)
            store(tops, _SURE, lane, load(tops, _NEXT_SURE, lane))
            store(tops, _NEXT_BEST, lane, splat(-np.inf))
            store(tops, _NEXT_SURE, lane, splat(_LOWEST))
        leader, top = 0, np.float32(_LOWEST)
        for label in range(n_labels):
            if tops[_BEST, label] > top:
                leader, top = label, tops[_BEST, label]
        path[t] = leader  # at the last item this is the answer; the way back mends the others

        # The leader goes first. Of the other labels, only those follow that could overtake it somewhere.
        n_kept, n_later, turn = starts[t], 0, -1
        while turn < n_later:
            label = leader if turn < 0 else np.int64(later_live[turn])  # type: ignore[assignment]
            first_kept = n_kept
            turn += 1
            if turn and label == leader:
                continue
            if n_kept + n_live > len(kept):
                return False
            column, own = np.uint64(label), scores[t, label] - top  # small sums keep their digits
            sure, is_open = tops[_SURE, column], True  # of pairs that can only tie, the first is enough
            for place in range(n_live):
                first, pair = live[place], kept[np.uint64(n_kept)]
                pair["first"], pair["second"], pair["score"] = first, label, pairs[first, column] + own
                at_best = pairs[first, column] + best[first, column]
                n_kept += (at_best > sure) | ((at_best == sure) & is_open)
                is_open &= pairs[first, column] + worst[first, column] != sure
            if t == length - 1:
                break
            for left in range(0, width, 2 * LANES):  # two vectors at a time, or the last one twice
                right, low, high = min(left + LANES, width - LANES), splat(-np.inf), splat(-np.inf)
                for place in range(np.uint64(first_kept), np.uint64(n_kept)):
                    row, score = rows[kept[place]["first"], column], splat(kept[place]["score"])
                    low = maximum(low, score + load(weights, row, left))
                    high = maximum(high, score + load(weights, row, right))
                _arrive(low + load(links, label, left), label, left, worst, later, tops)
                _arrive(high + load(links, label, right), label, right, worst, later, tops)
            if turn == 0:
                _raise_bar(scores, t + 1, _ENDING if t == length - 2 else _ONWARD, tops, n_labels)
                n_later = _contenders(hopes, leader, top, tops, n_labels, later_live)
        starts[t + 1] = n_kept
        pairs, later, live, later_live, n_live = later, pairs, later_live, live, n_later
    _trace_back(kept, starts, triples, path)
    return True


@compiled(inline=True)
def _arrive(arriving: Any, label: int, lane: int, worst: Array, pairs: Array, tops: Array) -> None:
    store(pairs, label, lane, arriving)
    store(tops, _NEXT_BEST, lane, maximum(arriving, load(tops, _NEXT_BEST, lane)))
    store(tops, _NEXT_SURE, lane, maximum(arriving + load(worst, label, lane), load(tops, _NEXT_SURE, lane)))


@compiled(inline=True)
def _raise_bar(scores: Array, t: int, afterwards: int, tops: Array, n_labels: int) -> None:
    """To beat the leader is not enough with a label that scores badly at item t, as it has other labels."""
    sure = splat(_LOWEST)
    for lane in range(0, tops.shape[1], LANES):
        reached = load(tops, _NEXT_SURE, lane) + load(scores, t, lane) + load(tops, afterwards, lane)
        sure = maximum(keep(reached, n_labels - lane, sure), sure)
    sure = splat(largest(sure))
    for lane in range(0, tops.shape[1], LANES):
        gain = maximum(load(scores, t, lane) + load(tops, afterwards + 1, lane), splat(_LOWEST))
        store(tops, _BAR, lane, maximum(sure - gain, load(tops, _NEXT_SURE, lane)))


@compiled(inline=True)
def _contenders(hopes: Array, leader: int, top: Any, tops: Array, n_labels: int, labels: Array) -> int:
    """List the labels that could equal what the leader is sure of, with some next label. Returns how many."""
    for lane in range(0, hopes.shape[1], LANES):
        gain = splat(-np.inf)
        for following in range(n_labels):
            gain = maximum(gain, load(hopes, following, lane) - splat(tops[_BAR, following]))
        store(tops, _BEST, lane, load(tops, _BEST, lane) + gain)
    count = 0
    for label in range(n_labels):
        labels[np.uint64(count)] = label
        count += (tops[_BEST, label] >= top) | (label == leader)
    return count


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
    scores: Array, links: Array, triples: Triples, bounds: Bounds, offsets: Array, longest: int, paths: Array
) -> None:
    scratch = scratch_for(links, longest)
    for sequence in range(len(offsets) - 1):
        start, end = offsets[sequence], offsets[sequence + 1]
        while not viterbi(scores[start:end], links, triples, bounds, scratch, paths[start:end]):
            scratch = enlarged(scratch)


def best_paths(scores: Array, links: Array, triples: Triples, offsets: Array) -> Array:
    """Viterbi for many sequences, none of them empty."""
    paths = np.empty(len(scores), np.int32)
    _viterbi_each(scores, links, triples, Bounds.of(triples), offsets, int(np.diff(offsets).max()), paths)
    return paths
