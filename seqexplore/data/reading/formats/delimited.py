"""CSV and TSV, and other text with a separator between the cells of a row."""

import re
from collections.abc import Iterator
from dataclasses import replace

from seqexplore.data.reading.input_file import BLANKS, InputFile
from seqexplore.data.reading.notes import CHOSEN, ReadingNotes
from seqexplore.data.reading.parsing.grid import read_grid
from seqexplore.data.reading.parsing.separators import (
    Splitter,
    StrayQuote,
    UnclosedQuote,
    closing_semicolons,
    leniently,
    likely_separator,
    quotes_protect,
    separator_name,
    splitter,
    usual_width,
)
from seqexplore.data.reading.raw_table import Format, RawTable, Row

_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t ]*', re.IGNORECASE)
_QUOTE_REMEDY = 'Write a quote inside quotes as "", or turn quoting off if quotes are ordinary characters.'


def recognise(source: InputFile) -> str:
    return "lines are rows of separated cells"


def read(source: InputFile) -> RawTable:
    separator = choose_separator(source)
    width = width_of(source, separator)
    quoted = source.options.quoted
    if quoted is None:
        quoted = '"' in source.text and quotes_protect((line for _, line in source.lines()), separator, width)
    table = read_grid(source.report, rows(source, separator, quoted), source.options, expect_header=True)
    return replace(table, defaults=replace(table.defaults, decimal="," if separator == ";" else None))


def separator_of(source: InputFile) -> str:
    declared = _DECLARATION.fullmatch(source.sample[0])
    if declared and declared[1] != '"' and not source.options.separator:
        return declared[1]
    return source.options.separator or likely_separator(source.sample)


def choose_separator(source: InputFile) -> str:
    separator = separator_of(source)
    reason = CHOSEN if source.options.separator else "it splits the lines evenly"
    source.report.decide("separator", separator_name(separator), reason)
    return separator


def width_of(source: InputFile, separator: str) -> int:
    lines = [line for line in source.sample if not line.startswith(("# ", "-DOCSTART-"))]
    return usual_width(leniently(line, separator) for line in lines)


def rows(source: InputFile, separator: str, quoted: bool) -> Iterator[Row]:
    report, split, width = source.report, splitter(separator, quoted), width_of(source, separator)
    found = "they wrap whole cells" if quoted else "no cell is wrapped in them" if '"' in source.text else ""
    if reason := CHOSEN if source.options.quoted is not None else found:
        report.decide("quotes", "protect cells" if quoted else "ordinary characters", reason)
    lines, blank, padding = source.lines(), BLANKS + separator, (f" {separator}", f"{separator} ")
    if separator == "," and (closing := closing_semicolons(source.sample)):
        report.note("The semicolons that end every line are left out.")
        lines = ((number, line.removesuffix(closing)) for number, line in lines)
    inside = False  # a sequence, where a line of words that starts with # is more likely a damaged row
    for number, line in lines:
        if not line.strip(blank):
            inside = False
            yield number, ()
        elif line[0] == "#" and not (inside and separator == " ") and _is_comment(line, separator, width):
            report.tally("Comment lines skipped", number)
        elif line.startswith("-DOCSTART-"):
            report.tally("-DOCSTART- lines taken as boundaries", number)
            inside = False
            yield number, ()
        elif not (number == 1 and _DECLARATION.fullmatch(line)):
            if (
                separator != " "
                and '"' not in line
                and (padding[0] in line or padding[1] in line or line[-1] == " ")
            ):
                report.tally("Lines with spaces trimmed from around cells", number)
            try:
                cells = split(line)
            except (UnclosedQuote, StrayQuote):
                cells = _continued(report, (number, line), lines, split, (separator, width))
            inside = True
            yield number, cells if any(cells) else ()


def _is_comment(line: str, separator: str, width: int) -> bool:
    """'#' and hashtags are tokens wherever the line has the shape of the others."""
    if re.match(r"# [\w. ]+ = [^\t]*$", line):
        return True
    cells = [cell for cell in leniently(line, separator) if cell]
    if separator == " ":
        return len(cells) > width or (len(cells) < width and "=" in line)
    alone = len(cells) == 1 and width > 1 and bool(re.search(r"[ =]", cells[0]))
    return alone or (len(leniently(line, separator)) != width and bool(re.match(r"# +\w", line)))


def _continued(
    report: ReadingNotes,
    first: tuple[int, str],
    lines: Iterator[tuple[int, str]],
    split: Splitter,
    shape: tuple[str, int],
) -> list[str]:
    """The cells of a row in which a quoted cell runs over several lines."""
    (number, line), (separator, width) = first, shape
    pieces = [line]
    while True:
        try:
            cells = split("\n".join(pieces))
            break
        except StrayQuote:
            raise report.error(number, f"text follows the closing quote of a cell. {_QUOTE_REMEDY}") from None
        except UnclosedQuote:
            for _, more in lines:
                pieces.append(more)
                if '"' in more.replace('""', ""):
                    break
            else:
                raise report.error(number, f"a quote opens and never closes. {_QUOTE_REMEDY}") from None
    if width > 1 and all(piece.count(separator) >= width - 1 for piece in pieces if piece):
        raise report.error(
            number, f"a quote would swallow the rows up to line {number + len(pieces) - 1}. {_QUOTE_REMEDY}"
        )
    report.tally("Rows with a cell that runs over several lines", number)
    return cells


FORMAT: Format = Format("CSV or TSV", recognise, read)
