"""Text still to be labelled: a sentence on each line, with spaces between its tokens."""

from collections.abc import Iterator
from dataclasses import replace

from seqexplore.data.reading import names
from seqexplore.data.reading.input_file import InputFile, split_words
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.parsing.separators import likely_separator, splitter
from seqexplore.data.reading.raw_table import Format, RawTable, Row, tabulate


def recognise(source: InputFile) -> str | None:
    if not source.options.unlabelled or source.options.separator:
        return None
    separator = likely_separator(source.sample)
    first = splitter(separator, quoted=False)(source.sample[0])
    if (
        separator == "\t"
        or source.suffix in (".csv", ".tsv", ".conll")
        or names.count_known(first) == len(first)
    ):
        return None
    if separator != " " and not any(f"{separator} " in line for line in source.sample):
        return None
    widths = {len(split_words(line)) for line in source.sample}
    in_columns = len(widths) == 1 and (widths == {1} or (len(source.sample) > 5 and max(widths) < 5))
    return None if in_columns else "lines hold words and no labels"


def read(source: InputFile) -> RawTable:
    table = tabulate(source.report, ["token"], _rows(source))
    source.report.note(
        "Text is split at spaces only: put spaces around punctuation, as in the training data."
    )
    return replace(table, grouped=True, defaults=ReadOptions(token="token"))


def _rows(source: InputFile) -> Iterator[Row]:
    for number, line in source.lines():
        for word in split_words(line):
            yield number, (word,)
        yield number, ()


FORMAT = Format("plain text", recognise, read)
