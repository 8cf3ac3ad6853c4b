"""New data that has no labels yet, read as a model's training data was."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import InputError
from seqexplore.core.wording import listed, shown
from seqexplore.data.form import Form
from seqexplore.data.inputs import Inputs
from seqexplore.data.reading import names
from seqexplore.data.reading.assembly import assemble
from seqexplore.data.reading.columns.roles import Roles, assign_roles, find_column
from seqexplore.data.reading.file_sets import files_of
from seqexplore.data.reading.formats.registry import read_table
from seqexplore.data.reading.input_file import InputFile, split_words
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.raw_table import TEXT, RawTable, as_text, distinct_names
from seqexplore.data.reading.sentences import sentence_column, spread_out

_BLANK_LABELS = {"", "?", "_", "-"}


class Unlabelled(NamedTuple):
    inputs: Inputs
    table: RawTable  # with a row for each item
    roles: Roles
    rows: Array  # the row of each item
    options: ReadOptions
    file: InputFile | None  # None for a DataFrame or a set of files

    @property
    def sequence_numbers(self) -> Array:
        """Each row's sequence, from 1."""
        return np.repeat(np.arange(len(self.inputs)) + 1, self.inputs.lengths)[np.argsort(self.rows)]

    @property
    def cells(self) -> pd.DataFrame:
        """The file's own rows, after the number of each one's sequence unless a column gives that."""
        cells = self.table.cells.copy()
        if not self.roles.sequence or self.options.cut:
            cells.insert(0, "sequence", self.sequence_numbers, allow_duplicates=True)
        if not self.table.named and self.roles.token is not None:
            cells = cells.rename(columns={self.roles.token: "token"})
        return cells


def read_unlabelled(source: Any, like: Form | None = None, **options: Any) -> Unlabelled:
    """With `like`, the columns are chosen, named and typed as in that training data. Options override it."""
    reading = like.reading if like else {}
    layout = reading.get("layout", {})
    chosen = ReadOptions.of({"cut": reading.get("cut")} | options | {"label": "", "split": ""})
    files, file = files_of(source), None
    tables = {}
    for member in files.members:
        file = _one_file(member.open(), chosen, layout.get("encoding", "utf-8"))
        tables[member.name] = _items(member.open, chosen if file is None else file.options, like)
    table, *others = tables.values()
    if others:
        table, file = _stacked(files.title, tables), None
    for note in files.notes:
        table.report.note(note)
    if like is not None:
        chosen = _options_like(table, like, _training_columns(table, like), chosen)
    roles = assign_roles(table, chosen)
    if like is not None and like.text is not None:
        _check_tokens(table, roles, like, chosen)
    if others:
        roles = _with_files(table, roles, tables)
    inputs, rows = _assembled(table, roles, chosen, layout)
    inputs = inputs if like is None else _named_like(inputs, like, table)
    return Unlabelled(inputs, table, roles, rows, chosen, file)


def _items(opened: Callable[[], Any], options: ReadOptions, like: Form | None) -> RawTable:
    """A file's rows, one for each item."""
    table = _table(opened, options, like)
    trained = like.reading.get("roles", {}).get("token") if like else None
    token = _training_columns(table, like).get(trained)
    column = sentence_column(
        table, find_column(table, options.token, "token") if options.token else token, like
    )
    if column is None:
        return table
    if len(split_words(column)) > 2 and options.header is None:  # a sentence was taken for the header
        return _items(opened, replace(options, header=False), like)
    return spread_out(table, column, like)


def _stacked(title: str, tables: dict[str, RawTable]) -> RawTable:
    """Several files as one table, in which each starts a new sequence."""
    first = next(iter(tables.values()))
    for table in tables.values():
        if table.names != first.names or table.sparse is not None:
            raise table.report.error(
                None, "only files with the same columns are labelled together. Label it alone."
            )
        for note in table.report.notes:
            first.report.note(note)
    starts = [
        np.arange(len(each.lines)) == 0 if each.starts is None else each.starts for each in tables.values()
    ]
    return replace(
        first,
        report=replace(first.report, name=title),
        cells=pd.concat([table.cells for table in tables.values()], ignore_index=True),
        lines=np.concatenate([table.lines for table in tables.values()]),
        starts=np.concatenate(starts),
        texts={},  # each file numbers its lines from 1
    )


