"""Runs an experiment in the background, and redraws its results as they arrive."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import streamlit as st

from seqexplore.core.errors import InputError
from seqexplore.core.jit.decorator import is_compiling
from seqexplore.core.machine import cores
from seqexplore.core.reuse import reusing
from seqexplore.core.turns import in_turn, is_crowded
from seqexplore.core.wording import counted
from seqexplore.engine.estimate import cpu_seconds, missing_fits
from seqexplore.engine.fitting import silence_convergence_warnings
from seqexplore.engine.jobs.job import Job
from seqexplore.engine.jobs.queue import Queue
from seqexplore.engine.plan import Plan, plan
from seqexplore.engine.provisional import progress_note
from seqexplore.engine.results import Results
from seqexplore.engine.runner import failure_report, shared_queue
from seqexplore.engine.spec import Spec
from seqexplore.features.pretrained.progress import underway
from seqexplore.ui.session import pins
from seqexplore.ui.session.predictions import with_predictions_of
from seqexplore.ui.session.visitor import visitor_id
from seqexplore.ui.widgets import controls, sharing
from seqexplore.ui.widgets.show import plain, plain_problem
from seqexplore.ui.widgets.sidebar import DEFAULT_DATA, Data, choose_data, state_split
from seqexplore.ui.widgets.waiting import show_task
from seqexplore.ui.widgets.word_list import say_if_flattered

_MOST_OPENED = 100
_AUTORUN_SECONDS = 10
_MOST_CORES = 4  # that an estimate counts on, since part of every fit holds the interpreter
_HELD_SECONDS = 2  # between a running job's charts, for each other visitor who runs one
_ASKED = "run-asked"  # the page on which Run was clicked, until that page has been set up afresh

silence_convergence_warnings()

_opened: dict[str, tuple[Results, str]] = {}  # by visitor, so that a reload keeps it


def app_queue() -> Queue:
    return shared_queue(os.environ.get("SEQEXPLORE_SCHEDULER") or None)


@contextmanager
def errors_shown() -> Iterator[None]:
    """Bad input ends the block with a message instead of a traceback."""
    try:
        yield
    except InputError as error:
        st.error(plain(error), icon=":material/error:")


@contextmanager
def page_of_runs() -> Iterator[None]:
    """The shell puts this around a page."""
    st.session_state["plans-shown"] = set()
    with reusing():
        yield
    st.session_state.pop(_ASKED, None)  # the setup had a fault, and mending it should start nothing


def experiment_page(
    setup: Callable[[Data], Spec],
    draw: Callable[[Results], None],
    default_data: str = DEFAULT_DATA,
    waiting: Callable[[], None] | None = None,
) -> None:
    """The body of a page: the data and `setup`'s controls in the sidebar, then the run panel and `draw`.

    While a study is open, `draw` gets that instead, so it must rely on its argument alone.
    """

    def draw_with_notice(results: Results) -> None:
        with st.container():
            draw(results)
        say_if_flattered(results)

    opened = _opened.get(visitor_id())
    if opened is not None and controls.came_by_link("data"):
        st.toast(plain(f"{opened[1]} was closed, to show this link's setup."), duration="long")
        close_results()
        opened = None
    if opened is None:
        data = choose_data(default_data)
        with st.sidebar:
            spec = setup(data)
        state_split(spec)
        waiting = waiting or partial(show_task, spec)
        run_panels([spec], lambda results: draw_with_notice(results[0]), outside=True, waiting=waiting)
        return
    results, title = with_predictions_of(visitor_id(), opened[0]), opened[1]
    with st.container(horizontal=True, vertical_alignment="center", key="run-status"):
        st.markdown(f"Showing **{plain(title)}**: {len(results.trials):,} saved trials.")
        st.button("Close it", on_click=close_results)
    pins.about_to_draw(results)
    with errors_shown():
        draw_with_notice(results)
        _say_if_provisional(results)
    sharing.repeat_and_share(results)


def open_results(results: Results, title: str) -> None:
    """Have the pages show these results, with nothing trained, until the visitor closes them."""
    _opened[visitor_id()] = (results, title)
    for visitor in list(_opened)[:-_MOST_OPENED]:
        _opened.pop(visitor, None)


def close_results() -> None:
    _opened.pop(visitor_id(), None)


def run_panel(
    spec: Spec,
    draw: Callable[[Results], None],
    autorun: bool = False,
    shareable: bool = True,
    waiting: Callable[[], None] | None = None,
) -> None:
    """Counts, Run, progress and Cancel, then `draw` with the trials so far, or `waiting` if there is none.

    An experiment of a few seconds starts by itself, and so does any with `autorun`.
    """
    run_panels([spec], lambda results: draw(results[0]), autorun, shareable, waiting=waiting)


def run_panels(
    specs: Sequence[Spec],
    draw: Callable[[list[Results]], None],
    autorun: bool = False,
    shareable: bool = True,
    outside: bool = False,
    waiting: Callable[[], None] | None = None,
) -> None:
    """`run_panel` for several experiments at once; some of those that `draw` gets may be empty.

    With `outside`, the results hold the visitor's outside predictions too.
    """
    queue, owner = app_queue(), visitor_id()
    plans = [plan(spec) for spec in specs]
    page = st.session_state.get("controls-page", "")

    def jobs() -> list[Job]:
        return [job for each in plans if (job := queue.job(each, owner))]

    def pace() -> float | None:
        live = any(job.running for job in jobs()) or any(map(queue.is_training, plans))
        return redraw_seconds(_watchers()) if live else None

    def ask() -> None:
        """These plans may predate something typed without Enter, so the page's next run starts its own."""
        st.session_state[_ASKED] = page

    def starts_unasked() -> bool:
        """The queue remembers a job that has ended, so one that was cancelled or failed stays so."""
        untried = [each for each in plans if not queue.job(each, owner)]
        stored = [queue.results(each) for each in untried]
        if all(each.complete for each in stored):
            return False
        seconds = _seconds(untried, stored)
        return autorun or (seconds is not None and seconds <= _autorun_seconds())

    if st.session_state.get(_ASKED) == page or starts_unasked():
        link = f"{page}?{controls.query()}"
        for each in plans:
            queue.submit(each, owner, link=link)
    st.session_state.pop(_ASKED, None)
    timer, setup_changed = pace(), controls.watch()
    st.session_state.setdefault("plans-shown", set()).update(each.key for each in plans)

    @st.fragment(run_every=timer)
    @in_turn()  # as the shell does, since a fragment also runs without its page
    @reusing()
    def panel() -> None:
        # A fragment cannot change its own timer. Nor can it redo the setup, though a click in it may bring
        # along what was typed there. So run the whole page.
        if pace() != timer or setup_changed() or _ASKED in st.session_state:
            st.rerun()
        running = any(job.running for job in jobs())
        results = [_to_draw(each, queue.results(each, owner), running) for each in plans]
        if outside:
            results = [with_predictions_of(owner, each) for each in results]
        with st.container(horizontal=True, vertical_alignment="center", key="run-status"):
            if running:
                _progress(jobs(), "run")
            else:
                _offer(plans, results, ask, quiet=autorun)
        with st.container():
            _problems(queue, results)
        pins.about_to_draw(results)
        with st.container(), errors_shown():
            if any(each.trials for each in results):
                with st.container():
                    draw(results)
                _say_if_provisional(*results)
            elif waiting:
                waiting()
        if shareable and not running:
            sharing.repeat_and_share(results)
        controls.write_url()

    panel()


