import sqlite3
from dataclasses import replace

import numpy as np
import pytest

from seqexplore.core.errors import InputError, LimitError
from seqexplore.data.datasets import load
from seqexplore.data.splits import Protocol
from seqexplore.engine.jobs import workers
from seqexplore.engine.plan import draw_samples, plan
from seqexplore.engine.runner import ExperimentWarning, failure_report, run
from seqexplore.engine.shortcuts import sweep
from seqexplore.engine.spec import Spec
from seqexplore.engine.storage import store as stores
from seqexplore.engine.storage.store import LOCAL_OWNER, Store, default_store
from seqexplore.experiments.sle.ensemble import ensemble
from seqexplore.learners.linear.perceptron import AveragedPerceptron
from seqexplore.learners.registry import FAMILIES, register
from seqexplore.reports.study import load_study, save_study

pytestmark = pytest.mark.usefixtures("empty_home")
GRIDS = {"perceptron": {"iterations": [1, 3]}, "hmm": {"alpha": [0.01, 0.1]}}


def quietly(spec, executor=None):
    return run(spec, executor, progress=False)


def predictions(results):
    return [{part: array.tobytes() for part, array in trial.predictions.items()} for trial in results.trials]


@pytest.fixture
def fits(monkeypatch):
    """The fits that really ran."""
    ran, real = [], workers.run_fit
    monkeypatch.setattr(
        workers, "run_fit", lambda corpus, fit, *rest: ran.append(fit) or real(corpus, fit, *rest)
    )
    return ran


def test_a_trial_holds_what_the_learner_alone_predicts():
    results = quietly(Spec("digits", grids=GRIDS))
    trial, sample, data = results.trials[1], results.samples[0], load("digits")
    train, test = (data.take(sample.sequences(part)) for part in ("train", "test"))
    alone = AveragedPerceptron(iterations=3).fit(list(train.X), train.y)
    assert [sample.names[code] for code in trial.predictions["test"]] == sum(alone.predict(test.X), [])  # noqa: RUF017
    assert results.loss(trial, "test") == pytest.approx(1 - alone.score(test.X, test.y))
    assert results.model(trial).predict(test.X) == alone.predict(test.X)
    assert trial.outcome.history[-1]["validation_loss"] == results.loss(trial, "validation")


def test_widening_a_sweep_trains_only_what_is_new(fits):
    quietly(Spec("digits", grids=GRIDS))
    assert len(fits) == 3
    wider = quietly(Spec("digits", grids={**GRIDS, "hmm": {"alpha": [0.01, 0.1, 1]}}))
    assert [fit.params for fit in fits[3:]] == [{"alpha": 1.0}]
    assert wider.complete


def test_more_replicates_train_only_the_new_ones(fits):
    few = quietly(Spec("digits", grids={"hmm": {}}, replicates=2))
    more = quietly(Spec("digits", grids={"hmm": {}}, replicates=5))
    assert sorted(fit.replicate for fit in fits) == [0, 1, 2, 3, 4]
    assert predictions(more)[:2] == predictions(few)
    assert len({each["test"] for each in predictions(more)}) == 5


def test_results_depend_neither_on_the_workers_nor_on_how_a_trial_was_reached(monkeypatch, tmp_path):
    together = quietly(Spec("digits", grids=GRIDS), executor=3)
    monkeypatch.setenv("SEQEXPLORE_HOME", str(tmp_path / "other"))
    quietly(Spec("digits", grids={"perceptron": {"iterations": [3]}}), executor=1)
    assert predictions(quietly(Spec("digits", grids=GRIDS), executor=1)) == predictions(together)


