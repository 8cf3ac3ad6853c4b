"""The CRF and the perceptron at order 2, against enumeration, finite differences and stored snapshots."""

import io
from itertools import groupby, product

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax

import seqexplore as sx
from seqexplore.core.errors import InputError
from seqexplore.core.jit.lanes import pad_labels
from seqexplore.data.conversion import as_inputs
from seqexplore.features.encoder import encode
from seqexplore.features.template import Template
from seqexplore.inference.triples import Triples
from seqexplore.learners.registry import family
from seqexplore.learners.solvers.weights import Switches
from tests.learners.test_perceptron import phi as phi_of_order_1

Y = [[0, 1, 2], [1], [2, 2, 0, 1, 2, 0], [0, 1], [1, 2, 0, 0, 1], [2, 0, 1]]
X = [np.random.default_rng(n).normal(size=(len(y), 2)) for n, y in enumerate(Y)]
WEIGHTS = {0: 0.5, 1: 3.0, 2: 1.25}
LEARNERS = [sx.CRF, sx.AveragedPerceptron]


def along(path):
    return list(zip([3, *path], path, path[1:], strict=False))


SEEN = sorted({triple for y in Y for triple in along(y)})


def phi(x, path):
    return np.append(phi_of_order_1(x, path), [along(path).count(triple) for triple in SEEN])


def flat(model):
    return np.append(model.weights_[:, :3], model.triple_scores().scores(*np.transpose(SEEN))).astype(float)


def paths_of(length):
    """In the order in which ties are broken."""
    return [path[::-1] for path in product(range(3), repeat=length)]


def pieces(class_weight):
    """For each run of a sequence at or above each weight: its count, and φ(path) − φ(truth) for its paths."""
    weights = class_weight or dict.fromkeys(range(3), 1)
    levels = sorted(set(weights.values()))
    for (x, y), (below, level) in product(zip(X, Y, strict=True), zip([0, *levels], levels, strict=False)):
        for is_high, run in groupby(range(len(y)), lambda t, y=y, at=level: weights[y[t]] >= at):
            if is_high:
                inside = set(run)
                paths = product(*(range(3) if t in inside else [label] for t, label in enumerate(y)))
                yield level - below, np.array([phi(x, path) for path in paths]) - phi(x, y)


def objective(class_weight, sigma):
    listed = list(pieces(class_weight))
    log_sum = np.logaddexp.reduce  # on so few numbers, far quicker than SciPy's logsumexp
    return lambda w: w @ w / (2 * sigma**2) + sum(count * log_sum(rows @ w) for count, rows in listed)


@pytest.mark.parametrize("size", [1, 8, 40])  # the last needs logarithms
@pytest.mark.parametrize("class_weight", [None, WEIGHTS])
def test_the_gradient_matches_finite_differences(class_weight, size):
    w, loss = np.random.default_rng(1).normal(0, size, 24 + len(SEEN)), objective(class_weight, 20)
    triples, labels = Triples.of(np.array(SEEN), w[24:], 3), np.concatenate(Y).astype(np.int32)
    weighting = class_weight and np.array([*class_weight.values()])
    items = encode(as_inputs(X), Template())[1]
    problem = sx.CRF.likelihood(items, labels, 3, 20, Switches(True, True), weighting, triples)
    point = pad_labels(np.vstack([w[:24].reshape(8, 3), triples.weights[:, :3]]))
    gradient = np.ones_like(point)
    assert problem.evaluate(point, gradient) == pytest.approx(loss(w), rel=1e-5)
    slopes = [(loss(w + nudge) - loss(w - nudge)) / 2e-5 for nudge in 1e-5 * np.eye(len(w))]
    np.testing.assert_allclose(np.append(gradient[:8, :3], gradient[8:][triples.seen]), slopes, atol=2e-4)
    assert not gradient[8:][~triples.seen].any()


@pytest.mark.parametrize(("class_weight", "l1"), [(None, 0), (WEIGHTS, 0), (None, 0.3)])
def test_the_crf_reaches_the_enumerated_optimum(class_weight, l1):
    model = sx.CRF(2, order=2, class_weight=class_weight, l1=l1, tolerance=1e-7).fit(X, Y)
    loss, size = objective(class_weight, 2), 24 + len(SEEN)
    # With w as the difference of two positive parts, the penalty is smooth.
    best = minimize(
        lambda v: loss(v[:size] - v[size:]) + l1 * v.sum(), np.zeros(2 * size), bounds=[(0, None)] * 2 * size
    )
    assert model.objective_ == pytest.approx(loss(flat(model)) + l1 * np.abs(flat(model)).sum(), rel=1e-5)
    assert model.objective_ == pytest.approx(best.fun, rel=1e-4)
    if l1:
        assert 0 < len(model.triple_features_) < len(SEEN)
        assert model.history_[-1]["nonzero_share"] == np.count_nonzero(flat(model)) / size


