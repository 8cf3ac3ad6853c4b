"""The controls of the Bias-variance page: an experiment for each of its questions."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from seqexplore.core.errors import InputError
from seqexplore.core.parameters import Parameter
from seqexplore.engine.grids import refuse_unclear, split_values
from seqexplore.engine.spec import Grids, Spec
from seqexplore.experiments.bias_variance import BEAM, OUTPUT_CONTEXT, SIZE, parameter_for
from seqexplore.experiments.declared import markov_order
from seqexplore.features.windows import RIGHT_TO_LEFT
from seqexplore.learners.family import Family
from seqexplore.learners.registry import FAMILIES, committees_of, family
from seqexplore.ui.widgets import controls
from seqexplore.ui.widgets.grids import choose_learners, typed_values, values_box
from seqexplore.ui.widgets.show import plain
from seqexplore.ui.widgets.sidebar import Data

_TREE = "window-c45"
_WINDOWS = [each for each in FAMILIES.values() if each.group == "window"]
_CONTEXTS = {"input_context": "input context (IC)", OUTPUT_CONTEXT: "output context (OC)"}
_SIZES = Parameter(2, "training size", "How many sequences to train on.", low=2, integer=True)
_AXIS_HELP = (
    "What changes along the curves. IC is how many items a learner sees on each side, and OC how many "
    "labels, already decided, it is fed back. A learner without the parameter is drawn as a level line."
)


def axis_spec(data: Data) -> Spec:
    """Learners along one axis, on bootstrap replicates."""
    learners = [family(name) for name in choose_learners("decomposed", [_TREE])]
    titles = _axis_titles(learners)
    axis = controls.select("Axis", titles, "axis", help=_AXIS_HELP)
    values = _sizes(data) if axis == SIZE else _axis_values(learners, axis, data)
    replicates = _replicates()
    grids = _other_settings(learners, data, [axis])
    if axis == SIZE:
        return data.spec(grids, replicates, train_sizes=tuple(values))
    for each in learners:
        if name := parameter_for(axis, each.parameters):
            # A chain learner's Markov order is its output context, and stops at 1.
            grids[each.name][name] = values if name == axis else [0, 1]
    return data.spec(grids, replicates)


def propagation_spec(data: Data) -> Spec:
    """One window classifier along its output context, decoded greedily and with beams."""
    windows = [name for name, each in FAMILIES.items() if each.name_of("beam")]
    learner = family(controls.select("Classifier", windows, "recurrent", _TREE, format_func=_title))
    varied = {OUTPUT_CONTEXT: _axis_values([learner], OUTPUT_CONTEXT, data, "Output contexts (OC)")}
    varied[BEAM] = sorted({1, *_typed("Beam widths", learner, BEAM, "axis.beams", [1, 4, 16])})
    return data.spec({learner.name: _other_settings([learner], data, list(varied))[learner.name] | varied})


def committee_spec(data: Data) -> Spec:
    """One learner beside its bagged and its boosted form."""
    bases = dict.fromkeys([_TREE, *(name for name in FAMILIES if len(committees_of(name)) == 2)])
    base = controls.select("Learner", bases, "member", format_func=_title)
    size = controls.number("Members", "members", 10, 1, 100, help="How many models vote together.")
    replicates = _replicates()
    alone = _other_settings([family(base)], data, [])[base]
    grids = {base: alone}
    for whole in committees_of(base):
        shared = {name: values for name, values in alone.items() if name in whole.parameters}
        grids[whole.name] = shared | {str(whole.staged): [size]}
    return data.spec(grids, replicates)


def _replicates() -> int:
    help = (
        "A replicate is a training set drawn from the real one with replacement (a bootstrap). "
        "Raising the number trains only the new ones."
    )
    return controls.number("Replicates", "replicates", 200, 2, 2_000, step=50, help=help)


def _title(name: str) -> str:
    return family(name).title


def _axis_titles(learners: Sequence[Family]) -> dict[str, str]:
    titles = {
        axis: title
        for axis, title in _CONTEXTS.items()
        if any(axis in each.parameters and each.group == "window" for each in learners)
    }
    declared = [(name, one) for each in learners for name, one in each.parameters.items()]
    for name, one in sorted(declared, key=lambda entry: not entry[1].grid):
        if (one.numeric or one.choices) and name not in titles:
            titles[name] = _CONTEXTS.get(name, one.title)
    if OUTPUT_CONTEXT in titles:
        for each in learners:
            titles.pop(markov_order(each.name, each.parameters) or "", None)
    return titles | {SIZE: _SIZES.title}


def _axis_values(learners: Sequence[Family], axis: str, data: Data, label: str = "Values") -> list[Any]:
    owner = next(each for each in learners if axis in each.parameters)
    return _typed(label, owner, axis, f"axis.{axis}", _usual_values(owner, axis, data.corpus.X.kind))


def _usual_values(learner: Family, axis: str, kind: str) -> Sequence[Any]:
    declared = learner.parameters[axis]
    if axis.endswith("_context"):
        return range(8 if axis == OUTPUT_CONTEXT or kind == "symbols" else 3)
    grid = learner.default_grid(kind).get(axis, [])
    if len(grid) > 1 or declared.low is None:
        return grid or declared.choices
    centre = declared.default if isinstance(declared.default, int | float) and declared.default else 1
    around = (min(max(centre * step, declared.low), declared.high or 1e9) for step in (0.1, 0.3, 1, 3))
    return list(dict.fromkeys(round(value) if declared.integer else round(value, 9) for value in around))


def _sizes(data: Data) -> list[int]:
    usual = sorted({max(data.sample.size // part, 4) for part in (8, 4, 2)} | {data.sample.size})
    text = values_box("Values", "axis.size", usual, _SIZES.help)
    refuse_unclear(text)
    words = split_values(text)
    if not words or not all(word.isdecimal() and len(word) < 10 for word in words):
        raise InputError(f"The training sizes are {text!r}. Type whole numbers with commas between them.")
    return [int(word) for word in words]


def _typed(label: str, learner: Family, name: str, key: str, default: Sequence[Any]) -> list[Any]:
    declared = learner.parameters[name]
    help = plain(f"{declared.help} A value is {declared.allowed()}.")
    return typed_values(learner, name, values_box(plain(label), key, default, help))


def _other_settings(learners: Sequence[Family], data: Data, varied: Sequence[str]) -> Grids:
    """One value for each parameter that matters and is not varied. Windows share their shape."""
    with st.expander("Other settings", icon=":material/tune:"):
        drawn: dict[str, list[Any]] = {}
        grids: Grids = {}
        for each in learners:
            grids[each.name] = {}
            for name, default in _fixed_defaults(each, data, varied).items():
                shared = each in _WINDOWS and all(name in window.parameters for window in _WINDOWS)
                key = f"{'window' if shared else each.name}.fixed-{name}"
                label = f"{'Window' if shared else each.title}: {each.parameters[name].title}"
                drawn[key] = drawn.get(key) or _typed(label, each, name, key, [default])
                if len(drawn[key]) > 1:
                    raise InputError(f"“{label}” takes one value. To try several, make it the axis.")
                grids[each.name][name] = drawn[key]
    return grids


def _fixed_defaults(learner: Family, data: Data, varied: Sequence[str]) -> dict[str, Any]:
    on_axis = {parameter_for(axis, learner.parameters) for axis in varied}
    free = {name: each for name, each in learner.parameters.items() if name not in on_axis}
    defaults = {name: each.default for name, each in free.items() if each.grid or name == "direction"}
    if "direction" in defaults and data.corpus.X.kind == "symbols":
        defaults["direction"] = RIGHT_TO_LEFT  # as in the paper: a letter's sound hangs on what follows
    if OUTPUT_CONTEXT in defaults and {"direction", BEAM} & on_axis:
        defaults[OUTPUT_CONTEXT] = 2  # with no labels fed back, the direction and the beam change nothing
    defaults |= {name: value for name, value in data.template.items() if name in free}
    also = controls.multiselect(
        plain(f"{learner.title}: also set"),
        [name for name in free if name not in defaults],
        f"{learner.name}.fixed",
        [],
        format_func=lambda name: free[name].title,
        placeholder="Other parameters",
    )
    return defaults | {name: free[name].default for name in also}
