"""The common figures, from tidy frames. Each returns an Altair chart, which can be layered further.

A column named "learner" holds learners' names and one named "part" holds "train", "validation" or
"test": they get their fixed styles and titles. The tooltip has the frame's columns, in a reader's words.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import pandas as pd

from seqexplore.analysis.scoring import Measure
from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.chart import TITLED, records

PICK = "pick"  # the name of a heatmap's selection

_OF_LEARNERS = ("learner", "first", "second")  # the columns that hold learners' names
_UNTOLD = ("sample",)  # a place in a list; the size and the fold say more
_MOST_MARKERS = 30  # on one line
_MOST_LABELLED = 26  # columns of a heatmap


@dataclass(frozen=True)
class Field:
    """A column of the frame, and how an axis or legend shows it."""

    name: str
    title: str = ""
    percent: bool = False  # the column holds fractions
    log: bool = False
    zero: bool = False  # the axis includes zero
    domain: Sequence[Any] | None = None  # the ends of a numeric scale, or the order of categories
    interval: tuple[str, str] | None = None  # the columns of a band's or an error bar's ends
    format: str = ".4~g"  # d3's, for labels and tooltips of what is not a percentage
    styles: Mapping[Any, theme.Style] | None = None  # of a series, in place of the theme's
    measure: Measure | None = None  # of a column of losses, or of their differences

    def shown(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The frame with F1 in place of 1 − F1. The builders call this; a layer made by hand must too."""
        return self.measure.shown_table(frame) if self.measure else frame

    def number(self, frame: pd.DataFrame) -> dict[str, Any]:
        """The arguments of `alt.X` or `alt.Y` for a numeric axis."""
        axis = theme.percent_axis(self.title) if self.percent else {"title": self.title or None}
        scale: dict[str, Any] = (
            {"type": "log", "nice": False, "padding": 10} if self.log else {"zero": self.zero}
        )
        if self.domain is not None:
            scale["domain"] = list(self.domain)
        if self.log and not self.percent:
            axis |= {"format": ",~g", "labelOverlap": "greedy", "labelSeparation": 4}
            axis |= _log_ticks(frame[self.name] if self.domain is None else pd.Series(self.domain))
        elif frame[self.name].dtype.kind in "iu" and not self.percent:
            axis |= {"tickMinStep": 1, "format": ",d"}
        return {"field": self.name, "type": "quantitative", "axis": axis, "scale": scale}

    def category(self, frame: pd.DataFrame, **axis: Any) -> dict[str, Any]:
        """The arguments of `alt.X` or `alt.Y` for categories: numbers rising, anything else as first seen."""
        sort = "ascending" if frame[self.name].dtype.kind in "iuf" else None
        scale = {} if self.domain is None else {"domain": list(self.domain)}
        axis = {"title": self.title or None, **self.labels(frame), **axis}
        return {"field": self.name, "type": "ordinal", "sort": sort, "axis": axis, "scale": scale}

    def labels(self, frame: pd.DataFrame) -> dict[str, str]:
        titles = {value: style.title for value, style in self.styled(frame).items()}
        renamed = any(str(value) != title for value, title in titles.items())
        return {"labelExpr": theme.lookup(titles)} if renamed else {}

    def styled(self, frame: pd.DataFrame) -> Mapping[Any, theme.Style]:
        return self.styles or theme.styles(
            self.name, frame[self.name] if self.domain is None else self.domain
        )

    @property
    def label_format(self) -> str:
        return ".2%" if self.percent else self.format


def _log_ticks(values: pd.Series) -> dict[str, Any]:
    """Round ticks, each labelled. They depend little on the data, so a live chart is seldom rebuilt."""
    span = values.max() / values[values > 0].min() if (values > 0).any() else 1
    steps = (1,) if span > 300 else (1, 2, 5) if span >= 8 else (1, 1.5, 2, 3, 4, 5, 7)
    ticks = [float(f"{step}e{power}") for power in range(-12, 13) for step in steps]
    return {"values": ticks, "tickCount": len(ticks)}


