"""Joshi and Dietterich's calibration study: accuracy over input and output context.

A cell is one window. Its output context has a `side`: L3 (three labels on the left, decoding left to
right) is -3, and R3 is 3. A chain learner's Markov order is its output context; Viterbi has no
direction, so orders 1 and 2 stand on both sides. Whatever else a grid varies is chosen on validation data
in each cell, and losses are averaged over the samples of the largest training size.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seqexplore.analysis import measures
from seqexplore.analysis.estimates import Estimate, together
from seqexplore.core.errors import InputError
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results, require_sweep
from seqexplore.engine.spec import Grids, learner_names, listed
from seqexplore.engine.storage.trial import Slot, Trial, describe
from seqexplore.experiments.comparing.leaderboard import BASELINE, baseline
from seqexplore.experiments.declared import markov_order, roles, values_by_role
from seqexplore.experiments.derived import remembered
from seqexplore.experiments.uncertainty import awaited, largest_samples, mean_loss
from seqexplore.features.windows import LEFT_TO_RIGHT, RIGHT_TO_LEFT
from seqexplore.learners.registry import family

PAPER_CLASSIFIERS = ("window-naive-bayes", "window-c45", "window-bagged-c45", "window-boosted-c45")
PAPER_CONTEXTS = range(8)
DIRECTIONS = (LEFT_TO_RIGHT, RIGHT_TO_LEFT)
UNITS = {"item": "item_error", "sequence": "sequence_error"}  # accuracy is one minus the measure

_WINDOW = ("input_context", "output_context", "direction")  # the roles that place a cell
_COLUMNS = ["learner", "input_context", "side", "window", "setting", "validation", "test", "chosen"]


class Place(NamedTuple):
    input_context: int
    side: int


@dataclass(frozen=True, eq=False)
class Cell:
    """One learner at one window, with the setting that validation prefers there."""

    learner: str
    place: Place
    setting: str
    trials: Sequence[Trial]  # one for each sample
    validation: float  # accuracies
    test: float

    @property
    def window(self) -> str:
        order = markov_order(self.learner, self.trials[0].params)
        output = f"{order} {abs(self.place.side)}" if order else f"OC {side_name(self.place.side)}"
        return f"IC {self.place.input_context}, {output}"


def side_name(side: int) -> str:
    return f"{'L' if side < 0 else 'R'}{abs(side)}" if side else "0"


def window_grids(
    learners: Iterable[str] = PAPER_CLASSIFIERS,
    input_contexts: Sequence[int] = PAPER_CONTEXTS,
    output_contexts: Sequence[int] = PAPER_CONTEXTS,
    directions: Sequence[str] = DIRECTIONS,
    **others: Sequence[Any],
) -> Grids:
    """The grids of a window study, for a `Spec`; by default Joshi and Dietterich's 120 windows.

    Parameters
    ----------
    learners : list of str, optional
        Window classifiers or chain learners. A chain learner's order stands for its output context, as
        far as it goes: to 2 for the HMM, the CRF and the perceptron, and to 1 for the others.
    input_contexts : list of int, optional
        How many items on each side a window sees.
    output_contexts : list of int, optional
        How many earlier labels are fed back.
    directions : list of str, optional
        "left-to-right", "right-to-left" or both.
    **others
        Values of further parameters, as in `confidence=[0.25, None]`. Each learner takes those that it
        has.

    Returns
    -------
    dict
        Each learner's grid, by its name.

    Examples
    --------
    >>> sx.window_grids(["window-c45"], [0, 1], [2], ["left-to-right"])
    {'window-c45': {'input_context': [0, 1], 'output_context': [2], 'direction': ['left-to-right']}}
    """
    given = {"input_contexts": input_contexts, "output_contexts": output_contexts, "directions": directions}
    values = {name: listed(each, name) for name, each in (given | others).items()}
    grids: Grids = {}
    for name in learner_names(learners):
        parameters = family(name).parameters
        named = roles(name, parameters)
        if "output_context" not in named:
            raise InputError(f"{name} has no output context. Choose a window classifier or a chain learner.")
        grid = {named.get("input_context", "input_context"): list(values["input_contexts"])}
        grid[named["output_context"]] = list(values["output_contexts"])
        if order := markov_order(name, parameters):
            context = family(PAPER_CLASSIFIERS[0]).parameter("output_context")
            contexts = (context.checked(each, "An output context") for each in grid[order])
            grid[order] = sorted({min(each, int(parameters[order].high or 1)) for each in contexts})
        elif "direction" in named:
            grid[named["direction"]] = list(values["directions"])
        grids[name] = grid | {each: list(values[each]) for each in others if each in parameters}
    known = dict.fromkeys(parameter for name in grids for parameter in family(name).parameters)
    for parameter in others:
        if parameter not in known:
            raise InputError(
                f"None of these learners has a parameter {parameter!r}. They have: {', '.join(known)}."
            )
    return grids


def places_of(slot: Slot | Trial) -> list[Place]:
    """Where a trial stands on the plane; nowhere unless its grid names both contexts."""
    values = values_by_role(slot.learner, slot.params)
    inputs, outputs = values.get("input_context"), values.get("output_context")
    if slot.replicate is not None or not isinstance(inputs, int) or outputs is None:
        return []
    if markov_order(slot.learner, slot.params):
        return [Place(inputs, side) for side in sorted({-outputs, outputs})]
    return [Place(inputs, outputs if values.get("direction") == RIGHT_TO_LEFT else -outputs)]


def wanted_places(results: Results) -> dict[str, list[Place]]:
    """For each learner on the plane, every window that the experiment asks for."""
    wanted: dict[str, set[Place]] = defaultdict(set)
    for slot in results.slots:
        for place in places_of(slot):
            wanted[slot.learner].add(place)
    return {learner: sorted(places) for learner, places in wanted.items()}


def cells(results: Results, unit: str = "item") -> dict[str, dict[Place, Cell]]:
    """The measured cells by learner. A setting counts once it has finished on every sample."""
    require_sweep(results)
    if unit not in list(UNITS):
        raise InputError(f"The unit is {unit!r}. Use one of: {', '.join(UNITS)}.")
    return remembered((results.key, "cells", unit), lambda: _measured_cells(results, unit))


def _accuracy(results: Results, trials: Sequence[Trial], part: str, unit: str) -> float:
    return 1 - fmean(results.loss(trial, part, UNITS[unit]) for trial in trials)


def _measured_cells(results: Results, unit: str) -> dict[str, dict[Place, Cell]]:
    if not wanted_places(results):
        raise InputError("These results hold no windows. Run a spec whose grids come from window_grids().")
    if results.folds_overlap:
        raise InputError(
            "Under this protocol one fold's validation data is another's test data, so no single window can "
            "be chosen fairly. Use one split, or the method cross-validation."
        )
    samples = largest_samples(results)
    settings: dict[tuple[Any, ...], list[Trial]] = defaultdict(list)
    for trial in results.trials:
        if trial.sample in samples:
            settings[trial.learner, *trial.params.values()].append(trial)
    found: dict[str, dict[Place, Cell]] = defaultdict(dict)
    for trials in settings.values():
        first = trials[0]
        for place in places_of(first) if len(trials) == len(samples) else []:
            validation, test = (_accuracy(results, trials, part, unit) for part in ("validation", "test"))
            held = found[first.learner].get(place)
            if held is None or validation > held.validation:
                window = [
                    name for role, name in roles(first.learner, first.params).items() if role in _WINDOW
                ]
                setting = describe({k: v for k, v in first.params.items() if k not in window})
                found[first.learner][place] = Cell(first.learner, place, setting, trials, validation, test)
    return dict(found)


def best_cell(of_learner: Mapping[Place, Cell]) -> Cell:
    """Validation's choice. Ties go to the smallest window."""

    def preference(cell: Cell) -> tuple[float, ...]:
        input_context, side = cell.place
        return -cell.validation, 2 * input_context + abs(side), abs(side), side

    return min(of_learner.values(), key=preference)


