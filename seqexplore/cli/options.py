"""Options that several commands share."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer

from seqexplore.core.errors import InputError

Out = Annotated[Path | None, typer.Option(help="A folder for the tables, figures and report.", metavar="DIR")]
Scheduler = Annotated[
    str | None, typer.Option(help="Run the trials on the Dask cluster at this address.", metavar="ADDRESS")
]
Threads = Annotated[int | None, typer.Option(min=1, help="Fits at once. By default, one for each core.")]


def assignment(text: str, flag: str, example: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"{flag} {text} has no '='. Write it like {flag} {example}.")
    return name.strip(), value


def reading_options(given: list[str] | None) -> dict[str, Any]:
    pairs = (assignment(text, "--option", "label=XPOS") for text in given or [])
    return {name: _typed(value) for name, value in pairs}


def _typed(text: str) -> Any:
    """As TOML would read it, or else the text itself."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text
