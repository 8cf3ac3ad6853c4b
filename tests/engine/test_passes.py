import io
import sqlite3
from contextlib import closing

import pytest

import seqexplore as sx
from seqexplore.core.disk.bundle import Bundle
from seqexplore.engine.storage import store as stores
from seqexplore.engine.storage.store import LOCAL_OWNER, Store, default_store


def sweep(iterations):
    data = sx.Corpus.from_lists(
        [list("ab"), list("ba"), list("aab")] * 4, [list("xy"), list("yy"), list("xxy")] * 4
    )
    return sx.run(sx.Spec(data, grids={"perceptron": {"iterations": iterations}}), progress=False)


def from_disk(results):
    stores._recent_passes.clear()
    return Store(default_store().path).fill(results)


def query(sql):
    with closing(sqlite3.connect(default_store().path)) as database, database:
        return database.execute(sql).fetchall()


def test_each_further_stage_adds_the_same_to_memory_and_to_the_store(empty_home):
    results = sweep(range(1, 301))
    for each in (results, from_disk(results)):
        outcomes = [trial.outcome for trial in each.trials[100:]]
        assert [len(outcome.own_rows) for outcome in outcomes] == [1] * 200
        assert len({id(outcome.shared) for outcome in outcomes}) == 1
    sizes = dict(query("SELECT key, length(outcome) FROM trials"))
    assert sizes[results.trials[-1].key] < sizes[results.trials[20].key]


@pytest.mark.parametrize("stop", [100, 101, 128, 150])
def test_a_shared_history_is_that_of_a_fit_which_stops_there(empty_home, tmp_path, monkeypatch, stop):
    results, file = sweep([3, 100, 101, 128, 150, 160]), io.BytesIO()
    sx.save_study(results, file)
    copies = [results, from_disk(results), sx.load_study(file)]
    monkeypatch.setenv("SEQEXPLORE_HOME", str(tmp_path / "other"))
    alone = sweep([stop]).trials[0].outcome
    assert (alone.shared, len(alone.history)) == (None, stop)
    for each in copies:
        (trial,) = [trial for trial in each.trials if trial.params["iterations"] == stop]
        assert trial.outcome.history == alone.history


def test_only_a_study_with_shared_passes_is_closed_to_readers_of_format_1(empty_home, tmp_path):
    short, long = tmp_path / "short.seqstudy", tmp_path / "long.seqstudy"
    sx.save_study(sweep([2, 100]), short)
    sx.save_study(sweep([3, 101]), long)  # two stages that are not stored yet
    older = Bundle("study", format=1)
    with older.reading(short) as (header, _):
        assert header["format"] == 1
    with pytest.raises(sx.InputError, match="Upgrade"), older.reading(long):
        pass
    assert len(sx.load_study(long).trials[-1].outcome.history) == 101


def test_shared_passes_last_as_long_as_a_trial_needs_them(empty_home):
    sweep([110, 120])
    kept, store = sweep([110]), default_store()
    latest, first = store.experiments(LOCAL_OWNER)
    store.delete(first.id, LOCAL_OWNER)
    assert len(from_disk(kept).trials[0].outcome.history) == 110
    store.delete(latest.id, LOCAL_OWNER)
    assert query("SELECT * FROM passes") == query("SELECT * FROM sharing") == []


def test_a_trial_whose_passes_are_damaged_counts_as_missing(empty_home):
    results = sweep([2, 110, 120])
    query("UPDATE passes SET figures = x'00'")
    assert [trial.params for trial in from_disk(results).trials] == [{"iterations": 2}]
