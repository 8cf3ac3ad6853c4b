"""Filled contours and heatmaps of one value over two parameters. What was not measured stays blank."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import altair as alt
import contourpy
import numpy as np
import pandas as pd

from seqexplore.charts.sweeps import loss_field, measure_of, parameter_field
from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.builders import PICK, Field, heatmap, panels, tooltips
from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.charts.toolkit.markers import marker_path
from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import InputError
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results
from seqexplore.experiments.sweeps import loss_surface

_MOST_BANDS = 12
_PART_NAMES = {"train": "training", "validation": "validation", "test": "test"}


class Surface(NamedTuple):
    """Which columns of a frame to draw. A true value in the column "chosen" gets a star."""

    x: Field
    y: Field
    value: Field
    by: Field | None = None  # a panel for each of its values, all on one colour scale
    reverse: bool = False  # light where the value is low, as suits a loss
    pick: Sequence[str] = ()  # the columns that a click on a cell returns


def band_edges(values: Array) -> Array:
    """Round edges that cover the values, close together where the values are.

    With even steps, a few very poor cells would take most of the colours, and the good ones look alike.
    """
    low, high = values.min(), values.max()
    quantiles = np.quantile(values, np.linspace(0, 1, _MOST_BANDS + 1)[1:-1])
    spread = max(high - low, abs(high) * 1e-2, 1e-9)
    usual = max(float(np.median(np.diff(quantiles))) / 2, spread / 100)
    power = 10.0 ** np.floor(np.log10(usual))
    step = power * max(factor for factor in (1, 2, 5) if factor * power <= usual * (1 + 1e-9))
    first, last = np.floor(low / step + 1e-9), np.ceil(high / step - 1e-9)
    steps = np.r_[first, np.round(quantiles / step), max(last, first + 1)]
    return np.round(np.unique(steps) * step, 14)


def outlines(cells: pd.DataFrame, surface: Surface, edges: Array) -> Iterator[tuple[int, Array]]:
    """Each filled polygon, as its band's number and one closed path of (x, y)."""
    x, y = surface.x, surface.y
    grid = cells.pivot(index=y.name, columns=x.name, values=surface.value.name)
    grid = grid.reindex(index=_grid_lines(cells, y), columns=_grid_lines(cells, x))
    if min(grid.shape) < 2:
        return
    logs = np.array([x.log, y.log])
    across, up = (np.log(each) if log else each for each, log in zip(grid.axes[::-1], logs, strict=True))
    heights = np.ma.masked_invalid(np.clip(grid.to_numpy(np.float64), edges[0], edges[-1]))
    tracer = contourpy.contour_generator(across, up, heights, fill_type="OuterOffset", corner_mask=False)
    for band, (low, high) in enumerate(pairwise([-np.inf, *edges[1:-1], np.inf])):
        for points, offsets in zip(*tracer.filled(low, high), strict=True):
            # Each hole is reached and left along one line, which has no area and so does not show.
            path = np.concatenate([np.r_[points[start:end], points[:1]] for start, end in pairwise(offsets)])
            path[:, logs] = np.exp(path[:, logs])
            yield band, path


