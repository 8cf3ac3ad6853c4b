"""The margin solvers against enumeration, a QP solver, scikit-learn and the published optima."""

from functools import cache
from itertools import islice, pairwise, product

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

import seqexplore as sx
from seqexplore.core.cancellation import cancellable
from seqexplore.core.errors import Cancelled
from seqexplore.data.conversion import as_inputs
from seqexplore.features.encoder import encode
from seqexplore.features.template import Template
from seqexplore.learners.solvers.margin.cutting_planes import CuttingPlaneSolver
from seqexplore.learners.solvers.margin.factored_smo import FactoredSolver
from seqexplore.learners.solvers.margin.passes import Anchored, passes
from seqexplore.learners.solvers.margin.problem import Problem
from seqexplore.learners.solvers.margin.simplex import SimplexSolver
from seqexplore.learners.solvers.weighting import by_item
from seqexplore.learners.solvers.weights import Switches

K = 3
STRUCTURED = [sx.StructuredSVM, sx.M3N]
LEARNERS = [sx.MulticlassSVM, *STRUCTURED]
ALL_LINKS, NO_LINKS = Switches(True, True), Switches(False, False)


def tiny(lengths=(4, 1, 3, 2, 4, 3), density=1.0):
    """Labels 0, 1, 2 are first seen in that order. A low density makes the rows sparse."""
    rng = np.random.default_rng(0)
    labels = np.r_[np.arange(K), rng.integers(K, size=sum(lengths) - K)]
    numbers = rng.normal(size=(len(labels), 4)) + np.eye(4)[labels]
    numbers *= rng.random(numbers.shape) < density
    cuts = np.cumsum(lengths)[:-1]
    return np.split(numbers, cuts), [part.tolist() for part in np.split(labels, cuts)]


def phi(x, path, switches):
    """The feature map, in the layout of the weights, with a constant feature."""
    items, links = np.zeros((x.shape[1] + 1, K)), np.zeros((K + 2, K))
    for row, label in zip(x, path, strict=True):
        items[:, label] += [*row, 1]
    for before, label in pairwise(path):
        links[before, label] += switches.transitions
    links[K, path[0]] += switches.boundaries
    links[K + 1, path[-1]] += switches.boundaries
    return np.vstack([items, links]).ravel()


def constraints(x, truth, switches):
    """Every path, its Δ, and its φ(path) − φ(truth)."""
    paths = np.array(list(product(range(K), repeat=len(truth))))
    differences = np.array([phi(x, path, switches) - phi(x, truth, switches) for path in paths])
    return paths, (paths != truth).sum(axis=1), differences


def primal(w, X, y, C, switches):
    tables = (constraints(x, truth, switches) for x, truth in zip(X, y, strict=True))
    return w @ w / 2 + C * sum((losses + differences @ w).max() for _, losses, differences in tables)


@cache
def optimum(C, switches, density):
    cvxpy = pytest.importorskip("cvxpy")
    tables = [constraints(*pair, switches) for pair in zip(*tiny(density=density), strict=True)]
    w, slack = cvxpy.Variable(tables[0][2].shape[1]), cvxpy.Variable(len(tables))
    margins = [slack[i] >= losses + differences @ w for i, (_, losses, differences) in enumerate(tables)]
    objective = cvxpy.Minimize(cvxpy.sum_squares(w) / 2 + C * cvxpy.sum(slack))
    return cvxpy.Problem(objective, margins).solve(solver=cvxpy.CLARABEL)


def problem_of(X, y, C, switches=ALL_LINKS):
    items = encode(as_inputs(X), Template())[1]
    return Problem(*by_item(items, np.concatenate(y).astype(np.int32), None), K, C, switches)


def flat(weights):
    assert not weights[:, K:].any()
    return weights[:, :K].astype(float).ravel()


@pytest.mark.parametrize(("C", "density"), [(0.05, 1.0), (1.0, 1.0), (1.0, 0.3), (10.0, 1.0)])
@pytest.mark.parametrize(
    ("model", "switches"),
    [
        (sx.MulticlassSVM(), NO_LINKS),
        *(
            (learner(order=int(transitions), boundaries=boundaries), Switches(transitions, boundaries))
            for learner, transitions, boundaries in product(STRUCTURED, (True, False), (True, False))
        ),
    ],
)
def test_every_pass_brackets_the_enumerated_optimum_and_the_last_meets_it(model, switches, C, density):
    X, y = tiny(density=density)
    best = optimum(C, switches, density)
    model = clone(model).set_params(C=C, tolerance=1e-4).fit(X, y)
    duals, objectives = (np.array([row[key] for row in model.history_]) for key in ("dual", "objective"))
    assert (duals <= best * (1 + 1e-5)).all() and (objectives >= best * (1 - 1e-5)).all()
    assert (np.diff(duals) >= -1e-5 * best).all()
    assert model.converged_ and model.objective_ == pytest.approx(best, rel=1.1e-4)
    assert model.duality_gap_ == pytest.approx(max(1 - duals[-1] / objectives[-1], 0))
    w = np.zeros(len(phi(X[0], y[0], switches)))
    w[: len(model.weights_) * K] = flat(model.weights_)
    assert primal(w, X, y, C, switches) == pytest.approx(model.objective_, rel=1e-5)


