"""The finding of a lesson that sweeps one parameter: validation's choice, set against both ends."""

from collections.abc import Callable
from dataclasses import replace
from math import isclose
from typing import Any

from seqexplore.charts.sweeps import loss_curve_chart
from seqexplore.engine.results import Results
from seqexplore.engine.trial import Trial
from seqexplore.teaching.lessons.lesson import Finding, chosen_trial, contest


def tuning_finding(results: Results, name_of: Callable[[str, Any], str], background: str) -> Finding:
    """`name_of` puts a parameter and its value in words. `background` follows what this run showed."""
    ((learner, grid),) = results.spec.grids.items()
    (knob,) = grid
    best, ends = chosen_trial(results, learner), {"first": results.trials[0], "last": results.trials[-1]}

    def name(trial: Trial) -> str:
        return name_of(knob, trial.params[knob])

    measured = (
        f"Validation chose **{name(best)}**, where the test loss is **{results.loss(best, 'test'):.1%}**."
    )
    why = []
    for end in (each for each in ends.values() if each is not best):
        sign, verdict = contest(results, {name(best): best, name(end): end})
        if isclose(results.loss(end, "validation"), results.loss(best, "validation")):
            measured += f" On validation data {name(end)} ties with it, and a tie goes to the smaller."
        measured += f" At {name(end)} the test loss is {results.loss(end, 'test'):.1%}. {verdict}"
        fits_closer = results.loss(end, "train") < results.loss(best, "train")
        why.append(_diagnosis(name(end), sign, fits_closer))
    return Finding(
        next((place for place, end in ends.items() if end is best), "between"),
        measured,
        " ".join([*why, background]),
        replace(loss_curve_chart(results, learner, knob), caption="The ring is validation's choice."),
    )


def _diagnosis(end: str, sign: int, fits_closer: bool) -> str:
    """`sign` is 1 where validation's choice beats this end on the test data, and -1 where it loses."""
    if sign == 0:
        return f"The test data cannot tell {end} from validation's choice."
    if sign < 0:
        return f"On the test data {end} beats validation's choice: a small validation set can mislead."
    if fits_closer:
        return (
            f"With {end} the model does better on its training data and worse on the test data: it overfits."
        )
    return f"With {end} the model does worse on the test data, and no better even on its training data."
