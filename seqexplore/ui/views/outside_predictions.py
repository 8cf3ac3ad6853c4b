"""The Compare page's panel for predictions that were made elsewhere."""

import io
import zipfile
from typing import Any

import streamlit as st

from seqexplore.core.disk.files import file_stem
from seqexplore.core.errors import InputError
from seqexplore.engine.results import Results, distinct_tests, submission
from seqexplore.engine.submission import MAX_NAME, Submission, name_for
from seqexplore.experiments.comparing.outside import split_files
from seqexplore.experiments.labelling import ranked_trials
from seqexplore.reports.sentences.verdicts import pair_verdict
from seqexplore.ui.session.predictions import keep_predictions, predictions_of, remove_predictions
from seqexplore.ui.session.visitor import visitor_id
from seqexplore.ui.widgets.show import plain

_ADDED = "outside-added"  # counts the additions, so that each leaves an empty form behind


def outside_panel(results: Results, measure: str) -> None:
    """The predictions that these results hold, each against the best learner, and a form to add more."""
    own = {each.key for each in predictions_of(visitor_id(), results)}
    with st.container(key="outside-list"):
        for each in results.submissions:
            _listed(results, each, measure, removable=each.key in own)
    added = st.session_state.get(_ADDED, 0)
    with st.expander("Add predictions from your own model", icon=":material/upload:", key=f"outside-{added}"):
        sample = _choose_split(results)
        _offer_split(results, sample)
        _form(results, sample, added)


def _listed(results: Results, given: Submission, measure: str, removable: bool) -> None:
    parts = {n: found for n, each in enumerate(results.samples) if (found := given.parts_in(n, each))}
    sample = max(parts, key=lambda number: results.samples[number].size)
    rivals = [name for name in ranked_trials(results, measure) if _has_finished(results, name, sample)]
    with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
        with st.container(gap="xsmall"):
            verdict = pair_verdict(results, sample, given.name, rivals[0], measure) if rivals else given.name
            st.markdown(f"**{plain(verdict)}**")
            said = [
                f"{given.name} is outside predictions, set against the learner that validation prefers",
                f", on {_split_title(results, sample).lower()}. " if len(results.samples) > 1 else ". ",
                "It is in SLE's pool."
                if "validation" in parts[sample]
                else "It does not cover this validation data, so it is never chosen, and SLE leaves it out.",
            ]
            st.caption(plain(" ".join(["".join(said), *given.notes])))
        if removable and st.button("Remove", icon=":material/delete:", key=f"outside-remove-{given.key}"):
            remove_predictions(visitor_id(), given)
            st.rerun()


def _has_finished(results: Results, learner: str, sample: int) -> bool:
    return any(trial.learner == learner and trial.sample == sample for trial in results.trials)


def _split_title(results: Results, number: int) -> str:
    sample = results.samples[number]
    several_sizes = len({each.size for each in results.samples}) > 1
    return f"Fold {sample.fold}" + f" at training size {sample.size:,}" * several_sizes


def _choose_split(results: Results) -> int:
    """A sample, the largest first. There is no choice to make where all hold out the same sequences."""
    numbers = sorted(range(len(results.samples)), key=lambda number: -results.samples[number].size)
    validations = {each.sequences("validation").tobytes() for each in results.samples}
    if len(distinct_tests(results)) == len(validations) == 1:
        return numbers[0]
    return st.selectbox(
        "Split",
        numbers,
        format_func=lambda number: _split_title(results, number),
        key="outside-split",
        help="Each split holds out other sequences. Add a file for each under one name, and the means over "
        "the folds compare.",
        width=280,
    )


def _offer_split(results: Results, sample: int) -> None:
    def archive() -> bytes:
        with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as files:
            for name, file in split_files(results, sample).items():
                files.writestr(name, file)
        return content.getvalue()

    st.write(
        f"Label this split's {len(results.truth(sample)):,} test sequences with any program, and keep their "
        "order. A file may hold the labels alone, or the tokens and the true labels too."
    )
    try:
        results.corpus  # noqa: B018 (a download that fails later could not say why)
    except InputError as error:
        st.caption(plain(error))
        return
    st.download_button(
        "Download the split",
        archive,
        f"{file_stem(f'{results.spec.data.title} {_split_title(results, sample)}')}.zip",
        "application/zip",
        on_click="ignore",
        icon=":material/download:",
        help="Its training, validation and test sequences, a file for each.",
    )


def _form(results: Results, sample: int, added: int) -> None:
    with st.form(f"outside-form-{added}", border=False):
        left, right = st.columns(2)
        test = left.file_uploader("Predictions for the test data", key=f"outside-test-{added}")
        validation = right.file_uploader(
            "For the validation data (optional)",
            key=f"outside-validation-{added}",
            help="With these too, SLE can take your model into its committee.",
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input(
                "Name",
                max_chars=MAX_NAME,
                placeholder="The file's name",
                key=f"outside-name-{added}",
                width=280,
            )
            asked = st.form_submit_button("Add to the leaderboard", type="primary")
    # It is kept while the same files are chosen, since the page redraws itself as long as fits run.
    refusal = f"outside-refusal-{added}-{[file and file.file_id for file in (test, validation)]}"
    if asked:
        try:
            _add(results, sample, name.strip(), test, validation)
        except InputError as error:
            st.session_state[refusal] = plain(error)
        else:
            st.session_state[_ADDED] = added + 1
            st.rerun()
    if refusal in st.session_state:
        st.error(st.session_state[refusal], icon=":material/error:")


def _add(results: Results, sample: int, name: str, test: Any, validation: Any) -> None:
    if test is None:
        raise InputError("There is no file of predictions for the test data. Choose one first.")
    for file in filter(None, (test, validation)):
        file.seek(0)  # it may have been read, and refused, before
    name = name or name_for(test.name, list(results.spec.grids))
    keep_predictions(visitor_id(), submission(results, name, test, validation, sample, {}))
