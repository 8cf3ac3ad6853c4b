from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqexplore.analysis.decomposition import decompose
from seqexplore.analysis.propagation import propagation
from seqexplore.analysis.truth import Truth
from seqexplore.charts.bias_variance import overlay_chart, terms_chart, waterfall_chart
from seqexplore.charts.cases import case_tree_chart, vote_chart
from seqexplore.charts.context.propagation import propagation_chart
from seqexplore.core.errors import InputError
from seqexplore.data.corpus import Corpus
from seqexplore.data.splits import Protocol
from seqexplore.engine.plan import plan
from seqexplore.engine.runner import run
from seqexplore.engine.spec import Spec
from seqexplore.engine.storage.trial import Outcome
from seqexplore.experiments.bias_variance import change, setting, term_table
from seqexplore.experiments.context.propagation import explain_beam, explain_propagation, propagation_table
from seqexplore.learners.windows.c45 import C45
from seqexplore.learners.windows.naive_bayes import NaiveBayes
from seqexplore.learners.windows.sliding_window import SlidingWindow
from tests.analysis.mistakes import first_mistakes

TREE = "window-c45"
BACKWARDS = {"direction": "right-to-left"}


@pytest.fixture(scope="module")
def results():
    grids = {
        TREE: {"output_context": [0, 1, 2], **BACKWARDS},
        "perceptron": {"order": [0, 1], "iterations": 2},
    }
    return run(Spec("sample-sounds", Protocol(train_sizes=(30, 60)), grids, replicates=6), progress=False)


@given(st.integers(0, 10**6), st.sampled_from([C45(None), NaiveBayes()]), st.integers(1, 3), st.booleans())
def test_the_first_mistake_falls_at_the_same_place_with_true_labels_fed_back(
    seed, classifier, fed, backwards
):
    rng = np.random.default_rng(seed)
    X = [rng.choice(list("abc"), rng.integers(1, 8)).tolist() for _ in range(50)]
    data = Corpus.from_lists(X, [(np.cumsum([letter == "a" for letter in x]) % 3).tolist() for x in X])
    model = SlidingWindow(classifier, 1, fed, "right-to-left" if backwards else "left-to-right")
    model.fit(data.X[:25], data.y[:25])
    labels = data.labels.codes_in(model.classes_)
    truth = Truth(labels, data.X.offsets, ("0", "1", "2"))
    own, guided = model.predict_codes(data.X), model.predict_given_history(data.X, labels)
    assert np.array_equal(first_mistakes(truth, own, backwards), first_mistakes(truth, guided, backwards))
    assert (
        propagation(truth, own, guided).sequence_accuracy
        == propagation(truth, guided, guided).sequence_accuracy
    )


@pytest.mark.parametrize("unit", ["item", "sequence"])
def test_the_table_agrees_with_decomposing_refitted_models(results, unit):
    chosen = setting(results, TREE, output_context=2, size=60)
    test = results.corpus.take(chosen.sample.sequences("test"))
    table = term_table(results, "output_context", unit, size=60).set_index(
        ["learner", "output_context", "term"]
    )
    refitted = decompose([results.model(trial).predict(test.X) for trial in chosen.trials], test.y, unit)
    found = table["value"].sort_index()[TREE, 2]
    assert found["error"] == refitted.error
    # The two number labels differently, so they may part where the main prediction is a tie.
    assert abs(found["bias"] - refitted.bias) <= chosen.tally(unit).tied.mean()


def test_a_chain_learners_order_stands_on_the_axis_of_output_context(results):
    table = term_table(results, size=60)
    assert table.groupby("learner")["output_context"].unique().map(list).to_dict() == {
        "perceptron": [0, 1],
        TREE: [0, 1, 2],
    }
    assert set(overlay_chart(results, size=60).data["term"]) == {"error", "bias", "net_variance"}


