"""The structured SVM by n-slack cutting planes (Tsochantaridis and others, 2005).

Each sequence has a working set of paths, with a distribution α over them. A visit adds the
loss-augmented Viterbi path if it is violated more than any in the set, then re-optimises α.
The set keeps the inner products of its ψ(y) = φ(x, y) − φ(x, truth), so that a step among its
paths touches no feature; the weights move once, at the end of the visit.
"""

from typing import NamedTuple

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled
from seqexplore.features.items import Items
from seqexplore.inference.viterbi import path_score, viterbi
from seqexplore.learners.solvers.margin.problem import SETTLED, Problem, chain_hinge_loss, score_with_loss
from seqexplore.learners.solvers.margin.working_sets import WorkingSets
from seqexplore.learners.solvers.weights import add_items, batches, move_path, score_items, zero_weights

_MOST_STEPS = 40  # in each visit


class _Scratch(NamedTuple):
    scores: Array
    lattice: Array
    path: Array
    plane: Array  # as large as the weights, and zero between uses
    violations: Array  # of the paths in one set, up to a constant
    products: Array  # the inner products of the newest path's ψ with each path's
    before: Array  # α at the start of the visit


class CuttingPlaneSolver:
    sweeps_per_pass = 5

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._lengths = np.diff(problem.items.offsets)
        n_rows = problem.items.n_features + problem.n_labels + 2
        self.weights, self._plane = (zero_weights(n_rows, problem.n_labels) for _ in range(2))
        self.sets = WorkingSets.of_truth(self._lengths, problem.labels)
        self._gaps = np.empty(len(self._lengths))  # each sequence's duality gap at its last Viterbi search

    def sweep(self, rng: np.random.Generator, starts_pass: bool) -> None:
        if starts_pass:
            self.sets = self.sets.with_room(self._lengths, self.sweeps_per_pass)
            self._gaps[:] = np.inf
        n_labels, longest = self.problem.n_labels, int(self._lengths.max())
        scores, lattice = (zero_weights(longest, n_labels) for _ in range(2))
        per_path = np.empty((3, np.diff(self.sets.slots).max()))
        scratch = _Scratch(scores, lattice, np.empty(longest, np.int32), self._plane, *per_path)
        order = rng.permutation(np.flatnonzero(self._gaps > SETTLED))
        for first, last in batches(self._lengths[order], n_labels, 3 * self.problem.items.row_size):
            _visit(self.problem, order[first:last], self.sets, self._gaps, self.weights, scratch)

    def expected_loss(self) -> float:
        counts = np.repeat(self.problem.counts[self.problem.items.offsets[:-1]], np.diff(self.sets.slots))
        return float(np.sum(counts * self.sets.alphas * self.sets.losses))

    def hinge_loss(self) -> float:
        return chain_hinge_loss(self.problem, self.weights)


@compiled(allocates=False)
def _visit(
    problem: Problem, order: Array, sets: WorkingSets, gaps: Array, weights: Array, scratch: _Scratch
) -> None:
    links, scores, violations = weights[problem.items.n_features :], scratch.scores, scratch.violations
    for sequence in order:
        start, end = problem.items.offsets[sequence], problem.items.offsets[sequence + 1]
        base, size = sets.slots[sequence], sets.sizes[sequence]
        score_with_loss(problem, start, end, weights, scores)
        _score_paths(sets, sequence, end - start, scores, links, violations)
        top, expected = violations[0], 0.0
        for j in range(size):
            top = max(top, violations[j])
            expected += sets.alphas[base + j] * violations[j]
        # Viterbi is costly. Run it only once the gap within the set is half of what it last found.
        if top - expected <= gaps[sequence] / 2:
            path = scratch.path[: end - start]
            viterbi(scores, links, scratch.lattice, path)
            found = path_score(scores, links, path)
            if found > top + SETTLED:
                top = violations[size] = found
                _add_plane(problem, sequence, sets, scratch)
            gaps[sequence] = top - expected
        if top - expected > SETTLED:
            _reoptimise(problem.C * problem.counts[start], sequence, sets, scratch)
            _move_weights(problem, sequence, sets, weights, scratch)
        for slot in range(base, base + size):
            sets.idle[slot] = 0 if sets.alphas[slot] > 0 else sets.idle[slot] + 1


@compiled
def _score_paths(
    sets: WorkingSets, sequence: int, length: int, scores: Array, links: Array, result: Array
) -> None:
    n_labels, at = np.uint64(len(links) - 2), np.uint64(sets.path_starts[sequence])
    for j in range(sets.sizes[sequence]):
        score, previous = 0.0, n_labels
        for t in range(np.uint64(length)):
            label = np.uint64(sets.paths[at + t])
            score += np.float64(scores[t, label]) + links[previous, label]
            previous = label
        result[j] = score + links[len(links) - 1, previous]
        at += np.uint64(length)


