"""Tables with a whole sequence on each row: ['a', 'b'] or 'a b' in one cell, its labels in another."""

import ast
import json
import re
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from seqexplore.core.disk.arrays import Array
from seqexplore.core.wording import listed, shown
from seqexplore.data.reading import names
from seqexplore.data.reading.input_file import split_words
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.parsing.records import spread
from seqexplore.data.reading.parsing.span_records import read_spans
from seqexplore.data.reading.raw_table import RawTable

_Splitter = Callable[[str], list[Any]]

# Python's, JSON's and NumPy's way of writing a list. NumPy has no commas, so Python's own parser
# would join its strings into one.
_PIECE = re.compile(
    r"""[\s,]*+(?:('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")|([\[(])|([\])])|([^\s,'"\[\]()]+))"""
)
_SPANS = r"""\s*\[\s*(?:[\[(]\s*\d+\s*,\s*\d+\s*,\s*["']|\{.*["']start(?:_offset)?["'])"""
_LETTERS = ["sequence", "seq", "input", "primary", "residues", "aa"]  # names for a whole chain of letters


def spread_lists(table: RawTable, options: ReadOptions) -> RawTable:
    """The table with a row for each item, if it had a row for each sequence."""
    head = table.cells.iloc[:200].select_dtypes(exclude="number")
    bracketed = [name for name in head if _is_bracketed(head[name])]
    if bracketed and (marked := _with_spans(table, bracketed, options)):
        return marked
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
        others = () if len(label) > 1 else None  # further labels are no features
        spread_out.defaults = ReadOptions(token=token, label=label[0], features=others)
        table.report.settings["tokens"] = "letters" if splitters[token] is list else "spaces"
        if len(label) > 1:
            table.report.note(f"{listed(label[1:])} could be the label too. Choose it to use it instead.")
    return spread_out


def _with_spans(table: RawTable, bracketed: list[str], options: ReadOptions) -> RawTable | None:
    """The CSV exports of doccano and Label Studio have a text in one cell and its spans in another."""
    holding = [name for name in bracketed if table.cells[name].iloc[:2000].str.match(_SPANS).any()]
    if not holding:
        return None
    splitters = dict.fromkeys(holding, _literal)
    records = [
        (line, {name: _split(table, line, name, cell, splitters) for name, cell in row.items()})
        for line, row in zip(table.lines.tolist(), table.cells.to_dict("records"), strict=True)
    ]
    return read_spans(table.report, records, options)


def _literal(cell: str) -> Any:
    """JSON, or a list as Python prints it."""
    try:
        return json.loads(cell or "[]")
    except (ValueError, RecursionError):
        return parse_list(cell) if "{" not in cell else _printed(cell)


def _printed(cell: str) -> Any:
    try:
        return ast.literal_eval(cell)
    except (TypeError, RecursionError, MemoryError) as error:
        raise ValueError(cell) from error


def _is_bracketed(cells: pd.Series) -> bool:
    listing = [cell for cell in cells.tolist() if cell.lstrip()[:1] + cell.rstrip()[-1:] == "[]"]
    return len(listing) >= len(cells) / 2 or any(re.match(_SPANS, cell) for cell in listing[:3])


def _are_sequences(listed: list[str], table: RawTable, options: ReadOptions) -> bool:
    """A list beside a plain label and a plain token is only a remark on that item."""
    plain = [name for name in table.names if name not in listed]
    is_remark = len(listed) == 1 and not options.unlabelled and bool(names.matching(plain, names.LABEL))
    return bool(listed) and not is_remark


def _parallel_texts(head: pd.DataFrame, options: ReadOptions) -> tuple[dict[str, Any], str]:
    """Two columns whose cells have as many words, or as many letters, as each other."""
    columns = list(head.columns)
    ids = [name for name in columns if names.is_among(name, names.SEQUENCE)]
    ids = [name for name in ids if not head[name].str.fullmatch("[A-Z*]{5,}").all()]  # not a protein itself
    if options.unlabelled or any(head[name].duplicated().mean() > 0.5 for name in ids):
        return {}, ""  # rows that share ids are items, whose lengths agree by chance
    chosen = [name for name in columns if names.key(name) == names.key(str(options.label))]
    labels = chosen or names.matching(columns, names.LABEL) or columns[-1:]
    for chain in names.matching(columns, _LETTERS)[:1]:
        tracks = [name for name in reversed(columns) if name != chain and _is_track(head[name], head[chain])]
        if tracks and (not chosen or chosen[0] in tracks):
            tracks.sort(key=lambda name: name != labels[0])
            return dict.fromkeys([chain, *tracks], list), "a cell has a label for each letter of another"
    for label in labels[:1]:
        words, letters = _lengths(head[label], split_words), _lengths(head[label], list)
        spaced = np.mean(words > 1) > 0.5
        ways: list[tuple[_Splitter, _Splitter, Array]] = []
        ways += [(split_words, split_words, words), (list, split_words, words)] if spaced else []
        ways += [(list, list, letters)] if np.mean(letters > 2) > 0.5 and len(set(letters)) > 2 else []
        for (split, split_labels, lengths), name in product(ways, columns):
            if split is not split_labels and len(set(lengths)) < 2:
                continue
            if np.mean((_lengths(head[name], split) == lengths) & (head[name] != head[label])) >= 0.9:
                noun = "letter" if split is list else "word"
                return {name: split, label: split_labels}, f"a cell has a label for each {noun} of another"
    return {}, ""


def _is_track(cells: pd.Series, chain: pd.Series) -> bool:
    """Whether a column has a letter for each of the chain's, as a protein's structure does."""
    is_chain = chain.str.fullmatch(r"[A-Za-z*-]{4,}").mean() > 0.5 and chain.str.len().nunique() > 1
    return bool(is_chain and ((cells.str.len() == chain.str.len()) & (cells != chain)).mean() >= 0.75)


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
