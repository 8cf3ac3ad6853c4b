"""Decision trees as flat arrays, and the rule that a vote among them makes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seqexplore.core.arrays import Array, State, offsets_of
from seqexplore.core.compiled import kernel
from seqexplore.features.windows import Windows
from seqexplore.learners.classifiers.base import Rule, damaged_state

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


@kernel
def child_for(nodes: Array, node: int, value: int) -> int:
    """The child that a value leads to, or -1."""
    child, count = np.int64(nodes[node, FIRST]), np.int64(nodes[node, COUNT])
    if 0 <= value < count and nodes[child + value, VALUE] == value:
        return child + value
    while count > 1:
        half = count >> 1
        child += half * (nodes[np.uint64(child + half), VALUE] <= value)
        count -= half
    return child if nodes[child, VALUE] == value else -1


@kernel(exact=True)
def _descend(
    cells: Array, starts: Array, reach: Array, nodes: Array, thresholds: Array, roots: Array, reached: Array
) -> None:
    """reached[t, i] is the node of tree t that answers for window i."""
    for tree in range(len(roots)):
        for window in range(len(starts)):
            node = roots[tree]
            while nodes[node, COUNT]:
                value = cells[starts[window] + reach[nodes[node, ATTRIBUTE]]]
                if nodes[node, TEST] == BY_VALUE:
                    child = child_for(nodes, node, int(value))
                    if child < 0:
                        break
                    node = child
                elif nodes[node, TEST] == EQUALS:
                    node = nodes[node, FIRST] + (value == thresholds[node])
                else:
                    node = nodes[node, FIRST] + (value > thresholds[node])
            reached[tree, window] = node


@kernel(exact=True)
def _add_votes(
    reached: Array, nodes: Array, share_labels: Array, shares: Array, votes: Array, totals: Array
) -> None:
    for tree in range(reached.shape[0]):
        for window in range(reached.shape[1]):
            node = reached[tree, window]
            if len(votes):
                totals[window, nodes[node, LABEL]] += votes[tree]
            else:
                for entry in range(nodes[node, START], nodes[node, END]):
                    totals[window, share_labels[entry]] += shares[entry]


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
            if forest._is_sound(len(arity)):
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

    def _reached(self, windows: Windows) -> Array:
        reached = np.empty((len(self.roots), windows.size), np.int32)
        nodes, thresholds = self.trees[:2]
        _descend(windows.cells, windows.starts, windows.reach, nodes, thresholds, self.roots, reached)
        return reached

    def _totals(self, windows: Windows) -> Array:
        totals = np.zeros((windows.size, self.n_labels))
        nodes, _, _, share_labels, shares = self.trees
        _add_votes(self._reached(windows), nodes, share_labels, shares, self.votes, totals)
        return totals

    def _is_sound(self, n_attributes: int) -> bool:
        """Kernels do not check their indices, so a state from a file is checked once here."""
        nodes, thresholds, weights, share_labels, shares = self.trees
        inner = np.flatnonzero(nodes[:, COUNT])
        first, count = nodes[inner, FIRST].astype(np.int64), nodes[inner, COUNT]
        bounded = [
            (self.roots, len(nodes)),
            (nodes[inner, ATTRIBUTE], n_attributes),
            (nodes[:, LABEL], self.n_labels),
            (nodes[:, [START, END]], len(shares) + 1),
            (share_labels, self.n_labels),
        ]
        return bool(
            all(((values >= 0) & (values < bound)).all() for values, bound in bounded)
            and ((first > inner) & (count >= 2) & (first + count <= len(nodes))).all()
            and thresholds.shape == weights.shape == (len(nodes),)
            and share_labels.shape == shares.shape
            and len(self.votes) in (0, len(self.roots))
            and len(self.roots)
        )
