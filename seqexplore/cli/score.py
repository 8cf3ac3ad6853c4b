"""`seqexplore score`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from seqexplore.cli.options import reading_options
from seqexplore.core.disk.files import make_folder

if TYPE_CHECKING:
    from seqexplore.data.corpus import Corpus


def score(
    gold: Annotated[
        str, typer.Argument(metavar="GOLD", help="A file of true labels, or a dataset such as wnut.")
    ],
    predictions: Annotated[
        list[Path], typer.Argument(metavar="PREDICTIONS...", help="Files of predicted labels or spans.")
    ],
    measure: Annotated[
        str | None, typer.Option(help="What to rank by. By default span F1 for entities, else average_loss.")
    ] = None,
    option: Annotated[list[str] | None, typer.Option(help="How to read GOLD, as label=XPOS.")] = None,
    column: Annotated[
        str | None, typer.Option(help="The column of predictions, by name or place, if not detected.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder for scores.csv and differences.csv.")
    ] = None,
) -> None:
    """Rank anyone's predictions, with intervals and paired tests."""
    from seqexplore.analysis.measures import require_applicable, usual_measure
    from seqexplore.data.lining_up import Expected
    from seqexplore.experiments.comparing.outside import scored
    from seqexplore.reports import scores
    from seqexplore.reports.tables import console_text

    make_folder(out)
    options = reading_options(option)
    if Path(gold).resolve() in map(Path.resolve, predictions):
        options = _true_column(gold) | options
    corpus, title = _gold(gold, options)
    expected = Expected.of(corpus, title)
    distinct = len({path.name for path in predictions}) == len(set(predictions))
    files = {path.name if distinct else str(path): path for path in predictions}
    found = scored(expected, files, {"label": column}, corpus.X.groups)
    chosen = require_applicable(measure or usual_measure([found.truth]), found.truth, title).name
    for name, notes in found.notes.items():
        for note in notes:
            typer.echo(f"Note on {name}: {note}", err=True)
    typer.echo(f"Scored on {title}: {len(expected):,} {expected.noun}s, {expected.n_items:,} items.\n")
    typer.echo(console_text(scores.scores_table(found, chosen)))
    if len(files) > 1:
        typer.echo(console_text(scores.pairs_table(found, chosen)))
        typer.echo(scores.leaders_verdict(found, chosen))
    if out is not None:
        typer.echo(f"Wrote {' and '.join(scores.write_scores(found, chosen, out))} to {out}")


def _gold(gold: str, options: dict[str, Any]) -> tuple["Corpus", str]:
    """The sequences to score on, and what to call them. Of data with its own split, the test part."""
    from dataclasses import replace

    from seqexplore.data.reading.reader import examine
    from seqexplore.engine.source import Source

    source = replace(Source.of(gold), options=options)
    if source.dataset is None:
        reading = examine(gold, **options)
        corpus = reading.corpus
        for note in reading.notes:
            typer.echo(f"Note on {source.title}: {note}", err=True)
    else:
        corpus = source.load()
    if "test" in corpus.parts:
        return corpus.take(corpus.parts["test"]), f"the test part of {source.title}"
    return corpus, source.title


def _true_column(file: str) -> dict[str, Any]:
    """A file with both and no header has the true labels before the predicted ones, as conlleval takes it."""
    from seqexplore.data.reading.formats.registry import read_table
    from seqexplore.data.reading.options import ReadOptions

    table = read_table(file, ReadOptions())
    return {"label": -2} if not table.named and len(table.names) > 2 else {}
