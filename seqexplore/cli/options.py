"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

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
