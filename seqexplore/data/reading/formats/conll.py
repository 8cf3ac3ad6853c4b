"""CoNLL columns: an item on each line, the label last, and a blank line after each sequence."""

from seqexplore.data.reading.formats import delimited
from seqexplore.data.reading.input_file import BLANKS, InputFile
from seqexplore.data.reading.parsing.grid import first_full_row, header_evidence, read_grid
from seqexplore.data.reading.parsing.separators import leniently, quotes_protect
from seqexplore.data.reading.raw_table import Format, RawTable


def recognise(source: InputFile) -> str | None:
    separator = delimited.separator_of(source)
    if separator not in BLANKS or source.options.header:
        return None
    rows = [leniently(line, separator) for line in delimited.data_lines(source)] or [[]]
    top = first_full_row([*rows])
    if header_evidence(rows[top], [*rows[top + 1 :]]):
        return None
    if source.suffix in (".csv", ".tsv") and "\n\n" not in source.text.strip("\n"):
        return None
    return "lines are columns with no header"


def read(source: InputFile) -> RawTable:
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
