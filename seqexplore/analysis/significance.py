"""Intervals and paired tests for fitted models on one test set. The unit is the whole sequence."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
import scipy.special

from seqexplore.analysis.measures import measure_named, tally
from seqexplore.analysis.scoring import Measure, Tally, count_by_sequence, ratio
from seqexplore.analysis.truth import Truth
from seqexplore.core.arrays import Array
from seqexplore.core.cancellation import checkpoint

ALPHA = 0.05
ROUNDS = 2_000
_BATCH = 500_000  # random weights drawn at once
_ROUNDING = 1e-12
_COLUMNS = ["first", "second", "difference", "low", "high", "p_value", "p_t", "p_mcnemar"]


def intervals(measure: str | Measure, truth: Truth, predictions: Mapping[Any, Array]) -> pd.DataFrame:
    """Each model's loss with its 95% percentile bootstrap interval: name, loss, low, high."""
    tallies = [tally(measure, truth, predicted) for predicted in predictions.values()]
    rows = [
        (name, each.loss(), *interval(resampled))
        for name, each, resampled in zip(predictions, tallies, bootstrap(tallies), strict=True)
    ]
    return pd.DataFrame(rows, columns=["name", "loss", "low", "high"])


def compare(
    measure: str | Measure, truth: Truth, predictions: Mapping[Any, Array], against: Any = None
) -> pd.DataFrame:
    """A row for every pair of models, or for each against one, which is then `second`.

    `difference` is first minus second, between `low` and `high` by the paired bootstrap. `p_value`
    is the sign-flip test's and `p_holm` its correction over the rows, which decides
    `distinguishable`. `p_t` (paired t-test) and `p_mcnemar` (whole sequences) are not corrected.
    """
    names = list(predictions)
    if against is None:
        pairs = list(combinations(range(len(names)), 2))
    else:
        pairs = [(place, names.index(against)) for place, name in enumerate(names) if name != against]
    tallies = [tally(measure, truth, predictions[name]) for name in names]
    spoilt = [count_by_sequence(truth, predictions[name] != truth.labels) > 0 for name in names]
    resampled, additive = bootstrap(tallies), measure_named(measure).additive
    rows = [
        (
            names[a],
            names[b],
            tallies[a].loss() - tallies[b].loss(),
            *interval(resampled[a] - resampled[b]),
            p_value,
            paired_t((tallies[a].wrong - tallies[b].wrong)[tallies[a].total > 0]) if additive else np.nan,
            mcnemar(spoilt[a], spoilt[b]),
        )
        for (a, b), p_value in zip(pairs, sign_flip(tallies, pairs), strict=True)
    ]
    frame = pd.DataFrame(rows, columns=_COLUMNS)
    frame.insert(6, "p_holm", holm(frame["p_value"].to_numpy(np.float64)))
    frame.insert(7, "distinguishable", frame["p_holm"] <= ALPHA)
    return frame


def bootstrap(tallies: Sequence[Tally], rounds: int = ROUNDS, seed: int = 0) -> Array:
    """The losses on resampled test sets, (models, rounds). Every model sees the same resamples."""
    if not tallies:
        return np.empty((0, rounds))
    random, n = np.random.default_rng(seed), tallies[0].wrong.shape[0]
    stacked, losses = _stack(tallies), []
    for size in _sizes(rounds, max(stacked.shape)):
        drawn = random.integers(n, size=(size, n)) + n * np.arange(size)[:, None]
        times = np.bincount(drawn.ravel(), minlength=size * n).reshape(size, n)
        losses.append(_losses((times.astype(np.float64) @ stacked).reshape(size, len(tallies), 2, -1)))
    return np.concatenate(losses).T


def interval(values: Array) -> tuple[float, float]:
    """The middle 95% of resampled values."""
    defined = values[~np.isnan(values)]
    low, high = np.quantile(defined, [ALPHA / 2, 1 - ALPHA / 2]) if len(defined) else (np.nan, np.nan)
    return float(low), float(high)


