"""What a user may say about a file. Whatever is left as None is detected."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from seqexplore.core.errors import InputError

ColumnName = str | int  # a name, or a place counted from 1

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}

_LISTS = ("sequence", "features", "numeric", "nominal")
_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    **dict.fromkeys(("format", "encoding", "separator", "decimal"), ((str,), "text")),
    **dict.fromkeys(("quoted", "header"), ((bool,), "true or false")),
    **dict.fromkeys(("skip", "cut"), ((int,), "a whole number")),
    **dict.fromkeys(("sheet", "label", "token", "split", "group"), ((str, int), "a name or a number")),
    **dict.fromkeys(_LISTS, ((str, int), "a list of column names or numbers")),
}


@dataclass(frozen=True)
class ReadOptions:
    """An empty name or list means "none": `token=""` reads a table as having no tokens."""

    format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    quoted: bool | None = None
    decimal: str | None = None
    header: bool | None = None
    skip: int | None = None
    sheet: ColumnName | None = None
    label: ColumnName | None = None
    token: ColumnName | None = None
    sequence: tuple[ColumnName, ...] | None = None
    split: ColumnName | None = None
    features: tuple[ColumnName, ...] | None = None
    numeric: tuple[ColumnName, ...] | None = None
    nominal: tuple[ColumnName, ...] | None = None
    cut: int | None = None
    group: ColumnName | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "ReadOptions":
        known = [field.name for field in fields(cls)]
        for name in given.keys() - known:
            raise InputError(f"'{name}' is not an option for reading. The options are {', '.join(known)}.")
        if given.get("group") is False:
            given = {**given, "group": ""}
        values = {name: _checked(name, value) for name, value in given.items() if value is not None}
        if "separator" in values:
            values["separator"] = {**SEPARATORS, "\\t": "\t"}.get(values["separator"], values["separator"])
        return cls(**values)

    def __post_init__(self) -> None:
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError(
                f"The separator {self.separator!r} cannot be used. "
                f"Give one character, or one of {', '.join(SEPARATORS)}."
            )
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark {self.decimal!r} cannot be used. Give '.' or ','.")
        if self.skip is not None and self.skip < 0:
            raise InputError(f"skip is {self.skip}. Give the number of lines to skip, 0 or more.")
        if self.cut is not None and self.cut < 1:
            raise InputError(f"cut is {self.cut}. Give the length of a piece, 1 or more.")

    @property
    def unlabelled(self) -> bool:
        return self.label == ""


def _checked(name: str, value: Any) -> Any:
    types, expected = _TYPES[name]
    members = value if name in _LISTS and isinstance(value, list | tuple) else [value]
    if any(not isinstance(each, types) or isinstance(each, bool) != (bool in types) for each in members):
        raise InputError(f"The option {name} is {value!r}. Give {expected}.")
    return tuple(member for member in members if member != "") if name in _LISTS else value
