"""One sequence with so many labels that a single call of compiled code has to ask whether to go on."""

import numpy as np
import pytest

from seqexplore.core.cancellation import cancellable
from seqexplore.core.errors import Cancelled
from seqexplore.core.jit.lanes import pad_labels
from seqexplore.inference import logarithms
from seqexplore.inference.marginals import forward_backward
from seqexplore.inference.order2 import marginals as pair_marginals
from seqexplore.inference.order2 import viterbi as pair_viterbi
from seqexplore.inference.triples import Triples
from seqexplore.inference.viterbi import best_paths

K, LENGTH = 512, 1100
OFFSETS = np.array([0, LENGTH])
LINKS = pad_labels(np.zeros((K + 2, K)))
TRIPLES = Triples.of(np.array([[0, 0, 0]]), 0.0, K)


@pytest.fixture(scope="module")
def scores():
    return pad_labels(np.eye(K)[np.full(LENGTH, 7)])


@pytest.mark.parametrize("order", [1, 2])
def test_viterbi_gives_up_when_cancelled_and_only_then(scores, order):
    def decode():
        if order == 1:
            return best_paths(scores, LINKS, OFFSETS)
        return pair_viterbi.best_paths(scores, LINKS, TRIPLES, OFFSETS)

    asked = []
    with cancellable(lambda: bool(asked.append(1))):
        assert (decode() == 7).all()
    assert 1 <= len(asked) <= 5
    with cancellable(lambda: True):
        assert decode()[-1] == 0
    assert (decode() == 7).all()


def test_forward_backward_gives_up(scores):
    with cancellable(lambda: True), pytest.raises(Cancelled):
        forward_backward(scores, LINKS, OFFSETS)


@pytest.mark.parametrize("order", [1, 2])
def test_the_slower_kinds_of_forward_backward_give_up_within_the_sequence(scores, order):
    marginals, answers = np.zeros_like(scores), iter([False])
    with cancellable(lambda: next(answers, True)), pytest.raises(Cancelled):
        if order == 1:
            links, one = LINKS.astype(float), np.ones(1)
            logarithms.with_logarithms(
                scores, links, OFFSETS, one, np.array([0]), marginals, links[:K].copy()
            )
        else:
            pair_marginals.forward_backward(scores[:200], LINKS, TRIPLES, np.array([0, 200]))
    assert not marginals.any()
