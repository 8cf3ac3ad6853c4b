"""Which experiments start without a click."""

import pytest
from streamlit.testing.v1 import AppTest

from seqexplore.engine.estimate import cpu_seconds
from seqexplore.engine.plan import plan
from seqexplore.engine.spec import Spec
from seqexplore.learners.generative.hmm import HMM
from seqexplore.ui.session import running

SCRIPT = """
import streamlit as st
from seqexplore.ui.session import running

with running.errors_shown():
    running.run_panel(st.session_state["spec"], lambda _: st.text("results"), waiting=lambda: st.text("task"))
"""
QUICK = Spec("sample-sounds", grids={"hmm": {"alpha": [0.1, 1]}})
LONG = Spec("sample-sounds", grids={"perceptron": {"iterations": [1000], "random_state": list(range(99))}})


@pytest.fixture
def submitted(empty_home, monkeypatch):
    """Every job that is started."""
    monkeypatch.delenv("SEQEXPLORE_AUTORUN_SECONDS")
    queue, jobs = running.app_queue(), []
    submit = queue.submit
    monkeypatch.setattr(queue, "submit", lambda *given, **named: jobs.append(submit(*given, **named)))
    yield jobs
    for job in jobs:
        queue.cancel(job)
    queue.drain()


def opened(spec):
    app = AppTest.from_string(SCRIPT, default_timeout=120)
    app.session_state["spec"] = spec
    return app.run()


def offers_run(app):
    return "Run" in [each.label for each in app.button]


def test_a_quick_experiment_starts_by_itself(submitted):
    app = opened(QUICK)
    running.app_queue().drain()
    assert [each.value for each in app.run().text] == ["results"]
    assert len(submitted) == 1 and not offers_run(app)


def test_a_long_one_asks_and_shows_its_task(submitted):
    app = opened(LONG)
    assert not submitted and offers_run(app)
    assert [each.value for each in app.text] == ["task"]


def test_a_cancelled_one_does_not_start_again(submitted, monkeypatch):
    monkeypatch.setenv("SEQEXPLORE_AUTORUN_SECONDS", "1e9")
    app = opened(LONG)
    app.button(key="run-cancel").click().run()
    assert offers_run(app.run()) and len(submitted) == 1


def test_a_failed_one_does_not_start_again(submitted, monkeypatch):
    monkeypatch.setattr(HMM, "fit", lambda *_: 1 / 0)
    app = opened(QUICK)
    running.app_queue().drain()
    assert offers_run(app.run()) and app.error and len(submitted) == 1


def test_a_limit_that_is_no_number_is_explained(submitted, monkeypatch):
    monkeypatch.setenv("SEQEXPLORE_AUTORUN_SECONDS", "soon")
    assert "'soon'" in opened(QUICK).error[0].value.replace("\\", "")


def test_the_estimate_grows_with_the_work_and_does_not_guess_at_a_kernel():
    def seconds(learner, **grid):
        laid_out = plan(Spec("digits", grids={learner: grid}))
        return cpu_seconds(laid_out, laid_out.fits)

    assert seconds("crf", sigma=[1, 2]) == pytest.approx(2 * seconds("crf", sigma=[1]))
    assert seconds("perceptron", iterations=[1000]) > 5 * seconds("perceptron", iterations=[10])
    assert seconds("multiclass-svm", kernel=["rbf"]) is None


def test_pruning_makes_no_difference_to_the_estimate():
    plans = [plan(Spec("sample-sounds", grids={"window-c45": {"confidence": [c]}})) for c in (None, 0.25)]
    unpruned, pruned = (cpu_seconds(each, each.fits) for each in plans)
    assert unpruned == pytest.approx(pruned)


def test_a_window_estimate_follows_the_trees_and_the_values_that_they_read():
    def seconds(data="digits", **grid):
        laid_out = plan(Spec(data, grids={"window-boosted-c45": grid}))
        return cpu_seconds(laid_out, laid_out.fits)

    assert seconds(input_context=[4]) == pytest.approx(3 * seconds(input_context=[1]), rel=0.05)
    assert seconds(n_trees=[500]) == pytest.approx(5 * seconds(n_trees=[100]), rel=0.05)
    assert seconds() > 5 * seconds("sample-sounds")  # 64 pixels in an item, against one letter
