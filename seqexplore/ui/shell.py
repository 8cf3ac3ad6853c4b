"""The frame around every page."""

import gc
from copy import copy
from functools import cache
from importlib import import_module
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from seqexplore.charts.toolkit import stepper
from seqexplore.core.disk.folders import app_folder
from seqexplore.core.turns import in_turn
from seqexplore.ui.session.owner import OwnerLink
from seqexplore.ui.session.visitor import VisitorCookie

MIDDLEWARE = [Middleware(OwnerLink), Middleware(VisitorCookie)]

# A page's file in `pages/`, its title and its icon. Its URL is the file's name, with hyphens.
SECTIONS = {
    "": [("start", "Start", "home")],
    "Data": [("data", "Data", "table"), ("upload", "Your data", "upload")],
    "Learners": [
        ("sweep", "Sweep", "show_chart"),
        ("ensemble", "Ensemble", "groups"),
        ("compare", "Compare", "balance"),
        ("inspect", "Inspect", "search"),
    ],
    "Context": [
        ("windows", "Windows", "view_week"),
        ("four_cases", "Four cases", "grid_view"),
        ("bias_variance", "Bias-variance", "target"),
    ],
    "Teach": [("lessons", "Lessons", "school"), ("papers", "Papers", "article")],
    "Share": [("report", "Report", "push_pin"), ("experiments", "Experiments", "history")],
}
_STYLE = Path(__file__).with_name("style.css").read_text(encoding="utf-8") + stepper.STYLE
# Drawn here, since a browser would fetch one of Streamlit's icons from a font host.
_TAB_ICON = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="#2f86cc">
<path d="M4 11h16v2H4z"/><circle cx="3.5" cy="12" r="3"/><circle cx="12" cy="12" r="3"/>
<circle cx="20.5" cy="12" r="3"/></svg>"""


def page(name: str) -> st.Page:
    """For `st.page_link` and `st.switch_page`, by its file's name or its URL."""
    return copy(_page(name.replace("-", "_") or "start"))  # Streamlit marks the one that a visitor is on


@cache
def _page(name: str) -> st.Page:
    title, icon = next(entry[1:] for entries in SECTIONS.values() for entry in entries if entry[0] == name)
    return st.Page(
        app_folder() / "pages" / f"{name}.py",
        title=title,
        icon=f":material/{icon}:",
        url_path=name.replace("_", "-"),
        default=name == "start",
    )


@in_turn()
def main() -> None:
    st.set_page_config(page_icon=_TAB_ICON, layout="wide")
    st.html(f"<style>{_STYLE}</style>")
    pages = {section: [page(entry[0]) for entry in entries] for section, entries in SECTIONS.items()}
    current = st.navigation(pages, position="top", expanded=True)
    if not current.url_path:  # Start's first screen needs no learner, so it does not wait for their imports
        from seqexplore.ui.pages import opening

        opening.draw()
    _import_the_rest()
    from seqexplore.ui.session import pins, running
    from seqexplore.ui.widgets import controls

    controls.start_page(current.url_path)
    pins.about_to_draw([])
    with running.page_of_runs(), running.errors_shown():
        current.run()
    with running.errors_shown():
        running.other_jobs()
    controls.write_url()


@cache
def _import_the_rest() -> None:
    """That takes seconds, so the frame is drawn first."""
    with st.spinner("Starting"):
        import_module("seqexplore.ui.session.running")
    gc.freeze()  # or every full collection would stop all visitors to go through the libraries again
