"""`seqexplore reproduce`."""

from typing import Annotated

import typer

from seqexplore.cli.options import Out, Scheduler, Threads


def reproduce(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME",
            help="ocr, pos, nettalk, protein or bias-variance; all for those five; "
            "or beyond, for what the papers left open.",
        ),
    ],
    out: Out = None,
    kernel: Annotated[str, typer.Option(help="For ocr: linear, as in the paper, rbf or poly.")] = "linear",
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Run the papers' experiments at full size, and judge their claims. An interrupted run resumes."""
    from seqexplore.engine.fitting import silence_convergence_warnings
    from seqexplore.reports.report import counting_pictures
    from seqexplore.teaching.papers.reproduce import reproduced

    silence_convergence_warnings()
    finished = []  # for each reproduction, whether all its trials did
    with counting_pictures() as pictures:
        for each, runs in reproduced(name, out, kernel, scheduler or threads):
            typer.echo(f"\n{each.title} ({each.paper})")
            for row in each.table(runs).itertuples():
                measured = row.measured or "some of its trials failed"
                typer.echo(
                    f"[{row.verdict}] {row.claim}\n    Published: {row.published}\n    Measured: {measured}"
                )
            finished.append(all(results.complete for results in runs.values()))
    if out is not None:
        summary = ["summary.csv"] * (len(finished) > 1 or all(finished))
        typer.echo(f"\n{pictures.sentence(['claims.md', 'claims.csv', *summary], out)}")
    if not all(finished):
        raise typer.Exit(3)
