"""Visitors share what is drawn from equal results, and nothing else."""

import io
import re
from dataclasses import replace
from types import SimpleNamespace

import pytest
from streamlit.testing.v1 import AppTest

import seqexplore as sx
from seqexplore.charts.sweeps import leaderboard_chart
from seqexplore.charts.toolkit import layout
from seqexplore.core.reuse import reusing
from seqexplore.engine.jobs.job import Progress
from seqexplore.engine.results import submission
from seqexplore.ui.session import running
from seqexplore.ui.session.predictions import keep_predictions

SCRIPT = """
import streamlit as st
from seqexplore.charts.sweeps import leaderboard_chart
from seqexplore.ui.session import running
from seqexplore.ui.widgets.show import show
running.run_panels(
    [st.session_state["spec"]], lambda results: show(leaderboard_chart(results[0]), "board"), outside=True
)
"""
SPEC = sx.Spec("sample-sounds", grids={"hmm": {"alpha": [0.1, 1]}})


@pytest.fixture
def results(empty_home):
    return sx.run(SPEC, progress=False)


@pytest.fixture
def seen_by(monkeypatch):
    """A visitor's page, as its headings and the bytes of its chart."""

    def seen(visitor, spec=SPEC):
        monkeypatch.setattr(running, "visitor_id", lambda: visitor)
        app = AppTest.from_string(SCRIPT, default_timeout=120)
        app.session_state["spec"] = spec
        assert not app.run().exception
        [chart] = app.get("vega_lite_chart")
        return " ".join(each.value for each in app.markdown).encode() + chart.proto.SerializeToString()

    return seen


def test_a_second_visitor_is_sent_the_first_ones_chart(results, seen_by, monkeypatch):
    first = seen_by("ann")
    monkeypatch.setattr(layout, "fit", None)
    assert seen_by("bob") == first


def test_outside_predictions_reach_only_their_own_visitor(results, seen_by):
    before, truth = seen_by("bob"), results.sequences("test").y
    keep_predictions("ann", submission(results, "secret", truth, None, 0, {}))
    assert b"secret" in seen_by("ann") and seen_by("bob") == before
    guesses = [[labels[0]] * len(labels) for labels in truth]
    keep_predictions("bob", submission(results, "secret", guesses, None, 0, {}))
    assert seen_by("bob") not in (before, seen_by("ann"))


def test_a_chart_of_some_trials_is_marked_and_gives_way_to_the_final_one(empty_home, seen_by):
    sx.run(replace(SPEC, grids={"hmm": {"alpha": [1]}}), progress=False)
    assert b"provisional" in seen_by("ann") and b"provisional" in seen_by("bob")
    sx.run(SPEC, progress=False)
    assert b"provisional" not in seen_by("ann")


def test_results_that_differ_in_anything_shown_share_no_chart(results):
    first, second = results.outcomes
    some = replace(results, outcomes={first: results.outcomes[first]})
    sx.save_study(results, study := io.BytesIO())
    anew = replace(results.outcomes[first], seconds=99.0)
    others = [
        some,
        replace(some, failures={second: "It failed."}),
        replace(some, slots=[slot for slot in some.slots if slot.key == first]),
        replace(results, outcomes={**results.outcomes, first: anew}),
        replace(results, spec=replace(results.spec, measure="item_error")),
        replace(results, spec=replace(results.spec, data=sx.Source(file="ann/my.conll"))),
        replace(results, spec=replace(results.spec, data=sx.Source(file="bob/my.conll"))),
        results.with_bagged_selection(),
        sx.load_study(study),
    ]
    with reusing():
        assert leaderboard_chart(replace(results)) is leaderboard_chart(results)
        assert len({leaderboard_chart(each) for each in [results, *others]}) == 1 + len(others)


def test_while_others_wait_a_running_job_keeps_its_chart_but_an_ended_one_does_not(empty_home, monkeypatch):
    spec = replace(SPEC, grids={"hmm": {"alpha": [0.1, 1, 2, 3]}})
    job = SimpleNamespace(running=True, owner="ann", failures={}, progress=lambda: Progress(0, 1, None))
    monkeypatch.setattr(running.app_queue(), "job", lambda _, owner: job if owner == "ann" else None)
    monkeypatch.setattr(running, "visitor_id", lambda: "ann")
    app = AppTest.from_string(SCRIPT, default_timeout=120)
    app.session_state["spec"] = spec

    def mark_after(stored, crowded=False, watchers=1):
        sx.run(replace(SPEC, grids={"hmm": {"alpha": spec.grids["hmm"]["alpha"][:stored]}}), progress=False)
        monkeypatch.setattr(running, "is_crowded", lambda: crowded)
        monkeypatch.setattr(running, "_watchers", lambda: watchers)
        assert not app.run().exception
        return re.findall(r"provisional\W+(\d) of 4", " ".join(each.value for each in app.markdown))

    assert mark_after(1, crowded=True) == mark_after(2, crowded=True) == mark_after(2, watchers=999) == ["1"]
    assert mark_after(3) == ["3"]
    job.running = False
    assert mark_after(4, crowded=True) == [] and app.get("vega_lite_chart")
