"""Parse trees in brackets, as in the Penn Treebank. Their leaves are the words and their tags."""

import re
from collections.abc import Iterator
from dataclasses import replace

from seqexplore.data.reading.input_file import InputFile
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.raw_table import Format, RawTable, Row, tabulate

_START = re.compile(r"\(\s*(?:[A-Z][^\s()]*\s*)?(?:\(\s*[^\s()]+\s*)+ [^\s()]+\)")
_PIECE = re.compile(r"\(([^\s()]+)[ \t]+([^\s()]+)\)|[()]")


def recognise(source: InputFile) -> str | None:
    start = " ".join(line[:200].strip() for line in source.sample[:30] if not line.startswith(("*", "#")))
    return "it starts with a tree in brackets" if _START.match(start) else None


def read(source: InputFile) -> RawTable:
    source.report.note("The words and their tags are read, and the phrases above them are left out.")
    table = tabulate(source.report, ["token", "tag"], _rows(source))
    return replace(table, grouped=True, defaults=ReadOptions(label="tag", token="token"))


def _rows(source: InputFile) -> Iterator[Row]:
    depth = opened = 0
    for number, line in source.lines():
        for piece in () if not depth and line.startswith(("*", "#")) else _PIECE.finditer(line):
            if piece[1] == "-NONE-":
                source.report.tally("Traces skipped, as they are not words", number)
            elif piece[1]:
                yield number, (piece[2], piece[1])
            else:
                opened = opened if depth else number
                depth += 1 if piece[0] == "(" else -1
                if depth < 0:
                    raise source.report.error(number, "a bracket closes that never opened. Remove it.")
                if not depth:
                    yield number, ()
    if depth:
        raise source.report.error(opened, "the tree that starts here never closes. Add its last brackets.")


FORMAT = Format("bracketed trees", recognise, read, by_lines=False)