def cell_table(results: Results, unit: str = "item") -> pd.DataFrame:
    """The accuracy of each learner at each window.

    Parameters
    ----------
    results : Results
        What `run` returned for the grids of `window_grids`.
    unit : str, default "item"
        Whether to count each "item" or each whole "sequence".

    Returns
    -------
    DataFrame
        A row for each `learner`, `input_context` and `side`. The side is the output context: -3 feeds
        back three labels from the left, and 3 from the right; `window` says both in words. `setting`
        holds the other parameters that validation prefers there, `validation` and `test` are accuracies,
        and `chosen` marks each learner's best window, once its trials are in.

    Examples
    --------
    >>> grids = sx.window_grids(["window-naive-bayes", "window-c45"], [0, 1], [0, 1])
    >>> results = sx.run(sx.Spec("sample-sounds", grids=grids), progress=False)
    >>> sx.window_cells(results)["side"].unique().tolist()
    [-1, 0, 1]
    """
    rows = []
    for learner, measured in cells(results, unit).items():
        best = None if awaited(results, learner) else best_cell(measured)
        rows += [
            (learner, *place, cell.window, cell.setting, cell.validation, cell.test, cell is best)
            for place, cell in sorted(measured.items())
        ]
    return pd.DataFrame(rows, columns=_COLUMNS)


