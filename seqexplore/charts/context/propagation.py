"""A window classifier's errors along its output context."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from seqexplore.charts.bias_variance import named
from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.builders import Field, lines
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.charts.toolkit.theme import Style
from seqexplore.core.errors import InputError
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results
from seqexplore.experiments.context.propagation import propagation_table

_ACROSS = Field("output_context", "Output context (OC)")
_GUIDED = Style("Given the true history", theme.BLUE, theme.DASHED, "square")


@reused
def propagation_chart(results: Results, learner: str, show: str = "items", **fixed: Any) -> Chart:
    """Draw what feeding back its own labels does to a window classifier, along the output context.

    Parameters
    ----------
    results : Results
        An experiment that varies a window classifier's output context, with or without replicates.
    learner : str
        A learner's name in the results, such as "window-c45".
    show : str, default "items"
        "items" (item error and its two parts), "sequences" (the share wholly right), "clustering" (errors
        per wrong sequence) or "beam" (item error at each beam width).
    **fixed
        One value for each other parameter that varies, or for `size`, as in `input_context=1`.

    Returns
    -------
    Chart
        Its `data` has `output_context`, `curve` and `value`; for "beam", `output_context`, `decoder` and
        `item_error`.

    Examples
    --------
    >>> grids = {"window-c45": {"output_context": [0, 1]}}
    >>> results = sx.run(sx.Spec("sample-sounds", grids=grids, replicates=3), progress=False)
    >>> sx.plot.propagation(results, "window-c45")
    <Chart: Item error and its two parts: C4.5 window>
    """
    if show not in PROPAGATION_CHARTS:
        raise InputError(f"show is {show!r}. It must be one of: {', '.join(PROPAGATION_CHARTS)}.")
    return PROPAGATION_CHARTS[show](propagation_table(results, learner, **fixed), named(learner, fixed))


def _beams(table: pd.DataFrame, name: str) -> Chart:
    """Item error at each beam width, above the error given the true history."""
    styles = {
        f"beam {beam}": theme.nth_style(place, f"Beam of {beam}") if beam > 1 else Style("Greedy", theme.INK)
        for place, beam in enumerate(table["beam"].unique())
    }
    styles["true history"] = _GUIDED._replace(marker="down")
    guided = table.drop_duplicates(_ACROSS.name)
    frame = pd.concat(
        [
            table.assign(decoder="beam " + table["beam"].astype(str)),
            guided.assign(decoder="true history", item_error=guided["error_given_history"]),
        ]
    )[["decoder", _ACROSS.name, "item_error"]]
    figure = lines(
        frame, _ACROSS, Field("item_error", "Item error", percent=True), Field("decoder", styles=styles)
    )
    caption = "A beam keeps several partial labellings, so that later items can overturn an early mistake."
    return Chart(f"Item error with a beam: {name}", frame, figure.properties(height=250), caption)


@dataclass(frozen=True)
class _Curves:
    """A chart of some columns of the table, for the greedy decoder."""

    title: str
    up: Field
    styles: dict[str, Style]  # by column
    caption: str

    def __call__(self, table: pd.DataFrame, name: str) -> Chart:
        frame = table[table["beam"] == table["beam"].min()].melt(_ACROSS.name, list(self.styles), "curve")
        figure = lines(frame, _ACROSS, self.up, Field("curve", styles=self.styles))
        return Chart(f"{self.title}: {name}", frame, figure.properties(height=250), self.caption)


PROPAGATION_CHARTS: dict[str, Callable[[pd.DataFrame, str], Chart]] = {
    "items": _Curves(
        "Item error and its two parts",
        Field("value", "Share of items", percent=True, zero=True),
        {
            "item_error": Style("Item error", theme.INK),
            "error_given_history": _GUIDED,
            "propagation_cost": Style("Cost of propagation", theme.VERMILION, theme.DOTTED, "up"),
        },
        "The cost of propagation is the error added by feeding back predicted labels in place of true ones.",
    ),
    "sequences": _Curves(
        "Whole sequences right",
        Field("value", "Share of sequences", percent=True, zero=True),
        {
            "sequence_accuracy": Style("Measured", theme.INK),
            "independent_accuracy": Style("If errors were independent", theme.GREEN, theme.DASHED, "diamond"),
        },
        "Independent errors at the same item error e would leave (1 − e)^length of the sequences right.",
    ),
    "clustering": _Curves(
        "Errors per wrong sequence",
        Field("value", "Wrong items"),
        {
            "errors_per_wrong_sequence": Style("Fed its own labels", theme.INK),
            "errors_per_wrong_sequence_given_history": _GUIDED,
        },
        "The same sequences are wrong on both curves. Propagation only adds errors to them.",
    ),
    "beam": _beams,
}
