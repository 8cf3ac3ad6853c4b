"""Tagged text, a sentence on each line: The/DT cat/NN, or The_DT cat_NN."""

import re
from collections.abc import Iterator
from dataclasses import replace

from seqexplore.data.reading.input_file import InputFile, split_words
from seqexplore.data.reading.notes import CHOSEN, shown
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.raw_table import Format, RawTable, Row, tabulate

_MARKS = "/_|\\"
_TAG = re.compile(r"[^,;]{1,40}|[,;]")  # a row of a CSV file can hold a slash too


def recognise(source: InputFile) -> str | None:
    lines = [split_words(line) for line in source.sample if not _is_comment(line)]
    mark = _likely_mark(source)
    if _share(source, mark) < 0.75 or (mark != "/" and all(len(words) == 1 for words in lines)):
        return None
    in_columns = len({len(words) for words in lines}) == 1 and len(lines[0]) > 1
    if in_columns and (_share(source, mark) < 1 or all("\t" in line.strip() for line in source.sample)):
        return None
    return f"words are followed by {mark} and a tag"


def read(source: InputFile) -> RawTable:
    mark = source.options.separator or _likely_mark(source)
    source.report.decide("separator", mark, CHOSEN if source.options.separator else "the last in each word")
    table = tabulate(source.report, ["token", "tag"], _rows(source, mark))
    return replace(table, grouped=True, defaults=ReadOptions(label="tag", token="token"))


def _is_comment(line: str) -> bool:
    return line.startswith("# ")


def _share(source: InputFile, mark: str) -> float:
    words = [word for line in source.sample if not _is_comment(line) for word in split_words(line[:2000])]
    pairs = [word.rpartition(mark) for word in words]
    return sum(bool(token and _TAG.fullmatch(tag)) for token, _, tag in pairs) / max(len(words), 1)


def _likely_mark(source: InputFile) -> str:
    return max(_MARKS, key=lambda mark: _share(source, mark))


def _rows(source: InputFile, mark: str) -> Iterator[Row]:
    word_per_line = all(len(split_words(line)) == 1 for line in source.sample)
    for number, line in source.lines():
        if _is_comment(line):
            source.report.tally("Comment lines skipped", number)
            continue
        words = split_words(line)
        for word in words:
            token, _, tag = word.rpartition(mark)
            if not token or not tag:
                raise source.report.error(
                    number, f"{shown(word)} is not a word, then {mark}, then a tag. Give it both."
                )
            yield number, (token, tag)
        if not (word_per_line and len(words) == 1):
            yield number, ()


FORMAT = Format("word/TAG text", recognise, read)
