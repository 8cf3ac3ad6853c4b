"""The Ensemble page: SLE over the sweep's stored models."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from seqexplore.analysis.combination import METHODS
from seqexplore.analysis.measures import measure_named
from seqexplore.analysis.selection import ENSEMBLES, VARIANTS, WEIGHTINGS, Variant
from seqexplore.analysis.spans import is_bio
from seqexplore.charts import ensemble as charts
from seqexplore.charts.comparison import title_of
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results
from seqexplore.experiments.sle import ablation, ballots, diversity
from seqexplore.experiments.sle.ensemble import TITLES, Ensemble, ensemble, unsettled
from seqexplore.learners.registry import ENSEMBLE
from seqexplore.reports.result_tables import decisions_table
from seqexplore.reports.sentences.committee import committee_finding, steps_finding, without_finding
from seqexplore.reports.sentences.verdicts import no_verdict
from seqexplore.ui.session.running import experiment_page
from seqexplore.ui.widgets import controls, frame
from seqexplore.ui.widgets.grids import sweep_spec
from seqexplore.ui.widgets.model_download import ensemble_download
from seqexplore.ui.widgets.samples import choose_fold, choose_size, has_models, show_labelled
from seqexplore.ui.widgets.show import show, show_chart, show_charts, show_table, titled
from seqexplore.ui.widgets.sidebar import choose_measure

_VIEWS = {
    "result": "Result",
    "mistakes": "Mistakes",
    "steps": "Step by step",
    "votes": "Votes",
    "variants": "16 variants",
    "without": "Leave one out",
}
_COLUMNS = {"learner": "Learner", "setting": "Setting", "votes": "Votes", "share": "Share"}


def render() -> None:
    frame.header(
        "Ensemble",
        "The Structured Learning Ensemble (SLE) builds a committee from the sweep's models. At each step it "
        "gives one more vote to the model that helps the committee most on validation data. Bagged selection "
        "adds up many short selections, each on a resample of that data, to overfit it less.",
    )
    experiment_page(sweep_spec, _draw)


def _draw(results: Results) -> None:
    if not has_models(results):
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        view = controls.view(_VIEWS)
        st.space("stretch")
        with controls.fold("Variant", "variant", menu=True, icon=":material/tune:"):
            variant, constrained = _choose_variant(results)
            sample = choose_fold(results, choose_size(results))
        measure = choose_measure(results)
    with st.spinner("Selecting the ensemble"):
        chosen = ensemble(results, sample, measure, variant, constrained=constrained)
    draw = [_result, _mistakes, _steps, _votes, _variants, _without]
    dict(zip(_VIEWS, draw, strict=True))[view](chosen)


def _choose_variant(results: Results) -> tuple[Variant, bool]:
    """Also whether to keep to legal transitions."""
    helps = {name: each.help for name, each in ENSEMBLE.parameters.items()}
    usual = ENSEMBLES[controls.segments("Ensemble", TITLES, "ensemble")]
    constrained = is_bio(results.samples[0].names) and controls.toggle(
        "Forbid illegal transitions", "sle.constrained", help=helps["constrained"]
    )
    method = controls.radio("Combine by", METHODS, "sle.method", help=helps["method"])
    if usual.bags:
        return replace(usual, method=method), constrained
    variant = Variant(
        method,
        controls.radio(
            "Start",
            (0, 5),
            "sle.start",
            format_func=lambda count: f"with the {count} best models" if count else "empty",
        ),
        controls.radio("Weights", WEIGHTINGS, "sle.weighting", help=helps["weighting"]),
        controls.toggle("Add ensembles back", "sle.add_back", help=helps["add_back"]),
    )
    return variant, constrained


def _use(variant: Variant) -> None:
    controls.choose("ensemble", "sle")
    for name in ("method", "start", "weighting", "add_back"):
        controls.choose(f"sle.{name}", getattr(variant, name))


def _losses(chosen: Ensemble) -> dict[str, str]:
    """The headings of the two columns of losses."""
    noun = measure_named(chosen.measure).noun
    return {"validation_loss": f"Validation {noun}", "test_loss": f"Test {noun}"}


def _scores(chosen: Ensemble) -> str:
    scale = measure_named(chosen.measure)
    validation, test = (scale.shown(chosen.loss(part)) for part in ("validation", "test"))
    return f"{scale.noun} is {validation:.2%} on validation data and {test:.2%} on test data"


def _result(chosen: Ensemble) -> None:
    frame.finding(committee_finding(chosen))
    show_charts({"shares": charts.shares_chart(chosen), "single": charts.single_chart(chosen)})
    if len(chosen.selection.models()) == 1 and not unsettled(chosen):
        st.info(
            "A committee needs members that are about as good as each other and make different mistakes. "
            "Try more learners, or harder data such as the blotted dates.",
            icon=":material/lightbulb:",
        )
    _members(chosen, chosen.selection.best_step)
    st.caption(
        f"Points are percentage points of test {measure_named(chosen.measure).noun}. The lead's interval "
        "compares the two on the same sequences, so it can leave out zero where the chart's lines overlap. "
        f"{_described(chosen)} {ENSEMBLE.parameters['method'].help}"
    )
    ensemble_download(chosen)


def _described(chosen: Ensemble) -> str:
    selection, kept = chosen.selection, len(chosen.selection.models())
    combined = f", combined by {METHODS[selection.variant.method]}" if kept > 1 else ""
    models = (
        f"{kept} of the {len(chosen.pool)} models{combined}" if len(chosen.pool) > 1 else "the only model"
    )
    steps, bags = len(selection.losses), selection.variant.bags
    what = f"all {steps} votes of its {bags} selections" if bags else f"step {selection.best_step} of {steps}"
    opening = f"So far {chosen.title} would keep" if unsettled(chosen) else f"{chosen.title} kept"
    return f"{opening} {what}: {models}."


def _members(chosen: Ensemble, step: int) -> None:
    scale, losses = measure_named(chosen.measure), _losses(chosen)
    show_table(
        _member_rows(chosen, step),
        f"The models selected by step {step}",
        "members",
        percent=["Share", *losses.values()],
        caption=f"A model can be picked many times. The {scale.plural} are its own: a weak model can still "
        "earn votes by being right where the others are wrong.",
    )


@reused
def _member_rows(chosen: Ensemble, step: int) -> pd.DataFrame:
    shown = measure_named(chosen.measure).shown_table(chosen.members(step))
    return titled(shown.round({"votes": 2}), _COLUMNS | _losses(chosen))


def _mistakes(chosen: Ensemble) -> None:
    counts = diversity.mends(chosen)
    single = f"The best single model ({title_of(chosen.best_single.learner)})"
    if counts.mistakes:
        frame.finding(
            f"{single} gets {counts.mistakes:,} of the test items wrong. {chosen.title} mends "
            f"{counts.mended:,} of them, and spoils {counts.broken:,} that it had right."
        )
    else:
        frame.finding(f"{single} makes no mistake on the test data, so there is nothing to mend.")
    show_chart(charts.mends_chart(chosen), "mends")
    if counts.mistakes:
        st.markdown(
            f"Some member of the ensemble is right on **{counts.by_members:,}** of those mistakes "
            f"({counts.by_members / counts.mistakes:.0%}), but it has to win the vote."
        )
    if diversity.overlap(chosen).empty:
        st.info("The pool has one learner. Add another in the sidebar to see how alike their mistakes are.")
    elif counts.mistakes:
        show_chart(charts.overlap_chart(chosen), "overlap")


def _steps(chosen: Ensemble) -> None:
    kept = chosen.selection.best_step
    frame.finding(steps_finding(chosen))
    show_chart(
        charts.steps_chart(chosen, controls.linked("sle.step", kept, 1, len(chosen.selection.losses))),
        "steps",
    )
    show_chart(charts.gap_chart(chosen, kept), "gap")


def _votes(chosen: Ensemble) -> None:
    finding, picture, picker, below = (st.container() for _ in range(4))
    selection = chosen.selection
    with below:
        step = controls.slider(
            "Selection step",
            "sle.step",
            selection.best_step,
            1,
            len(selection.losses),
            help=_described(chosen),
        )
    contested = ballots.contested(chosen, step)
    total = len(chosen.results.truth(chosen.sample))
    with finding:
        lead = contested["vote"] - contested["transition"]
        frame.finding(
            f"With these members, the two ways to combine differ on {len(contested):,} of {total:,} test "
            f"sequences. Weighted transition makes fewer mistakes on {(lead > 0).sum():,}, and the vote on "
            f"{(lead < 0).sum():,}."
            if len(contested)
            else "With these members, the vote and weighted transition agree on every test sequence."
        )
    with picker:
        sequence = _choose_sequence((contested["sequence"] + 1).tolist(), total)
        ballot = ballots.ballot(chosen, sequence, step)
        first, spare = 1, len(ballot.items) - charts.MOST_POSITIONS
        if spare > 0:
            parting = int(np.argmax(ballot.items["transition"] != ballot.items["vote"]))
            first = st.slider("First item shown", 1, spare + 1, min(max(parting - 3, 1), spare + 1))
        rows = {title.capitalize(): ballot.items[method].tolist() for method, title in METHODS.items()}
        shown = slice(first - 1, first - 1 + charts.MOST_POSITIONS)
        show_labelled(chosen.results, chosen.sample, sequence, rows, shown)
    with picture:
        show_chart(charts.lattice_chart(chosen, sequence, step, first), "lattice")
    _members(chosen, step)


def _choose_sequence(contested: list[int], total: int) -> int:
    """It opens on the first that is contested. On the page, sequences count from 1."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = controls.number(
            "Test sequence", "sle.sequence", contested[0] if contested else 1, 1, total, width=160
        )
        jumps = {
            "Previous difference": max((each for each in contested if each < number), default=None),
            "Next difference": min((each for each in contested if each > number), default=None),
        }
        for label, to in jumps.items():
            st.button(label, on_click=controls.choose, args=("sle.sequence", to), disabled=to is None)
    return number - 1


