"""Forward-backward in double precision with logarithms, which is right however far apart the scores are.

The forward pass keeps log αₜ. The way back needs no β, as it hands each label's probability on to the
labels before it:

    P(yₜ₋₁ = i, yₜ = j) = P(yₜ = j) αₜ₋₁(i) exp(links[i, j]) / arrivingₜ(j)
    arrivingₜ(j)        = Σᵢ αₜ₋₁(i) exp(links[i, j])

Each αₜ and each column of exp(links) is scaled so that its largest entry is 1. A sum is then a plain
product of the two, and only one that comes out below _SAFE is taken again, term by term.
"""

from typing import NamedTuple

import numpy as np

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled
from seqexplore.core.jit.stopping import is_stopped

_FLOOR = -300.0  # the product of two exponentials this small is not yet denormal
_SAFE = 1e-110  # beside a sum this large, what the floor adds is lost in rounding
_SLOWER = 16  # than a multiply-add of the quick way, at worst
_LEAST = 1e-30  # a smaller probability counts as 0


class _Links(NamedTuple):
    logs: Array  # (K + 2, K)
    tops: Array  # (K,): the largest transition into each label
    factors: Array  # (K, K): exp(transitions − tops)


class _Trellis(NamedTuple):
    """Each is (items, K)."""

    log_alpha: Array
    alpha: Array
    arriving: Array


def with_logarithms(
    scores: Array,
    links: Array,
    offsets: Array,
    counts: Array,
    sequences: Array,
    marginals: Array,
    transitions: Array,
) -> Array:
    """The log partitions of some sequences. It writes their `marginals`, and adds to `transitions`.

    Each sequence adds its transitions `counts` times. `links` is unpadded and in double precision.
    """
    tops = np.nan_to_num(links[:-2].max(axis=0), neginf=0.0)
    prepared = _Links(links, tops, np.exp(np.maximum(links[:-2] - tops, _FLOOR)))
    trellis = _Trellis(*np.empty((3, np.diff(offsets)[sequences].max(), len(tops))))
    log_partitions = np.empty(len(sequences))
    for place, sequence in enumerate(sequences.tolist()):
        checkpoint()
        items = slice(offsets[sequence], offsets[sequence + 1])
        log_partitions[place] = _forward(scores[items], prepared, trellis)
        checkpoint()
        _backward(prepared, trellis, counts[sequence], marginals[items], transitions)
    return log_partitions


@compiled(exact=True)
def _log_arriving(log_alpha: Array, links: Array, label: int) -> float:
    """log Σᵢ α(i) exp(links[i, label]), term by term."""
    top, terms = -np.inf, 0.0
    for before in range(len(log_alpha)):
        top = max(top, log_alpha[before] + links[before, label])
    if top == -np.inf:
        return top
    for before in range(len(log_alpha)):
        terms += np.exp(max(log_alpha[before] + links[before, label] - top, _FLOOR))
    return top + np.log(terms)


@compiled(exact=True)
def _forward(scores: Array, links: _Links, trellis: _Trellis) -> float:
    """Fill the trellis, and return the log partition. The last α includes the links that end a path."""
    (logs, tops, factors), (log_alpha, alpha, arriving) = links, trellis
    n_labels, last, removed = len(tops), len(scores) - 1, 0.0
    for t in range(last + 1):
        if is_stopped(t, _SLOWER * n_labels**2):
            return np.nan
        for label in range(n_labels):
            arriving[t, label] = 0
        for before in range(n_labels if t else 0):
            for label in range(n_labels):
                arriving[t, label] += alpha[t - 1, before] * factors[before, label]
        top = -np.inf
        for label in range(n_labels):
            if t == 0:
                score = logs[n_labels, label]
            elif arriving[t, label] > _SAFE:
                score = np.log(arriving[t, label]) + tops[label]
            else:
                score = _log_arriving(log_alpha[t - 1], logs, label)
            log_alpha[t, label] = score + scores[t, label] + (logs[n_labels + 1, label] if t == last else 0)
            top = max(top, log_alpha[t, label])
        for label in range(n_labels):
            log_alpha[t, label] -= top
            alpha[t, label] = np.exp(max(log_alpha[t, label], _FLOOR))
        removed += top
    return removed + np.log(alpha[last].sum())


@compiled(exact=True)
def _backward(links: _Links, trellis: _Trellis, count: float, marginals: Array, transitions: Array) -> None:
    (logs, tops, factors), (log_alpha, alpha, arriving) = links, trellis
    n_labels, last = len(tops), len(marginals) - 1
    chances, earlier = alpha[last] / alpha[last].sum(), np.empty(n_labels)
    for t in range(last, -1, -1):
        if is_stopped(t, _SLOWER * n_labels**2):
            return
        for label in range(n_labels):
            earlier[label] = 0
        for label in range(n_labels):
            marginals[t, label] = chances[label] if chances[label] > _LEAST else 0
            if t == 0 or chances[label] <= _LEAST:
                continue
            is_safe, share = arriving[t, label] > _SAFE, chances[label] / arriving[t, label]
            log_sum = 0.0 if is_safe else _log_arriving(log_alpha[t - 1], logs, label)
            for before in range(n_labels):
                if is_safe:
                    pair = share * alpha[t - 1, before] * factors[before, label]
                else:
                    pair = chances[label] * np.exp(log_alpha[t - 1, before] + logs[before, label] - log_sum)
                transitions[before, label] += count * pair
                earlier[before] += pair
        chances, earlier = earlier, chances
