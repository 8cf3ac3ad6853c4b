"""Bagged and boosted trees in a recurrent window, against WEKA."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import seqexplore as sx
from tests.benchmarks.timing import Unavailable, race, sample, timed

N_TREES, INPUT_CONTEXT, OUTPUT_CONTEXT = 50, 3, 2


def weka(kind, corpora):
    """Its seconds, its item error and the number of trees that it used."""
    jar = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
    if not jar.is_file() or not shutil.which("javac"):
        raise Unavailable("needs a JDK and WEKA 3.6: install Debian's weka, or name the jar in WEKA_JAR")
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder) / name for name in ("train", "test")]
        for file, corpus in zip(files, corpora, strict=True):
            words = zip(corpus.tokens, corpus.y, strict=True)
            file.write_text(
                "".join(f"{' '.join(symbols)}\t{' '.join(labels)}\n" for symbols, labels in words)
            )
        java = [
            "java",
            "-XX:+UseSerialGC",
            "-Xmx3g",
            "-cp",
            jar,
            Path(__file__).with_name("WekaWindows.java"),
        ]
        arguments = [kind, N_TREES, INPUT_CONTEXT, OUTPUT_CONTEXT, *files]
        return map(
            float, subprocess.check_output([str(part) for part in java + arguments], text=True).split()
        )


def windows(classifier, train, test):
    """The seconds to fit and predict, and the item error."""
    model = sx.SlidingWindow(classifier, INPUT_CONTEXT, OUTPUT_CONTEXT, "right-to-left")
    X, y, test_X = train.tokens, train.y, test.tokens
    model.fit(X, y).predict(test_X)  # compiles or loads the machine code
    seconds, predicted = timed(lambda: model.fit(X, y).predict(test_X))
    return seconds, np.mean(np.concatenate(predicted) != np.concatenate(test.y)), model


def ensembles():
    corpora = sample("nettalk", 1000)
    for kind, classifier, target in (("bagged", sx.BaggedC45, 30), ("boosted", sx.BoostedC45, 20)):
        peer, peer_error, peer_trees = weka(kind, corpora)
        own, error, model = windows(classifier(n_trees=N_TREES), *corpora)
        detail = f"item error {error:.1%} against {peer_error:.1%}"
        if kind == "boosted":
            detail += f"; {len(model.history_)} rounds used against {peer_trees:.0f}"
        yield race(f"{N_TREES} {kind} trees, NETtalk", own, peer, target, error <= peer_error + 0.01, detail)
