"""Fits a Vega-Lite spec to a width.

Vega-Lite fits only a single view; panels must each be given their share. A view that names its own
width keeps it, and the whole picture is scaled down if that makes it too wide.
"""

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from seqexplore.charts.toolkit import theme

VegaLite = dict[str, Any]

_CONCATS = ("hconcat", "vconcat", "concat")
_FACET_CHANNELS = ("facet", "row", "column")
_USUAL_HEIGHT = 300
_LEAST_SHRUNK = 0.75  # of a label, before every other one moves to a second row


@dataclass(frozen=True)
class Size:
    """Lengths are in pixels, of which `per_inch` make an inch on paper."""

    width: float
    height: float  # of the plotting area
    font_size: float
    per_inch: float = 100
    stacked: float = 0.65  # the share of the height that each of several rows of panels takes
    stretch: float = 1  # of every height, rows of categories included


SIZES = {
    "column": Size(340, 200, 11),  # 3.4 inches, with 8-point text
    "page": Size(700, 300, 12),
    "slide": Size(960, 360, 16, per_inch=72, stacked=0.43),  # 13.33 inches, with 16-point text
}
SCREEN = Size(820, _USUAL_HEIGHT, 13)
PHONE = Size(350, 240, 12)


def is_single(spec: VegaLite) -> bool:
    """Whether the spec is one view of free width, which Vega-Lite can fit by itself."""
    return not _is_faceted(spec) and not any(key in spec for key in _CONCATS) and _own_width(spec) is None


def fit(spec: VegaLite, size: Size, slack: float = 0) -> VegaLite:
    """A themed copy that is about `size.width` wide. `slack` is what an earlier try left unused."""
    fitted = copy.deepcopy({key: value for key, value in spec.items() if key != "datasets"})
    fitted["datasets"] = spec.get("datasets", {})
    # On paper too Vega-Lite could fit a single view, but it then clips labels that stick out.
    follows_width = size is SCREEN and is_single(fitted)
    gradient = 6 * size.font_size if any(_is_at_side(each, size) for each in _legend_channels(fitted)) else 0
    _Fitter(size, fitted, slack).fit(fitted, size.width - gradient - 10)
    if follows_width:
        del fitted["width"]
        fitted["autosize"] = {"type": "fit-x", "contains": "padding"}
    else:
        fitted["autosize"] = {"type": "pad"}
    _place_legends(fitted, size, follows_width)
    own = fitted.get("config", {})
    fitted["config"] = own | {
        key: value | own.get(key, {}) for key, value in theme.config(size.font_size).items()
    }
    return fitted


