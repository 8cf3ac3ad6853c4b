"""Forward-backward of order 2, for sixteen sequences at a time: one in each lane of a vector.

A *state* is a pair of labels that is part of some triple. All other pairs that end in one label make one
more state, its rest. The forward pass keeps log α for each label, and each state's share of its label:

    αₜ(j, k) = αₜ₋₁(j) exp(links[j, k] + scores[t, k]) m(j, k)
    m(j, k)  = Σᵢ shareₜ₋₁(i, j) exp(triple(i, j, k))

m is the same sum of back-offs for every k, and a correction for each triple with a weight of its own. So a
step costs K² plus the number of those triples. The way back hands each state's probability on to the
states before it. A sequence for which single precision could lose probability is done by `logarithms.py`.
"""

from typing import Any, NamedTuple

import numpy as np

from seqexplore.core import limits
from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled
from seqexplore.core.jit.lanes import LANES, aligned_zeros, exp, largest, load, maximum, splat, store
from seqexplore.core.jit.stopping import is_stopped
from seqexplore.inference.order2.logarithms import with_logarithms
from seqexplore.inference.triples import Triples

# A correction that takes away nearly all of the back-off would cancel the digits of the sum. So if a weight
# is this far below its row's back-off, the row stays out of that sum, and lists all of its triples.
_STEEP = 4.0
_LARGEST_WEIGHT = 45.0  # beyond this, products of exponentials leave single precision
_FORBIDDEN = -1e34  # stands for −∞, which cannot be subtracted from itself
# As at order 1, floors keep clear of the slow denormal numbers, and what they add is measured.
_TINY, _LEAST, _FLOOR = 2e-38, 1e-30, -80.0
_NEGLIGIBLE = 1e-7
_SAFE = 1e-7  # beside a sum this large, the floors have room to spare


class Posterior(NamedTuple):
    log_partition: float  # summed over the sequences
    marginals: Array  # float32 (items, P); zero in the padding
    transitions: Array  # float64 (K, K): the expected number of times that j follows i
    triples: Array  # float64, laid out as the triples' weights: the same for those that are `seen`
    redone: int  # how many sequences needed logarithms


class _Links(NamedTuple):
    logs: Array  # (K + 2, K)
    tops: Array  # (K,): the largest transition into each label
    factors: Array  # (K, K): at [k, j], exp(logs[j, k] − tops[k])


class _Graph(NamedTuple):
    """The states of label k are `starts[k]:starts[k + 1]`, with its rest first."""

    links: _Links
    starts: Array
    states: Array  # (K, K + 1): at [k, j], the state of the pair (j, k)
    backoffs: Array  # for each state, exp(back-off)
    arrivals: Array  # the corrections to state s are `arrivals[s]:arrivals[s + 1]`
    sources: Array  # for each correction, the state that it comes from
    gains: Array  # and exp(triple) less that state's `backoffs`
    slack: float  # the most that the floors can add to a sum of m


class _Trellis(NamedTuple):
    """Each has a column for each lane. Item t's rows come after those of item t − 1."""

    shares: Array  # a row for each state
    log_alpha: Array  # the others have a row for each label
    inverses: Array  # 1 / Σⱼ linked[j] m(j, k)


def forward_backward(
    scores: Array, links: Array, triples: Triples, offsets: Array, counts: Array | None = None
) -> Posterior:
    """For many sequences, none of them empty. In the three sums, each is counted `counts` times, or once."""
    counts = np.ones(len(offsets) - 1) if counts is None else counts
    n_labels, marginals = len(links) - 2, aligned_zeros(*scores.shape)
    transitions, expected = np.zeros((n_labels, n_labels)), np.zeros(triples.weights.shape)
    log_partitions = np.full(len(counts), np.nan)
    graph, places = _graph(links[:, :n_labels], triples)
    # Sequences of like length go together, so that few lanes are idle.
    quick = np.argsort(-np.diff(offsets), kind="stable")
    while len(quick) and np.abs(triples.weights).max() <= _LARGEST_WEIGHT:
        pairs, corrections = _in_lanes(scores, graph, offsets, counts, quick, marginals, log_partitions)
        trusted = quick[np.isfinite(log_partitions[quick])]
        if len(trusted) == len(quick):
            transitions += pairs.reshape(n_labels, n_labels).T
            expected.flat[places] = corrections * np.exp(triples.weights.take(places), dtype=np.float64)
            break
        quick = trusted  # the sums are spoilt, so they are taken again without the others
    lost = np.flatnonzero(~np.isfinite(log_partitions))
    for sequence in lost.tolist():
        items = slice(offsets[sequence], offsets[sequence + 1])
        sums = (marginals[items], transitions, expected)
        log_partitions[sequence] = with_logarithms(scores[items], links, triples, counts[sequence], *sums)
    return Posterior(
        float(counts @ log_partitions), marginals, transitions, expected * triples.seen, len(lost)
    )


