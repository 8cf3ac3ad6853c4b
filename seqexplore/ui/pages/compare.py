"""The Compare page: the protocol, and the views that rank learners."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from seqexplore.analysis.significance import verdict
from seqexplore.charts import comparison as charts
from seqexplore.charts.comparison import title_of
from seqexplore.data.datasets import DATASETS
from seqexplore.data.splits import PROTOCOLS, Protocol, most_training
from seqexplore.engine.plan import draw_samples
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Spec
from seqexplore.experiments import comparison
from seqexplore.experiments.leaderboard import by_fold, leaderboard
from seqexplore.reports.result_tables import size_table
from seqexplore.ui.session.running import experiment_page
from seqexplore.ui.widgets import controls, mistake_views
from seqexplore.ui.widgets.grids import choose_grids
from seqexplore.ui.widgets.samples import (
    PAIR,
    choose_fold,
    choose_pair,
    choose_size,
    follow_click,
    has_models,
)
from seqexplore.ui.widgets.show import plain, show, show_chart, show_charts, show_table, titled
from seqexplore.ui.widgets.sidebar import Data, choose_view_and_measure

_VIEWS = {
    "ranking": "Ranking",
    "differences": "Differences",
    "size": "Training size",
    "time": "Time",
    "measures": "Measures",
    "mistakes": "Mistakes",
    "disagreement": "Disagreement",
}
_COLUMNS = {
    "learner": "Learner",
    "fold": "Fold",
    "setting": "Setting",
    "validation_loss": "Validation loss",
    "test_loss": "Test loss",
    "test_sd": "Standard deviation",
    "folds": "Folds",
    "first": "First",
    "second": "Second",
    "difference": "Difference",
    "low": "95% from",
    "high": "95% to",
    "p_value": "Sign-flip p",
    "p_holm": "Corrected p",
    "p_t": "t-test p",
    "p_mcnemar": "McNemar p",
}
_PERCENT = ("validation_loss", "test_loss", "test_sd", "difference", "low", "high")
_MOST_FOLDS = 20
_SEVERAL_SIZES = "Pick two or more “Training sizes” above and press Run"


def render() -> None:
    st.title("Compare")
    st.write(
        "Would the ranking hold on other data? Every learner is tuned and tested on the same splits of the "
        "data, called folds, and each difference is weighed against chance."
    )
    experiment_page(_setup, _draw)


def _setup(data: Data) -> Spec:
    grids = choose_grids(data)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        protocol = _choose_protocol(data)
        protocol = replace(protocol, train_sizes=_choose_sizes(data, protocol) or protocol.train_sizes)
    spec = Spec(data.source, protocol, grids)
    if protocol.group_equal or not PROTOCOLS[protocol.method].own_split:  # else the sidebar has the counts
        split = draw_samples(spec)[-1].split
        noun = plain(data.corpus.about.sequence_noun)
        st.caption(
            f"Under this protocol about {len(split.train):,} {noun}s train, "
            f"{len(split.validation):,} choose settings and {len(split.test):,} test."
        )
    return spec


def _choose_protocol(data: Data) -> Protocol:
    method = controls.select(
        "Protocol",
        {name: each.title for name, each in PROTOCOLS.items()},
        "protocol",
        help="How the data is split. Hold-out sets a random fifth aside for testing. k-fold cuts the data "
        "into k parts and tests on each in turn. Nguyen and Guo do the reverse on the handwritten words, "
        "and train on one part of ten.",
        width=255,
    )
    own = None if data.corpus.folds is None else int(data.corpus.folds.max()) + 1
    if PROTOCOLS[method].count == "repeats":
        most = own - data.protocol.fold if own and PROTOCOLS[method].own_split else _MOST_FOLDS
        hint = "Each repeat trains on another sample, which shows how much is luck."
        counts = {
            "repeats": controls.number("Repeats", "repeats", min(3, most), 1, most, help=hint, width=120)
        }
    else:
        counts = {"k": controls.number("Folds (k)", "k", own or 5, 2, max(_MOST_FOLDS, own or 0), width=120)}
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
    hint = "Pick several to see how loss and time depend on the amount of data."
    return tuple(
        controls.multiselect("Training sizes", sizes, "sizes", [], placeholder="One size", help=hint)
    )


def _draw(results: Results) -> None:
    if not has_models(results):
        return
    view, measure = choose_view_and_measure(_VIEWS, results)
    with st.spinner("Selecting SLE on each fold"):
        by_fold(results, measure)
    views = {"ranking": _ranking, "differences": _differences, "size": _sizes, "time": _times}
    (views | mistake_views.VIEWS)[view](results, measure)


def _ranking(results: Results, measure: str) -> None:
    size = choose_size(results)
    board = leaderboard(results, measure).query("size == @size")
    st.markdown(f"#### {plain(_headline(results, size, measure))}")
    st.caption(
        "The points are percentage points of test loss. SLE is an ensemble chosen from all the models, and "
        "joins a fold once they have finished."
    )
    if board["folds"].nunique() > 1:
        st.warning("Some learners have finished fewer folds than others, so the means do not compare yet.")
    show_chart(charts.ranking_chart(results, size, measure), "ranking")
    if board["folds"].max() > 1:
        _table(board.drop(columns="setting"), "Means over the folds", "means")
        if not controls.toggle("Show each fold, with its settings and intervals", "each-fold"):
            return
    _table(comparison.loss_intervals(results, measure).query("size == @size"), "Each fold", "folds")


def _headline(results: Results, size: int, measure: str) -> str:
    first, second = comparison.ranking(results, size, measure)[:2]
    folds = by_fold(results, measure).query("size == @size")
    losses = folds.pivot(index="sample", columns="learner", values="test_loss")
    shared = folds[folds["learner"].isin([first, second])]["sample"]
    samples = shared[shared.duplicated()].tolist()
    if len(samples) > 1:
        return comparison.fold_verdict(losses[first] - losses[second], title_of(first), title_of(second))
    return (
        _verdict(results, samples[0], measure, first, second) if samples else "No fold has both leaders yet."
    )


def _verdict(results: Results, sample: int, measure: str, first: str, second: str) -> str:
    pairs = comparison.both_orders(comparison.paired_differences(results, sample, measure))
    pair = pairs[(pairs["first"] == first) & (pairs["second"] == second)].iloc[0].to_dict()
    return verdict(pair | {"first": title_of(first), "second": title_of(second)})


def _differences(results: Results, measure: str) -> None:
    with st.container(horizontal=True):
        size = choose_size(results)
        sample = choose_fold(results, size)
        first, second = choose_pair(results, sample, measure)
    st.markdown(f"#### {plain(_verdict(results, sample, measure, first, second))}")
    st.caption("The range is a 95% interval, on this fold's test data. Click a cell for another pair.")
    pairs = comparison.paired_differences(results, sample, measure)
    show_chart(charts.matrix_chart(results, sample, measure), "matrix", follow_click("matrix", PAIR))
    folds = comparison.fold_differences(results, first, second, measure, size)
    if len(folds) > 1:
        show_chart(charts.fold_differences_chart(results, first, second, measure, size), "by-fold")
    _table(
        pairs,
        "Every pair",
        "pairs",
        "A p-value is the chance of so large a difference between two equally good models. The sign-flip "
        "test swaps their answers on random sequences, and only its corrected p decides. The t-test is the "
        "paper's. McNemar's test counts the sequences that just one of the two gets wholly right.",
    )


def _sizes(results: Results, measure: str) -> None:
    if by_fold(results, measure)["size"].nunique() < 2:
        st.info(f"{_SEVERAL_SIZES} to see how each learner gains from more data.")
        return
    show_chart(charts.size_chart(results, measure), "size")
    show(size_table(results, measure), "size-table")


def _times(results: Results, measure: str) -> None:
    show_chart(charts.cost_chart(results, choose_size(results), measure), "cost")
    if by_fold(results, measure)["size"].nunique() < 2:
        st.info(f"{_SEVERAL_SIZES} to see how the time grows.")
        return
    show_charts({"seconds": charts.time_chart(results), "increment": charts.time_chart(results, True)})


def _table(frame: pd.DataFrame, title: str, key: str, caption: str = "") -> None:
    chance = st.column_config.NumberColumn(format="%.2g")
    chances = {heading: chance for name, heading in _COLUMNS.items() if name.startswith("p_")}
    percent = [_COLUMNS[name] for name in _PERCENT]
    show_table(titled(frame, _COLUMNS), title, key, percent, caption, column_config=chances)
