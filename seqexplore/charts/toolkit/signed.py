"""Scores and weights of either sign: blue above zero and red below."""

from typing import Any

import altair as alt
import pandas as pd

from seqexplore.charts.toolkit.builders import tooltips
from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.core.reuse import reused

_IMAGES_ACROSS = 13


def minus_signs(cells: alt.Chart, column: str, frame: pd.DataFrame, **text: Any) -> alt.Chart:
    """Red and blue are the same grey in print, so clearly negative cells say so."""
    clearly = -float(frame[column].abs().max()) / 4
    text.setdefault("fontSize", {"expr": "min(12, 1.2 * bandwidth('x'))"})  # or narrow cells' signs join up
    return cells.mark_text(text="−", color="black", **text).transform_filter(f"datum.{column} < {clearly}")


def signed_fill(column: str, title: str, frame: pd.DataFrame) -> alt.Fill:
    reach = float(frame[column].abs().max()) or 1.0
    scale = {"domain": [-reach, 0, reach], "range": ["#b2182b", "#f4f4f4", "#0b5aa5"], "interpolate": "lab"}
    return alt.Fill(field=column, type="quantitative", scale=scale, legend={"title": title})


@reused
def images_chart(images: pd.DataFrame, title: str, caption: str = "") -> Chart:
    """A picture for each label, from rows of label, row, column and, last, the value."""
    value = str(images.columns[-1])
    labels = list(images["label"].unique())
    labels = sorted(labels) if len(labels) > 2 else labels
    rows, columns = images["row"].max() + 1, images["column"].max() + 1
    across, gap = min(len(labels), _IMAGES_ACROSS if rows > columns else 5), 1.5
    place = images["label"].map({label: number for number, label in enumerate(labels)})
    # One view with computed corners, since wrapped panels would not keep the pixels square.
    cells = images.assign(
        _x=place % across * (columns + gap) + images["column"],
        _y=place // across * (rows + 3 * gap) + images["row"] + 2 * gap,
    )
    size = min(12, 760 // (across * (columns + gap)))
    width, height = cells["_x"].max() + 1, cells["_y"].max() + 1
    x = alt.X("_x:Q", axis=None, scale={"domain": [0, width], "nice": False})
    y = alt.Y("_y:Q", axis=None, scale={"domain": [height, 0], "nice": False})
    pixels = alt.Chart().mark_rect().transform_calculate(_x2="datum._x + 1", _y2="datum._y + 1")
    fill = signed_fill(value, value.title(), images)
    pixels = pixels.encode(x=x, y=y, x2="_x2:Q", y2="_y2:Q", fill=fill, tooltip=tooltips(cells))
    names = alt.Chart().mark_text(align="left", baseline="bottom", dy=-2, fontWeight="bold")
    names = names.encode(x=x, y=y, text="label:N").transform_filter("datum.row == 0 && datum.column == 0")
    centres = alt.Chart().transform_calculate(_x="datum._x + 0.5", _y="datum._y + 0.5").encode(x=x, y=y)
    signs = minus_signs(centres, value, images, fontSize=size)
    figure = alt.layer(
        pixels, signs, names, data=records(cells), width=int(width * size), height=int(height * size)
    )
    return Chart(title, images, figure, caption)
