"""Crammer and Singer's multiclass SVM by exact block steps on its dual.

Each item owns a distribution α over the labels. With the others fixed, its best value is

    α ← the projection onto the simplex of α + v / (C‖x‖²)
"""

from collections.abc import Iterator

import numpy as np

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled
from seqexplore.core.jit.lanes import LANES, keep, largest, load, maximum, prefetch, splat, store
from seqexplore.features.items import Items
from seqexplore.learners.solvers.margin.problem import SETTLED, Problem, score_with_loss
from seqexplore.learners.solvers.weights import Switches, add_items, zero_weights

NO_LINKS = Switches(transitions=False, boundaries=False)

_REVISITS = 3  # further visits, in each pass, to the items that are not settled
_WORK_PER_CALL = 3e8  # multiply-adds between chances to cancel
_CACHED_WEIGHTS = 2**17  # up to this many weights stay in the processor's cache, and need no prefetch


class SimplexSolver:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        items = problem.items
        self.weights = zero_weights(items.n_features, problem.n_labels)
        self.alphas = np.zeros((items.n_items, problem.n_labels))
        self.alphas[np.arange(items.n_items), problem.labels] = 1
        # For each item: how many of its labels have α > 0, and then those labels.
        self._supports = np.zeros((items.n_items, 1 + problem.n_labels), np.uint16)
        self._supports[:, 0], self._supports[:, 1] = 1, problem.labels
        self._curvatures = problem.C * problem.counts * items.squared_norms()
        self._unsettled = np.ones(items.n_items, np.bool_)
        self._scores = zero_weights(1, problem.n_labels)

    def improve(self, rng: np.random.Generator) -> None:
        self.visit(rng.permutation(len(self.alphas)))
        for _ in range(_REVISITS):
            self.visit(rng.permutation(np.flatnonzero(self._unsettled)))

    def visit(self, order: Array) -> None:
        """One block step on each of these items in turn."""
        duals = (self.alphas, self._supports, self._curvatures, self._unsettled)
        scratch = (self._scores, np.empty(self.problem.n_labels, np.uint64), np.empty(self.problem.n_labels))
        for first, last in self._runs(len(order)):
            _visit(self.problem, order[first:last], duals, self.weights, scratch)

    def expected_loss(self) -> float:
        wrong = 1 - self.alphas[np.arange(len(self.alphas)), self.problem.labels]
        return float(np.sum(self.problem.counts * wrong))

    def hinge_loss(self) -> float:
        runs = self._runs(len(self.alphas))
        return sum(_hinge_loss(self.problem, start, end, self.weights, self._scores) for start, end in runs)

    def _runs(self, n_items: int) -> Iterator[tuple[int, int]]:
        size = 1 + int(_WORK_PER_CALL / (self.weights.shape[1] * (self.problem.items.row_size + 20)))
        for first in range(0, n_items, size):
            checkpoint()
            yield first, min(first + size, n_items)


@compiled(allocates=False)
def _hinge_loss(problem: Problem, start: int, end: int, weights: Array, scores: Array) -> float:
    loss = 0.0
    for item in range(start, end):
        score_with_loss(problem, item, item + 1, weights, scores)
        loss += problem.counts[item] * (_top(scores, problem.n_labels) - scores[0, problem.labels[item]])
    return loss


@compiled
def _top(scores: Array, n_labels: int) -> float:
    top = splat(scores[0, 0])
    for lane in range(0, n_labels, LANES):
        top = maximum(top, keep(load(scores, 0, lane), n_labels - lane, top))
    return largest(top)


