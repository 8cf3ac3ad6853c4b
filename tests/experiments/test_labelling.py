import io
import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import seqexplore as sx
from seqexplore.data.reading.unlabelled import read_unlabelled
from seqexplore.experiments.labelling import label, ranked_trials


def trained(content, learner=None):
    corpus = sx.read(io.StringIO(content))
    return (learner or sx.AveragedPerceptron()).fit(corpus.X, corpus.y), corpus


@pytest.mark.parametrize(
    "new",
    [
        "cats = sleep\nsleep cats\n",
        "cats\n=\nsleep\n\nsleep\ncats\n",
        "cats\t?\n=\t?\nsleep\t?\n\nsleep\t?\ncats\t?\n",
        "Sentence,Word,Tag\n1,cats,\n1,=,\n1,sleep,\n2,sleep,\n2,cats,\n",
        "id,text\n1,cats = sleep\n2,sleep cats\n",
        '{"tokens": ["cats", "=", "sleep"]}\n{"tokens": ["sleep", "cats"]}\n',
    ],
)
def test_new_text_in_any_layout(new):
    model, corpus = trained("cats/N =/=SYM sleep/V\nsleep/V cats/N\n" * 3)
    frame = label(model, io.StringIO(new), like=corpus)
    assert list(frame["predicted"]) == ["N", "=SYM", "V", "V", "N"]
    assert list(frame.iloc[:, 1]) == ["cats", "=", "sleep", "sleep", "cats"]
    assert b"'=SYM" in sx.Table("Labelled", frame).export("csv")


@pytest.mark.parametrize("learner", [sx.AveragedPerceptron(), sx.SlidingWindow(sx.NaiveBayes(), 0)])
def test_columns_are_matched_by_name_and_rows_keep_their_order(learner):
    rows = "".join(
        f"{n // 3},{n % 3}.5,on,cold\n" if n % 5 % 2 else f"{n // 3},9{n % 3}.5,off,hot\n" for n in range(60)
    )
    model, corpus = trained(f"seq,heat,mode,label\n{rows}", learner)
    frame = label(
        model, io.StringIO("MODE;Heat;extra;seq\noff;91,0;7;b\non;1,0;8;a\non;2;9;b\n"), like=corpus
    )
    assert frame.to_numpy().tolist() == [
        ["off", "91,0", "7", "b", "hot"],
        ["on", "1,0", "8", "a", "cold"],
        ["on", "2", "9", "b", "cold"],
    ]
    with pytest.raises(sx.InputError, match="also needs 'heat'"):
        label(model, io.StringIO("seq,mode\n1,on\n"), like=corpus)


def test_a_model_of_letters_takes_a_list_of_words():
    model, corpus = trained("a/V t/C\nt/C a/V t/C\n" * 3)
    frame = label(model, io.StringIO("tat\nat\n"), like=corpus)
    assert (list(frame["sequence"]), "".join(frame["predicted"])) == ([1, 1, 1, 2, 2], "CVCVC")


def test_a_model_of_arrays_takes_any_columns_of_numbers():
    corpus = sx.Corpus.from_lists([np.eye(2), np.eye(2)[::-1]] * 3, [[1, 2], [2, 1]] * 3)
    model = sx.AveragedPerceptron().fit(corpus.X, corpus.y)
    assert list(label(model, pd.DataFrame({"a": [0.0, 1.0], "b": [1.0, 0.0]}), like=corpus)["predicted"]) == [
        2,
        1,
    ]


TAGGED = "He/N paid/V 1,000/NUM dollars/N in/P Paris/N ,/X Mr./N Lee/N did/V n't/R ./X\n" * 3


def named(name, content):
    stream = io.BytesIO(content if isinstance(content, bytes) else content.encode())
    stream.name = name
    return stream


def saved(model):
    sx.save_model(model, file := io.BytesIO())
    return sx.load_model(io.BytesIO(file.getvalue()))


def sequences(frame, column):
    return [" ".join(rows[column]) for _, rows in frame.groupby("sequence")]


@pytest.mark.parametrize(
    ("name", "new", "expected"),
    [
        ("a.txt", "He paid dollars\nLee did pay\n" * 3, ["He paid dollars", "Lee did pay"] * 3),
        ("a.txt", "He paid.\nLee did.\n" * 3, ["He paid .", "Lee did ."] * 3),
        ("a.txt", "He paid 1,000 dollars\nLee paid 2,500\n", ["He paid 1,000 dollars", "Lee paid 2,500"]),
        ("a.txt", "In Paris, Mr. Lee didn't.\n", ["In Paris , Mr. Lee did n't ."]),
        ("a.csv", "sentence\nIn Paris, he paid.\nLee did\n", ["In Paris , he paid .", "Lee did"]),
        ("a.csv", 'review\n"In Paris, he paid."\nLee did\n', ["In Paris , he paid .", "Lee did"]),
        ("a.csv", "He paid in Paris\nLee did\n", ["He paid in Paris", "Lee did"]),
        ("a.csv", 'id,body\n7,"In Paris, he paid."\n8,Lee did\n', ["In Paris , he paid .", "Lee did"]),
        ("a.csv", "id;sentence\n7;He paid.\n8;Lee did\n", ["He paid .", "Lee did"]),
        ("a.csv", "a7,He paid in Paris.\na8,Lee did\n", ["He paid in Paris .", "Lee did"]),
        (
            "a.jsonl",
            '{"id": 7, "text": "He paid."}\n{"id": 8, "text": "Lee did"}\n',
            ["He paid .", "Lee did"],
        ),
        ("a.csv", "id,text\n1,Lee\n2,He paid\n3,Paris\n", ["Lee", "He paid", "Paris"]),
        ("a.txt", "He paid it\nLee did so\n\nWe left Paris\n", ["He paid it", "Lee did so", "We left Paris"]),
        ("a.txt", "He PRP\npaid VBD\n\nLee NNP\ndid VBD\n", ["He paid", "Lee did"]),
    ],
)
def test_sentences_are_split_as_the_training_data_was(name, new, expected):
    frame = label(saved(trained(TAGGED)[0]), named(name, new))
    assert sequences(frame, frame.columns[1]) == expected


