"""Class weights against their stated objectives, written out naively, and against scikit-learn."""

from functools import cache
from itertools import groupby, product

import numpy as np
import pytest
from scipy.special import log_softmax, logsumexp
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

import seqexplore as sx
from seqexplore.core.errors import InputError
from seqexplore.core.jit.lanes import pad_labels
from seqexplore.data.conversion import as_inputs
from seqexplore.features.encoder import encode
from seqexplore.features.template import Template
from seqexplore.learners.registry import family
from seqexplore.learners.solvers.weights import Switches
from tests.learners.test_margin import ALL_LINKS, K, flat, phi, tiny

WEIGHTS = {0: 0.5, 1: 3.0, 2: 1.25}
X, Y = tiny()


def pieces():
    """For each run at or above each level: its count, and φ(path) − φ(truth) and Δ for every path in it."""
    levels = sorted(WEIGHTS.values())
    for (x, truth), (below, level) in product(
        zip(X, Y, strict=True), zip([0, *levels], levels, strict=False)
    ):
        for high, run in groupby(range(len(truth)), lambda t, y=truth, at=level: WEIGHTS[y[t]] >= at):
            if high:
                inside = set(run)
                paths = list(product(*(range(K) if t in inside else [y] for t, y in enumerate(truth))))
                differences = np.array([phi(x, path, ALL_LINKS) - phi(x, truth, ALL_LINKS) for path in paths])
                yield level - below, differences, (np.array(paths) != truth).sum(axis=1)


@cache
def margin_optimum():
    cvxpy = pytest.importorskip("cvxpy")
    w = cvxpy.Variable(len(phi(X[0], Y[0], ALL_LINKS)))
    hinges = sum(count * cvxpy.max(losses + differences @ w) for count, differences, losses in pieces())
    return cvxpy.Problem(cvxpy.Minimize(cvxpy.sum_squares(w) / 2 + 0.3 * hinges)).solve(solver="CLARABEL")


@pytest.mark.parametrize("learner", [sx.StructuredSVM, sx.M3N])
def test_the_structured_margins_meet_the_enumerated_optimum(learner):
    model = learner(0.3, class_weight=WEIGHTS, tolerance=1e-4).fit(X, Y)
    w = flat(model.weights_)
    hinges = sum(count * (losses + differences @ w).max() for count, differences, losses in pieces())
    assert model.objective_ == pytest.approx(w @ w / 2 + 0.3 * hinges, rel=1e-5)
    assert model.objective_ == pytest.approx(margin_optimum(), rel=1.1e-4)
    assert max(row["dual"] for row in model.history_) <= margin_optimum() * (1 + 1e-5)


def crf_loss(weights):
    return sum(count * logsumexp(differences @ weights.ravel()) for count, differences, _ in pieces())


def memm_loss(weights):
    loss = 0
    for x, truth in zip(X, Y, strict=True):
        scores = np.c_[x, np.ones(len(x))] @ weights[:5] + weights[5:][[K, *truth[:-1]]]
        scores[-1] += weights[-1]
        loss -= sum(WEIGHTS[y] * row[y] for y, row in zip(truth, log_softmax(scores, axis=1), strict=True))
    return loss


@pytest.mark.parametrize("size", [1, 40])  # the second needs logarithms
@pytest.mark.parametrize(("learner", "loss"), [(sx.CRF, crf_loss), (sx.MEMM, memm_loss)])
def test_the_likelihoods_match_enumeration_and_finite_differences(learner, loss, size):
    items, labels = encode(as_inputs(X), Template())[1], np.concatenate(Y).astype(np.int32)
    problem = learner.likelihood(items, labels, K, 1e4, Switches(True, True), np.array([*WEIGHTS.values()]))
    weights, nudge = np.random.default_rng(1).normal(size=(2, 10, K)) * [[[size]], [[1e-5]]]
    gradient = pad_labels(weights)
    assert problem.evaluate(pad_labels(weights), gradient) == pytest.approx(loss(weights), rel=1e-5)
    rise = loss(weights + nudge) - loss(weights - nudge)
    assert np.sum(gradient[:, :K] * nudge) == pytest.approx(rise / 2, rel=1e-3)


