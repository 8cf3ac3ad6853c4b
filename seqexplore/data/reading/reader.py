"""The one reader of users' files, behind the app, the library and the command line."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from seqexplore.core import limits
from seqexplore.core.arrays import offsets_of
from seqexplore.core.errors import InputError
from seqexplore.data.corpus import About, Corpus
from seqexplore.data.reading import names
from seqexplore.data.reading.assembly import Assembled, assemble
from seqexplore.data.reading.formats.registry import read_table
from seqexplore.data.reading.joining import join_columns, join_inputs
from seqexplore.data.reading.notes import ReadingNotes, listed
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.raw_table import RawTable
from seqexplore.data.reading.roles import Roles, assign_roles


@dataclass(frozen=True)
class Reading:
    """A corpus, and how it came from its files."""

    corpus: Corpus
    roles: Roles
    columns: dict[str, str]  # all that the first file has, each with some of its values
    reports: list[ReadingNotes]  # one for each file

    @property
    def decisions(self) -> pd.DataFrame:
        """Each decision once, with its file where the files differ."""
        rows = [(report.name, *each) for report in self.reports for each in report.decisions.values()]
        frame = pd.DataFrame(rows, columns=["file", "topic", "choice", "reason"])
        frame = frame.drop_duplicates(["topic", "choice"], ignore_index=True)
        return frame if frame["topic"].duplicated().any() else frame.drop(columns="file")

    @property
    def notes(self) -> list[str]:
        several = len(self.reports) > 1
        return [f"{each.name}: {note}" if several else note for each in self.reports for note in each.notes]


def read(source: Any, *, validation: Any = None, test: Any = None, **options: Any) -> Corpus:
    """Read labelled sequences from a file or a table.

    The format and the roles of the columns are detected, and the options override what is detected. A
    column is given by its name or by its place from 1, and "" means none. See docs/data-formats.md.

    Parameters
    ----------
    source : path, open file or DataFrame
        The data; with `validation` or `test`, the training data.
    validation, test : path, open file or DataFrame, optional
        Held-out data with the same columns. The corpus keeps this split.
    **options
        How to read the file: `format`, `encoding`, `separator`, `quoted`, `decimal`, `header`, `skip`
        and `sheet`. Which columns play which part: `label`, `token`, `sequence`, `split`, `features`,
        `numeric` and `nominal`. And `cut`, the most items in a sequence.

    Returns
    -------
    Corpus
        The sequences, in the order of the file.

    Examples
    --------
    >>> import pandas as pd
    >>> rows = {"sentence": [1, 1, 2], "word": ["the", "dog", "run"], "tag": ["D", "N", "V"]}
    >>> sx.read(pd.DataFrame(rows), label="tag").y
    [['D', 'N'], ['V']]
    """
    return examine(source, validation=validation, test=test, **options).corpus


def examine(source: Any, *, validation: Any = None, test: Any = None, **options: Any) -> Reading:
    """As `read`, with what was decided and why."""
    chosen = ReadOptions.of(options)
    if chosen.unlabelled:
        raise InputError(
            "The label is empty. Name the column of labels, or leave it out to have it detected."
        )
    held_out = {part: file for part, file in (("validation", validation), ("test", test)) if file is not None}
    if held_out:
        chosen = replace(chosen, split="")
    table = read_table(source, chosen)
    roles = assign_roles(table, chosen)
    pieces, reports = {"train": assemble(table, roles, chosen)}, [table.report]
    for part, file in held_out.items():
        other = read_table(file, chosen)
        pieces[part] = assemble(other, _same_roles(other, table, roles, chosen), chosen)
        reports.append(other.report)
    return Reading(_corpus(table.report.name, pieces), roles, table.examples(), reports)


def _same_roles(table: RawTable, first: RawTable, roles: Roles, options: ReadOptions) -> Roles:
    """The roles of the training file, in another file."""
    if (table.sparse is None) != (first.sparse is None) or (
        not (table.named or first.named) and len(table.names) != len(first.names)
    ):
        raise table.report.error(
            None,
            f"it has the columns {listed(table.names)}, where {first.report.name} has {listed(first.names)}. "
            "Give every file the same columns.",
        )
    own = set(map(names.key, table.names))

    def if_present(name: str | None, chosen: Any) -> Any:
        """A file in another format has its own name for the labels or the tokens."""
        return "" if name is None else name if names.key(name) in own else chosen

    same = replace(
        options,
        label=if_present(roles.label, options.label),
        token=if_present(roles.token, options.token),
        sequence=roles.sequence
        if roles.sequence and own >= set(map(names.key, roles.sequence))
        else options.sequence,
        features=roles.features,
        numeric=roles.numeric,
        nominal=tuple(name for name in roles.features if name not in roles.numeric),
    )
    found = assign_roles(table, same)
    if roles.token is not None and found.token is None:
        raise table.report.error(None, f"it has no tokens, unlike {first.report.name}. Add that column.")
    for topic, decision in table.report.decisions.items():
        if topic in first.report.decisions and decision.choice == first.report.decisions[topic].choice:
            table.report.decisions[topic] = first.report.decisions[topic]
    return found


def _corpus(title: str, pieces: dict[str, Assembled]) -> Corpus:
    inputs, _, parts, _ = pieces["train"]
    labels = join_columns([piece.labels for piece in pieces.values() if piece.labels is not None])
    if len(pieces) > 1:
        inputs = join_inputs([piece.inputs for piece in pieces.values()])
        limits.check_size("The set of files", inputs.n_items, 0)
        limits.check_labels("The set of files", len(labels.values))
        ends = offsets_of(len(piece.inputs) for piece in pieces.values())
        parts = {part: np.arange(ends[at], ends[at + 1]) for at, part in enumerate(pieces)}
    about = About(title, item_noun="token" if inputs.kind == "words" else "item")
    return Corpus(inputs, labels, about, parts)
