"""The font of an exported chart."""

import re
from functools import lru_cache

from seqexplore.charts.toolkit.converter import convert
from seqexplore.core.errors import InputError

FONT = "Liberation Sans, Arial, Helvetica, sans-serif"  # the first comes with vl-convert; all share widths
KINDS = {
    "sans-serif": FONT,
    "serif": "Times New Roman, Liberation Serif, Times, Nimbus Roman, DejaVu Serif",
    "monospace": "Courier New, Liberation Mono, Courier, DejaVu Sans Mono",
}


def font_list(font: str) -> str:
    """One font, a kind, or several with commas, as CSS lists them. The usual one comes last."""
    if not isinstance(font, str):
        raise InputError(f'The font is {font!r}. Give its name, such as "Georgia" or "serif".')
    names = [" ".join(re.sub(r"[^\w.+-]", " ", name).split()) for name in font.split(",")]
    listed = [KINDS.get(name.lower(), f"'{name}'") for name in names if name]
    return ", ".join(dict.fromkeys([*listed, FONT]))


def lacking(font: str) -> str:
    """A sentence if this machine cannot draw in the font, else nothing."""
    fonts = font_list(font)
    if fonts == FONT or "liberation sans" in font.lower() or _sample(fonts) != _sample(FONT):
        return ""
    return (
        f"The font {font!r} is not installed where the chart is drawn, so Liberation Sans takes its place. "
        "Check the name, or install the font and start again."
    )


@lru_cache(64)
def _sample(fonts: str) -> bytes:
    text = f'<text y="30" font-size="30" font-family="{fonts}">Rag 1</text>'
    return convert(
        "svg_to_png", f'<svg xmlns="http://www.w3.org/2000/svg" width="99" height="40">{text}</svg>'
    )
