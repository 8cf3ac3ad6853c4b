"""Writes a sample of every file format, with the answers that it must give, to a new folder of samples/.

Run it once for each release that changes a format or adds a kind of model, and keep every folder for good:

    python -m tests.formats.make_samples 0.2.0
"""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import seqexplore as sx
from seqexplore.charts.toolkit.builders import Field, bars
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.features.blocks.offers import set_offer
from seqexplore.learners.registry import FAMILIES
from seqexplore.reports.pinboard import Pinboard
from seqexplore.ui.session.predictions import keep_predictions
from seqexplore.ui.session.uploads import add_upload

SAMPLES = Path(__file__).parent / "samples"
VISITOR = "visitor"
VECTORS = "vectors.txt"
_SMALL = {"n_trees": 2, "hidden_size": 4, "embedding_size": 4}


def endings(words):
    """The feature function of a sample model."""
    return [{"ending": word[-1]} for word in words]


def as_given(kind, X):
    """Sequences from JSON, in the form that a model takes."""
    return list(map({"numbers": np.array, "table": pd.DataFrame}.get(kind, list), X))


def tiny_data():
    """By kind of input: sequences of which the first eight train, and their labels, which mark phrases."""
    random = np.random.default_rng(0)
    tags = {"B": ["the", "a", "cats"], "I": ["dog", "cats", "run"], "O": ["run", "sees", "dog"]}
    y = [list(random.choice(["BIO", "BO", "BIOBI", "BOB"]).item()) for _ in range(14)]
    words = [[random.choice(tags[tag]).item() for tag in labels] for labels in y]
    numbers = [[random.normal(["BIO".index(tag), 0], 0.6).round(2).tolist() for tag in each] for each in y]
    rows = [
        [{"word": word, "size": size} for word, (size, _) in zip(*sequence, strict=True)]
        for sequence in zip(words, numbers, strict=True)
    ]
    return y, {"words": words, "numbers": numbers, "dicts": rows, "table": rows}


def models():
    for name, family in FAMILIES.items():
        if family.group in ("chain", "window"):
            yield name, "words", family.build(**{k: v for k, v in _SMALL.items() if k in family.parameters})
    yield "hmm-gaussian", "numbers", sx.HMM()
    yield "hmm-dicts", "dicts", sx.HMM()
    yield "hmm-order2", "words", sx.HMM(order=2, constrained=True)
    yield "crf-order2", "table", sx.CRF(order=2, l1=0.01)
    yield "perceptron-order2", "dicts", sx.AveragedPerceptron(order=2, class_weight={"I": 2})
    yield "svm-kernel", "numbers", sx.StructuredSVM(kernel="rbf", kernel_rank=8)
    yield "window-numeric", "numbers", sx.SlidingWindow(sx.C45(), output_context=1, direction="right-to-left")
    yield "window-dicts", "dicts", sx.SlidingWindow(sx.NaiveBayes(), output_context=1, constrained=True)
    blocks = {"word_lists": {"animals": ["dog", "cats"]}, "function": endings, "embeddings": VECTORS}
    yield "crf-blocks", "words", sx.CRF(**blocks)
    yield "window-blocks", "words", sx.SlidingWindow(sx.NaiveBayes(), **blocks)
    yield "bilstm-softmax", "table", sx.BiLSTM(output="softmax", hidden_size=4, embedding_size=4)
    yield "bagged", "words", sx.Bagged(sx.HMM(constrained=True), n_members=2)
    yield "boosted", "numbers", sx.Boosted(sx.AveragedPerceptron(iterations=2), n_members=2)
    yield "sle", "numbers", sx.SLE([sx.HMM(), sx.SlidingWindow(sx.NaiveBayes())], bags=2, constrained=True)


def write_models():
    Path(VECTORS).write_text("the 1 0\na 1 0.5\ndog 0 1\ncats 0.5 1\nsees -1 0\n")
    y, inputs = tiny_data()
    answers = {}
    for name, kind, model in models():
        X = as_given(kind, inputs[kind])
        sx.save_model(model.fit(X[:8], y[:8]), f"{name}.seqmodel")
        answers[name] = {"kind": kind, "predicted": model.predict(X[8:])}
    return {"inputs": {kind: X[8:] for kind, X in inputs.items()}, "models": answers}


def write_experiment():
    grids = {
        "perceptron": {"iterations": [101, 102]},  # so many passes that the two trials share them
        "window-c45": {"confidence": [None], "output_context": [1]},
        "bilstm": {"epochs": [5], "hidden_size": [4], "embedding_size": [4]},  # its trial keeps its weights
    }
    spec = sx.Spec("sample-sounds", sx.Protocol(train_sizes=[12]), grids)
    results = sx.run(spec, progress=False)
    train, test = results.sequences("train"), results.sequences("test")
    results = results.with_predictions("mine", test=sx.HMM().fit(train.X, train.y).predict(test.X))
    keep_predictions(VISITOR, results.submissions[0])
    spec.save("spec.toml")
    sx.save_study(results.with_bagged_selection(), "study.seqstudy")
    table = results.table()[["setting", "test_loss"]]
    board = Pinboard(Path("pins.json"))
    board.add(Chart("Loss", table, bars(table, Field("test_loss", "Loss", percent=True), Field("setting"))))
    board.add(sx.Table("Losses", table, ["test_loss"], provisional="provisional"), ["The methods."])
    return {
        "grids": grids,
        "test_loss": table["test_loss"].tolist(),
        "passes": [len(trial.outcome.history) for trial in results.trials],
        "outside_loss": results.loss(results.outside[0], "test"),
    }


def write_upload():
    upload = add_upload(VISITOR, [("words.csv", b"id,word,a,b\n1,the,D,x\n1,dog,N,x\n2,run,V,y\n")])
    upload.with_option("label", "a")
    set_offer("embeddings", "english", "english")


if __name__ == "__main__":
    (folder := SAMPLES.resolve() / sys.argv[1]).mkdir()  # which fails if it exists
    os.chdir(folder)  # so that no file names a folder of this machine
    os.environ["SEQEXPLORE_HOME"] = str(folder)
    write_upload()
    Path("expected.json").write_text(json.dumps(write_models() | write_experiment()) + "\n")
