"""An HMM's three tables, as a textbook gives them."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import InputError

_ROUNDING = 0.011  # thirds written as 0.33 still count as summing to 1
_NEVER = 1e-300  # stands for a probability of 0, whose logarithm no sum could hold


class Given(NamedTuple):
    labels: list[Any]
    symbols: list[str]
    start: Array  # (K,)
    transitions: Array  # (K, K)
    emissions: Array  # (K, symbols)

    @classmethod
    def of(cls, start: Any, transitions: Any, emissions: Any) -> "Given":
        following, emitting = _rows(transitions, "transitions"), _rows(emissions, "emissions")
        labels = list(following)
        if set(emitting) != set(labels):
            odd = next(label for label in [*labels, *emitting] if (label in emitting) != (label in following))
            raise InputError(f"Only one of transitions and emissions has a row for {odd!r}. Give it in both.")
        symbols = list(dict.fromkeys(symbol for row in emitting.values() for symbol in row))
        for symbol in symbols:
            if not isinstance(symbol, str):
                raise InputError(f"emissions has the symbol {symbol!r}. Write it as text: {str(symbol)!r}.")
        return cls(
            labels,
            symbols,
            _distribution(_mapping(start, "start"), labels, "start"),
            np.array([_distribution(following[each], labels, f"transitions[{each!r}]") for each in labels]),
            np.array([_distribution(emitting[each], symbols, f"emissions[{each!r}]") for each in labels]),
        )


def _mapping(table: Any, place: str) -> Mapping[Any, Any]:
    if isinstance(table, pd.DataFrame):
        table = {label: row.dropna() for label, row in table.iterrows()}
    elif isinstance(table, pd.Series):
        table = table.to_dict()
    if not isinstance(table, Mapping) or not table:
        raise InputError(f'{place} names nothing. Give a dict, whose keys are names such as "rain" or "sun".')
    return table


def _rows(table: Any, place: str) -> dict[Any, Mapping[Any, Any]]:
    return {label: _mapping(row, f"{place}[{label!r}]") for label, row in _mapping(table, place).items()}


def _distribution(row: Mapping[Any, Any], names: list[Any], place: str) -> Array:
    for name, chance in row.items():
        if name not in names:
            raise InputError(f"{place} names {name!r}, which has no row in transitions. Give it one.")
        if not isinstance(chance, Real) or not 0 <= float(chance) <= 1:
            raise InputError(f"{place}[{name!r}] is {chance!r}. Give a probability from 0 to 1.")
    chances = np.array([row.get(name, 0) for name in names], float)
    if abs(chances.sum() - 1) > _ROUNDING:
        raise InputError(f"{place} sums to {chances.sum():.4g}. Give probabilities that sum to 1.")
    return np.maximum(chances / chances.sum(), _NEVER)
