"""The figures of the window study (Joshi and Dietterich's Figures 5 to 12)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from seqexplore.charts.contours import Surface, contour_key, contours, exact_values
from seqexplore.charts.sweeps import interval_note
from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.builders import Field, bars, heatmap, lines, panels, tooltips
from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.core.errors import InputError
from seqexplore.core.reuse import reused
from seqexplore.core.wording import upper_first
from seqexplore.engine.results import Results
from seqexplore.experiments.context import windows
from seqexplore.experiments.context.word_list import word_list_caveat
from seqexplore.experiments.declared import markov_order
from seqexplore.learners.registry import FAMILIES

PICKED = ("learner", "input_context", "side")  # what a click on a cell returns
_SIDES = "L3 feeds back three labels from the left, and R3 three from the right."
_CHAINS = " A chain learner's order has no direction, so it stands on both sides."
_VERDICTS = {
    "best": theme.Style("Best", theme.VERMILION),
    "rival": theme.Style("Not distinguishable from it", theme.SKY),
    "worse": theme.Style("Worse", f"{theme.MUTED}44"),
    "none": theme.Style("No verdict yet", f"{theme.MUTED}18"),
}


def short_title(learner: str) -> str:
    """A learner's title, without saying of each classifier that it is in a window."""
    title = FAMILIES[learner].short_title if learner in FAMILIES else theme.learner_style(learner).title
    return upper_first(title)


def accuracy_title(unit: str) -> str:
    return "Items right" if unit == "item" else "Whole sequences right"


def _learners(names: Sequence[str]) -> Field:
    styles = {name: theme.learner_style(name)._replace(title=short_title(name)) for name in names}
    return Field("learner", styles=styles, domain=list(styles))


def _require_cells(results: Results, unit: str) -> None:
    if not windows.cells(results, unit):
        raise InputError("These results hold no windows. Run a spec whose grids come from window_grids().")


def _plane(results: Results, unit: str, part: str) -> Surface:
    if part not in ("validation", "test"):
        raise InputError(f"The part is {part!r}. Use 'validation' or 'test'.")
    _require_cells(results, unit)
    wanted = [place for places in windows.wanted_places(results).values() for place in places]
    sides = sorted({place.side for place in wanted})
    styles = {side: theme.Style(windows.side_name(side), theme.INK) for side in sides}
    return Surface(
        Field("side", "Output context (OC)", domain=sides, styles=styles),
        Field("input_context", "Input context (IC)", domain=sorted({each.input_context for each in wanted})),
        Field(part, accuracy_title(unit), percent=True),
        pick=PICKED,
    )


def _caption(results: Results, text: str) -> str:
    chains = any(markov_order(learner, grid) for learner, grid in results.spec.grids.items())
    return f"{text} {_SIDES}{_CHAINS if chains else ''}{word_list_caveat(results)}"


def _shown(table: pd.DataFrame, part: str) -> pd.DataFrame:
    return table.drop(columns="test" if part == "validation" else "validation")


@reused
def contour_chart(results: Results, unit: str = "item", part: str = "test") -> Chart:
    """Draw accuracy over both contexts, a panel per learner (Joshi and Dietterich's Figures 8 and 9).

    Parameters
    ----------
    results : Results
        What `run` returned for the grids of `window_grids`.
    unit : str, default "item"
        Whether to count each "item" or each whole "sequence".
    part : str, default "test"
        The data that is scored: "validation" or "test".

    Returns
    -------
    Chart
        Its `data` has `learner`, `input_context`, `side`, `window`, `setting`, `validation`, `test` and
        `chosen`.

    Examples
    --------
    >>> grids = sx.window_grids(["window-naive-bayes", "window-c45"], [0, 1], [0, 1])
    >>> results = sx.run(sx.Spec("sample-sounds", grids=grids), progress=False)
    >>> sx.plot.window_contours(results)
    <Chart: Items right on the test data: Sample: letters to sounds>
    """
    table = windows.cell_table(results, unit)
    surface = _plane(results, unit, part)._replace(by=_learners(table["learner"].unique()))
    caption = f"Lighter is better, and blank is not measured. {contour_key(table)}"
    title = f"{surface.value.title} on the {part} data: {results.spec.data.title}"
    return Chart(title, table, contours(_shown(table, part), surface), _caption(results, caption))


