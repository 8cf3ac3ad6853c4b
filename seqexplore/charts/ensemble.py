"""SLE: what it selected, how it grew, how it voted, and what its parts are worth."""

import altair as alt
import pandas as pd

from seqexplore.analysis.combination import METHODS
from seqexplore.charts.comparison import differences_figure
from seqexplore.charts.sweeps import interval_note, loss_field
from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.builders import Field, bars, lines, tooltips
from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.core.errors import InputError, require_in
from seqexplore.experiments.sle import ablation, ballots
from seqexplore.experiments.sle.ensemble import Ensemble
from seqexplore.experiments.uncertainty import awaited

MOST_POSITIONS = 14  # of a lattice

_VOTES = alt.Tooltip("votes:Q", format=".4~g")
_PATHS = {
    "transition": theme.Style("Weighted transition", theme.BLUE),
    "vote": theme.Style("Vote", theme.VERMILION, theme.DASHED, "square"),
}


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
    losses = ablation.beside_best_single(chosen)
    single = theme.learner_style(chosen.best_single.learner)
    styles = {
        name: theme.learner_style("sle")._replace(title=f"SLE, {title}") for name, title in METHODS.items()
    }
    loss = loss_field(chosen.results, chosen.measure, interval=("low", "high"))
    figure = bars(losses, loss, Field("name", styles=styles | {"single": single}), dots=True)
    return Chart(
        "SLE and the best single model, on the test data",
        losses,
        figure.properties(height={"step": 44}),
        f"Lower is better. {_lines(chosen, losses)} The best single model on validation data"
        f"{' so far' if _unsettled(chosen) else ''} is "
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
    curve = chosen.curve()
    shown = curve.rename(columns={"validation_loss": "validation", "test_loss": "test"})
    shown = shown.melt("step", ["validation", "test"], "part", "loss")
    kept = None if _unsettled(chosen) else chosen.selection.best_step
    shown["chosen"] = (shown["step"] == kept) & (shown["part"] == "validation")
    loss = loss_field(chosen.results, chosen.measure)
    figure = lines(shown, Field("step", "Step"), loss, Field("part"), marked="chosen")
    return Chart(
        "SLE's loss step by step",
        curve,
        _at_step(figure, chosen, step),
        "The ring marks the ensemble that SLE keeps: the earliest with the least validation loss."
        if kept
        else "",
    )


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
    gaps = chosen.curve()[["step", "gap"]]
    gap = Field("gap", "Test minus validation loss", percent=True, zero=True)
    return Chart(
        "The gap between test and validation loss",
        gaps,
        _at_step(lines(gaps, Field("step", "Step"), gap), chosen, step),
        "Where the gap starts is mostly chance. If it climbs, selection is overfitting: it gains on the "
        "validation sequences what it does not gain on new ones.",
    )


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
        "votes along its way.",
    )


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
    variants = ablation.variants(chosen.results, chosen.sample, chosen.measure)
    losses = {"validation_loss": "Validation loss", "test_loss": "Test loss"}
    across, up = (Field(name, title, percent=True) for name, title in losses.items())
    color, _, shape = theme.channels("combination", {METHODS[k]: v for k, v in _PATHS.items()}, dashes=False)
    base = alt.Chart().encode(x=alt.X(**across.number(variants)), y=alt.Y(**up.number(variants)))
    points = base.mark_point(filled=True, opacity=0.85, size=90)
    ring = base.mark_point(size=300, color=theme.INK, filled=False).transform_filter("datum.chosen")
    tips = tooltips(variants, across, up)
    return Chart(
        f"The 16 variants: {loss_field(chosen.results, chosen.measure).title}",
        variants,
        alt.layer(points.encode(color=color, shape=shape, tooltip=tips), ring, data=records(variants)),
        "The ring marks the variant that validation chooses. It need not be the best on the test data."
        if variants["chosen"].any()
        else "",
    )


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
    return Chart(
        "What each design decision changes",
        effects,
        differences_figure(shown, Field("change"), "Change in test loss").properties(height={"step": 52}),
        "The mean of the eight variants that make this choice, less that of the other eight. "
        f"{_lines(chosen, effects)} A choice helps where its whole line is left of zero. The usual choices "
        "are weighted transition, an empty start, uniform weights and nothing added back. The test data is "
        "the only chance allowed for: another validation set could change these more.",
    )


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
    shown = without.drop(columns=["p_holm", *["distinguishable"] * _unsettled(chosen)])
    return Chart(
        "What SLE loses without each learner",
        without,
        differences_figure(shown, Field("learner"), "Rise in test loss"),
        "Selection is run again with none of that learner's models in the pool. "
        f"{_lines(chosen, without, 'intervals of at least 95%, widened for the number of learners,')} "
        "A learner adds something that the others cannot replace where its whole line is right of zero.",
    )


def _unsettled(chosen: Ensemble) -> bool:
    return awaited(chosen.results, samples=[chosen.sample])


def _lines(chosen: Ensemble, frame: pd.DataFrame, what: str = "95% intervals") -> str:
    return interval_note(frame, chosen.results.truth(chosen.sample), what)


def _at_step(figure: alt.LayerChart, chosen: Ensemble, step: int | None) -> alt.LayerChart:
    if step is None:
        return figure
    require_in(step, range(1, len(chosen.selection.losses) + 1), "step")
    rule = alt.Chart(records(pd.DataFrame({"step": [step]}))).mark_rule(color=theme.MUTED, strokeWidth=1.5)
    return alt.layer(*figure.layer, rule.encode(x="step:Q"), data=figure.data)


def _items_axis(items: pd.DataFrame) -> dict[str, object]:
    """Above each column, the item and its true label."""
    heads = {
        position: [f"{position if token is None else token}"[:12], f"({true[:12]})"]
        for position, token, true in items[["position", "token", "true"]].itertuples(index=False)
    }
    return {
        "title": "Item (true label)",
        "orient": "top",
        "values": list(heads),
        "labelExpr": theme.lookup(heads),
        "tickCount": 2 * MOST_POSITIONS,  # with fewer, Vega drops some of the values
        "labelOverlap": False,
        "labelPadding": 20,
        "ticks": False,
        "domain": False,
    }


def _edges(edges: pd.DataFrame) -> alt.Chart:
    width = alt.StrokeWidth("votes:Q", scale={"range": [0.8, 11], "zero": True}, legend=None)
    rules = alt.Chart(records(edges)).mark_rule(color=theme.MUTED, opacity=0.45)
    return rules.encode(x2="onward:Q", y2="to:Q", strokeWidth=width, tooltip=["label:N", "next:N", _VOTES])


def _paths(paths: pd.DataFrame) -> alt.Chart:
    color, dash, _ = theme.channels("path", _PATHS)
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
