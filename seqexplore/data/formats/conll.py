"""CoNLL columns: an item on each line, the label last, and a blank line after each sequence."""

from seqexplore.data.formats import delimited
from seqexplore.data.formats.grid import first_full_row, header_evidence, read_grid
from seqexplore.data.formats.separators import leniently, quotes_protect
from seqexplore.data.formats.source import BLANKS, Source
from seqexplore.data.formats.table import Format, Table


def recognise(source: Source) -> str | None:
    separator = delimited.separator_of(source)
    if separator not in BLANKS or source.options.header:
        return None
    rows = [leniently(line, separator) for line in source.sample if not line.startswith("# ")] or [[]]
    top = first_full_row([*rows])
    if header_evidence(rows[top], [*rows[top + 1 :]]):
        return None
    if source.suffix in (".csv", ".tsv") and "\n\n" not in source.text.strip("\n"):
        return None
    return "lines are columns with no header"


def read(source: Source) -> Table:
    separator = delimited.choose_separator(source)
    quoted = source.options.quoted
    if quoted is None:
        # CoNLL has no quoting, unless a spreadsheet or a CSV writer has saved it.
        marked = '""""' in source.text or all(line.startswith('"') for line in source.sample)
        width = delimited.width_of(source, separator)
        quoted = marked and quotes_protect((line for _, line in source.lines()), separator, width)
    rows = delimited.rows(source, separator, quoted)
    return read_grid(source.report, rows, source.options, expect_header=False)


FORMAT: Format = Format("CoNLL columns", recognise, read)
