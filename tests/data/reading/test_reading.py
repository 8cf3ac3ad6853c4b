import gzip
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from seqexplore.core import limits
from seqexplore.core.errors import InputError, LimitError
from seqexplore.data.reading.reader import examine, read

INPUTS = Path(__file__).parents[2] / "inputs"
EXPECTED = json.loads((INPUTS / "expected.json").read_text(encoding="utf-8"))
READABLE = [name for name in EXPECTED if "labels" in EXPECTED[name]]
TEXT = [name for name in READABLE if not name.endswith((".xlsx", "unicode_text.txt"))]
TOKENS, LABELS = [["The", "cat", "sat"], ["It", "ran"]], [["D", "N", "V"], ["P", "V"]]


def text(content, **options):
    return read(io.StringIO(content), **options)


def workbook(rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(saved := io.BytesIO())
    return io.BytesIO(saved.getvalue())


def assert_as_expected(corpus, name):
    assert corpus.y == EXPECTED[name]["labels"]
    assert corpus.tokens == EXPECTED[name].get("tokens")
    assert (len(corpus), corpus.X.n_items) == (EXPECTED[name]["sequences"], EXPECTED[name]["items"])


@pytest.mark.parametrize("name", READABLE)
def test_each_sample_is_read_as_expected_also_gzipped_and_nameless(name):
    assert_as_expected(read(INPUTS / name), name)
    assert_as_expected(read(io.BytesIO(gzip.compress((INPUTS / name).read_bytes()))), name)


@pytest.mark.parametrize("name", sorted(EXPECTED.keys() - READABLE))
def test_each_broken_sample_names_its_line(name):
    with pytest.raises(InputError, match=rf"{name}, (?=line \d+:).*{EXPECTED[name]['error_mentions'][0]}\b"):
        read(INPUTS / name)


@pytest.mark.parametrize("name", TEXT)
def test_encodings_and_line_ends_change_nothing(name):
    content = (INPUTS / name).read_text(encoding="utf-8-sig")
    for encoding, line_end in [("utf-16", "\r\n"), ("utf-16-be", "\r"), ("cp1252", "\r\r\n")]:
        if content.encode(encoding, "replace").decode(encoding) == content:  # cp1252 has no Chinese
            assert_as_expected(read(io.BytesIO(content.replace("\n", line_end).encode(encoding))), name)


def test_numbers_have_their_values():
    commas = read(INPUTS / "semicolon_decimal_comma.csv").X
    assert commas.number_names == ("accel_x", "accel_y", "accel_z")
    assert commas.numbers[[0, 4]].tolist() == [[0.12, -0.03, 9.81], [1.98, 0.015, 8.64]]
    sensors = examine(INPUTS / "interleaved_sensors.csv")
    assert_array_equal(sensors.corpus.X[0], [[20.5, 0.01], [22.1, np.nan], [30.4, 0.28]])
    assert "Gaps among the numbers: 1, on line 4." in sensors.notes
    assert any("from the training data alone" in note for note in sensors.notes)
    assert read(INPUTS / "sparse.arff").X.numbers.tolist() == [
        [0, 0.1],
        [0.8, 0.9],
        [0, 0],
        [0.7, 0],
        [0, 0.2],
    ]


def test_features_have_their_weights():
    crfsuite = read(INPUTS / "escapes.crfsuite.txt").X
    assert crfsuite[0][2] == {"w[0]=9:45": 1, "pos[0]=CD": 1, "len": 0.4, "__EOS__": 1}
    assert crfsuite[1][2]["w[-1]|w[0]=:|a\\b"] == 1
    assert read(INPUTS / "svm_hmm.dat").X[0] == [{"1": 1, "7": 0.5}, {"2": 1, "7": 0.15, "4012": 1}, {"3": 1}]


LAYOUTS = {
    "conll with a header": "word\ttag\nThe\tD\ncat\tN\nsat\tV\n\nIt\tP\nran\tV\n",
    "numbered words": "1\tThe\tD\n2\tcat\tN\n3\tsat\tV\n1\tIt\tP\n2\tran\tV\n",
    "aligned, with comments": "# id = 1\nThe  D\ncat  N\nsat  V\n\n# id = 2\nIt   P\nran  V\n",
    "no header": "1,The,D\n1,cat,N\n1,sat,V\n2,It,P\n2,ran,V\n",
    "empty rows divide": "The,D\ncat,N\nsat,V\n,\nIt,P\nran,V\n",
    "other names": "Satz;Wort;Art\n1;The;D\n1;cat;N\n1;sat;V\n2;It;P\n2;ran;V\n",
    "titles": "Tags,,\nSaved,today,by me\n\n"
    "TAG,WORD,SENTENCE\nD,The,1\nN,cat,1\n,,\nV,sat,1\nP,It,2\nV,ran,2\n",
    "declared": "sep=|\nseq|word|tag\n1|The|D\n1.0|cat|N\n1|sat|V\nseq|word|tag\n2|It|P\n2|ran|V\n",
    "padded": 'seq, word, tag,\n1, "The", D,\n1, cat , N,\n1, sat, V,\n2, It, P,\n2, ran, V,\n',
    "R": '"seq","word","tag"\n"1",1,"The","D"\n"2",1,"cat","N"\n"3",1,"sat","V"\n'
    '"4",2,"It","P"\n"5",2,"ran","V"',
    "ids by document": "doc,sent,word,tag\na,1,The,D\na,1,cat,N\na,1,sat,V\nb,1,It,P\nb,1,ran,V\n",
    "sentences in cells": "sentence,tags\nThe cat sat,D N V\nIt ran,P V\n",
    "numpy lists": "tokens,tags\n['The' 'cat' 'sat'],['D' 'N' 'V']\n['It' 'ran'],['P' 'V']\n",
    "underscores": "The_D cat_N sat_V\nIt_P ran_V\n",
    "numbers of words": "Sentence #,Word #,Word,POS,NER Label\n"
    "1,1,The,x,D\n1,2,cat,y,N\n1,3,sat,x,V\n2,1,It,y,P\n2,2,ran,y,V\n",
    "beside predictions": "seq,word,predicted_tag,my_tag\n"
    "1,The,D,D\n1,cat,V,N\n1,sat,V,V\n2,It,D,P\n2,ran,V,V\n",
    "a header in two languages": "Mot\tLabel\nThe\tD\ncat\tN\nsat\tV\n\nIt\tP\nran\tV\n",
    "closing semicolons": "seq,word,tag;;\n1,The,D;;\n1,cat,N;;\n1,sat,V;;\n2,It,P;;\n2,ran,V;;\n",
    "sentences beside lists": "Sentence #,Sentence,POS,Tag\n"
    "1,The cat sat,[1 2 3],['D' 'N' 'V']\n2,It ran,[4 3],['P' 'V']\n",
    "json text": json.dumps(
        [{"text": " ".join(t), "labels": y} for t, y in zip(TOKENS, LABELS, strict=True)]
    ),
    "json table": json.dumps({"sent": [1, 1, 1, 2, 2], "word": [*TOKENS[0], *TOKENS[1]], "tag": [*"DNVPV"]}),
    "json of the dataset viewer": json.dumps(
        {
            "features": [{"name": "tokens"}, {"name": "tags"}],
            "rows": [
                {"row": {"tokens": t, "tags": y, "fine_tags": y}} for t, y in zip(TOKENS, LABELS, strict=True)
            ],
        }
    ),
    "json columns": json.dumps({"tokens": TOKENS, "tags": LABELS}),
    "json wrapped": json.dumps(
        {"data": [{"words": t, "ner": y} for t, y in zip(TOKENS, LABELS, strict=True)]}
    ),
    "json parallel": json.dumps(list(zip(TOKENS, LABELS, strict=True)), indent=1),
    "json pairs": json.dumps([list(zip(t, y, strict=True)) for t, y in zip(TOKENS, LABELS, strict=True)]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_that_people_use(layout):
    corpus = text(LAYOUTS[layout])
    assert (corpus.tokens, corpus.y, corpus.X.kind) == (TOKENS, LABELS, "words")


def test_letters_and_labels_that_come_first():
    words = text("word,letter,sound\nat,a,@\nat,t,t\ndo,d,d\ndo,o,u\nat,a,e\nat,t,t\n")
    assert (words.X.kind, words.y) == ("symbols", [["@", "t"], ["d", "u"], ["e", "t"]])
    proteins = text("id,sequence,structure\n1,ACDEF,HHHCC\n2,ACD,HHC\n3,KKDE,EECC\n")
    assert (proteins.tokens[1], proteins.y[1]) == (list("ACD"), list("HHC"))
    assert len(text("seq,word,tag\n1,the,DET\n1,door,NOUN\n1,Alder,PROPN\n")) == 1
    assert text("O\tsee\nB-PER\tAl\n\nO\tgo\n").y == [["O", "B-PER"], ["O"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('seq,v,label\n1,"1,234",a\n1,"2,000",b\n', "line 2: '1,234' in 'v' could be 1.234 or 1234"),
        ("seq;v;label\n1;0,5;a\n1;0,25;a\n1;0.7;b\n", "line 4: '0.7'.*decimal mark"),
        ("seq,v,label\n1,1,a\n1,2,a\n1,3O,b\n1,4,a\n", "line 4: '3O'.*not a number"),
        ("seq,v,label\n1,5%,a\n1,0.5,a\n", "line 3: '0.5' in 'v' has no %"),
        ("seq,word,tag\n1,a,X\n1,b,X\n1,c,X\n,d,X\n2,e,X\n2,f,X\n", "line 5: 'seq' is empty"),
        ('seq,word,tag\n1,"a,b",X\n1,"c,d,X\n2,e,X\n', "line 3: a quote opens and never closes"),
        ("a NN O\n# SYM O x\nb NN O\nc NN O\n", "line 2: .* has 4 columns"),
        ("The\ncat\tN\n\nIt\tP\nran\tV\n", "line 1: 'The' has 1 column"),
        ("a/X b/Y c/X d/X\ne/X f g/Y\n", "line 2: 'f' is not a word"),
        ("tokens,tags\n['a' ... 'z'],[1 ... 2]\n", "line 2: .* not a whole list"),
        ('{"tokens": ["a"], "tags": ["X"]}\n{"tokens": ["b"], "tags": ["X"]\n', "line 2: the JSON is broken"),
        ('{"text": "Al ran", "label": [[4, 9, "PER"]]}\n' * 2, "line 1: the span 4–9 does not lie in"),
        ("@relation r\n@attribute w string\n@attribute c {a}\n@data\nx,b\n", "line 5: 'b' is not among"),
        ("1 qid:1 1:1\n2 qid:1 2:0,5\n", "line 2: the weight '0,5'"),
        ("seq,word,tag\n", "no rows of data"),
        (" \n\n", "nothing in it"),
    ],
)
def test_an_ambiguous_or_broken_file_names_the_line_and_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        text(content)


def test_a_guessed_encoding_is_said_and_an_unclear_one_is_asked_for():
    western = examine(io.BytesIO("un\tD\ncafé\tN\n".encode("cp1252")))
    assert western.corpus.tokens == [["un", "café"]]
    assert "'café' on line 2" in western.notes[0]
    russian = "a\tD\nкошка\tN\n".encode("cp1251")
    with pytest.raises(InputError, match=r"line 2: .*set the encoding"):
        read(io.BytesIO(russian))
    assert read(io.BytesIO(russian), encoding="cp1251").tokens == [["a", "кошка"]]


def test_options_override_what_is_detected():
    assert read(INPUTS / "multiword_empty_nodes.conllu", label="xpos").y[0][:2] == ["NNS", "VBP"]
    assert read(INPUTS / "docstart.conll", label=2).X[1] == ["Fares", "rose", "."]
    assert list(read(INPUTS / "kaggle_style.csv", features=["POS"]).X[2]["POS"]) == ["NNP", "VBD", "JJ"]
    thousands = 'seq,v,code,label\n1,"1,234",7,a\n1,"2,000",8,b\n'
    inputs = text(thousands, decimal=".", nominal="code").X
    assert (inputs.numbers.tolist(), inputs.columns[0].values) == ([[1234], [2000]], ("7", "8"))
    assert text(thousands, decimal=",", features=["v"]).X.numbers.tolist() == [[1.234], [2]]
    assert text('Title\n"a"\tX\n"b"\tY\n', skip=1, quoted=False).tokens == [['"a"', '"b"']]
    assert text("word,tag\na,X\n", header=False).tokens == [["word", "a"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"label": "tags"},
            "no column 'tags' for the label. The columns are 'sentence_id', 'token', 'label'",
        ),
        ({"label": "token", "token": 2}, "both the label and the token"),
        ({"lable": "x"}, "not an option"),
        ({"cut": 0}, "1 or more"),
        ({"header": "yes"}, "true or false"),
        ({"format": "pdf"}, "The formats are"),
        ({"encoding": "zip"}, "not a usable encoding"),
    ],
)
def test_bad_options_name_the_remedy(options, message):
    with pytest.raises(InputError, match=message):
        read(INPUTS / "na_words.csv", **options)


def test_a_string_is_split_to_match_a_list_of_labels():
    chains = text('{"sequence": "MKV", "labels": [0, 1, 1]}\n{"sequence": "GG", "labels": [2, 0]}')
    assert (chains.tokens, chains.y) == ([[*"MKV"], [*"GG"]], [[*"011"], [*"20"]])
    with pytest.raises(InputError, match="line 3: 'text' has 1 value and 'tags' has 2"):
        text('{"text": "a b", "tags": [0, 1]}\n' * 2 + '{"text": "c.", "tags": [0, 1]}')


def test_sensor_logs():
    log = text("timestamp_ms,activity_id,activity,v\n0,1,sit,0.5\n20,2,run,1.5\n40,1,sit,2\n60,1,sit,3\n")
    assert log.y == [["sit", "run", "sit", "sit"]]
    assert "timestamp_ms" not in log.X.number_names
    pen = text("trial,state,x,y\n1,up,10,20\n1,up,11,25\n2,down,12,19\n")
    assert (pen.y, pen.X.numbers.tolist()) == ([["up", "up"], ["down"]], [[10, 20], [11, 25], [12, 19]])
    from_r = text('"Light","Occupied"\n"1",426,1\n"2",429.5,1\n"3",0,0\n')
    assert (from_r.y, from_r.X.numbers.tolist()) == ([[*"110"]], [[426], [429.5], [0]])
    raw = text("33,jog,4910,0.5;\n33,jog,4925,-0.25;\n17,sit,5710,1.5;\n17,sit,5730,2.5;\n")
    assert (raw.y, raw.X.numbers[:, -1].tolist()) == ([["jog"] * 2, ["sit"] * 2], [0.5, -0.25, 1.5, 2.5])


def test_a_recording_is_cut_into_pieces():
    recording = "time,x,y,z,activity\n" + "".join(
        f"{t},{t / 2},1,2,{'sit' if t < 4 else 'walk'}\n" for t in range(7)
    )
    assert len(text(recording)) == 1
    pieces = text(recording, cut=3)
    assert pieces.y == [["sit"] * 3, ["sit", "walk", "walk"], ["walk"]]
    assert pieces.X.number_names == ("x", "y", "z")
    assert text("x,y,move\n1,2,sit\n3,4,walk\n").y == [["sit", "walk"]]


def test_several_files_match_labels_and_columns_by_name():
    train = io.StringIO("seq,a,b,label\n1,1,2,X\n1,3,4,Y\n")
    corpus = read(train, test=io.StringIO("Label;B;A;Seq\nZ;6,5;5;1\nY;8;7;2\n"))
    assert corpus.y == [["X", "Y"], ["Z"], ["Y"]]
    assert corpus.X.numbers.tolist() == [[1, 2], [3, 4], [5, 6.5], [7, 8]]
    assert {part: list(each) for part, each in corpus.parts.items()} == {"train": [0], "test": [1, 2]}
    mixed = read(
        INPUTS / "kaggle_style.csv", validation=INPUTS / "bom_crlf.conll", test=INPUTS / "na_words.csv"
    )
    assert mixed.tokens[3:5] == EXPECTED["bom_crlf.conll"]["tokens"]
    features = read(io.StringIO("1 qid:1 1:1 2:2\n"), test=io.StringIO("2 qid:1 3:3 2:4\n"))
    assert features.X[1] == [{"2": 4, "3": 3}]
    with pytest.raises(InputError, match=r"bom_crlf.conll: .*same columns"):
        read(INPUTS / "docstart.conll", test=INPUTS / "bom_crlf.conll")


def test_a_column_can_hold_the_split():
    corpus = text("split,seq,word,tag\ntrain,1,a,X\ntrain,1,b,Y\ndev,1,c,X\nTest,1,d,X\n")
    assert {part: list(each) for part, each in corpus.parts.items()} == {
        "train": [0],
        "validation": [1],
        "test": [2],
    }


def test_data_frames():
    frame = pd.DataFrame(
        {"seq": [5, 5, 2], "v": [0.1, None, 1 / 3], "mode": [1, 2, 1], "label": [1.0, 2.0, 1.0]}
    )
    corpus = read(frame.astype({"mode": "category"}).set_index("seq"))
    assert (corpus.y, corpus.X.columns[0].tolist()) == ([["1", "2"], ["1"]], ["1", "2", "1"])
    assert_array_equal(corpus.X.numbers[:, 0], [0.1, np.nan, 1 / 3])
    assert read(pd.DataFrame({"tokens": map(np.array, TOKENS), "tags": LABELS})).tokens == TOKENS
    with pytest.raises(InputError, match="row 1: the label in 'v' is missing"):
        read(frame, label="v")


def test_workbooks_are_read_as_the_sheet_shows_them():
    def dress(sheet):
        sheet.merge_cells("A3:A4")
        sheet["B3"].number_format = "000"
        sheet.parent.create_sheet("About", 0).append(["Tagged by the group"])

    rows = [["Tags"], ["label", "token", "sentence"], ["NUM", 7, 1], [None, True], ["X", 2.5, 2]]
    corpus = read(workbook(rows, dress))
    assert (corpus.tokens, corpus.y) == ([["007", "TRUE"], ["2.5"]], [["NUM", "NUM"], ["X"]])
    with pytest.raises(InputError, match="no sheet 'Data'"):
        read(workbook(rows), sheet="Data")
    with pytest.raises(InputError, match="row 2: B2 was taken for a formula"):
        read(workbook([["token", "label"], ["x", "#NAME?"]]))


def test_bombs_are_refused_before_they_are_unpacked(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 2**20)
    with zipfile.ZipFile(packed := workbook([["a"]]), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings2.xml", b" " * 2**21)
    for bomb in (packed.getvalue(), gzip.compress(b"a X\n" * 2**19), b"a X\n" * 2**19):
        with pytest.raises(LimitError, match="limit of 1 MB"):
            read(io.BytesIO(bomb))


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("MAX_ITEMS", "limit of 5 items"),
        ("MAX_SEQUENCE_LENGTH", "cut the recording"),
        ("MAX_LABELS", "an id"),
    ],
)
def test_each_limit_is_named(monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(LimitError, match=message):
        text("".join(f"word tag{number}\n" for number in range(6)))


@pytest.mark.parametrize("line", ["a X", "1 qid:1 1:1", "X\tw=a\tp=b", "1\ta\ta\tX\t_\t_\t0\troot\t_\t_"])
def test_too_many_lines_are_refused_before_they_are_split(monkeypatch, line):
    monkeypatch.setattr(limits, "MAX_ITEMS", 500)
    assert text(f"# id = 1\n{line}\n\n\n" * 500).X.n_items == 500
    with pytest.raises(LimitError, match="limit of 500 items"):
        text(f"{line}\n\n" * 600 + "a broken line of words\n")


def test_the_treebank(real_data):
    corpus = read(real_data / "pos" / "en_ewt-ud-dev.conllu", label="XPOS")
    assert (len(corpus), corpus.y[0][:3]) == (2001, ["IN", "DT", "NNP"])
