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
from seqexplore.charts.toolkit.export import ChartSize
from seqexplore.charts.toolkit.layout import VegaLite
from seqexplore.charts.toolkit.stepper import with_timer
from seqexplore.core.disk.cells import plain_value, to_csv
from seqexplore.core.disk.files import write_file
from seqexplore.core.errors import InputError
from seqexplore.engine.provisional import noted, with_note

FORMATS = ("svg", "pdf", "png", "html", "csv")
TITLED = "titled"  # a tooltip's format type: its format is then an expression for the words to show


def records(frame: pd.DataFrame) -> dict[str, Any]:
    """A frame as the data of an Altair chart: `alt.Chart(records(frame))`.

    A chart over the frame itself can lose its data to another thread. The rows are one JSON string,
    since Altair would otherwise copy, hash and check each of them at every step.
    """
    finite = frame.replace([np.inf, -np.inf], np.nan)
    columns = [finite[name].astype(object).where(finite[name].notna(), None).tolist() for name in finite]
    rows = [dict(zip(map(str, finite.columns), row, strict=True)) for row in zip(*columns, strict=True)]
    return {"values": json.dumps(rows, default=plain_value), "format": {"type": "json"}}


def _with_titled_tooltips(view: VegaLite) -> VegaLite:
    """Vega-Lite can rename values on an axis but not in a tooltip, which must read a computed column."""
    tips = view.get("encoding", {}).get("tooltip")
    for tip in tips if isinstance(tips, list) else []:
        if tip.get("formatType") == TITLED:
            del tip["formatType"]
            tip["field"] = f"_{tip['field']}_title"
            view.setdefault("transform", []).append({"calculate": tip.pop("format"), "as": tip["field"]})
    parts = [part for kind in ("layer", "concat", "hconcat", "vconcat") for part in view.get(kind, ())]
    for inner in [*parts, *([view["spec"]] if "spec" in view else ())]:
        _with_titled_tooltips(inner)
    return view


@dataclass(frozen=True, eq=False, repr=False)
class Chart:
    """A figure with the numbers behind it. It displays in Jupyter, and can `save` itself.

    Attributes
    ----------
    title, caption : str
        What it shows and how to read it, as plain text.
    data : DataFrame
        The numbers that are drawn.
    figure : Altair chart
        The drawing, before the theme and the size are applied.
    provisional : str
        Such as "provisional, 16 of 39 trials" if its results were unfinished. Every export shows it.
    heading : str
        The title, with that mark.
    """

    title: str
    data: pd.DataFrame
    figure: Any
    caption: str = ""
    provisional: str = ""

    @property
    def heading(self) -> str:
        return noted(self.title, self.provisional)

    @cached_property
    def spec(self) -> VegaLite:
        """The figure in Vega-Lite, with all its rows under "datasets", before theme and size."""
        if isinstance(self.figure, dict):
            return self.figure
        datasets: dict[str, Any] = {}
        # With top_level off, Altair leaves out the user's global theme. Validating would triple the time.
        spec = self.figure.to_dict(validate=False, context={"top_level": False, "datasets": datasets})
        rows = {name: json.loads(each) if isinstance(each, str) else each for name, each in datasets.items()}
        return {**with_timer(_with_titled_tooltips(spec)), "datasets": rows}

    def export(
        self,
        format: str,
        size: ChartSize = "page",
        *,
        titled: bool = True,
        title: str | None = None,
        font: str | None = None,
    ) -> bytes:
        """The chart as the content of a file.

        Parameters
        ----------
        format : str
            "svg", "pdf", "png", "html", or "csv" for the numbers behind it.
        size : str, float or (float, float), default "page"
            "column" (3.4 inches wide), "page" (7 inches) or "slide"; a width in inches; or a width and a
            height in inches.
        titled : bool, default True
            Whether a picture carries its title.
        title : str, optional
            A title in place of the chart's own.
        font : str, optional
            "sans-serif", "serif", "monospace", or the name of an installed font. By default, the one given to
            the figure's `configure`, or Liberation Sans.

        Returns
        -------
        bytes
            The content.
        """
        if format not in FORMATS:
            raise InputError(f"A chart cannot be saved as {format!r}. Use one of: {', '.join(FORMATS)}.")
        if format == "csv":
            return to_csv(with_note(self.data, self.provisional))
        heading = self.heading if title is None else noted(str(title), self.provisional)
        spec = self.spec
        if font is not None:
            spec = {**spec, "config": {**spec.get("config", {}), "font": font}}
        if format == "html":
            return export.to_html(spec, heading, self.caption, size).encode()
        return export.to_picture(spec, heading if titled and title != "" else self.provisional, size, format)

    def save(
        self,
        path: str | os.PathLike[str],
        size: ChartSize = "page",
        *,
        titled: bool = True,
        title: str | None = None,
        font: str | None = None,
    ) -> Path:
        """Write the chart to a file.

        Parameters
        ----------
        path : path
            A name that ends in .svg, .pdf, .png, .html or .csv, which sets the format.
        size : str, float or (float, float), default "page"
            "column" (3.4 inches wide), "page" (7 inches) or "slide"; a width in inches; or a width and a
            height in inches.
        titled : bool, default True
            Whether a picture carries its title.
        title : str, optional
            A title in place of the chart's own.
        font : str, optional
            "sans-serif", "serif", "monospace", or the name of an installed font. By default, the one given to
            the figure's `configure`, or Liberation Sans.

        Returns
        -------
        Path
            The file that was written.
        """
        format = Path(path).suffix.lower().removeprefix(".")
        return write_file(path, self.export(format, size, titled=titled, title=title, font=font))

    def _repr_svg_(self) -> str:
        return self.export("svg").decode()

    def __repr__(self) -> str:
        return f"<Chart: {self.heading}>"
