"""Tagged text, a sentence on each line: The/DT cat/NN, The_DT cat_NN, or The|DT|O with more fields."""

import re
from collections.abc import Iterator
from dataclasses import replace

from seqexplore.core import limits
from seqexplore.core.wording import shown
from seqexplore.data.reading.input_file import InputFile, split_words
from seqexplore.data.reading.notes import CHOSEN
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.raw_table import Format, RawTable, Row, check_items, tabulate

_MARKS = "/_|\\"
_TAG = re.compile(r"[^,;]{1,40}|[,;]")  # a row of a CSV file can hold a slash too
_BRACKET = re.compile(r"\[[A-Z]*|\]|={5,}")  # around the chunks, and between the sentences, of a treebank


def recognise(source: InputFile) -> str | None:
    lines = [words for line in source.sample if not _is_comment(line) and (words := _words(line))]
    mark = _likely_mark(source)
    share = _share(_sample_words(source), mark)
    if share < 0.75 or (mark != "/" and all(len(words) == 1 for words in lines)):
        return None
    in_columns = len({len(words) for words in lines}) == 1 and len(lines[0]) > 1
    if in_columns and (share < 1 or all("\t" in line.strip() for line in source.sample)):
        return None
    return f"words are followed by {mark} and a tag"


def read(source: InputFile) -> RawTable:
    mark = source.options.separator or _likely_mark(source)
    source.report.decide("separator", mark, CHOSEN if source.options.separator else "the last in each word")
    source.report.settings["separator"] = mark
    if source.text.count(mark) > limits.MAX_ITEMS:
        lines = (line for _, line in source.lines() if not _is_comment(line))
        check_items(source.report, sum(min(line.count(mark), line.count(" ") + 1) for line in lines))
    between = _fields_between(source, mark)
    names = ["token", *(["pos"] if between == 1 else [f"field {at + 2}" for at in range(between)]), "tag"]
    table = tabulate(source.report, names, _rows(source, mark, between))
    return replace(table, grouped=True, defaults=ReadOptions(label="tag", token="token", features=()))


def _words(line: str) -> list[str]:
    words = split_words(line)
    has_brackets = "[" in line or "]" in line or "=====" in line
    return [word for word in words if not _BRACKET.fullmatch(word)] if has_brackets else words


def _sample_words(source: InputFile) -> list[str]:
    return [word for line in source.sample if not _is_comment(line) for word in _words(line[:2000])]


def _fields_between(source: InputFile, mark: str) -> int:
    """How many fields nearly every word has between its token and its tag."""
    counts = sorted(word[1:].count(mark) for word in _sample_words(source))
    return max(counts[len(counts) // 10] - 1, 0) if counts else 0


def _is_comment(line: str) -> bool:
    return line.startswith("# ")


def _share(words: list[str], mark: str) -> float:
    pairs = [word.rpartition(mark) for word in words if mark in word]
    return sum(bool(token and _TAG.fullmatch(tag)) for token, _, tag in pairs) / max(len(words), 1)


def _likely_mark(source: InputFile) -> str:
    words = _sample_words(source)
    return max(_MARKS, key=lambda mark: _share(words, mark))


def _rows(source: InputFile, mark: str, between: int) -> Iterator[Row]:
    word_per_line = all(len(split_words(line)) == 1 for line in source.sample)
    # The Penn Treebank gives each chunk a line, so only blank lines and rules end its sentences.
    chunks = [line.strip() for line in source.sample if "[" in split_words(line)[:1]]
    wrapped = bool(chunks) and all(line.endswith("]") and line.count("[ ") == 1 for line in chunks)
    has_brackets = any(sign in source.text for sign in ("[", "]", "====="))
    for number, line in source.lines():
        if _is_comment(line):
            source.report.tally("Comment lines skipped", number)
            continue
        words = _words(line) if has_brackets else split_words(line)
        if has_brackets and "[" in line and len(words) < len(split_words(line)):
            source.report.tally("Lines whose brackets around chunks are left out", number)
        for word in words:
            cells = word.rsplit(mark, between + 1)
            if len(cells) != between + 2 or not cells[0] or not cells[-1]:
                form = f"{between + 2} fields with {mark} between them. Give it all of them"
                form = form if between else f"a word, then {mark}, then a tag. Give it both"
                raise source.report.error(number, f"{shown(word)} is not {form}.")
            yield number, [cells[0].replace("\\/", "/"), *cells[1:]] if wrapped else cells
        if not (words and (wrapped or (word_per_line and len(words) == 1))):
            yield number, ()


FORMAT = Format("word/TAG text", recognise, read)