@contextmanager
def _progress(text: str) -> Iterator[ablation.Progress]:
    slot = st.empty()
    yield lambda share: slot.progress(share, text)
    slot.empty()


def _waiting(results: Results) -> bool:
    """Many selections are too slow to repeat for every trial that arrives."""
    if not results.pending:
        return False
    return not st.toggle("Some trials have not run. Show this for the finished ones", key="sle-partial")


def _variants(chosen: Ensemble) -> None:
    results, sample, measure = chosen.results, chosen.sample, chosen.measure
    if _waiting(results):
        return
    if chosen.selection.variant.bags or chosen.selection.legal is not None:
        st.caption("These are the paper's variants of SLE, with no bagging and no limit on transitions.")
    with _progress("Selecting an ensemble for each variant") as progress:
        variants = ablation.variants(results, sample, measure, progress)
    if unsettled(chosen):
        frame.finding(f"Four two-way decisions make 16 variants. {no_verdict(results)}")
    else:
        _offer_the_best(chosen, variants)
    show_charts({"decisions": charts.decisions_chart(chosen), "variants": charts.variants_chart(chosen)})
    if len(results.samples) == 1 or st.toggle("Average over every fold, at every size", key="sle-every"):
        with _progress("Selecting on every sample") as progress:
            show(decisions_table(ablation.decision_means(results, measure, progress), measure), "means")
    losses, shown = _losses(chosen), measure_named(measure).shown_table(variants)
    named = shown.rename(columns=lambda name: losses.get(name, name.capitalize()))
    show_table(named, "Every variant", "every-variant", percent=list(losses.values()), height="content")


