import pytest

from seqexplore.core.errors import InputError, LimitError
from seqexplore.data.reading.attempt import attempt
from seqexplore.ui.session import uploads
from seqexplore.ui.session.uploads import add_upload, set_unlabelled, unlabelled_of, uploads_of

CSV = b"sentence,word,pos,tag\n1,a,N,X\n1,b,V,Y\n"


def test_many_or_numbered_files_are_recordings_of_one_dataset():
    def uploaded(*names):
        return add_upload("visitor", [(name, b"x,label\n0.5,a\n1.5,b\n") for name in names])

    assert uploaded("walk1.csv", "walk2.csv").files == {"train": "2 files.zip"}
    assert len(uploaded(*"abcd").source.load()) == 4
    parts = uploaded("ann.csv", "bob.csv", "cy.csv")
    assert len(parts.source.load().parts) == 3
    joined = parts.as_recordings().with_option("cut", 1).source.load()
    assert (joined.parts, len(set(joined.groups))) == ({}, 3)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SEQEXPLORE_HOME", str(tmp_path))
    return tmp_path


def test_an_upload_and_its_choices_are_kept_for_its_visitor_until_deleted(home):
    upload = add_upload("ann", [("a.csv", CSV)]).with_option("label", "pos").changed(template={"affixes": 2})
    assert uploads_of("ann") == {upload.name: upload}
    assert uploads_of("ann")[upload.name].source.load().y == [["N", "V"]]
    assert uploads_of("bob") == {}
    upload.delete()
    assert uploads_of("ann") == {}
    assert not [path for path in home.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    "name", ["../../x.csv", "C:\\data\\x.csv", "..", "", "upload.json", "猫" * 300, "nul.csv"]
)
def test_any_file_name_stays_in_the_uploads_folder(home, name):
    upload = add_upload("ann", [(name, CSV), (name, CSV)])
    assert {path.parent for path in home.rglob("*") if path.is_file()} == {
        upload.folder,
        upload.folder / "files",
    }
    assert len(set(upload.files.values())) == len(upload.source.load().parts) == 2


@pytest.mark.parametrize(
    ("names", "parts"),
    [
        (["en-test.conllu", "en-dev.conllu", "en-train.conllu"], ["test", "validation", "train"]),
        (["eng.testa", "eng.testb", "eng.train"], ["validation", "test", "train"]),
        (["small.csv", "the largest.csv"], ["test", "train"]),
        (["dev.csv", "test.csv"], ["train", "test"]),
        (["test.csv"], ["train"]),
    ],
)
def test_files_get_their_parts_by_name_or_size(names, parts):
    upload = add_upload("ann", [(name, name.encode()) for name in names])
    assert upload.files == dict(zip(parts, names, strict=True))


def test_parts_can_be_changed():
    upload = add_upload("ann", [("train", CSV), ("test", CSV)])
    assert upload.with_part("test", "train").files == {"train": "test", "test": "train"}
    assert upload.with_part("test", "validation").files == {"train": "train", "validation": "test"}
    assert upload.with_part("train", "validation").files == {"train": "test", "validation": "train"}


def test_a_column_leaves_its_old_role():
    upload = add_upload("ann", [("a.csv", CSV)]).with_option("features", ["pos"]).with_option("token", "word")
    assert upload.with_option("label", "pos").options == {"features": [], "token": "word", "label": "pos"}
    assert upload.with_option("header", False).options == {"header": False}


def test_limits(monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UPLOADS", 1)
    upload = add_upload("ann", [("a.csv", CSV)])
    with pytest.raises(InputError, match="at most three"):
        upload.with_files([("a.csv", CSV)] * 3)
    with pytest.raises(LimitError, match="Delete one"):
        add_upload("ann", [("a.csv", CSV)])


def test_a_new_file_to_label_replaces_the_last(home):
    set_unlabelled("ann", ("a.txt", b"a"))
    assert set_unlabelled("ann", ("b.txt", b"b")) == unlabelled_of("ann")
    assert ([path.name for path in home.rglob("*.txt")], uploads_of("ann")) == (["b.txt"], {})


def test_a_failed_reading_still_offers_its_columns():
    source = add_upload("ann", [("a.csv", CSV + b"1,c,N,\n")]).source
    failed = attempt(source.file, {})
    assert ("line 4" in failed.error, failed.roles.label, failed.columns["pos"]) == (True, "tag", "N V")
    assert attempt(source.file, {"label": "pos"}).error is None
