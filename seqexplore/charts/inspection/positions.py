"""Pictures with a column for each position of one sequence: the trellis and the probabilities."""

from collections.abc import Iterable, Sequence

import altair as alt
import numpy as np
import pandas as pd

from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.builders import Field, heatmap, tooltips
from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.charts.toolkit.stepper import STEP, stepped
from seqexplore.core.errors import require_in
from seqexplore.core.reuse import reused
from seqexplore.core.wording import ordinal
from seqexplore.experiments.inspection.prediction import Inspection

MOST_POSITIONS = 14
_MOST_LABELS = 10  # rows, unless the paths need more
_ROWS_HEIGHT, _IMAGE_HEIGHT = 230, 36  # in pixels, so that a trellis fits a projector's first screen
_TRELLIS = (
    "the Viterbi trellis",
    "Each dot has the score of the best path that ends there, and a grey line shows where that came from.",
)
_SCORES = (
    "the scores at each position",
    "A dot's number adds its own score to those of the earlier leaders.",
)
_PATHS = {
    "best": theme.Style("Best path so far", theme.BLUE),
    "true": theme.Style("True path", theme.VERMILION, theme.DASHED, "diamond"),
}


@reused
def trellis_chart(inspection: Inspection, position: int | None = None) -> Chart:
    """Draw Viterbi's table, with the best path so far and the true one.

    Parameters
    ----------
    inspection : Inspection
        What `inspect` returned.
    position : int, optional
        How far the table is filled, from 1; by default to the end. On a page, a slider starts there.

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
    require_in(position, range(1, len(inspection) + 1), "position")
    first, last = _window(position, len(inspection), ahead=2)
    paths, whole = _paths(inspection, first, last), inspection.trellis(first, last)
    labels = _leading(whole.groupby("label")["behind"].min(), paths["label"])
    nodes = whole[whole["label"].isin(labels)]
    x, y = _columns(inspection, first, last), Field("label", "Label", domain=labels)
    angle = label_angle([style.title for style in x.styled(nodes).values()])
    across = alt.X(**x.category(nodes, title=None, labelAngle=angle, orient="top", ticks=False, domain=False))
    base = alt.Chart().encode(x=across, y=alt.Y(**y.category(nodes, grid=False)))
    base = base.transform_filter(f"datum.position <= {STEP}")
    edges = nodes[(nodes["position"] > first) & nodes["previous"].isin(labels) & inspection.linked]
    edges = edges.assign(_from=[inspection.items[each - 2] for each in edges["position"]])
    pointers = base.mark_rule(color=theme.MUTED, opacity=0.45).encode(x2="_from:O", y2="previous:O")
    color, dash, _ = theme.channels("path", {name: _PATHS[name] for name in paths["path"].unique()})
    lines = base.mark_line(strokeWidth=3).encode(color=color, strokeDash=dash, order="position:Q")
    rings = base.mark_point(size=420, strokeWidth=2, opacity=1, shape="diamond", color=theme.VERMILION)
    figure = alt.layer(
        pointers.properties(data=records(edges)),
        lines.transform_filter(f"datum.path == 'true' || datum.until == {STEP}").properties(
            data=records(paths)
        ),
        rings.properties(data=records(paths[paths["path"] == "true"])),
        *_dots(base, nodes),
        *_images(inspection, across, first, last),
        height={"step": int(np.clip(_ROWS_HEIGHT / len(labels), 18, 40))},
    )
    subject, key = _TRELLIS if inspection.linked else _SCORES
    if inspection.model.triple_scores() is not None:
        key += " At order 2 the best path may leave the grey lines, as the label after a dot counts too."
    return Chart(
        f"{inspection.model.title}: {subject}",
        nodes[nodes["position"] <= position],
        stepped(figure, "Decoded up to position", first=first, last=last, start=position, seconds=0.7),
        f"{key} Larger dots are nearer the lead. {_extent(labels, first, last, inspection)}",
    )


@reused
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
    cells = marginals[marginals["label"].isin(labels)]
    truth = dict(enumerate(inspection.truth or [], 1))
    figure = heatmap(
        cells.assign(_true=cells["label"] == cells["position"].map(truth)),
        _columns(inspection, first, last),
        Field("label", "Label", domain=labels),
        Field("probability", "Probability", percent=True, domain=(0, 1)),
    )
    boxes = alt.Chart().mark_rect(filled=False, stroke=theme.VERMILION, strokeWidth=2.5, aria=False)
    figure = figure.add_layers(boxes.encode(x="item:O", y="label:O").transform_filter("datum._true"))
    caption = (
        f"{'The true labels are boxed. ' * bool(truth)}Over all the labels, each column adds up to 100%. "
        + _extent(labels, first, last, inspection)
    )
    return Chart(f"{inspection.model.title}: the probability of each label", marginals, figure, caption)


def _columns(inspection: Inspection, first: int, last: int) -> Field:
    """Each is headed by its token, or else by its place. A bare number could be taken for a label."""
    items, text = inspection.items[first - 1 : last], inspection.inputs.text
    heads = text.tolist()[first - 1 : last] if text else map(ordinal, range(first, last + 1))
    styles = {item: theme.Style(str(head), theme.INK) for item, head in zip(items, heads, strict=True)}
    return Field("item", "Item", domain=items, styles=styles)


def _paths(inspection: Inspection, first: int, last: int) -> pd.DataFrame:
    """The best path as it stands `until` each position, and the true one."""
    paths = [("best", until, inspection.best_path(until)) for until in range(first, last + 1)]
    paths += [("true", last, inspection.truth)] if inspection.truth else []
    rows = [
        (name, until, position, inspection.items[position - 1], path[position - 1])
        for name, until, path in paths
        for position in range(first, until + 1)
    ]
    return pd.DataFrame(rows, columns=["path", "until", "position", "item", "label"])


def _dots(base: alt.Chart, nodes: pd.DataFrame) -> list[alt.Chart]:
    """A dot shrinks as it falls behind the leader: to a fifth at the median distance."""
    reach = float(nodes["behind"][nodes["behind"] > 0].median()) if nodes["behind"].any() else 1.0
    base = base.properties(data=records(nodes.assign(_size=12 + 190 * 0.2 ** (nodes["behind"] / reach))))
    tips = tooltips(nodes, Field("score", "Best score to here"), Field("behind", "Behind the leader"))
    dots = base.mark_circle(color=theme.INK, opacity=0.8)
    room = {"expr": "bandwidth('x') > 45 ? 1 : 0"}
    numbers = base.mark_text(align="left", dx=13, dy=-4, fontSize=11, opacity=room)
    return [
        dots.encode(size=alt.Size("_size:Q", scale=None), tooltip=tips),
        numbers.encode(text=alt.Text("score:Q", format=".1f")),
    ]


def _images(inspection: Inspection, across: alt.X, first: int, last: int) -> list[alt.Chart]:
    """Where items are images: each one over its column, as a square for every inked pixel."""
    if inspection.image_shape is None or inspection.inputs.numbers is None:
        return []
    rows, columns = inspection.image_shape
    images = np.nan_to_num(inspection.inputs.numbers[first - 1 : last]).reshape(-1, rows, columns)
    place, row, column = np.nonzero(images > 0)
    pixels = {
        "item": np.array(inspection.items)[first - 1 + place],
        "_right": column - (columns - 1) / 2,
        "_up": rows - row,
        "_ink": images[place, row, column] / max(images.max(), 1),
    }
    side = f"min({_IMAGE_HEIGHT / rows}, 0.9 * bandwidth('x') / {columns})"
    look = {
        "size": f"pow({side} + 0.3, 2)",
        "xOffset": f"datum._right * {side}",
        "yOffset": f"-22 - datum._up * {side}",
    }
    squares = alt.Chart(records(pd.DataFrame(pixels))).mark_square(
        color=theme.INK, aria=False, **{name: alt.expr(rule) for name, rule in look.items()}
    )
    return [squares.encode(x=across, y=alt.value(0), opacity=alt.Opacity("_ink:Q", scale=None))]


def _window(position: int, length: int, ahead: int) -> tuple[int, int]:
    last = min(length, max(position + ahead, MOST_POSITIONS))
    return max(1, last - MOST_POSITIONS + 1), last


def _leading(distance: pd.Series, needed: Iterable[str]) -> list[str]:
    """The needed labels, and others by their distance from the lead while there is room."""
    needed = set(needed)
    others = distance.drop(list(needed), errors="ignore").sort_values(kind="stable").index
    return sorted({*needed, *others[: max(_MOST_LABELS - len(needed), 1)]})


def _extent(labels: Sequence[str], first: int, last: int, inspection: Inspection) -> str:
    cuts = [f"the {len(labels)} leading labels of {len(inspection.labels)}"] * (
        len(labels) < len(inspection.labels)
    )
    cuts += [f"positions {first} to {last} of {len(inspection):,}"] * (last - first + 1 < len(inspection))
    return f"Shown: {', and '.join(cuts)}." if cuts else ""


def label_angle(names: Sequence[str]) -> int:
    return -60 if max(map(len, names)) * len(names) > 110 else 0
