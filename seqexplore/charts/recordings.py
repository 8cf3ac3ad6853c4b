"""A long recording as its signals over time, with rows of labels as coloured bands.

It is HTML in which all of a user's text is escaped. The drawings are images, which hold no text.
"""

import base64
import html
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from seqexplore.charts.toolkit import theme
from seqexplore.core.disk.arrays import Array
from seqexplore.data.inputs import Inputs

_LEAST_ITEMS = 30  # fewer fit the page as cells with their values
_MOST_SIGNALS = 6
_MOST_KEYS = 24
_COLUMNS = 1_000  # a longer signal is drawn as its range within each of this many stretches
_NAMED_SHARE = 0.06  # a run of labels at least this wide has its name written on it
_HUES = [hue for hue in theme.PALETTE if hue != theme.VERMILION]  # that one marks mistakes

_STYLE = f"""<style>
.sx-recording {{align-items: center; display: grid; font-size: 0.875rem; gap: 3px 10px; line-height: 1.2;
grid-template-columns: 11em minmax(0, 1fr); margin-bottom: 0.8rem}}
.sx-recording .title {{opacity: 0.75; overflow-wrap: anywhere}}
.sx-recording small {{display: block; font-size: 0.75rem}}
.sx-recording img {{display: block; height: 22px; max-width: none; object-fit: fill; width: 100%}}
.sx-recording .signal img {{background: {theme.MUTED}18; height: 44px}}
.sx-recording .mistakes img {{height: 5px; margin-top: 2px}}
.sx-recording .band {{position: relative}}
.sx-recording .band span {{line-height: 22px; overflow: hidden; position: absolute; text-align: center;
text-overflow: ellipsis; top: 0; white-space: nowrap}}
.sx-recording .axis {{display: flex; font-size: 0.75rem; justify-content: space-between; opacity: 0.75}}
.sx-recording .key {{display: flex; flex-wrap: wrap; gap: 2px 14px}}
.sx-recording i {{border-radius: 2px; display: inline-block; height: 0.8em; margin-right: 4px; width: 1.2em}}
</style>"""


class Recording(list[Any]):
    """A sequence's items, together with the numbers that are drawn in their place."""

    def __init__(self, items: Iterable[Any], inputs: Inputs) -> None:
        super().__init__(items)
        self.inputs = inputs


class _Run(NamedTuple):
    value: Any
    start: int
    length: int


def is_recording(inputs: Inputs) -> bool:
    return inputs.numbers is not None and inputs.text is None and inputs.n_items >= _LEAST_ITEMS


def recording_html(
    inputs: Inputs,
    truth: Sequence[Any] | None,
    predictions: Mapping[str, Sequence[Any]],
    labels: Sequence[Any] = (),
) -> str:
    """`labels` are those of the whole corpus, so that each has one colour in all its recordings."""
    assert inputs.numbers is not None
    n_items, n_signals = inputs.numbers.shape
    names = inputs.number_names or [f"Signal {place + 1}" for place in range(n_signals)]
    rows = [_signal(name, inputs.numbers[:, place]) for place, name in enumerate(names[:_MOST_SIGNALS])]
    right = None if truth is None else list(map(str, truth))
    answers = {title: list(map(str, answer)) for title, answer in predictions.items()}
    shown = sorted(set(right or ()).union(*answers.values()))
    order = dict.fromkeys([*sorted(map(str, labels)), *shown])
    colours = {label: _colour(place) for place, label in enumerate(order)}
    if right is not None:
        rows.append(_row("True label", "", _band(right, colours)))
    for title, answer in answers.items():
        note = strip = ""
        if right is not None:
            wrong = [given != true for given, true in zip(answer, right, strict=True)]
            note = f"{sum(wrong):,} of {n_items:,} wrong"
            strip = f'<div class="mistakes">{_strip(wrong, {True: theme.VERMILION}, "mistakes")}</div>'
        rows.append(_row(title, note, _band(answer, colours) + strip))
    rows.append(_row("", "", f'<div class="axis"><span>Item 1</span><span>{n_items:,}</span></div>'))
    keys = [f'<i style="background: {colours[label]}"></i>{html.escape(label)}' for label in shown]
    keys[_MOST_KEYS:] = [f"and {len(keys) - _MOST_KEYS:,} more"] * (len(keys) > _MOST_KEYS)
    if right is not None and answers:
        keys.append(f'<i style="background: {theme.VERMILION}; height: 5px"></i>mistake')
    if n_signals > _MOST_SIGNALS:
        keys.append(f"The first {_MOST_SIGNALS} of {n_signals:,} signals.")
    rows.append(_row("", "", f'<div class="key">{"".join(f"<span>{key}</span>" for key in keys)}</div>'))
    return f'{_STYLE}<div class="sx-recording">{"".join(rows)}</div>'


