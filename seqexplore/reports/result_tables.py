"""Results as titled tables, worded for a reader."""

import pandas as pd

from seqexplore.analysis.measures import DEFAULT_MEASURE, MEASURES, SPAN_F1
from seqexplore.analysis.selection import BAGGED_SELECTION
from seqexplore.analysis.spans import OUTCOMES, column_of
from seqexplore.charts.comparison import title_of
from seqexplore.charts.entities import SCORES_EXPLAINED
from seqexplore.charts.sweeps import measure_of
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results
from seqexplore.experiments.comparing import comparison
from seqexplore.experiments.comparing.leaderboard import SLE, leaderboard
from seqexplore.reports.tables import Table


@reused
def leaderboard_table(results: Results, measure: str | None = None) -> Table:
    scale = measure_of(results, measure)
    board = scale.shown_table(leaderboard(results, measure))
    names = {"learner": "Learner", "setting": "Chosen setting" if results.complete else "Best setting so far"}
    names |= {"size": "Training size"} if board["size"].nunique() > 1 else {}
    losses = {"validation_loss": "Validation", "test_loss": "Test"}
    losses |= {"test_sd": "Test: SD over folds"} if board["folds"].max() > 1 else {}
    # Entities are scored whatever chose the models. Their F1 is not repeated where it is the measure.
    spans = {"span_precision": "Test precision", "span_recall": "Test recall"}
    spans |= {} if scale.name == SPAN_F1 else {"span_f1": "Test span F1"}
    losses |= {name: title for name, title in spans.items() if name in board}
    names |= {**losses, "seconds": "CPU seconds"}
    shown = board.assign(learner=board["learner"].map(title_of)).round({"seconds": 2})
    notes = {
        "The setting is the one that did best in most folds.": board["folds"].max() > 1,
        "SLE, the Structured Learning Ensemble, combines the models that do best together on validation "
        f"data, which flatters its validation {scale.noun}.": SLE in set(board["learner"]),
        "Bagged selection does so on many bootstraps of that data, and is flattered too.": BAGGED_SELECTION
        in set(board["learner"]),
        "Outside predictions were not trained here, so they have no time, and no validation figure unless "
        "they cover that data.": bool(results.outside),
    }
    return Table(
        f"Leaderboard: {scale.title[0].lower()}{scale.title[1:]}",
        shown[list(names)].rename(columns=names),
        list(losses.values()),
        " ".join(note for note, applies in notes.items() if applies),
        results.provisional,
    )


@reused
def ranking_table(
    results: Results, size: int | None = None, measure: str | None = None, narrow: bool = False
) -> Table:
    """The numbers of the ranking chart, the best first: with intervals, or with the spread of the folds.

    A `narrow` one has only the test figures, under short headings, to fit a paper's column.
    """
    scale, size = measure_of(results, measure), comparison.checked_size(results, size)
    board = leaderboard(results, measure).query("size == @size")
    names = {"learner": "Learner", "setting": "Setting", "validation_loss": f"Validation {scale.noun}"}
    names = ({"learner": "Learner"} if narrow else names) | {"test_loss": f"Test {scale.noun}"}
    if board["folds"].max() > 1:
        names.pop("setting", None)
        names |= {"test_sd": "SD" if narrow else "Standard deviation", "folds": "Folds"}
        title, caption = f"{scale.title}: means over the folds", uneven_folds(board)
    else:
        board = board.merge(comparison.loss_intervals(results, measure)[["learner", "size", "low", "high"]])
        names |= {"low": "From", "high": "To"} if narrow else {"low": "Interval from", "high": "Interval to"}
        title, caption = f"{scale.title} on the test data", intervals_explained(board)
    shown = scale.shown_table(board).assign(learner=board["learner"].map(title_of))[list(names)]
    percent = [heading for name, heading in names.items() if name not in ("learner", "setting", "folds")]
    return Table(title, shown.rename(columns=names).reset_index(drop=True), percent, caption)


def intervals_explained(rows: pd.DataFrame) -> str:
    return "The intervals are at 95%." + " A missing one has too little test data." * rows["low"].hasnans


def uneven_folds(board: pd.DataFrame) -> str:
    """A caution where rows of a leaderboard are means over different folds; else empty."""
    most = board["folds"].max()
    short = board[board["folds"] < most]
    rows = ", ".join(f"{title_of(row.learner)} has {row.folds}" for row in short.itertuples())
    return f"The means do not compare, since not all cover the {most} folds: {rows}." if rows else ""


@reused
def size_table(results: Results, measure: str | None = None) -> Table:
    """The paper's Table 1."""
    wide = leaderboard(results, measure).pivot(index="learner", columns="size", values="test_loss")
    scale = measure_of(results, measure)
    wide = scale.shown(wide.sort_values(wide.columns[-1])).rename(index=title_of, columns="{:,}".format)
    title = f"{scale.title} by number of training sequences"
    return Table(title, wide.rename_axis(index="Learner", columns=None).reset_index(), tuple(wide.columns))


@reused
def measures_table(results: Results, size: int, measure: str | None = None) -> Table:
    scores = comparison.all_measures(results, size, measure).sort_values(measure or results.spec.measure)
    titles = {name: MEASURES[name].title for name in scores.columns[1:]}
    scores = scores.assign(**{name: MEASURES[name].shown(scores[name]) for name in titles})
    shown = scores.assign(learner=scores["learner"].map(title_of)).rename(
        columns={"learner": "Learner", **titles}
    )
    caption = " ".join(f"{MEASURES[name].title}: {MEASURES[name].help}" for name in titles)
    caption = f"A higher F1 is better; for the others, lower is. {caption}"
    return Table("Every measure on the test data", shown, tuple(titles.values()), caption)


@reused
def entity_table(scores: pd.DataFrame, title: str) -> Table:
    """Rows of `entity_scores`, without the column of learners or of groups if it has a single value."""
    names = {name: name.capitalize() for name in ("learner", "group") if scores[name].nunique() > 1}
    names |= {"precision": "Precision", "recall": "Recall", "f1": "F1"}
    names |= {"entities": "True entities", "predicted": "Predicted"}
    names |= {column_of(outcome): outcome.capitalize() for outcome in OUTCOMES}
    shown = scores.assign(learner=scores["learner"].map(title_of))[list(names)].rename(columns=names)
    return Table(title, shown.reset_index(drop=True), ("Precision", "Recall", "F1"), SCORES_EXPLAINED)


@reused
def decisions_table(means: pd.DataFrame, measure: str = DEFAULT_MEASURE) -> Table:
    """The rows of `ablation.decision_means`, laid out as the paper's Table 2 but with a column per size."""
    scale = MEASURES[measure]
    wide = scale.shown_table(means).pivot_table("test_loss", ["decision", "choice"], "size", sort=False)
    wide = wide.rename(columns="Trained on {:,}".format).rename_axis(
        index=["Decision", "Choice"], columns=None
    )
    title = f"Mean test {scale.noun} of the eight variants that make each choice"
    return Table(title, wide.reset_index(), tuple(wide.columns))
