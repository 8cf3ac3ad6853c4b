"""Runs a reproduction to its end, and writes its claims, figures and report."""

import os
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from seqexplore.charts.toolkit.chart import Chart
from seqexplore.core.disk.files import file_stem, make_folder, write_file
from seqexplore.engine.provisional import mark
from seqexplore.engine.runner import run_each
from seqexplore.experiments.context.windows import best_windows
from seqexplore.reports.outputs import summary_file
from seqexplore.reports.report import Report, save_among_others
from seqexplore.reports.tables import Table
from seqexplore.teaching.papers.catalogue import reproductions
from seqexplore.teaching.papers.claims import HOW_VERDICTS_ARE_REACHED, Reproduction, Runs
from seqexplore.teaching.papers.exhibits import claims_table, exhibits


def reproduce(
    name: str,
    out: str | os.PathLike[str] | None = None,
    *,
    kernel: str = "linear",
    executor: Any = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Run the papers' experiments at full size, and return a row per claim with its verdict.

    This takes minutes, and downloads the data if it is missing. Finished trials are stored, so an
    interrupted run resumes.

    Parameters
    ----------
    name : str
        "ocr", "pos", "nettalk", "protein" or "bias-variance"; "all" for those five; or "beyond", for
        what the papers left open.
    out : str or path, optional
        A folder for the claims, the specs, each figure with its numbers, and a report.
    kernel : str
        For "ocr": "linear", as in the paper, "rbf" or "poly".
    executor : int or str, optional
        A number of threads, or a Dask scheduler's address. By default, a thread for each core.
    progress : bool
        Whether to show a progress bar.

    Returns
    -------
    DataFrame
        A row for each claim: `experiment`, `claim`, `source` (the place in the paper), `published`,
        `measured` and `verdict`. A verdict is "holds", "does not hold", "not distinguishable", or
        "not run" where a trial failed.

    Examples
    --------
    >>> claims = sx.reproduce("protein", out="results")  # doctest: +SKIP
    >>> claims[["claim", "verdict"]]  # doctest: +SKIP

    A mistaken request is refused before anything is trained:

    >>> try:
    ...     sx.reproduce("protein", kernel="rbf")
    ... except sx.InputError as error:
    ...     print(error)
    A kernel applies to ocr alone. Leave it out for protein.
    """
    return _claims(dict(reproduced(name, None if out is None else Path(out), kernel, executor, progress)))


def reproduced(
    name: str, out: Path | None, kernel: str, executor: Any, progress: bool = True
) -> Iterator[tuple[Reproduction, Runs]]:
    """Yield each of the named reproductions as it finishes. The next one trains meanwhile."""
    chosen = reproductions(name, kernel)
    make_folder(out)
    specs = [spec for each in chosen for spec in each.specs.values()]
    finished, reports = {}, []
    with closing(run_each(specs, executor, progress)) as coming:
        for each in chosen:
            runs = finished[each] = {key: next(coming) for key in each.specs}
            yield each, runs
            if out is not None:
                reports.append(write_reproduction(each, runs, out / each.name if len(chosen) > 1 else out))
    if out is not None and len(chosen) > 1:
        write_overview(finished, reports, out)


def claims_markdown(reproduction: Reproduction, runs: Runs) -> str:
    """A section with the claims, and where the experiment differs from the paper's."""
    notes = "".join(f"- {each}\n" for each in reproduction.differences)
    table = claims_table(reproduction, runs).to_markdown()
    return f"### {reproduction.title}\n\n{reproduction.paper}.\n\n{table}\n{notes}"


def write_reproduction(reproduction: Reproduction, runs: Runs, folder: Path) -> Report:
    """Write the claims, the summary, the specs, each figure and table with its numbers, and the report."""
    claims = claims_table(reproduction, runs)
    replace(claims, data=reproduction.table(runs)).save(folder / "claims.csv")
    write_file(folder / "claims.md", claims_markdown(reproduction, runs).encode())
    if all(results.complete for results in runs.values()):
        Table("Summary", _summary(reproduction, runs)).save(folder / "summary.csv")
    for name, spec in reproduction.specs.items():
        write_file(folder / "specs" / f"{name}.toml", spec.to_toml().encode())
    items = {label: draw() for label, draw in exhibits(reproduction, runs).items()}
    for label, item in items.items():
        for suffix in ("svg", "png", "csv") if isinstance(item, Chart) else ("md", "tex", "csv"):
            save_among_others(item, folder / "figures" / f"{file_stem(label)}.{suffix}")
    methods = [f"{reproduction.paper}.", HOW_VERDICTS_ARE_REACHED, *runs.values()]
    report = Report(reproduction.title, [claims, *items.values()], methods)  # type: ignore[arg-type]
    report.save(folder / "report.html")
    return report


def write_overview(finished: Mapping[Reproduction, Runs], reports: list[Report], folder: Path) -> None:
    """The claims and the reports of several reproductions together."""
    claims = _claims(finished)
    results = [each for runs in finished.values() for each in runs.values()]
    mark(Table("Claims", claims), *results).save(folder / "claims.csv")
    counts = pd.crosstab(
        claims["experiment"].to_numpy(), claims["verdict"].to_numpy(), rownames=["experiment"]
    )
    mark(Table("Summary", counts), *results).save(folder / "summary.csv")
    sections = [claims_markdown(each, runs) for each, runs in finished.items()]
    write_file(folder / "claims.md", "\n".join(sections).encode())
    items = [item for report in reports for item in report.items]
    methods = [paragraph for report in reports for paragraph in report.methods]
    Report("Both papers, reproduced", items, methods).save(folder / "report.html")


def _summary(reproduction: Reproduction, runs: Runs) -> pd.DataFrame:
    if reproduction.name in ("ocr", "pos"):
        return summary_file(runs["main"]).data
    if reproduction.name in ("nettalk", "protein"):
        parts, key = {unit: best_windows(runs["main"], unit) for unit in ("item", "sequence")}, "unit"
    else:
        parts, key = {name: summary_file(results).data for name, results in runs.items()}, "experiment"
    return pd.concat(parts, names=[key]).reset_index(key)


def _claims(finished: Mapping[Reproduction, Runs]) -> pd.DataFrame:
    tables = {each.name: each.table(runs) for each, runs in finished.items()}
    return pd.concat(tables, names=["experiment"]).reset_index("experiment").reset_index(drop=True)
