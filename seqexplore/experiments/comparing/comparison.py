"""Whether a ranking can be trusted: intervals, paired tests, folds, other measures and times."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from seqexplore.analysis import measures, significance
from seqexplore.analysis.estimates import ROUNDING, in_points
from seqexplore.analysis.truth import Truth
from seqexplore.core.disk.arrays import Array, digest
from seqexplore.core.errors import InputError
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results, require_results, require_sweep
from seqexplore.experiments.comparing.leaderboard import by_fold, entries, leaderboard
from seqexplore.experiments.derived import remembered
from seqexplore.experiments.uncertainty import mean_difference, tested_together


def answers(results: Results, sample: int = 0, measure: str | None = None) -> dict[str, Array]:
    """Each contestant's test predictions."""
    return {name: entry.test for name, entry in entries(results, sample, measure).items()}


def finished_answers(
    results: Results, sample: int = 0, measure: str | None = None, names: Sequence[str] = ()
) -> dict[str, Array]:
    """The `answers` of the named contestants, or else of all in the order of their ranking; never none."""
    found = answers(results, sample, measure)
    if not found:
        raise InputError(f"Sample {sample} has no finished model to score. Run the experiment first.")
    for name in names:
        if name not in list(found):
            raise InputError(f"Sample {sample} has no results of {name!r}. It has: {', '.join(found)}.")
    order = names or ranking(results, results.samples[sample].size, measure)
    return {name: found[name] for name in order if name in found}


@reused
def loss_intervals(results: Results, measure: str | None = None, sample: int | None = None) -> pd.DataFrame:
    """Each learner's test loss with its 95% interval, over the test sequences or their groups.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    measure : str, optional
        The measure of loss, such as "item_error"; by default the experiment's own.
    sample : int, optional
        One split of the data, from 0; by default all of them.

    Returns
    -------
    DataFrame
        A row for each `learner` (SLE and the baseline too) and `sample`, with the sample's `size` and
        `fold`, the chosen `setting`, its `validation_loss`, `test_loss`, `seconds` and whether it
        `converged`. The interval runs from `low` to `high`; it takes six sequences or groups.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> table = sx.intervals(results)
    >>> bool(table["test_loss"].between(table["low"], table["high"]).all())
    True
    """
    frame = by_fold(results, measure)
    if sample is not None:
        results.truth(sample)
        frame = frame[frame["sample"] == sample].reset_index(drop=True)
    found = [_tested(significance.intervals, results, each, measure) for each in frame["sample"].unique()]
    ends = pd.concat(found, ignore_index=True) if found else pd.DataFrame(columns=["low", "high"])
    return frame.join(ends[["low", "high"]])


@reused
def paired_differences(results: Results, sample: int = 0, measure: str | None = None) -> pd.DataFrame:
    """Test every pair of learners against each other on one test set.

    The unit is the sequence, or else its group. When groups are left out one at a time, the test covers
    every fold of the sample's training size.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    sample : int, default 0
        Which split of the data, from 0: there is one for each training size and fold.
    measure : str, optional
        The measure of loss, such as "item_error"; by default the experiment's own.

    Returns
    -------
    DataFrame
        A row for each pair, `first` and `second`. `difference` is the first's test loss minus the
        second's. `p_value` is from a sign-flip test; `p_holm` corrects it for the number of pairs, and
        decides `distinguishable`. The interval from `low` to `high` leaves out zero just then: its
        `confidence` is 95%, or more as the correction demands. `units` counts the sequences or groups, as
        `unit` says. `p_t` (a paired t-test) and `p_mcnemar` (on whole sequences) are not corrected.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> len(sx.differences(results))  # the pairs among two learners, SLE and the baseline
    6
    """
    finished_answers(results, sample, measure)
    samples = tested_together(results, sample)
    if len(samples) == 1:
        return _tested(significance.compare, results, sample, measure)

    def pooled() -> pd.DataFrame:
        found = {number: answers(results, number, measure) for number in samples}
        given = {name: {n: each[name] for n, each in found.items() if name in each} for name in found[sample]}
        pairs = {
            (a, b): mean_difference(results, given[a], given[b], measure) for a, b in combinations(given, 2)
        }
        return significance.pair_table(pairs).assign(p_t=np.nan, p_mcnemar=np.nan)

    return remembered((results.key, len(results.failures), "pooled", sample, measure), pooled)


