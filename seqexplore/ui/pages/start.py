"""The Start page: what this is, with a small real sweep that needs no click."""

import streamlit as st

from seqexplore.charts.sweeps import leaderboard_chart
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Spec
from seqexplore.ui import shell
from seqexplore.ui.session.running import run_panel
from seqexplore.ui.widgets.show import show_chart

# Each runs at its default setting. The first start compiles them, so the quickest to compile come first.
_LEARNERS = ("hmm", "perceptron", "crf", "multiclass-svm", "searn", "structured-svm", "m3n")
_ROUTES = {
    "lessons": ("New to this? Take a lesson", "Short experiments, each with a question to answer first."),
    "windows": ("Find how much context helps", "Contour plots over the width of a sliding window."),
    "upload": ("Bring your own data", "CoNLL, CSV, Excel, JSON and more, as you saved it."),
}


def render() -> None:
    st.title("seqexplore")
    st.write(
        "Train, tune and compare **sequence labellers**: programs that give every item of a sequence a "
        "label, such as a part of speech to each word or a letter to each handwritten shape."
    )
    chart, routes = st.columns([3, 2], gap="large")
    with routes:
        if st.button("Tune these learners", type="primary", icon=":material/arrow_forward:"):
            st.switch_page(shell.page("sweep"))
        st.caption("Sweep each one's knob on handwriting, text, sounds or proteins.")
        for name, (label, explanation) in _ROUTES.items():
            with st.container(gap="xxsmall"):
                st.page_link(shell.page(name), label=label)
                st.caption(explanation)
    with chart:
        spec = Spec("digits", grids={name: {} for name in _LEARNERS})
        run_panel(spec, _draw, autorun=True, shareable=False)


def _draw(results: Results) -> None:
    show_chart(leaderboard_chart(results), "start")
    st.caption(
        "Seven learners, untuned, read handwritten dates (real digits, in a synthetic order). Average loss "
        "is the share of a sequence's labels that are wrong. SLE, the Structured Learning Ensemble, "
        "combines the others."
    )