def test_training_size_is_an_axis(results):
    assert terms_chart(results, TREE, output_context=0).data["size"].unique().tolist() == [30, 60]
    small, large = (setting(results, TREE, output_context=0, size=size) for size in (30, 60))
    assert change(small, large, "error").sign == -1


def test_more_replicates_leave_the_earlier_ones_as_they_are(results):
    assert set(results.outcomes) < set(plan(replace(results.spec, replicates=9)).keys)


def test_the_charts_of_one_setting_hold_the_same_terms(results):
    fixed = {"output_context": 1, "size": 60}
    terms = setting(results, TREE, **fixed).tally().terms()
    assert waterfall_chart(results, TREE, **fixed).data["end"].tolist()[-2:] == pytest.approx(
        [terms.error] * 2
    )
    tree = case_tree_chart(results, TREE, **fixed).data.set_index("case")
    assert tree.loc["unlucky variance", "share"] == terms.unlucky_variance > 0
    assert "unlucky variance" not in case_tree_chart(results, TREE, label="t", **fixed).data["case"].tolist()
    votes = vote_chart(results, TREE, 3, **fixed)
    assert votes.data.groupby("position")["share"].sum().tolist() == pytest.approx(
        [1] * votes.data["position"].max()
    )
    assert "".join(votes.data.drop_duplicates("position")["token"]) in votes.title


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda results: term_table(results), "also vary size"),
        (lambda results: term_table(results, "sigma"), "do not vary 'sigma'"),
        (lambda results: term_table(results, size=60, sise=60), "no 'sise' to fix"),
        (lambda results: waterfall_chart(results, TREE, size=60), "3 finished settings"),
        (lambda results: propagation_table(results, "perceptron"), "feed labels back"),
    ],
)
def test_an_unclear_request_says_what_is_missing(results, call, message):
    with pytest.raises(InputError, match=message):
        call(results)


def planted(guided, spread, with_beam):
    """At OC 0 half the sequences start wrong; at OC 1 `guided` do, and that `spread`s over more items."""
    data = Corpus.from_lists([list("abcd")] * 1000, [list("abcd")] * 1000)
    empty = plan(Spec(data, grids={TREE: {"output_context": [0, 1], "beam": [1, 8]}})).empty
    labels = empty.samples[0].truth["test"].labels.reshape(-1, 4)

    def wrong(share, items):
        predicted = labels.copy()
        predicted[: round(share * len(labels)), :items] = 4
        return predicted.ravel()

    outcomes = {}
    for slot in empty.slots:
        share, items = (guided, spread) if slot.params["output_context"] else (0.5, 1)
        items = with_beam if slot.params["beam"] > 1 else items
        outcomes[slot.key] = Outcome({"test": wrong(share, items), "test_given_history": wrong(share, 1)}, 0)
    return replace(empty, outcomes=outcomes)


@pytest.mark.parametrize(
    ("world", "moral", "beam"),
    [
        ((0.25, 3, 2), "the two measures part ways", "wins back 50% of that cost"),
        ((0.25, 1, 1), "no rise in the cost of propagation", "no measurable cost to win back"),
        ((0.7, 2, 3), "no measured gain", "adds to that cost"),
        ((0.5, 2, 2), "no measured gain", "wins back no measurable part"),
    ],
)
def test_the_text_says_what_the_curves_show_whichever_way_they_fall(world, moral, beam):
    assert moral in explain_propagation(planted(*world), TREE)[-1]
    assert beam in explain_beam(planted(*world), TREE)


def test_the_text_and_the_chart_quote_the_measured_figures():
    results = planted(0.25, 3, 2)
    assert "history falls by 6.2 points" in explain_propagation(results, TREE)[0]
    curves = propagation_chart(results, TREE).data.query("output_context == 1").set_index("curve")["value"]
    assert curves.to_dict() == {
        "item_error": 3 / 16,
        "error_given_history": 1 / 16,
        "propagation_cost": 2 / 16,
    }
