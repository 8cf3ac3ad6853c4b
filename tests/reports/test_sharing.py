"""Studies, generated Python and the methods paragraph."""

import io
import shutil
from dataclasses import replace

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from seqexplore import __version__
from seqexplore.core.disk.folders import app_folder
from seqexplore.core.errors import InputError
from seqexplore.data.datasets import DATASETS
from seqexplore.data.splits import Protocol
from seqexplore.engine.runner import run
from seqexplore.engine.source import Source
from seqexplore.engine.spec import Spec
from seqexplore.learners.generative.hmm import HMM
from seqexplore.reports import methods
from seqexplore.reports.methods import methods_paragraph
from seqexplore.reports.script import to_python
from seqexplore.reports.study import load_study, measured_by, methods_of, save_study

GRIDS = {"hmm": {"alpha": [1e-5, 0.5]}, "perceptron": {"iterations": [1, 2], "bias": [False]}}


@pytest.fixture
def own_file(tmp_path):
    (tmp_path / "private").mkdir()
    return shutil.copy(app_folder() / "sample_data" / "tagging.conll", tmp_path / "private" / "it's é.conll")


@pytest.fixture
def results(own_file):
    return run(Spec(own_file, Protocol(train_sizes=(30,), repeats=2, seed=7), GRIDS), progress=False)


def packed(results):
    stream = io.BytesIO()
    save_study(results, stream)
    return stream


def test_a_study_opens_without_its_data_its_store_or_any_training(results, own_file, tmp_path, monkeypatch):
    save_study(results, tmp_path / "class.seqstudy")
    paragraph = methods_paragraph(results)
    own_file.unlink()
    monkeypatch.setenv("SEQEXPLORE_HOME", str(tmp_path / "elsewhere"))
    monkeypatch.setattr(HMM, "fit", pytest.fail)
    monkeypatch.setattr(methods, "version", lambda _: "99")
    study = load_study(tmp_path / "class.seqstudy")
    for measure in ("average_loss", "unseen_error"):
        assert_frame_equal(study.table(measure), results.table(measure))
    assert study.trials[-1].outcome.history == results.trials[-1].outcome.history
    assert methods_of(study) == paragraph
    assert not (tmp_path / "elsewhere").exists()
    with pytest.raises(InputError, match="holds only its labels"):
        study.model(study.trials[0])


def test_a_study_finds_data_that_lies_beside_it(results, own_file):
    save_study(results, own_file.with_name("class.seqstudy"))
    study = load_study(own_file.with_name("class.seqstudy"))
    X = results.corpus.X[:20]
    assert study.model(study.trials[0]).predict(X) == results.model(results.trials[0]).predict(X)


def test_a_study_names_no_folder_and_an_uploaded_one_no_file(results):
    assert not any(
        b"private" in array.tobytes() for array in np.load(io.BytesIO(packed(results).getvalue())).values()
    )
    assert load_study(packed(results)).spec.data.file is None


def test_a_study_shares_no_key_with_local_trials(results):
    assert not {slot.key for slot in load_study(packed(results)).slots} & set(results.outcomes)


def test_an_unfinished_study_says_so(results):
    first, *rest = results.trials
    partial = replace(
        results, outcomes={each.key: each.outcome for each in rest}, failures={first.key: "Why"}
    )
    study = load_study(packed(partial))
    assert study.failures == {study.slots[0].key: "Why"}
    assert "provisional, 7 of 8 trials, 1 failed" in methods_of(study)


def test_a_study_whose_predictions_do_not_fit_is_refused(results):
    first = results.trials[0]
    short = replace(first.outcome, predictions={"test": first.predictions["test"][1:]})
    with pytest.raises(InputError, match="damaged"):
        load_study(packed(replace(results, outcomes={first.key: short})))


@pytest.mark.parametrize("kind", ["file", "options", "replicates"])
def test_the_python_gives_the_same_numbers(kind, own_file, tmp_path, monkeypatch, capsys):
    spec = {
        "file": Spec(Source(file=str(own_file), options={"cut": 5}), Protocol("k-fold", (40,), k=2), GRIDS),
        "options": Spec(
            Source("four-cases", options={"seed": 3}),
            Protocol(train_sizes=(20, 30), fold=1, seed=2),
            {
                "window-c45": {
                    "confidence": [None, 0.25],
                    "direction": ["right-to-left"],
                    "output_context": [1],
                }
            },
            measure="sequence_error",
        ),
        "replicates": Spec("digits", grids={"hmm": {}}, replicates=3),
    }[kind]
    expected = run(spec, progress=False)
    monkeypatch.setenv("SEQEXPLORE_HOME", str(tmp_path / "another-store"))
    monkeypatch.chdir(own_file.parent)
    program, names = to_python(spec), {}
    exec(program, names)
    assert "private" not in program
    assert_frame_equal(*(each.table().drop(columns="seconds") for each in (names["results"], expected)))
    assert next(iter(spec.grids)) in capsys.readouterr().out


def test_the_methods_name_data_splits_features_grids_seeds_and_versions():
    results = run(Spec("sample-tagging", Protocol(train_sizes=(40,), seed=7), GRIDS), progress=False)
    train, validation, test = map(len, results.samples[0].split[2:])
    paragraph = methods_paragraph(results)
    for fact in [
        DATASETS["sample-tagging"].about.credit,
        f"{len(results.corpus)} sentences",
        f"on {train} sentences, with {validation} for validation and {test} for test",
        "its affixes of up to 4 letters",
        "HMM (alpha = 1e-05, 0.5)",
        "iterations = 1, 2 × bias = false",
        "seed 7",
        f"seqexplore {__version__}",
    ]:
        assert fact in paragraph


def test_what_is_shared_follows_the_measure_on_screen(results):
    for shown in (results, load_study(packed(results))):
        changed = measured_by(shown, "sequence_error")
        assert "“Sequence error”" in methods_of(changed)
        assert 'measure="sequence_error"' in to_python(changed.spec)
        assert measured_by(shown, "no such measure") is shown
