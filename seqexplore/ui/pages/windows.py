"""The Windows page: how much input and output context each classifier wants."""

from typing import Any

import pandas as pd
import streamlit as st

from seqexplore.charts.context import windows as charts
from seqexplore.core.errors import InputError
from seqexplore.data.splits import PROTOCOLS
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Spec
from seqexplore.experiments.context import windows
from seqexplore.experiments.declared import markov_order
from seqexplore.learners.registry import FAMILIES, family
from seqexplore.reports.sentences.context import best_window_finding, transfer_verdict
from seqexplore.reports.sentences.verdicts import no_verdict
from seqexplore.ui.session.running import experiment_page
from seqexplore.ui.views import window_cell
from seqexplore.ui.widgets import controls, frame
from seqexplore.ui.widgets.clicks import show_clickable
from seqexplore.ui.widgets.grids import values_input
from seqexplore.ui.widgets.show import plain, show_chart, show_charts, show_table
from seqexplore.ui.widgets.sidebar import Data, sounds_data

_VIEWS = {"contours": "Contours", "curves": "Curves", "best": "Best windows", "moving": "The moving window"}
_UNITS = {"item": "Items", "sequence": "Whole sequences"}
_PARTS = {"test": "Test", "validation": "Validation"}
_PAPER_VALUES = {"confidence": [0.1, 0.25, 0.5, 0.75]}
_CELL = {"learner": "classifier", "input_context": "cell.ic", "side": "cell.oc"}  # columns to controls
_WIDE = 16  # with more numbers than this in an item, the paper's grid would take very long
_USUAL_REACH = 15
_KNOWN_AND_NEW = "known-and-new"
_PAPER_EXAMPLE = windows.Place(3, -2)  # the window of its Table 2


def render() -> None:
    frame.header(
        "Windows",
        "A sliding window lets an ordinary classifier label sequences. It sees the item, its neighbours on "
        "each side (the **input context**, IC) and the labels that it has just given (the **output "
        "context**, OC). How much of each is best depends on the classifier, so try them all. "
        "A whole sequence is right only if every label in it is. Every choice is made on the validation "
        "data, and the test data only reports.",
    )
    experiment_page(_setup, _draw, sounds_data())


def _setup(data: Data) -> Spec:
    offered = [name for name, each in FAMILIES.items() if each.group == "window"]
    chains = [each for each in FAMILIES.values() if each.group == "chain"]
    offered += [each.name for each in chains if markov_order(each.name, each.parameters)]
    learners = controls.multiselect(
        "Classifiers",
        offered,
        "classifiers",
        windows.PAPER_CLASSIFIERS,
        format_func=lambda name: family(name).title,
        help="The four of Joshi and Dietterich come first. The binary trees and logistic regression are "
        "scikit-learn's, and slower. A chain learner's output context is its Markov order: up to 2 for the "
        "HMM, the CRF and the perceptron, and 1 for the others.",
    )
    if not learners:
        raise InputError("No classifier is chosen. Pick at least one in the sidebar.")
    with st.expander("Windows and values to try", icon=":material/tune:"):
        grids = windows.window_grids(learners, *_contexts(data))
        for name in learners:
            for parameter, default in _knobs(name).items():
                key = f"windows.{name}.{parameter}"
                grids[name][parameter] = values_input(family(name), parameter, default, key)
        beam, protocol = _search_and_choice(data)
    for grid in grids.values():
        grid |= {"beam": beam} if "direction" in grid and beam != [1] else {}
    return data.spec(grids, **protocol)


def _contexts(data: Data) -> tuple[range, range, list[str]]:
    inputs = data.corpus.X
    wide = inputs.sparse is not None or (inputs.numbers is not None and inputs.numbers.shape[1] > _WIDE)
    usual = (0, 2) if wide else (0, windows.PAPER_CONTEXTS[-1])
    st.caption(
        "Each item here has many features, so the grid starts smaller than the paper's IC and OC of 0 to 7."
        if wide
        else "The paper's grid is IC 0 to 7 by OC 0 to 7 on either side: 120 windows."
    )
    input_low, input_high = controls.slider("Input context (IC)", "windows.ic", usual, 0, _USUAL_REACH)
    output_low, output_high = controls.slider("Output context (OC)", "windows.oc", usual, 0, _USUAL_REACH)
    directions = controls.multiselect(
        "Directions",
        windows.DIRECTIONS,
        "directions",
        windows.DIRECTIONS,
        help="Left to right feeds back the labels on the left (L); right to left, the right (R).",
    )
    if not directions:
        raise InputError("No direction is chosen. Pick at least one under “Windows and values to try”.")
    return range(input_low, input_high + 1), range(output_low, output_high + 1), directions