def both_orders(pairs: pd.DataFrame) -> pd.DataFrame:
    """Paired differences with each pair also the other way round, as a matrix has them."""
    mirrored = pairs.assign(
        first=pairs["second"],
        second=pairs["first"],
        difference=-pairs["difference"],
        low=-pairs["high"],
        high=-pairs["low"],
    )
    return pd.concat([pairs, mirrored], ignore_index=True)


def checked_size(results: Results, size: int | None) -> int:
    """A training size at which some model has finished; by default the largest."""
    require_sweep(results)
    sizes = sorted({results.samples[each.sample].size for each in results.trials})
    if not sizes:
        raise InputError("No model has finished. Run the experiment first.")
    if size is not None and size not in sizes:
        raise InputError(f"No model of training size {size} has finished. Use one of: {str(sizes)[1:-1]}.")
    return size or sizes[-1]


def ranking(results: Results, size: int, measure: str | None = None) -> list[str]:
    """The contestants at a training size, the least mean test loss first."""
    board = leaderboard(results, measure)
    return board.loc[board["size"] == size, "learner"].tolist()


@reused
def fold_differences(
    results: Results, first: str, second: str, measure: str | None = None, size: int | None = None
) -> pd.DataFrame:
    """One learner's test loss minus another's, on each fold that has both.

    No test is run across folds: they share sequences, so they are not independent.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    first, second : str
        Two learners' names in the results; either may be "sle" or "baseline".
    measure : str, optional
        The measure of loss, such as "item_error"; by default the experiment's own.
    size : int, optional
        The training size; by default the largest.

    Returns
    -------
    DataFrame
        A row for each `fold` at this `size`: the `difference`, and its paired 95% interval from `low` to
        `high`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm"], train_sizes=[50, 100], repeats=2, progress=False)
    >>> sx.fold_differences(results, "hmm", "baseline")["fold"].tolist()
    [0, 1]
    """
    rows, size = [], checked_size(results, size)
    for name in (first, second):
        if name not in (known := ranking(results, size, measure)):
            raise InputError(f"These results have no {name!r}. They have: {', '.join(known)}.")
    if first == second:
        raise InputError(f"Both learners are {first!r}. Name two different ones.")
    for number, sample in enumerate(results.samples):
        if sample.size == size and {first, second} <= answers(results, number, measure).keys():
            pair = _tested(significance.compare, results, number, measure, (first, second)).iloc[0]
            rows.append((sample.size, sample.fold, pair["difference"], pair["low"], pair["high"]))
    return pd.DataFrame(rows, columns=["size", "fold", "difference", "low", "high"])


def fold_verdict(
    differences: pd.Series, first: str, second: str, measure: str = measures.DEFAULT_MEASURE
) -> str:
    """Differences of first minus second, fold by fold, as one plain sentence."""
    leads, scale = -differences.dropna(), measures.measure_named(measure)
    if leads.empty:
        return f"{first} and {second} cannot be compared: the measure has nothing to count."
    if leads.mean() < -ROUNDING:
        first, second, leads = second, first, -leads
    ahead, tied = int((leads > ROUNDING).sum()), int((leads.abs() <= ROUNDING).sum())
    shared = " that both cover" * (len(leads) < len(differences))
    if tied == len(leads):
        return f"{first} and {second} tie in every fold{shared}: their {scale.plural} are the same."
    mean, least, most = in_points(leads.mean(), leads.min(), leads.max(), digits=2)
    count = f"{ahead} of {len(leads)} folds{shared}" + (f" and the same in {tied}" if tied else "")
    lead = f"it leads by {mean} points" if leads.mean() > ROUNDING else "they tie"
    return (
        f"{first} has a {scale.better} {scale.noun} than {second} in {count}. On average {lead}; "
        f"the folds range from {least} to {most}."
    )


