"""The Inspect page: every learner labels one sequence, and one of them shows how."""

from typing import Any

import numpy as np
import streamlit as st

from seqexplore.charts.inspection import decodings_chart
from seqexplore.charts.sequences import shown_items
from seqexplore.charts.toolkit.theme import learner_style
from seqexplore.engine.results import Results
from seqexplore.engine.trial import Trial
from seqexplore.experiments import inspection_trials as chosen
from seqexplore.experiments.inspection import Inspection
from seqexplore.learners.base import Learner
from seqexplore.reports.study import measured_by
from seqexplore.ui.session.running import experiment_page
from seqexplore.ui.widgets import controls, inspect_views
from seqexplore.ui.widgets.grids import sweep_spec
from seqexplore.ui.widgets.sequences import show_items
from seqexplore.ui.widgets.show import plain

_RETRAINING = "Training the model again, exactly as before, to look inside it"


def render() -> None:
    st.title("Inspect")
    st.write(
        "See how the Sweep's learners label one sequence, each at the setting that validation chose. "
        "Then look inside one of them to find out why."
    )
    experiment_page(sweep_spec, _draw)


def _draw(results: Results) -> None:
    results = measured_by(results, controls.chosen("measure"))  # as picked on the Sweep page
    trials = chosen.chosen_trials(results)
    if not trials:
        st.info("The first learner to finish will appear here.")
        return
    able = [name for name, trial in trials.items() if chosen.can(trial, "scores")]
    picker, labelled = st.container(horizontal=True, vertical_alignment="bottom"), st.container()
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    with row:
        trial = trials[
            controls.learner(able, "crf", "Look inside", width=240) if able else next(iter(trials))
        ]
    with picker:
        number, text = _choose_sequence(results, trial)
    _start_afresh(trial.learner, number, text)
    example, rows = _labellings(results, trials, number, text)
    image_shape = results.corpus.about.image_shape
    inspection = None
    if able:
        with row:
            model = _choose_pass(results, trial)
        inspection = Inspection.of(model, *example, image_shape)
        if model is not results.model(trial):
            rows[f"{model.title}, pass {len(model.history_)}"] = inspection.predicted
    # A long sequence scrolls, so that the rest of the page stays in reach.
    with labelled, st.container(height=330 if example.inputs.n_items > 60 else "content", border=False):
        if text and (hint := chosen.unseen_hint(results, trial, example)):
            st.info(plain(hint), icon=":material/lightbulb:")
        show_items(shown_items(example.inputs, image_shape), example.truth, rows)
    if inspection is None:
        st.info("Windows and committees have no single table of scores. Add a learner such as the CRF.")
    else:
        _look_inside(inspection, results)


def _look_inside(inspection: Inspection, results: Results) -> None:
    view = controls.view(inspect_views.TITLES)
    if view == "decoding":
        with st.spinner("Decoding the test data both ways"):
            inspect_views.decoding(inspection, decodings_chart(results))
    else:
        inspect_views.VIEWS[view](inspection)


def _choose_sequence(results: Results, trial: Trial) -> tuple[int, str]:
    lengths, about = results.samples[trial.sample].truth["test"].lengths, results.corpus.about
    handy = int(np.argmax((lengths >= 5) & (lengths <= 12))) + 1
    label = plain(f"Test {about.sequence_noun} (1 to {len(lengths):,})")
    number = controls.number(label, "inspect.sequence", handy, 1, len(lengths), width=200)
    mistake = chosen.next_mistake(results, trial, number)

    def jump() -> None:
        controls.choose("inspect.sequence", mistake)
        controls.forget("inspect.text".__eq__)

    hint = plain(f"The next one that {learner_style(trial.learner).title} labels wrongly.")
    st.button("Next mistake", on_click=jump, disabled=mistake is None, help=hint, icon=":material/skip_next:")
    if not chosen.can_be_typed(results.corpus):
        return number, ""
    how = "It is written with test images of those characters." if about.image_shape else None
    text = controls.text("Or type your own", "inspect.text", help=how, placeholder="Type, then press Enter")
    return number, text.strip()


def _start_afresh(learner: str, number: int, text: str) -> None:
    """Forget the chosen position and rival label when the sequence changes, unless a link set them."""
    subjects: dict[str, Any] = {"inspect.rival": (learner, number, text)}
    subjects |= dict.fromkeys(["inspect.step", "inspect.position"], (number, text))
    before = st.session_state.get("inspect-subjects", subjects)
    controls.forget(lambda key: subjects.get(key) != before.get(key) and not controls.came_by_link(key))
    st.session_state["inspect-subjects"] = subjects


def _labellings(
    results: Results, trials: dict[str, Trial], number: int, text: str
) -> tuple[chosen.Example, dict[str, list[Any]]]:
    first = next(iter(trials.values()))
    if text:
        example = chosen.typed_example(results, first, text)
        with st.spinner("Training the models again, exactly as before, to label your text"):
            rows = {name: results.model(trial).predict(example.inputs)[0] for name, trial in trials.items()}
    else:
        example = chosen.stored_example(results, first, number)
        rows = {name: chosen.stored_labels(results, trial, number) for name, trial in trials.items()}
    return example, {learner_style(name).title: labels for name, labels in rows.items()}


def _choose_pass(results: Results, trial: Trial) -> Learner:
    with st.spinner(_RETRAINING):
        passes = chosen.watched_passes(results, trial)
    if len(passes) < 2:
        st.caption(plain(f"{results.setting(trial)}. It trains in one step, so it has no passes to show."))
        return results.model(trial)
    after = controls.slider(
        plain(f"Training passes ({results.setting(trial)})"),
        f"{trial.learner}.pass",
        passes[-1],
        1,
        passes[-1],
        help="A pass visits every training sequence once. Slide left to see the unfinished model.",
    )
    with st.spinner(_RETRAINING):
        return chosen.model_at(results, trial, after)
