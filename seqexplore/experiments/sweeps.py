"""Loss against a learner's parameters, and what to be wary of in the choice."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from seqexplore.analysis.measures import usual_measure
from seqexplore.core.errors import InputError
from seqexplore.core.parameters import Parameter
from seqexplore.core.reuse import reused
from seqexplore.data.splits import PARTS
from seqexplore.engine.plan import draw_samples
from seqexplore.engine.results import Results, require_sweep
from seqexplore.engine.spec import Spec
from seqexplore.engine.storage.trial import Trial, format_value
from seqexplore.experiments.declared import declaration
from seqexplore.experiments.derived import remembered
from seqexplore.experiments.uncertainty import awaited, largest_samples

SURVIVORS = ("nonzero_weights", "nonzero_share")  # what a fit with an L1 penalty records of each pass


class Caution(NamedTuple):
    learner: str
    parameter: str | None
    message: str


def with_usual_measure(spec: Spec) -> Spec:
    """The experiment as the app sets it up: chosen by span F1, if its validation data marks spans."""
    return replace(spec, measure=usual_measure(each.truth["validation"] for each in draw_samples(spec)))


def varied_parameters(results: Results, learner: str) -> list[str]:
    results.require_learner(learner)
    return [name for name, values in results.spec.grids[learner].items() if len(values) > 1]


def mean_losses(
    results: Results,
    learner: str,
    measure: str | None = None,
    fold: int | None = None,
    figures: Sequence[str] = (),
) -> pd.DataFrame:
    """A row per setting at the largest training size: its parameters, and its losses in one fold or all.

    `figures` names further columns, taken from each fit's last pass.
    """
    samples = largest_samples(results)
    columns = [*PARTS, *figures]
    rows: dict[str, list[dict[str, Any]]] = {}
    for trial in results.trials:
        sample = results.samples[trial.sample]
        if trial.learner == learner and trial.sample in samples and fold in (None, sample.fold):
            losses = {part: results.loss(trial, part, measure) for part in PARTS}
            last = trial.outcome.history[-1] if trial.outcome.history else {}
            losses |= {name: last.get(name, math.nan) for name in figures}
            rows.setdefault(results.setting(trial), []).append({"params": trial.params, **losses})
    means = [
        {
            "params": same[0]["params"],
            **{name: sum(row[name] for row in same) / len(same) for name in columns},
        }
        for same in rows.values()
    ]
    return pd.DataFrame(means, columns=["params", *columns])


def loss_curve(results: Results, learner: str, parameter: str, measure: str | None = None) -> pd.DataFrame:
    """Training, validation and test loss at each value of a parameter (Nguyen and Guo's Figure 1).

    At each value, the learner's other parameters are those that validation prefers there.
    """
    best = _best_at(results, learner, [parameter], measure)
    return best.melt([parameter, "chosen"], list(PARTS), "part", "loss").assign(
        chosen=lambda curve: curve["chosen"] & (curve["part"] == "validation")
    )


def loss_range(results: Results, measure: str | None = None) -> tuple[float, float] | None:
    """The least and the greatest loss on any curve of the sweep; None if there is no curve yet."""

    def compute() -> tuple[float, float] | None:
        axes = [(name, each) for name in results.spec.grids for each in varied_parameters(results, name)]
        losses = [loss for axis in axes for loss in loss_curve(results, *axis, measure)["loss"].dropna()]
        return (min(losses), max(losses)) if losses else None

    return remembered((results.key, "loss range", results.checked_measure(measure)), compute)


def loss_surface(results: Results, learner: str, x: str, y: str, measure: str | None = None) -> pd.DataFrame:
    """A row per pair of values, with a column of losses for each part."""
    return _best_at(results, learner, [x, y], measure)


def surviving_weights(results: Results, learner: str, measure: str | None = None) -> pd.DataFrame:
    """A row per value of `l1`, with its losses and SURVIVORS. Those are NaN at 0, where none are counted."""
    return _best_at(results, learner, ["l1"], measure, SURVIVORS)


def _best_at(
    results: Results, learner: str, parameters: list[str], measure: str | None, figures: Sequence[str] = ()
) -> pd.DataFrame:
    require_sweep(results)
    results.require_learner(learner)
    swept = list(results.spec.grids[learner])
    for name in parameters:
        if name not in swept:
            raise InputError(
                f"{learner} was not swept over {name!r}. Its grid has: {', '.join(swept) or 'nothing'}. "
                "Name one of those, or add it to the grid and run again."
            )
    if len(set(parameters)) < len(parameters):
        raise InputError(f"Both parameters are {parameters[0]!r}. Name two different ones.")
    measure = results.checked_measure(measure)
    if results.folds_overlap:
        # Each fold chooses for itself. The one marked is then the choice of most folds.
        folds = [
            mean_losses(results, learner, measure, fold, figures) for fold in results.spec.protocol.folds
        ]
        choices = pd.concat(
            _chosen(each, parameters) for each in [each for each in folds if len(each)] or folds
        )
        best = choices.groupby(parameters, sort=False, as_index=False).mean()
        best["chosen"] = best.index.isin(best["chosen"].nlargest(1).index)
    else:
        best = _chosen(mean_losses(results, learner, measure, figures=figures), parameters)
    return best.assign(chosen=False) if awaited(results, learner) else best


def _chosen(means: pd.DataFrame, parameters: list[str]) -> pd.DataFrame:
    figures = means.columns.drop("params")
    means = means.sort_values("validation", kind="stable")
    for name in parameters:
        values = [params[name] for params in means["params"]]
        means[name] = values if all(map(is_number, values)) else list(map(format_value, values))
    best = means.drop_duplicates(parameters)
    return best.assign(chosen=best.index.isin(best.index[:1])).sort_index()[[*parameters, *figures, "chosen"]]


@reused
def cautions(results: Results, measure: str | None = None) -> list[Caution]:
    """Where validation's choice lies at the edge of a finished grid, or stopped short of its optimum."""
    found = []
    for learner in results.spec.grids:
        means = mean_losses(results, learner, measure).dropna(subset="validation")
        if awaited(results, learner) or means.empty:
            continue
        chosen = means.loc[means["validation"].idxmin(), "params"]
        for name in varied_parameters(results, learner):
            curve, grid = _best_at(results, learner, [name], measure), results.spec.grids[learner][name]
            ringed = curve[curve["chosen"]].iloc[0]
            value = next(each for each in grid if format_value(each) == format_value(ringed[name]))
            # Where another value does just as well, the curve is flat and more values would not help.
            alone = (curve["validation"] == ringed["validation"]).sum() == 1
            if alone and (edge := _edge(declaration(learner, name), value, grid)):
                found.append(Caution(learner, name, edge))
        trials = [each for each in results.trials if each.learner == learner and each.params == chosen]
        if short := [trial for trial in trials if not trial.outcome.converged]:
            found.append(Caution(learner, None, not_converged(short[0])))
    return found


def not_converged(trial: Trial) -> str:
    gap = trial.outcome.duality_gap
    at = "" if gap is None else f", at a duality gap of {gap:.1%}"
    return f"This fit stopped before it converged{at}. Allow it more passes."


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _edge(declared: Parameter, chosen: Any, grid: list[Any]) -> str | None:
    numbers = list(filter(is_number, grid))
    if len(numbers) < 2 or chosen in (declared.low, declared.high):
        return None
    for edge, side in ((min(numbers), "smaller"), (max(numbers), "larger")):
        if chosen == edge:
            return f"{declared.title} = {format_value(chosen)} is at the grid's edge. Try {side} values."
    return None


def pass_history(trial: Trial) -> pd.DataFrame:
    """A row per pass of a fit: its objective and other figures, and at some passes its average losses."""
    return pd.DataFrame(trial.outcome.history)
