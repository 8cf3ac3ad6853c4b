"""Which columns hold the labels, the tokens and the features, and which identify sequences and groups."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd

from seqexplore.core.wording import listed, shown
from seqexplore.data.groups import LEAST_GROUPS
from seqexplore.data.reading import names
from seqexplore.data.reading.columns.evidence import CLOSE, Contents, counts_positions, rank_labels
from seqexplore.data.reading.notes import CHOSEN
from seqexplore.data.reading.options import ColumnName, ReadOptions
from seqexplore.data.reading.raw_table import RawTable, as_text

_BY_NAME = "its name says so"
_BY_FORMAT = "usual for this format"
_WIDE = 20  # columns
_MOMENT = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}([ T].*)?|\d{1,2}:\d\d(:\d\d.*)?"


@dataclass(frozen=True)
class Roles:
    label: str | None
    token: str | None
    sequence: tuple[str, ...]
    split: str | None
    features: tuple[str, ...]
    numeric: tuple[str, ...]  # among the features; the rest are nominal
    group: str | None = None  # it may identify the sequences too


def find_column(table: RawTable, wanted: ColumnName, role: str) -> str:
    """A column by its name, in any letter case, or by its place counted from 1."""
    if isinstance(wanted, str):
        alike = [name for name in table.names if names.key(name) == names.key(wanted) != ""]
        if wanted in table.names or len(alike) == 1:
            return wanted if wanted in table.names else alike[0]
    if re.fullmatch("-?[0-9]{1,9}", str(wanted)) and 0 < abs(int(wanted)) <= len(table.names):
        return table.names[int(wanted) - (int(wanted) > 0)]
    key = names.key(re.sub(r"(?i)^misc\W", "", str(wanted)))
    name = next((name for name in table.offered if names.key(name) == key), str(wanted))
    try:
        if name not in table.names:
            table.cells[name] = table.offered[name]()
    except KeyError:
        columns = listed(table.examples(), 30)
        raise table.report.error(
            None, f"there is no column {shown(wanted)} for the {role}. The columns are {columns}."
        ) from None
    return name


def assign_roles(table: RawTable, options: ReadOptions, others: Sequence[RawTable] = ()) -> Roles:
    """The user's word first, then the format's, then the evidence. `others` are the dataset's other files."""
    return _Casting(table, options, others).roles()


def _comes_in_runs(cells: pd.Series) -> bool:
    """As an id does: each value fills one stretch of rows, or heads one that is left empty."""
    present = cells[(cells != "") & cells.notna()]
    n_values = present.nunique()
    return 0 < n_values <= 0.7 * len(cells) and n_values == (present != present.shift()).sum()


def _one(columns: tuple[str, ...]) -> str | None:
    return columns[0] if columns else None


