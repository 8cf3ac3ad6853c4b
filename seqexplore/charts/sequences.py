"""One sequence with rows of labels beneath it, as HTML in which all of a user's text is escaped."""

import base64
import html
import io
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from seqexplore.analysis.spans import is_bio
from seqexplore.charts.recordings import Recording, is_recording, recording_html
from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.highlight import highlighted_html
from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import require_in
from seqexplore.data.corpus import Corpus
from seqexplore.data.inputs import Inputs

MOST_ITEMS = 300
_LINE_CHARACTERS = 116  # about the page's width in a 1280-pixel window
_CELL_CHARACTERS = 24
_MOST_VALUES = 4  # of one item's columns or features
_IMAGE_HEIGHT = 44

_STYLE = f"""<style>
.sx-sequence {{overflow-x: auto; font-size: 0.875rem; line-height: 1.35}}
.sx-sequence table {{border-collapse: separate; border-spacing: 2px; margin: 0 0 0.4rem; width: auto}}
.sx-sequence td, .sx-sequence th {{border: 0; padding: 1px 5px; text-align: center; white-space: pre}}
.sx-sequence th {{font-weight: 400; opacity: 0.75; padding-left: 0; text-align: left}}
.sx-sequence td {{background: {theme.MUTED}22; border-radius: 4px}}
.sx-sequence .items td {{background: none; font-weight: 600; vertical-align: bottom}}
.sx-sequence td.wrong {{background: {theme.VERMILION}44; font-weight: 700;
box-shadow: inset 0 -2px {theme.VERMILION}}}
.sx-sequence .items td.marked {{background: {theme.BLUE}33}}
.sx-sequence td.marked {{outline: 2px solid {theme.BLUE}; outline-offset: -1px}}
.sx-sequence img {{border-radius: 3px; height: {_IMAGE_HEIGHT}px; image-rendering: pixelated; max-width: none;
outline: 1px solid {theme.MUTED}55}}
</style>"""


class _Cell(NamedTuple):
    html: str
    width: int  # in characters
    wrong: bool = False
    whole: str = ""  # the text, where it is cut short


@dataclass(frozen=True, eq=False)
class LabelledSequence:
    """Items over their true labels and any predictions, with mistakes marked. Shows in Jupyter."""

    items: Sequence[Any]  # texts, or 2-D arrays of ink
    truth: Sequence[Any] | None = None
    predictions: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # by the row's title
    labels: Sequence[Any] = ()  # all of the corpus's, so that a recording's bands keep their colours
    marked: Collection[int] = ()  # the places of items to outline
    width: int = _LINE_CHARACTERS
    highlight: bool = False  # where `labels` mark spans: running text, in place of a label under each word

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        number: int,
        predictions: Mapping[str, Sequence[Any]] | None = None,
        *,
        highlight: bool = True,
    ) -> "LabelledSequence":
        """Show one sequence over its true labels and any predictions, with the mistakes marked.

        A recording of 30 or more items of numbers is drawn as its signals over time, with labels as bands.

        Parameters
        ----------
        corpus : Corpus
            What `load` or `read` returned.
        number : int
            The sequence's number in the corpus, from 0.
        predictions : dict, optional
            Further rows of labels, by their titles.
        highlight : bool, default True
            Where labels such as B-PER, I-PER and O mark entities, show running text with those highlighted.
            A wrong entity has a dashed outline, and missed words a wavy line.

        Returns
        -------
        LabelledSequence
            It displays in Jupyter. Unlike a chart, it has no `data` and no `save`.

        Examples
        --------
        >>> data = sx.load("sample-sounds")
        >>> sx.plot.sequence(data, 0, {"Copied": data.y[0]}).truth == data.y[0]
        True
        """
        require_in(number, range(len(corpus)), "sequence")
        one = corpus.take([number])
        items = shown_items(one.X, corpus.about.image_shape)
        highlight = highlight and one.X.text is not None
        return cls(items, one.y[0], predictions or {}, corpus.labels.values, highlight=highlight)

    def _repr_html_(self) -> str:
        if isinstance(self.items, Recording):
            return recording_html(self.items.inputs, self.truth, self.predictions, self.labels)
        cut = f"<small>The first {MOST_ITEMS} of {len(self.items):,} items.</small>"
        cut = cut if len(self.items) > MOST_ITEMS else ""
        shown = slice(MOST_ITEMS)
        if self.highlight and is_bio(tuple(map(_name, self.labels))):
            words = self.items[shown]
            return highlighted_html(words, self.truth, self.predictions, self.labels, self.marked) + cut
        rows = [("", [_item_cell(item) for item in self.items[shown]])]
        if self.truth is not None:
            rows.append(("True label", [_text_cell(label) for label in self.truth[shown]]))
        for title, labels in self.predictions.items():
            pairs = zip(labels[shown], (labels if self.truth is None else self.truth)[shown], strict=True)
            rows.append((title, [_text_cell(label, str(label) != str(true)) for label, true in pairs]))
        tables = "".join(_table(rows, line, self.marked) for line in _lines(rows, self.width))
        return f'{_STYLE}<div class="sx-sequence">{tables}{cut}</div>'


