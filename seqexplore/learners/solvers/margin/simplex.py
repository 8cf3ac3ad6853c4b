"""Crammer and Singer's multiclass SVM by exact block steps on its dual.

Each item owns a distribution α over the labels. With the others fixed, its best value is

    α ← the projection onto the simplex of α + v / (C‖x‖²)
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled
from seqexplore.core.jit.lanes import LANES, keep, largest, load, maximum, prefetch, splat, store
from seqexplore.features.items import Items
from seqexplore.learners.solvers.margin.problem import SETTLED, Problem
from seqexplore.learners.solvers.weights import Switches, add_item, score_item, zero_weights

NO_LINKS = Switches(transitions=False, boundaries=False)

_WORK_PER_CALL = 3e8  # multiply-adds between chances to cancel
_LABELS_PER_STEP = 8  # moving this many labels' weights together costs as much as moving one label's
_CACHED_WEIGHTS = 2**17  # up to this many weights stay in the processor's cache, and need no prefetch


class _Duals(NamedTuple):
    """A row for each item."""

    alphas: Array  # (items, K)
    supports: Array  # (items, 1 + K): how many labels have α > 0, and then those labels
    norms: Array  # ‖x‖²
    unsettled: Array  # whether the last visit could improve α


class _Scratch(NamedTuple):
    scores: Array  # (1, P): the item's scores, and then what each label's weights gain
    candidates: Array  # the labels whose α may change
    point: Array  # their coordinates before the projection


class SimplexSolver:
    sweeps_per_pass = 4

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        items, n_labels = problem.items, problem.n_labels
        self.weights = zero_weights(items.n_features, n_labels)
        self.alphas = np.zeros((items.n_items, n_labels))
        self.alphas[np.arange(items.n_items), problem.labels] = 1
        supports = np.zeros((items.n_items, 1 + n_labels), np.uint16)
        supports[:, 0], supports[:, 1] = 1, problem.labels
        self._duals = _Duals(self.alphas, supports, items.squared_norms(), np.ones(items.n_items, np.bool_))
        self._scratch = _Scratch(zero_weights(1, n_labels), np.empty(n_labels, np.uint64), np.empty(n_labels))

    def sweep(self, rng: np.random.Generator, starts_pass: bool) -> None:
        if starts_pass:
            self._duals.unsettled[:] = True
        self.visit(rng.permutation(np.flatnonzero(self._duals.unsettled)))

    def visit(self, order: Array) -> None:
        """One block step on each of these items in turn."""
        for first, last in self._runs(len(order)):
            _visit(self.problem, order[first:last], self._duals, self.weights, self._scratch)

    def expected_loss(self) -> float:
        wrong = 1 - self.alphas[np.arange(len(self.alphas)), self.problem.labels]
        return float(np.sum(self.problem.counts * wrong))

    def hinge_loss(self) -> float:
        runs, scores = self._runs(len(self.alphas)), self._scratch.scores
        return sum(_hinge_loss(self.problem, start, end, self.weights, scores) for start, end in runs)

    def _runs(self, n_items: int) -> Iterator[tuple[int, int]]:
        size = 1 + int(_WORK_PER_CALL / (self.weights.shape[1] * (self.problem.items.row_size + 20)))
        for first in range(0, n_items, size):
            checkpoint()
            yield first, min(first + size, n_items)


@compiled(allocates=False)
def _hinge_loss(problem: Problem, start: int, end: int, weights: Array, scores: Array) -> float:
    loss = 0.0
    for item in range(start, end):
        top = _score_with_loss(problem, item, weights, scores)
        loss += problem.counts[item] * (top - scores[0, problem.labels[item]])
    return loss


@compiled(inline=True)
def _score_with_loss(problem: Problem, item: int, weights: Array, scores: Array) -> float:
    """Write each label's violation v, less a constant, to `scores[0]`. Returns the largest."""
    score_item(problem.items, item, weights, scores, 0)
    scores[0, problem.labels[item]] -= np.float32(1)
    top = splat(scores[0, 0])
    for lane in range(0, problem.n_labels, LANES):
        top = maximum(top, keep(load(scores, 0, lane), problem.n_labels - lane, top))
    return largest(top)


@compiled(allocates=False)
def _visit(problem: Problem, order: Array, duals: _Duals, weights: Array, scratch: _Scratch) -> None:
    (alphas, supports, norms, unsettled), (scores, candidates, point) = duals, scratch
    for place in range(len(order)):
        _look_ahead(problem, order, place, duals, weights)
        item = order[place]
        top, lowest = _score_with_loss(problem, item, weights, scores), np.float32(np.inf)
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
        C = problem.C * problem.counts[item]
        rate = 1 / max(C * norms[item], 1e-30)
        for j in range(count):
            point[j] = alphas[item, candidates[j]] + (scores[0, candidates[j]] - top) * rate
        level = _simplex_level(point, count)

        # Set α, and keep only the candidates that moved. A list grows by counting, as branches are slow here.
        for lane in range(0, scores.shape[1], LANES):
            store(scores, 0, lane, splat(0.0))
        n_held = n_moved = 0
        for j in range(count):
            label, alpha = candidates[j], max(point[j] - level, 0.0)
            scores[0, label] = C * (alphas[item, label] - alpha)
            supports[item, 1 + n_held] = candidates[n_moved] = label
            n_held += alpha > 0
            n_moved += alpha != alphas[item, label]
            alphas[item, label] = alpha
        supports[item, 0] = n_held
        if n_moved * _LABELS_PER_STEP > weights.shape[1] or problem.items.dense.shape[1]:
            add_item(problem.items, item, scores, 0, weights)
        else:  # so few labels move that one at a time is quicker
            for j in range(n_moved):
                _add_to_label(problem.items, item, candidates[j], scores[0, candidates[j]], weights)


@compiled(inline=True)
def _add_to_label(items: Items, item: int, label: int, amount: float, weights: Array) -> None:
    for entry in range(np.uint64(items.indptr[item]), np.uint64(items.indptr[item + 1])):
        weights[np.uint64(items.indices[entry]), label] += items.values[entry] * amount


@compiled(inline=True)
def _look_ahead(problem: Problem, order: Array, place: int, duals: _Duals, weights: Array) -> None:
    """Ask the processor for the memory that the next three items will need.

    An item's place in `indptr` leads to its features, and those to their weights. So each of the three is
    fetched one visit before the next.
    """
    if place + 3 >= len(order):
        return
    items, item = problem.items, order[place + 3]
    prefetch(items.indptr, item)
    prefetch(problem.labels, item)
    prefetch(problem.counts, item)
    prefetch(duals.norms, item)
    prefetch(duals.supports, item * duals.supports.shape[1])
    item = order[place + 2]
    for entry in range(items.indptr[item], items.indptr[item + 1] + LANES - 1, LANES):
        prefetch(items.indices, entry)
        prefetch(items.values, entry)
    for held in range(1, 1 + duals.supports[item, 0]):
        prefetch(duals.alphas, item * duals.alphas.shape[1] + duals.supports[item, held])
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
