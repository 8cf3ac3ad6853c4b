"""An HMM's emission models. Each gives log P(its share of the item | label), as (items, K)."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array, State, nest, unnest
from seqexplore.core.disk.stored import places, reals, require
from seqexplore.data.column import Column
from seqexplore.features.linear import LinearEncoder
from seqexplore.features.schema import FeatureName
from seqexplore.features.template import at_distance

_NUMBERS_AT_ONCE = 2**18  # few enough to stay in the processor's cache


class Symbols(NamedTuple):
    """P(value | label) = (count + α) / (label count + α (V + 1)), for an attribute with V values.

    The extra value stands for any that is unknown or absent. Attributes multiply, as in naive Bayes.
    """

    features: Array  # their columns in the item matrix
    attributes: Array  # the attribute of each
    log_known: Array  # (features, K)
    log_unknown: Array  # (attributes, K)

    @classmethod
    def fit(
        cls, rows: csr_array, members: csr_array, features: Array, attributes: Array, alpha: float
    ) -> "Symbols":
        """`members` is (K, items), with a 1 for each item's label."""
        rows, grouping = rows[:, features], _grouping(attributes)
        counts = (members @ rows).toarray().T + alpha
        absent = members.sum(axis=1) - (members @ _present(rows, grouping)).toarray().T + alpha
        totals = grouping.T @ counts + absent
        return cls(features, attributes, np.log(counts / totals[attributes]), np.log(absent / totals))

    def log_probabilities(self, rows: csr_array) -> Array:
        rows = rows[:, self.features]
        unknown = self.log_unknown.sum(axis=0) - _present(rows, _grouping(self.attributes)) @ self.log_unknown
        return rows @ self.log_known + unknown


class Gaussians(NamedTuple):
    """A Gaussian per label over the first features, with α added to the covariance's diagonal."""

    means: Array  # (K, D)
    whiteners: Array  # (K, D, D): U with U Uᵀ the inverse covariance
    log_scales: Array  # (K,)

    @classmethod
    def fit(cls, numbers: Array, labels: Array, alpha: float) -> "Gaussians":
        means, whiteners, log_scales = [], [], []
        for own in np.split(numbers[np.argsort(labels, kind="stable")], np.cumsum(np.bincount(labels))[:-1]):
            checkpoint()
            means.append(own.mean(axis=0))
            variances, axes = np.linalg.eigh((own - means[-1]).T @ (own - means[-1]) / len(own))
            variances = np.maximum(variances, 0) + alpha
            whiteners.append((axes / np.sqrt(variances)).astype(np.float32))
            log_scales.append(-np.log(2 * np.pi * variances).sum() / 2)
        return cls(np.array(means), np.array(whiteners), np.array(log_scales))

    def log_probabilities(self, rows: csr_array) -> Array:
        n_labels, size = self.means.shape
        distances = np.zeros((n_labels, rows.shape[0]))
        numbers, means = rows[:, :size].astype(np.float32).toarray(), self.means.astype(np.float32)
        step = _NUMBERS_AT_ONCE // (2 * size + 2) + 1
        for start in range(0, len(numbers) if size else 0, step):
            for label in range(n_labels):
                checkpoint()
                white = (numbers[start : start + step] - means[label]) @ self.whiteners[label]
                distances[label, start : start + step] = np.einsum("ij,ij->i", white, white)
        return self.log_scales - np.minimum(distances.T, 1e30) / 2


class Measurements(NamedTuple):
    """The real-valued features of dicts, as independent Gaussians; an absent one is zero."""

    features: Array
    means: Array  # (features, K)
    variances: Array

    @classmethod
    def fit(cls, rows: csr_array, members: csr_array, features: Array, alpha: float) -> "Measurements":
        rows, counts = rows[:, features], members.sum(axis=1)
        means = (members @ rows).toarray().T / counts
        variances = (members @ (rows * rows)).toarray().T / counts - means**2
        return cls(features, means, np.maximum(variances, 0) + alpha)

    def log_probabilities(self, rows: csr_array) -> Array:
        rows = rows[:, self.features]
        at_zero = (self.means**2 / self.variances + np.log(2 * np.pi * self.variances)).sum(axis=0)
        return rows @ (self.means / self.variances) - ((rows * rows) @ (1 / self.variances) + at_zero) / 2


