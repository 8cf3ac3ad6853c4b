"""The notice above results that a memorised list of label sequences may flatter."""

import streamlit as st

from seqexplore.charts.toolkit.theme import learner_style
from seqexplore.engine.results import Results
from seqexplore.experiments.context import word_list
from seqexplore.ui.widgets.show import show_table

_LESSON = "[Did it learn spelling, or the word list?](lessons?lesson=word-list)"
_HEADINGS = {"learner": "Learner", "output_context": "Order or OC", "known": "Known", "new": "New"}


def say_if_flattered(results: Results) -> None:
    if not word_list.is_flattered(results):
        return
    if not word_list.has_both_figures(results):
        other = (
            "For the loss on new ones, use the protocol “Known and new label sequences”, on the Compare or "
            "the Windows page."
        )
        st.info(f"{word_list.FLATTERY} {other} See the lesson {_LESSON}", icon=":material/info:")
        return
    st.info(
        f"{word_list.FLATTERY} The figures on this page mix known and new ones. See the lesson {_LESSON}",
        icon=":material/info:",
    )
    table = word_list.known_and_new(results)
    table["learner"] = [learner_style(name).title for name in table["learner"]]
    show_table(
        table.rename(columns=_HEADINGS),
        "Average test loss on known and on new label sequences",
        "known-and-new",
        ["Known", "New"],
        "A sequence is known if a training sequence has its labels. Validation chose each row's setting.",
        height="auto" if len(table) < 8 else 290,
    )