def test_a_key_changes_with_all_that_determines_the_trial_and_with_nothing_else(monkeypatch):
    def key(grid, data="digits", **protocol):
        return plan(Spec(data, Protocol(**protocol), {"hmm": grid})).keys[0]

    default = FAMILIES["hmm"].parameters["alpha"].default
    assert key({}) == key({"alpha": [default]})
    assert key({"alpha": [1]}) == key({"alpha": np.array([1.0, 2.0])})
    keys = [key({}), key({"alpha": [7]}), key({}, seed=1), key({}, train_sizes=[50]), key({}, "label-bias")]
    monkeypatch.setitem(FAMILIES, "hmm", replace(FAMILIES["hmm"], revision="later"))
    assert len({*keys, key({})}) == 6


def test_permuting_the_test_labels_changes_no_prediction_and_no_choice():
    data = load("digits").take(np.arange(150))
    test = draw_samples(Spec(data))[0].sequences("test")
    items = np.concatenate([np.arange(*data.X.offsets[n : n + 2]) for n in test])
    codes = data.labels.codes.copy()
    codes[items] = np.random.default_rng(0).permutation(codes[items])
    shuffled = replace(data, labels=replace(data.labels, codes=codes).compact())
    honest, permuted = (quietly(Spec(each, grids=GRIDS)) for each in (data, shuffled))
    assert predictions(honest) == predictions(permuted)
    assert list(honest.best().index) == list(permuted.best().index)
    assert permuted.best()["test_loss"].min() > 0.5


class Constant:
    """Always the first training label."""

    def __init__(self, answer=None):
        self.answer = answer

    def fit(self, X, y):
        if self.answer == "crash":
            raise RuntimeError("out of cheese")
        self.label = self.answer or y[0][0]

    def predict(self, X):
        return [[self.label] * len(sequence) for sequence in X]


def test_a_failed_trial_gives_its_reason_spares_the_rest_and_is_tried_again(fits):
    register(Constant, {"answer": [None, "crash", "no such label"]})
    for _ in range(2):
        with pytest.warns(ExperimentWarning, match="constant failed at answer="):
            results = sweep("digits", ["constant", "hmm"], progress=False)
    assert sorted(results.failures.values()) == [
        "Constant.predict returned 'no such label'. Return only labels of the training data.",
        "RuntimeError: out of cheese",
    ]
    assert len(results.trials) == len(results.slots) - 2
    assert [fit.params.get("answer") for fit in fits].count("crash") == 2


def test_a_registered_learner_s_trials_are_neither_stored_nor_reused_after_a_change(empty_home):
    register(Constant)
    first = sweep("digits", "constant", progress=False)
    assert first.complete
    assert Store(empty_home / "results.sqlite").get([first.slots[0].key]) == {}
    register(Constant)
    assert plan(first.spec).keys != [first.slots[0].key]
    with pytest.raises(InputError, match="built-in"):
        register(Constant, name="crf")


def test_an_experiment_reopens_whatever_the_keys_have_become_and_deletes_only_its_own(monkeypatch):
    both, one = (quietly(Spec("digits", grids=grids)) for grids in (GRIDS, {"hmm": GRIDS["hmm"]}))
    monkeypatch.setitem(FAMILIES, "hmm", replace(FAMILIES["hmm"], revision="later"))
    store = Store(default_store().path)
    _, older = store.experiments(LOCAL_OWNER)
    assert store.open(older.id, LOCAL_OWNER).table().equals(both.table())
    store.delete(older.id, "somebody else")
    assert store.fill(both).complete
    store.delete(older.id, LOCAL_OWNER)
    assert [trial.key for trial in store.fill(both).trials] == [trial.key for trial in one.trials]


def test_a_store_from_a_later_version_is_left_alone(empty_home):
    empty_home.mkdir()
    sqlite3.connect(empty_home / "results.sqlite").execute("PRAGMA user_version = 99").connection.close()
    before = (empty_home / "results.sqlite").read_bytes()
    with pytest.warns(ExperimentWarning, match="format 99.*Upgrade"):
        assert quietly(Spec("digits", grids={"hmm": {}})).complete
    assert (empty_home / "results.sqlite").read_bytes() == before


