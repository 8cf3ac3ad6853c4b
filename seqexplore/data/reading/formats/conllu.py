"""CoNLL-U, as Universal Dependencies uses it, and CoNLL-U Plus with its own list of columns."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from seqexplore.core.wording import counted, shown
from seqexplore.data.reading.input_file import BLANKS, InputFile, split_words
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.parsing.separators import SPAN_TAG
from seqexplore.data.reading.raw_table import TEXT, Format, RawTable, Row, distinct_names, tabulate

_COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
_DECLARATION = "# global.columns ="
_MOST_KEYS = 50
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")


def recognise(source: InputFile) -> str | None:
    if source.sample[0].startswith(_DECLARATION):
        return "the first line declares its columns"
    rows = [_cells(line) for line in source.sample if not line.startswith("#")]
    words = [row for row in rows if len(row) == len(_COLUMNS) and row[0].isdecimal()]
    if len(words) <= len(rows) / 2 or not (rows[0][0].isdecimal() or _NOT_A_WORD.fullmatch(rows[0][0])):
        return None
    heads = all(row[6] == "_" or row[6].isdecimal() for row in words[:5])
    if source.suffix == ".conllu" or (heads and any("_" in row[2:] for row in words)):
        return "lines have its ten columns, the first a word number"
    return None


def read(source: InputFile) -> RawTable:
    first = source.sample[0]
    declared = split_words(first.removeprefix(_DECLARATION)) if first.startswith(_DECLARATION) else []
    names = distinct_names(declared or _COLUMNS)
    table = tabulate(source.report, names, _rows(source, names))
    # Some treebanks fill in only one of the two.
    tags = [name for name in ("UPOS", "XPOS") if name in names and (table.cells[name] != "_").any()]
    defaults = ReadOptions(
        label=tags[0] if tags else "UPOS" if "UPOS" in names else None,
        token="FORM" if "FORM" in names else None,
        features=(),
        nominal=tuple(names),
    )
    keys = _misc_keys(table)
    for key in [key for key, values in keys.items() if any(map(SPAN_TAG.fullmatch, values))]:
        if source.options.label is None and not tags:
            defaults = replace(defaults, label=key)
        elif source.options.label is None:
            source.report.note(
                f"MISC has BIO tags under {shown(key)}. Choose that as the label to learn them."
            )
    table.offered |= {key: partial(_misc_column, table, key, values) for key, values in keys.items()}
    if "# newdoc" in source.text:
        table.offered["document"] = partial(_documents, source, table)
    return replace(table, grouped=True, defaults=defaults)


def _misc_keys(table: RawTable) -> dict[str, set[str]]:
    """The keys in cells such as NER=B-LOC|SpaceAfter=No, with their values."""
    keys: dict[str, set[str]] = {}
    for cell in table.cells["MISC"].unique() if "MISC" in table.names else ():
        for key, _, value in (pair.partition("=") for pair in cell.split("|")):
            if key and value and (key in keys or len(keys) < _MOST_KEYS):
                keys.setdefault(key, set()).add(value)
    return keys


def _misc_column(table: RawTable, key: str, values: set[str]) -> pd.Series:
    cells = table.cells["MISC"].str.extract(rf"(?:^|\|){re.escape(key)}=([^|]+)", expand=False)
    absent = "O" if any(map(SPAN_TAG.fullmatch, values)) else "_"
    if (lacking := cells.isna()).any():
        what = f"Words with no {shown(key)} in MISC, given {absent}"
        table.report.tally(what, table.line_of(lacking), int(lacking.sum()))
    return cells.fillna(absent)


def _documents(source: InputFile, table: RawTable) -> pd.Series:
    starts = [number for number, line in source.lines() if line.startswith("# newdoc")]
    return pd.Series(np.searchsorted(starts, table.lines)).astype(TEXT)


def _cells(line: str) -> list[str]:
    line = line.strip(BLANKS)
    if "\t" not in line:
        return split_words(line)
    cells = line.split("\t")
    return [cell.strip(" ") or cell for cell in cells] if " " in line else cells


def _rows(source: InputFile, names: list[str]) -> Iterator[Row]:
    report, numbered = source.report, names[0] == "ID"
    for number, line in source.lines():
        if line.startswith("#"):
            report.tally("Comment lines skipped", number)
            continue
        cells = _cells(line)
        if cells and len(cells) != len(names):
            raise report.error(
                number,
                f"{shown(line)} has {counted(len(cells), 'column')}, where CoNLL-U has {len(names)}. "
                "Separate them with tabs, and write _ for an empty one.",
            )
        if cells and numbered and not cells[0].isdecimal():
            if not _NOT_A_WORD.fullmatch(cells[0]):
                raise report.error(number, f"{shown(cells[0])} is not a word number. Correct that line.")
            report.tally("Multiword ranges and empty nodes skipped, as they are not words", number)
            continue
        if cells and numbered and cells[0] == "1":
            yield number, ()
        yield number, cells


FORMAT = Format("CoNLL-U", recognise, read)
