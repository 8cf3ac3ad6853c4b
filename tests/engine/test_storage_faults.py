"""A full disk, a read-only home and a damaged store each give a clear message and destroy nothing.

Permissions do not bind root, so the first two are brought about inside SQLite and at the system call.
"""

import errno
import os
import shutil
import sqlite3
from contextlib import closing
from functools import partial

import pandas as pd
import pytest

from seqexplore.core.errors import StoreError
from seqexplore.engine.runner import ExperimentWarning, run
from seqexplore.engine.spec import Spec
from seqexplore.engine.storage.store import LOCAL_OWNER, Store, default_store
from seqexplore.learners.generative.hmm import HMM
from seqexplore.learners.saving import save_model
from seqexplore.reports.pinboard import Pinboard
from seqexplore.reports.report import Report
from seqexplore.reports.study import save_study
from seqexplore.reports.tables import Table

FIRST = Spec("digits", grids={"hmm": {}})
WIDER = Spec("digits", grids={"perceptron": {"iterations": range(1, 9)}})
TABLE = Table("Counts", pd.DataFrame({"count": [1]}))


@pytest.fixture
def store_file(tmp_path, monkeypatch):
    """The store of a home that no one has opened yet, with one experiment in it."""
    monkeypatch.setenv("SEQEXPLORE_HOME", str(tmp_path / "earlier"))
    run(FIRST, progress=False)
    shutil.copytree(tmp_path / "earlier", tmp_path / "home")
    monkeypatch.setenv("SEQEXPLORE_HOME", str(tmp_path / "home"))
    return default_store().path


def connect_with(monkeypatch, pragma):
    connect = sqlite3.connect

    def hindered(*arguments, **options):
        database = connect(*arguments, **options)
        database.execute(f"PRAGMA {pragma}")
        return database

    monkeypatch.setattr(sqlite3, "connect", hindered)


@pytest.mark.parametrize(
    ("pragma", "message"), [("max_page_count = 1", "full disk"), ("query_only = 1", "cannot be written")]
)
def test_an_unwritable_store_keeps_the_old_and_returns_the_new(store_file, monkeypatch, pragma, message):
    with monkeypatch.context() as patch, pytest.warns(ExperimentWarning, match=f"{message}.*SEQEXPLORE_HOME"):
        connect_with(patch, pragma)
        assert run(WIDER, progress=False).complete
    store = Store(store_file)
    assert store.open(store.experiments(LOCAL_OWNER)[-1].id, LOCAL_OWNER).complete


def test_trials_that_could_not_be_written_are_written_once_the_store_works_again(store_file):
    store = default_store()
    store.experiments(LOCAL_OWNER)
    store._connection.execute("PRAGMA query_only = 1")
    with pytest.warns(ExperimentWarning, match="cannot be written"):
        held = run(WIDER, progress=False)
    store._connection.execute("PRAGMA query_only = 0")
    run(Spec("digits", grids={"hmm": {"alpha": [7]}}), progress=False)
    assert store.problem is None
    assert Store(store_file).fill(held).complete


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"not a database" * 100,
        lambda content: content[: len(content) // 2],
        lambda content: content[:4096] + b"\xff" * (len(content) - 4096),
    ],
)
def test_a_damaged_store_is_left_as_it_is(store_file, damage):
    damaged = damage(store_file.read_bytes())
    store_file.write_bytes(damaged)
    with pytest.warns(ExperimentWarning, match="is damaged. Move the file"):
        assert run(FIRST, progress=False).complete
    with pytest.raises(StoreError, match="is damaged"):
        default_store().experiments(LOCAL_OWNER)
    assert store_file.read_bytes() == damaged


@pytest.mark.parametrize("table", ["trials", "experiments", "wanted"])
def test_one_zeroed_page_stops_all_writing(store_file, table):
    with closing(sqlite3.connect(store_file)) as database:
        (page,) = database.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (table,)).fetchone()
    damaged = bytearray(store_file.read_bytes())
    damaged[(page - 1) * 4096 : page * 4096] = bytes(4096)
    store_file.write_bytes(damaged)
    with pytest.warns(ExperimentWarning, match="is damaged.*left as it is"):
        assert run(Spec("digits", grids={"hmm": {"alpha": [HMM().alpha, 7]}}), progress=False).complete
    assert store_file.read_bytes() == damaged


def test_a_home_that_cannot_be_made_stops_nothing(tmp_path, monkeypatch):
    (tmp_path / "file").write_text("mine")
    monkeypatch.setenv("SEQEXPLORE_HOME", str(tmp_path / "file" / "home"))
    with pytest.warns(ExperimentWarning, match="SEQEXPLORE_HOME"):
        assert run(FIRST, progress=False).complete
    board = Pinboard(tmp_path / "file" / "home" / "pins.json")
    board.add(TABLE)
    assert "could not be written" in board.problem
    assert board.report().items == [TABLE]
    assert (tmp_path / "file").read_text() == "mine"


@pytest.mark.parametrize(("code", "message"), [(errno.ENOSPC, "disk is full"), (errno.EROFS, "can write to")])
def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch, code, message):
    results = run(FIRST, progress=False)
    writers = {
        "a.seqstudy": partial(save_study, results),
        "a.seqmodel": partial(save_model, results.model(results.trials[0])),
        "a.toml": FIRST.save,
        "a.csv": TABLE.save,
        "a.html": Report("A", [TABLE]).save,
    }

    def fail(_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", fail)
    for name, write in writers.items():
        (tmp_path / name).write_text("earlier")
        with pytest.raises(StoreError, match=f"{name} could not be written.*{message}"):
            write(tmp_path / name)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(writers, "earlier")
