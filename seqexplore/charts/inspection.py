"""Pictures of the inside of one prediction."""

from collections.abc import Iterable, Sequence
from typing import Any

import altair as alt
import pandas as pd

from seqexplore.analysis.measures import measure_named
from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.builders import Field, bars, heatmap, panels, tooltips
from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.charts.toolkit.signed import images_chart, minus_signs, signed_fill
from seqexplore.engine.results import Results
from seqexplore.experiments.inspection import Inspection
from seqexplore.experiments.inspection_trials import chosen_trials, compare_decodings
from seqexplore.experiments.learnt_weights import END, START, strongest_features, transitions, weight_images
from seqexplore.learners.scorer import Scorer

DECODING_TITLES = {"viterbi": "Viterbi", "per-item": "Item by item"}

MOST_POSITIONS = 14
_MOST_LABELS = 10  # rows of a trellis, besides those on a path
_MOST_LINKED = 50  # rows of a transition matrix
_MOST_TERMS = 8
_TRELLIS = (
    "the Viterbi trellis",
    "A dot's number is the score of the best path that ends there, and a grey line shows where it came from.",
)
_SCORES = (
    "the scores at each position",
    "A dot's number adds its own score to those of the earlier leaders.",
)
_PATHS = {
    "predicted": theme.Style("Predicted path", theme.BLUE),
    "so far": theme.Style("Best path so far", theme.BLUE),
    "true": theme.Style("True path", theme.VERMILION, theme.DASHED, "diamond"),
}


class _LongNames(Field):
    def labels(self, frame: pd.DataFrame) -> dict[str, Any]:
        return {"labelLimit": 330}


def trellis_chart(inspection: Inspection, position: int | None = None) -> Chart:
    """Draw Viterbi's table, with the best path so far and the true one.

    Parameters
    ----------
    inspection : Inspection
        What `inspect` returned.
    position : int, optional
        How far the table is filled, from 1; by default to the end.

    Returns
    -------
    Chart
        Its `data` has `position`, `item`, `label`, `score`, `behind` and `previous`.

    Examples
    --------
    >>> data = sx.load("sample-sounds")
    >>> model = sx.HMM().fit(data.X, data.y)
    >>> seen = sx.inspect(model, data.X[0], data.y[0])
    >>> sx.plot.trellis(seen)
    <Chart: HMM: the Viterbi trellis>
    """
    position = position or len(inspection)
    first, last = _window(position, len(inspection), ahead=2)
    path = inspection.best_path(position)
    best = "predicted" if path == inspection.predicted else "so far"
    paths = _paths(inspection, {best: path, "true": inspection.truth}, first, position)
    whole = inspection.trellis(first, last)
    labels = _leading(whole.groupby("label")["behind"].min(), paths["label"])
    nodes = whole[whole["label"].isin(labels) & (whole["position"] <= position)]
    items = inspection.items[first - 1 : last]
    x, y = Field("item", "Position", domain=items), Field("label", "Label", domain=labels)
    base = alt.Chart().encode(
        x=alt.X(**x.category(nodes, labelAngle=_angle(items))), y=alt.Y(**y.category(nodes, grid=False))
    )
    edges = nodes[(nodes["position"] > first) & nodes["previous"].isin(labels) & inspection.linked]
    edges = edges.assign(_from=[inspection.items[each - 2] for each in edges["position"]])
    pointers = base.mark_rule(color=theme.MUTED, opacity=0.45).encode(x2="_from:O", y2="previous:O")
    color, dash, _ = theme.channels("path", {name: _PATHS[name] for name in paths["path"].unique()})
    lines = base.mark_line(strokeWidth=3).encode(color=color, strokeDash=dash, order="position:Q")
    rings = base.mark_point(size=420, strokeWidth=2, opacity=1, shape="diamond", color=theme.VERMILION)
    # A dot shrinks as it falls behind the leader: to a fifth at the median distance.
    reach = float(nodes["behind"][nodes["behind"] > 0].median()) if nodes["behind"].any() else 1.0
    nodes = nodes.assign(_size=12 + 190 * 0.2 ** (nodes["behind"] / reach))
    tips = tooltips(nodes, Field("score", "Best score to here"), Field("behind", "Behind the leader"))
    dots = base.mark_circle(color=theme.INK, opacity=0.8).encode(
        size=alt.Size("_size:Q", scale=None), tooltip=tips
    )
    room = {"expr": "bandwidth('x') > 45 ? 1 : 0"}
    numbers = base.mark_text(align="left", dx=11, dy=-8, fontSize=11, opacity=room).encode(
        text=alt.Text("score:Q", format=".1f")
    )
    figure = alt.layer(
        pointers.properties(data=records(edges)),
        lines.properties(data=records(paths)),
        rings.properties(data=records(paths[paths["path"] == "true"])),
        *(layer.properties(data=records(nodes)) for layer in (dots, numbers)),
        height={"step": 34},
    )
    subject, key = _TRELLIS if inspection.linked else _SCORES
    if inspection.model.triple_scores() is not None:
        key += " At order 2 the best path may leave the grey lines, as the label after a dot counts too."
    return Chart(
        f"{inspection.model.title}: {subject}",
        nodes.drop(columns="_size"),
        figure,
        f"{key} Larger dots are nearer the lead. {_extent(labels, first, last, inspection)}",
    )


