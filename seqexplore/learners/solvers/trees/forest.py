"""Decision trees as flat arrays, and the rule that a vote among them makes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import int64

from seqexplore.core.disk.arrays import Array, State, offsets_of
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
_HEAD = 3  # the entries of a router's record before its jumps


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
    """The trees again, packed so that a step down one reads little memory.

    Each node has a place: ~node, which is negative, for a leaf, and otherwise the start of its record in
    `records`. A record holds the node's attribute, its number of jumps, the node itself, and then the jumps.
    Jump 1 + value is the place of that value's child, or ~node where there is none.

    Only a test by value has jumps. One with few children among many values would waste memory on them, so
    `child_for` searches it.
    """

    nodes: Array
    thresholds: Array
    places: Array
    records: Array

    @classmethod
    def of(cls, nodes: Array, thresholds: Array) -> "_Router":
        places = np.empty(len(nodes), np.int32)
        records = np.empty(_find_places(nodes, places), np.int32)
        _fill_records(nodes, places, records)
        return cls(nodes, thresholds, places, records)


@compiled
def _count_jumps(nodes: Array, node: int, place: int) -> int:
    """There are none once the places run short, as they are 32-bit numbers."""
    count = nodes[node, COUNT]
    needed = nodes[nodes[node, FIRST] + count - 1, VALUE] + 3
    return needed if nodes[node, TEST] == BY_VALUE and needed <= 128 + 8 * count and place < 2**30 else 0


@compiled
def _find_places(nodes: Array, places: Array) -> int:
    """Returns the length of all the records."""
    size = 0
    for node in range(len(nodes)):
        places[node] = size if nodes[node, COUNT] else ~node
        if nodes[node, COUNT]:
            size += _HEAD + _count_jumps(nodes, node, int64(size))
    return size


@compiled
def _fill_records(nodes: Array, places: Array, records: Array) -> None:
    for node in range(len(nodes)):
        place = int64(places[node])
        if place >= 0:
            n_jumps = _count_jumps(nodes, node, place)
            records[place], records[place + 1], records[place + 2] = nodes[node, ATTRIBUTE], n_jumps, node
            for jump in range(np.uint64(place + _HEAD), np.uint64(place + _HEAD + n_jumps)):
                records[jump] = ~node
            for child in range(nodes[node, FIRST], nodes[node, FIRST] + nodes[node, COUNT] * (n_jumps > 0)):
                records[place + _HEAD + min(1 + nodes[child, VALUE], n_jumps - 1)] = places[child]


@compiled(exact=True, allocates=False)
def _descend(windows: Windows, router: _Router, root: int, moving: Array, reached: Array) -> None:
    """For each window i in `moving`, which is overwritten, set `reached[i]` to ~(the node that answers).

    All windows go down one level together, so that the processor can fetch many nodes at once.
    """
    cells, starts, reach = windows.cells, windows.starts, windows.reach
    nodes, thresholds, places, records = router
    for window in moving:
        reached[window] = places[root]
    n_moving = np.uint64(len(moving) if places[root] >= 0 else 0)
    while n_moving:
        n_moved, n_moving = n_moving, np.uint64(0)
        for turn in range(n_moved):
            window = moving[turn]
            place = int64(reached[window])
            value = cells[np.uint64(starts[window] + reach[np.uint32(records[np.uint64(place)])])]
            n_jumps = records[np.uint64(place + 1)]
            if n_jumps:
                onward = records[np.uint64(place + _HEAD + min(1 + int(value), n_jumps - 1))]
            else:
                node = np.uint64(records[np.uint64(place + 2)])
                if nodes[node, TEST] == BY_VALUE:
                    child = child_for(nodes, int64(node), int(value))
                elif nodes[node, TEST] == EQUALS:
                    child = nodes[node, FIRST] + (value == thresholds[node])
                else:
                    child = nodes[node, FIRST] + (value > thresholds[node])
                onward = places[np.uint64(child)] if child >= 0 else ~np.int32(node)
            reached[window], moving[n_moving] = onward, window
            n_moving += np.uint64(onward >= 0)


class _Ballot(NamedTuple):
    """How the trees vote. Most nodes give their whole vote to one label, and need no shares."""

    roots: Array
    votes: Array  # each tree's
    sole_labels: Array  # each node's, or the number of labels where it shares its vote
    share_labels: Array
    shares: Array


@compiled(exact=True, allocates=False)
def _add_votes(
    windows: Windows,
    router: _Router,
    ballot: _Ballot,
    enough: float,
    totals: Array,
    lists: Array,
    reached: Array,
) -> None:
    """Ask the trees in turn about each window, until one of its totals is above `enough`.

    The last column of `totals` belongs to no label, and saves a branch. `lists` and `reached` are work space.
    """
    undecided, moving, nodes, shared = lists[0], lists[1], router.nodes, totals.shape[1] - 1
    n_undecided = np.uint64(len(totals))
    for window in range(len(totals)):
        undecided[window] = window
    for tree in range(len(ballot.roots)):
        n_asked, n_undecided, n_sharing = n_undecided, np.uint64(0), np.uint64(0)
        for turn in range(n_asked):
            moving[turn] = undecided[turn]
        _descend(windows, router, ballot.roots[tree], moving[:n_asked], reached)
        for turn in range(n_asked):
            window = undecided[turn]
            label = ballot.sole_labels[np.uint32(~reached[window])]
            total = totals[window, label] + ballot.votes[tree]
            totals[window, label], undecided[n_undecided], moving[n_sharing] = total, window, window
            n_undecided += np.uint64((total <= enough) | (label == shared))
            n_sharing += np.uint64(label == shared)
        for window in moving[:n_sharing]:
            node = np.uint32(~reached[window])
            for entry in range(np.uint32(nodes[node, START]), np.uint32(nodes[node, END])):
                totals[window, np.uint32(ballot.share_labels[entry])] += ballot.shares[entry]


@compiled
def _find_sole_labels(trees: Tree, by_vote: bool, sole_labels: Array) -> None:
    nodes = trees.nodes
    for node in range(len(nodes)):
        first = nodes[node, START]
        if by_vote:
            sole_labels[node] = nodes[node, LABEL]
        elif nodes[node, END] == first + 1 and trees.shares[first] == 1:
            sole_labels[node] = trees.share_labels[first]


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
        totals = self._totals(windows)[:, :-1]
        return totals / totals.sum(axis=1, keepdims=True)

    def state(self) -> State:
        return {**self.trees._asdict(), "roots": self.roots, "votes": self.votes}

    def _decide(self, windows: Windows) -> Array:
        if len(self.roots) > 1:
            # A label with a clear majority has won, whatever the other trees say.
            return self._totals(windows, enough=0.500001 * self._ballot.votes.sum()).argmax(axis=1)
        reached = np.empty(windows.size, np.int32)
        _descend(windows, self._router, self.roots[0], np.arange(windows.size, dtype=np.uint32), reached)
        return self.trees.nodes[~reached, LABEL]

    @cached_property
    def _router(self) -> _Router:
        return _Router.of(self.trees.nodes, self.trees.thresholds)

    @cached_property
    def _ballot(self) -> _Ballot:
        sole_labels = np.full(len(self.trees.nodes), self.n_labels, np.uint32)
        _find_sole_labels(self.trees, len(self.votes) > 0, sole_labels)
        votes = self.votes if len(self.votes) else np.ones(len(self.roots))
        return _Ballot(self.roots, votes, sole_labels, self.trees.share_labels, self.trees.shares)

    def _totals(self, windows: Windows, enough: float = np.inf) -> Array:
        """(windows, labels + 1). The last column is 0."""
        totals = np.zeros((windows.size, self.n_labels + 1))
        lists, reached = np.empty((2, windows.size), np.uint32), np.empty(windows.size, np.int32)
        _add_votes(windows, self._router, self._ballot, enough, totals, lists, reached)
        totals[:, -1] = 0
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