@pytest.mark.parametrize("learner", STRUCTURED)
def test_sequences_of_one_item_give_the_multiclass_svm(learner):
    X, y = tiny(lengths=[1] * 40)
    plain = sx.MulticlassSVM(0.5, tolerance=1e-6).fit(X, y)
    chain = learner(0.5, tolerance=1e-6, boundaries=False).fit(X, y)
    assert chain.objective_ == pytest.approx(plain.objective_, rel=1e-5)
    np.testing.assert_allclose(chain.feature_weights()[1], plain.feature_weights()[1], atol=0.01)
    assert not chain.link_scores().any()


def test_multiclass_weights_are_liblinears():
    X, y = tiny(lengths=[5] * 30)
    peer = LinearSVC(C=0.3, multi_class="crammer_singer", fit_intercept=False, tol=1e-8, random_state=0)
    peer.fit(np.concatenate(X), np.concatenate(y))
    model = sx.MulticlassSVM(0.3, bias=False, tolerance=1e-6).fit(X, y)
    np.testing.assert_allclose(model.feature_weights()[1], peer.coef_.T, atol=0.005)


def test_a_block_step_leaves_its_item_optimal():
    X, y = tiny()
    solver = SimplexSolver(problem_of(X, y, 0.7, NO_LINKS))
    rows, wrong = solver.problem.items.matrix().toarray(), 1 - np.eye(K)[solver.problem.labels]
    for item in np.random.default_rng(0).integers(len(rows), size=60):
        solver.visit(np.array([item]))
        weights, alpha = solver.weights[:, :K], solver.alphas[item]
        violations = wrong[item] + rows[item] @ weights
        assert alpha.min() >= 0 and alpha.sum() == pytest.approx(1)
        np.testing.assert_allclose(violations[alpha > 0], violations.max(), atol=1e-5)
        np.testing.assert_allclose(weights, 0.7 * rows.T @ (1 - wrong - solver.alphas), atol=1e-5)


@pytest.mark.parametrize("density", [1.0, 0.3])
def test_working_sets_explain_the_weights(density):
    X, y = tiny(density=density)
    solver = CuttingPlaneSolver(problem_of(X, y, 2.0))
    for _ in islice(passes(solver, [0], plain_passes=8), 8):
        sets, rebuilt = solver.sets, 0
        for i, (x, truth) in enumerate(zip(X, y, strict=True)):
            size, room = sets.sizes[i], sets.slots[i + 1] - sets.slots[i]
            paths = sets.paths[sets.path_starts[i] :][: size * len(x)].reshape(size, -1)
            gram = sets.grams[sets.gram_starts[i] :][: room * room].reshape(room, room)
            alphas = sets.alphas[sets.slots[i] :][:size]
            planes = np.array([phi(x, path, ALL_LINKS) - phi(x, truth, ALL_LINKS) for path in paths])
            assert size <= room and len(np.unique(paths, axis=0)) == size
            assert alphas.min() >= 0 and alphas.sum() == pytest.approx(1)
            np.testing.assert_allclose(gram[:size, :size], planes @ planes.T, atol=1e-4)
            rebuilt -= 2.0 * alphas @ planes
        np.testing.assert_allclose(flat(solver.weights), rebuilt, atol=1e-5)
    assert solver.sets.sizes.max() > 3


@pytest.mark.parametrize("pull", [0.0, 3.0])
def test_with_or_without_momentum_the_bounds_are_those_of_the_true_problem(pull):
    X, y = tiny()
    solver = SimplexSolver(problem_of(X, y, 0.7, NO_LINKS))
    rows, truth = solver.problem.items.matrix().toarray(), np.eye(K)[solver.problem.labels]
    anchored, rng = Anchored(solver), np.random.default_rng(0)
    for now in (3.0, 3.0, 3.0, pull, pull):
        anchored.move_anchor(now)
        solver.sweep(rng, starts_pass=True)
        of_alphas = 0.7 * rows.T @ (truth - solver.alphas)
        dual = 0.7 * np.sum(solver.alphas * (1 - truth)) - np.sum(of_alphas**2) / 2
        w = np.append(flat(solver.weights), np.zeros((K + 2) * K))
        assert anchored.primal_and_dual() == pytest.approx((primal(w, X, y, 0.7, NO_LINKS), dual), abs=1e-4)
    assert np.allclose(solver.weights[:, :K], of_alphas, atol=1e-5) == (not pull)


