"""CSV and TSV, and other text with a separator between the cells of a row."""

import re
from collections.abc import Iterator
from dataclasses import replace

from seqexplore.data.reading import names
from seqexplore.data.reading.input_file import BLANKS, InputFile
from seqexplore.data.reading.notes import CHOSEN, ReadingNotes
from seqexplore.data.reading.parsing.grid import read_grid
from seqexplore.data.reading.parsing.separators import (
    SPAN_TAG,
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
_BOUNDARY = re.compile(r'</?(?:\w+(?: \w+="[^"]*")*)?>[ \t]*')  # <>, <end>, </s> or <doc id="1">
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
    return source.options.separator or likely_separator(data_lines(source) or source.sample)


def data_lines(source: InputFile) -> list[str]:
    """The first lines, without those that are plainly comments or boundaries."""
    skipped = ("#" if _hashes_are_comments(source) else "# ",)
    lines = [line for line in source.sample if not line.startswith(skipped)]
    return [line for line in lines if not _BOUNDARY.fullmatch(line)] or lines


def _hashes_are_comments(source: InputFile) -> bool:
    """Where every other line starts with a word's number, # is no token, whatever cells follow it."""
    hashed = [line for line in source.sample if line[0] == "#"]
    numbered = all(re.match(r"#|[0-9]+[\t ,;]", line) for line in source.sample)
    if not hashed or not numbered or names.count_known(re.split(r"[\t ,;]", hashed[0])) > 1:
        return False
    return len(set(hashed)) > 1 or bool(re.match(r"#\t.*\n1\t.*\n2\t.*\t[OBI]", "\n".join(source.sample[:3])))


def choose_separator(source: InputFile) -> str:
    separator = separator_of(source)
    reason = CHOSEN if source.options.separator else "it splits the lines evenly"
    source.report.decide("separator", separator_name(separator), reason)
    source.report.settings["separator"] = separator
    return separator


def width_of(source: InputFile, separator: str) -> int:
    rows = [leniently(line, separator) for line in data_lines(source) if not line.startswith("-DOCSTART-")]
    outside = [row for row in rows if row[-1:] == ["O"] and len(row) > 1]  # other labels may hold spaces
    return usual_width(outside if separator == " " and outside else rows)


def rows(source: InputFile, separator: str, quoted: bool) -> Iterator[Row]:
    report, split, width = source.report, splitter(separator, quoted), width_of(source, separator)
    found = "they wrap whole cells" if quoted else "no cell is wrapped in them" if '"' in source.text else ""
    if reason := CHOSEN if source.options.quoted is not None else found:
        report.decide("quotes", "protect cells" if quoted else "ordinary characters", reason)
    report.settings["quoted"] = quoted
    hashes, bare_ends = _hashes_are_comments(source), "<>" in source.sample
    lines, blank, padding = source.lines(), BLANKS + separator, (f" {separator}", f"{separator} ")
    if separator == "," and (closing := closing_semicolons(source.sample)):
        report.note("The semicolons that end every line are left out.")
        lines = ((number, line.removesuffix(closing)) for number, line in lines)
    inside = False  # a sequence, where a line of words that starts with # is more likely a damaged row
    for number, line in lines:
        if not line.strip(blank):
            inside = False
            yield number, ()
        elif line[0] == "#" and (
            hashes or (not (inside and separator == " ") and _is_comment(line, separator, width))
        ):
            report.tally("Comment lines skipped", number)
        elif ((line[0] == "<" and _BOUNDARY.fullmatch(line)) or (bare_ends and line == "end")) and width > 1:
            report.tally("Lines such as <> taken as boundaries", number)
            inside = False
            yield number, ()
        elif line[0] == "-" and line.startswith("-DOCSTART-"):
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
            if separator == " " and len(cells) != width:
                cells = _with_spaces(report, (number, line), cells, width)
            inside = True
            yield number, cells if any(cells) else ()


def _with_spaces(report: ReadingNotes, row: tuple[int, str], cells: list[str], width: int) -> list[str]:
    """Where spaces separate the cells, a token may still be a space, and a label may still hold one."""
    number, line = row
    if len(cells) == width - 1 and line.startswith("  "):
        report.tally("Lines whose token is a space", number)
        return [" ", *cells]
    label, *rest = cells[width - 1 :] or [""]
    is_tag = [word == "O" or bool(SPAN_TAG.fullmatch(word)) for word in rest]
    if width > 1 and rest and SPAN_TAG.fullmatch(label) and not any(is_tag):
        report.tally("Labels that hold a space", number)
        return [*cells[: width - 1], " ".join([label, *rest])]
    return cells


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