def shown_items(inputs: Inputs, image_shape: tuple[int, int] | None = None) -> list[Any]:
    """What stands for each item: its image, its token, or else its first few values, a line each."""
    if image_shape and inputs.numbers is not None:
        return list(inputs.numbers.reshape(-1, *image_shape))
    if inputs.text is not None:
        return inputs.text.tolist()
    described = [_values(inputs, item) for item in range(min(inputs.n_items, MOST_ITEMS))]
    lines = ["\n".join(each[:_MOST_VALUES] + ["…"] * (len(each) > _MOST_VALUES)) for each in described]
    items = lines + [""] * (inputs.n_items - len(lines))
    return Recording(items, inputs) if is_recording(inputs) else items


def _name(label: Any) -> str:
    return label if isinstance(label, str) else str(label)  # a `Foreign` label must stay one


def _values(inputs: Inputs, item: int) -> list[str]:
    enough = slice(_MOST_VALUES + 1)
    if inputs.sparse is not None:
        row = slice(inputs.sparse.indptr[item], inputs.sparse.indptr[item + 1])
        weighted = zip(inputs.sparse.indices[row][enough], inputs.sparse.data[row][enough], strict=True)
        return [
            inputs.sparse_names[at] + ("" if weight == 1 else f": {weight:.3g}") for at, weight in weighted
        ]
    values = [str(column.values[column.codes[item]]) for column in inputs.columns[enough]]
    if inputs.numbers is not None:
        values += ["–" if np.isnan(number) else f"{number:.3g}" for number in inputs.numbers[item, enough]]
    return values


def _item_cell(item: Any) -> _Cell:
    if not isinstance(item, np.ndarray):
        return _text_cell(item)
    rows, columns = item.shape
    return _Cell(f'<img alt="image" src="{_png(item)}">', _IMAGE_HEIGHT * columns // rows // 7)


def _text_cell(value: Any, wrong: bool = False) -> _Cell:
    whole = str(value).split("\n")
    lines = [line if len(line) <= _CELL_CHARACTERS else f"{line[: _CELL_CHARACTERS - 1]}…" for line in whole]
    return _Cell(
        html.escape("\n".join(lines)), max(map(len, lines)), wrong, "" if lines == whole else str(value)
    )


def _drawn(cell: _Cell, marked: bool) -> str:
    classes = " ".join(["wrong"] * cell.wrong + ["marked"] * marked)
    attributes = {"class": classes, "title": html.escape(cell.whole)}
    written = "".join(f' {name}="{value}"' for name, value in attributes.items() if value)
    return f"<td{written}>{cell.html}</td>"


def _png(ink: Array) -> str:
    ink = np.nan_to_num(ink).clip(min=0)
    stream = io.BytesIO()
    Image.fromarray((255 * (1 - ink / max(ink.max(), 1))).astype(np.uint8)).save(stream, "png")
    return f"data:image/png;base64,{base64.b64encode(stream.getvalue()).decode()}"


def _lines(rows: list[tuple[str, list[_Cell]]], characters: int) -> Iterator[slice]:
    """Break a long sequence into stretches that each fit the page."""
    room = max(characters - max(len(title) for title, _ in rows), _CELL_CHARACTERS)
    start = used = 0
    for position, cells in enumerate(zip(*(cells for _, cells in rows), strict=True)):
        width = max(cell.width for cell in cells) + 2
        if used and used + width > room:
            yield slice(start, position)
            start, used = position, 0
        used += width
    yield slice(start, None)


def _table(rows: list[tuple[str, list[_Cell]]], line: slice, marked: Collection[int]) -> str:
    drawn = [
        f'<tr class="{"labels" if place else "items"}"><th scope="row">{html.escape(title)}</th>'
        f"{''.join(_drawn(cell, at in marked) for at, cell in enumerate(cells[line], line.start))}</tr>"
        for place, (title, cells) in enumerate(rows)
    ]
    return f"<table>{''.join(drawn)}</table>"
