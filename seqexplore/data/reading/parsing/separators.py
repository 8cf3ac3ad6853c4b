"""Finds what separates the cells of a line and whether quotes protect them, and splits lines.

The csv module cannot do this: it does not say which cells were quoted, so padding could not be
told from spaces that were meant, and its limit on the size of a cell is global.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain, pairwise

from seqexplore.data.reading import names
from seqexplore.data.reading.input_file import BLANKS, split_words
from seqexplore.data.reading.options import SEPARATORS

Splitter = Callable[[str], list[str]]

SPAN_TAG = re.compile(r"[BIESLUM]-.+")  # a tag of BIO or one of its relatives, other than O

_QUOTED = r'"((?:[^"]++|"")*+)"'


class UnclosedQuote(Exception):
    """The line ends inside a quoted cell."""


class StrayQuote(Exception):
    """Text follows the quote that closes a cell."""


def separator_name(separator: str) -> str:
    return next((name for name, each in SEPARATORS.items() if each == separator), separator)


def usual_width(rows: Iterable[list[str]]) -> int:
    """The commonest number of cells; of two as common, the larger."""
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def likely_separator(sample: list[str]) -> str:
    """The one that gives most lines the same number of cells; in a close call, the less ambiguous."""
    lines = [line for line in sample if not line.startswith(("# ", "-DOCSTART-"))] or sample
    if closing := closing_semicolons(lines):
        lines = [line.removesuffix(closing) for line in lines]
    scores = {separator: _evenness(lines, separator) for separator in SEPARATORS.values()}
    best = max(scores.values())
    if best < 0.4 and all(len(split_words(line)) == 1 for line in lines):
        return " "
    return next(separator for separator, score in scores.items() if score > 0.74 * best or not best)


def closing_semicolons(lines: list[str]) -> str:
    """What a logger or a spreadsheet has put at the end of every line of a file with commas."""
    if not all("," in line and ";" not in line.rstrip(";") for line in lines[:2]):
        return ""
    return ";" * min((len(line) - len(line.rstrip(";")) for line in lines), default=0)


def _evenness(lines: list[str], separator: str) -> float:
    rows = [leniently(line[:20_000], separator) for line in lines]
    width = usual_width(row for row in rows if len(row) > 1)
    even = [row for row in rows if len(row) == width]
    has_header = separator != " " and any(names.count_known(row) > 1 for row in rows[:10])
    return len(even) / len(rows) + has_header


def leniently(line: str, separator: str) -> list[str]:
    """A line's cells, for a first look: quotes count where they make sense."""
    try:
        return splitter(separator, quoted=separator != " ")(line)
    except (UnclosedQuote, StrayQuote):
        return splitter(separator, quoted=False)(line)


def quotes_protect(lines: Iterable[str], separator: str, width: int) -> bool:
    """Whether quotes wrap cells, or are tokens that a script wrote as they stood."""
    opening = re.compile(rf'(?:^|{re.escape(separator)}) *"')
    quoted, bare = splitter(separator, quoted=True), splitter(separator, quoted=False)
    total = fit_bare = fit_quoted = 0
    for line, following in pairwise(chain(lines, [""])):
        if '"' not in line or line.startswith("# ") or not opening.search(line):
            continue
        total += 1
        fit_bare += len(bare(line)) == width
        try:
            fit_quoted += len(quoted(line)) == width
        except StrayQuote:
            pass
        except UnclosedQuote:
            # A cell of several lines, unless this line and the next are whole rows as they stand.
            fit_quoted += any(each and len(bare(each)) != width for each in (line, following))
    return total > 0 and fit_quoted >= fit_bare


@cache
def splitter(separator: str, quoted: bool) -> Splitter:
    """Spaces around a cell are padding, unless it is quoted or holds nothing else."""

    def bare(line: str) -> list[str]:
        cells = line.split(separator)
        return [cell.strip(" ") or cell for cell in cells] if " " in line else cells

    plain = split_words if separator == " " else bare
    if not quoted:
        return plain
    mark = re.escape(separator)
    cell = re.compile(
        rf'(?:{_QUOTED}|([^" \t][^ \t]*))([ \t]+|\Z)'
        if separator == " "
        else rf'(?: *{_QUOTED} *|(?! *")([^{mark}]*))({mark}|\Z)'
    )
    return lambda line: (
        _quoted_cells(line.strip(BLANKS) if separator == " " else line, cell) if '"' in line else plain(line)
    )


def _quoted_cells(line: str, cell: re.Pattern[str]) -> list[str]:
    cells, place = [], 0
    while match := cell.match(line, place):
        inside, outside, end = match.groups()
        cells.append(inside.replace('""', '"') if outside is None else outside.strip(" ") or outside)
        if not end:
            return cells
        place = match.end()
    raise StrayQuote if re.match(f" *{_QUOTED}", line[place:]) else UnclosedQuote
