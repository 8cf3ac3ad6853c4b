"""C4.5's pessimistic pruning, with subtree raising.

A raised subtree meets values that have no child in it. Each such value is a leaf, which is written
here as node -1 and is added to the tree afterwards.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numba import int64

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled
from seqexplore.learners.solvers.trees.forest import ATTRIBUTE, COUNT, FIRST, TEST, child_for
from seqexplore.learners.solvers.trees.rows import SMALL, WORK_PER_CALL, Deal, TrainingRows, deal

_SLACK = 0.1 + SMALL  # the smaller tree wins when it is estimated to be at most this much worse


class _Estimator(NamedTuple):
    confidence: float
    z: float
    by_label: Array  # zero between calls


@compiled(exact=True)
def estimated_errors(weight: float, errors: float, confidence: float, z: float) -> float:
    """The upper confidence limit on the errors of a leaf, where z = Φ⁻¹(1 - confidence)."""
    if confidence > 0.5:
        return errors
    counted = max(errors, 1.0)
    limit = max(weight, counted)
    if counted + 0.5 < weight:
        f = (counted + 0.5) / weight
        spread = math.sqrt(f * (1 - f) / weight + z * z / (4 * weight * weight))
        limit = weight * (f + z * z / (2 * weight) + z * spread) / (1 + z * z / weight)
    if errors >= 1:
        return limit
    faultless = weight * (1 - confidence ** (1 / weight))
    return faultless + errors * (limit - faultless)


@compiled(exact=True)
def _as_leaf(sample: TrainingRows, estimator: _Estimator, start: int, end: int) -> float:
    total, most = 0.0, 0.0
    for place in range(start, end):
        row = sample.rows[place]
        estimator.by_label[sample.labels[row]] += sample.weights[row]
        total += sample.weights[row]
    for place in range(start, end):
        label = sample.labels[sample.rows[place]]
        most = max(most, estimator.by_label[label])
        estimator.by_label[label] = 0.0
    return estimated_errors(total, max(total - most, 0.0), estimator.confidence, estimator.z)


@compiled
def _push(stack: Array, top: int, node: int, start: int, end: int, parent: int) -> int:
    stack[top, 0], stack[top, 1], stack[top, 2], stack[top, 3] = node, start, end, parent
    return top + 1


@compiled(exact=True)
def _push_children(
    sample: TrainingRows, work: Deal, nodes: Array, stack: Array, frame: int, top: int
) -> tuple[int, int]:
    """Deal out the rows of a frame and push its children. Returns the new top and the heaviest child."""
    node, start, end = stack[frame, 0], stack[frame, 1], stack[frame, 2]
    heaviest, most = -1, 0.0
    for group in range(
        deal(sample, work, int64(nodes[node, ATTRIBUTE]), int64(nodes[node, TEST]), start, end)
    ):
        child, weight = child_for(nodes, node, work.values[group]), 0.0
        for place in range(start, work.ends[group]):
            weight += sample.weights[sample.rows[place]]
        if weight > most - SMALL:  # the last on ties, as in J48
            heaviest, most = child, weight
        top = _push(stack, top, child, start, work.ends[group], node)
        start = work.ends[group]
    return top, heaviest


@compiled(exact=True)
def _as_branch(
    sample: TrainingRows, work: Deal, estimator: _Estimator, nodes: Array, stack: Array, bottom: int
) -> tuple[float, int]:
    """The estimated errors of the frame at `bottom`, its subtree unchanged; and the rows that were read."""
    estimate, top, read = 0.0, bottom + 1, 0
    while top > bottom:
        top -= 1
        node, start, end = stack[top, 0], stack[top, 1], stack[top, 2]
        read += end - start
        if node < 0 or nodes[node, COUNT] == 0:
            estimate += _as_leaf(sample, estimator, start, end)
        else:
            top, _ = _push_children(sample, work, nodes, stack, top, top)
    return estimate, read


@compiled(exact=True, allocates=False)
def _prune_some(
    sample: TrainingRows,
    work: Deal,
    estimator: _Estimator,
    nodes: Array,
    notes: Array,
    stack: Array,
    top: int,
) -> int:
    """Go on with the walk from the leaves up, and return the height of the stack.

    A frame, or row of the stack, holds a node, the start and end of its rows, and its parent.
    `notes[node]` holds whether its children have been pushed, their estimated errors and the heaviest one.
    """
    read = 0
    while top and read < WORK_PER_CALL:
        node, start, end, parent = stack[top - 1, 0], stack[top - 1, 1], stack[top - 1, 2], stack[top - 1, 3]
        read += end - start
        inner = node >= 0 and nodes[node, COUNT] > 0
        if inner and not notes[node, 0]:
            top, heaviest = _push_children(sample, work, nodes, stack, top - 1, top)
            notes[node, 0], notes[node, 1], notes[node, 2] = 1.0, 0.0, heaviest
            continue
        estimate = _as_leaf(sample, estimator, start, end)
        if inner:
            notes[node, 0], as_tree, heaviest = 0.0, notes[node, 1], int64(notes[node, 2])
            _push(stack, top, heaviest, start, end, node)
            as_branch, also_read = _as_branch(sample, work, estimator, nodes, stack, top)
            read += also_read
            if estimate <= min(as_tree, as_branch) + _SLACK:
                nodes[node, COUNT] = 0
            elif as_branch <= as_tree + _SLACK:
                for column in (ATTRIBUTE, TEST, FIRST, COUNT):
                    nodes[node, column] = nodes[heaviest, column]
                continue  # the raised subtree stays on the stack, to be pruned again
            else:
                estimate = as_tree
        notes[parent, 1] += estimate
        top -= 1
    return top


def pruned(sample: TrainingRows, work: Deal, grown: Array, n_labels: int, confidence: float) -> Array:
    """A copy of the nodes in which only tests and children are changed."""
    nodes = grown.copy()
    z = NormalDist().inv_cdf(1 - confidence) if confidence <= 0.5 else 0.0
    estimator = _Estimator(float(confidence), z, np.zeros(n_labels))
    notes = np.zeros((len(nodes) + 1, 3))
    stack = np.empty((len(nodes) + 2 * len(sample.rows) + 2, 4), np.int64)
    stack[0], top = (0, 0, len(sample.rows), len(nodes)), 1
    while top := _prune_some(sample, work, estimator, nodes, notes, stack, top):
        checkpoint()
    return nodes
