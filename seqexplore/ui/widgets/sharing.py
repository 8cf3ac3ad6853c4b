"""The "Repeat and share" controls under an experiment's charts."""

import io
from collections.abc import Sequence
from functools import partial

import streamlit as st

from seqexplore.charts.toolkit.theme import learner_style
from seqexplore.core.disk.files import file_stem
from seqexplore.core.errors import InputError
from seqexplore.engine.results import Results
from seqexplore.engine.storage.trial import Trial
from seqexplore.experiments.labelling import model_file
from seqexplore.learners.registry import family
from seqexplore.learners.saving import MODEL_SUFFIX, recipe
from seqexplore.reports.script import outside_lines, to_python
from seqexplore.reports.study import STUDY_SUFFIX, measured_by, methods_of, save_study
from seqexplore.ui.widgets import controls
from seqexplore.ui.widgets.show import plain


def repeat_and_share(results: Results | Sequence[Results]) -> None:
    """A folded panel with the experiment as a study, a spec, Python, a methods paragraph and a model."""
    panel = st.expander("Repeat and share", icon=":material/share:", key="run-share", on_change="rerun")
    if not panel.open:
        return
    with panel:
        chosen = results if isinstance(results, Results) else _one_of(results)
        chosen = measured_by(chosen, controls.chosen("measure"))
        st.caption("This page's address restores its setup: copy it from the address bar.")
        views = {
            "Study": _study,
            "Spec": _spec,
            "Python": _python,
            "Methods": _methods,
            "Trained model": _model,
        }
        for tab, view in zip(st.tabs(list(views)), views.values(), strict=True):
            with tab:
                view(chosen)


def _one_of(several: Sequence[Results]) -> Results:
    if len(several) == 1:
        return several[0]
    titles = [f"{place}. {each.spec.data.title}" for place, each in enumerate(several, 1)]
    return several[titles.index(st.selectbox("Experiment", titles, key="run-share-which"))]


def _study(results: Results) -> None:
    st.write(
        f"The setup and its {len(results.trials):,} finished trials in one file. Anyone can open it on the "
        "Experiments page and explore it with nothing retrained. It holds the true labels, not the inputs."
        + " The outside predictions go with it."
        * bool(results.outside)
    )
    st.download_button(
        "Download the study",
        partial(_study_file, results),
        file_stem(results.spec.data.title) + STUDY_SUFFIX,
        key="run-share-study",
        on_click="ignore",
        disabled=not results.trials,
    )


def _spec(results: Results) -> None:
    name = f"{file_stem(results.spec.data.title)}.toml"
    st.write(f"The setup alone, to edit or to run elsewhere: `seqexplore run {name} --out results`")
    if results.outside:
        st.caption("A spec holds no outside predictions. The study does.")
    _text_file(results, results.spec.portable().to_toml(), name, "toml")


def _python(results: Results) -> None:
    st.write("A program that gives the same numbers, for a script or a notebook.")
    if results.outside:
        st.caption("Keep it in the same folder as your files of predictions.")
    _text_file(results, to_python(results.spec, outside_lines(results)), "experiment.py", "python")


def _text_file(results: Results, text: str, name: str, language: str) -> None:
    if results.spec.data.dataset is None:
        st.caption(plain(f"Keep it in the same folder as your data, {results.spec.data.title}."))
    label = "Download the spec" if language == "toml" else "Download the program"
    st.download_button(label, text, name, key=f"run-share-{language}", on_click="ignore")
    st.code(text, language, height=420 if text.count("\n") > 22 else "content")


def _methods(results: Results) -> None:
    st.write("What was done, in words. A report includes this for each chart that you pin.")
    st.code(methods_of(results), None, wrap_lines=True)


def _model(results: Results) -> None:
    if not results.trials:
        st.write("Run the experiment first.")
        return
    if results.outside:
        st.caption(
            "Outside predictions have no model, so only the learners that were trained here are offered."
        )
    trial = _chosen_trial(results)
    try:
        recipe(family(trial.learner).build(**trial.params))
        results.training_data(trial)
    except InputError as error:
        st.info(plain(error))
        return
    name = file_stem(f"{results.spec.data.title} {trial.learner}") + MODEL_SUFFIX
    content = partial(model_file, results, trial)
    st.download_button("Download the model", content, name, key="run-share-model", on_click="ignore")
    st.caption(
        f"It is trained again, exactly, when you click. That took {trial.outcome.seconds:.1f} s before."
    )
    st.code(f'model = sx.load_model("{name}")\nmodel.predict(X)', "python")


def _chosen_trial(results: Results) -> Trial:
    """On the first sample; the setting that validation chose is offered first."""
    rows = results.table() if results.spec.replicates else results.best()  # replicates offer no choice
    best = {row.learner: results.trials[row.Index] for row in rows.drop_duplicates("learner").itertuples()}
    with st.container(horizontal=True):
        learner = st.selectbox(
            "Learner", best, format_func=lambda name: learner_style(name).title, key="run-share-learner"
        )
        first = best[learner]
        place = (learner, first.sample, first.replicate)
        others = [each for each in results.trials if (each.learner, each.sample, each.replicate) == place]
        trials = {results.setting(each) or "defaults": each for each in [first, *others]}
        return trials[st.selectbox("Setting", trials, key=f"run-share-setting-{learner}")]


def _study_file(results: Results) -> bytes:
    stream = io.BytesIO()
    save_study(results, stream)
    return stream.getvalue()