GLOSSED = "sentence,word,gloss,tag\n" + "".join(
    f"{n},wa,dog,N\n{n},wa,run,V\n{n},wa,dog,N\n" for n in range(9)
)


def test_a_saved_model_reads_the_column_that_training_chose():
    corpus = sx.read(io.StringIO(GLOSSED), token="gloss", features=[])
    model = saved(sx.HMM().fit(corpus.X[:8], corpus.y[:8]))
    new = "sentence,word,gloss\n1,wa,run\n1,wa,dog\n"
    assert list(label(model, io.StringIO(new))["predicted"]) == ["V", "N"]
    with pytest.raises(sx.InputError, match="labels the column 'gloss'"):
        label(model, io.StringIO("sentence,word\n1,wa\n1,wa\n"))
    assert len(label(model, io.StringIO("sentence,word\n1,wa\n1,wa\n"), token="word")) == 2


def test_a_corrected_sequence_id_and_place_of_the_label_are_kept():
    corpus = sx.read(io.StringIO(GLOSSED.replace("sentence", "k")), sequence="k", token="gloss", features=[])
    frame = label(sx.HMM().fit(corpus.X, corpus.y), io.StringIO("word,gloss,k\na,dog,1\nb,run,2\nc,dog,3\n"))
    assert list(frame) == ["word", "gloss", "k", "predicted"]
    corpus = sx.read(io.StringIO("n\tdog\nv\trun\n\n" * 4), label=1)
    model = saved(sx.HMM().fit(corpus.X, corpus.y))
    for new in ("?\tdog\n?\trun\n", "dog\nrun\n", "v dog\nn run\n", "dog\t?\nrun\t?\n"):
        assert list(label(model, io.StringIO(new))["predicted"]) == ["n", "v"]


def test_the_encoding_and_the_cut_of_training_are_kept():
    text = "word,tag\nкот,N\nспит,V\n" + "кот,N\nспит,V\n" * 3
    corpus = sx.read(named("a.csv", text.encode("cp1251")), encoding="cp1251", cut=2)
    frame = label(sx.HMM().fit(corpus.X, corpus.y), named("b.csv", "word\nкот\nспит\nкот\n".encode("cp1251")))
    assert sequences(frame, "word") == ["кот спит", "кот"]


