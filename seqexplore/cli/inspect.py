"""`seqexplore inspect`: how a file is read."""

from pathlib import Path
from typing import Annotated, Any

import typer

_LAYOUT, _COLUMNS = "How the file is laid out", "Roles of columns, by name or by place from 1"
_MOST_LABELS = 60


def _layout(text: str, *flags: str) -> Any:
    return typer.Option(*flags, help=text, rich_help_panel=_LAYOUT, show_default=False)


def _role(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel=_COLUMNS, show_default=False)


def inspect(
    file: Annotated[Path, typer.Argument(help="The data or its training part: a file, a folder or a zip.")],
    more: Annotated[
        list[Path] | None,
        typer.Argument(help="Further files, where each is a recording.", show_default=False),
    ] = None,
    validation: Annotated[Path | None, typer.Option(help="A file of validation data.")] = None,
    test: Annotated[Path | None, typer.Option(help="A file of test data.")] = None,
    brief: Annotated[bool, typer.Option("--brief", help="Print what was read, without the reasons.")] = False,
    sequences: Annotated[int, typer.Option(min=1, help="How many sequences to show.")] = 3,
    format: Annotated[
        str | None,
        _layout(
            "csv, xlsx, parquet, json, conll, conllu, webanno, word-tag, trees, fasta, arff, crfsuite, "
            "mallet or svm-hmm."
        ),
    ] = None,
    encoding: Annotated[str | None, _layout("Such as utf-8 or cp1252.")] = None,
    separator: Annotated[
        str | None, _layout("One character, or tab, comma, semicolon, bar or space.")
    ] = None,
    quoted: Annotated[bool | None, _layout("Whether quotes protect cells.", "--quoted/--no-quoted")] = None,
    decimal: Annotated[str | None, _layout("The decimal mark: . or ,")] = None,
    header: Annotated[
        bool | None, _layout("Whether a row names the columns.", "--header/--no-header")
    ] = None,
    skip: Annotated[int | None, _layout("Lines to skip at the top.")] = None,
    sheet: Annotated[str | None, _layout("The sheet of a workbook.")] = None,
    cut: Annotated[int | None, _layout("Cut sequences into pieces of at most this many items.")] = None,
    label: Annotated[str | None, _role("What is to be predicted.")] = None,
    token: Annotated[str | None, _role("The words or letters; '' for none.")] = None,
    sequence: Annotated[
        list[str] | None, _role("Identifies sequences; repeat for several, '' for none.")
    ] = None,
    split: Annotated[str | None, _role("Says train, validation or test.")] = None,
    features: Annotated[list[str] | None, _role("A further input; repeat for several, '' for none.")] = None,
    numeric: Annotated[list[str] | None, _role("An input to read as numbers; repeatable.")] = None,
    nominal: Annotated[list[str] | None, _role("An input to read as names; repeatable.")] = None,
    group: Annotated[
        str | None, _role("Such as the subject, whose sequences stay on one side of a split; '' for none.")
    ] = None,
) -> None:
    """Print how a file is read: its format, columns, counts, labels and first sequences."""
    given = dict(locals())
    # Here, so that --help does not wait for pandas.
    from seqexplore.data.overview import label_frequencies
    from seqexplore.data.reading.preview import counts_of, first_items
    from seqexplore.data.reading.reader import examine
    from seqexplore.data.warnings import warnings_about

    options = {name: given[name] for name in given.keys() - {"file", "more", "brief", "sequences"}}
    reading = examine([file, *more] if more else file, **options)
    corpus = reading.corpus
    _print([counts_of(corpus)])
    if not brief:
        decided = [[*row[:-1], f"({row[-1]})"] for row in reading.decisions.to_numpy().tolist()]
        _section(corpus.about.title, _aligned(decided))
        weighed = [
            [name, f"{points:+}", why] for name, points, why in reading.evidence.itertuples(index=False)
        ]
        _section("Which column is the label", _aligned(weighed))
        _section("Notes", reading.notes)
    counts = [[label, f"{items:,}"] for label, items, _ in label_frequencies(corpus).itertuples(index=False)]
    rest = [f"and {len(counts) - _MOST_LABELS:,} more"] if len(counts) > _MOST_LABELS else []
    _section("Labels", _aligned(counts[:_MOST_LABELS]) + rest)
    first = first_items(corpus, sequences).iloc[:, :16]
    rows = [list(first.columns), *([_cell(value) for value in row] for row in first.itertuples(index=False))]
    _section("First items", _aligned(rows))
    _section("Warnings", warnings_about(corpus))


def _cell(value: object) -> str:
    return ("(gap)" if value != value else f"{value:.10g}") if isinstance(value, float) else str(value)


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [min(max(map(len, column)), 40) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip(" ") for row in rows]


def _section(title: str, lines: list[str]) -> None:
    if lines:
        _print(["", title, *(f"  {line}" for line in lines)])


def _print(lines: list[str]) -> None:
    """A file's control characters are spelled out, so that they cannot drive the terminal."""
    for line in lines:
        typer.echo(
            "".join(repr(sign)[1:-1] if sign < " " or "\x7f" <= sign <= "\x9f" else sign for sign in line)
        )