def _with_files(table: RawTable, roles: Roles, tables: dict[str, RawTable]) -> Roles:
    """Add a column of the files' names. It is part of any id, since ids may start again in each file."""
    name = distinct_names([*table.names, "file"])[-1]
    table.cells[name] = pd.array(np.repeat(list(tables), [len(each.lines) for each in tables.values()]), TEXT)
    return replace(roles, sequence=(name, *roles.sequence)) if roles.sequence else roles


def _one_file(source: Any, options: ReadOptions, encoding: str) -> InputFile | None:
    """Bytes that are not Unicode are taken to be in the encoding of the training file."""
    if isinstance(source, pd.DataFrame):
        return None
    file = InputFile(source, options)
    if options.encoding is None and not encoding.startswith("utf") and b"\0" not in file.data[:4096]:
        try:
            file.data.decode("utf-8")
        except UnicodeDecodeError:
            file.options = replace(options, encoding=encoding)
    return file


def _table(opened: Callable[[], Any], options: ReadOptions, like: Form | None) -> RawTable:
    """As detected, unless only the training file's layout gives the training file's columns."""
    layout = like.reading.get("layout", {}) if like else {}
    wanted = layout.keys() & {"format", "separator", "quoted", "header", "skip", "sheet"}
    layouts = [replace(options, **{name: layout[name] for name in wanted if getattr(options, name) is None})]
    try:
        detected = read_table(opened(), options)
    except InputError:
        if like is None or not (fitting := _first_fitting(opened, layouts, like)):
            raise
        return fitting
    if like is None or _fits(detected, like):
        return detected
    if detected.report.settings.get("format") == "text" and options.format is None:
        layouts.insert(0, replace(options, format="conll"))
    fitting = _first_fitting(opened, layouts, like)
    # Under a separator that it does not have, any file is one column.
    return fitting if fitting and (len(fitting.names) > 1 or len(detected.names) == 1) else detected


def _first_fitting(opened: Callable[[], Any], layouts: list[ReadOptions], like: Form) -> RawTable | None:
    for layout in layouts:
        with suppress(InputError):
            if _fits(table := read_table(opened(), layout), like):
                return table
    return None


def _fits(table: RawTable, like: Form) -> bool:
    if table.report.settings.get("format") == "text":
        lines = [words for line in table.cells["token"].iloc[:200] if len(words := split_words(line)) > 1]
        labels = set(like.labels) - set(".,!?")
        labelled = max(sum(words[at] in labels for words in lines) for at in (0, -1))
        in_columns = like.reading.get("named") is False and labelled > max(1, 0.8 * len(lines))
        return like.takes_text and not in_columns
    if not like.reading:
        return True
    roles = like.reading["roles"]
    needed = {roles["token"], *roles["features"]} - {None}
    if needed <= _training_columns(table, like).keys():
        return True
    is_known = table.named and names.count_known(table.names) > 0
    return like.takes_text and is_known


def _training_columns(table: RawTable, like: Form | None) -> dict[Any, str]:
    """Each column of the training file that this one has, with its name here."""
    if like is None or not like.reading:
        return {}
    trained, roles = like.reading["columns"], like.reading["roles"]
    if like.reading["named"] != table.named:
        return {}
    if table.named:
        keyed = {names.key(name): name for name in table.names} | {name: name for name in table.names}
        found = {name: keyed.get(name) or keyed.get(names.key(name)) for name in trained}
        return {name: own for name, own in found.items() if own}
    # Columns without names are known by their places, with the labels' column or without it.
    for columns in (trained, [name for name in trained if name != roles["label"]]):
        if len(columns) == len(table.names):
            places = dict(zip(columns, table.names, strict=True))
            tokens = set(as_text(table.cells[places[roles["token"]]])) if roles["token"] else None
            if tokens is None or not tokens <= _BLANK_LABELS:
                return places
    return {}


