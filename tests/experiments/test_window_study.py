from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from seqexplore.charts.context import windows as charts
from seqexplore.charts.context.moving_window import moving_window_chart
from seqexplore.core.errors import InputError, LimitError
from seqexplore.data.corpus import Corpus
from seqexplore.data.splits import Protocol
from seqexplore.engine.plan import plan
from seqexplore.engine.runner import run
from seqexplore.engine.spec import Spec
from seqexplore.experiments.context import windows
from seqexplore.experiments.context.window_models import Step, tree_outline, window_steps
from seqexplore.experiments.context.windows import Place
from seqexplore.features.windows import Window
from seqexplore.learners.windows.c45 import C45, BaggedC45
from seqexplore.learners.windows.scikit import BinaryTree
from seqexplore.learners.windows.sliding_window import SlidingWindow

TREE, BAYES = "window-c45", "window-naive-bayes"


@pytest.fixture(scope="module")
def parity():
    """The label is the parity of the letters so far: a tree with L1 gets it, and nothing else can."""
    bits = np.random.default_rng(0).integers(2, size=(300, 6))
    X, y = np.array(["a", "b"])[bits], np.array(["even", "odd"])[bits.cumsum(axis=1) % 2]
    return Corpus.from_lists(X.tolist(), y.tolist(), "parity")


@pytest.fixture(scope="module")
def results(parity):
    grids = windows.window_grids([TREE, BAYES, "hmm"], [0, 1], [0, 1, 2], confidence=[0.1, None])
    return run(Spec(parity, grids=grids), progress=False)


def test_the_default_is_the_papers_120_cells(parity):
    empty = plan(Spec(parity, grids=windows.window_grids())).empty
    assert len(empty.slots) == 4 * 120
    assert [len(places) for places in windows.wanted_places(empty).values()] == [120] * 4


def test_a_grid_too_large_is_refused_with_its_size_and_the_limit(parity):
    grids = windows.window_grids(["window-bagged-c45"], range(50), range(50), n_trees=range(1, 21))
    with pytest.raises(LimitError, match=r"100,000 trials.*50,000"):
        plan(Spec(parity, grids=grids))


def test_a_cell_holds_the_accuracy_of_its_own_model(results):
    cell = windows.cells(results, "sequence")[TREE][Place(1, 2)]
    train, test = (results.corpus.take(results.samples[0].sequences(part)) for part in ("train", "test"))
    tree = C45(cell.trials[0].params["confidence"])
    answers = SlidingWindow(tree, 1, 2, "right-to-left").fit(train.X, train.y).predict(test.X)
    assert cell.test == pytest.approx(
        np.mean([ours == true for ours, true in zip(answers, test.y, strict=True)])
    )


def test_a_chain_s_order_stands_on_both_sides(results):
    chain = windows.cells(results)["hmm"]
    assert sorted({place.side for place in chain}) == [-2, -1, 0, 1, 2]
    assert [chain[Place(0, side)].trials[0].params["order"] for side in range(-2, 3)] == [2, 1, 0, 1, 2]


def test_the_best_window_is_the_smallest_that_works_and_its_rivals_are_those_that_also_do(results):
    best = windows.best_windows(results)
    assert best.loc[0, ["learner", "window", "test"]].tolist() == [TREE, "IC 0, OC L1", 1]
    assert best["learner"].iloc[-1] == "baseline" and 0.4 < best["test"].iloc[-1] < 0.6
    assert windows.rivals(results, TREE) == {Place(0, -2), Place(1, -1), Place(1, -2)}


def test_curves_pass_through_the_best_window(results):
    by_input, by_side = (
        windows.context_curve(results, along).query("learner == @TREE") for along in Place._fields
    )
    assert by_input["window"].tolist() == ["IC 0, OC L1", "IC 1, OC L1"]
    assert by_side["side"].tolist() == [-2, -1, 0, 1, 2] and set(by_side["input_context"]) == {0}


