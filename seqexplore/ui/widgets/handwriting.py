"""The offer of the handwriting that the app would rather open on."""

import streamlit as st

from seqexplore.core.errors import InputError
from seqexplore.data.datasets import DATASETS, HANDWRITING, load


def offer_handwriting() -> None:
    """A button that downloads it and makes it the visitor's data. Nothing, once it is here."""
    dataset = DATASETS[HANDWRITING]
    if dataset.is_local():
        return
    terms = f"It is downloaded once, checked and kept. {dataset.about.credit} {dataset.about.terms}"
    if not st.button("Get the paper's handwriting (1\u00a0MB)", icon=":material/download:", help=terms):
        return
    # These are slow to import, and Start draws the button before it imports the learners.
    from seqexplore.ui.widgets import controls, show

    try:
        with st.spinner("Downloading"):
            load(HANDWRITING, progress=lambda *_: None)
    except InputError as error:
        st.error(show.plain(error), icon=":material/error:")
        return
    controls.choose("data", HANDWRITING)
    st.rerun()
