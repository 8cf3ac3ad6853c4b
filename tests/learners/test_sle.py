from itertools import pairwise

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

import seqexplore as sx
from seqexplore.analysis.combination import combine
from seqexplore.core.errors import InputError
from seqexplore.data.datasets import load
from seqexplore.learners.ensembles.sle import SLE
from seqexplore.learners.generative.hmm import HMM
from seqexplore.learners.linear.perceptron import AveragedPerceptron


def pool():
    return [
        HMM(alpha=0.1),
        HMM(alpha=1),
        *(AveragedPerceptron(iterations=2, random_state=n) for n in range(3)),
    ]


@pytest.fixture(scope="module")
def text():
    return load("sample-tagging")


def test_it_answers_as_its_members_combined(text):
    model = SLE(pool(), start=5, steps=20).fit(text.X[:200], text.y[:200])
    members = [member.predict(text.X[200:]) for member in model.members_.values()]
    assert len(members) > 1
    # A silent first voter numbers the labels as the model does, so that ties fall alike.
    padded = [[model.classes_, *each] for each in members]
    expected = combine(padded, weights=model.counts_[list(model.members_)])[1:]
    assert model.predict(text.X[200:]) == expected
    assert len(model.history_) == 20


def test_members_never_train_on_the_sequences_that_select_them():
    X, y = [[f"word{n}"] for n in range(20)], [[n] for n in range(20)]
    given = HMM()
    model = SLE([given], steps=2, validation_share=0.25).fit(X, y)
    assert len(model.members_[0].classes_) == 15
    assert model.history_[0]["validation_loss"] == 1
    assert model.score(X, y) == 0.75
    assert not hasattr(given, "classes_")


@pytest.mark.parametrize(
    "options", [{}, {"method": "vote", "start": 5, "weighting": "validation", "add_back": True}]
)
def test_its_state_is_plain_arrays_and_restores_it(text, options):
    model = SLE(pool(), steps=20, measure="unseen_error", **options).fit(text.X[:200], text.y[:200])
    state = model.get_state()
    assert all(array.dtype.kind in "iufb" for array in state.values())
    restored = clone(model).set_state(state)
    X = [*text.X[200:], []]
    assert restored.predict(X) == model.predict(X)
    np.testing.assert_array_equal(restored.counts_, model.counts_)


@pytest.mark.parametrize(
    ("model", "sequences", "message"),
    [
        (SLE(), 2, "Give a list of learners"),
        (SLE([DecisionTreeClassifier()]), 2, "SlidingWindow"),
        (SLE([HMM(alpha=-1)]), 2, "alpha"),
        (SLE([HMM()], method="mean"), 2, "'transition' or 'vote'"),
        (SLE([HMM()], measure="span_f1_loss"), 2, "B-PER"),
        (SLE([HMM()]), 1, "at least two sequences"),
    ],
)
def test_bad_requests_name_the_remedy(model, sequences, message):
    with pytest.raises(InputError, match=message):
        model.fit([["a"]] * sequences, [["x"]] * sequences)


def test_weighted_transition_keeps_the_spans_of_constrained_members_legal():
    data = sx.load("sample-entities")
    pool = [sx.HMM(constrained=True), sx.HMM(input_context=1, constrained=True)]
    model = sx.SLE(pool, start=2, steps=1).fit(data.X[:100], data.y[:100])
    assert len(model.members_) == 2
    for labels in model.predict(data.X[100:]):
        assert all(label[0] != "I" or before[1:] == label[1:] for before, label in pairwise(["O", *labels]))
