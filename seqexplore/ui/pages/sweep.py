"""The Sweep page: each learner's loss against its parameters."""

from functools import partial

import streamlit as st

from seqexplore.analysis.measures import MEASURES
from seqexplore.charts import sweeps as charts
from seqexplore.charts.comparison import title_of
from seqexplore.charts.contours import surface_chart
from seqexplore.charts.knob import sweep_chart
from seqexplore.data.splits import PARTS
from seqexplore.engine.results import Results
from seqexplore.experiments.declared import declaration
from seqexplore.experiments.knob import shown_sample
from seqexplore.experiments.sweeps import cautions, not_converged, varied_parameters
from seqexplore.reports.result_tables import leaderboard_table
from seqexplore.reports.sentences.findings import fit_finding, surface_finding, sweep_finding, trials_finding
from seqexplore.reports.sentences.verdicts import ranking_verdict
from seqexplore.ui import shell
from seqexplore.ui.session import pins
from seqexplore.ui.session.running import experiment_page
from seqexplore.ui.widgets import controls, frame
from seqexplore.ui.widgets.feature_blocks import feature_view, has_feature_view
from seqexplore.ui.widgets.grids import sweep_spec
from seqexplore.ui.widgets.model_download import model_download
from seqexplore.ui.widgets.samples import has_models
from seqexplore.ui.widgets.show import plain, show, show_charts, show_table, titled
from seqexplore.ui.widgets.sidebar import choose_view_and_measure

_VIEWS = {
    "curves": "Curves",
    "each": "One by one",
    "leaderboard": "Leaderboard",
    "pairs": "Two parameters",
    "fit": "One fit",
    "trials": "All trials",
}


def render() -> None:
    frame.header(
        "Sweep",
        "Every learner has a knob that trades fitting the training data against doing well on new data. "
        "A sweep trains it at several values, and keeps the one that does best on validation data. "
        "Drag the slider, or press Play, to see each model label the same example.",
    )
    experiment_page(sweep_spec, _draw)


def _draw(results: Results) -> None:
    if not has_models(results):
        return
    of_features = {"features": "Features"} if has_feature_view(results) else {}
    view, measure = choose_view_and_measure(of_features | _VIEWS, results)
    views = {"curves": _all_curves, "each": _curves, "leaderboard": _leaderboard, "pairs": _pairs}
    (views | {"features": feature_view, "fit": _one_fit, "trials": _trials})[view](results, measure)


def _all_curves(results: Results, measure: str) -> None:
    frame.finding(sweep_finding(results, measure))
    show(sweep_chart(results, measure), "sweep")
    if warnings := cautions(results, measure):
        lines = [plain(f"{title_of(each.learner)}: {each.message}") for each in warnings]
        st.warning("  \n".join(lines), icon=":material/warning:")


def _curves(results: Results, measure: str) -> None:
    started = {trial.learner for trial in results.trials}
    axes = [(name, each) for name in results.spec.grids for each in varied_parameters(results, name)]
    if not axes:
        st.info("No parameter has more than one value. Add some under “Values to try” to get a curve.")
        return
    frame.finding(sweep_finding(results, measure))
    once = "" if results.complete else " once a learner's trials are in"
    st.caption(
        f"{MEASURES[measure].better.capitalize()} is better, and the charts share one scale. "
        f"A ring marks the value that validation chooses{once}; the test data has no say."
    )
    warnings = cautions(results, measure)

    def curve(learner: str, parameter: str) -> None:
        chart = charts.loss_curve_chart(results, learner, parameter, measure, True)
        show(chart, f"{learner}-{parameter}")
        for caution in warnings:
            if caution.learner == learner and caution.parameter in (parameter, None):
                st.warning(plain(caution.message), icon=":material/warning:")

    def survivors(learner: str, _: str) -> None:
        show(charts.survivors_chart(results, learner, measure), f"{learner}-survivors")

    # Each curve against l1 has a row to itself, with the weights that survive beside it.
    panels = [(draw, *axis) for axis in axes if axis[1] == "l1" for draw in (curve, survivors)]
    panels += [(curve, *axis) for axis in axes if axis[1] != "l1"]
    for first in range(0, len(panels), 2):
        for column, (draw, learner, name) in zip(st.columns(2, gap="medium"), panels[first:], strict=False):
            if learner in started:
                with column:
                    draw(learner, name)


