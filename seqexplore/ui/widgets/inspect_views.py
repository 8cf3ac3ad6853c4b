"""The Inspect page's views of one model and one sequence."""

import math

import streamlit as st

from seqexplore.charts import inspection as charts
from seqexplore.charts.sequences import shown_items
from seqexplore.charts.toolkit.chart import Chart
from seqexplore.experiments.inspection import Inspection
from seqexplore.experiments.inspection_trials import decoded_by
from seqexplore.features.encoder import KERNEL_FEATURE
from seqexplore.learners.scorer import Probabilistic
from seqexplore.ui.widgets import controls
from seqexplore.ui.widgets.sequences import show_items
from seqexplore.ui.widgets.show import plain, show_chart

_NO_PROBABILITIES = "gives scores, not probabilities. The CRF, the HMM and the MEMM give both."
_TRIPLES = " At order 2, each run of three labels that it is part of adds one more."
_NO_LINKS = (
    "This learner takes the best label at each position and never revises it, so it needs no Viterbi "
    "search and has no transition matrix."
)


def _trellis(inspection: Inspection) -> None:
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
    step = _position(inspection, "Decoded up to position", "inspect.step", len(inspection))
    show_chart(charts.trellis_chart(inspection, step), "trellis")
    if inspection.truth is not None and inspection.linked:
        st.markdown(_verdict(inspection, inspection.truth))


def _verdict(inspection: Inspection, truth: list[str]) -> str:
    best, true = inspection.path_score(inspection.best_path()), inspection.path_score(truth)
    if inspection.best_path() == truth:
        return f"The true path has the highest score of all, **{best:.2f}**."
    if math.isnan(true):
        return "The true path has a label that training never saw, so the model cannot choose it."
    if math.isinf(true):
        return "The true path breaks the scheme of the training labels, so the model cannot choose it."
    return f"The best path scores **{best:.2f}** and the true path **{true:.2f}**."


def _why(inspection: Inspection) -> None:
    st.write(
        "A label's score is a sum: one term for each feature of the item"
        + (", and one for each transition to a neighbour's label." if inspection.linked else ".")
        + ("" if inspection.model.triple_scores() is None else _TRIPLES)
    )
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        position = _position(inspection, "Position", "inspect.position", _first_mistake(inspection))
        own = inspection.predicted[position - 1]
        others = [label for label in sorted(inspection.labels) if label != own] or [own]
        rival = controls.select(
            "Compare with", others, "inspect.rival", inspection.rival(position), width=160
        )
    labels = list(dict.fromkeys([own, rival]))
    token = (
        f" (“{inspection.inputs[0][position - 1]}”)" if inspection.inputs.kind in ("words", "symbols") else ""
    )
    totals = inspection.why(position, labels).groupby("label")["score"].sum()
    st.markdown(
        f"At position {position}{plain(token)}, the predicted label **{plain(own)}** scores "
        f"**{totals.get(own, 0):.2f}** and **{plain(rival)}** scores **{totals.get(rival, 0):.2f}**."
    )
    pixels = inspection.pixel_evidence(position, labels)
    left, right = (st.container(), None) if pixels is None else st.columns([3, 2], gap="medium")
    with left:
        show_chart(charts.why_chart(inspection, position, labels), "why")
    if pixels is not None and right is not None:
        with right:
            caption = "Blue ink speaks for the label, and red ink against it."
            show_chart(charts.images_chart(pixels, "What each pixel adds", caption), "evidence")


def _marginals(inspection: Inspection) -> None:
    if not inspection.model.has("probabilities"):
        st.info(plain(f"{inspection.model.title} {_NO_PROBABILITIES}"))
        return
    st.write(
        "A label's marginal probability at a position adds up the probabilities of all the labellings that "
        "put it there. It shows where the model is sure, and what it hesitates between."
    )
    long = len(inspection) > charts.MOST_POSITIONS
    position = (
        _position(inspection, "Position", "inspect.position", _first_mistake(inspection)) if long else 1
    )
    if chart := charts.marginals_chart(inspection, position):
        show_chart(chart, "marginals")


def _transitions(inspection: Inspection) -> None:
    chart = charts.transitions_chart(inspection.model)
    if chart is None:
        st.info(_NO_LINKS)
        return
    st.write(
        "The HMM's transition scores are the logarithms of counted probabilities, so none is above zero."
        if inspection.model.has("emissions")
        else "Transitions are what the model has learnt about the order of labels, whatever the items are."
    )
    show_chart(chart, "transitions")


def _features(inspection: Inspection) -> None:
    model = inspection.model
    counted = model.has("emissions")
    if chart := charts.weights_chart(inspection):
        show_chart(chart, "weights")
    elif any(name.startswith(KERNEL_FEATURE) for name in model.feature_weights()[0][:1]):
        st.info("With a kernel, weights belong to blends of training items, not to features that have names.")
    else:
        st.write(
            "The HMM has no weights. These are its log probabilities and means, against the other labels'."
            if counted
            else "A feature adds its weight to the label's score. [-1] is the item before, and [+1] the next."
        )
        label = controls.select("Label", sorted(inspection.labels), "inspect.label", inspection.predicted[0])
        show_chart(charts.features_chart(model, label), "features")


def decoding(inspection: Inspection, chart: Chart | None) -> None:
    st.write(
        "Viterbi answers with the most probable whole sequence, aiming at **sequence error**: the share of "
        "sequences with any mistake. Giving each item its most probable label aims at **item error**, the "
        "share of wrong labels, but those labels may not fit together."
    )
    if chart is None:
        st.info(plain(f"{inspection.model.title} {_NO_PROBABILITIES} Add one of them to the learners."))
        return
    show_chart(chart, "decodings")
    if isinstance(inspection.model, Probabilistic):
        rows = {
            title: decoded_by(inspection.model, name).predict(inspection.inputs)[0]
            for name, title in charts.DECODING_TITLES.items()
        }
        st.caption(plain(f"{inspection.model.title} on this sequence, both ways:"))
        show_items(shown_items(inspection.inputs, inspection.image_shape), inspection.truth, rows)


def _position(inspection: Inspection, label: str, key: str, default: int) -> int:
    return controls.slider(label, key, default, 1, len(inspection)) if len(inspection) > 1 else 1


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
