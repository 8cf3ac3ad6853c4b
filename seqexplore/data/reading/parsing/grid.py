"""Rows of cells, from text or a spreadsheet, into a table: titles, the header and ragged rows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from seqexplore.core.wording import counted, listed, shown
from seqexplore.data.reading import names
from seqexplore.data.reading.notes import CHOSEN, ReadingNotes
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.parsing.cell_lists import spread_lists
from seqexplore.data.reading.parsing.separators import usual_width
from seqexplore.data.reading.raw_table import RawTable, Row, distinct_names, tabulate

_NUMBER = re.compile(r"[-+−]?[\d.,]*\d\.?([eE][-+]?\d+)?")
_GUESS = "a guess: none of its cells comes again below"
_RULE = re.compile(r":?-{3,}:?")
_LOOK_AHEAD = 400
_MOST_TITLE_ROWS = 30


def read_grid(
    report: ReadingNotes, rows: Iterable[Row], options: ReadOptions, expect_header: bool
) -> RawTable:
    rest = iter(rows)
    head = list(islice((row for row in rest if row[1]), 1))
    head += islice(rest, _LOOK_AHEAD)
    if report.unit == "row":  # a spreadsheet leaves out the empty cells at the end of a row
        widest = max((len(cells) for _, cells in head), default=0)
        head = [(line, cells and _padded(cells, widest)) for line, cells in head]
    filled = [row for row in head if row[1]]
    if not filled:
        raise report.error(None, "there are no rows of data. Check that this is the right file.")
    at, reason = _find_header([cells for _, cells in filled], options, expect_header)
    report.settings["header"] = at is not None
    if at is None:
        report.decide("header", "none", reason)
        header: list[str] = [""] * usual_width(list(cells) for _, cells in filled)
    else:
        report.decide("header", f"{report.unit} {filled[at][0]}", reason)
        if reason == _GUESS:
            report.note(
                f"{listed(filled[at][1], 4)} are taken for names of columns. "
                "If they are data, turn the header off."
            )
        for line, _ in filled[:at]:
            report.tally(f"Title {report.unit}s above the header skipped", line)
        head = [row for row in head if row[0] > filled[at][0]]
        if head and head[0][1] and all(_RULE.fullmatch(cell) for cell in head[0][1] if cell):
            report.tally("Rules under the header skipped", head.pop(0)[0])
        header = _header_cells(filled[at][1], [cells for _, cells in head if cells])
    least = max(len(_trimmed(header)), 1) if at is not None else usual_width(_trimmed(c) for _, c in filled)
    table = tabulate(report, distinct_names(header), _even(report, chain(head, rest), header, least))
    unused = [
        n for n, own in zip(table.names, header, strict=True) if not own and (table.cells[n] == "").all()
    ]
    table = replace(table, cells=table.cells.drop(columns=unused), named=at is not None)
    return spread_lists(table, options)


def _padded(cells: Sequence[str], width: int) -> list[str]:
    return [*cells, *[""] * width][:width]


def _trimmed(cells: Sequence[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip(" "):
        end -= 1
    return list(cells[:end])


def _header_cells(cells: Sequence[str], below: list[Sequence[str]]) -> list[str]:
    header = [cell.strip() for cell in cells]
    return ["", *header] if _lacks_row_names(header, below) else header


def _lacks_row_names(header: Sequence[str], below: list[Sequence[str]]) -> bool:
    """R writes row names, with no name above them."""
    one_short = all(len(_trimmed(row)) == len(header) + 1 for row in below)
    return len(below) > 1 and one_short and len({row[0] for row in below}) == len(below)


def _find_header(rows: list[Sequence[str]], options: ReadOptions, expected: bool) -> tuple[int | None, str]:
    """The header's place among the rows, or None, and the reason."""
    if options.header is False:
        return None, CHOSEN
    at = 0 if options.skip is not None else first_full_row(rows)
    if options.header:
        return at, CHOSEN
    if reason := header_evidence(rows[at], rows[at + 1 :]):
        return at, reason
    if any(
        _is_number(cell) or (cell and cell in _column(rows[at + 1 :], i)) for i, cell in enumerate(rows[at])
    ):
        return None, "the first row looks like the others"
    has_tag = rows[at][-1].isupper() and not rows[at][0].isupper()
    if expected and not has_tag and (at == 0 or len(rows) > at + 2):
        return at, _GUESS
    return None, "the first row holds no names of columns"


def first_full_row(rows: list[Sequence[str]]) -> int:
    """The first row that is not a title. A title fills fewer cells than the header and the data."""
    counts = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = usual_width([""] * count for count in counts[len(counts) // 2 :])
    width = usual_width(list(row) for row in rows[len(rows) // 2 :])
    top = range(min(len(rows), _MOST_TITLE_ROWS))
    full = [at for at in top if counts[at] >= max(usual - 1, min(usual, 2)) and len(rows[at]) >= width - 1]
    fitting = [at for at in full if len(_trimmed(rows[at])) <= width] or full or [0]
    best = max(fitting[:10], key=lambda at: names.count_known(rows[at]))
    known = names.count_known(rows[best])
    is_widest = all(counts[at] < counts[best] for at in fitting if at < best)
    if known > 1 and (is_widest or known > counts[best] / 2):
        return best
    below = rows[fitting[0] + 1 :]
    if _lacks_row_names(rows[fitting[0]], below) and all(row[0].isdecimal() for row in below):
        return fitting[0]
    return next((at for at in fitting[:4] if counts[at] >= usual), fitting[0])


def header_evidence(first: Sequence[str], below: list[Sequence[str]]) -> str | None:
    """Why a row must be a header, if it must."""
    below = [row for row in below if row != first]
    fresh = [(place, cell) for place, cell in enumerate(first) if cell not in _column(below, place)]
    known = names.count_known(cell for _, cell in fresh)
    # A last cell "label" or "tag" is enough alone, since the other names may be in another language.
    names_labels = any(
        names.key(cell) in ("label", "tag") for place, cell in fresh if place == len(first) - 1
    )
    if known > 1 or known == len(first) or names_labels:
        return "it holds names of columns"
    if any(_is_number(cell) for cell in first) and not known:
        return None
    for place, cell in fresh:
        values = [value for value in _column(below, place) if value]
        if cell and not _is_number(cell) and len(values) > 1 and all(map(_is_number, values)):
            return "it has words above columns of numbers"
    return None


def _column(rows: list[Sequence[str]], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row)]


def _is_number(cell: str) -> bool:
    return len(cell) < 40 and bool(_NUMBER.fullmatch(cell))


def _even(report: ReadingNotes, rows: Iterable[Row], header: list[str], least: int) -> Iterator[Row]:
    width, named = len(header), sum(map(bool, header)) > 1
    for line, cells in rows:
        if cells and len(cells) != width:
            if len(_trimmed(cells)) > width or (len(cells) < least and report.unit == "line"):
                raise report.error(
                    line,
                    f"{shown(' '.join(cells))} has {counted(len(cells), 'column')}, where the rest have "
                    f"{width}. Correct or delete that {report.unit}, or choose another separator or quoting.",
                )
            cells = _padded(cells, width)
        if named and cells == header:
            report.tally("Repeats of the header skipped", line)
        else:
            yield line, cells
