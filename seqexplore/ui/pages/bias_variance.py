"""The Bias-variance page: where a learner's errors come from."""

import math
from functools import partial
from typing import Any

import streamlit as st

from seqexplore.analysis.decomposition import Unit, extreme_sequences
from seqexplore.charts import bias_variance as charts
from seqexplore.charts.cases import MOST_ITEMS, case_tree_chart, vote_chart
from seqexplore.charts.context.propagation import PROPAGATION_CHARTS, propagation_chart
from seqexplore.core.wording import upper_first
from seqexplore.engine.results import Results
from seqexplore.engine.storage.trial import format_value
from seqexplore.experiments.bias_variance import (
    BEAM,
    OUTPUT_CONTEXT,
    SIZE,
    Replicates,
    along,
    axes,
    describe_change,
    place_of,
    sequence_name,
    settings,
)
from seqexplore.experiments.context.propagation import explain_beam, explain_propagation, recurrent_learners
from seqexplore.experiments.inspection.trials import can
from seqexplore.experiments.uncertainty import awaited, mean_loss
from seqexplore.reports.sentences.context import change_finding, curve_finding, example_finding, split_finding
from seqexplore.reports.sentences.verdicts import no_verdict
from seqexplore.ui.session.running import experiment_page
from seqexplore.ui.views.bias_variance_setup import axis_spec, committee_spec, propagation_spec
from seqexplore.ui.widgets import controls, frame
from seqexplore.ui.widgets.show import plain, show_chart, show_table
from seqexplore.ui.widgets.sidebar import sounds_data

_VIEWS = {
    "curves": "Along an axis",
    "setting": "One setting",
    "examples": "Examples",
    "committees": "Bagging and boosting",
    "propagation": "Error propagation",
}
_UNITS: dict[Unit, str] = {"item": "Items", "sequence": "Whole sequences"}
_BANDS = {"replicates": "Replicates", "all": "Replicates and test data"}
_KINDS = {"biased": "Most biased", "unstable": "Most unstable", "unlucky": "Most unlucky"}
_TERMS = """
The **main prediction** is the answer that the replicates give most often.
**Bias**: the main prediction is wrong.
**Unbiased variance**: it is right, and a replicate strays from it.
**Biased variance**: it is wrong, and a replicate strays from it, which may help.
**Unlucky variance**: the part of that which lands on another wrong answer.
**Net variance** is unbiased − biased + unlucky, and error is exactly bias + net variance.
"""
_QUESTION = (
    "Do whole sequences want more output context (OC) than items do? A window classifier is fed its own "
    "earlier labels. Up to its first mistake those are the true ones, so feeding back never spoils a right "
    "sequence: it only adds errors to wrong ones. Feeding it the **true history** instead separates what "
    "the context teaches from that **cost of propagation**."
)
_FIRST_FEW = 3  # replicates; fewer show no variance to speak of


def render() -> None:
    frame.header(
        "Bias-variance",
        "Train one learner on many resamplings of its training data. The errors that most of those models "
        f"share are **bias**, and those that come and go with the sample are **variance**.\n{_TERMS}",
    )
    view = controls.view(_VIEWS)
    if view == "propagation":
        experiment_page(propagation_spec, _propagation, sounds_data(), partial(st.write, _QUESTION))
    else:
        setup = committee_spec if view == "committees" else axis_spec
        experiment_page(setup, partial(_draw, view), sounds_data())


def _draw(view: str, results: Results) -> None:
    finished = max((len(each.trials) for each in settings(results)), default=0)
    if not results.spec.replicates:
        st.info("These results have no bootstrap replicates, so they show no variance.")
    elif finished < min(_FIRST_FEW, results.spec.replicates):
        st.info(f"Estimates appear once {_FIRST_FEW} replicates have finished.")
    else:
        views = {"curves": _curves, "setting": _one_setting, "examples": _examples, "committees": _committees}
        views[view](results)


