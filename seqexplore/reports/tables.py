"""Tables as CSV, Markdown, LaTeX and HTML, in which every cell stays the text that it was."""

import html
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seqexplore.core.disk.cells import is_missing, to_csv, with_index
from seqexplore.core.disk.files import write_file
from seqexplore.core.errors import InputError
from seqexplore.engine.provisional import noted, with_note
from seqexplore.reports.printing import columns
from seqexplore.reports.printing.latex import latex_table

FORMATS = ("csv", "md", "tex")

# A printed page and the space between two cells, in the ems of `columns`, which are narrow for a web font.
_PRINTED_LINE = 42
_PRINTED_GAP = 1.3
_MARKUP = re.compile(r"[!-/:-@\[-`{-~]")
_TABLE_MARKUP = re.compile(r"[\\`*_\[\]<>|$~&]")


def escape_markdown(text: object) -> str:
    """Text that Markdown shows as it is."""
    return _MARKUP.sub(r"\\\g<0>", str(text))


def escape_cell(text: str) -> str:
    return _TABLE_MARKUP.sub(r"\\\g<0>", text)


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A DataFrame with a title, to save as CSV, Markdown or LaTeX or to put in a `Report`.

    Parameters
    ----------
    title : str
        The title, as plain text.
    data : DataFrame
        The rows.
    percent : list of str, optional
        The columns that hold fractions. CSV keeps them so, and the other formats show percentages.
    caption : str, optional
        A sentence or two to go with the title, as plain text.
    provisional : str, optional
        The `provisional` of unfinished results, which every export then shows.

    Examples
    --------
    >>> import pandas as pd
    >>> table = sx.Table("Losses", pd.DataFrame({"learner": ["hmm"], "loss": [0.125]}), percent=["loss"])
    >>> print(table.to_markdown(), end="")
    | learner | loss (%) |
    | :--- | ---: |
    | hmm | 12.50 |
    """

    title: str
    data: pd.DataFrame
    percent: Sequence[str] = ()
    caption: str = ""
    provisional: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.data, pd.DataFrame):
            raise InputError("A Table takes a title and then a DataFrame.")
        vars(self)["percent"] = (self.percent,) if isinstance(self.percent, str) else self.percent
        names = list(with_index(self.data).columns)
        if unknown := [name for name in self.percent if name not in names]:
            raise InputError(f"The table has no column {unknown[0]!r} to show in per cent. It has: {names}.")

    @property
    def heading(self) -> str:
        return noted(self.title, self.provisional)

    def export(self, format: str) -> bytes:
        """The table as the content of a file.

        Parameters
        ----------
        format : str
            "csv", "md" or "tex".

        Returns
        -------
        bytes
            The content, in UTF-8.
        """
        if format not in FORMATS:
            raise InputError(f"A table cannot be saved as {format!r}. Use one of: {', '.join(FORMATS)}.")
        if format == "csv":
            return to_csv(with_note(self.data, self.provisional))
        return (self.to_markdown() if format == "md" else self.to_latex()).encode()

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the table to a file.

        Parameters
        ----------
        path : path
            A name that ends in .csv, .md or .tex, which sets the format.

        Returns
        -------
        Path
            The file that was written.
        """
        return write_file(path, self.export(Path(path).suffix.lower().removeprefix(".")))

    def to_markdown(self) -> str:
        """The table in Markdown.

        Returns
        -------
        str
            The rows, without the title.
        """
        header, *body = self._cells(escape_cell)
        rule = ["---:" if numeric else ":---" for numeric in self._numeric()]
        rows = "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *body])
        return f"{rows}\n({escape_cell(self.provisional)})\n" if self.provisional else rows

    def to_latex(self) -> str:
        """The table in LaTeX, for the package booktabs.

        Returns
        -------
        str
            A `table` environment, captioned with the title. Long cells wrap, and what is too wide or
            too long for a page is continued in further ones.
        """
        return latex_table(self._cells(str), self._numeric(), self.heading, self.caption)

    def to_html(self) -> str:
        """The table in HTML.

        Returns
        -------
        str
            A `table` element, without the title.
        """
        return self._html(self._cells(html.escape), range(len(self._numeric())))

    _repr_html_ = to_html

    def __repr__(self) -> str:
        return f"{self.title}\n{self.to_markdown()}"

    def _html(self, cells: list[list[str]], places: Iterable[int]) -> str:
        numeric = self._numeric()
        sides = {at: "right" if numeric[at] else "left" for at in places}

        def line(row: list[str], tag: str) -> str:
            return "".join(f'<{tag} style="text-align:{sides[at]}">{row[at]}</{tag}>' for at in sides)

        header, *body = cells
        rows = "".join(f"<tr>{line(row, 'td')}</tr>\n" for row in body)
        note = f"<caption>{html.escape(self.provisional)}</caption>" if self.provisional else ""
        return f"<table>{note}\n<thead><tr>{line(header, 'th')}</tr></thead>\n<tbody>\n{rows}</tbody></table>"

    def _numeric(self) -> list[bool]:
        return [dtype.kind in "iuf" for dtype in with_index(self.data).dtypes]

    def _cells(self, escape: Callable[[str], str]) -> list[list[str]]:
        frame = with_index(self.data)
        formats = [_number_format(column, name in self.percent) for name, column in frame.items()]
        rows = [[f"{name} (%)" if name in self.percent else str(name) for name in frame.columns]]
        rows += [list(map(_shown, row, formats)) for row in frame.itertuples(index=False, name=None)]
        return [[escape(re.sub(r"[\r\n]+", " ", cell)) for cell in row] for row in rows]


def console_text(table: Table) -> str:
    """The title, the rows with their columns lined up, and the caption, for a terminal."""
    cells, numeric = table._cells(str), table._numeric()
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    pads = [str.rjust if is_number else str.ljust for is_number in numeric]
    rows = (" | ".join(pad(x, n) for pad, x, n in zip(pads, row, widths, strict=True)) for row in cells)
    return "\n".join([table.heading, "", *(f"| {row} |" for row in rows), "", table.caption]).rstrip() + "\n"


def printable_html(table: Table) -> str:
    """As many `table` elements as it takes for every column to be on the paper."""

    def breakable(text: str) -> str:
        words = (columns.pieces(word, columns.LONGEST_WORD) for word in text.split(" "))
        return " ".join("<wbr>".join(map(html.escape, pieces)) for pieces in words)

    cells = table._cells(breakable)
    blocks = columns.blocks(table._cells(str), _PRINTED_LINE, _PRINTED_GAP)
    return "\n".join(table._html(cells, block) for block in blocks)


def percent_decimals(column: pd.Series) -> int:
    """Two, or up to four where a value, such as the end of an interval, would otherwise pass for zero."""
    sizes = 100 * column.astype(float).abs()
    return next((decimals for decimals in (2, 3) if sizes[sizes > 1e-9].round(decimals).all()), 4)


def _number_format(column: pd.Series, percent: bool) -> str:
    """Numbers that were rounded to two decimals or fewer keep them all, so that they line up."""
    if percent:
        return f".{percent_decimals(column)}%"
    if column.dtype.kind == "f":
        for decimals in range(3):
            if column.round(decimals).equals(column):
                return f".{decimals}f"
    return ".4g"


def _shown(value: Any, number_format: str) -> str:
    if is_missing(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, Real):
        return str(value)
    whole = number_format == ".4g" and (isinstance(value, Integral) or 1e4 <= abs(float(value)) < 1e15)
    return format(float(value), ".0f" if whole else number_format).removesuffix("%")
