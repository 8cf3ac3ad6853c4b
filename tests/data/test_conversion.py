from collections import OrderedDict

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from seqexplore.core.errors import InputError, LimitError
from seqexplore.data.conversion import as_inputs
from seqexplore.data.corpus import Corpus

FORMS = {
    "words": [["The", "cat"], [], ["sat"]],
    "symbols": [list("cat"), list("at")],
    "numbers": [np.eye(2), [[1, 2]]],
    "table": [pd.DataFrame({"colour": ["red", "NA"], "size": [1.5, None]})] * 2,
    "features": [[{"w": "a", "n": 2}, {"tags": ["x", "y"], "first": True}], [{"w": "a"}]],
}


@pytest.mark.parametrize("kind", FORMS)
def test_inputs_are_the_same_after_a_trip_through_lists(kind):
    inputs = as_inputs(FORMS[kind])
    assert inputs.kind == kind
    assert as_inputs(list(inputs)).fingerprint == inputs.fingerprint
    assert list(inputs[::-1].lengths) == [len(each) for each in FORMS[kind][::-1]]


def test_feature_dicts_follow_crfsuite():
    assert as_inputs(FORMS["features"])[0] == [{"w:a": 1, "n": 2}, {"tags:x": 1, "tags:y": 1, "first": 1}]


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (["the", "cat"], ["D", "N"], r"X\[0\] is a str.*pass \[X\]"),
        ([["a"], ["b", "c"]], [["x"], ["y"]], "Sequence 1 has 2 items and 1 labels"),
        ([["a"]], [], "X has 1 sequences and y has 0"),
        ([["a", None]], [["x", "y"]], r"X\[0\]\[1\] is None"),
        ([["a"], ["b"]], [["x"], [np.nan]], r"y\[1\]\[0\] is missing"),
        ([np.ones((1, 2)), np.ones((1, 3))], [[0], [1]], r"X\[1\] has 3 columns"),
        ([[[0.0], [np.inf]]], [[0, 1]], r"X\[0\]\[1\] holds an infinite"),
        ([["a"], np.ones((1, 3))], [[0], [1]], "one form throughout"),
        ([scipy.sparse.eye_array(2).tocsr()], [[0, 1]], r"X\[0\] is a sparse matrix"),
    ],
)
def test_bad_input_names_its_place(X, y, message):
    with pytest.raises(InputError, match=message):
        Corpus.from_lists(X, y)


def test_an_id_taken_for_the_label_is_refused():
    with pytest.raises(LimitError, match="2,001 distinct labels"):
        Corpus.from_lists([["a"] * 2001], [range(2001)])


# The second is read in several parts, and the third has too many measurements to remember.
@pytest.mark.parametrize(("n_items", "n_measured"), [(50, 1), (12_000, 1), (6_000, 8)])
def test_flat_dicts_are_read_as_any_other_mapping_is(n_items, n_measured):
    random = np.random.default_rng(0)
    values = ["b", "", "1", True, False, 1, 2.5, np.float32(3), np.bool_(True)]
    items = [
        {key: values[random.integers(len(values))] for key in ("a", "a:b", "a:1")[: number % 4]}
        | {f"size {each}": random.random() for each in range(n_measured)}
        for number in range(n_items)
    ]
    quick, plain = as_inputs([items]), as_inputs([list(map(OrderedDict, items))])
    assert quick.sparse_names == plain.sparse_names and quick.fingerprint == plain.fingerprint


def test_keys_that_are_equal_but_written_differently_stay_apart():
    assert as_inputs([[{1: "a"}, {True: "a"}, {"b": (1,)}, {"b": (True,)}]]).sparse_names == (
        "1:a",
        "True:a",
        "b:1",
        "b:True",
    )
