"""A pandas DataFrame, with a row for each item or with lists in its cells."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from seqexplore.data.reading.notes import ReadingNotes
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.parsing.cell_lists import spread_lists
from seqexplore.data.reading.parsing.records import flattened, spread, text_of
from seqexplore.data.reading.parsing.span_records import read_spans
from seqexplore.data.reading.raw_table import RawTable, check_items, distinct_names, text_array


def read_frame(frame: pd.DataFrame, options: ReadOptions, report: ReadingNotes | None = None) -> RawTable:
    if report is None:
        report = ReadingNotes("DataFrame", unit="row")
        report.decide("format", "DataFrame", "rows are counted from 0")
    if frame.empty:
        raise report.error(None, "there are no rows of data. Check that this is the right table.")
    check_items(report, *frame.shape)
    named = not isinstance(frame.columns, pd.RangeIndex)
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels or None, drop=not levels).reset_index(drop=True)
    frame = frame.set_axis(
        distinct_names(str(name) if named else "" for name in frame.columns), axis="columns"
    )
    if any(isinstance(value, list | tuple | np.ndarray | dict) for value in frame.iloc[0]):
        rows = enumerate(frame.to_dict("records"))
        records = [(at, {name: _plain(row[name]) for name in row}) for at, row in rows]
        if marked := read_spans(report, records, options):
            return marked
        if any(isinstance(value, list) for value in flattened(records[0][1]).values()):
            return spread(report, records, options)
    cells = pd.DataFrame({name: _cells(report, frame[name]) for name in frame})
    table = spread_lists(RawTable(report, cells, np.arange(len(frame)), named=named), options)
    if table.grouped:
        return table
    return replace(table, defaults=ReadOptions(nominal=tuple(frame.select_dtypes("category").columns)))


def _cells(report: ReadingNotes, column: pd.Series) -> Any:
    if column.dtype.kind == "f":
        return column.to_numpy(np.float64, na_value=np.nan)
    return text_array(report, [text_of(value) for value in column.astype(object).where(column.notna(), None)])


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(each) for each in value]
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    return None if value is pd.NA or (isinstance(value, float) and value != value) else value
