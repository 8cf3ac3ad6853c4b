"""Bias and variance along an axis (Joshi and Dietterich's Figures 15 to 19), and at one setting."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from seqexplore.analysis.decomposition import Unit
from seqexplore.charts.sweeps import parameter_field
from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.builders import Field, bars, heatmap, lines, panels, tooltips
from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.charts.toolkit.theme import Style, learner_style
from seqexplore.core.errors import InputError
from seqexplore.core.reuse import reused
from seqexplore.core.wording import upper_first
from seqexplore.engine.results import Results
from seqexplore.engine.storage.trial import format_value
from seqexplore.experiments.bias_variance import SIZE, axes, setting, term_table
from seqexplore.experiments.declared import declaration
from seqexplore.learners.registry import FAMILIES

TERM_STYLES = {
    "error": Style("Error", theme.INK, theme.SOLID, "circle"),
    "bias": Style("Bias", theme.VERMILION, theme.SOLID, "square"),
    "net_variance": Style("Net variance", theme.BLUE, theme.SOLID, "diamond"),
    "unbiased_variance": Style("Unbiased variance", theme.ORANGE, theme.DASHED, "up"),
    "biased_variance": Style("Biased variance", theme.GREEN, theme.DASH_DOT, "down"),
    "unlucky_variance": Style("Unlucky variance", theme.PINK, theme.DOTTED, "cross"),
}
MAIN_TERMS = ("error", "bias", "net_variance")
BANDS = {
    "replicates": "Bands are 95% intervals for what more replicates could change on this test set.",
    "all": "Bands are 95% intervals over both the replicates and the test sequences.",
}
_AXES = {
    "input_context": "Input context (IC)",
    "output_context": "Output context (OC)",
    SIZE: "Training size",
}
_SHORT = {"input_context": "IC", "output_context": "OC"}
_PANELS = ("Error and bias", "The variance terms")
_MOST_LABELS = 20


@reused
def terms_chart(
    results: Results, learner: str, unit: Unit = "item", bands: str = "replicates", **fixed: Any
) -> Chart:
    """Draw one learner's error, bias and variances (Joshi and Dietterich's Figures 15 and 16).

    Parameters
    ----------
    results : Results
        What `run` returned for a spec with replicates.
    learner : str
        A learner's name in the results, such as "window-c45".
    unit : str, default "item"
        Whether to count each "item" or each whole "sequence".
    bands : str, default "replicates"
        The 95% intervals cover chance in the "replicates" alone, or in "all": the test sequences too.
    **fixed
        One value for each thing that varies, except the one to draw along, as in `input_context=1`.

    Returns
    -------
    Chart
        Its `data` has `learner`, `replicates`, `term`, `value`, `low`, `high`, and a column named after
        the axis.

    Examples
    --------
    >>> grids = {"window-c45": {"output_context": [0, 1]}}
    >>> results = sx.run(sx.Spec("sample-sounds", grids=grids, replicates=3), progress=False)
    >>> sx.plot.bias_variance(results, "window-c45")
    <Chart: C4.5 window: bias and variance against output context (OC)>
    """
    frame, across = _curves(results, unit, bands, fixed)
    frame = frame[frame["learner"] == learner]
    if frame.empty:
        raise InputError(
            f"{learner!r} has no finished trials here. Use one of: {', '.join(results.spec.grids)}."
        )
    # On the error's scale, the variance terms would be squeezed together at the bottom.
    sorted_out = frame.assign(_panel=np.where(frame["term"].isin(["error", "bias"]), *_PANELS))
    figure = lines(sorted_out, across, _share(unit), Field("term", styles=TERM_STYLES)).properties(height=270)
    figure = panels(figure, sorted_out, Field("_panel", domain=_PANELS), independent=["y"])
    title = (
        f"{upper_first(named(learner, {}))}: bias and variance against {_in_text(across.title)}{_at(fixed)}"
    )
    return Chart(title, frame, figure, f"Each panel has its own scale. {_caption(frame, bands)}")


@reused
def overlay_chart(results: Results, unit: Unit = "item", bands: str = "replicates", **fixed: Any) -> Chart:
    """Draw every learner's error, bias and net variance (Joshi and Dietterich's Figures 17 to 19).

    Parameters
    ----------
    results : Results
        What `run` returned for a spec with replicates.
    unit : str, default "item"
        Whether to count each "item" or each whole "sequence".
    bands : str, default "replicates"
        The 95% intervals cover chance in the "replicates" alone, or in "all": the test sequences too.
    **fixed
        One value for each thing that varies, except the one to draw along, as in `input_context=1`.

    Returns
    -------
    Chart
        Its `data` has `learner`, `replicates`, `term`, `value`, `low`, `high`, and a column named after
        the axis.

    Examples
    --------
    >>> grids = {"window-c45": {"output_context": [0, 1]}}
    >>> results = sx.run(sx.Spec("sample-sounds", grids=grids, replicates=3), progress=False)
    >>> sx.plot.bias_variance_overlay(results)
    <Chart: Error, bias and net variance against output context (OC)>
    """
    frame, across = _curves(results, unit, bands, fixed)
    frame = frame[frame["term"].isin(MAIN_TERMS)]
    titled = frame.assign(term=frame["term"].map(lambda term: TERM_STYLES[term].title))
    figure = lines(titled, across, _share(unit), Field("learner")).properties(height=260)
    title = f"Error, bias and net variance against {_in_text(across.title)}{_at(fixed)}"
    by_term = Field("term", domain=[TERM_STYLES[term].title for term in MAIN_TERMS])
    # On the error's scale, a difference in variance could not be seen.
    figure = panels(figure, titled, by_term, independent=["y"])
    return Chart(title, frame, figure, f"Each panel has its own scale. {_caption(frame, bands)}")


@reused
def side_by_side_chart(
    results: Results, unit: Unit = "item", bands: str = "replicates", **fixed: Any
) -> Chart:
    """Error, bias and net variance of learners that have one setting each, or have the rest `fixed`."""
    frame = _banded(term_table(results, unit=unit, **fixed), bands)
    frame = pd.concat([frame[frame["term"] == term] for term in MAIN_TERMS])
    figure = bars(frame, _share(unit), _terms(MAIN_TERMS), Field("learner"))
    caption = _caption(frame, bands).replace("Bands", "Lines")
    return Chart(f"Error, bias and net variance{_at(fixed)}", frame, figure, caption)


@reused
def waterfall_chart(results: Results, learner: str, unit: Unit = "item", **fixed: Any) -> Chart:
    """Draw the way from bias to error at one setting, a term at a time.

    Parameters
    ----------
    results : Results
        What `run` returned for a spec with replicates.
    learner : str
        A learner's name in the results, such as "window-c45".
    unit : str, default "item"
        Whether to count each "item" or each whole "sequence".
    **fixed
        One value for each parameter that varies, or for `size`, as in `output_context=2`.

    Returns
    -------
    Chart
        Its `data` has `term`, `step`, `value`, `end` and `start`.

    Examples
    --------
    >>> grids = {"window-c45": {"output_context": [0, 1]}}
    >>> results = sx.run(sx.Spec("sample-sounds", grids=grids, replicates=3), progress=False)
    >>> sx.plot.waterfall(results, "window-c45", output_context=1)
    <Chart: From bias to error: C4.5 window, at OC 1>
    """
    terms = setting(results, learner, **fixed).tally(unit).terms()
    steps = {
        "bias": ("Bias", terms.bias),
        "unbiased_variance": ("+ unbiased variance", terms.unbiased_variance),
        "biased_variance": ("− biased variance", -terms.biased_variance),
        "unlucky_variance": ("+ unlucky variance", terms.unlucky_variance),
    }
    frame = pd.DataFrame([(term, *step) for term, step in steps.items()], columns=["term", "step", "value"])
    frame["end"] = frame["value"].cumsum()
    frame["start"] = frame["end"].shift(fill_value=0.0)
    frame.loc[len(frame)] = ["error", "= error", terms.error, terms.error, 0.0]
    drawn = frame.assign(_right=frame[["start", "end"]].max(axis=1))
    value = Field("start", f"Share of {unit}s", percent=True, zero=True)
    base = alt.Chart().encode(y=alt.Y("step:N", sort=None, axis={"title": None, "ticks": False}))
    paint = alt.Color("term:N", scale=theme.colour("term", TERM_STYLES)["scale"], legend=None)
    tips = tooltips(
        frame.drop(columns="term"), *(Field(column, percent=True) for column in ("value", "start", "end"))
    )
    figure = alt.layer(
        base.mark_bar().encode(x=alt.X(**value.number(frame)), x2="end:Q", color=paint, tooltip=tips),
        base.mark_text(align="left", dx=4).encode(x="_right:Q", text=alt.Text("value:Q", format=".1%")),
        data=records(drawn),
        height={"step": 34},
    )
    return Chart(f"From bias to error: {named(learner, fixed)}", frame, figure)


@reused
def label_terms_chart(results: Results, learner: str, **fixed: Any) -> Chart:
    """Draw bias and variance among the items of each frequent true label, at one setting.

    Parameters
    ----------
    results : Results
        What `run` returned for a spec with replicates.
    learner : str
        A learner's name in the results, such as "window-c45".
    **fixed
        One value for each parameter that varies, or for `size`, as in `output_context=2`.

    Returns
    -------
    Chart
        Its `data` has `label`, `items`, `error`, `bias`, `unbiased_variance`, `biased_variance`,
        `unlucky_variance` and `net_variance`.

    Examples
    --------
    >>> grids = {"window-c45": {"output_context": [0, 1]}}
    >>> results = sx.run(sx.Spec("sample-sounds", grids=grids, replicates=3), progress=False)
    >>> sx.plot.bias_by_label(results, "window-c45", output_context=1)
    <Chart: The terms by label: C4.5 window, at OC 1>
    """
    table = setting(results, learner, **fixed).tally().by_label()
    frame = table.head(_MOST_LABELS).melt(["label", "items"], list(TERM_STYLES), "term")
    share = Field("value", "Share of its items", percent=True)
    figure = heatmap(frame, Field("label", "True label"), _terms(list(TERM_STYLES)), share)
    caption = "The most frequent label is on the left."
    if len(table) > _MOST_LABELS:
        caption += f" These are {_MOST_LABELS} of {len(table):,} labels; the CSV has them all."
    return Chart(f"The terms by label: {named(learner, fixed)}", table, figure, caption)


def axis_title(results: Results, axis: str) -> str:
    return _AXES.get(axis) or declaration(_owner(results, axis), axis).title


def axis_noun(results: Results, axis: str) -> str:
    return _in_text(axis_title(results, axis))


def named(learner: str, fixed: Mapping[str, Any]) -> str:
    """Such as "C4.5 window, at IC 1, OC 2"."""
    if learner in FAMILIES and FAMILIES[learner].group == "window":
        return f"{FAMILIES[learner].short_title} window{_at(fixed)}"
    return learner_style(learner).title + _at(fixed)


def _at(fixed: Mapping[str, Any]) -> str:
    parts = [f"{_SHORT.get(axis, axis)} {format_value(value)}" for axis, value in fixed.items()]
    return f", at {', '.join(parts)}" if parts else ""


def _owner(results: Results, axis: str) -> str:
    return next(name for name, grid in results.spec.grids.items() if axis in grid)


def _curves(results: Results, unit: Unit, bands: str, fixed: dict[str, Any]) -> tuple[pd.DataFrame, Field]:
    axis = next((name for name in axes(results) if name not in fixed), None)
    if axis is None:
        raise InputError("Nothing varies in these results. Give one parameter several values to get a curve.")
    frame = _banded(term_table(results, axis, unit, **fixed), bands)
    if axis in _AXES:
        return frame, Field(axis, _AXES[axis], log=axis == SIZE)
    return frame, parameter_field(_owner(results, axis), axis, frame)


def _banded(table: pd.DataFrame, bands: str) -> pd.DataFrame:
    if bands not in BANDS:
        raise InputError(f"bands is {bands!r}. It must be one of: {', '.join(BANDS)}.")
    margin = table["replicate_margin" if bands == "replicates" else "margin"]
    floor = table["term"].map(lambda term: -1.0 if term == "net_variance" else 0.0)
    ends = {
        "low": (table["value"] - margin).clip(lower=floor),
        "high": (table["value"] + margin).clip(upper=1),
    }
    return table.drop(columns=["replicate_margin", "margin"]).assign(**ends)


def _share(unit: Unit) -> Field:
    return Field("value", f"Share of {unit}s", percent=True, zero=True, interval=("low", "high"))


def _terms(terms: Sequence[str]) -> Field:
    return Field("term", styles={term: TERM_STYLES[term] for term in terms})


def _caption(frame: pd.DataFrame, bands: str) -> str:
    least, most = frame["replicates"].min(), frame["replicates"].max()
    count = f"{least:,}" if least == most else f"{least:,} to {most:,}"
    explained = BANDS[bands] if frame["low"].notna().any() else "There is too little to give intervals."
    return f"From {count} bootstrap replicate{'s' * int(most > 1)} of the training data. {explained}"


def _in_text(title: str) -> str:
    return title[0].lower() + title[1:] if title[1:2].islower() else title