def test_a_grid_too_large_is_refused_with_its_size_and_the_limit():
    grid = {"iterations": range(1, 301), "random_state": range(300)}
    with pytest.raises(LimitError, match="90,000 trials, and the limit is 50,000"):
        plan(Spec("digits", grids={"perceptron": grid}))


def test_the_same_sequences_as_test_data_and_as_validation_data_are_two_splits():
    data, held = load("sample-sounds").take(np.arange(100)), np.arange(80, 100)
    for part in ("test", "validation"):
        spec = Spec(replace(data, parts={"train": np.arange(80), part: held}), grids={"hmm": {}})
        assert plan(spec).empty.samples[0].sequences(part).tolist() == held.tolist()


def test_the_order_of_trials_is_the_spec_s_own_whatever_was_planned_before():
    grid = {"sigma": [1, 2], "order": [0, 1]}
    seconds = [
        plan(Spec("digits", grids={"crf": dict(each)})).empty.slots[1].params
        for each in (grid.items(), reversed(grid.items()))
    ]
    assert seconds == [{"sigma": 1, "order": 1}, {"sigma": 2, "order": 0}]


def test_cross_validation_does_not_prefer_a_setting_for_lacking_its_hard_folds():
    results = quietly(
        Spec("sample-sounds", Protocol("cross-validation", (60,), k=5), {"hmm": {"alpha": [0.1, 0.11]}})
    )
    table = results.table()
    easiest = table.loc[table["alpha"] == 0.11, "validation_loss"].idxmin()
    kept = [results.trials[place] for place in [easiest, *table.index[table["alpha"] == 0.1]]]
    partial = replace(results, outcomes={trial.key: trial.outcome for trial in kept})
    assert partial.best()["alpha"].tolist() == [0.1] * 5


def test_an_ensemble_s_steps_name_settings_as_its_own_experiment_does():
    default = FAMILIES["hmm"].parameters["alpha"].default
    named = [
        ensemble(quietly(Spec("digits", grids={"hmm": grid}))).curve()["setting"][0]
        for grid in ({}, {"alpha": [default]})
    ]
    assert named == ["", f"alpha={default}"]


def test_a_failed_trial_keeps_its_traceback_but_pages_and_studies_do_not_show_it(tmp_path):
    register(Constant, {"answer": [None, "crash"]})
    with pytest.warns(ExperimentWarning, match=r'(?s)test_runner.py", line \d+, in fit.*out of cheese'):
        results = sweep("digits", "constant", progress=False)
    (traceback,) = results.tracebacks.values()
    assert 'raise RuntimeError("out of cheese")' in traceback
    assert failure_report(results) == ["constant failed at answer=crash: RuntimeError: out of cheese"]
    save_study(results, tmp_path / "study")
    study = load_study(tmp_path / "study")
    assert (list(study.failures.values()), study.tracebacks) == (["RuntimeError: out of cheese"], {})


def test_a_learner_s_name_gives_its_chosen_model():
    results = quietly(Spec("digits", Protocol(train_sizes=[20, 60]), GRIDS))
    for measure in (None, "sequence_error"):
        for row in results.best(measure).itertuples():
            assert results.model(row.learner, row.sample, measure) is results.model(results.trials[row.Index])
    assert results.model("hmm") is results.model("hmm", 0) is not results.model("hmm", 1)
    with pytest.raises(InputError, match="They hold: perceptron, hmm"):
        results.model("crf")
    with pytest.raises(InputError, match="no sample 2"):
        results.model("hmm", 2)
    with pytest.raises(InputError, match="No trial of hmm has finished"):
        replace(results, outcomes={}).model("hmm")


def test_predictions_that_left_the_cache_but_are_still_in_use_are_not_held_twice(empty_home):
    results = quietly(Spec("sample-sounds", grids={"hmm": {}}))
    stores._recent.clear()
    assert default_store().fill(results).trials[0].outcome is results.trials[0].outcome
