"""Anyone's predicted labels, read from a file or from lists. The true labels help to tell the columns."""

import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from seqexplore.core import limits
from seqexplore.core.disk.arrays import offsets_of
from seqexplore.core.errors import InputError
from seqexplore.core.wording import listed, shown
from seqexplore.data.column import Column
from seqexplore.data.conversion import as_label_lists
from seqexplore.data.lining_up import Expected, Predicted, lined_up
from seqexplore.data.reading import names
from seqexplore.data.reading.assembly import assemble
from seqexplore.data.reading.columns.roles import assign_roles, find_column
from seqexplore.data.reading.formats.registry import FORMATS, read_table
from seqexplore.data.reading.input_file import BLANKS, InputFile, Unpacked, bytes_of, name_of, split_words
from seqexplore.data.reading.notes import ReadingNotes
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.raw_table import RawTable, as_text, check_items

_PREDICTED = re.compile(r"(?i)(^|[\W_])(y?pred(s|ict(ed|ions?))?|guess|hyp(othesis)?|system)($|[\W_\d])")
_NO_LABEL = re.compile(r"(?i)prob|conf|score")
_SAMPLE = 200  # items, few enough that one line too many leaves most of them in place


def is_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike | pd.DataFrame) or hasattr(source, "read")


def read_predictions(source: Any, expected: Expected, name: str, options: Mapping[str, Any]) -> Predicted:
    """`name` is what messages call lists, which have no name of their own."""
    chosen = ReadOptions.of(options)
    if not is_file(source):
        return Predicted(ReadingNotes(name), *as_label_lists(source, name))
    if isinstance(source, pd.DataFrame):
        return _from_table(read_table(source, chosen), expected, chosen)
    content = bytes_of(source, ReadingNotes(name_of(source)))
    file = InputFile(Unpacked(name_of(source), content), chosen)
    is_text = not any(each.binary and each.recognise(file) for each in FORMATS.values())
    if is_text and chosen.format is None and (bare := _labels_alone(file, expected)):
        return bare
    table = read_table(Unpacked(file.report.name, content), chosen)
    if not chosen.label and (named := list(filter(_PREDICTED.search, table.other_spans))):
        chosen = replace(chosen, label=named[-1])
        table = read_table(Unpacked(file.report.name, content), chosen)
    return _from_table(table, expected, chosen)


def _labels_alone(file: InputFile, expected: Expected) -> Predicted | None:
    """A label on each line, a sequence's labels on each line, or lists of labels in JSON."""
    known = set(expected.labels.values)
    if lists := _json_lists(file):
        return Predicted(file.report, *as_label_lists(lists, file.report.name))
    lines = [(number, line.strip(BLANKS)) for number, line in file.lines()]
    filled = [(number, line) for number, line in lines if line]
    check_items(file.report, len(filled))
    if len(filled) > 1 and filled[0][1] not in known and _is_header(filled[0][1]):
        del filled[0]
    head = [line for _, line in filled[:_SAMPLE]]

    def split(line: str) -> list[str]:
        if line in known:
            return [line]
        words = split_words(line if any("," in label for label in known) else line.replace(",", " "))
        return list(line) if len(words) == 1 and all(len(label) == 1 for label in known) else words

    # Equally wide lines with blank ones among them are columns, however few of them there are.
    widths = {len(split(line)) for line in head}
    has_gaps = bool(filled) and filled[-1][0] - filled[0][0] >= len(filled)
    by_sequence = abs(len(filled) - len(expected)) < abs(len(filled) - expected.n_items)
    by_sequence &= len(widths) > 1 or (widths != {1} and not has_gaps)
    if by_sequence and _share([word for line in head for word in split(line)], known) > 0.5:
        rows = [split(line) for _, line in filled]
        offsets = offsets_of(map(len, rows))
        places = np.repeat([number for number, _ in filled], np.diff(offsets))
        labels = [label for row in rows for label in row]
    elif head and all(line in known or re.fullmatch(r"[^\s,;|/{]+", line) for line in head):
        places, labels = np.array([number for number, _ in filled]), [line for _, line in filled]
        offsets = np.concatenate([[0], np.flatnonzero(np.diff(places) > 1) + 1, [len(places)]])
    else:
        return None
    column = Column.of("label", labels)
    limits.check_labels(file.report.name, len(column.values))
    return Predicted(file.report, column, offsets, places)


def _is_header(line: str) -> bool:
    return line.isidentifier() and bool(_PREDICTED.search(line) or names.is_among(line, names.LABEL))