@pytest.mark.parametrize("class_weight", ["balanced", WEIGHTS, {1: 4}])
def test_without_links_the_weights_are_scikit_learn_s(class_weight):
    X, y = tiny(lengths=[5] * 12)
    rows, labels, alone = np.vstack(X), np.concatenate(y), {"order": 0, "boundaries": False}
    own, peer = {"class_weight": class_weight, "bias": False}, {"class_weight": class_weight, "tol": 1e-8}
    logistic = LogisticRegression(C=4, fit_intercept=False, **peer).fit(rows, labels)
    for learner in (sx.CRF, sx.MEMM):
        model = learner(2, tolerance=1e-7, **alone, **own).fit(X, y)
        np.testing.assert_allclose(model.feature_weights()[1], logistic.coef_.T, atol=0.005)
    svm = LinearSVC(C=0.3, multi_class="crammer_singer", fit_intercept=False, random_state=0, **peer)
    svm.fit(rows, labels)
    for learner, options in (
        (sx.MulticlassSVM, {}),
        (sx.StructuredSVM, alone),
        (sx.M3N, alone),
        (sx.SEARN, {"output_context": 0, "iterations": 1}),
    ):
        model = learner(C=0.3, tolerance=1e-5, **options, **own).fit(X, y)
        np.testing.assert_allclose(model.feature_weights()[1], svm.coef_.T, atol=0.01)


def test_the_perceptron_steps_by_the_count_of_each_piece():
    # From zero, both pieces answer with the first label, and only "b" is wrong: a step of 1, or of 4 more.
    x, truth = np.eye(2), [0, 1]
    model = sx.AveragedPerceptron(1, class_weight={1: 5}, bias=False, order=0, boundaries=False)
    steps = {abs(model.set_params(random_state=seed).fit([x], [truth]).weights_[1, 1]) for seed in range(8)}
    assert steps == {1, 4}


@pytest.mark.parametrize("classifier", [sx.NaiveBayes(), sx.C45(), LogisticRegression(tol=1e-8)])
def test_a_window_counts_an_item_as_if_it_were_repeated(classifier):
    letters, labels = list("aaaaabbbbcccab"), list("xxxxyxxxyxyyxx")
    X, y = [[each] for each in letters], [[each] for each in labels]
    rare = [place for place, label in enumerate(labels) if label == "y"] * 3
    weighted = sx.SlidingWindow(classifier, 0, class_weight={"y": 4}).fit(X, y)
    repeated = sx.SlidingWindow(classifier, 0).fit(X + [X[i] for i in rare], y + [y[i] for i in rare])
    ours, theirs = (
        each.rule_.probabilities(each.coder_.encode(as_inputs(X))) for each in (weighted, repeated)
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "run"),
    [
        *product(["multiclass-svm", "structured-svm", "m3n", "perceptron", "crf", "window-logistic"], [1, 4]),
        # In runs, these two learn to repeat the label before, with weights or without: see the docs.
        *product(["searn", "memm"], [1]),
    ],
)
def test_rare_labels_are_then_predicted(name, run):
    # One item in twelve is rare, alone or in runs, and its number is only a little larger than the others'.
    random = np.random.default_rng(0)
    labels = np.repeat(random.random((300, 12 // run)) < 1 / 12, run, axis=1).astype(int)
    X = list((random.normal(size=labels.shape) + labels / run**0.5)[:, :, None])

    def recalls(class_weight):
        model = family(name).build(class_weight=class_weight).fit(X[:200], labels[:200].tolist())
        right = np.array(model.predict(X[200:])) == labels[200:]
        return [right[labels[200:] == label].mean() for label in (0, 1)]

    plain, balanced = recalls(None), recalls("balanced")
    assert plain[1] < 0.15 and balanced[1] > 0.3
    assert np.mean(balanced) > np.mean(plain) + 0.03


def test_a_dict_of_weights_is_saved(tmp_path):
    sx.save_model(sx.CRF(class_weight=WEIGHTS).fit(X, Y), tmp_path / "model")
    assert sx.load_model(tmp_path / "model").class_weight == WEIGHTS


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (sx.CRF(class_weight={0: 0}), "class_weight for 0 is 0"),
        (sx.CRF(class_weight={0: "2"}), "must be a number"),
        (sx.CRF(class_weight={"0": 2}), "names '0'.*The labels are: 0, 1, 2"),
        (sx.M3N(class_weight="equal"), "None or 'balanced'"),
        (sx.SlidingWindow(KNeighborsClassifier(), class_weight="balanced"), "sample_weight"),
    ],
)
def test_bad_weights_are_refused(model, message):
    with pytest.raises(InputError, match=message):
        model.fit(X, Y)
