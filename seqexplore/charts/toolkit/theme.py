"""One look for every chart: a colour, dash and marker per series, and the common axes."""

import json
import zlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import altair as alt

from seqexplore.charts.toolkit.markers import legend_symbol, marker_path
from seqexplore.learners.looks import (
    BLUE,
    BROWN,
    DASH_DOT,
    DASHED,
    DOTTED,
    GREEN,
    LONG_DASH,
    ORANGE,
    PINK,
    SKY,
    SOLID,
    VERMILION,
    VIOLET,
)
from seqexplore.learners.registry import FAMILIES

# The colour of the surrounding text: dark on paper and on a light page, light on a dark one.
INK = "currentColor"
MUTED = "#858b94"
PALETTE = (BLUE, VERMILION, GREEN, PINK, ORANGE, SKY, BROWN, VIOLET)
SEQUENTIAL = "viridis"  # its lightness rises steadily, so it survives a greyscale printer

_DASHES = (SOLID, DASHED, DOTTED, DASH_DOT, LONG_DASH)
_MARKERS = ("circle", "square", "up", "diamond", "down", "plus", "cross", "right", "left")


class Style(NamedTuple):
    """Dash and marker repeat what the colour says, for readers who cannot see it."""

    title: str
    colour: str
    dash: tuple[int, ...] = SOLID
    marker: str = "circle"


_NOT_LEARNERS = {
    "sle": Style("SLE", INK, SOLID, "star"),
    "bagged-selection": Style("Bagged selection", INK, DASHED, "diamond"),
    "baseline": Style("Most frequent label", MUTED, DOTTED, "left"),
}
_PARTS = {
    "train": Style("Training", MUTED, DOTTED, "up"),
    "validation": Style("Validation", VERMILION, DASHED, "square"),
    "test": Style("Test", BLUE, SOLID, "circle"),
}


def nth_style(place: int, title: str) -> Style:
    """Styles for series that have none of their own. No two of the first 360 are equal."""
    return Style(title, PALETTE[place % 8], _DASHES[place % 5], _MARKERS[place % 9])


def learner_style(name: str) -> Style:
    """A learner's style, the same in every chart and every process."""
    title, look = (FAMILIES[name].title, FAMILIES[name].look) if name in FAMILIES else (name, None)
    if look:
        return Style(title, *look)
    return _NOT_LEARNERS.get(name) or nth_style(zlib.crc32(name.encode()), title)


def styles(column: str, values: Iterable[Any]) -> dict[Any, Style]:
    """A style for each distinct value: fixed in a column named "learner" or "part", else by order."""
    distinct = [value.item() if hasattr(value, "item") else value for value in dict.fromkeys(values)]
    if column == "learner":
        return {name: learner_style(name) for name in distinct}
    known = _PARTS if column == "part" else {}
    return {value: known.get(value) or nth_style(place, str(value)) for place, value in enumerate(distinct)}


def lookup(answers: Mapping[Any, Any], of: str = "datum.value") -> str:
    """A Vega expression that maps values to answers, such as an axis's `labelExpr`."""
    keys, values = (json.dumps(list(each), ensure_ascii=False) for each in (answers, answers.values()))
    # JSON allows these two line ends in a string, and Vega does not.
    return f"{values}[indexof({keys}, {of})]".replace("\u2028", r"\u2028").replace("\u2029", r"\u2029")


def answers_of(expression: str) -> list[Any]:
    """The answers of an expression that `lookup` wrote; none for any other."""
    try:
        return json.loads(expression.rpartition("[indexof(")[0])
    except ValueError:
        return []


def colour(column: str, chosen: Mapping[Any, Style], title: str | None = None, **legend: Any) -> alt.Color:
    """The colour channel alone, for bars and areas."""
    titles = lookup({value: style.title for value, style in chosen.items()})
    # With no series there must be no legend: Vega gives an empty one an infinite size.
    return alt.Color(
        field=column,
        type="nominal",
        scale={"domain": list(chosen), "range": [style.colour for style in chosen.values()]},
        legend={"title": title, "labelExpr": titles, **legend} if chosen else None,
    )


class Channels(NamedTuple):
    """Pass `color` and `strokeDash` to a line's `encode`, and `color` and `shape` to a filled point's."""

    color: alt.Color
    strokeDash: alt.StrokeDashValue
    shape: alt.ShapeValue


def channels(
    column: str, chosen: Mapping[Any, Style], title: str | None = None, *, dashes: bool = True
) -> Channels:
    """Colour, dash and marker under one legend, which shows the dash unless told not to."""

    # Dash and marker are looked up by an expression. If each had a scale, Vega-Lite would merge their
    # legends into the colour's and draw over its symbols.
    def looked_up(answers: Iterable[Any]) -> dict[str, str]:
        return {"expr": lookup(dict(zip(chosen, answers, strict=True)), f"datum[{column!r}]")}

    symbols = {
        value: legend_symbol(style.marker, style.dash if dashes else ()) for value, style in chosen.items()
    }
    legend = {
        "symbolType": {"expr": lookup(symbols)},
        "symbolFillColor": {"expr": lookup({value: style.colour for value, style in chosen.items()})},
        "symbolStrokeWidth": 0,
        "symbolOpacity": 1,
        "symbolSize": 100,
        **({"symbolOffset": 11, "labelOffset": 15} if dashes else {}),
    }
    return Channels(
        colour(column, chosen, title, **legend),
        alt.StrokeDashValue(looked_up(style.dash for style in chosen.values())),
        alt.ShapeValue(looked_up(marker_path(style.marker) for style in chosen.values())),
    )


def percent_axis(title: str, decimals: int = 3) -> dict[str, Any]:
    """An axis or gradient legend that shows fractions as percentages, with the unit in its title."""
    return {"title": f"{title} (%)", "labelExpr": f"format(datum.value * 100, '.{decimals}~f')"}


def config(font_size: float) -> dict[str, Any]:
    """Sizes and marks, with no colour that depends on the background."""
    text = {"labelFontSize": font_size, "titleFontSize": font_size + 1, "titleFontWeight": "normal"}
    inked = {"labelColor": INK, "titleColor": INK}
    rules = {"domainColor": MUTED, "tickColor": MUTED, "gridColor": MUTED, "gridOpacity": 0.22}
    return {
        "axis": {**text, **inked, **rules, "labelLimit": 15 * font_size, "titlePadding": 8},
        "axisX": {"domain": True, "ticks": True, "labelPadding": 3, "grid": False, "labelFlush": False},
        "axisQuantitative": {"tickCount": 6},
        "axisY": {"labelPadding": 4, "labelFlush": False},
        "axisDiscrete": {"labelOverlap": False},  # a category without its label cannot be guessed
        "legend": {**text, **inked, "labelLimit": 22 * font_size, "columnPadding": 14, "rowPadding": 3},
        "header": {**text, **inked, "labelFontSize": font_size + 1, "labelFontWeight": "bold"},
        "title": {"fontSize": font_size + 2, "color": INK, "subtitleColor": INK, "anchor": "start"},
        "view": {"stroke": None},
        "mark": {"color": BLUE},
        "point": {"size": 5 * font_size},
        "rule": {"color": INK},
        "text": {"color": INK, "fontSize": font_size},
        "range": {
            "category": list(PALETTE),
            "heatmap": {"scheme": SEQUENTIAL},
            "ramp": {"scheme": SEQUENTIAL},
        },
    }
