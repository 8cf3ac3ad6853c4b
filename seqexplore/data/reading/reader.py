"""The one reader of users' files, behind the app, the library and the command line."""

from dataclasses import asdict, dataclass, replace
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from seqexplore.core.errors import InputError
from seqexplore.core.wording import listed, shown
from seqexplore.data.corpus import Corpus
from seqexplore.data.reading import names
from seqexplore.data.reading.assembly import assemble
from seqexplore.data.reading.columns.roles import Roles, assign_roles
from seqexplore.data.reading.file_sets import FileSet, Member, files_of, part_named
from seqexplore.data.reading.formats.registry import read_table
from seqexplore.data.reading.joining import Piece, joined
from seqexplore.data.reading.notes import ReadingNotes
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.raw_table import RawTable, check_items
from seqexplore.data.splits import PARTS

_MOST_CANDIDATES = 6


@dataclass(frozen=True)
class Reading:
    """A corpus, and how it came from its files."""

    corpus: Corpus
    roles: Roles
    columns: dict[str, str]  # all that the first file has, each with some of its values
    reports: list[ReadingNotes]  # one for each file
    overall: ReadingNotes  # about the files together

    @property
    def decisions(self) -> pd.DataFrame:
        """Each decision once, with its file where the files differ."""
        reports = [*self.reports, self.overall]
        rows = [(report.name, *each) for report in reports for each in report.decisions.values()]
        frame = pd.DataFrame(rows, columns=["file", "topic", "choice", "reason"])
        frame = frame.drop_duplicates(["topic", "choice"], ignore_index=True)
        return frame if frame["topic"].duplicated().any() else frame.drop(columns="file")

    @property
    def evidence(self) -> pd.DataFrame:
        """What spoke for and against each column as the label. Empty where there was nothing to weigh."""
        candidates = self.reports[0].candidates
        rows = [
            (column, points, "; ".join(f"{reason} ({each:+})" for reason, each in evidence))
            for column, points, evidence in candidates[:_MOST_CANDIDATES] * (len(candidates) > 1)
        ]
        return pd.DataFrame(rows, columns=["column", "points", "evidence"])

    @property
    def notes(self) -> list[str]:
        """A note that several files share is given once."""
        files: dict[str, list[str]] = {}
        for report in self.reports:
            for note in report.notes:
                files.setdefault(note, []).append(report.name)
        return self.overall.notes + [
            note if len(own) == len(self.reports) else f"{own[0]}{more}: {note}"
            for note, own in files.items()
            for more in [f" and {len(own) - 1} more" * (len(own) > 1)]
        ]


