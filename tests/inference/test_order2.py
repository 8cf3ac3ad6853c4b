"""Inference of order 2 against enumeration of every path, and against order 1."""

from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

from seqexplore.core.disk.arrays import offsets_of
from seqexplore.core.jit.lanes import pad_labels
from seqexplore.inference import marginals, viterbi
from seqexplore.inference.order2.logarithms import with_logarithms
from seqexplore.inference.order2.marginals import forward_backward
from seqexplore.inference.order2.viterbi import best_paths
from seqexplore.inference.triples import Triples, count_triples
from tests.inference.test_chains import chain, enumerated

SMALL = [*product([1, 2, 3, 4], [1, 2, 3, 4, 6]), (16, 3), (17, 3), (33, 2)]
SIZES = [(1, 1, 1), (10, 1, 1), (1, 1, 8), (1000, 1, 3), (30, 25, 15), (1, 200, 1), (100, 100, 100)]


def some_triples(seed, n_labels, size, share=0.3):
    """Triples, and the same scores as a full table."""
    random, shape = np.random.default_rng(seed), (n_labels + 1, n_labels, n_labels)
    seen, weights = random.random(shape) < share, random.normal(0, size, shape).astype(np.float32)
    backoff = random.normal(0, size * (seed % 2), shape[:2]).astype(np.float32)
    table = np.where(seen, weights, (backoff * seen.any(axis=2))[..., None]).astype(float)
    return Triples.of(np.argwhere(seen), weights[seen], n_labels, backoff), table


def cases(sizes, forbidden):
    for seed, (n_labels, length) in enumerate(SMALL * 2):
        scores, links = chain(seed, length, n_labels, *sizes[:2])
        links[:, 1:][np.random.default_rng(seed).random(links[:, 1:].shape) < forbidden] = -np.inf
        triples, table = some_triples(seed, n_labels, sizes[2], (0.1, 0.4, 0.9)[seed % 3])
        paths, totals = enumerated(scores - 9, links)  # so that the padding's zeros would win
        started = np.column_stack([np.full(len(paths), n_labels), paths])
        along = (started[:, :-2], started[:, 1:-1], started[:, 2:])
        arguments = (pad_labels(scores - 9), pad_labels(links), triples, offsets_of([length]))
        yield arguments, paths, along, totals + table[along].sum(axis=1)


def by_logarithms(scores, links, triples):
    sums = (np.zeros_like(scores), np.zeros((len(links) - 2,) * 2), np.zeros(triples.weights.shape))
    return with_logarithms(scores, links, triples, 1.0, *sums), *sums


@pytest.mark.parametrize("forbidden", [0, 0.4])
@pytest.mark.parametrize("sizes", SIZES)
def test_viterbi_finds_the_best_path(sizes, forbidden):
    for arguments, paths, _, totals in cases(sizes, forbidden):
        found = (paths == best_paths(*arguments)).all(axis=1)
        assert totals[found] == pytest.approx([totals.max()], rel=1e-7)


@pytest.mark.parametrize("forbidden", [0, 0.4])
@pytest.mark.parametrize("sizes", SIZES)
def test_forward_backward_sums_over_every_path(sizes, forbidden):
    for arguments, paths, along, totals in cases(sizes, forbidden):
        n_labels, triples = len(arguments[1]) - 2, arguments[2]
        chances = np.exp(totals - logsumexp(totals))
        each = np.einsum("p,ptk->tk", chances, np.eye(n_labels)[paths])
        table = np.zeros((n_labels + 1, n_labels, n_labels))
        np.add.at(table, along, np.broadcast_to(chances[:, None], along[0].shape))
        for found in (forward_backward(*arguments), by_logarithms(*arguments[:3])):
            assert found[0] == pytest.approx(logsumexp(totals), rel=1e-6, abs=1e-4)
            np.testing.assert_allclose(found[1], pad_labels(each), atol=1e-4)
            np.testing.assert_allclose(found[2], table.sum(axis=0), atol=1e-4)
            np.testing.assert_allclose(found[3][triples.seen], table[tuple(triples.listed()[0].T)], atol=1e-4)


