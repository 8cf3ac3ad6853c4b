"""The CRF and the MEMM against enumeration, finite differences and independent programs."""

from itertools import product

import numpy as np
import pytest
from scipy.special import log_softmax, logsumexp
from sklearn.linear_model import LogisticRegression

from seqexplore.core.jit.lanes import pad_labels
from seqexplore.data.conversion import as_inputs
from seqexplore.data.datasets import load
from seqexplore.features.encoder import encode
from seqexplore.features.template import Template
from seqexplore.inference.triples import Triples
from seqexplore.learners.linear.crf import CRF
from seqexplore.learners.linear.memm import MEMM
from seqexplore.learners.solvers.weights import Switches

RANDOM = np.random.default_rng(0)
X = [RANDOM.normal(size=(length, 2)) for length in (3, 1, 4, 2, 4, 3)]
Y = [[0, 1, 2], [1], [2, 2, 0, 1], [0, 1], [1, 2, 0, 0], [2, 0, 1]]


def log_probabilities(learner, weights, x):
    """log P(y | x) of every y, straight from the definition."""
    scores = np.c_[x, np.ones(len(x))] @ weights[:3]
    scores[-1] += weights[-1]
    paths = list(product(range(3), repeat=len(x)))
    steps = np.array([scores + weights[3:][[3, *path[:-1]]] for path in paths])
    steps = log_softmax(steps, axis=2) if learner is MEMM else steps
    totals = np.take_along_axis(steps, np.array(paths)[:, :, None], axis=2).sum(axis=(1, 2))
    return dict(zip(paths, totals - logsumexp(totals), strict=True))


def objective(learner, weights, sigma):
    likelihood = sum(log_probabilities(learner, weights, x)[tuple(y)] for x, y in zip(X, Y, strict=True))
    return np.sum(weights**2) / (2 * sigma**2) - likelihood


def problem_of(learner, links=True):
    items = encode(as_inputs(X), Template())[1]
    return learner.likelihood(items, np.concatenate(Y).astype(np.int32), 3, 2.0, Switches(links, links))


@pytest.mark.parametrize("learner", [CRF, MEMM])
def test_the_gradient_matches_finite_differences(learner):
    problem = problem_of(learner)
    weights = np.random.default_rng(1).normal(size=(8, 3))
    gradient = pad_labels(weights)
    assert problem.evaluate(pad_labels(weights), gradient) == pytest.approx(
        objective(learner, weights, 2), 1e-5
    )
    for place in np.ndindex(8, 3):
        nudge = np.zeros((8, 3))
        nudge[place] = 1e-5
        rise = objective(learner, weights + nudge, 2) - objective(learner, weights - nudge, 2)
        assert gradient[place] == pytest.approx(rise / 2e-5, abs=1e-4)
    assert not gradient[:, 3:].any()


@pytest.mark.parametrize(("learner", "n_trades"), [(CRF, 6), (MEMM, 3)])
def test_a_trade_changes_no_probability(learner, n_trades):
    trades, weights = problem_of(learner).trades(), np.random.default_rng(1).normal(size=(8, 3))
    assert len(trades.places) == n_trades and not len(problem_of(learner, links=False).trades().places)
    for places in trades.places:
        moved = pad_labels(weights)
        moved.flat[places] += 3 * trades.amounts
        assert log_probabilities(learner, moved[:, :3], X[0]) == pytest.approx(
            log_probabilities(learner, weights, X[0]), abs=1e-5
        )


def test_without_links_the_curvatures_are_the_second_derivatives():
    weights = np.vstack([np.random.default_rng(1).normal(size=(3, 3)), np.zeros((5, 3))])
    curvatures = problem_of(CRF, links=False).curvatures(pad_labels(weights))
    for place in np.ndindex(3, 3):
        nudge = np.zeros((8, 3))
        nudge[place] = 1e-3
        values = [objective(CRF, weights + step * nudge, np.inf) for step in (-1, 0, 1)]
        assert curvatures[place] == pytest.approx(np.diff(values, 2)[0] / 1e-6, rel=1e-4)


@pytest.mark.parametrize("learner", [CRF, MEMM])
def test_each_feature_s_weights_sum_to_0_long_before_the_optimum(learner):
    model = learner(sigma=10, max_passes=12, tolerance=0).fit(X, Y)
    weights = model.feature_weights()[1]
    assert np.abs(weights.sum(axis=1)).max() < 1e-5 < 0.1 < np.abs(weights).max()
    assert not model.weights_[:, len(model.classes_) :].any()