@reused
def heatmap_chart(
    results: Results,
    learner: str,
    unit: str = "item",
    part: str = "test",
    outlined: tuple[int, int] | None = None,
) -> Chart:
    """Draw one learner's exact accuracy at each window, on the colour scale of all the learners.

    Parameters
    ----------
    results : Results
        What `run` returned for the grids of `window_grids`.
    learner : str
        A learner's name in the results, such as "window-c45".
    unit : str, default "item"
        Whether to count each "item" or each whole "sequence".
    part : str, default "test"
        The data that is scored: "validation" or "test".
    outlined : tuple of int, optional
        A window to outline: its input context and its side, as in `window_cells`.

    Returns
    -------
    Chart
        Its `data` has `learner`, `input_context`, `side`, `window`, `setting`, `validation`, `test` and
        `chosen`.

    Examples
    --------
    >>> grids = sx.window_grids(["window-naive-bayes", "window-c45"], [0, 1], [0, 1])
    >>> results = sx.run(sx.Spec("sample-sounds", grids=grids), progress=False)
    >>> sx.plot.window_heatmap(results, "window-c45")
    <Chart: C4.5: items right on the test data>
    """
    table, surface = windows.cell_table(results, unit), _plane(results, unit, part)
    if learner not in set(table["learner"]):
        raise InputError(
            f"{learner!r} has no windows here. Use one of: {', '.join(table['learner'].unique())}."
        )
    surface = surface._replace(value=replace(surface.value, domain=(table[part].min(), table[part].max())))
    own = table[table["learner"] == learner]
    title = f"{short_title(learner)}: {surface.value.title.lower()} on the {part} data"
    figure = exact_values(_shown(own, part), surface)
    if outlined is not None:
        cell = figure.layer[0].encoding
        outline = alt.Chart().mark_rect(filled=False, stroke=theme.VERMILION, strokeWidth=3)
        there = f"datum.input_context == {outlined[0]:d} && datum.side == {outlined[1]:d}"
        figure = figure.add_layers(outline.encode(x=cell.x, y=cell.y).transform_filter(there))
    return Chart(title, own, figure)


@reused
def surface_figure(results: Results, learner: str, unit: str = "item", part: str = "test") -> Any:
    """One classifier's accuracy as a Plotly surface, to turn around."""
    import plotly.graph_objects as go  # slow to import, and seldom needed

    table, plane = windows.cell_table(results, unit), _plane(results, unit, part)
    grid = table[table["learner"] == learner].pivot(index="input_context", columns="side", values=part)
    grid = 100 * grid.reindex(index=plane.y.domain, columns=plane.x.domain)
    sides = {"tickvals": list(grid.columns), "ticktext": [windows.side_name(side) for side in grid.columns]}
    titles = [plane.x.title, plane.y.title, f"{plane.value.title} (%)"]
    scene: dict[str, Any] = {
        f"{axis}axis": {"title": {"text": title}} for axis, title in zip("xyz", titles, strict=True)
    }
    scene["xaxis"] |= sides
    surface = go.Surface(x=grid.columns, y=grid.index, z=grid.to_numpy(), colorscale=theme.SEQUENTIAL)
    return go.Figure(surface, {"scene": scene, "height": 520, "margin": dict.fromkeys("lrtb", 0)})


@reused
def curve_chart(results: Results, along: str, unit: str = "item", part: str = "test") -> Chart:
    """Draw accuracy along one context, at the best value of the other.

    Parameters
    ----------
    results : Results
        What `run` returned for the grids of `window_grids`.
    along : str
        "input_context" (Joshi and Dietterich's Figures 5 to 7), or "side" for the output context (Figures
        10 to 12).
    unit : str, default "item"
        Whether to count each "item" or each whole "sequence".
    part : str, default "test"
        The data that is scored: "validation" or "test".

    Returns
    -------
    Chart
        Its `data` has `learner`, `input_context`, `side`, `window`, `setting`, `validation`, `test` and
        `chosen`.

    Examples
    --------
    >>> grids = sx.window_grids(["window-naive-bayes", "window-c45"], [0, 1], [0, 1])
    >>> results = sx.run(sx.Spec("sample-sounds", grids=grids), progress=False)
    >>> sx.plot.window_curves(results, "side")
    <Chart: Items right by output context, at the best IC>
    """
    curve, plane = windows.context_curve(results, along, unit), _plane(results, unit, part)
    by_input = along == "input_context"
    styles = {}
    for row in curve.drop_duplicates("learner").itertuples():
        title = f"{short_title(row.learner)}, {row.window.split(', ')[by_input]}"
        styles[row.learner] = theme.learner_style(row.learner)._replace(title=title)
    across, shown = plane.y if by_input else plane.x, _shown(curve, part)
    if by_input:
        across = replace(across, domain=None)
    else:
        shown = shown.assign(side=shown["side"].map(windows.side_name))
        across = Field("side", across.title, domain=[windows.side_name(side) for side in across.domain or ()])
    figure = lines(shown, across, plane.value, Field("learner", styles=styles), marked="chosen")
    axes = "input context, at the best OC" if by_input else "output context, at the best IC"
    caption = f"Measured on the {part} data."
    caption += " The ring is the window that validation chooses." if curve["chosen"].any() else ""
    return Chart(
        f"{plane.value.title} by {axes}", curve, figure, caption if by_input else _caption(results, caption)
    )


