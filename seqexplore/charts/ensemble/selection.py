"""What an ensemble selected, and how it grew."""

import altair as alt
import pandas as pd

from seqexplore.analysis.combination import METHODS
from seqexplore.analysis.measures import measure_named
from seqexplore.charts.sweeps import interval_note, loss_field
from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.builders import Field, bars, lines
from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.core.errors import require_in
from seqexplore.experiments.sle import ablation
from seqexplore.experiments.sle.ensemble import Ensemble, unsettled


def single_chart(chosen: Ensemble) -> Chart:
    """Draw SLE's test loss by each way of combining, beside the best single model's.

    Parameters
    ----------
    chosen : Ensemble
        What `ensemble` returned.

    Returns
    -------
    Chart
        Its `data` has `name`, `loss`, `low` and `high`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> chosen = sx.ensemble(results)
    >>> sx.plot.ensemble(chosen)
    <Chart: SLE and the best single model, on the test data>
    """
    losses, scale = ablation.beside_best_single(chosen), measure_named(chosen.measure)
    single = theme.learner_style(chosen.best_single.learner)
    own = theme.learner_style(chosen.name)
    short = chosen.title.split()[0]  # an axis cuts long labels off
    styles = {name: own._replace(title=f"{short}, {title}") for name, title in METHODS.items()}
    styles |= {"sle": theme.learner_style("sle"), "single": single}
    loss = loss_field(chosen.results, chosen.measure, interval=("low", "high"))
    figure = bars(
        losses, loss, Field("name", styles={name: styles[name] for name in losses["name"]}), dots=True
    )
    return Chart(
        f"{chosen.title} and the best single model, on the test data",
        scale.with_f1(losses),
        figure.properties(height={"step": 44}),
        f"{scale.better.capitalize()} is better. {lines_note(chosen, losses)} The best single model on "
        f"validation data{' so far' if unsettled(chosen) else ''} is "
        f"{single.title} ({chosen.results.setting(chosen.best_single) or 'its defaults'}).",
    )


def shares_chart(chosen: Ensemble, step: int | None = None) -> Chart:
    """Draw each learner's share of the ensemble's votes (Nguyen and Guo's Table 3).

    Parameters
    ----------
    chosen : Ensemble
        What `ensemble` returned.
    step : int, optional
        A step of the selection, from 1; by default the one that validation chose.

    Returns
    -------
    Chart
        Its `data` has `learner`, `votes` and `share`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> chosen = sx.ensemble(results)
    >>> sx.plot.ensemble_shares(chosen)
    <Chart: Each learner's share of the ensemble>
    """
    shares = chosen.shares(step)
    figure = bars(shares, Field("share", "Share of the votes", percent=True), Field("learner"))
    return Chart("Each learner's share of the ensemble", shares, figure)


def steps_chart(chosen: Ensemble, step: int | None = None) -> Chart:
    """Draw the validation and test loss after each step of the selection.

    Parameters
    ----------
    chosen : Ensemble
        What `ensemble` returned.
    step : int, optional
        A step to mark with a line, from 1.

    Returns
    -------
    Chart
        Its `data` has `step`, `learner`, `setting`, `validation_loss`, `test_loss` and `gap`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> chosen = sx.ensemble(results)
    >>> sx.plot.ensemble_steps(chosen)
    <Chart: SLE's loss step by step>
    """
    curve, scale = chosen.curve(), measure_named(chosen.measure)
    shown = curve.rename(columns={"validation_loss": "validation", "test_loss": "test"})
    shown = shown.melt("step", ["validation", "test"], "part", "loss")
    kept = None if unsettled(chosen) else chosen.selection.best_step
    shown["chosen"] = (shown["step"] == kept) & (shown["part"] == "validation")
    loss = loss_field(chosen.results, chosen.measure)
    figure = lines(shown, Field("step", "Step"), loss, Field("part"), marked="chosen")
    bags = chosen.selection.variant.bags
    ring = (
        f"The {bags} short selections cast their votes one after another, and all are kept."
        if bags
        else f"The ring marks the ensemble that SLE keeps: the earliest with the {scale.best} validation "
        f"{scale.noun}."
    )
    title = f"{chosen.title}'s {scale.noun} step by step"
    return Chart(title, scale.with_f1(curve), _at_step(figure, chosen, step), ring if kept else "")


def gap_chart(chosen: Ensemble, step: int | None = None) -> Chart:
    """Draw test minus validation loss after each step, which rises as the selection overfits.

    Parameters
    ----------
    chosen : Ensemble
        What `ensemble` returned.
    step : int, optional
        A step to mark with a line, from 1.

    Returns
    -------
    Chart
        Its `data` has `step` and `gap`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> chosen = sx.ensemble(results)
    >>> sx.plot.ensemble_gap(chosen)
    <Chart: The gap between test and validation loss>
    """
    gaps, scale = chosen.curve()[["step", "gap"]], measure_named(chosen.measure)
    gap = Field("gap", f"Test minus validation {scale.noun}", percent=True, zero=True, measure=scale)
    return Chart(
        f"The gap between test and validation {scale.noun}",
        scale.with_f1(gaps),
        _at_step(lines(gaps, Field("step", "Step"), gap), chosen, step),
        f"Where the gap starts is mostly chance. If it {'falls' if scale.is_f1 else 'climbs'}, selection is "
        "overfitting: it gains on the validation sequences what it does not gain on new ones.",
    )


def lines_note(chosen: Ensemble, frame: pd.DataFrame, what: str = "95% intervals") -> str:
    return interval_note(frame, chosen.results.truth(chosen.sample), what)


def _at_step(figure: alt.LayerChart, chosen: Ensemble, step: int | None) -> alt.LayerChart:
    if step is None:
        return figure
    require_in(step, range(1, len(chosen.selection.losses) + 1), "step")
    rule = alt.Chart(records(pd.DataFrame({"step": [step]}))).mark_rule(color=theme.MUTED, strokeWidth=1.5)
    return alt.layer(*figure.layer, rule.encode(x="step:Q"), data=figure.data)