def bytes_needed(n_labels: int, n_states: int, longest: int) -> int:
    """The memory of the trellis, and of the sums for each pair."""
    return 4 * LANES * (longest * (n_states + 2 * n_labels) + n_labels**2)


def _graph(links: Array, triples: Triples) -> tuple[_Graph, Array]:
    """The graph, and each correction's place in the flattened weights of the triples."""
    n_labels = links.shape[1]
    seen = triples.seen[:, :n_labels]
    weights = np.clip(triples.weights[:, :n_labels], -_LARGEST_WEIGHT, _LARGEST_WEIGHT)
    backoffs = weights[np.arange(len(seen)), seen.argmin(axis=1)]
    is_steep = weights.min(axis=1) < backoffs - _STEEP
    backoffs = np.where(is_steep, 0, np.exp(backoffs))
    row, third = np.nonzero(seen | is_steep[:, None])
    first, second = np.argwhere(triples.rows)[row - 1].T

    is_state = np.ones((n_labels, n_labels + 2), bool)  # at [k, j + 1] for the pair (j, k); the rest is at 0
    is_state[:, 1:] = triples.rows.T > 0
    is_state[third, second + 1] = True
    numbers = np.cumsum(is_state).reshape(is_state.shape) - 1
    states = np.where(is_state, numbers, numbers[:, :1])[:, 1:]
    n_states, targets = numbers[-1, -1] + 1, states[third, second]
    of_state = np.ones(n_states, np.float32)
    of_state[states] = backoffs[triples.rows.T]
    order = np.argsort(targets, kind="stable")
    logs = np.maximum(links, np.float32(_FORBIDDEN), order="C")
    tops = logs[:-2].max(axis=0)
    graph = _Graph(
        _Links(logs, tops, np.exp(np.maximum(logs[:-2] - tops, np.float32(_FLOOR))).T.copy()),
        np.append(numbers[:, 0], n_states),
        np.ascontiguousarray(states),
        of_state,
        np.searchsorted(targets[order], np.arange(n_states + 1)),
        states[second, first][order].astype(np.int32),
        (np.exp(weights[row, third]) - backoffs[row])[order],
        float(n_labels * (3 * np.exp(_FLOOR + float(weights.max())) + 2 * _TINY)),
    )
    return graph, (row * triples.weights.shape[1] + third)[order]


def _in_lanes(
    scores: Array,
    graph: _Graph,
    offsets: Array,
    counts: Array,
    sequences: Array,
    marginals: Array,
    log_partitions: Array,
) -> tuple[Array, Array]:
    """Write the marginals and log partitions of `sequences`, longest first. NaN marks one not to be trusted.

    Returns the expected count of each pair (j, k), at k K + j, and of each correction over exp(its weight).
    """
    starts, lengths = offsets[sequences], np.diff(offsets)[sequences]
    n_labels, n_states, longest = len(graph.states), len(graph.backoffs), int(lengths[0])
    limits.check_memory("Order 2 on a sequence this long", bytes_needed(n_labels, n_states, longest))
    trellis = _Trellis(*(aligned_zeros(longest * rows, LANES) for rows in (n_states, n_labels, n_labels)))
    # Each group is summed on its own, since a large sum in single precision would lose what is added to it.
    of_group = aligned_zeros(n_labels**2 + len(graph.gains), LANES)
    pairs, corrections = np.split(of_group, [n_labels**2])
    sums, ones = np.zeros(len(of_group)), np.ones(LANES, np.float32)
    for first in range(0, len(sequences), LANES):
        checkpoint()
        of_group[:] = _TINY
        lanes = slice(first, first + LANES)
        group = (starts[lanes], lengths[lanes])
        found = _forward(scores, graph, group, trellis)
        checkpoint()
        doubts = _backward(graph, group, counts[sequences[lanes]], trellis, marginals, pairs, corrections)
        log_partitions[sequences[lanes]] = np.where(doubts < _NEGLIGIBLE, found, np.nan)
        sums += of_group @ ones
    return sums[: n_labels**2], sums[n_labels**2 :]


