"""The cases that a prediction can fall in: as a tree (Figures 13 and 14), and item by item."""

from typing import Any

import altair as alt
import pandas as pd

from seqexplore.analysis.decomposition import Unit, case_tree, one_against_rest, tally, vote_spread
from seqexplore.charts.bias_variance import named
from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.builders import Field, tooltips
from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.charts.toolkit.theme import Style
from seqexplore.core.errors import require_in
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results
from seqexplore.experiments.bias_variance import sequence_name, setting
from seqexplore.experiments.comparing.mistakes import tokens_of

CASE_STYLES = {
    "steadily right": Style("Steadily right", theme.SKY),
    "lucky variance": Style("Lucky variance (right)", theme.GREEN),
    "steadily wrong": Style("Steadily wrong", theme.VERMILION),
    "unbiased variance": Style("Unbiased variance (wrong)", theme.ORANGE),
    "unlucky variance": Style("Unlucky variance (wrong)", theme.PINK),
}
MOST_ITEMS = 30  # in one chart of votes
_OUTCOMES = {"right": theme.BLUE, "wrong": theme.VERMILION, "": theme.MUTED}
_LEAST_LABELLED = 0.06  # share of the votes


@reused
def case_tree_chart(
    results: Results, learner: str, unit: Unit = "item", label: str | None = None, **fixed: Any
) -> Chart:
    """Draw the tree of cases that a prediction can fall in (Joshi and Dietterich's Figure 14).

    Parameters
    ----------
    results : Results
        What `run` returned for a spec with replicates.
    learner : str
        A learner's name in the results, such as "window-c45".
    unit : str, default "item"
        Whether to count each "item" or each whole "sequence".
    label : str, optional
        Draw the tree of two labels, this one against the rest (Figure 13).
    **fixed
        One value for each parameter that varies, or for `size`, as in `output_context=2`.

    Returns
    -------
    Chart
        Its `data` has `case`, `parent`, `condition`, `outcome`, `share` and `of_parent`.

    Examples
    --------
    >>> grids = {"window-c45": {"output_context": [0, 1]}}
    >>> results = sx.run(sx.Spec("sample-sounds", grids=grids, replicates=3), progress=False)
    >>> sx.plot.case_tree(results, "window-c45", output_context=1)
    <Chart: The cases of error: C4.5 window, at OC 1>
    """
    chosen, name = setting(results, learner, **fixed), named(learner, fixed)
    votes = chosen.tally(unit)
    if label is not None:
        votes = tally(*one_against_rest(chosen.predictions(), chosen.truth, label), unit)
        name += f", {label} against the rest"
    two_labels = unit == "item" and len(votes.truth.names) <= 2
    tree = case_tree(votes.terms(), two_labels)
    caption = (
        "y is the right answer, m the main prediction and h one replicate's. A branch shows its share of the "
        "case before it, and a case its share of all predictions."
    )
    if two_labels:
        caption += " With two labels, leaving a wrong main prediction always lands on the right one."
    return Chart(f"The cases of error: {name}", tree, _tree_figure(tree), caption)


@reused
def vote_chart(results: Results, learner: str, sequence: int = 0, first: int = 1, **fixed: Any) -> Chart:
    """Draw the replicates' votes on each item of one test sequence, at one setting.

    Parameters
    ----------
    results : Results
        What `run` returned for a spec with replicates.
    learner : str
        A learner's name in the results, such as "window-c45".
    sequence : int, default 0
        A sequence's number within the test data, from 0.
    first : int, default 1
        The first position that is drawn, from 1.
    **fixed
        One value for each parameter that varies, or for `size`, as in `output_context=2`.

    Returns
    -------
    Chart
        Its `data` has `position`, `true_label`, `label`, `share`, `case` and `token`.

    Examples
    --------
    >>> grids = {"window-c45": {"output_context": [0, 1]}}
    >>> results = sx.run(sx.Spec("sample-sounds", grids=grids, replicates=3), progress=False)
    >>> sx.plot.votes(results, "window-c45", output_context=1).title[:8]
    'Votes on'
    """
    chosen = setting(results, learner, **fixed)
    spread = vote_spread(chosen.predictions(), chosen.truth, sequence)
    require_in(first, range(1, spread["position"].max() + 1), "position")
    spread = spread[spread["position"].between(first, first + MOST_ITEMS - 1)]
    if (tokens := tokens_of(results, chosen.trials[0].sample, sequence)) is not None:
        spread = spread.assign(token=[tokens[position - 1] for position in spread["position"]])
    return Chart(
        f"Votes on {sequence_name(results, chosen, sequence)}: {named(learner, fixed)}",
        spread,
        _vote_figure(spread),
        "A column holds the replicates' answers for one item, the main prediction at the bottom.",
    )


