"""Charts whose cells set controls."""

from typing import Any

import streamlit as st

from seqexplore.charts.toolkit.builders import PICK
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.engine.storage.trial import format_value
from seqexplore.ui.widgets import controls
from seqexplore.ui.widgets.show import show_chart


def show_clickable(chart: Chart, key: str, keys: dict[str, str]) -> None:
    """Draw a chart on which a click copies a cell's columns into controls; `keys` pairs the two."""
    drawings = st.session_state.setdefault("clicks-drawings", {})

    def widget() -> str:
        return f"{key}~{drawings.get(key, 0)}"

    def picked() -> dict[str, Any]:
        cells = st.session_state.get(widget(), {}).get("selection", {}).get(PICK, [])
        return {control: cell[column] for cell in cells for column, control in keys.items()}

    def follow() -> None:
        for control, value in picked().items():
            controls.choose(control, value)

    # A chart reports only a change of its picked cell. So once the controls have left that cell, a new
    # chart takes its place, with nothing picked.
    if any(controls.chosen(control) != format_value(value) for control, value in picked().items()):
        drawings[key] = drawings.get(key, 0) + 1
    show_chart(chart, key, follow, widget())
