"""The Lessons page: predict, run and read why; the learners' notes; the glossary."""

from functools import partial
from typing import Any

import streamlit as st

from seqexplore.engine.results import Results
from seqexplore.learners.registry import ENSEMBLE, FAMILIES
from seqexplore.teaching.glossary import GLOSSARY
from seqexplore.teaching.lessons.catalogue import LESSONS
from seqexplore.teaching.lessons.lesson import Lesson
from seqexplore.ui import shell
from seqexplore.ui.session.running import run_panel
from seqexplore.ui.widgets import controls
from seqexplore.ui.widgets.show import plain, show_chart

_CONTENTS = {
    name: f"{number}\\. {lesson.question}" for number, (name, lesson) in enumerate(LESSONS.items(), 1)
}
_CONTENTS |= {"notes": "Notes on the learners", "glossary": "Glossary"}
_GROUPS = {"chain": "Chain learners", "window": "Sliding windows", "ensemble": "Ensembles"}


def render() -> None:
    with st.sidebar:
        name = controls.radio("Lessons", _CONTENTS, "lesson", horizontal=False)
        st.caption("To send a lesson with its settings, copy the address from the browser.")
    controls.choose("lesson", name)  # so that even the first lesson's link names it
    if name == "notes":
        _notes()
    elif name == "glossary":
        _glossary()
    else:
        _lesson(name, LESSONS[name])


def _lesson(name: str, lesson: Lesson) -> None:
    st.title(lesson.question)
    st.markdown(lesson.setting)
    st.caption(
        "**Error** is the share of wrong labels. **Loss** (average loss) is that share in each sequence, "
        "averaged. **Test data** only measures. Figures are rounded, so they may not add up exactly."
    )
    with st.container(horizontal=True, gap="medium"):
        settings = {key: controls.parameter(each, f"{name}.{key}") for key, each in lesson.controls.items()}
    # The results may be stored already, from a classmate's run. Hide them until this student has predicted.
    if name not in _guesses():
        _ask(name, lesson, settings)
        return
    guess, guessed_at = _guesses()[name]
    draw = partial(_draw, lesson, guess if settings == guessed_at else None)
    run_panel(lesson.spec(**settings), draw, autorun=True, shareable=False)
    _onward(name, lesson)


def _guesses() -> dict[str, tuple[str | None, dict[str, Any]]]:
    """For each lesson that has been run, the prediction and the settings that it was about."""
    return st.session_state.setdefault("lesson-guesses", {})


def _forget_guess(name: str) -> None:
    _guesses().pop(name, None)


def _ask(name: str, lesson: Lesson, settings: dict[str, Any]) -> None:
    def commit() -> None:
        _guesses()[name] = (st.session_state[f"guess-{name}"], settings)

    with st.container(border=True):
        st.radio(
            f"**Your prediction.** {lesson.prompt}",
            lesson.choices,
            index=None,
            format_func=lesson.choices.__getitem__,
            key=f"guess-{name}",
        )
        st.button("Run the experiment", type="primary", icon=":material/play_arrow:", on_click=commit)


def _draw(lesson: Lesson, guess: str | None, results: Results) -> None:
    if not results.complete:
        return
    finding = lesson.explain(results)
    outcome = f"{lesson.prompt} **{lesson.choices[finding.answer]}**"
    if guess == finding.answer:
        st.success(f"{outcome}, as you predicted. {finding.measured}", icon=":material/check:")
    else:
        predicted = f" (you predicted “{lesson.choices[guess]}”)" if guess else ""
        st.info(f"{outcome}{predicted}. {finding.measured}", icon=":material/science:")
    show_chart(finding.chart, "lesson")
    if finding.example:
        st.markdown("**The test sequence on which they differ most**, with mistakes marked")
        st.html(finding.example)
    st.markdown(f"**Why.** {finding.why}")
    st.markdown(f"**Try next.** {lesson.try_next}")


def _onward(name: str, lesson: Lesson) -> None:
    following = list(_CONTENTS)[list(_CONTENTS).index(name) + 1]
    page = shell.page(lesson.page)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            f"Next: {_CONTENTS[following]}",
            icon=":material/arrow_forward:",
            on_click=controls.choose,
            args=("lesson", following),
        )
        st.button("Predict again", on_click=_forget_guess, args=(name,))
        st.page_link(page, label=f"Go deeper on the {page.title} page")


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
