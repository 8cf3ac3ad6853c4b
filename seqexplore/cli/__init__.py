"""The command line. Commands import what they need when they run, so that --help is quick."""

import os
import sys
import warnings
from collections.abc import Callable
from typing import Annotated

import typer

import seqexplore
from seqexplore.cli.app import app
from seqexplore.cli.experiments import compare, run
from seqexplore.cli.inspect import inspect
from seqexplore.cli.label import label
from seqexplore.cli.publish import publish
from seqexplore.cli.reproduce import reproduce
from seqexplore.cli.score import score
from seqexplore.core.console import print_any_character
from seqexplore.core.errors import InputError

_EXAMPLES: dict[Callable[..., None], list[str]] = {
    app: ["app", "app --lessons my-lessons", "app --host 192.168.1.20 --port 8080"],
    inspect: ["inspect tagged.csv", "inspect train.conllu --label XPOS"],
    compare: [
        "compare digits --out results",
        "compare pos --size 500 --size 2000 --learner crf --learner hmm --out results",
        "compare tagged.csv --option label=Tag --grid crf.sigma=0.5,1,2 --out results",
    ],
    run: ["run sweep.toml --out results", "run lesson-1.toml lesson-2.toml"],
    label: [
        "label results/best.seqmodel new.csv --out labelled.csv",
        "label tagger.seqmodel sentences.txt --out tagged.conll",
    ],
    score: ["score test.conll mine.conll theirs.conll", "score wnut submission.txt --out scores"],
    publish: [
        "publish --out site",
        "publish structure label-bias --out site",
        "publish --lessons my-lessons --no-built-in --out site",
    ],
    reproduce: ["reproduce ocr --out results", "reproduce ocr --kernel rbf --out results"],
}
_EXIT_CODES = "Exit codes: 0 done, 1 bad input, 2 bad usage, 3 some trials failed, 130 interrupted."


def _epilog(examples: list[str]) -> str:
    return "\n\n".join(["Examples:", *(f"seqexplore {example}" for example in examples)])


def _version(wanted: bool) -> None:
    if wanted:
        typer.echo(seqexplore.__version__)
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Teach and compare sequence labellers."""


def commands() -> typer.Typer:
    cli = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    cli.callback(epilog=f"{_epilog([each[0] for each in _EXAMPLES.values()])}\n\n{_EXIT_CODES}")(_root)
    for command, examples in _EXAMPLES.items():
        cli.command(epilog=_epilog(examples))(command)
    return cli


def main() -> None:
    print_any_character()
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        commands()(prog_name="seqexplore")
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
    except SystemExit as stop:
        if stop.code != 130:
            raise
        typer.echo("\nInterrupted. Finished trials are kept: run the same command to go on.", err=True)
        sys.stdout.flush()
        os._exit(130)  # rather than wait for a thread that is compiling