def _options_like(table: RawTable, like: Form, places: dict[Any, str], options: ReadOptions) -> ReadOptions:
    if (table.sparse is None) == (like.kind == "features"):
        needed = "a CRFsuite or SVM-hmm feature file" if like.kind == "features" else "columns"
        raise table.report.error(None, f"the model was trained on {needed}. Give it data of the same form.")
    roles = like.reading.get("roles", {})
    taken = {options.token, *(options.sequence or ())}
    if options.token is None and roles.get("token") in places and places[roles["token"]] not in taken:
        options = replace(options, token=places[roles["token"]])
    ids = [places.get(name) for name in roles.get("sequence", ())]
    same_columns = len(places) == len(table.names)
    is_known = None not in ids and (ids or same_columns) and not table.grouped
    if options.sequence is None and is_known and not taken & set(ids):
        options = replace(options, sequence=tuple(map(str, ids)))
    if options.group is None and (group := places.get(roles.get("group"))) and group not in taken:
        options = replace(options, group=group)  # ids may start again in each
    if options.features is not None or (like.n_numbers and like.number_names is None):
        return options
    nominal = tuple(places.get(name, name) for name in like.columns if name != like.text)
    numeric = tuple(places.get(name, name) for name in like.number_names or ())
    if missing := [name for name in (*nominal, *numeric) if not _has_column(table, name)]:
        if like.takes_text:  # one column of strings may have any name
            return replace(options, features=())
        raise table.report.error(
            None,
            f"the model also needs {listed(missing)}, and there is only {listed(table.names)}. Add them.",
        )
    token = "" if like.text is None else options.token
    return replace(options, token=token, features=(*nominal, *numeric), numeric=numeric, nominal=nominal)


def _has_column(table: RawTable, name: str) -> bool:
    with suppress(InputError):
        return names.key(find_column(table, name, "features")) == names.key(name)
    return False


def _check_tokens(table: RawTable, roles: Roles, like: Form, options: ReadOptions) -> None:
    if roles.token is None:
        raise table.report.error(None, f"none of {listed(table.names)} holds tokens. Name one 'token'.")
    trained = like.reading.get("roles", {}).get("token")
    if options.token or table.defaults.token or trained is None or len(table.names) == 1:
        return
    if table.named and names.key(roles.token) in map(names.key, like.reading["columns"]):
        raise table.report.error(
            None,
            f"the model labels the column {shown(trained)}, and there is only {listed(table.names)}. "
            "Add it, or choose the column of tokens.",
        )
    table.report.note(
        f"The tokens are taken from {shown(roles.token)}. In training they were {shown(trained)}."
    )


def _assembled(
    table: RawTable, roles: Roles, options: ReadOptions, layout: dict[str, Any]
) -> tuple[Inputs, Array]:
    """1,234 could have either decimal mark, so a file like the training file is given the same one."""
    alike = layout.get("separator") == table.report.settings.get("separator")
    if alike and options.decimal is None and layout.get("decimal") in (".", ","):
        with suppress(InputError):
            found = assemble(table, roles, replace(options, decimal=layout["decimal"]))
            return found.inputs, found.rows
    found = assemble(table, roles, options)
    return found.inputs, found.rows


def _named_like(inputs: Inputs, like: Form, table: RawTable) -> Inputs:
    n_numbers = 0 if inputs.numbers is None else inputs.numbers.shape[1]
    if n_numbers != like.n_numbers or len(inputs.columns) != len(like.columns):
        raise table.report.error(
            None,
            f"it has {n_numbers} numeric and {len(inputs.columns)} other columns, and the model needs "
            f"{like.n_numbers} and {len(like.columns)}. Give it data of the same form.",
        )
    text = None if like.text is None else inputs.text
    others = (column for column in inputs.columns if column is not text)
    columns = [replace((name == like.text and text) or next(others), name=name) for name in like.columns]
    number_names = None if like.number_names is None else tuple(like.number_names)
    return replace(inputs, columns=tuple(columns), number_names=number_names)
