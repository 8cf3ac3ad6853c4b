"""Each learner's loss with each feature set."""

from itertools import pairwise

import pandas as pd

from seqexplore.analysis.estimates import in_points
from seqexplore.analysis.scoring import Measure
from seqexplore.charts.sweeps import loss_field, measure_of
from seqexplore.charts.toolkit.builders import Field, bars, lines
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.charts.toolkit.theme import Style, learner_style
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results
from seqexplore.experiments.feature_sets import Blocks, feature_gains, feature_sets, title_of_set

_LONGEST_LABEL = 340  # pixels


@reused
def feature_sets_chart(results: Results, measure: str | None = None) -> Chart:
    """Draw each learner's test loss with each feature set, to set the features against the learner.

    Parameters
    ----------
    results : Results
        Of a sweep with several values of `blocks`, `word_lists`, `function` or `embeddings`.
    measure : str, optional
        The measure of loss, such as "item_error"; by default the experiment's own.

    Returns
    -------
    Chart
        Its `data` has `learner`, `features`, `setting`, `validation_loss` and `test_loss`.

    Examples
    --------
    >>> grid = {"blocks": ["word", "word+affixes"], "iterations": [3]}
    >>> results = sx.sweep("sample-tagging", {"perceptron": grid}, progress=False)
    >>> sx.plot.feature_sets(results).data["features"].tolist()
    ['word', 'word + affixes']
    """
    table = feature_gains(results, measure).drop_duplicates(["learner", "features"], ignore_index=True)
    shown = table[["learner", "features", "setting", "validation_loss", "test_loss"]]
    sets = list(dict.fromkeys(blocks for own in feature_sets(results).values() for blocks in own))
    grows = all(set(smaller) < set(larger) for smaller, larger in pairwise(sets))
    styles = {
        title_of_set(each): Style(label, "") for each, label in zip(sets, _labels(sets, grows), strict=True)
    }
    features = Field("features", "Feature blocks", domain=list(styles), styles=styles)
    loss, scale = loss_field(results, measure, "test_loss"), measure_of(results, measure)
    learner = Field("learner")
    figure = (
        lines(shown, features, loss, learner) if grows else bars(shown, loss, features, learner, dots=True)
    )
    figure = figure.configure_axisY(labelLimit=_LONGEST_LABEL)
    caption = (
        f"{scale.better.capitalize()} is better. {'Each set holds the blocks to its left. ' * grows}"
        "At each set, validation chooses the learner's other parameters."
    )
    return Chart(f"{loss.title} on the test data, by feature set", scale.with_f1(shown), figure, caption)


def _labels(sets: list[Blocks], grows: bool) -> list[str]:
    """Short ones, where each set is a block more than the last, or a block less than the first."""
    first = sets[0]
    if grows:
        added = (
            tuple(block for block in larger if block not in smaller) for smaller, larger in pairwise(sets)
        )
        return [title_of_set(first), *(f"+ {title_of_set(each)}" for each in added)]
    if all(set(each) < set(first) for each in sets[1:]):
        lacking = (tuple(block for block in first if block not in each) for each in sets[1:])
        return ["all", *(f"without {title_of_set(each)}" for each in lacking)]
    return [title_of_set(each) for each in sets]


@reused
def gains_finding(gains: pd.DataFrame, measure: Measure) -> str:
    """The largest clear gain in a table of `feature_gains`, as a sentence."""
    clear = gains[gains["high"] < 0]
    if gains["difference"].isna().all():
        return "No finished feature set contains another, so there is no gain to measure."
    if clear.empty:
        return f"No block measurably improves the test {measure.noun}."
    best = clear.loc[clear["difference"].idxmin()]
    gain, low, high = in_points(-best["difference"], -best["high"], -best["low"])
    return (
        f"The largest clear gain is from {best['added']}: {gain} points of test {measure.noun} "
        f"(95% interval: {low} to {high}), for {learner_style(best['learner']).title}."
    )
