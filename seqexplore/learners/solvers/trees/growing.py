"""Grows C4.5 trees over one set of windows, under any weights."""

from typing import NamedTuple

import numpy as np
from numba import int64

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled
from seqexplore.learners.solvers.trees.forest import (
    ATTRIBUTE,
    COUNT,
    END,
    FIRST,
    LABEL,
    N_COLUMNS,
    START,
    TEST,
    VALUE,
    Tree,
    child_for,
)
from seqexplore.learners.solvers.trees.pruning import pruned
from seqexplore.learners.solvers.trees.rows import (
    SMALL,
    WORK_PER_CALL,
    Deal,
    Levels,
    TrainingRows,
    add_and_list,
    add_children,
    find_twins,
    ranked,
)
from seqexplore.learners.solvers.trees.splits import Chooser, choose, gather
from seqexplore.learners.windows.classifier import Examples


@compiled(exact=True)
def _merge_twins(twins: Array, weights: Array, all_rows: Array) -> tuple[Array, Array]:
    """Equal windows go everywhere together, so the first takes the weight of all.

    Returns the new weights, and the rows that have any.
    """
    summed, rows, count = np.zeros(len(twins)), np.empty_like(all_rows), 0
    for row in range(len(twins)):
        summed[np.uint64(twins[row])] += weights[row]
    for row in all_rows:
        rows[np.uint64(count)] = row
        count += summed[row] > 0
    return summed, rows[:count]


@compiled(exact=True, allocates=False)
def _grow_some(
    sample: TrainingRows, work: Deal, chooser: Chooser, nodes: Array, errors: Array, node: int, n_nodes: int
) -> tuple[int, int]:
    """Split nodes in the order that they were made, for a while. Returns the new `node` and `n_nodes`."""
    read = 0
    while node < n_nodes and read < WORK_PER_CALL:
        start, end = int64(nodes[node, START]), int64(nodes[node, END])
        errors[node] = 0.0
        if sample.labels[sample.rows[start]] != sample.labels[sample.rows[end - 1]]:
            n_runs = gather(sample, chooser.node, start, end)
            total, most = 0.0, 0.0
            for run in range(n_runs):
                total += chooser.node.run_weights[run]
                most = max(most, chooser.node.run_weights[run])
            errors[node] = total - most
            if errors[node] > SMALL and total > 2 * chooser.min_leaf - SMALL:
                read += (end - start) * len(sample.reach)
                attribute = choose(sample.codes, sample.reach, chooser, n_runs, total)
                if attribute >= 0:
                    nodes[node, ATTRIBUTE], nodes[node, TEST] = attribute, chooser.merits[attribute, 2]
                    n_nodes = add_children(sample, work, nodes, node, n_nodes)
        node += 1
    return node, n_nodes


@compiled(exact=True)
def _collapse(nodes: Array, errors: Array) -> None:
    """Make a leaf of each subtree that does not lower the training errors. No test leads to its nodes."""
    for node in range(len(nodes) - 1, -1, -1):
        if nodes[node, COUNT]:
            below = 0.0
            for child in range(nodes[node, FIRST], nodes[node, FIRST] + nodes[node, COUNT]):
                below += errors[child]
            if below >= errors[node] - 1e-3:
                nodes[node, COUNT] = 0
            errors[node] = below


@compiled(allocates=False)
def _copy_pruned(sample: TrainingRows, work: Deal, source: Array, nodes: Array) -> int:
    """Send the rows down `source` again, making a node for each place that they reach."""
    node, n_nodes = 0, 1
    while node < n_nodes:
        origin = int64(nodes[node, LABEL])  # for now, LABEL holds the matching node of `source`
        if origin >= 0 and source[origin, COUNT]:
            nodes[node, ATTRIBUTE], nodes[node, TEST] = source[origin, ATTRIBUTE], source[origin, TEST]
            n_nodes = add_children(sample, work, nodes, node, n_nodes)
            for child in range(nodes[node, FIRST], n_nodes):
                nodes[child, LABEL] = child_for(source, origin, int64(nodes[child, VALUE]))
        node += 1
    return n_nodes


