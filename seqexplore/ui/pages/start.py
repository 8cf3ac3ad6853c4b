"""The Start page below its first screen, which is in `opening`."""

import streamlit as st

from seqexplore.charts.sweeps import leaderboard_chart
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Spec
from seqexplore.experiments.first_look import FirstLook
from seqexplore.ui import shell
from seqexplore.ui.pages.opening import first_look
from seqexplore.ui.session.running import run_panel
from seqexplore.ui.widgets.show import plain, show_chart

# Each runs at its default setting. The first start compiles them, so the quickest to compile come first.
_LEARNERS = ("hmm", "perceptron", "crf", "multiclass-svm", "searn", "structured-svm", "m3n")
_ROUTES = {"lessons": "New to this? Take a lesson", "upload": "Bring your own data"}


def render() -> None:
    name, look = first_look()
    with st.container(horizontal=True, gap="medium"):
        for page, label in _ROUTES.items():
            st.page_link(shell.page(page), label=label)
    words, chart = st.columns([2, 3], gap="large")
    with words:
        _explain(look)
    with chart:
        # The learners compile while the visitor reads, so that the other pages need not wait for that.
        run_panel(Spec(name, grids={each: {} for each in _LEARNERS}), _draw, autorun=True, shareable=False)


def _explain(look: FirstLook) -> None:
    about, train = look.train.about, look.train
    different = len(set(map(tuple, train.y)))
    few = f", only {different:,} of them different" * (different < len(train))
    st.markdown(
        f"**The model above** is a small one, trained here on {len(train):,} {about.sequence_noun}s{few}. "
        "Logistic regression scores each image. Counts of which label follows which score the neighbours, "
        "and the Viterbi algorithm finds the labels that suit both best.\n\n"
        "**The app's learners** are seven ways to learn such scores, from Nguyen and Guo's comparison. The "
        "multiclass SVM labels item by item, and the other six use the neighbours' labels. SLE, the "
        "Structured Learning Ensemble, lets them vote."
    )
    st.caption(plain(f"{about.description} {about.credit}"))


def _draw(results: Results) -> None:
    show_chart(leaderboard_chart(results), "start")
    st.caption(
        "The learners are untuned, and have their own split of the data. Average loss is the share of a "
        "sequence's labels that are wrong."
    )