@pytest.mark.parametrize("learner", LEARNERS)
def test_momentum_saves_passes_but_leaves_the_first_ten_of_m3n_plain(learner, monkeypatch):
    X, y = tiny(lengths=[5] * 20)
    quick = learner(10).fit(X, y)
    monkeypatch.setattr(learner, "plain_passes", 1000)
    plain = learner(10).fit(X, y)
    assert len(quick.history_) < 0.6 * len(plain.history_)
    assert (quick.history_[:10] == plain.history_[:10]) == (learner is sx.M3N)


def test_a_run_that_momentum_stalls_converges_without_it(monkeypatch):
    monkeypatch.setattr("seqexplore.learners.solvers.margin.passes._PULL", 1e4)
    model = sx.MulticlassSVM(1.0, max_passes=60).fit(*tiny())
    assert model.objective_ == pytest.approx(optimum(1.0, NO_LINKS, 1.0), rel=0.0101)


def edge_marginals(solver):
    """(items, K + 1, K), in full."""
    mu = solver.marginals
    edges = np.zeros((len(mu.ends), K + 1, K))
    for item, (start, end) in enumerate(zip(mu.starts, mu.ends, strict=False)):
        edges[item, mu.sources[start:end], mu.targets[start:end]] = mu.masses[start:end]
    return edges


def smo_steps(X, y, C, count):
    """Yield the solver and the sequence that it is about to take a step on."""
    solver = FactoredSolver(problem_of(X, y, C))
    for sequence in np.random.default_rng(1).integers(len(X), size=count):
        yield solver, sequence
        solver.marginals = solver.marginals.with_room(1)
        solver.visit(np.array([sequence]))


@pytest.mark.parametrize("density", [1.0, 0.3])
def test_after_each_smo_step_the_marginals_agree_give_the_weights_and_raise_the_dual(density):
    X, y = tiny(lengths=(9, 1, 3, 2, 6), density=density)
    duals = []
    for solver, _ in smo_steps(X, y, 0.5, 120):
        rebuilt, offsets = 0, solver.problem.items.offsets
        for x, truth, edges in zip(X, y, np.split(edge_marginals(solver), offsets[1:-1]), strict=True):
            nodes = edges.sum(axis=1)
            assert edges.min() >= 0 and edges[0, K].sum() == pytest.approx(1) and not edges[1:, K].any()
            np.testing.assert_allclose(edges[1:, :K].sum(axis=2), nodes[:-1], atol=1e-10)
            expected = np.vstack([x.T @ nodes, nodes.sum(axis=0), edges.sum(axis=0), nodes[-1]])
            rebuilt += 0.5 * (phi(x, truth, ALL_LINKS) - expected.ravel())
        np.testing.assert_allclose(flat(solver.weights), rebuilt, atol=1e-5)
        duals.append(Anchored(solver).primal_and_dual()[1])
    assert duals[0] == 0 and duals[-1] > 1 and np.diff(duals).min() > -1e-5


def test_an_smo_step_is_the_one_that_enumeration_gives():
    X, y = tiny()
    predicted, checked = None, 0
    for solver, i in smo_steps(X, y, 0.5, 150):
        w = flat(solver.weights)
        if predicted is not None:
            np.testing.assert_allclose(w, predicted, atol=1e-5)
            predicted, checked = None, checked + 1
        paths, losses, differences = constraints(X[i], y[i], ALL_LINKS)
        edges, v = edge_marginals(solver)[solver.problem.items.offsets[i] :], losses + differences @ w
        caps = np.array([edges[range(len(path)), [K, *path[:-1]], path].min() for path in paths])
        highest, lowest = np.argsort(-v), np.argsort(np.where(caps > 0, v, np.inf))
        up, down = highest[0], lowest[0]
        clear = min(v[up] - v[highest[1]], abs(v[lowest[1]] - v[down])) > 1e-4
        differing = np.flatnonzero(paths[up] != paths[down])
        if clear and len(differing) == len(y[i]):
            direction = differences[up] - differences[down]
            delta = min(caps[down], (v[up] - v[down]) / (0.5 * direction @ direction))
            predicted = w - 0.5 * delta * direction
    assert checked >= 20


