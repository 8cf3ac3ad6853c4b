"""What the CRF, MEMM, perceptron and HMM promise alike."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from seqexplore.core.cancellation import cancellable
from seqexplore.core.errors import Cancelled, InputError
from seqexplore.data.conversion import as_inputs
from seqexplore.data.datasets import load
from seqexplore.learners.generative.hmm import HMM
from seqexplore.learners.linear.crf import CRF
from seqexplore.learners.linear.memm import MEMM
from seqexplore.learners.linear.perceptron import AveragedPerceptron

LEARNERS = [CRF, MEMM, AveragedPerceptron, HMM]
LETTERS = [list("abba"), list("b"), list("aab"), list("bab")] * 3
Y = [[("up", 1) if letter == "a" else 7 for letter in word] for word in LETTERS]
FORMS = {
    "symbols": LETTERS,
    "words": [[letter * 3 for letter in word] for word in LETTERS],
    "numbers": [np.array([[letter == "a", 1.0, np.nan] for letter in word]) * 3 for word in LETTERS],
    "table": [pd.DataFrame({"letter": word, "code": list(map(ord, word))}) for word in LETTERS],
    "features": [[{"letter": letter, "code": ord(letter) - 97.5} for letter in word] for word in LETTERS],
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("model", [*(each() for each in LEARNERS), HMM(input_context=1), CRF(kernel="poly")])
def test_every_form_of_input_is_learnt_and_survives_as_plain_arrays(model, form):
    model = clone(model).fit(FORMS[form], Y)
    state = model.get_state()
    assert all(array.dtype != object for array in state.values())
    restored = clone(model).set_state(state)
    assert model.predict(FORMS[form]) == restored.predict(FORMS[form]) == Y
    inputs = as_inputs(FORMS[form][:1])
    np.testing.assert_allclose(
        restored.item_terms(inputs, 1).scores.sum(0), model.item_scores(inputs)[1], atol=1e-4
    )


@pytest.mark.parametrize("learner", LEARNERS)
def test_one_label_empty_sequences_and_unseen_symbols(learner):
    assert learner().fit([["a"], []], [["x"], []]).predict([[], ["b", "c"]]) == [[], ["x", "x"]]
    assert learner().fit([[{}, {}]], [["x", "x"]]).predict([[{"new": 1}]]) == [["x"]]


@pytest.mark.parametrize("learner", [CRF, MEMM, HMM])
def test_marginals_keep_empty_sequences(learner):
    empty, (only,) = learner().fit(LETTERS, Y).predict_marginals([[], ["a"]])
    assert empty == []
    assert sum(only.values()) == pytest.approx(1)


@pytest.mark.parametrize("learner", LEARNERS)
def test_only_order_1_can_follow_the_labels(learner):
    X, y = [["same"] * 6] * 20, [list("PQPQPQ")] * 20
    chain, alone = (learner(order=order, input_context=0).fit(X, y).score(X, y) for order in (1, 0))
    assert chain == 1
    assert alone < 0.7


@pytest.mark.parametrize("learner", [CRF, MEMM, AveragedPerceptron])
@pytest.mark.parametrize("kernel", ["poly", "rbf"])
def test_a_kernel_learns_what_no_line_can(learner, kernel):
    points = np.random.default_rng(0).normal(size=(120, 5, 2))
    y = (points[..., 0] * points[..., 1] > 0).tolist()
    assert learner().fit(points[:80], y[:80]).score(points[80:], y[80:]) < 0.7
    assert learner(kernel=kernel, kernel_rank=40).fit(points[:80], y[:80]).score(points[80:], y[80:]) > 0.85


@pytest.mark.parametrize("learner", [CRF, MEMM, AveragedPerceptron])
def test_watching_changes_nothing(learner):
    X, scores = FORMS["words"], []
    watched = learner().fit(X, Y, watch=lambda _, current: scores.append(current().score(X, Y)))
    np.testing.assert_array_equal(watched.weights_, learner().fit(X, Y).weights_)
    assert len(scores) == len(watched.history_)
    assert scores[-1] == 1


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_fit_can_be_cancelled(learner):
    with cancellable(lambda: True), pytest.raises(Cancelled):
        learner().fit(FORMS["numbers"], Y)


def test_bad_parameters_are_named():
    for name, value in {"sigma": 0, "order": 3, "columns": ["a"], "input_context": -1, "kernel": "x"}.items():
        with pytest.raises(InputError, match=f"CRF's {name}"):
            CRF(**{name: value}).fit(LETTERS, Y)


@pytest.mark.parametrize("name", ["ocr", "pos", "nettalk", "protein", "digits"])
def test_each_beats_the_most_frequent_label_on_real_data(name, real_data):
    data = load(name)
    drawn = np.random.default_rng(0).permutation(len(data))
    train, test = data.take(drawn[:70]), data.take(drawn[70:120])
    baseline = np.bincount(test.labels.codes).max() / test.X.n_items
    for model in (
        CRF(decoding="per-item"),
        MEMM(decoding="per-item"),
        AveragedPerceptron(),
        HMM(decoding="per-item"),
    ):
        right = model.fit(train.X, train.y).predict_codes(test.X) == test.labels.codes_in(model.classes_)
        assert right.mean() > baseline
