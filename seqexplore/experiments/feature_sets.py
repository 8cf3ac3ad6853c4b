"""What each block of features adds, where a sweep tried several feature sets."""

import math
from collections.abc import Mapping
from dataclasses import replace
from statistics import mode
from typing import Any, NamedTuple

import pandas as pd

from seqexplore.analysis.estimates import together
from seqexplore.analysis.measures import measure_named
from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import InputError
from seqexplore.core.reuse import reused
from seqexplore.engine.paths import setting_with_paths, shortener
from seqexplore.engine.results import Results, require_sweep
from seqexplore.engine.storage.trial import Slot, describe
from seqexplore.experiments.uncertainty import largest_samples, mean_difference, mean_loss
from seqexplore.features.blocks.names import AUTO, SOURCES, TEMPLATE, TEMPLATE_PARTS, named_in
from seqexplore.features.blocks.word_lists import files_in

USUAL = "usual features"
Blocks = tuple[str, ...]
_PARAMETERS = {"blocks", *SOURCES.values()}
_COLUMNS = ["learner", "features", "setting", "validation_loss", "test_loss", "base", "added"]


class _Tuned(NamedTuple):
    """A learner with one feature set, at the setting that validation chooses for it."""

    setting: str
    validation_loss: float
    predictions: dict[int, Array]  # of the test data, by sample


def blocks_of(params: Mapping[str, Any]) -> Blocks:
    """The blocks that a setting uses. Each word list, function or source of vectors goes by its own name."""
    blocks = str(params.get("blocks", AUTO))
    found = [USUAL] if blocks == AUTO else [name for name in named_in(blocks) if name not in SOURCES]
    for block, parameter in SOURCES.items():
        if block in named_in(blocks) and isinstance(given := params.get(parameter), str):
            found += files_in(given) if block == "lists" else [str(given)]
    return tuple(found)


def title_of_set(blocks: Blocks) -> str:
    return " + ".join(blocks).replace(" + ".join(TEMPLATE_PARTS), TEMPLATE)


def feature_sets(results: Results) -> dict[str, dict[Blocks, list[Slot]]]:
    """For each learner that tried several: its sets, with their trials at the largest training size."""
    if not any(_PARAMETERS & set(grid) for grid in results.spec.grids.values()):
        return {}
    samples = largest_samples(results)
    sets: dict[str, dict[Blocks, list[Slot]]] = {}
    shortened = shortener(results.spec.grids)
    for slot in results.slots:
        if slot.sample in samples:
            blocks = blocks_of(setting_with_paths(slot.params, shortened))
            sets.setdefault(slot.learner, {}).setdefault(blocks, []).append(slot)
    return {learner: own for learner, own in sets.items() if len(own) > 1}


@reused
def feature_gains(results: Results, measure: str | None = None) -> pd.DataFrame:
    """Measure what each block of features adds, in a sweep over feature sets.

    At each set, validation chooses the learner's other parameters afresh. A set is then compared with
    each largest set that it contains, on the test data, at the largest training size.

    Parameters
    ----------
    results : Results
        Of a sweep with several values of `blocks`, `word_lists`, `function` or `embeddings`.
    measure : str, optional
        The measure of loss, such as "item_error"; by default the experiment's own.

    Returns
    -------
    DataFrame
        `learner`, `features`, the chosen `setting`, `validation_loss` and `test_loss`. Then the smaller
        set, `base`, the blocks `added` to it, and the `difference` that they make to the test loss, from
        `low` to `high`: below 0 is a gain. These paired 95% intervals have Holm's correction. A set that
        contains no other has no difference, and a set whose trials are not all in has no row.

    Examples
    --------
    >>> grid = {"blocks": ["word", "word+affixes"], "iterations": [3]}
    >>> results = sx.sweep("sample-tagging", {"perceptron": grid}, progress=False)
    >>> row = sx.feature_gains(results).iloc[-1]
    >>> row["added"], bool(row["high"] < 0)
    ('affixes', True)
    """
    require_sweep(results)
    measure, sets = results.checked_measure(measure), feature_sets(results)
    if not sets:
        raise InputError(
            "No learner tried more than one feature set. Give one a grid such as "
            '{"blocks": ["word", "word+affixes", "template"]}, and run again.'
        )
    rows, gains = [], {}
    for learner, own in sets.items():
        finished = (each for each, slots in own.items() if all(s.key in results.outcomes for s in slots))
        tuned = {blocks: _tuned(replace(results, slots=own[blocks]), measure) for blocks in finished}
        for blocks, (setting, validation, predictions) in tuned.items():
            test = mean_loss(results, predictions, measure).value
            row = [learner, title_of_set(blocks), setting, validation, test]
            bases = [base for base in _largest_within(blocks, list(own)) if base in tuned]
            rows += [] if bases else [[*row, "", ""]]
            for base in bases:
                gains[len(rows)] = mean_difference(results, predictions, tuned[base].predictions, measure)
                rows.append(
                    [*row, title_of_set(base), title_of_set(tuple(b for b in blocks if b not in base))]
                )
    found = {
        at: (each.value, *each.interval) for at, each in zip(gains, together(gains.values()), strict=True)
    }
    table = [[*row, *found.get(at, [math.nan] * 3)] for at, row in enumerate(rows)]
    return measure_named(measure).with_f1(
        pd.DataFrame(table, columns=[*_COLUMNS, "difference", "low", "high"])
    )


def _tuned(part: Results, measure: str) -> _Tuned:
    best = part.best(measure)
    trials = [part.trials[place] for place in best.index]
    grid = part.spec.grids[trials[0].learner]
    tuned = [name for name, values in grid.items() if len(values) > 1 and name not in _PARAMETERS]
    setting = mode(describe({name: trial.params[name] for name in tuned}) for trial in trials)
    predictions = {trial.sample: trial.predictions["test"] for trial in trials}
    return _Tuned(setting, float(best["validation_loss"].mean()), predictions)


def _largest_within(blocks: Blocks, sets: list[Blocks]) -> list[Blocks]:
    within = [each for each in sets if set(each) < set(blocks)]
    return [each for each in within if not any(set(each) < set(other) for other in within)]


def sets_to_try(blocks: list[str], how: str) -> list[str]:
    """Values for `blocks`: all "together", "adding" one at a time, or all and then "leaving" out each."""
    sets = {
        "together": [blocks],
        "adding": [blocks[:count] for count in range(1, len(blocks) + 1)],
        "leaving": [blocks, *([other for other in blocks if other != each] for each in blocks)],
    }[how]
    return ["+".join(each) for each in sets if each]
