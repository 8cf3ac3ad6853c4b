"""The Lessons page: predict, run and read why; the learners' notes; the glossary."""

import os
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import streamlit as st

from seqexplore.charts.toolkit import layout
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results
from seqexplore.learners.registry import ENSEMBLE, FAMILIES
from seqexplore.teaching.glossary import GLOSSARY
from seqexplore.teaching.lessons.catalogue import FOLDER_VARIABLE, LESSONS, Course, own_lessons
from seqexplore.teaching.lessons.figures import training_example
from seqexplore.teaching.lessons.lesson import TERMS_NOTE, Lesson, led_by
from seqexplore.ui import shell
from seqexplore.ui.session.running import errors_shown, run_panel
from seqexplore.ui.widgets import controls
from seqexplore.ui.widgets.show import plain, plain_problem, show_chart

_REFERENCE = {"notes": "Notes on the learners", "glossary": "Glossary"}
_GROUPS = {"chain": "Chain learners", "window": "Sliding windows", "ensemble": "Ensembles"}
# Streamlit keeps its place, so on a phone the next lesson would open halfway down. This runs when it changes.
_TO_THE_TOP = "<script>/* {screen} */ document.querySelector('.stMain')?.scrollTo(0, 0)</script>"


def render() -> None:
    with st.sidebar:
        own = _own_lessons()
        lessons = LESSONS | own.lessons
        contents = {
            name: f"{number}\\. {plain(lesson.question)}"
            for number, (name, lesson) in enumerate(lessons.items(), 1)
        }
        following = dict(pairwise(contents | _REFERENCE))
        contents |= {name: f"{plain(name)} (needs mending)" for name in own.problems} | _REFERENCE
        name = controls.radio("Lessons", contents, "lesson", horizontal=False)
        st.caption("To send a lesson with its settings, copy the address from the browser.")
    controls.choose("lesson", name)  # so that even the first lesson's link names it
    if name == "notes":
        _notes()
    elif name == "glossary":
        _glossary()
    elif name in own.problems:
        st.title("This lesson needs mending")
        st.error(plain_problem(own.problems[name]), icon=":material/error:")
        st.button("Read the file again")
    else:
        _lesson(name, lessons[name])
        if name in _guesses():
            _onward(name, lessons[name], following[name], contents[following[name]])
        st.caption(TERMS_NOTE)


def _own_lessons() -> Course:
    with errors_shown():
        if folder := os.environ.get(FOLDER_VARIABLE):
            return own_lessons(Path(folder))
    return Course({}, {})


def _lesson(name: str, lesson: Lesson) -> None:
    st.title(plain(lesson.question), anchor=False)
    # The results may be stored already, from a classmate's run. Hide them until this student has predicted.
    with st.container():  # always there, so that the controls keep their place
        st.html(_TO_THE_TOP.format(screen=hash((name, name in _guesses()))), unsafe_allow_javascript=True)
        if name not in _guesses():
            st.markdown(lesson.setting)
    with st.container(horizontal=True, gap="medium"):
        settings = {key: controls.parameter(each, f"{name}.{key}") for key, each in lesson.controls.items()}
    if name not in _guesses():
        _preview(lesson, settings, partial(_ask, name, lesson, settings))
        return
    guess, guessed_at = _guesses()[name]
    draw = partial(_draw, lesson, settings, guess if settings == guessed_at else None)
    waiting = partial(_wait, lesson, settings)
    run_panel(lesson.spec(**settings), draw, autorun=True, shareable=False, waiting=waiting)


def _guesses() -> dict[str, tuple[str | None, dict[str, Any]]]:
    """For each lesson that has been run, the prediction and the settings that it was about."""
    return st.session_state.setdefault("lesson-guesses", {})


def _forget_guess(name: str) -> None:
    _guesses().pop(name, None)


def _preview(lesson: Lesson, settings: dict[str, Any], question: Callable[[], object]) -> None:
    """The question beside pictures that cannot give its answer away."""
    left, right = st.columns([2, 3], gap="medium")
    with left, st.container(border=True):
        question()
    with right:
        sketch = reused(lesson.sketch)(**settings)
        st.markdown(f"**{sketch.title}**")
        st.vega_lite_chart(spec=layout.fit(sketch.spec, layout.SCREEN), width="stretch", alt=sketch.title)
    st.markdown("**A training sequence**, with the labels to be learnt")
    st.html(training_example(lesson.spec(**settings)))


def _ask(name: str, lesson: Lesson, settings: dict[str, Any]) -> None:
    def commit() -> None:
        _guesses()[name] = (st.session_state[f"guess-{name}"], settings)

    st.radio(
        f"**Your prediction.** {lesson.prompt}",
        lesson.choices,
        index=None,
        format_func=lambda key: plain(lesson.choices[key]),
        key=f"guess-{name}",
    )
    st.button("Run the experiment", type="primary", icon=":material/play_arrow:", on_click=commit)


def _wait(lesson: Lesson, settings: dict[str, Any]) -> None:
    waiting = f"**{lesson.prompt}**\n\nThe answer comes when every model has been trained."
    _preview(lesson, settings, partial(st.markdown, waiting))


def _draw(lesson: Lesson, settings: dict[str, Any], guess: str | None, results: Results) -> None:
    if not results.complete:
        _wait(lesson, settings)
        return
    finding = reused(lesson.explain)(results, **settings)
    outcome = f":primary[{plain(lesson.choices[finding.answer])}]"
    if guess == finding.answer:
        outcome += ", as you predicted"
    elif guess is not None and guess in lesson.choices:
        outcome += f" (you predicted “{plain(lesson.choices[guess])}”)"
    st.markdown(f"#### {lesson.prompt} {outcome}.")
    show_chart(finding.chart, "lesson")
    st.markdown(finding.measured)
    if finding.example:
        st.markdown("**The test sequence that shows the gap best**, with mistakes marked")
        st.html(finding.example)
    st.markdown(led_by("Why", finding.why))
    st.markdown(led_by("Try next", lesson.try_next))


def _onward(name: str, lesson: Lesson, following: str, title: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            f"Next: {title}",
            icon=":material/arrow_forward:",
            on_click=controls.choose,
            args=("lesson", following),
        )
        st.button("Predict again", on_click=_forget_guess, args=(name,))
        if lesson.page:
            page = shell.page(lesson.page)
            st.page_link(page, label=f"Go deeper on the {page.title} page")
    st.markdown(led_by("The experiment", lesson.setting))


def _notes() -> None:
    st.title("Notes on the learners")
    st.markdown(
        "In the formulas, $x$ is a sequence's inputs, $y$ its labels, $t$ a position, $i$ a training "
        "sequence, $\\phi$ the features, $w$ their weights and $\\Delta$ the count of wrong labels."
    )
    group = controls.view(_GROUPS)
    notes = {each.title: each.note for each in (ENSEMBLE, *FAMILIES.values()) if each.group == group}
    for place, (title, note) in enumerate(notes.items()):
        with st.expander(plain(title), expanded=not place):
            st.markdown(plain(note.idea))
            st.latex(note.formula)
            st.markdown(f"**Its knob.** {plain(note.knob)}\n\n**When it wins.** {plain(note.wins)}")


def _glossary() -> None:
    st.title("Glossary")
    for topic, terms in GLOSSARY.items():
        st.subheader(topic)
        st.markdown("\n".join(f"- **{term}.** {plain(meaning)}" for term, meaning in terms.items()))
