"""`seqexplore app`: the app, from any folder."""

import os
import runpy
import socket
import sys
from pathlib import Path
from typing import Annotated

import typer

from seqexplore.cli.options import Scheduler
from seqexplore.core.addresses import is_loopback
from seqexplore.core.disk.folders import app_folder
from seqexplore.core.errors import InputError

Lessons = Annotated[Path | None, typer.Option(help="A folder of your own lesson files.", metavar="FOLDER")]


def app(
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any other lets others in.", metavar="ADDRESS")
    ] = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default, 8501 or the next free.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open a browser window.")] = True,
    scheduler: Scheduler = None,
    lessons: Lessons = None,
) -> None:
    """Start the app in a browser, or serve it to a class."""
    _check_address(host, port)
    flags = [f"--server.address={host}", *([f"--server.port={port}"] if port else [])]
    if not browser:
        flags.append("--server.headless=true")
    if not is_loopback(host):
        typer.echo("Anyone who can reach this address can use the app: there is no password or encryption.")
    if scheduler:
        from seqexplore.engine.runner import shared_queue

        shared_queue(scheduler)  # a wrong address fails now, not on a page
        os.environ["SEQEXPLORE_SCHEDULER"] = scheduler
    if lessons is not None:
        _offer_lessons(lessons)
    sys.argv = ["streamlit", "run", str(app_folder() / "app.py"), *flags]
    runpy.run_module("streamlit", run_name="__main__")  # as `python -m streamlit` does


def _offer_lessons(folder: Path) -> None:
    from seqexplore.teaching.lessons.catalogue import FOLDER_VARIABLE, own_lessons

    folder = folder.expanduser().resolve()
    course = own_lessons(folder)
    for name, lesson in course.lessons.items():
        typer.echo(f"/lessons?lesson={name}: {lesson.question}")
    for problem in course.problems.values():
        typer.echo(f"Left out until it is mended: {problem}", err=True)
    os.environ[FOLDER_VARIABLE] = str(folder)


def _check_address(host: str, port: int | None) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port or 0), family=family).close()
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}{f':{port}' if port else ''} ({error.strerror}). "
            "Give one of this machine's addresses with --host, and a free --port."
        ) from error
