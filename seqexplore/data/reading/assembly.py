"""A table and the roles of its columns, put together as sequences."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from seqexplore.core import limits
from seqexplore.core.disk.arrays import Array, offsets_of
from seqexplore.core.wording import listed, shown
from seqexplore.data.column import Column
from seqexplore.data.inputs import Inputs
from seqexplore.data.reading import names
from seqexplore.data.reading.columns.evidence import counts_positions
from seqexplore.data.reading.columns.measurements import looks_numeric, read_numbers
from seqexplore.data.reading.columns.refusals import check_aligned
from seqexplore.data.reading.columns.roles import Roles
from seqexplore.data.reading.notes import CHOSEN, ReadingNotes
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.raw_table import RawTable, as_text
from seqexplore.data.splits import PARTS


class Assembled(NamedTuple):
    inputs: Inputs
    labels: Column | None
    parts: dict[str, Array]
    rows: Array  # the table's row for each item


def assemble(table: RawTable, roles: Roles, options: ReadOptions) -> Assembled:
    if roles.token is None and not roles.features and table.sparse is None:
        raise table.report.error(
            None, f"no column is left to learn from among {listed(table.names)}. Choose tokens or features."
        )
    if roles.label and roles.token and not (roles.sequence or table.grouped or table.starts is not None):
        check_aligned(table, roles.token, roles.label)
    labels = None if roles.label is None else _labels(table, roles.label)
    numbers = _sequence_numbers(table, roles)
    owners = None if roles.group is None else _owners(table, roles)
    if owners is not None and roles.group not in roles.sequence:
        numbers = _within_groups(table, numbers, owners, is_marked=not roles.sequence and bool(numbers.any()))
    part_of_row = None if roles.split is None else _part_numbers(table, roles.split)
    if part_of_row is not None:  # ids may start again in each part
        numbers = pd.factorize(numbers * 3 + part_of_row)[0]
    rows = np.argsort(numbers, kind="stable")
    offsets = offsets_of(np.bincount(numbers))
    _note_disorder(table, rows, numbers)
    if options.cut:
        offsets = _cut(offsets, options.cut)
        table.report.decide("pieces", f"at most {options.cut:,} items", CHOSEN)
    limits.check_size(table.report.name, len(rows), int(np.diff(offsets).max()))
    parts = {} if part_of_row is None else _parts(part_of_row[rows[offsets[:-1]]])
    inputs = _inputs(table, roles, options, rows, offsets)
    if owners is not None:
        inputs = replace(inputs, groups=owners.take(rows[offsets[:-1]]))
    elif options.cut and not options.unlabelled:
        inputs = replace(inputs, groups=_recordings(table, roles, numbers).take(rows[offsets[:-1]]))
    return Assembled(inputs, labels and labels.take(rows).compact(), parts, rows)


def _column(table: RawTable, name: str, kind: Literal["text", "nominal"] = "nominal") -> Column:
    codes, values = pd.factorize(as_text(table.cells[name]))
    return Column(name, codes.astype(np.int32), tuple(values.tolist()), kind)


def _labels(table: RawTable, name: str) -> Column:
    column = _column(table, name)
    empty = [code for code, value in enumerate(column.values) if not value.strip(" \t")]
    if column.values == ("_",) or len(empty) == len(column.values):
        raise table.report.error(
            None, f"the column {shown(name)} holds no labels. Choose another as the label."
        )
    if empty:
        raise table.report.error(
            table.line_of(np.isin(column.codes, empty)),
            f"the label in {shown(name)} is missing. Fill it in, or delete that {table.report.unit}.",
        )
    limits.check_labels(f"The column {shown(name)} of {table.report.name}", len(column.values))
    return Column("label", column.codes, column.values)


def _sequence_numbers(table: RawTable, roles: Roles) -> Array:
    """Each row's sequence, numbered as first seen."""
    report = table.report
    if roles.sequence:
        numbers = np.zeros(len(table.cells), np.int64)
        for name in roles.sequence:
            ids = _id_numbers(table, name, roles.token)
            numbers = pd.factorize(numbers * (ids.max() + 1) + ids)[0]
        if (returns := np.diff(numbers, prepend=0) < 0).any():
            report.note(
                f"Rows with one id stand apart, first on {report.unit} {table.line_of(returns)}. "
                "They are gathered into one sequence, in the order of the file."
            )
        return numbers
    if table.starts is not None:
        report.decide(
            "sequence", "as the file marks them", "by its layout" if table.grouped else "by blank lines"
        )
        return np.cumsum(table.starts) - 1
    unused = [name for name in table.names if name not in (roles.label, roles.token, *roles.features)]
    for name in [] if table.grouped else unused:
        if (restarts := counts_positions(table.cells[name])) is not None and restarts[1:].any():
            report.decide("sequence", f"where {name} starts again", "it counts the items of each")
            return np.cumsum(restarts) - 1
    report.decide("sequence", "one for the whole file", "no column or blank line divides it")
    return np.zeros(len(table.cells), np.int64)


def _owners(table: RawTable, roles: Roles) -> Column:
    name = str(roles.group)
    # As an id it has been filled down, and counted, already.
    quiet = replace(table, report=ReadingNotes(table.report.name)) if name in roles.sequence else table
    codes, values = pd.factorize(_filled_down(quiet, name))
    return Column.of(name, (value.removesuffix(".0") for value in values)).take(codes)


