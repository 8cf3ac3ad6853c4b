import io
from collections import Counter
from itertools import pairwise, product
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqexplore as sx
from seqexplore.analysis.combination import combine_codes
from seqexplore.analysis.spans import legal_transitions
from seqexplore.core.disk.arrays import offsets_of, unflatten

SCHEMES = {
    "BIO": (("O", "B-X", "I-X", "B-Y"), [0, 1, 2, 0, 3]),
    "BIOES": (("O", "B", "I", "E", "S"), [0, 1, 2, 3, 0, 4]),
}


def rank(path, members, weights, method):
    """Fewer cells without a vote come first, and then the greater product of the others' votes."""

    def cells(labels):
        return [*enumerate(labels), *(enumerate(pairwise(labels)) if method == "transition" else [])]

    counts = Counter()
    for labels, weight in zip(members, weights, strict=True):
        counts.update(dict.fromkeys(cells(labels), weight))
    votes = [counts[cell] for cell in cells(path)]
    return -votes.count(0), prod(filter(None, votes))


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("method", ["transition", "vote"])
@given(seed=st.integers(0, 10**6), n_models=st.integers(1, 6))
def test_the_answer_is_the_best_of_the_enumerated_legal_paths(scheme, method, seed, n_models):
    names, example = SCHEMES[scheme]
    legal = legal_transitions(np.array(example), np.array([0, len(example)]), names)
    random = np.random.default_rng(seed)
    offsets = offsets_of(random.integers(1, 5, 3))
    predictions = random.integers(len(names), size=(n_models, offsets[-1]))
    weights = random.integers(1, 5, n_models).tolist()
    combined = combine_codes(predictions, offsets, method, weights, legal)
    for start, end in pairwise(offsets):
        paths = [
            path
            for path in product(range(len(names)), repeat=end - start)
            if legal[-1, path[-1]] and all(legal[pair] for pair in pairwise([-2, *path]))
        ]
        ranks = {path: rank(path, predictions[:, start:end].tolist(), weights, method) for path in paths}
        assert ranks[tuple(combined[start:end])] == max(ranks.values())


def strays(sequences):
    """How many I labels continue no span of their type."""
    pairs = (pair for labels in sequences for pair in pairwise(["O", *labels]))
    return sum(label[0] == "I" and before[1:] != label[1:] for before, label in pairs)


def reopened(model):
    sx.save_model(model, file := io.BytesIO())
    return sx.load_model(io.BytesIO(file.getvalue()))


@pytest.mark.parametrize(
    "build",
    [
        lambda on: sx.SLE([sx.MulticlassSVM(), sx.HMM()], method="vote", start=2, steps=1, constrained=on),
        lambda on: sx.Bagged(sx.MulticlassSVM(constrained=on), 4, "vote"),
        lambda on: sx.Boosted(sx.MulticlassSVM(C=0.03, constrained=on), 4, "vote"),
    ],
    ids=["SLE", "Bagged", "Boosted"],
)
def test_constrained_ensembles_give_legal_spans_and_so_do_their_files(build):
    data = sx.load("sample-entities")
    free, kept = (build(on).fit(data.X[:100], data.y[:100]) for on in (False, True))
    assert strays(free.predict(data.X[100:])) > 0
    assert strays(kept.predict(data.X[100:])) == 0
    assert reopened(kept).predict(data.X[100:]) == kept.predict(data.X[100:])


def test_a_committee_passes_on_the_names_that_class_weights_need():
    X, y = [["a"]] * 20, [["common"]] * 14 + [["rare"]] * 6
    model = sx.Bagged(sx.CRF(class_weight={"rare": 100}), 3).fit(X, y)
    assert model.predict([["a"]]) == reopened(model).predict([["a"]]) == [["rare"]]


def test_an_ensemble_of_stored_predictions_can_be_constrained():
    results = sx.sweep("sample-entities", {"multiclass-svm": {"C": [0.1, 1]}}, progress=False)
    free, kept = sx.ensemble(results), sx.ensemble(results, constrained=True)
    truth, X = results.truth(0), results.corpus.X.take(results.samples[0].split.test)
    before, after = (
        unflatten([truth.names[code] for code in each.predictions()], truth.offsets) for each in (free, kept)
    )
    assert strays(before) > 0 == strays(after)
    assert reopened(kept).predict(X) == after
    assert kept.curve()["validation_loss"].min() == pytest.approx(kept.loss("validation"))
