"""Learners against each other: rankings, paired differences, training sizes and times."""

import altair as alt
import numpy as np
import pandas as pd

from seqexplore.analysis.estimates import ROUNDING
from seqexplore.analysis.scoring import Measure
from seqexplore.analysis.significance import p_text
from seqexplore.charts.sweeps import baseline_note, caveats, interval_note, loss_field, measure_of
from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.builders import Field, bars, lines, pickable, tooltips
from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results
from seqexplore.experiments.comparing import comparison
from seqexplore.experiments.comparing.leaderboard import BASELINE, SLE, by_fold, leaderboard
from seqexplore.experiments.uncertainty import awaited, tested_together

_VERDICTS = {
    "better": theme.Style("Row is better", "#9ccbf0"),
    "worse": theme.Style("Row is worse", "#f3b88c"),
    "unclear": theme.Style("Not distinguishable", "#e3e5e8"),
}
_NO_VERDICT = {"none": theme.Style("No verdict yet", "#f1f2f4")}


def title_of(learner: str) -> str:
    return theme.learner_style(learner).title


@reused
def ranking_chart(results: Results, size: int | None = None, measure: str | None = None) -> Chart:
    """Draw the learners in order of test loss, with its spread (Nguyen and Guo's Figure 4).

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    size : int, optional
        The training size; by default the largest.
    measure : str, optional
        The measure of loss, such as "item_error"; by default the experiment's own.

    Returns
    -------
    Chart
        Its `data` has `learner`, `size`, `setting`, `validation_loss`, `test_loss`, `folds`, `low` and
        `high`. With several folds it has a row for each fold, with `sample`, `fold`, `seconds` and
        `converged` in place of the last three.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> sx.plot.ranking(results)
    <Chart: Average loss on the test data: Sample: letters to sounds>
    """
    size = comparison.checked_size(results, size)
    board, folds = (
        each[each["size"] == size] for each in (leaderboard(results, measure), by_fold(results, measure))
    )
    baseline = board.loc[board["learner"] == BASELINE, "test_loss"].item()
    board, folds = _spread(results, board, measure), folds[folds["learner"] != BASELINE]
    loss = loss_field(results, measure, "test_loss", interval=("low", "high"))
    scale, several = measure_of(results, measure), folds["fold"].nunique() > 1
    figure = bars(board, loss, Field("learner", domain=list(board["learner"])), dots=True)
    if several:
        ticks = alt.Chart(records(loss.shown(folds)))
        ticks = ticks.mark_tick(color=theme.MUTED, size=7, thickness=1.5, yOffset=11)
        ticks = ticks.encode(x="test_loss:Q", y="learner:O", tooltip=tooltips(folds, loss))
        figure = alt.layer(*figure.layer, ticks, data=figure.data)
    explained = (
        "Markers are means over the folds, lines one standard deviation, and the ticks below them the folds."
        if several
        else interval_note(board, results.truth(0), "each learner's own 95% intervals")
    )
    return Chart(
        f"{loss.title} on the test data: {results.spec.data.title}",
        scale.with_f1(folds if several else board),
        figure.properties(height={"step": 36}),
        f"{scale.better.capitalize()} is better. {explained}"
        f"{baseline_note(baseline, scale)}{caveats(results)}",
    )


