"""Which column is the label, the rarer layouts, and what is refused."""

import io
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from seqexplore.core import limits
from seqexplore.core.errors import InputError, LimitError
from seqexplore.data.reading.reader import examine, read

INPUTS = Path(__file__).parents[2] / "inputs"
TOKENS, LABELS = [["The", "cat", "sat"], ["It", "ran"]], [["D", "N", "V"], ["P", "V"]]


def reading(content, **options):
    return examine(io.StringIO(content), **options)


@pytest.mark.parametrize(
    ("content", "label", "features"),
    [
        ("Port O B-LOC\nAlder B-X I-LOC\nshut O O\n\nAnn O B-PER\n", "column 3", ()),
        ("Ann NNP B-NP B-PER\nran VBD B-VP O\n\nIt PRP B-NP O\n", "column 4", ("column 2", "column 3")),
        ("Ann B-PER B-NP\nran O B-VP\n\nIt O B-NP\n", "column 2", ()),
        ("Ann\tN\tkim\nran\tV\tkim\n\nIt\tP\tlee\nran\tV\tlee\n", "column 2", ()),
        ("Ann\tN\t\nran\tV\tunsure\n\nIt\tP\t\nran\tV\t\n", "column 2", ()),
        ("Ann N 2 subj\nran V 0 root\n\nIt P 2 subj\nran V 0 root\n", "column 4", ("column 2",)),
        ("Ann 1\nran 0\nfar 0\n\nIt 0\nran 0\n", "column 2", ()),
        ("sent,word,mine,checked\n1,Ann,B-PER,yes\n1,ran,O,no\n", "mine", ("checked",)),
        ("sent,word,pos,mine\n1,Ann,N,B-PER\n1,ran,V,O\n", "mine", ()),
        ("sent,word,label,hint\n1,Ann,N,B-PER\n1,ran,V,O\n", "label", ()),
    ],
)
def test_the_label_is_judged_by_its_content(content, label, features):
    roles = reading(content).roles
    assert (roles.label, roles.features) == (label, features)


def test_nested_tags_are_not_taken_for_tokens():
    assert reading("O B-LOC Port\nB-X I-LOC Alder\n\nO B-PER Ann\n").corpus.tokens == [
        ["Port", "Alder"],
        ["Ann"],
    ]


def test_a_close_choice_names_the_runner_up_and_its_evidence():
    nested = examine(INPUTS / "nested_ner_columns.tsv")
    assert "'column 2' is taken for the label, and 'column 3' is the runner-up" in nested.notes[0]
    assert nested.evidence[["column", "points"]].to_numpy().tolist()[:2] == [
        ["column 2", 18],
        ["column 3", 16],
    ]
    assert not any("runner-up" in note for note in examine(INPUTS / "na_words.csv").notes)


@pytest.mark.parametrize("activities", [("walk", "sit"), ("1", "2")])
def test_signals_without_a_header_name_the_column_before_the_last_as_the_runner_up(activities):
    rows = [
        f"{n / 7:.3f},{n / 3:.3f},{n / 9:.3f},{activities[n // 5 % 2]},{11 + n // 20}\n" for n in range(60)
    ]
    notes = reading("".join(rows)).notes
    assert any("'column 5' is taken for the label, and 'column 4' is the runner-up" in each for each in notes)


@pytest.mark.parametrize(
    "name", ["nested_ner_columns.tsv", "hash_source_lines.tsv", "bio_then_annotator.iob2", "word_pos_head.dp"]
)
def test_other_annotations_are_not_features(name):
    assert read(INPUTS / name).X.kind == "words"


def test_what_the_samples_hold_besides_their_labels():
    negatives = read(INPUTS / "bracketed_negatives.csv").X.numbers
    assert negatives[:, 0].tolist() == [-1.5, -1.25, -0.75, -0.5, 0.25, 0.5]
    money = reading('seq,v,label\n1,"($1,200.50)",a\n1,$3.25,b\n1,-$2.00,a\n1,$4.50-,b\n').corpus
    assert money.X.numbers[:, 0].tolist() == [-1200.5, 3.25, -2, -4.5]
    assert read(INPUTS / "rounded_row_counter.csv").X.numbers[0].tolist() == [1900, 2380, 1990]
    assert "@weight" in examine(INPUTS / "declared_weight.crfsuite.txt").notes[0]
    mallet = read(INPUTS / "mallet_simpletagger.txt", test=io.StringIO("a X=1 n\nb v\n\nc X=2 YY n\nd v\n"))
    assert mallet.X[0]["CAPITALIZED"].tolist() == ["yes", "no", "no"]
    assert mallet.X[2]["CAPITALIZED"].tolist() == ["no", "no"]