def test_predictions_and_marginals_match_enumeration():
    model, paths = sx.CRF(3, order=2).fit(X, Y), paths_of(4)
    for x in np.random.default_rng(2).normal(size=(10, 4, 2)):
        chances = softmax([phi(x, path) @ flat(model) for path in paths])
        marginals = np.einsum("p,ptk->tk", chances, np.eye(3)[np.array(paths)])
        np.testing.assert_allclose(model.item_marginals(as_inputs([x])), marginals, atol=1e-5)
        assert model.set_params(decoding="viterbi").predict([x]) == [list(paths[chances.argmax()])]
        assert model.set_params(decoding="per-item").predict([x]) == [marginals.argmax(axis=1).tolist()]


def test_the_perceptrons_weights_are_the_mean_of_stored_snapshots():
    tables = [np.array([phi(x, path) for path in paths_of(len(x))]) for x in X]
    weights, snapshots = np.zeros(24 + len(SEEN)), []
    for iteration, staged in sx.AveragedPerceptron(order=2, random_state=7).fit_stages(X, Y, range(1, 7)):
        for number in np.random.default_rng([7, iteration]).permutation(len(X)):
            guess = tables[number][(tables[number] @ weights).round(9).argmax()]
            weights = weights + phi(X[number], Y[number]) - guess
            snapshots.append(weights)
        np.testing.assert_allclose(flat(staged), np.mean(snapshots, axis=0), atol=1e-5)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("options", [{}, {"class_weight": "balanced"}, {"kernel": "rbf", "kernel_rank": 5}])
def test_it_learns_a_rhythm_that_order_1_cannot_and_keeps_it_in_a_file(learner, options):
    y = [list("aabaabaabaab"[:length]) for length in range(4, 13)] * 3
    x = [np.random.default_rng(n).normal(0, 0.01, (len(each), 2)) for n, each in enumerate(y)]
    model, file = learner(order=2, **options).fit(x, y), io.BytesIO()
    assert model.predict(x) == y != learner(order=1, **options).fit(x, y).predict(x)
    sx.save_model(model, file)
    loaded = sx.load_model(io.BytesIO(file.getvalue()))
    assert loaded.predict(x) == y
    assert loaded.triple_features_.equals(model.triple_features_)


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_table_lists_the_triples_and_boundaries_decide_on_the_start(learner):
    model = learner(order=2).fit(X, Y)
    table = model.triple_features_
    assert None in table["earlier"].tolist() and table["weight"].is_monotonic_decreasing
    for earlier, previous, following, weight in table.itertuples(index=False):
        assert weight == model.triple_scores().scores(3 if earlier is None else earlier, previous, following)
    assert None not in model.set_params(boundaries=False).fit(X, Y).triple_features_["earlier"].tolist()
    assert model.set_params(order=1).fit(X, Y).triple_features_.empty


@pytest.mark.parametrize("learner", LEARNERS)
def test_it_trains_on_sequences_too_short_for_any_triple(learner):
    model = learner(order=2).fit([["ab"], ["cd"]] * 3, [["A"], ["B"]] * 3)
    restored = learner(order=2).set_state(model.get_state())
    assert restored.predict([["ab"], ["cd"]]) == [["A"], ["B"]]
    assert len(restored.predict([["ab", "cd", "ab"]])[0]) == 3


@pytest.mark.parametrize("learner", LEARNERS)
def test_constrained_decoding_takes_the_best_legal_path(learner):
    names = ["O", "B", "I"]
    model = learner(order=2, constrained=True).fit([np.eye(3)] * 2, [names] * 2)
    links, triples = model.link_scores() + model.link_penalties(), model.triple_scores()
    inputs = np.random.default_rng(3).normal(0, 9, (12, 4, 3))
    for x in inputs:
        scores = model.item_scores(as_inputs([x]))

        def total(path, scores=scores):
            linked = links[[3, *path[:-1], 4], [*path, path[-1]]].sum()
            return scores[range(4), path].sum() + linked + triples.scores(*np.transpose(along(path))).sum()

        found = [names.index(label) for label in model.predict([x])[0]]
        assert total(found) == pytest.approx(max(map(total, paths_of(4))))
    assert model.predict(inputs) != model.set_params(constrained=False).predict(inputs)


@pytest.mark.parametrize("name", ["triples", "triple_weights"])
def test_damaged_triples_are_refused(name):
    state = sx.CRF(order=2).fit(X, Y).get_state()
    with pytest.raises(ValueError, match="triples"):
        sx.CRF(order=2).set_state(state | {name: state[name][1:]})


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_memory_estimate_counts_the_triples(learner):
    data = sx.load("sample-tagging").take(range(30))
    model = learner(order=2).fit(data.X, data.y)
    needed = [learner(order=order).memory_needed(data.X, len(model.classes_)) for order in (1, 2)]
    assert needed[1] - needed[0] > learner.weight_copies * model.triple_scores().weights.nbytes


@pytest.mark.parametrize("learner", [sx.MEMM, sx.StructuredSVM, sx.M3N])
def test_other_learners_name_those_that_have_order_2(learner):
    with pytest.raises(InputError, match="For order 2, use the CRF"):
        learner(order=2).fit(X, Y)


def test_experiments_take_order_2_where_it_exists():
    assert [family(name).checked("order", 2) for name in ("crf", "perceptron")] == [2, 2]
    with pytest.raises(InputError, match="For order 2, use the CRF"):
        family("memm").checked("order", 2)
