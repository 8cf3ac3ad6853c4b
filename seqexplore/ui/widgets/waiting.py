"""What a page shows until its first trial is in."""

from collections import Counter

import numpy as np
import streamlit as st

from seqexplore.engine.plan import plan
from seqexplore.engine.spec import Spec
from seqexplore.learners.registry import family
from seqexplore.ui.widgets import frame
from seqexplore.ui.widgets.sequences import show_sequence
from seqexplore.ui.widgets.show import plain

_EXAMPLES = 3


def show_task(spec: Spec) -> None:
    """The page's question, what will be trained, and some of the sequences to learn from."""
    laid_out = plan(spec)
    corpus, trials = laid_out.corpus, Counter(slot.learner for slot in laid_out.empty.slots)
    st.markdown(frame.about())
    learners = ", ".join(f"{family(name).title} ({count:,})" for name, count in trials.items())
    st.caption(plain(f"The learners, with their numbers of trials: {learners}."))
    st.markdown(f"**{plain(f'They learn from {corpus.about.sequence_noun}s such as these')}**")
    training = laid_out.empty.samples[0].sequences("train")
    for number in np.random.default_rng(0).permutation(training)[:_EXAMPLES]:
        show_sequence(corpus, int(number))
