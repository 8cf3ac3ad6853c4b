"""Clocks, workloads and the rows of the table."""

import time
from typing import Any, NamedTuple

import numpy as np

import seqexplore as sx
from seqexplore.features.encoder import forget_encodings

MOST_RUNS = 5
ENOUGH_SECONDS = 2.0


class Unavailable(Exception):
    """A peer or a tool is not installed."""


class Row(NamedTuple):
    work: str
    measured: str
    target: str
    met: bool
    detail: str


class Timed(NamedTuple):
    seconds: float
    result: Any


def timed(work):
    """The least CPU time of a few runs, over all the process's threads. Slow work runs once."""
    seconds = []
    while len(seconds) < MOST_RUNS and sum(seconds) < ENOUGH_SECONDS:
        forget_encodings()
        started = time.process_time()
        result = work()
        seconds.append(time.process_time() - started)
    return Timed(min(seconds), result)


def timed_fit(model, corpus):
    """From plain lists, so that conversion and feature extraction count."""
    X, y = list(corpus.X), corpus.y
    model.fit(X[:20], y[:20])  # compiles or loads the machine code
    return timed(lambda: model.fit(X, y))


def race(work, own, peer, target, sound, detail):
    """`sound` says that both sides reached the same objective or accuracy."""
    ratio = peer / own
    detail = f"{own:.3g} s against {peer:.3g} s; {detail}"
    return Row(work, f"{ratio:.1f}×", f"{target:g}×", bool(sound and ratio >= target), detail)


def sample(name, size=None):
    """Training and held-out sequences: OCR's folds 0 and 1, or else a seeded draw of `size`."""
    corpus = sx.load(name)
    if corpus.folds is not None:
        return [corpus.take(np.flatnonzero(corpus.folds == fold)) for fold in (0, 1)]
    pool = np.random.default_rng(0).permutation(corpus.parts.get("train", len(corpus)))
    return corpus.take(pool[:size]), corpus.take(corpus.parts.get("test", pool[::-1][:size]))
