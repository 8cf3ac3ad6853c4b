"""What any released version wrote must open, and give the answers that it gave then."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import seqexplore as sx
from seqexplore.engine.storage.store import LOCAL_OWNER, Store
from seqexplore.reports.pinboard import Pinboard

SAMPLES = Path(__file__).parent / "samples"
each_version = pytest.mark.parametrize("folder", sorted(SAMPLES.iterdir()), ids=lambda folder: folder.name)


def expected(folder):
    return json.loads((folder / "expected.json").read_text())


@pytest.mark.parametrize(
    "path", sorted(SAMPLES.glob("*/*.seqmodel")), ids=lambda p: f"{p.parent.name}/{p.stem}"
)
def test_a_model_predicts_as_it_did(path):
    answers = expected(path.parent)
    kind = answers["models"][path.stem]["kind"]
    X = [np.array(each) if kind == "numbers" else each for each in answers["inputs"][kind]]
    assert sx.load_model(path).predict(X) == answers["models"][path.stem]["predicted"]


@each_version
def test_no_model_is_missing(folder):
    assert {path.stem for path in folder.glob("*.seqmodel")} == set(expected(folder)["models"])


@each_version
def test_a_study_and_a_store_give_their_losses(folder, tmp_path):
    store = Store(shutil.copy(folder / "results.sqlite", tmp_path / "results.sqlite"))
    (experiment,) = store.experiments(LOCAL_OWNER)
    for results in [sx.load_study(folder / "study.seqstudy"), store.open(experiment.id, LOCAL_OWNER)]:
        assert results.table()["test_loss"].tolist() == pytest.approx(expected(folder)["test_loss"])


@each_version
def test_a_spec_is_still_valid(folder):
    assert sx.Spec.load(folder / "spec.toml").checked().grids == expected(folder)["grids"]


@each_version
def test_pins_still_make_a_report(folder):
    page = Pinboard(folder / "pins.json").report().to_html()
    assert "Figure 1. Loss" in page
    assert f"{100 * expected(folder)['test_loss'][0]:.2f}" in page
