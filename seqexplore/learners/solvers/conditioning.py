"""Two changes of variables that leave a penalised optimum where it is, and reach it sooner."""

from typing import NamedTuple

import numpy as np
import scipy.sparse

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled
from seqexplore.core.jit.lanes import LANES, keep, load, splat, store, total
from seqexplore.features.items import Items

_DIRECTIONS = 48
_COMMON = 0.004  # the directions are sought among the features that this share of the items have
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


class Trades(NamedTuple):
    """Moves of a few weights together that change no probability, so that only the penalty resists them."""

    places: Array = np.empty((0, 0), np.int64)  # (moves, weights moved), in the flattened weights
    amounts: Array = np.empty(0, np.float32)  # (weights moved,) the same for every move, and of length 1

    def along(self, vector: Array) -> Array:
        return vector.take(self.places) @ self.amounts


class Preconditioner:
    """A rough inverse Hessian, M = R (I + U C Uᵀ) R + Σ t tᵀ. Each part saves many passes on some data.

    R is diagonal, and shortens the steps of the weights along which the objective curves most. On entities,
    a common word that is never a name is far flatter than a rare one that sometimes is.

    Features that occur together, as neighbouring pixels do, make a few directions far steeper than the
    rest: U holds those of XᵀX's largest eigenvalues, and C shrinks them, for every label alike.

    The `trades` t move weights that are each steep alone, so R would all but freeze them.

    Adding one number to all of a feature's weights changes no probability either, so at the optimum they sum
    to 0. R would lead away from that, and back only slowly. So the `centred` part of each step sums to 0 too.
    """

    def __init__(self, items: Items, link_counts: Array, sigma: float, width: int) -> None:
        peaks = np.zeros(items.n_features + len(link_counts), np.float32)
        peaks[: items.dense.shape[1]] = np.maximum(items.dense.max(axis=0), -items.dense.min(axis=0))
        np.maximum.at(peaks, items.indices, np.abs(items.values))
        self._shrinks = (_ORDINARY_VALUE / np.maximum(peaks, _ORDINARY_VALUE))[:, None] ** 2
        self._variance = np.float32(sigma**2)
        squares = np.bincount(items.indices, np.square(items.values, dtype=float), items.n_features)
        squares = np.append(squares, link_counts).astype(np.float32)
        squares[: items.dense.shape[1]] = np.einsum("ij,ij->j", items.dense, items.dense)
        is_common = np.bincount(items.indices, minlength=items.n_features) >= _COMMON * items.n_items
        is_common[: items.dense.shape[1]] = True
        self._common = np.flatnonzero(is_common)
        self.trades, self.centred = Trades(), (0, 0)  # so many of the first rows, and of their columns
        self.adapt(np.repeat(np.float32(_TYPICAL_SPREAD) * squares[:, None], width, axis=1))

        roots = self._roots[:, :1]
        values, self._directions = _principal_directions(items, self._common, roots)
        of_penalty = np.sum(roots**2 / self._shrinks[self._common]) / max(len(roots), 1)
        steepness = of_penalty + _TYPICAL_SPREAD * self._variance * values
        shares = np.maximum((steepness / steepness[:1]) ** -_DAMPING, _LEAST_SHARE)
        self._corrections = (shares - 1).astype(np.float32)[:, None]

    def adapt(self, curvatures: Array) -> None:
        """Set R from the second derivative of the loss along each weight. It keeps and overwrites them."""
        curvatures *= self._shrinks
        curvatures *= self._variance
        curvatures += 1
        self._diagonal = np.power(curvatures, np.float32(-_DAMPING), out=curvatures)  # R²
        self._diagonal *= self._shrinks
        self._roots = np.sqrt(self._diagonal[self._common])

    def apply(self, vector: Array, factor: float) -> None:
        """vector = factor · M vector."""
        vector *= np.float32(factor)
        along, traded = self._along(vector), self.trades.along(vector)
        vector *= self._diagonal
        vector[self._common] += self._roots * (self._directions @ (self._corrections * along))
        np.add.at(
            vector.reshape(-1), self.trades.places.ravel(), np.outer(traded, self.trades.amounts).ravel()
        )
        _centre(vector, *self.centred)

    def quadratic(self, vector: Array, spare: Array) -> float:
        """vector · M vector. `spare` is overwritten."""
        # The common features apart, since their correction takes away nearly all of a large sum.
        np.multiply(vector, self._diagonal, out=spare)[self._common] = 0
        common = np.sum(np.square(self._roots * vector[self._common], dtype=float))
        common += np.sum(self._corrections * np.square(self._along(vector), dtype=float))
        return float(np.vdot(spare, vector)) + float(common + np.sum(self.trades.along(vector) ** 2))

    def _along(self, vector: Array) -> Array:
        """Uᵀ R vector."""
        return self._directions.T @ (self._roots * vector[self._common])


@compiled
def _centre(vector: Array, n_rows: int, n_labels: int) -> None:
    """Subtract from each of the first rows its mean. The padding stays 0."""
    for row in range(n_rows):
        sums = splat(0.0)
        for lane in range(0, n_labels, LANES):
            sums += load(vector, row, lane)
        mean = splat(total(sums) / n_labels)
        for lane in range(0, n_labels, LANES):
            store(vector, row, lane, keep(load(vector, row, lane) - mean, n_labels - lane, splat(0.0)))


def find_constant(items: Items) -> tuple[int, float] | None:
    """A sparse feature that has the same value in every item, and that value."""
    for feature in np.flatnonzero(np.bincount(items.indices) == items.n_items).tolist():
        values = items.values[items.indices == feature]
        if values[0] and (values == values[0]).all():
            return feature, float(values[0])
    return None


def _principal_directions(items: Items, features: Array, scales: Array) -> tuple[Array, Array]:
    """The top eigenvalues of the scaled XᵀX, rising, and their vectors, by subspace iteration.

    X has only these features, which begin with all the dense ones.
    """
    rows, dense = _sparse_rows(items)[:, features], items.dense

    def gram_times(vectors: Array) -> Array:
        checkpoint()
        vectors = vectors * scales
        projected = rows @ vectors + dense @ vectors[: dense.shape[1]]
        result = rows.T @ projected
        result[: dense.shape[1]] += dense.T @ projected
        return result * scales

    shape = (len(features), min(_DIRECTIONS, len(features)))
    basis = np.random.default_rng(0).standard_normal(shape, np.float32)
    for _ in range(2):
        basis = np.linalg.qr(gram_times(basis))[0]
    values, rotation = np.linalg.eigh(basis.T @ gram_times(basis))
    return np.maximum(values, 0), basis @ rotation


def _sparse_rows(items: Items) -> scipy.sparse.csr_array:
    return scipy.sparse.csr_array(
        (items.values, items.indices, items.indptr), (items.n_items, items.n_features)
    )
