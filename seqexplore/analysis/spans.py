"""Spans (names, chunks) read from BIO-like labels, by the rules of conlleval."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from seqexplore.analysis.truth import own_names
from seqexplore.core.disk.arrays import Array

ALL_ENTITIES = "All entities"
MISTAKES = {
    "wrong type": "both edges are right, but the type is not",
    "wrong edge": "a predicted entity, of any type, overlaps the true one but starts or ends elsewhere",
    "missed": "no predicted entity overlaps the true one",
    "spurious": "a predicted entity overlaps no true one",
}
OUTCOMES = ("right", *MISTAKES)

# Begin, Inside (or Middle), End (or Last), Single (or Unit), with or without a type; or Outside.
_LABEL = re.compile(r"O|[BIMELSU](-.+)?", re.DOTALL)
# Other alphabets use these letters too. So without types, labels need the first letters of one of these
# pairs, and no others than the second.
_UNTYPED = (("BI", "BIOES"), ("IOE", "IOE"), ("BI", "BILOU"), ("BLU", "BILOU"), ("BME", "BMOES"))
_SLIPS = 0.1  # the share of the spans that may break a rule which is still taken to hold


class Spans(NamedTuple):
    first: Array  # items, in order
    last: Array
    kind: Array  # a place in `span_types`


class Grouping(NamedTuple):
    titles: Sequence[str]
    of: Callable[[Spans], Array]  # each span's place in `titles`


class _Scheme(NamedTuple):
    inside: Array  # each is indexed by label
    joins_previous: Array
    joins_next: Array
    kind: Array


def is_bio(names: tuple[str, ...]) -> bool:
    """Whether labels mark spans, in any scheme: BIO, IOB1, IOE, BIOES, BILOU or BMES, typed or not."""
    names = own_names(names)
    if not all(_LABEL.fullmatch(name) for name in names):
        return False
    is_typed = any("-" in name for name in names)
    return is_typed or any(set(needed) <= set(names) <= set(allowed) for needed, allowed in _UNTYPED)


def span_types(names: tuple[str, ...]) -> list[str]:
    """The types that the labels name. That of O, and of a label without a type, is ""."""
    return list(dict.fromkeys(name[2:] for name in _readable(names)))


def find_spans(labels: Array, offsets: Array, names: tuple[str, ...]) -> Spans:
    """As in conlleval, a stray I opens a span, and a change of type closes one."""
    scheme = _scheme(names)
    inside, kind = scheme.inside[labels], scheme.kind[labels]
    joined = np.zeros(len(labels) + 1, bool)
    joined[1:-1] = scheme.joins_next[labels[:-1]] & scheme.joins_previous[labels[1:]]
    joined[1:-1] &= kind[:-1] == kind[1:]
    joined[offsets] = False
    first = np.flatnonzero(inside & ~joined[:-1])
    return Spans(first, np.flatnonzero(inside & ~joined[1:]), kind[first])


def matched(true: Spans, found: Spans) -> Spans:
    """The spans that both have, with the same ends and type."""
    _, ours, theirs = np.intersect1d(true.first, found.first, assume_unique=True, return_indices=True)
    same = ours[(true.last[ours] == found.last[theirs]) & (true.kind[ours] == found.kind[theirs])]
    return Spans(true.first[same], true.last[same], true.kind[same])


def overlapping(spans: Spans, others: Spans) -> Array:
    """For each span, the place of the first of the others that shares an item with it, or else -1."""
    places = np.searchsorted(others.last, spans.first)
    starts = np.append(others.first, np.iinfo(np.int64).max)
    return np.where(starts[places] <= spans.last, places, -1)


def judged(true: Spans, found: Spans) -> tuple[Spans, Array]:
    """The true spans and then the spurious ones, with each one's place in OUTCOMES."""
    places = overlapping(true, found)
    met = Spans(*(np.append(each, -1)[places] for each in found))
    same_edges = (met.first == true.first) & (met.last == true.last)
    # In the order of OUTCOMES: the first that holds is the span's.
    outcomes = np.argmax([same_edges & (met.kind == true.kind), same_edges, places >= 0, places < 0], axis=0)
    spurious = overlapping(found, true) < 0
    spans = Spans(*(np.append(ours, theirs[spurious]) for ours, theirs in zip(true, found, strict=True)))
    return spans, np.append(outcomes, np.full(spurious.sum(), OUTCOMES.index("spurious")))


