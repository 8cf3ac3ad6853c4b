"""Records that hold a text and its labelled spans, as doccano, Label Studio, Prodigy and spaCy save them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

from seqexplore.core.wording import listed, shown
from seqexplore.data.reading import names
from seqexplore.data.reading.notes import CHOSEN, ReadingNotes
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.parsing.records import Record, shared_fields, text_of
from seqexplore.data.reading.parsing.spans import MarkedText, Place, Span, table_of
from seqexplore.data.reading.raw_table import RawTable

# What the tools call each thing, the preferred name first.
_STARTS = ("start", "start_offset", "startOffset", "start_char", "start_position", "begin", "BeginOffset")
_ENDS = ("end", "end_offset", "endOffset", "end_char", "end_position", "EndOffset")
_KINDS = ("label", "labels", "type", "Type", "tag", "entity_type", "entity_group", "entity", "category")
_WHO = ("_annotator_id", "_session_id", "annotator", "completed_by", "user")
_TEXTS = ("text", "content", "data", "sentence", "full_text", "raw", "source", "body")
_TOKENS = ("tokens", "words", "tokenized_text")
_SPANS = ("label", "labels", "entities", "ents", "spans", "ner", "annotations", "annotation")
_LAYERS = ("tag", "pos", "lemma", "dep")
_LOOK_AHEAD = 500  # records
_WHOLE = re.compile(r"-?[0-9]{1,9}(\.0)?")


class _Version(NamedTuple):
    """One annotator's spans of one text."""

    line: int
    fields: dict[str, Any]
    who: str
    spans: list[Any]


def read_spans(report: ReadingNotes, records: list[Record], options: ReadOptions) -> RawTable | None:
    """A row for each token, or None if the records hold no spans."""
    if _has_a_label_for_each_item(records[0][1]):
        return None
    found = _span_fields(records)
    if not found:
        return None
    chosen = [name for name in found if names.key(name) == names.key(str(options.label))]
    field = [*chosen, *found][0]
    report.decide(
        "layout", f"spans in {field}", CHOSEN if chosen else "they have a start, an end and a label"
    )
    if others := [name for name in found if name != field]:
        report.note(f"The spans in {listed(others)} are not used. Name one as the label to use it instead.")
    records = [(line, _opened(fields)) for line, fields in records]
    if any(fields.get("relations") for _, fields in records):
        report.note("The relations between spans are left out.")
    text = _text_field(records, options)
    versions = list(_versions(report, records, field, options))
    if not options.unlabelled:
        versions = _one_for_each_text(report, versions, text)
    about = shared_fields(records, [name for name in records[0][1] if name not in (text, *found)], options)
    texts = [_marked(report, version, text, about) for version in versions]
    if not texts:
        raise report.error(None, "no text in it has an accepted annotation. Export the annotated texts.")
    if _count_tokens(versions, texts):
        _from_token_numbers(report, texts)
    if any(span.label.isdecimal() for each in texts[:100] for span in each.spans):
        report.note("The file gives its labels as numbers. Export it with their names to see those.")
    token = text if text and names.key(text) == names.key(str(options.token)) else "token"
    table = table_of(report, texts, field if chosen else "label", options, token)
    return replace(table, other_spans=tuple(others))


