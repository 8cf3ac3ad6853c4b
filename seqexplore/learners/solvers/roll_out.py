"""Running a mixture of SEARN's policies from left to right.

The history is the last few labels, each a one-hot block of K + 1 features, nearest first; the last
of a block means "before the sequence". Policies stand side by side, a padded block of columns each.
"""

from typing import Any

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled
from seqexplore.features.items import Items

OPEN = -2  # a label that is yet to be decided
UNKNOWN = -1  # a label that training never saw, which has no feature


def mixture_weights(beta: float, n_policies: int) -> Array:
    """The oracle's share and then each policy's, after that many updates π ← βh + (1 − β)π."""
    decay = (1 - beta) ** np.arange(n_policies, -1, -1)
    return decay * np.r_[1.0, np.full(n_policies, beta)]


def choose(shares: Array, draws: Array) -> Array:
    """The component on which each uniform draw falls. The shares are renormalised."""
    return np.searchsorted(np.cumsum(shares / shares.sum())[:-1], draws, side="right").astype(np.int64)


def history_features(labels: Array, offsets: Array, depth: int, n_labels: int) -> Array:
    """(items, depth): the history features that hold at each item."""
    items, lags = np.arange(len(labels))[:, None], np.arange(1, depth + 1)
    starts = np.repeat(offsets[:-1], np.diff(offsets))[:, None]
    before = np.where(items - lags >= starts, labels[np.maximum(items - lags, 0)], n_labels)
    return before + (lags - 1) * (n_labels + 1)


def with_history(items: Items, features: Array, n_history: int) -> Items:
    """The states of a roll-out: each item's features, followed by its history's."""
    n_items, depth = features.shape
    row_ends = np.repeat(items.indptr[1:], depth)
    return items._replace(
        indptr=items.indptr + depth * np.arange(n_items + 1),
        indices=np.insert(items.indices, row_ends, items.n_features + features.ravel()),
        values=np.insert(items.values, row_ends, 1),
        n_features=items.n_features + n_history,
    )


@compiled(exact=True)
def roll_out(
    policy_scores: Array,
    history: Array,
    penalties: Array,
    offsets: Array,
    choices: Array,
    labels: Array,
    scores: Array,
) -> None:
    """Fill `scores` (items, P) with what the chosen policy makes of each item and its history.

    `policy_scores` (items, policies × P) and `history` (depth, K + 1, policies × P) hold the two
    parts. `labels` is the history: an `OPEN` label is replaced by the decision, and others stay.
    `penalties` (K + 2, K) are laid out as links, and are added to the scores.
    """
    depth, n_labels = history.shape[0], history.shape[1] - 1
    for sequence in range(len(offsets) - 1):
        for item in range(offsets[sequence], offsets[sequence + 1]):
            column = choices[item] * scores.shape[1]
            for label in range(n_labels):
                scores[item, label] = policy_scores[item, column + label]
            for lag in range(depth):
                before = labels[item - lag - 1] if item - lag > offsets[sequence] else n_labels
                if before != UNKNOWN:
                    for label in range(n_labels):
                        scores[item, label] += history[lag, before, column + label]
            previous = labels[item - 1] if item > offsets[sequence] else n_labels
            for label in range(n_labels):
                if previous != UNKNOWN:
                    scores[item, label] += penalties[previous, label]
                if item == offsets[sequence + 1] - 1:
                    scores[item, label] += penalties[n_labels + 1, label]
            if labels[item] == OPEN:
                best = 0
                for label in range(n_labels):
                    if scores[item, label] > scores[item, best]:
                        best = label
                labels[item] = best


def content_draws(items: Items, seed: int) -> Array:
    """A uniform number for each item that depends only on the seed and on its own sequence."""
    draws = np.empty(items.n_items)
    bits = items.dense.view(np.uint32), items.values.view(np.uint32)
    with np.errstate(over="ignore"):  # the hash is meant to wrap around, of which uncompiled code warns
        _content_draws(items, *bits, np.uint64(seed), draws)
    return draws


@compiled
def _content_draws(items: Items, dense_bits: Array, value_bits: Array, seed: Any, draws: Array) -> None:
    # Hash each sequence's features. Zeros are skipped, so that dense and sparse rows give the same hash.
    for sequence in range(len(items.offsets) - 1):
        start, end, state = items.offsets[sequence], items.offsets[sequence + 1], seed
        for item in range(start, end):
            row = np.uint64(0)
            for feature in range(items.dense.shape[1]):
                if items.dense[item, feature]:
                    row += _mixed(np.uint64(feature) << np.uint64(32), dense_bits[item, feature])
            for entry in range(items.indptr[item], items.indptr[item + 1]):
                if items.values[entry]:
                    row += _mixed(np.uint64(items.indices[entry]) << np.uint64(32), value_bits[entry])
            state = _mixed(state, row)
        for item in range(start, end):
            draws[item] = (_mixed(state, np.uint64(item - start)) >> np.uint64(11)) / 2.0**53


@compiled(inline=True)
def _mixed(state: Any, value: Any) -> Any:
    """SplitMix64's scrambling of a sum."""
    bits = state + np.uint64(value) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
