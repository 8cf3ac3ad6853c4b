"""Finds in outside predictions the very sequences that they will be scored on, or says which is not there.

Sequences with tokens are found by their text. Those that have none, or that are respelled, go by their place.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from seqexplore.core.disk.arrays import Array, unflatten
from seqexplore.core.errors import InputError
from seqexplore.core.wording import counted, listed, shown
from seqexplore.data.column import Column
from seqexplore.data.corpus import Corpus
from seqexplore.data.reading.notes import ReadingNotes
from seqexplore.data.retokenising import carried_over, letters_of, span_letters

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

    def is_matched_by(self, labels: Column) -> bool:
        return np.array_equal(labels.codes_in(self.labels.values), self.labels.codes)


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
        report.note(f"Nothing divides the {expected.noun}s, so they are taken to end as in {expected.title}.")
    elif given.tokens is not None and expected.tokens is not None:
        given = _found_by_text(given, expected)
    if fault := _first_fault(given, expected):
        raise _refusal(given, expected, *fault)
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
    if expected.is_matched_by(labels) and given.lines is not None:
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


def _sentences(each: Predicted | Expected) -> list[list[str]]:
    assert each.tokens is not None
    return unflatten(each.tokens.tolist(), each.offsets)


def _folded(tokens: list[str]) -> list[str]:
    return [token.casefold() for token in tokens]


def _found_by_text(given: Predicted, expected: Expected) -> Predicted:
    """The expected sequences in their order and with their tokens. Unchanged if they must go by place."""
    ours, theirs = _sentences(expected), _sentences(given)
    copies = _copies(ours, theirs)
    in_place = len(ours) == len(theirs) and all(
        not found or letters_of(here).casefold() == letters_of(there).casefold()
        for found, here, there in zip(copies, theirs, ours, strict=True)
    )
    if missing := [number for number, found in enumerate(copies) if not found]:
        fault = _first_fault(given, expected)
        is_respelled = fault is None or missing[0] < fault[0]
        if in_place or is_respelled or len(missing) == len(ours):
            return given
        raise given.report.error(
            None,
            f"it lacks {len(missing):,} of the {counted(len(ours), expected.noun)} of {expected.title}. "
            f"{'The first' if missing[1:] else 'That'} is {expected.noun} {missing[0] + 1:,}: "
            f"{_quoted(ours[missing[0]])}. Every {expected.noun} must have predictions, and the same text.",
        )
    if in_place:
        return _rearranged(given, expected, list(range(len(ours))))
    distinct = list({id(found): found for found in copies}.values())  # equal texts share one list
    _check_copies(given, expected, distinct)
    if unused := len(theirs) - len(set().union(*distinct)):
        given.report.note(
            f"{expected.noun.capitalize()}s that are not in {expected.title} left out: {unused:,}. "
            f"The scores are fair only if the model was not trained on {expected.title}."
        )
    else:
        given.report.note(f"The {expected.noun}s are not in the same order, so they are found by their text.")
    return _rearranged(given, expected, [found[0] for found in copies])


def _copies(ours: list[list[str]], theirs: list[list[str]]) -> list[list[int]]:
    """For each of our sequences, those of theirs with its text: in the same letter case, or else in any."""
    exact: dict[str, list[int]] = {}
    folded: dict[str, list[int]] = {}
    for number, text in enumerate(map(letters_of, theirs)):
        exact.setdefault(text, []).append(number)
        folded.setdefault(text.casefold(), []).append(number)
    return [exact.get(text) or folded.get(text.casefold(), []) for text in map(letters_of, ours)]


def _check_copies(given: Predicted, expected: Expected, copies: list[list[int]]) -> None:
    """A text that comes twice, with other labels the second time, leaves open which are meant."""
    assert given.lines is not None
    labels = unflatten(given.labels.codes.tolist(), given.offsets)
    for first, *others in copies:
        if differing := [number for number in others if labels[number] != labels[first]]:
            line, again = given.lines[given.offsets[[first, differing[0]]]].tolist()
            raise given.report.error(
                again,
                f"this {expected.noun} also stands on {given.report.unit} {line:,}, with other labels. "
                f"Keep one of the two, or give just the {expected.noun}s of {expected.title}, in its order.",
            )


def _rearranged(given: Predicted, expected: Expected, numbers: list[int]) -> Predicted:
    """These of the given sequences, each split into tokens as the expected one is."""
    assert given.lines is not None
    theirs, letters = _sentences(given), span_letters(expected.labels.values)
    their_labels, their_lines = (unflatten(x.tolist(), given.offsets) for x in (given.labels, given.lines))
    tokens, labels, lines = [], [], []
    for ours, number in zip(_sentences(expected), numbers, strict=True):
        words, tags, places = theirs[number], their_labels[number], their_lines[number]
        if words != ours and _folded(words) != _folded(ours):
            what = f"{expected.noun.capitalize()}s split into other tokens, and so matched letter by letter"
            given.report.tally(what, places[0])
            tags = carried_over(tags, _folded(words), _folded(ours), letters)
            words, places = ours, places[:1] * len(ours)
        tokens += words
        labels += tags
        lines += places
    found = Column.of("label", labels)
    return Predicted(given.report, found, expected.offsets, np.array(lines), Column.of("token", tokens))


def _first_fault(given: Predicted, expected: Expected) -> tuple[int, str] | None:
    """Going by place, the first sequence that differs, and how."""
    ours, theirs = np.diff(expected.offsets).tolist(), np.diff(given.offsets).tolist()
    shared = min(len(ours), len(theirs))
    first = next((number for number in range(shared) if ours[number] != theirs[number]), shared)
    other = _first_with_other_tokens(given, expected, first)
    if other is not None:
        return other, f"has other tokens than in {expected.title}"
    if first < shared:
        labels, items = counted(theirs[first], "label"), counted(ours[first], "item")
        return first, f"has {labels}, where {expected.title} has {items}"
    if len(ours) != len(theirs):
        state = "is missing" if len(theirs) < len(ours) else "is one too many"
        return shared, f"{state}: there are {len(theirs):,}, and {expected.title} has {len(ours):,}"
    return None


def _first_with_other_tokens(given: Predicted, expected: Expected, before: int) -> int | None:
    """The first sequence that is no respelling: most of it differs, or it belongs in another place."""
    if given.tokens is None or expected.tokens is None:
        return None
    ours, theirs = (list(map(_folded, _sentences(each))) for each in (expected, given))
    every = set(map(tuple, ours))
    for number, (true, found) in enumerate(zip(ours[:before], theirs, strict=False)):
        if true != found:
            differing = sum(a != b for a, b in zip(true, found, strict=True))
            is_moved = len(true) > 1 and tuple(found) in every
            if is_moved or (differing > 3 and differing > 0.75 * len(true)):
                return number
    return None


def _quoted(tokens: list[str]) -> str:
    return shown(" ".join(tokens[:40]), 120)


def _refusal(given: Predicted, expected: Expected, number: int, fault: str) -> InputError:
    """`number` is the first sequence that differs."""

    def words(tokens: Column | None, offsets: Array) -> str:
        if tokens is None or number >= len(offsets) - 1:
            return ""
        return _quoted(tokens.take(slice(*offsets[number : number + 2])).tolist())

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
