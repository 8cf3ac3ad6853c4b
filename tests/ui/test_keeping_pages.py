"""A study on every page that can show one, and the Experiments page on a broken store."""

import io
import sys
from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

import seqexplore as sx
from seqexplore.engine.plan import plan
from seqexplore.learners.registry import FAMILIES
from seqexplore.ui.pages import experiments
from seqexplore.ui.session import running

SCRIPT = """
import importlib
from seqexplore.ui.session import running
from seqexplore.ui.widgets import controls
controls.start_page({page!r})
with running.errors_shown():
    importlib.import_module("seqexplore.ui.pages.{page}").render()
"""
WINDOWS = {"window-c45": {"input_context": [0, 1], "output_context": [0, 1]}}
SWEEP = {"hmm": {"alpha": [0.1, 1]}, "perceptron": {"iterations": [1, 2]}}


def drawn(page):
    app = AppTest.from_string(SCRIPT.format(page=page), default_timeout=300)
    app.session_state["run-share"] = True  # unfolded
    assert not [(each.value, each.stack_trace[-2:]) for each in app.run().exception]
    return app


def study_from_elsewhere(grids, replicates):
    """Of data that this machine lacks; a sweep also has a learner that it has never heard of."""
    data = sx.load("sample-sounds").take(range(60))
    results = sx.run(sx.Spec(data, grids=grids, replicates=replicates), progress=False)
    renamed = {name: "theirs" if name == "perceptron" else name for name in grids}
    results = replace(
        results,
        spec=replace(results.spec, grids={renamed[name]: grid for name, grid in results.spec.grids.items()}),
        slots=[slot._replace(learner=renamed[slot.learner]) for slot in results.slots],
    )
    stream = io.BytesIO()
    sx.save_study(results, stream)
    return sx.load_study(stream)


@pytest.mark.parametrize(
    ("page", "grids", "replicates"),
    [
        ("sweep", SWEEP, 0),
        ("ensemble", SWEEP, 0),
        ("compare", SWEEP, 0),
        ("windows", WINDOWS, 0),
        ("bias_variance", WINDOWS, 6),
    ],
)
def test_a_study_is_charted_without_its_data(page, grids, replicates, monkeypatch):
    monkeypatch.setattr(running, "visitor_id", lambda: "student")
    monkeypatch.setattr(running, "_opened", {})
    running.open_results(study_from_elsewhere(grids, replicates), "class.seqstudy")
    app = drawn(page)
    assert all("need the data itself" in each.value for each in app.error)
    assert app.get("vega_lite_chart")


def test_the_experiments_page_explains_a_damaged_store(tmp_path, monkeypatch):
    monkeypatch.setenv("SEQEXPLORE_HOME", str(tmp_path))
    (tmp_path / "results.sqlite").write_text("not a database" * 100)
    assert "is damaged" in drawn("experiments").error[0].value
    assert (tmp_path / "results.sqlite").read_text() == "not a database" * 100


@pytest.mark.parametrize(
    ("finished", "same_data", "query"),
    [
        (False, True, {"data": "x", "view": "time"}),
        (True, True, {"view": "time"}),
        (False, False, {"view": "time"}),
    ],
)
def test_an_experiment_from_before_a_revision_resumes_or_reopens_on_its_page(
    finished, same_data, query, empty_home, monkeypatch
):
    spec = sx.Spec("sample-sounds", grids={"hmm": {"alpha": [0.1, 1]}})
    stored = sx.run(spec if finished else replace(spec, grids={"hmm": {"alpha": [1]}}), progress=False)
    listed = plan(spec).empty if same_data else replace(plan(spec).empty, fingerprint="of other data")
    store = running.app_queue().store
    store.record(listed, "student", "Mine", "compare?data=x&view=time")
    monkeypatch.setitem(FAMILIES, "hmm", replace(FAMILIES["hmm"], revision="later"))
    monkeypatch.setattr(running, "visitor_id", lambda: "student")
    monkeypatch.setattr(running, "_opened", {})
    monkeypatch.setattr(experiments, "page", str)
    monkeypatch.setattr(
        experiments.st, "switch_page", lambda name, query_params: sys.exit((name, query_params))
    )
    with pytest.raises(SystemExit) as switched:
        experiments._reopen(store.experiments("student")[0], "student")
    assert switched.value.code == ("compare", query)
    shown = [trial.key for results, _ in running._opened.values() for trial in results.trials]
    assert shown == ([] if "data" in query else [trial.key for trial in stored.trials])
