"""What an ensemble would predict with one more voter, for every candidate at once.

A new best path leaves the present one in detours, and each detour must beat the stretch that it
replaces. So give every cell off the path the most that one voter could add: items where even then
no detour wins are settled, and only the few open stretches are decoded for each candidate.
"""

import numpy as np

from seqexplore.analysis.lattice import TIE, Lattice, Votes, decode
from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled


def open_items(votes: Votes, hopes: Array, path: Array) -> Array:
    """Which items could change if cells off `path` scored `hopes`."""
    is_open = np.zeros(path.shape[1], np.bool_)
    scratch = np.empty((2, len(votes.lattice.label)))
    _mark_open(votes.lattice, votes.scores, hopes, path, scratch, is_open)
    return is_open


def try_voters(votes: Votes, path: Array, is_open: Array, voters: Array, weights: Array) -> Array:
    """The labels of the open items, (voters, open items), with each voter added in turn."""
    lattice, items = votes.lattice, np.flatnonzero(is_open)
    starts_run = np.zeros(len(is_open) + 1, bool)
    starts_run[lattice.offsets] = True
    joined = (np.diff(items) == 1) & ~starts_run[items[1:]]
    first, end = items[np.append(True, ~joined)], items[np.append(~joined, True)] + 1
    # Decode each stretch of open items with its two neighbours, whose labels are fixed to the present path's.
    stretches = np.column_stack([first, end, first - ~starts_run[first], end + ~starts_run[end]])
    scores = votes.scores.copy()
    scores[: len(lattice.label)][np.repeat(~is_open, np.diff(lattice.nodes))] = -np.inf
    scores[path[0]] = votes.scores[path[0]]
    labels = np.tile(lattice.label[path[0, items]], (len(voters), 1))
    scratch = (scores, np.empty(len(lattice.label)), np.empty_like(path))
    _try_voters(lattice, (votes.counts, votes.scores, path), stretches, voters, weights, scratch, labels)
    return labels


@compiled(exact=True)
def _mark_open(
    lattice: Lattice, scores: Array, hopes: Array, path: Array, scratch: Array, is_open: Array
) -> None:
    """before(node) and after(node) are the best gains over the path of a detour's two halves."""
    offsets, nodes, edges, _, source, target = lattice
    before, after = scratch[0], scratch[1]
    for run in range(len(offsets) - 1):
        first, last = offsets[run], offsets[run + 1] - 1
        for node in range(nodes[first], nodes[last + 1]):
            before[node] = 0.0 if node < nodes[first + 1] else -np.inf
            after[node] = 0.0 if node >= nodes[last] else -np.inf
        for k in range(first, last + 1):
            for node in range(nodes[k], nodes[k + 1]):
                before[node] += hopes[node] - scores[path[0, k]]
            before[path[0, k]] = 0.0
            for edge in range(edges[k], edges[k + 1] if k < last else 0):
                gain = before[source[edge]] + hopes[edge] - scores[path[1, k]]
                before[target[edge]] = max(before[target[edge]], gain)
        for k in range(last, first - 1, -1):
            for edge in range(edges[k], edges[k + 1] if k < last else 0):
                gain = hopes[edge] - scores[path[1, k]] + after[target[edge]]
                after[source[edge]] = max(after[source[edge]], gain)
            for node in range(nodes[k], nodes[k + 1]):
                if node != path[0, k] and before[node] + after[node] > -1000 * TIE:
                    is_open[k] = True
                after[node] += hopes[node] - scores[path[0, k]]
            after[path[0, k]] = 0.0


@compiled(exact=True)
def _try_voters(
    lattice: Lattice,
    ensemble: tuple[Array, Array, Array],
    stretches: Array,
    voters: Array,
    weights: Array,
    scratch: tuple[Array, Array, Array],
    labels: Array,
) -> None:
    counts, present, path = ensemble
    scores, ahead, tried = scratch
    column = 0
    for stretch in range(len(stretches)):
        first, end, bounds = stretches[stretch, 0], stretches[stretch, 1], stretches[stretch][2:]
        for voter in range(len(voters)):
            agrees = True
            for k in range(first, end):
                agrees &= voters[voter, 0, k] == path[0, k]
            if agrees:  # a voter that agrees with the best path only strengthens it
                continue
            for k in range(bounds[0], end):
                for kind in range(0 if k >= first else 1, 2):
                    cell = voters[voter, kind, k]
                    scores[cell] = np.log(counts[cell] + weights[voter])
            decode(lattice, scores, bounds, ahead, tried)
            for k in range(bounds[0], end):
                for kind in range(0 if k >= first else 1, 2):
                    scores[voters[voter, kind, k]] = present[voters[voter, kind, k]]
            for k in range(first, end):
                labels[voter, column + k - first] = lattice.label[tried[0, k]]
        column += end - first
