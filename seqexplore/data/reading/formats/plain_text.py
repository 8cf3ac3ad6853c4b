"""Text still to be labelled: a sentence on each line. It is split later, when the model is known."""

import re
from collections.abc import Iterator
from dataclasses import replace

from seqexplore.data.reading import names
from seqexplore.data.reading.input_file import BLANKS, InputFile, split_words
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.parsing.separators import leniently, likely_separator
from seqexplore.data.reading.raw_table import Format, RawTable, Row, tabulate

SENTENCE_NAMES = ["text", "sentence", "token", "word"]
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_TAG = re.compile(r"[!-`{-~]+|[BIESLU]-.+")  # with no small letters, or as in B-person
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def recognise(source: InputFile) -> str | None:
    if not source.options.unlabelled or source.options.separator or source.suffix == ".conll":
        return None
    lines = [line for line in source.sample if not line.startswith(("# ", "-DOCSTART-"))] or source.sample
    if all(len(split_words(line)) == 1 for line in lines) or _is_table(lines) or _is_columns(source, lines):
        return None
    return "lines hold words and no labels"


def _is_table(lines: list[str]) -> bool:
    """A sentence's commas are followed by a space, or stand inside a number."""
    separator = likely_separator(lines)
    if separator in BLANKS:
        return separator == "\t"
    rows = [leniently(line, separator) for line in lines]
    if len(rows[0]) == 1 and names.is_among(lines[0], SENTENCE_NAMES):
        return False
    tight = re.compile(rf"{re.escape(separator)}(?![ \"]\s*\S|\"$)|{re.escape(separator)}\"\S")
    marked = sum(bool(tight.search(_THOUSANDS.sub("", line))) for line in lines)
    short = sum(len(row) > 1 and all(" " not in cell for cell in row) for row in rows)
    has_header = len(rows[0]) > 1 and names.count_known(rows[0]) > 0 and all(" " not in x for x in rows[0])
    return has_header or max(marked, short) > len(lines) / 2


def _is_columns(source: InputFile, lines: list[str]) -> bool:
    """Sentences may be equally long by chance, so columns need a second sign."""
    rows = [split_words(line) for line in lines]
    if names.count_known(rows[0]) == len(rows[0]) > 1:
        return True
    if len(set(map(len, rows))) > 1 or len(rows) == 1:
        return False
    _, *columns = zip(*rows, strict=True)
    if not columns or (set(columns[-1]) <= set(".!?") and len(columns) > 1):
        return not columns
    in_blocks = re.search(r"\S[ \t]*\n[^\n]*\S[ \t]*\n[ \t]*\n\s*\S", source.text[:100_000])
    repeats = any(len(set(column)) <= len(column) / 2 for column in columns)
    return all(map(_TAG.fullmatch, columns[-1])) or (bool(in_blocks) and (repeats or len(columns) == 1))


def read(source: InputFile) -> RawTable:
    table = tabulate(source.report, ["token"], _rows(source))
    return replace(table, grouped=True, defaults=ReadOptions(token="token"))


def _rows(source: InputFile) -> Iterator[Row]:
    lines = ((number, line.strip(BLANKS)) for number, line in source.lines() if line.strip(BLANKS))
    from_sheet = source.suffix in (".csv", ".tsv")
    for place, (number, line) in enumerate(lines):
        if from_sheet and (cell := _QUOTED.fullmatch(line)):
            line = cell[1].replace('""', '"')
        is_header = (from_sheet and line.isidentifier()) or line.casefold() in SENTENCE_NAMES
        if place == 0 and is_header and source.options.header is not False:
            source.report.note(f"Line {number} is taken for a header. If it is data, turn the header off.")
        else:
            yield number, (line,)


FORMAT = Format("plain text", recognise, read)
