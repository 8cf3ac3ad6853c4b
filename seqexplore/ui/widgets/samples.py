"""Controls for results that hold several samples, shared by the Ensemble and Compare pages."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import streamlit as st

from seqexplore.charts.comparison import title_of
from seqexplore.charts.sequences import shown_items
from seqexplore.charts.toolkit.builders import PICK
from seqexplore.engine.results import Results
from seqexplore.experiments.comparison import finished_answers
from seqexplore.experiments.mistakes import side_by_side, source_of
from seqexplore.ui.widgets import controls
from seqexplore.ui.widgets.sequences import Rows, show_items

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


def follow_click(chart_key: str, keys: dict[str, str]) -> Callable[[], None]:
    """A chart's `on_select`, which copies the clicked cell's columns into controls."""

    def follow() -> None:
        for cell in st.session_state[chart_key]["selection"].get(PICK, []):
            for column, key in keys.items():
                controls.choose(key, cell[column])

    return follow


def show_labelled(
    results: Results, sample: int, sequence: int, rows: Rows, part: slice = slice(None)
) -> None:
    """Part of a test sequence over rows of labels. Without the data, positions stand in for its items."""
    table, source = (
        side_by_side(results, sequence, sample, {}).iloc[part],
        source_of(results, sample, sequence),
    )
    items = table["position"].astype(str).tolist()
    if source is not None:
        cut = np.array([0, *part.indices(source.X.n_items)[:2], source.X.n_items])
        items = shown_items(replace(source.X, offsets=cut).take([1]), source.about.image_shape)
    show_items(items, table["true"].tolist(), {title: labels[part] for title, labels in rows.items()})


def choose_pair(results: Results, sample: int, measure: str) -> tuple[str, str]:
    """Two different contestants."""
    order = list(finished_answers(results, sample, measure))
    first = controls.select("Compare", order, PAIR["first"], format_func=title_of)
    others = [name for name in order if name != first]
    return first, controls.select("With", others, PAIR["second"], format_func=title_of)