@reused
def matrix_chart(results: Results, sample: int = 0, measure: str | None = None) -> Chart:
    """Draw the difference between every pair of learners, coloured where it is more than chance.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    sample : int, default 0
        Which split of the data, from 0: there is one for each training size and fold.
    measure : str, optional
        The measure of loss, such as "item_error"; by default the experiment's own.

    Returns
    -------
    Chart
        Its `data` has `first`, `second`, `difference`, `low`, `high`, `p_value`, `p_holm`,
        `distinguishable`, `p_t`, `p_mcnemar`, `confidence`, `units` and `unit`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> sx.plot.differences(results)
    <Chart: Paired differences in test loss: row minus column, in percentage points>
    """
    pairs = comparison.paired_differences(results, sample, measure)
    order = list(comparison.finished_answers(results, sample, measure))
    cells = comparison.both_orders(pairs)
    cells["verdict"] = np.where(cells["difference"] < 0, "better", "worse")
    cells["verdict"] = cells["verdict"].where(cells["distinguishable"], "unclear")
    verdicts, caption = _VERDICTS, _matrix_caption(pairs)
    if awaited(results, samples=tested_together(results, sample)):
        verdicts, caption = _NO_VERDICT, "Pairs are coloured once the trials are in."
        cells["verdict"] = "none"
    scale = measure_of(results, measure)
    cells = scale.shown_table(cells)
    shown = cells[["first", "second", "difference", "low", "high", "verdict"]].assign(
        p=cells["p_holm"].map(p_text), _text=cells["difference"].map(_signed_points)
    )
    styles = theme.styles("learner", order)
    row, column = (Field(name, domain=order, styles=styles) for name in ("first", "second"))
    difference = Field("difference", "Row minus column", percent=True, interval=("low", "high"))
    base = alt.Chart().encode(
        x=alt.X(**column.category(shown, labelAngle=-25)),
        y=alt.Y(**row.category(shown, grid=False)),
        tooltip=tooltips(shown, difference, Field("verdict", styles=verdicts), Field("p", "Corrected p")),
    )
    painted = base.mark_rect().encode(color=theme.colour("verdict", verdicts))
    text = base.mark_text(color="black").encode(text="_text:N")
    return Chart(
        f"Paired differences in test {scale.noun}: row minus column, in percentage points",
        scale.with_f1(pairs),
        alt.layer(
            *pickable(base, painted, ["first", "second"]), text, data=records(shown), height={"step": 30}
        ),
        caption,
    )


def _signed_points(difference: float) -> str:
    if np.isnan(difference):
        return ""
    return "tie" if abs(difference) < ROUNDING else f"{100 * difference:+.2f}".replace("-", "−")


def _matrix_caption(pairs: pd.DataFrame) -> str:
    units = f"whole {pairs['unit'].iloc[0]}s ({pairs['units'].max():,} count here)"
    if pairs["low"].isna().all():
        return f"The test counts {units}, and they are too few for it to tell any of these pairs apart."
    return (
        "A pair is coloured where chance would give so large a difference at most 5% of the time, after "
        f"allowing for the number of pairs: a sign-flip test on {units}, with Holm's correction. Grey means "
        "that the test cannot tell them apart, not that they are equal."
    )


def differences_figure(
    frame: pd.DataFrame, rows: Field, title: str, measure: Measure | None = None
) -> alt.LayerChart:
    """A dot at each `difference`, from `low` to `high`, against a rule at zero."""
    value = Field("difference", title, percent=True, zero=True, interval=("low", "high"), measure=measure)
    figure = bars(frame, value, rows, dots=True)
    zero = alt.Chart(records(pd.DataFrame({"difference": [0]}))).mark_rule(strokeDash=list(theme.DOTTED))
    return alt.layer(*figure.layer, zero.encode(x="difference:Q"), data=figure.data, height=figure.height)


@reused
def fold_differences_chart(
    results: Results, first: str, second: str, measure: str | None = None, size: int | None = None
) -> Chart:
    """Draw one learner's test loss minus another's, fold by fold.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    first, second : str
        Two learners' names in the results; either may be "sle" or "baseline".
    measure : str, optional
        The measure of loss, such as "item_error"; by default the experiment's own.
    size : int, optional
        The training size; by default the largest.

    Returns
    -------
    Chart
        Its `data` has `size`, `fold`, `difference`, `low` and `high`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm"], train_sizes=[50, 100], repeats=2, progress=False)
    >>> sx.plot.fold_differences(results, "hmm", "baseline")
    <Chart: HMM minus Most frequent label, fold by fold>
    """
    differences = comparison.fold_differences(results, first, second, measure, size)
    ours, theirs, scale = title_of(first), title_of(second), measure_of(results, measure)
    return Chart(
        f"{ours} minus {theirs}, fold by fold",
        scale.with_f1(differences),
        differences_figure(differences, Field("fold", "Fold"), f"Difference in test {scale.noun}", scale),
        f"{'Right' if scale.is_f1 else 'Left'} of zero, {ours} has the {scale.better} {scale.noun}. "
        f"{interval_note(differences, results.truth(0), '95% intervals for this pair alone, fold by fold,')} "
        "Folds share training data, so look for a difference that keeps its sign.",
    )


