"""Forward-backward: the partition function and the probability of each label at each position.

The arrays are those of `viterbi`. The quick way multiplies rescaled exponentials in single
precision; a sequence for which that could lose probability is done again by `logarithms.py`.
A score or a link of −∞ rules out the paths that use it.
"""

from typing import Any, NamedTuple

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled
from seqexplore.core.jit.lanes import (
    LANES,
    aligned_zeros,
    exp,
    keep,
    largest,
    load,
    maximum,
    pad_labels,
    splat,
    store,
    total,
)
from seqexplore.core.jit.stopping import is_stopped
from seqexplore.inference.logarithms import with_logarithms

# No exponential may fall below e^_FLOOR, or single precision would lose it. Raising it adds a little
# probability, which `_backward` measures. Past _NEGLIGIBLE, the sequence is done again with logarithms.
_FLOOR = -55.0
_NEGLIGIBLE = 1e-7
# Many processors are a hundred times slower on denormal numbers, those below 1.2e-38. So every sum starts
# from _TINY, and whatever is stored for later products is at least _LEAST.
_TINY = 2e-38
_LEAST = 1e-30
# Added to a large single-precision sum, 0.9999 counts as 1, and the gradient is just that difference. So the
# expected transitions move to a double-precision sum after this many items.
_ITEMS_PER_SUM = 128


class Posterior(NamedTuple):
    log_partition: float  # summed over the sequences
    marginals: Array  # float32 (items, P); zero in the padding
    transitions: Array  # float64 (K, K): the expected number of times that j follows i
    redone: int  # how many sequences needed logarithms


def forward_backward(scores: Array, links: Array, offsets: Array, counts: Array | None = None) -> Posterior:
    """For many sequences, none of them empty. In the two sums, each is counted `counts` times, or once."""
    counts = np.ones(len(offsets) - 1) if counts is None else counts
    n_labels, width = len(links) - 2, links.shape[1]
    exact = links[:, :n_labels].astype(np.float64)
    shift = exact.max()
    factors = np.exp(np.maximum(exact - shift, _FLOOR))
    lengths = np.diff(offsets)
    marginals, pairs = aligned_zeros(len(scores), width), np.zeros((n_labels, width))
    longest = int(lengths.max())
    scratch = (aligned_zeros(longest, width), aligned_zeros(longest, width), aligned_zeros(n_labels, width))
    both_ways = (pad_labels(factors), pad_labels(np.vstack([factors[:n_labels].T, factors[-1]])))
    log_partitions = _scaled_each(scores, both_ways, offsets, counts, scratch, marginals, pairs)
    log_partitions += shift * (lengths + 1)
    transitions = pairs[:, :n_labels] * factors[:n_labels]
    lost = np.flatnonzero(np.isnan(log_partitions))
    if len(lost):
        log_partitions[lost] = with_logarithms(scores, exact, offsets, counts, lost, marginals, transitions)
    return Posterior(float(np.sum(counts * log_partitions)), marginals, transitions, len(lost))


def softmax(scores: Array, n_labels: int, counts: Array | None = None) -> tuple[float, Array]:
    """Each item on its own: the sum of the log partitions, each `counts` times, and the probabilities."""
    probabilities = aligned_zeros(*scores.shape)
    removed = _exponentiate(scores, n_labels, probabilities)
    sums = probabilities @ np.ones(scores.shape[1], np.float32)
    probabilities /= sums[:, None]
    logarithms = np.log(sums, dtype=np.float64)
    if counts is None:
        return removed + float(logarithms.sum()), probabilities
    return float(counts @ (scores[:, :n_labels].max(axis=1) + logarithms)), probabilities


@compiled
def _exponentiate(scores: Array, n_labels: int, result: Array) -> float:
    """exp of each row less its maximum, zero in the padding. Returns the sum of the maxima."""
    removed = 0.0
    for t in range(len(scores)):
        tops = splat(-np.inf)
        for lane in range(0, scores.shape[1], LANES):
            tops = maximum(tops, keep(load(scores, t, lane), n_labels - lane, tops))
        top = largest(tops)
        removed += top
        for lane in range(0, scores.shape[1], LANES):
            lowered = maximum(load(scores, t, lane) - splat(top), splat(_FLOOR))
            store(result, t, lane, keep(exp(lowered), n_labels - lane, splat(0.0)))
    return removed


