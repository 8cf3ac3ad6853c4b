"""Vega-Lite specs as files, with no browser and no network."""

import base64
import html
import json
import re
import textwrap
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from numbers import Real
from typing import Any

import altair as alt
import vl_convert

from seqexplore.charts.toolkit import stepper
from seqexplore.charts.toolkit.converter import convert
from seqexplore.charts.toolkit.fonts import font_list, lacking
from seqexplore.charts.toolkit.layout import SIZES, Size, VegaLite, fit
from seqexplore.core.errors import DrawingError, InputError

PRINT_PPI = 300
INCHES = (1.5, 40.0)  # the least and the most, across or down

ChartSize = str | float | tuple[float, float]  # a name, a width in inches, or a width and a height

_VERSION = ".".join(alt.SCHEMA_VERSION.removeprefix("v").split(".")[:2])
_VEGA_LITE = _VERSION if _VERSION in vl_convert.get_vegalite_versions() else None
_DIMENSIONS = re.compile(r'width="([\d.]+)" height="([\d.]+)"')
_TEXT = re.compile(r"<text\b[^>]*(?<!/)>.*?</text>", re.DOTALL)
_NOT_XML = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n\r"}
_NOT_XML |= dict.fromkeys([*range(0xD800, 0xE000), 0xFFFE, 0xFFFF], 0xFFFD)
_ESCAPE = re.compile(r"\\(u00[01][0-9a-f]|[bf\\])")