@reused
def size_chart(results: Results, measure: str | None = None) -> Chart:
    """Draw test loss against training size, tuned afresh at each (Nguyen and Guo's Figure 2).

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    measure : str, optional
        The measure of loss, such as "item_error"; by default the experiment's own.

    Returns
    -------
    Chart
        Its `data` has `learner`, `size`, `setting`, `validation_loss`, `test_loss`, `test_sd`, `folds`,
        `low` and `high`. With one fold there is no `test_sd`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm"], train_sizes=[50, 100], repeats=2, progress=False)
    >>> sx.plot.loss_by_size(results)
    <Chart: Average loss against training size>
    """
    board = _spread(results, leaderboard(results, measure), measure)
    loss = loss_field(results, measure, "test_loss", interval=("low", "high"))
    bands = "one standard deviation between folds" if board["folds"].max() > 1 else "95% intervals"
    explained = f" The bands are {bands}." if board["low"].notna().any() else ""
    return Chart(
        f"{loss.title} against training size",
        measure_of(results, measure).with_f1(board),
        lines(board, _sizes(board), loss, Field("learner")).properties(height=380),
        f"Test data. Settings and SLE's members are chosen again at each size.{explained}",
    )


@reused
def time_chart(results: Results, relative: bool = False) -> Chart:
    """Draw training time against training size (Nguyen and Guo's Figure 3).

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    relative : bool, default False
        Divide each learner's times by its time at the smallest size.

    Returns
    -------
    Chart
        Its `data` has `learner`, `size`, `seconds` and `increment`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm"], train_sizes=[50, 100], repeats=2, progress=False)
    >>> sx.plot.time_by_size(results)
    <Chart: Training time against size>
    """
    times = comparison.running_times(results)
    time = (
        Field("increment", "Time increment", log=True)
        if relative
        else Field("seconds", "CPU seconds", log=True)
    )
    caption = (
        "The time over that at the smallest size. A line that doubles when the size doubles is linear."
        if relative
        else "The mean over all settings and folds."
    )
    figure = lines(times[times[time.name] > 0], _sizes(times), time, Field("learner"))
    return Chart(f"{'Time increment' if relative else 'Training time'} against size", times, figure, caption)


@reused
def cost_chart(results: Results, size: int | None = None, measure: str | None = None) -> Chart:
    """Draw each learner's test loss against the time that its chosen model took to train.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    size : int, optional
        The training size; by default the largest.
    measure : str, optional
        The measure of loss, such as "item_error"; by default the experiment's own.

    Returns
    -------
    Chart
        Its `data` has `learner`, `setting`, `seconds` and `test_loss`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> sx.plot.loss_by_time(results)
    <Chart: Average loss against training time>
    """
    board = leaderboard(results, measure)
    board = board.loc[
        board["size"] == comparison.checked_size(results, size),
        ["learner", "setting", "seconds", "test_loss"],
    ]
    board = board[(board["learner"] != BASELINE) & (board["seconds"] > 0)]
    time, loss = Field("seconds", "CPU seconds", log=True), loss_field(results, measure, "test_loss")
    color, _, shape = theme.channels("learner", theme.styles("learner", board["learner"]), dashes=False)
    # SLE is sometimes a single model, so its star goes under that learner's marker.
    points = alt.Chart(records(loss.shown(board).sort_values("learner", key=lambda names: names != SLE)))
    points = points.mark_point(
        filled=True, opacity=1, size=alt.expr(f"datum.learner === '{SLE}' ? 340 : 130")
    )
    place = {"x": alt.X(**time.number(board)), "y": alt.Y(**loss.number(board))}
    scale = measure_of(results, measure)
    return Chart(
        f"{loss.title} against training time",
        scale.with_f1(board),
        points.encode(**place, color=color, shape=shape, tooltip=tooltips(board, time, loss)),
        f"{'Up' if scale.is_f1 else 'Down'} and left is better. "
        "Each time is that of the setting shown; SLE's is that of its members.",
    )


def _sizes(frame: pd.DataFrame) -> Field:
    return Field(
        "size",
        "Training sequences",
        log=True,
        domain=(frame["size"].min().item() / 1.1, frame["size"].max().item() * 1.1),
    )


def _spread(results: Results, board: pd.DataFrame, measure: str | None) -> pd.DataFrame:
    """A leaderboard's learners with `low` and `high`: the spread of the folds, or one fold's interval."""
    board = board[board["learner"] != BASELINE].drop(columns=["seconds", "converged"])
    if board["folds"].max() > 1:
        mean, deviation = board["test_loss"], board["test_sd"]
        return board.assign(low=(mean - deviation).clip(0, 1), high=(mean + deviation).clip(0, 1))
    ends = comparison.loss_intervals(results, measure)[["learner", "size", "low", "high"]]
    return board.drop(columns="test_sd").merge(ends)