def _colour(place: int) -> str:
    """See-through, so that the page's own text can be read on it in a light or a dark theme."""
    turn, hue = divmod(place, len(_HUES))
    return _HUES[hue] + ("88", "38", "cc")[turn % 3]


def _row(title: str, note: str, drawing: str) -> str:
    return f'<div class="title">{html.escape(title)}<small>{note}</small></div><div>{drawing}</div>'


def _signal(name: str, values: Array) -> str:
    if np.isnan(values).all():
        return _row(name, "no values", "")
    low, high = np.nanmin(values), np.nanmax(values)
    heights = 95 - 90 * (values - low) / (high - low) if high > low else values * 0 + 50
    starts = np.unique(np.arange(_COLUMNS) * len(values) // _COLUMNS)
    middles = (starts + np.append(starts[1:], len(values))) / 2
    # The extremes of each stretch keep a spike that an average would hide.
    tops, bottoms = np.fmin.reduceat(heights, starts), np.fmax.reduceat(heights, starts)
    moves = np.where(np.isnan(np.append(np.nan, tops[:-1])), "M", "L")  # a gap lifts the pen
    path = "".join(
        f"{move}{middle:.1f} {top:.0f}V{bottom:.0f}"
        for move, middle, top, bottom in zip(moves, middles, tops, bottoms, strict=True)
        if not np.isnan(top)
    )
    line = (
        f'<path d="{path}" fill="none" stroke="{theme.MUTED}" stroke-width="1.4" stroke-linecap="round" '
        'stroke-linejoin="round" vector-effect="non-scaling-stroke"/>'
    )
    drawing = f'<div class="signal">{_image(line, len(values), "signal")}</div>'
    return _row(name, f"{low:.4g} to {high:.4g}".replace("-", "−"), drawing)


def _band(labels: list[str], colours: Mapping[str, str]) -> str:
    names = "".join(
        f'<span style="left: {run.start / len(labels):.2%}; width: {run.length / len(labels):.2%}" '
        f'title="{html.escape(run.value)}: items {run.start + 1:,} to {run.start + run.length:,}">'
        f"{html.escape(run.value)}</span>"
        for run in _runs(labels)
        if run.length >= _NAMED_SHARE * len(labels)
    )
    return f'<div class="band">{_strip(labels, colours, "labels")}{names}</div>'


def _strip(values: Sequence[Any], colours: Mapping[Any, str], description: str) -> str:
    """A block for each run of a value that has a colour."""
    blocks: dict[str, list[str]] = {}
    for value, start, length in _runs(values):
        if value in colours:
            blocks.setdefault(colours[value], []).append(f"M{start} 0h{length}v100h-{length}z")
    shapes = "".join(f'<path d="{"".join(each)}" fill="{colour}"/>' for colour, each in blocks.items())
    return _image(shapes, len(values), description)


def _runs(values: Sequence[Any]) -> list[_Run]:
    runs, start = [], 0
    for value, equal in groupby(values):
        runs.append(_Run(value, start, len(list(equal))))
        start += runs[-1].length
    return runs


def _image(shapes: str, n_items: int, description: str) -> str:
    """An image, since the app strips drawings that stand in the HTML itself."""
    drawing = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {n_items} 100" preserveAspectRatio="none">'
        f"{shapes}</svg>"
    )
    encoded = base64.b64encode(drawing.encode()).decode()
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{encoded}">'