@pytest.mark.parametrize("share", [0, 0.3])
def test_zero_weights_give_order_1_even_in_ties(share):
    offsets = offsets_of(np.random.default_rng(0).integers(1, 12, 40))
    scores, links = (pad_labels(each.round()) for each in chain(0, offsets[-1], 19))
    triples, _ = some_triples(0, 19, 0, share)
    assert (best_paths(scores, links, triples, offsets) == viterbi.best_paths(scores, links, offsets)).all()
    found = forward_backward(scores, links, triples, offsets)
    for ours, theirs in zip(found[:3], marginals.forward_backward(scores, links, offsets)[:3], strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(("size", "some_redone"), [(2, False), (14, True)])
def test_sequences_of_a_batch_do_not_touch_and_count_as_told(size, some_redone):
    random = np.random.default_rng(0)
    offsets, counts = offsets_of(random.integers(1, 30, 37)), random.uniform(0.1, 9, 37)
    scores, links = map(pad_labels, chain(0, offsets[-1], 4, 20, 10))
    triples, _ = some_triples(2, 4, size, 0.9)
    triples.weights[:] = np.clip(triples.weights * (size / 2), -44, 44)
    found = forward_backward(scores, links, triples, offsets, counts)
    assert (0 < found.redone < 37) if some_redone else found.redone == 0
    apart = list(
        zip(*(by_logarithms(part, links, triples) for part in np.split(scores, offsets[1:-1])), strict=True)
    )
    assert found.log_partition == pytest.approx(counts @ apart[0])
    np.testing.assert_allclose(found.marginals, np.vstack(apart[1]), atol=1e-4)
    np.testing.assert_allclose(found.transitions, np.tensordot(counts, apart[2], 1), atol=1e-3)
    np.testing.assert_allclose(found.triples, np.tensordot(counts, apart[3], 1) * triples.seen, atol=1e-3)


def test_viterbi_finds_room_when_no_pair_can_be_dropped():
    # Every pair has a large triple, but only into the last label, which no item can take.
    scores, links = chain(0, 300, 12)
    scores[:, -1] = -np.inf
    scores, links, offsets = pad_labels(scores), pad_labels(links), offsets_of([300])
    triples = Triples.of(np.array(list(product(range(12), range(12), [11]))), 50, 12)
    assert (best_paths(scores, links, triples, offsets) == viterbi.best_paths(scores, links, offsets)).all()


def test_a_triple_that_undoes_its_back_off_cancels_no_digits():
    # The first two labels are nearly sure, and every way on from them but one is all but ruled out.
    scores, links = pad_labels(np.array([[20, 0], [20, 0], [22, 0]])), pad_labels(np.zeros((4, 2)))
    triples = Triples.of(np.array([[0, 0, 0]]), np.array([-25.0]), 2)
    found = forward_backward(scores, links, triples, offsets_of([3]))
    assert found.redone == 0
    np.testing.assert_allclose(found.marginals, by_logarithms(scores, links, triples)[1], atol=1e-5)


@pytest.mark.parametrize("strength", [10, 35, np.inf])
def test_the_quick_way_holds_on_a_long_sequence_with_nearly_impossible_transitions(strength):
    scores, links = chain(0, 3000, 3, score_size=9)
    links[[0, 1, 3], [2, 1, 2]] = -strength
    scores, links, (triples, _) = pad_labels(scores), pad_labels(links), some_triples(1, 3, 6, 0.6)
    found, exact = (
        forward_backward(scores, links, triples, offsets_of([3000])),
        by_logarithms(scores, links, triples),
    )
    assert found.redone == 0
    assert found.log_partition == pytest.approx(exact[0], rel=1e-6)
    np.testing.assert_allclose(found.marginals, exact[1], atol=1e-4)
    assert found.marginals[:, :3].min() >= np.finfo(np.float32).tiny  # none is denormal


def test_triples_are_counted_within_sequences_and_from_the_start():
    codes, counts = count_triples(np.array([0, 1, 1, 1, 0, 1]), offsets_of([3, 1, 2]), 2)
    assert (codes.tolist(), counts.tolist()) == ([[0, 1, 1], [2, 0, 1]], [1, 2])


@pytest.mark.parametrize(
    ("codes", "weights"),
    [([[0, 2, 0]], [1]), ([[-1, 0, 0]], [1]), ([[0, 0, 0]], [1, 2]), ([[0, 0, 0]], [np.nan])],
)
def test_triples_that_do_not_fit_are_refused(codes, weights):
    with pytest.raises(ValueError, match="triples"):
        Triples.of(np.array(codes), np.array(weights), 2)
