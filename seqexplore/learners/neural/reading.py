"""Any input as a network reads it: rows of an embedding table, spellings, and numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse

from seqexplore.core.disk.arrays import Array, State, nest, pack_json, unnest, unpack_json
from seqexplore.core.disk.stored import require
from seqexplore.data.column import Column
from seqexplore.data.inputs import Inputs
from seqexplore.features.blocks.vectors import LENGTH, Vectors
from seqexplore.features.linear import one_hot
from seqexplore.features.schema import Schema, chosen_columns

_FIRST_LETTERS, _LAST_LETTERS = 6, 8  # what is spelled of a longer word
SPELLING = _FIRST_LETTERS + _LAST_LETTERS + 2
_BLANK, _START, _END, _UNKNOWN = _MARKS = range(4)  # these come before the alphabet
_LARGEST = 1e4  # far past where a gate saturates, and far from overflow


class Reading(NamedTuple):
    """Every array but `spellings` has a row for each item."""

    offsets: Array
    entries: scipy.sparse.csr_array  # how much of each row of the embedding table an item gets
    spellings: Array  # (distinct words, SPELLING) places in the character table; empty without words
    words: Array  # places in `spellings`
    numbers: Array  # float32


@dataclass(frozen=True, eq=False)
class Reader:
    """Fitted on training inputs alone. A value that training never saw has no row, so its embedding is 0."""

    schema: Schema
    vocabularies: list[list[str]]  # one for each column of strings
    word_column: int | None  # it is spelled out, and looked up in lower case
    alphabet: str
    vectors: Vectors | None

    @classmethod
    def fit(cls, inputs: Inputs, columns: str, embeddings: str | None) -> "Reader":
        numbers = chosen_columns(inputs, columns).numbers
        # Standardising would blow up a pixel that is nearly always blank.
        schema = Schema.fit(inputs, columns, scale=numbers is not None and not _within_one(numbers))
        strings = schema.strings(inputs)
        word_column = next((place for place, each in enumerate(strings) if each.holds_words), None)
        letters = "" if word_column is None else "".join(strings[word_column].values)
        vocabularies = [
            list(dict.fromkeys(_keys(column, place == word_column))) for place, column in enumerate(strings)
        ]
        vectors = Vectors.fit(embeddings, inputs) if embeddings else None
        return cls(schema, vocabularies, word_column, "".join(sorted(set(letters))), vectors)

    @property
    def n_entries(self) -> int:
        return sum(map(len, self.vocabularies)) + len(self.schema.sparse_names or ())

    @property
    def n_characters(self) -> int:
        return 0 if self.word_column is None else len(_MARKS) + len(self.alphabet)

    @property
    def n_numbers(self) -> int:
        return len(self.schema.means) + (self.vectors.width if self.vectors else 0)

    def read(self, inputs: Inputs) -> Reading:
        strings = self.schema.strings(inputs)
        codes = [
            Column("", column.codes, _keys(column, place == self.word_column)).codes_in(vocabulary)
            for place, (column, vocabulary) in enumerate(zip(strings, self.vocabularies, strict=True))
        ]
        known = one_hot(codes, [*map(len, self.vocabularies)], inputs.n_items)
        entries = scipy.sparse.hstack([known, self.schema.sparse(inputs)], "csr")
        entries.data = entries.data.clip(-_LARGEST, _LARGEST).astype(np.float32)
        numbers = self.schema.scaled(self.schema.numbers(inputs)).clip(-_LARGEST, _LARGEST).astype(np.float32)
        if self.vectors:
            vectors = self.vectors.transform(inputs)
            vectors *= np.sqrt(self.vectors.width) / LENGTH  # each dimension's spread is then 1
            numbers = np.hstack([numbers, vectors])
        words = Column.of("", ()) if self.word_column is None else strings[self.word_column]
        return Reading(inputs.offsets, entries, self._spelled(words.values), words.codes, numbers)

    def state(self) -> State:
        about = pack_json([vars(self.schema), self.vocabularies, self.word_column, self.alphabet])
        return {"about": about, **nest("vectors", self.vectors.state() if self.vectors else {})}

    @classmethod
    def restore(cls, state: Mapping[str, Array], embeddings: str | None) -> "Reader":
        schema, vocabularies, word_column, alphabet = unpack_json(state["about"])
        vectors = Vectors.restore(unnest("vectors", state), embeddings) if embeddings else None
        return cls(Schema(**schema), vocabularies, word_column, alphabet, vectors)

    def check_stored(self) -> None:
        n_columns = len(self.schema.columns)
        require(len(self.vocabularies) == n_columns and self.word_column in (None, *range(n_columns)))

    def _spelled(self, words: tuple[str, ...]) -> Array:
        places = {letter: place for place, letter in enumerate(self.alphabet, len(_MARKS))}
        spellings = np.full((len(words), SPELLING), _BLANK, np.int64)
        for row, word in zip(spellings, map(str, words), strict=True):
            letters = word[:_FIRST_LETTERS] + word[_FIRST_LETTERS:][-_LAST_LETTERS:]
            row[: len(letters) + 2] = [_START, *(places.get(letter, _UNKNOWN) for letter in letters), _END]
        return spellings


def _within_one(numbers: Array) -> bool:
    """Whether the numbers fill about the range of 0 to 1, or −1 to 1, as pixels and flags do."""
    return bool(0.5 <= np.fmax.reduce(np.abs(numbers), axis=None, initial=0) <= 1)


def _keys(column: Column, lower: bool) -> tuple[str, ...]:
    return tuple(str(value).lower() if lower else str(value) for value in column.values)
