import html
import re
from dataclasses import replace

import numpy as np
import pytest

import seqexplore as sx
from seqexplore.analysis.truth import Truth
from seqexplore.charts.knob import sweep_chart
from seqexplore.experiments import knob
from seqexplore.experiments.sweeps import loss_curve
from seqexplore.reports.sentences.findings import (
    claims_finding,
    surface_finding,
    sweep_finding,
    trials_finding,
)

GRIDS = {"hmm": {"alpha": [1, 0.01, 0.1]}, "perceptron": {"iterations": [1, 3], "input_context": [0, 1]}}


@pytest.fixture(scope="module")
def results():
    return sx.sweep("sample-sounds", GRIDS, progress=False)


def test_the_knob_rises_through_the_points_of_each_learners_own_curve(results):
    stops = knob.stops(results)
    for learner, own in stops.groupby("learner"):
        parameter = own["parameter"].iloc[0]
        curve = loss_curve(results, learner, parameter).sort_values(parameter)
        for part, points in curve.groupby("part"):
            assert own[f"{part}_loss"].tolist() == points["loss"].tolist()
    assert stops.loc[stops["chosen"], "setting"].tolist() == results.best()["setting"].tolist()


def test_nothing_is_chosen_while_a_learners_trials_are_missing(results):
    partial = replace(results, outcomes={slot.key: results.outcomes[slot.key] for slot in results.slots[1:]})
    hmm = knob.stops(partial).query("learner == 'hmm'")
    assert hmm["value"].tolist() == ["0.01", "0.1"] and not hmm["chosen"].any()


def test_a_long_grid_is_thinned_but_keeps_its_ends_and_its_choice(monkeypatch):
    monkeypatch.setattr(knob, "MOST_VALUES", 2)
    results = sx.sweep("sample-sounds", {"hmm": {"alpha": [1e-6, 0.03, 30, 100]}}, progress=False)
    assert knob.stops(results)["value"].astype(float).tolist() == [1e-6, 0.03, 100]


def test_the_example_is_where_the_models_differ_and_stays_within_one_sequence():
    truth = Truth(np.zeros(9, int), np.array([0, 3, 9]), ("a", "b"))
    first, second = np.array([1, 1, 1, 0, 0, 0, 0, 1, 1]), np.array([1, 1, 0, 1, 0, 0, 0, 0, 0])
    assert knob.most_disputed(truth, [first, second], 3) == (1, slice(3, 6))
    assert knob.most_disputed(truth, [first, first], 4) == (0, slice(0, 3))


def test_on_a_tie_the_favourite_is_the_ensembles_best_single_model():
    swept = sx.sweep("sample-sounds", {"perceptron": {"iterations": [1]}, "hmm": {}}, progress=False)
    tied = replace(swept, outcomes=dict.fromkeys(swept.outcomes, swept.trials[0].outcome))
    models = knob.stops(tied)
    assert models.at[knob.favourite(models), "learner"] == sx.ensemble(tied).best_single.learner


def test_the_findings_of_pairs_and_of_all_trials_quote_the_table(results):
    trials = results.table()
    own = trials.query("learner == 'perceptron'")
    best = own.loc[own["validation_loss"].idxmin()]
    assert surface_finding(results, "perceptron", "iterations", "input_context").endswith(
        f"from {own['test_loss'].min():.1%} to {own['test_loss'].max():.1%}. "
        f"Validation chooses {best['setting']}, where it is {best['test_loss']:.1%}."
    )
    closest = trials.sort_values("train_loss", kind="stable").iloc[0]
    assert trials_finding(results).endswith(
        f"at {closest['setting']}. Its loss is {closest['train_loss']:.1%} there, "
        f"and {closest['test_loss']:.1%} on the test data."
    )


def test_the_picture_and_the_finding_are_of_the_model_that_validation_prefers(results):
    best = results.best().sort_values("validation_loss").iloc[0]
    assert f"at {best['setting']} does best" in sweep_finding(results)
    assert f"test loss of {best['test_loss']:.1%}" in sweep_finding(results)

    picture = sweep_chart(results).export("svg").decode()
    texts = [html.unescape(each) for each in re.findall(r"<text[^>]*>([^<]*)</text>", picture)]
    assert f"Test {best['test_loss']:.1%}" in texts
    answers = [trial.predictions["test"] for each in knob.curves(results) for trial in each.trials.values()]
    sequence, part = knob.most_disputed(results.truth(0), answers, 14)
    shown = sx.side_by_side(results, sequence).iloc[part]
    assert " ".join([*shown["token"], *shown["true"], *shown[best["learner"]]]) in " ".join(texts)
    assert picture.count('fill="#d55e0044"') == (shown["true"] != shown[best["learner"]]).sum()


def test_charts_of_one_sweep_can_share_a_scale(results):
    charts = [sx.plot.loss_curve(results, name, next(iter(GRIDS[name])), shared_scale=True) for name in GRIDS]
    ((low, high),) = {tuple(each.spec["layer"][0]["encoding"]["y"]["scale"]["domain"]) for each in charts}
    assert all(each.data["loss"].between(low, high).all() for each in charts)


def test_claims_are_counted_by_verdict():
    assert claims_finding(["holds", "holds"]) == "Of 2 claims, 2 hold."
    assert claims_finding(["holds", "does not hold", None, None]) == (
        "Of 4 claims, 1 holds, 1 does not hold and 2 have no verdict yet."
    )
