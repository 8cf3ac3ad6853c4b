"""Controls for results that hold several samples, shared by the Ensemble and Compare pages."""

from typing import Any

import streamlit as st

from seqexplore.charts.comparison import title_of
from seqexplore.charts.sequences import LabelledSequence, shown_items
from seqexplore.engine.results import Results
from seqexplore.experiments.comparing.comparison import finished_answers
from seqexplore.experiments.comparing.mistakes import side_by_side, source_of
from seqexplore.ui.widgets import controls
from seqexplore.ui.widgets.sequences import Rows

PAIR = {"first": "first", "second": "second"}  # a matrix's columns, to the controls of `choose_pair`


def finished_samples(results: Results) -> list[int]:
    """The samples that have a model with validation predictions."""
    return sorted({trial.sample for trial in results.trials if trial.replicate is None})


def has_models(results: Results) -> bool:
    if not finished_samples(results):
        st.info("These results hold bootstrap replicates alone. The Bias-variance page shows them.")
    return bool(finished_samples(results))


def choose_size(results: Results) -> int:
    sizes = sorted({results.samples[number].size for number in finished_samples(results)})
    if len(sizes) == 1:
        return sizes[0]
    return controls.select(
        "Training size", sizes, "shown.size", sizes[-1], format_func="{:,}".format, width=140
    )


def choose_fold(results: Results, size: int) -> int:
    """The number of a sample of that size."""
    samples = {
        results.samples[n].fold: n for n in finished_samples(results) if results.samples[n].size == size
    }
    if len(samples) == 1:
        return next(iter(samples.values()))
    return samples[controls.select("Fold", samples, "shown.fold", width=110)]


def show_labelled(
    results: Results, sample: int, sequence: int, rows: Rows, part: slice = slice(None), **look: Any
) -> None:
    """Part of a test sequence over rows of labels. Without the data, positions stand in for its items.

    `look` goes to `LabelledSequence`.
    """
    table, source = (
        side_by_side(results, sequence, sample, {}).iloc[part],
        source_of(results, sample, sequence),
    )
    items = table["position"].astype(str).tolist()
    if source is not None:
        items = shown_items(source.X.part(part), source.about.image_shape)
    shown = {title: labels[part] for title, labels in rows.items()}
    st.html(LabelledSequence(items, table["true"].tolist(), shown, results.samples[sample].names, **look))


def choose_pair(results: Results, sample: int, measure: str) -> tuple[str, str]:
    """Two different contestants."""
    order = list(finished_answers(results, sample, measure))
    first = controls.select("Compare", order, PAIR["first"], format_func=title_of)
    others = [name for name in order if name != first]
    return first, controls.select("With", others, PAIR["second"], format_func=title_of)
