"""Start's first screen: the idea in one example, and the four ways in.

The shell draws this before it imports the learners, so nothing here may import numba or scikit-learn.
"""

from functools import cache

import streamlit as st

from seqexplore.core.errors import InputError
from seqexplore.data.datasets import HANDWRITING, OFFLINE_HANDWRITING, load, opening_data
from seqexplore.experiments.first_look import FirstLook
from seqexplore.ui import shell
from seqexplore.ui.views.first_look import show_first_look
from seqexplore.ui.widgets.handwriting import offer_handwriting

_HEADINGS = {
    HANDWRITING: "A handwritten word, without its first letter",
    OFFLINE_HANDWRITING: "Handwritten digits, blotted and strung into a date (DDMMYYYY)",
}
_WAYS = {
    "sweep": ("Sweep a parameter", "Turn each learner's knob, and watch its errors fall and rise."),
    "ensemble": ("Build an ensemble", "Let a committee of models vote on the labels."),
    "windows": ("Map the context", "How many neighbours should a classifier look at?"),
    "bias_variance": ("Split the error", "How much of it is bias, and how much is variance?"),
}
_look_at = cache(FirstLook.of)
# Each link covers its whole card.
_CARDS = """<style>
.st-key-ways-in .stColumn {position: relative; padding-block: 0.6rem 0.8rem}
.st-key-ways-in .stColumn:is(:hover, :focus-within) {border-color: #2f86cc; background: #2f86cc14}
.st-key-ways-in .stColumn * {position: static}
.st-key-ways-in a {padding-left: 0; background: none !important}
.st-key-ways-in a p {font-size: 1.15rem}
.st-key-ways-in a::after {content: ""; position: absolute; inset: 0; z-index: 1}
</style>"""


def draw() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.title("seqexplore", width="content", anchor=False)
        st.markdown(
            "Train, tune and compare programs that **label every item of a sequence**.", width="stretch"
        )
        offer_handwriting()
    name, look = first_look()
    with st.container(key="main-picture"):
        show_first_look(look, _HEADINGS[name])
    st.html(_CARDS)
    with st.container(key="ways-in"):
        columns = st.columns(len(_WAYS), border=True)
    for column, (page, (label, explanation)) in zip(columns, _WAYS.items(), strict=True):
        with column, st.container(gap="xxsmall"):
            st.page_link(shell.page(page), label=f":primary[**{label}**]")
            st.caption(explanation)


def first_look() -> tuple[str, FirstLook]:
    """The data's name and the example on it. A damaged download is left for the other pages to report."""
    try:
        return (name := opening_data()), _look_at(load(name))
    except InputError:
        return OFFLINE_HANDWRITING, _look_at(load(OFFLINE_HANDWRITING))
