"""Which column holds the labels, which the tokens, which identifies sequences, and which are features."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from seqexplore.core.arrays import Array
from seqexplore.data.reading import names
from seqexplore.data.reading.measurements import looks_numeric
from seqexplore.data.reading.notes import CHOSEN, listed, shown
from seqexplore.data.reading.options import ColumnName, ReadOptions
from seqexplore.data.reading.raw_table import RawTable, as_text

_BY_NAME = "its name says so"
_BY_FORMAT = "usual for this format"
_MOMENT = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}([ T].*)?|\d{1,2}:\d\d(:\d\d.*)?"


@dataclass(frozen=True)
class Roles:
    label: str | None
    token: str | None
    sequence: tuple[str, ...]
    split: str | None
    features: tuple[str, ...]
    numeric: tuple[str, ...]  # among the features; the rest are nominal


def find_column(table: RawTable, wanted: ColumnName, role: str) -> str:
    """A column by its name, in any letter case, or by its place counted from 1."""
    if isinstance(wanted, str):
        alike = [name for name in table.names if names.key(name) == names.key(wanted) != ""]
        if wanted in table.names or len(alike) == 1:
            return wanted if wanted in table.names else alike[0]
    if re.fullmatch("-?[0-9]{1,9}", str(wanted)) and 0 < abs(int(wanted)) <= len(table.names):
        return table.names[int(wanted) - (int(wanted) > 0)]
    raise table.report.error(
        None, f"there is no column {shown(wanted)} for the {role}. The columns are {listed(table.names, 30)}."
    )


def assign_roles(table: RawTable, options: ReadOptions) -> Roles:
    """The user's word first, then the format's, then the names of the columns, then their contents."""
    return _Casting(table, options).roles()


def counts_positions(cells: pd.Series) -> Array | None:
    """Where a column such as 1 2 3 1 2 starts again, or None if it does not count like that."""
    if cells.dtype.kind != "f" and not cells.str.fullmatch("[0-9]{1,9}").all():
        return None
    numbers = cells.astype("float64").to_numpy()
    restarts = numbers == numbers[0]
    counting = numbers[0] in (0, 1) and (restarts[1:] | (np.diff(numbers) == 1)).all()
    return restarts if counting and restarts.mean() < 0.6 and numbers.max() > numbers[0] + 1 else None


def _comes_in_runs(cells: pd.Series) -> bool:
    """As an id does: each value fills one stretch of rows, or heads one that is left empty."""
    present = cells[(cells != "") & cells.notna()]
    n_values = present.nunique()
    return 0 < n_values <= 0.7 * len(cells) and n_values == (present != present.shift()).sum()


class _Casting:
    def __init__(self, table: RawTable, options: ReadOptions) -> None:
        self.table, self.options, self.cells = table, options, table.cells
        self._is_numeric = cache(self._holds_numbers)
        self.taken: dict[str, str] = {}
        self.given: dict[str, tuple[str, ...]] = {}
        for role in ("label", "token", "sequence", "split", "features"):
            if (wanted := getattr(options, role)) is not None:
                self.given[role] = self._take(role, self._found(wanted, role), CHOSEN)
        for role in ("label", "token", "sequence", "features"):
            if role not in self.given and (usual := getattr(table.defaults, role)) is not None:
                columns = self._found(usual, role)
                if not self.taken.keys() & columns:
                    self.given[role] = self._take(role, columns, _BY_FORMAT)
        self.numeric = self._found(options.numeric or (), "numbers")
        self.nominal = self._found(options.nominal or (), "nominal values")
        for name in set(self.numeric) & set(self.nominal):
            raise table.report.error(None, f"{shown(name)} cannot be both numeric and nominal. Choose one.")

    def roles(self) -> Roles:
        guesses = {
            "label": self._label,
            "split": self._split,
            "sequence": self._sequence,
            "token": self._token,
            "features": self._features,
        }
        chosen = {
            role: self.given[role] if role in self.given else self._take(role, *guess())
            for role, guess in guesses.items()
        }
        label, token, split = (next(iter(chosen[role]), None) for role in ("label", "token", "split"))
        numeric = tuple(name for name in chosen["features"] if self._is_numeric(name))
        return Roles(label, token, chosen["sequence"], split, chosen["features"], numeric)

    @property
    def free(self) -> list[str]:
        return [name for name in self.table.names if name not in self.taken]

    def _found(self, wanted: ColumnName | tuple[ColumnName, ...], role: str) -> tuple[str, ...]:
        several = wanted if isinstance(wanted, tuple) else (wanted,)
        return tuple(dict.fromkeys(find_column(self.table, each, role) for each in several if each != ""))

    def _take(self, role: str, columns: tuple[str, ...], reason: str) -> tuple[str, ...]:
        for name in columns:
            if self.taken.setdefault(name, role) != role:
                raise self.table.report.error(
                    None, f"{shown(name)} cannot be both the {self.taken[name]} and the {role}. Choose one."
                )
        if columns and role != "features":
            self.table.report.decide(role, ", ".join(columns), reason)
        return columns

    def _named(self, known: list[str]) -> list[str]:
        return names.matching(self.free, known) if self.table.named else []

    def _is_named(self, name: str, known: list[str]) -> bool:
        return self.table.named and names.is_among(name, known)

    def _holds_numbers(self, name: str) -> bool:
        if name in self.numeric or name in self.nominal:
            return name in self.numeric
        defaults = self.table.defaults
        if name in (defaults.numeric or ()) or name in (defaults.nominal or ()):
            return name in (defaults.numeric or ())
        is_tag_number = len(name) > 1 and "tag" in names.key(name) and names.is_among(name, names.ANNOTATION)
        return not is_tag_number and looks_numeric(self.cells[name])

    def _label(self) -> tuple[tuple[str, ...], str]:
        named = [name for name in self._named(names.LABEL) if not self._is_measurement(name)]
        # Among the inputs, numbers called y are a coordinate, and numbers called pos a position.
        unsure = [name for name in self.table.names[:-1] if names.key(name) in ("y", "pos")]
        named = [name for name in named if not (name in unsure and looks_numeric(self.cells[name]))]
        if len(named) > 1:
            named = [name for name in named if not (names.key(name) == "y" and self._is_numeric(name))]
        if named:
            return (named[0],), _BY_NAME
        others = [*names.TOKEN, *names.SEQUENCE, *names.GROUP, *names.ORDER, *names.SPLIT, *names.REMARK]
        left = [name for name in self.free if not self._is_named(name, others)]
        if not left or (len(self.table.names) == 1 and self.table.sparse is None):
            raise self.table.report.error(
                None,
                f"no column is left for the labels: there is only {listed(self.table.names)}. "
                "Add a column of labels, or choose the label column or another separator.",
            )
        if not self.table.named and len(left) == 2 and self._label_comes_first(*left):
            return (left[0],), "a guess: it looks like tags, and the last column like words"
        if self._is_measurement(left[-1]) and not self._is_measurement(left[0]):
            whole = [name for name in left if not self._is_measurement(name)]
            repeating = [name for name in whole if self.cells[name].duplicated().mean() >= 0.5]
            return ((repeating or whole)[-1],), "a guess: the last column that is not a measurement"
        is_last = left[-1] == self.table.names[-1]
        return (left[-1],), "the last column" if is_last else "a guess: the last left"

    def _label_comes_first(self, first: str, last: str) -> bool:
        tags, words = (as_text(self.cells[name].iloc[:5000]).drop_duplicates() for name in (first, last))
        in_spans = [values.str.fullmatch("O|[BIESLU]-.+").all() for values in (tags, words)]
        is_tag_set = len(words) > max(200, 10 * len(tags)) and not looks_numeric(tags)
        return len(words) > len(tags) and not in_spans[1] and (in_spans[0] or is_tag_set)

    def _is_measurement(self, name: str) -> bool:
        cells = self.cells[name].iloc[:2000]
        if cells.dtype.kind == "f":
            return bool((cells.dropna() % 1 != 0).any())
        fractional = cells.str.fullmatch(r"[-+]?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?").any()
        return bool(fractional) and not names.is_among(name, names.LABEL[:4]) and looks_numeric(cells)

    def _split(self) -> tuple[tuple[str, ...], str]:
        for name in self._named(names.SPLIT):
            parts = {names.PARTS.get(str(value).lower()) for value in self.cells[name].unique() if value}
            if "train" in parts and None not in parts and len(parts) > 1:
                return (name,), "it names the training and held-out parts"
        return (), ""

    def _sequence(self) -> tuple[tuple[str, ...], str]:
        if self.table.grouped:
            return (), ""
        marked = self.table.starts is not None
        if not marked and self._named(names.LETTER) and self._named(["word"]):
            return (self._named(["word"])[0],), "each word is a sequence of letters"
        named = self._named(names.SEQUENCE)
        repeating = [name for name in named if self.cells[name].duplicated().any()]
        # Where blank lines already mark the sentences, a document's id must not join them again.
        if repeating and not (marked and all(names.key(name).startswith("doc") for name in repeating)):
            return tuple(repeating), _BY_NAME
        fewest = 1 if self.table.starts is None else self.table.starts.sum()
        for name, reason in self._likely_ids() if self.table.named or not marked else ():
            if self.cells[name].nunique() >= fewest:
                return (name,), reason
        return () if marked else tuple(named[:1]), _BY_NAME

    def _likely_ids(self) -> Iterator[tuple[str, str]]:
        for name in self.free:
            is_id = self._is_named(name, names.GROUP) or bool(re.search(r"(?i:[\W_]id)$|[a-z]I[dD]$", name))
            cells = self.cells[name]
            is_id = is_id and not names.is_among(name, [*names.ANNOTATION, *names.ORDER])
            if is_id and cells.nunique() <= len(cells) / 2 and counts_positions(cells) is None:
                yield name, "a guess: it is named like an id, and repeats"
        if len(self.free) > 1 and not self._is_named((first := self.free[0]), names.TOKEN + names.ORDER):
            cells = self.cells[first]
            if not self._is_measurement(first) and _comes_in_runs(cells):
                yield first, "a guess: each of its values fills one stretch of rows"

    def _token(self) -> tuple[tuple[str, ...], str]:
        named = [name for name in self._named(names.TOKEN) if name not in self.numeric]
        if named := [name for name in named if not self._numbers_the_tokens(name)]:
            return (named[0],), _BY_NAME
        left = [name for name in self.free if not self._why_unused(name) and name not in self.nominal]
        texts = [name for name in left if not self._is_numeric(name)]
        if not self.table.named:
            if len(left) == 1 and left[0] not in self.numeric and not self._is_measurement(left[0]):
                return (left[0],), "the only column left"
            return tuple(name for name in left[:1] if name in texts), "the first column of text"
        if len(left) > 1:
            texts = [name for name in texts if name not in (self.table.defaults.nominal or ())]
        if not texts:
            return (), ""
        richest = max(texts, key=lambda name: self.cells[name].nunique())
        is_wordy = len(texts) == len(left) or self.cells[richest].nunique() > 50
        return (richest,) if is_wordy else (), "a guess: the text column with most distinct values"

    def _features(self) -> tuple[tuple[str, ...], str]:
        reasons = {
            name: self._why_unused(name) for name in self.free if name not in self.numeric + self.nominal
        }
        for name, reason in reasons.items():
            if reason:
                self.table.report.note(
                    f"{shown(name)} is not used, as {reason}. It can be chosen as a feature column."
                )
        return tuple(name for name in self.free if not reasons.get(name)), ""

    def _why_unused(self, name: str) -> str | None:
        cells, roles = self.cells[name], {role: column for column, role in self.taken.items()}
        if not as_text(cells.iloc[:1]).any() and not as_text(cells).any():
            return "it is empty"
        places = names.SEQUENCE + names.GROUP + names.ORDER + names.SPLIT
        if self._is_named(name, places) or self._numbers_the_tokens(name):
            return "it says where an item is and not what it is"
        is_nameless = self.table.named and re.fullmatch(r"column \d+", name)
        if self._is_named(name, names.REMARK) or (is_nameless and (cells == "").mean() > 0.5):
            return "it holds remarks"
        if all(re.fullmatch(_MOMENT, str(cell)) for cell in cells.iloc[:200]):
            return "it holds dates or times"
        if name == self.table.names[0] and self._numbers_the_rows(name):
            return "it numbers the rows"
        if self.table.named:
            is_annotation = "token" in roles and self._is_named(name, names.ANNOTATION) and len(name) > 1
        else:
            is_annotation = "token" in roles and self._place(name) > self._place(roles.get("label"))
        return "it is another annotation, which new data would lack" if is_annotation else None

    def _place(self, name: str | None) -> int:
        return len(self.table.names) if name is None else self.table.names.index(name)

    def _numbers_the_tokens(self, name: str) -> bool:
        return self._is_named(name, names.TOKEN) and name.endswith(("#", "№"))

    def _numbers_the_rows(self, name: str) -> bool:
        cells = self.cells[name]
        if len(self.free) < 2 and "token" not in self.taken.values():
            return False
        is_index = self.table.named and name == "column 1" and cells.is_unique
        return is_index or counts_positions(cells) is not None