def test_a_key_of_misc_can_be_the_label():
    row = "{}\t{}\t_\t{}\t_\t_\t0\tx\t_\t{}\n".format
    content = row(1, "Ann", "N", "SpaceAfter=No|name=B-PER") + row(2, "!", "P", "_")
    plain = reading(content)
    assert plain.corpus.y == [["N", "P"]] and "'name'" in plain.notes[0] and "name" in plain.columns
    for label in ("name", "MISC.name"):
        assert reading(content, label=label).corpus.y == [["B-PER", "O"]]
    assert reading(content.replace("\tN\t", "\t_\t").replace("\tP\t", "\t_\t")).corpus.y == [["B-PER", "O"]]


LAYOUTS = {
    "trees": "( (S (NP (D The) (N cat))\n  (VP (V sat) (-NONE- *))) )\n(S (P It) (V ran))\n",
    "named chunks": "[NP The/D cat/N ] [VP sat/V ]\n[NP It/P ] ran/V\n",
    "four fields": "The|the|x|D cat|cat|x|N sat|sit|y|V\nIt|it|x|P ran|run|y|V\n",
    "vertical": '<doc id="1">\n<s>\nThe\tD\ncat\tN\nsat\tV\n</s>\n<s>\nIt\tP\nran\tV\n</s>\n</doc>\n',
    "a header that starts with #": "#\tword\ttag\n1\tThe\tD\n2\tcat\tN\n3\tsat\tV\n\n1\tIt\tP\n2\tran\tV\n",
    "comments of other widths": "#\ta\n1\tThe\tD\n2\tcat\tN\n3\tsat\tV\n\n#\tb\tc\td\n1\tIt\tP\n2\tran\tV\n",
    "MALLET with values": "The a=1 b=2 c=3 D\ncat a=1 b=2 c=1 d=1 N\nsat a=1 b=2 V\n"
    "\nIt a=2 b=2 c=3 P\nran a=1 V\n",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_further_layouts(layout):
    corpus = reading(LAYOUTS[layout]).corpus
    assert (corpus.tokens, corpus.y) == (TOKENS, LABELS)


@pytest.mark.parametrize(
    "content",
    [
        ">a\nMKV\nLA\nCHH\nHC\n>b\nGSEV\nCEEC\n",
        ">a\nMKV\nCHH\nLA\nHC\n>b\nGSEV\nCEEC\n",
        ">a\nMKVLA\nCHHHC\n00011\n\n>b\nGSEV\nCEEC\n0001\n",
        "seq,sst8,sst3,len\nMKVLA,CHGGT,CHHHC,5\nGSEV,SEBC,CEEC,4\n",
        "pdb,input,expected\n1abc,MKVLA,CHHHC\n2abc,GSEV,CEEC\n",
        "word\tlabels\nMKVLA\tC H H H C\nGSEV\tC E E C\n",
        "# A note on the data, in words\n\n<>\nM C\nK H\nV H\nL H\nA C\nend\n<>\nG C\nS E\nE E\nV C\n",
    ],
)
def test_proteins(content):
    corpus = reading(content).corpus
    assert (list(corpus.X), corpus.y) == ([[*"MKVLA"], [*"GSEV"]], [[*"CHHHC"], [*"CEEC"]])


def test_the_protein_data_reads_as_its_own_loader_reads_it(real_data):
    corpus = read(real_data / "protein" / "protein-secondary-structure.train")
    assert (len(corpus), corpus.X.n_items) == (111, 18_105)


def test_labels_with_spaces_may_be_most_of_the_file():
    corpus = reading("Tin B-Shop Name\nmill I-Shop Name\nInn I-Shop Name\nshut O\n\nAl B-First Name\n").corpus
    assert corpus.y == [["B-Shop Name", "I-Shop Name", "I-Shop Name", "O"], ["B-First Name"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<ENAMEX TYPE="PERSON">Ann</ENAMEX> left , in a hurry .\nRain fell .\n', "inline XML"),
        ('<?xml version="1.0"?>\n<doc><w pos="N">Ann</w></doc>\n', "inline XML"),
        ("fly to [Alder](city) now\nbook it\n", "other markup"),
        ("T1\tPER 0 3\tAnn\nT2\tLOC 9 19\tPort Alder\n", "brat"),
        ("ABOUT  AH0 B AW1 T\nOX  AA1 K S\nEYE  AY1\n", "each letter"),
        ("word,phones\nknell,n e l\nquax,k w a k s\nthorpe,T O p\n", "line 2: .*each letter"),
        ("text,tags\nAnn left. Now,N V\nIt ran,P V X\nGo on now,V P\n", "line 2: .*each word"),
        (">a\nMKVLA\n>b\nGSEV\n", "line 1: 'a' does not have one label for each letter"),
        (">a\nMKV\nCHH\n>b\nGSEV\nCEE\n", "line 4: 'b' does not have one label for each letter"),
        ("(S (N Ann) (V ran)\n", "line 1: the tree that starts here never closes"),
        ("New York B-LOC\nis O\nbig O\n\nSan Jose B-LOC\ntoo O\n", "line 1: .* has 3 columns"),
        (
            "a|X|O b|Y|O c|Y|O d|Y|O e|Y|O f|Y|O\ng|X|O h|X|O i|X|O j|X|O k|O\n",
            "line 2: 'k.O' is not 3 fields",
        ),
    ],
)
def test_what_has_no_label_for_each_item_is_refused_for_that(content, message):
    with pytest.raises(InputError, match=message):
        reading(content)


@pytest.mark.parametrize("wrap", [lambda x: {"feature": x, "_type": "Sequence"}, lambda x: [x]])
def test_parquet_has_hugging_faces_class_names(wrap):
    table = pa.table({"id": ["0", "1"], "tokens": TOKENS, "pos_tags": [[0, 1, 2], [3, 2]]})
    features = {"id": {"dtype": "string"}, "pos_tags": wrap({"names": [*"DNVP"], "_type": "ClassLabel"})}
    named = table.replace_schema_metadata({"huggingface": json.dumps({"info": {"features": features}})})
    for each, labels in ((named, LABELS), (table, [[*"012"], [*"32"]])):
        pq.write_table(each, saved := io.BytesIO())
        corpus = read(io.BytesIO(saved.getvalue()))
        assert (corpus.tokens, corpus.y) == (TOKENS, labels)
    with pytest.raises(InputError, match="not readable Parquet"):
        read(io.BytesIO(saved.getvalue()[:-20]))


@pytest.mark.parametrize(
    ("line", "items"),
    [
        ('{"tokens": ["a", ",", "c", "d"], "tags": ["X", "Y", "X", "X"]}', 4),
        ('{"text": "a b c d", "label": [[0, 1, "X"]]}', 4),
        ('{"word": "a", "tag": "X"}', 1),
        ("a/X 1/2/Y c/X d/X", 4),
    ],
)
def test_too_many_items_are_refused_before_the_lines_are_read(monkeypatch, line, items):
    monkeypatch.setattr(limits, "MAX_ITEMS", 400)
    assert reading(f"{line}\n" * (400 // items)).corpus.X.n_items == 400
    with pytest.raises(LimitError, match="limit of 400 items"):
        reading(f"{line}\n" * 2 + "{broken\n" + f"{line}\n" * (400 // items))


def recordings(stamp):
    return "".join(f"r{row // 30},{stamp(row)},{row * 7 % 10}.5,{'ab'[row // 5 % 2]}\n" for row in range(60))


@pytest.mark.parametrize("stamp", [lambda row: 1_700_000_000_000 + 20 * row, lambda row: row % 30 / 50])
def test_a_timestamp_without_a_header_is_not_a_feature_in_silence(stamp):
    with pytest.warns(UserWarning, match="'column 2' rises from row to row") as caught:
        found = reading(recordings(stamp))
    assert len(caught) == 1
    assert any("as a timestamp does" in note for note in found.notes)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{"features": [3]}, {"features": [2, 3]}, {"numeric": [2]}])
def test_choosing_the_features_settles_the_timestamp(options):
    notes = reading(recordings(lambda row: 1_700_000_000 + 20 * row), **options).notes
    assert "timestamp" not in " ".join(notes)
