"""A table as LaTeX that stays on the page, with no package but booktabs.

One that is too wide is set smaller and its cells wrap. What still does not fit goes on in further floats,
which unlike a longtable also work in a paper of two columns.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from seqexplore.reports.printing.columns import Cells, blocks, full_widths, wrapped
from seqexplore.reports.printing.signs import MACROS, escape_latex, latex_width

# The least that the class article has at any of its sizes, in ems and in lines of ordinary text.
_LINE = 32.5
_PAGE = 34
_COLUMN = 21  # of a paper with two. A table that is wider is set smaller, which may be enough
_LONGEST_CAPTION = 16  # lines; a longer one leaves no room for the rows, and goes under the table
_TALLEST_HEADER = 8
_FLOATS_WAITING = 10  # LaTeX can hold back only so many

_Row = list[list[str]]  # the lines of each cell


class _Type(NamedTuple):
    commands: tuple[str, ...]
    scale: float
    gap: float  # between columns, in its own ems
    edge: str  # what stands for the margin outside the outer columns


_ORDINARY = _Type((), 1, 1.2, "")
_SMALL = _Type((r"\footnotesize", r"\setlength{\tabcolsep}{0.45em}"), 0.855, 0.9, "@{}")


def latex_table(cells: Cells, numeric: Sequence[bool], heading: str, caption: str) -> str:
    cells = [[" ".join(cell.split()) for cell in row] for row in cells]
    fits = sum(width + _ORDINARY.gap for width in full_widths(cells, latex_width)) <= _COLUMN
    kind = _ORDINARY if fits else _SMALL
    said = wrapped(" ".join(f"{heading}. {caption}".split()), _LINE - 5, latex_width)  # after "Table 12:"
    said, left_over = said[:_LONGEST_CAPTION], said[_LONGEST_CAPTION:]
    lines: list[str] = []
    top, floats = _caption(said), 0
    for widths in blocks(cells, _LINE / kind.scale, kind.gap, latex_width):
        header, *rows = [[wrapped(row[at], widths[at], latex_width) for at in widths] for row in cells]
        sides = "".join("r" if numeric[at] else "l" for at in widths)
        shares = [width * kind.scale / _LINE for width in widths.values()]
        for part in _parts(header, rows, _PAGE / kind.scale, 1 if floats else len(said) / kind.scale):
            floats += 1
            lines += [r"\begin{table}", r"\centering", top, r"\smallskip", *kind.commands]
            lines += [*_tabular(part, sides, shares, kind.edge), r"\end{table}"]
            lines += [r"\clearpage"] * (floats % _FLOATS_WAITING == 0)
            top = r"\tablename~\thetable{} (continued)\par"
    if left_over:
        lines += ["", rf"{{\raggedright {_joined(left_over)}\par}}"]
    text = "\n".join(lines) + "\n"
    needed = MACROS.values() if any(macro in text for macro in MACROS) else ()
    return "\n".join([r"% Needs \usepackage{booktabs}", *needed, text])


def _caption(lines: list[str]) -> str:
    # The list of tables comes before the macros are defined.
    listed = _joined(lines, macros=False)
    return rf"\caption{'' if listed == _joined(lines) else f'[{{{listed}}}]'}{{{_joined(lines)}}}"


def _joined(lines: list[str], macros: bool = True) -> str:
    """LaTeX breaks the lines again, for the width that it has, and may do so where a long word was cut."""
    ends = ["" if line.endswith(" ") else r"\allowbreak{}" for line in lines[:-1]]
    return "".join(escape_latex(line, macros) + end for line, end in zip(lines, [*ends, ""], strict=True))


def _parts(header: _Row, rows: list[_Row], page: float, caption: float) -> Iterator[list[_Row]]:
    """Rows for one page at a time, each time under the header. Heights are in lines."""
    header, *rest_of_header = _cut(header, _TALLEST_HEADER)
    tallest = int(page - caption - _height(header))
    rows = [piece for row in [*rest_of_header, *rows] for piece in _cut(row, tallest)]
    space = 0.6 * any(_height(row) > 1 for row in rows)
    part, used = [header], caption + _height(header)
    for row in rows:
        if used + _height(row) > page:
            yield part
            part, used = [header], 1 + _height(header)
        part.append(row)
        used += _height(row) + space
    yield part


def _cut(row: _Row, tallest: int) -> list[_Row]:
    return [[cell[at : at + tallest] or [""] for cell in row] for at in range(0, _height(row), tallest)]


def _height(row: _Row) -> int:
    return max(map(len, row), default=1)


def _tabular(rows: list[_Row], sides: str, shares: list[float], edge: str) -> list[str]:
    def written(row: _Row, level: str) -> str:
        cells = []
        for lines, side, share in zip(row, sides, shares, strict=True):
            ragged = r"\raggedleft" if side == "r" else r"\raggedright"
            box = rf"\parbox[{level}]{{{share:.3f}\linewidth}}{{{ragged}\strut {_joined(lines)}\strut}}"
            cells.append(box if len(lines) > 1 else _joined(lines))
        return " & ".join(cells) + r" \\"

    between = "\n\\addlinespace\n" if any(_height(row) > 1 for row in rows[1:]) else "\n"
    body = between.join(written(row, "t") for row in rows[1:])
    return [
        rf"\begin{{tabular}}{{{edge}{sides or 'l'}{edge}}}",
        *[r"\toprule", written(rows[0], "b"), r"\midrule", body, r"\bottomrule"],
        r"\end{tabular}",
    ]
