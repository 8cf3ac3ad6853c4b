"""Ensemble selection over real models' predictions."""

from functools import partial

import numpy as np

import seqexplore as sx
from seqexplore.analysis.selection import STEPS, VARIANTS, select
from seqexplore.analysis.truth import Truth
from seqexplore.learners.ensembles.committee import codes_from
from tests.benchmarks.timing import Check, timed
from tests.benchmarks.workloads import sample

SENTENCES, TARGET = 800, 2.0


def pool():
    """Fifty quick taggers. Little training data makes them disagree more, which is the slow case."""
    yield from (sx.HMM(alpha=alpha) for alpha in (0.001, 0.01, 0.03, 0.1, 0.3, 1))
    yield from (sx.CRF(sigma=sigma) for sigma in (0.5, 2))
    yield from (sx.MulticlassSVM(C=C) for C in (0.03, 0.3))
    yield from (
        sx.AveragedPerceptron(iterations=n, random_state=seed) for n in (1, 2, 3, 5) for seed in range(10)
    )


def selection():
    drawn, _ = sample("pos", 500 + SENTENCES)
    train, validation = drawn.take(np.arange(500)), drawn.take(np.arange(500, len(drawn)))
    labels = drawn.labels.compact().values
    truth = Truth(validation.labels.codes_in(labels), validation.X.offsets, labels)
    predictions = [codes_from(model.fit(train.X, train.labels), validation.X, labels) for model in pool()]
    select(predictions, truth, steps=3)  # compiles or loads the machine code
    seconds = [timed(partial(select, predictions, truth, variant=each)).seconds for each in VARIANTS[:4]]
    yield Check(
        f"SLE: {STEPS} steps over {len(predictions)} models on {SENTENCES} POS sentences",
        f"{seconds[0]:.2f} s",
        f"{TARGET:g} s",
        seconds[0] <= TARGET,
        f"at most {max(seconds[1:]):.2f} s with validation weights, added ensembles or both",
    )