def _leaderboard(results: Results, measure: str) -> None:
    results = results.with_bagged_selection()
    pins.about_to_draw(results)
    frame.finding(ranking_verdict(results, results.samples[shown_sample(results)].size, measure))
    show(charts.leaderboard_chart(results, measure), "leaderboard")
    show(leaderboard_table(results, measure), "leaderboard-table")
    st.caption(
        "SLE and bagged selection are committees of the sweep's models, which vote on the labels. "
        "Both choose their members on the validation data."
    )
    model_download(results, measure)
    st.page_link(shell.page("ensemble"), label="Next: see which models SLE selected")


def _pairs(results: Results, measure: str) -> None:
    varied = {trial.learner: varied_parameters(results, trial.learner) for trial in results.trials}
    learners = [name for name, parameters in varied.items() if len(parameters) > 1]
    if not learners:
        st.info(
            "A contour plot needs a learner with two parameters that vary. In the sidebar, open “Values to "
            "try”. Pick one under “also vary”, such as the input context, and give it several values."
        )
        return
    with st.container(horizontal=True):
        learner = controls.learner(learners)

        def title(name: str) -> str:
            return declaration(learner, name).title

        x = controls.select("Across", varied[learner], f"{learner}.x", format_func=title)
        y = controls.select("Up", [n for n in varied[learner] if n != x], f"{learner}.y", format_func=title)
        part = controls.select("Data", PARTS, "part", "validation", format_func=str.capitalize)
    frame.finding(surface_finding(results, learner, x, y, measure))
    surface = partial(surface_chart, results, learner, x, y, measure, part=part)
    drawn = {f"surface-{exact}": surface(exact=exact) for exact in (False, True)}
    # Values that are no numbers, such as true and false, have no contours: the heatmap would come twice.
    if drawn["surface-False"].spec == drawn["surface-True"].spec:
        del drawn["surface-False"]
    show_charts(drawn)


def _one_fit(results: Results, measure: str) -> None:
    best = results.best(measure).drop_duplicates("learner")
    chosen = {learner: results.trials[place] for place, learner in best["learner"].items()}
    with st.container(horizontal=True):
        learner = controls.learner(chosen)
        sample = chosen[learner].sample
        trials = {results.setting(t): t for t in results.trials if (t.learner, t.sample) == (learner, sample)}
        trial = trials[
            controls.select("Setting", trials, f"{learner}.shown", results.setting(chosen[learner]))
        ]
    frame.finding(fit_finding(results, trial, measure))
    drawn = {"by-pass": charts.loss_by_pass_chart(trial), "objective": charts.objective_chart(trial)}
    if not any(drawn.values()):
        st.info("This learner trains in one step, so it has no passes to show.")
    elif drawn["by-pass"] and measure != "average_loss":
        st.caption(
            f"The curve is of average loss, not “{MEASURES[measure].title}”: a fit keeps that one figure of "
            "each pass. Other measures need the predictions, which are kept only of the finished model."
        )
    show_charts(drawn)
    if not trial.outcome.converged:
        st.warning(not_converged(trial), icon=":material/warning:")
    st.caption(
        f"A pass visits every training sequence once. Training took {trial.outcome.seconds:.2f} s of CPU."
    )


def _trials(results: Results, measure: str) -> None:
    frame.finding(trials_finding(results, measure))
    losses = {"train_loss": "Training", "validation_loss": "Validation", "test_loss": "Test"}
    names = {
        "learner": "Learner",
        "setting": "Setting",
        **losses,
        "seconds": "Seconds",
        "converged": "Converged",
    }
    if len(results.samples) > 1:
        names |= {"size": "Training size", "fold": "Fold"}
    scale = MEASURES[measure]
    table = titled(scale.shown_table(results.table(measure)).round({"seconds": 2}), names)
    caption = f"{scale.title}: {scale.better} is better."
    show_table(table, "Every trial", "trials", list(losses.values()), caption)
