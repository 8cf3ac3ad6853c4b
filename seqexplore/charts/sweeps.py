"""A sweep's loss curves, its leaderboard, and the course of one fit."""

import math
from collections import Counter

import pandas as pd

from seqexplore.analysis.measures import measure_named
from seqexplore.analysis.scoring import Measure
from seqexplore.analysis.truth import Truth
from seqexplore.charts.toolkit.builders import Field, bars, lines
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.charts.toolkit.theme import learner_style
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results
from seqexplore.engine.storage.trial import Trial, describe, format_value
from seqexplore.experiments.comparing.leaderboard import BASELINE, leaderboard
from seqexplore.experiments.context.word_list import word_list_caveat
from seqexplore.experiments.declared import declaration
from seqexplore.experiments.sweeps import loss_curve, loss_range, pass_history, surviving_weights
from seqexplore.learners.registry import FAMILIES

_OBJECTIVES = {"objective": "Objective (primal)", "dual": "Dual: a lower bound", "mistakes": "Mistakes"}


def measure_of(results: Results, measure: str | None) -> Measure:
    return measure_named(measure or results.spec.measure)


def loss_field(results: Results, measure: str | None, column: str = "loss", **details: object) -> Field:
    chosen = measure_of(results, measure)
    return Field(column, chosen.title, percent=True, measure=chosen, **details)  # type: ignore[arg-type]


def parameter_field(learner: str, name: str, frame: pd.DataFrame) -> Field:
    declared = declaration(learner, name)
    positive = frame[name].dtype.kind in "iuf" and bool((frame[name] > 0).all())
    return Field(name, declared.title, log=declared.log and positive)


@reused
def loss_curve_chart(
    results: Results, learner: str, parameter: str, measure: str | None = None, shared_scale: bool = False
) -> Chart:
    """Draw training, validation and test loss against a parameter (Nguyen and Guo's Figure 1).

    At each value, the other parameters are those that validation prefers there. A ring marks its choice,
    once the learner's trials are in.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    learner : str
        A learner's name in the results, such as "hmm".
    parameter : str
        A parameter of that learner's grid.
    measure : str, optional
        The measure of loss, such as "item_error"; by default the experiment's own.
    shared_scale : bool, default False
        Whether the loss axis spans every curve of the sweep, so that charts compare side by side.

    Returns
    -------
    Chart
        Its `data` has `part`, `loss`, `chosen`, and a column named after the parameter.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> sx.plot.loss_curve(results, "hmm", "alpha")
    <Chart: HMM: loss against alpha>
    """
    curve = loss_curve(results, learner, parameter, measure)
    across = parameter_field(learner, parameter, curve)
    scale, ends = measure_of(results, measure), loss_range(results, measure) if shared_scale else None
    low, high = sorted(100 * scale.shown(each) for each in ends) if ends else (0, 0)
    domain = (math.floor(low) / 100, math.ceil(high) / 100) if high > low else None
    loss = loss_field(results, measure, domain=domain)
    figure = lines(_spaced(curve, parameter), across, loss, Field("part"), marked="chosen")
    title = f"{learner_style(learner).title}: {scale.noun} against {across.title}"
    return Chart(title, scale.with_f1(curve), figure.properties(height=230))


@reused
def survivors_chart(results: Results, learner: str, measure: str | None = None) -> Chart:
    """Draw how many weights are not zero at each value of the penalty `l1`.

    At each value, the other parameters are those that validation prefers there.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    learner : str
        A learner whose grid has `l1`, such as "crf".
    measure : str, optional
        The measure that chooses the other parameters; by default the experiment's own.

    Returns
    -------
    Chart
        Its `data` has `l1`, the `train`, `validation` and `test` losses, `nonzero_weights`, their
        `nonzero_share` of all the weights, and `chosen`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", {"crf": {"sigma": [1], "l1": [1, 10]}}, progress=False)
    >>> sx.plot.surviving_weights(results, "crf")
    <Chart: CRF: weights that survive the L1 penalty>
    """
    rows, scale = surviving_weights(results, learner, measure), measure_of(results, measure)
    counted = rows.dropna(subset="nonzero_weights").sort_values("l1")
    penalty = Field("l1", declaration(learner, "l1").title)
    weights = Field("nonzero_weights", "Weights that are not zero", format=",.0f")
    shares = [f"{100 * row.nonzero_share:.3g}% at {row.l1:g}" for row in counted.itertuples()]
    notes = {
        f"As a share of all the weights: {', '.join(shares)}.": bool(shares),
        "At 0 the penalty is off and drives no weight to zero, so that fit has no bar.": len(counted)
        < len(rows),
    }
    return Chart(
        f"{learner_style(learner).title}: weights that survive the L1 penalty",
        scale.with_f1(rows),
        bars(counted[["l1", "nonzero_weights"]], weights, penalty).properties(height={"step": 36}),
        " ".join(note for note, applies in notes.items() if applies),
    )


