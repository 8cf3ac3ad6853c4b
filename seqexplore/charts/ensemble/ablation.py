"""What SLE's design decisions and its learners are worth."""

import altair as alt

from seqexplore.analysis.combination import METHODS
from seqexplore.analysis.measures import measure_named
from seqexplore.charts.comparison import differences_figure
from seqexplore.charts.ensemble.selection import lines_note
from seqexplore.charts.ensemble.votes import PATHS
from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.builders import Field, tooltips
from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.core.errors import InputError
from seqexplore.core.reuse import reused
from seqexplore.experiments.sle import ablation
from seqexplore.experiments.sle.ensemble import Ensemble, unsettled


@reused
def variants_chart(chosen: Ensemble) -> Chart:
    """Draw the validation and test loss of all 16 variants of SLE on the same pool.

    Parameters
    ----------
    chosen : Ensemble
        What `ensemble` returned.

    Returns
    -------
    Chart
        Its `data` has `combination`, `start`, `weights`, `added back`, `step`, `validation_loss`,
        `test_loss` and `chosen`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> chosen = sx.ensemble(results)
    >>> sx.plot.ensemble_variants(chosen)
    <Chart: The 16 variants: Average loss>
    """
    scale = measure_named(chosen.measure)
    found = ablation.variants(chosen.results, chosen.sample, chosen.measure)
    variants = scale.shown_table(found)
    losses = {"validation_loss": f"Validation {scale.noun}", "test_loss": f"Test {scale.noun}"}
    across, up = (Field(name, title, percent=True) for name, title in losses.items())
    color, _, shape = theme.channels("combination", {METHODS[k]: v for k, v in PATHS.items()}, dashes=False)
    base = alt.Chart().encode(x=alt.X(**across.number(variants)), y=alt.Y(**up.number(variants)))
    points = base.mark_point(filled=True, opacity=0.85, size=90)
    ring = base.mark_point(size=300, color=theme.INK, filled=False).transform_filter("datum.chosen")
    tips = tooltips(variants, across, up)
    return Chart(
        f"The 16 variants: {scale.title}",
        scale.with_f1(found),
        alt.layer(points.encode(color=color, shape=shape, tooltip=tips), ring, data=records(variants)),
        "The ring marks the variant that validation chooses. It need not be the best on the test data."
        if variants["chosen"].any()
        else "",
    )


@reused
def decisions_chart(chosen: Ensemble) -> Chart:
    """Draw what each of SLE's four design decisions changes, on the same pool.

    Parameters
    ----------
    chosen : Ensemble
        What `ensemble` returned.

    Returns
    -------
    Chart
        Its `data` has `decision`, `default`, `other`, `default_loss`, `other_loss`, `difference`, `low`
        and `high`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> chosen = sx.ensemble(results)
    >>> sx.plot.ensemble_decisions(chosen)
    <Chart: What each design decision changes>
    """
    effects = ablation.decision_effects(chosen.results, chosen.sample, chosen.measure)
    shown = effects.assign(change=effects["decision"].str.capitalize() + ": " + effects["other"])
    scale = measure_named(chosen.measure)
    figure = differences_figure(shown, Field("change"), f"Change in test {scale.noun}", scale)
    return Chart(
        "What each design decision changes",
        scale.with_f1(effects),
        figure.properties(height={"step": 52}),
        "The mean of the eight variants that make this choice, less that of the other eight. "
        f"{lines_note(chosen, effects)} A choice helps where its whole line is "
        f"{'right' if scale.is_f1 else 'left'} of zero. The usual choices are weighted transition, an empty "
        "start, uniform weights and nothing added back. The test data is the only chance allowed for: "
        "another validation set could change these more.",
    )


@reused
def leave_one_out_chart(chosen: Ensemble) -> Chart:
    """Draw the rise in test loss when each learner is left out of the pool.

    Parameters
    ----------
    chosen : Ensemble
        What `ensemble` returned.

    Returns
    -------
    Chart
        Its `data` has `learner`, `validation_loss`, `test_loss`, `difference`, `low`, `high`, `p_holm`
        and `distinguishable`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> chosen = sx.ensemble(results)
    >>> sx.plot.leave_one_out(chosen)
    <Chart: What SLE loses without each learner>
    """
    without = ablation.leave_one_out(chosen)
    if without.empty:
        raise InputError("The pool has one learner, so none can be left out. Sweep two or more.")
    shown = without.drop(columns=["p_holm", *["distinguishable"] * unsettled(chosen)])
    scale = measure_named(chosen.measure)
    return Chart(
        f"What {chosen.title} loses without each learner",
        scale.with_f1(without),
        differences_figure(shown, Field("learner"), f"Change in test {scale.noun}", scale),
        "Selection is run again with none of that learner's models in the pool. "
        f"{lines_note(chosen, without, 'intervals of at least 95%, widened for the number of learners,')} "
        "A learner adds something that the others cannot replace where its whole line is "
        f"{'left' if scale.is_f1 else 'right'} of zero.",
    )
