"""Judges of what Joshi and Dietterich claim about bias and variance."""

from collections.abc import Iterator
from itertools import product

from seqexplore.analysis.estimates import Estimate
from seqexplore.engine.results import Results
from seqexplore.experiments.bias_variance import OUTPUT_CONTEXT, along
from seqexplore.teaching.papers.claims import Judgement, name_of, span, within
from seqexplore.teaching.papers.window_checks import BAGGED, TREE

INPUT_CONTEXT = "input_context"
_LEVELS_OFF = 3  # the input context beyond which the paper sees bias stay level

Curve = dict[int, Estimate]


def along_output_context(term: str, direction: int, results: Results) -> Judgement:
    """From the least output context to the most, the term rises (1) or falls (-1) for both learners."""
    curves = {learner: _curve(results, learner, term, OUTPUT_CONTEXT) for learner in (TREE, BAGGED)}
    measured = "; ".join(
        f"{name_of(learner)} {curve[min(curve)].value:.1%} to {curve[max(curve)].value:.1%}, a change "
        f"of {_rise(curve).points()}"
        for learner, curve in curves.items()
    )
    return Judgement.of(measured, [_rise(curve) * direction for curve in curves.values()])


def bias_falls_at_first(results: Results) -> Judgement:
    falls = [_rise(_cut(curve, high=_LEVELS_OFF)) * -1 for curve in _all_curves(results, "bias")]
    return Judgement.of(f"The fall is {span(falls)}", falls)


def bias_levels_off(tolerance: float, results: Results) -> Judgement:
    rises = [_rise(_cut(curve, low=_LEVELS_OFF)) for curve in _all_curves(results, "bias")]
    return Judgement.of(f"The change is {span(rises)}", within(tolerance, rises))


def variance_rises(results: Results) -> Judgement:
    rises = [_rise(curve) for curve in _all_curves(results, "net_variance")]
    return Judgement.of(f"The rise is {span(rises)}", rises)


def bagging_removes_variance(results: Results) -> Judgement:
    removed = [Estimate.mean(gap.values()) for gap in _removed(results, "net_variance")]
    return Judgement.of(f"It removes {span(removed)}", removed)


def bagging_leaves_bias(tolerance: float, results: Results) -> Judgement:
    removed = [Estimate.mean(gap.values()) for gap in _removed(results, "bias")]
    return Judgement.of(f"It removes {span(removed)}", within(tolerance, removed))


def variance_gap_widens(results: Results) -> Judgement:
    growth = [_rise(gap) for gap in _removed(results, "net_variance")]
    return Judgement.of(f"The gap grows by {span(growth)}", growth)


def bagging_affords_more_context(results: Results) -> Judgement:
    """This describes the curves of test error, as the paper does. No model is chosen by it."""
    texts, evidence = [], []
    for context, (tree, bagged) in _pairs(results, "error"):
        ours, theirs = (min(curve.items(), key=lambda entry: entry[1].value)[0] for curve in (bagged, tree))
        texts.append(f"{ours} against {theirs} at OC {context}")
        evidence.append((bagged[theirs] - bagged[ours]) * ((ours > theirs) - (ours < theirs)))
    return Judgement.of(f"IC {', '.join(texts)}", evidence)


def _curve(results: Results, learner: str, term: str, axis: str, **fixed: int) -> Curve:
    placed = along(results, axis, **fixed)
    return {value: each.tally().estimate(term) for value, each in placed if each.learner == learner}


def _all_curves(results: Results, term: str) -> list[Curve]:
    """Along the input context, for each learner and output context."""
    return [
        _curve(results, learner, term, INPUT_CONTEXT, output_context=context)
        for learner, context in product((TREE, BAGGED), results.spec.grids[TREE][OUTPUT_CONTEXT])
    ]


def _pairs(results: Results, term: str) -> Iterator[tuple[int, list[Curve]]]:
    """For each output context, the single tree's curve and the bagged trees'."""
    contexts, curves = results.spec.grids[TREE][OUTPUT_CONTEXT], _all_curves(results, term)
    return ((context, curves[place :: len(contexts)]) for place, context in enumerate(contexts))


def _removed(results: Results, term: str) -> list[Curve]:
    return [{at: tree[at] - bagged[at] for at in tree} for _, (tree, bagged) in _pairs(results, term)]


def _cut(curve: Curve, low: float = 0, high: float = float("inf")) -> Curve:
    return {at: each for at, each in curve.items() if low <= at <= high}


def _rise(curve: Curve) -> Estimate:
    return curve[max(curve)] - curve[min(curve)]