def why_chart(inspection: Inspection, position: int, labels: Sequence[str] | None = None) -> Chart:
    """Draw the terms that add up to some labels' scores at one position.

    Parameters
    ----------
    inspection : Inspection
        What `inspect` returned.
    position : int
        An item's position in the sequence, from 1.
    labels : list of str, optional
        The labels to compare; by default the predicted one and its rival.

    Returns
    -------
    Chart
        Its `data` has `term`, `kind`, `label` and `score`.

    Examples
    --------
    >>> data = sx.load("sample-sounds")
    >>> model = sx.HMM().fit(data.X, data.y)
    >>> seen = sx.inspect(model, data.X[0], data.y[0])
    >>> sx.plot.why(seen, 2)
    <Chart: HMM: the scores at position 2>
    """
    labels = labels or inspection.contenders(position)
    terms = inspection.why(position, labels, _MOST_TERMS)
    totals = terms.groupby("label", sort=False, as_index=False)["score"].sum()
    shown = pd.concat([terms, totals.assign(term="Total", kind="total")], ignore_index=True)
    series = Field("label", "Label", styles={each: theme.nth_style(n, each) for n, each in enumerate(labels)})
    figure = bars(shown, Field("score", "Score", format=".2f"), _LongNames("term"), series)
    return Chart(
        f"{inspection.model.title}: the scores at position {position}",
        shown,
        figure,
        "Each label's bars add up to its total. The neighbours keep their predicted labels.",
    )


