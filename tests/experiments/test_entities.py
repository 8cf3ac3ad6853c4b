"""Entities: their scores against seqeval, and their mistakes against plain loops over seqeval's spans."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from seqeval.metrics import classification_report
from seqeval.metrics.sequence_labeling import get_entities

import seqexplore as sx
from seqexplore.analysis.measures import loss, span_scores
from seqexplore.analysis.truth import Truth
from seqexplore.charts.entities import mistakes_chart, scores_chart
from seqexplore.core.disk.arrays import offsets_of
from seqexplore.experiments.comparing.entities import entities, entity_scores, items_within

KINDS = ["right", "wrong_type", "wrong_edge", "missed", "spurious"]


def scored(true, predicted):
    names = tuple(dict.fromkeys(label for each in true + predicted for label in each))
    ours, theirs = (np.array([names.index(x) for each in rows for x in each]) for rows in (true, predicted))
    truth = Truth(ours, offsets_of(np.array(list(map(len, true)))), names)
    scores = span_scores(truth, theirs).set_index("group")
    assert scores["f1"].iloc[0] == pytest.approx(1 - loss("span_f1_loss", truth, theirs))
    return scores


def random_labels(prefixes, seed):
    random, names = np.random.default_rng(seed), ["O"] * 6 + [f"{p}-{t}" for p in prefixes for t in "XYZ"]
    true = [random.choice(names, random.integers(1, 9)).tolist() for _ in range(150)]
    return true, [[str(random.choice(names)) if random.random() < 0.3 else x for x in each] for each in true]


def outcomes_by_loops(true, predicted):
    for ours, theirs in zip(map(get_entities, true), map(get_entities, predicted), strict=True):
        for kind, first, last in ours:
            met = [each[1:] for each in theirs if each[1] <= last and first <= each[2]]
            if (kind, first, last) in theirs:
                yield kind, "right"
            else:
                yield kind, "wrong_type" if (first, last) in met else "wrong_edge" if met else "missed"
        for kind, first, last in theirs:
            if not any(each[1] <= last and first <= each[2] for each in ours):
                yield kind, "spurious"


@pytest.mark.parametrize("prefixes", ["BI", "IE", "BIES"])
def test_scores_are_seqevals_and_mistakes_those_of_plain_loops(prefixes):
    true, predicted = random_labels(prefixes, 0)
    scores, report = scored(true, predicted), classification_report(true, predicted, output_dict=True)
    assert list(scores.index) == ["All entities", "X", "Y", "Z"]
    for group, row in scores.iterrows():
        theirs = report["micro avg" if group == "All entities" else group]
        assert row[["precision", "recall", "f1", "entities"]].tolist() == pytest.approx(list(theirs.values()))
    counts = {(kind, name): scores.loc[kind, name] for kind in "XYZ" for name in KINDS}
    assert counts == Counter(outcomes_by_loops(true, predicted))


def test_bilou_scores_as_bioes_does():
    bioes = random_labels("BIES", 1)
    bilou = ([[x.replace("E-", "L-").replace("S-", "U-") for x in each] for each in rows] for rows in bioes)
    pd.testing.assert_frame_equal(scored(*bilou), scored(*bioes))


def test_untyped_spans_have_one_row():
    scores = scored([list("BIOBOO")], [list("BIOOOB")])
    assert scores[[*KINDS, "f1"]].to_dict("split")["data"] == [[1, 0, 0, 1, 1, 0.5]]


def test_finding_nothing_has_no_precision():
    row = scored([["B-X", "O"]], [["O", "O"]]).iloc[0]
    assert np.isnan(row["precision"]) and (row["recall"], row["f1"], row["missed"]) == (0, 0, 1)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    train = "Ann B-PER\nsaw O\nNew B-LOC\nYork I-LOC\n\n"
    test = "Ann B-PER\nand O\nYork B-PER\nleft O\nNew B-LOC\nYork I-LOC\n\nso O\nBo B-PER\nsaw O\nit O\n\n"
    folder = tmp_path_factory.mktemp("entities")
    for name, text in {"train": train * 8, "validation": train * 3, "test": test}.items():
        (folder / f"{name}.conll").write_text(text)
    data = sx.read(folder / "train.conll", validation=folder / "validation.conll", test=folder / "test.conll")
    mine = [["B-PER", "O", "B-ORG", "O", "O", "B-LOC"], ["PAD", "O", "O", "B-PER"]]
    with pytest.warns(UserWarning, match="Labels that the data lacks"):
        return sx.sweep(data, {"hmm": {}}, progress=False).with_predictions("mine", test=mine)


def test_each_entity_is_listed_with_what_became_of_it(results):
    listed = entities(results, "mine")
    assert listed.fillna("").to_dict("split")["data"] == [
        [0, 1, 1, "Ann", "PER", "right", "PER", True],
        [0, 3, 3, "York", "PER", "wrong type", "ORG", False],  # seen only as part of a longer name
        [0, 5, 6, "New York", "LOC", "wrong edge", "LOC", True],
        [1, 2, 2, "Bo", "PER", "missed", "", False],
        [1, 4, 4, "it", "PER", "spurious", "PER", False],
    ]
    assert np.flatnonzero(items_within(results.truth(0), listed.iloc[2:4])).tolist() == [4, 5, 7]


@pytest.mark.parametrize(
    ("by", "counts"),
    [
        ("type", {"LOC": [1, 1, 0], "ORG": [0, 1, 0], "PER": [3, 2, 1]}),
        ("length", {"1 item": [3, 4, 1], "2 items": [1, 0, 0], "3 items": [0, 0, 0], "4 or more": [0, 0, 0]}),
        ("seen", {"Seen in training": [2, 1, 1], "New": [2, 3, 0]}),
    ],
)
def test_a_breakdown_shares_out_the_entities(results, by, counts):
    scores = entity_scores(results, by).query("learner == 'mine'").set_index("group")
    assert scores[["entities", "predicted", "right"]].T.to_dict("list") == {
        "All entities": [4, 4, 1],
        **counts,
    }
    assert scores_chart(results, by).data["learner"].nunique() == 2


def test_the_chart_counts_each_kind(results):
    counts = mistakes_chart(results).data.query("learner == 'mine'")
    assert counts["entities"].tolist() == [1, 1, 1, 1]


def test_a_study_without_its_data_lacks_only_the_words(results):
    alone = replace(results, fingerprint="")
    pd.testing.assert_frame_equal(
        entities(alone, "mine"), entities(results, "mine").drop(columns=["text", "seen"])
    )
    pd.testing.assert_frame_equal(entity_scores(alone, "length"), entity_scores(results, "length"))
    with pytest.raises(sx.InputError, match="that data is not here"):
        entity_scores(alone, "seen")


def test_what_cannot_be_asked_is_refused(results):
    with pytest.raises(sx.InputError, match="Use one of: type, length, seen"):
        entity_scores(results, "size")
    with pytest.raises(sx.InputError, match="has no entities"):
        entities(sx.sweep("sample-sounds", {"hmm": {}}, progress=False), "hmm")