def all_measures(results: Results, size: int | None = None, measure: str | None = None) -> pd.DataFrame:
    """Score each learner's chosen model on the test data by every measure that applies.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    size : int, optional
        The training size; by default the largest.
    measure : str, optional
        The measure that chooses the models; by default the experiment's own.

    Returns
    -------
    DataFrame
        A row for each `learner`, and a column for each measure: the loss, averaged over the folds.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> "sequence_error" in sx.all_measures(results)
    True
    """
    size = checked_size(results, size)

    def compute() -> pd.DataFrame:
        truths = {n: each.truth["test"] for n, each in enumerate(results.samples) if each.size == size}
        names = measures.applicable(truths.values())
        rows = [
            (learner, *(measures.loss(name, truth, predicted) for name in names))
            for number, truth in truths.items()
            for learner, predicted in answers(results, number, measure).items()
        ]
        return (
            pd.DataFrame(rows, columns=["learner", *names])
            .groupby("learner", sort=False, as_index=False)
            .mean()
        )

    key = (results.key, len(results.failures), "all measures", size, results.checked_measure(measure))
    return remembered(key, compute)


def label_scores(results: Results, sample: int = 0, measure: str | None = None) -> pd.DataFrame:
    """Precision, recall and F1 of each label, on the test data.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    sample : int, default 0
        Which split of the data, from 0: there is one for each training size and fold.
    measure : str, optional
        The measure that chooses the models; by default the experiment's own.

    Returns
    -------
    DataFrame
        A row for each `learner` and `label`: how many `items` truly have it, how many were `predicted`
        to, and its `precision`, `recall` and `f1`, which are NaN where there is nothing to count.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> scores = sx.label_scores(results)
    >>> bool(scores["recall"].max() <= 1)
    True
    """
    found, truth = finished_answers(results, sample, measure), results.samples[sample].truth["test"]
    frames = {name: measures.label_scores(truth, predicted) for name, predicted in found.items()}
    return pd.concat(frames, names=["learner"]).reset_index("learner").reset_index(drop=True)


def running_times(results: Results) -> pd.DataFrame:
    """The time that training took, averaged over settings and folds as Nguyen and Guo do.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.

    Returns
    -------
    DataFrame
        A row for each `learner` and training `size`: CPU `seconds`, and their `increment`, the ratio to
        the learner's time at its smallest size.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm"], train_sizes=[50, 100], repeats=2, progress=False)
    >>> sx.running_times(results)["size"].tolist()
    [50, 100]
    """
    require_results(results)
    rows = [
        (each.learner, results.samples[each.sample].size, each.outcome.seconds) for each in results.trials
    ]
    times = pd.DataFrame(rows, columns=["learner", "size", "seconds"])
    times = times.groupby(["learner", "size"], as_index=False).mean()
    return times.assign(increment=times["seconds"] / times.groupby("learner")["seconds"].transform("first"))


def _tested(
    test: Callable[[str, Truth, dict[str, Array]], pd.DataFrame],
    results: Results,
    sample: int,
    measure: str | None,
    names: tuple[str, ...] = (),
) -> pd.DataFrame:
    chosen, found = measure or results.spec.measure, answers(results, sample, measure)
    predictions = {name: found[name] for name in names or found}
    truth = results.samples[sample].truth["test"]
    # The key is the labels themselves, so the test is not run again when another sample's trial finishes.
    content = digest(*vars(truth).values(), list(predictions), *predictions.values())
    return remembered((test.__name__, chosen, content), lambda: test(chosen, truth, predictions))
