"""`seqexplore compare` and `seqexplore run`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from seqexplore.cli.options import Out, Scheduler, Threads, assignment, reading_options
from seqexplore.core.disk.files import make_folder
from seqexplore.core.errors import InputError, StoreError

if TYPE_CHECKING:
    from seqexplore.engine.results import Results
    from seqexplore.engine.spec import Spec
    from seqexplore.engine.submission import Submission

_SPLITS = "Splits"


def _split(text: str, **details: Any) -> Any:
    return typer.Option(help=text, rich_help_panel=_SPLITS, **details)


def compare(
    data: Annotated[
        str, typer.Argument(metavar="DATASET_OR_FILE", help="Such as digits, ocr, pos, or a path.")
    ],
    out: Out = None,
    learner: Annotated[
        list[str] | None, typer.Option(help="Only this one, such as crf; repeat for several.")
    ] = None,
    grid: Annotated[list[str] | None, typer.Option(help="Values to try, as crf.sigma=0.5,1,2.")] = None,
    option: Annotated[
        list[str] | None, typer.Option(help="How to read the file or generate the data, as label=XPOS.")
    ] = None,
    measure: Annotated[
        str, typer.Option(help="What settings are chosen by. For entities, give span_f1_loss.")
    ] = "average_loss",
    protocol: Annotated[
        str,
        _split(
            "standard, holdout, k-fold, one-fold-trains, cross-validation, known-and-new or "
            "leave-one-group-out."
        ),
    ] = "standard",
    size: Annotated[list[int] | None, _split("Training sequences; repeat for a learning curve.")] = None,
    fold: Annotated[int, _split("The first fold or random draw.")] = 0,
    repeats: Annotated[int, _split("How many folds or draws, under standard and holdout.")] = 1,
    k: Annotated[int, _split("The number of folds, under the other protocols.")] = 5,
    seed: Annotated[int, _split("Fixes the splits.")] = 0,
    threads: Threads = None,
    scheduler: Scheduler = None,
    write_splits: Annotated[
        bool, _split("Also write each split's sequences to --out, to run your own model on.")
    ] = False,
    predictions: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE",
            help="Another model's predictions, as TEST or TEST,VALIDATION; repeat for several.",
        ),
    ] = None,
    bagged_selection: Annotated[
        bool, typer.Option(help="Rank this second ensemble beside SLE.", rich_help_panel="Ensembles")
    ] = False,
) -> None:
    """Sweep the learners' default grids, build SLE over them, and print the leaderboard."""
    from seqexplore.engine.grids import parse_values
    from seqexplore.engine.shortcuts import sweep_spec
    from seqexplore.engine.source import Source
    from seqexplore.engine.storage.record import with_submissions
    from seqexplore.learners.registry import family

    source = replace(Source.of(data), options=reading_options(option)).with_paths(Path.resolve)
    splits = {"method": protocol, "train_sizes": size or (), "fold": fold, "repeats": repeats, "k": k}
    spec = sweep_spec(source, learner or None, measure, seed=seed, **splits)
    typed: dict[tuple[str, str], list[Any]] = {}
    for text in grid or []:
        target, values = assignment(text, "--grid", "crf.sigma=0.5,1,2")
        name, dot, parameter = target.partition(".")
        if not dot:
            raise InputError(f"--grid {text} must name a learner and a parameter, as crf.sigma=0.5,1,2 does.")
        typed.setdefault((name, parameter), []).extend(parse_values(family(name), parameter, values))
        spec.grids.setdefault(name, {})[parameter] = typed[name, parameter]
    if write_splits and out is None:
        raise InputError("--write-splits needs a folder to write to. Give one with --out.")
    outside = _submissions(spec, predictions or [])

    def with_additions(results: "Results") -> "Results":
        return replace(with_submissions(results, outside), bagged_selection=bagged_selection)

    _finish([(spec, out)], scheduler or threads, with_additions, write_splits)


def _submissions(spec: "Spec", given: list[str]) -> list["Submission"]:
    """Read before anything is trained, so that a file that does not line up costs no time."""
    from seqexplore.engine.plan import plan
    from seqexplore.engine.submission import name_for
    from seqexplore.experiments.comparing.outside import for_every_test

    empty = plan(spec).empty
    found: list[Submission] = []
    for text in given:
        test, _, validation = (text, "", "") if Path(text).exists() else text.partition(",")
        name = name_for(test, list(spec.grids))
        if name in {each.name for each in found}:
            raise InputError(f"Two files of predictions would both be called {name}. Rename one.")
        own = for_every_test(empty, name, test, validation or None)
        for note in dict.fromkeys(note for each in own for note in each.notes):
            typer.echo(f"Note on {name}: {note}", err=True)
        found += own
    return found


def run(
    specs: Annotated[list[Path], typer.Argument(metavar="SPEC.toml...", help="As the app downloads them.")],
    out: Out = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Run experiments from their specs. Without --out, this only fills the store, as before a class."""
    from seqexplore.engine.spec import Spec
    from seqexplore.engine.storage.store import default_store

    if out and len({path.stem for path in specs}) < len(specs):
        raise InputError("Two specs have the same name, and each needs a folder of its own. Rename one.")
    folders = [out / path.stem if out and len(specs) > 1 else out for path in specs]
    _finish(list(zip(map(Spec.load, specs), folders, strict=True)), scheduler or threads)
    if out is None and default_store().problem:
        raise StoreError("The store could not be filled. Mend it as the warning says, and run this again.")


def _describe_file(spec: "Spec") -> None:
    """Say before the wait how a file was read, and what in it would spoil the comparison."""
    from seqexplore.data.reading.preview import counts_of
    from seqexplore.data.warnings import warnings_about

    if spec.data.file is not None:
        corpus = spec.data.load()
        typer.echo(
            f"{spec.data.title}: {counts_of(corpus)}. `seqexplore inspect` shows how it is read.", err=True
        )
        for warning in warnings_about(corpus):
            typer.echo(f"Warning: {warning}", err=True)


def _finish(
    experiments: list[tuple["Spec", Path | None]],
    executor: str | int | None,
    amended: Callable[["Results"], "Results"] = lambda results: results,
    with_splits: bool = False,
) -> None:
    from seqexplore.engine import runner
    from seqexplore.engine.fitting import silence_convergence_warnings
    from seqexplore.engine.plan import plan
    from seqexplore.reports.outputs import (
        RANKING_FILES,
        remarks,
        summary,
        write_best_model,
        write_outputs,
        write_splits,
    )
    from seqexplore.reports.report import counting_pictures
    from seqexplore.reports.tables import console_text

    for spec, out in experiments:
        plan(spec)
        make_folder(out)
    silence_convergence_warnings()
    complete = True
    for spec, out in experiments:
        _describe_file(spec)
        results = amended(runner.run(spec, executor))
        complete &= results.complete
        if not results.trials:
            continue
        typer.echo(console_text(summary(results)))
        for remark in remarks(results):
            typer.echo(remark)
        if out is not None:
            with counting_pictures() as pictures:
                write_outputs(results, out)
            typer.echo(pictures.sentence(["summary.csv", "trials.csv"], out))
            if ranking := [name for name in RANKING_FILES if (out / name).exists()]:
                typer.echo(f"Wrote the ranking with its intervals and tests: {', '.join(ranking)}")
            if with_splits:
                write_splits(results, out)
                typer.echo(f"Wrote the training, validation and test sequences to {out / 'splits'}")
            if said := write_best_model(results, out):
                typer.echo(said)
    if not complete:
        raise typer.Exit(3)
