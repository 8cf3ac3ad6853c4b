"""Any input to an item matrix: numbers, then attributes and feature dicts, then the constant."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array, offsets_of
from seqexplore.core.disk.stored import require
from seqexplore.core.errors import InputError
from seqexplore.data.column import Column
from seqexplore.data.inputs import Inputs
from seqexplore.features.items import Items
from seqexplore.features.schema import Schema
from seqexplore.features.template import (
    SYMBOL_CONTEXT,
    WORD_CONTEXT,
    Template,
    at_distance,
    neighbours,
    require_words,
    symbol_attributes,
    word_attributes,
)

CONSTANT = "constant"
LARGEST_VALUE = 1e12  # squares and their sums must fit single precision
_MOST_SAVED = 50  # no learner allows a wider context, affix or run
_DENSE_SHARE = 0.4  # with fewer non-zero numbers than this, sparse rows are quicker


@dataclass(frozen=True, eq=False)
class LinearEncoder:
    template: Template
    schema: Schema
    context: int
    word_columns: list[str]  # these get the text template, and the other columns a window
    vocabularies: dict[str, list[str]]  # for each attribute, the values that training saw

    @classmethod
    def fit(cls, inputs: Inputs, template: Template) -> tuple["LinearEncoder", Items]:
        schema = Schema.fit(inputs, template.columns, template.scale)
        columns = schema.strings(inputs)
        words, context = plan(columns, template)
        encoder = cls(template, schema, context, words, {})
        attributes = [attribute.compact() for attribute in encoder._attributes(columns, inputs.offsets)]
        for number, attribute in enumerate(attributes):
            clash = attribute.name in encoder.vocabularies
            encoder.vocabularies[attribute.name + f" ({number})" * clash] = list(attribute.values)
        return encoder, encoder._assemble(inputs, [attribute.codes for attribute in attributes])

    def transform(self, inputs: Inputs) -> Items:
        attributes = list(self._attributes(self.schema.strings(inputs), inputs.offsets))
        if len(attributes) != len(self.vocabularies):
            raise self.schema.mismatch(inputs)
        codes = [
            np.array([places.get(value, -1) for value in attribute.values], np.int32)[attribute.codes]
            for attribute, places in zip(attributes, self._places, strict=True)
        ]
        return self._assemble(inputs, codes)

    def names(self) -> list[str]:
        """The name of every feature. An item's own numbers come first."""
        numbers = self.schema.names_of_numbers()
        names = [at_distance(name, distance) for distance in self.distances for name in numbers]
        names += [at_distance("outside", distance) for distance in self.flagged]
        names += [f"{name} = {value}" for name, values in self.vocabularies.items() for value in values]
        given = self.schema.sparse_names or ()
        names += [at_distance(name, distance) for distance in self.distances for name in given]
        return names + [CONSTANT] * self.template.bias

    def indicators(self, attribute: str) -> range:
        """The features that stand for an attribute's values, in the order of its vocabulary."""
        sizes = [len(values) for values in self.vocabularies.values()]
        place = list(self.vocabularies).index(attribute)
        start = len(self.schema.means) * len(self.distances) + len(self.flagged) + sum(sizes[:place])
        return range(start, start + sizes[place])

    def to_json(self) -> dict[str, Any]:
        parts = {name: getattr(self, name) for name in ("context", "word_columns", "vocabularies")}
        return {"template": asdict(self.template), "schema": vars(self.schema), **parts}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "LinearEncoder":
        template, schema = Template(**saved["template"]), Schema(**saved["schema"])
        require(
            all(0 <= each <= _MOST_SAVED for each in (saved["context"], template.affixes, template.ngrams))
        )
        return cls(template, schema, saved["context"], saved["word_columns"], saved["vocabularies"])

    @cached_property
    def _places(self) -> list[dict[str, int]]:
        return [{value: place for place, value in enumerate(each)} for each in self.vocabularies.values()]

    @property
    def distances(self) -> list[int]:
        return sorted(range(-self.context, self.context + 1), key=abs)

    @property
    def flagged(self) -> list[int]:
        """The distances that get an "outside" flag, which tells a missing neighbour from one of zeros."""
        return self.distances[1:] if self.schema.means or self.schema.sparse_names else []

    def _attributes(self, columns: list[Column], offsets: Array) -> Iterator[Column]:
        for column in columns:
            checkpoint()
            attributes = word_attributes if column.name in self.word_columns else symbol_attributes
            yield from attributes(column, offsets, self.template, self.context)

    def _assemble(self, inputs: Inputs, codes: list[Array]) -> Items:
        numbers = self.schema.scaled(self.schema.numbers(inputs))
        given = self.schema.sparse(inputs)
        given.eliminate_zeros()  # flags that are False can be half of a dict's entries
        if any(max(each.max(), -each.min()) > LARGEST_VALUE for each in (numbers, given.data) if each.size):
            raise InputError(f"X holds a number beyond ±{LARGEST_VALUE:g}. Scale the features down.")
        numbers = numbers.astype(np.float32)
        places = {distance: neighbours(inputs.offsets, distance) for distance in self.distances[1:]}
        if np.count_nonzero(numbers != 0) < _DENSE_SHARE * numbers.size:
            dense, blocks = numbers[:, :0], _windowed(_compressed(numbers), places)
        else:
            padded = np.pad(numbers, ((0, 1), (0, 0)))
            dense, blocks = np.hstack([numbers, *(padded[each] for each in places.values())]), []
        flags = [np.where(places[distance] < 0, 0, -1) for distance in self.flagged]
        sizes = [1] * len(flags) + [len(values) for values in self.vocabularies.values()]
        blocks += [one_hot(flags + codes, sizes, inputs.n_items), *_windowed(given, places)]
        blocks.append(constant_feature(inputs.n_items, self.template.bias))
        return Items.of(inputs.offsets, dense, scipy.sparse.hstack(blocks, "csr", np.float32))


