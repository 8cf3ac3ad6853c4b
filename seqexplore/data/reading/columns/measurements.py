"""Columns of text as numbers: decimal marks, thousands, gaps and typing errors."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from seqexplore.core.disk.arrays import Array
from seqexplore.core.wording import shown
from seqexplore.data.reading.notes import CHOSEN
from seqexplore.data.reading.raw_table import RawTable

_GAPS = ["", "na", "n/a", "nan", "null", "none", "?", "-", "–", "—", ".", "#n/a", "<na>", "missing"]
_SPACES = " \u00a0\u202f'’"
_UNITS = "%$€£"
_AROUND = f" \t\u00a0\u202f{_UNITS}"
_SAMPLE = 2000
# How accounts write a negative number: (1.50), ($1.50), 1.50- or -$1.50.
_NEGATIVE = rf"^(?:\([ {_UNITS}]*([0-9.][^()]*?)[ {_UNITS}]*\)|([0-9][0-9.,]*)-|-[{_UNITS}] ?([0-9].*))$"


def _pattern(mark: str) -> str:
    groups = f"[{',' if mark == '.' else '.'}{_SPACES}]"
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{groups}[0-9]{{3}})+)"
    return f"[-+]?(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"


_NUMBER = {mark: _pattern(mark) for mark in ".,"}
_EITHER = f"(?:{_NUMBER['.']})|(?:{_NUMBER[',']})"


def _tidy(cells: pd.Series) -> pd.Series:
    plain = cells.str.strip(_AROUND).str.replace("−", "-")
    return plain.str.replace(_NEGATIVE, r"-\1\2\3", regex=True)


def _is_number(cell: str) -> bool:
    plain = cell.strip(_AROUND).replace("−", "-")
    return bool(re.fullmatch(_EITHER, plain) or re.fullmatch(_EITHER, re.sub(_NEGATIVE, r"-\1\2\3", plain)))


def _is_gap(cells: pd.Series) -> pd.Series:
    return cells.str.strip().str.lower().isin(_GAPS)


def looks_numeric(cells: pd.Series) -> bool:
    """Mostly numbers, so that a typing error is reported and does not make the column nominal."""
    if cells.dtype.kind == "f":
        return True
    filled = cells if len(cells) < _SAMPLE else cells[cells != ""]
    sample = Counter(filled.iloc[:: len(filled) // _SAMPLE + 1].tolist())
    present = {cell: count for cell, count in sample.items() if cell.strip().lower() not in _GAPS}
    if any(re.fullmatch("0[0-9]+", cell) for cell in present):  # 007 is a code
        return False
    numbers = (n for cell, n in present.items() if _is_number(cell))
    return sum(numbers) > 0.6 * sum(present.values())


def read_numbers(table: RawTable, names: Sequence[str], decimal: str | None) -> Array:
    """The named columns as an array of shape (items, columns), with NaN for a gap."""
    typed = [name for name in names if table.cells[name].dtype.kind != "f"]
    marks = {name: decimal or _mark_shown(table.cells[name]) for name in typed}
    shown_by_others = {mark for mark in marks.values() if mark}
    numbers = np.empty((len(table.cells), len(names)))
    for place, name in enumerate(names):
        if name in marks:
            marks[name] = mark = marks[name] or _assumed_mark(table, name, shown_by_others)
            numbers[:, place] = _parsed(table, name, mark)
        else:
            numbers[:, place] = table.cells[name]
        if (infinite := np.isinf(numbers[:, place])).any():
            raise table.report.error(
                table.line_of(infinite), f"{shown(name)} is infinite. Give a number, or leave the cell empty."
            )
        if (gaps := np.isnan(numbers[:, place])).any():
            table.report.tally("Gaps among the numbers", table.line_of(gaps), int(gaps.sum()))
    if typed:
        used = sorted(shown_by_others or {str(mark) for mark in marks.values()})
        table.report.settings["decimal"] = used[0] if len(used) == 1 else None
        reason = (
            CHOSEN if decimal else "the numbers show it" if shown_by_others else "no number shows another"
        )
        table.report.decide(
            "decimal mark", " and ".join({".": "point", ",": "comma"}[m] for m in used), reason
        )
    return numbers


def _mark_shown(cells: pd.Series) -> str | None:
    """The mark that most values need: 0,5 and 1.234,5 need the comma, while 1,234 could have either."""
    if not cells.str.contains(",", regex=False).any():
        return "." if cells.str.contains(r"\.(?:[0-9]{1,2}\b|[0-9]{4})|\b0\.[0-9]|[0-9]{4}\.").any() else None
    marked = _tidy(cells[cells.str.contains("[.,]")].iloc[: 10 * _SAMPLE])
    point, comma = (marked.str.fullmatch(_NUMBER[mark]) for mark in ".,")
    for_point, for_comma = int((point & ~comma).sum()), int((comma & ~point).sum())
    return None if not for_point + for_comma else "." if for_point >= for_comma else ","


def _assumed_mark(table: RawTable, name: str, shown_by_others: set[str]) -> str:
    if len(shown_by_others) == 1:
        return next(iter(shown_by_others))
    unclear = table.cells[name].str.contains("[0-9],[0-9]{3}")
    if not unclear.any():
        return "."
    if table.defaults.decimal:
        return table.defaults.decimal
    value = table.cells[name][unclear].iloc[0]
    raise table.report.error(
        table.line_of(unclear),
        f"{shown(value)} in {shown(name)} could be {value.replace(',', '.')} or {value.replace(',', '')}. "
        "Set the decimal mark.",
    )


def _parsed(table: RawTable, name: str, mark: str) -> Array:
    cells = table.cells[name]
    if cells.str.fullmatch(f"(?:-?[0-9]+(?:[{mark}][0-9]+)?(?:[eE][-+]?[0-9]+)?)?").all():  # most files
        return _floats(cells.mask(cells == "", "nan"))
    gaps, tidy = _is_gap(cells), _tidy(cells)
    wrong = ~(gaps | tidy.str.fullmatch(_NUMBER[mark]))
    if wrong.any():
        value = cells[wrong].iloc[0]
        other_mark = re.fullmatch(_EITHER, tidy[wrong].iloc[0])
        cause = f"does not have the decimal mark '{mark}'" if other_mark else "is not a number"
        raise table.report.error(
            table.line_of(wrong),
            f"{shown(value)} in the numeric column {shown(name)} {cause}. "
            "Correct it, leave the cell empty, or read the column as nominal.",
        )
    _check_units(table, name, cells[~gaps])
    if (bracketed := cells.str.contains("(", regex=False)).any():
        table.report.tally("Numbers in brackets read as negative", table.line_of(bracketed), bracketed.sum())
    digits = tidy.mask(gaps, "nan").str.replace(f"[{',' if mark == '.' else '.'}{_SPACES}]", "", regex=True)
    return _floats(digits)


def _floats(digits: pd.Series) -> Array:
    return np.asarray(digits.str.replace(",", ".").astype("float64[pyarrow]"), np.float64)


def _check_units(table: RawTable, name: str, present: pd.Series) -> None:
    """5% among plain numbers could be 5 or 0.05, so a sign is dropped only if every value has it."""
    signed = present[present.str.contains(f"[{_UNITS}]")]
    if signed.empty:
        return
    unit = next(sign for sign in _UNITS if sign in signed.iloc[0])
    without = present[~present.str.contains(unit, regex=False)]
    if not without.empty:
        raise table.report.error(
            int(table.lines[without.index[0]]),
            f"{shown(without.iloc[0])} in {shown(name)} has no {unit}, unlike {shown(signed.iloc[0])}. "
            "Write the whole column in one way.",
        )
    table.report.note(f"The {unit} signs in {shown(name)} are left out of its numbers.")
