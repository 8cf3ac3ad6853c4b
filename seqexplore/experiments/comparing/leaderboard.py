"""The contestants of an experiment: tuned learners, outside predictions, SLE and a baseline."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from seqexplore.analysis import measures
from seqexplore.analysis.selection import ENSEMBLES
from seqexplore.core.disk.arrays import Array
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results, require_sweep
from seqexplore.engine.storage.trial import Trial
from seqexplore.experiments.derived import remembered
from seqexplore.experiments.sle.ensemble import ensemble, pool_of
from seqexplore.learners.registry import FAMILIES

SLE, BASELINE = "sle", "baseline"
_COLUMNS = [
    "learner",
    "setting",
    "sample",
    "size",
    "fold",
    "validation_loss",
    "test_loss",
    "seconds",
    "converged",
]


class Entry(NamedTuple):
    """One contestant on one sample."""

    setting: str
    validation: Array | None  # outside predictions may have none
    test: Array
    seconds: float = 0.0
    converged: bool = True


def entries(results: Results, sample: int = 0, measure: str | None = None) -> dict[str, Entry]:
    """The sample's contestants by name. SLE joins once none of the sample's trials is still to come."""
    require_sweep(results)
    results.truth(sample)
    measure = results.checked_measure(measure)
    best = remembered((results.key, "best", measure), lambda: results.best(measure))
    chosen = [results.trials[place] for place in best.index[best["sample"] == sample]]
    chosen += [trial for trial in results.outside if trial.sample == sample]
    found = {
        trial.learner: Entry(
            results.setting(trial),
            trial.predictions.get("validation"),
            trial.predictions["test"],
            trial.outcome.seconds,
            trial.outcome.converged,
        )
        for trial in chosen
    }
    if not found:
        return {}
    if _ready_for_sle(results, sample, measure):
        names = ENSEMBLES if results.bagged_selection else [SLE]
        found |= {name: _selected(results, sample, measure, name) for name in names}
    return found | {BASELINE: baseline(results, sample)}


def by_fold(results: Results, measure: str | None = None) -> pd.DataFrame:
    """A row for each contestant on each sample. SLE's seconds are those of its members together."""
    require_sweep(results)
    chosen = results.checked_measure(measure)

    def compute() -> pd.DataFrame:
        found = [
            (number, sample, name, entry)
            for number, sample in enumerate(results.samples)
            for name, entry in entries(results, number, chosen).items()
        ]
        rows = [
            (
                *(name, entry.setting, number, sample.size, sample.fold),
                math.nan
                if entry.validation is None
                else measures.loss(chosen, sample.truth["validation"], entry.validation),
                measures.loss(chosen, sample.truth["test"], entry.test),
                *(entry.seconds, entry.converged),
            )
            for number, sample, name, entry in found
        ]
        spans = [measures.span_summary(sample.truth["test"], entry.test) for _, sample, _, entry in found]
        return pd.DataFrame(rows, columns=_COLUMNS).join(pd.DataFrame(spans))

    return remembered((results.key, len(results.failures), "by fold", chosen), compute)


@reused
def leaderboard(results: Results, measure: str | None = None) -> pd.DataFrame:
    """Rank the learners, each as validation tuned it, with their ensemble SLE and a baseline.

    The baseline always answers the most frequent training label. Outside predictions, from
    `results.with_predictions`, have no `seconds`, and no `validation_loss` unless they cover that data.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    measure : str, optional
        The measure of loss, such as "item_error"; by default the experiment's own.

    Returns
    -------
    DataFrame
        A row for each `learner` and training `size`, the least test loss first. `setting` is the one
        chosen in most folds. `validation_loss`, `test_loss` and `seconds` (CPU time to train) are means
        over the `folds`, and `test_sd` is the standard deviation between them. `converged` says whether
        every chosen fit did. Where labels mark spans, `span_precision`, `span_recall` and `span_f1` follow:
        means over the folds, on the test data.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> sorted(sx.leaderboard(results)["learner"])
    ['baseline', 'hmm', 'perceptron', 'sle']
    """
    folds = by_fold(results, measure)
    board = folds.groupby(["learner", "size"], sort=False, as_index=False).agg(
        setting=("setting", lambda settings: settings.value_counts().index[0]),
        validation_loss=("validation_loss", "mean"),
        test_loss=("test_loss", "mean"),
        test_sd=("test_loss", "std"),
        folds=("fold", "size"),
        seconds=("seconds", "mean"),
        converged=("converged", "all"),
        **{name: (name, "mean") for name in folds if name.startswith("span_")},
    )
    return board.sort_values(["size", "test_loss"], kind="stable", ignore_index=True)


def training_seconds(trials: Iterable[Trial]) -> float:
    """The time to train them all, counting once a fit that yields several of them. It may be unknown."""
    fits: dict[str, float] = {}
    for trial in trials:
        staged = FAMILIES[trial.learner].staged if trial.learner in FAMILIES else None
        fit = repr([trial.learner, *(each for each in trial.params.items() if each[0] != staged)])
        fits[fit] = max(trial.outcome.seconds, fits.get(fit, 0.0))  # NaN stays, as it comes first
    return sum(fits.values())


def _ready_for_sle(results: Results, sample: int, measure: str) -> bool:
    return (
        all(slot.sample != sample for slot in results.pending)
        and len(pool_of(results, sample)) > 1
        and measures.measure_named(measure).applies(results.samples[sample].truth["validation"])
    )


def _selected(results: Results, sample: int, measure: str, name: str) -> Entry:
    chosen = ensemble(results, sample, measure, name)
    members = [chosen.pool[place] for place in chosen.selection.models()]
    return Entry(
        f"{len(members)} of {len(chosen.pool)} models",
        chosen.predictions("validation"),
        chosen.predictions("test"),
        training_seconds(members),
    )


def baseline(results: Results, sample: int) -> Entry:
    """Always the most frequent training label."""
    truth = results.samples[sample].truth
    label = int(np.bincount(truth["train"].labels).argmax())
    validation, test = (np.full(len(truth[part].labels), label, np.int16) for part in ("validation", "test"))
    return Entry(f"always {truth['train'].names[label]}", validation, test)
