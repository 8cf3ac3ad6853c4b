"""New data that has no labels yet, read as a model's training data was."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seqexplore.core.arrays import Array
from seqexplore.data.inputs import Inputs
from seqexplore.data.reading import names
from seqexplore.data.reading.assembly import assemble
from seqexplore.data.reading.formats.registry import read_table
from seqexplore.data.reading.notes import ReadingNotes, listed
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.raw_table import RawTable, distinct_names, tabulate
from seqexplore.data.reading.roles import assign_roles


class Unlabelled(NamedTuple):
    inputs: Inputs
    cells: pd.DataFrame  # the file's own rows, after the number of each one's sequence
    rows: Array  # the row of each item
    report: ReadingNotes

    def with_labels(self, labels: list[list[Any]]) -> pd.DataFrame:
        """The file's rows, in the file's order, with a last column `predicted`."""
        predicted = pd.Series([label for sequence in labels for label in sequence], self.rows).sort_index()
        frame = pd.concat([self.cells, predicted], axis="columns")
        return frame.set_axis(distinct_names([*self.cells.columns, "predicted"]), axis="columns")


def read_unlabelled(source: Any, like: Inputs | None = None, **options: Any) -> Unlabelled:
    """With `like`, the columns are chosen, named and typed as in those inputs."""
    chosen = ReadOptions.of(options | {"label": "", "split": ""})
    table = read_table(source, chosen)
    if like is not None and like.kind == "symbols":
        table = _spelled_out(table)
    if like is not None:
        chosen = _options_like(table, like, chosen)
    roles = assign_roles(table, chosen)
    if like is not None and like.text is not None and roles.token is None:
        raise table.report.error(None, f"none of {listed(table.names)} holds tokens. Name one 'token'.")
    inputs, _, _, rows = assemble(table, roles, chosen)
    cells = table.cells.copy()
    if not roles.sequence or chosen.cut:
        numbers = np.repeat(np.arange(len(inputs)) + 1, inputs.lengths)[np.argsort(rows)]
        cells.insert(0, "sequence", numbers, allow_duplicates=True)
    if not table.named and roles.token is not None:
        cells = cells.rename(columns={roles.token: "token"})
    return Unlabelled(inputs if like is None else _named_like(inputs, like, table), cells, rows, table.report)


def _spelled_out(table: RawTable) -> RawTable:
    """A bare list of words, for a model of letters: each word is a sequence."""
    if len(table.names) > 1 or table.sparse is not None or table.cells.dtypes.iloc[0].kind == "f":
        return table
    words = table.cells.iloc[:, 0]
    if (words.str.len() > 1).mean() < 0.5:
        return table
    table.report.note("The model labels single characters, so each word is a sequence of them.")
    rows = (
        (line, cells)
        for line, word in zip(table.lines.tolist(), words, strict=True)
        for cells in [(), *([letter] for letter in word)]
    )
    return replace(tabulate(table.report, ["token"], rows), grouped=True)


def _options_like(table: RawTable, like: Inputs, options: ReadOptions) -> ReadOptions:
    if (table.sparse is None) != (like.sparse is None):
        needed = "columns" if like.sparse is None else "a CRFsuite or SVM-hmm feature file"
        raise table.report.error(None, f"the model was trained on {needed}. Give it data of the same form.")
    if options.features is not None or (like.numbers is not None and like.number_names is None):
        return options
    nominal = tuple(column.name for column in like.columns if column is not like.text)
    numeric = like.number_names or ()
    present = set(map(names.key, table.names))
    if missing := [name for name in (*nominal, *numeric) if names.key(name) not in present]:
        raise table.report.error(
            None,
            f"the model also needs {listed(missing)}, and there is only {listed(table.names)}. Add them.",
        )
    token = "" if like.text is None else options.token
    return replace(options, token=token, features=(*nominal, *numeric), numeric=numeric, nominal=nominal)


def _named_like(inputs: Inputs, like: Inputs, table: RawTable) -> Inputs:
    widths = [0 if each.numbers is None else each.numbers.shape[1] for each in (inputs, like)]
    if widths[0] != widths[1] or len(inputs.columns) != len(like.columns):
        raise table.report.error(
            None,
            f"it has {widths[0]} numeric and {len(inputs.columns)} other columns, and the model needs "
            f"{widths[1]} and {len(like.columns)}. Give it data of the same form.",
        )
    nominal = (column for column in inputs.columns if column is not inputs.text)
    columns = [
        replace((column is like.text and inputs.text) or next(nominal), name=column.name)
        for column in like.columns
    ]
    return replace(inputs, columns=tuple(columns), number_names=like.number_names)