def _knobs(name: str) -> dict[str, list[Any]]:
    """The learner's main parameter besides the window, and the values that it starts with."""
    learner = family(name)
    knob = learner.staged or learner.name_of("regulariser")
    return {knob: _PAPER_VALUES.get(knob, [learner.parameters[knob].default])} if knob else {}


def _search_and_choice(data: Data) -> tuple[list[int], dict[str, Any]]:
    beam = controls.number("Beam width", "beam", 1, 1, 100, help=family("window-c45").parameters["beam"].help)
    choices = {"validation": "Validation data", "cross-validation": "k-fold cross-validation"}
    method = controls.select(
        "Choose windows on",
        choices,
        "choice",
        help="Cross-validation holds out each of k parts in turn: steadier, for k times the work.",
    )
    if method != "validation":
        return [beam], {"method": method, "k": controls.number("Folds (k)", "k", 5, 2, 20)}
    both = PROTOCOLS[_KNOWN_AND_NEW]
    help = "Keeps a quarter of the label sequences out of training, to see if a window only memorises."
    if both.applies(data.corpus) and controls.toggle(both.title, "windows.new", help=help):
        return [beam], {"method": _KNOWN_AND_NEW}
    return [beam], {}


def _draw(results: Results) -> None:
    if not windows.wanted_places(results):
        st.info("These results set no input and output context, so there is nothing to map.")
        return
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        view = controls.view(_VIEWS)
        with st.container(horizontal=True, width="content"):
            unit = controls.segments("Count as right", _UNITS, "unit", label_visibility="collapsed")
            part = "test"
            if view in ("contours", "curves"):
                part = controls.segments("Measured on", _PARTS, "part", label_visibility="collapsed")
    if not windows.cells(results, unit):
        st.info("A window appears once it has been trained on every fold.")
        return
    if view == "moving":
        window_cell.moving_window(results, window_cell.choose_cell(results, unit, _PAPER_EXAMPLE))
        return
    frame.finding(best_window_finding(results, unit, part))
    if view == "contours":
        _contours(results, unit, part)
    elif view == "curves":
        axes = windows.Place._fields
        show_charts({f"by-{along}": charts.curve_chart(results, along, unit, part) for along in axes})
    else:
        _best(results, unit)


def _contours(results: Results, unit: str, part: str) -> None:
    show_clickable(charts.contour_chart(results, unit, part), "contours", _CELL)
    st.subheader("One window", anchor=False)
    st.write("Click a dot above or a cell below to look into that window.")
    cell = window_cell.choose_cell(results, unit)
    show_clickable(charts.heatmap_chart(results, cell.learner, unit, part, cell.place), "cells", _CELL)
    if results.pending and controls.chosen("classifier") is None:
        return  # the best window still moves, and its details would only flicker
    window_cell.details(results, cell)
    if controls.toggle("Explore this classifier as a surface in three dimensions", "surface"):
        st.plotly_chart(charts.surface_figure(results, cell.learner, unit, part), key="surface")


def _best(results: Results, unit: str) -> None:
    show_chart(charts.ranking_chart(results, unit), "ranking")
    if not results.complete:
        st.caption("Not every window has been trained, so these choices may still change.")
    tables = [windows.best_windows(results, each).assign(unit=title) for each, title in _UNITS.items()]
    if not tables[-1]["validation"].any():
        tables.pop()
        st.caption("No window gets a whole validation sequence right, so that measure can choose none.")
    names = {"learner": "Classifier", "unit": "Chosen for", "window": "Window", "setting": "Setting"}
    names |= {"validation": "Validation", "test": "Test"}
    table = pd.concat(tables, ignore_index=True)
    table = table.assign(learner=table["learner"].map(charts.short_title))[list(names)].rename(columns=names)
    show_table(
        table,
        "The best window for each classifier and measure",
        "best",
        ["Validation", "Test"],
        height="content",
    )
    if results.pending and not controls.toggle(
        "Test the differences among the windows so far", "test-so-far"
    ):
        return
    with st.spinner("Testing the differences"):
        show_chart(charts.rivals_chart(results, unit), "rivals")
    if len(windows.cells(results, unit)) > 1:
        transfer = charts.transfer_chart(results, unit)
        show_chart(transfer, "transfer")
        st.markdown(plain(no_verdict(results) if results.provisional else transfer_verdict(transfer.data)))