class _Casting:
    def __init__(self, table: RawTable, options: ReadOptions, others: Sequence[RawTable]) -> None:
        self.table, self.options, self.cells, self.others = table, options, table.cells, others
        self._contents = cache(partial(Contents, table))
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
        self.group = self._found(options.group or (), "group")
        self.numeric = self._found(options.numeric or (), "numbers")
        self.nominal = self._found(options.nominal or (), "nominal values")
        for name in set(self.numeric) & set(self.nominal):
            raise table.report.error(None, f"{shown(name)} cannot be both numeric and nominal. Choose one.")

    def roles(self) -> Roles:
        label = self._cast("label", self._label)
        split = self._cast("split", self._split)
        sequence = self._cast("sequence", self._sequence)
        group, reason = (self.group, CHOSEN) if self.options.group is not None else self._group(sequence)
        self._take("group", tuple(name for name in group if name not in sequence), reason)
        token = self._cast("token", self._token)
        features = self._cast("features", self._features)
        numeric = tuple(name for name in features if self._is_numeric(name))
        return Roles(_one(label), _one(token), sequence, _one(split), features, numeric, _one(group))

    def _cast(self, role: str, guess: Callable[[], tuple[tuple[str, ...], str]]) -> tuple[str, ...]:
        return self.given[role] if role in self.given else self._take(role, *guess())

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
        if columns and role not in ("features", "group"):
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
        return not is_tag_number and self._contents(name).is_numeric

    def _label(self) -> tuple[tuple[str, ...], str]:
        report = self.table.report
        others = [*names.TOKEN, *names.SEQUENCE, *names.GROUP, *names.ORDER, *names.SPLIT, *names.REMARK]
        left = [name for name in self.free if not self._is_named(name, others)]
        left = [name for name in left if name not in (*self.group, *self.table.aside)]
        if not left or (len(self.table.names) == 1 and self.table.sparse is None):
            raise report.error(
                None,
                f"no column is left for the labels: there is only {listed(self.table.names)}. "
                "Add a column of labels, or choose the label column or another separator.",
            )
        named = [name for name in self._named_like_labels() if name in left]
        # A table of many measurements has nothing to weigh against a column that is named.
        weighed = [name for name in left if name in named] if named and len(left) > _WIDE else left
        best, *rest = report.candidates = rank_labels(list(map(self._contents, weighed)), named)
        both_mark_spans = rest and all(self._contents(each.column).span_tags for each in (best, rest[0]))
        if rest and (both_mark_spans or best.points - rest[0].points <= CLOSE):
            report.note(
                f"{shown(best.column)} is taken for the label, and {shown(rest[0].column)} is the runner-up. "
                "Choose that as the label if it is the one to predict."
            )
        reasons = (reason for reason, points in best.evidence if points > 0)
        return (best.column,), next(reasons, "a guess: least speaks against it")

    def _named_like_labels(self) -> list[str]:
        named = [name for name in self._named(names.LABEL) if not self._contents(name).is_measurement]
        # Among the inputs, numbers called y are a coordinate, and numbers called pos a position.
        unsure = [name for name in self.table.names[:-1] if names.key(name) in ("y", "pos")]
        named = [name for name in named if not (name in unsure and self._contents(name).is_numeric)]
        if len(named) > 1:
            named = [name for name in named if not (names.key(name) == "y" and self._is_numeric(name))]
        return named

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
            contents = self._contents(first)
            if not contents.is_measurement and _comes_in_runs(cells) and not contents.is_rounded_count:
                yield first, "a guess: each of its values fills one stretch of rows"

    def _group(self, sequence: tuple[str, ...]) -> tuple[tuple[str, ...], str]:
        named = names.matching([*sequence, *self.free], names.OWNER) if self.table.named else []
        for name in [] if self.options.unlabelled else named:
            if name not in sequence and (
                name in self.numeric + self.nominal or self._takes_turns(name, sequence)
            ):
                continue
            tables = [table for table in (self.table, *self.others) if name in table.names]
            values = {value for table in tables for value in as_text(table.cells[name]).unique()}
            if "" in values and name not in sequence:
                continue
            if len(values - {""}) >= LEAST_GROUPS:
                return (name,), _BY_NAME
            if len(values - {""}) > 1:
                self.table.report.note(
                    f"{shown(name)} has too few values to keep each on one side of a split, "
                    "so it does not give the groups."
                )
        return (), ""

    def _takes_turns(self, name: str, sequence: tuple[str, ...]) -> bool:
        """Whether it changes within sequences, as the speaker of a dialogue does."""
        owners = pd.factorize(self.cells[name])[0]
        if not sequence and self.table.starts is not None:
            return bool(np.diff(owners)[~self.table.starts[1:]].any())
        # Ids may start again for each owner, so only an owner who comes back counts.
        ids = [self.cells[each].mask(self.cells[each] == "").ffill() for each in sequence]
        numbers = pd.MultiIndex.from_arrays(ids).factorize()[0] if ids else np.zeros_like(owners)
        pairs = (numbers * (owners.max() + 1) + owners)[np.argsort(numbers, kind="stable")]
        return bool(np.count_nonzero(np.diff(pairs)) >= len(np.unique(pairs)))

    def _token(self) -> tuple[tuple[str, ...], str]:
        named = [name for name in self._named(names.TOKEN) if name not in self.numeric]
        if named := [name for name in named if not self._numbers_the_tokens(name)]:
            return (named[0],), _BY_NAME
        left = [name for name in self.free if not self._why_unused(name) and name not in self.nominal]
        left = [name for name in left if not self._contents(name).span_tags]
        texts = [name for name in left if not self._is_numeric(name)]
        if not self.table.named:
            if len(left) == 1 and left[0] not in self.numeric and not self._contents(left[0]).is_measurement:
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
            elif not self.table.named and self._contents(name).rises_like_a_clock:
                # It is kept, since a measurement may rise too, and stored results were computed with it.
                self.table.report.warn(
                    f"{shown(name)} rises from row to row, as a timestamp does, and is used as a feature. "
                    "If it is a time, choose the feature columns without it."
                )
        return tuple(name for name in self.free if not reasons.get(name)), ""

    def _why_unused(self, name: str) -> str | None:
        cells, roles = self.cells[name], {role: column for column, role in self.taken.items()}
        if not as_text(cells.iloc[:1]).any() and not as_text(cells).any():
            return "it is empty"
        places = names.SEQUENCE + names.GROUP + names.ORDER + names.SPLIT
        if name in self.table.aside or self._is_named(name, places) or self._numbers_the_tokens(name):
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
        if "token" in roles and not is_annotation:
            contents = self._contents(name)
            is_annotation = contents.holds_heads or bool(contents.span_tags and not contents.marks_phrases)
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
        return is_index or counts_positions(cells) is not None or self._contents(name).is_rounded_count
