"""How an ensemble's members voted on one sequence."""

import altair as alt
import pandas as pd

from seqexplore.analysis.combination import METHODS
from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.core.errors import require_in
from seqexplore.core.reuse import reused
from seqexplore.core.wording import ordinal
from seqexplore.experiments.sle import ballots
from seqexplore.experiments.sle.ensemble import Ensemble

MOST_POSITIONS = 14  # of a lattice

_VOTES = alt.Tooltip("votes:Q", format=".4~g")
_LEGAL = " Here both keep to legal transitions, even where that means leaving the votes."
PATHS = {
    "transition": theme.Style("Weighted transition", theme.BLUE),
    "vote": theme.Style("Vote", theme.VERMILION, theme.DASHED, "square"),
}


@reused
def lattice_chart(chosen: Ensemble, sequence: int, step: int | None = None, first: int = 1) -> Chart:
    """Draw the members' votes on one test sequence, and the path that each way of combining takes.

    Parameters
    ----------
    chosen : Ensemble
        What `ensemble` returned.
    sequence : int
        A sequence's number within the test data, from 0.
    step : int, optional
        A step of the selection, from 1; by default the one that validation chose.
    first : int, default 1
        The first position that is drawn, from 1.

    Returns
    -------
    Chart
        Its `data` has `position`, `label`, `votes`, `token`, `true`, `transition` and `vote`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> chosen = sx.ensemble(results)
    >>> sx.plot.ensemble_votes(chosen, 0)
    <Chart: The members' votes on one sequence>
    """
    ballot = ballots.ballot(chosen, sequence, step)
    require_in(first, range(1, len(ballot.items) + 1), "position")
    last = first + MOST_POSITIONS - 1
    items = ballot.items[ballot.items["position"].between(first, last)]
    nodes = items[["position", "true"]].merge(ballot.labels)
    nodes["rank"] = nodes.groupby("position")["votes"].rank(method="first", ascending=False)
    ranks = nodes[["position", "label", "rank"]]
    onward = pd.DataFrame({"position": ranks["position"] - 1, "next": ranks["label"], "to": ranks["rank"]})
    edges = ballot.pairs.merge(ranks).merge(onward).assign(onward=lambda edge: edge["position"] + 1)
    paths = items.melt("position", list(METHODS), "path", "label").merge(ranks)
    depth = int(nodes["rank"].max())
    place = {
        "x": alt.X(
            "position:Q",
            scale={"domain": [first - 0.5, items["position"].max() + 0.5], "nice": False},
            axis=_items_axis(items),
        ),
        "y": alt.Y("rank:Q", scale={"domain": [depth + 0.5, 0.4], "nice": False}, axis=None),
    }
    layers = [_edges(edges), _paths(paths), *_nodes(nodes)]
    return Chart(
        "The members' votes on one sequence",
        ballot.labels.merge(ballot.items),
        alt.layer(*(layer.encode(**place) for layer in layers), height=110 + 58 * depth),
        "Each column holds the labels that members gave one item, with their votes; the true one is green "
        "and ringed. A grey line is as thick as the votes for that pair of labels. The vote takes the most "
        "votes in every column. Weighted transition may only follow grey lines, and multiplies the "
        "votes along its way." + _LEGAL * (chosen.selection.legal is not None),
    )


def _items_axis(items: pd.DataFrame) -> dict[str, object]:
    """Above each column, the item and its true label."""
    heads = {
        position: [ordinal(position) if token is None else str(token)[:12], f"({true[:12]})"]
        for position, token, true in items[["position", "token", "true"]].itertuples(index=False)
    }
    return {
        "title": "Item (true label)",
        "orient": "top",
        "values": list(heads),
        "labelExpr": theme.lookup(heads),
        "tickCount": 2 * MOST_POSITIONS,  # with fewer, Vega drops some of the values
        "labelOverlap": False,
        "labelLimit": {"expr": f"width / {len(heads)}"},
        "labelPadding": 20,
        "ticks": False,
        "domain": False,
    }


def _edges(edges: pd.DataFrame) -> alt.Chart:
    width = alt.StrokeWidth("votes:Q", scale={"range": [0.8, 11], "zero": True}, legend=None)
    rules = alt.Chart(records(edges)).mark_rule(color=theme.MUTED, opacity=0.45)
    return rules.encode(x2="onward:Q", y2="to:Q", strokeWidth=width, tooltip=["label:N", "next:N", _VOTES])


def _paths(paths: pd.DataFrame) -> alt.Chart:
    color, dash, _ = theme.channels("path", PATHS)
    return alt.Chart(records(paths)).mark_line(strokeWidth=3).encode(color=color, strokeDash=dash)


def _nodes(nodes: pd.DataFrame) -> list[alt.Chart]:
    """Light discs, so that black text reads on any page. They shrink with the room between columns."""
    across = "min(46, 0.8 * (scale('x', 1) - scale('x', 0)))"
    base = alt.Chart(records(nodes)).encode(tooltip=["position:Q", "label:N", _VOTES])
    right = "datum.label === datum['true']"
    disc = {
        "size": f"pow({across}, 2)",
        "fill": f"{right} ? '#bfe8d6' : '#e9edf2'",
        "strokeWidth": f"{right} ? 2.5 : 0.5",
    }
    label = {"fontSize": f"{across} / 3.8", "dy": f"-{across} / 9", "limit": across}
    votes = {"fontSize": f"{across} / 4.5", "dy": f"{across} / 5"}
    disc, label, votes = (
        {key: alt.expr(rule) for key, rule in each.items()} for each in (disc, label, votes)
    )
    return [
        base.mark_circle(opacity=1, stroke=theme.MUTED, **disc),
        base.mark_text(color="black", fontWeight="bold", **label).encode(text="label:N"),
        base.mark_text(color="black", **votes).encode(text=alt.Text("votes:Q", format=".3~g")),
    ]
