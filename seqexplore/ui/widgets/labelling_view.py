"""Labels a visitor's new file with a model of their sweep, or with its ensemble."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from seqexplore.charts.toolkit.theme import learner_style
from seqexplore.core.arrays import digest
from seqexplore.core.cache import BoundedCache
from seqexplore.core.cells import to_csv
from seqexplore.core.files import file_stem
from seqexplore.data.reading.attempt import columns_and_roles
from seqexplore.data.reading.unlabelled import read_unlabelled
from seqexplore.engine.results import Results
from seqexplore.experiments.sle.ensemble import ensemble
from seqexplore.ui.session.running import errors_shown, experiment_page
from seqexplore.ui.session.uploads import Upload, set_unlabelled, unlabelled_of
from seqexplore.ui.session.visitor import visitor_id
from seqexplore.ui.widgets import controls, upload_controls
from seqexplore.ui.widgets.grids import sweep_spec
from seqexplore.ui.widgets.show import plain

_SHOWN_ROWS = 200
_labelled: BoundedCache[tuple[pd.DataFrame, list[str]]] = BoundedCache()
_columns: BoundedCache[Any] = BoundedCache()


def render() -> None:
    st.caption(
        "First train on the labelled data in the sidebar. This is the same sweep as on the Sweep page."
    )
    experiment_page(sweep_spec, _draw)


def _draw(results: Results) -> None:
    if results.spec.replicates:
        st.info("These results are of bootstrap replicates. Close them, and run a sweep.")
        return
    if results.pending:
        st.info("You can label new data once the sweep has finished.")
        return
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
    with st.container(), errors_shown():
        _label(results, upload)
    with st.expander(plain(f"Change how {upload.title} is read"), icon=":material/tune:"):
        find = partial(columns_and_roles, upload.source.file, upload.options | {"label": ""})
        columns, roles = _columns.get(_key(upload), find)
        if len(columns) > 1:
            upload_controls.role_controls(upload, columns, roles, labelled=False)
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


def _label(results: Results, upload: Upload) -> None:
    best = results.best().query("sample == 0").sort_values("validation_loss", kind="stable")
    trials = {learner: results.trials[place] for place, learner in best["learner"].items()}
    titles = {
        name: f"{learner_style(name).title}, {results.setting(trial)}" for name, trial in trials.items()
    }
    if len(results.trials) > 1:
        titles = {"sle": "SLE, the ensemble of the sweep's models"} | titles
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        name = controls.select(
            "Model",
            titles,
            "model",
            help="Each learner has the setting that validation chose, and the best of them comes first.",
        )

    def compute() -> tuple[pd.DataFrame, list[str]]:
        new = read_unlabelled(upload.source.file, results.corpus.X, **upload.options)
        model = results.model(trials[name]) if name in trials else ensemble(results)
        return new.with_labels(model.predict(new.inputs)), new.report.notes

    with st.spinner("Labelling. Models that are no longer in memory are trained again first"):
        frame, notes = _labelled.get((results.key, name, _key(upload)), compute)
    with row:
        _downloads(frame, f"{file_stem(upload.title.rpartition('.')[0] or upload.title)}-labelled")
    st.dataframe(frame.head(_SHOWN_ROWS), hide_index=True, height=320)
    shown = f" The first {_SHOWN_ROWS} are shown." * (len(frame) > _SHOWN_ROWS)
    st.caption(plain(" ".join([f"{len(frame):,} items of {upload.title} are labelled.{shown}", *notes])))


def _downloads(frame: pd.DataFrame, stem: str) -> None:
    st.download_button(
        "Download CSV",
        partial(to_csv, frame),
        f"{stem}.csv",
        "text/csv",
        on_click="ignore",
        type="primary",
        icon=":material/download:",
        help="Text that a spreadsheet would run as a formula gets an apostrophe before it.",
    )
    st.download_button(
        "JSON Lines",
        lambda: frame.to_json(orient="records", lines=True, force_ascii=False),
        f"{stem}.jsonl",
        "application/jsonl",
        on_click="ignore",
        help="An item on each line, with every token and label exactly as it is.",
    )
