"""The cells of a DataFrame as CSV and JSON hold them."""

import csv
import io
import re
from typing import Any

import numpy as np
import pandas as pd

# A spreadsheet runs what starts like a formula. A lone sign or a run of them is harmless, and so is a
# number, whatever its separators and its unit: -1,423 or -1 234,5 %.
_NUMBER = r"[-+][$€£]?[\d.,][\d.,'’ \u00a0\u202f]*+(?:[eE][-+]?\d+)?\s?[%$€£]?"
_FORMULA = re.compile(rf"\s*(?![-+]+$|[=@]$|{_NUMBER}$)[-+=@]")


def plain_value(value: Any) -> Any:
    """What JSON can hold of a cell."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


def as_spreadsheet_text(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def to_csv(frame: pd.DataFrame, separator: str = ",") -> bytes:
    """UTF-8 with every digit. Text that a spreadsheet would run gets a leading apostrophe."""

    def cell(value: Any) -> Any:
        if isinstance(value, str):
            return as_spreadsheet_text(value)
        return "" if is_missing(value) else value

    frame = with_index(frame)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerows(map(cell, row) for row in [frame.columns, *frame.itertuples(index=False, name=None)])
    # Excel reads UTF-8 only after a byte-order mark, which plain ASCII is better without.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """A named index is data, and becomes columns; an unnamed one is dropped."""
    return frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)


def is_missing(value: Any) -> bool:
    return pd.api.types.is_scalar(value) and pd.isna(value)
