"""Editors for learners and their grids, made from what the learners declare."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from seqexplore.analysis.spans import is_bio
from seqexplore.core.errors import InputError
from seqexplore.engine.grids import format_values, parse_values, refuse_unclear, spaced_out
from seqexplore.engine.spec import Grids, Spec
from seqexplore.experiments.sweeps import with_usual_measure
from seqexplore.learners.family import Family
from seqexplore.learners.registry import FAMILIES, family, usual_learners
from seqexplore.ui.widgets import controls
from seqexplore.ui.widgets.feature_blocks import choose_blocks
from seqexplore.ui.widgets.show import plain
from seqexplore.ui.widgets.sidebar import Data

_CONSTRAINED = {"no": "No", "yes": "Yes", "both": "Try both"}


def sweep_spec(data: Data) -> Spec:
    """The sweep that the Sweep, Ensemble and Inspect pages share, with its controls."""
    return with_usual_measure(data.spec(choose_grids(data)))


def choose_learners(key: str, default: Sequence[str]) -> list[str]:
    learners = controls.multiselect(
        "Learners",
        FAMILIES,
        key,
        default,
        format_func=lambda name: family(name).title,
        help="Each is a way to learn from labelled sequences. "
        "[Notes on the learners](lessons?lesson=notes) explain them all.",
    )
    if not learners:
        raise InputError("No learner is chosen. Pick at least one in the sidebar.")
    return learners


def choose_grids(data: Data) -> Grids:
    """The learners, and their grids folded away."""
    learners = choose_learners("learners", usual_learners(data.corpus.X.kind))
    shared = {name: [value] for name, value in data.template.items()} | _choose_decoding(data, learners)
    blocks = choose_blocks(data, learners)
    grids: Grids = {}
    problems = []
    with controls.fold("Values to try", "values", icon=":material/tune:"):
        st.caption("Put a comma and a space between values. 0..7 stands for every whole number from 0 to 7.")
        for name in learners:
            try:
                grids[name] = _grid(family(name), data, shared, blocks)
            except InputError as error:
                problems.append(str(error))
    if problems:
        raise InputError(" ".join([*problems, "Mend it under “Values to try”."]))
    return grids


def values_input(learner: Family, name: str, default: Sequence[Any], key: str | None = None) -> list[Any]:
    """A text box for one parameter's values. Raises `InputError` where they are not allowed."""
    return typed_values(learner, name, _text_box(learner, name, default, key))


def values_box(label: str, key: str, default: Sequence[Any], help: str) -> str:
    if controls.came_by_link(key) and (linked := controls.chosen(key)):
        controls.choose(key, spaced_out(linked))
    return controls.text(label, key, format_values(default), help=help)


def typed_values(learner: Family, name: str, text: str) -> list[Any]:
    refuse_unclear(text)
    return parse_values(learner, name, text)


def _text_box(learner: Family, name: str, default: Sequence[Any], key: str | None = None) -> str:
    declared = learner.parameter(name)
    return values_box(
        f"{learner.title}: {declared.title}",
        key or f"{learner.name}.{name}",
        default,
        plain(f"{declared.help} Each value is {declared.allowed()}."),
    )


def _choose_decoding(data: Data, learners: Sequence[str]) -> dict[str, list[Any]]:
    """Where labels mark spans: the values of `constrained`, for all the learners that have it."""
    able = [family(name) for name in learners if "constrained" in family(name).parameters]
    if not able or not is_bio(tuple(map(str, data.corpus.labels.values))):
        return {}
    others = ", ".join(family(name).title for name in learners if family(name) not in able)
    hint = f"{able[0].parameter('constrained').help} This sets the parameter `constrained`."
    hint += f" These learners lack it: {others}." if others else ""
    choice = controls.radio(
        "Forbid illegal transitions, such as I after O", _CONSTRAINED, "constrained", help=hint
    )
    return {"no": {}, "yes": {"constrained": [True]}, "both": {"constrained": [False, True]}}[choice]


def _grid(
    learner: Family, data: Data, shared: dict[str, list[Any]], blocks: dict[str, list[Any]]
) -> dict[str, list[Any]]:
    defaults = {name: values for name, values in shared.items() if name in learner.parameters}
    defaults = learner.default_grid(data.corpus.X.kind) | defaults
    blocks = {name: values for name, values in blocks.items() if name in learner.parameters}
    others = [name for name in learner.parameters if name not in (*defaults, *blocks, "function")]
    typed = {name: _text_box(learner, name, values) for name, values in defaults.items()}
    given = controls.chosen_keys()
    also = controls.multiselect(
        f"{learner.title}: also vary",
        others,
        f"{learner.name}.also",
        [name for name in others if f"{learner.name}.{name}" in given],
        format_func=lambda name: learner.parameters[name].title,
        placeholder="Other parameters",
    )
    typed |= {name: _text_box(learner, name, [learner.parameters[name].default]) for name in also}
    return {name: typed_values(learner, name, text) for name, text in typed.items()} | blocks
