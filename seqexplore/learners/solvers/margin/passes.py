"""Runs any margin solver pass by pass, with momentum, and measures how far it is from the optimum.

A solver is slow when C is large: each step is short, and the next example undoes much of it. So it is given
an easier problem, in which the weights are also pulled towards an anchor z (the proximal point method):

    primal(w) + ½κ‖w − z‖²

To the solver that is the same problem with C / (1 + κ) for C, and the weights w = (w(α) + κz) / (1 + κ).
Before each sweep the anchor moves to w. This carries w on in the direction of its last move, like momentum.
Once w is at rest the pull vanishes, so the optimum is unchanged. The bounds are those of the true problem.
"""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import InputError
from seqexplore.core.jit.decorator import compiled
from seqexplore.core.jit.lanes import LANES, aligned_zeros, load, splat, store, total
from seqexplore.learners.solvers.margin.problem import Solver

_PULL = 3.0  # κ. More is quicker where the classes overlap, as in handwriting, but overshoots on text
_PATIENCE = 10  # passes without a better dual, after which the momentum is given up


class Bounds(NamedTuple):
    objective: float
    dual: float
    gap: float  # as a share of the objective


class Anchored:
    """A solver, and the anchor towards which its weights are pulled. At first there is no pull."""

    def __init__(self, solver: Solver) -> None:
        self._solver, self._C = solver, solver.problem.C
        self._anchor, self._pull = aligned_zeros(*solver.weights.shape), 0.0

    def move_anchor(self, pull: float) -> None:
        """Put the anchor at the weights, and pull this hard from now on. α stays, and so does w(α)."""
        solver = self._solver
        if self._pull or pull:
            _coast(solver.weights, self._anchor, self._pull / (1 + pull))
            solver.problem, self._pull = solver.problem._replace(C=self._C / (1 + pull)), pull

    def primal_and_dual(self) -> tuple[float, float]:
        of_weights, of_alphas = _squared_norms(self._solver.weights, self._anchor, self._pull)
        primal = of_weights / 2 + self._C * self._solver.hinge_loss()
        dual = self._C * self._solver.expected_loss() - of_alphas / 2
        if not np.isfinite(primal - dual):
            raise InputError("The features are too large for single precision. Scale them down to about 1.")
        return primal, dual


def passes(solver: Solver, seed: Sequence[Any], plain_passes: int = 0) -> Iterator[Bounds]:
    """Improve without end, and yield the bounds after each pass. The first `plain_passes` have no momentum.

    With momentum the dual can fall, so the bound is the best so far. Without it, no step lowers the dual and
    the solver is sure to converge, so that is what a stalled run falls back on.
    """
    anchored, best_dual, stalled = Anchored(solver), 0.0, 0
    for number in count(1):
        rng = np.random.default_rng([*seed, number])
        for sweep in range(solver.sweeps_per_pass):
            anchored.move_anchor(_PULL if number > plain_passes and stalled < _PATIENCE else 0.0)
            solver.sweep(rng, starts_pass=sweep == 0)
        primal, dual = anchored.primal_and_dual()
        if stalled < _PATIENCE:
            stalled = 0 if dual > best_dual else stalled + 1
        best_dual = max(best_dual, dual)
        yield Bounds(primal, best_dual, max(primal - best_dual, 0.0) / primal if primal else 0.0)


@compiled
def _coast(weights: Array, anchor: Array, share: float) -> None:
    """Move the anchor to the weights, and the weights on by this share of that move."""
    for row in range(len(weights)):
        for lane in range(0, weights.shape[1], LANES):
            now = load(weights, row, lane)
            store(weights, row, lane, now + splat(share) * (now - load(anchor, row, lane)))
            store(anchor, row, lane, now)


@compiled
def _squared_norms(weights: Array, anchor: Array, pull: float) -> tuple[float, float]:
    """‖w‖², and ‖w(α)‖² where w(α) = w + κ(w − z). The rows' sums are added in double precision."""
    of_weights = of_alphas = 0.0
    for row in range(len(weights)):
        plain, freed = splat(0.0), splat(0.0)
        for lane in range(0, weights.shape[1], LANES):
            now = load(weights, row, lane)
            unpulled = now + splat(pull) * (now - load(anchor, row, lane))
            plain += now * now
            freed += unpulled * unpulled
        of_weights += total(plain)
        of_alphas += total(freed)
    return of_weights, of_alphas