def _curves(results: Results) -> None:
    axis = next(iter(axes(results)), None)
    if axis is None:
        _committees(results)
        return
    top = st.container()  # the finding and the main chart stand above their controls
    with st.container(horizontal=True, vertical_alignment="bottom"):
        fixed, unit, bands = _fix(results, but=[axis]), _unit(), _bands()
    curves: dict[str, list[tuple[Any, Replicates]]] = {}
    for value, each in along(results, axis, **fixed):
        curves.setdefault(each.learner, []).append((value, each))
    if not curves:
        return
    with top:
        frame.finding(curve_finding(results, axis, next(iter(curves.values())), unit))
        if len(curves) > 1:
            show_chart(charts.overlay_chart(results, unit, bands, **fixed), "overlay")
    for learner, curve in curves.items():
        with top if len(curves) == 1 else st.container():
            show_chart(charts.terms_chart(results, learner, unit, bands, **fixed), f"terms-{learner}")
        (start, first), (end, last) = curve[0], curve[-1]
        if awaited(results, learner):
            st.write(no_verdict(results))
        elif last is not first:
            span = f"From {format_value(start)} to {format_value(end)}"
            st.write(plain(f"{span}, {describe_change(first, last, unit)} {_about_intervals(results)}"))
    st.caption(_TERMS)


def _committees(results: Results) -> None:
    top = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        fixed, unit, bands = _fix(results), _unit(), _bands()
    found = settings(results, **fixed)
    if not found:
        return
    first, *others = found if results.complete else found[:1]
    pairs = {
        f"From the {charts.named(first.learner, {})} to the {charts.named(each.learner, {})}": each
        for each in others
    }
    with top:
        span = next(iter(pairs), "")
        frame.finding(
            change_finding(span, first, pairs[span], unit) if span else split_finding(results, first, unit)
        )
        show_chart(charts.side_by_side_chart(results, unit, bands, **fixed), "side-by-side")
    st.caption(_TERMS)
    if not results.complete:
        st.write(no_verdict(results))
    for span, each in pairs.items():
        st.write(plain(f"{span}, {describe_change(first, each, unit)}"))
    if any(can(each.trials[0], "boosting") for each in found):
        st.caption(
            "Bagging lets models trained on bootstraps vote. Boosting trains each model on what the earlier "
            "ones got wrong; over whole sequences that is a heuristic, without AdaBoost's guarantee."
        )


def _one_setting(results: Results) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        (chosen, fixed), unit = _choose_setting(results), _unit()
    frame.finding(split_finding(results, chosen, unit))
    show_chart(charts.waterfall_chart(results, chosen.learner, unit, **fixed), "waterfall")
    st.caption(_TERMS)
    if (tied := chosen.tally(unit).tied.mean()) > 0.05:
        st.caption(f"The main prediction is a tie for {tied:.0%} of the {unit}s.")
    label = _choose_label(chosen) if unit == "item" and len(chosen.truth.names) > 2 else None
    show_chart(case_tree_chart(results, chosen.learner, unit, label, **fixed), "tree")
    if unit == "item":
        show_chart(charts.label_terms_chart(results, chosen.learner, **fixed), "labels")


def _choose_label(chosen: Replicates) -> str | None:
    labels = {"all": None} | {f"is-{label}": label for label in chosen.tally().by_label()["label"]}
    picked = controls.select(
        "Labels in the tree",
        labels,
        "tree.labels",
        format_func=lambda option: "All labels" if option == "all" else f"{labels[option]} against the rest",
        help="With only two labels there is no unlucky variance. Pick one to see that simpler tree.",
        width=300,
    )
    return labels[picked]


