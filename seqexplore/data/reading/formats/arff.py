"""Weka's ARFF, dense or sparse."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from seqexplore.core.wording import counted, listed, shown
from seqexplore.data.reading.input_file import BLANKS, InputFile
from seqexplore.data.reading.notes import ReadingNotes
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.raw_table import Format, RawTable, Row, distinct_names, tabulate

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_PIECE = re.compile(rf"""[ \t]*+(?:({_QUOTED}|[^ \t,{{}}%'"][^ \t,{{}}%]*)|([,{{}}])|%.*|$)""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_NUMERIC = ("numeric", "real", "integer")


class _Attribute(NamedTuple):
    name: str
    kind: str
    values: dict[str, None]  # of a nominal attribute, in order


def recognise(source: InputFile) -> str | None:
    keywords = (re.match(r"\s*@(relation|attribute)\s", line, re.IGNORECASE) for line in source.sample)
    return "it declares @attribute lines" if sum(map(bool, keywords)) > 1 else None


def read(source: InputFile) -> RawTable:
    lines = source.lines()
    attributes = _declarations(source.report, lines)
    names = distinct_names(attribute.name for attribute in attributes)
    table = tabulate(source.report, names, _rows(source.report, lines, attributes))
    kinds = {name: attribute.kind for name, attribute in zip(names, attributes, strict=True)}
    defaults = ReadOptions(
        numeric=tuple(name for name in names if kinds[name] in _NUMERIC),
        nominal=tuple(name for name in names if kinds[name] not in _NUMERIC),
    )
    return replace(table, defaults=defaults)


def _pieces(report: ReadingNotes, number: int, line: str) -> list[str]:
    """Values, still in their quotes, and the commas and braces between them."""
    pieces: list[str] = []
    place = 0
    while match := _PIECE.match(line, place):
        if not match.lastindex:
            return pieces
        pieces.append(match[match.lastindex])
        place = match.end()
    raise report.error(number, "a quote opens and never closes. Close it, or write a backslash before it.")


def _value(piece: str) -> str:
    if piece[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), piece[1:-1])
    return "" if piece == "?" else piece


def _declarations(report: ReadingNotes, lines: Iterator[tuple[int, str]]) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for number, line in lines:
        if line.lstrip(BLANKS).lower().startswith("@relation"):
            continue
        pieces = _pieces(report, number, line)
        keyword = pieces[0].lower() if pieces else ""
        if keyword == "@data" and attributes:
            return attributes
        while keyword == "@attribute" and "{" in pieces and "}" not in pieces and (more := next(lines, None)):
            pieces += _pieces(report, *more)
        if keyword == "@attribute" and len(pieces) > 2:
            attributes.append(_attribute(report, number, pieces))
        elif keyword:
            raise report.error(
                number, f"{shown(line)} is not '@attribute name type'. Correct it, or start a comment with %."
            )
    raise report.error(None, "there is no @data line. Add it between the attributes and the rows.")


def _attribute(report: ReadingNotes, number: int, pieces: list[str]) -> _Attribute:
    name, kind = _value(pieces[1]), pieces[2].lower()
    if kind == "{":
        return _Attribute(name, "nominal", {_value(each): None for each in pieces[3:] if each not in ",}"})
    if kind not in (*_NUMERIC, "string", "date"):
        raise report.error(
            number,
            f"the type {shown(kind)} cannot be read. Use numeric, string, date or a list in braces, "
            "with a row for each item and an attribute that identifies its sequence.",
        )
    return _Attribute(name, kind, {})


def _rows(
    report: ReadingNotes, lines: Iterator[tuple[int, str]], attributes: list[_Attribute]
) -> Iterator[Row]:
    # What a sparse row leaves out is zero, which for a nominal attribute is its first value.
    zeros = ["0" if each.kind in _NUMERIC else next(iter(each.values), "") for each in attributes]
    nominal = [(place, each) for place, each in enumerate(attributes) if each.kind == "nominal"]
    for number, line in lines:
        pieces = _pieces(report, number, line)
        if not pieces:
            if not line.strip(BLANKS):
                yield number, ()
            continue
        if len(pieces) > 3 and pieces[-3] == "{" and pieces[-1] == "}":
            report.tally("Weights of rows ignored", number)
            pieces = pieces[:-3]
        values = [piece for piece in pieces if piece != ","]
        cells = _sparse_row(report, number, values, zeros) if pieces[0] == "{" else list(map(_value, values))
        if len(cells) != len(attributes):
            raise report.error(
                number,
                f"{shown(line)} has {counted(len(cells), 'value')} for {len(attributes)} attributes. "
                "Quote a value that holds a space, a comma or %, and write ? for a missing one.",
            )
        for place, attribute in nominal:
            if cells[place] and cells[place] not in attribute.values:
                raise report.error(
                    number,
                    f"{shown(cells[place])} is not among the values of {shown(attribute.name)}: "
                    f"{listed(attribute.values)}. Correct it, or declare it.",
                )
        yield number, cells


def _sparse_row(report: ReadingNotes, number: int, values: list[str], zeros: list[str]) -> list[str]:
    places = values[1:-1:2]
    in_range = all(re.fullmatch("[0-9]{1,9}", place) and int(place) < len(zeros) for place in places)
    if values[-1] != "}" or len(values) % 2 or not in_range or len(set(places)) < len(places):
        raise report.error(
            number,
            f"a sparse row must be {{index value, ...}}, with each index from 0 to {len(zeros) - 1} once.",
        )
    cells = zeros.copy()
    for place, value in zip(places, values[2:-1:2], strict=True):
        cells[int(place)] = _value(value)
    return cells


FORMAT = Format("ARFF", recognise, read)