def tooltips(frame: pd.DataFrame, *fields: Field | None) -> list[alt.Tooltip]:
    """Every column, titled and formatted as its field says. Those that start with "_" are left out."""
    known = {field.name: (field.title, field) for field in fields if field}
    for field in (each for each in fields if each and each.interval):
        known |= {end: (word, field) for end, word in zip(field.interval or (), ("from", "to"), strict=True)}
    noun = next((field.measure.noun for field in fields if field and field.measure), "loss")
    tips = []
    for name in (name for name in frame.columns if not name.startswith("_") and name not in _UNTOLD):
        title, field = known.get(name, ("", Field(name, percent=name.endswith(("_loss", "_sd")))))
        shown: dict[str, Any] = {"type": "nominal"}
        if titles := _titles(frame[name], field):
            shown |= {"formatType": TITLED, "format": theme.lookup(titles, f"datum[{name!r}]")}
        elif frame[name].dtype.kind == "f":
            shown = {"type": "quantitative", "format": field.label_format}
        title = title or name.replace("_loss", f" {noun}").replace("_", " ")
        tips.append(alt.Tooltip(field=name, title=title, **shown))
    return tips


def _titles(column: pd.Series, field: Field) -> dict[Any, str]:
    """What a reader calls each value of a column, if that is not the value itself."""
    if column.dtype.kind == "b":
        return {True: "yes", False: "no"}
    kind = "learner" if column.name in _OF_LEARNERS else column.name
    styles = field.styles or (theme.styles(kind, column) if kind in ("learner", "part") else {})
    return {value: style.title for value, style in styles.items()}


def lines(
    frame: pd.DataFrame, x: Field, y: Field, series: Field | None = None, *, marked: str | None = None
) -> alt.LayerChart:
    """A line per series, banded by `y.interval`, with a ring where the column `marked` is true."""
    frame = y.shown(frame)
    numeric = frame[x.name].dtype.kind in "iuf"
    across = alt.X(**x.number(frame)) if numeric else alt.X(**x.category(frame, labelAngle=0))
    base, up = alt.Chart().encode(x=across), alt.Y(**y.number(frame))
    line: dict[str, Any] = {}
    point: dict[str, Any] = {}
    if series:
        color, dash, shape = theme.channels(series.name, series.styled(frame), series.title or None)
        base, line, point = base.encode(color=color), {"strokeDash": dash}, {"shape": shape}
    layers = []
    if y.interval:
        low = alt.Y(**y.number(frame) | {"field": y.interval[0]})
        layers.append(base.mark_area(opacity=0.16).encode(y=low, y2=alt.Y2(field=y.interval[1])))
    crowded = frame[x.name].nunique() > _MOST_MARKERS  # markers are then hidden, but keep their tooltips
    tips = tooltips(frame, x, y, series)
    layers += [
        base.mark_line().encode(y=up, **line),
        base.mark_point(filled=True, opacity=0 if crowded else 1).encode(y=up, tooltip=tips, **point),
    ]
    if marked:
        ring = alt.Chart().mark_point(size=260, color=theme.INK, strokeWidth=1.5, opacity=1, filled=False)
        layers.append(ring.encode(x=across, y=up).transform_filter(f"datum[{marked!r}]"))
    return alt.layer(*layers, data=records(frame))


def bars(
    frame: pd.DataFrame, value: Field, category: Field, series: Field | None = None, *, dots: bool = False
) -> alt.LayerChart:
    """A labelled horizontal bar or dot per row, with `value.interval` as error bars.

    `series` colours the rows, and sets those of one category side by side.
    """
    frame = value.shown(frame)
    number = value.number(frame)
    number["scale"] |= {"padding": 10} if dots else {} if value.log else {"zero": True}
    base = alt.Chart().encode(y=alt.Y(**category.category(frame, ticks=False, grid=dots)))
    grouped = series is not None and frame.groupby(category.name)[series.name].nunique().max() > 1
    if series and grouped:
        base = base.encode(yOffset=alt.YOffset(field=series.name, type="nominal", sort=None))
    mark = base.mark_point(filled=True, opacity=1, size=90) if dots else base.mark_bar()
    mark = mark.encode(x=alt.X(**number, stack=None), tooltip=tooltips(frame, value, category, series))
    layers, ends = [mark], [value.name]
    if painted := series or (category if category.name == "learner" or category.styles else None):
        layers = _painted(mark, painted, frame, legend=painted.name != category.name)
    if value.interval:
        low, high = value.interval
        layers.insert(not dots, base.mark_rule().encode(x=alt.X(**number | {"field": low}), x2=f"{high}:Q"))
        ends.append(high)
    label = base.mark_text(align="left", dx=8 if dots or series else 4).encode(
        x=alt.X(**number | {"field": "_end"}), text="_label:N"
    )
    label = label.transform_calculate(_label=_label(value, 2))
    ended = frame.assign(_end=frame[ends].max(axis=1).clip(lower=None if dots else 0))
    return alt.layer(*layers, label, data=records(ended), height={"step": 17 if grouped else 26})


