"""The Inspect page's views of one model and one sequence."""

import math

import streamlit as st

from seqexplore.charts import inspection as charts
from seqexplore.charts.sequences import shown_items
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.charts.toolkit.signed import images_chart
from seqexplore.core.wording import counted, ordinal
from seqexplore.experiments.inspection.learnt_weights import END, START
from seqexplore.experiments.inspection.prediction import Inspection
from seqexplore.experiments.inspection.trials import decoded_by
from seqexplore.features.encoder import KERNEL_FEATURE
from seqexplore.learners.scorer import Probabilistic
from seqexplore.reports.sentences.findings import decoding_finding
from seqexplore.ui.widgets import controls, frame
from seqexplore.ui.widgets.sequences import show_items
from seqexplore.ui.widgets.show import plain, show_chart

_NO_PROBABILITIES = "gives scores, not probabilities. The CRF, the HMM and the MEMM give both."
_TRIPLES = " At order 2, each run of three labels that it is part of adds one more."
_NO_LINKS = (
    "This learner takes the best label at each position and never revises it, so it needs no Viterbi "
    "search and has no transition matrix."
)


def _trellis(inspection: Inspection) -> None:
    frame.finding(_outcome(inspection))
    picture, length = st.container(), len(inspection)
    # The chart's own slider moves within the positions that it holds. A longer sequence needs one more.
    if length > charts.MOST_POSITIONS:
        around = min(_first_mistake(inspection) + charts.MOST_POSITIONS // 2, length)
        step = controls.slider("Go to position", "inspect.step", around, 1, length)
    else:
        step = controls.linked("inspect.step", length, 1, length)
    with picture:
        show_chart(charts.trellis_chart(inspection, step), "trellis")
    kept = (
        "label."
        if inspection.model.triple_scores() is None
        else "pair of labels, as this model has order 2. A dot shows the best pair that ends in its label."
    )
    st.write(
        "Viterbi finds the best labelling without trying them all. Moving left to right, it keeps only the "
        f"best path to each {kept} Slide back to watch: a later item can still overturn the leader."
        if inspection.linked
        else _NO_LINKS
    )


def _outcome(inspection: Inspection) -> str:
    title, truth, path = inspection.model.title, inspection.truth, inspection.best_path()
    best = inspection.path_score(path)
    if truth is None:
        return f"{title} gives its best path a score of {best:.2f}."
    wrong = sum(own != true for own, true in zip(inspection.predicted, truth, strict=True))
    said = (
        f"{title} gets {wrong} of {counted(len(truth), 'label')} wrong"
        if wrong
        else f"{title} makes no mistake"
    )
    true = inspection.path_score(truth)
    if not inspection.linked:
        return f"{said}."
    if path == truth:
        return f"{said}. The true path has the highest score of all, {best:.2f}."
    if math.isnan(true):
        return f"{said}. The true path has a label that training never saw."
    if math.isinf(true):
        return f"{said}. The true path breaks the scheme of the training labels."
    return f"{said}. Its best path scores {best:.2f}, and the true path {true:.2f}."


def _why(inspection: Inspection) -> None:
    finding, (left, right) = st.container(), st.columns([2, 1], gap="medium")
    with right:
        position = _position(inspection)
        own = inspection.predicted[position - 1]
        others = [label for label in sorted(inspection.labels) if label != own] or [own]
        rival = controls.select("Compare with", others, "inspect.rival", inspection.rival(position))
        labels = list(dict.fromkeys([own, rival]))
        if (pixels := inspection.pixel_evidence(position, labels)) is not None:
            caption = "Blue ink speaks for the label, and red ink against it."
            show_chart(images_chart(pixels, "What each pixel adds", caption), "evidence")
    totals = inspection.why(position, labels).groupby("label")["score"].sum()
    with finding:
        frame.finding(
            f"For {_item(inspection, position)}, the predicted label “{own}” scores "
            f"{totals.get(own, 0):.2f} and “{rival}” scores {totals.get(rival, 0):.2f}."
        )
    with left:
        show_chart(charts.why_chart(inspection, position, labels), "why")
    st.write(
        "A label's score is a sum: one term for each feature of the item"
        + (", and one for each transition to a neighbour's label." if inspection.linked else ".")
        + ("" if inspection.model.triple_scores() is None else _TRIPLES)
    )


def _marginals(inspection: Inspection) -> None:
    marginals = inspection.marginals()
    if marginals is None:
        st.info(plain(f"{inspection.model.title} {_NO_PROBABILITIES}"))
        return
    leaders = marginals.loc[marginals.groupby("position")["probability"].idxmax()]
    least = leaders.loc[leaders["probability"].idxmin()]
    frame.finding(
        f"{inspection.model.title} is least sure of {_item(inspection, least['position'])}, where its "
        f"likeliest label, “{least['label']}”, has {least['probability']:.1%}."
    )
    picture = st.container()
    position = _position(inspection) if len(inspection) > charts.MOST_POSITIONS else 1
    if chart := charts.marginals_chart(inspection, position):
        with picture:
            show_chart(chart, "marginals")
    st.write(
        "A label's marginal probability at a position adds up the probabilities of all the labellings that "
        "put it there. It shows where the model is sure, and what it hesitates between."
    )


def _transitions(inspection: Inspection) -> None:
    chart = charts.transitions_chart(inspection.model)
    if chart is None:
        st.info(_NO_LINKS)
        return
    pairs = chart.data[(chart.data["previous"] != START) & (chart.data["next"] != END)]
    best = pairs.loc[pairs["score"].idxmax()]
    frame.finding(
        f"Of all pairs of labels, {inspection.model.title} scores “{best['previous']}” followed by "
        f"“{best['next']}” highest: {best['score']:.2f}."
    )
    show_chart(chart, "transitions")
    st.write(
        "The HMM's transition scores are the logarithms of counted probabilities, so none is above zero."
        if inspection.model.has("emissions")
        else "Transitions are what the model has learnt about the order of labels, whatever the items are."
    )


def _features(inspection: Inspection) -> None:
    model = inspection.model
    if chart := charts.weights_chart(inspection):
        frame.finding(
            f"{model.title} has learnt one picture for each of its {len(inspection.labels)} labels."
        )
        show_chart(chart, "weights")
    elif model.has("neural"):
        st.info("A network learns its own features, which have no names. Its last layer weighs those.")
    elif any(name.startswith(KERNEL_FEATURE) for name in model.feature_weights()[0][:1]):
        st.info("With a kernel, weights belong to blends of training items, not to features that have names.")
    else:
        finding, (left, right) = st.container(), st.columns([3, 1], gap="medium")
        with right:
            label = controls.select(
                "Label", sorted(inspection.labels), "inspect.label", inspection.predicted[0]
            )
            st.caption(
                "The HMM has no weights. These are its log probabilities and means, against other labels'."
                if model.has("emissions")
                else "A feature adds its weight to the label's score. [-1] is the item before, [+1] the next."
            )
        chart = charts.features_chart(model, label)
        with left:
            show_chart(chart, "features")
        if len(chart.data):
            strongest = chart.data.loc[chart.data["weight"].idxmax(), "feature"]
            with finding:
                frame.finding(f"The feature that speaks most for “{label}” is {strongest}.")


def decoding(inspection: Inspection, chart: Chart | None) -> None:
    if chart is None:
        st.info(plain(f"{inspection.model.title} {_NO_PROBABILITIES} Add one of them to the learners."))
        return
    frame.finding(decoding_finding(chart.data, inspection.model.title))
    show_chart(chart, "decodings")
    st.write(
        "Viterbi answers with the most probable whole sequence, aiming at **sequence error**: the share of "
        "sequences with any mistake. Giving each item its most probable label aims at **item error**, the "
        "share of wrong labels, but those labels may not fit together."
    )
    if isinstance(inspection.model, Probabilistic):
        rows = {
            title: decoded_by(inspection.model, name).predict(inspection.inputs)[0]
            for name, title in charts.DECODING_TITLES.items()
        }
        st.caption(plain(f"{inspection.model.title} on this sequence, both ways:"))
        show_items(shown_items(inspection.inputs, inspection.image_shape), inspection.truth, rows)


def _item(inspection: Inspection, position: int) -> str:
    text = inspection.inputs.text
    return f"the {ordinal(position)} item" + (f" (“{text.tolist()[position - 1]}”)" if text else "")


def _position(inspection: Inspection) -> int:
    if len(inspection) == 1:
        return 1
    return controls.slider("Position", "inspect.position", _first_mistake(inspection), 1, len(inspection))


def _first_mistake(inspection: Inspection) -> int:
    pairs = zip(inspection.predicted, inspection.truth or inspection.predicted, strict=True)
    return next((position for position, (own, true) in enumerate(pairs, 1) if own != true), 1)


VIEWS = {
    "trellis": _trellis,
    "why": _why,
    "marginals": _marginals,
    "transitions": _transitions,
    "features": _features,
}
TITLES = {
    "trellis": "Trellis",
    "why": "Why this label?",
    "marginals": "Probabilities",
    "transitions": "Transitions",
    "features": "Strongest features",
    "decoding": "Decoding",
}