@compiled(exact=True, allocates=False)
def _count_labels(sample: TrainingRows, tree: Tree, by_label: Array) -> int:
    """Replace each node's stretch of rows by its shares of labels. Returns the number of shares.

    The last node comes first. So a node finds the entries of all its children ready, and side by side.
    """
    nodes, _, weights, labels, shares = tree
    n_shares = np.uint64(0)
    for node in range(len(nodes) - 1, -1, -1):
        first, child, count = n_shares, nodes[node, FIRST], nodes[node, COUNT]
        if count:
            for entry in range(np.uint64(nodes[child + count - 1, START]), np.uint64(nodes[child, END])):
                n_shares = add_and_list(by_label, labels, n_shares, np.uint32(labels[entry]), shares[entry])
        else:
            for place in range(np.uint64(nodes[node, START]), np.uint64(nodes[node, END])):
                label, weight = sample.labels[sample.rows[place]], sample.weights[sample.rows[place]]
                n_shares = add_and_list(by_label, labels, n_shares, np.uint32(label), weight)
        total = 0.0
        for entry in range(first, n_shares):
            shares[entry], by_label[np.uint32(labels[entry])] = by_label[np.uint32(labels[entry])], 0.0
            total += shares[entry]
        nodes[node, START], nodes[node, END], weights[node] = first, n_shares, total
    return int64(n_shares)


@compiled(exact=True, allocates=False)
def _choose_labels(tree: Tree) -> None:
    """Give each node its heaviest label, the lowest on ties, and turn the labels' weights into shares."""
    for node in range(len(tree.nodes)):
        best, most, total = -1, -1.0, tree.weights[node]
        for entry in range(np.uint64(tree.nodes[node, START]), np.uint64(tree.nodes[node, END])):
            label, weight = tree.share_labels[entry], tree.shares[entry]
            tree.shares[entry] = weight / total
            if weight > most + 1e-12 * total or (weight > most - 1e-12 * total and label < best):
                best, most = label, weight
        tree.nodes[node, LABEL] = best


@compiled(exact=True)
def _as_tree(sample: TrainingRows, levels: Levels, grown: Array, n_labels: int) -> Tree:
    """A copy of the nodes, with thresholds in place of ranks and labels in place of rows."""
    nodes, thresholds, room = grown.copy(), np.zeros(len(grown)), 1
    for node in range(len(nodes)):
        room += min(nodes[node, END] - nodes[node, START], n_labels)
        if (nodes[node, TEST] >= 0) & (nodes[node, COUNT] > 0):
            thresholds[node] = levels.values[levels.first[nodes[node, ATTRIBUTE]] + nodes[node, TEST]]
    weights, labels, shares = np.empty(len(nodes)), np.empty(room, np.int32), np.empty(room)
    used = _count_labels(sample, Tree(nodes, thresholds, weights, labels, shares), np.zeros(n_labels))
    tree = Tree(nodes, thresholds, weights, labels[:used].copy(), shares[:used].copy())
    _choose_labels(tree)
    return tree


class Grown(NamedTuple):
    sample: TrainingRows
    nodes: Array


class Grower:
    """Holds what the trees of an ensemble share: the ranked windows and the work space."""

    def __init__(self, examples: Examples, min_leaf: float) -> None:
        windows, labels, weights, self._n_labels = examples
        codes, self._levels = ranked(windows)
        by_label = np.argsort(labels.astype(np.uint16) if self._n_labels < 2**16 else labels, kind="stable")
        self._sample = TrainingRows(
            codes, windows.starts, windows.reach, labels, weights, by_label.astype(np.uint32)
        )
        self._twins = np.empty(windows.size, np.int64)
        find_twins(self._sample, np.full(2 << windows.size.bit_length(), -1), self._twins)
        self._chooser = Chooser.sized(self._sample, windows.arity, self._levels, self._n_labels, min_leaf)
        self._work = Deal.sized(windows.size, int(max(windows.arity.max(), 2)))

    def grow(self, weights: Array) -> Grown:
        summed, rows = _merge_twins(self._twins, weights, self._sample.rows)
        sample = self._sample._replace(weights=summed, rows=rows)
        nodes = _root_of(sample)
        errors = np.empty(len(nodes))
        node, n_nodes = 0, 1
        while node < n_nodes:
            checkpoint()
            node, n_nodes = _grow_some(sample, self._work, self._chooser, nodes, errors, node, n_nodes)
        _collapse(nodes[:n_nodes], errors)
        return Grown(sample, nodes[:n_nodes])

    def finish(self, grown: Grown, confidence: float | None = None) -> Tree:
        """The tree, pruned unless `confidence` is None. One grown tree can be finished many times."""
        sample, nodes = grown
        if confidence is not None:
            sample = sample._replace(rows=sample.rows.copy())
            source, nodes = pruned(sample, self._work, nodes, self._n_labels, confidence), _root_of(sample)
            nodes = nodes[: _copy_pruned(sample, self._work, source, nodes)]
        return _as_tree(sample, self._levels, nodes, self._n_labels)


def _root_of(sample: TrainingRows) -> Array:
    """Room for any tree over these rows, since every test has at least two outcomes among them."""
    nodes = np.empty((2 * len(sample.rows), N_COLUMNS), np.int32)
    nodes[0] = 0
    nodes[0, END] = len(sample.rows)
    return nodes
