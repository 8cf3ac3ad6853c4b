"""Markers as SVG paths in a box from -1 to 1, so that a legend can draw one on its line's dashes."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import cycle

Outline = list[tuple[float, float]]

_PIXELS = 5  # in one unit of a legend's symbol
_REACH = 3.2  # of the legend's line on each side of its marker


def _around(radii: Sequence[float], degrees: float = 0) -> Outline:
    """Corners at equal angles, clockwise from the top."""
    angles = [math.radians(degrees + 360 * place / len(radii)) for place in range(len(radii))]
    return [(r * math.sin(angle), -r * math.cos(angle)) for r, angle in zip(radii, angles, strict=True)]


def _plus(degrees: float) -> Outline:
    arm = [(-0.38, -1.2), (0.38, -1.2), (0.38, -0.38)]
    angles = [math.radians(degrees + 90 * quarter) for quarter in range(4)]
    return [
        (x * math.cos(a) - y * math.sin(a), x * math.sin(a) + y * math.cos(a)) for a in angles for x, y in arm
    ]


_OUTLINES: dict[str, Outline] = {
    "circle": _around([1] * 20),
    "square": _around([1.25] * 4, 45),
    "diamond": _around([1.25] * 4),
    "up": _around([1.35] * 3),
    "right": _around([1.35] * 3, 90),
    "down": _around([1.35] * 3, 180),
    "left": _around([1.35] * 3, 270),
    "plus": _plus(0),
    "cross": _plus(45),
    "bow": _around([0.25, 1.3, 1.15, 1.3] * 2),
    "star": _around([1.5, 0.65] * 5),
}


def _path(outlines: list[Outline]) -> str:
    return "".join("M" + "L".join(f"{x:.2f},{y:.2f}" for x, y in outline) + "Z" for outline in outlines)


@cache
def marker_path(marker: str) -> str:
    outline = _OUTLINES[marker.removeprefix("hollow-")]
    if not marker.startswith("hollow-"):
        return _path([outline])
    # An outline drawn the other way round cuts a hole.
    return _path([[(1.2 * x, 1.2 * y) for x, y in outline], [(0.65 * x, 0.65 * y) for x, y in outline[::-1]]])


@cache
def legend_symbol(marker: str, dash: tuple[int, ...]) -> str:
    """The marker, with a stretch of its line on each side unless `dash` is empty."""
    strokes: list[Outline] = []
    start = 0.8
    for place, length in enumerate(cycle(dash if dash[1:] != (0,) else (99,))):
        end = min(start + length / _PIXELS, _REACH)
        if start >= _REACH:
            break
        if place % 2 == 0:
            strokes += [[(a, -0.2), (b, -0.2), (b, 0.2), (a, 0.2)] for a, b in [(start, end), (-end, -start)]]
        start = end
    return _path(strokes) + marker_path(marker)
