"""The Papers page: each claim of the two papers, put to the test."""

from functools import partial

import streamlit as st

from seqexplore.data.datasets import DATASETS
from seqexplore.engine.provisional import progress_note
from seqexplore.engine.results import Results
from seqexplore.reports.sentences.findings import claims_finding
from seqexplore.teaching.papers.catalogue import KERNELS, REPRODUCTIONS, reproductions
from seqexplore.teaching.papers.claims import HOW_VERDICTS_ARE_REACHED, Claim, Reproduction, Runs
from seqexplore.teaching.papers.exhibits import claims_table, exhibits
from seqexplore.ui.session.running import run_panels
from seqexplore.ui.widgets import controls, frame
from seqexplore.ui.widgets.show import plain, show

_VIEWS = {"claims": "Claims", "figures": "Figures and tables"}
_BADGES = {
    "holds": ":blue-badge[:material/check: Holds]",
    "does not hold": ":orange-badge[:material/close: Does not hold]",
    "not distinguishable": ":gray-badge[:material/question_mark: Not distinguishable]",
}
_TERMS = (
    "Loss is the share of wrong labels in a sequence, averaged over sequences. Points are percentage points. "
    "SLE is the ensemble that selects from all the learners. IC is how many items a window sees on each "
    "side, and OC how many labels it is fed back, from the left (L) or the right (R)."
)


def render() -> None:
    frame.header(
        "Papers",
        "Run the two papers' experiments at full size, and see which of their claims hold here. "
        "Every verdict is computed from the results.",
    )
    titles = {name: build().title for name, build in REPRODUCTIONS.items()}
    with st.sidebar:
        name = controls.radio("Experiment", titles, "paper", horizontal=False)
        kernel = _choose_kernel() if name == "ocr" else "linear"
        (chosen,) = reproductions(name, kernel)
        flag = "" if kernel == "linear" else f" --kernel {kernel}"
        st.caption(f"{plain(chosen.paper)}. From a terminal: `seqexplore reproduce {name}{flag} --out DIR`")
    unjudged = partial(_claims, chosen, {})
    if _data_is_here(chosen):
        run_panels(list(chosen.specs.values()), partial(_draw, chosen), shareable=False, waiting=unjudged)
    else:
        unjudged()


def _choose_kernel() -> str:
    help = "The paper uses linear models. A kernel lets the boundaries between letters curve."
    return controls.select("Kernel", KERNELS, "kernel", help=help)


def _data_is_here(chosen: Reproduction) -> bool:
    """The claims can be read with no download, so one starts only when it is asked for."""
    needed = dict.fromkeys(DATASETS[str(spec.data.dataset)] for spec in chosen.specs.values())
    missing = [dataset.about for dataset in needed if not dataset.is_local()]
    for about in missing:
        st.info(plain(f"This needs “{about.title}”, which is downloaded once. {about.credit} {about.terms}"))
    if missing and st.button("Download", type="primary", icon=":material/download:"):
        with st.spinner("Downloading"):
            for spec in chosen.specs.values():
                spec.data.load()
        st.rerun()
    return not missing


def _draw(chosen: Reproduction, results: list[Results]) -> None:
    runs = dict(zip(chosen.specs, results, strict=True))
    if controls.view(_VIEWS) == "claims":
        _claims(chosen, runs)
        return
    available = exhibits(chosen, runs)
    if not available:
        st.info("The figures appear when their experiment has finished.")
        return
    available["Claims and verdicts"] = partial(claims_table, chosen, runs)
    label = controls.select("Show", available, "figure", width=320)
    with st.spinner("Computing"):
        item = available[label]()
    show(item, "exhibit")


def _claims(chosen: Reproduction, runs: Runs) -> None:
    """Every verdict at a glance, then the figures behind each."""
    with st.spinner("Judging"):
        findings = [claim.finding(runs) if runs else None for claim in chosen.claims]
    frame.finding(claims_finding([each and each.verdict for each in findings]))
    badges = [
        _BADGES[finding.verdict] if finding else _waiting(claim, runs)
        for claim, finding in zip(chosen.claims, findings, strict=True)
    ]
    lines = [f"{badge} {plain(claim.text)}" for badge, claim in zip(badges, chosen.claims, strict=True)]
    st.container(key="main-picture").markdown("\n1. ".join([f"**{plain(chosen.title)}**", *lines]))
    st.subheader("Published and measured")
    st.caption(_TERMS)
    for claim, finding, badge in zip(chosen.claims, findings, badges, strict=True):
        stated, published, measured = st.container(border=True).columns([5, 3, 5])
        stated.markdown(f"**{plain(claim.text)}**  \n{badge}")
        published.markdown(f":gray[Published ({plain(claim.source)})]  \n{plain(claim.published)}")
        if finding:
            measured.markdown(f":gray[Measured]  \n{plain(finding.measured)}")
    st.subheader("Where this differs from the paper")
    st.markdown("".join(f"- {plain(each)}\n" for each in chosen.differences))
    st.subheader("How a verdict is reached")
    st.write(plain(HOW_VERDICTS_ARE_REACHED))


def _waiting(claim: Claim, runs: Runs) -> str:
    needed = [runs[name] for name in claim.needs if name in runs]
    if not any(each.trials or each.failures for each in needed):
        return ":gray-badge[Not run yet]"
    return f":gray-badge[No verdict yet: {progress_note(*needed).removeprefix('provisional, ')}]"