@pytest.mark.parametrize(("learner", "order"), [(CRF, 1), (CRF, 2), (MEMM, 1)])
def test_the_gradient_of_a_very_common_transition_keeps_its_digits(learner, order):
    """It is the small difference of two large counts, as for O after O in entities."""
    items = encode(as_inputs([np.zeros((10, 1))] * 1600), Template())[1]
    triples = Triples.of(np.zeros((1, 3), int), 0, 2) if order == 2 else None
    labels = np.zeros(items.n_items, np.int32)
    problem = learner.likelihood(items, labels, 2, 1e4, Switches(True, True), None, triples)
    weights, gradient = (pad_labels(np.zeros((6 + 2 * (order - 1), 2))) for _ in range(2))
    weights[1, 0] = 10  # the constant: each label is 0 with a probability just below 1
    problem.evaluate(weights, gradient)
    probability = 1 / (1 + np.exp(-10))
    assert gradient[2, 0] == pytest.approx(9 * 1600 * (probability ** (1 + (learner is CRF)) - 1), rel=0.03)


def test_the_preconditioner_is_symmetric_and_positive_definite():
    problem, random = problem_of(CRF), np.random.default_rng(1)
    guess = problem.preconditioner
    guess.trades = problem.trades()
    guess.adapt(problem.curvatures(pad_labels(random.normal(size=(8, 3)))))
    columns = [pad_labels(each.reshape(8, 3)) for each in np.eye(24)]
    for column in columns:
        guess.apply(column, 1.0)
    matrix, vector = np.array(columns)[:, :, :3].reshape(24, 24), random.normal(size=24)
    np.testing.assert_allclose(matrix, matrix.T, atol=1e-6)
    assert np.linalg.eigvalsh(matrix).min() > 0
    found = guess.quadratic(pad_labels(vector.reshape(8, 3)), columns[0])
    assert found == pytest.approx(vector @ matrix @ vector, rel=1e-5)


@pytest.mark.parametrize("learner", [CRF, MEMM])
def test_predictions_and_marginals_match_enumeration(learner):
    model = learner(sigma=3).fit(X, Y)
    weights = model.weights_[:, :3].astype(float)
    assert model.objective_ == pytest.approx(objective(learner, weights, 3), 1e-5)
    for x in np.random.default_rng(2).normal(size=(15, 4, 2)):
        chances = log_probabilities(learner, weights, x)
        marginals = sum(np.exp(each) * np.eye(3)[list(path)] for path, each in chances.items())
        found = [[item[label] for label in range(3)] for item in model.predict_marginals([x])[0]]
        np.testing.assert_allclose(found, marginals, atol=1e-5)
        assert model.set_params(decoding="viterbi").predict([x]) == [list(max(chances, key=chances.get))]
        assert model.set_params(decoding="per-item").predict([x]) == [marginals.argmax(axis=1).tolist()]


@pytest.mark.parametrize("learner", [CRF, MEMM])
def test_without_links_it_is_logistic_regression(learner):
    model = learner(sigma=2, order=0, boundaries=False, bias=False, tolerance=1e-7).fit(X, Y)
    peer = LogisticRegression(C=4, fit_intercept=False, tol=1e-9).fit(np.vstack(X), np.concatenate(Y))
    np.testing.assert_allclose(model.weights_[:2, :3], peer.coef_.T, atol=2e-3)
    assert not model.link_scores().any()


def crfsuite_optimum(model, data, folder):
    crfsuite = pytest.importorskip("pycrfsuite")
    rows = model.encoder_.transform(data.X).matrix().tolil().rows
    options = {"feature.possible_states": 1, "feature.possible_transitions": 1, "epsilon": 1e-6}
    peer = crfsuite.Trainer(params={"c1": model.l1, "c2": 1 / (2 * model.sigma**2), **options}, verbose=True)
    for start, labels in zip(data.X.offsets, data.y, strict=False):
        peer.append([list(map(str, row)) for row in rows[start : start + len(labels)]], labels)
    peer.train(str(folder / "model"))
    return peer.logparser.last_iteration["loss"]


@pytest.mark.parametrize("sigma", [0.3, 1, 5])
def test_the_crf_reaches_crfsuites_optimum_on_words(sigma, tmp_path):
    data = load("sample-tagging").take(range(25))
    model = CRF(sigma=sigma, boundaries=False).fit(data.X, data.y)
    assert model.objective_ == pytest.approx(crfsuite_optimum(model, data, tmp_path), rel=5e-4)


def test_the_crf_reaches_the_reference_optimum_on_ocr(real_data):
    ocr = load("ocr")
    fold = ocr.take(np.flatnonzero(ocr.folds == 0))
    model = CRF(sigma=1.0, boundaries=False).fit(fold.X, fold.y)
    assert model.converged_
    assert model.objective_ == pytest.approx(1740.619, rel=5e-4)