@pytest.mark.parametrize("learner", LEARNERS)
def test_items_without_features_move_all_their_mass(learner):
    """‖φ(y⁺) − φ(y⁻)‖ is zero, so nothing can be learnt and each item costs C."""
    switches = {} if learner is sx.MulticlassSVM else {"order": 0, "boundaries": False}
    model = learner(2.0, bias=False, **switches).fit([np.zeros((3, 2))], [list("aba")])
    assert model.history_ == [{"pass": 1, "objective": 6.0, "dual": 6.0, "gap": 0.0}]


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_fit_that_stops_short_says_so(learner):
    with pytest.warns(ConvergenceWarning, match="after 10 passes") as caught:
        model = learner(100, max_passes=10).fit(*tiny(lengths=[5] * 20))
    assert not model.converged_ and model.duality_gap_ > 0.01 and len(model.history_) == 10
    assert caught[0].filename == __file__


@pytest.mark.parametrize("learner", [*LEARNERS, sx.SEARN])
def test_watching_saving_and_refitting_change_nothing(learner):
    X, y = tiny(lengths=[5] * 20)
    model, seen = learner().fit(X, y), []
    watched = learner().fit(X, y, watch=lambda _, current: seen.append(current().predict(X)))
    restored = learner().set_state(model.get_state())
    assert watched.history_ == model.history_ and len(seen) == len(model.history_)
    assert seen[-1] == restored.predict(X) == model.predict(X)
    assert restored.duality_gap_ == model.duality_gap_
    assert learner(random_state=1).fit(X, y).objective_ != model.objective_
    with cancellable(lambda: True), pytest.raises(Cancelled):
        learner().fit(X, y)


@pytest.mark.parametrize("learner", [*LEARNERS, sx.SEARN])
def test_one_label_empty_sequences_and_unseen_words(learner):
    model = learner().fit([["the", "dog"], [], ["a"]], [["X", "X"], [], ["X"]])
    assert model.converged_ and model.predict([[], ["new", "dog"]]) == [[], ["X", "X"]]


@pytest.mark.parametrize("learner", [*LEARNERS, sx.SEARN])
def test_a_kernel_learns_what_no_line_can(learner):
    X = list(np.random.default_rng(0).normal(size=(60, 5, 2)))
    y = [(x[:, 0] * x[:, 1] > 0).tolist() for x in X]
    assert learner(C=1).fit(X[:40], y[:40]).score(X[40:], y[40:]) < 0.75
    assert learner(C=1, kernel="rbf").fit(X[:40], y[:40]).score(X[40:], y[40:]) > 0.85


@pytest.mark.parametrize("learner", STRUCTURED)
def test_one_long_sequence_converges(learner):
    X, y = tiny(lengths=[5000])
    model = learner(0.01).fit(X, y)
    assert model.converged_ and model.score(X, y) > 0.55


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("learner", LEARNERS)
def test_huge_features_keep_honest_bounds(learner):
    X, y = tiny()
    model = learner(max_passes=30).fit([1000 * x for x in X], y)
    assert 0 < model.history_[-1]["dual"] <= model.objective_ < np.inf
    assert model.converged_ == (model.duality_gap_ <= 0.01)


@pytest.fixture(scope="module")
def ocr_fold(real_data):
    corpus = sx.load("ocr")
    return corpus.take(np.flatnonzero(corpus.folds == 0))


@pytest.mark.parametrize("learner", STRUCTURED)
def test_the_structured_optimum_on_ocr(learner, ocr_fold):
    model = learner(0.1, boundaries=False, tolerance=0.002).fit(ocr_fold.X, ocr_fold.y)
    assert 189.08 <= model.history_[-1]["dual"] <= model.objective_ <= 190.44


def test_the_multiclass_optimum_on_ocr(ocr_fold):
    model = sx.MulticlassSVM(0.1, tolerance=1e-4).fit(ocr_fold.X, ocr_fold.y)
    assert model.history_[-1]["dual"] <= 248.871 and model.objective_ == pytest.approx(248.871, rel=2e-4)


@pytest.mark.parametrize("name", ["ocr", "pos", "nettalk", "protein", "digits"])
def test_each_converges_on_real_data_and_the_two_structured_solvers_agree(name, real_data):
    corpus = sx.load(name)
    corpus = corpus.take(
        np.random.default_rng(0).permutation(len(corpus))[: 20 if name == "protein" else 100]
    )
    models = [learner().fit(corpus.X, corpus.y) for learner in [*LEARNERS, sx.SEARN]]
    commonest = np.bincount(corpus.labels.codes).max() / corpus.X.n_items
    assert all(model.converged_ for model in models)
    # On proteins SEARN leans on the last label, and its own mistakes then run on.
    assert all(
        model.score(corpus.X, corpus.y) > commonest for model in models[: 3 if name == "protein" else 4]
    )
    assert models[1].objective_ == pytest.approx(models[2].objective_, rel=0.0101)
