"""Inference against enumeration of every path."""

from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

from seqexplore.core.disk.arrays import offsets_of
from seqexplore.core.jit.lanes import pad_labels
from seqexplore.inference.logarithms import with_logarithms
from seqexplore.inference.marginals import Posterior, forward_backward, softmax
from seqexplore.inference.viterbi import best_paths, path_score, viterbi


def chain(seed, length, n_labels, score_size=1.0, link_size=1.0):
    random = np.random.default_rng(seed)
    scores = random.normal(0, score_size, (length, n_labels)).astype(np.float32)
    return scores, random.normal(0, link_size, (n_labels + 2, n_labels)).astype(np.float32)


def enumerated(scores, links):
    scores, links = scores.astype(float), links.astype(float)
    paths = np.array(list(product(range(scores.shape[1]), repeat=len(scores))))
    totals = scores[np.arange(len(scores)), paths].sum(axis=1) + links[paths[:, :-1], paths[:, 1:]].sum(
        axis=1
    )
    return paths, totals + links[-2, paths[:, 0]] + links[-1, paths[:, -1]]


def posterior_of(scores, links):
    return forward_backward(pad_labels(scores), pad_labels(links), offsets_of([len(scores)]))


def posterior_by_logarithms(scores, links):
    marginals, pairs = pad_labels(0 * np.isfinite(scores)), np.zeros(links[:-2].shape)
    batch = (offsets_of([len(scores)]), np.ones(1), np.array([0]))
    [log_partition] = with_logarithms(pad_labels(scores), links.astype(float), *batch, marginals, pairs)
    return Posterior(log_partition, marginals, pairs, 1)


SMALL = [*product([1, 2, 3, 4], [1, 2, 3, 4, 5]), (16, 2), (17, 3), (35, 2)]


@pytest.mark.parametrize(("n_labels", "length"), SMALL)
def test_viterbi_finds_the_best_path(n_labels, length):
    scores, links = chain(length, length, n_labels)
    scores -= 9  # so that the padding's zeros would win
    paths, totals = enumerated(scores, links)
    scores, links, path = pad_labels(scores), pad_labels(links), np.empty(length, np.int32)
    assert viterbi(scores, links, np.empty_like(scores), path) == pytest.approx(totals.max(), abs=1e-4)
    assert path.tolist() == paths[totals.argmax()].tolist()
    assert path_score(scores, links, path) == pytest.approx(totals.max())


@pytest.mark.parametrize("method", [posterior_of, posterior_by_logarithms])
@pytest.mark.parametrize("forbidden", [0, 0.4])
@pytest.mark.parametrize(
    ("score_size", "link_size"), [(1, 1), (1000, 1), (30, 12), (30, 25), (1000, 1000), (1, 200)]
)
def test_forward_backward_sums_over_every_path(score_size, link_size, forbidden, method):
    for seed, (n_labels, length) in enumerate(SMALL * 3):
        scores, links = chain(seed, length, n_labels, score_size, link_size)
        links[:, 1:][np.random.default_rng(seed).random(links[:, 1:].shape) < forbidden] = -np.inf
        paths, totals = enumerated(scores, links)
        chances = np.exp(totals - logsumexp(totals))
        marginals = np.einsum("p,ptk->tk", chances, np.eye(n_labels)[paths])
        pairs = np.zeros((n_labels, n_labels))
        np.add.at(pairs, (paths[:, :-1], paths[:, 1:]), np.repeat(chances[:, None], length - 1, axis=1))
        found = method(scores, links)
        assert found.log_partition == pytest.approx(logsumexp(totals), rel=1e-6, abs=1e-4)
        np.testing.assert_allclose(found.marginals, pad_labels(marginals), atol=1e-4)
        np.testing.assert_allclose(found.transitions, pairs, atol=1e-4)


def test_ties_go_to_the_lowest_label():
    scores = pad_labels(np.array([[0, 1, 1], [2, 2, 2], [0, 3, 3]]))
    assert best_paths(scores, pad_labels(np.zeros((5, 3))), offsets_of([3])).tolist() == [1, 0, 1]


@pytest.mark.parametrize("score_size", [1, 1000])
def test_nothing_underflows_at_length_5000(score_size):
    scores, links = chain(0, 5000, 4, score_size)
    found, exact = posterior_of(scores, links), posterior_by_logarithms(scores, links)
    assert found.log_partition == pytest.approx(exact.log_partition, rel=1e-6)
    np.testing.assert_allclose(found.marginals, exact.marginals, atol=1e-4)


@pytest.mark.parametrize("strength", [10, 25, 35])
def test_the_quick_way_holds_when_transitions_are_nearly_impossible(strength):
    # As a CRF learns O, B and I under a weak prior: I is nearly certain after B, and scores badly itself.
    links = strength * np.array([[0.3, 0.1, -0.6], [0.3, -0.2, 1], [0.2, -0.4, 0.6], [0, 0, -0.5], [0, 0, 0]])
    scores = chain(0, 2000, 3, score_size=strength / 4)[0] - strength * np.float32([0, 0.6, 1])
    found = forward_backward(pad_labels(scores), pad_labels(links), offsets_of([20] * 100))
    exact = [posterior_by_logarithms(part, links) for part in np.split(scores, 100)]
    assert found.redone == 0
    np.testing.assert_allclose(found.marginals, np.vstack([each.marginals for each in exact]), atol=1e-4)
    assert found.marginals[:, :3].min() >= np.finfo(np.float32).tiny  # none is denormal


def test_viterbi_stays_sharp_on_a_long_sequence():
    scores, links = chain(0, 100_000, 3)
    offsets = offsets_of([len(scores)])
    plain, raised = (best_paths(pad_labels(scores + lift), pad_labels(links), offsets) for lift in (0, 100))
    assert np.mean(plain != raised) < 0.001


def test_sequences_of_a_batch_do_not_touch():
    scores, links = chain(1, 9, 3)
    offsets = offsets_of([4, 1, 4])
    together = forward_backward(pad_labels(scores), pad_labels(links), offsets)
    apart = [posterior_of(part, links) for part in np.split(scores, offsets[1:-1])]
    assert together.log_partition == pytest.approx(sum(each.log_partition for each in apart))
    np.testing.assert_allclose(together.marginals, np.vstack([each.marginals for each in apart]))
    np.testing.assert_allclose(together.transitions, sum(each.transitions for each in apart), atol=1e-6)


def test_softmax_is_accurate_to_single_precision():
    scores, _ = chain(0, 200, 19, score_size=8)
    log_partition, probabilities = softmax(pad_labels(scores), 19)
    exact = logsumexp(scores.astype(float), axis=1, keepdims=True)
    assert log_partition == pytest.approx(exact.sum(), rel=1e-7)
    np.testing.assert_allclose(probabilities[:, :19], np.exp(scores - exact), rtol=1e-5, atol=1e-20)
