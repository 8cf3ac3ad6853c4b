import io
import json
import shutil
import zipfile

import pytest

from seqexplore.core import limits
from seqexplore.core.errors import InputError, LimitError
from seqexplore.data.reading.reader import examine, read
from seqexplore.engine.source import Source


def text(content, **options):
    return read(io.StringIO(content), **options)


def log(header, *owners, each=4):
    rows = [f"{owner},{at / 3:.2f},{'sit' if at % 2 else 'run'}" for owner in owners for at in range(each)]
    return "\n".join([f"{header},x,activity", *rows, ""])


def groups(corpus):
    return None if corpus.groups is None else (corpus.X.groups.name, corpus.groups.tolist())


def test_pieces_share_their_subject_or_their_recording():
    assert groups(text(log("subject", *"abc"), cut=2)) == ("subject", [*"aabbcc"])
    assert groups(text(log("trial", *"abc"), cut=2)) == ("recording", [*"aabbcc"])
    assert groups(text(log("trial", "a", each=80), cut=2))[0] == "stretch"
    for none in ("", False):
        assert groups(text(log("subject", *"abc"), cut=2, group=none)) is None


def test_sequences_that_are_alone_in_their_groups_have_none():
    assert groups(text(log("subject", *"abc"))) is None
    assert groups(text(log("trial", *"abc"), cut=10)) is None
    assert groups(text(log("subject", *"abc"), group="subject")) == ("subject", [*"abc"])


def test_a_speaker_is_the_group_and_no_feature_unless_groups_are_off():
    content = log("speaker,utterance", "a,1", "a,2", "b,1", "c,1")
    corpus = text(content)
    assert (groups(corpus), corpus.X.kind) == (("speaker", [*"aabc"]), "numbers")
    assert text(content, group=False).X.columns[0].name == "speaker"
    two = examine(io.StringIO(log("speaker,utterance", "a,1", "a,2", "b,3")))
    assert groups(two.corpus) is None and "too few values" in two.notes[0]


def test_speakers_who_take_turns_are_no_groups():
    dialogue = log("session,speaker", "1,a", "1,b", "1,a", "2,c", "2,a")
    assert (groups(text(dialogue)), len(text(dialogue))) == (None, 2)
    with pytest.raises(InputError, match="line 3: 'speaker' changes within a sequence"):
        text("word,speaker,tag\nhi,a,X\nho,b,X\n\nso,c,X\n", group="speaker")


def test_any_column_can_be_the_group():
    corpus = text(log("trial,farm", "1,n", "2,n", "3,s"), group="farm")
    assert (groups(corpus), corpus.X.kind) == (("farm", [*"nns"]), "numbers")
    with pytest.raises(InputError, match="both the label and the group"):
        text(log("trial", "a"), group="activity", label="activity")


def test_records_and_treebanks_have_groups():
    for fields in ({"tokens": ["Ann"], "tags": ["X"]}, {"text": "Ann", "label": [[0, 3, "X"]]}):
        corpus = text("\n".join(json.dumps(fields | {"meta": {"author": who}}) for who in "aabc"))
        assert (groups(corpus), corpus.X.kind) == (("author", [*"aabc"]), "words")
    sentence = "1\tGo\tgo\tV\t_\t_\t0\troot\t_\t_\n\n"
    treebank = f"# newdoc id = a\n{sentence * 2}# newdoc id = b\n{sentence}"
    assert groups(text(treebank, group="document")) == ("document", [*"112"])


def test_held_out_files_share_subjects_but_not_recordings():
    both = text(log("subject", *"abc"), test=io.StringIO(log("subject", "c")), cut=2)
    assert groups(both) == ("subject", [*"aabbcccc"])
    assert len(set(text(log("trial", *"abc"), test=io.StringIO(log("trial", "c")), cut=2).groups)) == 4


@pytest.fixture
def folder(tmp_path):
    (place := tmp_path / "walks").mkdir()
    for number in (1, 2, 10):
        (place / f"{number}.csv").write_text(f"x,activity\n{number}.5,sit\n0.5,run\n1.5,run\n")
    (place / "README.txt").write_text("Three walks.")
    (place / ".DS_Store").write_bytes(b"\0")
    return place


def test_a_list_a_folder_and_a_zip_read_alike(folder):
    archive = shutil.make_archive(folder, "zip", folder.parent, folder.name)
    for source in (folder, archive, [folder / f"{number}.csv" for number in (1, 2, 10)]):
        assert [each["x"][0] for each in read(source).X] == [1.5, 2.5, 10.5]
        assert groups(read(source, cut=2)) == ("file", [f"{n}.csv" for n in (1, 1, 2, 2, 10, 10)])
    assert "'README.txt'" in examine(folder).notes[0]


def test_a_folder_is_read_again_when_a_file_changes(folder):
    source = Source.of(folder)
    assert len(source.load()) == 3
    shutil.copy(folder / "1.csv", folder / "3.csv")
    assert len(source.load()) == 4


def test_folders_can_be_groups_and_names_can_be_parts(tmp_path):
    for name in ("ann/a.conll", "ann/b.conll", "bob/a.conll", "set/x-train.txt", "set/x-dev.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("Go V\non P\n\nSo R\n")
    people = read(sorted(tmp_path.glob("*/*.conll")), group="folder")
    assert groups(people) == ("folder", ["ann"] * 4 + ["bob"] * 2)
    parts = read(tmp_path / "set")
    assert {part: list(each) for part, each in parts.parts.items()} == {"train": [0, 1], "validation": [2, 3]}
    assert groups(parts) is None


def test_a_subject_in_several_files_is_one_group():
    corpus = read([io.StringIO(log("subject", who)) for who in "aabc"])
    assert groups(corpus) == ("subject", [*"aabc"])


def test_a_fault_names_its_file(folder, monkeypatch):
    (folder / "2.csv").write_text("x,activity\n0.5,sit\n1.5,\n")
    with pytest.raises(InputError, match=r"2\.csv, line 3: the label"):
        read(folder)
    (folder / "2.csv").write_text("name,age\nAnn,30\nBob,40\n")
    with pytest.raises(InputError, match=r"2\.csv: it has no column 'activity', unlike 1\.csv"):
        read(folder)
    monkeypatch.setattr(limits, "MAX_FILES", 2)
    with pytest.raises(LimitError, match="limit of 2 files"):
        read(folder)


def test_an_archive_is_measured_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 2**20)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in "abc":
            archive.writestr(name, b"a X\n" * 2**17)
    with pytest.raises(LimitError, match="limit of 1 MB"):
        read(io.BytesIO(packed.getvalue()))
