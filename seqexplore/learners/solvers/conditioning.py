"""Two changes of variables that leave a penalised optimum where it is, and reach it sooner."""

from typing import NamedTuple

import numpy as np
import scipy.sparse

from seqexplore.core.arrays import Array
from seqexplore.core.cancellation import checkpoint
from seqexplore.features.items import Items

_DIRECTIONS = 16
_ORDINARY_VALUE = 8.0  # larger features are scaled down to this
_TYPICAL_SPREAD = 0.01  # a typical p (1 − p) near the optimum, where p is a label's probability
_DAMPING = 0.6  # the curvature is only a rough guess, and correcting it in full would overshoot
_LEAST_SHARE = 1e-4  # single precision cannot shrink a direction further


class Merged(NamedTuple):
    """m features with the same value in every item share their optimal weights.

    So they can stand as one feature of √m times the value. A word that occurs once brings about a dozen
    such features: itself, its affixes and so on.
    """

    items: Items
    stands_for: Array  # for each original feature, the merged one
    shares: Array  # 1 / √m

    @classmethod
    def of(cls, items: Items) -> "Merged":
        n_dense, rows = items.dense.shape[1], _sparse_rows(items)
        # Equal columns have equal products with a random vector, and others almost surely do not.
        signatures = rows.T @ np.random.default_rng(0).random(items.n_items)
        _, kept, groups, sizes = np.unique(
            signatures[n_dense:], return_index=True, return_inverse=True, return_counts=True
        )
        if len(kept) == len(groups):
            return cls(items, np.arange(items.n_features), np.ones((items.n_features, 1), np.float32))
        order = np.argsort(kept)
        rows = rows[:, n_dense + kept[order]]
        rows.data *= np.sqrt(sizes[order])[rows.indices]
        stands_for = np.append(np.arange(n_dense), n_dense + np.argsort(order)[groups])
        shares = np.append(np.ones(n_dense), sizes[groups] ** -0.5).astype(np.float32)[:, None]
        return cls(Items.of(items.offsets, items.dense, rows), stands_for, shares)

    def sizes(self, n_links: int) -> Array:
        """For each row of the merged weights, the links' included, how many original rows it stands for."""
        return np.append(np.bincount(self.stands_for), np.ones(n_links, np.int64))

    def spread(self, merged: Array, weights: Array) -> None:
        """Write the weights of the original features, and copy the rows that follow them."""
        n_features = len(self.stands_for)
        np.multiply(merged[self.stands_for], self.shares, out=weights[:n_features])
        weights[n_features:] = merged[self.items.n_features :]


class Preconditioner(NamedTuple):
    """A rough inverse Hessian M that acts on every label's weights alike.

    Features that occur together, as neighbouring pixels do, make a few directions far steeper than
    the rest: those of XᵀX's largest eigenvalues. Shrinking them halves the passes.
    """

    diagonal: Array  # (rows of the weights, 1)
    directions: Array  # (features, directions)
    corrections: Array  # (directions, 1)

    @classmethod
    def of(cls, items: Items, link_counts: Array, sigma: float) -> "Preconditioner":
        peaks = np.zeros(items.n_features, np.float32)
        peaks[: items.dense.shape[1]] = np.maximum(items.dense.max(axis=0), -items.dense.min(axis=0))
        np.maximum.at(peaks, items.indices, np.abs(items.values))
        scales = (_ORDINARY_VALUE / np.maximum(peaks, _ORDINARY_VALUE))[:, None]
        values, directions = _principal_directions(items, scales)

        def share(steepness: Array) -> Array:
            curvatures = 1 + _TYPICAL_SPREAD * sigma**2 * np.append(steepness, values[:1].sum())
            return ((curvatures[:-1] / curvatures[-1]) ** -_DAMPING).astype(np.float32)[:, None]

        corrections = np.maximum(share(values), _LEAST_SHARE) - 1
        return cls(np.vstack([scales**2, share(link_counts)]), directions * scales, corrections)

    def apply(self, vector: Array, factor: float, spare: Array) -> None:
        """vector = factor · M vector. `spare` is overwritten."""
        features = slice(len(self.directions))
        along = np.float32(factor) * self.corrections * (self.directions.T @ vector[features])
        vector *= np.float32(factor) * self.diagonal
        vector[features] += np.matmul(self.directions, along, out=spare[features])

    def quadratic(self, vector: Array) -> float:
        """vector · M vector."""
        along = self.directions.T @ vector[: len(self.directions)]
        squares = np.einsum("ij,ij->i", vector, vector).astype(np.float64)
        return float(squares @ self.diagonal[:, 0] + np.sum(self.corrections * along**2, dtype=np.float64))


def _principal_directions(items: Items, scales: Array) -> tuple[Array, Array]:
    """The top eigenvalues of the scaled XᵀX, rising, and their vectors, by subspace iteration."""
    rows, dense = _sparse_rows(items), items.dense

    def gram_times(vectors: Array) -> Array:
        checkpoint()
        vectors = vectors * scales
        projected = rows @ vectors + dense @ vectors[: dense.shape[1]]
        result = rows.T @ projected
        result[: dense.shape[1]] += dense.T @ projected
        return result * scales

    shape = (items.n_features, min(_DIRECTIONS, items.n_features))
    basis = np.random.default_rng(0).standard_normal(shape, np.float32)
    for _ in range(2):
        basis = np.linalg.qr(gram_times(basis))[0]
    values, rotation = np.linalg.eigh(basis.T @ gram_times(basis))
    return np.maximum(values, 0), basis @ rotation


def _sparse_rows(items: Items) -> scipy.sparse.csr_array:
    return scipy.sparse.csr_array(
        (items.values, items.indices, items.indptr), (items.n_items, items.n_features)
    )
