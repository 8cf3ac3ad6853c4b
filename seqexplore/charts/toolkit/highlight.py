"""A sentence as running text with its entities highlighted. All of a user's text is escaped."""

import html
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from seqexplore.analysis.spans import find_spans, span_types
from seqexplore.charts.toolkit import theme

Entity = tuple[int, int, str]  # its first word, its last word and its type

# The colours are see-through and the ink is the page's, so that both themes can be read.
_STYLE = f"""<style>
.sx-spans {{display: grid; grid-template-columns: fit-content(11rem) 1fr; gap: 0.15rem 0.9rem;
align-items: baseline; line-height: 1.9; padding-bottom: 0.5rem; border-bottom: 1px solid {theme.MUTED}33}}
.sx-spans > div {{min-width: 0; overflow-wrap: anywhere}}
.sx-spans > div:only-child {{grid-column: span 2}}
.sx-spans .row-title {{font-size: 0.875rem; opacity: 0.75}}
.sx-spans mark {{border-radius: 4px; color: inherit; margin: 0 2px; padding: 2px 4px;
box-decoration-break: clone; -webkit-box-decoration-break: clone}}
.sx-spans mark.wrong {{outline: 1.5px dashed currentColor}}
.sx-spans small {{font-size: 0.7em; font-weight: 600; margin-inline-start: 0.5em; white-space: nowrap}}
.sx-spans .missed {{text-decoration: underline wavy {theme.VERMILION}; text-underline-offset: 4px}}
.sx-spans .marked {{font-weight: 700}}
</style>"""


def highlighted_html(
    words: Sequence[str],
    truth: Sequence[Any] | None,
    predictions: Mapping[str, Sequence[Any]],
    labels: Sequence[Any],
    marked: Collection[int] = (),
) -> str:
    """The sentence once for the truth and once for each prediction, with the words at `marked` in bold.

    `labels` are all of the corpus's, so that a type has the same colour in every sentence.
    """
    types = sorted(filter(None, span_types(tuple(map(str, labels))))) or [""]
    colours = {kind: theme.nth_style(place, kind).colour for place, kind in enumerate(types)}
    true = None if truth is None else _entities(truth[: len(words)])
    rows = [*([] if truth is None else [("True", truth)]), *predictions.items()]
    drawn = []
    for title, row in rows:
        if predictions:
            drawn.append(f'<div class="row-title">{html.escape(title)}</div>')
        drawn.append(f'<div dir="auto">{_sentence(words, row[: len(words)], true, colours, marked)}</div>')
    return f'{_STYLE}<div class="sx-spans">{"".join(drawn)}</div>'


def _entities(labels: Sequence[Any]) -> set[Entity]:
    distinct, codes = np.unique(np.array([str(label) for label in labels], object), return_inverse=True)
    names = tuple(distinct)
    spans, types = find_spans(codes, np.array([0, len(codes)]), names), span_types(names)
    return {(first, last, types[kind]) for first, last, kind in zip(*spans, strict=True)}


def _places(entities: set[Entity]) -> set[int]:
    return {place for first, last, _ in entities for place in range(first, last + 1)}


def _sentence(
    words: Sequence[str],
    labels: Sequence[Any],
    true: set[Entity] | None,
    colours: Mapping[str, str],
    marked: Collection[int],
) -> str:
    found = _entities(labels)
    missed = _places(true or set()) - _places(found)
    pieces = []
    for place, (word, label) in enumerate(zip(words, labels, strict=True)):
        classes = " ".join(["missed"] * (place in missed) + ["marked"] * (place in marked))
        pieces.append(f'<span class="{classes}" title="{html.escape(str(label))}">{html.escape(word)}</span>')
    for first, last, kind in found:
        wrong = ' class="wrong"' if true is not None and (first, last, kind) not in true else ""
        pieces[first] = f'<mark{wrong} style="background: {colours.get(kind, theme.MUTED)}55">{pieces[first]}'
        pieces[last] += f"<small>{html.escape(kind)}</small></mark>" if kind else "</mark>"
    return " ".join(pieces)
