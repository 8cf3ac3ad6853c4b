"""Labels a visitor's new file with a model of their sweep, or with its ensemble."""

from functools import partial
from typing import Any

import streamlit as st

from seqexplore.core.cache import BoundedCache
from seqexplore.core.disk.arrays import digest
from seqexplore.core.disk.files import file_stem
from seqexplore.core.wording import counted
from seqexplore.data.reading.attempt import columns_and_roles
from seqexplore.data.writing import KINDS, Labelled
from seqexplore.engine.results import Results
from seqexplore.experiments.labelling import labelled, model_of
from seqexplore.ui.session.running import errors_shown, experiment_page
from seqexplore.ui.session.uploads import Upload, set_unlabelled, unlabelled_of
from seqexplore.ui.session.visitor import visitor_id
from seqexplore.ui.views import upload_controls
from seqexplore.ui.widgets import controls
from seqexplore.ui.widgets.grids import sweep_spec
from seqexplore.ui.widgets.model_download import Choice, choose_model, download_button
from seqexplore.ui.widgets.show import plain
from seqexplore.ui.widgets.sidebar import choose_measure

_SHOWN_ROWS = 200
_PROBABILITIES = {"predicted": "Of the predicted label", "all": "Of every label", "none": "None"}
_HELP = {
    "CSV": "Text that a spreadsheet would run as a formula gets an apostrophe before it. Numbers never do.",
    "Excel": "A workbook, in which text stays text without an apostrophe.",
    "CoNLL": "An item on each line with its label last, and a blank line after each sequence.",
    "CoNLL-U": "The file line for line, with the label as Predicted in its last column.",
    "JSON Lines": "An item on each line, with every token and label exactly as it is.",
    "Spans": "JSON with each text as it was typed, and the start, end and label of each entity in it.",
}
_labelled: BoundedCache[Labelled] = BoundedCache()
_columns: BoundedCache[Any] = BoundedCache()


def render() -> None:
    st.caption(
        "The models come from the Sweep page's sweep, on the labelled data that is chosen in the sidebar."
    )
    experiment_page(sweep_spec, _draw)


def _draw(results: Results) -> None:
    if results.spec.replicates:
        st.info("These results are of bootstrap replicates. Close them, and run a sweep.")
        return
    if results.pending:
        st.info("You can label new data once the sweep has finished.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        measure = choose_measure(results)
        choice = choose_model(results, measure)
        if choice is None:
            st.info("Every trial failed, so there is no model to label with.")
            return
        download_button(results, choice)
    upload_controls.show_problem()
    upload_controls.file_drop(
        "New data: the same columns without the label, or plain text with a sentence on each line",
        "unlabelled-file",
        lambda files: set_unlabelled(visitor_id(), files[0]),
        several=False,
    )
    upload = unlabelled_of(visitor_id())
    if upload is None:
        return
    found = None
    with st.container(), errors_shown():
        found = _label(results, choice, upload)
    with st.expander(plain(f"Change how {upload.title} is read"), icon=":material/tune:"):
        find = partial(columns_and_roles, upload.source.file, upload.options | {"label": ""})
        columns, roles = _columns.get(_key(upload), find)
        if len(columns) > 1:
            upload_controls.role_controls(
                upload, columns, found.source.roles if found else roles, labelled=False
            )
        upload_controls.cut_control(upload)
        upload_controls.layout_controls(upload)
    st.button(
        plain(f"Delete {upload.title}"),
        icon=":material/delete:",
        type="tertiary",
        on_click=upload_controls.saving,
        args=(upload.delete,),
    )


def _key(upload: Upload) -> str:
    return digest(upload.source.to_dict(), upload.created)


def _label(results: Results, choice: Choice, upload: Upload) -> Labelled:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    probabilities = "none"
    if choice.has_probabilities:
        with row:
            probabilities = controls.select("Probabilities", _PROBABILITIES, "probabilities", width=230)

    def compute() -> Labelled:
        return labelled(
            model_of(results, choice.find()), upload.source.file, None, probabilities, upload.options
        )

    with st.spinner("Labelling. Models that are no longer in memory are trained again first"):
        found = _labelled.get((results.key, choice.key, probabilities, _key(upload)), compute)
    with row:
        _downloads(found, f"{file_stem(upload.title.rpartition('.')[0] or upload.title)}-labelled")
    frame = found.frame
    st.dataframe(frame.head(_SHOWN_ROWS), hide_index=True, height=320)
    shown = f" The first {_SHOWN_ROWS} are shown." * (len(frame) > _SHOWN_ROWS)
    spans = "" if found.spans is None else f" Their labels mark {counted(len(found.spans), 'span')}."
    done = f"{len(frame):,} items of {upload.title} are labelled.{shown}{spans}"
    st.caption(plain(" ".join([done, *found.notes(".csv")])))
    return found


def _downloads(found: Labelled, stem: str) -> None:
    """The file's own format comes first."""
    offered = [found.own_ending, ".csv", ".xlsx", ".conll", ".jsonl", *[".json"] * (found.spans is not None)]
    endings = {KINDS[ending]: ending for ending in offered}
    for place, (kind, ending) in enumerate(endings.items()):
        st.download_button(
            f"Download {kind}" if place == 0 or kind == "CSV" else kind,
            partial(found.export, ending),
            f"{stem}{ending}",
            "application/octet-stream",
            on_click="ignore",
            type="secondary" if place else "primary",
            icon=None if place else ":material/download:",
            help=_HELP.get(kind, _HELP["CSV"]),
        )
