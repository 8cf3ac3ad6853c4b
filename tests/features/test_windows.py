import numpy as np
import pandas as pd
import pytest

from seqexplore.core.errors import InputError
from seqexplore.data.conversion import as_inputs, as_labels
from seqexplore.features import window_items
from seqexplore.features.window_blocks import BlockCoder
from seqexplore.features.window_items import ItemCoder
from seqexplore.features.windows import PADDING, RIGHT_TO_LEFT, Window, WindowCoder


def coded(X, y, window):
    inputs = as_inputs(X)
    labels = as_labels(y, inputs.offsets)
    coder = WindowCoder(BlockCoder(ItemCoder.fit(inputs)), window, list(labels.values))
    return coder, coder.encode(inputs, labels.codes)


def spelt(X, y, window):
    coder, windows = coded(X, y, window)
    return [
        "".join(each.values[int(code)] for each, code in zip(coder.attributes, row, strict=True)).replace(
            PADDING, "_"
        )
        for row in windows.rows()
    ]


def test_inputs_run_left_to_right_and_then_outputs_nearest_first():
    assert spelt([list("abc")], [list("XYZ")], Window(1, 2, 2)) == ["_abc__", "abc_X_", "bc__YX"]
    assert spelt([list("abc")], [list("XYZ")], Window(0, 0, 2, RIGHT_TO_LEFT)) == ["aYZ", "bZ_", "c__"]


def test_no_window_crosses_sequences():
    X, y = [list("ab"), ["c"], list("de")], [list("AB"), ["C"], list("DE")]
    assert spelt(X, y, Window(2, 2, 3)) == ["__ab____", "_ab__A__", "__c_____", "__de____", "_de__D__"]


def test_numbers_are_padded_with_zeros_and_a_flag():
    _, windows = coded([np.array([[5.0], [7.0]])], [["a", "b"]], Window(1, 1))
    assert windows.rows().tolist() == [[0, 1, 5, 7, 0], [5, 0, 7, 0, 1]]
    assert windows.arity.tolist() == [0, 2, 0, 0, 2]


def test_a_gap_is_flagged_and_filled_with_the_training_mean():
    coder = ItemCoder.fit(as_inputs([pd.DataFrame({"speed": [1.0, np.nan, 3.0], "load": [4.0, 5.0, 6.0]})]))
    later = as_inputs([pd.DataFrame({"load": [np.nan, 9.0], "speed": [np.nan, 8.0]})])
    assert coder.encode(later).tolist() == [[1, 2, 5], [0, 8, 9]]


def test_one_hot_leaves_out_an_unseen_symbol():
    coder, _ = coded([list("ab")], [list("XY")], Window(0, 1))
    matrix = coder.encode(as_inputs([list("b?")])).one_hot(sparse=False)
    assert matrix.tolist() == [[0, 1, 0, 0, 0], [0, 0, 0, 0, 1]]


def test_feature_dicts_become_nominal_columns_where_a_key_has_one_value(monkeypatch):
    monkeypatch.setattr(window_items, "MAX_LOOSE_FEATURES", 2)
    items = [{"-1:word": "a:b", "size": 3, "tags": ["x", "y"]}, {"-1:word": "c", "size": 1}, {"tags": ["x"]}]
    coder = ItemCoder.fit(as_inputs([items]))
    assert coder.nominal == {"-1:word": ["a:b", "c", "(absent)"]}
    assert coder.numbers == ["size", "tags:x"]
    later = as_inputs([[{"new": 1, "size": 2, "-1:word": "c"}, {"-1:word": "new"}, {"tags": ["x"]}]])
    assert coder.encode(later).tolist() == [[1, 2, 0], [-1, 0, 0], [2, 0, 1]]


@pytest.mark.parametrize("X", [[["a"]], [np.ones((1, 3))], [[{"a": 1}]]])
def test_inputs_of_another_form_are_refused(X):
    with pytest.raises(InputError, match="2 numbers per item"):
        ItemCoder.fit(as_inputs([np.ones((2, 2))])).encode(as_inputs(X))


def test_numbers_are_matched_by_order_where_either_side_has_no_names():
    frame = pd.DataFrame({"speed": [1.0, 3.0], "load": [4.0, 6.0]})
    named, unnamed = as_inputs([frame]), as_inputs([frame.to_numpy()])
    assert ItemCoder.fit(named, standardise=True).encode(unnamed).tolist() == [[-1, -1], [1, 1]]
    assert ItemCoder.fit(unnamed, standardise=True).encode(named).tolist() == [[1, 4], [3, 6]]
