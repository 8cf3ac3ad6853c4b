"""Predicted entities as JSON: each text as it was typed, with the characters that each entity covers."""

import json
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from seqexplore.data.reading.parsing.spans import Place, Span
from seqexplore.data.reading.raw_table import as_text
from seqexplore.data.reading.unlabelled import Unlabelled


def spans_file(source: Unlabelled, spans: Sequence[Span]) -> bytes:
    """A list with a record on each line. `spans` count the items of all sequences together."""
    records = (json.dumps(record, ensure_ascii=False) for record in _records(source, spans))
    return ("[\n" + ",\n".join(records) + "\n]\n").encode()


def _records(source: Unlabelled, spans: Sequence[Span]) -> Iterator[dict[str, Any]]:
    assert source.inputs.text is not None
    table, tokens = source.table, source.inputs.text.tolist()
    lines, edges = table.lines[source.rows], source.inputs.offsets
    if table.texts:  # one text may have been cut into several sequences
        edges = np.append(np.flatnonzero(np.diff(lines, prepend=-1)), len(lines))
    # Cells that are the same throughout every text, such as its id, are about the text and not its tokens.
    firsts = source.rows[np.repeat(edges[:-1], np.diff(edges))]
    columns = {name: as_text(table.cells[name]).to_numpy() for name in table.names}
    about = {
        name: cells
        for name, cells in columns.items()
        if name not in (source.roles.token, "text", "spans") and (cells[source.rows] == cells[firsts]).all()
    }
    cuts = np.searchsorted([span.start for span in spans], edges).tolist()
    for (start, end), own in zip(pairwise(edges.tolist()), pairwise(cuts), strict=True):
        words = tokens[start:end]
        text = table.texts.get(int(lines[start]), "")
        if len(places := _places(text, words)) < len(words):
            places = _places(text := " ".join(words), words)
        found = []
        for span in spans[slice(*own)]:
            first, last = places[span.start - start][0], places[span.end - 1 - start][1]
            found.append({"start": first, "end": last, "label": span.label, "text": text[first:last]})
        yield {name: cells[source.rows[start]] for name, cells in about.items()} | {
            "text": text,
            "spans": found,
        }


def _places(text: str, words: list[str]) -> list[Place]:
    """Where the words stand in the text, as far as they do."""
    places, end = [], 0
    for word in words:
        if (start := text.find(word, end)) < 0:
            break
        places.append((start, end := start + len(word)))
    return places