def _examples(results: Results) -> None:
    with (row := st.container(horizontal=True, vertical_alignment="bottom")):
        (chosen, fixed), unit = _choose_setting(results), _unit()
        kind = controls.segments("Sequences", _KINDS, "extreme", "unstable")
    ranked = extreme_sequences(chosen.tally(unit), kind)
    if ranked.empty:
        st.info(f"No test sequence is {kind} at this setting.")
        return
    names = {number: sequence_name(results, chosen, number) for number in ranked["sequence"].tolist()}
    with row:
        number = controls.select("Example", names, "example.sequence")
    starts = int(chosen.truth.lengths[number]) - MOST_ITEMS + 1
    first = controls.slider("First item shown", "example.first", 1, 1, starts) if starts > 1 else 1
    frame.finding(example_finding(names[number], ranked.set_index("sequence").loc[number], unit))
    show_chart(vote_chart(results, chosen.learner, number, first, **fixed), "votes")
    st.caption(_TERMS)
    terms = {term: style.title for term, style in charts.TERM_STYLES.items()}
    table = ranked[list(terms)].rename(columns=terms)
    table.insert(0, "Sequence", list(names.values()))
    title = f"{_KINDS[kind]} test sequences: {charts.named(chosen.learner, fixed)}"
    show_table(table, title, "extremes", percent=list(terms.values()))


def _propagation(results: Results) -> None:
    learners = recurrent_learners(results)
    if not learners:
        st.info("This view needs a window classifier at two or more output contexts.")
        return
    top = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        learner = _choose_learner(learners)
        fixed = _fix(results.only(learner), but=[OUTPUT_CONTEXT, BEAM])
    sentences = explain_propagation(results, learner, **fixed)
    if not sentences:
        st.info("The curves appear once two output contexts have been decoded greedily.")
        return
    *measured, moral = sentences
    settled = not awaited(results, learner)
    with top:
        frame.finding(upper_first(moral.removeprefix("So ")) if settled else no_verdict(results))
        columns = st.columns(2)
    if settled:
        listed = "".join(f"- {plain(sentence)}\n" for sentence in measured)
        st.container(border=True).markdown(f"{_QUESTION}\n\n{listed}\n{_about_intervals(results)}")
    for show, column in zip(PROPAGATION_CHARTS, [*columns, *st.columns(2)], strict=True):
        with column:
            show_chart(propagation_chart(results, learner, show, **fixed), f"propagation-{show}")
    if settled and (answer := explain_beam(results, learner, **fixed)):
        st.container(border=True).write(f"**Does a beam win it back?** {plain(answer)}")


def _about_intervals(results: Results) -> str:
    trial = results.trials[0]
    loss = mean_loss(results, {trial.sample: trial.predictions["test"]})
    if not math.isnan(loss.margin):
        return "Brackets hold 95% intervals, which allow for chance in the test data."
    return (
        f"An interval needs more test {loss.unit}s than the {loss.n_units} here, so any change may be chance."
    )


def _unit() -> Unit:
    help = "A whole sequence counts as one answer, which is right only if all its labels are."
    return controls.segments("Unit", _UNITS, "unit", help=help)


def _bands() -> str:
    help = "More replicates narrow the first kind of uncertainty. Only more test data narrows the second."
    return controls.segments("Uncertainty from", _BANDS, "bands", help=help)


def _fix(results: Results, but: list[str] | None = None) -> dict[str, Any]:
    """A select box for everything that varies, bar some."""
    return {
        axis: controls.select(
            charts.axis_title(results, axis),
            values,
            f"shown.{axis}",
            values[-1 if axis == SIZE else len(values) // 2],
            format_func=format_value,
            width=190,
        )
        for axis, values in axes(results).items()
        if axis not in (but or [])
    }


def _choose_learner(learners: list[str]) -> str:
    return controls.learner(learners, width=240) if len(learners) > 1 else learners[0]


def _choose_setting(results: Results) -> tuple[Replicates, dict[str, Any]]:
    learner = _choose_learner(list(dict.fromkeys(each.learner for each in settings(results))))
    own = results.only(learner)
    # If the chosen setting has no finished trial yet, show one that has. The chart's title says which.
    chosen = (settings(own, **_fix(own)) or settings(own))[0]
    return chosen, place_of(results, chosen)