def marginals_chart(inspection: Inspection, position: int = 1) -> Chart | None:
    """Draw the probability of each label at each position.

    Parameters
    ----------
    inspection : Inspection
        What `inspect` returned.
    position : int, default 1
        The position to show, from 1, if the sequence is too long to draw whole.

    Returns
    -------
    Chart or None
        Its `data` has `position`, `item`, `label` and `probability`. None for a model that gives no
        probabilities.

    Examples
    --------
    >>> data = sx.load("sample-sounds")
    >>> model = sx.HMM().fit(data.X, data.y)
    >>> seen = sx.inspect(model, data.X[0], data.y[0])
    >>> sx.plot.marginals(seen)
    <Chart: HMM: the probability of each label>
    """
    marginals = inspection.marginals()
    if marginals is None:
        return None
    first, last = _window(position, len(inspection), ahead=MOST_POSITIONS // 2)
    marginals = marginals[marginals["position"].between(first, last)]
    needed = inspection.predicted[first - 1 : last] + (inspection.truth or [])[first - 1 : last]
    labels = _leading(-marginals.groupby("label")["probability"].max(), needed)
    figure = heatmap(
        marginals[marginals["label"].isin(labels)],
        Field("item", "Position", domain=inspection.items[first - 1 : last]),
        Field("label", "Label", domain=labels),
        Field("probability", "Probability", percent=True, domain=(0, 1)),
    )
    caption = "Over all the labels, each column adds up to 100%. " + _extent(labels, first, last, inspection)
    return Chart(f"{inspection.model.title}: the probability of each label", marginals, figure, caption)


def transitions_chart(model: Scorer) -> Chart | None:
    """Draw what a path gains or loses when one label follows another.

    Parameters
    ----------
    model : learner
        A trained chain learner, such as a `CRF`.

    Returns
    -------
    Chart or None
        Its `data` has `previous`, `next` and `score`. None for a model that labels each item alone.

    Examples
    --------
    >>> data = sx.load("sample-sounds")
    >>> model = sx.HMM().fit(data.X, data.y)
    >>> sx.plot.transition_scores(model)
    <Chart: HMM: transition scores>
    """
    table = transitions(model)
    if table is None:
        return None
    strength = table[table["next"] != END].groupby("next")["score"].std()
    labels = sorted(strength.fillna(0).nlargest(_MOST_LINKED).index)
    shown = table[table["previous"].isin([START, *labels]) & table["next"].isin([*labels, END])]
    x = Field("next", "Label", domain=[*labels, END])
    y = Field("previous", "The label before it", domain=[START, *labels])
    base = alt.Chart().encode(
        x=alt.X(**x.category(shown, labelAngle=_angle(labels), orient="top", labelOverlap=False)),
        y=alt.Y(**y.category(shown, grid=False, labelOverlap=False)),
        tooltip=tooltips(shown, x, y),
    )
    figure = alt.layer(
        base.mark_rect().encode(fill=signed_fill("score", "Score", shown)),
        minus_signs(base, "score", shown),
        data=records(shown),
        height={"step": 30 if len(labels) < 13 else 15},
    )
    cut = f" The {len(labels)} labels whose scores vary most are shown." * (len(labels) < len(strength))
    caption = f"What a path gains (blue) or loses (red, −) when the column's label follows the row's.{cut}"
    if model.triple_scores() is not None:
        caption += " At order 2, each triple of labels adds a score of its own, which is not shown here."
    return Chart(f"{model.title}: transition scores", table, figure, caption)


def features_chart(model: Scorer, label: str, most: int = 15) -> Chart:
    """Draw the features with the largest weights for one label.

    Parameters
    ----------
    model : learner
        A trained chain learner, such as a `CRF`.
    label : str
        One of the model's labels.
    most : int, default 15
        How many features to draw.

    Returns
    -------
    Chart
        Its `data` has `label`, `feature` and `weight`.

    Examples
    --------
    >>> model = sx.HMM().fit([["the", "dog"]], [["DET", "NOUN"]])
    >>> sx.plot.features(model, "NOUN")
    <Chart: HMM: the features that speak most for NOUN>
    """
    table = strongest_features(model, most)
    table = table[table["label"] == label]
    figure = bars(table, Field("weight", "Weight", format=".2f"), _LongNames("feature"))
    return Chart(f"{model.title}: the features that speak most for {label}", table, figure)


def weights_chart(inspection: Inspection) -> Chart | None:
    """Draw each label's weights as an image.

    Parameters
    ----------
    inspection : Inspection
        What `inspect` returned.

    Returns
    -------
    Chart or None
        Its `data` has `label`, `row`, `column` and `weight`. None unless the items are images whose
        pixels have weights.

    Examples
    --------
    >>> data = sx.load("digits")
    >>> model = sx.HMM().fit(data.X, data.y)
    >>> sx.plot.weight_images(sx.inspect(model, data.X[0], image_shape=(8, 8)))
    <Chart: HMM: each label's weights>
    """
    model = inspection.model
    images = weight_images(model, inspection.inputs, inspection.image_shape)
    caption = (
        f"The {model.title}'s mean image of each label, less the mean of them all: "
        "blue has more ink than usual."
        if model.has("emissions")
        else "Ink on a blue pixel speaks for the label, and ink on a red pixel against it."
    )
    return None if images is None else images_chart(images, f"{model.title}: each label's weights", caption)


def decodings_chart(results: Results, measure: str | None = None) -> Chart | None:
    """Draw the test loss of the same models under Viterbi and under item-by-item decoding.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    measure : str, optional
        The measure that chooses the models; by default the experiment's own.

    Returns
    -------
    Chart or None
        Its `data` has `learner`, `decoding`, `measure` and `loss`. None if no learner gives
        probabilities.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> sx.plot.decodings(results)
    <Chart: Viterbi against item-by-item decoding>
    """
    losses = compare_decodings(results, chosen_trials(results, measure))
    if losses.empty:
        return None
    decoders = {name: theme.nth_style(n, title) for n, (name, title) in enumerate(DECODING_TITLES.items())}
    shown = losses.assign(measure=losses["measure"].map(lambda name: measure_named(name).title))
    figure = bars(
        shown, Field("loss", "Test loss", percent=True), Field("learner"), Field("decoding", styles=decoders)
    )
    return Chart(
        "Viterbi against item-by-item decoding",
        losses,
        panels(figure, shown, Field("measure"), independent=["x"]),
        "The same trained models, decoded both ways. Shorter is better.",
    )


def _window(position: int, length: int, ahead: int) -> tuple[int, int]:
    last = min(length, max(position + ahead, MOST_POSITIONS))
    return max(1, last - MOST_POSITIONS + 1), last


def _paths(inspection: Inspection, paths: dict[str, list[str] | None], first: int, last: int) -> pd.DataFrame:
    rows = [
        (name, position, inspection.items[position - 1], path[position - 1])
        for name, path in paths.items()
        if path is not None
        for position in range(first, last + 1)
    ]
    return pd.DataFrame(rows, columns=["path", "position", "item", "label"])


def _leading(distance: pd.Series, needed: Iterable[str]) -> list[str]:
    """The needed labels, and others by their distance from the lead while there is room."""
    needed = set(needed)
    others = distance.drop(list(needed), errors="ignore").sort_values(kind="stable").index
    return sorted({*needed, *others[: max(_MOST_LABELS - len(needed), 2)]})


def _extent(labels: Sequence[str], first: int, last: int, inspection: Inspection) -> str:
    cuts = [f"the {len(labels)} leading labels of {len(inspection.labels)}"] * (
        len(labels) < len(inspection.labels)
    )
    cuts += [f"positions {first} to {last} of {len(inspection):,}"] * (last - first + 1 < len(inspection))
    return f"Shown: {', and '.join(cuts)}." if cuts else ""


def _angle(names: Sequence[str]) -> int:
    return -60 if max(map(len, names)) * len(names) > 110 else 0