def _first(fields: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def _opened(fields: dict[str, Any]) -> dict[str, Any]:
    """Objects such as Label Studio's `data` and spaCy's `spans` give up their fields."""
    opened = dict(fields)
    for name, value in fields.items():
        if isinstance(value, dict) and isinstance(starts := _first(value, _STARTS), list):  # Hugging Face
            columns = {key: each for key, each in value.items() if isinstance(each, list)}
            rows = zip(*columns.values(), strict=False)
            opened[name] = [dict(zip(columns, row, strict=True)) for row in rows] if starts else []
        elif isinstance(value, dict):
            del opened[name]
            opened |= {f"{name}.{key}" if key in opened else key: each for key, each in value.items()}
    return opened


def _has_a_label_for_each_item(fields: dict[str, Any]) -> bool:
    plain = [name for name, value in fields.items() if isinstance(value, list) and value]
    plain = [name for name in plain if not isinstance(fields[name][0], list | dict)]
    labels = [fields[name] for name in names.matching(plain, names.LABEL)]
    return any(
        len(each) == len(fields[name]) for name in plain for each in labels if each is not fields[name]
    )


def _span_fields(records: list[Record]) -> list[str]:
    """The fields that hold spans, the preferred first. Most texts may well have none."""
    votes: dict[str, int] = {}  # lists of spans count for a field, and other lists against it
    later = (each for each in records[_LOOK_AHEAD:] if any(map(each[1].get, _SPANS)))
    for _, whole in chain(records[:_LOOK_AHEAD], islice(later, 1)):
        fields = _opened(whole)
        if not any(isinstance(value, str) for value in fields.values()) and not _first(fields, _TOKENS):
            continue
        for name, value in fields.items():
            if isinstance(value, list) and name not in _TOKENS and (value or name in _SPANS):
                # A span counts double, so that a broken one is reported and does not hide the rest.
                vote = 0 if not value else 2 if _is_task(value[0]) or _spans_in(value[0]) else -1
                votes[name] = votes.get(name, 0) + vote
    found = [name for name in votes if votes[name] > 0]
    first = _opened(records[0][1])
    if not found and isinstance(first.get("text"), str) and all(votes.get(name, 0) == 0 for name in _SPANS):
        is_unmarked = "_input_hash" in first or "sents" in first or _lacks_words(first.get("tokens"))
        found = [name for name in votes if not votes[name]] or ["spans"] * is_unmarked
    return sorted(found, key=lambda name: _SPANS.index(name) if name in _SPANS else len(_SPANS))


def _lacks_words(tokens: Any) -> bool:
    """spaCy's tokens are places in the text."""
    first = tokens[0] if isinstance(tokens, list) and tokens else None
    return isinstance(first, dict) and "start" in first and not names.matching(list(first), names.TOKEN)


def _is_task(entry: Any) -> bool:
    """Label Studio's full export has, for each text, a list of annotators' results."""
    return isinstance(entry, dict) and isinstance(entry.get("result"), list)


def _spans_in(entry: Any) -> list[Span]:
    """What one entry of a list of spans says. Nothing, if it is no span."""
    if isinstance(entry, list) and len(entry) >= 3:
        start, end, kind = entry[:3]
        is_vector = _WHOLE.fullmatch(text_of(kind)) or not any(map(str.isalpha, text_of(kind)))
        entry = {} if is_vector else {"start": start, "end": end, "label": kind}
    if not isinstance(entry, dict):
        return []
    if isinstance(entry.get("value"), dict):  # Label Studio
        entry = entry["value"]
    if isinstance(entry.get("points"), list) and entry["points"]:  # Dataturks
        entry = entry | entry["points"][0] if isinstance(entry["points"][0], dict) else {}
    start, end, kind = text_of(_first(entry, _STARTS)), text_of(_first(entry, _ENDS)), _first(entry, _KINDS)
    if not (_WHOLE.fullmatch(start) and _WHOLE.fullmatch(end)):
        return []
    quoted = entry["text"] if isinstance(entry.get("text"), str) else None
    kinds = [text_of(each).strip() for each in (kind if isinstance(kind, list) else [kind])]
    return [Span(int(float(start)), int(float(end)), each, quoted) for each in kinds if each]


def _text_field(records: list[Record], options: ReadOptions) -> str | None:
    """Label Studio lets a project call it anything, so failing a name it is the longest text."""
    lengths: Counter[str] = Counter()
    for _, fields in records[:200]:
        lengths.update({name: len(value) for name, value in fields.items() if isinstance(value, str)})
    wanted = map(names.key, [str(options.token or _TEXTS[0]), *_TEXTS])
    named = [name for key in wanted for name in lengths if names.key(name) == key]
    if named or _first(records[0][1], _TOKENS):
        return next(iter(named), None)
    left = [name for name, _ in lengths.most_common() if not name.endswith(("_at", "_id", "file_upload"))]
    return next((name for name in left if name not in _WHO), None)


def _versions(
    report: ReadingNotes, records: list[Record], field: str, options: ReadOptions
) -> Iterator[_Version]:
    in_tasks = any(_is_task(entry) for _, fields in records for entry in _entries(fields, field)[:1])
    signed = any(fields.get("annotator") for _, fields in records)
    for line, fields in records:
        entries, who = _entries(fields, field), text_of(_first(fields, _WHO[:3]))
        if options.unlabelled:
            yield _Version(line, fields, who, [])
        elif fields.get(field) and not entries:
            raise report.error(
                line, f"{shown(field)} is not a list of spans, as it is elsewhere. Correct it."
            )
        elif fields.get("answer") in ("reject", "ignore"):
            report.tally("Rejected or ignored records skipped", line)
        elif in_tasks:
            yield from _results(report, line, fields, entries)
        elif signed and not who and not entries:
            report.tally("Texts that nobody has annotated skipped", line)
        else:  # doccano once named an annotator in each span
            by_user: dict[str, list[Any]] = {}
            for entry in entries:
                user = text_of(entry.get("user")) if isinstance(entry, dict) else ""
                by_user.setdefault(user or who, []).append(entry)
            yield from (_Version(line, fields, *each) for each in (by_user or {who: []}).items())


def _entries(fields: dict[str, Any], field: str) -> list[Any]:
    return entries if isinstance(entries := fields.get(field), list) else []


def _results(report: ReadingNotes, line: int, fields: dict[str, Any], tasks: list[Any]) -> Iterator[_Version]:
    done = [task for task in tasks if _is_task(task) and not task.get("was_cancelled")]
    if not done:
        report.tally("Texts that nobody has annotated skipped", line)
    for place, task in enumerate(sorted(done, key=lambda task: not task.get("ground_truth"))):
        spans = [entry for entry in task["result"] if _spans_in(entry)]
        if len(spans) < len(task["result"]):
            report.tally("Results that are not labelled spans, such as relations, left out", line)
        yield _Version(line, fields, str(place), spans)


def _one_for_each_text(report: ReadingNotes, versions: list[_Version], text: str | None) -> list[_Version]:
    """A text that came twice could be in both the training and the test data."""
    kept: dict[Any, _Version] = {}
    for place, version in enumerate(versions):
        fields = version.fields
        task = text_of(_first(fields, ("_input_hash", "id")))
        identity = (
            (task, text_of(fields.get(text or ""))) if version.who or "_input_hash" in fields else place
        )
        first = kept.setdefault(identity, version)
        if first is version:
            continue
        if first.who != version.who:
            report.tally("Second annotators' versions of a text left out, the first kept", version.line)
        else:  # Prodigy asks about one span at a time
            report.tally("Further records of a text merged into its first", version.line)
            kept[identity] = first._replace(spans=first.spans + version.spans)
    return list(kept.values())


def _marked(report: ReadingNotes, version: _Version, name: str | None, about: list[str]) -> MarkedText:
    line, fields = version.line, version.fields
    given, text = _first(fields, _TOKENS), fields.get(name or "")
    given = given if isinstance(given, list) else []
    if not isinstance(text, str):
        if not given:
            raise report.error(line, "there are spans, but no text. Give the text in a field 'text'.")
        text = " ".join(map(_word, given))
    spans = []
    for entry in version.spans:
        if isinstance(entry, dict) and entry.get("answer") in ("reject", "ignore"):
            report.tally("Rejected spans left out", line)
        elif found := _spans_in(entry):
            spans += found
        else:
            raise report.error(line, f"{shown(entry)} is not a span. Give it a start, an end and a label.")
    objects = [token for token in given if isinstance(token, dict)]
    layers = [key for key in _LAYERS if objects and key in objects[0] and len(objects) == len(given)]
    starts = [text_of(each.get("start")) for each in _entries(fields, "sents") if isinstance(each, dict)]
    return MarkedText(
        line,
        text,
        spans,
        list(_places(report, line, text, given)) if given else None,
        {key: [text_of(token.get(key)) for token in objects] for key in layers},
        {key: text_of(fields.get(key)) for key in about},
        frozenset(int(start) for start in starts if start.isdecimal() and len(start) < 10),
    )


def _word(token: Any) -> str:
    return text_of(_first(token, ("text", "token", "word", "orth")) if isinstance(token, dict) else token)


def _places(report: ReadingNotes, line: int, text: str, tokens: list[Any]) -> Iterator[Place]:
    """Tokens that have their words are found by those, since tools count offsets in different ways."""
    end = 0
    for token in tokens:
        if word := _word(token):
            start = text.find(word, end)
            length = len(word)
        else:
            own = _spans_in(token | {"label": "token"}) if isinstance(token, dict) else []
            start, length = (own[0].start, own[0].end - own[0].start) if own else (-1, 0)
        if not end <= start < start + length <= len(text):
            raise report.error(
                line, f"the token {shown(word or token)} is not next in the text. Correct one of the two."
            )
        end = start + length
        yield start, end


def _count_tokens(versions: list[_Version], texts: list[MarkedText]) -> bool:
    """Whether spans count tokens, as they may where the tokens are a plain list of words."""
    with_spans = [(version, each) for version, each in zip(versions, texts, strict=True) if each.spans]
    return bool(with_spans) and all(
        each.tokens
        and not isinstance(_first(version.fields, _TOKENS)[0], dict)
        and max(span.end for span in each.spans) <= len(each.tokens)
        for version, each in with_spans
    )


def _from_token_numbers(report: ReadingNotes, texts: list[MarkedText]) -> None:
    included = any(span.start == span.end for each in texts for span in each.spans)
    choice, reason = (
        ("tokens, the last included", "some spans end where they start")
        if included
        else ("tokens, up to the end", "no span ends where it starts")
    )
    report.decide("spans count", choice, reason)
    for each in texts:
        tokens = each.tokens or []
        for at, span in enumerate(each.spans):
            last = span.end - (not included)
            if not 0 <= span.start <= last < len(tokens):
                raise report.error(
                    each.line, f"the span {span.start}–{span.end} does not lie among the tokens. Correct it."
                )
            each.spans[at] = Span(tokens[span.start][0], tokens[last][1], span.label)
