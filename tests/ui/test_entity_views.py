"""The pages on labels that mark entities."""

from dataclasses import replace

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import seqexplore as sx
from seqexplore.charts.sweeps import survivors_chart
from seqexplore.ui.pages import compare, sweep
from tests.ui.test_compare_and_ensemble_pages import opened

SETUP = """
import streamlit as st
from seqexplore.ui.widgets.grids import sweep_spec
from seqexplore.ui.widgets.sidebar import choose_data

st.session_state["spec"] = sweep_spec(choose_data())
"""


@pytest.fixture(scope="module")
def results():
    grids = {"crf": {"sigma": [3], "l1": [0, 0.1, 1]}, "hmm": {}}
    found = sx.run(sx.Spec("sample-entities", grids=grids, measure="span_f1_loss"), progress=False)
    return found.with_predictions("<b>mine</b>", test=found.sequences("test").y)


def shown(app, **chosen):
    app.session_state["controls-chosen"] = chosen
    app.run()
    assert not [each.value for each in [*app.exception, *app.error]], chosen
    return app


@pytest.mark.parametrize("with_data", [True, False])
def test_every_view_of_entities_draws_or_says_what_it_needs(results, with_data):
    app = opened(compare, results if with_data else replace(results, fingerprint=""))
    for view in ("overall", "type", "length", "seen"):
        shown(app, view="entities", entities=view)
        assert bool(app.dataframe) == (with_data or view != "seen")
    assert with_data or "that data is not here" in app.info[-1].value
    for learner, kind in [("hmm", "missed"), ("crf", "wrong edge"), ("<b>mine</b>", "spurious")]:
        shown(app, view="entities", entities="mistakes", learner=learner, mistake=kind)
        count = (sx.entities(results, learner)["outcome"] == kind).sum()
        assert any(f"{kind}: {count} entit" in each.value for each in app.markdown)
        assert any("<mark" in each.proto.body for each in app.get("html")) == (with_data and count > 0)


def test_the_sweep_page_counts_the_weights_that_survive(results):
    assert any(
        "weights that survive" in each.value for each in shown(opened(sweep, results), view="each").markdown
    )
    counts = survivors_chart(results, "crf").data.set_index("l1")["nonzero_weights"]
    assert np.isnan(counts[0]) and counts[0.1] > counts[1] > 0
    model = results.model(next(trial for trial in results.trials if trial.params.get("l1") == 1))
    assert counts[1] == model.history_[-1]["nonzero_weights"]


def test_the_setup_offers_span_f1_and_legal_transitions_on_entities_alone():
    app = AppTest.from_string(SETUP, default_timeout=120)
    for choice, values in {"no": None, "yes": [True], "both": [False, True]}.items():
        spec = shown(app, data="sample-entities", constrained=choice).session_state["spec"]
        assert spec.measure == "span_f1_loss"
        assert spec.grids["crf"].get("constrained") == spec.grids["hmm"].get("constrained") == values
    spec = shown(app, data="sample-sounds", constrained="yes").session_state["spec"]
    assert spec.measure == "average_loss" and "constrained" not in spec.grids["crf"]
    assert [radio.key for radio in app.radio] == ["control-blocks.try"]


def test_a_heatmap_stands_alone_where_there_are_no_contours():
    grid = {"alpha": [0.1, 1.0], "constrained": [False, True]}
    app = opened(sweep, sx.sweep("sample-entities", {"hmm": grid}, progress=False))
    assert len(shown(app, view="pairs").get("vega_lite_chart")) == 1
