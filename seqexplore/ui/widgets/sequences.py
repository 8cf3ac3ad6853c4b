"""Draws one sequence with rows of labels."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from seqexplore.charts.sequences import LabelledSequence
from seqexplore.data.corpus import Corpus

Rows = Mapping[str, Sequence[Any]]  # a row's title to its label for each item


def show_sequence(
    corpus: Corpus, number: int, predictions: Rows | None = None, highlight: bool = True
) -> None:
    """A sequence of the corpus over its true labels and any predictions, mistakes marked."""
    st.html(LabelledSequence.of(corpus, number, predictions, highlight=highlight))


def show_items(
    items: Sequence[Any], truth: Sequence[Any] | None = None, predictions: Rows | None = None
) -> None:
    """The same for loose items, such as typed tokens. Without `truth`, nothing is marked."""
    st.html(LabelledSequence(items, truth, predictions or {}))
