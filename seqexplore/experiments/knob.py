"""A sweep as a row of models that one knob passes through, and an example on which they differ."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seqexplore.analysis.truth import Truth
from seqexplore.core.disk.arrays import Array
from seqexplore.data.splits import PARTS
from seqexplore.engine.results import Results, require_sweep
from seqexplore.engine.storage.trial import Trial, format_value
from seqexplore.experiments.derived import remembered
from seqexplore.experiments.sweeps import is_number, varied_parameters
from seqexplore.experiments.uncertainty import awaited

MOST_VALUES = 25  # of one learner


class Curve(NamedTuple):
    """A learner's models along the first of its parameters that varies."""

    learner: str
    parameter: str | None  # None if nothing varies
    values: list[str]  # numbers rising, finished or not
    trials: dict[str, Trial]  # by value; any other parameters are those that validation prefers there
    chosen: Trial | None  # by validation, once the learner's trials are in


class Stretch(NamedTuple):
    sequence: int  # within the test data
    part: slice  # of that sequence


def shown_sample(results: Results) -> int:
    """The first sample of the largest training size that has a trial."""
    finished = sorted({trial.sample for trial in results.trials}) or [0]
    return max(finished, key=lambda number: results.samples[number].size)


def curves(results: Results, measure: str | None = None) -> list[Curve]:
    require_sweep(results)
    measure, sample = results.checked_measure(measure), shown_sample(results)

    def compute() -> list[Curve]:
        best = results.best(measure)
        chosen = {best["learner"][at]: results.trials[at] for at in best.index[best["sample"] == sample]}
        return [_curve(results, name, sample, measure, chosen.get(name)) for name in results.spec.grids]

    return remembered((results.key, len(results.failures), "knob", measure), compute)


def stops(results: Results, measure: str | None = None) -> pd.DataFrame:
    """A row for each finished model of `curves`, in order, with its losses."""
    rows = [
        (
            *(curve.learner, curve.parameter, value, results.setting(trial), trial is curve.chosen),
            *(results.loss(trial, part, measure) for part in PARTS),
        )
        for curve in curves(results, measure)
        for value, trial in curve.trials.items()
    ]
    losses = [f"{part}_loss" for part in PARTS]
    return pd.DataFrame(rows, columns=["learner", "parameter", "value", "setting", "chosen", *losses])


def favourite(models: pd.DataFrame) -> int:
    """The row of `stops` that does best on the validation data, among the chosen ones if all are known."""
    chosen = models[models["chosen"]]
    known = chosen if len(chosen) == models["learner"].nunique() else models
    known = known.sort_values("learner", kind="stable")  # so that a tie goes as it does in an ensemble's pool
    return int(known["validation_loss"].fillna(np.inf).idxmin())


def most_disputed(truth: Truth, predictions: Sequence[Array], most_items: int) -> Stretch:
    """The stretch of a sequence where most pairs of models have one right and one wrong.

    If they all agree, it is where they make most mistakes.
    """
    wrong = np.sum([each != truth.labels for each in predictions], axis=0)
    disputed = wrong * (len(predictions) - wrong)
    total = np.concatenate([[0], np.cumsum(disputed if disputed.any() else wrong)])
    sequence_of = np.repeat(np.arange(len(truth)), truth.lengths)
    starts = np.arange(len(sequence_of))
    ends = np.minimum(starts + most_items, truth.offsets[sequence_of + 1])
    # Of equal stretches the first wins, so one is cut short only where its sequence is.
    start = int(np.argmax(total[ends] - total[starts]))
    sequence = int(sequence_of[start])
    first = int(truth.offsets[sequence])
    return Stretch(sequence, slice(start - first, int(ends[start]) - first))


def _curve(results: Results, learner: str, sample: int, measure: str, best: Trial | None) -> Curve:
    parameter = next(iter(varied_parameters(results, learner)), None)

    def value_of(params: dict[str, Any]) -> str:
        return format_value(params[parameter]) if parameter else ""

    slots = [slot for slot in results.slots if (slot.learner, slot.sample) == (learner, sample)]
    if parameter and all(is_number(slot.params[parameter]) for slot in slots):
        slots.sort(key=lambda slot: slot.params[parameter])
    own = [trial for trial in results.trials if (trial.learner, trial.sample) == (learner, sample)]
    own.sort(key=lambda trial: (trial is not best, results.loss(trial, "validation", measure)))
    preferred = {value_of(trial.params): trial for trial in reversed(own)}

    values = list(dict.fromkeys(value_of(slot.params) for slot in slots))
    kept = {values[at] for at in np.linspace(0, len(values) - 1, MOST_VALUES).round().astype(int)}
    values = [value for value in values if value in kept or (best and value == value_of(best.params))]
    trials = {value: preferred[value] for value in values if value in preferred}
    return Curve(learner, parameter, values, trials, None if awaited(results, learner) else best)
