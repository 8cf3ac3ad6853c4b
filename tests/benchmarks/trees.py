"""Bagged and boosted trees in a recurrent window, against WEKA."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import seqexplore as sx
from tests.benchmarks.timing import Race, Side, Unavailable, timed
from tests.benchmarks.workloads import sample

N_TREES, INPUT_CONTEXT, OUTPUT_CONTEXT = 50, 3, 2


def weka(kind, corpora):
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
        printed = subprocess.check_output([str(part) for part in java + arguments], text=True)
    return Side(*map(float, printed.split()))


def windows(classifier, train, test):
    """Both fitting and predicting count, as they do for WEKA."""
    model = sx.SlidingWindow(classifier, INPUT_CONTEXT, OUTPUT_CONTEXT, "right-to-left")
    X, y, test_X = train.tokens, train.y, test.tokens
    model.fit(X, y).predict(test_X)  # compiles or loads the machine code
    seconds, predicted = timed(lambda: model.fit(X, y).predict(test_X))
    return Side(seconds, np.mean(np.concatenate(predicted) != np.concatenate(test.y)))


def ensembles():
    corpora = sample("nettalk", 1000)
    for kind, classifier, target in (("bagged", sx.BaggedC45, 76), ("boosted", sx.BoostedC45, 20)):
        own = windows(classifier(n_trees=N_TREES), *corpora)
        yield Race(f"{N_TREES} {kind} trees, 1,000 NETtalk words; WEKA", own, weka(kind, corpora), target)