def _painted(mark: alt.Chart, series: Field, frame: pd.DataFrame, legend: bool) -> list[alt.Chart]:
    color, _, shape = theme.channels(series.name, series.styled(frame), series.title or None, dashes=False)
    if not legend:
        color["legend"] = None
    mark = mark.encode(color=color)
    if mark.mark != "bar":
        return [mark.encode(shape=shape)]
    # A marker on each bar's end ties it to the legend where there is no colour.
    tip = mark.mark_point(filled=True, opacity=1, stroke=theme.INK, strokeWidth=0.8).encode(shape=shape)
    return [mark, tip] if legend else [mark]


def heatmap(
    frame: pd.DataFrame, x: Field, y: Field, value: Field, *, pick: Sequence[str] = (), reverse: bool = False
) -> alt.LayerChart:
    """A labelled cell per row, light where high unless `reverse`. Cells without a value stay blank.

    With `pick`, a click selects a cell, and `show_chart` returns those columns of its row.
    """
    frame = value.shown(frame[frame[value.name].notna()])
    low, high = value.domain or (frame[value.name].min(), frame[value.name].max())
    height = (frame[value.name] - low) / (high - low) if high > low else 0.5
    frame = frame.assign(_light=(1 - height if reverse else height) >= 0.5)
    columns = frame[x.name].unique() if x.domain is None else x.domain
    base = alt.Chart().encode(
        x=alt.X(**x.category(frame, labelAngle=0)),
        y=alt.Y(**y.category(frame, grid=False)),
        tooltip=tooltips(frame, x, y, value),
    )
    scale = {
        "scheme": theme.SEQUENTIAL,
        "reverse": reverse,
        **({"domain": [low, high]} if value.domain else {}),
    }
    legend = theme.percent_axis(value.title, 1) if value.percent else {"title": value.title}
    cells = base.mark_rect().encode(
        fill=alt.Fill(field=value.name, type="quantitative", scale=scale, legend=legend)
    )
    layers = pickable(base, cells, list(pick)) if pick else [cells]
    if len(columns) <= _MOST_LABELLED:
        ink = {"expr": "datum._light ? 'black' : 'white'"}
        label = base.mark_text(color=ink, fontSize={"expr": "min(12, bandwidth('x') / 2.4)"}).encode(
            text="_label:N"
        )
        layers.append(label.transform_calculate(_label=_label(value, 1, unit="")))
    rows = frame[y.name].nunique() if y.domain is None else len(y.domain)
    return alt.layer(*layers, data=records(frame), height={"step": 30 if rows <= 12 else 18})


def pickable(base: alt.Chart, cells: alt.Chart, fields: list[str]) -> list[alt.Chart]:
    """The layers of a matrix whose clicked cell is outlined, and returned by `show_chart`."""
    picked = alt.selection_point(PICK, fields=fields, toggle=False, empty=False)
    outline = base.mark_rect(filled=False, stroke=theme.VERMILION, strokeWidth=3).transform_filter(picked)
    return [cells.add_params(picked).properties(name="cells"), outline]


def panels(figure: Any, frame: pd.DataFrame, by: Field, independent: Sequence[str] = ()) -> alt.FacetChart:
    """A panel of one of the figures above for each value of `by`, wrapped to the width at hand.

    The panels share their scales, except the channels in `independent`, such as "x".
    """
    header = {"title": by.title or None, "labelPadding": 4, **by.labels(frame)}
    facet = alt.Facet(field=by.name, type="nominal", sort=list(by.styled(frame)), header=header)
    return figure.facet(facet).resolve_scale(**dict.fromkeys(independent, "independent"))


def _label(value: Field, decimals: int, unit: str = "%") -> str:
    cell = f"datum[{value.name!r}]"
    text = (
        f"format({cell} * 100, '.{decimals}f') + '{unit}'"
        if value.percent
        else f"format({cell}, {value.format!r})"
    )
    return f"isValid({cell}) ? {text} : ''"
