"""The Experiments page: past experiments, and studies and specs from elsewhere."""

import textwrap
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl

import streamlit as st

from seqexplore.analysis.measures import MEASURES
from seqexplore.core.errors import InputError
from seqexplore.core.wording import counted
from seqexplore.engine.plan import plan
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Spec, spec_text
from seqexplore.engine.storage.store import LOCAL_OWNER, Experiment
from seqexplore.learners.registry import FAMILIES
from seqexplore.reports.study import STUDY_SUFFIX, load_study
from seqexplore.ui.session.owner import is_owner
from seqexplore.ui.session.running import app_queue, close_results, errors_shown, open_results, run_panel
from seqexplore.ui.session.visitor import visitor_id
from seqexplore.ui.shell import SECTIONS, page
from seqexplore.ui.widgets import frame
from seqexplore.ui.widgets.show import plain, plain_problem, show_table, titled

_SPEC = "experiments-spec"
_AT_A_TIME = 15
_SHOW_ANY_RESULTS = ("sweep", "ensemble", "compare", "inspect", "windows", "bias-variance")


def render() -> None:
    frame.header(
        "Experiments",
        "Everything that you run is kept. Reopen it here, or open a file that someone has given you.",
    )
    with errors_shown():
        _open_file()
    if _SPEC in st.session_state:
        with st.container(border=True), errors_shown():
            _run_spec(*st.session_state[_SPEC])
    with errors_shown():
        _past_experiments()
    if not is_owner():
        st.caption(
            "These are this browser's. If you started the app, open the owner's link that it printed to see "
            "those from Python and the command line too."
        )


def _open_file() -> None:
    file = st.sidebar.file_uploader(
        f"Open a study ({STUDY_SUFFIX}: finished results) or a spec (.toml: a setup to run)",
        [STUDY_SUFFIX, ".toml"],
        help="Both come from “Repeat and share”, under the charts of any experiment.",
    )
    if file is None or file.file_id == st.session_state.get("experiments-file"):
        return
    if file.name.lower().endswith(STUDY_SUFFIX):
        _browse(load_study(file), file.name)
    else:
        try:
            st.session_state[_SPEC] = (Spec.from_toml(spec_text(file.getvalue())), file.name)
        except InputError as error:
            raise InputError(f"{file.name}: {error}") from error
        st.session_state["experiments-file"] = file.file_id


def _run_spec(spec: Spec, title: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(title)}**: {plain(spec.data.title)}", width="stretch")
        st.button("Close", on_click=st.session_state.pop, args=(_SPEC,))

    def draw(results: Results) -> None:
        losses = {"validation_loss": "Validation", "test_loss": "Test"}
        names = {
            "learner": "Learner",
            "size": "Training size",
            "fold": "Fold",
            "setting": "Setting",
            **losses,
        }
        if not spec.replicates:  # replicates have no validation data to choose by
            scale = MEASURES[results.spec.measure]
            best = titled(scale.shown_table(results.best()), names)
            caption = f"{scale.title}: {scale.better} is better."
            show_table(best, "Each learner at its best setting", "best", list(losses.values()), caption)
        if st.button("See the charts", type="primary", icon=":material/show_chart:"):
            _browse(results, title)

    run_panel(spec, draw)


def _past_experiments() -> None:
    store = app_queue().store
    owners = [visitor_id(), LOCAL_OWNER] if is_owner() else [visitor_id()]
    past = [(each, owner) for owner in owners for each in store.experiments(owner)]
    if store.problem:
        st.warning(plain_problem(store.problem), icon=":material/warning:")
    unfinished = sum(each.finished < each.wanted for each, _ in past)
    if not past:
        frame.finding("None yet. Whatever you run is kept here, and the sidebar opens a study or a spec.")
        st.page_link(page("sweep"), label="Run one on the Sweep page")
        return
    state = f"{unfinished:,} not finished" if unfinished else "with every trial stored"
    frame.finding(f"You have {counted(len(past), 'experiment')}, {state}.")
    shown = st.session_state.setdefault("experiments-shown", _AT_A_TIME)
    latest, *earlier = sorted(past, key=lambda entry: -entry[0].started)[:shown]
    with st.container(key="main-picture"):
        _row(*latest)
    for experiment, owner in earlier:
        _row(experiment, owner)
    if len(past) > shown:
        more = {"experiments-shown": shown + _AT_A_TIME}
        st.button(
            f"Show older ones ({len(past) - shown:,} more)", on_click=st.session_state.update, args=(more,)
        )


