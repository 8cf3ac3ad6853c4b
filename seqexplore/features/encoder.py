"""The feature map that the chain learners share, computed once for a whole sweep."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from seqexplore.core.arrays import Array, State, digest, nest, pack_json, unnest, unpack_json
from seqexplore.core.cache import BoundedCache
from seqexplore.data.inputs import Inputs
from seqexplore.features.items import Items
from seqexplore.features.kernel_map import KernelMap
from seqexplore.features.linear import CONSTANT, LinearEncoder, constant_feature, plan
from seqexplore.features.template import Template

KERNEL_FEATURE = "kernel feature"
_FAR_APART = 100  # the ratio of two columns' ranges at which a penalty all but ignores the narrower
_FAR_FROM_ONE = 1000

_CACHE: BoundedCache[tuple[Any, Items]] = BoundedCache()


@dataclass(frozen=True, eq=False)
class Encoder:
    """Fitted on training inputs alone. With a kernel, its map follows the linear features."""

    key: str
    linear: LinearEncoder
    kernel_map: KernelMap | None
    bias: bool

    def linear_items(self, inputs: Inputs) -> Items:
        """The features before any kernel map."""
        return _CACHE.get((self.key, inputs.fingerprint), lambda: (None, self.linear.transform(inputs)))[1]

    def transform(self, inputs: Inputs) -> Items:
        items = self.linear_items(inputs)
        if self.kernel_map is None:
            return items
        mapped = self.kernel_map.project(items, 0, items.n_items, self.kernel_map.projection)
        return Items.of(items.offsets, mapped, constant_feature(items.n_items, self.bias))

    def row(self, inputs: Inputs, item: int) -> scipy.sparse.csr_array:
        """One item's features, without mapping the others."""
        items = self.linear_items(inputs)
        if self.kernel_map is None:
            return items.matrix(item, item + 1)
        mapped = self.kernel_map.project(items, item, item + 1, self.kernel_map.projection)
        return scipy.sparse.csr_array(np.hstack([mapped, np.ones((1, int(self.bias)))]))

    def names(self) -> list[str]:
        if self.kernel_map is None:
            return self.linear.names()
        return [f"{KERNEL_FEATURE} {number}" for number in range(self.kernel_map.rank)] + [
            CONSTANT
        ] * self.bias

    def state(self) -> State:
        about = {"encoder": pack_json([self.key, self.linear.to_json(), self.bias])}
        return about | nest("kernel", self.kernel_map.state() if self.kernel_map else {})

    @classmethod
    def restore(cls, state: Mapping[str, Array]) -> "Encoder":
        key, linear, bias = unpack_json(state["encoder"])
        kernel = unnest("kernel", state)
        return cls(key, LinearEncoder.from_json(linear), KernelMap.restore(kernel) if kernel else None, bias)


def encode(inputs: Inputs, template: Template) -> tuple[Encoder, Items]:
    """Fit an encoder to training inputs, and give it with their item matrix."""
    if template.scale == "auto" and inputs.numbers is not None and inputs.number_names is None:
        _warn_of_scales(inputs.numbers)
    return _encoded(inputs, template)


def _warn_of_scales(numbers: Array) -> None:
    highs, lows = np.fmax.reduce(numbers, axis=0), np.fmin.reduce(numbers, axis=0)
    varied = highs > lows
    if not varied.any():
        return
    ranges, largest = (highs - lows)[varied], np.maximum(highs, -lows)[varied].max()
    if ranges.max() > _FAR_APART * ranges.min():
        problem = f"are on scales far apart, with ranges from {ranges.min():.3g} to {ranges.max():.3g}"
    elif largest > _FAR_FROM_ONE:
        problem = f"reach {largest:.3g}, a scale far from that of the other features"
    else:
        return
    warnings.warn(
        f"The columns of X {problem}. Arrays are used as given, so the model may learn poorly. "
        "Pass scale=True to standardise them, or scale=False to keep them and silence this.",
        stacklevel=2,
    )


def _encoded(inputs: Inputs, template: Template) -> tuple[Encoder, Items]:
    if template.kernel == "linear":
        template = template.linear()
    elif template.random_state is None:
        template = replace(template, random_state=int(np.random.default_rng().integers(2**32)))
    key = digest(inputs.fingerprint, vars(template))

    def fit() -> tuple[Encoder, Items]:
        if template.kernel == "linear":
            linear, items = LinearEncoder.fit(inputs, template)
            _CACHE.get((key, inputs.fingerprint), lambda: (None, items))
            return Encoder(key, linear, None, template.bias), items
        plain, items = _encoded(inputs, replace(template.linear(), bias=False))
        numeric = bool(plain.linear.schema.means) and not plain.linear.schema.columns
        mapped = Encoder(plain.key, plain.linear, KernelMap.fit(items, template, numeric), template.bias)
        return mapped, mapped.transform(inputs)

    return _CACHE.get(key, fit)


def forget_encodings() -> None:
    """Empty the cache, so that a benchmark counts the encoding too."""
    _CACHE.clear()


class MatrixSize(NamedTuple):
    n_features: int
    nbytes: int  # at the peak of encoding


def estimate_size(inputs: Inputs, template: Template) -> MatrixSize:
    """A quick guess at what `encode` would give."""
    columns = [column.compact() for column in inputs.columns]
    words, context = plan(columns, template)
    window = 2 * context + 1
    n_features = stored = 1.0
    for column in columns:
        distinct = len(column.values)
        own = 2 + 2 * template.affixes if column.name in words else 0
        runs = [min(distinct**length, inputs.n_items) for length in range(1, template.ngrams + 1)]
        n_features += window * sum(runs) + 0.4 * own * distinct
        stored += inputs.n_items * (window * template.ngrams + own)
    if inputs.numbers is not None:
        n_features += window * inputs.numbers.shape[1]
        stored += window * inputs.numbers.size / 2
    if inputs.sparse is not None:
        n_features += window * min(inputs.sparse.shape[1], inputs.sparse.nnz)
        stored += window * inputs.sparse.nnz
    if template.kernel == "linear":
        return MatrixSize(int(n_features), int(32 * stored))
    rank = min(template.kernel_rank, inputs.n_items)
    return MatrixSize(rank + 1, int(48 * stored + 4 * rank * inputs.n_items + 64 * rank**2))
