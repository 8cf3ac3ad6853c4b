from collections import Counter
from fractions import Fraction
from itertools import pairwise, product
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqexplore.analysis import combination
from seqexplore.analysis.combination import combine, combine_codes
from seqexplore.core.disk.arrays import offsets_of
from seqexplore.core.errors import InputError


def enumerated(members, weights, method):
    """Equations 17 and 20 in exact arithmetic; `max` keeps the first, so the lowest, of equals."""
    counts = Counter()
    for labels, weight in zip(members, weights, strict=True):
        for cell in [*enumerate(labels), *enumerate(pairwise(labels))]:
            counts[cell] += weight

    def score(path):
        pairs = enumerate(pairwise(path)) if method == "transition" else []
        return prod(counts[cell] for cell in [*enumerate(path), *pairs])

    return list(max(product(range(3), repeat=len(members[0])), key=score))


@pytest.mark.parametrize("method", ["transition", "vote"])
@given(seed=st.integers(0, 10**6), n_models=st.integers(1, 7), weighted=st.booleans())
def test_combining_equals_enumeration(method, seed, n_models, weighted):
    random = np.random.default_rng(seed)
    offsets = offsets_of(random.integers(0, 6, 4))
    predictions = random.integers(3, size=(n_models, offsets[-1]))
    weights = [Fraction(int(n), 10) if weighted else 1 for n in random.integers(1, 5, n_models)]
    combined = combine_codes(predictions, offsets, method, weights)
    for start, end in pairwise(offsets):
        assert combined[start:end].tolist() == enumerated(predictions[:, start:end].tolist(), weights, method)


def test_the_vote_can_be_a_path_that_nobody_proposed():
    members = [[list(word)] for word in ["aa", "aa", "aa", "bb", "bb", "cb", "cb"]]
    assert combine(members, "vote") == [["a", "b"]]
    assert combine(members) == [["a", "a"]]


def test_labels_come_back_as_given_and_weights_count():
    members = [[[7, (1, 2)], [], ["7"]], [["x", None], [], ["y"]]]
    assert combine(members) == members[0]
    assert combine(members, weights=[0, 1e-300]) == members[1]
    assert combine(members, "vote", weights=[1e308, 1.5e308]) == members[1]
    assert combine([[]]) == []


def test_a_long_sequence_neither_underflows_nor_breaks_ties_by_rounding():
    predictions = np.random.default_rng(0).integers(1, 5, size=(2, 100_000)).astype(np.uint8)
    predictions[:, ::2] = 0
    predictions.flags.writeable = False
    combined = combine_codes(predictions, offsets_of([100_000]))
    np.testing.assert_array_equal(combined, predictions.min(axis=0))


def test_batches_do_not_change_the_answer(monkeypatch):
    random = np.random.default_rng(1)
    offsets = offsets_of(random.integers(0, 30, 40))
    predictions = random.integers(4, size=(5, offsets[-1]))
    whole = combine_codes(predictions, offsets)
    monkeypatch.setattr(combination, "_BATCH", 100)
    np.testing.assert_array_equal(combine_codes(predictions, offsets), whole)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([],), "at least one model"),
        (([["ab"]],), r"predictions\[0\]\[0\] is a str"),
        (([[["a"]], []],), r"predictions\[1\] has 0 sequences"),
        (([[["a"]], [["a", "b"]]],), r"predictions\[1\]\[0\] has 2 labels"),
        (([[[["a"]]]],), "not a string or a number"),
        (([[["a"]]], "mean"), "'transition' or 'vote'"),
        *[(([[["a"]]], "vote", bad), "weights is") for bad in ([1, 1], [-1], [0], [np.nan], "x")],
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        combine(*arguments)
