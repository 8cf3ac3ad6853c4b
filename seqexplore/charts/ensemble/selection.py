"""What an ensemble selected, and how it grew."""

from typing import Any

import altair as alt
import pandas as pd

from seqexplore.analysis.combination import METHODS
from seqexplore.analysis.measures import measure_named
from seqexplore.charts.sweeps import interval_note, loss_field
from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.builders import Field, bars, lines
from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.charts.toolkit.stepper import STEP, stepped
from seqexplore.core.errors import require_in
from seqexplore.core.reuse import reused
from seqexplore.experiments.sle import ablation
from seqexplore.experiments.sle.ensemble import Ensemble, unsettled

_CURVES_HEIGHT, _ROW_HEIGHT = 150, 16  # in pixels, so that the steps fit a projector's first screen


class _Steps(Field):
    """On a square-root scale, since most happens in the first few steps."""

    def number(self, frame: pd.DataFrame) -> dict[str, Any]:
        axis = super().number(frame)
        axis["scale"] |= {"type": "sqrt", "nice": False}
        axis["axis"] |= {"values": [1, 2, 5, 10, 20, 50, 100, 200], "tickCount": 200}
        return axis


@reused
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
        f"{scale.better.capitalize()} is better. {lines_note(chosen, losses)} Each way to combine selects "
        "its own members. The best single model on validation data"
        f"{' so far' if unsettled(chosen) else ''} is "
        f"{single.title} ({chosen.results.setting(chosen.best_single) or 'its defaults'}).",
    )


@reused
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


@reused
def steps_chart(chosen: Ensemble, step: int | None = None) -> Chart:
    """Draw the validation and test loss after each step of the selection, over the learner that it picked.

    Parameters
    ----------
    chosen : Ensemble
        What `ensemble` returned.
    step : int, optional
        A step to mark with a line, from 1; by default the one that validation chose. On a page, a slider
        starts there.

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
    steps, start = len(curve), chosen.selection.best_step if step is None else step
    require_in(start, range(1, steps + 1), "step")
    across = _Steps("step", "Step", domain=(0, steps))
    losses = lines(shown, across, loss, Field("part"), marked="chosen")
    picks = _picked(chosen)
    height = _CURVES_HEIGHT + _ROW_HEIGHT * (len(picks["learner"].cat.categories) + 1)
    border = f"height * {_CURVES_HEIGHT / height}"  # as a share, since an export has a height of its own
    for layer in losses.layer:
        layer.encoding.y["scale"] = {"zero": False, "range": [alt.expr(border), 0]}
        layer.encoding.y["axis"] = theme.percent_axis(loss.title) | {
            "titleY": alt.expr(f"{border} / 2"),
            "titleX": -44,
        }
    figure = alt.layer(losses, _ticks(picks, across, border), *_cursor(chosen, across), height=height)
    figure = stepped(
        figure.resolve_scale(y="independent"),
        "Selection step",
        first=1,
        last=steps,
        start=start,
        seconds=0.25,
    )
    bags = chosen.selection.variant.bags
    ring = (
        f"The {bags} short selections cast their votes one after another, and all are kept."
        if bags
        else f"The ring marks the ensemble that SLE keeps: the earliest with the {scale.best} validation "
        f"{scale.noun}."
    )
    title = f"{chosen.title}'s {scale.noun} step by step"
    key = "Under the curves, a tick marks the learner that a step picked. Its votes so far are at the right."
    return Chart(title, scale.with_f1(curve), figure, f"{key} {ring}" if kept else key)


@reused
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


def _picked(chosen: Ensemble) -> pd.DataFrame:
    """The `learner` of each `step`, 0 for the first members. Every learner of the pool is a category."""
    selection = chosen.selection
    learners = [trial.learner for trial in chosen.pool] + ["sle"] * len(selection.losses)  # of each voter
    begun = len(selection.picks) - len(selection.losses)  # the members that it started with
    picked = [learners[voter] for voter in selection.picks]
    order = list(dict.fromkeys([*chosen.shares()["learner"], *picked]))
    steps = [0] * begun + list(range(1, len(selection.losses) + 1))
    return pd.DataFrame({"step": steps, "learner": pd.Categorical(picked, order)})


def _ticks(picks: pd.DataFrame, across: Field, border: str) -> alt.LayerChart:
    """Below `border`, a row for each learner: a tick for every step that picked it, and their count."""
    rows = Field("learner", domain=list(picks["learner"].cat.categories))
    down = rows.category(picks, ticks=False, domain=False, orient="left")
    down["scale"] |= {"range": [alt.expr(f"{border} + {_ROW_HEIGHT}"), alt.expr("height")]}
    base = alt.Chart().encode(y=alt.Y(**down))
    colours = theme.lookup(
        {name: style.colour for name, style in rows.styled(picks).items()}, "datum.learner"
    )
    ticks = base.mark_tick(
        orient="vertical",
        thickness=3,
        size=11,
        color=alt.expr(colours),
        opacity=alt.expr(f"datum.step <= {STEP} ? 1 : 0.15"),
    ).encode(x=alt.X(**across.number(picks)))
    counts = (
        base.transform_calculate(cast=f"datum.step <= {STEP} ? 1 : 0")
        .transform_aggregate(votes="sum(cast)", groupby=["learner"])
        .mark_text(align="right", dx=30, x="width")
        .encode(text="votes:Q")
    )
    return alt.layer(ticks, counts, data=records(picks))


def _cursor(chosen: Ensemble, across: Field) -> list[alt.Chart]:
    """A line at the slider's step, under the words for what that step did."""
    scale, curve = measure_named(chosen.measure), chosen.curve()
    said = [
        f"Step {row.step} adds {theme.learner_style(row.learner).title} ({row.setting or 'its defaults'})\n"
        f"Validation {scale.noun} {scale.shown(row.validation_loss):.2%}, "
        f"test {scale.shown(row.test_loss):.2%}"
        for row in curve.itertuples()
    ]
    base = alt.Chart(records(curve[["step"]].assign(_said=said))).transform_filter(f"datum.step == {STEP}")
    words = base.mark_text(align="right", x="width", y=-22, lineBreak="\n", limit=alt.expr("width + 100"))
    return [
        base.mark_rule(color=theme.MUTED, strokeWidth=1.5).encode(x=alt.X(**across.number(curve))),
        words.encode(text="_said:N"),
    ]


def _at_step(figure: alt.LayerChart, chosen: Ensemble, step: int | None) -> alt.LayerChart:
    if step is None:
        return figure
    require_in(step, range(1, len(chosen.selection.losses) + 1), "step")
    rule = alt.Chart(records(pd.DataFrame({"step": [step]}))).mark_rule(color=theme.MUTED, strokeWidth=1.5)
    return alt.layer(*figure.layer, rule.encode(x="step:Q"), data=figure.data)
