"""Limited-memory BFGS (Nocedal's two-loop recursion) on single-precision matrices.

scipy's holds the GIL and keeps its history in double precision; this one does neither.
"""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled
from seqexplore.core.jit.lanes import LANES, aligned_zeros, load, splat, store, total
from seqexplore.learners.solvers import orthants
from seqexplore.learners.solvers.conditioning import Preconditioner

MEMORY = 4
_SUFFICIENT_DECREASE = 1e-4
_MOST_BACKTRACKS = 40


class _Pair(NamedTuple):
    step: Array
    change: Array  # in the gradient
    curvature: float  # step · change


def descend(
    evaluate: Callable[[Array, Array], float], guess: Preconditioner, point: Array, l1: Array | None = None
) -> Iterator[float]:
    """Move `point` downhill in place, yielding the value at the start and after each step.

    `evaluate(point, gradient)` gives the value of a positive convex function, and writes its gradient.
    `l1` adds that many times Σ |w| for each row, and the method is then OWL-QN: see `orthants.py`.
    `guess` may be adapted between steps.
    It ends when rounding hides any further decrease.
    """
    gradient, direction, previous = _zeros_like(point, 3)
    history: deque[_Pair] = deque()

    def value_here(gradient: Array) -> float:
        return evaluate(point, gradient) + (0.0 if l1 is None else orthants.penalty(point, l1))

    value = value_here(gradient)
    yield value
    pseudo = aligned_zeros(0 if l1 is None else len(point), point.shape[1])
    while True:
        if l1 is not None:
            orthants.pseudo_gradient(point, gradient, l1, pseudo)
        slope = _direction(guess, gradient if l1 is None else pseudo, history, direction, previous)
        if not slope < 0:
            return
        step, change = history.popleft()[:2] if len(history) == MEMORY else _zeros_like(point, 2)
        np.copyto(previous, point)
        size = min(1.0, value / -slope)  # a longer step would promise a value below 0
        for _ in range(_MOST_BACKTRACKS):
            _combine(point, previous, size, direction, direction)
            promised = size * slope if l1 is None else min(orthants.project(point, previous, pseudo), 0)
            reached = value_here(change)
            if reached < value + _SUFFICIENT_DECREASE * promised:
                break
            # Fit a parabola to the two values and the slope; go to its minimum, at 0.1 to 0.5 of the step.
            best = -slope * size / (2 * (reached - value - slope * size))
            size *= min(best, 0.5) if best > 0.1 else 0.1
        else:
            np.copyto(point, previous)
            return
        if l1 is None:
            np.multiply(direction, np.float32(size), out=step)
        else:
            np.subtract(point, previous, out=step)
        curvature = _combine(gradient, change, -1.0, gradient, step)
        gradient, change, value = change, gradient, reached
        if l1 is not None:
            change *= step != 0  # the weights that stay at 0 are no part of the curvature that matters
        if curvature > 0:
            history.append(_Pair(step, change, curvature))
        yield value


def _zeros_like(point: Array, count: int) -> list[Array]:
    return [aligned_zeros(*point.shape) for _ in range(count)]


def _direction(
    guess: Preconditioner, gradient: Array, history: deque[_Pair], direction: Array, spare: Array
) -> float:
    """Write −H · gradient to `direction`, and return the slope along it.

    This is the two-loop recursion, with H the estimate of the inverse Hessian. To read the memory only
    once, each update of the direction also takes the dot product, with a probe, that the next one needs.
    """
    probes = [gradient, *(pair.step for pair in history)]
    product = _combine(direction, gradient, -2.0, gradient, probes.pop())  # direction = −gradient
    shares = []
    for pair in reversed(history):
        checkpoint()
        shares.append(product / pair.curvature)
        product = _combine(direction, direction, -shares[-1], pair.change, probes.pop())
    scale = history[-1].curvature / guess.quadratic(history[-1].change, spare) if history else 1.0
    guess.apply(direction, scale)
    probes = [gradient, *(pair.change for pair in reversed(history))]
    product = _combine(direction, direction, 0.0, direction, probes.pop())  # only the dot product
    for pair in history:
        checkpoint()
        product = _combine(
            direction, direction, shares.pop() - product / pair.curvature, pair.step, probes.pop()
        )
    return product


@compiled
def _combine(result: Array, base: Array, factor: float, other: Array, probe: Array) -> float:
    """result = base + factor · other. Returns result · probe."""
    product = 0.0
    for row in range(len(result)):
        sums = splat(0.0)
        for lane in range(0, result.shape[1], LANES):
            combined = load(base, row, lane) + splat(factor) * load(other, row, lane)
            sums += combined * load(probe, row, lane)
            store(result, row, lane, combined)
        product += total(sums)
    return product
