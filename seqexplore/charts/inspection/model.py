"""Pictures of what a model has learnt, and of how that adds up to one label's score."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import pandas as pd

from seqexplore.analysis.measures import measure_named
from seqexplore.charts.inspection.positions import label_angle
from seqexplore.charts.toolkit import theme
from seqexplore.charts.toolkit.builders import Field, bars, panels, tooltips
from seqexplore.charts.toolkit.chart import Chart, records
from seqexplore.charts.toolkit.signed import images_chart, minus_signs, signed_fill
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results
from seqexplore.experiments.inspection.learnt_weights import (
    END,
    START,
    n_vector_features,
    strongest_features,
    transitions,
    weight_images,
)
from seqexplore.experiments.inspection.prediction import Inspection
from seqexplore.experiments.inspection.trials import chosen_trials, compare_decodings
from seqexplore.learners.scorer import Scorer

DECODING_TITLES = {"viterbi": "Viterbi", "per-item": "Item by item"}

_MOST_LINKED = 50  # rows of a transition matrix
_MOST_TERMS = 6
_QUOTED_AROUND = 12  # items on each side of the one that a title names
_LONGEST_ITEM = 24  # characters of each


class _LongNames(Field):
    def labels(self, frame: pd.DataFrame) -> dict[str, Any]:
        return {"labelLimit": 330}


@reused
def why_chart(inspection: Inspection, position: int, labels: Sequence[str] | None = None) -> Chart:
    """Draw the terms that add up to some labels' scores at one position.

    Parameters
    ----------
    inspection : Inspection
        What `inspect` returned.
    position : int
        An item's position in the sequence, from 1.
    labels : list of str, optional
        The labels to compare; by default the predicted one and its rival.

    Returns
    -------
    Chart
        Its `data` has `term`, `kind`, `label` and `score`.

    Examples
    --------
    >>> data = sx.load("sample-sounds")
    >>> model = sx.HMM().fit(data.X, data.y)
    >>> sx.plot.why(sx.inspect(model, list("cake")), 2)
    <Chart: HMM: the scores of “a” at position 2 of “cake”>
    """
    labels = labels or inspection.contenders(position)
    terms = inspection.why(position, labels, _MOST_TERMS)
    totals = terms.groupby("label", sort=False, as_index=False)["score"].sum()
    shown = pd.concat([terms, totals.assign(term="Total", kind="total")], ignore_index=True)
    series = Field("label", "Label", styles={each: theme.nth_style(n, each) for n, each in enumerate(labels)})
    figure = bars(shown, Field("score", "Score", format=".2f"), _LongNames("term"), series)
    return Chart(
        f"{inspection.model.title}: the scores {_where(inspection, position)}",
        shown,
        figure.properties(height={"step": 12 if len(labels) > 1 else 26}),
        "Each label's bars add up to its total. The neighbours keep their predicted labels.",
    )


@reused
def transitions_chart(model: Scorer) -> Chart | None:
    """Draw what a path gains or loses when one label follows another.

    Parameters
    ----------
    model : learner
        A trained chain learner, such as a `CRF`.

    Returns
    -------
    Chart or None
        Its `data` has `previous`, `next` and `score`. None for a model that labels each item alone.

    Examples
    --------
    >>> data = sx.load("sample-sounds")
    >>> model = sx.HMM().fit(data.X, data.y)
    >>> sx.plot.transition_scores(model)
    <Chart: HMM: transition scores>
    """
    table = transitions(model)
    if table is None:
        return None
    strength = table[table["next"] != END].groupby("next")["score"].std()
    labels = sorted(strength.fillna(0).nlargest(_MOST_LINKED).index)
    shown = table[table["previous"].isin([START, *labels]) & table["next"].isin([*labels, END])]
    x = Field("next", "Label", domain=[*labels, END])
    y = Field("previous", "The label before it", domain=[START, *labels])
    base = alt.Chart().encode(
        x=alt.X(**x.category(shown, labelAngle=label_angle(labels), orient="top", labelOverlap=False)),
        y=alt.Y(**y.category(shown, grid=False, labelOverlap=False)),
        tooltip=tooltips(shown, x, y),
    )
    figure = alt.layer(
        base.mark_rect().encode(fill=signed_fill("score", "Score", shown)),
        minus_signs(base, "score", shown),
        data=records(shown),
        height={"step": 26 if len(labels) < 13 else 13},
    )
    cut = f" The {len(labels)} labels whose scores vary most are shown." * (len(labels) < len(strength))
    caption = f"What a path gains (blue) or loses (red, −) when the column's label follows the row's.{cut}"
    if model.triple_scores() is not None:
        caption += " At order 2, each triple of labels adds a score of its own, which is not shown here."
    return Chart(f"{model.title}: transition scores", table, figure, caption)


@reused
def features_chart(model: Scorer, label: str, most: int = 15) -> Chart:
    """Draw the features with the largest weights for one label.

    Parameters
    ----------
    model : learner
        A trained chain learner, such as a `CRF`.
    label : str
        One of the model's labels.
    most : int, default 15
        How many features to draw.

    Returns
    -------
    Chart
        Its `data` has `label`, `feature` and `weight`.

    Examples
    --------
    >>> model = sx.HMM().fit([["the", "dog"]], [["DET", "NOUN"]])
    >>> sx.plot.features(model, "NOUN")
    <Chart: HMM: the features that speak most for NOUN>
    """
    table = strongest_features(model, most)
    table = table[table["label"] == label]
    figure = bars(table, Field("weight", "Weight", format=".2f"), _LongNames("feature"))
    caption = "The embeddings are left out, since no single number of a vector means anything."
    title = f"{model.title}: the features that speak most for {label}"
    return Chart(title, table, figure, caption if n_vector_features(model) else "")


@reused
def weights_chart(inspection: Inspection) -> Chart | None:
    """Draw each label's weights as an image.

    Parameters
    ----------
    inspection : Inspection
        What `inspect` returned.

    Returns
    -------
    Chart or None
        Its `data` has `label`, `row`, `column` and `weight`. None unless the items are images whose
        pixels have weights.

    Examples
    --------
    >>> data = sx.load("digits")
    >>> model = sx.HMM().fit(data.X, data.y)
    >>> sx.plot.weight_images(sx.inspect(model, data.X[0], image_shape=(8, 8)))
    <Chart: HMM: each label's weights>
    """
    model = inspection.model
    images = weight_images(model, inspection.inputs, inspection.image_shape)
    caption = (
        f"The {model.title}'s mean image of each label, less the mean of them all: "
        "blue has more ink than usual."
        if model.has("emissions")
        else "Ink on a blue pixel speaks for the label, and ink on a red pixel against it."
    )
    return None if images is None else images_chart(images, f"{model.title}: each label's weights", caption)


@reused
def decodings_chart(results: Results, measure: str | None = None) -> Chart | None:
    """Draw the test loss of the same models under Viterbi and under item-by-item decoding.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    measure : str, optional
        The measure that chooses the models; by default the experiment's own.

    Returns
    -------
    Chart or None
        Its `data` has `learner`, `decoding`, `measure` and `loss`. None if no learner gives
        probabilities.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> sx.plot.decodings(results)
    <Chart: Viterbi against item-by-item decoding>
    """
    losses = compare_decodings(results, chosen_trials(results, measure))
    if losses.empty:
        return None
    decoders = {name: theme.nth_style(n, title) for n, (name, title) in enumerate(DECODING_TITLES.items())}
    shown = losses.assign(measure=losses["measure"].map(lambda name: measure_named(name).title))
    figure = bars(
        shown, Field("loss", "Test loss", percent=True), Field("learner"), Field("decoding", styles=decoders)
    )
    return Chart(
        "Viterbi against item-by-item decoding",
        losses,
        panels(figure, shown, Field("measure"), independent=["x"]),
        "The same trained models, decoded both ways. Shorter is better.",
    )


def _where(inspection: Inspection, position: int) -> str:
    """The item and its sequence in words, since an exported picture has nothing else to say what it is of."""
    tokens = inspection.inputs.text.tolist() if inspection.inputs.text else inspection.truth
    if tokens is None:
        return f"at position {position}"
    first, last = max(position - 1 - _QUOTED_AROUND, 0), position + _QUOTED_AROUND
    names = [each[:_LONGEST_ITEM] + "…" * (len(each) > _LONGEST_ITEM) for each in map(str, tokens)]
    around = ["…"] * (first > 0) + names[first:last] + ["…"] * (last < len(names))
    quoted = (" " if max(map(len, names)) > 1 else "").join(around)
    item, place = f"“{names[position - 1]}”", f"at position {position} of “{quoted}”"
    return f"of {item} {place}" if inspection.inputs.text else f"{place}, whose true label is {item}"
