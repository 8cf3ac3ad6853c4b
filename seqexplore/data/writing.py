"""Labelled data as files: new data with its predicted labels, and the parts of a split."""

import codecs
import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seqexplore.core.disk.arrays import unflatten
from seqexplore.core.disk.cells import as_spreadsheet_text, is_missing, to_csv
from seqexplore.core.errors import InputError
from seqexplore.data.corpus import Corpus
from seqexplore.data.reading.parsing.spans import Span
from seqexplore.data.reading.raw_table import as_text, distinct_names
from seqexplore.data.reading.unlabelled import Unlabelled
from seqexplore.data.writing_spans import spans_file

# A file's ending, and the kind of file that it stands for.
KINDS = {
    ".csv": "CSV",
    ".tsv": "TSV",
    ".xlsx": "Excel",
    ".jsonl": "JSON Lines",
    ".json": "Spans",
    ".conllu": "CoNLL-U",
    **dict.fromkeys((".conll", ".iob", ".iob2", ".bio", ".txt"), "CoNLL"),
}
_DIGITS = 4  # of a probability
_MOST_SHEET_ROWS = 2**20 - 1


def ending_of(path: Any) -> str:
    ending = Path(path).suffix.lower()
    if ending not in KINDS:
        raise InputError(f"The ending of {path} gives no format. End it in one of: {', '.join(KINDS)}.")
    return ending


@dataclass(frozen=True, eq=False)
class Labelled:
    source: Unlabelled
    added: pd.DataFrame  # `predicted` and any probabilities, in the order of the file's rows
    spans: list[Span] | None = None  # where the labels mark spans of tokens

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The file's rows, in the file's order, and then the added columns."""
        return _joined(self.source.cells, self.added)

    @property
    def own_ending(self) -> str:
        """The ending under which the file is written back most like it came."""
        if self._format == "csv":
            return ".tsv" if self._settings.get("separator") == "\t" else ".csv"
        endings = {"xlsx": ".xlsx", "json": ".jsonl", "conll": ".conll", "conllu": ".conllu"}
        return endings.get(self._format, ".csv")

    def notes(self, ending: str) -> list[str]:
        """How the file was read, and what will not be exactly as typed under this ending."""
        notes = self.source.table.report.notes
        if self._kind(ending) not in ("CSV", "TSV") or not self._n_guarded:
            return notes
        return [
            *notes,
            f"Cells that a spreadsheet would run as a formula get an apostrophe before them in "
            f"{self._kind(ending)}: {self._n_guarded:,}. The other formats keep them as they are.",
        ]

    def export(self, ending: str) -> bytes:
        kind = self._kind(ending)
        if kind == "JSON Lines":
            return str(
                self.frame.round(self._digits).to_json(
                    orient="records", lines=True, force_ascii=False, double_precision=15
                )
            ).encode()
        if kind == "Spans":
            if self.spans is None:
                raise InputError(
                    "A .json file holds spans of text, and this model's labels mark none. Choose .jsonl."
                )
            return spans_file(self.source, self.spans)
        if kind == "Excel":
            return _workbook(self.frame.round(self._digits))
        if kind == "CoNLL":
            return self._own_lines("conll", self._with_column) or self._columns()
        if kind == "CoNLL-U":
            if content := self._own_lines("conllu", _with_remark):
                return content
            raise InputError("Only one CoNLL-U file can be written back as CoNLL-U. Choose .conll instead.")
        if self._format == "csv":
            own = self._settings["separator"]
            return self._own_table(
                "\t" if kind == "TSV" else "," if ending == ".csv" and own == "\t" else own
            )
        return to_csv(self.frame.round(self._digits), "\t" if kind == "TSV" else ",")

    def _kind(self, ending: str) -> str:
        return "CSV" if ending == ".txt" and self._format == "csv" else KINDS[ending]

    @cached_property
    def _n_guarded(self) -> int:
        counts = [self.frame[name].value_counts() for name in self.frame.select_dtypes(exclude="number")]
        return sum(n for each in counts for x, n in each.items() if as_spreadsheet_text(str(x)) != str(x))

    @property
    def _settings(self) -> dict[str, Any]:
        return self.source.table.report.settings

    @property
    def _format(self) -> str:
        return str(self._settings.get("format"))

    @property
    def _digits(self) -> dict[str, int]:
        return dict.fromkeys(
            self.frame.columns[len(self.frame.columns) - len(self.added.columns) + 1 :], _DIGITS
        )

    def _own_table(self, separator: str) -> bytes:
        """With the file's separator, decimal mark, header or none, and blank lines."""
        table = self.source.table
        added = self.added.copy()
        mark = self._settings.get("decimal") or ("," if separator == ";" else ".")
        for name in added.columns[1:]:
            added[name] = [f"{value:.{_DIGITS}f}".replace(".", mark) for value in added[name]]
        # Where a row held a whole sequence, its items need the number of that sequence.
        frame = _joined(self.source.cells if table.grouped else table.cells, added)
        text = io.StringIO()
        writer = csv.writer(text, delimiter=separator, lineterminator="\n")
        if table.named or table.grouped:
            writer.writerow("" if re.fullmatch(r"column \d+", x) else as_spreadsheet_text(x) for x in frame)
        breaks = set() if table.starts is None or table.grouped else set(np.flatnonzero(table.starts)) - {0}
        for number, row in enumerate(frame.itertuples(index=False, name=None)):
            text.write("\n" * (number in breaks))
            writer.writerow(as_spreadsheet_text(str(cell)) for cell in row)
        return self._encoded(text.getvalue())

    def _own_lines(self, format: str, with_label: Callable[[str, Any], str]) -> bytes | None:
        """A file of that format line for line, comments too. None for any other file."""
        table, file = self.source.table, self.source.file
        if self._format != format or file is None:
            return None
        if (np.diff(table.lines) < 1).any():
            return None  # several items came from one line
        lines = file.text.split("\n")
        for number, label in zip(table.lines.tolist(), self.added.iloc[:, 0], strict=True):
            lines[number - 1] = with_label(lines[number - 1], label)
        return self._encoded("\n".join(lines))

    def _with_column(self, line: str, label: Any) -> str:
        separator = self._settings.get("separator", "\t") if len(self.source.table.names) > 1 else "\t"
        return f"{line.rstrip(separator) or line}{separator}{label}"

    def _columns(self) -> bytes:
        """What the model read and then the label, between tabs, with a blank line after each sequence."""
        source = self.source
        used = [name for name in (source.roles.token, *source.roles.features) if name is not None]
        columns = [*(as_text(source.table.cells[name]) for name in used), self.added.iloc[:, 0].map(str)]
        cells = (each.str.replace(r"[\t\n]", " ", regex=True).replace("", "_").tolist() for each in columns)
        lines = ["\t".join(row) + "\n" for row in zip(*cells, strict=True)]
        sequences = np.split(source.rows, source.inputs.offsets[1:-1])
        return "".join("".join(lines[row] for row in rows) + "\n" for rows in sequences).encode()

    def _encoded(self, text: str) -> bytes:
        """With the file's own encoding, byte-order mark and line ends."""
        data = self.source.file.data if self.source.file else b""
        encoding = (
            "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else self._settings.get("encoding", "utf-8")
        )
        if b"\r\n" in data[:100_000].replace(b"\0", b""):
            text = text.replace("\n", "\r\n")
        try:
            return text.encode(encoding)
        except UnicodeEncodeError:  # a label has a letter that the file's encoding lacks
            return text.encode("utf-8-sig")


