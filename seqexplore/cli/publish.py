"""`seqexplore publish`."""

from pathlib import Path
from typing import Annotated

import typer

from seqexplore.cli.app import Lessons
from seqexplore.cli.options import Scheduler, Threads


def publish(
    out: Annotated[
        Path, typer.Option(help="The folder for the site. Its other files are kept.", metavar="DIR")
    ],
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[LESSON]...", help="Only these lessons, in this order.")
    ] = None,
    lessons: Lessons = None,
    built_in: Annotated[bool, typer.Option(help="With no lesson named, include the built-in ones.")] = True,
    report: Annotated[
        list[str] | None,
        typer.Option(help="A pinned report's title, or a saved report's .html file; repeat for several."),
    ] = None,
    title: Annotated[
        str, typer.Option(help="The heading of the first page.")
    ] = "Lessons in sequence labelling",
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Run every setting of the lessons, and write them as a site that needs no server and no network."""
    from seqexplore.engine.fitting import silence_convergence_warnings
    from seqexplore.teaching.lessons.catalogue import chosen_lessons
    from seqexplore.teaching.site import publishing

    silence_convergence_warnings()
    chosen = chosen_lessons(names or [], lessons, built_in)
    first = publishing.publish(out, title, chosen, report or [], scheduler or threads, typer.echo)
    typer.echo(f"Wrote the site. Open {first}, or copy the folder to any web host.")
