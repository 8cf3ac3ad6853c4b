"""The Compare page's views that lead from a score down to the sequences behind it."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from seqexplore.analysis.spans import ALL_ENTITIES, MISTAKES
from seqexplore.charts import entities as entity_charts
from seqexplore.charts import mistakes as charts
from seqexplore.charts.comparison import title_of
from seqexplore.charts.sequences import MOST_ITEMS
from seqexplore.core.disk.arrays import Array, digest
from seqexplore.core.errors import InputError
from seqexplore.engine.results import Results
from seqexplore.experiments.comparing import comparison, entities, mistakes
from seqexplore.experiments.comparing.leaderboard import BASELINE
from seqexplore.reports.result_tables import entity_table, measures_table
from seqexplore.reports.sentences.comparisons import breakdown_finding, entities_finding, measures_finding
from seqexplore.ui.widgets import controls, frame
from seqexplore.ui.widgets.clicks import show_clickable
from seqexplore.ui.widgets.samples import (
    PAIR,
    choose_fold,
    choose_pair,
    choose_size,
    show_labelled,
)
from seqexplore.ui.widgets.show import plain, show, show_chart

_CELL = {"true": "cell.true", "predicted": "cell.predicted"}
_AT_ONCE = 3  # sequences
_BESIDE_THE_MATRIX = 44  # characters in a line
_SMALL_MATRIX = 12  # labels; a larger one needs the whole width for its counts to be read
_ENTITY_VIEWS = {
    "overall": "Overall",
    "type": "By type",
    "length": "By length",
    "seen": "Seen or new",
    "mistakes": "Kinds of mistake",
}


def titles(results: Results) -> dict[str, str]:
    """The views that these results have."""
    spans = any(entities.has_entities(results, sample) for sample in range(len(results.samples)))
    return {name: name.capitalize() for name in VIEWS if spans or name != "entities"}


def _measures(results: Results, measure: str) -> None:
    size = choose_size(results)
    frame.finding(measures_finding(results, size, measure))
    show(measures_table(results, size, measure), "measures")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        score = controls.segments("Label by label", charts.SCORES, "score")
        sample = choose_fold(results, size)
    show_chart(charts.label_chart(results, score, sample, measure), "labels")


def _entities(results: Results, measure: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        view = controls.segments("Whole entities", _ENTITY_VIEWS, "entities")
        sample = choose_fold(results, choose_size(results))
    try:
        scores = entities.entity_scores(
            results, view if view in entities.BREAKDOWNS else "type", sample, measure
        )
    except InputError as error:  # a fold without entities, or a study without its words
        st.info(plain(error))
        return
    learners = scores["learner"].unique().tolist()
    if view == "overall":
        frame.finding(entities_finding(scores, learners[0]))
        overall = scores[scores["group"] == ALL_ENTITIES]
        show(entity_table(overall, "Whole entities on the test data"), "entities-overall")
    elif view == "mistakes":
        _entity_mistakes(results, measure, sample, scores)
    else:
        above = st.container()
        score = controls.segments("Score", charts.SCORES, "score", label_visibility="collapsed")
        show_chart(entity_charts.scores_chart(results, view, score, sample, measure), "entity-scores")
        learner = controls.learner(learners, width=230)
        with above:
            frame.finding(breakdown_finding(scores, learner, score))
        title = f"{title_of(learner)}: test entities by {entities.BREAKDOWNS[view]}"
        show(entity_table(scores[scores["learner"] == learner], title), "entities-of-learner")


def _entity_mistakes(results: Results, measure: str, sample: int, scores: pd.DataFrame) -> None:
    above = st.container()
    cell = {"learner": "learner", "mistake": "mistake"}
    show_clickable(entity_charts.mistakes_chart(results, sample, measure), "entity-mistakes", cell)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        learner = controls.learner(scores["learner"].unique().tolist(), width=230)
        kind = controls.segments("Mistake", list(MISTAKES), "mistake", format_func=str.capitalize)
        st.caption("Or click a cell above.")
    with above:
        frame.finding(entities_finding(scores, learner))
    listed = entities.entities(results, learner, sample, measure)
    wrong = listed[listed["outcome"] == kind]
    count, holding = len(wrong), wrong["sequence"].nunique()
    sentence = f"{title_of(learner)}, {kind}: {count:,} {'entity' if count == 1 else 'entities'}"
    st.markdown(f"**{plain(sentence)} in {holding:,} of the test sequences.**")
    if not count:
        return
    words = "text" in listed
    st.caption(
        "They are in bold. A wrong entity has a dashed outline, and missed words have a wavy line."
        if words
        else "They are outlined. The words are not here, so each item's label is shown."
    )
    answers = comparison.finished_answers(results, sample, measure, [learner])
    marked = entities.items_within(results.truth(sample), wrong)
    _sequences(results, sample, marked, answers, room=60, highlight=words)


def _mistakes(results: Results, measure: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        sample = choose_fold(results, choose_size(results))
        answers = comparison.finished_answers(results, sample, measure)
        order, truth = list(answers), results.samples[sample].truth["test"]
        learner = controls.learner(order, width=230)
        cells = mistakes.confusion_cells(truth, answers[learner])
        worst = cells.iloc[int((cells["true"] != cells["predicted"]).argmax())]
        true, found = (
            controls.select(label, sorted(truth.names), key, worst[column], width=150)
            for label, (column, key) in zip(("True label", "Predicted as"), _CELL.items(), strict=True)
        )
    marked = {name: mistakes.in_cell(truth, answers[name], true, found) for name in order}
    count, others = marked[learner].sum(), [name for name in order if name not in (learner, BASELINE)]
    frame.finding(f"{title_of(learner)} labels “{true}” as “{found}” in {count:,} of the test items.")
    small = len(truth.names) <= _SMALL_MATRIX
    matrix, behind = st.columns([3, 2], gap="medium") if small else (st.container(key="wide"), st.container())
    with matrix:
        show_clickable(charts.confusion_chart(results, learner, sample, measure), "confusion", _CELL)
    with behind:
        counts = ", ".join(f"{title_of(name)} {marked[name].sum():,}" for name in others)
        rivals = f"The other learners' counts: {counts}. " if others else ""
        st.caption(plain(f"{rivals}Click a cell to open the sequences behind it."))
        room = (3 if max(map(len, truth.names)) > 2 else 7) * (1 if small else 3)  # the items that fit
        shown = {name: answers[name] for name in [learner, *others]}
        look = {"width": _BESIDE_THE_MATRIX} if small else {}
        _sequences(results, sample, marked[learner], shown, room, **look)


def _disagreement(results: Results, measure: str) -> None:
    with st.container(horizontal=True):
        sample = choose_fold(results, choose_size(results))
        first, second = choose_pair(results, sample, measure)
    answers = comparison.finished_answers(results, sample, measure, [first, second])
    pair = (
        mistakes.disagreements(results, sample, measure).set_index(["first", "second"]).loc[(first, second)]
    )
    differ, ours, theirs = (int(pair[name]) for name in ("items", "first_right", "second_right"))
    sentence = (
        f"They differ on {differ:,} of the test items. {title_of(first)} is right on {ours:,} of those, "
        f"{title_of(second)} on {theirs:,}, and neither on {differ - ours - theirs:,}."
        if differ
        else f"{title_of(first)} and {title_of(second)} give every test item the same label."
    )
    frame.finding(sentence)
    show_clickable(charts.disagreement_chart(results, sample, measure), "disagreement", PAIR)
    _sequences(results, sample, answers[first] != answers[second], answers, room=14)


def _sequences(
    results: Results, sample: int, marked: Array, answers: dict[str, Array], room: int, **look: int
) -> None:
    """The test sequences that hold a marked item, a few at a time, with learners side by side.

    One of more than `room` items is cut to that many around its first marked item, which is outlined.
    """
    truth = results.samples[sample].truth["test"]
    sequences = mistakes.sequences_with(truth, marked)
    pages = -(-len(sequences) // _AT_ONCE)
    with st.container(horizontal=True, vertical_alignment="center"):
        page = st.pagination(pages, max_visible_pages=5, key=f"page-{digest(sequences)}") if pages > 1 else 1
        whole = (truth.lengths[sequences] > room).any() and controls.toggle("Whole sequences", "whole")
    for sequence in sequences[(page - 1) * _AT_ONCE : page * _AT_ONCE].tolist():
        items = mistakes.side_by_side(results, sequence, sample, answers)
        own, most = marked[mistakes.items_of(truth, sequence)], MOST_ITEMS if whole else room
        place = int(own.argmax())
        start = max(0, min(place - (most - 1) // 2, len(items) - most))
        end = min(start + most, len(items))
        st.caption(
            f"Test sequence {sequence + 1:,}, items {start + 1:,} to {end:,} of {len(items):,}. "
            f"See item {place + 1:,}."
        )
        rows = {title_of(name): items[name].tolist() for name in answers}
        show_labelled(
            results, sample, sequence, rows, slice(start, end), marked=np.flatnonzero(own[start:end]), **look
        )


VIEWS: dict[str, Callable[[Results, str], None]] = {
    "measures": _measures,
    "entities": _entities,
    "mistakes": _mistakes,
    "disagreement": _disagreement,
}