def contours(frame: pd.DataFrame, surface: Surface) -> Any:
    """Filled bands, with a dot on each measured cell. Rows whose value is NaN leave a gap."""
    x, y, value, by = surface[:4]
    frame = value.shown(frame)
    measured = frame[frame[value.name].notna()]
    edges = band_edges(measured[value.name].to_numpy(np.float64) if len(measured) else np.zeros(1))
    unit = 100 if value.percent else 1
    names = np.array([f"{unit * low:.6g} to {unit * high:.6g}" for low, high in pairwise(edges)], object)
    marks = [measured.assign(_band=names[np.searchsorted(edges[1:-1], measured[value.name])], _shape=-1)]
    for panel, cells in frame.groupby(by.name, sort=False) if by else [(None, frame)]:
        marks += _polygon_rows(list(outlines(cells, surface, edges)), surface, names, panel)
    rows = pd.concat(marks, ignore_index=True)

    scale: dict[str, Any] = {"domain": list(names[::-1]), "reverse": not surface.reverse}
    scale["scheme"] = {"name": theme.SEQUENTIAL, "extent": [0, 1]}
    title = f"{value.title} (%)" if value.percent else value.title
    legend = {"title": title, "symbolType": "square", "symbolStrokeWidth": 0, "symbolSize": 180}
    legend["direction"] = "vertical"
    base = alt.Chart().encode(x=alt.X(**_axis(frame, x)), y=alt.Y(**_axis(frame, y)))
    filled = base.encode(fill=alt.Fill(field="_band", type="ordinal", scale=scale, legend=legend))
    bands = filled.mark_line(interpolate="linear-closed", strokeWidth=0).encode(
        detail="_shape:N", order="_order:Q"
    )
    cells = base.transform_filter("datum._shape < 0")
    spacing = f"span(range('x')) / {len(_grid_lines(frame, x))}"
    size, stroke = ({"expr": each} for each in (f"min(pow({spacing} / 4, 2), 40)", f"min({spacing} / 30, 1)"))
    dots = filled.mark_point(size=size, opacity=1, stroke="#8889", strokeWidth=stroke)
    layers = [bands.transform_filter("datum._shape >= 0"), dots.transform_filter("datum._shape < 0")]
    if "chosen" in frame:
        star = {"shape": marker_path("star"), "size": 150, "opacity": 1, "stroke": "white", "strokeWidth": 1}
        layers.append(cells.mark_point(fill=theme.VERMILION, **star).transform_filter("datum.chosen"))
    # Large unseen squares take the pointer, so that it need only come near a dot.
    targets = cells.mark_square(size=420, opacity=0).encode(tooltip=tooltips(frame, x, y, value, by))
    targets = targets.properties(name="cells")
    if surface.pick:
        picked = alt.selection_point(PICK, fields=list(surface.pick), toggle=False, empty=False)
        targets = targets.add_params(picked)
    near = alt.selection_point(
        "near", fields=[x.name, y.name], on="pointerover", clear="pointerout", empty=False
    )
    layers += [*_read_out(cells.transform_filter(near), value), targets.add_params(near)]
    figure = alt.layer(*layers, data=records(rows))
    if by is None:
        return figure
    # Two rows of panels must fit on a projector.
    return panels(figure.properties(height=150 if frame[by.name].nunique() > 3 else 255), frame, by)


def _read_out(cell: alt.Chart, value: Field) -> list[alt.Chart]:
    """Ring the cell under the pointer in every panel, and write its value, so that panels can be compared."""
    text = cell.encode(text=alt.Text(field=value.name, type="quantitative", format=value.label_format))
    style = {"dy": -15, "fontWeight": "bold"}
    return [
        cell.mark_point(size=170, stroke=theme.VERMILION, strokeWidth=2.5, opacity=1),
        text.mark_text(**style, stroke="white", strokeWidth=4, strokeJoin="round"),
        text.mark_text(**style, color="black"),
    ]


def exact_values(frame: pd.DataFrame, surface: Surface) -> Any:
    """A labelled cell for each measured row, with y rising upward as it does on the contours."""
    x, y = (replace(each, domain=_grid_lines(frame, each)) for each in surface[:2])
    y = replace(y, domain=(y.domain or [])[::-1])
    figure = heatmap(frame, x, y, surface.value, pick=surface.pick, reverse=surface.reverse)
    return panels(figure, frame, surface.by) if surface.by else figure


