"""What `seqexplore score` prints and writes."""

from pathlib import Path

from seqexplore.analysis import significance
from seqexplore.analysis.measures import MEASURES
from seqexplore.core.disk.files import remove_file
from seqexplore.experiments.comparing.outside import Scored
from seqexplore.reports.tables import Table

_BESIDE = {
    "span_precision": "Span precision",
    "span_recall": "Span recall",
    "span_f1": "Span F1",
    "item_error": "Item error",
}
_ENDS = {"low": "Interval from", "high": "Interval to"}


def scores_table(found: Scored, measure: str) -> Table:
    scale = MEASURES[measure]
    board = scale.shown_table(found.leaderboard(measure))
    beside = {name: title for name, title in _BESIDE.items() if name in board and title != scale.title}
    figures = {"loss": scale.title, **_ENDS, **beside}
    units = "sequences" if found.truth.groups is None else "groups"
    return Table(
        "Leaderboard",
        board[["name", *figures]].rename(columns={"name": "Predictions", **figures}),
        list(figures.values()),
        f"{scale.title}: {scale.better} is better. The intervals are at 95%, over the {units}; "
        "a blank has too few of them.",
    )


def pairs_table(found: Scored, measure: str) -> Table:
    scale = MEASURES[measure]
    pairs = scale.shown_table(found.differences(measure))
    figures = {"difference": "Difference", **_ENDS}
    headings = {"first": "First", "second": "Second", **figures, "p_holm": "Corrected p"}
    shown = pairs.assign(p_holm=pairs["p_holm"].map(significance.p_text))[[*headings, "distinguishable"]]
    return Table(
        "Paired tests",
        shown.rename(columns=headings | {"distinguishable": "Distinguishable"}),
        list(figures.values()),
        f"The first's {scale.noun} minus the second's, by a sign-flip test with Holm's correction. "
        f"The intervals are at {100 * pairs['confidence'].iloc[0]:.4g}%.",
    )


def leaders_verdict(found: Scored, measure: str) -> str:
    return significance.verdict(found.differences(measure).iloc[0].to_dict(), measure=measure)


def write_scores(found: Scored, measure: str, folder: Path) -> list[str]:
    """Write every figure as a fraction, and give the files' names."""
    scale = MEASURES[measure]
    board = found.leaderboard(measure)
    own = scale.with_f1(board[["name", "loss", "low", "high"]])
    frames = {"scores.csv": own.join(board.iloc[:, 4:])}
    if len(found.predictions) > 1:
        frames["differences.csv"] = scale.with_f1(found.differences(measure))
    else:
        remove_file(folder / "differences.csv")  # an earlier run's would pass for this one's
    for name, frame in frames.items():
        Table(name, frame).save(folder / name)
    return list(frames)
