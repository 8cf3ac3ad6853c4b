"""The one problem that every margin solver works on.

    primal(w) = ½‖w‖² + C Σᵢ max_y vᵢ(y),    vᵢ(y) = Δ(yᵢ, y) − w·(φ(xᵢ, yᵢ) − φ(xᵢ, y))
    dual(α)   = C Σᵢ E_α Δ − ½‖w(α)‖²,       w(α) = C Σᵢ (φ(xᵢ, yᵢ) − E_α φ)

With class weights, each term of a sum over i is multiplied by its count: see `weighting.py`.

Any primal is above the optimum and any dual below it, so their gap bounds the distance to it.
"""

from typing import NamedTuple, Protocol

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled
from seqexplore.features.items import Items
from seqexplore.inference.viterbi import path_score, viterbi
from seqexplore.learners.solvers.weighting import hold_fixed
from seqexplore.learners.solvers.weights import Switches, batches, score_items, zero_weights

SETTLED = 1e-6  # a smaller difference between two violations is rounding error


class Problem(NamedTuple):
    """It begins with the fields of `Weighted`."""

    items: Items
    labels: Array
    counts: Array
    fixed: Array
    n_labels: int
    C: float
    switches: Switches


class Solver(Protocol):
    """Raises the dual, starting from w = 0."""

    problem: Problem
    weights: Array  # each step adds to them its change of w(α)
    sweeps_per_pass: int

    def sweep(self, rng: np.random.Generator, starts_pass: bool) -> None:
        """Visit the examples in random order: all of them to start a pass, and then those not settled."""

    def expected_loss(self) -> float:
        """Σᵢ E_α Δ."""

    def hinge_loss(self) -> float:
        """Σᵢ max_y vᵢ(y)."""


def chain_hinge_loss(problem: Problem, weights: Array) -> float:
    lengths = np.diff(problem.items.offsets)
    scores, lattice = (zero_weights(int(lengths.max()), problem.n_labels) for _ in range(2))
    path = np.empty(len(scores), np.int32)
    return sum(
        _chain_hinge_loss(problem, first, last, weights, (scores, lattice, path))
        for first, last in batches(lengths, problem.n_labels, problem.items.row_size)
    )


@compiled
def score_with_loss(problem: Problem, start: int, end: int, weights: Array, scores: Array) -> None:
    """Item scores under which a path scores vᵢ(y) plus a constant.

    The loss adds 1 to every wrong label. Taking 1 from the true label instead ranks the paths alike.
    """
    score_items(problem.items, start, end, weights, scores)
    for item in range(start, end):
        scores[item - start, problem.labels[item]] -= np.float32(1)
    hold_fixed(problem.fixed, problem.labels, start, end, scores)


@compiled(allocates=False)
def _chain_hinge_loss(
    problem: Problem, first: int, last: int, weights: Array, scratch: tuple[Array, Array, Array]
) -> float:
    scores, lattice, paths = scratch
    links, loss = weights[problem.items.n_features :], 0.0
    for sequence in range(first, last):
        start, end = problem.items.offsets[sequence], problem.items.offsets[sequence + 1]
        path = paths[: end - start]
        score_with_loss(problem, start, end, weights, scores)
        viterbi(scores, links, lattice, path)
        violation = path_score(scores, links, path) - path_score(scores, links, problem.labels[start:end])
        loss += problem.counts[start] * max(violation, 0)
    return loss
