"""One cell of the Windows page: its numbers, its mistakes, its tree and its moving window."""

from typing import Any, cast

import pandas as pd
import streamlit as st

from seqexplore.charts.context import windows as charts
from seqexplore.charts.context.moving_window import moving_window_chart
from seqexplore.core.errors import InputError
from seqexplore.data.conversion import as_inputs
from seqexplore.data.inputs import Inputs
from seqexplore.engine.results import Results
from seqexplore.experiments.comparing import mistakes
from seqexplore.experiments.context import windows
from seqexplore.experiments.context.window_models import tree_outline, window_steps
from seqexplore.experiments.context.windows import Cell, Place
from seqexplore.experiments.declared import markov_order
from seqexplore.experiments.inspection.trials import Example, can, unseen_hint
from seqexplore.learners.windows.sliding_window import SlidingWindow
from seqexplore.ui.widgets import controls
from seqexplore.ui.widgets.sequences import show_items, show_sequence
from seqexplore.ui.widgets.show import plain, show_chart, show_table

_MOST_STEPS = 24
_MOST_EXAMPLES = 3
_SHORT = 10  # items in a sequence, for examples to fit beside their table


def choose_cell(results: Results, unit: str, start: Place | None = None) -> Cell:
    """Select boxes that a click also sets. They start at `start`, or else at validation's choice."""
    measured = windows.cells(results, unit)
    leader = max(measured, key=lambda name: windows.best_cell(measured[name]).validation)
    with st.container(horizontal=True):
        learner = controls.select(
            "Classifier", measured, "classifier", leader, format_func=charts.short_title
        )
        places = sorted(measured[learner])
        best = start if start and start in places else windows.best_cell(measured[learner]).place
        contexts = dict.fromkeys(place.input_context for place in places)
        input_context = controls.select("Input context (IC)", contexts, "cell.ic", best.input_context)
        sides = [place.side for place in places if place.input_context == input_context]
        side = controls.select(
            "Output context (OC)", sides, "cell.oc", best.side, format_func=windows.side_name
        )
    return measured[learner][Place(input_context, side)]


def details(results: Results, cell: Cell) -> None:
    name = f"{charts.short_title(cell.learner)} at {cell.window}" + (
        f" ({cell.setting})" if cell.setting else ""
    )
    numbers = windows.cell_numbers(results, cell)
    numbers = numbers.rename(
        columns={"part": "Data", **{unit: charts.accuracy_title(unit) for unit in windows.UNITS}}
    )
    caption = "With true labels fed back no mistake spreads: the gap to the row above is its cost."
    show_table(numbers, name, "cell", list(numbers.columns[1:]), caption if len(numbers) > 3 else "")
    trial = cell.trials[0]
    if len(cell.trials) > 1:
        st.caption(f"Those are means over {len(cell.trials)} samples. What follows is of the first.")
    if can(trial, "window") and can(trial, "boosting"):
        st.caption(f"Boosting really used {len(trial.outcome.history)} of its trees.")
    _mistakes(results, cell)
    if can(trial, "single tree") and (model := _model(results, cell)):
        st.markdown("**The top of the tree**")
        depth = controls.number("Levels", "levels", 3 if can(trial, "binary tests") else 2, 1, 4, width=160)
        st.code(tree_outline(model, depth), language=None)
        st.caption(
            "In brackets is the place in the window: 0 is the item itself and +1 the next one. Each line "
            "ends with its most frequent label, and its share of the training windows that get there."
        )


def _model(results: Results, cell: Cell) -> SlidingWindow | None:
    """The cell's model; or None, once the visitor has been told why there is none."""
    if markov_order(cell.learner, cell.trials[0].params):
        st.info("A chain learner labels the whole sequence at once. Pick a window classifier instead.")
        return None
    try:
        return cast(SlidingWindow, results.model(cell.trials[0]))
    except InputError as error:  # a study may be opened without its data
        st.info(f"The model cannot be shown. {plain(error)}")
        return None


def _mistakes(results: Results, cell: Cell) -> None:
    trial = cell.trials[0]
    sample = results.samples[trial.sample]
    truth, predicted = sample.truth["test"], trial.predictions["test"]
    confused = mistakes.confusion_cells(truth, predicted).query("true != predicted")
    if confused.empty:
        st.success("This window makes no mistake on the test data.")
        return
    short = truth.lengths.mean() <= _SHORT
    left, right = st.columns([2, 3], gap="medium") if short else (st.container(), st.container())
    with left:
        names = {"true": "True label", "predicted": "Answer", "items": "Items"}
        table: pd.DataFrame = confused[list(names)].rename(columns=names)
        caption = "Select a row to see examples."
        options: dict[str, Any] = {
            "on_select": "rerun",
            "selection_mode": "single-row",
            "height": "auto" if len(table) < 8 else 290,
        }
        state = show_table(
            table, "Its mistakes on the test data", f"mistakes-{trial.key}", (), caption, **options
        )
    row = confused.iloc[(state["selection"]["rows"] or [0])[0]]
    with right:
        st.markdown(f"**Where {plain(row['true'])} is taken for {plain(row['predicted'])}**")
        marked = mistakes.in_cell(truth, predicted, row["true"], row["predicted"])
        for number in mistakes.sequences_with(truth, marked)[: _MOST_EXAMPLES if short else 1].tolist():
            labels = mistakes.side_by_side(results, number, trial.sample, {"Answer": predicted})
            answers = {"Answer": labels["Answer"].tolist()}
            if (source := mistakes.source_of(results, trial.sample, number)) is None:
                show_items(labels["position"].tolist(), labels["true"].tolist(), answers)
            else:
                show_sequence(source, 0, answers)


def moving_window(results: Results, cell: Cell) -> None:
    """The cell's own model at work on a sequence, like the paper's Tables 1 and 2."""
    model = _model(results, cell)
    if model is None:
        return
    inputs = _sequence(results, cell)
    items = inputs.text.tolist() if inputs.text else [f"x{place + 1}" for place in range(inputs.n_items)]
    labels = model.predict(inputs)[0]
    if controls.chosen("cell.text") and (hint := unseen_hint(results, cell.trials[0], Example(inputs, None))):
        st.info(plain(hint), icon=":material/lightbulb:")
    show_chart(moving_window_chart(window_steps(items, labels, model.window), model.window.left), "moving")


def _sequence(results: Results, cell: Cell) -> Inputs:
    """What the visitor types; or, where items cannot be typed, a test sequence."""
    corpus, tests = results.corpus, results.samples[cell.trials[0].sample].sequences("test")
    noun, kind = corpus.about.sequence_noun, corpus.X.kind
    if kind not in ("symbols", "words"):
        number = tests[
            controls.number(plain(f"Test {noun}"), "cell.sequence", 1, 1, len(tests), width=200) - 1
        ]
        show_sequence(corpus, int(number))
        return as_inputs([corpus.X[int(number)][:_MOST_STEPS]])
    example = ("" if kind == "symbols" else " ").join(corpus.X[int(tests[0])][:12])
    typed = controls.text(plain(f"Type a {noun}"), "cell.text", example, max_chars=400)
    items = list("".join(typed.split())) if kind == "symbols" else typed.split()
    if not items:
        raise InputError(f"Type a {noun} above to see the window move over it.")
    if len(items) > _MOST_STEPS:
        st.caption(f"Only the first {_MOST_STEPS} {plain(corpus.about.item_noun)}s are used.")
    return as_inputs([items[:_MOST_STEPS]])
