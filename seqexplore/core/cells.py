"""The cells of a DataFrame as CSV and JSON hold them."""

import csv
import io
import re
from typing import Any

import numpy as np
import pandas as pd

# A spreadsheet runs what starts like a formula. A lone sign, a run of them or a number is harmless.
_FORMULA = re.compile(r"\s*(?![-+]+$|[=@]$|[-+][\d.]+(e[-+]?\d+)?$)[-+=@]")


def plain_value(value: Any) -> Any:
    """What JSON can hold of a cell."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8 with every digit. Text that a spreadsheet would run gets a leading apostrophe."""

    def cell(value: Any) -> Any:
        if isinstance(value, str):
            return f"'{value}" if _FORMULA.match(value) else value
        return "" if is_missing(value) else value

    frame = with_index(frame)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerows(map(cell, row) for row in [frame.columns, *frame.itertuples(index=False, name=None)])
    # Excel reads UTF-8 only after a byte-order mark, which plain ASCII is better without.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """A named index is data, and becomes columns; an unnamed one is dropped."""
    return frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)


def is_missing(value: Any) -> bool:
    return pd.api.types.is_scalar(value) and pd.isna(value)