@reused
def surface_chart(
    results: Results,
    learner: str,
    x: str,
    y: str,
    measure: str | None = None,
    *,
    part: str = "validation",
    exact: bool = False,
) -> Chart:
    """Draw a learner's loss over two parameters, the others being chosen on validation data.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    learner : str
        A learner's name in the results, such as "window-c45".
    x, y : str
        The parameters across and up.
    measure : str, optional
        The measure of loss, such as "item_error"; by default the experiment's own.
    part : str, default "validation"
        The data that is scored: "train", "validation" or "test".
    exact : bool, default False
        Draw a heatmap of the values in place of contours. So it is anyway if a parameter is not a number.

    Returns
    -------
    Chart
        Its `data` has the `train`, `validation` and `test` losses, `chosen`, and a column for each of the
        two parameters.

    Examples
    --------
    >>> grids = sx.window_grids(["window-naive-bayes", "window-c45"], [0, 1], [0, 1])
    >>> results = sx.run(sx.Spec("sample-sounds", grids=grids), progress=False)
    >>> sx.plot.surface(results, "window-c45", "input_context", "output_context")
    <Chart: Window: C4.5: validation loss by input context (IC) and output context (OC)>
    """
    if part not in _PART_NAMES:
        raise InputError(f"The part is {part!r}. Use one of: {', '.join(_PART_NAMES)}.")
    cells = loss_surface(results, learner, x, y, measure)
    across, up = (parameter_field(learner, name, cells) for name in (x, y))
    exact = exact or any(cells[name].dtype.kind not in "iuf" for name in (x, y))
    grid = results.spec.grids[learner]
    if not exact:
        across, up = (replace(each, domain=_numbers(grid[each.name])) for each in (across, up))
    scale = measure_of(results, measure)
    surface = Surface(across, up, loss_field(results, measure, part), reverse=not scale.is_f1)
    scored = f"{_PART_NAMES[part]} {scale.noun}"
    title = f"{theme.learner_style(learner).title}: {scored} by {across.title} and {up.title}"
    caption = "Lighter is better. Blank areas were not measured."
    if exact:
        return Chart(title, scale.with_f1(cells), exact_values(cells, surface), caption)
    return Chart(title, scale.with_f1(cells), contours(cells, surface), f"{caption} {contour_key(cells)}")


def contour_key(cells: pd.DataFrame) -> str:
    star = " The star is validation's choice." if cells["chosen"].any() else ""
    return f"Bands are narrower where more cells lie.{star}"


def _numbers(values: Sequence[Any]) -> list[Any]:
    return sorted(value for value in values if isinstance(value, int | float))


def _grid_lines(frame: pd.DataFrame, field: Field) -> list[Any]:
    """The values along an axis. A surface's `domain` lists each of them, and not only the two ends."""
    if field.domain is not None:
        return list(field.domain)
    found = frame[field.name].drop_duplicates()
    return (found.sort_values() if found.dtype.kind in "iuf" else found).tolist()


def _axis(frame: pd.DataFrame, field: Field) -> dict[str, Any]:
    values = _grid_lines(frame, field)
    channel = replace(field, log=field.log and values[0] > 0, domain=(values[0], values[-1])).number(frame)
    channel["scale"] |= {"nice": False, "padding": 7}
    channel["axis"] |= {"grid": False, "domain": False, "labelSeparation": 3}
    channel["axis"]["labelOverlap"] = "parity" if len(values) > 5 else False
    if len(values) <= 21:
        channel["axis"] |= {"values": values, "tickCount": len(values), "format": ",~g"}
    if field.styles:
        channel["axis"] |= field.labels(frame) | {"values": values}
    return channel


def _polygon_rows(
    polygons: list[tuple[int, Array]], surface: Surface, names: Array, panel: Any
) -> list[pd.DataFrame]:
    if not polygons:
        return []
    bands, paths = zip(*polygons, strict=True)
    shapes = np.repeat(np.arange(len(paths)), [len(path) for path in paths])
    points = np.concatenate(paths)
    columns = {surface.x.name: points[:, 0], surface.y.name: points[:, 1], "_order": np.arange(len(points))}
    columns |= {"_shape": shapes, "_band": names[np.array(bands)[shapes]]}
    return [pd.DataFrame(columns | ({surface.by.name: panel} if surface.by else {}))]
