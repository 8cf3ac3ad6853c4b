"""What every format gives: a row of text cells for each item, before any column has a role."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse

from seqexplore.core import limits
from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import LimitError
from seqexplore.data.reading.input_file import InputFile
from seqexplore.data.reading.notes import ReadingNotes
from seqexplore.data.reading.options import ReadOptions

# A line's number and its cells. No cells: a sequence ends here.
Row = tuple[int, Sequence[str]]

# The type of a column of text. pandas 3 calls it "str", which to pandas 2 means NumPy's padded strings.
TEXT = (
    pd.StringDtype("pyarrow_numpy")
    if pd.__version__.startswith("2.2.")
    else pd.StringDtype("pyarrow", np.nan)
)

_CHUNK_CELLS = 200_000
_MOST_HEADER_LINES = 50
# Finds the lines that hold no item: blanks, comments, declarations, and CoNLL-U's ranges and empty nodes.
_NO_ITEM = re.compile(r"\n(?=[ \t,;|]*+[\n#%@]|-DOCSTART-|[0-9]++[-.][0-9]++\t(?:[^\t\n]*+\t){5}_\t)")


@dataclass
class RawTable:
    report: ReadingNotes
    cells: pd.DataFrame  # text as typed, "" for an empty cell; float64 where the source holds real numbers
    lines: Array  # where each row stands in the file
    starts: Array | None = None  # true where a row starts a sequence, if the format itself marks them
    named: bool = True  # the names of the columns are the file's own
    grouped: bool = False  # `starts` is certain, so no column is looked for to identify sequences
    defaults: ReadOptions = field(default_factory=ReadOptions)  # roles and kinds that the format fixes
    sparse: scipy.sparse.csr_array | None = None
    sparse_names: tuple[str, ...] = ()
    aside: tuple[str, ...] = ()  # columns that say something of a whole sequence, and are no features
    texts: dict[int, str] = field(
        default_factory=dict
    )  # what stood on each line, if it was split into tokens
    other_spans: tuple[str, ...] = ()  # further fields of spans, which are read only if named as the label
    # Columns that are made only if they are named for a role. Each gives its cells, or one value for all.
    offered: dict[str, Callable[[], Any]] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return self.cells.columns.tolist()

    def examples(self) -> dict[str, str]:
        """Each column's first few distinct values, to know it by."""
        head = self.cells.iloc[:20]
        own = {name: " ".join(as_text(head[name]).unique()[:3])[:30] for name in self.names}
        return own | {name: "" for name in self.offered if name not in own}

    def line_of(self, rows: Array | pd.Series) -> int:
        """The line of the first row that is marked true."""
        return int(self.lines[np.argmax(np.asarray(rows))])


class Format(NamedTuple):
    title: str
    recognise: Callable[[InputFile], str | None]  # why the file is of this format, or None
    read: Callable[[InputFile], RawTable]
    binary: str = ""  # for a format that is not text: what such a file is, as in "a workbook"
    by_lines: bool = True  # whether each item takes a line, so that too many lines can be refused at once


def tabulate(report: ReadingNotes, names: Sequence[str], rows: Iterable[Row]) -> RawTable:
    """Gather rows as wide as `names`, a chunk at a time so that few Python strings live at once."""
    chunks: list[pd.DataFrame] = []
    flat: list[str] = []
    lines: list[int] = []
    breaks: list[int] = []
    for line, cells in rows:
        if not cells:
            breaks.append(len(lines))
            continue
        flat += cells
        lines.append(line)
        if len(flat) >= _CHUNK_CELLS:
            check_items(report, len(lines), len(names))
            chunks.append(_frame(report, names, flat))
            flat = []
    check_items(report, len(lines), len(names))
    if not lines:
        raise report.error(None, "there are no rows of data. Check that this is the right file.")
    starts = np.zeros(len(lines) + 1, bool)
    starts[[0, *breaks]] = True
    frame = pd.concat([*chunks, _frame(report, names, flat)], ignore_index=True)
    return RawTable(report, frame, np.array(lines), starts[:-1] if starts[1:-1].any() else None)


def check_items(report: ReadingNotes, n_items: int, width: int = 1) -> None:
    if n_items > limits.MAX_ITEMS:
        raise LimitError(f"{report.name} is past the limit of {limits.MAX_ITEMS:,} items. Use a part of it.")
    limits.check_memory(f"Reading {report.name}", 32 * n_items * width)


def check_lines(source: InputFile) -> None:
    """Refuse a file with too many lines of items before any of them is split."""
    n_lines = source.text.count("\n") - (source.options.skip or 0) - _MOST_HEADER_LINES
    if n_lines > limits.MAX_ITEMS:
        check_items(source.report, n_lines - sum(1 for _ in _NO_ITEM.finditer(source.text)))


def as_text(cells: pd.Series) -> pd.Series:
    """Real numbers as a spreadsheet shows them: 2031, not 2031.0."""
    if cells.dtype.kind != "f":
        return cells
    return cells.astype(TEXT).str.removesuffix(".0").where(cells.notna(), "")


def distinct_names(names: Iterable[str]) -> list[str]:
    """Empty and repeated names get their place, as in 'column 3' and 'value (3)'."""
    found: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        name = name or f"column {place}"
        while name in found:
            name = f"{name} ({place})"
        found[name] = None
    return list(found)


def _frame(report: ReadingNotes, names: Sequence[str], flat: list[str]) -> pd.DataFrame:
    width = len(names)
    columns = {at: text_array(report, flat[at::width]) for at in range(width)}
    return pd.DataFrame(columns).set_axis(text_array(report, list(names)), axis="columns")


def text_array(report: ReadingNotes, cells: list[str]) -> Any:
    try:
        return pd.array(cells, TEXT)
    except UnicodeEncodeError as error:
        raise report.error(
            None, f"{error.object[:40]!a} holds half of a Unicode character. Correct or remove it."
        ) from error
