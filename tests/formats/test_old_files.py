"""What any released version wrote must open, and give the answers that it gave then."""

import json
import shutil

import numpy as np
import pytest

import seqexplore as sx
from seqexplore.core.disk.arrays import unpack_json
from seqexplore.engine.storage.store import LOCAL_OWNER, Store
from seqexplore.features.blocks.offers import withdrawable
from seqexplore.learners.registry import FAMILIES
from seqexplore.reports.pinboard import Pinboard
from seqexplore.reports.study import _STUDY
from seqexplore.ui.session.predictions import with_predictions_of
from seqexplore.ui.session.uploads import uploads_of
from tests.formats.make_samples import SAMPLES, VECTORS, VISITOR, as_given, endings

each_version = pytest.mark.parametrize("folder", sorted(SAMPLES.iterdir()), ids=lambda folder: folder.name)
each_later_version = pytest.mark.parametrize(
    "folder", sorted({*SAMPLES.iterdir()} - {SAMPLES / "0.1.0"}), ids=lambda folder: folder.name
)


def expected(folder):
    return json.loads((folder / "expected.json").read_text())


def study_and_stored(folder, tmp_path):
    store = Store(shutil.copy(folder / "results.sqlite", tmp_path / "results.sqlite"))
    (experiment,) = store.experiments(LOCAL_OWNER)
    return sx.load_study(folder / "study.seqstudy"), store.open(experiment.id, LOCAL_OWNER)


@pytest.mark.parametrize(
    "path", sorted(SAMPLES.glob("*/*.seqmodel")), ids=lambda p: f"{p.parent.name}/{p.stem}"
)
def test_a_model_predicts_as_it_did(path):
    if "bilstm" in path.stem:
        pytest.importorskip("torch")
    answers = expected(path.parent)
    kind = answers["models"][path.stem]["kind"]
    model = sx.load_model(path, function=endings, embeddings=path.with_name(VECTORS))
    assert model.predict(as_given(kind, answers["inputs"][kind])) == answers["models"][path.stem]["predicted"]


@each_version
def test_no_model_is_missing(folder):
    assert {path.stem for path in folder.glob("*.seqmodel")} == set(expected(folder)["models"])


@each_version
def test_a_study_and_a_store_give_their_losses(folder, tmp_path):
    for results in study_and_stored(folder, tmp_path):
        assert results.table()["test_loss"].tolist() == pytest.approx(expected(folder)["test_loss"])


def test_every_learner_and_every_format_of_a_study_has_a_sample():
    learners = {name for name, each in FAMILIES.items() if each.group in ("chain", "window")}
    assert learners <= {path.stem for path in SAMPLES.glob("*/*.seqmodel")}
    formats = set()
    for path in SAMPLES.glob("*/*.seqstudy"):
        with np.load(path) as study:
            formats.add(unpack_json(study["header"])["format"])
    assert formats == set(range(1, _STUDY.format + 1))


@each_later_version
def test_trials_keep_their_shared_passes_and_their_weights(folder, tmp_path):
    pytest.importorskip("torch")
    for results in study_and_stored(folder, tmp_path):
        assert [len(trial.outcome.history) for trial in results.trials] == expected(folder)["passes"]
        assert results.trials[0].outcome.shared is not None
        neural, test = results.trials[-1], results.sequences("test")
        assert neural.outcome.weights
        loss = 1 - results.model(neural).score(test.X, test.y)
        assert loss == pytest.approx(results.loss(neural, "test"), abs=2e-3)


@each_later_version
def test_a_visitor_s_upload_and_predictions_and_the_owner_s_offer_are_kept(folder, empty_home, tmp_path):
    shutil.copytree(folder, empty_home)
    (upload,) = uploads_of(VISITOR).values()
    assert upload.source.load().y == [["D", "N"], ["V"]]
    assert withdrawable("embeddings") == {"english": "english"}
    study, stored = study_and_stored(folder, tmp_path)
    assert study.bagged_selection
    for results in (study, with_predictions_of(VISITOR, stored)):
        assert results.loss(results.outside[0], "test") == pytest.approx(expected(folder)["outside_loss"])


@each_version
def test_a_spec_is_still_valid(folder):
    assert sx.Spec.load(folder / "spec.toml").checked().grids == expected(folder)["grids"]


@each_version
def test_pins_still_make_a_report(folder):
    page = Pinboard(folder / "pins.json").report().to_html()
    assert "Figure 1. Loss" in page
    assert f"{100 * expected(folder)['test_loss'][0]:.2f}" in page
