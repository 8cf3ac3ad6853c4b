from itertools import pairwise, product

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from seqexplore.data.corpus import Corpus
from seqexplore.data.datasets import load
from seqexplore.experiments.first_look import FirstLook, TinyModel


@pytest.fixture(scope="module")
def look():
    return FirstLook.of(load("blotted-digits"))


def test_the_classifier_is_logistic_regression(look):
    train, test = (
        np.column_stack([each.X.numbers, np.ones(each.X.n_items)]) for each in (look.train, look.test)
    )
    peer = LogisticRegression(fit_intercept=False, tol=1e-8, max_iter=1000).fit(
        train, look.train.labels.codes
    )
    odds = np.exp(test @ look.model.weights)
    assert odds / odds.sum(axis=1, keepdims=True) == pytest.approx(peer.predict_proba(test), abs=0.02)


def test_pairs_are_counted_within_sequences_and_from_one():
    model = TinyModel.fit(Corpus.from_lists([np.eye(2), np.eye(2)[[0, 0, 1]]], [["a", "b"], ["a", "a", "b"]]))
    assert np.exp(model.log_start) == pytest.approx([3 / 4, 1 / 4])
    assert np.exp(model.log_next) == pytest.approx(np.array([[2 / 5, 3 / 5], [1 / 2, 1 / 2]]))


def test_as_a_whole_is_the_best_of_all_labellings(look):
    model = look.model
    for images in look.test.X[:10]:
        scores = images[:3] @ model.weights[:-1] + model.weights[-1] - model.log_prior

        def total(path, scores=scores):
            links = model.log_start[path[0]] + sum(model.log_next[pair] for pair in pairwise(path))
            return links + scores[range(3), path].sum()

        assert tuple(model.as_a_whole(images[:3])) == max(product(range(10), repeat=3), key=total)


def test_the_examples_and_the_overall_figures_are_of_sequences_that_it_never_trained_on(look):
    assert not set(map(tuple, look.train.y)) & set(map(tuple, look.test.y))  # no date occurs twice
    truth = look.test.labels.codes.reshape(-1, 8)
    alone, whole = (
        np.array(list(map(way, look.test.X))) != truth
        for way in (look.model.item_by_item, look.model.as_a_whole)
    )
    assert sorted(look.mended) == np.flatnonzero(alone.any(axis=1) & ~whole.any(axis=1)).tolist()
    assert alone[look.mended[0]].sum() == 1
    assert (
        f"{alone.mean():.1%} of the digits are wrong item by item and {whole.mean():.1%} as" in look.overall()
    )
    assert look.overall().endswith(f"mend {(alone > whole).sum()} and spoil {(alone < whole).sum()}.")
