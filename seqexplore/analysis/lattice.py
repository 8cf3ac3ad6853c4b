"""The labels and label pairs that some model voted for, and the best path through them.

A *node* is a label at an item, and an *edge* a pair of labels at an item and the next. Both are
*cells*, numbered together, nodes first. Weighted transition maximises the sum of the log counts
of a path's cells. A plain vote is the same thing with every item a sequence of its own.
"""

from typing import NamedTuple

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled

TIE = 1e-9  # log scores this close are equal but for rounding


class Lattice(NamedTuple):
    """Nodes are ordered by item and then label, and edges by their two nodes."""

    offsets: Array  # int64 (sequences + 1,)
    nodes: Array  # int64 (items + 1,): item k has the cells nodes[k]:nodes[k + 1]
    edges: Array  # likewise; the last item of a sequence has one edge that leads nowhere
    label: Array  # int32 (nodes,)
    source: Array  # int32 (cells,): an edge's two nodes
    target: Array


def build_lattice(predictions: Array, offsets: Array) -> tuple[Lattice, Array]:
    """The lattice of (models, items) predictions, and each model's path: (models, 2, items) cells."""
    nodes, label, node_of = _number(np.array(predictions, np.int64, order="C"), 0)
    pairs = node_of.astype(np.int64) << 32
    pairs[:, :-1] |= node_of[:, 1:]
    pairs[:, offsets[1:] - 1] = 0
    edges, ends, edge_of = _number(pairs, len(label))
    ends = np.concatenate([np.zeros(len(label), np.int64), ends])
    source, target = (ends >> 32).astype(np.int32), (ends & 0xFFFFFFFF).astype(np.int32)
    lattice = Lattice(np.array(offsets, np.int64), nodes, edges, label.astype(np.int32), source, target)
    return lattice, np.stack([node_of, edge_of], axis=1)


class Votes:
    """The weighted counts of an ensemble that grows."""

    def __init__(self, lattice: Lattice) -> None:
        self.lattice = lattice
        self.counts = np.zeros(len(lattice.source))
        self.scores = np.full(len(lattice.source), -np.inf)

    def add(self, path: Array, weight: float) -> None:
        _add(self.counts, self.scores, path.ravel(), float(weight))

    def best_path(self) -> Array:
        """(2, items) cells. Of equally good paths, the one with the lowest label where they first differ."""
        path = np.empty((2, len(self.lattice.nodes) - 1), np.int32)
        # Decoding skips each sequence's last, dummy edge. Fill it in, since `add` counts every cell.
        path[1] = self.lattice.edges[:-1]
        decode(self.lattice, self.scores, self.lattice.offsets, np.empty(len(self.lattice.label)), path)
        return path


def _number(keys: Array, first: int) -> tuple[Array, Array, Array]:
    starts = np.empty(keys.shape[1] + 1, np.int64)
    distinct, places = np.empty(keys.size, np.int64), np.empty(keys.shape, np.int32)
    _number_distinct(keys, first, starts, distinct, places)
    return starts, distinct[: starts[-1] - first], places


@compiled
def _number_distinct(keys: Array, first: int, starts: Array, distinct: Array, places: Array) -> None:
    """Number each column's distinct keys in order, counting on from `first`."""
    end = 0
    for k in range(keys.shape[1]):
        start = end
        starts[k] = first + start
        for model in range(keys.shape[0]):
            key, place = keys[model, k], start
            while place < end and distinct[place] < key:
                place += 1
            if place == end or distinct[place] != key:
                for later in range(end, place, -1):
                    distinct[later] = distinct[later - 1]
                distinct[place] = key
                end += 1
        for model in range(keys.shape[0]):
            place = start
            while distinct[place] != keys[model, k]:
                place += 1
            places[model, k] = first + place
    starts[keys.shape[1]] = first + end


@compiled(exact=True)
def _add(counts: Array, scores: Array, cells: Array, weight: float) -> None:
    count, score = 0.0, 0.0
    for cell in cells:
        counts[cell] += weight
        if counts[cell] != count:  # neighbours mostly share a count, and the logarithm is slow
            count, score = counts[cell], np.log(counts[cell])
        scores[cell] = score


@compiled(exact=True)
def decode(lattice: Lattice, scores: Array, bounds: Array, ahead: Array, path: Array) -> None:
    """Viterbi over each run of items `bounds[i]:bounds[i + 1]`, into `path`. `ahead` is scratch.

    ahead(node) = score(node) + max over its edges of score(edge) + ahead(target)
    """
    _, nodes, edges, _, source, target = lattice
    for run in range(len(bounds) - 1):
        first, last = bounds[run], bounds[run + 1] - 1
        top = -np.inf
        for node in range(nodes[last], nodes[last + 1]):
            ahead[node] = scores[node]
            top = max(top, ahead[node])
        for k in range(last - 1, first - 1, -1):
            for node in range(nodes[k], nodes[k + 1]):
                ahead[node] = -np.inf
            # Taking off the best so far keeps rounding below TIE at any length.
            shift, top = top, -np.inf
            for edge in range(edges[k], edges[k + 1]):
                node = source[edge]
                value = scores[node] + scores[edge] + (ahead[target[edge]] - shift)
                ahead[node] = max(ahead[node], value)
                top = max(top, value)
        chosen = nodes[first]
        while ahead[chosen] < top - TIE:
            chosen += 1
        path[0, first] = chosen
        for k in range(first, last):
            top = -np.inf
            for edge in range(edges[k], edges[k + 1]):
                if source[edge] == chosen and scores[edge] + ahead[target[edge]] > top + TIE:
                    top, path[1, k] = scores[edge] + ahead[target[edge]], edge
            chosen = np.int64(target[path[1, k]])
            path[0, k + 1] = chosen
