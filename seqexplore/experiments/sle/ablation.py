"""What each part of SLE is worth: its four design decisions, and each learner in its pool."""

from collections.abc import Callable
from itertools import compress
from statistics import fmean

import pandas as pd

from seqexplore.analysis import significance
from seqexplore.analysis.combination import METHODS
from seqexplore.analysis.estimates import Estimate
from seqexplore.analysis.selection import VARIANTS
from seqexplore.core.errors import InputError
from seqexplore.engine.results import Results
from seqexplore.experiments.comparing.comparison import checked_size
from seqexplore.experiments.derived import remembered
from seqexplore.experiments.sle.ensemble import (
    Ensemble,
    ensemble,
    pool_of,
    require_ensemble,
    reselected,
    with_method,
)
from seqexplore.experiments.uncertainty import awaited

DECISIONS = list(VARIANTS[0].described())
Progress = Callable[[float], object]  # told the share of the work that is done


def variants(
    results: Results, sample: int = 0, measure: str | None = None, progress: Progress = lambda _: None
) -> pd.DataFrame:
    """Run SLE in all 16 ways that its four design decisions allow.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    sample : int, default 0
        Which split of the data, from 0: there is one for each training size and fold.
    measure : str, optional
        The measure of loss, such as "item_error"; by default the experiment's own.
    progress : callable, optional
        Called now and then with the share of the work that is done.

    Returns
    -------
    DataFrame
        A row for each variant: its `combination`, `start`, `weights` and whether ensembles are `added
        back`; the `step` that it keeps, with its `validation_loss` and `test_loss`. `chosen` marks the
        first with the least validation loss, once the sample's trials are in.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> len(sx.ensemble_variants(results))
    16
    """
    _require_callback(progress)
    rows = []
    for number, variant in enumerate(VARIANTS):
        each = ensemble(results, sample, measure, variant)
        losses = {"validation_loss": each.selection.loss, "test_loss": each.loss()}
        rows.append({**variant.described(), "step": each.selection.best_step, **losses})
        progress((number + 1) / len(VARIANTS))
    frame = pd.DataFrame(rows)
    least = frame.index == frame["validation_loss"].idxmin()
    return frame.assign(chosen=least & (not awaited(results, samples=[sample])))


def decision_means(
    results: Results, measure: str | None = None, progress: Progress = lambda _: None
) -> pd.DataFrame:
    """What each of SLE's design decisions is worth (Nguyen and Guo's Table 2).

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    measure : str, optional
        The measure of loss, such as "item_error"; by default the experiment's own.
    progress : callable, optional
        Called now and then with the share of the work that is done.

    Returns
    -------
    DataFrame
        A row for each training `size`, `decision` and `choice`: the mean `test_loss` of the eight
        variants that make that choice.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> sx.ensemble_decisions(results)["decision"].unique().tolist()
    ['combination', 'start', 'weights', 'added back']
    """
    checked_size(results, None)
    _require_callback(progress)
    samples = [number for number in range(len(results.samples)) if pool_of(results, number)]
    frames = []
    for done, number in enumerate(samples, 1):
        frames.append(variants(results, number, measure).assign(size=results.samples[number].size))
        progress(done / len(samples))
    choices = pd.concat(frames).melt(["size", "test_loss"], DECISIONS, "decision", "choice")
    return choices.groupby(["size", "decision", "choice"], sort=False, as_index=False)["test_loss"].mean()


def decision_effects(results: Results, sample: int = 0, measure: str | None = None) -> pd.DataFrame:
    """How each departure from the default moves the mean test loss, with a paired 95% interval."""
    ensembles = [ensemble(results, sample, measure, variant) for variant in VARIANTS]

    def compute() -> pd.DataFrame:
        truth = results.samples[sample].truth["test"]
        choices = pd.DataFrame([variant.described() for variant in VARIANTS])
        rows = []
        for decision in DECISIONS:
            default, other = choices[decision].unique()
            kept, changed = (
                list(compress(ensembles, choices[decision] == each)) for each in (default, other)
            )
            change = Estimate.mean(
                significance.difference(new.measure, truth, new.predictions(), old.predictions())
                for old, new in zip(kept, changed, strict=True)
            )
            before, after = (fmean(each.loss() for each in eight) for eight in (kept, changed))
            rows.append((decision, default, other, before, after, change.value, *change.interval))
        names = ["decision", "default", "other", "default_loss", "other_loss", "difference", "low", "high"]
        return pd.DataFrame(rows, columns=names)

    return remembered((ensembles[0].key, "effects"), compute)


def leave_one_out(full: Ensemble, progress: Progress = lambda _: None) -> pd.DataFrame:
    """Select the ensemble again without each learner, to see what that learner adds.

    Parameters
    ----------
    full : Ensemble
        What `ensemble` returned.
    progress : callable, optional
        Called now and then with the share of the work that is done.

    Returns
    -------
    DataFrame
        A row for each `learner` left out, with the `validation_loss` and `test_loss` that remain.
        `difference` is the rise in test loss, with an interval from `low` to `high`, which leaves out zero
        where the rise is `distinguishable`. Both allow for the number of learners, as the p-value `p_holm`
        does.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> chosen = sx.ensemble(results)
    >>> sorted(sx.leave_one_out(chosen)["learner"])
    ['hmm', 'perceptron']
    """
    require_ensemble(full)
    _require_callback(progress)
    learners = list(dict.fromkeys(trial.learner for trial in full.pool))
    reduced = {}
    for name in learners if len(learners) > 1 else []:
        rest = full.results.only(*(other for other in learners if other != name))
        reduced[name] = reselected(full, full.selection.variant, rest)
        progress(len(reduced) / len(learners))

    def compute() -> pd.DataFrame:
        predictions = {name: each.predictions() for name, each in {**reduced, "sle": full}.items()}
        truth = full.results.samples[full.sample].truth["test"]
        tests = significance.compare(full.measure, truth, predictions, against="sle")
        losses = pd.DataFrame(
            [(name, each.selection.loss, each.loss()) for name, each in reduced.items()],
            columns=["learner", "validation_loss", "test_loss"],
        )
        frame = losses.join(tests[["difference", "low", "high", "p_holm", "distinguishable"]])
        return frame.sort_values("difference", ascending=False, kind="stable", ignore_index=True)

    return remembered((full.key, "leave one out"), compute)


def beside_best_single(chosen: Ensemble) -> pd.DataFrame:
    """The test losses, with intervals, of the ensemble under each of `METHODS`, and of "single".

    Bagged selection has plain "sle" beside it too.
    """
    truth = chosen.results.samples[chosen.sample].truth["test"]
    predictions = {method: with_method(chosen, method).predictions() for method in METHODS}
    if chosen.selection.variant.bags:
        predictions["sle"] = reselected(chosen, "sle").predictions()
    predictions["single"] = chosen.best_single.predictions["test"]
    return remembered(
        (chosen.key, "losses"), lambda: significance.intervals(chosen.measure, truth, predictions)
    )


def _require_callback(progress: Progress) -> None:
    if not callable(progress):
        raise InputError(
            f"progress is {progress!r}. Leave it out, or give a function that takes the share that is done."
        )