_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}</title><link rel="icon" href="data:,">
<style>body {{ font-family: {font}; color: #111; background: #fff; max-width: {width}px; margin: 2em auto; }}
h1 {{ font-size: 1.2em; }} svg {{ max-width: 100%; height: auto; }}{controls}</style></head>
<body><h1>{title}</h1><div id="chart"></div><p>{caption}</p>
<script>{library}</script>
<script>vegaEmbed("#chart", {spec}, {{mode: "vega-lite", renderer: "svg", actions: false}});</script>
</body></html>
"""


def to_picture(spec: VegaLite, title: str, wanted: ChartSize, format: str) -> bytes:
    """An "svg", "pdf" or "png" on white. It has the inches that were given, or at most a named size's."""
    size, tall = _size(wanted)
    svg = _fitted(spec, title, size, tall)[1]
    if format != "svg" and (problem := lacking(_font(spec))):  # an SVG finds its fonts where it is shown
        warnings.warn(problem, stacklevel=1)
    if not isinstance(wanted, str):
        svg = _framed(svg, size.width, tall)
    width, height = _dimensions(svg)
    inches = (size.width if width > 0.97 * size.width else width) / size.per_inch

    def measured(per_inch: float, unit: str = "") -> str:
        across, down = inches * per_inch, inches * per_inch * height / width
        return _DIMENSIONS.sub(f'width="{across:.6g}{unit}" height="{down:.6g}{unit}"', svg, count=1)

    if format == "svg":
        return measured(1, "in").encode()
    # vl-convert reads a pixel as a point, of which 72 make an inch.
    if format == "pdf":
        return _pdf(measured(72))
    return convert("svg_to_png", measured(72), ppi=PRINT_PPI)


def to_html(spec: VegaLite, title: str, caption: str, wanted: ChartSize) -> str:
    """A page with tooltips that carries its own copy of Vega."""
    size, tall = _size(wanted)
    return _PAGE.format(
        title=html.escape(title),
        caption=html.escape(caption),
        font=font_list(_font(spec)),
        width=size.width,
        controls=stepper.STYLE,
        library=library(),
        spec=json.dumps(_fitted(spec, "", size, tall)[0]).replace("<", "\\u003c"),  # a label may be </script>
    )


@cache
def library() -> str:
    """Vega, Vega-Lite and vega-embed as one script."""
    return convert("javascript_bundle", vl_version=_VEGA_LITE).decode()


def _pdf(svg: str) -> bytes:
    """A font of bitmaps, as for colour emoji, cannot be embedded. Texts that need one go in as a picture."""
    try:
        return convert("svg_to_pdf", svg)
    except DrawingError:
        awkward = {text for text in set(_TEXT.findall(svg)) if not text.isascii() and not _embeds(text)}
        if not awkward:
            raise

    def replaced(change: Callable[[str], str]) -> str:
        return _TEXT.sub(lambda found: change(found[0]) if found[0] in awkward else found[0], svg)

    alone = replaced(lambda text: f'<g visibility="visible">{text}</g>')
    picture = convert("svg_to_png", alone.replace("<svg ", '<svg visibility="hidden" ', 1), ppi=PRINT_PPI)
    address = f"data:image/png;base64,{base64.b64encode(picture).decode()}"
    overlay = f'<image width="100%" height="100%" preserveAspectRatio="none" href="{address}"/></svg>'
    return convert("svg_to_pdf", replaced(lambda _: "").removesuffix("</svg>") + overlay)


def _embeds(text: str) -> bool:
    try:
        convert("svg_to_pdf", f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{text}</svg>')
    except DrawingError:
        return False
    return True


def _size(wanted: ChartSize) -> tuple[Size, float | None]:
    """The size, and the height in its pixels if one is wanted."""
    if isinstance(wanted, str) and wanted in SIZES:
        return SIZES[wanted], None
    inches: Any = wanted if isinstance(wanted, tuple | list) and len(wanted) == 2 else [wanted]
    if not all(isinstance(each, Real) and INCHES[0] <= float(each) <= INCHES[1] for each in inches):
        raise InputError(
            f"There is no chart size {wanted!r}. Use one of: {', '.join(SIZES)}; or a width, "
            f"or (width, height), in inches from {INCHES[0]:g} to {INCHES[1]:g}."
        )
    across = float(inches[0])
    like = SIZES["column" if across < 5 else "page"]
    per_inch = min(like.per_inch, SIZES["page"].width / across)  # past a page's width, the text grows too
    size = replace(like, width=across * per_inch, per_inch=per_inch)
    return size, float(inches[1]) * per_inch if len(inches) == 2 else None


def _fitted(spec: VegaLite, title: str, size: Size, tall: float | None) -> tuple[VegaLite, str]:
    """The fitted spec and its SVG. Heights are stretched until the whole is about `tall`."""
    fitted = _fitted_across(spec, title, size)
    # The first guess is that nothing but the plot has height. Two drawings then show how much does.
    before, stretch, height = (0.0, 0.0), 1.0, _dimensions(fitted[1])[1]
    for _ in range(3):
        if tall is None or abs(height - tall) < 0.01 * tall or abs(height - before[1]) < 1:
            break
        change = (tall - height) * (stretch - before[0]) / (height - before[1])
        before, stretch = (stretch, height), min(30, max(0.2, stretch + change))
        fitted = _fitted_across(spec, title, replace(size, stretch=stretch))
        height = _dimensions(fitted[1])[1]
    return fitted


def _framed(svg: str, across: float, down: float | None) -> str:
    """The picture in the middle of a white sheet of that shape, shrunk if it does not fit."""
    width, height = _dimensions(svg)
    scale = min(1, across / width, (down or height) / height)
    down = down or height * scale
    left, top = (across - width * scale) / 2, (down - height * scale) / 2
    start, _, drawing = svg.removesuffix("</svg>").partition(">")
    sheet = f'width="{across:g}" height="{down:g}"'
    return (
        f'{start[: start.index(" width=")]} {sheet} viewBox="0 0 {across:g} {down:g}">'
        f'<rect {sheet} fill="white"/>'
        f'<g transform="translate({left:g},{top:g}) scale({scale:g})">{drawing}</g></svg>'
    )


def _fitted_across(spec: VegaLite, title: str, size: Size) -> tuple[VegaLite, str]:
    """Only drawing shows how wide the labels are, so it takes a few tries."""
    slack, best = 0.0, None
    for _ in range(3):
        paper = _on_paper(fit(spec, size, slack), title, size)
        svg = _draw(paper)
        unused = size.width - _dimensions(svg)[0]
        if best is not None and abs(unused) >= abs(best[0]):
            break
        slack, best = slack + unused, (unused, paper, svg)
        if abs(unused) <= 0.01 * size.width:
            break
    assert best is not None
    return best[1:]


def _font(spec: VegaLite) -> str:
    return spec.get("config", {}).get("font", "")


def _on_paper(fitted: VegaLite, title: str, size: Size) -> VegaLite:
    paper = {
        **fitted,
        "background": "white",
        "config": {**fitted["config"], "font": font_list(_font(fitted))},
    }
    if title:
        lines = textwrap.wrap(title, int(size.width / (0.56 * (size.font_size + 2))))
        paper["title"] = {"text": lines, "frame": "bounds", "offset": 10}
    return paper


def _draw(spec: VegaLite) -> str:
    svg = convert("vegalite_to_svg", _printable(spec), vl_version=_VEGA_LITE, allowed_base_urls=[]).decode()
    return svg.replace('="currentColor"', '="#111"')


def _printable(value: Any, key: str = "") -> Any:
    """Replace the characters that XML forbids by signs such as ␁. They would make vl-convert abort."""
    if isinstance(value, dict):
        return {name: _printable(each, name) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(each) for each in value]
    if not isinstance(value, str):
        return value
    if key in ("expr", "labelExpr"):
        value = _ESCAPE.sub(
            lambda found: found[0] if found[1] == "\\" else json.loads(f'"{found[0]}"'), value
        )
    return value.translate(_NOT_XML)


def _dimensions(svg: str) -> tuple[float, float]:
    found = _DIMENSIONS.search(svg)
    assert found is not None
    return float(found[1]), float(found[2])