def column_of(outcome: str) -> str:
    return outcome.replace(" ", "_")


def by_type(names: tuple[str, ...]) -> Grouping:
    """In the order of the alphabet."""
    titles, places = np.unique([kind or "No type" for kind in span_types(names)], return_inverse=True)
    return Grouping(titles.tolist(), lambda spans: places[spans.kind])


def legal_transitions(labels: Array, offsets: Array, names: tuple[str, ...]) -> Array:
    """Which label may follow which, in the scheme that these labelled sequences keep to.

    The result is (K + 2, K) booleans: row i has the labels that may follow label i, row K those that may
    start a sequence, and row K + 1 those that may end it. Labels that mark no spans allow everything.

    A legal path has every length. Choosing legal labels one at a time, from either end, never gets stuck.
    """
    if not is_bio(names):
        return np.ones((len(names) + 2, len(names)), bool)
    scheme, spans = _scheme(names), find_spans(labels, offsets, names)
    alike = np.outer(scheme.inside, scheme.inside) & (scheme.kind[:, None] == scheme.kind)
    joined = alike & np.outer(scheme.joins_next, scheme.joins_previous)
    touching = np.zeros(len(labels) + 1, bool)  # whether an item has the type of the one before it
    touching[1:-1] = alike[labels[:-1], labels[1:]]
    touching[offsets] = False

    begins, ends = scheme.joins_next & ~scheme.joins_previous, scheme.joins_previous & ~scheme.joins_next
    opens = _edges(begins, scheme.joins_previous, labels[spans.first], touching[spans.first])
    closes = _edges(ends, scheme.joins_next, labels[spans.last], touching[spans.last + 1])
    # Where the labels lack the B or the E that a rule asks for, a span has to do without it.
    opens |= ~(opens @ joined) & ~(begins & (opens @ alike))
    closes |= ~(joined @ closes) & ~(ends & (alike @ closes))
    if not (opens & closes).any():
        closes[:] = True
    apart = (closes[:, None] | (alike & ends[:, None])) & (opens | (alike & begins))
    return np.vstack([joined | apart, opens, closes])


def _edges(marks: Array, continues: Array, found: Array, touching: Array) -> Array:
    """The labels that may open a span wherever it stands, or, read backwards, close one.

    `marks` are the B labels and `continues` those that can carry a span on. The spans open with the labels
    `found`, and some are `touching` one of their own type. BIO marks every span, and IOB1 only those.
    """
    unmarked, needless = continues[found].sum(), (marks[found] & ~touching).sum()
    if not marks.any() or min(unmarked, needless) > _SLIPS * len(found):
        return np.ones_like(marks)
    return ~continues if unmarked <= needless else ~marks


def _readable(names: tuple[str, ...]) -> tuple[str, ...]:
    """A label of no scheme, such as a stray PAD among outside predictions, is read as O."""
    return tuple(name if _LABEL.fullmatch(name) else "O" for name in names)


@lru_cache(maxsize=16)
def _scheme(names: tuple[str, ...]) -> _Scheme:
    names = _readable(names)
    kinds = {kind: place for place, kind in enumerate(span_types(names))}
    return _Scheme(
        np.array([name != "O" for name in names]),
        np.array([name[0] in "IMEL" for name in names]),
        np.array([name[0] in "BIM" for name in names]),
        np.array([kinds[name[2:]] for name in names], np.int32),
    )