@compiled(inline=True)
def _times(vectors: Array, row: int, matrix: Array, n_labels: int, lane: int) -> Any:
    """Sixteen columns of `vectors[row] @ matrix`. The processor adds the even and odd terms side by side."""
    even = splat(_TINY)
    odd = even + splat(vectors[row, n_labels - 1] * (n_labels % 2)) * load(matrix, n_labels - 1, lane)
    for pair in range(n_labels // 2):
        even += splat(vectors[row, 2 * pair]) * load(matrix, 2 * pair, lane)
        odd += splat(vectors[row, 2 * pair + 1]) * load(matrix, 2 * pair + 1, lane)
    return even + odd


@compiled
def _forward(emitted: Array, factors: Array, alpha: Array, carried: Array) -> float:
    """αₜ = (αₜ₋₁ @ factors) eₜ / cₜ, with cₜ such that αₜ sums to 1. Returns Σ log cₜ.

    `factors` is exp(links), and `emitted` holds eₜ = exp(scores[t]), which is left as eₜ / cₜ.
    The last cₜ also includes the factors for ending the sequence. `carried[t]` is left as αₜ₋₁ @ factors.
    """
    n_labels, width, last = len(factors) - 2, factors.shape[1], len(emitted) - 1
    logarithm, product = 0.0, 1.0
    for t in range(last + 1):
        if is_stopped(t, n_labels * width):
            return np.nan
        sums = splat(0.0)
        for lane in range(0, width, LANES):
            arriving = _times(alpha, t - 1, factors, n_labels, lane) if t else load(factors, n_labels, lane)
            store(carried, t, lane, arriving)
            arriving *= load(emitted, t, lane)
            store(alpha, t, lane, arriving)
            sums += arriving if t < last else arriving * load(factors, n_labels + 1, lane)
        scale = total(sums)
        inverse = splat(np.float32(1) / scale)
        for lane in range(0, width, LANES):
            store(alpha, t, lane, maximum(load(alpha, t, lane) * inverse, splat(_LEAST)))
            store(emitted, t, lane, load(emitted, t, lane) * inverse)
        product *= np.float64(scale)
        if not 1e-200 < product < 1e200:  # logarithms are slow, so take one only before an overflow
            logarithm, product = logarithm + np.log(product), 1.0
    return logarithm + np.log(product)


@compiled
def _backward(emitted: Array, reverse: Array, alpha: Array, carried: Array) -> bool:
    """βₜ₋₁ = factors @ (βₜ eₜ / cₜ), from the end factors. Returns whether the result can be trusted.

    `carried[t]` is left as βₜ eₜ / cₜ, and `emitted` as the marginals αₜ βₜ.

    Raising a number by δ adds δ times the weight of the paths through it. So at an item, at most this
    much probability comes from raising or rounding:

        the emissions   e^_FLOOR Σ (αₜ₋₁ @ factors) βₜ / cₜ
        the links       e^_FLOOR Σ βₜ eₜ / cₜ, and e^_FLOOR Σ αₜ at the end
        αₜ              (_LEAST + _TINY / cₜ) Σ βₜ
    """
    n_labels, width, last = len(reverse) - 1, reverse.shape[1], len(emitted) - 1
    trusted, floor, least = True, np.exp(_FLOOR), splat(_LEAST)
    for t in range(last, -1, -1):
        if is_stopped(t, n_labels * width):
            return False
        betas, by_emissions, by_links, inverse_scales = splat(0.0), splat(0.0), splat(0.0), splat(0.0)
        for lane in range(0, width, LANES):
            beta = (
                _times(carried, t + 1, reverse, n_labels, lane) if t < last else load(reverse, n_labels, lane)
            )
            beta = keep(beta, n_labels - lane, splat(0.0))
            onward = maximum(beta * load(emitted, t, lane), least)
            betas += beta
            by_emissions += beta * load(carried, t, lane)
            by_links += onward if t < last else onward + load(alpha, t, lane)
            inverse_scales = maximum(load(emitted, t, lane), inverse_scales)
            store(carried, t, lane, onward)
            marginal = maximum(beta * load(alpha, t, lane), least)
            store(emitted, t, lane, keep(marginal, n_labels - lane, splat(0.0)))
        inverse_scale = largest(inverse_scales)  # the largest of eₜ is 1
        added = floor * total(by_emissions * splat(inverse_scale) + by_links)
        trusted &= added + (_LEAST + _TINY * np.float64(inverse_scale)) * total(betas) < _NEGLIGIBLE
    return trusted


@compiled
def _scaled_each(
    scores: Array,
    both_ways: tuple[Array, Array],
    offsets: Array,
    counts: Array,
    scratch: tuple[Array, Array, Array],
    marginals: Array,
    pairs: Array,
) -> Array:
    """Each sequence's log partition, or NaN where it cannot be trusted.

    `pairs` gains Σₜ αₜ₋₁ ⊗ βₜ eₜ / cₜ. Multiplied by `factors`, that gives the expected transitions.
    """
    (factors, reverse), (alpha, carried, recent) = both_ways, scratch
    log_partitions, n_recent = np.empty(len(offsets) - 1), 0
    for sequence in range(len(offsets) - 1):
        start, end = offsets[sequence], offsets[sequence + 1]
        emitted = marginals[start:end]
        log_partition = _exponentiate(scores[start:end], len(pairs), emitted)
        log_partition += _forward(emitted, factors, alpha, carried)
        if not (_backward(emitted, reverse, alpha, carried) and np.isfinite(log_partition)):
            log_partitions[sequence] = np.nan
            continue
        log_partitions[sequence] = log_partition
        if counts[sequence] != 1:
            for t in range(end - start - 1):
                for lane in range(0, pairs.shape[1], LANES):
                    store(alpha, t, lane, load(alpha, t, lane) * splat(counts[sequence]))
        for label in range(len(pairs)):
            if is_stopped(label, 4 * (end - start) * pairs.shape[1]):  # reading down a column is slow
                break
            for left in range(0, pairs.shape[1], 2 * LANES):
                right = min(left + LANES, pairs.shape[1] - LANES)
                low, high = load(recent, label, left), load(recent, label, right)
                for t in range(end - start - 1):
                    low += splat(alpha[t, label]) * load(carried, t + 1, left)
                    high += splat(alpha[t, label]) * load(carried, t + 1, right)
                store(recent, label, left, low)
                store(recent, label, right, high)
        n_recent += end - start
        if n_recent >= _ITEMS_PER_SUM:
            _hand_over(recent, pairs)
            n_recent = 0
    _hand_over(recent, pairs)
    return log_partitions


@compiled
def _hand_over(recent: Array, pairs: Array) -> None:
    for label in range(len(pairs)):
        for following in range(pairs.shape[1]):
            pairs[label, following] += recent[label, following]
            recent[label, following] = 0