@reused
def ranking_chart(results: Results, unit: str = "item") -> Chart:
    """Draw each learner at its best window, against always answering the most frequent label.

    Parameters
    ----------
    results : Results
        What `run` returned for the grids of `window_grids`.
    unit : str, default "item"
        Whether to count each "item" or each whole "sequence".

    Returns
    -------
    Chart
        Its `data` has `learner`, `window`, `setting`, `validation`, `test`, `low` and `high`.

    Examples
    --------
    >>> grids = sx.window_grids(["window-naive-bayes", "window-c45"], [0, 1], [0, 1])
    >>> results = sx.run(sx.Spec("sample-sounds", grids=grids), progress=False)
    >>> sx.plot.window_ranking(results)
    <Chart: Items right on the test data, each classifier at its best window>
    """
    _require_cells(results, unit)
    best = windows.best_windows(results, unit)
    styles = dict(_learners(best["learner"].tolist()).styles or {})
    for row in best.itertuples():
        title = (
            f"{styles[row.learner].title} ({row.window})"
            if row.window
            else row.setting.replace("always", "Always answer", 1)
        )
        styles[row.learner] = styles[row.learner]._replace(title=title)
    value = Field("test", accuracy_title(unit), percent=True, interval=("low", "high"))
    return Chart(
        f"{value.title} on the test data, each classifier at its best window",
        best,
        bars(best, value, Field("learner", styles=styles), dots=True),
        f"{interval_note(best, results.truth(0))} The last row ignores the input.{word_list_caveat(results)}",
    )


@reused
def rivals_chart(results: Results, unit: str = "item") -> Chart:
    """Draw the windows that validation data cannot tell from the best.

    Parameters
    ----------
    results : Results
        What `run` returned for the grids of `window_grids`.
    unit : str, default "item"
        Whether to count each "item" or each whole "sequence".

    Returns
    -------
    Chart
        Its `data` has `learner`, `input_context`, `side`, `window`, `setting`, `validation` and
        `verdict`.

    Examples
    --------
    >>> grids = sx.window_grids(["window-naive-bayes", "window-c45"], [0, 1], [0, 1])
    >>> results = sx.run(sx.Spec("sample-sounds", grids=grids), progress=False)
    >>> sx.plot.window_rivals(results)
    <Chart: Windows that are not distinguishable from the best>
    """
    table, plane = windows.cell_table(results, unit).drop(columns="test"), _plane(results, unit, "validation")
    rivals = {name: windows.rivals(results, name, unit) for name in table.loc[table["chosen"], "learner"]}
    close = [(row.input_context, row.side) in rivals.get(row.learner, ()) for row in table.itertuples()]
    cases = {"best": table["chosen"], "rival": np.array(close), "worse": table["learner"].isin(rivals)}
    table["verdict"] = np.select(list(cases.values()), list(cases), "none")
    verdicts = {name: style for name, style in _VERDICTS.items() if name != "none" or not results.complete}
    table = table.drop(columns="chosen")
    up = replace(plane.y, domain=list(plane.y.domain or ())[::-1])
    figure = (
        alt.Chart(records(table))
        .mark_rect(width={"band": 0.9}, height={"band": 0.9})
        .encode(
            x=alt.X(**plane.x.category(table, labelAngle=0, labelOverlap="parity", labelSeparation=3)),
            y=alt.Y(**up.category(table, grid=False)),
            color=theme.colour("verdict", verdicts),
            tooltip=tooltips(table, *plane[:3], Field("verdict", styles=verdicts)),
        )
        .properties(height={"step": 18})
    )
    caption = "A paired test on the validation data at the 5% level, with Holm's correction in each panel."
    figure = panels(figure, table, _learners(table["learner"].unique()))
    return Chart(
        "Windows that are not distinguishable from the best", table, figure, _caption(results, caption)
    )


@reused
def transfer_chart(results: Results, unit: str = "item") -> Chart:
    """Draw what each learner loses with another's best window.

    Parameters
    ----------
    results : Results
        What `run` returned for the grids of `window_grids`.
    unit : str, default "item"
        Whether to count each "item" or each whole "sequence".

    Returns
    -------
    Chart
        Its `data` has `learner`, `lender`, `window`, `cost`, `low`, `high` and `distinguishable`.

    Examples
    --------
    >>> grids = sx.window_grids(["window-naive-bayes", "window-c45"], [0, 1], [0, 1])
    >>> results = sx.run(sx.Spec("sample-sounds", grids=grids), progress=False)
    >>> sx.plot.window_transfer(results)
    <Chart: What it costs to use another classifier's best window>
    """
    _require_cells(results, unit)
    costs = windows.transfer_costs(results, unit)
    shown = costs.rename(columns={"learner": "classifier"})
    shown = shown if results.complete else shown.drop(columns="distinguishable")
    shown[["classifier", "lender"]] = shown[["classifier", "lender"]].map(short_title)
    names = shown["classifier"].unique().tolist()
    lender = Field("lender", "With the best window of", domain=names)
    learner = Field("classifier", "Classifier", domain=names)
    cost = Field("cost", "Accuracy lost", percent=True, interval=("low", "high"))
    return Chart(
        "What it costs to use another classifier's best window",
        costs,
        heatmap(shown, lender, learner, cost, reverse=True),
        "Points of test accuracy. A cost can be negative, since windows are chosen on other data.",
    )
