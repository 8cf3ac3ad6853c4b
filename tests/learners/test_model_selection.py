import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV, KFold, LeaveOneOut, cross_val_predict, cross_val_score

import seqexplore as sx

X = [
    ["Ann", "Lee", "runs"],
    ["see", "Bo"],
    ["Ann", "sees", "Bo", "run"],
    ["go", "Lee"],
    ["run"],
    ["Cy", "Lee"],
]
y = [["B-P", "I-P", "O"], ["O", "B-P"], ["B-P", "O", "B-P", "O"], ["O", "B-P"], ["O"], ["B-P", "I-P"]]


def flat_f1(true, predicted):
    return f1_score(np.concatenate(true), np.concatenate(predicted), average="macro")


def test_a_scorer_agrees_with_a_flattened_metric_and_tunes_a_learner():
    ours = cross_val_score(sx.HMM(), X, y, cv=2, scoring=sx.HMM.scorer("f1_macro"))
    assert ours == pytest.approx(cross_val_score(sx.HMM(), X, y, cv=2, scoring=make_scorer(flat_f1)))
    search = GridSearchCV(sx.HMM(), {"alpha": [0.1, 1]}, cv=2, scoring=sx.HMM.scorer("span_f1")).fit(X, y)
    assert 0 < search.best_score_ <= 1


def test_span_f1_counts_whole_entities():
    model = sx.HMM(alpha=0.01).fit(X, y)
    assert model.predict(X[:2]) == y[:2]
    assert sx.HMM.scorer("span_f1")(model, X[:2], [["B-P", "O", "O"], y[1]]) == pytest.approx(0.5)
    with pytest.raises(sx.InputError, match=r"no score 'f2'.*span_f1"):
        sx.HMM.scorer("f2")


def test_a_bare_name_is_told_the_way_round():
    with pytest.raises(sx.InputError, match=r"scorer\("):
        cross_val_score(sx.HMM(), X, y, cv=2, scoring="f1_macro", error_score="raise")


@pytest.mark.parametrize("folds", [KFold(2), LeaveOneOut()])
def test_cross_val_predict_gives_a_list_of_labels_for_each_sequence(folds):
    expected = [
        labels
        for train, test in folds.split(X)
        for labels in sx.HMM().fit([X[n] for n in train], [y[n] for n in train]).predict([X[n] for n in test])
    ]
    assert cross_val_predict(sx.HMM(), X, y, cv=folds).tolist() == expected


def test_items_as_lists_of_names_are_feature_dicts_with_weights_of_one():
    lists = [[["2024"] if word == "run" else [f"w={word}", "bias"] for word in words] for words in X]
    lists[1][0] = []
    dicts = [[dict.fromkeys(item, 1.0) for item in items] for items in lists]
    assert sx.Corpus.from_lists(lists, y).fingerprint == sx.Corpus.from_lists(dicts, y).fingerprint
    with pytest.raises(sx.InputError, match=r"X\[0\]\[0\].*3 is not a string"):
        sx.HMM().fit([[["a", 3]]], [["O"]])


@pytest.mark.parametrize(
    ("table", "example"), [(np.ones((4, 2)), r"np\.split\(X"), (pd.DataFrame({"a": range(4)}), "groupby")]
)
def test_a_flat_table_is_shown_how_to_become_sequences(table, example):
    with pytest.raises(sx.InputError, match=example):
        sx.CRF().fit(table, list("abab"))


def test_predictions_act_as_a_plain_list():
    predicted = sx.HMM(alpha=0.01).fit(X, y).predict(X[:2])
    assert (predicted, repr(predicted), json.dumps(predicted)) == (y[:2], repr(y[:2]), json.dumps(y[:2]))
    assert np.concatenate(predicted).tolist() == np.hstack(predicted).tolist() == y[0] + y[1]
    assert np.unique(sx.HMM(alpha=0.01).fit(X, y).predict(X[1:2])).tolist() == ["B-P", "O"]
