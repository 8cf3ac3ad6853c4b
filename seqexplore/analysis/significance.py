"""Intervals and paired tests for fitted models. The unit is the whole sequence, or else its whole group."""

import math
from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
import scipy.special

from seqexplore.analysis.estimates import ALPHA, ROUNDING, Estimate, holm, in_points, together
from seqexplore.analysis.measures import DEFAULT_MEASURE, measure_named, tally
from seqexplore.analysis.scoring import Measure, Tally, count_by_sequence, ratio
from seqexplore.analysis.truth import Truth
from seqexplore.core.disk.arrays import Array
from seqexplore.core.wording import counted

_BATCH = 500_000  # cells of a tally that are dense at once
_LEAST_P = float(np.finfo(np.float64).tiny)


def estimate(measure: str | Measure, truth: Truth, predicted: Array) -> Estimate:
    """A model's loss. Its units are the sequences, or the groups in the order of their numbers."""
    counts = tally(measure, truth, predicted)
    wrong, total = map(scipy.sparse.csr_array, _by_unit(counts, truth))
    all_wrong, all_total = wrong.sum(axis=0), total.sum(axis=0)
    value, weights = counts.loss(), _shares(total.sum(axis=1))
    # How far the loss moves without each unit. This also sees that a rare label's F1 rests on one unit.
    step = max(1, _BATCH // wrong.shape[1])
    without = [
        ratio(all_wrong - wrong[at : at + step].toarray(), all_total - total[at : at + step].toarray())
        for at in range(0, len(weights), step)
    ]
    shifts = np.nan_to_num(value - np.concatenate(without)) * (1 - weights)
    return Estimate(value, shifts - shifts.sum() * weights, weights, _unit(truth))


def difference(measure: str | Measure, truth: Truth, first: Array, second: Array) -> Estimate:
    """One model's loss minus another's, shared out among the units on which their tallies differ.

    For an additive measure this is one `estimate` minus the other. F1 needs the rule for a quotient,
    a/b - c/d = (a - c) (1/b + 1/d) / 2 - (b - d) (a + c) / 2bd, for each label and for their mean.
    """
    ours, theirs = (_by_unit(tally(measure, truth, each), truth) for each in (first, second))
    wrong, total = (np.array([part.sum(axis=0) for part in both]) for both in zip(ours, theirs, strict=True))
    weights, n_ratios = _shares((ours.total + theirs.total).sum(axis=1)), (total > 0).sum(axis=1)
    if not n_ratios.all():
        return Estimate(np.nan, 0 * weights, weights, _unit(truth))
    inverse, shared = (total > 0) / np.where(total > 0, total, 1), (total > 0).all(axis=0)
    more_wrong, more_total = ours.wrong - theirs.wrong, ours.total - theirs.total
    in_sum = more_wrong @ (inverse.sum(axis=0) / (1 + shared))
    in_sum -= more_total @ (wrong.mean(axis=0) * inverse.prod(axis=0))
    in_count = more_total @ (inverse.sum(axis=0) * ~shared)  # a label that only one model's mean includes
    terms = in_sum * np.mean(1 / n_ratios) - in_count * (wrong * inverse).sum() / 2 / n_ratios.prod()
    value = ours.loss() - theirs.loss()
    return Estimate(value, terms - value * weights, weights, _unit(truth))


def intervals(measure: str | Measure, truth: Truth, predictions: Mapping[Any, Array]) -> pd.DataFrame:
    """Each model's loss with its 95% interval: name, loss, low, high."""
    losses = {name: estimate(measure, truth, each) for name, each in predictions.items()}
    rows = [(name, each.value, *np.clip(each.interval, 0, 1)) for name, each in losses.items()]
    return pd.DataFrame(rows, columns=["name", "loss", "low", "high"])


def compare(
    measure: str | Measure, truth: Truth, predictions: Mapping[Any, Array], against: Any = None
) -> pd.DataFrame:
    """`pair_table` on one test set: every pair of models, or each against one, which is then `second`.

    Two more tests decide nothing. `p_t` is the paired t-test's p-value and `p_mcnemar` McNemar's, on
    whole sequences. Neither is corrected. McNemar's test cannot allow for groups, so with groups it is NaN.
    """
    names = list(predictions)
    pairs = list(combinations(names, 2)) if against is None else [(n, against) for n in names if n != against]
    frame = pair_table({(a, b): difference(measure, truth, predictions[a], predictions[b]) for a, b in pairs})
    tallies = {name: _by_unit(tally(measure, truth, each), truth) for name, each in predictions.items()}
    spoilt = {name: count_by_sequence(truth, each != truth.labels) > 0 for name, each in predictions.items()}

    def t_test(first: Tally, second: Tally) -> float:
        return paired_t((first.wrong - second.wrong)[first.total > 0])

    additive, alone = measure_named(measure).additive, truth.groups is None
    frame.insert(8, "p_t", [t_test(tallies[a], tallies[b]) if additive else np.nan for a, b in pairs])
    frame.insert(9, "p_mcnemar", [mcnemar(spoilt[a], spoilt[b]) if alone else np.nan for a, b in pairs])
    return frame


def pair_table(differences: Mapping[tuple[Any, Any], Estimate]) -> pd.DataFrame:
    """A row for each pair of models, `first` and `second`.

    `difference` is first minus second. `p_value` is the sign-flip test's and `p_holm` its correction over
    the rows, which decides `distinguishable`. The interval from `low` to `high` leaves out zero just then:
    its `confidence` is 95%, or more as the correction demands. It is NaN where the `units` (a count of
    sequences or groups, as `unit` says) are too few.
    """
    tested = together(differences.values())
    corrected = holm(np.array([each.p_value for each in tested]))
    rows = [
        (*pair, d.value, *d.interval, d.p_value, p_holm, d.sign != 0, d.confidence, d.n_units, d.unit)
        for pair, d, p_holm in zip(differences, tested, corrected, strict=True)
    ]
    columns = ["difference", "low", "high", "p_value", "p_holm", "distinguishable"]
    return pd.DataFrame(rows, columns=["first", "second", *columns, "confidence", "units", "unit"])


def mcnemar(first_wrong: Array, second_wrong: Array) -> float:
    """The exact two-sided test, on the cases that just one of two models gets wrong."""
    only_first, only_second = np.sum(first_wrong & ~second_wrong), np.sum(second_wrong & ~first_wrong)
    if only_first == only_second:
        return 1.0
    tail = scipy.special.bdtr(min(only_first, only_second), only_first + only_second, 0.5)
    return float(np.clip(2 * tail, _LEAST_P, 1))


def paired_t(differences: Array) -> float:
    """The two-sided p-value that the mean difference is zero; NaN where the differences have no spread."""
    if len(differences) > 1 and not differences.any():
        return 1.0
    if len(differences) < 2 or np.ptp(differences) < ROUNDING:
        return np.nan
    t = np.abs(differences.mean()) / (differences.std(ddof=1) / np.sqrt(len(differences)))
    return max(2 * float(scipy.special.stdtr(len(differences) - 1, -t)), _LEAST_P)


def p_text(p_value: float) -> str:
    """A p-value for reading. It is rounded up, so that it never shows as 0, nor as 0.050 when above that."""
    if np.isnan(p_value):
        return ""
    return "< 0.001" if p_value < 0.001 else f"{math.ceil(1000 * p_value - 1e-9) / 1000:.3f}"


def verdict(
    pair: Mapping[str, Any], where: str = "on this test set", measure: str | Measure = DEFAULT_MEASURE
) -> str:
    """A row of `pair_table` as one plain sentence."""
    better, worse = pair["first"], pair["second"]
    gain, low, high = -pair["difference"], -pair["high"], -pair["low"]
    if np.isnan(gain):
        return f"{better} and {worse} cannot be compared {where}: the measure has nothing to count."
    if abs(gain) < ROUNDING:
        return f"{better} and {worse} tie {where}: their {measure_named(measure).plural} are the same."
    if gain < 0:
        better, worse, gain, low, high = worse, better, -gain, -high, -low
    lead, least, most = in_points(gain, low, high)
    units = counted(pair["units"], pair["unit"])
    corrected = bool(pair["confidence"] > 1 - ALPHA + ROUNDING)
    if np.isnan(low):
        few = f"{units} {'is' if pair['units'] == 1 else 'are'} too few"
        task = "to test so many pairs" if corrected and 2 / 2 ** min(pair["units"], 9) <= ALPHA else "to test"
        return f"{better} leads {worse} by {lead} points {where}, but {few} {task}."
    notes = [f"over {units}"] * (pair["unit"] == "group") + ["allowing for the pairs tested"] * corrected
    size = f"{lead} points ({', '.join([f'95% interval: {least} to {most}', *notes])})"
    if pair["distinguishable"]:
        return f"{better} is better than {worse} by {size}."
    return f"{better} and {worse} are not distinguishable {where}: {better} leads by {size}."


def _unit(truth: Truth) -> str:
    return "sequence" if truth.groups is None else "group"


def _shares(sizes: Array) -> Array:
    return sizes / (sizes.sum() or 1)


def _by_unit(counts: Tally, truth: Truth) -> Tally:
    """A tally with a row for each unit."""
    if truth.groups is None:
        return counts
    _, units = np.unique(truth.groups, return_inverse=True)
    members = scipy.sparse.csr_array((np.ones(len(truth)), (units, np.arange(len(truth)))))
    return Tally(*(members @ part for part in counts))