def test_the_cost_of_a_borrowed_window_is_the_difference_of_two_cells(results):
    costs, cells = windows.transfer_costs(results).set_index(["learner", "lender"]), windows.cells(results)
    assert costs.loc[(TREE, TREE), ["cost", "low", "high", "distinguishable"]].tolist() == [0, 0, 0, False]
    borrowed = costs.loc[TREE, BAYES]
    assert borrowed["cost"] == pytest.approx(1 - cells[TREE][windows.best_cell(cells[BAYES]).place].test)
    assert 0 < borrowed["low"] < borrowed["cost"] < borrowed["high"] and borrowed["distinguishable"]


def test_test_labels_have_no_say_in_any_choice(results):
    sample = results.samples[0]
    flipped = replace(sample.truth["test"], labels=1 - sample.truth["test"].labels)
    spoilt = replace(
        results,
        spec=replace(results.spec, protocol=Protocol(seed=1)),  # so that nothing is remembered
        samples=[replace(sample, truth={**sample.truth, "test": flipped})],
        outcomes={key: replace(outcome, losses={}) for key, outcome in results.outcomes.items()},
    )
    before, after = windows.cell_table(results), windows.cell_table(spoilt)
    assert before.drop(columns="test").equals(after.drop(columns="test"))
    np.testing.assert_allclose(after["test"], 1 - before["test"])


def test_cross_validation_averages_the_folds_and_waits_for_all_of_them(parity):
    spec = Spec(parity, Protocol("cross-validation", k=3), windows.window_grids([BAYES], [0], [0, 1]))
    folded = run(spec, progress=False)
    cell = windows.cells(folded)[BAYES][Place(0, 0)]
    losses = folded.table("item_error").query("output_context == 0")["validation_loss"]
    assert len(losses) == 3 and cell.validation == pytest.approx(1 - losses.mean())
    partial = replace(folded, outcomes={k: v for k, v in folded.outcomes.items() if k != cell.trials[2].key})
    assert sorted(windows.cells(partial)[BAYES]) == [Place(0, -1), Place(0, 1)]


def test_every_chart_draws_from_the_first_trial_on(results):
    first = {trial.key: trial.outcome for trial in results.trials[:1]}
    shown = replace(results, outcomes=first)
    drawn = [
        charts.contour_chart(shown),
        charts.heatmap_chart(shown, TREE, outlined=(0, 0)),
        charts.curve_chart(shown, "input_context"),
        charts.curve_chart(shown, "side", "sequence", "validation"),
        charts.ranking_chart(shown),
        charts.rivals_chart(shown),
        charts.transfer_chart(shown),
    ]
    assert all(b"C4.5" in chart.export("svg") for chart in drawn)
    with pytest.raises(InputError, match="no windows"):
        charts.contour_chart(replace(results, outcomes={}))


def test_the_steps_of_a_window_moving_right_to_left():
    steps = window_steps(list("cat"), list("KAT"), Window(1, 0, 2, "right-to-left"))
    assert steps == [
        Step(2, ["a", "t"], [None, None], "T"),
        Step(1, ["c", "a"], ["T", None], "A"),
        Step(0, [None, "c"], ["A", "T"], "K"),
    ]
    boxes = moving_window_chart(steps, left=1).data
    assert boxes.query("role == 'item'")["text"].tolist() == list("tac")


def test_a_tree_is_shown_in_the_users_own_terms():
    X, y = [pd.DataFrame({"speed": [10, 20, 30, 500, 600, 700]})], [["slow"] * 3 + ["fast"] * 3]
    assert tree_outline(SlidingWindow(C45(), 0).fit(X, y)).splitlines() == [
        "all windows   (commonest slow: 50% of 6)",
        "├─ speed[0] ≤ 30   (answer slow: 100% of 3)",
        "└─ speed[0] > 30   (answer fast: 100% of 3)",
    ]
    assert "token[0] ≠ " in tree_outline(SlidingWindow(BinaryTree(), 0).fit([list("aaabbb")], y))
    assert tree_outline(SlidingWindow(BaggedC45(2), 0).fit(X, y)) is None
