"""A figure together with its title, caption and numbers."""

import json
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seqexplore.charts.toolkit import export
from seqexplore.charts.toolkit.layout import VegaLite
from seqexplore.core.cells import plain_value, to_csv
from seqexplore.core.errors import InputError
from seqexplore.core.files import write_file

FORMATS = ("svg", "pdf", "png", "html", "csv")


def records(frame: pd.DataFrame) -> dict[str, Any]:
    """A frame as the data of an Altair chart: `alt.Chart(records(frame))`.

    A chart over the frame itself can lose its data to another thread. The rows are one JSON string,
    since Altair would otherwise copy, hash and check each of them at every step.
    """
    finite = frame.replace([np.inf, -np.inf], np.nan)
    columns = [finite[name].astype(object).where(finite[name].notna(), None).tolist() for name in finite]
    rows = [dict(zip(map(str, finite.columns), row, strict=True)) for row in zip(*columns, strict=True)]
    return {"values": json.dumps(rows, default=plain_value), "format": {"type": "json"}}


@dataclass(frozen=True, eq=False, repr=False)
class Chart:
    """`data` is the tidy frame behind `figure`, an Altair chart. Title and caption are plain text."""

    title: str
    data: pd.DataFrame
    figure: Any
    caption: str = ""

    @cached_property
    def spec(self) -> VegaLite:
        """The figure in Vega-Lite, with all its rows under "datasets", before theme and size."""
        if isinstance(self.figure, dict):
            return self.figure
        datasets: dict[str, Any] = {}
        # Below the top level Altair applies no global theme. Checking the schema would triple the time.
        spec = self.figure.to_dict(validate=False, context={"top_level": False, "datasets": datasets})
        rows = {name: json.loads(each) if isinstance(each, str) else each for name, each in datasets.items()}
        return {**spec, "datasets": rows}

    def export(self, format: str, size: str = "page", *, titled: bool = True) -> bytes:
        """The chart as "svg", "pdf", "png", "html" or "csv", at "column", "page" or "slide" size."""
        if format not in FORMATS:
            raise InputError(f"A chart cannot be saved as {format!r}. Use one of: {', '.join(FORMATS)}.")
        if format == "csv":
            return to_csv(self.data)
        if format == "html":
            return export.to_html(self.spec, self.title, self.caption, size).encode()
        return export.to_picture(self.spec, self.title if titled else "", size, format)

    def save(self, path: str | os.PathLike[str], size: str = "page", *, titled: bool = True) -> Path:
        """Write the chart in the format that the path's suffix names."""
        return write_file(path, self.export(Path(path).suffix.lower().removeprefix("."), size, titled=titled))

    def _repr_svg_(self) -> str:
        return self.export("svg").decode()

    def __repr__(self) -> str:
        return f"<Chart: {self.title}>"
