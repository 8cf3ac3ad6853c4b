"""A sweep's loss curves, its leaderboard, and the course of one fit."""

import pandas as pd

from seqexplore.analysis.measures import measure_named
from seqexplore.charts.toolkit.builders import Field, bars, lines
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.charts.toolkit.theme import learner_style
from seqexplore.engine.results import Results
from seqexplore.engine.trial import Trial, describe
from seqexplore.experiments.leaderboard import BASELINE, leaderboard
from seqexplore.experiments.sweeps import declaration, loss_curve, pass_history

_OBJECTIVES = {"objective": "Objective (primal)", "dual": "Dual: a lower bound", "mistakes": "Mistakes"}


def loss_field(results: Results, measure: str | None, column: str = "loss", **details: object) -> Field:
    title = measure_named(measure or results.spec.measure).title
    return Field(column, title, percent=True, **details)  # type: ignore[arg-type]


def parameter_field(learner: str, name: str, frame: pd.DataFrame) -> Field:
    declared = declaration(learner, name)
    positive = frame[name].dtype.kind in "iuf" and bool((frame[name] > 0).all())
    return Field(name, declared.title, log=declared.log and positive)


def loss_curve_chart(results: Results, learner: str, parameter: str, measure: str | None = None) -> Chart:
    """Training, validation and test loss against a parameter, with validation's choice ringed."""
    curve = loss_curve(results, learner, parameter, measure)
    across = parameter_field(learner, parameter, curve)
    figure = lines(curve, across, loss_field(results, measure), Field("part"), marked="chosen")
    return Chart(
        f"{learner_style(learner).title}: loss against {across.title}", curve, figure.properties(height=230)
    )


def leaderboard_chart(results: Results, measure: str | None = None) -> Chart:
    """Each learner's test loss at the largest training size, with SLE and the baseline."""
    board = leaderboard(results, measure)
    board = board[board["size"] == board["size"].max()]
    caption = f"Shorter is better.{hmm_caveat(results)}"
    is_baseline = board["learner"] == BASELINE
    baseline = board.loc[is_baseline, "test_loss"].max()
    if baseline > 2 * board.loc[~is_baseline, "test_loss"].max():  # its bar would dwarf the others
        board = board[~is_baseline]
        caption += f" Always answering with the most frequent label loses {baseline:.1%}."
    shown = board[["learner", "setting", "validation_loss", "test_loss"]]
    loss = loss_field(results, measure, "test_loss")
    title = f"{loss.title} on the test data: {results.spec.data.title}"
    return Chart(title, shown, bars(shown, loss, Field("learner")), caption)


def hmm_caveat(results: Results) -> str:
    on_text = results.samples[0].truth["test"].unseen is not None
    if "hmm" in results.spec.grids and on_text:
        return " The HMM sees only the item; the others also see its neighbours and, in text, its spelling."
    return ""


def loss_by_pass_chart(trial: Trial) -> Chart | None:
    """None for a learner that makes no passes."""
    history = pass_history(trial).rename(columns={"train_loss": "train", "validation_loss": "validation"})
    if len(history) < 2 or "train" not in history:
        return None
    curve = history.melt("pass", ["train", "validation"], "part", "loss").dropna()
    figure = lines(curve, Field("pass", "Pass"), Field("loss", "Average loss", percent=True), Field("part"))
    return Chart(f"{_named(trial)}: loss by pass", curve, figure)


def objective_chart(trial: Trial) -> Chart | None:
    """What the learner minimises, pass by pass; None where it records nothing of the kind."""
    history = pass_history(trial)
    figures = [name for name in _OBJECTIVES if name in history]
    if len(history) < 2 or not figures:
        return None
    curve = history.rename(columns=_OBJECTIVES).melt(
        "pass", [_OBJECTIVES[name] for name in figures], "figure"
    )
    value = (
        Field("value", "Objective")
        if "objective" in figures
        else Field("value", "Sequences wrong during the pass", percent=True)
    )
    caption = "The optimum lies between the two curves; training stops when they nearly meet."
    figure = lines(
        curve.dropna(), Field("pass", "Pass"), value, Field("figure") if len(figures) > 1 else None
    )
    return Chart(
        f"{_named(trial)}: {value.title.lower()}", curve, figure, caption if "dual" in figures else ""
    )


def _named(trial: Trial) -> str:
    return f"{learner_style(trial.learner).title} ({describe(trial.params)})".removesuffix(" ()")