def plan(columns: list[Column], template: Template) -> tuple[list[str], int]:
    """The columns that count as words, and the input context, with "auto" decided."""
    text = [column for column in columns if column.kind == "text"]
    words = {
        "auto": [column for column in text if column.holds_words],
        "text": text or columns,
        "symbols": [],
    }[template.features]
    require_words(template, [column.name for column in words])
    usual = WORD_CONTEXT if words else SYMBOL_CONTEXT if text else 0
    context = usual if template.input_context == "auto" else int(template.input_context)
    return [column.name for column in words], context


def constant_feature(n_items: int, bias: bool) -> scipy.sparse.csr_array:
    return one_hot([np.zeros(n_items, np.int32)] * bias, [1] * bias, n_items)


def _compressed(numbers: Array) -> scipy.sparse.csr_array:
    """The same matrix as sparse rows, several times sooner than scipy's own conversion gives it."""
    places, width = np.flatnonzero(numbers != 0), numbers.shape[1]
    ends = np.searchsorted(places, width * np.arange(len(numbers) + 1))
    rows = (numbers.ravel()[places], places % width, ends)
    return scipy.sparse.csr_array(rows, numbers.shape)


def _windowed(matrix: scipy.sparse.csr_array, places: dict[int, Array]) -> list[scipy.sparse.csr_array]:
    """The items' own rows, then their neighbours' at each distance. Place -1 gives a row of zeros."""
    if not places or not matrix.shape[1]:
        return [matrix]
    padded = scipy.sparse.vstack([matrix, scipy.sparse.csr_array((1, matrix.shape[1]))], "csr", np.float32)
    return [matrix, *(padded[each] for each in places.values())]


def one_hot(codes: list[Array], sizes: list[int], n_items: int) -> scipy.sparse.csr_array:
    """A feature for each value of each attribute; the code -1 sets none."""
    if not codes:
        return scipy.sparse.csr_array((n_items, 0), dtype=np.float32)
    table = np.stack(codes, axis=1, dtype=np.int32)
    known = table >= 0
    indices = (table + offsets_of(sizes)[:-1].astype(np.int32))[known]
    rows = (np.ones(len(indices), np.float32), indices, offsets_of(known.sum(axis=1)))
    return scipy.sparse.csr_array(rows, (n_items, sum(sizes)))
