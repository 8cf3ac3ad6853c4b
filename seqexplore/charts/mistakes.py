"""Which labels are confused, which are hard, and where learners part ways."""

import altair as alt

from seqexplore.charts.comparison import title_of
from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.builders import Field, heatmap, pickable, tooltips
from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.core.errors import InputError
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results
from seqexplore.experiments.comparing.comparison import label_scores
from seqexplore.experiments.comparing.leaderboard import BASELINE
from seqexplore.experiments.comparing.mistakes import confusion_table, disagreements

MOST_LABELS = 30  # along one side of a chart
SCORES = {"f1": "F1", "precision": "Precision", "recall": "Recall"}


def score_field(score: str) -> Field:
    if score not in SCORES:
        raise InputError(f"The score is {score!r}. Use one of: {', '.join(SCORES)}.")
    return Field(score, SCORES[score], percent=True, domain=(0, 1))


@reused
def confusion_chart(results: Results, learner: str, sample: int = 0, measure: str | None = None) -> Chart:
    """Draw a learner's confusion matrix on the test data.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    learner : str
        A learner's name in the results, or "sle", or "baseline".
    sample : int, default 0
        Which split of the data, from 0: there is one for each training size and fold.
    measure : str, optional
        The measure that chooses the models; by default the experiment's own.

    Returns
    -------
    Chart
        Its `data` has `true`, `predicted`, `items` and `share`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> sx.plot.confusion(results, "hmm")
    <Chart: Confusion matrix: HMM>
    """
    cells = confusion_table(results, learner, sample, measure)
    cells = cells.assign(_wrong=cells["true"] != cells["predicted"])
    involved = cells.assign(mistakes=cells["items"] * cells["_wrong"]).melt("mistakes", ["true", "predicted"])
    mistakes = involved.groupby("value")["mistakes"].sum()
    labels = sorted(mistakes.nlargest(MOST_LABELS).index)
    shown = cells[cells["true"].isin(labels) & cells["predicted"].isin(labels)]
    most = max([1, *shown.loc[shown["_wrong"], "items"]])
    upright = sum(map(len, labels)) < 60
    base = alt.Chart().encode(
        x=alt.X(
            **Field("predicted", "Predicted", domain=labels).category(
                shown, labelAngle=0 if upright else -90, orient="top"
            )
        ),
        y=alt.Y(**Field("true", "True", domain=labels).category(shown, grid=False)),
        tooltip=tooltips(shown, Field("share", "Share of the true label", percent=True)),
    )
    # The diagonal stays out of the scale, or every mistake would have the same colour.
    scale = {"type": "sqrt", "domain": [0, most], "range": ["#fdf3e7", "#ee8a3c"]}
    fill = (
        alt.when("datum._wrong")
        .then(alt.Fill("items:Q", scale=scale, legend={"title": "Mistakes", "format": "d"}))
        .otherwise(alt.value("#cfe3f4"))
    )
    # Only a count that is too long for its cell is set smaller. A digit is about 0.55 of its height wide.
    size = "min(12, bandwidth('x') / (0.56 * length('' + datum.items)))"
    text = base.mark_text(color="black", fontSize={"expr": size}).encode(text="items:Q")
    layers = pickable(base, base.mark_rect().encode(fill=fill), ["true", "predicted"])
    cut = (
        f" The {MOST_LABELS} most confused of {len(mistakes)} labels are drawn."
        if len(labels) < len(mistakes)
        else ""
    )
    return Chart(
        f"Confusion matrix: {title_of(learner)}",
        cells.drop(columns="_wrong"),
        alt.layer(*layers, text, data=records(shown), height={"step": 28 if len(labels) <= 12 else 13}),
        f"Test items. Blue cells are right answers; the deeper the orange, the more mistakes.{cut}",
    )


@reused
def label_chart(results: Results, score: str = "f1", sample: int = 0, measure: str | None = None) -> Chart:
    """Draw how well each learner does on the most frequent labels.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    score : str, default "f1"
        "f1", "precision" or "recall".
    sample : int, default 0
        Which split of the data, from 0: there is one for each training size and fold.
    measure : str, optional
        The measure that chooses the models; by default the experiment's own.

    Returns
    -------
    Chart
        Its `data` has `learner`, `label`, `items`, `predicted`, `precision`, `recall` and `f1`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> sx.plot.label_scores(results, "recall")
    <Chart: Recall of each label>
    """
    value, scores = score_field(score), label_scores(results, sample, measure)
    scores = scores[scores["learner"] != BASELINE]
    labels = scores.drop_duplicates("label").nlargest(MOST_LABELS, "items")["label"].tolist()
    shown = scores[scores["label"].isin(labels)]
    figure = heatmap(shown, Field("learner"), Field("label", "Label", domain=labels), value)
    return Chart(
        f"{SCORES[score]} of each label",
        scores,
        figure,
        "Higher is better. Precision is the share of a label's predictions that are right, recall the share "
        "of its true items that are found, and F1 their harmonic mean. The most frequent labels come first, "
        f"{MOST_LABELS} at most (the CSV has all); a blank has nothing to count.",
    )


@reused
def disagreement_chart(results: Results, sample: int = 0, measure: str | None = None) -> Chart:
    """Draw how often each pair of learners labels a test item differently.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    sample : int, default 0
        Which split of the data, from 0: there is one for each training size and fold.
    measure : str, optional
        The measure that chooses the models; by default the experiment's own.

    Returns
    -------
    Chart
        Its `data` has `first`, `second`, `share`, `items`, `first_right` and `second_right`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> sx.plot.disagreements(results)
    <Chart: Test items that two learners label differently>
    """
    pairs = disagreements(results, sample, measure)
    if pairs["first"].nunique() > 2:  # the baseline disagrees with everyone, and would take up the scale
        pairs = pairs[(pairs["first"] != BASELINE) & (pairs["second"] != BASELINE)]
    order = pairs["first"].unique().tolist()
    row, column = (
        Field(name, domain=order, styles=theme.styles("learner", order)) for name in ("first", "second")
    )
    share = Field("share", "Items", percent=True)
    return Chart(
        "Test items that two learners label differently",
        pairs,
        heatmap(pairs, column, row, share, pick=["first", "second"]),
        "Learners that are about equally good and often disagree make the best partners in an ensemble.",
    )
