"""The Compare page: the protocol, and the views that rank learners."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from seqexplore.analysis.measures import MEASURES
from seqexplore.analysis.significance import p_text
from seqexplore.charts import comparison as charts
from seqexplore.data.datasets import DATASETS
from seqexplore.data.splits import PROTOCOLS, Protocol, most_training
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Spec
from seqexplore.experiments.comparing import comparison
from seqexplore.experiments.comparing.leaderboard import by_fold, leaderboard
from seqexplore.experiments.sweeps import with_usual_measure
from seqexplore.experiments.uncertainty import awaited, tested_together
from seqexplore.reports.result_tables import intervals_explained, ranking_table, size_table, uneven_folds
from seqexplore.reports.sentences.comparisons import size_finding, time_finding
from seqexplore.reports.sentences.verdicts import few_groups_advice, pair_verdict, ranking_verdict
from seqexplore.ui.session import pins
from seqexplore.ui.session.running import experiment_page
from seqexplore.ui.views import mistake_views
from seqexplore.ui.views.outside_predictions import outside_panel
from seqexplore.ui.widgets import controls, frame
from seqexplore.ui.widgets.clicks import show_clickable
from seqexplore.ui.widgets.grids import choose_grids
from seqexplore.ui.widgets.samples import (
    PAIR,
    choose_fold,
    choose_pair,
    choose_size,
    finished_samples,
    has_models,
)
from seqexplore.ui.widgets.show import plain, show, show_chart, show_charts, show_table, titled
from seqexplore.ui.widgets.sidebar import Data, choose_view_and_measure

_VIEWS = {
    "ranking": "Ranking",
    "differences": "Differences",
    "size": "Training size",
    "time": "Time",
}
_COLUMNS = {
    "learner": "Learner",
    "fold": "Fold",
    "setting": "Setting",
    "validation_loss": "Validation {noun}",
    "test_loss": "Test {noun}",
    "first": "First",
    "second": "Second",
    "difference": "Difference",
    "low": "Interval from",
    "high": "Interval to",
    "distinguishable": "Distinguishable",
    "p_value": "Sign-flip p",
    "p_holm": "Corrected p",
    "p_t": "t-test p",
    "p_mcnemar": "McNemar p",
}
_PERCENT = ("validation_loss", "test_loss", "difference", "low", "high")
_MOST_FOLDS = 20
_SEVERAL_SIZES = "Pick two or more “Training sizes” in the sidebar"


def render() -> None:
    frame.header(
        "Compare",
        "Would the ranking hold on other data? Every learner is tuned and tested on the same splits of the "
        "data, called folds, and each difference is weighed against chance.",
    )
    experiment_page(_setup, _draw)


def _setup(data: Data) -> Spec:
    grids = choose_grids(data)
    protocol = _choose_protocol(data)
    protocol = replace(protocol, train_sizes=_choose_sizes(data, protocol) or protocol.train_sizes)
    return with_usual_measure(Spec(data.source, protocol, grids))


def _choose_protocol(data: Data) -> Protocol:
    method = controls.select(
        "Protocol",
        {name: each.title for name, each in PROTOCOLS.items() if each.applies(data.corpus)},
        "protocol",
        help="How the data is split. Hold-out sets a random fifth aside for testing. k-fold cuts the data "
        "into k parts and tests on each in turn. Nguyen and Guo do the reverse on the handwritten words, "
        "and train on one part of ten. Leaving one group out tests on each subject or recording in turn.",
    )
    if PROTOCOLS[method].count == "groups":
        return replace(data.protocol, method=method, group_equal=False)
    own = None if data.corpus.folds is None else int(data.corpus.folds.max()) + 1
    if PROTOCOLS[method].count == "repeats":
        most = own - data.protocol.fold if own and PROTOCOLS[method].own_split else _MOST_FOLDS
        hint = "Each repeat trains on another sample, which shows how much is luck."
        counts = {"repeats": controls.number("Repeats", "repeats", min(3, most), 1, most, help=hint)}
    else:
        most = max(_MOST_FOLDS, own or 0)
        if data.corpus.groups is not None:
            most = max(2, min(most, len(set(data.corpus.groups))))
        counts = {"k": controls.number("Folds (k)", "k", min(own or 5, most), 2, most)}
    group = controls.toggle(
        "Keep equal label sequences together",
        "group",
        help="Then no test sequence has the labels of a training sequence. The handwritten words are only 55 "
        "distinct ones, so otherwise a learner can gain by learning the word list.",
    )
    return replace(data.protocol, method=method, group_equal=group, **counts)


def _choose_sizes(data: Data, protocol: Protocol) -> tuple[int, ...]:
    most = most_training(data.corpus, protocol, data.source.sizes)
    usual = DATASETS[data.name].train_sizes if data.name in DATASETS else ()
    round_numbers = (digit * 10**power for power in range(1, 7) for digit in (1, 2, 5))
    linked = (
        int(word)
        for word in (controls.chosen("sizes") or "").split(",")
        if word.isdecimal() and len(word) < 10
    )
    sizes = sorted(
        size for size in {*usual, *round_numbers, *linked, data.sample.size, most} if 2 <= size <= most
    )
    hint = "Pick several to see how the results and the time depend on the amount of data."
    return tuple(
        controls.multiselect("Training sizes", sizes, "sizes", [], placeholder="One size", help=hint)
    )


def _draw(results: Results) -> None:
    if not has_models(results):
        return
    view, measure = choose_view_and_measure(_VIEWS | mistake_views.titles(results), results)
    main = st.container()
    if not results.bagged_selection and controls.toggle(
        "Rank bagged selection too",
        "bagged",
        help="A second ensemble. It adds up many short selections, each on a bootstrap of the validation "
        "data, and so overfits that data less than SLE does.",
    ):
        results = results.with_bagged_selection()
        pins.about_to_draw(results)
    views = {"ranking": _ranking, "differences": _differences, "size": _sizes, "time": _times}
    with main:
        with st.spinner("Selecting SLE on each fold"):
            contestants = by_fold(results, measure)["learner"].nunique()
        with st.container():  # always there, so that the charts below keep their place
            if advice := few_groups_advice(results, contestants):
                st.info(advice, icon=":material/info:")
        (views | mistake_views.VIEWS)[view](results, measure)
    outside_panel(results, measure)


def _ranking(results: Results, measure: str) -> None:
    size = choose_size(results)
    board = leaderboard(results, measure).query("size == @size")
    several = board["folds"].max() > 1
    frame.finding(ranking_verdict(results, size, measure))
    with st.container():
        if results.complete and (uneven := uneven_folds(board)):
            st.warning(plain(f"{uneven} Add predictions for the other folds, or use one fold."))
    show_chart(charts.ranking_chart(results, size, measure), "ranking")
    st.caption(
        f"Points are percentage points of test {MEASURES[measure].noun}. A paired test can tell two learners "
        "apart even where their own lines overlap. SLE is an ensemble of the models, and joins a fold once "
        "they have finished. To rank another program beside these, add its predictions below the table."
    )
    show(ranking_table(results, size, measure), "means" if several else "folds")
    if several and controls.toggle("Show each fold, with its settings and intervals", "each-fold"):
        folds = comparison.loss_intervals(results, measure).query("size == @size")
        _table(folds, measure, "Each fold", "folds", intervals_explained(folds))


def _differences(results: Results, measure: str) -> None:
    with st.container(horizontal=True):
        size = choose_size(results)
        finished = next(n for n in finished_samples(results) if results.samples[n].size == size)
        pooled = len(tested_together(results, finished)) > 1
        sample = finished if pooled else choose_fold(results, size)
        first, second = choose_pair(results, sample, measure)
    frame.finding(pair_verdict(results, sample, first, second, measure))
    scope = (
        "The test covers every group that was left out. The folds share training data, so it is approximate."
        if pooled
        else "The test is on this fold's test data."
    )
    pairs = comparison.paired_differences(results, sample, measure)
    show_clickable(charts.matrix_chart(results, sample, measure), "matrix", PAIR)
    st.caption(f"{scope} Click a cell for another pair.")
    folds = comparison.fold_differences(results, first, second, measure, size)
    if len(folds) > 1:
        show_chart(charts.fold_differences_chart(results, first, second, measure, size), "by-fold")
    level = 100 * pairs["confidence"].iloc[0]
    if awaited(results, samples=tested_together(results, sample)):
        pairs = pairs.drop(columns="distinguishable")
    _table(
        pairs.dropna(axis="columns", how="all"),
        measure,
        "Every pair",
        "pairs",
        f"The intervals are at {level:.4g}%, so that one leaves out zero just where the "
        "corrected p is at most 0.05. A p-value is the chance of so large a difference between two equally "
        "good models. The sign-flip test swaps their answers on random sequences or groups, and only its "
        "corrected p decides. The t-test is the paper's. McNemar's test counts the sequences that just one "
        "of the two gets wholly right.",
    )


def _sizes(results: Results, measure: str) -> None:
    if by_fold(results, measure)["size"].nunique() < 2:
        st.info(f"{_SEVERAL_SIZES} to see how each learner gains from more data.")
        return
    frame.finding(size_finding(results, measure))
    show_chart(charts.size_chart(results, measure), "size")
    show(size_table(results, measure), "size-table")


def _times(results: Results, measure: str) -> None:
    size = choose_size(results)
    frame.finding(time_finding(results, size, measure))
    show_chart(charts.cost_chart(results, size, measure), "cost")
    if by_fold(results, measure)["size"].nunique() < 2:
        st.info(f"{_SEVERAL_SIZES} to see how the time grows.")
        return
    show_charts({"seconds": charts.time_chart(results), "increment": charts.time_chart(results, True)})


def _table(rows: pd.DataFrame, measure: str, title: str, key: str, caption: str = "") -> None:
    chances = {name: rows[name].map(p_text) for name in rows if name.startswith("p_")}
    scale = MEASURES[measure]
    headings = {name: heading.format(noun=scale.noun) for name, heading in _COLUMNS.items()}
    percent = [headings[name] for name in _PERCENT]
    show_table(titled(scale.shown_table(rows).assign(**chances), headings), title, key, percent, caption)