@compiled(allocates=False)
def _visit(
    problem: Problem, order: Array, duals: tuple[Array, ...], weights: Array, scratch: tuple[Array, ...]
) -> None:
    (alphas, supports, curvatures, unsettled), (scores, candidates, point) = duals, scratch
    for place in range(len(order)):
        _look_ahead(problem.items, order, place, alphas, supports, weights)
        item = order[place]
        score_with_loss(problem, item, item + 1, weights, scores)
        top, lowest = _top(scores, problem.n_labels), np.float32(np.inf)
        for held in range(1, 1 + supports[item, 0]):
            lowest = min(lowest, scores[0, supports[item, held]])
        unsettled[item] = top - lowest > SETTLED
        if not unsettled[item]:
            continue
        # The candidates: a label that scores below every label with α > 0 cannot gain any α.
        count = 0
        for lane in range(0, problem.n_labels, LANES):
            if largest(load(scores, 0, lane)) >= lowest:
                for label in range(np.uint64(lane), np.uint64(min(lane + LANES, problem.n_labels))):
                    candidates[np.uint64(count)] = label
                    count += scores[0, label] >= lowest
        rate, C = 1 / max(curvatures[item], 1e-30), problem.C * problem.counts[item]
        for j in range(count):
            point[j] = alphas[item, candidates[j]] + (scores[0, candidates[j]] - top) * rate
        level = _simplex_level(point, count)
        for lane in range(0, scores.shape[1], LANES):
            store(scores, 0, lane, splat(0.0))
        n_held = 0
        for j in range(count):
            alpha = max(point[j] - level, 0.0)
            scores[0, candidates[j]] = C * (alphas[item, candidates[j]] - alpha)
            alphas[item, candidates[j]] = alpha
            supports[item, 1 + n_held] = candidates[j]
            n_held += alpha > 0
        supports[item, 0] = n_held
        if count * LANES > weights.shape[1] or problem.items.dense.shape[1]:
            add_items(problem.items, item, item + 1, scores, weights)
        else:  # so few labels move that one at a time is quicker
            for j in range(count):
                _add_to_label(problem.items, item, candidates[j], scores[0, candidates[j]], weights)


@compiled
def _add_to_label(items: Items, item: int, label: int, amount: float, weights: Array) -> None:
    for entry in range(np.uint64(items.indptr[item]), np.uint64(items.indptr[item + 1])):
        weights[np.uint64(items.indices[entry]), label] += items.values[entry] * amount


@compiled
def _look_ahead(
    items: Items, order: Array, place: int, alphas: Array, supports: Array, weights: Array
) -> None:
    """Ask the processor for the memory that the next three items will need.

    An item's place in `indptr` leads to its features, and those to their weights. So each of the three is
    fetched one visit before the next.
    """
    if place + 3 >= len(order):
        return
    prefetch(items.indptr, order[place + 3])
    prefetch(supports, order[place + 3] * supports.shape[1])
    item = order[place + 2]
    for entry in range(items.indptr[item], items.indptr[item + 1] + LANES - 1, LANES):
        prefetch(items.indices, entry)
        prefetch(items.values, entry)
    for held in range(1, 1 + supports[item, 0]):
        prefetch(alphas, item * alphas.shape[1] + supports[item, held])
    if weights.size > _CACHED_WEIGHTS:
        item = order[place + 1]
        for entry in range(items.indptr[item], items.indptr[item + 1]):
            for lane in range(0, weights.shape[1], LANES):
                prefetch(weights, items.indices[entry] * weights.shape[1] + lane)


@compiled(exact=True)
def _simplex_level(point: Array, size: int) -> float:
    """The θ for which max(point − θ, 0) sums to 1, and so is the projection onto the simplex.

    Michelot's method starts below θ, and solves for θ as if just the coordinates above the guess counted.
    That raises the guess without passing θ, until those coordinates stay the same.
    −1 is a low enough start, as the most violated label's coordinate is not negative.
    """
    level, above = -1.0, 0
    while True:
        total, count = 0.0, 0
        for j in range(size):
            total += point[j] if point[j] > level else 0.0
            count += point[j] > level
        if count == above:
            return level
        level, above = max(level, (total - 1) / count), count
