"""What every page begins with: its title, and its finding as a sentence."""

import streamlit as st

from seqexplore.engine.provisional import progress_note
from seqexplore.ui.session import pins
from seqexplore.ui.widgets.show import plain

_ABOUT = "frame-about"


def header(title: str, about: str) -> None:
    """One row, with room at its right for the state of a run. `about` is Markdown."""
    st.session_state[_ABOUT] = about
    with st.container(horizontal=True, vertical_alignment="center", key="page-header"):
        st.title(title, anchor=False, width="content")
        with st.popover("About", icon=":material/help:", type="tertiary"):
            st.markdown(about)


def about() -> str:
    """What the latest header says of its page."""
    return st.session_state.get(_ABOUT, "")


def finding(sentence: str) -> None:
    """What the chart below shows, as plain text."""
    note = progress_note(*pins.current_origins())
    so_far = ":gray[So far:] " if note and note not in sentence else ""
    st.markdown(f"#### {so_far}{plain(sentence)}")
