"""JSON Lines and JSON: a record for each sequence or for each item, in the shapes that people save."""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any

from seqexplore.core import limits
from seqexplore.core.wording import listed, shown
from seqexplore.data.reading import names
from seqexplore.data.reading.input_file import InputFile
from seqexplore.data.reading.notes import ReadingNotes
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.parsing.cell_lists import spread_lists
from seqexplore.data.reading.parsing.records import Record, flattened, spread, text_of
from seqexplore.data.reading.parsing.span_records import read_spans
from seqexplore.data.reading.raw_table import Format, RawTable, check_items, tabulate

_START = re.compile(
    r"""\s*(?:(?:\[\s*)*\{\s*["'][^"\n]*["']\s*:|(?:\[(?:\n\s*)?){2,}["\d]|\["[^\n]*", ?\{")"""
)
_SPACE = re.compile(r"[ \t\n]*")


class _RepeatedKey(Exception):
    pass


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        keys = [key for key, _ in pairs]
        raise _RepeatedKey(next(key for key in fields if keys.count(key) > 1))
    return fields


# Numbers stay as they were typed: the labels 1.1 and 1.10 differ.
_DECODER = json.JSONDecoder(
    parse_int=str,
    parse_float=str,
    parse_constant=lambda name: None if name == "NaN" else name,
    object_pairs_hook=_fields,
)


def recognise(source: InputFile) -> str | None:
    # Look past comments, so that JSON with one on top is reported as broken JSON and not as a ragged table.
    lines = [line[:1000] for line in source.sample[:20] if not line.startswith(("//", "```", "# "))]
    start = "\n".join(lines)
    named = source.suffix in (".json", ".jsonl", ".ndjson") and start.lstrip().startswith(("[", "{"))
    return "it starts as JSON does" if named or _START.match(start) else None


def read(source: InputFile) -> RawTable:
    _check_size(source)
    try:
        values = list(_values(source))
        if len(values) == 1:
            values = _unwrapped(source.report, values[0][1]) or values
        values = _with_parallel_lists_named(_from_spacy(source.report, values))
        records = [(place, _as_fields(source.report, place, value)) for place, value in values]
        table = _table(source.report, _with_one_spelling(records), source.options)
    except RecursionError:
        raise source.report.error(None, "its lists are nested too deeply. Save lists of tokens.") from None
    table.named = not all(re.fullmatch(r"column( \d+)+", name) for name in table.names)
    return table


