"""The Four cases page: synthetic data on which it is known what context can give."""

from typing import Any

import pandas as pd
import streamlit as st

from seqexplore.charts.context.four_cases import context_chart
from seqexplore.data.datasets import DATASETS, best_error, load
from seqexplore.engine.results import Results
from seqexplore.experiments.context.four_cases import NAME, case_of, case_spec, helpful_contexts
from seqexplore.learners.registry import FAMILIES
from seqexplore.reports.sentences.context import context_finding
from seqexplore.ui import shell
from seqexplore.ui.session.running import run_panel, run_panels
from seqexplore.ui.widgets import controls, frame
from seqexplore.ui.widgets.sequences import show_sequence
from seqexplore.ui.widgets.show import plain, show_chart, show_table, titled

_DATASET = DATASETS[NAME]
_DEPENDENCES = ("label_dependence", "input_dependence")
_CASES = {"00": "00: neither", "01": "01: inputs", "10": "10: labels", "11": "11: both"}
_COLUMNS = {
    "case": "Case",
    "learner": "Learner",
    "helped": "What helped",
    "expected": "The paper expects",
    "without_context": "Error without context",
    "test_error": "Error with what helped",
    "best_achievable": "Best achievable",
}


def render() -> None:
    frame.header(
        "The four cases",
        "A label may depend on the label before it, on a neighbouring input, on both or on neither. Which "
        "should a learner then be shown: the neighbouring inputs (**input context**, IC), or the previous "
        "label (**output context**, OC)? Joshi and Dietterich predict the answer for a sliding window, "
        "a hidden Markov model (HMM) and a conditional random field (CRF).",
    )
    row = st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute")
    with row:
        view = controls.view({"one": "One case", "all": "All four (their Table 3)"})
    with st.sidebar:
        dependences = _sliders(*_DEPENDENCES) if view == "one" else {}
        options = dependences | _sliders("noise", "labels", "length")
        classifier, size = _training()
    if view == "one":
        with row:
            _presets(options)
        run_panel(case_spec(classifier, size, **options), _draw_one, autorun=True)
        _describe(options)
    else:
        specs = [case_spec(classifier, size, **options, **preset) for preset in _DATASET.presets.values()]
        run_panels(specs, _draw_all, autorun=True)
    st.page_link(
        shell.page("windows"),
        label="Next: choose the contexts for real data",
        icon=":material/arrow_forward:",
    )


def _sliders(*names: str) -> dict[str, Any]:
    return {name: controls.parameter(_DATASET.options[name], name) for name in names}


def _training() -> tuple[str, int]:
    with st.expander("Training"):
        classifier = controls.select(
            "The window's classifier",
            {name: each.short_title for name, each in FAMILIES.items() if each.group == "window"},
            "window",
            "window-c45",
        )
        size = controls.number(
            "Training sequences",
            "sequences",
            _DATASET.train_size,
            20,
            1_500,
            step=50,
            help="Some of them are held out as validation data, on which the contexts are chosen.",
        )
    return classifier, size


def _presets(options: dict[str, Any]) -> None:
    def preset(case: str) -> None:
        for name, value in _DATASET.presets[case].items():
            controls.choose(name, value)

    current = case_of(options)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
        st.markdown("Labels depend on", width="content")
        for case, title in _CASES.items():
            kind = "primary" if case == current else "secondary"
            st.button(title, type=kind, on_click=preset, args=(case,))  # type: ignore[arg-type]


def _describe(options: dict[str, Any]) -> None:
    show_sequence(load(NAME, **options), 0)
    st.caption(
        f"{plain(_DATASET.about.description)} Even a labeller that knows these rules can expect to get "
        f"**{best_error(NAME, **options):.1%}** of the items wrong: the best achievable error."
    )


def _draw_one(results: Results) -> None:
    helped = helpful_contexts(results)
    frame.finding(context_finding(helped) if len(helped) else "No learner has tried all its contexts yet.")
    show_chart(context_chart(results), "contexts")
    _table(helped, "Which contexts helped")


def _draw_all(cases: list[Results]) -> None:
    found = pd.concat([helpful_contexts(results) for results in cases if results.trials], ignore_index=True)
    if all(results.complete for results in cases):
        agreeing = (found["helped"] == found["expected"]).sum()
        frame.finding(f"What helped is what the paper expects in {agreeing} of {len(found)} rows.")
    _table(found, "Which contexts helped in each case")
    st.caption(
        "A case's first digit says whether labels depend on labels, and its second on neighbouring inputs."
    )


def _table(found: pd.DataFrame, title: str) -> None:
    if found.empty:
        return
    show_table(
        titled(found, _COLUMNS),
        title,
        "helped",
        percent=list(_COLUMNS.values())[-3:],
        height="content",
        caption="What helped is the least context that validation data cannot tell from the best; errors are "
        "shares of test items. One context can stand in for the other: a neighbour's input hints at its "
        "label, and its label at its input. So the HMM, which has no input context, can gain from OC in case "
        "01, and a window, which decides before it reaches the next label, from IC in case 10. "
        "A window also trains on true labels but is fed its own, so OC can fail it. The best achievable "
        "error is an average over all test sets, so a lucky one can fall a little below it.",
    )
