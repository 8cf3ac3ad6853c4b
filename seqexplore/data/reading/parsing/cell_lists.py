"""Tables with a whole sequence on each row: ['a', 'b'] or 'a b' in one cell, its labels in another."""

import ast
import json
import re
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from seqexplore.core.arrays import Array
from seqexplore.data.reading import names
from seqexplore.data.reading.input_file import split_words
from seqexplore.data.reading.notes import shown
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.parsing.records import spread
from seqexplore.data.reading.raw_table import RawTable

_Splitter = Callable[[str], list[Any]]

# Python's, JSON's and NumPy's way of writing a list. NumPy has no commas, so Python's own parser
# would join its strings into one.
_PIECE = re.compile(
    r"""[\s,]*+(?:('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")|([\[(])|([\])])|([^\s,'"\[\]()]+))"""
)


def spread_lists(table: RawTable, options: ReadOptions) -> RawTable:
    """The table with a row for each item, if it had a row for each sequence."""
    head = table.cells.iloc[:200].select_dtypes("str")
    bracketed = [name for name in head if _is_bracketed(head[name])]
    splitters: dict[str, _Splitter] = {
        name: parse_list for name in bracketed if head[name].str.contains("""['",]|[0-9] """).any()
    }
    layout = "lists in cells"
    if not _are_sequences(list(splitters), table, options):
        splitters, layout = _parallel_texts(head, options)
    if not splitters:
        return table
    table.report.decide("layout", "a sequence on each row", layout)
    records = [
        (
            line,
            {
                name: _split(table, line, name, cell, splitters)
                for name, cell in zip(table.names, row, strict=True)
            },
        )
        for line, row in zip(table.lines.tolist(), table.cells.itertuples(index=False), strict=True)
    ]
    spread_out = spread(table.report, records, options)
    if layout != "lists in cells":
        token, *label = splitters
        spread_out.defaults = ReadOptions(token=token, label=label[0] if label else None)
    return spread_out


def _is_bracketed(cells: pd.Series) -> bool:
    return sum(cell.lstrip()[:1] + cell.rstrip()[-1:] == "[]" for cell in cells.tolist()) >= len(cells) / 2


def _are_sequences(listed: list[str], table: RawTable, options: ReadOptions) -> bool:
    """A list beside a plain label and a plain token is only a remark on that item."""
    plain = [name for name in table.names if name not in listed]
    is_remark = len(listed) == 1 and not options.unlabelled and bool(names.matching(plain, names.LABEL))
    return bool(listed) and not is_remark


def _parallel_texts(head: pd.DataFrame, options: ReadOptions) -> tuple[dict[str, Any], str]:
    """Two columns whose cells have as many words, or as many letters, as each other."""
    columns = list(head.columns)
    if options.unlabelled:
        texts = names.matching(columns, ["text", "sentence", "token", "word"])
        spaced = [name for name in texts if head[name].str.contains(r"\S \D").mean() > 0.5]
        return dict.fromkeys(spaced[:1], split_words), "a cell has several words"
    ids = [name for name in columns if names.is_among(name, names.SEQUENCE)]
    if any(head[name].duplicated().mean() > 0.5 for name in ids):
        return {}, ""  # rows share ids, so they are items, whose lengths agree by chance
    chosen = [name for name in columns if names.key(name) == names.key(str(options.label))]
    labels = chosen or names.matching(columns, names.LABEL) or columns[-1:]
    for label in labels[:1]:
        words, letters = _lengths(head[label], split_words), _lengths(head[label], list)
        ways: list[tuple[_Splitter, Array, str]] = (
            [(split_words, words, "word")] if np.mean(words > 1) > 0.5 else []
        )
        ways += [(list, letters, "letter")] if np.mean(letters > 2) > 0.5 and len(set(letters)) > 2 else []
        for (split, lengths, noun), name in product(ways, columns):
            if np.mean((_lengths(head[name], split) == lengths) & (head[name] != head[label])) >= 0.9:
                return {name: split, label: split}, f"a cell has a label for each {noun} of another"
    return {}, ""


def _lengths(cells: pd.Series, split: _Splitter) -> Array:
    return np.array([len(split(cell)) for cell in cells.tolist()])


def _split(table: RawTable, line: int, name: str, cell: str, splitters: dict[str, Any]) -> Any:
    try:
        return splitters[name](cell) if name in splitters else cell
    except (ValueError, SyntaxError) as error:
        raise table.report.error(
            line, f"{shown(cell)} in {shown(name)} is not a whole list. Write it as ['a', 'b'], in full."
        ) from error


def parse_list(cell: str) -> list[Any]:
    """A list, or a list of pairs or vectors, with numbers as they were typed."""
    open_lists: list[list[Any]] = [[]]
    place = 0
    while piece := _PIECE.match(cell, place):
        quoted, opens, closes, bare = piece.groups()
        if opens and len(open_lists) < 3:
            open_lists.append([])
        elif closes and len(open_lists) > 1:
            closed = open_lists.pop()
            open_lists[-1].append(closed)
        elif quoted or (bare and bare != "..."):  # NumPy shortens long arrays
            open_lists[-1].append(
                _unquoted(quoted) if quoted else None if bare in ("None", "nan", "null") else bare
            )
        else:
            break
        place = piece.end()
    whole = open_lists[0]
    if cell[place:].strip() or len(open_lists) > 1 or len(whole) != 1 or not isinstance(whole[0], list):
        raise ValueError(cell)
    return whole[0]


def _unquoted(quoted: str) -> str:
    if "\\" not in quoted:
        return quoted[1:-1]
    if quoted[0] == '"' and not re.search(r"\\[xU']", quoted):
        return str(json.loads(quoted))
    if re.search(r"""\\[^'"nrtxuU]""", quoted.replace("\\\\", "")):
        raise ValueError(quoted)
    return str(ast.literal_eval(quoted))