@compiled
def _add_plane(problem: Problem, sequence: int, sets: WorkingSets, scratch: _Scratch) -> None:
    """Put `scratch.path` in the set. Scoring the set with its ψ as weights gives its inner products."""
    items, plane, products = problem.items, scratch.plane, scratch.products
    start, end = items.offsets[sequence], items.offsets[sequence + 1]
    path, truth = scratch.path[: end - start], problem.labels[start:end]
    base, new, first = sets.slots[sequence], sets.sizes[sequence], sets.path_starts[sequence]
    room, gram = sets.slots[sequence + 1] - base, sets.gram_starts[sequence]
    sets.sizes[sequence] += 1
    for t in range(end - start):
        sets.paths[first + new * (end - start) + t] = path[t]
        sets.losses[base + new] += path[t] != truth[t]

    move_path(items, start, path, truth, 1.0, problem.switches, plane)
    score_items(items, start, end, plane, scratch.scores)
    _score_paths(sets, sequence, end - start, scratch.scores, plane[items.n_features :], products)
    for j in range(new + 1):
        sets.grams[gram + new * room + j] = sets.grams[gram + j * room + new] = products[j] - products[0]
    _erase(items, start, path, truth, plane)


@compiled
def _erase(items: Items, start: int, path: Array, truth: Array, plane: Array) -> None:
    """Zero what `move_path` wrote: moving back would leave rounding errors behind."""
    links, end = items.n_features, len(plane) - 1
    was = truly = end - 1 - links  # the label before, on each path: at first the start row
    for t in range(len(path)):
        up, down = np.uint64(path[t]), np.uint64(truth[t])
        plane[links + was, up] = plane[links + truly, down] = 0
        was, truly = path[t], truth[t]
        if up != down:
            for feature in range(items.dense.shape[1]):
                plane[feature, up] = plane[feature, down] = 0
            for entry in range(np.uint64(items.indptr[start + t]), np.uint64(items.indptr[start + t + 1])):
                row = np.uint64(items.indices[entry])
                plane[row, up] = plane[row, down] = 0
    plane[end, was] = plane[end, truly] = 0


@compiled
def _reoptimise(C: float, sequence: int, sets: WorkingSets, scratch: _Scratch) -> None:
    """Repeatedly move α to the most violated path, from whichever path makes the dual rise most."""
    base, size = sets.slots[sequence], sets.sizes[sequence]
    room = sets.slots[sequence + 1] - base
    alphas, violations = sets.alphas[base:], scratch.violations
    gram = sets.grams[sets.gram_starts[sequence] :]
    for j in range(size):
        scratch.before[j] = alphas[j]
    best_gain = 0.0
    for _ in range(_MOST_STEPS):
        up = 0
        for j in range(size):
            if violations[j] > violations[up]:
                up = j
        down, step, gain = 0, 0.0, 0.0
        for j in range(size):
            slope = violations[up] - violations[j]
            if alphas[j] > 0 and slope > 0:
                distance = np.float64(gram[up * room + up]) + gram[j * room + j] - 2 * gram[up * room + j]
                curvature = C * max(distance, 0.0)
                move = alphas[j] if slope >= alphas[j] * curvature else slope / curvature
                if move * (slope - move * curvature / 2) > gain:
                    down, step, gain = j, move, move * (slope - move * curvature / 2)
        alphas[up] += step
        alphas[down] -= step
        best_gain = max(best_gain, gain)
        if gain <= 0.01 * best_gain:
            return
        for j in range(size):
            violations[j] -= C * step * (gram[up * room + j] - gram[down * room + j])


@compiled
def _move_weights(
    problem: Problem, sequence: int, sets: WorkingSets, weights: Array, scratch: _Scratch
) -> None:
    """w −= C Σⱼ (the change in αⱼ) φ(x, yⱼ)."""
    start, end = problem.items.offsets[sequence], problem.items.offsets[sequence + 1]
    links, amounts, n_labels = weights[problem.items.n_features :], scratch.scores, problem.n_labels
    (transitions, boundaries), C = problem.switches, problem.C * problem.counts[start]
    for t in range(end - start):
        for label in range(amounts.shape[1]):
            amounts[t, label] = 0
    for j in range(sets.sizes[sequence]):
        amount = np.float32(C * (scratch.before[j] - sets.alphas[sets.slots[sequence] + j]))
        if amount == 0:
            continue
        first, previous = sets.path_starts[sequence] + j * (end - start), n_labels
        for t in range(end - start):
            label = sets.paths[first + t]
            amounts[t, label] += amount
            if transitions if t else boundaries:
                links[previous, label] += amount
            previous = label
        if boundaries:
            links[n_labels + 1, previous] += amount
    add_items(problem.items, start, end, amounts, weights)