@dataclass(frozen=True)
class _Fitter:
    size: Size
    whole: VegaLite
    slack: float

    @property
    def axis_room(self) -> float:
        return 4.5 * self.size.font_size

    def fit(self, view: VegaLite, width: float) -> None:
        if _is_faceted(view):
            self._fit_facets(view, width)
        elif kind := next((key for key in _CONCATS if key in view), None):
            self._fit_concatenation(view, kind, width)
        else:
            self._fit_view(view, width - self._left_room(view) + self.slack)

    def _across(self, wanted: int, width: float, each: float | None = None) -> int:
        """How many panels go side by side, with rows as even as they can be."""
        # Many panels in a narrow figure may be narrower, or their rows would not fit on a page.
        least = 14 if wanted > 3 and width < 400 else 17.5  # a panel's width, in font sizes
        most = max(1, int(width // (each or least * self.size.font_size)))
        return math.ceil(wanted / math.ceil(wanted / most))

    def _fit_concatenation(self, view: VegaLite, kind: str, width: float) -> None:
        panels = view[kind]
        across = 1 if kind == "vconcat" else view.get("columns", len(panels))
        if all(_own_width(panel) is None for panel in panels):
            across = self._across(across, width)
        if kind != "vconcat" and (kind == "concat" or across < len(panels)):
            view |= {"concat": view.pop(kind), "columns": across}
        for panel in panels:
            replace(self, slack=self.slack / across).fit(panel, (width - 20 * (across - 1)) / across)

    def _fit_facets(self, view: VegaLite, width: float) -> None:
        panel = view.get("spec", view)
        facets = view.get("facet") or view["encoding"]
        wrapped = facets if "field" in facets else facets.get("facet")
        count = self._count(wrapped or facets.get("column"))
        across = count
        if wrapped:
            holder = view if "facet" in view else wrapped
            across = min(holder.get("columns", count), count)
            own = _own_width(panel)
            if isinstance(own, dict):
                own = own["step"] * self._count(panel.get("encoding", {}).get("x"))
            across = holder["columns"] = self._across(across, width, own and own + 20)
        if self.size is PHONE and wrapped and across == 1:  # the lowest panel's axis is a screen away
            view.setdefault("resolve", {}).setdefault("axis", {})["x"] = "independent"
        own_axes = view.get("resolve", {}).get("scale", {}).get("y") == "independent"
        taken = self._left_room(panel) * (across if own_axes else 1) + 20 * (across - 1)
        taken += 2.5 * self.size.font_size * ("row" in facets)
        several_rows = across < count or "row" in facets
        self._fit_view(
            panel, (width - taken + self.slack) / across, self.size.stacked if several_rows else 0.85
        )

    def _fit_view(self, view: VegaLite, width: float, share: float = 1) -> None:
        if _own_width(view) is not None:
            return
        layers = list(_layers(view))
        height = next((layer["height"] for layer in layers if "height" in layer), _USUAL_HEIGHT * share)
        for layer in layers:
            layer.pop("height", None)
        if isinstance(height, dict):
            step = height["step"] * self.size.font_size / SCREEN.font_size
            height = {**height, "step": max(step * self.size.stretch, min(step, self.size.font_size))}
        else:
            height = round(height * self.size.stretch * self.size.height / _USUAL_HEIGHT)
        view |= {"width": max(40, math.floor(width)), "height": height}
        for layer in layers:
            x = layer.get("encoding", {}).get("x", {})
            if x.get("type") in ("nominal", "ordinal") and x.get("axis", {}) is not None:
                self._arrange_labels(x, view["width"])

    def _arrange_labels(self, x: VegaLite, width: float) -> None:
        """Give each category's label room: slant it, stand it on end, shrink it, and last, use two rows."""
        axis, font = x.get("axis", {}), self.size.font_size
        if "values" in axis or axis.get("labelOverlap"):
            return
        domain = (x.get("scale") or {}).get("domain")
        values = domain if isinstance(domain, list) else self._values(x)
        lengths = sorted(len(str(each)) for each in theme.answers_of(axis.get("labelExpr", "")) or values)
        room = width / max(1, len(values))
        angle = axis.get("labelAngle", -90)
        if angle == 0:
            # Two neighbours each need half their length, and a letter is about 0.6 as wide as it is high.
            if sum(lengths[-2:]) * 0.3 * font <= room:
                return
            angle = axis["labelAngle"] = -35
        if not isinstance(angle, int | float) or room * abs(math.sin(math.radians(angle))) >= font:
            return
        x["axis"] = axis = axis | {"labelAngle": -90}
        if room >= _LEAST_SHRUNK * font:
            axis["labelFontSize"] = min(font, room)
            return
        axis["labelFontSize"] = font = min(font, 1.6 * room)  # a tick passes between two labels
        second_row = f"round(datum.index * {len(values) - 1}) % 2"
        axis["tickSize"] = {"expr": f"3 + {second_row} * {0.75 * font * min(15, lengths[-1]):.0f}"}
        axis |= {"ticks": True, "tickWidth": 0.5}

    def _left_room(self, view: VegaLite) -> float:
        """An estimate of what the vertical axis takes."""
        for layer in _layers(view):
            y = layer.get("encoding", {}).get("y", {})
            if y.get("type") in ("nominal", "ordinal") and y.get("axis", True):
                longest = max((len(str(value)) for value in self._values(y)), default=0)
                return self.size.font_size * (2.5 + min(15, 0.6 * longest))
        return self.axis_room

    def _count(self, channel: VegaLite | None) -> int:
        return max(1, len(self._values(channel))) if channel else 1

    def _values(self, channel: VegaLite) -> set[Any]:
        return _values(self.whole, channel.get("field"))


def _values(whole: VegaLite, field: str | None) -> set[Any]:
    return {row[field] for rows in whole["datasets"].values() for row in rows if field in row}


def _is_faceted(view: VegaLite) -> bool:
    return "facet" in view or any(channel in view.get("encoding", {}) for channel in _FACET_CHANNELS)


def _layers(view: VegaLite) -> Iterator[VegaLite]:
    yield view
    for layer in view.get("layer", []):
        yield from _layers(layer)


def _own_width(view: VegaLite) -> Any:
    return next((layer["width"] for layer in _layers(view) if "width" in layer), None)


def _legend_channels(view: VegaLite) -> Iterator[VegaLite]:
    for name, channel in view.get("encoding", {}).items():
        has_legend = name in ("color", "fill", "stroke", "shape", "strokeDash", "size", "opacity")
        if has_legend and "field" in channel and channel.get("legend", True) is not None:
            yield channel
    for key in ("layer", *_CONCATS):
        for child in view.get(key, []):
            yield from _legend_channels(child)
    if "spec" in view:
        yield from _legend_channels(view["spec"])


def _is_gradient(channel: VegaLite) -> bool:
    return channel.get("type") == "quantitative"


def _is_at_side(channel: VegaLite, size: Size) -> bool:
    """A colour scale is, and so is a legend that asks to be vertical, wherever there is room."""
    asks = (channel.get("legend") or {}).get("direction") == "vertical"
    return (asks or _is_gradient(channel)) and size.width > 40 * size.font_size


def _place_legends(whole: VegaLite, size: Size, follows_width: bool) -> None:
    """Lists of series go underneath, in as many columns as fit; colour scales only in a narrow figure.

    A phone's panels are taller than its screen, so their legend comes first.
    """
    for channel in _legend_channels(whole):
        legend = channel.setdefault("legend", {})
        if _is_gradient(channel):
            below = {"orient": "bottom", "direction": "horizontal", "offset": 10}
            channel["legend"] = ({"titleOrient": "right"} if _is_at_side(channel, size) else below) | legend
        elif "orient" not in legend and not _is_at_side(channel, size):
            entry = size.font_size * 0.48 * _longest_label(whole, channel) + 28 + legend.get("labelOffset", 0)
            columns: Any = max(1, int((size.width - 2 * size.font_size) // entry))
            if follows_width:
                columns = {"expr": f"max(1, floor((containerSize()[0] - 50) / {entry:.0f}))"}
            side = "top" if size is PHONE and _is_faceted(whole) else "bottom"
            legend |= {"orient": side, "direction": "horizontal", "columns": columns, "offset": 10}


def _longest_label(whole: VegaLite, channel: VegaLite) -> int:
    values = (channel.get("scale") or {}).get("domain") or _values(whole, channel["field"])
    labels = theme.answers_of(channel["legend"].get("labelExpr", "")) or values
    return min(42, max((len(str(label)) for label in labels), default=8))