class Emissions(NamedTuple):
    """Every feature belongs to one of three models, which are independent given the label."""

    symbols: Symbols
    gaussians: Gaussians
    measurements: Measurements

    @classmethod
    def fit(
        cls, rows: csr_array, labels: Array, encoder: LinearEncoder, alpha: float, left_out: range
    ) -> "Emissions":
        """The features `left_out` are another model's."""
        members = csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
        # The numbers come first. Any later feature is a symbol's indicator if it is only ever 0 or 1.
        n_numbers = len(encoder.schema.means) * len(encoder.distances)
        later = np.arange(n_numbers, rows.shape[1])
        real = np.isin(later, rows.indices[(rows.data != 0) & (rows.data != 1)])
        counted = ~real & ((later < left_out.start) | (later >= left_out.stop))
        attributes = _attributes(encoder).take(np.flatnonzero(counted)).compact().codes
        return cls(
            Symbols.fit(rows, members, later[counted], attributes, alpha),
            Gaussians.fit(rows[:, :n_numbers].toarray(), labels, alpha),
            Measurements.fit(rows, members, later[real], alpha),
        )

    def log_probabilities(self, rows: csr_array) -> Array:
        total = self.symbols.log_probabilities(rows)
        for model in (self.gaussians, self.measurements):
            checkpoint()  # one long sequence with many labels makes each of these slow
            total += model.log_probabilities(rows)
        return total

    def state(self) -> State:
        symbols, gaussians, dicts = (model._asdict() for model in self)
        return nest("symbols", symbols) | nest("gaussians", gaussians) | nest("dicts", dicts)

    @classmethod
    def restore(cls, state: Mapping[str, Array], n_features: int, n_labels: int) -> "Emissions":
        symbols = Symbols(**unnest("symbols", state))
        n_symbols = len(places(symbols.features, None, below=n_features))
        places(symbols.attributes, n_symbols, below=n_symbols)
        reals(symbols.log_known, n_symbols, n_labels)
        reals(symbols.log_unknown, symbols.attributes.max(initial=-1) + 1, n_labels)

        gaussians = Gaussians(**unnest("gaussians", state))
        size = reals(gaussians.means, n_labels, None).shape[1]
        reals(gaussians.whiteners, n_labels, size, size)
        reals(gaussians.log_scales, n_labels)

        dicts = Measurements(**unnest("dicts", state))
        n_measured = len(places(dicts.features, None, below=n_features))
        reals(dicts.means, n_measured, n_labels)
        require(size <= n_features and (reals(dicts.variances, n_measured, n_labels) > 0).all())
        return cls(symbols, gaussians, dicts)


def _attributes(encoder: LinearEncoder) -> Column:
    """The attribute of each feature after the numbers. "word=a" and "word=the" have the same one."""
    names = [at_distance("outside", distance) for distance in encoder.flagged]
    names += [name for name, values in encoder.vocabularies.items() for _ in values]
    # All of a neighbour's features, such as "-1:word=the" and "-1:title", make one bag of symbols. They
    # repeat each other, and as separate attributes they did no better on the validation data of pos and wnut.
    parts = map(FeatureName.of, encoder.schema.sparse_names or ())
    keys = [each.position or each.key + each.separator for each in parts]
    names += [at_distance(key, distance) for distance in encoder.distances for key in keys]
    return Column.of("attribute", names)


def _grouping(attributes: Array) -> csr_array:
    """(features, attributes), with a 1 for each feature's attribute."""
    shape = (len(attributes), attributes.max(initial=-1) + 1)
    return csr_array((np.ones(len(attributes)), attributes, np.arange(len(attributes) + 1)), shape)


def _present(rows: csr_array, grouping: csr_array) -> csr_array:
    """(items, attributes), with a 1 where the item has a known value of the attribute."""
    return ((rows @ grouping) != 0).astype(np.float64)
