"""A reading that may fail, with enough of it kept for the user to put it right."""

import contextlib
from collections.abc import Mapping
from typing import Any, NamedTuple

from seqexplore.core.errors import InputError
from seqexplore.data.reading.columns.roles import Roles, assign_roles
from seqexplore.data.reading.file_sets import files_of
from seqexplore.data.reading.options import ReadOptions
from seqexplore.data.reading.reader import Reading, examine, tables_of
from seqexplore.data.warnings import warnings_about


class Attempt(NamedTuple):
    columns: dict[str, str]  # with some values of each; empty where the file could not be split into columns
    roles: Roles | None
    reading: Reading | None
    warnings: list[str]
    error: str | None


def attempt(source: Any, options: Mapping[str, Any]) -> Attempt:
    try:
        reading = examine(source, **options)
    except InputError as error:
        return Attempt(*columns_and_roles(source, options), None, [], str(error))
    return Attempt(reading.columns, reading.roles, reading, warnings_about(reading.corpus), None)


def columns_and_roles(source: Any, options: Mapping[str, Any]) -> tuple[dict[str, str], Roles | None]:
    """As much of the two as can be found."""
    columns: dict[str, str] = {}
    with contextlib.suppress(InputError):
        chosen = ReadOptions.of({name: options[name] for name in options.keys() - {"validation", "test"}})
        table = tables_of(files_of(source).members, chosen, most=1)[0]
        columns = table.examples()
        return columns, assign_roles(table, chosen)
    return columns, None
