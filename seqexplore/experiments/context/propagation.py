"""Why whole sequences want more output context than items do, and what a beam wins back."""

from typing import Any

import numpy as np
import pandas as pd

from seqexplore.analysis.estimates import Estimate
from seqexplore.analysis.propagation import errors_per_sequence, propagation
from seqexplore.core.errors import InputError
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results, require_results
from seqexplore.experiments.bias_variance import BEAM, OUTPUT_CONTEXT, Replicates, along

_GIVEN_HISTORY = "test_given_history"
_UNTESTED = "So there is no verdict."


def recurrent_learners(results: Results) -> list[str]:
    """Those whose output context varies, and which also predicted from true labels."""
    fed_back = dict.fromkeys(trial.learner for trial in results.trials if _GIVEN_HISTORY in trial.predictions)
    return [name for name in fed_back if len(results.spec.grids[name].get(OUTPUT_CONTEXT, ())) > 1]


def propagation_table(results: Results, learner: str, **fixed: Any) -> pd.DataFrame:
    """How much of a window classifier's error comes from feeding back its own mistakes.

    Parameters
    ----------
    results : Results
        An experiment that varies a window classifier's output context, with or without replicates.
    learner : str
        A learner's name in the results, such as "window-c45".
    **fixed
        One value for each other parameter that varies, or for `size`, as in `input_context=1`.

    Returns
    -------
    DataFrame
        A row for each `beam` width and `output_context`. `item_error` is the sum of
        `error_given_history`, with the true labels fed back, and `propagation_cost`. `sequence_accuracy`
        is the share of sequences that are wholly right, and `independent_accuracy` what it would be if
        errors fell independently. `errors_per_wrong_sequence` and
        `errors_per_wrong_sequence_given_history` show how errors cluster.

    Examples
    --------
    >>> grids = {"window-c45": {"output_context": [0, 1]}}
    >>> results = sx.run(sx.Spec("sample-sounds", grids=grids, replicates=3), progress=False)
    >>> sx.propagation(results, "window-c45")["propagation_cost"].tolist()[0]  # nothing is fed back
    0.0
    """
    rows = [
        {BEAM: beam, OUTPUT_CONTEXT: context}
        | propagation(each.truth, each.predictions(), each.predictions(_GIVEN_HISTORY))._asdict()
        for beam, curve in _curves(results, learner, fixed).items()
        for context, each in curve.items()
    ]
    return pd.DataFrame(rows)


@reused
def explain_propagation(results: Results, learner: str, **fixed: Any) -> list[str]:
    """What the greedy decoder's curves show between the least and the most output context, in sentences."""
    curve = _curves(results, learner, fixed).get(1, {})
    if len(curve) < 2:
        return []
    before, after = curve[min(curve)], curve[max(curve)]
    guided = item_error(after, _GIVEN_HISTORY) - item_error(before, _GIVEN_HISTORY)
    items = item_error(after) - item_error(before)
    sequences = sequence_accuracy(after) - sequence_accuracy(before)
    first, last = (
        propagation(each.truth, each.predictions(), each.predictions(_GIVEN_HISTORY))
        for each in (before, after)
    )
    sentences = [
        f"From OC {min(curve)} to {max(curve)}, error given the true history {guided.change()}, and the "
        f"cost of propagation {(items - guided).change()}.",
        f"Together, item error {items.change()}, while whole-sequence accuracy {sequences.change()}.",
    ]
    if not np.isnan(first.errors_per_wrong_sequence + last.errors_per_wrong_sequence):
        sentences.append(
            f"A wrong sequence holds {first.errors_per_wrong_sequence:.2f} errors at OC {min(curve)} and "
            f"{last.errors_per_wrong_sequence:.2f} at OC {max(curve)}, where {last.sequence_accuracy:.1%} of "
            f"sequences are right and independent errors would leave {last.independent_accuracy:.1%}."
        )
    if np.isnan(guided.margin):
        return [*sentences, _UNTESTED]
    return [*sentences, _moral(guided.sign, (items - guided).sign, sequences.sign)]


@reused
def explain_beam(results: Results, learner: str, **fixed: Any) -> str:
    """Whether the widest beam wins back the cost of propagation at the most output context."""
    curves = _curves(results, learner, fixed)
    widest = max(curves, default=1)
    context = max(curves.get(1, {}).keys() & curves.get(widest, {}).keys(), default=0)
    if widest == 1 or not context:
        return ""
    greedy, searched = curves[1][context], curves[widest][context]
    cost = item_error(greedy) - item_error(greedy, _GIVEN_HISTORY)
    moved = item_error(searched) - item_error(greedy)
    measured = (
        f"At OC {context}, propagation costs the greedy decoder {cost.points()}. With a beam of {widest}, "
        f"item error {moved.change()}, and whole-sequence accuracy "
        f"{(sequence_accuracy(searched) - sequence_accuracy(greedy)).change()}."
    )
    if np.isnan(cost.margin):
        return f"{measured} {_UNTESTED}"
    if cost.sign <= 0:
        return f"{measured} So there is no measurable cost to win back."
    if moved.sign < 0:
        share = -moved.value / cost.value
        won = "more than all" if share > 1.005 else f"{share:.0%}"
        return f"{measured} So the beam wins back {won} of that cost."
    outcome = "adds to that cost" if moved.sign else "wins back no measurable part of that cost"
    return f"{measured} So the beam {outcome}."


def item_error(replicates: Replicates, part: str = "test") -> Estimate:
    errors = errors_per_sequence(replicates.truth, replicates.predictions(part))
    return Estimate.ratio(errors.mean(axis=0), replicates.truth.lengths, replicates.truth.groups)


def sequence_accuracy(replicates: Replicates) -> Estimate:
    right = errors_per_sequence(replicates.truth, replicates.predictions()) == 0
    return Estimate.ratio(right.mean(axis=0), np.ones(len(replicates.truth)), replicates.truth.groups)


def _moral(guided: int, cost: int, sequences: int) -> str:
    """Each argument is the sign of a change, 0 where it is not distinguishable."""
    if guided < 0 and cost > 0 and sequences > 0:
        return (
            "So the two measures part ways here: whole sequences keep what the context teaches, "
            "while items pay for the mistakes that it spreads."
        )
    if guided < 0 and cost > 0:
        return "So the context informs and also spreads mistakes, with no measured gain in whole sequences."
    if guided < 0:
        return "So the context informs, and no rise in the cost of propagation is measured here."
    return "So even true labels bring no measured gain here: the extra context goes unused, or overfits."


def _curves(results: Results, learner: str, fixed: dict[str, Any]) -> dict[int, dict[int, Replicates]]:
    """By beam width, then by output context."""
    require_results(results)
    results.require_learner(learner)
    if learner not in recurrent_learners(results):
        raise InputError(
            f"{learner!r} has no finished trials that feed labels back at several output contexts. "
            "Run a window classifier with output_context = 0 to 7."
        )
    own = results.only(learner)
    beams = [fixed[BEAM]] if BEAM in fixed else sorted(own.spec.grids[learner].get(BEAM, [1]))
    curves = [(beam, dict(along(own, OUTPUT_CONTEXT, **fixed | {BEAM: beam}))) for beam in beams]
    return {beam: dict(sorted(curve.items())) for beam, curve in curves if curve}
