"""The visitor's pinboard, and what a pinned chart was drawn from."""

from collections.abc import Sequence

import streamlit as st

from seqexplore.charts.toolkit.chart import Chart
from seqexplore.core.cache import BoundedCache
from seqexplore.core.disk.folders import home
from seqexplore.data.corpus import Corpus
from seqexplore.engine.results import Results
from seqexplore.reports.methods import data_paragraph
from seqexplore.reports.pinboard import Pinboard
from seqexplore.reports.study import measured_by, methods_of
from seqexplore.reports.tables import Table
from seqexplore.ui.session.visitor import visitor_id

Origin = Results | Corpus

_boards: BoundedCache[Pinboard] = BoundedCache(keep=200)


def pinboard() -> Pinboard:
    path = home() / "reports" / f"{visitor_id()}.json"
    return _boards.get(path, lambda: Pinboard(path))


def about_to_draw(origin: Origin | Sequence[Origin]) -> None:
    """Say what this page's next charts come from, for the methods paragraph of their pins."""
    origins = [origin] if isinstance(origin, Results | Corpus) else list(origin)
    st.session_state["pins-origins"] = origins


def current_origins() -> list[Origin]:
    return st.session_state.get("pins-origins", [])


def pin(item: Chart | Table, origins: Sequence[Origin]) -> Pinboard:
    board = pinboard()
    board.add(item, [_methods(each) for each in origins])
    return board


def _methods(origin: Origin) -> str:
    if isinstance(origin, Corpus):
        return data_paragraph(origin)
    return methods_of(measured_by(origin, st.query_params.get("measure")))
