"""A store is only of use while today's code computes the keys that are in it."""

import json
import shutil
from dataclasses import field, make_dataclass, replace
from pathlib import Path

import numpy as np
import pytest

import seqexplore as sx
from seqexplore.core.parameters import Parameter
from seqexplore.engine.plan import _plans, plan
from seqexplore.engine.storage.store import LOCAL_OWNER, Store
from seqexplore.learners.registry import FAMILIES

RELEASE = Path(__file__).parent / "samples" / "0.1.0"
KEYS = json.loads((Path(__file__).parent / "released_keys.json").read_text())  # computed by the release
# Learners whose results have changed on purpose since, and so their keys.
REVISED = {
    f"{kind}{name}"
    for kind in ("", "bagged-", "boosted-")
    for name in ("crf", "memm", "multiclass-svm", "structured-svm", "m3n", "searn")
}
SPEC = sx.Spec.load(RELEASE / "spec.toml")


@pytest.fixture
def store(tmp_path):
    return Store(shutil.copy(RELEASE / "results.sqlite", tmp_path / "results.sqlite"))


def assert_known_to(store, spec):
    """Its trials are found, and running it again lists no second experiment."""
    results = store.fill(plan(spec).empty)
    assert len(results.trials) == len(results.slots) == 3
    store.record(results, LOCAL_OWNER, "again")
    assert len(store.experiments(LOCAL_OWNER)) == 1


@pytest.fixture(autouse=True)
def _plan_afresh():
    _plans.clear()
    yield
    _plans.clear()


def test_the_release_s_spec_finds_its_trials(store):
    assert_known_to(store, SPEC)


def test_every_learner_and_protocol_has_the_keys_of_the_release():
    for name, key in KEYS["learners"].items():
        spec = sx.Spec("sample-tagging", sx.Protocol(train_sizes=[12]), {name: {}})
        assert (plan(spec).keys == [key]) == (name not in REVISED), name
    for method, key in KEYS["protocols"].items():
        spec = sx.Spec("sample-sounds", sx.Protocol(method, [40], seed=1), {"hmm": {"alpha": [2]}}, 2)
        assert plan(spec).keys[-1] == key, method


@pytest.mark.parametrize("name", SPEC.grids)
def test_a_new_parameter_changes_keys_only_away_from_its_default(store, monkeypatch, name):
    old = FAMILIES[name]
    parameters = {**old.parameters, "novelty": Parameter(1, "novelty", "", low=0)}
    new = replace(old, parameters=parameters, build=lambda novelty=1, **others: old.build(**others))
    monkeypatch.setitem(FAMILIES, name, new)
    assert_known_to(store, SPEC)
    keys = plan(replace(SPEC, grids={name: SPEC.grids[name] | {"novelty": [1, 2]}})).keys
    assert [key in store.get(keys) for key in keys] == [True, False] * (len(keys) // 2)


def grown(instance, *value):
    """The same, as if its class had gained a field."""
    kind = type(instance)
    added = [("novelty", object, field(default=None))]
    later = make_dataclass(kind.__name__, added, bases=(kind,), frozen=True, eq=kind is sx.Protocol)
    return later(*(getattr(instance, name) for name in kind.__dataclass_fields__), *value)


@pytest.mark.parametrize(
    "spec_with",
    [
        lambda *value: replace(SPEC, protocol=grown(SPEC.protocol, *value)),
        lambda *value: replace(SPEC, data=grown(SPEC.data, *value)),
        lambda *value: grown(SPEC, *value),
    ],
    ids=["Protocol", "Source", "Spec"],
)
def test_a_new_field_changes_keys_and_saved_specs_only_away_from_its_default(store, spec_with):
    assert_known_to(store, spec_with())
    assert spec_with().to_toml() == SPEC.to_toml()
    assert spec_with(7).key != SPEC.key
    assert "novelty = 7" in spec_with(7).to_toml()


def test_a_new_field_that_is_in_use_finds_no_old_trial(store):
    for spec in (grown(SPEC, 7), replace(SPEC, protocol=grown(SPEC.protocol, 7))):
        assert store.get(plan(spec).keys) == {}


def test_a_new_field_of_a_corpus_counts_only_when_given_and_then_in_full():
    data = sx.load("sample-tagging")
    assert grown(data).fingerprint == data.fingerprint
    one_differs = np.arange(5_000) == 2_500
    given = [grown(data, each).fingerprint for each in (one_differs, np.zeros(5_000, bool))]
    assert len({data.fingerprint, *given}) == 3
