import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal, norm

from seqexplore.data.conversion import as_inputs
from seqexplore.data.datasets import load
from seqexplore.learners.generative.hmm import HMM

X = [["a", "b", "a"], ["b", "b"]]
Y = [["P", "Q", "Q"], ["P", "Q"]]


def emissions(model, sequence):
    return np.exp(model.item_scores(as_inputs([sequence])))


def test_the_counts_worked_by_hand():
    model = HMM(alpha=0.5).fit(X, Y)
    np.testing.assert_allclose(model.start_, [3 / 4, 1 / 4])
    np.testing.assert_allclose(model.transitions_, [[1 / 4, 3 / 4], [1 / 3, 2 / 3]])
    by_hand = np.array([[1.5, 1.5], [1.5, 2.5], [0.5, 0.5]]) / [2 + 1.5, 3 + 1.5]
    np.testing.assert_allclose(emissions(model, ["a", "b", "never seen"]), by_hand)


def test_order_0_is_naive_bayes():
    model = HMM(order=0).fit(X, Y)
    joint = emissions(model, ["a", "b"]) * [3 / 7, 4 / 7]
    np.testing.assert_allclose(
        model.item_marginals(as_inputs([["a", "b"]])), joint / joint.sum(1)[:, None], 1e-5
    )


def test_columns_and_named_features_multiply():
    other = [["u", "u", "v"], ["w", "v"]]
    product = emissions(HMM().fit(X, Y), ["a", "c"]) * emissions(HMM().fit(other, Y), ["z", "v"])
    frames = [
        pd.DataFrame({"x": x, "o": o}) for x, o in zip([*X, ["a", "c"]], [*other, ["z", "v"]], strict=True)
    ]
    for form in (frames, [frame.to_dict("records") for frame in frames]):
        np.testing.assert_allclose(emissions(HMM().fit(form[:2], Y), form[2]), product)


def test_real_valued_dict_features_are_gaussian():
    model = HMM(alpha=0.25).fit([[{"v": -1.0}, {"v": 3.0}, {"v": 5.0}, {}]], [list("PQQP")])
    by_hand = [norm.pdf(2, -0.5, np.sqrt(0.5)), norm.pdf(2, 4, np.sqrt(1.25))]
    np.testing.assert_allclose(emissions(model, [{"v": 2.0}])[0], by_hand)


def test_hmmlearn_decodes_symbols_alike():
    hmm = pytest.importorskip("hmmlearn.hmm")
    data = load("sample-sounds")
    model = HMM().fit(data.X[:100], data.y[:100])
    letters = list(dict.fromkeys(letter for word in data.X[:100] for letter in word))
    peer = hmm.CategoricalHMM(len(model.classes_))
    peer.startprob_, peer.transmat_ = model.start_, model.transitions_
    peer.emissionprob_ = emissions(model, [*letters, "unknown"]).T
    for word in data.X[100:140]:
        coded = np.array([[letters.index(each) if each in letters else len(letters)] for each in word])
        assert model.predict([word])[0] == [model.classes_[state] for state in peer.predict(coded)]
        np.testing.assert_allclose(
            model.item_marginals(as_inputs([word])), peer.predict_proba(coded), atol=1e-5
        )


def test_hmmlearn_decodes_gaussians_alike():
    hmm = pytest.importorskip("hmmlearn.hmm")
    data = load("digits")
    train, test = data.take(range(30)), data.take(range(30, 60))
    model = HMM(alpha=0.3).fit(train.X, train.y)
    own = [train.X.numbers[train.labels.codes_in(model.classes_) == label] for label in range(10)]
    peer = hmm.GaussianHMM(10, "full")
    peer.startprob_, peer.transmat_ = model.start_, model.transitions_
    peer.means_ = np.array([rows.mean(axis=0) for rows in own])
    peer.covars_ = covariances = np.array([np.cov(rows.T, bias=True) + 0.3 * np.eye(64) for rows in own])
    assert model.predict_codes(test.X).tolist() == peer.predict(test.X.numbers, test.X.lengths).tolist()
    density = multivariate_normal.logpdf(test.X.numbers, peer.means_[3], covariances[3])
    np.testing.assert_allclose(model.item_scores(test.X)[:, 3], density, rtol=1e-5)


def test_an_outlier_leaves_the_rest_of_its_sequence_alone():
    model = HMM().fit([np.array([[0.0], [0.1], [0.2], [1.0], [1.1], [1.3]])] * 5, [list("PPPQQQ")] * 5)
    assert model.predict([np.array([[1e6], [1.0], [0.0], [0.1]])]) == [list("QQPP")]
