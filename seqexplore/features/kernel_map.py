"""Nyström features, whose dot products approximate a kernel: z(x) = k(x, landmarks) K^(-1/2)."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array, State, pack_json, unpack_json
from seqexplore.core.disk.stored import places, reals, require
from seqexplore.core.errors import InputError
from seqexplore.core.interruption import interruptible, killable
from seqexplore.features.items import Items
from seqexplore.features.template import Template

DEGREE = 3
_ROWS_AT_ONCE = 512
_MOST_SAMPLED = 20_000  # items, to find the principal axes
_MOST_QUICK_RANK = 1200  # up to here, decomposing the landmarks' kernel takes about a second
_LEAST_EXPONENT = -50  # of e; numbers closer to zero are slow for the processor to multiply
_MOST_DENSE_FEATURES = 2_000  # wider rows, such as words', stay sparse


@dataclass(frozen=True, eq=False)
class KernelMap:
    """rbf is exp(−γ‖x − z‖²) and poly is (1 + γ x·z)³."""

    kernel: str
    gamma: float
    axes: Array  # (features, components): the principal axes that rows are projected on; may be empty
    landmarks: Any  # (rank, features or components), dense or sparse
    projection: Array  # (rank, rank)

    @classmethod
    def fit(cls, items: Items, template: Template, numeric: bool) -> "KernelMap":
        """γ is relative to the data's spread, and mapped rows are about as long as the given ones.

        So one width suits any scale of input, and C and sigma keep their useful range.
        """
        from sklearn.kernel_approximation import Nystroem  # slow to import, and seldom needed

        if not items.n_features:
            raise InputError('X has no features for a kernel to compare. Give some, or use kernel="linear".')
        axes = _principal_axes(items, template.kernel_components if numeric else "all")
        rows = items.matrix() @ axes if axes.size else items.matrix()
        mean_square = float((rows * rows).sum()) / items.n_items or 1.0
        mean_distance = 2 * (mean_square - float(np.sum(rows.mean(axis=0) ** 2)))
        spread = mean_distance if template.kernel == "rbf" else mean_square
        gamma = 1 / (template.kernel_width * max(spread, 1e-9 * mean_square))
        rank = min(template.kernel_rank, items.n_items)
        chosen = np.random.default_rng(template.random_state).permutation(items.n_items)[:rank]
        nystroem = Nystroem(
            template.kernel, gamma=gamma, coef0=1, degree=DEGREE, n_components=rank, random_state=0
        )
        fit = partial(nystroem.fit, _dense_if_narrow(rows[chosen]))
        nystroem = interruptible(fit) if rank <= _MOST_QUICK_RANK else killable(fit)
        own_similarity = 1.0 if template.kernel == "rbf" else (1 + gamma * mean_square) ** DEGREE
        projection = nystroem.normalization_.T * np.sqrt(mean_square / own_similarity)
        return cls(template.kernel, gamma, axes, nystroem.components_, np.ascontiguousarray(projection))

    @property
    def rank(self) -> int:
        return len(self.projection)

    def project(self, items: Items, start: int, end: int, onto: Array) -> Array:
        """k(items[start:end], landmarks) @ onto, worked in the precision of `onto`."""
        result = np.empty((end - start, onto.shape[1]), np.float32)
        for first in range(start, end, _ROWS_AT_ONCE):
            checkpoint()
            rows = items.matrix(first, min(first + _ROWS_AT_ONCE, end))
            similarities = self._similarities(
                rows @ self.axes if self.axes.size else _dense_if_narrow(rows), onto.dtype
            )
            result[first - start : first - start + len(similarities)] = similarities @ onto
        return result

    def _similarities(self, rows: Any, precision: Any) -> Array:
        landmarks = self.landmarks
        if self.kernel == "rbf" and not scipy.sparse.issparse(rows):
            # Distances keep their digits when they are taken near the origin.
            rows, landmarks = rows - landmarks[0], landmarks - landmarks[0]
        rows, landmarks = ((each * np.sqrt(self.gamma)).astype(precision) for each in (rows, landmarks))
        products = rows @ landmarks.T
        products = products.toarray() if scipy.sparse.issparse(products) else products
        if self.kernel == "poly":
            products += 1
            return products * products * products
        products *= 2
        products -= (rows * rows).sum(axis=1)[:, None]
        products -= (landmarks * landmarks).sum(axis=1)
        return np.exp(np.clip(products, _LEAST_EXPONENT, 0, out=products), out=products)

    def state(self) -> State:
        rows = scipy.sparse.csr_array(self.landmarks)
        about = pack_json([self.kernel, self.gamma, rows.shape])
        landmarks = {"data": rows.data, "indices": rows.indices, "indptr": rows.indptr}
        return {"about": about, "axes": self.axes, "projection": self.projection, **landmarks}

    @classmethod
    def restore(cls, state: Mapping[str, Array], n_features: int) -> "KernelMap":
        """`n_features` is the width of the rows that it will be given."""
        kernel, gamma, (rank, width) = unpack_json(state["about"])
        require(kernel in ("rbf", "poly") and 0 < gamma < np.inf and rank > 0)
        axes, projection = reals(state["axes"], None, None), reals(state["projection"], rank, rank)
        require(axes.shape == (n_features, width) if axes.size else width == n_features)
        values = reals(state["data"], None)
        columns, ends = places(state["indices"], len(values), below=width), places(state["indptr"], rank + 1)
        require(ends[0] == 0 and ends[-1] == len(values) and (ends[1:] >= ends[:-1]).all())
        rows = scipy.sparse.csr_array((values, columns, ends), (rank, width))
        return cls(kernel, gamma, axes, _dense_if_narrow(rows), projection)


def _principal_axes(items: Items, count: int | str) -> Array:
    """The directions in which the items vary most. The others mostly add noise to distances."""
    from sklearn.decomposition import PCA

    if isinstance(count, str) or count >= min(items.n_features, items.n_items):
        return np.empty((0, 0))
    sample = items.matrix()[:: items.n_items // _MOST_SAMPLED + 1].toarray()
    with np.errstate(invalid="ignore"):  # PCA divides by the total variance, which may be zero
        fitted = interruptible(lambda: PCA(count, random_state=0).fit(sample))
    return np.ascontiguousarray(fitted.components_.T)


def _dense_if_narrow(rows: Any) -> Any:
    return rows.toarray() if scipy.sparse.issparse(rows) and rows.shape[1] <= _MOST_DENSE_FEATURES else rows