@reused
def cell_numbers(results: Results, cell: Cell) -> pd.DataFrame:
    """A cell's accuracy on each part of the data, for items and for whole sequences."""
    parts = {"train": "Training", "validation": "Validation", "test": "Test"}
    if cell.place.side and "test_given_history" in cell.trials[0].predictions:
        parts["test_given_history"] = "Test, with true labels fed back"
    rows = [
        (title, *(_accuracy(results, cell.trials, part, unit) for unit in UNITS))
        for part, title in parts.items()
    ]
    return pd.DataFrame(rows, columns=["part", *UNITS])


def context_curve(results: Results, along: str, unit: str = "item") -> pd.DataFrame:
    """The cells along "input_context" at the best OC, or along "side" at the best IC."""
    if along not in Place._fields:
        raise InputError(f"A curve runs along {along!r}. Use one of: {', '.join(Place._fields)}.")
    table, held = cell_table(results, unit), "side" if along == "input_context" else "input_context"
    best = {name: getattr(best_cell(each).place, held) for name, each in cells(results, unit).items()}
    return table[table[held] == table["learner"].map(best)].reset_index(drop=True)


def _loss(results: Results, cell: Cell, part: str, unit: str) -> Estimate:
    predictions = {trial.sample: trial.predictions[part] for trial in cell.trials}
    return mean_loss(results, predictions, UNITS[unit], part)


def rivals(results: Results, learner: str, unit: str = "item") -> frozenset[Place]:
    """The other windows that validation data cannot distinguish from the best.

    Each is set against the best by a paired sign-flip test, with Holm's correction over them all.
    """
    measured = cells(results, unit)[learner]
    best = best_cell(measured)
    others = {cell.trials[0].key: cell for cell in measured.values() if cell.trials is not best.trials}

    def test() -> frozenset[Place]:
        least = _loss(results, best, "validation", unit)
        gaps = together(_loss(results, cell, "validation", unit) - least for cell in others.values())
        worse = {key for key, gap in zip(others, gaps, strict=True) if gap.sign}
        return frozenset(
            p for p, cell in measured.items() if cell is not best and cell.trials[0].key not in worse
        )

    return remembered(("rivals", unit, best.trials[0].key, len(best.trials), *others), test)


