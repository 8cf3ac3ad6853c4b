"""`seqexplore label`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from seqexplore.cli.options import reading_options
from seqexplore.core.disk.files import write_file
from seqexplore.core.errors import InputError


def label(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="Such as the best.seqmodel of compare.")],
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The training data's columns, or a sentence on each line.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Ends in .csv, .tsv, .xlsx, .conll or .jsonl, or in .json for entities as spans. "
            "Without it, the result is printed.",
        ),
    ] = None,
    probabilities: Annotated[
        str, typer.Option(help="Where the model has them: none, that of the predicted label, or all.")
    ] = "predicted",
    option: Annotated[
        list[str] | None, typer.Option(help="How to read the file, where not as in training, as token=word.")
    ] = None,
    function: Annotated[
        str | None,
        typer.Option(
            metavar="FILE.py:NAME", help="Run this file, for a model that needs a feature function."
        ),
    ] = None,
    embeddings: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Where the model's vectors or encoder are, if moved.")
    ] = None,
) -> None:
    """Label a file with a saved model, reading it as the training data was read."""
    from seqexplore.data.writing import ending_of
    from seqexplore.experiments.labelling import labelled
    from seqexplore.features.blocks.function import function_in
    from seqexplore.learners.saving import load_model

    ending = out and ending_of(out)
    if out is not None and out.resolve() == file.resolve():
        raise InputError(f"--out {out} would replace the file that is being labelled. Give another name.")
    loaded = load_model(model, function=function_in(function) if function else None, embeddings=embeddings)
    found = labelled(loaded, file, None, probabilities, reading_options(option))
    ending = ending or found.own_ending.replace(".xlsx", ".csv")
    for note in found.notes(ending):
        typer.echo(f"Note: {note}", err=True)
    if out is None:
        sys.stdout.buffer.write(found.export(ending))
        return
    write_file(out, found.export(ending))
    typer.echo(f"Wrote {len(found.frame):,} labelled items to {out}")
