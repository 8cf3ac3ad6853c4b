"""The page "Your data": upload files, check and correct how they are read, and label new ones."""

import json

import streamlit as st

from seqexplore.core.cache import BoundedCache
from seqexplore.data.overview import label_frequencies
from seqexplore.data.reading.attempt import Attempt, attempt
from seqexplore.data.reading.preview import counts_of, first_items
from seqexplore.data.reading.reader import Reading
from seqexplore.data.warnings import needs_cutting
from seqexplore.features.example import features_of_an_item
from seqexplore.features.template import Template
from seqexplore.ui import shell
from seqexplore.ui.session import pins
from seqexplore.ui.session.running import close_results, errors_shown
from seqexplore.ui.session.uploads import File, Upload, add_upload, titles_of, uploads_of
from seqexplore.ui.session.visitor import visitor_id
from seqexplore.ui.views import labelling_view, upload_controls
from seqexplore.ui.widgets import controls, frame
from seqexplore.ui.widgets.show import plain, plain_problem, show_table

_VIEWS = {"read": "Upload labelled data", "label": "Label new data"}
_MOST_FEATURES = 60
_MOST_NOTES = 20
_EXAMPLE = "sentence,token,label\n1,Rain,NOUN\n1,fell,VERB\n2,Roads,NOUN\n2,closed,VERB"
_attempts: BoundedCache[Attempt] = BoundedCache()


def render() -> None:
    frame.header(
        "Your data",
        "Upload the file that you already have, and use it on every page. "
        "It is kept for this browser alone, until you delete it.",
    )
    view = controls.view(_VIEWS)
    upload_controls.show_problem()
    if view == "label":
        labelling_view.render()
        return
    uploads = uploads_of(visitor_id())
    if not uploads:
        frame.finding("Drop in the file that you already have, and every page can train on it.")
    with st.sidebar if uploads else st.container():
        upload_controls.file_drop(
            "One file, a zip, a file for each recording, or training and test files", "new-files", _keep
        )
    if uploads:
        _show(_choose(uploads))
    else:
        _explain()


def _keep(files: list[File]) -> None:
    name = st.session_state["upload-new"] = add_upload(visitor_id(), files).name
    controls.choose("upload", name)


def _explain() -> None:
    formats, example = st.container(key="main-picture").columns([3, 2], gap="large")
    formats.markdown(
        "A **sequence** is a sentence, a word or a recording. Each of its **items** (a token, a letter, "
        "a reading) has a **label** for learners to predict.\n\n"
        "These are recognised: CSV, TSV, Excel, Parquet, JSON, CoNLL, CoNLL-U, word/TAG text, FASTA and "
        "ARFF; the exports of doccano, Label Studio, Prodigy, spaCy and INCEpTION; and the feature files of "
        "CRFsuite, MALLET and SVM-hmm. "
        "You will see how yours was read, and can change any of it. It is kept for this browser alone."
    )
    example.caption("The simplest file has a row for each item:")
    example.code(_EXAMPLE, language=None)


def _choose(uploads: dict[str, Upload]) -> Upload:
    titles = titles_of(uploads)
    with st.sidebar:
        upload = uploads[controls.select("Your uploads", titles, "upload")]
        with st.popover("Delete", icon=":material/delete:", type="tertiary", key=f"{upload.name}-delete"):
            st.button(plain(f"Delete {titles[upload.name]} for good"), on_click=_delete, args=(upload,))
    return upload


def _delete(upload: Upload) -> None:
    upload_controls.saving(upload.delete)
    controls.forget(lambda key: controls.chosen(key) == upload.name)


