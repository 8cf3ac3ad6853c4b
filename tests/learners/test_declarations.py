"""A learner declares what it is, and the rest of the package follows."""

import inspect
import sys
from pathlib import Path

import pytest

import seqexplore as sx
import seqexplore.learners
from seqexplore.charts.toolkit.theme import learner_style
from seqexplore.learners import registry
from seqexplore.learners.parameters import OWN_CLASSES
from seqexplore.learners.registry import FAMILIES, committees_of
from seqexplore.learners.scorer import Probabilistic, Scorer
from seqexplore.reports.methods import methods_paragraph

THE_FILE = '''
import numpy as np

from seqexplore.learners.base import Learner
from seqexplore.learners.looks import DOTTED, Look
from seqexplore.learners.parameters import Note, parameter


class Toy(Learner):
    """Always gives the most frequent label.

    Examples
    --------
    >>> Toy()
    Toy()
    """

    title = "Toy"
    look = Look("#123456", DOTTED, "left")
    note = Note("Counts the labels.", "", "", "")
    methods = "{learners} only counted."

    reach: int = parameter(1, "reach", "Items on each side.", low=0, high=3, role="input_context")
    memory: int = parameter(0, "memory", "Labels fed back.", low=0, high=1, role="output_context")

    def _fit(self, inputs, labels):
        self.counts_ = np.bincount(labels)

    def _predict(self, inputs):
        return np.full(inputs.n_items, self.counts_.argmax(), np.int32)

    def _state(self):
        return {"counts": self.counts_}

    def _restore(self, state):
        self.counts_ = state["counts"]
'''
THE_LINE = '    "toy": "toy:Toy",\n'


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """The package as it would be with that file in learners/ and that line in the registry."""
    (tmp_path / "toy.py").write_text(THE_FILE)
    monkeypatch.setattr(seqexplore.learners, "__path__", [*seqexplore.learners.__path__, str(tmp_path)])
    table, edited = "_CHAIN_LEARNERS = {\n", {"__package__": registry.__package__}
    exec(Path(registry.__file__).read_text("utf-8").replace(table, table + THE_LINE), edited)
    for name, family in edited["FAMILIES"].items():
        monkeypatch.setitem(FAMILIES, name, FAMILIES.get(name, family))
    yield FAMILIES["toy"]
    del OWN_CLASSES["Toy"], sys.modules["seqexplore.learners.toy"], seqexplore.learners.toy


def test_a_learner_is_one_file_and_one_line(toy, tmp_path):
    assert learner_style("toy") == ("Toy", "#123456", (2, 2), "left")
    assert [each.name for each in committees_of("toy")] == ["bagged-toy", "boosted-toy"]
    assert learner_style("bagged-toy").marker == "hollow-left"
    assert (toy.name_of("input_context"), toy.name_of("output_context")) == ("reach", "memory")
    assert toy.name_of("regulariser") is None
    described = "memory : a whole number from 0 to 1, default 0\n    Labels fed back.\n\nExamples\n"
    assert described in inspect.getdoc(toy.build)

    results = sx.sweep("sample-sounds", {"toy": {"reach": [0, 1]}}, progress=False)
    assert "Toy only counted." in methods_paragraph(results)
    model = results.model(results.trials[0])
    sx.save_model(model, tmp_path / "toy.seqmodel")
    assert sx.load_model(tmp_path / "toy.seqmodel").predict([["a"]]) == model.predict([["a"]])


def test_the_windows_experiment_finds_a_new_learners_contexts_by_their_roles(toy):
    grids = sx.window_grids(["toy"], input_contexts=[0, 2], output_contexts=[0, 1])
    assert grids == {"toy": {"reach": [0, 2], "memory": [0, 1]}}


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_and_its_model_declare_the_same(name):
    family = FAMILIES[name]
    model = family.build()
    assert all(model.has(capability) for capability in family.capabilities)
    assert family.has("scores") == isinstance(model, Scorer)
    assert family.has("probabilities") == isinstance(model, Probabilistic)
    roles = [each.role for each in family.parameters.values() if each.role]
    assert len(roles) == len(set(roles))
    assert family.methods
    assert bool(family.name_of("input_context")) != family.has("neural")  # which reads the whole sequence


def test_no_two_learners_look_alike():
    looks = {each.look for each in FAMILIES.values()}
    assert None not in looks and len(looks) == len(FAMILIES)


def test_a_registered_learner_keeps_its_roles_and_capabilities():
    mine = FAMILIES[sx.register(sx.CRF(), {"order": [0, 1]}, "mine")]
    assert mine.name_of("output_context") == "order" and mine.has("probabilities")
    assert "Parameters" not in mine.note.idea