@compiled(inline=True)
def _exponentiate(log_alpha: Array, first_row: int, alpha: Array) -> None:
    for label in range(len(alpha)):
        store(alpha, label, 0, exp(maximum(load(log_alpha, first_row + label, 0), splat(_FLOOR))))


@compiled(inline=True)
def _link(links: _Links, label: int, log_alpha: Array, first_row: int, alpha: Array, linked: Array) -> Any:
    """linked[j] = α(j) exp(links[j, label] − top), with a `top` that keeps the sum from being tiny.

    Returns `top`. Usually the largest link will do, and then no exponential is needed.
    """
    (logs, tops, factors), sums = links, splat(0.0)
    for previous in range(len(alpha)):
        term = load(alpha, previous, 0) * splat(factors[label, previous]) + splat(np.exp(_FLOOR))
        store(linked, previous, 0, term)
        sums += term
    if largest(splat(_SAFE) - sums) < 0:
        return splat(tops[label])
    top = splat(-np.inf)
    for previous in range(len(alpha)):
        top = maximum(top, load(log_alpha, first_row + previous, 0) + splat(logs[previous, label]))
    for previous in range(len(alpha)):
        lowered = load(log_alpha, first_row + previous, 0) + splat(logs[previous, label]) - top
        store(linked, previous, 0, exp(maximum(lowered, splat(_FLOOR))))
    return top


@compiled
def _forward(scores: Array, graph: _Graph, group: tuple[Array, Array], trellis: _Trellis) -> Array:
    """Fill the trellis, and return each lane's log partition. A lane's last α includes the end links."""
    links, starts, states, backoffs, arrivals, sources, gains, _ = graph
    (firsts, lengths), (shares, log_alpha, inverses) = group, trellis
    n_labels, n_states = len(states), len(backoffs)
    log_partitions, room = np.zeros(len(lengths)), np.empty((3, n_labels, LANES), np.float32)
    plain, alpha, linked = room[0], room[1], room[2]
    shares[:n_states] = 0
    for label in range(n_labels):
        shares[states[label, n_labels]] = 1
        log_alpha[label] = links.logs[n_labels, label]
    for t in range(lengths[0]):
        if is_stopped(t, LANES * n_labels**2):
            break
        now, before = t * n_states, (t - 1) * n_states
        here, earlier = t * n_labels, (t - 1) * n_labels
        for label in range(n_labels if t else 0):  # m without any correction
            sums = splat(_TINY)
            for state in range(starts[label], starts[label + 1]):
                sums += splat(backoffs[state]) * load(shares, before + state, 0)
            store(plain, label, 0, sums)
        if t:
            _exponentiate(log_alpha, earlier, alpha)
        for label in range(n_labels if t else 0):
            store(log_alpha, here + label, 0, _link(links, label, log_alpha, earlier, alpha, linked))
            rest, arriving = splat(_TINY), splat(0.0)
            for previous in range(n_labels):
                state, m = states[label, previous], load(plain, previous, 0)
                if state == starts[label]:
                    rest += load(linked, previous, 0) * m
                    continue
                for each in range(np.uint64(arrivals[state]), np.uint64(arrivals[state + 1])):
                    m += splat(gains[each]) * load(shares, before + sources[each], 0)
                reached = load(linked, previous, 0) * m + splat(_TINY)
                store(shares, now + state, 0, reached)
                arriving += reached
            store(shares, now + states[label, n_labels], 0, splat(0.0))  # no sequence starts here
            store(shares, now + starts[label], 0, rest)
            store(inverses, here + label, 0, arriving + rest)
            for lane in range(LANES):
                if lane < len(lengths) and t < lengths[lane]:
                    log_alpha[here + label, lane] += np.log(inverses[here + label, lane])
                else:
                    log_alpha[here + label, lane] = 0
                inverses[here + label, lane] = np.float32(1) / inverses[here + label, lane]
            inverse = load(inverses, here + label, 0)
            for state in range(now + starts[label], now + starts[label + 1]):
                store(shares, state, 0, load(shares, state, 0) * inverse + splat(_LEAST))
        for lane in range(len(lengths)):
            if t < lengths[lane]:
                column = log_alpha[here : here + n_labels, lane]
                log_partitions[lane] += _emit(
                    scores[firsts[lane] + t], links.logs, t == lengths[lane] - 1, column
                )
    return log_partitions


