"""The ensemble, the leaderboard and the comparisons over a real, small experiment."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import seqexplore as sx
from seqexplore.analysis.measures import loss
from seqexplore.analysis.selection import VARIANTS
from seqexplore.core.disk.arrays import item_indices, unflatten
from seqexplore.data.datasets import load
from seqexplore.data.splits import Protocol
from seqexplore.engine.runner import run
from seqexplore.engine.spec import Spec
from seqexplore.experiments.comparing import comparison, mistakes
from seqexplore.experiments.comparing.leaderboard import by_fold, entries, leaderboard, training_seconds
from seqexplore.experiments.sle import ablation, ballots
from seqexplore.experiments.sle.ensemble import ensemble

GRIDS = {"hmm": {"alpha": [0.01, 1.0]}, "perceptron": {"iterations": [1, 2, 5]}, "crf": {"sigma": [0.5, 3.0]}}


@pytest.fixture(scope="module")
def results():
    return run(Spec("sample-sounds", Protocol("k-fold", (60, 240), k=3), GRIDS), progress=False)


def test_permuting_the_test_labels_changes_no_setting_member_or_variant():
    corpus = replace(load("sample-sounds"), parts={"train": np.arange(200), "test": np.arange(200, 400)})
    items, _ = item_indices(corpus.X.offsets, corpus.parts["test"])
    codes = corpus.labels.codes.copy()
    codes[items] = np.random.default_rng(0).permutation(codes[items])
    permuted = replace(corpus, labels=replace(corpus.labels, codes=codes))
    honest, scrambled = (run(Spec(each, grids=GRIDS), progress=False) for each in (corpus, permuted))
    assert leaderboard(honest)["test_loss"].min() < 0.5 < leaderboard(scrambled)["test_loss"].min()
    for choices in (
        by_fold,
        ablation.variants,
        lambda results: ensemble(results).members(),
        lambda results: ensemble(results).curve().drop(columns="gap"),
    ):
        ours, theirs = (
            choices(each).drop(columns=["test_loss", "seconds"], errors="ignore")
            for each in (honest, scrambled)
        )
        pd.testing.assert_frame_equal(ours, theirs)
    for variant in VARIANTS:
        ours, theirs = (ensemble(each, variant=variant) for each in (honest, scrambled))
        np.testing.assert_array_equal(ours.selection.picks, theirs.selection.picks)
        np.testing.assert_array_equal(ours.predictions(), theirs.predictions())
    assert ensemble(honest).best_single.params == ensemble(scrambled).best_single.params


def test_the_order_of_learners_and_of_arrival_does_not_matter(results):
    shuffled = run(replace(results.spec, grids=dict(reversed(GRIDS.items()))), progress=False)
    shuffled = replace(shuffled, outcomes=dict(reversed(shuffled.outcomes.items())))
    pd.testing.assert_frame_equal(ensemble(shuffled, 3).members(), ensemble(results, 3).members())


def test_the_leaderboard_averages_each_folds_validation_choice(results):
    board = leaderboard(results, "item_error").set_index(["size", "learner"])
    table = results.table("item_error").query("size == 240 and learner == 'crf'")
    chosen = table.sort_values("validation_loss", kind="stable").groupby("fold").head(1)["test_loss"]
    assert board.loc[(240, "crf"), ["test_loss", "test_sd"]].tolist() == pytest.approx(
        [chosen.mean(), chosen.std()]
    )
    assert set(board.index) == {(size, name) for size in (60, 240) for name in [*GRIDS, "sle", "baseline"]}
    assert (board["folds"] == 3).all()


def test_the_baseline_answers_with_the_commonest_training_label(results):
    truth = results.samples[0].truth["train"]
    commonest = Counter(truth.labels.tolist()).most_common(1)[0][0]
    assert set(entries(results)["baseline"].test) == {commonest}


def test_sle_waits_for_its_whole_pool_but_not_for_failures(results):
    lost = results.slots[0].key
    running = replace(results, outcomes={key: each for key, each in results.outcomes.items() if key != lost})
    assert by_fold(running).query("learner == 'sle'")["sample"].tolist() == [1, 2, 3, 4, 5]
    assert len(by_fold(replace(running, failures={lost: "why"})).query("learner == 'sle'")) == 6
    assert leaderboard(replace(results, outcomes={})).empty


def test_one_fit_is_timed_once(results):
    stages = [each for each in results.trials if each.sample == 0 and each.learner == "perceptron"]
    assert training_seconds(stages) == max(each.outcome.seconds for each in stages)
    times = comparison.running_times(results).query("learner == 'crf'")
    assert times["increment"].tolist() == [1, times["seconds"].iloc[1] / times["seconds"].iloc[0]]


@pytest.mark.parametrize("variant", [VARIANTS[0], VARIANTS[-1]])
def test_the_curve_the_members_and_new_inputs_tell_one_story(results, variant):
    chosen, sample = ensemble(results, 3, variant=variant), results.samples[3]
    curve = chosen.curve().set_index("step")
    for step in (1, 7, 200):
        expected = [chosen.loss("validation", step), chosen.loss("test", step)]
        assert curve.loc[step, ["validation_loss", "test_loss"]].tolist() == pytest.approx(expected)
        assert chosen.members(step)["votes"].sum() == pytest.approx(step + variant.start)
        assert chosen.shares(step)["share"].sum() == pytest.approx(1)
    stored = unflatten([sample.names[code] for code in chosen.predictions()], sample.truth["test"].offsets)
    assert chosen.predict(results.corpus.X[sample.sequences("test")]) == stored


@pytest.mark.parametrize("variant", [VARIANTS[0], VARIANTS[-1]])
def test_a_ballot_shows_the_votes_behind_the_ensembles_answer(results, variant):
    chosen, truth = ensemble(results, 3, variant=variant), results.samples[3].truth["test"]
    sequence = int(ballots.contested(chosen, 60)["sequence"].iloc[0])
    items, labels, pairs = ballots.ballot(chosen, sequence, 60)
    answer = chosen.predictions(step=60)[truth.offsets[sequence] : truth.offsets[sequence + 1]]
    assert items[variant.method].tolist() == [truth.names[code] for code in answer]
    assert (items["vote"] != items["transition"]).any()
    weight = chosen.selection.weights[chosen.selection.voters(60)].sum()
    for cells in (labels, pairs):
        np.testing.assert_allclose(cells.groupby("position")["votes"].sum(), weight)


def test_table_2_averages_eight_variants_for_each_choice(results):
    one = run(replace(results.spec, protocol=Protocol(train_sizes=(120,))), progress=False)
    variants, means = ablation.variants(one), ablation.decision_means(one).set_index(["decision", "choice"])
    votes = variants.query("combination == 'vote'")["test_loss"]
    assert len(votes) == len(means) == 8
    assert means.loc[("combination", "vote"), "test_loss"] == pytest.approx(votes.mean())
    assert variants.query("chosen")["validation_loss"].item() == variants["validation_loss"].min()
    effect = ablation.decision_effects(one).set_index("decision").loc["combination"]
    assert effect["other_loss"] == pytest.approx(votes.mean())
    assert effect["low"] < effect["difference"] < effect["high"]


def test_leaving_a_learner_out_selects_again_without_it(results):
    full, without = ensemble(results, 3), ensemble(results.only("hmm", "perceptron"), 3)
    rows = ablation.leave_one_out(full).set_index("learner")
    assert set(rows.index) == set(GRIDS)
    assert rows.loc["crf", "difference"] == pytest.approx(without.loss() - full.loss())
    assert ablation.leave_one_out(ensemble(results.only("hmm"))).empty


def test_intervals_and_differences_belong_to_the_losses_shown(results):
    losses = comparison.loss_intervals(results)
    assert ((losses["low"] < losses["test_loss"]) & (losses["test_loss"] < losses["high"])).all()
    wide = losses.pivot(index="sample", columns="learner", values="test_loss")
    folds = pd.concat(comparison.fold_differences(results, "hmm", "crf", size=size) for size in (60, None))
    np.testing.assert_allclose(folds["difference"], wide["hmm"] - wide["crf"])
    matrix = comparison.both_orders(comparison.paired_differences(results, 4)).set_index(["first", "second"])
    for first, second in [("hmm", "crf"), ("crf", "hmm")]:
        row = matrix.loc[(first, second)]
        assert row["difference"] == pytest.approx(wide.loc[4, first] - wide.loc[4, second])
        assert row["low"] < row["difference"] < row["high"]
    scores = comparison.all_measures(results, 240).set_index("learner")
    assert scores.loc["sle", "average_loss"] == pytest.approx(wide.loc[3:, "sle"].mean())
    assert "span_f1_loss" not in scores


def test_folds_are_summed_up_in_a_sentence():
    assert comparison.fold_verdict(pd.Series([0.02, 0.05, -0.01]), "CRF", "SLE") == (
        "SLE has a lower loss than CRF in 2 of 3 folds. On average it leads by 2.00 points; "
        "the folds range from −1.00 to 5.00."
    )
    assert comparison.fold_verdict(pd.Series([0, 1e-17, 0]), "HMM", "SLE") == (
        "HMM and SLE tie in every fold: their losses are the same."
    )
    assert "1 of 3 folds and the same in 2. On average it leads by 0.001 points" in comparison.fold_verdict(
        pd.Series([0, 0, -3e-5]), "HMM", "SLE"
    )


def test_a_confusion_cell_opens_exactly_the_items_that_it_counts(results):
    truth, answers = results.samples[0].truth["test"], comparison.answers(results)
    cell = mistakes.confusion_cells(truth, answers["hmm"]).query("true != predicted").iloc[0]
    sequences = mistakes.sequences_with(
        truth, mistakes.in_cell(truth, answers["hmm"], cell["true"], cell["predicted"])
    )
    shown = [mistakes.side_by_side(results, each) for each in sequences]
    hits = [((each["true"] == cell["true"]) & (each["hmm"] == cell["predicted"])).sum() for each in shown]
    assert min(hits) > 0
    assert sum(hits) == cell["items"]
    number = results.samples[0].sequences("test")[sequences[0]]
    assert shown[0]["token"].tolist() == results.corpus.tokens[number]
    assert shown[0]["true"].tolist() == results.corpus.y[number]


def test_disagreements_account_for_the_difference_in_item_error(results):
    truth, answers = results.samples[0].truth["test"], comparison.answers(results)
    pair = mistakes.disagreements(results).set_index(["first", "second"]).loc[("hmm", "crf")]
    gap = loss("item_error", truth, answers["hmm"]) - loss("item_error", truth, answers["crf"])
    assert (pair["second_right"] - pair["first_right"]) / len(truth.labels) == pytest.approx(gap)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda results: sx.differences(results, sample=6), "no sample 6. Use 0 to 5"),
        (lambda results: sx.label_scores(results, sample=-1), "no sample -1"),
        (lambda results: sx.confusion(results, "m3n"), "no results of 'm3n'. It has: hmm"),
        (lambda results: sx.fold_differences(results, "crf", "m3n"), "no 'm3n'"),
        (lambda results: sx.fold_differences(results, "crf", "crf"), "two different"),
        (lambda results: sx.all_measures(results, 100), "Use one of: 60, 240"),
        (lambda results: sx.side_by_side(results, -1), "no test sequence -1"),
        (lambda results: sx.plot.ensemble_votes(ensemble(results), 10**6), "no test sequence 1000000"),
        (lambda results: sx.plot.label_scores(results, "accuracy"), "f1, precision, recall"),
        (lambda results: sx.plot.leave_one_out(ensemble(results.only("crf"))), "one learner"),
    ],
)
def test_asking_for_what_is_not_there_names_what_is(results, ask, message):
    with pytest.raises(sx.InputError, match=message):
        ask(results)


def test_no_choice_pools_folds_that_validate_on_each_other_s_test_data():
    grids = {"hmm": {"alpha": [0.01, 0.1, 1.0], "input_context": [0, 1, 2], "order": [0, 1]}}
    results = run(Spec("sample-sounds", Protocol("k-fold", (40,), k=4), grids), progress=False)
    table = results.table()
    own = table.loc[table.groupby(["fold", "input_context"])["validation_loss"].idxmin()]
    curve = sx.plot.loss_curve(results, "hmm", "input_context").data
    np.testing.assert_allclose(
        curve.query("part == 'test'")["loss"], own.groupby("input_context")["test_loss"].mean()
    )
    assert curve.loc[curve["chosen"], "input_context"].item() in results.best()["input_context"].mode().array
    with pytest.raises(sx.InputError, match="cross-validation"):
        sx.best_windows(results)
