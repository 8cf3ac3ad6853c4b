"""Turns each item into a row of nominal codes and numbers, for windows to slide over."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse

from seqexplore.core.arrays import Array
from seqexplore.core.errors import InputError
from seqexplore.data.column import Column
from seqexplore.data.inputs import Inputs

UNSEEN = -1  # the code of a value that training never saw
MAX_LOOSE_FEATURES = 500  # entries of feature dicts that are kept as numbers, the most frequent first
_ABSENT = "(absent)"
_KEY_AND_VALUE = re.compile(r"((?:[-+\d]+:)?[^:=]+)[:=](.*)", re.DOTALL)  # "-1:word:the" has key "-1:word"


@dataclass(frozen=True)
class ItemCoder:
    """A row holds the nominal columns, a flag for each number that had gaps in training, then the numbers.

    A gap is filled with the training mean. Every field is plain JSON.
    """

    from_dicts: bool
    nominal: dict[str, list[Any]]  # each column's values
    numbers: list[str]
    named: bool
    gaps: list[int]  # places in `numbers`
    means: list[float]
    scales: list[float] | None  # None where numbers are used as given

    @classmethod
    def fit(cls, inputs: Inputs, standardise: bool = False) -> "ItemCoder":
        from_dicts = inputs.sparse is not None
        standardise = standardise and inputs.number_names is not None
        if from_dicts:
            inputs = _dicts_as_table(inputs, *_keys_and_loose_features(inputs))
        numbers = np.empty((inputs.n_items, 0)) if inputs.numbers is None else inputs.numbers
        missing = np.isnan(numbers)
        counts = np.maximum((~missing).sum(axis=0), 1)
        means = np.nansum(numbers, axis=0) / counts
        spreads = np.sqrt(np.nansum((numbers - means) ** 2, axis=0) / counts) if standardise else means
        return cls(
            from_dicts,
            {column.name: list(column.compact().values) for column in inputs.columns},
            list(inputs.number_names or (f"x{place}" for place in range(numbers.shape[1]))),
            inputs.number_names is not None,
            np.flatnonzero(missing.any(axis=0)).tolist(),
            means.tolist(),
            np.where(spreads > 1e-12 * np.abs(means), spreads, 1.0).tolist() if standardise else None,
        )

    @property
    def columns(self) -> list[tuple[str, list[Any]]]:
        """The name and the values of each column of a row; a number has no values."""
        flags = [(f"{self.numbers[place]} missing", ["no", "yes"]) for place in self.gaps]
        return [*self.nominal.items(), *flags, *((name, []) for name in self.numbers)]

    def encode(self, inputs: Inputs) -> Array:
        if self.from_dicts != (inputs.sparse is not None):
            raise self._mismatch()
        if self.from_dicts:
            inputs = _dicts_as_table(inputs, list(self.nominal), self.numbers)
        codes = [self._column(inputs, name).codes_in(values, UNSEEN) for name, values in self.nominal.items()]
        if not self.numbers:
            return np.column_stack(codes) if codes else np.empty((inputs.n_items, 0))
        numbers = self._numbers(inputs)
        missing = np.isnan(numbers)
        if missing.any():
            numbers = np.where(missing, self.means, numbers)
        if self.scales is not None:
            numbers = (numbers - self.means) / self.scales
        return np.column_stack([*codes, missing[:, self.gaps], numbers])

    def _column(self, inputs: Inputs, name: str) -> Column:
        if len(self.nominal) == len(inputs.columns) == 1 and not self.numbers:
            return inputs.columns[0]  # a list of strings has no name of its own
        for column in inputs.columns:
            if column.name == name:
                return column
        raise self._mismatch()

    def _numbers(self, inputs: Inputs) -> Array:
        if inputs.numbers is not None:
            if self.named and inputs.number_names is not None:
                places = {name: place for place, name in enumerate(inputs.number_names)}
                if places.keys() >= set(self.numbers):
                    return inputs.numbers[:, [places[name] for name in self.numbers]]
            elif inputs.numbers.shape[1] == len(self.numbers):
                return inputs.numbers
        raise self._mismatch()

    def _mismatch(self) -> InputError:
        if self.from_dicts:
            trained_on = "feature dicts"
        elif self.numbers and not self.named:
            trained_on = f"{len(self.numbers)} numbers per item"
        elif len(self.nominal) == 1 and not self.numbers:
            trained_on = "one string per item"
        else:
            trained_on = f"the nominal columns {list(self.nominal)} and the numeric columns {self.numbers}"
        return InputError(f"X is not like the training data, which had {trained_on}. Give X in that form.")


def _features_by_key(names: tuple[str, ...]) -> dict[str, dict[int, str]]:
    """For each key, the places and values of the features that are named "key:value" or "key=value"."""
    found: dict[str, dict[int, str]] = defaultdict(dict)
    for place, name in enumerate(names):
        if match := _KEY_AND_VALUE.fullmatch(name):
            found[match[1]][place] = match[2]
    return found


def _keys_and_loose_features(inputs: Inputs) -> tuple[list[str], list[str]]:
    """The keys that have one value at most on every item, and the other features."""
    assert inputs.sparse is not None
    matrix, names = inputs.sparse.tocsc(), inputs.sparse_names
    uses = np.diff(matrix.indptr)
    keys = []
    for key, features in _features_by_key(names).items():
        block = matrix[:, list(features)]
        if block.nnz and (block.data == 1).all() and np.bincount(block.indices).max() == 1:
            keys.append(key)
            uses[list(features)] = 0
    loose = sorted((-int(uses[place]), names[place]) for place in np.flatnonzero(uses))
    return sorted(keys), sorted(name for _, name in loose[:MAX_LOOSE_FEATURES])


def _dicts_as_table(inputs: Inputs, keys: list[str], loose: list[str]) -> Inputs:
    assert inputs.sparse is not None
    matrix, by_key = inputs.sparse.tocsc(), _features_by_key(inputs.sparse_names)
    columns = tuple(_key_column(matrix, key, by_key[key]) for key in keys)
    places = {name: place for place, name in enumerate(inputs.sparse_names)}
    shared = [column for column, name in enumerate(loose) if name in places]
    numbers = np.zeros((inputs.n_items, len(loose)))
    numbers[:, shared] = matrix[:, [places[loose[column]] for column in shared]].toarray()
    return Inputs(inputs.offsets, columns, numbers, tuple(loose))


def _key_column(matrix: scipy.sparse.csc_array, key: str, features: dict[int, str]) -> Column:
    block = matrix[:, list(features)].tocoo()
    codes = np.full(matrix.shape[0], len(features), np.int32)
    codes[block.row] = block.col
    return Column(key, codes, (*features.values(), _ABSENT))
