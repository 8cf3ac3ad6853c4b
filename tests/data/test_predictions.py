"""Files of outside predictions, in the shapes that people have them, and what is refused."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import seqexplore as sx
from seqexplore.core.disk.arrays import unflatten
from seqexplore.data.lining_up import Expected, lined_up
from seqexplore.data.reading.input_file import Unpacked
from seqexplore.data.reading.predictions import read_predictions
from seqexplore.data.retokenising import carried_over, span_letters
from seqexplore.data.writing import corpus_file

X = [
    ["Ann", "Lee", "left", "Rome", "."],
    ["#tag", "is", '"', "odd"],
    ["We", "saw", "NA", "in", "Oslo"],
    ["Hi"],
]
TRUE = [["B-PER", "I-PER", "O", "B-LOC", "O"], ["O"] * 4, ["O", "O", "B-PER", "O", "B-LOC"], ["O"]]
FOUND = [["B-PER", "O", "O", "B-LOC", "O"], ["B-PER", "O", "O", "O"], ["O", "O", "O", "O", "B-LOC"], ["O"]]
GOLD = sx.Corpus.from_lists(X, TRUE)


def columns(*parts, separator="\t", end="\n"):
    blocks = [map(separator.join, zip(*each, strict=True)) for each in zip(*parts, strict=True)]
    return "".join(end.join(block) + end + end for block in blocks)


def table(**parts):
    flat = {name: [cell for each in part for cell in each] for name, part in parts.items()}
    return pd.DataFrame({"sentence": np.repeat(range(len(X)), list(map(len, X))), **flat})


def read(text, gold=GOLD, name="mine.txt", **options):
    source = Unpacked(name, text if isinstance(text, bytes) else text.encode()) if name else text
    expected = Expected.of(gold, "the test data")
    given = read_predictions(source, expected, "test", options)
    return unflatten(lined_up(given, expected).tolist(), expected.offsets), " ".join(given.report.notes)


def workbook():
    table(word=X, label=TRUE, prediction=FOUND).to_excel(content := io.BytesIO(), index=False)
    return content.getvalue()


POS = [["NN"] * len(each) for each in X]
FILES = {
    "tokens.conll": columns(X, FOUND),
    "windows.txt": columns(X, FOUND, end="\r\n"),
    "utf16.txt": columns(X, FOUND).encode("utf-16"),
    "conlleval.txt": columns(X, POS, TRUE, FOUND, separator=" "),
    "gold-last.txt": columns(X, FOUND, TRUE),
    "crfsuite-r.txt": columns(TRUE, FOUND),
    "labels.txt": columns(FOUND),
    "headed.csv": "predicted\n" + columns(FOUND),
    "flat.txt": columns(FOUND).replace("\n\n", "\n"),
    "flat.tsv": columns(X, FOUND).replace("\n\n", "\n"),
    "lines.txt": "\n".join(map(" ".join, FOUND)),
    "lines.csv": "\n".join(map(",".join, FOUND)),
    "lists.json": json.dumps(FOUND),
    "printed.txt": str(FOUND),
    "lists.jsonl": "\n".join(map(json.dumps, FOUND)),
    "slashes.txt": "\n".join(
        " ".join(map("/".join, zip(*x, strict=True))) for x in zip(X, FOUND, strict=True)
    ),
    "records.jsonl": "\n".join(
        json.dumps({"tokens": x, "predictions": p, "ner_tags": y})
        for x, p, y in zip(X, FOUND, TRUE, strict=True)
    ),
    "table.csv": table(word=X, y_pred=FOUND, y_true=TRUE).assign(probability=0.5).to_csv(index=False),
    "indexed.csv": table(tag=FOUND).to_csv(),
    "book.xlsx": workbook(),
}


@pytest.mark.parametrize("name", FILES)
def test_every_usual_shape_is_read(name):
    labels, notes = read(FILES[name], name=name)
    assert labels == FOUND and "respelled" not in notes


def test_lists_tables_and_a_chosen_column():
    assert read([np.array(each) for each in FOUND], name=None)[0] == FOUND
    assert read(table(word=X, gold=TRUE, bert=FOUND), name=None)[0] == FOUND
    labels, notes = read(FILES["conlleval.txt"], label=3)
    assert labels == TRUE and "Every label is right" in notes


@pytest.mark.parametrize("ending", [".csv", ".conll", ".jsonl", ".xlsx"])
def test_what_label_writes_is_read(tmp_path, ending):
    model = sx.HMM().fit(X, FOUND)
    sx.label(model, table(word=X), out=tmp_path / f"out{ending}")
    assert read(tmp_path / f"out{ending}", name=None)[0] == model.predict(X)


def test_numbers_and_letters_as_labels():
    gold = sx.Corpus.from_lists([np.eye(3), np.eye(3)[:2]], [[0, 1, 2], [1, 1]])
    for text in [
        "0\n1\n1\n\n2\n1\n",
        "0.0\n1.0\n1.0\n2.0\n1.0\n",
        "0 1 1\n2 1",
        "011\n21",
        "0 0\n1 1\n2 1\n\n1 2\n1 1",
    ]:
        assert read(text, gold)[0] == [["0", "1", "1"], ["2", "1"]]
    letters = sx.Corpus.from_lists([list("abba"), list("cab")], [list("abca"), list("ccb")])
    for found in ([list("aaca"), list("cca")], letters.y, letters.tokens):
        assert read(columns(letters.tokens, found), letters)[0] == found


def test_respelled_tokens_and_foreign_labels_get_notes():
    tokens = [[x.lower().replace("rome", "<unk>") for x in each] for each in X]
    found = [*FOUND[:3], ["B-MISC"]]
    labels, notes = read(columns(tokens, found))
    assert labels == found
    assert "Tokens respelled: 7, the first on line 1 ('ann' for 'Ann')" in notes
    assert "'B-MISC', on 1 item." in notes


def test_sentences_in_another_order_are_found_by_their_text():
    for parts in [(X, FOUND), (X, TRUE, FOUND), (X, FOUND, TRUE)]:
        labels, notes = read(columns(*(each[::-1] for each in parts)))
        assert labels == FOUND and "not in the same order" in notes


def test_predictions_for_more_than_the_test_data_are_cut_down_with_a_caution():
    labels, notes = read(columns([["Bo", "left"], *X, X[0]], [["B-PER", "O"], *FOUND, FOUND[0]]))
    assert labels == FOUND
    assert "not in the test data left out: 1. The scores are fair only if the model was not trained" in notes


def test_accents_may_be_stored_in_either_way():
    gold = sx.Corpus.from_lists([["Zo\u00eb", "left"], ["Hi"]], [["B-PER", "O"], ["O"]])
    assert read("Hi O\n\nZoe\u0308 B-PER\nleft B-PER\n".encode(), gold)[0] == [["B-PER", "B-PER"], ["O"]]


def test_copies_of_a_sentence_keep_their_own_labels_where_they_are_in_place():
    found = [["O", "O"], ["B-PER", "O"]]
    gold = sx.Corpus.from_lists([["Bo", "left"]] * 2, found[::-1])
    assert read(columns(gold.tokens, found), gold)[0] == found


def test_spans_are_put_on_the_true_tokens_and_those_named_as_predictions_are_taken():
    gold = sx.Corpus.from_lists(
        [["Ann", "Lee", "'s", "U", ".", "S", "."], ["Hi"]], [TRUE[0] + ["O"] * 2, ["O"]]
    )
    records = [
        {"text": "Hi", "label": [], "predictions": []},
        {"text": "Ann Lee's U.S.", "label": [[0, 7, "PER"]], "predictions": [[4, 7, "PER"], [10, 14, "LOC"]]},
    ]
    labels, notes = read("\n".join(map(json.dumps, records)), gold, "mine.jsonl")
    assert labels == [["O", "B-PER", "O", "B-LOC", "I-LOC", "I-LOC", "I-LOC"], ["O"]]
    assert "split into other tokens, and so matched letter by letter: 1, on line 2" in notes


@pytest.mark.parametrize(
    ("tokens", "labels", "carried"),
    [
        ("New York's bay", "B-L I-L O", "B-L I-L I-L O"),
        ("Ne w Yo rk 's bay", "O B-L I-L O O B-L", "B-L I-L O B-L"),
        ("NewYork's b ay", "S-L B-L E-L", "B-L I-L E-L S-L"),
        ("NewYork's b ay", "U-L B-L L-L", "B-L I-L L-L U-L"),
        ("NewYork's b ay", "S B E", "B I E S"),
        ("Ne w York's bay", "ADJ X NAME NOUN", "ADJ NAME NAME NOUN"),
    ],
)
def test_labels_are_carried_to_other_tokens_in_any_scheme(tokens, labels, carried):
    letters = span_letters(labels.split())
    assert (
        carried_over(labels.split(), tokens.split(), ["New", "York", "'s", "bay"], letters) == carried.split()
    )


def changed(place, tokens):
    parts = [*X[:place], *tokens, *X[place + 1 :]]
    return columns(parts, [["O"] * len(each) for each in parts])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            changed(2, [X[2][1:]]),
            "line 12: sentence 3 has 4 labels, where the test data has 5 items. It reads 'saw",
        ),
        (changed(1, []), "it lacks 1 of the 4 sentences of the test data. That is sentence 2: '#tag is"),
        (columns(X[2:], FOUND[2:]), "lacks 2 of the 4 sentences of the test data. The first is sentence 1"),
        (
            columns(FOUND[:3]),
            "sentence 4 is missing: there are 3, and the test data has 4. It should read 'Hi'",
        ),
        (columns([*FOUND, ["O"]]), "sentence 5 is one too many"),
        (
            columns([*X, X[3]], [*FOUND, ["B-PER"]]),
            "line 20: this sentence also stands on line 18, with other",
        ),
        (changed(0, [X[2]]), "line 1: sentence 1 has other tokens"),
        (changed(2, [list("abcde")]), "line 12: sentence 3 has other tokens"),
        (changed(1, [X[1][1:]]).replace("\n\n", "\n"), "sentence 2 has other tokens"),
        (columns([FOUND[0], FOUND[1][1:], *FOUND[2:]]), "line 7: sentence 2 has 3 labels"),
        ("O\n" * 14, "it has 14 labels, and the test data has 15 items"),
        (columns(X, POS), "the data has none of them"),
        ("", "there is nothing in it"),
    ],
)
def test_what_does_not_line_up_is_refused_at_its_first_difference(text, said):
    with pytest.raises(sx.InputError, match=r"^mine\.txt") as refusal:
        read(text)
    assert said in str(refusal.value)


@pytest.mark.parametrize(
    "inputs",
    [
        X,
        [[f"{word} x" for word in each] for each in X],
        [np.arange(2.0 * len(each)).reshape(-1, 2) / 7 for each in X],
        [[{"w:": word, "n": 0.5} for word in each] for each in X],
        [pd.DataFrame({"size": 1.5, "weight": range(len(each))}).mul(0.7) for each in X],
    ],
)
def test_a_written_split_reads_back_and_lines_up(inputs):
    corpus = sx.Corpus.from_lists(inputs, TRUE)
    ending, content = corpus_file(corpus)
    again = sx.read(Unpacked(f"test{ending}", content))
    assert again.y == TRUE and again.tokens == corpus.tokens
    assert again.X.sparse_names == corpus.X.sparse_names
    assert np.array_equal(again.X.numbers, corpus.X.numbers)
    assert read(content, corpus, f"test{ending}")[0] == TRUE
