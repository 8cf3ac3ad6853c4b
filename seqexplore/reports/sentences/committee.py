"""The sentences that say what an ensemble is made of, and why."""

import pandas as pd

from seqexplore.analysis.estimates import ROUNDING
from seqexplore.analysis.measures import measure_named
from seqexplore.charts.comparison import title_of
from seqexplore.core.reuse import reused
from seqexplore.core.wording import counted
from seqexplore.experiments.sle.ensemble import Ensemble, unsettled
from seqexplore.reports.sentences.verdicts import ensemble_verdict, no_verdict


@reused
def committee_finding(chosen: Ensemble) -> str:
    """How large the committee is, and then how it fares; for a committee of one, why there are no more."""
    members = [chosen.pool[place] for place in chosen.selection.models()]
    if len(members) == 1:
        return (
            f"{chosen.title} is a single model here ({title_of(members[0].learner)}): {_why_alone(chosen)}."
        )
    learners = counted(len({trial.learner for trial in members}), "learner")
    committee = f"{chosen.title} picks a committee of {len(members)} models, from {learners}."
    return committee if unsettled(chosen) else f"{committee} {ensemble_verdict(chosen)}"


def _why_alone(chosen: Ensemble) -> str:
    if len(chosen.pool) == 1:
        return "the pool has no other"
    truth, selection = chosen.results.truth(chosen.sample, "validation"), chosen.selection
    wrong = int((chosen.predictions("validation") != truth.labels).sum())
    if not wrong:
        return "it makes no mistake on the validation data, so there is nothing for a vote to mend"
    others = (
        "every selection picked it alone"
        if selection.variant.bags
        else f"no committee in {len(selection.losses)} steps had a better validation "
        f"{measure_named(chosen.measure).noun}"
    )
    return f"it gets {wrong:,} of {counted(len(truth.labels), 'validation item')} wrong, and {others}"


@reused
def steps_finding(chosen: Ensemble) -> str:
    """What the selection gained between its first step and the one that it keeps."""
    scale, kept = measure_named(chosen.measure), chosen.selection.best_step
    if kept == 1:
        return f"{chosen.title} keeps its first step: no later one has a better validation {scale.noun}."
    validation, test = (
        f"from {scale.shown(chosen.loss(part, 1)):.1%} to {scale.shown(chosen.loss(part)):.1%}"
        for part in ("validation", "test")
    )
    return (
        f"By step {kept}, which {chosen.title} keeps, the {scale.noun} goes {validation} on validation data, "
        f"and {test} on test data."
    )


@reused
def without_finding(chosen: Ensemble, without: pd.DataFrame) -> str:
    """Which learner is missed most, by the table of `leave_one_out`."""
    if unsettled(chosen):
        return no_verdict(chosen.results)
    noun, worst = measure_named(chosen.measure).noun, without.loc[without["difference"].fillna(0).idxmax()]
    if not worst["difference"] > ROUNDING:
        return f"{chosen.title} can do without any one learner: its test {noun} gets no worse."
    doubt = "" if worst["distinguishable"] else ", which may be chance"
    return (
        f"{chosen.title} misses {title_of(worst['learner'])} most: without it, the test {noun} is "
        f"{100 * worst['difference']:.2f} points worse{doubt}."
    )