def test_a_table_is_written_back_in_its_own_dialect(tmp_path):
    model, _ = trained("seq;word;sum;tag\n" + "1;café;-1,5;A\n1;=1+1;2,5;B\n" * 4, sx.CRF())
    new = 'seq;word;sum;note\r\n1;café;-1,423;"a;b"\r\n1;=1+1;+2,50;007\r\n'.encode("cp1252")
    frame = label(model, named("new.csv", new), out=tmp_path / "out.csv")
    marginals = model.predict_marginals([pd.DataFrame({"token": ["café", "=1+1"], "sum": [-1.423, 2.5]})])[0]
    assert list(frame["probability"]) == pytest.approx([marginals[0]["A"], marginals[1]["B"]], abs=0.02)
    first, second = (f"{value:.4f}".replace(".", ",") for value in frame["probability"])
    assert (tmp_path / "out.csv").read_bytes().decode("cp1252") == (
        "seq;word;sum;note;predicted;probability\r\n"
        f'1;café;-1,423;"a;b";A;{first}\r\n1;\'=1+1;+2,50;007;B;{second}\r\n'
    )
    label(model, named("new.csv", new), out=tmp_path / "out.conll")
    assert (tmp_path / "out.conll").read_text("utf-8") == "café\t-1,423\tA\n=1+1\t+2,50\tB\n\n"
    label(model, named("new.csv", new), out=tmp_path / "out.jsonl", probabilities="all")
    last = json.loads((tmp_path / "out.jsonl").read_text("utf-8").splitlines()[1])
    assert (last["word"], last["P(B)"], last["P(A)"] + last["P(B)"]) == (
        "=1+1",
        last["probability"],
        pytest.approx(1),
    )
    label(model, named("new.csv", new), out=tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[3]
    assert [(cell.value, cell.data_type) for cell in cells[1:4]] == [
        ("=1+1", "s"),
        ("+2,50", "s"),
        ("007", "s"),
    ]
    with pytest.raises(sx.InputError, match="gives no format"):
        label(model, named("new.csv", new), out=tmp_path / "out.doc")


def test_conll_is_written_back_line_for_line(tmp_path):
    model, _ = trained(TAGGED)
    label(model, named("a.conll", "# id = 1\nHe _\npaid _\n\nLee _\n"), out=tmp_path / "a.conll")
    assert (tmp_path / "a.conll").read_text("utf-8") == "# id = 1\nHe _ N\npaid _ V\n\nLee _ N\n"
    rows = "# text = He paid\n1\tHe" + "\t_" * 8 + "\n2\tpaid" + "\t_" * 7 + "\tSpaceAfter=No\n"
    label(model, named("a.conllu", rows), out=tmp_path / "a.conllu")
    expected = rows.replace("_\n", "Predicted=N\n").replace("No\n", "No|Predicted=V\n")
    assert (tmp_path / "a.conllu").read_text("utf-8") == expected


@pytest.fixture(scope="module")
def swept():
    grids = {"hmm": {"alpha": [0.01, 1, 10]}, "perceptron": {"iterations": [1, 2, 5]}}
    return sx.sweep("sample-tagging", grids, progress=False)


@pytest.mark.parametrize("variant", [sx.Variant(), sx.Variant("vote", 5, "validation", True)])
def test_a_saved_ensemble_labels_as_its_stored_predictions_say(swept, variant):
    chosen, sample = sx.ensemble(swept, variant=variant), swept.samples[0]
    predicted = saved(chosen).predict(swept.corpus.X[sample.sequences("test")])
    assert len(chosen.members()) > 1
    assert np.concatenate(predicted).tolist() == [sample.names[code] for code in chosen.predictions()]


@pytest.mark.parametrize("measure", ["average_loss", "sequence_error", "unseen_error"])
def test_the_first_model_offered_is_the_best_on_validation_data_by_the_measure(swept, measure):
    first = next(iter(ranked_trials(swept, measure).values()))
    assert swept.loss(first, "validation", measure) == swept.table(measure)["validation_loss"].min()


def test_a_folder_of_recordings_is_labelled_as_one_table(tmp_path):
    model, _ = trained("seq,heat,label\n" + "1,1.5,cold\n1,90.5,hot\n2,91.5,hot\n2,2.5,cold\n" * 4)
    (tmp_path / "a.csv").write_text("seq,heat\n1,2.5\n1,88.5\n")
    (tmp_path / "b.csv").write_text("seq,heat\n1,93.5\n1,3.5\n")
    frame = label(model, tmp_path)
    assert list(frame["file"] + frame["predicted"]) == ["a.csvcold", "a.csvhot", "b.csvhot", "b.csvcold"]


def test_columns_between_spaces_are_not_sentences_to_a_model_of_tabs():
    model, _ = trained("He\tN\npaid\tV\n\n" * 3)
    frame = label(model, io.StringIO("He PRP NP B-NP\npaid VBD VP B-VP\n"))
    assert list(frame["token"] + frame["predicted"]) == ["HeN", "paidV"]


def test_a_model_of_one_column_of_a_table_takes_text():
    model = sx.HMM().fit([pd.DataFrame({"w": ["a", "b"]})], [["A", "B"]])
    assert "".join(label(model, io.StringIO("a b\nb a a\n"))["predicted"]) == "ABBAA"


@pytest.mark.parametrize(
    "name", ["protein_markers.train", "space_as_character.txt", "mallet_simpletagger.txt", "kaggle_style.csv"]
)
def test_the_training_file_itself_gives_the_training_inputs(name):
    path = Path(__file__).parent.parent / "inputs" / name
    corpus = sx.read(path)
    new = read_unlabelled(path, saved(sx.HMM().fit(corpus.X, corpus.y)).form_)
    assert new.inputs.fingerprint == corpus.X.fingerprint


@pytest.mark.parametrize(
    "record", ['"text": "cats sleep", "label": []', '"tokens": ["cats", "sleep"]', '"text": "cats sleep"']
)
def test_a_record_s_id_stays_beside_its_labels(record):
    model, _ = trained("sentence,word,tag\n1,cats,N\n1,sleep,V\n2,dogs,N\n2,sleep,V\n")
    found = label(model, io.StringIO("".join(f'{{"id": {number}, {record}}}\n' for number in (71, 9, 9))))
    assert found["id"].tolist() == ["71", "71", "9", "9", "9", "9"]
    assert found["sequence"].tolist() == [1, 1, 2, 2, 3, 3]
    assert found["predicted"].tolist() == ["N", "V"] * 3


def test_the_notes_of_the_reading_are_shown(capsys):
    model, _ = trained("sent,word,size,tag\n1,a,0.5,X\n1,b,1.5,Y\n2,a,0.5,X\n2,b,2.5,Y\n")
    label(model, io.StringIO("sent,word,size\n1,a,\n1,b,1.5\n"))
    assert "Note: Gaps among the numbers: 1, on line 2." in capsys.readouterr().err