@compiled(inline=True)
def _emit(scores: Array, links: Array, is_last: bool, log_alpha: Array) -> float:
    """Add one item's scores, and take away and return the largest, or at the last item the log of the sum."""
    top = np.float32(_FORBIDDEN)
    for label in range(len(log_alpha)):
        log_alpha[label] += scores[label] + (links[len(links) - 1, label] if is_last else np.float32(0))
        top = max(top, log_alpha[label])
    terms = 0.0
    for label in range(len(log_alpha)):
        log_alpha[label] = max(log_alpha[label] - top, np.float32(_FORBIDDEN))
        if is_last:
            terms += np.exp(max(log_alpha[label], np.float32(_FLOOR)))
    if not is_last:
        return float(top)
    for label in range(len(log_alpha)):
        log_alpha[label] -= np.log(terms)
    return top + np.log(terms)


@compiled
def _backward(
    graph: _Graph,
    group: tuple[Array, Array],
    counts: Array,
    trellis: _Trellis,
    marginals: Array,
    pairs: Array,
    corrections: Array,
) -> Array:
    """Write the marginals and add to the two sums. Returns the probability that each lane owes to floors.

    `worth` is a state's probability over its share. So raising a share by δ adds δ times its worth.
    """
    links, starts, states, backoffs, arrivals, sources, gains, slack = graph
    (firsts, lengths), (shares, log_alpha, inverses) = group, trellis
    n_labels, n_states = len(states), len(backoffs)
    worth, handed = np.zeros((n_states, LANES), np.float32), np.full((n_states, LANES), _TINY, np.float32)
    # For each label: what is handed to all of its states, and its probability. Then one row for the counts.
    plain, chances = np.zeros((n_labels, LANES), np.float32), np.zeros((n_labels + 1, LANES), np.float32)
    room = np.empty((3, n_labels, LANES), np.float32)
    plain_m, alpha, linked = room[0], room[1], room[2]
    chances[n_labels, : len(counts)] = counts
    count, doubts, tiny = load(chances, n_labels, 0), splat(0.0), splat(_TINY)
    for t in range(lengths[0] - 1, -1, -1):
        if is_stopped(t, LANES * n_labels**2):
            break
        now, before = t * n_states, (t - 1) * n_states
        here, earlier = t * n_labels, (t - 1) * n_labels
        for label in range(n_labels):
            for lane in range(len(lengths)):
                ends = t == lengths[lane] - 1
                chances[label, lane] = np.exp(max(log_alpha[here + label, lane], _FLOOR)) if ends else 0
            ending, common = load(chances, label, 0) + splat(_LEAST), load(plain, label, 0)
            chance, worths = splat(_LEAST), splat(0.0)
            for state in range(starts[label], starts[label + 1]):
                own = splat(backoffs[state]) * common + load(handed, state, 0)
                own = maximum(own, splat(0.0)) + ending
                store(worth, state, 0, own)
                store(handed, state, 0, tiny)
                chance += own * load(shares, now + state, 0)
                worths += own
            store(chances, label, 0, chance)
            store(plain, label, 0, tiny)
            if t:
                doubts += worths * (splat(slack) * load(inverses, here + label, 0) + splat(_LEAST))
                m = splat(_TINY)
                for state in range(starts[label], starts[label + 1]):
                    m += splat(backoffs[state]) * load(shares, before + state, 0)
                store(plain_m, label, 0, m)
        for lane in range(len(lengths)):
            for label in range(n_labels if t < lengths[lane] else 0):
                marginals[firsts[lane] + t, label] = chances[label, lane]
        if t:
            _exponentiate(log_alpha, earlier, alpha)
        for label in range(n_labels if t else 0):
            _link(links, label, log_alpha, earlier, alpha, linked)
            inverse = load(inverses, here + label, 0)
            for previous in range(n_labels):
                state, pair = states[label, previous], label * n_labels + previous
                onward = (load(worth, state, 0) * inverse + tiny) * load(linked, previous, 0) + splat(_LEAST)
                store(plain, previous, 0, load(plain, previous, 0) + onward)
                counted, m = onward * count, load(plain_m, previous, 0)
                for each in range(np.uint64(arrivals[state]), np.uint64(arrivals[state + 1])):
                    source, gain = sources[each], splat(gains[each])
                    share = load(shares, before + source, 0)
                    m += gain * share
                    store(handed, source, 0, load(handed, source, 0) + gain * onward)
                    store(corrections, each, 0, load(corrections, each, 0) + share * counted)
                store(pairs, pair, 0, load(pairs, pair, 0) + counted * m)
    store(chances, 0, 0, doubts)
    return chances[0, : len(lengths)]
