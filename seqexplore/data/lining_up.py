"""Checks that outside predictions are for the very sequences that they will be scored on."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from seqexplore.core.disk.arrays import Array, unflatten
from seqexplore.core.errors import InputError
from seqexplore.core.wording import counted, listed, shown
from seqexplore.data.column import Column
from seqexplore.data.corpus import Corpus
from seqexplore.data.reading.notes import ReadingNotes

_REMEDY = "Give one label for each item, with the sequences in the same order."


@dataclass(frozen=True, eq=False)
class Expected:
    """The sequences that predictions must be for."""

    title: str  # such as "the test data"
    labels: Column  # as text; its values are all the labels that the data has
    offsets: Array
    tokens: Column | None = None
    noun: str = "sequence"

    @classmethod
    def of(cls, corpus: Corpus, title: str) -> "Expected":
        noun = corpus.about.sequence_noun
        noun = "sentence" if noun == "sequence" and corpus.X.kind == "words" else noun
        return cls(title, as_texts(corpus.labels), corpus.X.offsets, corpus.X.text, noun)

    @property
    def n_items(self) -> int:
        return int(self.offsets[-1])

    def __len__(self) -> int:
        return len(self.offsets) - 1


@dataclass(frozen=True, eq=False)
class Predicted:
    """Predictions as they were given, before any check."""

    report: ReadingNotes
    labels: Column
    offsets: Array
    lines: Array | None = None  # where each item stands in its file; None for lists
    tokens: Column | None = None


def as_texts(labels: Column, known: tuple[str, ...] = ()) -> Column:
    """Labels as text. A number is spelt as in `known`, so that 1.0 is the label 1."""
    numbers: dict[float, str] = {}
    for name in known:
        with suppress(ValueError):
            numbers[float(name)] = name

    def text(label: object) -> str:
        with suppress(ValueError, TypeError):
            return str(label) if str(label) in known else numbers.get(float(label), str(label))  # type: ignore[arg-type]
        return str(label)

    return Column.of(labels.name, map(text, labels.values)).take(labels.codes)


def lined_up(given: Predicted, expected: Expected) -> Column:
    """The labels, one for each expected item. What deserves a remark is noted in the report."""
    report = given.report
    undivided = given.lines is not None and len(given.offsets) == 2 and len(expected) > 1
    if undivided:
        given = _divided(given, expected)
    _check_sequences(given, expected)
    if undivided:
        report.note(f"Nothing divides the {expected.noun}s, so they are taken to end as in {expected.title}.")
    _note_respelling(given, expected)
    known = expected.labels.values
    labels = as_texts(given.labels, known).compact()
    foreign = [name for name in labels.values if name not in known]
    if len(foreign) == len(labels.values) and given.lines is not None:
        raise report.error(
            None,
            f"it has the labels {listed(foreign, 4)}, and the data has none of them, but {listed(known, 4)}. "
            "Write the labels as the data does, in the last column.",
        )
    if foreign:
        count = counted(int((labels.codes_in(known) < 0).sum()), "item")
        report.note(f"Labels that the data lacks count as wrong: {listed(foreign, 6)}, on {count}.")
    if np.array_equal(labels.codes_in(known), expected.labels.codes) and given.lines is not None:
        report.note("Every label is right. Check that these are predictions, and not the true labels.")
    return labels


def _divided(given: Predicted, expected: Expected) -> Predicted:
    """Items with no breaks between them, cut where the expected sequences end."""
    n_items = int(given.offsets[-1])
    if n_items != expected.n_items and (given.tokens is None or expected.tokens is None):
        raise given.report.error(
            None,
            f"it has {counted(n_items, 'label')}, and {expected.title} has {expected.n_items:,} items. "
            f"{_REMEDY} With a blank line after each, the first that differs can be named.",
        )
    return replace(given, offsets=np.append(expected.offsets[expected.offsets < n_items], n_items))


def _check_sequences(given: Predicted, expected: Expected) -> None:
    ours, theirs = np.diff(expected.offsets).tolist(), np.diff(given.offsets).tolist()
    shared = min(len(ours), len(theirs))
    first = next((number for number in range(shared) if ours[number] != theirs[number]), shared)
    other = _first_with_other_tokens(given, expected, first)
    if other is not None:
        raise _refusal(given, expected, other, f"has other tokens than in {expected.title}")
    if first < shared:
        labels, items = counted(theirs[first], "label"), counted(ours[first], "item")
        raise _refusal(given, expected, first, f"has {labels}, where {expected.title} has {items}")
    if len(ours) != len(theirs):
        state = "is missing" if len(theirs) < len(ours) else "is one too many"
        fault = f"{state}: there are {len(theirs):,}, and {expected.title} has {len(ours):,}"
        raise _refusal(given, expected, shared, fault)


def _first_with_other_tokens(given: Predicted, expected: Expected, before: int) -> int | None:
    """The first sequence that is no respelling: most of it differs, or it belongs in another place."""
    if given.tokens is None or expected.tokens is None:
        return None
    ours, theirs = (
        unflatten([token.casefold() for token in tokens.tolist()], offsets)
        for tokens, offsets in ((expected.tokens, expected.offsets), (given.tokens, given.offsets))
    )
    every = set(map(tuple, ours))
    for number, (true, found) in enumerate(zip(ours[:before], theirs, strict=False)):
        if true != found:
            differing = sum(a != b for a, b in zip(true, found, strict=True))
            is_moved = len(true) > 1 and tuple(found) in every
            if is_moved or (differing > 3 and differing > 0.75 * len(true)):
                return number
    return None


def _refusal(given: Predicted, expected: Expected, number: int, fault: str) -> InputError:
    """`number` is the first sequence that differs."""

    def words(tokens: Column | None, offsets: Array) -> str:
        if tokens is None or number >= len(offsets) - 1:
            return ""
        return shown(" ".join(tokens.take(slice(*offsets[number : number + 2])).tolist()[:40]), 120)

    here, there = words(given.tokens, given.offsets), words(expected.tokens, expected.offsets)
    quotes = f" It reads {here}." * bool(here) + f" It should read {there}." * bool(there)
    if given.lines is None:
        place, line = f"{expected.noun} {number + 1:,} (index {number})", None
    else:
        place = f"{expected.noun} {number + 1:,}"
        line = int(given.lines[min(given.offsets[min(number, len(given.offsets) - 1)], len(given.lines) - 1)])
    return given.report.error(line, f"{place} {fault}.{quotes} {_REMEDY}")


def _note_respelling(given: Predicted, expected: Expected) -> None:
    if given.tokens is None or expected.tokens is None or given.lines is None:
        return
    differing = np.flatnonzero(given.tokens.codes_in(expected.tokens.values) != expected.tokens.codes)
    if len(differing):
        found, true = (
            shown(each.take(differing[:1]).tolist()[0]) for each in (given.tokens, expected.tokens)
        )
        given.report.note(
            f"Tokens respelled: {len(differing):,}, the first on {given.report.unit} "
            f"{given.lines[differing[0]]:,} ({found} for {true}). Each is in its place, so all are scored."
        )