def _to_draw(plan: Plan, latest: Results, running: bool) -> Results:
    """The trials that a page shows. New ones mean new charts, which cost ten times the rest of a redraw.

    So a running job's are held back while other visitors wait, and for longer the more of them run jobs.
    """
    drawn = st.session_state.setdefault("run-drawn", {})
    if not running:
        drawn.pop(plan.key, None)
        return latest
    keys, since = drawn.get(plan.key, (None, 0.0))
    is_due = time.monotonic() >= since + _HELD_SECONDS * (_watchers() - 1)
    if keys is None or (is_due and not is_crowded()):
        drawn[plan.key] = set(latest.outcomes), time.monotonic()
        return latest
    return replace(latest, outcomes={key: each for key, each in latest.outcomes.items() if key in keys})


def _watchers() -> int:
    return len({job.owner for job in app_queue().running()})


def redraw_seconds(watchers: int) -> float:
    """The pause between redraws. It grows with the audience, whose redraws take time from the fits.

    It doubles at 6, 12, 24... watchers and is steady between, since each change reruns everyone's page.
    """
    return 1.5 * 2 ** ((watchers // 6).bit_length())


def other_jobs() -> None:
    """In the sidebar: the visitor's jobs that this page does not show, which go on all the same."""
    queue, owner, shown = app_queue(), visitor_id(), st.session_state.get("plans-shown", set())

    def elsewhere() -> list[Job]:
        return [job for job in queue.running(owner) if job.plan.key not in shown]

    @st.fragment(run_every=2)
    def panel() -> None:
        for job in elsewhere():
            st.caption(plain(f"Running: {job.title}"))
            with st.container(horizontal=True, vertical_alignment="center"):
                _progress([job], f"job-{job.plan.key}", brief=True)

    if elsewhere():
        with st.sidebar:
            panel()


def _offer(plans: list[Plan], results: list[Results], start: Callable[[], None], quiet: bool) -> None:
    fits = sum(len(each.fits) for each in plans)
    stored = fits - sum(map(len, map(missing_fits, plans, results)))
    trials = sum(len(each.slots) for each in results)
    if stored < fits:
        summary = (
            f"This needs {counted(fits, 'fit')} for {counted(trials, 'trial')}; {stored:,} already stored."
        )
        if any(map(app_queue().is_training, plans)):
            summary += " More are being trained by another run."
        elif (seconds := _seconds(plans, results)) is not None:
            summary += f" Roughly {_duration(float(f'{seconds:.1g}'))}."
    elif quiet:
        return
    else:
        summary = (
            f":material/check: Finished: {counted(trials, 'trial')} from {counted(fits, 'fit')}, all stored."
        )
    st.markdown(
        summary,
        help="A trial is one learner with one setting on one training sample. One fit can yield several, "
        "such as every number of iterations. Stored trials are never trained again.",
    )
    if stored < fits:
        st.button("Run", type="primary", icon=":material/play_arrow:", on_click=start, key="run-start")


def _seconds(plans: list[Plan], results: list[Results]) -> float | None:
    """A guess at the wait for what is not stored."""
    guesses = list(map(cpu_seconds, plans, map(missing_fits, plans, results)))
    return None if None in guesses else sum(filter(None, guesses)) / min(cores(), _MOST_CORES)


def _autorun_seconds() -> float:
    text = os.environ.get("SEQEXPLORE_AUTORUN_SECONDS") or str(_AUTORUN_SECONDS)
    try:
        return float(text)
    except ValueError:
        raise InputError(
            f"SEQEXPLORE_AUTORUN_SECONDS is {text!r}. Set it to a number of seconds, or to 0 to always ask."
        ) from None


def _progress(jobs: list[Job], key: str, brief: bool = False) -> None:
    def cancel() -> None:
        for job in jobs:
            app_queue().cancel(job)

    progress = [job.progress() for job in jobs]
    done, total = sum(each.done for each in progress), sum(each.total for each in progress)
    estimates = [each.seconds_left for each in progress if each.seconds_left is not None]
    text = f"{done:,} of {counted(total, 'fit')} done"
    if encoding := underway():
        text = encoding
    elif is_compiling() and not brief:
        text += ". Compiling the learners, only this once"
    elif estimates:
        text += f", about {_duration(max(estimates))} left"
    st.progress(done / max(total, 1), text)
    st.button("Cancel", on_click=cancel, key=f"{key}-cancel", type="tertiary" if brief else "secondary")


def _say_if_provisional(*results: Results) -> None:
    if note := progress_note(*results):
        st.caption(f"These results are {note}.")


def _problems(queue: Queue, results: list[Results]) -> None:
    if queue.store.problem:
        st.warning(plain_problem(queue.store.problem), icon=":material/warning:")
    for failure in [line for each in results for line in failure_report(each)][:5]:
        st.error(plain_problem(failure), icon=":material/error:")


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