def corpus_file(corpus: Corpus) -> tuple[str, bytes]:
    """An ending and a file that `read` takes: CoNLL for text, CRFsuite's for features, and otherwise CSV."""
    inputs, labels = corpus.X, list(map(str, corpus.labels.tolist()))

    def in_blocks(lines: list[str]) -> bytes:
        return "".join("\n".join(each) + "\n\n" for each in unflatten(lines, inputs.offsets)).encode()

    if inputs.sparse is not None:
        names = [re.sub(r"\s", "_", re.sub(r"[:\\]", r"\\\g<0>", name)) for name in inputs.sparse_names]
        pairs = zip(inputs.sparse.indices.tolist(), inputs.sparse.data.tolist(), strict=True)
        features = unflatten([f"\t{names[at]}:{value!r}" for at, value in pairs], inputs.sparse.indptr)
        return ".crfsuite", in_blocks([x + "".join(own) for x, own in zip(labels, features, strict=True)])
    if inputs.kind in ("words", "symbols"):
        text = inputs.columns[0]
        if all(re.fullmatch(r"[^ \t\r\n]+", str(x)) for x in (*text.values, *corpus.labels.values)):
            return ".conll", in_blocks([f"{x}\t{y}" for x, y in zip(text.tolist(), labels, strict=True)])
    columns = [pd.Series(np.repeat(np.arange(1, len(inputs) + 1), inputs.lengths), name="sequence")]
    if inputs.groups is not None:
        columns.append(pd.Series(np.repeat(inputs.groups.tolist(), inputs.lengths), name="group"))
    columns += [pd.Series(column.tolist(), name=column.name) for column in inputs.columns]
    for place, numbers in enumerate([] if inputs.numbers is None else inputs.numbers.T):
        name = inputs.number_names[place] if inputs.number_names else f"x{place + 1}"
        columns.append(pd.Series(numbers, name=name))
    return ".csv", to_csv(_joined(pd.concat(columns, axis="columns"), pd.DataFrame({"label": labels})))


def _joined(cells: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    frame = pd.concat([cells, added], axis="columns")
    return frame.set_axis(distinct_names(frame.columns), axis="columns")


def _with_remark(line: str, label: Any) -> str:
    """CoNLL-U has ten columns and no more. The last takes remarks, with _ for none."""
    line = line.rstrip(" \t")
    start = line[:-1] if line.endswith((" _", "\t_")) else f"{line}|"
    return f"{start}Predicted={label}"


def _workbook(frame: pd.DataFrame) -> bytes:
    """A workbook's cells have types, so text is kept from running without being changed."""
    from openpyxl import Workbook  # slow to import
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell

    if len(frame) > _MOST_SHEET_ROWS:
        raise InputError(
            f"A sheet holds {_MOST_SHEET_ROWS:,} rows, and there are {len(frame):,}. Choose CSV."
        )
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Labelled")

    def cell(value: Any) -> Any:
        if isinstance(value, int | float):
            return None if is_missing(value) else value
        if re.fullmatch(r"-?(0|[1-9][0-9]{0,8})(\.[0-9]{0,5}[1-9])?", text := str(value)) and text != "-0":
            return float(text)  # a number that a spreadsheet shows just as it was typed
        made = Cell(sheet, 1, 1, ILLEGAL_CHARACTERS_RE.sub("\ufffd", text))
        made.data_type = "s"
        return made

    for row in [frame.columns, *frame.itertuples(index=False, name=None)]:
        sheet.append([cell(value) for value in row])
    book.save(content := io.BytesIO())
    return content.getvalue()
