"""The dense block: a vector for each item, from a file of word vectors or from a pretrained encoder."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import numpy as np

from seqexplore.core.disk.arrays import Array, State, pack_json, unpack_json
from seqexplore.core.disk.stored import reals
from seqexplore.core.errors import InputError
from seqexplore.data.column import Column
from seqexplore.data.inputs import Inputs
from seqexplore.features.blocks.given import require_unchanged
from seqexplore.features.blocks.offers import located, serving
from seqexplore.features.blocks.vector_file import read_vector_file
from seqexplore.features.pretrained.encoder import find_encoder
from seqexplore.features.schema import Schema

# Of a typical vector. The text template's 15 indicators make a row about as long, so that neither block
# drowns the other, and C and sigma keep their useful range.
LENGTH = 4.0
_FILE_ENDINGS = (".txt", ".vec", ".gz", ".bin", ".zip")
_ROWS_AT_ONCE = 4096


class VectorSource(Protocol):
    @property
    def revision(self) -> str: ...

    @property
    def width(self) -> int: ...

    def vectors(self, words: Column, offsets: Array) -> Array: ...


def find_vectors(embeddings: str, revision: str | None = None) -> VectorSource:
    """What a value of `embeddings` stands for. With the `revision` that a model keeps, exactly that one."""
    # On a server the model may be from a visitor's study, and its owner offers no other commit of an encoder.
    to_fetch = None if serving.is_set() else revision
    found = vectors_at(located("embeddings", embeddings), embeddings, to_fetch)
    if revision not in (None, found.revision):
        raise InputError(
            f"{embeddings} does not hold the vectors that this model was trained with. "
            "Put those back, or train the model again."
        )
    return found


def vectors_at(place: str, embeddings: str, revision: str | None = None) -> VectorSource:
    """A file, or else an encoder's folder or hub name. Only the hub can be asked for a `revision`."""
    found: VectorSource
    if os.path.isfile(place):
        found = read_vector_file(Path(place))
    elif place.lower().endswith(_FILE_ENDINGS) and not os.path.isdir(place):
        moved = " If it has moved, give its path as embeddings= to load_model, or as --embeddings."
        raise InputError(
            f"There is no file of vectors {embeddings}.{moved if revision else ' Check the path.'}"
        )
    else:
        found = find_encoder(place, revision)
    require_unchanged(embeddings, found.revision)
    return found


def width_of(embeddings: str) -> int:
    return find_vectors(embeddings).width


def words_schema(inputs: Inputs, block: str) -> Schema:
    """How to find the words in any input: the text column, or else the only column of strings."""
    words = inputs.text or (inputs.columns[0] if len(inputs.columns) == 1 else None)
    if words is None:
        raise InputError(f"{block} needs words, and this data has no column of text. Leave {block} out.")
    return Schema.fit(Inputs(inputs.offsets, (words,)))


@dataclass(frozen=True, eq=False)
class Vectors:
    """Each dimension is standardised on the training items, and the whole scaled to `LENGTH`."""

    source: VectorSource
    words: Schema
    means: Array
    factors: Array

    @classmethod
    def fit(cls, embeddings: str, inputs: Inputs) -> "Vectors":
        words, source = words_schema(inputs, "embeddings"), find_vectors(embeddings)
        unscaled = cls(source, words, np.empty(0), np.empty(0))
        vectors = unscaled._raw(inputs)
        known = np.flatnonzero(~np.isnan(vectors[:, 0]))
        if not len(known):
            raise InputError(f"{embeddings} has a vector for none of the training words. Use another file.")
        # In pieces, since a copy of them all in double precision may not fit.
        pieces = np.array_split(known, len(known) // _ROWS_AT_ONCE + 1)
        means = np.sum([vectors[each].sum(axis=0, dtype=np.float64) for each in pieces], axis=0) / len(known)
        spreads = np.sqrt(sum(np.square(vectors[piece] - means).sum(axis=0) for piece in pieces) / len(known))
        spreads = np.where(spreads > 1e-6 * np.abs(means), spreads, np.inf)  # a constant says nothing
        factors = LENGTH / np.sqrt(source.width) / spreads
        return replace(unscaled, means=means.astype(np.float32), factors=factors.astype(np.float32))

    @property
    def width(self) -> int:
        return len(self.means)

    def transform(self, inputs: Inputs) -> Array:
        """(items, width) in single precision. A word with no vector gets the mean, which is 0."""
        vectors = np.subtract(self._raw(inputs), self.means, dtype=np.float32)
        vectors *= self.factors
        vectors[np.isnan(vectors[:, 0])] = 0
        return vectors

    def names(self) -> list[str]:
        return [f"embedding {number}" for number in range(self.width)]

    def state(self) -> State:
        about = pack_json([self.source.revision, vars(self.words)])
        return {"about": about, "means": self.means, "factors": self.factors}

    @classmethod
    def restore(cls, state: Mapping[str, Array], embeddings: str) -> "Vectors":
        revision, words = unpack_json(state["about"])
        source = find_vectors(embeddings, revision)
        return cls(
            source, Schema(**words), *(reals(state[name], source.width) for name in ("means", "factors"))
        )

    def _raw(self, inputs: Inputs) -> Array:
        return self.source.vectors(self.words.strings(inputs)[0], inputs.offsets)