@reused
def best_windows(results: Results, unit: str = "item") -> pd.DataFrame:
    """Rank the learners, each at the window that validation chooses.

    Parameters
    ----------
    results : Results
        What `run` returned for the grids of `window_grids`.
    unit : str, default "item"
        Whether to count each "item" or each whole "sequence".

    Returns
    -------
    DataFrame
        A row for each `learner`, the best test accuracy first: its `window` and `setting`, its
        `validation` and `test` accuracy, and the latter's 95% interval from `low` to `high`. The last row
        is a baseline that always answers the most frequent training label.

    Examples
    --------
    >>> grids = sx.window_grids(["window-naive-bayes", "window-c45"], [0, 1], [0, 1])
    >>> results = sx.run(sx.Spec("sample-sounds", grids=grids), progress=False)
    >>> sx.best_windows(results)["learner"].iloc[-1]
    'baseline'
    """
    chosen = [best_cell(measured) for measured in cells(results, unit).values()]
    rows: list[tuple[Any, ...]] = [
        (
            cell.learner,
            cell.window,
            cell.setting,
            cell.validation,
            cell.test,
            *np.clip((1 - _loss(results, cell, "test", unit)).interval, 0, 1),
        )
        for cell in chosen
    ]
    rows.sort(key=lambda row: -row[4])
    if chosen:
        rows.append(_baseline(results, chosen[0], unit))
    return pd.DataFrame(rows, columns=["learner", "window", "setting", "validation", "test", "low", "high"])


def _baseline(results: Results, like: Cell, unit: str) -> tuple[Any, ...]:
    entries = {trial.sample: baseline(results, trial.sample) for trial in like.trials}

    def accuracy(part: str) -> float:
        return 1 - fmean(
            measures.loss(UNITS[unit], results.samples[number].truth[part], getattr(entry, part))
            for number, entry in entries.items()
        )

    setting = entries[like.trials[0].sample].setting
    return BASELINE, "", setting, accuracy("validation"), accuracy("test"), np.nan, np.nan


def transfer_costs(results: Results, unit: str = "item") -> pd.DataFrame:
    """What each learner loses by using the window that was chosen for another.

    Parameters
    ----------
    results : Results
        What `run` returned for the grids of `window_grids`.
    unit : str, default "item"
        Whether to count each "item" or each whole "sequence".

    Returns
    -------
    DataFrame
        A row for each `learner` and `lender`: the lender's `window`, and its `cost` in test accuracy,
        with a paired interval from `low` to `high`, which leaves out zero where the cost is
        `distinguishable`. Both allow for the number of pairs, by Holm's correction.

    Examples
    --------
    >>> grids = sx.window_grids(["window-naive-bayes", "window-c45"], [0, 1], [0, 1])
    >>> results = sx.run(sx.Spec("sample-sounds", grids=grids), progress=False)
    >>> sx.window_transfer(results).query("learner == lender")["cost"].tolist()
    [0.0, 0.0]
    """
    measured = cells(results, unit)
    best = {learner: best_cell(each) for learner, each in measured.items()}
    pairs = [
        (lender, measured[learner][lent.place], own)
        for learner, own in best.items()
        for lender, lent in best.items()
        if lent.place in measured[learner]
    ]
    costs = {
        n: _loss(results, borrowed, "test", unit) - _loss(results, own, "test", unit)
        for n, (_, borrowed, own) in enumerate(pairs)
        if borrowed.trials is not own.trials
    }
    tested = {
        n: (cost.value, *cost.interval, cost.sign != 0)
        for n, cost in zip(costs, together(costs.values()), strict=True)
    }
    rows = [
        (own.learner, lender, borrowed.window, *tested.get(n, (0.0, 0.0, 0.0, False)))
        for n, (lender, borrowed, own) in enumerate(pairs)
    ]
    return pd.DataFrame(
        rows, columns=["learner", "lender", "window", "cost", "low", "high", "distinguishable"]
    )
