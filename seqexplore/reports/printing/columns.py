"""Fits a table's columns to a line: long cells wrap, and columns that still do not fit go on below.

Widths are in ems, and are estimated from above, so that what fits here also fits on paper.
"""

import unicodedata
from collections.abc import Callable, Iterator, Sequence

Cells = Sequence[Sequence[str]]  # the header, then the rows
Width = Callable[[str], float]

LONGEST_WORD = 10.0  # a longer one may be broken
_NARROWEST_TEXT = 5.5

# By the letters of Computer Modern, LaTeX's usual font. Most others are narrower.
_CLASSES = {
    0.28: "il[]|'",
    0.4: " .,:;!fjrst()I-",
    0.5: "0123456789acegoz/*$",
    0.56: "bdhknpquvxyJS?_",
    0.79: "wABCDEFGHKLNOPQRTUVXYZ&+=<>@",
    0.92: "mM%#",
}
_WIDTHS = {sign: width for width, signs in _CLASSES.items() for sign in signs}


def text_width(text: str) -> float:
    letters = (sign for sign in unicodedata.normalize("NFD", text) if not unicodedata.combining(sign))
    return sum(_WIDTHS.get(sign, 1.05) for sign in letters)


def full_widths(cells: Cells, width: Width) -> list[float]:
    """Of each column, if nothing wraps."""
    return [max(map(width, set(column))) for column in zip(*cells, strict=True)]


def blocks(cells: Cells, line: float, gap: float, width: Width = text_width) -> list[dict[int, float]]:
    """The columns of each block, by their places, with their widths. Every block repeats the first column."""
    full = full_widths(cells, width)
    least = [_least_width(column, width) for column in zip(*cells, strict=True)]
    groups = [[0] if full else []]
    for place in range(1, len(full)):
        if sum(least[each] + gap for each in groups[-1]) + least[place] > line:
            groups.append([0])
        groups[-1].append(place)
    found = []
    for group in groups:
        spare = line - gap * (len(group) - 1) - sum(least[each] for each in group)
        wanted = sum(full[each] - least[each] for each in group)
        kept_back = 1 - spare / wanted if wanted > spare else 0
        found.append({each: full[each] - kept_back * (full[each] - least[each]) for each in group})
    return found


def _least_width(column: Sequence[str], width: Width) -> float:
    words = {word for cell in column for word in cell.split(" ")}
    widest_cell = max(map(width, set(column[1:])), default=0)
    return max(min(LONGEST_WORD, max(map(width, words))), min(_NARROWEST_TEXT, widest_cell))


def pieces(word: str, room: float, width: Width = text_width) -> Iterator[str]:
    """A word, cut wherever it is wider than `room`."""
    start, used = 0, 0.0
    if width(word) > room:
        for place, sign in enumerate(word):
            used += width(sign)
            if used > room and place > start:
                yield word[start:place]
                start, used = place, width(sign)
    yield word[start:]


def wrapped(text: str, room: float, width: Width) -> list[str]:
    """The lines of a text. All but the last end in a space, unless they end inside a word."""
    lines, used = [""], 0.0
    for word in text.split(" "):
        for piece in pieces(word, room + 1e-9, width):
            if lines[-1] and used + width(piece) > room + 1e-9:
                lines.append("")
                used = 0.0
            lines[-1] += piece
            used += width(piece)
        lines[-1] += " "
        used += width(" ")
    return [*lines[:-1], lines[-1].removesuffix(" ")]