def read(source: Any, *, validation: Any = None, test: Any = None, **options: Any) -> Corpus:
    """Read labelled sequences from a file, several files or a table.

    The format and the roles of the columns are detected, and the options override what is detected. A
    column is given by its name or by its place from 1, and "" means none. See docs/data-formats.md.

    Parameters
    ----------
    source : path, open file, DataFrame or list of them
        The data; with `validation` or `test`, the training data. In a list, a folder or a zip archive,
        each file is a recording, or else is named as a part, such as train.conll.
    validation, test : path, open file or DataFrame, optional
        Held-out data with the same columns. The corpus keeps this split.
    **options
        How to read the file: `format`, `encoding`, `separator`, `quoted`, `decimal`, `header`, `skip`
        and `sheet`. Which columns play which part: `label`, `token`, `sequence`, `split`, `features`,
        `numeric` and `nominal`. `group` is the column, such as the subject, whose sequences stay on one
        side of every split; False gives no groups. `cut` is the most items in a sequence, and the pieces
        of one recording share a group.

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
    given = {"train": source, "validation": validation, "test": test}
    sets = {part: files_of(files) for part, files in given.items() if files is not None}
    overall = ReadingNotes(sets["train"].title)
    members = _parts_of(sets, chosen, overall)
    if len({part for part, _ in members}) > 1:
        chosen = replace(chosen, split="")
    first, *others = tables = tables_of([member for _, member in members], chosen)
    roles = assign_roles(first, chosen, others)
    pieces = []
    for (part, member), table in zip(members, tables, strict=True):
        own = roles if table is first else _same_roles(table, first, roles, chosen, part == "train")
        pieces.append(Piece(member.name, part, own.group, assemble(table, own, chosen)))
    corpus = joined(pieces, chosen, overall)
    corpus = replace(corpus, X=replace(corpus.X, reading=_recipe(first, roles, chosen.cut)))
    return Reading(corpus, roles, first.examples(), [table.report for table in tables], overall)


def _recipe(table: RawTable, roles: Roles, cut: int | None) -> dict[str, Any]:
    """What was decided, in JSON values, so that new data can be read in the same way."""
    layout = {name: value for name, value in table.report.settings.items() if value is not None}
    return {
        "tokens": layout.pop("tokens", "given"),  # or made from text: "words", "spaces" or "letters"
        "layout": layout,
        "columns": table.names,
        "named": table.named,
        "roles": {
            name: list(each) if isinstance(each, tuple) else each for name, each in asdict(roles).items()
        },
        "cut": cut,
    }


def tables_of(members: list[Member], options: ReadOptions, most: int | None = None) -> list[RawTable]:
    """Each file's table. Where there are several, a file's name and folder can serve as columns."""
    tables, n_items = [], 0
    for member in members[:most]:
        table = read_table(member.open(), options)
        check_items(ReadingNotes("The set of files"), n_items := n_items + len(table.cells))
        if len(members) > 1:
            table.offered["file"] = member.name.__str__
        if any("/" in each.name for each in members):
            table.offered["folder"] = PurePosixPath(member.name).parent.__str__
        tables.append(table)
    return tables


def _parts_of(
    sets: dict[str, FileSet], options: ReadOptions, report: ReadingNotes
) -> list[tuple[str, Member]]:
    """Each file with its part, the training data first."""
    for note in (note for each in sets.values() for note in each.notes):
        report.note(note)
    members = [(part, member) for part, each in sets.items() for member in each.members]
    if len(sets) > 1 or len(members) == 1:
        return members
    told = [(part_named(member.name) or "", member) for _, member in members]
    parts = {part for part, _ in told}
    if options.split is None and "train" in parts and len(parts) > 1 and "" not in parts:
        report.decide("files", f"{len(members):,}, in parts", "their names say training or held-out")
        return sorted(told, key=lambda each: PARTS.index(each[0]))
    report.decide("files", f"{len(members):,}, each a recording", "their names tell no parts")
    return members


def _same_roles(table: RawTable, first: RawTable, roles: Roles, options: ReadOptions, alike: bool) -> Roles:
    """The roles of the first file, in another. Only a held-out file need not be `alike` in its names."""
    widths = {len(set(each.names) - each.offered.keys()) for each in (table, first)}
    if (table.sparse is None) != (first.sparse is None) or (
        not (table.named or first.named) and len(widths) > 1
    ):
        raise table.report.error(
            None,
            f"it has the columns {listed(table.names)}, where {first.report.name} has {listed(first.names)}. "
            "Give every file the same columns.",
        )
    own = set(map(names.key, [*table.names, *table.offered]))
    if alike and roles.label and names.key(roles.label) not in own:
        raise table.report.error(
            None,
            f"it has no column {shown(roles.label)}, unlike {first.report.name}. "
            "Give every file the same columns, or take this one out.",
        )

    def if_present(name: str | None, chosen: Any) -> Any:
        """A file in another format has its own name for the labels or the tokens."""
        return "" if name is None else name if names.key(name) in own else chosen

    same = replace(
        options,
        label=if_present(roles.label, options.label),
        token=if_present(roles.token, options.token),
        sequence=roles.sequence
        if roles.sequence and own >= set(map(names.key, roles.sequence))
        else (() if alike and not roles.sequence else options.sequence),
        split=roles.split or "",
        group=if_present(roles.group, options.group or ""),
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