def _within_groups(table: RawTable, numbers: Array, owners: Column, is_marked: bool) -> Array:
    """Ids may start again in each group. A sequence that the file itself marks cannot be divided."""
    changes = np.append(False, (np.diff(owners.codes) != 0) & (np.diff(numbers) == 0))
    if is_marked and changes.any():
        raise table.report.error(
            table.line_of(changes),
            f"{shown(owners.name)} changes within a sequence, which can be in one group only. "
            "Choose another column as the group, or none.",
        )
    divided = pd.factorize(numbers * len(owners.values) + owners.codes)[0]
    if divided.max() > numbers.max():
        table.report.note(f"Rows that differ in {shown(owners.name)} are in different sequences.")
    return divided


def _recordings(table: RawTable, roles: Roles, numbers: Array) -> Column:
    """The sequence that each row is in before it is cut, named by its id or else by its number."""
    firsts = np.unique(numbers, return_index=True)[1]
    ids = zip(*(as_text(table.cells[name].iloc[firsts]) for name in roles.sequence), strict=True)
    titles = [" ".join(each) for each in ids]
    if len(set(titles)) < len(firsts):
        titles = [str(number + 1) for number in range(len(firsts))]
    return Column("recording", numbers.astype(np.int32), tuple(titles))


def _id_numbers(table: RawTable, name: str, token: str | None) -> Array:
    ids = _filled_down(table, name)
    numbers, values = pd.factorize(ids)
    stretches = np.cumsum(np.diff(numbers, prepend=numbers[0]) != 0)
    if token is not None and "".join(as_text(table.cells[token][stretches == 0])) == ids[0].replace(" ", ""):
        return stretches  # the "id" is the sentence or word itself, which may well come twice
    return pd.factorize(values.str.replace(r"^(\d+)\.0$", r"\1", regex=True))[0][numbers]


def _filled_down(table: RawTable, name: str) -> pd.Series:
    """Spreadsheets often give an id on the first row of its stretch only."""
    ids = as_text(table.cells[name])
    empty = ids.str.strip() == ""
    if not empty.any():
        return ids
    given = ids.mask(empty)
    filled = given.ffill()
    on_every_row = (given == given.shift()).sum() > empty.sum()
    unclear = filled.isna() | (empty & on_every_row & (filled != given.bfill()))
    if unclear.any():
        raise table.report.error(table.line_of(unclear), f"{shown(name)} is empty. Fill it in.")
    table.report.tally(
        f"Empty cells of {shown(name)} filled from above", table.line_of(empty), int(empty.sum())
    )
    return filled


def _part_numbers(table: RawTable, name: str) -> Array:
    cells = _filled_down(table, name)
    numbers = cells.str.lower().map({word: PARTS.index(part) for word, part in names.PARTS.items()})
    if (unknown := numbers.isna()).any():
        raise table.report.error(
            table.line_of(unknown),
            f"{shown(cells[unknown].iloc[0])} in {shown(name)} is not a part. "
            "Write train, validation or test.",
        )
    return numbers.to_numpy(np.int64)


def _parts(part_of_sequence: Array) -> dict[str, Array]:
    found = {part: np.flatnonzero(part_of_sequence == number) for number, part in enumerate(PARTS)}
    return {part: sequences for part, sequences in found.items() if len(sequences)}


def _note_disorder(table: RawTable, rows: Array, numbers: Array) -> None:
    """A sheet sorted by another column still reads, but its sequences are shuffled."""
    for name in names.matching(table.names, names.ORDER)[:1]:
        if not looks_numeric(table.cells[name]):
            continue
        times = pd.to_numeric(table.cells[name], errors="coerce").to_numpy(np.float64)[rows]
        backwards = (times[1:] < times[:-1]) & (np.diff(numbers[rows]) == 0)
        if backwards.any():
            line = table.lines[rows[1:][backwards][0]]
            table.report.note(
                f"{shown(name)} goes backwards within a sequence on {table.report.unit} {line}. "
                "Items keep the order of the file: sort it first if that order is wrong."
            )


def _cut(offsets: Array, length: int) -> Array:
    place_in_sequence = np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))
    return np.append(np.flatnonzero(place_in_sequence % min(length, offsets[-1]) == 0), offsets[-1])


def _inputs(table: RawTable, roles: Roles, options: ReadOptions, rows: Array, offsets: Array) -> Inputs:
    if table.sparse is not None:
        return Inputs(offsets, sparse=table.sparse[rows], sparse_names=table.sparse_names)
    columns = [_column(table, name) for name in roles.features if name not in roles.numeric]
    if roles.token is not None:
        tokens = _column(table, roles.token, "text")
        if tokens.values == ("",):
            raise table.report.error(None, f"{shown(roles.token)} holds no tokens. Choose another column.")
        if "" in tokens.values:
            empty = tokens.codes == tokens.values.index("")
            table.report.tally("Empty tokens kept", table.line_of(empty), int(empty.sum()))
        # Named as a list of strings is, so that a model takes either.
        name = roles.token if "token" in roles.features else "token"
        columns.insert(0, Column(name, tokens.codes, tokens.values, "text"))
    ordered = tuple(column.take(rows) for column in columns)
    if not roles.numeric:
        return Inputs(offsets, ordered)
    table.report.note("Numeric columns are scaled, and their gaps filled, from the training data alone.")
    return Inputs(offsets, ordered, read_numbers(table, roles.numeric, options.decimal)[rows], roles.numeric)