def _show(upload: Upload) -> None:
    source = upload.source
    with st.spinner(plain(f"Reading {upload.title}")):
        key = json.dumps(source.to_dict(), sort_keys=True)
        found = _attempts.get(key, lambda: attempt(source.file, source.options))
    pins.about_to_draw(found.reading.corpus if found.reading else [])
    groups = found.reading.corpus.X.groups if found.reading else None
    # Streamlit closes an expander that moves. These containers keep its place as messages come and go.
    with st.container():
        _verdict(upload, found)
    with st.container():
        if len(found.columns) > 1:
            upload_controls.role_controls(upload, found.columns, found.roles)
        with st.container(horizontal=True):
            if len(found.columns) > 1 or "group" in upload.options or groups:
                upload_controls.group_control(upload, found.columns, groups.name if groups else None)
            if "cut" in upload.options or _needs_cutting(found):
                upload_controls.cut_control(upload)
    with st.container():
        if found.reading is not None:
            _preview(found.reading)
    with st.expander("Change how it is read", icon=":material/tune:", expanded=not found.columns):
        if found.roles is not None and len(found.columns) > 1:
            upload_controls.kind_controls(upload, found.columns, found.roles)
        if not ("cut" in upload.options or _needs_cutting(found)):
            upload_controls.cut_control(upload)
        upload_controls.layout_controls(upload)
    with st.expander(
        "Validation and test files", icon=":material/call_split:", expanded=len(upload.files) > 1
    ):
        st.caption(
            "Settings are chosen on validation data, and test data only reports. "
            "Without such files, both are drawn at random."
        )
        upload_controls.file_controls(upload)
    if found.reading is not None:
        with st.expander("Feature template", icon=":material/checklist:"), errors_shown():
            _template(upload, found.reading)


def _needs_cutting(found: Attempt) -> bool:
    if found.reading is None:
        return "cut the recording" in (found.error or "")
    return needs_cutting(found.reading.corpus)


def _verdict(upload: Upload, found: Attempt) -> None:
    if found.reading is None:
        st.error(plain_problem(found.error or ""), icon=":material/error:")
        return
    if st.session_state.get("upload-new") == upload.name:  # now readable, so make it every page's data
        controls.choose("data", st.session_state.pop("upload-new"))
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container():
            frame.finding(f"{upload.title}: {counts_of(found.reading.corpus)}.")
        if st.button("Compare learners on it", type="primary", icon=":material/arrow_forward:"):
            controls.choose("data", upload.name)
            close_results()
            st.switch_page(shell.page("sweep"))
    for warning in found.warnings:
        st.warning(plain(warning), icon=":material/warning:")


def _preview(reading: Reading) -> None:
    items, labels = st.container(key="main-picture").columns([5, 2], gap="medium")
    with items:
        show_table(first_items(reading.corpus, 5), "The first sequences, as read", "first-items", height=250)
    with labels:
        show_table(
            label_frequencies(reading.corpus)[["label", "items"]], "Labels", "label-counts", height=250
        )
    decided, notes = st.columns([4, 3], gap="medium")
    with decided:
        show_table(reading.decisions, "What was decided, and why", "decisions")
    if every := reading.notes:
        more = [f"And {len(every) - _MOST_NOTES:,} more."] * (len(every) > _MOST_NOTES)
        notes.markdown("**Notes**\n" + "".join(f"\n- {plain(note)}" for note in every[:_MOST_NOTES] + more))
    if len(evidence := reading.evidence):
        show_table(evidence, "Which column is the label", "label-evidence")


def _template(upload: Upload, reading: Reading) -> None:
    st.caption(
        "A feature is one fact about an item, such as its last two letters. The learners of a sweep "
        "share these, except the HMM, which models the values themselves."
    )
    upload_controls.template_controls(upload, reading.corpus.X)
    features = features_of_an_item(reading.corpus.X, Template(**upload.template))
    more = f" The first {_MOST_FEATURES} are shown." * (len(features) > _MOST_FEATURES)
    st.caption(f"An item of the first sequence gets {len(features):,} features.{more}")
    unbroken = [feature.replace(" ", "\u00a0") for feature in features[:_MOST_FEATURES]]
    st.code("   ".join(unbroken), language=None, wrap_lines=True)
