"""Spans (names, chunks) read from BIO-like labels, by the rules of conlleval."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from seqexplore.core.arrays import Array

# Begin, Inside (or Middle), End (or Last), Single (or Unit), with or without a type; or Outside.
_LABEL = re.compile(r"O|[BIMELSU](-.+)?", re.DOTALL)


class Spans(NamedTuple):
    first: Array  # items, in order
    last: Array
    kind: Array  # equal numbers mean equal types


class _Scheme(NamedTuple):
    inside: Array  # each is indexed by label
    joins_previous: Array
    joins_next: Array
    kind: Array


def is_bio(names: tuple[str, ...]) -> bool:
    """Whether labels mark spans. Bare letters must include B and I, as other alphabets use them too."""
    if not all(_LABEL.fullmatch(name) for name in names):
        return False
    return any("-" in name for name in names) or {"B", "I"} <= set(names) <= set("BIOES")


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


@lru_cache(maxsize=16)
def _scheme(names: tuple[str, ...]) -> _Scheme:
    kinds: dict[str, int] = {}
    return _Scheme(
        np.array([name != "O" for name in names]),
        np.array([name[0] in "IMEL" for name in names]),
        np.array([name[0] in "BIM" for name in names]),
        np.array([kinds.setdefault(name[2:], len(kinds)) for name in names], np.int32),
    )