def _json_lists(file: InputFile) -> list[Any] | None:
    """One list of lists of labels, or a list on each line, as JSON has them or as Python prints them."""
    if file.text.lstrip().startswith("["):
        texts = [file.text, f"[{','.join(line for _, line in file.lines() if line.strip())}]"]
        for text in chain(texts, (each.replace("'", '"') for each in texts)):
            with suppress(ValueError, RecursionError):
                lists = json.loads(text)
                if all(isinstance(x, list) and not any(isinstance(y, list | dict) for y in x) for x in lists):
                    return lists
    return None


def _share(cells: Sequence[str], known: set[str]) -> float:
    return sum(cell in known for cell in cells) / max(len(cells), 1)


def _from_table(table: RawTable, expected: Expected, options: ReadOptions) -> Predicted:
    columns = _label_columns(table, expected)

    def is_the_truth(label: str) -> bool:
        quiet = replace(table, report=ReadingNotes(table.report.name))
        with suppress(InputError):
            labels = lined_up(_from_column(quiet, label, columns, expected, options), expected)
            return expected.is_matched_by(labels)
        return False

    if options.label:
        label = find_column(table, options.label, "label")
    else:
        label = _choose(table, columns, expected, is_the_truth)
    return _from_column(table, label, columns, expected, options)


def _from_column(
    table: RawTable, label: str, columns: list[str], expected: Expected, options: ReadOptions
) -> Predicted:
    token = options.token if options.token is not None else _token_column(table, label, columns, expected)
    options = replace(options, label=label, token=token, features=(), split="", group="")
    roles = assign_roles(table, options)
    # The labels stand in as a feature, since a file may have nothing else.
    found = assemble(table, replace(roles, features=(label,)), options)
    assert found.labels is not None
    return Predicted(
        table.report, found.labels, found.inputs.offsets, table.lines[found.rows], found.inputs.text
    )


def _label_columns(table: RawTable, expected: Expected) -> list[str]:
    """The columns that could hold labels, from left to right."""
    if "Predicted" in table.offered:  # as `seqexplore label` writes CoNLL-U
        find_column(table, "Predicted", "label")
    known, head = set(expected.labels.values), table.cells.iloc[:: max(1, len(table.cells) // 2_000)]
    others = [*names.TOKEN, *names.SEQUENCE, *names.GROUP, *names.ORDER, *table.aside]

    def could_be(name: str) -> bool:
        if table.named and (_NO_LABEL.search(name) or names.is_among(name, others)):
            return False
        is_named = table.named and _PREDICTED.search(name)
        return bool(is_named or _share(as_text(head[name]).tolist(), known) > 0.5)

    found = list(filter(could_be, table.names))
    if len(found) > 1 and expected.tokens is not None:  # where letters are labelled with letters
        first = as_text(table.cells[found[0]].iloc[:_SAMPLE]).tolist()
        return found[1:] if first == expected.tokens.take(slice(_SAMPLE)).tolist() else found
    return found


def _choose(
    table: RawTable, columns: list[str], expected: Expected, is_the_truth: Callable[[str], bool]
) -> str:
    """The one named as predictions, or else the last that is not a copy of the true labels."""
    if not columns:
        if len(table.names) <= 2 or not table.named:
            return table.names[-1]
        raise table.report.error(
            None,
            f"none of {listed(table.names)} holds labels such as {listed(expected.labels.values, 3)}. "
            "Name the column of predictions 'predicted'.",
        )
    named = [name for name in columns if table.named and _PREDICTED.search(name)]
    chosen = (named or columns)[-1]
    if not named and len(columns) > 1:
        chosen = next((name for name in reversed(columns) if not is_the_truth(name)), chosen)
    if others := [name for name in columns if name != chosen]:
        table.report.note(f"The predictions are taken from {shown(chosen)}, and not from {listed(others)}.")
    return chosen


def _token_column(table: RawTable, label: str, labels: list[str], expected: Expected) -> str:
    """The column most like the true tokens, or else one named as tokens; "" for none."""
    if expected.tokens is None:
        return ""
    known = {token.casefold() for token in expected.tokens.compact().values}
    head = table.cells.iloc[:_SAMPLE].drop(columns=label)
    found = {name: len(known.intersection(as_text(head[name]).str.casefold())) for name in head}
    if table.named and (named := names.matching(list(head), names.TOKEN)):
        return max(named, key=found.__getitem__)
    texts = [name for name in head if name not in labels and not as_text(head[name]).str.isdecimal().all()]
    alike = [name for name in texts if found[name] > 0.2 * head[name].nunique()]
    return max(alike, key=found.__getitem__, default="")
