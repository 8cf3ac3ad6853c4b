"""The Inspect page: every learner labels one sequence, and one of them shows how."""

from typing import Any

import streamlit as st

from seqexplore.charts.inspection import decodings_chart
from seqexplore.charts.sequences import shown_items
from seqexplore.charts.toolkit.theme import learner_style
from seqexplore.engine.results import Results
from seqexplore.engine.storage.trial import Trial
from seqexplore.experiments.inspection import trials as chosen
from seqexplore.experiments.inspection.prediction import Inspection
from seqexplore.learners.base import Learner
from seqexplore.reports.study import measured_by
from seqexplore.ui.session.running import experiment_page
from seqexplore.ui.views import inspect_views
from seqexplore.ui.widgets import controls, frame
from seqexplore.ui.widgets.grids import sweep_spec
from seqexplore.ui.widgets.sequences import show_items
from seqexplore.ui.widgets.show import plain

_UNLABELLED: dict[str, Any] = {"label_visibility": "collapsed"}
_RETRAINING = "Training the model again, exactly as before, to look inside it"


def render() -> None:
    frame.header(
        "Inspect",
        "Look inside one of the Sweep's learners as it labels one sequence, and see how the others label it. "
        "Each is at the setting that validation chose.",
    )
    experiment_page(sweep_spec, _draw)


def _draw(results: Results) -> None:
    results = measured_by(results, controls.chosen("measure"))  # as picked on the Sweep page
    trials = chosen.chosen_trials(results)
    if not trials:
        st.info("The first learner to finish will appear here.")
        return
    able = [name for name, trial in trials.items() if chosen.can(trial, "scores")]
    view = controls.view(inspect_views.TITLES) if able else None
    # The opening sequence is picked for one learner, so that it stays while the visitor tries the others.
    opening = next(iter([name for name in able if _is_conditional(trials[name])] or able or trials))
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        name = controls.learner(able, "crf", "Look inside", width=200, **_UNLABELLED) if able else opening
        trial = trials[name]
        number, text = _choose_sequence(results, trial, chosen.worth_seeing(results, trials, opening))
    _start_afresh(trial.learner, number, text)
    example, rows = _labellings(results, trials, number, text)
    image_shape, inside = results.corpus.about.image_shape, st.container()
    if view is None:
        st.info("Windows and committees have no single table of scores. Add a learner such as the CRF.")
    else:
        model = _choose_pass(results, trial)
        inspection = Inspection.of(model, *example, image_shape)
        if model is not results.model(trial):
            rows[f"{model.title}, pass {len(model.history_)}"] = inspection.predicted
        with inside:
            _look_inside(view, inspection, results)
    st.markdown("**Every learner's labels**")
    if text and (hint := chosen.unseen_hint(results, trial, example)):
        st.info(plain(hint), icon=":material/lightbulb:")
    show_items(shown_items(example.inputs, image_shape), example.truth, rows)
    if not text and controls.chosen("inspect.sequence") is None:
        _say_why_picked(results, trials[opening])


def _is_conditional(trial: Trial) -> bool:
    """Like the CRF, on which the page opens: it has both weights and probabilities to show."""
    return chosen.can(trial, "probabilities") and not chosen.can(trial, "emissions")


def _look_inside(view: str, inspection: Inspection, results: Results) -> None:
    if view == "decoding":
        with st.spinner("Decoding the test data both ways"):
            inspect_views.decoding(inspection, decodings_chart(results))
    else:
        inspect_views.VIEWS[view](inspection)


def _say_why_picked(results: Results, trial: Trial) -> None:
    if chosen.next_mistake(results, trial, 0) is not None:
        title, noun = learner_style(trial.learner).title, results.corpus.about.sequence_noun
        st.caption(
            plain(
                f"This {noun} was picked because {title} makes a mistake on it. Sweep has the overall losses."
            )
        )


def _choose_sequence(results: Results, trial: Trial, opening: int) -> tuple[int, str]:
    """The rest of a row of controls that reads as a sentence."""
    total, about = len(results.truth(trial.sample)), results.corpus.about
    st.markdown(plain(f"on test {about.sequence_noun}"), width="content")
    label = plain(f"Test {about.sequence_noun} (1 to {total:,})")
    number = controls.number(label, "inspect.sequence", opening, 1, total, width=130, **_UNLABELLED)
    mistake = chosen.next_mistake(results, trial, number)

    def jump() -> None:
        controls.choose("inspect.sequence", mistake)
        controls.forget("inspect.text".__eq__)

    hint = plain(f"The next one that {learner_style(trial.learner).title} labels wrongly.")
    st.button("Next mistake", on_click=jump, disabled=mistake is None, help=hint, icon=":material/skip_next:")
    if not chosen.can_be_typed(results.corpus):
        return number, ""
    how = (
        "Or type one, to write with test images" if about.image_shape else "Or type your own, and press Enter"
    )
    return number, controls.text("Or type your own", "inspect.text", placeholder=how, **_UNLABELLED).strip()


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
