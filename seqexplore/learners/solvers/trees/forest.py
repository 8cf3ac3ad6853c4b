"""Decision trees as flat arrays, and the rule that a vote among them makes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import int64

from seqexplore.core.arrays import Array, State, offsets_of
from seqexplore.core.jit.decorator import compiled
from seqexplore.features.windows import Windows
from seqexplore.learners.windows.classifier import Rule, damaged_state

# The columns of a node. Its COUNT children lie side by side from FIRST, in order of the VALUE that
# leads to each; a leaf has none. START:END are its entries in the tree's shares of labels.
ATTRIBUTE, TEST, FIRST, COUNT, VALUE, LABEL, START, END = range(8)
N_COLUMNS = 8
# A TEST of zero or more sends a number to child 0 if it is at most the threshold. The others:
BY_VALUE = -1  # a child for each value seen; any other value gets this node's own answer
EQUALS = -2  # child 1 if the code equals the threshold


class Tree(NamedTuple):
    nodes: Array  # (nodes, N_COLUMNS) int32; children come after their parent
    thresholds: Array  # (nodes,)
    weights: Array  # (nodes,) of the training windows that reach each
    share_labels: Array  # int32
    shares: Array


@compiled
def child_for(nodes: Array, node: int, value: int) -> int:
    """The child that a value leads to, or -1."""
    child, count = int64(nodes[node, FIRST]), int64(nodes[node, COUNT])
    if 0 <= value < count and nodes[child + value, VALUE] == value:
        return child + value
    while count > 1:
        half = count >> 1
        child += half * (nodes[np.uint64(child + half), VALUE] <= value)
        count -= half
    return child if nodes[child, VALUE] == value else -1


class _Router(NamedTuple):
    """For a test by value, `jumps[spans[node] + 1 + value]` is the child, or the node where there is none.

    A test with few children among many values would waste memory on jumps, so `child_for` searches it.
    """

    nodes: Array
    thresholds: Array
    spans: Array
    jumps: Array

    @classmethod
    def of(cls, nodes: Array, thresholds: Array) -> "_Router":
        inner = np.flatnonzero(nodes[:, COUNT])
        inner = inner[nodes[inner, TEST] == BY_VALUE]
        counts = nodes[inner, COUNT]
        needed = nodes[nodes[inner, FIRST] + counts - 1, VALUE].astype(np.int64) + 3
        sizes = np.zeros(len(nodes), np.int64)
        sizes[inner] = needed * (needed <= 128 + 8 * counts)
        spans = offsets_of(sizes)
        router = cls(nodes, thresholds, spans, np.empty(spans[-1], np.int32))
        _fill_jumps(nodes, spans, router.jumps)
        return router


@compiled
def _fill_jumps(nodes: Array, spans: Array, jumps: Array) -> None:
    for node in range(len(nodes)):
        if spans[node + 1] > spans[node]:
            for place in range(spans[node], spans[node + 1]):
                jumps[place] = node
            for child in range(nodes[node, FIRST], nodes[node, FIRST] + nodes[node, COUNT]):
                jumps[min(spans[node] + 1 + nodes[child, VALUE], spans[node + 1] - 1)] = child


@compiled(exact=True)
def _descend(
    cells: Array, starts: Array, reach: Array, router: _Router, reached: Array, moving: Array
) -> None:
    """Move `reached[t, i]` from the root of tree t to the node that answers for window i.

    All windows go down one level together, so that the processor can fetch many nodes at once.
    """
    nodes, thresholds, spans, jumps = router
    for tree in range(len(reached)):
        n_moving = len(starts) if nodes[reached[tree, 0], COUNT] else 0
        for window in range(n_moving):
            moving[window] = window
        while n_moving:
            n_moved, n_moving = n_moving, 0
            for place in range(n_moved):
                window = moving[place]
                node = reached[tree, window]
                value = cells[np.uint64(starts[window] + reach[np.uint32(nodes[node, ATTRIBUTE])])]
                if spans[node + 1] > spans[node]:
                    child = int64(jumps[np.uint64(min(spans[node] + 1 + int(value), spans[node + 1] - 1))])
                elif nodes[node, TEST] == BY_VALUE:
                    child = max(child_for(nodes, int64(node), int(value)), int64(node))
                elif nodes[node, TEST] == EQUALS:
                    child = nodes[node, FIRST] + (value == thresholds[node])
                else:
                    child = nodes[node, FIRST] + (value > thresholds[node])
                reached[tree, window], moving[np.uint64(n_moving)] = child, window
                n_moving += (child != node) & (nodes[np.uint64(child), COUNT] > 0)


@compiled(exact=True)
def _add_votes(
    reached: Array, nodes: Array, share_labels: Array, shares: Array, votes: Array, totals: Array
) -> None:
    for tree in range(reached.shape[0]):
        for window in range(reached.shape[1]):
            node = reached[tree, window]
            if len(votes):
                totals[window, nodes[node, LABEL]] += votes[tree]
            else:
                for entry in range(np.uint32(nodes[node, START]), np.uint32(nodes[node, END])):
                    totals[window, np.uint32(share_labels[entry])] += shares[entry]


@dataclass(frozen=True, eq=False)
class Forest(Rule):
    """With `votes`, each tree gives its vote to one label. Without, their probabilities are averaged."""

    trees: Tree  # all of them, end to end
    roots: Array
    votes: Array
    n_labels: int
    rounds: Sequence[dict[str, float]] = ()

    @classmethod
    def of(cls, trees: Sequence[Tree], n_labels: int, votes: Sequence[float] = ()) -> "Forest":
        joined = Tree(*(np.concatenate(arrays) for arrays in zip(*trees, strict=True)))
        roots = offsets_of(len(tree.nodes) for tree in trees)
        entries = offsets_of(len(tree.shares) for tree in trees)
        for number in range(1, len(trees)):
            nodes = joined.nodes[roots[number] : roots[number + 1]]
            nodes[:, FIRST] += roots[number]
            nodes[:, START] += entries[number]
            nodes[:, END] += entries[number]
        return cls(joined, roots[:-1], np.array(votes, np.float64), n_labels)

    @classmethod
    def restored(cls, state: Mapping[str, Array], arity: Array, n_labels: int) -> "Forest":
        types = [np.int32, np.float64, np.float64, np.int32, np.float64, np.int64, np.float64]
        try:
            names = [*Tree._fields, "roots", "votes"]
            *arrays, roots, votes = (
                np.array(state[n], t, order="C") for n, t in zip(names, types, strict=True)
            )
            forest = cls(Tree(*arrays), roots, votes, n_labels)
            if forest._is_sound(arity):
                return forest
        except (KeyError, IndexError, ValueError):
            pass
        raise damaged_state()

    def probabilities(self, windows: Windows) -> Array:
        totals = self._totals(windows)
        return totals / totals.sum(axis=1, keepdims=True)

    def state(self) -> State:
        return {**self.trees._asdict(), "roots": self.roots, "votes": self.votes}

    def _decide(self, windows: Windows) -> Array:
        if len(self.roots) == 1:
            return self.trees.nodes[self._reached(windows)[0], LABEL]
        return self._totals(windows).argmax(axis=1)

    @cached_property
    def _router(self) -> _Router:
        return _Router.of(self.trees.nodes, self.trees.thresholds)

    def _reached(self, windows: Windows) -> Array:
        reached = np.empty((len(self.roots), windows.size), np.uint32)
        reached[:] = self.roots[:, None]
        moving = np.empty(windows.size, np.uint32)
        if windows.size:
            _descend(windows.cells, windows.starts, windows.reach, self._router, reached, moving)
        return reached

    def _totals(self, windows: Windows) -> Array:
        totals = np.zeros((windows.size, self.n_labels))
        nodes, _, _, share_labels, shares = self.trees
        _add_votes(self._reached(windows), nodes, share_labels, shares, self.votes, totals)
        return totals

    def _is_sound(self, arity: Array) -> bool:
        """Compiled functions do not check their indices, so a state from a file is checked once here."""
        nodes, thresholds, weights, share_labels, shares = self.trees
        inner = np.flatnonzero(nodes[:, COUNT])
        first, count = nodes[inner, FIRST].astype(np.int64), nodes[inner, COUNT]
        bounded = [
            (self.roots, len(nodes)),
            (nodes[inner, ATTRIBUTE], len(arity)),
            (nodes[:, VALUE], 2**30),
            (nodes[:, LABEL], self.n_labels),
            (nodes[:, [START, END]], len(shares) + 1),
            (share_labels, self.n_labels),
        ]
        return bool(
            all(((values >= 0) & (values < bound)).all() for values, bound in bounded)
            and ((first > inner) & (count >= 2) & (first + count <= len(nodes))).all()
            and arity[nodes[inner[nodes[inner, TEST] == BY_VALUE], ATTRIBUTE]].all()
            and (np.sort(first)[1:] >= np.sort(first + count)[:-1]).all()  # no node has two parents
            and nodes.shape[1:] == (N_COLUMNS,)
            and self.roots.ndim == self.votes.ndim == shares.ndim == 1
            and all((each >= 0).all() for each in (weights, shares, self.votes))
            and thresholds.shape == weights.shape == (len(nodes),)
            and share_labels.shape == shares.shape
            and len(self.votes) in (0, len(self.roots))
            and len(self.roots)
        )
