"""Sentences against the numbers beside them, at odd settings."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import seqexplore as sx
from seqexplore.charts.sequences import LabelledSequence
from seqexplore.experiments.comparing.leaderboard import by_fold
from seqexplore.experiments.context.propagation import explain_beam, explain_propagation
from seqexplore.experiments.inspection.trials import typed_example, unseen_hint
from seqexplore.experiments.sweeps import cautions
from seqexplore.reports.methods import methods_paragraph
from seqexplore.reports.sentences.verdicts import (
    ensemble_verdict,
    few_groups_advice,
    pair_verdict,
    ranking_verdict,
)

GRIDS = {"hmm": {"alpha": [0.1, 1.0]}, "perceptron": {"iterations": [1, 3]}}


def swept(noise, groups=None, **protocol):
    random = np.random.default_rng(0)
    codes = [random.integers(3, size=8) for _ in range(64)]
    X = [[f"word{code + (random.random() < noise)}" for code in each] for each in codes]
    names = None if groups is None else [f"s{n % groups}" for n in range(64)]
    corpus = sx.Corpus.from_lists(X, [["abc"[code] for code in each] for each in codes], groups=names)
    return sx.run(sx.Spec(corpus, sx.Protocol(**protocol), GRIDS), progress=False)


def leaders(results):
    return ranking_verdict(results, results.samples[-1].size)


@pytest.mark.parametrize("failed", [False, True])
def test_there_is_no_verdict_until_the_trials_are_in(failed):
    whole = swept(0.3)
    *done, last = whole.trials
    failures = {last.key: "It broke."} if failed else {}
    results = replace(whole, outcomes={each.key: each.outcome for each in done}, failures=failures)
    said = {
        leaders(results),
        pair_verdict(results, 0, "hmm", "baseline"),
        ensemble_verdict(sx.ensemble(results)),
    }
    assert len(said) == 1 and said.pop().startswith("No verdict yet: these results are provisional, 3 of 4")
    assert "provisional, 3 of 4 trials" in methods_paragraph(results)
    assert pair_verdict(whole, 0, "hmm", "baseline").startswith("HMM is better than Most frequent label by")


def test_perfect_models_tie_and_no_grid_is_blamed():
    results = swept(0)
    assert leaders(results).endswith("tie on this test set: their losses are the same.")
    assert leaders(swept(0, method="k-fold", k=2)).endswith("tie in every fold: their losses are the same.")
    assert ensemble_verdict(sx.ensemble(results)).startswith("SLE kept just the best single model")
    assert cautions(results) == []


def test_groups_left_out_are_tested_together():
    results = swept(0.3, groups=8, method="leave-one-group-out")
    pair = sx.differences(results).set_index(["first", "second"]).loc["hmm", "baseline"]
    losses = sx.leaderboard(results).set_index("learner")["test_loss"]
    assert pair["difference"] == pytest.approx(losses["hmm"] - losses["baseline"])
    assert (pair["units"], pair["unit"], pair["p_value"]) == (8, "group", 2 / 2**8)
    assert "over 8 groups" in pair_verdict(results, 0, "hmm", "baseline")
    assert "Each of 8 groups in turn" in methods_paragraph(results)
    assert "whole groups as their unit" in methods_paragraph(results)


def test_groups_left_out_are_tested_on_each_one_s_own_difference():
    results = swept(0.3, groups=8, method="leave-one-group-out")
    losses = by_fold(results).pivot(index="sample", columns="learner", values="test_loss")
    signs = np.array(list(product([1, -1], repeat=8)))
    pairs = sx.differences(results)
    for pair in pairs.itertuples():
        each = (losses[pair.first] - losses[pair.second]).to_numpy()
        assert pair.p_value == np.mean(np.abs(signs @ each) >= abs(each.sum()) - 1e-9)
        assert pair.low < pair.high or not each.any()
    assert not pairs["distinguishable"].all()


def test_too_few_test_groups_give_no_interval_and_say_so():
    results = swept(0.3, groups=8)
    assert pair_verdict(results, 0, "hmm", "baseline").endswith("too few to test.")
    assert "too few test groups for intervals" in sx.plot.ranking(results).caption
    assert "too few" in sx.plot.differences(results).caption


def test_too_few_test_groups_lead_to_the_protocol_that_tests_on_all():
    assert "only 3 groups" in (advice := few_groups_advice(swept(0.3, groups=15)))
    assert "Leave one group out" in advice
    assert not few_groups_advice(swept(0.3)) + few_groups_advice(swept(0.3, 3, method="leave-one-group-out"))
    six = swept(0.3, groups=32)  # enough for one pair, and not for the six pairs of four contestants
    assert not few_groups_advice(six) and "only 6 groups" in few_groups_advice(six, 4)
    assert sx.differences(six)["low"].isna().all()


def test_typed_items_that_training_never_saw_get_a_hint():
    results = swept(0.3)
    trial = results.trials[0]
    hint = unseen_hint(results, trial, typed_example(results, trial, "word1 HELLO WORD2"))
    assert hint.startswith("Training never saw “HELLO”, “WORD2”,") and hint.endswith("It did see “word2”.")
    assert unseen_hint(results, trial, typed_example(results, trial, "word1 word2")) == ""


def test_the_end_of_an_interval_does_not_pass_for_zero_in_a_table():
    table = sx.Table("T", sx.intervals(swept(0))[["low"]].head(2).assign(low=[0.00003, 0.0]), percent=["low"])
    assert table.to_markdown().endswith("| 0.003 |\n| 0.000 |\n")


def test_a_marked_item_is_outlined_in_whichever_line_it_falls():
    words = ["extraordinarily", "long", "neighbours", "here"]
    drawn = LabelledSequence(words, list("abcd"), {"HMM": list("abcx")}, marked=[3], width=30)._repr_html_()
    assert drawn.count("<table>") == 2
    assert '<td class="marked">here</td>' in drawn and '<td class="wrong marked">x</td>' in drawn


def test_propagation_has_no_moral_where_the_test_groups_are_too_few():
    name, corpus = "window-naive-bayes", swept(0.3, groups=8).corpus
    spec = sx.Spec(corpus, grids={name: {"output_context": [0, 1], "beam": [1, 4]}}, replicates=3)
    results = sx.run(spec, progress=False)
    assert explain_propagation(results, name)[-1] == "So there is no verdict."
    assert explain_beam(results, name).endswith("So there is no verdict.")
