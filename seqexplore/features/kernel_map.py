"""Nyström features, whose dot products approximate a kernel: z(x) = k(x, landmarks) K^(-1/2)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse

from seqexplore.core.arrays import Array, State, pack_json, unpack_json
from seqexplore.core.cancellation import checkpoint
from seqexplore.features.items import Items
from seqexplore.features.template import Template

DEGREE = 3
_ROWS_AT_ONCE = 512
_MOST_DENSE_FEATURES = 2_000  # wider rows, such as words', stay sparse


@dataclass(frozen=True, eq=False)
class KernelMap:
    """rbf is exp(−γ‖x − z‖²) and poly is (1 + γ x·z)³."""

    kernel: str
    gamma: float
    landmarks: Any  # (rank, features), dense or sparse
    projection: Array  # (rank, rank)

    @classmethod
    def fit(cls, items: Items, template: Template) -> "KernelMap":
        """γ is relative to the data's spread, and mapped rows are about as long as the given ones.

        So one width suits any scale of input, and C and sigma keep their useful range.
        """
        from sklearn.kernel_approximation import Nystroem  # slow to import, and seldom needed

        rows = items.matrix()
        mean_square = float(items.squared_norms().mean()) or 1.0
        mean_distance = 2 * (mean_square - float(np.sum(rows.mean(axis=0) ** 2)))
        spread = mean_distance if template.kernel == "rbf" else mean_square
        gamma = 1 / (template.kernel_width * max(spread, 1e-9 * mean_square))
        rank = min(template.kernel_rank, items.n_items)
        chosen = np.random.default_rng(template.random_state).permutation(items.n_items)[:rank]
        nystroem = Nystroem(
            template.kernel, gamma=gamma, coef0=1, degree=DEGREE, n_components=rank, random_state=0
        ).fit(_fitting_form(rows[chosen]))
        own_similarity = 1.0 if template.kernel == "rbf" else (1 + gamma * mean_square) ** DEGREE
        projection = nystroem.normalization_.T * np.sqrt(mean_square / own_similarity)
        return cls(template.kernel, gamma, nystroem.components_, projection)

    @property
    def rank(self) -> int:
        return len(self.projection)

    def project(self, items: Items, start: int, end: int, onto: Array) -> Array:
        """k(items[start:end], landmarks) @ onto, worked in the precision of `onto`."""
        landmarks = self.landmarks.astype(onto.dtype)
        result = np.empty((end - start, onto.shape[1]), np.float32)
        for first in range(start, end, _ROWS_AT_ONCE):
            checkpoint()
            last = min(first + _ROWS_AT_ONCE, end)
            rows = _fitting_form(items.matrix(first, last).astype(onto.dtype))
            result[first - start : last - start] = self._similarities(rows, landmarks) @ onto
        return result

    def _similarities(self, rows: Any, landmarks: Any) -> Array:
        products = (rows * self.gamma) @ landmarks.T
        products = products.toarray() if scipy.sparse.issparse(products) else products
        if self.kernel == "poly":
            products += 1
            return products * products * products
        products *= 2
        products -= self.gamma * (rows * rows).sum(axis=1)[:, None]
        products -= self.gamma * (landmarks * landmarks).sum(axis=1)
        return np.exp(products, out=products)

    def state(self) -> State:
        rows = scipy.sparse.csr_array(self.landmarks)
        arrays = {"data": rows.data, "indices": rows.indices, "indptr": rows.indptr}
        return {
            "about": pack_json([self.kernel, self.gamma, rows.shape]),
            "projection": self.projection,
        } | arrays

    @classmethod
    def restore(cls, state: Mapping[str, Array]) -> "KernelMap":
        kernel, gamma, shape = unpack_json(state["about"])
        rows = scipy.sparse.csr_array((state["data"], state["indices"], state["indptr"]), tuple(shape))
        return cls(kernel, gamma, _fitting_form(rows), state["projection"])


def _fitting_form(rows: scipy.sparse.csr_array) -> Any:
    return rows.toarray() if rows.shape[1] <= _MOST_DENSE_FEATURES else rows
