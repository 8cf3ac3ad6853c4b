"""New data with a whole sentence or word in each cell, split into items like those of the training data."""

import re
from collections.abc import Callable, Container
from dataclasses import replace

import numpy as np
import pandas as pd

from seqexplore.core.disk.arrays import offsets_of
from seqexplore.core.wording import listed, shown
from seqexplore.data.form import Form
from seqexplore.data.reading import names
from seqexplore.data.reading.formats.plain_text import SENTENCE_NAMES
from seqexplore.data.reading.input_file import split_words
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.parsing.words import split_text
from seqexplore.data.reading.raw_table import RawTable, check_items, text_array

_Splitter = Callable[[str], list[list[str]]]  # a cell's sequences

_SAMPLE = 200
_LONG_CELL = 100  # characters
_CLITIC = re.compile(r"(?i)(\w+?)(n['’]t|['’][a-z]{1,2})")


def split_like(text: str, known: Container[str]) -> list[str]:
    """Words and punctuation. A token that training saw stays one, such as "Mr." or the "n't" of "don't"."""
    tokens: list[str] = []
    for chunk in split_words(text):
        pieces = [chunk] if chunk.isascii() and chunk.isalnum() else split_text(chunk)
        while pieces:
            ends = range(min(len(pieces), 8), 1, -1)
            end = len(pieces) if "".join(pieces[:64]) in known else 0
            end = end or next((end for end in ends if "".join(pieces[:end]) in known), 1)
            token, pieces = "".join(pieces[:end]), pieces[end:]
            clitic = None if token in known else _CLITIC.fullmatch(token)
            tokens += clitic.groups() if clitic and clitic[2] in known else [token]
    return tokens


def sentence_column(table: RawTable, token: str | None, like: Form | None) -> str | None:
    """The column whose cells hold several items each, if there is one. `token` is the one expected."""
    head = table.cells.iloc[:_SAMPLE].select_dtypes(exclude="number")
    if table.report.settings.get("format") == "text":
        return "token"
    if table.sparse is not None or table.grouped or (like and like.kind not in ("words", "symbols")):
        return None
    named = [token] if token else names.matching(list(head), names.TOKEN)[:1]
    others = names.matching(list(head), SENTENCE_NAMES) if like is None else list(head)
    candidates = [name for name in named or others if name in head]
    whole = set(like.whole_words if like else ())

    def holds_several(cell: str) -> bool:
        if like is not None and like.kind == "symbols":
            return len(cell) > 1
        is_unspaced = not cell.isascii() and len(split_text(cell)) > 3
        return cell not in whole and (is_unspaced or bool(re.search(r"\S \D", cell)))

    longest = max(candidates, key=lambda name: head[name].str.len().sum(), default=None)
    if longest is None:
        return None
    # Many sentences are one word long, and some tokens have a space in them.
    share = 0.2 if longest != token and names.is_among(longest, ["text", "sentence"]) else 0.5
    return longest if head[longest].map(holds_several).mean() > share else None


def spread_out(table: RawTable, column: str, like: Form | None) -> RawTable:
    """A row for each item of that column. The row's other cells are repeated after it."""
    split, how = _splitter(like)
    place = table.report.unit if len(table.names) == 1 else f"cell of {shown(column)}"
    table.report.note(f"Each {place} is split into {how}.")
    sequences: list[list[str]] = []
    rows: list[int] = []
    n_items = 0
    for row, cell in enumerate(table.cells[column].tolist()):
        found = [items for items in split(cell) if items]
        if not found:
            table.report.tally("Empty sequences skipped", int(table.lines[row]))
        sequences += found
        rows += [row] * len(found)
        n_items += sum(map(len, found))
        check_items(table.report, n_items)
    if not sequences:
        raise table.report.error(None, "there is no text in it. Check that this is the right file.")
    offsets = offsets_of(map(len, sequences))
    row_of_item = np.repeat(rows, np.diff(offsets))
    others = table.cells.drop(columns=column)
    if long := [
        name for name in others.select_dtypes(exclude="number") if others[name].str.len().mean() > _LONG_CELL
    ]:
        table.report.note(f"Left out, as too long to repeat for each item: {listed(long)}.")
    cells = others.drop(columns=long).iloc[row_of_item].reset_index(drop=True)
    cells.insert(0, column, pd.Series(text_array(table.report, [x for items in sequences for x in items])))
    starts = np.isin(np.arange(n_items), offsets)
    roles = ReadOptions(token=column, features=())
    texts = dict(zip(table.lines.tolist(), table.cells[column].tolist(), strict=True))
    return replace(
        table,
        cells=cells,
        lines=table.lines[row_of_item],
        starts=starts,
        grouped=True,
        defaults=roles,
        texts=texts if len(texts) == len(table.lines) else {},
    )


def _splitter(like: Form | None) -> tuple[_Splitter, str]:
    known = set(like.whole_words if like else ())

    def letters(cell: str) -> list[list[str]]:
        words = [cell] if " " in known else split_words(cell)
        return [words] if all(len(word) == 1 for word in words) else list(map(list, words))

    if like is not None and like.kind == "symbols":
        return letters, "single characters, which are what the model labels"
    if like is not None and like.reading.get("tokens") == "spaces" and "," not in known and "." not in known:
        return lambda cell: [split_words(cell)], "words at its spaces, as the training data was"
    return lambda cell: [split_like(cell, known)], "words and punctuation"