def _offer_the_best(chosen: Ensemble, variants: pd.DataFrame) -> None:
    best, losses = VARIANTS[variants["chosen"].idxmax()], variants["validation_loss"]
    choices = "; ".join(f"{name}: {choice}" for name, choice in best.described().items())
    tied = int((losses == losses.min()).sum())
    among = f", as the first of {tied} that tie" if tied > 1 else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container():
            frame.finding(f"Four two-way decisions make 16 variants. Validation chooses {choices}{among}.")
        st.button("Use this variant", on_click=_use, args=(best,), disabled=best == chosen.selection.variant)


def _without(chosen: Ensemble) -> None:
    if _waiting(chosen.results):
        return
    with _progress("Selecting again without each learner") as progress:
        without = ablation.leave_one_out(chosen, progress)
    if without.empty:
        st.info("The pool has one learner. Add another in the sidebar to see what each one adds.")
        return
    frame.finding(without_finding(chosen, without))
    show_chart(charts.leave_one_out_chart(chosen), "without")
    losses = _losses(chosen)
    names = {"learner": "Without", **losses, "difference": "Change"}
    names |= {} if unsettled(chosen) else {"distinguishable": "Distinguishable"}
    show_table(
        titled(measure_named(chosen.measure).shown_table(without), names),
        f"{chosen.title} without each learner",
        "without-table",
        percent=[*losses.values(), "Change"],
        caption=f"With every learner, its {_scores(chosen)}. A change is distinguishable where its line "
        "leaves out zero.",
    )
