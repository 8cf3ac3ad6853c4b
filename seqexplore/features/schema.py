"""How every learner reads its input: the columns that training saw, their scaling, and feature names.

A `Schema` gives three blocks: `strings`, `numbers` and `sparse`. Chain learners lay them out as a
matrix (`linear.py`), and window classifiers as a table of codes (`window_items.py`).
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import scipy.sparse

from seqexplore.core.disk.arrays import Array
from seqexplore.core.disk.stored import require
from seqexplore.core.errors import InputError
from seqexplore.data.column import Column
from seqexplore.data.inputs import Inputs

_FEATURE_NAME = re.compile(r"([-+\d]+:(?=[^:=]+[:=]))?([^:=]*)([:=]?)(.*)", re.DOTALL)


class FeatureName(NamedTuple):
    """The parts of a name such as "-1:word=the", from a feature dict. Any of them may be empty."""

    position: str  # "-1:"
    key: str  # "word"
    separator: str  # ":" or "="
    value: str  # "the"

    @classmethod
    def of(cls, name: str) -> "FeatureName":
        return cls(*_FEATURE_NAME.findall(name)[0])


@dataclass(frozen=True)
class Schema:
    """Every field is a JSON value. Means and scales come from the training data alone."""

    described: str
    columns: list[str]
    number_names: list[str] | None  # None where the numbers are a plain array
    means: list[float]
    scales: list[float] | None  # None where even named numbers are used as given
    sparse_names: list[str] | None  # None unless the items are feature dicts
    scale: bool | str = "auto"  # whether numbers are standardised: "auto" for those with names

    @classmethod
    def fit(
        cls, inputs: Inputs, columns: str = "", scale: bool | str = "auto", for_windows: bool = False
    ) -> "Schema":
        """`columns` names the columns to use, with commas between; empty means all."""
        inputs = chosen_columns(inputs, columns)
        means = scales = np.empty(0)
        if inputs.numbers is not None:
            moments = _window_moments if for_windows else _chain_moments
            means, spreads = moments(inputs.numbers, _is_scaled(scale, inputs.number_names))
            # A constant column has only rounding error for a spread.
            scales = np.where(spreads > 1e-12 * np.abs(means), spreads, 1.0)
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
            scale,
        )

    def check_stored(self) -> None:
        require(self.number_names is None or len(self.number_names) == len(self.means))
        require(len(self.scales or self.means) == len(self.means) and min(self.scales or [1]) > 0)
        require(np.isfinite([*self.means, *(self.scales or ())]).all())

    def strings(self, inputs: Inputs) -> list[Column]:
        """The model's nominal and text columns, without the values that these items lack."""
        named = {column.name: column for column in inputs.columns}
        if len(self.columns) == len(named) == 1:  # a list of strings has no name of its own
            named = {self.columns[0]: replace(inputs.columns[0], name=self.columns[0])}
        if not set(self.columns) <= set(named):
            raise self.mismatch(inputs)
        return [named[name].compact() for name in self.columns]

    def numbers(self, inputs: Inputs) -> Array:
        """(items, the model's numbers) as they are given, with NaN for a gap."""
        if not self.means:
            return np.empty((inputs.n_items, 0))
        wanted, given = self.number_names, inputs.number_names
        if inputs.numbers is not None:
            if wanted is None and given is None and inputs.numbers.shape[1] == len(self.means):
                return inputs.numbers
            if wanted is not None and given is not None and set(wanted) <= set(given):
                return inputs.numbers[:, Column.of("", wanted).codes_in(given)]
        raise self.mismatch(inputs)

    def scaled(self, numbers: Array) -> Array:
        """Fill each gap with the training mean, and standardise the numbers as `scale` says."""
        gaps = np.isnan(numbers)
        if gaps.any():
            numbers = np.where(gaps, self.means, numbers)
        if self.scales and _is_scaled(self.scale, self.number_names):
            return (numbers - self.means) / self.scales
        return numbers

    def sparse(self, inputs: Inputs) -> scipy.sparse.csr_array:
        """(items, the features of the training dicts); any other feature is left out."""
        if self.sparse_names is None:
            return scipy.sparse.csr_array((inputs.n_items, 0))
        if inputs.sparse is None:
            raise self.mismatch(inputs)
        places = Column("", inputs.sparse.indices, inputs.sparse_names).codes_in(self.sparse_names)
        known = places >= 0
        ends = np.append(0, np.cumsum(known))[inputs.sparse.indptr]
        shape = (inputs.n_items, len(self.sparse_names))
        return scipy.sparse.csr_array((inputs.sparse.data[known], places[known], ends), shape)

    def names_of_numbers(self) -> list[str]:
        return self.number_names or [f"x{number}" for number in range(len(self.means))]

    def mismatch(self, inputs: Inputs) -> InputError:
        return InputError(
            f"X holds {_described(inputs)}, but the model was trained on {self.described}. "
            "Give it input of the same form, or train it again."
        )


def describe(columns: Sequence[str], number_names: Sequence[str] | None, n_numbers: int, dicts: bool) -> str:
    """The form of some input, for an error message."""
    if dicts:
        return "feature dicts"
    if n_numbers and number_names is None:
        return f"arrays of {n_numbers} numbers per item"
    if not n_numbers and len(columns) == 1:
        return "strings"
    names = [*map(repr, columns), *(f"{name!r} (numeric)" for name in number_names or ())]
    return f"the columns {', '.join(names[:12])}{', …' if len(names) > 12 else ''}"


def _described(inputs: Inputs) -> str:
    columns = [column.name for column in inputs.columns]
    n_numbers = 0 if inputs.numbers is None else inputs.numbers.shape[1]
    return describe(columns, inputs.number_names, n_numbers, inputs.sparse is not None)


def chosen_columns(inputs: Inputs, columns: str) -> Inputs:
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


def _is_scaled(scale: bool | str, number_names: Sequence[str] | None) -> bool:
    return number_names is not None if scale == "auto" else bool(scale)


# The two functions below give each column's mean and, if asked, its standard deviation. They differ in the
# last digit only. Stored trials depend on that digit, since SEARN seeds its draws from the features.


def _chain_moments(numbers: Array, with_spreads: bool) -> tuple[Array, Array]:
    known = ~np.isnan(numbers)
    counts = len(numbers) if known.all() else np.maximum(known.sum(axis=0), 1)
    means = (numbers / counts).sum(axis=0, where=known)
    if not with_spreads:
        return means, np.zeros_like(means)
    # hypot, since the squares of very large measurements would overflow.
    return means, np.hypot.reduce(np.where(known, numbers - means, 0) / np.sqrt(counts), axis=0, initial=0)


def _window_moments(numbers: Array, with_spreads: bool) -> tuple[Array, Array]:
    counts = np.maximum((~np.isnan(numbers)).sum(axis=0), 1)
    # Work in units of a power of two near the largest value: no digit changes, and no square overflows.
    units = np.ldexp(0.5, np.frexp(np.fmax.reduce(np.abs(numbers), axis=0, initial=0))[1])
    numbers = numbers / units
    means = np.nansum(numbers, axis=0) / counts
    if not with_spreads:
        return means * units, np.zeros_like(means)
    return means * units, np.sqrt(np.nansum((numbers - means) ** 2, axis=0) / counts) * units
