"""An ensemble's best path among those that a scheme of span labels allows.

It has the greatest product of votes, as the free path has, so a free path that is legal stands. Where the
members' labels leave no legal path, it takes as few labels and pairs without a vote as it can.
"""

import numpy as np

from seqexplore.analysis.lattice import TIE, Lattice, Votes
from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled

_UNVOTED = -1e4  # the log score of a label or pair that nobody voted for


def best_labels(votes: Votes, offsets: Array, method: str, legal: Array | None) -> Array:
    """The ensemble's label for each item. `legal` is laid out as `spans.legal_transitions` gives it."""
    labels = votes.lattice.label[votes.best_path()[0]]
    if legal is None:
        return labels
    before = np.roll(labels, 1)
    before[offsets[:-1]] = len(legal) - 2
    broken = ~legal[before, labels]
    broken[offsets[1:] - 1] |= ~legal[-1, labels[offsets[1:] - 1]]
    for sequence in np.flatnonzero(np.logical_or.reduceat(broken, offsets[:-1])):
        first, end = offsets[sequence : sequence + 2].tolist()
        penalties = np.where(legal, 0.0, -np.inf)
        _decode(votes.lattice, votes.scores, first, penalties, method == "transition", labels[first:end])
    return labels


@compiled(exact=True)
def _decode(
    lattice: Lattice, scores: Array, first: int, penalties: Array, counts_pairs: bool, labels: Array
) -> None:
    """Viterbi over every label, for the sequence that starts at item `first`, into `labels`."""
    _, nodes, edges, label, source, target = lattice
    length, n_labels = len(labels), penalties.shape[1]
    ahead = np.full((length, n_labels), _UNVOTED)
    onward = np.zeros((length, n_labels), np.int32)
    pairs = np.empty((n_labels, n_labels))
    for k in range(length - 1, -1, -1):
        for node in range(nodes[first + k], nodes[first + k + 1]):
            ahead[k, label[node]] = max(scores[node], _UNVOTED)
        if k == length - 1:
            for here in range(n_labels):
                ahead[k, here] += penalties[n_labels + 1, here]
            continue
        pairs.fill(_UNVOTED if counts_pairs else 0.0)
        for edge in range(edges[first + k], edges[first + k + 1] if counts_pairs else 0):
            pairs[label[source[edge]], label[target[edge]]] = max(scores[edge], _UNVOTED)
        for here in range(n_labels):
            top = -np.inf
            for there in range(n_labels):
                value = penalties[here, there] + pairs[here, there] + ahead[k + 1, there]
                if value > top + TIE:
                    top, onward[k, here] = value, there
            ahead[k, here] += top
    top = -np.inf
    for here in range(n_labels):
        if penalties[n_labels, here] + ahead[0, here] > top + TIE:
            top, labels[0] = penalties[n_labels, here] + ahead[0, here], here
    for k in range(1, length):
        labels[k] = onward[k - 1, labels[k - 1]]
