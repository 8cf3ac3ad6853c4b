"""Labelled spans of a text, turned into a BIO label for each token."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from seqexplore.core.wording import shown
from seqexplore.data.reading.notes import ReadingNotes
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.parsing.words import word_places
from seqexplore.data.reading.raw_table import RawTable, Row, distinct_names, tabulate

Place = tuple[int, int]  # the first character, and the one after the last

_TEXTS_TRIED = 300
_DRIFT = 100  # how far a span is looked for, if it is not where it says


class Span(NamedTuple):
    start: int
    end: int  # just past the span
    label: str
    quoted: str | None = None  # the span's own copy of its text


@dataclass
class MarkedText:
    line: int
    text: str
    spans: list[Span]
    tokens: list[Place] | None = None  # where the file has its own
    layers: dict[str, list[str]] = field(default_factory=dict)  # further values for each of those tokens
    about: dict[str, str] = field(default_factory=dict)  # values for the whole text, such as its author
    sentences: frozenset[int] = frozenset()  # the characters at which they start


def table_of(
    report: ReadingNotes, texts: list[MarkedText], label: str, options: ReadOptions, token: str = "token"
) -> RawTable:
    """A row for each token, under those two names. With no labels wanted, the spans are not looked at."""
    split = any(each.tokens is None for each in texts)
    report.settings["tokens"] = "words" if split else "given"
    if split:
        report.decide("tokens", "words and punctuation", "the file has none of its own")
    if options.unlabelled:
        texts = [replace(each, spans=[]) for each in texts]
    else:
        texts = _counted_in_characters(report, texts)
    layers = list(dict.fromkeys(name for each in texts for name in each.layers))
    about = list(dict.fromkeys(name for each in texts for name in each.about))
    rows = (row for each in texts for row in _rows(report, each, layers, about))
    table = tabulate(report, distinct_names([token, label, *layers, *about]), rows)
    if options.unlabelled and len({each.line for each in texts}) == len(texts):
        table.texts = {each.line: each.text for each in texts}
    if options.unlabelled or (layers and not any(each.spans for each in texts)):
        table.cells = table.cells.drop(columns=table.names[1])
        return replace(table, grouped=True, defaults=ReadOptions(token=token, features=()))
    defaults = ReadOptions(token=token, label=table.names[1], features=())
    return replace(table, grouped=True, defaults=defaults)


def bio_tags(n_tokens: int, spans: Iterable[Span], left_out: Callable[[], None]) -> list[str]:
    """Here spans count tokens. A token has one label, so of overlapping spans the longest is kept."""
    tags = ["O"] * n_tokens
    for start, end, label, _ in sorted(
        dict.fromkeys(spans), key=lambda span: (span.start - span.end, span.start)
    ):
        if set(tags[start:end]) == {"O"}:
            tags[start:end] = [f"B-{label}", *[f"I-{label}"] * (end - start - 1)]
        else:
            left_out()
    return tags


def _rows(report: ReadingNotes, marked: MarkedText, layers: list[str], about: list[str]) -> Iterator[Row]:
    line, text = marked.line, marked.text
    spans = [_checked(report, marked, span) for span in marked.spans]
    tokens = _split_at_edges(report, marked, spans) if marked.tokens is None else marked.tokens
    if not tokens:
        report.tally("Empty texts skipped", line)
        return
    starts, ends = zip(*tokens, strict=True)
    over_tokens = []
    for span in spans:
        first, last = bisect_right(ends, span.start), bisect_left(starts, span.end)
        if first >= last:
            report.tally("Spans that cover no token left out", line)
            continue
        if starts[first] < span.start or ends[last - 1] > span.end:
            report.tally("Spans widened to whole tokens", line)
        over_tokens.append(Span(first, last, span.label))
    tags = bio_tags(
        len(tokens), over_tokens, lambda: report.tally("Overlapping spans left out, the longest kept", line)
    )
    columns = [marked.layers.get(name, [""] * len(tokens)) for name in layers]
    shared = [marked.about.get(name, "") for name in about]
    yield line, ()
    for (start, end), tag, *more in zip(tokens, tags, *columns, strict=True):
        if start in marked.sentences and not tag.startswith("I-"):
            yield line, ()
        yield line, (text[start:end], tag, *more, *shared)


def _split_at_edges(report: ReadingNotes, marked: MarkedText, spans: list[Span]) -> list[Place]:
    edges = sorted({edge for span in spans for edge in (span.start, span.end)})
    tokens: list[Place] = []
    for start, end in word_places(marked.text):
        if inside := edges[bisect_right(edges, start) : bisect_left(edges, end)]:
            report.tally("Words split at the edge of a span", marked.line)
        tokens += pairwise([start, *inside, end])
    return tokens


def _checked(report: ReadingNotes, marked: MarkedText, span: Span) -> Span:
    text, remedy = marked.text, "Correct the span, or export the file again."
    if span.quoted and not _holds_its_quote(text, span):
        near = range(max(span.start - _DRIFT, 0), min(span.start + _DRIFT, len(text)))
        if not (found := [start for start in near if text.startswith(span.quoted, start)]):
            raise report.error(
                marked.line,
                f"the span {span.start}–{span.end} is said to be {shown(span.quoted)}, but the text there is "
                f"{shown(text[span.start : span.end])}. {remedy}",
            )
        report.tally("Spans moved to the nearest place that has the text they quote", marked.line)
        start = min(found, key=lambda start: abs(start - span.start))
        return span._replace(start=start, end=start + len(span.quoted))
    if not 0 <= span.start <= span.end <= len(text):
        raise report.error(
            marked.line,
            f"the span {span.start}–{span.end} does not lie in a text of {len(text):,} characters. {remedy}",
        )
    return span


def _holds_its_quote(text: str, span: Span) -> bool:
    """Label Studio trims its quotes, and spells out their line breaks."""
    there, quoted = text[span.start : span.end], span.quoted or ""
    return there == quoted or there.replace("\\n", " ").split() == quoted.replace("\\n", " ").split()


def _from_units(encoding: str, size: int) -> Callable[[MarkedText], list[Span]]:
    def recounted(marked: MarkedText) -> list[Span]:
        if not marked.spans or len(marked.text.encode(encoding, "replace")) == size * len(marked.text):
            return marked.spans
        units = [0, *accumulate(len(sign.encode(encoding, "replace")) // size for sign in marked.text)]
        return [
            span._replace(start=bisect_left(units, span.start), end=bisect_left(units, span.end))
            for span in marked.spans
        ]

    return recounted


def _with_ends(marked: MarkedText) -> list[Span]:
    return [span._replace(end=span.end + 1) for span in marked.spans]


# Other ways in which tools count, and how many spans must speak for each. JavaScript has an emoji as two.
_COUNTS = {
    "UTF-16 units": (_from_units("utf-16-le", 2), 1),
    "bytes": (_from_units("utf-8", 1), 3),
    "characters, the last included": (_with_ends, 3),
}


def _counted_in_characters(report: ReadingNotes, texts: list[MarkedText]) -> list[MarkedText]:
    for name, (recounted, fewest) in _COUNTS.items():
        differing = ((each, spans) for each in texts if (spans := recounted(each)) != each.spans)
        total = fit_now = fit_then = 0
        for marked, spans in islice(differing, _TEXTS_TRIED):
            pairs = [(now, then) for now, then in zip(marked.spans, spans, strict=True) if now != then]
            total += len(pairs)
            fit_now += _count_fitting(marked, [now for now, _ in pairs])
            fit_then += _count_fitting(marked, [then for _, then in pairs])
        if total >= fewest and fit_then >= 0.9 * total and fit_now <= total / 2:
            report.decide("offsets", name, "only then do the spans fit the text")
            return [replace(each, spans=recounted(each)) for each in texts]
    report.decide("offsets", "characters", "no other way of counting fits better")
    return texts


def _count_fitting(marked: MarkedText, spans: list[Span]) -> int:
    """A span fits if it is what it quotes, or else if it starts and ends where tokens do."""
    tokens = marked.tokens or word_places(marked.text)
    starts, ends = {start for start, _ in tokens}, {end for _, end in tokens}
    return sum(
        _holds_its_quote(marked.text, span) if span.quoted else span.start in starts and span.end in ends
        for span in spans
    )
