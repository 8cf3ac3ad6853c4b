"""Errors for the slips in a lesson file. Each names the place and the remedy."""

import difflib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from seqexplore.core.errors import InputError

_KINDS: dict[type, str] = {str: "text in quotes", dict: "a table", list: "a list in square brackets"}


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put the place in front of any error of the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def require_among(given: Any, known: Collection[Any], what: str) -> None:
    if given in list(known):
        return
    names = [str(each) for each in known]
    near = difflib.get_close_matches(str(given), names, 1)
    guess = f"Did you mean {near[0]!r}? " if near else ""
    remedy = f"Use one of: {', '.join(names)}." if names else "There are none, so take it out."
    raise InputError(f"There is no {what} {given!r}. {guess}{remedy}")


def table(given: Any, known: Collection[str] | None = None) -> dict[str, Any]:
    """A TOML table that has no entries but the known ones."""
    if not isinstance(given, dict):
        raise InputError(f"This is {given!r}. Write it as a table, with lines such as name = value.")
    for name in given if known is not None else ():
        require_among(name, known or (), "entry")
    return given


def entry(entries: Mapping[str, Any], name: str, kind: type, default: Any = None) -> Any:
    """An entry of a table. One with no default must be there, and not be empty."""
    if default is None and not entries.get(name):
        raise InputError(f"{name} is missing or empty. Give it as {_KINDS[kind]}.")
    if not isinstance(value := entries.get(name, default), kind):
        raise InputError(f"{name} is {value!r}. Write it as {_KINDS[kind]}.")
    return value
