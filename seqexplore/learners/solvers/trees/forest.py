"""Decision trees as flat arrays, and the rule that a vote among them makes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import int64

from seqexplore.core.cancellation import checkpoint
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
_VISITS_PER_BLOCK, _SMALLEST_BLOCK = 25_000, 100  # a visit is one window in one tree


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
    roots: Array
    places: Array
    records: Array

    @classmethod
    def of(cls, trees: Tree, roots: Array) -> "_Router":
        places = np.empty(len(trees.nodes), np.int32)
        records = np.empty(_find_places(trees.nodes, places), np.int32)
        _fill_records(trees.nodes, places, records)
        return cls(trees.nodes, trees.thresholds, roots, places, records)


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


class _Walk(NamedTuple):
    """Work space for sending a block of windows down all the trees."""

    moving: Array  # (windows,) those that have not reached their node yet
    reached: Array  # (trees, windows) a place, which ends as ~(the node that answers)

    @classmethod
    def sized(cls, n_trees: int, n_windows: int) -> "_Walk":
        return cls(np.empty(n_windows, np.uint32), np.empty((n_trees, n_windows), np.int32))


@compiled(exact=True, allocates=False)
def _descend(windows: Windows, router: _Router, walk: _Walk, first: int, end: int) -> None:
    """Send the windows `first:end` down each tree.

    They all go down one level together, so that the processor can fetch many nodes at once.
    """
    cells, starts, reach = windows.cells, windows.starts, windows.reach
    nodes, thresholds, roots, places, records = router
    for tree in range(len(roots)):
        moving, reached, top = walk.moving, walk.reached[tree], places[roots[tree]]
        for window in range(np.uint64(first), np.uint64(end)):
            reached[window], moving[window - np.uint64(first)] = top, window
        n_moving = np.uint64(end - first if top >= 0 else 0)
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
    """How the trees vote. A node divides its tree's vote among the labels of its entries."""

    votes: Array  # each tree's
    entries: Array  # (nodes, 2) the start and end of each one's
    labels: Array
    shares: Array
    majority: float  # a label with more than this has won, whatever the other trees say


@compiled(exact=True, allocates=False)
def _count_votes(ballot: _Ballot, walk: _Walk, window: int, enough: float, totals: Array) -> int:
    """Sum a window's votes by label until one has more than `enough`. Returns the label that leads."""
    for label in range(len(totals)):
        totals[label] = 0.0
    for tree in range(len(ballot.votes)):
        node, vote = np.uint32(~walk.reached[tree, np.uint64(window)]), ballot.votes[tree]
        for entry in range(np.uint32(ballot.entries[node, 0]), np.uint32(ballot.entries[node, 1])):
            chosen = np.uint32(ballot.labels[entry])
            totals[chosen] += vote * ballot.shares[entry]
            if totals[chosen] > enough:
                return int64(chosen)
    best = 0
    for label in range(len(totals)):
        if totals[label] > totals[best]:
            best = label
    return best


@compiled(exact=True, allocates=False)
def _sum_votes(windows: Windows, router: _Router, ballot: _Ballot, walk: _Walk, totals: Array) -> None:
    _descend(windows, router, walk, int64(0), len(totals))
    for window in range(len(totals)):
        _count_votes(ballot, walk, window, np.inf, totals[window])


@compiled(exact=True, allocates=False)
def _label(
    windows: Windows,
    steps: Array,
    feed_back: bool,
    router: _Router,
    ballot: _Ballot,
    walk: _Walk,
    totals: Array,
    labels: Array,
) -> None:
    """Fill `labels`. Neighbours that have the same step go down the trees together."""
    first = int64(0)
    for end in range(1, len(steps) + 1):
        if end < len(steps) and steps[end] == steps[first]:
            continue
        _descend(windows, router, walk, first, end)
        for window in range(first, end):
            if len(router.roots) == 1:
                labels[window] = router.nodes[~walk.reached[0, window], LABEL]
            else:
                labels[window] = _count_votes(ballot, walk, window, ballot.majority, totals)
            if feed_back:
                windows.cells[windows.starts[window]] = labels[window]
        first = end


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
        sizes = np.array([len(tree.nodes) for tree in trees])
        roots, entries = offsets_of(sizes)[:-1], offsets_of(len(tree.shares) for tree in trees)[:-1]
        for column, shifts in ((FIRST, roots), (START, entries), (END, entries)):
            joined.nodes[:, column] += np.repeat(shifts.astype(np.int32), sizes)
        return cls(joined, roots, np.array(votes, np.float64), n_labels)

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
        found = np.empty((windows.size, self.n_labels))
        for block, walk in self._blocks(windows, np.zeros(windows.size, np.int64)):
            totals = np.empty((len(block), self.n_labels))
            _sum_votes(windows.take(block), self._router, self._ballot, walk, totals)
            found[block] = totals / totals.sum(axis=1, keepdims=True)
        return found

    def decide(self, windows: Windows) -> Array:
        return self._labels(windows, np.zeros(windows.size, np.int64), feed_back=False)

    def decide_in_steps(self, windows: Windows, sizes: Array) -> None:
        self._labels(windows, np.repeat(np.arange(len(sizes)), sizes), feed_back=True)

    def state(self) -> State:
        return {**self.trees._asdict(), "roots": self.roots, "votes": self.votes}

    def _labels(self, windows: Windows, steps: Array, feed_back: bool) -> Array:
        found, totals = np.empty(windows.size, np.int32), np.empty(self.n_labels)
        for block, walk in self._blocks(windows, steps):
            labels = np.empty(len(block), np.int32)
            _label(
                windows.take(block), steps[block], feed_back, self._router, self._ballot, walk, totals, labels
            )
            found[block] = labels
        return found

    def _blocks(self, windows: Windows, steps: Array) -> Iterator[tuple[Array, _Walk]]:
        """The windows' numbers in order of step, a block at a time, with the work space for it.

        An ensemble's trees mostly begin with the same test. So windows that are sorted by its outcome
        need only a small part of each tree at a time, which stays in the cache.
        """
        order, root = np.arange(windows.size), self.trees.nodes[self.roots[0]]
        if len(self.roots) > 1 and root[COUNT]:
            order = np.lexsort((windows.attribute(root[ATTRIBUTE]), steps))
        size = max(_VISITS_PER_BLOCK // len(self.roots), _SMALLEST_BLOCK)
        walk = _Walk.sized(len(self.roots), min(size, windows.size))
        for first in range(0, windows.size, size):
            checkpoint()
            yield order[first : first + size], walk

    @cached_property
    def _router(self) -> _Router:
        return _Router.of(self.trees, self.roots)

    @cached_property
    def _ballot(self) -> _Ballot:
        nodes, _, _, labels, shares = self.trees
        if len(self.votes):
            votes, entries = (
                self.votes,
                np.arange(len(nodes), dtype=np.int32)[:, None] + np.array([0, 1], np.int32),
            )
            labels, shares = nodes[:, LABEL].copy(), np.ones(len(nodes))
        else:
            votes, entries = np.ones(len(self.roots)), nodes.take([START, END], axis=1)
        return _Ballot(votes, entries, labels, shares, 0.500001 * float(votes.sum()))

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
