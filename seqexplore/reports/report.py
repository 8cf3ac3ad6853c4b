"""Charts, tables and methods as one HTML page, or as a zip of figures and data."""

import base64
import html
import io
import os
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seqexplore.charts.toolkit.chart import Chart
from seqexplore.charts.toolkit.export import ChartSize
from seqexplore.charts.toolkit.fonts import FONT
from seqexplore.core.disk.files import file_stem, remove_file, write_file
from seqexplore.core.errors import DrawingError, InputError
from seqexplore.engine.results import Results
from seqexplore.reports import tables
from seqexplore.reports.study import methods_of
from seqexplore.reports.tables import Table

_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}</title><link rel="icon" href="data:,">
<style>
body {{ font: 15px/1.5 {font}; color: #111; background: #fff; overflow-wrap: break-word; }}
body {{ max-width: 7in; margin: 2em auto; padding: 0 1em; }}
figure {{ margin: 2.5em 0; overflow-x: auto; }}
figure:has(img), tr {{ break-inside: avoid; }}
figcaption {{ margin: 0.6em 0; white-space: pre-line; }}
img {{ max-width: 100%; }}
table {{ border-collapse: collapse; border-block: 2px solid; font-size: 13px; }}
table + table {{ margin-top: 1.5em; }}
th {{ border-bottom: 1px solid; }}
th, td {{ padding: 0.25em 0.7em; font-variant-numeric: tabular-nums; }}
@media print {{
  a[download] {{ display: none; }}
  figure {{ overflow: visible; }}
  figcaption:first-child {{ break-after: avoid; }}
  table {{ font-size: 11px; }}
}}
</style></head>
<body><h1>{title}</h1>
{body}
</body></html>
"""


@dataclass(frozen=True, eq=False)
class Report:
    """Numbered figures and tables, then the methods, as one page or as a zip of files.

    Parameters
    ----------
    title : str
        The heading.
    items : list of Chart or Table
        Charts from `sx.plot`, and tables, in order.
    methods : list of Results or str, optional
        Results, whose methods paragraph is written for you, or paragraphs of your own.

    Examples
    --------
    >>> import pandas as pd
    >>> table = sx.Table("Losses", pd.DataFrame({"learner": ["hmm"], "loss": [0.125]}), percent=["loss"])
    >>> sx.Report("Sounds", [table], methods=["Counted by hand."]).save("report.html").name
    'report.html'
    """

    title: str
    items: Sequence[Chart | Table]
    methods: Sequence[Results | str] = ()

    def __post_init__(self) -> None:
        for name, kinds in (("items", (Chart, Table)), ("methods", (Results, str))):
            given = getattr(self, name)
            listed = vars(self)[name] = list(given) if isinstance(given, list | tuple | Iterator) else [given]
            if wrong := [each for each in listed if not isinstance(each, kinds)]:
                raise InputError(
                    f"A report's {name} cannot hold a {type(wrong[0]).__name__}. Give charts and tables as "
                    "items, with Table(title, frame) around a DataFrame, and results or text as methods."
                )

    def to_html(self) -> str:
        """The report as a web page.

        Returns
        -------
        str
            One page that needs no other file, no script and no network.
        """
        parts = [_figure(label, item) for label, item in self.numbered()]
        if paragraphs := self.paragraphs:
            parts += ["<h2>Methods</h2>", *(f"<p>{html.escape(each)}</p>" for each in paragraphs)]
        return _PAGE.format(title=html.escape(self.title), font=FONT, body="\n".join(parts))

    def to_zip(self, size: ChartSize = "page") -> bytes:
        """The report with its parts as separate files, for a paper or slides.

        Parameters
        ----------
        size : str, float or (float, float), default "page"
            "column" (3.4 inches wide), "page" (7 inches) or "slide"; or inches, as for `Chart.save`.

        Returns
        -------
        bytes
            A zip of the page, each chart as SVG, PDF and CSV, each table as CSV, Markdown and LaTeX, the
            captions and the methods. A picture that cannot be drawn is named in `missing.txt`.
        """
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("report.html", self.to_html())
            archive.writestr("methods.txt", "".join(f"{each}\n\n" for each in self.paragraphs))
            captions = (f"{label}. {item.heading}. {item.caption}".strip() for label, item in self.numbered())
            archive.writestr("captions.txt", "".join(f"{each}\n\n" for each in captions))
            missing = []
            for label, item in self.numbered():
                stem = file_stem(f"{label} {item.title}")
                if isinstance(item, Table):
                    for each in tables.FORMATS:
                        archive.writestr(f"{stem}.{each}", item.export(each))
                    continue
                for each in ("svg", "pdf", "csv"):
                    try:
                        archive.writestr(f"{stem}.{each}", item.export(each, size, titled=False))
                    except DrawingError as error:
                        _warn(error)
                        missing.append(f"{stem}.{each}: {error}\n")
            if missing:
                archive.writestr("missing.txt", "".join(missing))
        return content.getvalue()

    def save(self, path: str | os.PathLike[str], size: ChartSize = "page") -> Path:
        """Write the report to a file.

        Parameters
        ----------
        path : path
            A name that ends in .html or .zip, which sets the format.
        size : str, float or (float, float), default "page"
            The size of a zip's figures: "column", "page", "slide", a width in inches, or (width, height).

        Returns
        -------
        Path
            The file that was written.
        """
        suffix = Path(path).suffix.lower()
        if suffix not in (".html", ".zip"):
            raise InputError(f"A report cannot be saved as {path}. End the name in .html or .zip.")
        return write_file(path, self.to_zip(size) if suffix == ".zip" else self.to_html().encode())

    @property
    def paragraphs(self) -> list[str]:
        written = (each if isinstance(each, str) else methods_of(each) for each in self.methods)
        distinct = list(dict.fromkeys(filter(None, written)))
        # A paragraph about the data alone is left out where an experiment's paragraph begins with it.
        return [each for each in distinct if not any(o != each and o.startswith(each) for o in distinct)]

    def numbered(self) -> Iterator[tuple[str, Chart | Table]]:
        """The items in order, with their numbers.

        Returns
        -------
        iterator of tuple
            Each item after its label, such as "Figure 1" or "Table 2".
        """
        counts = {"Figure": 0, "Table": 0}
        for item in self.items:
            kind = "Figure" if isinstance(item, Chart) else "Table"
            counts[kind] += 1
            yield f"{kind} {counts[kind]}", item


@dataclass
class Pictures:
    """What became of the pictures of a command's folder."""

    written: int = 0
    missing: int = 0
    reason: str = ""

    def sentence(self, files: Sequence[str], folder: Path) -> str:
        """What was written besides the report, and why any picture was not."""
        total = self.written + self.missing
        figures = f"{self.written} of the {total} pictures" if self.missing else "the figures"
        wrote = f"Wrote {', '.join([*files, *[figures] * bool(self.written)])} and report.html to {folder}"
        if not self.reason:
            return wrote
        lack = "Some pictures are missing" if self.written else "No picture was written"
        return f"{wrote}\n{lack}, but the report has every chart's numbers. {self.reason}"


_pictures: ContextVar[Pictures | None] = ContextVar("pictures", default=None)


@contextmanager
def counting_pictures() -> Iterator[Pictures]:
    """For a command, which then tells of the missing pictures itself, in place of a warning."""
    pictures = Pictures()
    token = _pictures.set(pictures)
    try:
        yield pictures
    finally:
        _pictures.reset(token)


def save_among_others(item: Chart | Table, path: Path, **look: Any) -> None:
    """Save one of a folder's files. If it is a picture that cannot be drawn, warn, and spare the others."""
    pictures = _pictures.get() or Pictures()
    try:
        item.save(path, **look)
        pictures.written += isinstance(item, Chart) and path.suffix != ".csv"
    except DrawingError as error:
        remove_file(path)  # an earlier run's would pass for this one's
        pictures.missing += 1
        _warn(error)


def _warn(error: DrawingError) -> None:
    if pictures := _pictures.get():
        pictures.reason = str(error)
    else:
        # Always from this line, so that Python gives each reason once.
        warnings.warn(f"Some pictures were left out. {error}", stacklevel=1)


def _figure(label: str, item: Chart | Table) -> str:
    title = html.escape(item.title)
    numbers = (
        f'<a download="{file_stem(label)}.csv" href="{_embedded(item.export("csv"), "text/csv")}">CSV</a>'
    )
    caption = f"<figcaption><b>{label}. {title}.</b> {html.escape(item.caption)} {numbers}</figcaption>"
    if isinstance(item, Table):
        return f"<figure>{caption}{tables.printable_html(item)}</figure>"
    try:
        # Each SVG is an image of its own. In one page, their ids of gradients and clips would collide.
        picture = _embedded(item.export("svg", titled=False), "image/svg+xml")
    except DrawingError as error:
        _warn(error)
        return f"<figure><p><i>This picture is missing. {html.escape(str(error))}</i></p>{caption}</figure>"
    return f'<figure><img alt="{title}" src="{picture}">{caption}</figure>'


def _embedded(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
