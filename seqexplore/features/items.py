"""The item matrix: a row of features for every item, in the form that compiled code reads."""

from typing import NamedTuple

import numpy as np
import scipy.sparse

from seqexplore.core.disk.arrays import Array


class Items(NamedTuple):
    """The first `dense.shape[1]` features are stored densely and the rest as sparse rows.

    Either part may be empty, so one compiled signature serves pixels, words and kernel maps.
    A sweep shares these arrays between threads: never write to them.
    """

    offsets: Array  # int64 (sequences + 1,)
    dense: Array  # float32 (items, dense features)
    indptr: Array  # int64 (items + 1,)
    indices: Array  # int32 feature numbers, rising within a row
    values: Array  # float32
    n_features: int

    @classmethod
    def of(cls, offsets: Array, dense: Array, sparse: scipy.sparse.csr_array) -> "Items":
        """`sparse` holds the features that follow the dense ones."""
        sparse.sort_indices()
        return cls(
            np.array(offsets, np.int64),
            np.require(dense, np.float32, ["C", "W"]),
            sparse.indptr.astype(np.int64),
            sparse.indices.astype(np.int32) + np.int32(dense.shape[1]),
            sparse.data.astype(np.float32),
            dense.shape[1] + sparse.shape[1],
        )

    @property
    def n_items(self) -> int:
        return len(self.dense)

    @property
    def row_size(self) -> float:
        """The mean number of stored values in a row."""
        return self.dense.shape[1] + len(self.values) / max(self.n_items, 1)

    def sparse(self, start: int = 0, end: int | None = None) -> scipy.sparse.csr_array:
        """The rows `start:end`, without the dense features."""
        dense = self.dense[start:end]
        ends = self.indptr[start : start + len(dense) + 1]
        stored = slice(ends[0], ends[-1])
        return scipy.sparse.csr_array(
            (self.values[stored], self.indices[stored] - dense.shape[1], (ends - ends[0]).astype(np.int32)),
            shape=(len(dense), self.n_features - dense.shape[1]),
        )

    def matrix(self, start: int = 0, end: int | None = None) -> scipy.sparse.csr_array:
        """The rows `start:end` with all their features, in double precision."""
        dense = scipy.sparse.csr_array(self.dense[start:end])
        return scipy.sparse.hstack([dense, self.sparse(start, end)], "csr", np.float64)

    def squared_norms(self) -> Array:
        rows = np.repeat(np.arange(self.n_items), np.diff(self.indptr))
        sparse = np.bincount(rows, self.values.astype(np.float64) ** 2, self.n_items)
        return sparse + np.einsum("ij,ij->i", self.dense, self.dense, dtype=np.float64)
