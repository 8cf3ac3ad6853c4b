"""What turns L-BFGS into OWL-QN (Andrew and Gao, 2007), for an objective with an L1 penalty.

The penalty has a corner wherever a weight is 0, but is linear within an orthant, where no weight changes
its sign. So each step stays in one orthant, and a weight that would cross 0 stops there.

`penalties` has the factor of Σ |w| for each row of the weights.
"""

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled


def penalty(point: Array, penalties: Array) -> float:
    return float(np.einsum("ij->i", np.abs(point)).astype(np.float64) @ penalties)


@compiled
def pseudo_gradient(point: Array, gradient: Array, penalties: Array, result: Array) -> None:
    """The gradient with the penalty's. At a corner it is the slope of the side that falls, or 0."""
    zero = np.float32(0)
    for row in range(len(point)):
        factor = penalties[row]
        for label in range(point.shape[1]):
            right, left = gradient[row, label] + factor, gradient[row, label] - factor
            corner = min(right, zero) + max(left, zero)
            result[row, label] = right if point[row, label] > 0 else left if point[row, label] < 0 else corner


@compiled
def project(point: Array, previous: Array, steepest: Array) -> float:
    """Bring `point` back into the orthant of the step. Returns steepest · (point − previous)."""
    promised, zero = 0.0, np.float32(0)
    for row in range(len(point)):
        part = zero
        for label in range(point.shape[1]):
            before, now = previous[row, label], point[row, label]
            side = before if before != 0 else -steepest[row, label]
            now = now if ((now > 0) & (side > 0)) | ((now < 0) & (side < 0)) else zero
            point[row, label] = now
            part += steepest[row, label] * (now - before)
        promised += float(part)
    return promised
