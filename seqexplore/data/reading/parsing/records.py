"""Records that each hold a whole sequence in parallel lists, spread into a row for each item."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from seqexplore.core.wording import counted, listed, shown
from seqexplore.data.reading import names
from seqexplore.data.reading.input_file import split_words
from seqexplore.data.reading.notes import ReadingNotes
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.raw_table import RawTable, Row, check_items, tabulate

Record = tuple[int, dict[str, Any]]  # a line's number and its fields


def text_of(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None or (isinstance(value, float) and value != value) else str(value)


def spread(report: ReadingNotes, records: list[Record], options: ReadOptions) -> RawTable:
    records = [(line, flattened(fields)) for line, fields in records]
    every = list(dict.fromkeys(name for _, fields in records for name in fields))
    lists = [name for name in every if any(_is_filled_list(fields.get(name)) for _, fields in records)]
    tokens = _chosen(lists, options.token) or names.matching(lists, names.TOKEN)
    labels = _chosen(lists, options.label) or names.matching(lists, names.LABEL)
    if not lists:
        raise report.error(
            None,
            f"none of {listed(every)} holds a list with a value for each item. Give a list of tokens and a "
            "list of labels, or a text and its spans as [start, end, label].",
        )
    text = None if tokens or not labels else _split_text(records, every, labels[0])
    if text is not None:
        report.note(f"{shown(text)} is split into tokens, one for each value of {shown(labels[0])}.")
        report.settings["tokens"] = "spaces"
        tokens, lists = [text], [text, *lists]
    lead = [*tokens, *labels, *lists][0]
    lengths = [len(value) if isinstance(value := fields.get(lead), list) else -1 for _, fields in records]
    check_items(report, sum(lengths), len(lists))
    kept = [name for name in lists if name in (lead, *labels[:1]) or _is_parallel(name, records, lengths)]
    whole = shared_fields(records, [name for name in every if name not in lists], options)
    if left_out := [name for name in every if name not in kept + whole]:
        report.note(f"Left out for want of a value for each item: {listed(left_out)}.")
    table = tabulate(report, [*kept, *whole], _rows(report, records, lead, kept, whole))
    # A lone record with a list of ids is a whole table, column by column.
    is_table = len(records) == 1 and bool(names.matching(kept, names.SEQUENCE + names.GROUP)) and not text
    unasked = [name for name in whole if name not in _chosen(whole, *options.features or ())]
    return replace(table, grouped=not is_table, defaults=ReadOptions(token=text), aside=tuple(unasked))


def shared_fields(records: list[Record], plain: list[str], options: ReadOptions) -> list[str]:
    """Of the fields with one value for a whole sequence, those that have a role."""
    asked = _chosen(plain, options.split, options.group, *options.features or ())
    asked += names.matching(plain, names.SPLIT)
    if options.unlabelled:  # so that the labels can be joined to the records that they are for
        asked += names.matching(plain, ["id"])
    elif options.group is None:
        owners = names.matching(plain, names.OWNER)
        asked += [name for name in owners if all(text_of(fields.get(name)) for _, fields in records)][:1]
    return [name for name in plain if name in asked]


def _split_text(records: list[Record], every: list[str], label: str) -> str | None:
    """Split, in place, the field that mostly has a word or a letter for each label, and give its name."""
    head = [fields for _, fields in records[:200] if isinstance(fields.get(label), list)]
    head = [fields for fields in head if len(fields[label]) > 1]
    spelt = names.matching(every, [*names.TOKEN, "sequence", "seq"])
    ways: list[tuple[Callable[[str], list[str]], str]] = [(split_words, name) for name in every]
    ways += [(list, name) for name in spelt]
    for split, name in ways:
        texts = [(text, fields[label]) for fields in head if isinstance(text := fields.get(name), str)]
        if sum(len(split(text)) == len(labels) for text, labels in texts) > len(head) / 2:
            for _, fields in records:
                fields[name] = split(text_of(fields.get(name)))
            return name
    return None


def flattened(fields: dict[str, Any]) -> dict[str, Any]:
    """Nested objects, lists of objects and lists of vectors, as plain fields and plain lists."""
    flat: dict[str, Any] = {}
    for name, value in fields.items():
        if isinstance(value, dict):
            inner = flattened(value)
        elif not isinstance(value, list) or not value or not isinstance(value[0], dict | list):
            flat[name] = value
            continue
        elif _holds_spans(value):
            flat[name] = None
            continue
        else:
            inner = flattened(_transposed(name, value))
        flat |= {
            f"{name}.{key}" if key in fields or key in flat else key: each for key, each in inner.items()
        }
    return flat


def _is_filled_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value)


def _transposed(name: str, items: list[Any]) -> dict[str, list[Any]]:
    keyed = [
        item
        if isinstance(item, dict)
        else {f"{name} {at}": each for at, each in enumerate(item if isinstance(item, list) else [item], 1)}
        for item in items
    ]
    return {
        key: [item.get(key) for item in keyed] for key in dict.fromkeys(k for item in keyed for k in item)
    }


def _holds_spans(items: list[Any]) -> bool:
    first = items[0]
    if isinstance(first, dict):
        has_ends = {"start", "end"} <= {name.removesuffix("_offset") for name in first}
        return has_ends and not names.matching(list(first), names.TOKEN)
    numbered = [text_of(each).isdecimal() for each in first]
    return numbered == [True, True, False] and text_of(first[2])[:1].isalpha()


def _chosen(among: list[str], *wanted: Any) -> list[str]:
    keys = {names.key(each) for each in wanted if isinstance(each, str) and each}
    return [name for name in among if names.key(name) in keys]


def _is_parallel(name: str, records: list[Record], lengths: list[int]) -> bool:
    values = (fields.get(name) for _, fields in records)
    agreed = Counter(isinstance(v, list) and len(v) == n for v, n in zip(values, lengths, strict=True) if n)
    return agreed[True] >= agreed[False]


def _rows(
    report: ReadingNotes, records: list[Record], lead: str, kept: list[str], whole: list[str]
) -> Iterator[Row]:
    for line, fields in records:
        if (fields.get(lead) == [] and not any(fields.get(name) for name in kept)) or not any(
            fields.values()
        ):
            report.tally("Empty sequences skipped", line)
            continue
        for name in (lead, *kept):
            values = fields.get(name)
            if not isinstance(values, list):
                raise report.error(line, f"there is no list {shown(name)}, as the others have. Add it.")
            if len(values) != len(fields[lead]):
                raise report.error(
                    line,
                    f"{shown(lead)} has {counted(len(fields[lead]), 'value')} and {shown(name)} has "
                    f"{len(values)}. Give each list one value for each item.",
                )
            if {list, dict} & set(map(type, values)):
                raise report.error(
                    line, f"{shown(name)} mixes lists with single values. Give one for each item."
                )
        shared = tuple(text_of(fields.get(name)) for name in whole)
        yield line, ()
        for cells in zip(*(map(text_of, fields[name]) for name in kept), strict=True):
            yield line, cells + shared
