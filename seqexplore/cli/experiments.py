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
    learner: Annotated[list[str] | None, typer.Option(help="Only these; repeat for several.")] = None,
    grid: Annotated[list[str] | None, typer.Option(help="Values to try, as crf.sigma=0.5,1,2.")] = None,
    option: Annotated[
        list[str] | None, typer.Option(help="How to read the file or generate the data, as label=XPOS.")
    ] = None,
    measure: Annotated[str, typer.Option(help="What settings are chosen by.")] = "average_loss",
    protocol: Annotated[
        str, _split("standard, holdout, k-fold, one-fold-trains or cross-validation.")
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
            metavar="TEST[,VALIDATION]", help="Files of your own model's predictions; repeat for several."
        ),
    ] = None,
    bagged_selection: Annotated[bool, typer.Option(help="Rank this second ensemble beside SLE.")] = False,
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
    from seqexplore.engine.results import distinct_tests, submission
    from seqexplore.engine.submission import name_for

    empty = plan(spec).empty
    if given and len(distinct_tests(empty)) > 1:
        raise InputError(
            "--predictions is for one test set, and this protocol has several. "
            "Use one fold, or add each fold's with results.with_predictions() in Python."
        )
    found: dict[str, Submission] = {}
    for text in given:
        test, _, validation = (text, "", "") if Path(text).exists() else text.partition(",")
        name = name_for(test, list(spec.grids))
        if name in found:
            raise InputError(f"Two files of predictions would both be called {name}. Rename one.")
        found[name] = submission(empty, name, test, validation or None, 0, {})
        for note in found[name].notes:
            typer.echo(f"Note on {name}: {note}", err=True)
    return list(found.values())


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


def _finish(
    experiments: list[tuple["Spec", Path | None]],
    executor: str | int | None,
    amended: Callable[["Results"], "Results"] = lambda results: results,
    with_splits: bool = False,
) -> None:
    from seqexplore.engine import runner
    from seqexplore.engine.fitting import silence_convergence_warnings
    from seqexplore.engine.plan import plan
    from seqexplore.experiments.context.word_list import word_list_caveat
    from seqexplore.experiments.sweeps import cautions
    from seqexplore.reports.outputs import summary, write_best_model, write_outputs, write_splits
    from seqexplore.reports.report import counting_pictures
    from seqexplore.reports.sentences.verdicts import few_groups_advice

    for spec, out in experiments:
        plan(spec)
        make_folder(out)
    silence_convergence_warnings()
    complete = True
    for spec, out in experiments:
        results = amended(runner.run(spec, executor))
        complete &= results.complete
        if not results.trials:
            continue
        typer.echo(summary(results).export("md").decode())
        if caveat := word_list_caveat(results):
            typer.echo(f"Note:{caveat}")
        if not spec.replicates and (advice := few_groups_advice(results)):
            typer.echo(f"Note: {advice}")
        for caution in cautions(results):
            typer.echo(f"Note on {caution.learner}: {caution.message}")
        if out is not None:
            with counting_pictures() as pictures:
                write_outputs(results, out)
            typer.echo(pictures.sentence(["summary.csv", "trials.csv"], out))
            if with_splits:
                write_splits(results, out)
                typer.echo(f"Wrote the training, validation and test sequences to {out / 'splits'}")
            if said := write_best_model(results, out):
                typer.echo(said)
    if not complete:
        raise typer.Exit(3)