def _check_size(source: InputFile) -> None:
    """Count the items of JSON Lines quickly, where a sample of the lines says that there may be too many."""
    text = source.text
    if len(text) < 2 * limits.MAX_ITEMS or not _count_items(source.sample[0]):
        return
    check_items(source.report, text.count('\n{"'))
    places = range(0, len(text), len(text) // 50 + 1)
    if len(source.sample) < len(places):
        places = places[:1]
    lines = [text[text.rfind("\n", 0, at) + 1 : max(text.find("\n", at), 0) or None] for at in places]
    estimates = [len(text) * _count_items(line) // (len(line) + 1) for line in lines]
    if len(estimates) > 1:
        check_items(source.report, min(estimates))  # too many even by the sparsest line
    if sum(estimates) / len(estimates) > 0.8 * limits.MAX_ITEMS:
        total = 0
        for _, line in source.lines():
            if (total := total + _count_items(line)) > limits.MAX_ITEMS:
                check_items(source.report, total)


def _count_items(line: str) -> int:
    """The fewest items that a line can give, and 0 if it is not a whole record."""
    with contextlib.suppress(ValueError, RecursionError, AttributeError):
        fields = json.loads(line)
        counts = [
            len(value) if isinstance(value, list) else len(value.split()) if name == "text" else 1
            for name, value in fields.items()
            if name in ("text", "tokens", "words", "labels", "tags", "ner_tags") and value
        ]
        return max(counts, default=1)
    return 0


def _values(source: InputFile) -> Iterator[tuple[int, Any]]:
    """Each value at the top, on a line of its own or over several."""
    line = (source.options.skip or 0) + 1
    text = source.text.split("\n", line - 1)[-1]
    counted_to = end = 0
    while (space := _SPACE.match(text, end)) and (start := space.end()) < len(text):
        line += text.count("\n", counted_to, start)
        counted_to = start
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            at = line + text[start : error.pos].rstrip().count("\n")
            raise source.report.error(
                at,
                f"the JSON is broken near {shown(text[max(error.pos - 20, start) : error.pos + 20])} "
                f"({error.msg.removesuffix(' at')}). Correct it, or save it again with json.dump.",
            ) from None
        except _RepeatedKey as error:
            raise source.report.error(line, f"the key {shown(error)} comes twice. Keep one.") from None
        yield line, value


def _unwrapped(report: ReadingNotes, document: Any) -> list[tuple[int, Any]] | None:
    """The records of a file that is one document, or None if the document is itself the one record."""
    found = _records_in(report, document)
    if found is None:
        return None
    report.unit = "record"
    if not found:
        raise report.error(None, "there are no records in it. Check that this is the right file.")
    return list(enumerate(found, 1))


def _records_in(report: ReadingNotes, document: Any) -> list[Any] | None:
    if not isinstance(document, dict):
        return document if isinstance(document, list) and not _is_one_sequence(document) else None
    is_text = any(isinstance(document.get(name), str) for name in ("text", "content", "data"))
    if is_text or "paragraphs" in document or {"data", "annotations"} <= document.keys():
        return None
    if {"classes", "annotations"} <= document.keys() and isinstance(document["annotations"], list):
        return document["annotations"]  # the NER Annotator for spaCy
    lists = {name: value for name, value in document.items() if isinstance(value, list) and value}
    nested = {name: value for name, value in lists.items() if isinstance(value[0], list | dict)}
    if len(nested) > 1 and all(name.lower() in names.PARTS for name in nested):
        return [
            _as_fields(report, at, each) | {"split": name}
            for name in nested
            for at, each in enumerate(nested[name], 1)
        ]
    if {"features", "rows"} <= nested.keys():  # the Hugging Face dataset viewer
        return nested["rows"]
    if {"columns", "data"} <= nested.keys() | lists.keys():  # pandas, orient="split"
        rows = (row if isinstance(row, list) else [row] for row in lists["data"])
        return [dict(zip(map(text_of, lists["columns"]), row, strict=False)) for row in rows]
    objects = [value for value in document.values() if isinstance(value, dict)]
    if len(objects) == len(document) > 0:
        if all(key.isdecimal() for key in objects[0]):  # pandas, orient="columns"
            return [{name: column.get(key) for name, column in document.items()} for key in objects[0]]
        return objects
    if len(nested) > 1 and len(nested) == len(lists) - ("id" in lists):
        if len({len(value) for value in nested.values()}) > 1:
            raise report.error(
                None, f"the lists {listed(nested)} differ in length. Give each one entry a sequence."
            )
        return [dict(zip(nested, row, strict=True)) for row in zip(*nested.values(), strict=True)]
    if len(nested) == 1 and not names.matching(list(lists), [*names.TOKEN, *names.LABEL]):
        (name,) = nested
        if others := document.keys() - {name}:
            report.note(f"The records are those under {shown(name)}; {listed(sorted(others))} is left out.")
        return nested[name]
    return None


def _is_one_sequence(items: list[Any]) -> bool:
    """[["The", "DT"], ["cat", "NN"]], and not a list of sequences."""
    plain = all(
        isinstance(item, list) and not any(isinstance(x, list | dict) for x in item) for item in items
    )
    return bool(items) and (isinstance(items[0], str) or (plain and {len(item) for item in items} == {2}))


def _from_spacy(report: ReadingNotes, values: list[tuple[int, Any]]) -> list[tuple[int, Any]]:
    """spaCy's pairs of a text and its annotations, and the nested documents of its version 2."""
    if all(isinstance(value, dict) and "paragraphs" not in value for _, value in values):
        return values
    records: list[tuple[int, Any]] = []
    for place, value in values:
        if isinstance(value, list) and list(map(type, value)) == [str, dict]:
            records.append((place, {"text": value[0]} | value[1]))
        elif value is None and len(values) > 1:
            report.tally("Empty records skipped", place)
        elif sentences := [
            each for part in _under(value, "paragraphs") for each in _under(part, "sentences")
        ]:
            for sentence in sentences:
                tokens = _under(sentence, "tokens")
                kept = [key for key in ("orth", "tag", "ner", "dep") if tokens and key in tokens[0]]
                lists = {key: [token.get(key) for token in tokens] for key in kept}
                records.append((place, lists | {"document": str(place)}))
        else:
            records.append((place, value))
    return records


def _under(value: Any, key: str) -> list[dict[str, Any]]:
    found = value.get(key) if isinstance(value, dict) else None
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def _with_parallel_lists_named(values: list[tuple[int, Any]]) -> list[tuple[int, Any]]:
    """[[tokens], [labels]] everywhere, unless each could as well be two (token, label) pairs."""
    pairs = [
        value for _, value in values if isinstance(value, list) and list(map(type, value)) == [list, list]
    ]
    if len(pairs) < len(values) or all(len(first) == 2 for first, _ in pairs):
        return values
    return [(place, {"tokens": tokens, "labels": labels}) for place, (tokens, labels) in values]


def _as_fields(report: ReadingNotes, place: int, value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    if not isinstance(value, list):
        raise report.error(place, f"{shown(text_of(value))} is not an object or a list. Remove it.")
    return {"column": value}


def _with_one_spelling(records: list[Record]) -> list[Record]:
    """'Tokens' in one record is 'tokens' in another."""
    spellings: dict[str, str] = {}
    known = {
        key: spellings.setdefault(key.strip().casefold(), key) for _, fields in records for key in fields
    }
    if len(known) == len(spellings):
        return records
    renamed = [(place, {known[key]: value for key, value in fields.items()}) for place, fields in records]
    return [new if len(new[1]) == len(old[1]) else old for new, old in zip(renamed, records, strict=True)]


def _table(report: ReadingNotes, records: list[Record], options: ReadOptions) -> RawTable:
    if records and (marked := read_spans(report, records, options)):
        return marked
    if _hold_sequences(records):
        return spread(report, records, options)
    items = [(place, _with_vectors_spread(flattened(fields))) for place, fields in records]
    columns = list(dict.fromkeys(name for _, fields in items for name in fields))
    rows = ((place, [text_of(fields.get(name)) for name in columns]) for place, fields in items)
    return spread_lists(tabulate(report, columns, rows), options)


def _hold_sequences(records: list[Record]) -> bool:
    """Otherwise a record is one item, and a list in it is that item's vector of measurements."""
    first = [fields for _, fields in records[:50]]
    lists = [name for fields in first for name, value in fields.items() if isinstance(value, list)]
    lists += [
        name for fields in first for name, value in flattened(fields).items() if isinstance(value, list)
    ]
    plain = [name for fields in first for name in fields if name not in lists]
    named_lists = names.matching(lists, [*names.LABEL, *names.TOKEN])
    return bool(named_lists) or (bool(lists) and not names.matching(plain, names.LABEL))


def _with_vectors_spread(fields: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in fields.items():
        flat |= (
            {f"{name} {at}": x for at, x in enumerate(value, 1)} if isinstance(value, list) else {name: value}
        )
    return flat


FORMAT = Format("JSON or JSON Lines", recognise, read, by_lines=False)
