"""Turns each item into a row of nominal codes and numbers, for windows to slide over."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy.sparse

from seqexplore.core.disk.arrays import Array
from seqexplore.core.disk.stored import require
from seqexplore.data.column import Column
from seqexplore.data.inputs import Inputs
from seqexplore.features.schema import FeatureName, Schema, describe

UNSEEN = -1  # the code of a value that training never saw
MAX_LOOSE_FEATURES = 500  # of the dict features that fit no nominal column, the most frequent become numbers
_ABSENT = "(absent)"


@dataclass(frozen=True)
class ItemCoder:
    """A row holds the nominal columns, a flag for each number that had gaps in training, then the numbers.

    The fields are plain JSON, as a model file holds them. Reading and scaling are left to `schema`.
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
        schema = Schema.fit(inputs, for_windows=True)
        return cls(
            from_dicts,
            {column.name: list(column.values) for column in schema.strings(inputs)},
            schema.names_of_numbers(),
            schema.number_names is not None,
            np.flatnonzero(np.isnan(schema.numbers(inputs)).any(axis=0)).tolist(),
            schema.means,
            schema.scales if standardise else None,
        )

    @property
    def schema(self) -> Schema:
        columns, names = list(self.nominal), self.numbers if self.named else None
        described = describe(columns, names, len(self.numbers), self.from_dicts)
        return Schema(described, columns, names, self.means, self.scales, None)

    @property
    def columns(self) -> list[tuple[str, list[Any]]]:
        """The name and the values of each column of a row; a number has no values."""
        flags = [(f"{self.numbers[place]} missing", ["no", "yes"]) for place in self.gaps]
        return [*self.nominal.items(), *flags, *((name, []) for name in self.numbers)]

    def check_stored(self) -> None:
        self.schema.check_stored()
        require(len(self.numbers) == len(self.means) and set(self.gaps) <= set(range(len(self.numbers))))
        require(all(len(set(values)) == len(values) > 0 for values in self.nominal.values()))

    def encode(self, inputs: Inputs) -> Array:
        schema = self.schema
        if self.from_dicts != (inputs.sparse is not None):
            raise schema.mismatch(inputs)
        if self.from_dicts:
            inputs = _dicts_as_table(inputs, list(self.nominal), self.numbers)
        codes = [column.codes_in(self.nominal[column.name], UNSEEN) for column in schema.strings(inputs)]
        # As in scikit-learn, numbers are matched by their order if either side has no names for them.
        as_many = inputs.numbers is not None and inputs.numbers.shape[1] == len(self.numbers)
        if as_many and not (self.named and inputs.number_names):
            inputs = replace(inputs, number_names=tuple(self.numbers) if self.named else None)
        numbers = schema.numbers(inputs)
        return np.column_stack([*codes, np.isnan(numbers[:, self.gaps]), schema.scaled(numbers)])


def _features_by_key(names: tuple[str, ...]) -> dict[str, dict[int, str]]:
    """For each key, the places and values of the features that are named "key:value" or "key=value"."""
    found: dict[str, dict[int, str]] = defaultdict(dict)
    for place, (position, key, separator, value) in enumerate(map(FeatureName.of, names)):
        if key and separator:
            found[position + key][place] = value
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
