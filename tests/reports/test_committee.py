"""The Ensemble page's sentences and its chart of steps, against the numbers behind them."""

from collections import Counter

import pytest

import seqexplore as sx
from seqexplore.reports.sentences.committee import committee_finding, steps_finding, without_finding
from tests.reports.test_verdicts import swept


@pytest.fixture(scope="module")
def results():
    grids = {"hmm": {"alpha": [0.03, 0.1]}, "perceptron": {"iterations": [2, 5]}, "crf": {}}
    return sx.sweep("blotted-digits", grids, progress=False)


def test_the_blotted_digits_make_a_committee(results):
    chosen = sx.ensemble(results)
    members = chosen.members()
    assert len(members) > 1
    assert f"committee of {len(members)} models, from {members['learner'].nunique()} " in committee_finding(
        chosen
    )
    curve = chosen.curve().set_index("step")
    first, kept = curve.loc[[1, chosen.selection.best_step], "test_loss"]
    assert steps_finding(chosen).endswith(f"from {first:.1%} to {kept:.1%} on test data.")
    without = sx.leave_one_out(chosen)
    assert f"{100 * (without['test_loss'].max() - chosen.loss()):.2f} points worse" in without_finding(
        chosen, without
    )


def test_a_single_model_is_explained():
    assert committee_finding(sx.ensemble(swept(0))).endswith("so there is nothing for a vote to mend.")
    alone = sx.sweep("digits", {"hmm": {"alpha": [0.1]}}, progress=False)
    assert committee_finding(sx.ensemble(alone)) == "SLE is a single model here (HMM): the pool has no other."
    chosen = sx.ensemble(sx.sweep("digits", {"hmm": {}, "perceptron": {"iterations": [1]}}, progress=False))
    wrong = round(208 * chosen.loss("validation"))
    assert f"gets {wrong} of 208 validation items wrong, and no committee in 200 steps" in committee_finding(
        chosen
    )
    assert steps_finding(chosen).startswith("SLE keeps its first step")


@pytest.mark.parametrize("start", [0, 5])
def test_the_ticks_up_to_a_step_are_its_votes(results, start):
    chosen = sx.ensemble(results, variant=sx.Variant(start=start))
    datasets = sx.plot.ensemble_steps(chosen).spec["datasets"].values()
    [ticks] = [rows for rows in datasets if set(rows[0]) == {"step", "learner"}]
    for step in (1, 7, 200):
        votes = chosen.shares(step).set_index("learner")["votes"]
        assert Counter(row["learner"] for row in ticks if row["step"] <= step) == votes[votes > 0].to_dict()
