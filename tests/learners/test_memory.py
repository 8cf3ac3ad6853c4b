"""Each learner's estimate of its memory, against the peak of a fit that then labels its training data.

tracemalloc sees the arrays of NumPy and of compiled code. It does not see inside scikit-learn's trees
or PyTorch.
"""

import tracemalloc
from functools import cache

import numpy as np
import pytest

import seqexplore as sx
from seqexplore.features.encoder import forget_encodings
from seqexplore.learners.registry import FAMILIES

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

# Sequences, their length, labels, and the size of the vocabulary or else minus the numbers in an item.
SHAPES = {"long": (1, 3000, 128, 60), "words": (200, 10, 48, 1500), "numbers": (100, 20, 16, -60)}
QUICK = {"n_trees": 2, "n_members": 2, "iterations": 2, "max_passes": 1}
VARIANTS = [
    *(
        (name, {})
        for name, each in FAMILIES.items()
        if each.group in ("chain", "window") and not each.has("neural")
    ),
    *((name, {"order": 2}) for name in ("hmm", "perceptron", "crf")),
    ("hmm", {"decoding": "per-item"}),
    ("perceptron", {"kernel": "rbf", "kernel_rank": 200}),
    ("window-naive-bayes", {"output_context": 1, "beam": 8}),
    ("window-naive-bayes", {"constrained": True}),
    ("bagged-hmm", {}),
    ("boosted-perceptron", {}),
]


@cache
def corpus(n_sequences, length, n_labels, size):
    random = np.random.default_rng(0)
    # Each label is followed by one of a few, and shows in its item.
    labels = np.cumsum(random.integers(1, 4, (n_sequences, length)), axis=1) + np.arange(n_sequences)[:, None]
    labels %= n_labels
    if size < 0:
        X = list(random.normal(size=(n_sequences, length, -size)) + np.eye(-size)[labels] * 4)
    else:
        words = (labels + n_labels * random.integers(size, size=labels.shape)) % size
        X = [[f"w{word}" for word in each] for each in words]
    return sx.Corpus.from_lists(X, [[f"{'BI'[label % 2]}-{label // 2}" for label in each] for each in labels])


def peak_and_estimate(name, params, shape):
    family, data = FAMILIES[name], corpus(*shape)
    model = family.build(**{key: value for key, value in QUICK.items() if key in family.parameters} | params)
    small = corpus(3, 4, 4, shape[-1])
    model.fit(small.X, small.labels).predict_codes(small.X)  # so that imports and compiling are not counted
    forget_encodings()
    tracemalloc.start()
    try:
        model.fit(data.X, data.labels).predict_codes(data.X)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    return peak, model.memory_needed(data.X, len(data.labels.values))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("name", "params"), VARIANTS, ids=str)
def test_the_estimate_covers_the_peak_and_is_not_far_above_it(name, params, shape):
    is_slow = shape == "long" and params.keys() & {"order", "beam"}
    peak, estimate = peak_and_estimate(name, params, (1, 600, 64, 60) if is_slow else SHAPES[shape])
    assert 0.8 * peak <= estimate <= 8 * peak
