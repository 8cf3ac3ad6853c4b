"""The feature map that the chain learners share, computed once for a whole sweep."""

import uuid
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from seqexplore.core.cache import BoundedCache
from seqexplore.core.disk.arrays import Array, State, digest, nest, pack_json, unnest, unpack_json
from seqexplore.data.inputs import Inputs
from seqexplore.features.blocks.choice import Added, Choice
from seqexplore.features.blocks.names import AUTO, SOURCES
from seqexplore.features.items import Items
from seqexplore.features.kernel_map import KernelMap
from seqexplore.features.linear import CONSTANT, LinearEncoder, constant_feature, plan
from seqexplore.features.schema import chosen_columns
from seqexplore.features.template import Template

KERNEL_FEATURE = "kernel feature"
_FAR_APART = 100  # the ratio of two columns' ranges at which a penalty all but ignores the narrower
_FAR_FROM_ONE = 1000
_USUAL = Choice()

_CACHE: BoundedCache[tuple[Any, Items]] = BoundedCache()


@dataclass(frozen=True, eq=False)
class Encoder:
    """Fitted on training inputs alone. With a kernel, its map follows the linear features.

    Those are laid out as the vectors, the data's own features, the word lists' and the function's.
    """

    key: str
    linear: LinearEncoder
    kernel_map: KernelMap | None
    bias: bool
    added: Added = field(default_factory=Added)
    coders: dict[str, LinearEncoder] = field(default_factory=dict)  # for the tables of `added`

    def linear_items(self, inputs: Inputs) -> Items:
        """The features before any kernel map."""

        def encoded() -> tuple[None, Items]:
            more = [self.coders[block].transform(table) for block, table in self.added.tables(inputs).items()]
            return None, _side_by_side(self.added, inputs, self.linear.transform(inputs), more)

        return _CACHE.get((self.key, inputs.fingerprint), encoded)[1]

    @property
    def n_vector_features(self) -> int:
        """How many of the first features are the dimensions of a vector."""
        return self.added.width if self.kernel_map is None else 0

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
            more = [self.added.prefix(at) + name for at, each in self.coders.items() for name in each.names()]
            return (self.added.vectors.names() if self.added.vectors else []) + self.linear.names() + more
        return [f"{KERNEL_FEATURE} {number}" for number in range(self.kernel_map.rank)] + [
            CONSTANT
        ] * self.bias

    def state(self) -> State:
        about = {"encoder": pack_json([self.key, self.linear.to_json(), self.bias])}
        about |= {f"coders/{block}": pack_json(each.to_json()) for block, each in self.coders.items()}
        about |= nest("added", self.added.state())
        return about | nest("kernel", self.kernel_map.state() if self.kernel_map else {})

    @classmethod
    def restore(cls, state: Mapping[str, Array], choice: Choice = _USUAL) -> "Encoder":
        key, linear, bias = unpack_json(state["encoder"])
        kernel, coders = unnest("kernel", state), unnest("coders", state)
        # The key finds cached features. So it follows what was read, and a function may have changed since.
        read = [state[name] for name in sorted(state) if not name.startswith("kernel/")]
        plain = cls(
            uuid.uuid4().hex if choice.function else digest(key, *read),
            LinearEncoder.from_json(linear),
            None,
            bias,
            Added.restore(unnest("added", state), choice),
            {
                block: LinearEncoder.from_json(unpack_json(coders[block]))
                for block in SOURCES
                if block in coders
            },
        )
        return replace(plain, kernel_map=KernelMap.restore(kernel, len(plain.names()))) if kernel else plain


def _side_by_side(added: Added, inputs: Inputs, own: Items, more: list[Items]) -> Items:
    if added.vectors is None and not more:
        return own
    dense = own.dense
    if added.vectors is not None:
        vectors = added.vectors.transform(inputs)
        dense = np.hstack([vectors, dense]) if dense.size else vectors
    sparse = [own.sparse(), *(each.matrix() for each in more)]
    return Items.of(inputs.offsets, dense, scipy.sparse.hstack(sparse, "csr", np.float32))


def encode(inputs: Inputs, template: Template, choice: Choice = _USUAL) -> tuple[Encoder, Items]:
    """Fit an encoder to training inputs, and give it with their item matrix."""
    if template.scale == "auto" and inputs.numbers is not None and inputs.number_names is None:
        _warn_of_scales(inputs.numbers)
    return _encoded(inputs, template, choice)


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


def _encoded(inputs: Inputs, template: Template, choice: Choice) -> tuple[Encoder, Items]:
    if template.kernel == "linear":
        template = template.linear()
    elif template.random_state is None:
        template = replace(template, random_state=int(np.random.default_rng().integers(2**32)))
    key = digest(inputs.fingerprint, vars(template), choice.adds and choice.key())

    def fit() -> tuple[Encoder, Items]:
        if template.kernel == "linear":
            encoder, items = _fit_linear(key, inputs, template, choice)
            _CACHE.get((key, inputs.fingerprint), lambda: (None, items))
            return encoder, items
        plain, items = _encoded(inputs, replace(template.linear(), bias=False), choice)
        numeric = bool(plain.linear.schema.means or plain.added.width) and not plain.linear.schema.columns
        mapped = replace(plain, kernel_map=KernelMap.fit(items, template, numeric), bias=template.bias)
        return mapped, mapped.transform(inputs)

    return _CACHE.get(key, fit)


def _fit_linear(key: str, inputs: Inputs, template: Template, choice: Choice) -> tuple[Encoder, Items]:
    chosen = chosen_columns(inputs, template.columns)
    linear, own = LinearEncoder.fit(choice.own_inputs(chosen), replace(template, columns=""))
    added, fitted = Added.fit(choice, chosen), {}
    for block, table in added.tables(inputs).items():
        # A function sees the whole sequence, so it can look at the neighbours for itself.
        context = 0 if block == "function" else linear.context
        plain = Template(features="symbols", scale=template.scale, input_context=context, bias=False)
        fitted[block] = LinearEncoder.fit(table, plain)
    encoder = Encoder(key, linear, None, template.bias, added, {at: each for at, (each, _) in fitted.items()})
    return encoder, _side_by_side(added, inputs, own, [items for _, items in fitted.values()])


def forget_encodings() -> None:
    """Empty the cache, so that a benchmark counts the encoding too."""
    _CACHE.clear()


class MatrixSize(NamedTuple):
    n_features: int
    nbytes: int  # at the peak of encoding


def estimate_size(inputs: Inputs, template: Template, choice: Choice = _USUAL) -> MatrixSize:
    """A quick guess at what `encode` would give."""
    if choice.blocks != AUTO:
        inputs = choice.own_inputs(chosen_columns(inputs, template.columns))
    columns = [column.compact() for column in inputs.columns]
    words, context = plan(columns, template)
    window = 2 * context + 1
    n_features = 1.0 + choice.width()
    stored = 1.0 + choice.width() * inputs.n_items / 3  # dense, so with no indices beside the values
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