def _row(experiment: Experiment, owner: str) -> None:
    key = f"experiment-{experiment.id}"
    started = datetime.fromtimestamp(experiment.started, UTC) - timedelta(
        minutes=st.context.timezone_offset or 0
    )
    name, query = _linked(experiment)
    choices = ", ".join(f"{key}={value}" for key, value in query.items() if key not in ("data", "learners"))
    facts = [
        page(name).title if name else "From a spec, Python or the command line",
        f"{started:%Y-%m-%d %H:%M}",
        f"{experiment.finished:,} of {experiment.wanted:,} trials",
        textwrap.shorten(choices, 120, placeholder=" …"),
    ]
    with st.container(horizontal=True, vertical_alignment="center", border=True, key=key):
        details = plain(" · ".join(filter(None, facts)))
        st.markdown(f"**{plain(experiment.title.strip())}**  \n{details}", width="stretch")
        reopen = st.button("Reopen", key=f"{key}-reopen")
        with st.popover("Delete"):
            st.write("Trials that no other experiment uses are deleted too. Your pins stay.")
            delete = st.button("Delete for good", type="primary", key=f"{key}-delete")
    with errors_shown():
        if reopen:
            _reopen(experiment, owner)
        if delete:
            _delete(experiment, owner)


def _linked(experiment: Experiment) -> tuple[str, dict[str, str]]:
    """The page that set an experiment up, if it still exists, and its query."""
    name, _, query = experiment.link.partition("?")
    pages = {entry[0] for entries in SECTIONS.values() for entry in entries}
    return name if name.replace("-", "_") in pages else "", dict(parse_qsl(query, keep_blank_values=True))


def _reopen(experiment: Experiment, owner: str) -> None:
    """Open its page with the old controls, to see it or finish it. Failing that, browse what is stored."""
    results = app_queue().store.open(experiment.id, owner)
    name, query = _linked(experiment)
    with suppress(InputError):
        today = plan(results.spec)
        # If a learner has been revised since, its trials have new keys. They are trained again only if
        # the experiment has to be finished anyway.
        if today.keys == _keys(results) or (not results.complete and today.has_settings_of(results)):
            if name not in ("", "experiments"):
                close_results()
                st.switch_page(page(name), query_params=query)
            if not results.complete:
                st.session_state[_SPEC] = (results.spec, experiment.title)
                st.rerun()
    _browse(results, experiment.title, name, query.get("view"))


def _delete(experiment: Experiment, owner: str) -> None:
    queue = app_queue()
    with suppress(InputError):  # a damaged one can be deleted all the same
        keys = _keys(queue.store.open(experiment.id, owner))
        for job in [job for job in queue.running(owner) if job.plan.keys == keys]:
            queue.cancel(job)
    queue.store.delete(experiment.id, owner)
    st.rerun()


def _browse(results: Results, title: str, own_page: str = "", view: str | None = None) -> None:
    if not results.trials:
        raise InputError(f"{title} has no finished trial to show. Set the experiment up and run it again.")
    open_results(results, title)
    if own_page in _SHOW_ANY_RESULTS:
        st.switch_page(page(own_page), query_params={"view": view} if view else None)
    if results.spec.replicates:
        st.switch_page(page("bias_variance"))
    only_windows = all(name in FAMILIES and FAMILIES[name].has("window") for name in results.spec.grids)
    st.switch_page(page("windows" if only_windows else "sweep"))


def _keys(results: Results) -> list[str]:
    return [slot.key for slot in results.slots]
