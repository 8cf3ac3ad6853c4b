"""What a model learnt about its input's columns, so that later input is read the same way."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse

from seqexplore.core.arrays import Array
from seqexplore.core.errors import InputError
from seqexplore.data.column import Column
from seqexplore.data.inputs import Inputs

LARGEST_VALUE = 1e12  # squares and their sums must fit single precision


@dataclass(frozen=True)
class Schema:
    """Every field is a JSON value. Means and scales come from the training data alone."""

    described: str
    columns: list[str]
    number_names: list[str] | None  # None where the numbers are a plain array
    means: list[float]
    scales: list[float]
    sparse_names: list[str] | None  # None unless the items are feature dicts

    @classmethod
    def fit(cls, inputs: Inputs, columns: str = "") -> "Schema":
        """`columns` names the columns to use, with commas between; empty means all."""
        inputs = _chosen(inputs, columns)
        means, scales = _moments(inputs)
        sparse_names = None
        if inputs.sparse is not None:
            used = np.flatnonzero(np.bincount(inputs.sparse.indices[inputs.sparse.data != 0]))
            sparse_names = [inputs.sparse_names[index] for index in used.tolist()]
        return cls(
            _described(inputs),
            [column.name for column in inputs.columns],
            None if inputs.number_names is None else list(inputs.number_names),
            means.tolist(),
            scales.tolist(),
            sparse_names,
        )

    def strings(self, inputs: Inputs) -> list[Column]:
        """The model's nominal and text columns, without the values that these items lack."""
        named = {column.name: column for column in inputs.columns}
        if len(self.columns) == len(named) == 1:  # a list of strings has no name of its own
            named = {self.columns[0]: replace(inputs.columns[0], name=self.columns[0])}
        if not set(self.columns) <= set(named):
            raise self._mismatch(inputs)
        return [named[name].compact() for name in self.columns]

    def numbers(self, inputs: Inputs) -> Array:
        """(items, numbers) with the gaps filled; named numbers are standardised."""
        if not self.means:
            return np.empty((inputs.n_items, 0))
        if inputs.numbers is None or (self.number_names is None) != (inputs.number_names is None):
            raise self._mismatch(inputs)
        numbers = inputs.numbers
        if self.number_names is not None and inputs.number_names is not None:
            if not set(self.number_names) <= set(inputs.number_names):
                raise self._mismatch(inputs)
            places = [inputs.number_names.index(name) for name in self.number_names]
            return _in_range(np.nan_to_num((numbers[:, places] - self.means) / self.scales))
        if numbers.shape[1] != len(self.means):
            raise self._mismatch(inputs)
        gaps = np.isnan(numbers)
        return _in_range(np.where(gaps, self.means, numbers) if gaps.any() else numbers)

    def sparse(self, inputs: Inputs) -> scipy.sparse.csr_array:
        """(items, the features of the training dicts); any other feature is left out."""
        if self.sparse_names is None:
            return scipy.sparse.csr_array((inputs.n_items, 0))
        if inputs.sparse is None:
            raise self._mismatch(inputs)
        places = Column("", inputs.sparse.indices, inputs.sparse_names).codes_in(self.sparse_names)
        known = places >= 0
        ends = np.append(0, np.cumsum(known))[inputs.sparse.indptr]
        shape = (inputs.n_items, len(self.sparse_names))
        return scipy.sparse.csr_array((_in_range(inputs.sparse.data[known]), places[known], ends), shape)

    def names_of_numbers(self) -> list[str]:
        return self.number_names or [f"x{number}" for number in range(len(self.means))]

    def _mismatch(self, inputs: Inputs) -> InputError:
        return InputError(
            f"X holds {_described(inputs)}, but the model was trained on {self.described}. "
            "Give it input of the same form, or train it again."
        )


def _described(inputs: Inputs) -> str:
    if inputs.sparse is not None:
        return "feature dicts"
    if inputs.numbers is not None and inputs.number_names is None:
        return f"arrays of {inputs.numbers.shape[1]} numbers per item"
    if inputs.numbers is None and len(inputs.columns) == 1:
        return "strings"
    names = [repr(column.name) for column in inputs.columns]
    names += [f"{name!r} (numeric)" for name in inputs.number_names or ()]
    return f"the columns {', '.join(names[:12])}{', …' if len(names) > 12 else ''}"


def _chosen(inputs: Inputs, columns: str) -> Inputs:
    names = [column.name for column in inputs.columns] + list(inputs.number_names or ())
    wanted = [columns] if columns in names else [name.strip() for name in columns.split(",") if name.strip()]
    if not columns or not wanted:
        return inputs
    for name in wanted:
        if name not in names:
            remedy = f"Choose among {', '.join(map(repr, names))}" if names else "Leave columns empty"
            raise InputError(f"columns names {name!r}, which the data does not have. {remedy}.")
    numeric = {name: place for place, name in enumerate(inputs.number_names or ()) if name in wanted}
    return replace(
        inputs,
        columns=tuple(column for column in inputs.columns if column.name in wanted),
        numbers=inputs.numbers[:, list(numeric.values())] if numeric and inputs.numbers is not None else None,
        number_names=tuple(numeric) or None,
    )


def _moments(inputs: Inputs) -> tuple[Array, Array]:
    if inputs.numbers is None:
        return np.empty(0), np.empty(0)
    known = ~np.isnan(inputs.numbers)
    counts = np.maximum(known.sum(axis=0), 1)
    means = (inputs.numbers / counts).sum(axis=0, where=known)
    if inputs.number_names is None:
        return means, np.ones_like(means)
    # hypot, since the squares of very large measurements would overflow.
    spread = np.hypot.reduce(np.where(known, inputs.numbers - means, 0) / np.sqrt(counts), axis=0, initial=0)
    # A constant column has only rounding error for a spread.
    return means, np.where(spread > 1e-12 * np.abs(means), spread, 1.0)


def _in_range(values: Array) -> Array:
    if values.size and max(values.max(), -values.min()) > LARGEST_VALUE:
        raise InputError(f"X holds a number beyond ±{LARGEST_VALUE:g}. Scale the features down.")
    return values
