"""What a window study, the four cases or a decomposition found, in a sentence or two."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from seqexplore.analysis.decomposition import TERMS, Unit
from seqexplore.charts.bias_variance import axis_noun, named
from seqexplore.charts.context.windows import short_title
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results
from seqexplore.engine.storage.trial import format_value
from seqexplore.experiments.bias_variance import Replicates, change, place_of
from seqexplore.experiments.context import windows
from seqexplore.experiments.uncertainty import awaited

_UNITS = {"item": "items", "sequence": "whole sequences"}


@reused
def best_window_finding(results: Results, unit: str = "item", part: str = "test") -> str:
    """The window that validation prefers of all, and whether the other classifiers want the same."""
    best = [windows.best_cell(measured) for measured in windows.cells(results, unit).values()]
    leader = max(best, key=lambda cell: cell.validation)
    if not leader.validation:
        return f"No window gets any of the validation data's {_UNITS[unit]} right, so it can choose none."
    found = (
        f"Validation chooses {short_title(leader.learner)} at {leader.window}, which gets "
        f"{getattr(leader, part):.1%} of the {part} data's {_UNITS[unit]} right."
    )
    distinct = len({cell.place for cell in best})
    if len(best) == 1:
        return found
    if distinct == 1:
        return f"{found} It chooses that window for every classifier."
    return f"{found} For the {len(best)} classifiers it chooses {distinct} different windows."


def transfer_verdict(costs: pd.DataFrame) -> str:
    """On what `transfer_costs` measured."""
    real = costs[costs["distinguishable"] & (costs["cost"] > 0)]
    if real.empty:
        return "On this test data, no borrowed window is distinguishably worse than a classifier's own."
    worst = real.loc[real["cost"].idxmax()]
    borrowed = (costs["learner"] != costs["lender"]).sum()
    return (
        f"In {len(real)} of {borrowed} cases, a borrowed window is distinguishably worse "
        f"than the classifier's own. The dearest is {worst['window']}, chosen for "
        f"{short_title(worst['lender'])}: {short_title(worst['learner'])} loses "
        f"{100 * worst['cost']:.1f} points with it "
        f"(95% interval: {100 * worst['low']:.1f} to {100 * worst['high']:.1f}). "
        "So a window must be chosen for the classifier that will use it."
    )


def context_finding(helped: pd.DataFrame) -> str:
    """On what `helpful_contexts` found in one case."""
    named_contexts = helped["helped"].replace({"neither": "neither context"})
    parts = [
        f"{named(row.learner, {})} gains from {context} ({row.test_error:.1%} wrong)"
        for row, context in zip(helped.itertuples(), named_contexts, strict=True)
    ]
    return f"The {', the '.join(parts)}. The best achievable is {helped['best_achievable'].iloc[0]:.1%}."


@reused
def split_finding(results: Results, chosen: Replicates, unit: Unit = "item") -> str:
    """One setting's error as bias and net variance."""
    terms, fixed = chosen.tally(unit).terms(), place_of(results, chosen)
    return (
        f"The {named(chosen.learner, fixed)}{',' * bool(fixed)} gets {terms.error:.1%} of "
        f"{_UNITS[unit]} wrong: {_parts(terms.bias, terms.net_variance)}."
    )


def example_finding(name: str, terms: pd.Series, unit: Unit = "item") -> str:
    """The same for one test sequence, from its row of `extreme_sequences`."""
    error = f"{terms['error']:.1%}"
    said = f"{error} of the replicates' labels are wrong" if unit == "item" else f"{error} of replicates err"
    return f"On {name}, {said}: {_parts(terms['bias'], terms['net_variance'])}."


def _parts(bias: float, net_variance: float) -> str:
    net = f"{'plus' if net_variance >= 0 else 'less'} {100 * abs(net_variance):.1f}"
    return f"{100 * bias:.1f} points of bias, {net} of net variance"


@reused
def change_finding(span: str, before: Replicates, after: Replicates, unit: Unit = "item") -> str:
    """Which way bias, net variance and error move between two settings, which `span` names."""

    def moves(term: str) -> str:
        moved = change(before, after, term, unit)
        points = f"{100 * abs(moved.value):.1f} points"
        if moved.sign:
            return f"{TERMS[term]} {'rises' if moved.sign > 0 else 'falls'} by {points}"
        return f"{TERMS[term]} does not measurably change"

    return f"{span}, {moves('bias')} and {moves('net_variance')}. In all, {moves('error')}."


@reused
def curve_finding(results: Results, axis: str, curve: Sequence[tuple[Any, Replicates]], unit: Unit) -> str:
    """On one learner's settings along an axis, each with its value there."""
    (start, first), (end, last) = curve[0], curve[-1]
    if first is last or awaited(results, first.learner):
        return split_finding(results, last, unit)
    whose = f" in the {named(first.learner, {})}" if len(results.spec.grids) > 1 else ""
    span = f"As {axis_noun(results, axis)} goes from {format_value(start)} to {format_value(end)}{whose}"
    ends_first = [curve[0], curve[-1], *curve[1:-1]]  # so that an end wins a tie
    value, least = min(ends_first, key=lambda point: point[1].tally(unit).terms().error)
    between = "" if least in (first, last) else f" It is lowest in between, at {format_value(value)}."
    return change_finding(span, first, last, unit) + between
