"""The Compare page's panel for predictions that were made elsewhere."""

import io
import zipfile
from typing import Any

import streamlit as st

from seqexplore.core.disk.files import file_stem
from seqexplore.core.errors import InputError
from seqexplore.data.reading.input_file import Unpacked
from seqexplore.engine.results import Results, distinct_tests, submission
from seqexplore.engine.submission import MAX_NAME, Submission, name_for
from seqexplore.experiments.comparing.outside import for_every_test, split_files
from seqexplore.reports.sentences.comparisons import outside_verdict, split_title
from seqexplore.ui.session.predictions import keep_predictions, predictions_of, remove_predictions
from seqexplore.ui.session.visitor import visitor_id
from seqexplore.ui.widgets.show import plain

_ADDED = "outside-added"  # counts the additions, so that each leaves an empty form behind


def outside_panel(results: Results, measure: str) -> None:
    """The predictions that these results hold, each against the best learner, and a form to add more."""
    own = predictions_of(visitor_id(), results)
    with st.container(key="outside-list"):
        for name in dict.fromkeys(each.name for each in results.submissions):
            _listed(results, name, measure, [each for each in own if each.name == name])
    added = st.session_state.get(_ADDED, 0)
    with st.expander("Add predictions from your own model", icon=":material/upload:", key=f"outside-{added}"):
        sample = _choose_split(results)
        _offer_split(results, sample)
        _form(results, sample, added)


def _listed(results: Results, name: str, measure: str, removable: list[Submission]) -> None:
    """One card for each name, however many folds it has predictions for."""
    verdict, explained = outside_verdict(results, name, measure)
    notes = next(each.notes for each in results.submissions if each.name == name)
    with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
        with st.container(gap="xsmall"):
            st.markdown(f"**{plain(verdict)}**")
            st.caption(plain(" ".join([explained, *notes])))
        if removable and st.button(
            "Remove", icon=":material/delete:", key=f"outside-remove-{removable[0].key}"
        ):
            for each in removable:
                remove_predictions(visitor_id(), each)
            st.rerun()


def _choose_split(results: Results) -> int:
    """A sample, the largest first. There is no choice to make where all hold out the same sequences."""
    numbers = sorted(range(len(results.samples)), key=lambda number: -results.samples[number].size)
    validations = {each.sequences("validation").tobytes() for each in results.samples}
    if len(distinct_tests(results)) == len(validations) == 1:
        return numbers[0]
    return st.selectbox(
        "Split",
        numbers,
        format_func=lambda number: split_title(results, number),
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
        f"Label this split's {len(results.truth(sample)):,} test sequences with any program. A file with "
        "tokens, or with texts and spans, may have them in any order and among others. A file of labels "
        "alone must keep their order."
    )
    try:
        results.corpus  # noqa: B018 (a download that fails later could not say why)
    except InputError as error:
        st.caption(plain(error))
        return
    st.download_button(
        "Download the split",
        archive,
        f"{file_stem(f'{results.spec.data.title} {split_title(results, sample)}')}.zip",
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
            everywhere = len(distinct_tests(results)) > 1 and st.checkbox(
                "Use it for every fold",
                key=f"outside-everywhere-{added}",
                help="For a file that covers the whole dataset, from a model that was trained on none of "
                "it. A model that was trained on one fold has seen the test data of the others.",
            )
            asked = st.form_submit_button("Add to the leaderboard", type="primary")
    # It is kept while the same files are chosen, since the page redraws itself as long as fits run.
    refusal = f"outside-refusal-{added}-{[file and file.file_id for file in (test, validation)]}"
    if asked:
        try:
            _add(results, None if everywhere else sample, name.strip(), test, validation)
        except InputError as error:
            st.session_state[refusal] = plain(error)
        else:
            st.session_state[_ADDED] = added + 1
            st.rerun()
    if refusal in st.session_state:
        st.error(st.session_state[refusal], icon=":material/error:")


def _add(results: Results, sample: int | None, name: str, test: Any, validation: Any) -> None:
    """With no sample, for every test set."""
    if test is None:
        raise InputError("There is no file of predictions for the test data. Choose one first.")
    name = name or name_for(test.name, list(results.spec.grids))
    files = [file and Unpacked(file.name, file.getvalue()) for file in (test, validation)]
    found = (
        for_every_test(results, name, *files)
        if sample is None
        else [submission(results, name, files[0], files[1], sample, {})]
    )
    for each in found:
        keep_predictions(visitor_id(), each)
