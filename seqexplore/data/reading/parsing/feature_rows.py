"""Gathers the named, weighted features of formats that list them for each item."""

import math
import re
from array import array
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import scipy.sparse

from seqexplore.core.wording import shown
from seqexplore.data.reading.notes import ReadingNotes
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.raw_table import RawTable, Row, tabulate

_WEIGHT = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


def is_weight(text: str) -> bool:
    return len(text) < 400 and bool(_WEIGHT.fullmatch(text))


class FeatureRows:
    def __init__(self, report: ReadingNotes) -> None:
        self._report = report
        self._numbers: dict[str, int] = {}
        self._indices, self._weights, self._ends = array("i"), array("d"), array("i", [0])

    def add(self, line: int, name: str, weight: str = "1") -> None:
        value = 1.0 if weight == "1" else float(weight) if is_weight(weight) else math.nan
        if not math.isfinite(value):
            raise self._report.error(
                line, f"the weight {shown(weight)} of {shown(name)} is not a number. Write it as in 0.5."
            )
        self._indices.append(self._numbers.setdefault(name, len(self._numbers)))
        self._weights.append(value)

    def end_item(self) -> None:
        self._ends.append(len(self._indices))

    def table(self, labels: Iterable[Row]) -> RawTable:
        """`labels` yields each item's label once it has added that item's features."""
        table = tabulate(self._report, ["label"], labels)
        if not self._numbers:
            raise self._report.error(None, "no line has a feature after its label. Choose another format.")
        arrays = (np.array(self._weights), np.array(self._indices), np.array(self._ends))
        matrix = scipy.sparse.csr_array(arrays, shape=(len(table.cells), len(self._numbers)))
        matrix.sum_duplicates()
        self._report.decide(
            "features", f"{len(self._numbers):,} named in the file", "used with their own weights"
        )
        defaults = ReadOptions(label="label", token="", features=())
        return replace(
            table, grouped=True, defaults=defaults, sparse=matrix, sparse_names=tuple(self._numbers)
        )
