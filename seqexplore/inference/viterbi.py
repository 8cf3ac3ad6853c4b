"""The best path through a chain, given nothing but scores.

With K labels and P = padded(K), all of inference reads two float32 arrays:

    scores  (items, P)   scores[t, j] for label j at position t
    links   (K + 2, P)   links[i, j] for label i followed by j; row K starts a path, row K + 1 ends it

What the padding holds is ignored.
"""

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled
from seqexplore.core.jit.lanes import LANES, load, maximum, splat, store
from seqexplore.core.jit.stopping import is_stopped

# Large sums lose digits in single precision, so the best is subtracted from all after this many positions.
_RECENTRE_EVERY = 32


@compiled(exact=True)
def viterbi(scores: Array, links: Array, lattice: Array, path: Array) -> float:
    """Write the best labels to `path` (int32, as long as the sequence) and return their score.

    `scores` and the scratch array `lattice` need at least `len(path)` rows. Ties go to the lowest
    label. The forward pass keeps only maxima; the way back finds which label gave each.

        lattice[t, j] = scores[t, j] + maxᵢ (lattice[t − 1, i] + links[i, j])
    """
    length, n_labels, width = len(path), len(links) - 2, links.shape[1]
    removed = 0.0
    for lane in range(0, width, LANES):
        store(lattice, 0, lane, load(scores, 0, lane) + load(links, n_labels, lane))
    for t in range(1, length):
        if is_stopped(t, n_labels * width):
            return _given_up(path)
        if t % _RECENTRE_EVERY == 0:
            top = lattice[t - 1, 0]
            for label in range(n_labels):
                top = max(top, lattice[t - 1, label])
            for label in range(n_labels):
                lattice[t - 1, label] -= top
            removed += top
        for lane in range(0, width, LANES):
            # The best of the even and of the odd labels before, which the processor finds side by side.
            even = odd = splat(lattice[t - 1, n_labels - 1]) + load(links, n_labels - 1, lane)
            for pair in range(n_labels // 2):
                even = maximum(even, splat(lattice[t - 1, 2 * pair]) + load(links, 2 * pair, lane))
                odd = maximum(odd, splat(lattice[t - 1, 2 * pair + 1]) + load(links, 2 * pair + 1, lane))
            store(lattice, t, lane, maximum(even, odd) + load(scores, t, lane))

    chosen, best = 0, np.float32(-np.inf)
    for label in range(n_labels):
        if lattice[length - 1, label] + links[n_labels + 1, label] > best:
            chosen, best = label, lattice[length - 1, label] + links[n_labels + 1, label]
    path[length - 1] = chosen
    for t in range(length - 2, -1, -1):
        if is_stopped(t, 16 * n_labels):  # reading down a column is slow
            return _given_up(path)
        following, chosen, top = max(chosen, 0), 0, np.float32(-np.inf)
        for label in range(n_labels):
            if lattice[t, label] + links[label, following] > top:
                chosen, top = label, lattice[t, label] + links[label, following]
        path[t] = chosen
    return removed + float(best)


@compiled(inline=True)
def _given_up(path: Array) -> float:
    for t in range(len(path)):
        path[t] = 0
    return -np.inf


@compiled
def path_score(scores: Array, links: Array, path: Array) -> float:
    n_labels = len(links) - 2
    score, previous = 0.0, n_labels
    for t in range(len(path)):
        score += np.float64(scores[t, path[t]]) + links[previous, path[t]]
        previous = path[t]
    return score + links[n_labels + 1, previous]


@compiled
def _viterbi_each(scores: Array, links: Array, offsets: Array, lattice: Array, paths: Array) -> None:
    for sequence in range(len(offsets) - 1):
        start, end = offsets[sequence], offsets[sequence + 1]
        viterbi(scores[start:end], links, lattice, paths[start:end])


def best_paths(scores: Array, links: Array, offsets: Array) -> Array:
    """Viterbi for many sequences, none of them empty."""
    paths = np.empty(len(scores), np.int32)
    lattice = np.empty((np.diff(offsets).max(), scores.shape[1]), np.float32)
    _viterbi_each(scores, links, offsets, lattice, paths)
    return paths
