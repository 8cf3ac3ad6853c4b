"""Forward-backward of order 2 in double precision with logarithms: slow, and right for any scores.

The way back hands each pair's probability on to the pairs before it:

    P(i, j, k) = P(j, k) αₜ₋₁(i, j) exp(triple(i, j, k)) / arrivingₜ(j, k)
    arrivingₜ(j, k) = Σᵢ αₜ₋₁(i, j) exp(triple(i, j, k))
"""

import numpy as np

from seqexplore.core import limits
from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled
from seqexplore.inference.triples import Triples

_LOST = -40.0  # a term this far below the largest is lost in rounding
_LEAST = 1e-30  # a smaller probability counts as 0


def with_logarithms(
    scores: Array,
    links: Array,
    triples: Triples,
    count: float,
    marginals: Array,
    transitions: Array,
    expected: Array,
) -> float:
    """One sequence's log partition. It writes `marginals`, and adds `count` times to the other two."""
    n_labels = len(links) - 2
    limits.check_memory("Order 2 on a sequence this long", 16 * len(scores) * (n_labels + 1) * n_labels)
    links = links[:, :n_labels].astype(np.float64)
    log_alpha, arriving = np.full((2, len(scores), n_labels + 1, n_labels), -np.inf)
    arriving[0, n_labels] = 0
    for t in range(len(scores)):
        checkpoint()
        if t:
            _arrive(log_alpha[t - 1], triples, arriving[t])
        log_alpha[t] = arriving[t] + links[:-1] + scores[t, :n_labels]
    log_partition = float(np.logaddexp.reduce(log_alpha[-1] + links[-1], axis=None))
    chances = np.exp(log_alpha[-1] + links[-1] - log_partition)
    for t in range(len(scores) - 1, -1, -1):
        checkpoint()
        chances[chances < _LEAST] = 0
        marginals[t, :n_labels] = chances.sum(axis=0)
        transitions += count * chances[:-1]
        if t:
            chances = _hand_back(log_alpha[t - 1], arriving[t], triples, chances, count, expected)
    return log_partition


@compiled(exact=True)
def _arrive(log_alpha: Array, triples: Triples, arriving: Array) -> None:
    rows, weights, n_labels = triples.rows, triples.weights, log_alpha.shape[1]
    for second in range(n_labels):
        for third in range(n_labels):
            top, terms = -np.inf, 0.0
            for first in range(n_labels + 1):
                top = max(top, log_alpha[first, second] + weights[rows[first, second], third])
            for first in range(n_labels + 1):
                term = log_alpha[first, second] + weights[rows[first, second], third]
                if term > top + _LOST:
                    terms += np.exp(term - top)
            arriving[second, third] = top + np.log(max(terms, 1.0))


@compiled(exact=True)
def _hand_back(
    log_alpha: Array, arriving: Array, triples: Triples, chances: Array, count: float, expected: Array
) -> Array:
    rows, weights, n_labels = triples.rows, triples.weights, log_alpha.shape[1]
    earlier = np.zeros_like(chances)
    for second in range(n_labels):
        for third in range(n_labels):
            for first in range(n_labels + 1 if chances[second, third] else 0):
                term = (
                    log_alpha[first, second] + weights[rows[first, second], third] - arriving[second, third]
                )
                if term > _LOST:
                    chance = chances[second, third] * np.exp(term)
                    earlier[first, second] += chance
                    expected[rows[first, second], third] += count * chance
    return earlier