@reused
def leaderboard_chart(results: Results, measure: str | None = None) -> Chart:
    """Draw each learner's test loss at the largest training size, with SLE and the baseline.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    measure : str, optional
        The measure of loss, such as "item_error"; by default the experiment's own.

    Returns
    -------
    Chart
        Its `data` has `learner`, `setting`, `validation_loss` and `test_loss`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> sx.plot.leaderboard(results)
    <Chart: Average loss on the test data: Sample: letters to sounds>
    """
    board = leaderboard(results, measure)
    board = board[board["size"] == board["size"].max()]
    scale = measure_of(results, measure)
    caption = f"{'Longer' if scale.is_f1 else 'Shorter'} is better.{caveats(results)}"
    is_baseline = board["learner"] == BASELINE
    baseline = board.loc[is_baseline, "test_loss"].max()
    # Its bar would dwarf the others, or, as an F1, be too short to see.
    if scale.is_f1 or baseline > 2 * board.loc[~is_baseline, "test_loss"].max():
        board = board[~is_baseline]
        caption += baseline_note(baseline, scale)
    shown = board[["learner", "setting", "validation_loss", "test_loss"]]
    loss = loss_field(results, measure, "test_loss")
    title = f"{loss.title} on the test data: {results.spec.data.title}"
    return Chart(title, scale.with_f1(shown), bars(shown, loss, Field("learner")), caption)


def baseline_note(loss: float, measure: Measure) -> str:
    outcome = f"{'has an F1 of' if measure.is_f1 else 'loses'} {measure.shown(loss):.1%}"
    return "" if pd.isna(loss) else f" Always answering with the most frequent label {outcome}."


def interval_note(frame: pd.DataFrame, truth: Truth, what: str = "95% intervals") -> str:
    """What the lines from a frame's `low` to its `high` are, or why there are none."""
    units = "sequences" if truth.groups is None else "groups"
    if frame["low"].isna().all():
        return f"There are too few test {units} for intervals."
    return f"Lines are {what} over the test {units}."


def caveats(results: Results) -> str:
    """What makes the learners' comparison on this data uneven, as the end of a caption."""
    on_text = results.samples[0].truth["test"].unseen is not None
    said = [FAMILIES[name].note.caveat for name in results.spec.grids if on_text and name in FAMILIES]
    said += [
        f"{name} has predictions for only some folds, so its figure does not compare with the means."
        for name, covered in Counter(each.learner for each in results.outside).items()
        if covered < len(results.samples)
    ]
    return "".join(f" {each}" for each in dict.fromkeys(said) if each) + word_list_caveat(results)


@reused
def loss_by_pass_chart(trial: Trial) -> Chart | None:
    """Draw a fit's training and validation loss, pass by pass.

    Parameters
    ----------
    trial : Trial
        One of `results.trials`.

    Returns
    -------
    Chart or None
        Its `data` has `pass`, `part` and `loss`. None for a learner that makes no passes.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", {"perceptron": {"iterations": [3]}}, progress=False)
    >>> sx.plot.loss_by_pass(results.trials[0])
    <Chart: Averaged perceptron (iterations=3): loss by pass>
    """
    history = pass_history(trial).rename(columns={"train_loss": "train", "validation_loss": "validation"})
    if len(history) < 2 or "train" not in history:
        return None
    curve = history.melt("pass", ["train", "validation"], "part", "loss").dropna()
    figure = lines(curve, Field("pass", "Pass"), Field("loss", "Average loss", percent=True), Field("part"))
    return Chart(f"{_named(trial)}: loss by pass", curve, figure.properties(height=230))


@reused
def objective_chart(trial: Trial) -> Chart | None:
    """Draw what a fit minimises, pass by pass.

    Parameters
    ----------
    trial : Trial
        One of `results.trials`.

    Returns
    -------
    Chart or None
        Its `data` has `pass`, `figure` and `value`. None where the learner records nothing of the kind.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", {"perceptron": {"iterations": [3]}}, progress=False)
    >>> sx.plot.objective(results.trials[0])
    <Chart: Averaged perceptron (iterations=3): sequences wrong during the pass>
    """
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
        f"{_named(trial)}: {value.title.lower()}",
        curve,
        figure.properties(height=230),
        caption if "dual" in figures else "",
    )


def _spaced(curve: pd.DataFrame, name: str) -> pd.DataFrame:
    """Values such as 0, 0.01, 0.1 and 1 fit neither a plain axis nor a logarithmic one: space them evenly."""
    values = curve[name]
    if values.dtype.kind != "f" or values.min() != 0 or not values.max() > 20 * values[values > 0].min():
        return curve
    return curve.sort_values(name, kind="stable").assign(**{name: values.map(format_value)})


def _named(trial: Trial) -> str:
    return f"{learner_style(trial.learner).title} ({describe(trial.params)})".removesuffix(" ()")
