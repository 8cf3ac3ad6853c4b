"""Order 2: scores for three labels in a row, which are added to the links of order 1.

A triple (i, j, k) is scored at every item but the first: k is the item's label, j the one before it, and
i the one before that. At the second item i is K, which stands for the start, as it does in the links.
"""

from typing import NamedTuple

import numpy as np

from seqexplore.core import limits
from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.lanes import aligned_zeros, padded


class Triples(NamedTuple):
    """The triple (i, j, k) scores `weights[rows[i, j], k]`.

    Only the triples that training showed have a weight of their own. The others of a row share one, its
    back-off. Row 0 is all zeros, and serves every pair (i, j) that begins no such triple.
    """

    rows: Array  # int32 (K + 1, K)
    seen: Array  # bool (rows, P): the triples with a weight of their own
    weights: Array  # float32 (rows, P), all finite

    @classmethod
    def of(
        cls, codes: Array, weights: Array | float, n_labels: int, backoff: Array | None = None
    ) -> "Triples":
        """From distinct triples (n, 3), their weights, and each pair's back-off (K + 1, K), or else 0.

        Raises ValueError if they do not fit together, as they may come from a file.
        """
        shape = (n_labels + 1, n_labels, n_labels)
        if codes.shape[1:] != (3,) or codes.dtype.kind != "i" or np.any((codes < 0) | (codes >= shape)):
            raise ValueError("the triples do not fit the labels")
        if np.shape(weights) not in ((), (len(codes),)) or not (
            backoff is None or backoff.shape == shape[:2]
        ):
            raise ValueError("the weights do not fit the triples")
        first, second, third = codes.T
        rows = np.zeros(shape[:2], np.int32)
        rows[first, second] = 1
        has_row = rows > 0
        rows[has_row] = np.arange(1, has_row.sum() + 1)
        limits.check_memory("The triples of order 2", 5 * int(rows.max()) * padded(n_labels))
        table = aligned_zeros(int(rows.max()) + 1, padded(n_labels))
        if backoff is not None:
            table[1:, :n_labels] = backoff[has_row, None]
        seen = np.zeros(table.shape, bool)
        seen[rows[first, second], third], table[rows[first, second], third] = True, weights
        if not np.isfinite(table).all():
            raise ValueError("the triples' weights are not all finite")
        return cls(rows, seen, table)

    def listed(self) -> tuple[Array, Array]:
        """The triples that have a weight of their own (n, 3), in rising order, and those weights."""
        row, third = np.nonzero(self.seen)
        return np.column_stack([np.argwhere(self.rows)[row - 1], third]), self.weights[row, third]

    def scores(self, first: Array | int, second: Array | int, third: Array | int) -> Array:
        """The scores of any triples. The three arguments are broadcast together."""
        return self.weights[self.rows[first, second], third]


def triples_along(labels: Array, offsets: Array, n_labels: int) -> tuple[Array, Array]:
    """The items at which a triple ends, and those triples (n, 3)."""
    previous = np.roll(labels, 1)
    previous[offsets[:-1]] = n_labels
    items = np.flatnonzero(previous != n_labels)
    return items, np.column_stack([previous[items - 1], previous[items], labels[items]])


def count_triples(labels: Array, offsets: Array, n_labels: int) -> tuple[Array, Array]:
    """The distinct triples (n, 3) of some sequences, in rising order, and how often each occurs."""
    shape = (n_labels + 1, n_labels, n_labels)
    places = np.ravel_multi_index(tuple(triples_along(labels, offsets, n_labels)[1].T), shape)
    distinct, counts = np.unique(places, return_counts=True)
    return np.column_stack(np.unravel_index(distinct, shape)), counts