def sign_flip(tallies: Sequence[Tally], pairs: Sequence[tuple[int, int]], seed: int = 0) -> Array:
    """Two-sided p-values, from swapping a pair's answers on random sequences; exact for few sequences."""
    if not pairs:
        return np.empty(0)
    # Enough rounds for the least p-value to stay well under ALPHA after Holm's correction.
    rounds, n = max(ROUNDS, 100 * len(pairs)), tallies[0].wrong.shape[0]
    exact = n < 32 and 2**n <= rounds
    stacked, (first, second) = _stack(tallies), np.transpose(pairs)
    sums = stacked.sum(axis=0).reshape(len(tallies), 2, -1)
    observed = np.abs(_losses(sums[first]) - _losses(sums[second]))
    random, extreme, done = np.random.default_rng(seed), np.zeros(len(pairs)), 0
    for size in _sizes(2**n if exact else rounds, max(n, sums[first].size)):
        swapped: Array
        if exact:
            swapped = np.arange(done, done + size)[:, None] >> np.arange(n) & 1
        else:
            swapped = random.integers(2, size=(size, n), dtype=bool)
        given = (swapped.astype(np.float64) @ stacked).reshape(size, *sums.shape)
        moved = given[:, second] - given[:, first]
        differences = np.abs(_losses(sums[first] + moved) - _losses(sums[second] - moved))
        extreme += (~(differences < observed - _ROUNDING)).sum(axis=0)
        done += size
    return extreme / done if exact else (extreme + 1) / (done + 1)


def mcnemar(first_wrong: Array, second_wrong: Array) -> float:
    """The exact two-sided test, on the cases that just one of two models gets wrong."""
    only_first, only_second = np.sum(first_wrong & ~second_wrong), np.sum(second_wrong & ~first_wrong)
    if only_first == only_second:
        return 1.0
    return min(
        1.0, 2 * float(scipy.special.bdtr(min(only_first, only_second), only_first + only_second, 0.5))
    )


def paired_t(differences: Array) -> float:
    """The two-sided p-value that the mean difference is zero."""
    if len(differences) < 2:
        return np.nan
    if not differences.any():
        return 1.0
    with np.errstate(divide="ignore"):
        t = np.abs(differences.mean()) / (differences.std(ddof=1) / np.sqrt(len(differences)))
    return 2 * float(scipy.special.stdtr(len(differences) - 1, -t))


def holm(p_values: Array) -> Array:
    """Holm's step-down correction: the chance of any false claim among them all stays under ALPHA."""
    given = np.asarray(p_values, np.float64)
    order = np.argsort(given, kind="stable")
    corrected = np.empty(len(given))
    corrected[order] = np.minimum(1, np.maximum.accumulate(given[order] * np.arange(len(given), 0, -1)))
    return corrected


def verdict(pair: Mapping[str, Any]) -> str:
    """A row of `compare` as one plain sentence."""
    better, worse = pair["first"], pair["second"]
    gain, low, high = -100 * pair["difference"], -100 * pair["high"], -100 * pair["low"]
    if gain < 0:
        better, worse, gain, low, high = worse, better, -gain, -high, -low
    digits = 2 if _ROUNDING < gain < 1 else 1
    size = f"{gain:z.{digits}f} points, {low:z.{digits}f} to {high:z.{digits}f}".replace("-", "−")
    if pair["distinguishable"]:
        return f"{better} is better than {worse} by {size}."
    # Otherwise an interval that leaves out zero would seem to contradict the sentence.
    corrected = ", given how many pairs were tested" if pair["p_value"] <= ALPHA else ""
    lead = f"{better} leads by" if gain > _ROUNDING else "the difference is"
    return f"{better} and {worse} are not distinguishable on this test set{corrected}: {lead} {size}."


def _stack(tallies: Sequence[Tally]) -> Any:
    parts = [part for each in tallies for part in each]
    if not scipy.sparse.issparse(parts[0]):
        return np.hstack(parts)
    stacked = scipy.sparse.hstack(parts, format="csr")
    # A dense product is the quicker until the matrix is nearly empty.
    return stacked.toarray() if np.prod(stacked.shape) < 10 * stacked.nnz else stacked


def _losses(sums: Array) -> Array:
    return ratio(sums[..., 0, :], sums[..., 1, :])


def _sizes(rounds: int, width: int) -> Iterator[int]:
    most = max(1, _BATCH // width)
    for done in range(0, rounds, most):
        checkpoint()
        yield min(most, rounds - done)
