"""A BiLSTM on the pages that look into a model, from a study as another machine would open it."""

import io

import pytest

import seqexplore as sx
from seqexplore.ui.pages import compare, ensemble, inspect
from seqexplore.ui.views.inspect_views import TITLES
from tests.ui.test_compare_and_ensemble_pages import opened
from tests.ui.test_inspect_and_steps import shown

pytest.importorskip("torch")


@pytest.mark.parametrize("output", ["crf", "softmax"])
def test_every_view_of_a_bilstm_draws_or_says_why_not(output):
    grid = {"epochs": [2, 3], "hidden_size": [8], "output": [output]}
    study = io.BytesIO()
    sx.save_study(sx.sweep("sample-entities", {"bilstm": grid}, train_sizes=[30], progress=False), study)
    study.seek(0)
    results = sx.load_study(study)
    assert all(trial.outcome.weights for trial in results.trials)
    app = opened(inspect, results)
    for view in TITLES:
        assert shown(app, view=view).get("vega_lite_chart") or app.info, view
    assert shown(opened(compare, results)).get("vega_lite_chart")
    shown(opened(ensemble, results))
