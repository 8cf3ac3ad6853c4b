"""Which column holds the labels: what speaks for and against each, in points that can be shown."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from seqexplore.core.disk.arrays import Array
from seqexplore.data.reading import names
from seqexplore.data.reading.columns.measurements import looks_numeric
from seqexplore.data.reading.notes import Candidate
from seqexplore.data.reading.parsing.separators import SPAN_TAG
from seqexplore.data.reading.raw_table import RawTable, as_text

CLOSE = 5  # a runner-up within this many points is named

# A name outweighs a place, and BIO tags outweigh any name but the plainest.
_POINTS = {
    "its name says so": 32,
    "it holds BIO tags": 14,
    "it is named like labels": 10,
    "it marks more items than the other BIO tags": 4,
    "its name is the most usual for labels": 3,
    "it is the last column": 2,
    "its values repeat": 1,
    "it holds numbers": -4,
    "it never changes within a sequence": -4,
    "it is mostly empty": -5,
    "it holds long remarks": -5,
    "its spans are phrases, which usually serve as a feature": -6,
    "it stands where the tokens do": -9,
    "it holds the numbers of heads": -9,
    "it counts the items": -9,
    "it is as varied as words are": -13,
    "it is named like another annotation": -16,
    "it holds measurements": -30,
}
_SAMPLE = 5000
_NOTHING = {"", "_", "-"}
_PHRASES = {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP", "AP"}
_FRACTION = re.compile(r"[-+(]?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?\)?")


def counts_positions(cells: pd.Series) -> Array | None:
    """Where a column such as 1 2 3 1 2 starts again, or None if it does not count like that."""
    if cells.dtype.kind != "f" and not cells.str.fullmatch("[0-9]{1,9}").all():
        return None
    numbers = cells.astype("float64").to_numpy()
    restarts = numbers == numbers[0]
    counting = numbers[0] in (0, 1) and (restarts[1:] | (np.diff(numbers) == 1)).all()
    return restarts if counting and restarts.mean() < 0.6 and numbers.max() > numbers[0] + 1 else None


class Contents:
    """What one column holds, mostly judged by its first rows."""

    def __init__(self, table: RawTable, name: str) -> None:
        self.table, self.name, self.cells = table, name, table.cells[name]
        self.head = self.cells.iloc[:_SAMPLE]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(as_text(self.head).tolist())

    @cached_property
    def is_numeric(self) -> bool:
        return looks_numeric(self.cells)

    @cached_property
    def is_measurement(self) -> bool:
        if self.cells.dtype.kind == "f":
            return bool((self.head.dropna() % 1 != 0).any())
        fractional = any(map(_FRACTION.fullmatch, self.counts))
        return fractional and not names.is_among(self.name, names.PLAIN_LABEL) and self.is_numeric

    @cached_property
    def span_tags(self) -> dict[str, int]:
        """How often each tag but O comes, if the column holds BIO tags or the like."""
        if self.cells.dtype.kind == "f" or not _mostly_tags(self.counts):
            return {}
        counts = {str(value): int(count) for value, count in self.cells.value_counts().items()}
        tags = {tag: n for tag, n in counts.items() if SPAN_TAG.fullmatch(tag) or tag in ("B", "I")}
        return tags if _mostly_tags(counts) and tags.keys() - {"I"} else {}

    @property
    def marks_phrases(self) -> bool:
        return sum(n for tag, n in self.span_tags.items() if tag[2:] in _PHRASES) > self.fullness / 2

    @property
    def fullness(self) -> int:
        return sum(self.span_tags.values())

    @cached_property
    def holds_heads(self) -> bool:
        """In a dependency tree, each word names a word of its sentence, and just one names the root, 0."""
        if self._sequences is None or not all(each.isdecimal() and len(each) < 5 for each in self.counts):
            return False
        numbers = np.array([int(each) for each in as_text(self.head)])
        lengths, roots = np.bincount(self._sequences), np.bincount(self._sequences, numbers == 0)
        inside = (numbers <= lengths[self._sequences]) | (self._sequences == self._sequences[-1])
        itself = numbers == np.arange(len(numbers)) - (np.cumsum(lengths) - lengths)[self._sequences] + 1
        return bool(inside.all() and not itself.any() and np.mean(roots == 1) > 0.8 and numbers.max() > 1)

    @cached_property
    def is_rounded_count(self) -> bool:
        """A count of the rows that was saved with five digits, as 1e+05, so that its values repeat."""
        if len(self.head) < 4 or self.cells.dtype.kind == "f" or not self.is_numeric:
            return False
        numbers = pd.to_numeric(self.head, errors="coerce").to_numpy(np.float64)
        if not np.isfinite(numbers).all():
            return False
        counts = np.abs(numbers - numbers[0] - np.arange(len(numbers))) <= 1e-4 * numbers
        return bool(counts.all() and self.cells.str.contains("e+", regex=False).any())

    @cached_property
    def rises_like_a_clock(self) -> bool:
        """Numbers that go up from row to row, but for a new start now and then."""
        if len(self.head) < 20 or not self.is_numeric:
            return False
        texts = self.head if self.cells.dtype.kind == "f" else self.head.str.replace(",", ".")
        steps = np.diff(pd.to_numeric(texts, errors="coerce").to_numpy(np.float64))
        return bool(np.mean(steps > 0) >= 0.5 and np.mean(steps >= 0) >= 0.95)

    @property
    def is_steady(self) -> bool:
        if self._sequences is None or self._sequences[-1] > len(self.head) / 2:
            return False
        codes = pd.factorize(self.head)[0]
        return not (np.diff(codes)[np.diff(self._sequences) == 0]).any()

    @cached_property
    def _sequences(self) -> Array | None:
        return None if self.table.starts is None else np.cumsum(self.table.starts[:_SAMPLE]) - 1


def _mostly_tags(counts: dict[str, int]) -> bool:
    plain = _NOTHING | set("OBI")
    tags = sum(n for value, n in counts.items() if value in plain or SPAN_TAG.fullmatch(value))
    return tags >= 0.9 * sum(counts.values())


def rank_labels(columns: list[Contents], named: list[str]) -> list[Candidate]:
    """The best first, and of equals the later. `named` are those named like labels, the most usual first."""
    spans = sorted(each.fullness for each in columns if each.span_tags and not each.marks_phrases)
    clearly_fullest = spans[-1] if len(spans) > 1 and spans[-1] > 1.25 * spans[-2] else None
    mostly_measured = 2 * sum(each.is_measurement for each in columns) >= len(columns)
    signals = columns[-1].is_measurement or (mostly_measured and not columns[-1].table.named)
    ranked = []
    for column in reversed(columns):
        found = [
            *_from_name(column, named),
            *_from_place(column, columns, signals),
            *_from_values(column, columns),
        ]
        if column.span_tags and column.fullness == clearly_fullest:
            found.append("it marks more items than the other BIO tags")
        evidence = sorted(((reason, _POINTS[reason]) for reason in found), key=lambda each: -each[1])
        ranked.append(Candidate(column.name, sum(points for _, points in evidence), evidence))
    return sorted(ranked, key=lambda candidate: -candidate.points)


def _from_name(column: Contents, named: list[str]) -> Iterator[str]:
    if column.name in named:
        is_plain = names.is_among(column.name, [*names.PLAIN_LABEL, "target"])
        yield "its name says so" if is_plain else "it is named like labels"
        if column.name == named[0] and len(named) > 1:
            yield "its name is the most usual for labels"
    elif column.table.named and names.is_among(column.name, names.BY_PRODUCT):
        yield "it is named like another annotation"


def _from_place(column: Contents, columns: list[Contents], signals: bool) -> Iterator[str]:
    if column is columns[-1]:
        yield "it is the last column"
        return
    if column.is_numeric:
        yield "it holds numbers"
    if signals:  # so there are hardly tokens, and the labels may stand anywhere
        if len(column.counts) <= len(column.head) / 2:
            yield "its values repeat"
    elif not column.table.named and column is next((each for each in columns if not each.is_numeric), None):
        yield "it stands where the tokens do"


def _from_values(column: Contents, columns: list[Contents]) -> Iterator[str]:
    counts, size = column.counts, len(column.head)
    if column.span_tags:
        yield "it holds BIO tags"
        if column.marks_phrases:
            yield "its spans are phrases, which usually serve as a feature"
    elif column.is_measurement:
        yield "it holds measurements"
    elif column.holds_heads:
        yield "it holds the numbers of heads"
    elif len(counts) > 200 and _is_wordy(column, columns):
        yield "it is as varied as words are"
    elif column.table.named:
        return  # a column of labels that is broken must be reported, not passed over for the one before
    elif counts[""] > size / 2 or counts.keys() <= _NOTHING:
        yield "it is mostly empty"
    elif sum(len(value) * n for value, n in counts.items() if " " in value) > 25 * size:
        yield "it holds long remarks"
    elif column is columns[0] and counts_positions(column.head) is not None:
        yield "it counts the items"
    elif counts.keys() != {"O"} and column.is_steady:
        yield "it never changes within a sequence"


def _is_wordy(column: Contents, columns: list[Contents]) -> bool:
    """Only where no other column could hold the words."""
    others = [len(each.counts) for each in columns if each is not column and not each.is_numeric]
    return bool(others) and len(column.counts) > 10 * max(others) and not column.table.named
