"""Predicted entities, written as spans of the text that they were found in."""

import json

import pytest

import seqexplore as sx

X = [["Ann", "Lee", "left", "Rome", "."], ["Hi", "😂"]]
Y = [["B-PER", "I-PER", "O", "B-LOC", "O"], ["O", "O"]]
TEXTS = ["Hi 😂", "😂 Ann  Lee left Rome."]
SPANS = [
    {"start": 2, "end": 10, "label": "PER", "text": "Ann  Lee"},
    {"start": 16, "end": 20, "label": "LOC", "text": "Rome"},
]
TASKS = [{"id": n, "data": {"text": text}, "annotations": []} for n, text in enumerate(TEXTS)]


def written(folder, name, content, labels=Y):
    (folder / name).write_text(content, "utf-8")
    sx.label(sx.HMM(alpha=0.01).fit(X, labels), folder / name, out=folder / "out.json")
    return json.loads((folder / "out.json").read_text("utf-8"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("new.txt", "\n\n".join(TEXTS)),
        ("new.csv", f"id,text\n0,{TEXTS[0]}\n1,{TEXTS[1]}\n"),
        ("tasks.json", json.dumps(TASKS)),
    ],
)
def test_spans_count_the_characters_of_the_text_as_typed(tmp_path, name, content):
    ids = [{}, {}] if name == "new.txt" else [{"id": "0"}, {"id": "1"}]
    expected = [ids[0] | {"text": TEXTS[0], "spans": []}, ids[1] | {"text": TEXTS[1], "spans": SPANS}]
    assert written(tmp_path, name, content) == expected
    assert sx.read(tmp_path / "out.json").y == [Y[1], ["O", *Y[0]]]


def test_tokens_are_joined_with_spaces(tmp_path):
    (found,) = written(tmp_path, "new.csv", "sentence,word,pos\n7,left,V\n7,Rome,N\n")
    rome = {"start": 5, "end": 9, "label": "LOC", "text": "Rome"}
    assert found == {"sentence": "7", "text": "left Rome", "spans": [rome]}


def test_labels_that_mark_no_spans_are_sent_to_another_format(tmp_path):
    with pytest.raises(sx.InputError, match=r"labels mark none\. Choose \.jsonl"):
        written(tmp_path, "new.txt", TEXTS[0], [["N"] * 5, ["X"] * 2])
