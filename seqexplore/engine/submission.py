"""Predictions that were made elsewhere, for some sequences of a corpus."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

import numpy as np

from seqexplore.core.disk.arrays import Array, State, digest, pack_json, unpack_json
from seqexplore.core.disk.stored import places
from seqexplore.core.errors import InputError
from seqexplore.data.column import Column
from seqexplore.engine.sample import Sample
from seqexplore.engine.storage.trial import Outcome, Trial
from seqexplore.learners.registry import FAMILIES, RESERVED_NAMES

MAX_NAME = 60  # characters
_TITLES = ("Bagged selection", "Most frequent label")  # of the rows that are no learners


@dataclass(frozen=True, eq=False)
class Submission:
    name: str
    fingerprint: str  # of the corpus
    sequences: Mapping[str, Array]  # the corpus's numbers, under "test" and perhaps "validation"
    labels: Mapping[str, Column]  # as text, for those sequences
    files: Mapping[str, str]  # where each part came from, without its folder; lists have none
    notes: tuple[str, ...] = ()
    sample: int | None = None  # by default, every sample that tests on these sequences

    @cached_property
    def key(self) -> str:
        return digest(*self.to_state().values())

    def parts_in(self, number: int, sample: Sample) -> list[str]:
        """The parts of a sample that these predictions are for. Without its test data there are none."""
        same = [part for part, own in self.sequences.items() if np.array_equal(own, sample.sequences(part))]
        return same if "test" in same and self.sample in (None, number) else []

    def trial(self, number: int, sample: Sample) -> Trial:
        """As a trial on a sample whose names include these labels."""
        parts = self.parts_in(number, sample)
        predictions = {part: self.labels[part].codes_in(sample.names).astype(np.int16) for part in parts}
        key = digest(self.key, sample.names, parts, *sample.to_state().values())
        return Trial(key, number, self.name, {}, None, Outcome(predictions, math.nan))

    def to_state(self) -> State:
        about = {name: getattr(self, name) for name in ("name", "fingerprint", "files", "notes", "sample")}
        state = {"about": pack_json(about | {"labels": {k: each.values for k, each in self.labels.items()}})}
        for part, labels in self.labels.items():
            state[f"{part}/sequences"] = self.sequences[part].astype(np.int32)
            state[f"{part}/labels"] = labels.codes.astype(np.int16)
        return state

    @classmethod
    def from_state(cls, state: Mapping[str, Array]) -> "Submission":
        about = unpack_json(state["about"])
        labels = {
            part: Column(
                "label",
                places(state[f"{part}/labels"], None, below=len(values)).astype(np.int32),
                tuple(map(str, values)),
            )
            for part, values in about["labels"].items()
        }
        sequences = {part: places(state[f"{part}/sequences"], None) for part in labels}
        files, notes = dict(about["files"]), tuple(map(str, about["notes"]))
        return cls(str(about["name"]), about["fingerprint"], sequences, labels, files, notes, about["sample"])


def _is_taken(name: str, learners: Sequence[str]) -> bool:
    """Whether a chart or a table would mistake it for one of its own rows."""
    own = [*RESERVED_NAMES, *_TITLES, *learners, *FAMILIES, *(each.title for each in FAMILIES.values())]
    return name.casefold() in map(str.casefold, own)


def name_for(file: str, learners: Sequence[str]) -> str:
    """A name for predictions that were given none, from their file's."""
    stem = PurePath(file.removesuffix(".gz")).stem[:MAX_NAME].strip()
    return f"{stem} (outside)" if _is_taken(stem, learners) else stem


def checked_name(name: object, learners: Sequence[str]) -> str:
    if not isinstance(name, str) or not name.strip():
        raise InputError(f'The name of the predictions is {name!r}. Give one such as "my-tagger".')
    name = " ".join(name.split())
    if len(name) > MAX_NAME or not name.isprintable():
        raise InputError(f"The predictions' name must be printable, and at most {MAX_NAME} characters long.")
    if _is_taken(name, learners):
        raise InputError(
            f'seqexplore uses the name "{name}" itself. Give the predictions another, such as "my {name}".'
        )
    return name
