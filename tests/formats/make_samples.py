"""Writes a sample of every file format, with the answers that it must give, to samples/<version>/.

Run it once for each release that changes a format, and keep the earlier folders for good:

    python tests/formats/make_samples.py

`--replace` writes over the folder of this version, which is right only until it is released.
"""

import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np

import seqexplore as sx
from seqexplore.charts.toolkit.builders import Field, bars
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.learners.registry import FAMILIES
from seqexplore.reports.pinboard import Pinboard

FOLDER = Path(__file__).parent / "samples" / sx.__version__


def tiny_data():
    """By kind of input: sequences of which the first eight train, and their labels."""
    random = np.random.default_rng(0)
    tags = {"D": ["the", "a"], "N": ["dog", "cats", "run"], "V": ["run", "sees", "dog"]}
    y = [list(random.choice(["DNV", "NV", "DNVDN", "NVN"]).item()) for _ in range(14)]
    return y, {
        "words": [[random.choice(tags[tag]).item() for tag in labels] for labels in y],
        "numbers": [
            [random.normal(["DNV".index(tag), 0], 0.6).round(2).tolist() for tag in labels] for labels in y
        ],
    }


def models():
    for name, family in FAMILIES.items():
        if family.group in ("chain", "window"):
            yield name, "words", family.build(**({"n_trees": 2} if "n_trees" in family.parameters else {}))
    yield "hmm-gaussian", "numbers", sx.HMM()
    yield "svm-kernel", "numbers", sx.StructuredSVM(kernel="rbf", kernel_rank=8)
    yield "window-numeric", "numbers", sx.SlidingWindow(sx.C45(), output_context=1, direction="right-to-left")
    yield "bagged", "words", sx.Bagged(sx.HMM(), n_members=2)
    yield "boosted", "numbers", sx.Boosted(sx.AveragedPerceptron(iterations=2), n_members=2)
    yield "sle", "numbers", sx.SLE([sx.HMM(), sx.SlidingWindow(sx.NaiveBayes())])


def write_models():
    y, inputs = tiny_data()
    answers = {}
    for name, kind, model in models():
        X = [np.array(each) if kind == "numbers" else each for each in inputs[kind]]
        sx.save_model(model.fit(X[:8], y[:8]), FOLDER / f"{name}.seqmodel")
        answers[name] = {"kind": kind, "predicted": model.predict(X[8:])}
    return {"inputs": {kind: X[8:] for kind, X in inputs.items()}, "models": answers}


def write_experiment():
    os.environ["SEQEXPLORE_HOME"] = str(FOLDER)
    grids = {
        "perceptron": {"iterations": [1, 2]},
        "window-c45": {"confidence": [None], "output_context": [1]},
    }
    spec = sx.Spec("sample-tagging", sx.Protocol(train_sizes=[12]), grids)
    results = sx.run(spec, progress=False)
    spec.save(FOLDER / "spec.toml")
    sx.save_study(results, FOLDER / "study.seqstudy")
    table = results.table()[["setting", "test_loss"]]
    board = Pinboard(FOLDER / "pins.json")
    board.add(Chart("Loss", table, bars(table, Field("test_loss", "Loss", percent=True), Field("setting"))))
    board.add(sx.Table("Losses", table, ["test_loss"]), ["The methods."])
    return {"grids": grids, "test_loss": table["test_loss"].tolist()}


if __name__ == "__main__":
    if "--replace" in sys.argv:
        shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    (FOLDER / "expected.json").write_text(json.dumps(write_models() | write_experiment()) + "\n")
