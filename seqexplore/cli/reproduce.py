"""`seqexplore reproduce`."""

from pathlib import Path
from typing import Annotated

import typer

from seqexplore.cli.options import Out, Scheduler, Threads, make_folder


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
    from seqexplore.charts.papers import write_overview, write_reproduction
    from seqexplore.experiments.fitting import silence_convergence_warnings
    from seqexplore.experiments.papers.catalogue import reproductions
    from seqexplore.experiments.plan import plan
    from seqexplore.experiments.runner import run

    chosen = reproductions(name, kernel)
    folders: dict[str, Path] = {
        each.name: out / each.name if len(chosen) > 1 else out for each in chosen if out
    }
    make_folder(out)
    for each in chosen:
        for spec in each.specs.values():
            plan(spec)  # so that missing data stops the command now, and not an hour in
    silence_convergence_warnings()
    finished, reports = {}, []
    for each in chosen:
        typer.echo(f"\n{each.title} ({each.paper})")
        runs = finished[each] = {key: run(spec, scheduler or threads) for key, spec in each.specs.items()}
        for claim in each.claims:
            measured, verdict = claim.finding(runs) or ("some of its trials failed", "not run")
            typer.echo(
                f"[{verdict}] {claim.text}\n    Published: {claim.published}\n    Measured: {measured}"
            )
        if out is not None:
            reports.append(write_reproduction(each, runs, folders[each.name]))
    if out is not None:
        if len(chosen) > 1:
            write_overview(finished, reports, out)
        typer.echo(f"\nWrote claims.md, claims.csv, summary.csv, the figures and report.html to {out}")
    if not all(results.complete for runs in finished.values() for results in runs.values()):
        raise typer.Exit(3)