def _tree_figure(tree: pd.DataFrame) -> alt.LayerChart:
    """Each branch is as thick as its share of all predictions."""
    drawn = _laid_out(tree)
    drawn["_name"] = [
        f"{case.capitalize()}\n{share:.1%}{outcome and f', {outcome}'}"
        for case, share, outcome in zip(tree["case"], tree["share"], tree["outcome"], strict=True)
    ]
    drawn["_branch"] = [
        condition if pd.isna(share) else f"{condition}: {share:.0%}"
        for condition, share in zip(tree["condition"], tree["of_parent"], strict=True)
    ]
    drawn["_colour"] = tree["outcome"].map(_OUTCOMES)
    across = {"scale": {"domain": [-0.45, drawn["_x"].max() + 0.85], "nice": False}, "axis": None}
    down = {"scale": {"domain": [drawn["_y"].max() + 0.4, -0.5], "nice": False}, "axis": None}
    nodes = alt.Chart().encode(x=alt.X("_x:Q", **across), y=alt.Y("_y:Q", **down))
    branches = nodes.transform_filter("datum.parent != ''")
    paint = alt.Color("_colour:N", scale=None)
    thickness = alt.StrokeWidth("share:Q", scale={"domain": [0, 1], "range": [1, 16]}, legend=None)
    tips = tooltips(tree, Field("share", percent=True), Field("of_parent", percent=True))
    names = {"lineBreak": "\n", "fontWeight": "bold"}
    return alt.layer(
        branches.mark_rule(opacity=0.35).encode(
            x2="_from_x:Q", y2="_from_y:Q", color=paint, strokeWidth=thickness
        ),
        nodes.mark_point(filled=True, size=170, opacity=1).encode(color=paint, tooltip=tips),
        nodes.transform_filter("datum.outcome != ''")
        .mark_text(align="left", dx=12, dy=-7, **names)
        .encode(text="_name:N"),
        nodes.transform_filter("datum.outcome == ''")
        .mark_text(align="right", dx=-4, dy={"expr": "datum._y > datum._from_y ? 16 : -30"}, **names)
        .encode(text="_name:N"),
        branches.transform_calculate(_x="(datum._x + datum._from_x) / 2", _y="(datum._y + datum._from_y) / 2")
        .mark_text(dy={"expr": "datum._y > datum._from_y ? 15 : -17"}, dx=6)
        .encode(text="_branch:N"),
        data=records(drawn),
        height=340,
    )


def _vote_figure(frame: pd.DataFrame) -> alt.LayerChart:
    top = frame.groupby("position")["share"].cumsum()
    drawn = frame.assign(_top=top, _bottom=top - frame["share"], _middle=top - frame["share"] / 2)
    items = frame.drop_duplicates("position")
    said = items["token" if "token" in frame else "position"].astype(str)
    below = dict(
        zip(items["position"].tolist(), map(list, zip(said, items["true_label"], strict=True)), strict=True)
    )
    axis = {
        "title": f"{'Item' if 'token' in frame else 'Position'}, above its true label",
        "labelExpr": theme.lookup(below),
        "labelAngle": 0,
        "ticks": False,
    }
    base = alt.Chart().encode(x=alt.X("position:O", axis=axis))
    votes = Field("_bottom", "Votes", percent=True, domain=(0, 1)).number(drawn)
    return alt.layer(
        base.mark_bar(stroke="white", strokeWidth=0.6).encode(
            y=alt.Y(**votes),
            y2="_top:Q",
            color=theme.colour("case", CASE_STYLES, symbolStrokeWidth=0),
            tooltip=tooltips(frame, Field("share", percent=True), Field("case", styles=CASE_STYLES)),
        ),
        base.transform_filter(f"datum.share >= {_LEAST_LABELLED}")
        .mark_text(color="black", limit={"expr": "bandwidth('x')"})
        .encode(y="_middle:Q", text="label:N"),
        data=records(drawn),
        height=260,
    )


def _laid_out(tree: pd.DataFrame) -> pd.DataFrame:
    """Depth as `_x`. As `_y`, a row for each leaf, and each parent midway between its children."""
    x: dict[str, float] = {"": -1}
    for case, parent in zip(tree["case"], tree["parent"], strict=True):
        x[case] = x[parent] + 1
    y = {case: float(row) for row, case in enumerate(tree.loc[tree["outcome"] != "", "case"])}
    for case in reversed(tree.loc[tree["outcome"] == "", "case"].tolist()):
        y[case] = tree.loc[tree["parent"] == case, "case"].map(y).mean()
    return tree.assign(
        _x=tree["case"].map(x),
        _y=tree["case"].map(y),
        _from_x=tree["parent"].map(x),
        _from_y=tree["parent"].map(y),
    )