def test_features_of_very_different_sizes_still_reach_the_optimum():
    scaled = [x * [1000, 1] for x in X]
    model = CRF(order=0, boundaries=False, bias=False).fit(scaled, Y)
    rows, labels = np.vstack(scaled), np.concatenate(Y)
    peer = LogisticRegression(fit_intercept=False, solver="newton-cg", tol=1e-10).fit(rows, labels)
    best = np.sum(peer.coef_**2) / 2 - peer.predict_log_proba(rows)[np.arange(len(rows)), labels].sum()
    assert model.objective_ == pytest.approx(best, rel=5e-4)


def test_stopping_short_is_reported():
    model = CRF(max_passes=2).fit(X, Y)
    assert not model.converged_
    assert model.history_[0]["objective"] > model.history_[1]["objective"] == model.objective_


def test_the_memm_loses_the_label_bias_example_that_the_crf_wins():
    # Bottou's "rib" and "rob": the path is chosen at "r", and only the next letter tells which.
    words = [list("rib")] * 30 + [list("rob")] * 10
    labels = [["r1", "i", "b1"]] * 30 + [["r2", "o", "b2"]] * 10
    # Once in a while the middle letter is misspelt, so no state can refuse a letter outright.
    words += [list("rob")] * 3 + [list("rib")]
    labels += [["r1", "i", "b1"]] * 3 + [["r2", "o", "b2"]]
    crf, memm = (learner(sigma=3, input_context=0).fit(words, labels) for learner in (CRF, MEMM))
    assert crf.predict([list("rob")]) == [["r2", "o", "b2"]]
    assert memm.predict([list("rob")]) == [["r1", "i", "b1"]]


@pytest.mark.parametrize("l1", [0.1, 0.6])
@pytest.mark.parametrize("learner", [CRF, MEMM])
def test_l1_reaches_the_optimum_of_a_convex_solver(learner, l1):
    cvxpy = pytest.importorskip("cvxpy")
    w, loss = cvxpy.Variable((8, 3)), 0
    for x, y in zip(X, Y, strict=True):
        rows = np.c_[x, np.ones(len(x)), np.zeros((len(x), 5))]
        rows[-1, -1] = 1

        def given(path, rows=rows):
            return rows + np.eye(8)[[6, *(3 + label for label in path[:-1])]]

        loss -= cvxpy.sum(cvxpy.multiply(given(y) @ w, np.eye(3)[y]))
        if learner is MEMM:
            loss += cvxpy.sum(cvxpy.log_sum_exp(given(y) @ w, axis=1))
        else:
            phis = [
                (given(path).T @ np.eye(3)[list(path)]).ravel() for path in product(range(3), repeat=len(x))
            ]
            loss += cvxpy.log_sum_exp(np.array(phis) @ cvxpy.vec(w, "C"))
    penalty = cvxpy.sum_squares(w) / 18 + l1 * cvxpy.sum(cvxpy.abs(w))
    best = cvxpy.Problem(cvxpy.Minimize(loss + penalty)).solve(solver=cvxpy.CLARABEL)
    model = learner(sigma=3, l1=l1, tolerance=1e-7).fit(X, Y)
    assert model.objective_ == pytest.approx(best, rel=1e-5)
    assert np.array_equal(model.weights_[:, :3] != 0, np.abs(w.value) > 1e-4)


@pytest.mark.parametrize(("sigma", "l1"), [(3, 0.1), (1, 1), (100, 0.3)])
def test_l1_reaches_crfsuites_optimum_and_counts_the_weights_that_survive(sigma, l1, tmp_path):
    data = load("sample-tagging").take(range(25))
    model = CRF(sigma=sigma, l1=l1, boundaries=False).fit(data.X, data.y)
    assert model.objective_ == pytest.approx(crfsuite_optimum(model, data, tmp_path), rel=5e-4)
    features, transitions, last = model.state_features_, model.transition_features_, model.history_[-1]
    assert last["nonzero_weights"] == len(features) + len(transitions) == np.count_nonzero(model.weights_)
    n_labels = len(model.classes_)
    assert (
        last["nonzero_share"] == last["nonzero_weights"] / (n_labels * (model.n_features_ + n_labels)) < 0.2
    )


def test_the_tables_of_weights_name_each_weight():
    model = CRF().fit(X, Y)
    names, weights = model.feature_weights()
    assert model.state_features_["weight"].is_monotonic_decreasing
    for feature, label, weight in model.state_features_.itertuples(index=False):
        assert weights[names.index(feature), label] == weight
    table = model.transition_features_.pivot(index="previous", columns="next", values="weight")
    np.testing.assert_array_equal(table, model.link_scores()[:3])
    assert not hasattr(CRF(), "state_features_")
