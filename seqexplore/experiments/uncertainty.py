"""Losses as estimates that can be compared across learners, folds and training sizes."""

from collections.abc import Mapping

import numpy as np

from seqexplore.analysis import significance
from seqexplore.analysis.estimates import Estimate
from seqexplore.core.arrays import Array
from seqexplore.engine.results import Results


def mean_loss(
    results: Results, predictions: Mapping[int, Array], measure: str | None = None, part: str = "test"
) -> Estimate:
    """The mean loss over some samples, from each one's predictions under its number.

    A sequence or group keeps its place in the corpus, so it counts once however many folds test it.
    """
    measure = measure or results.spec.measure
    losses = {
        n: significance.estimate(measure, results.truth(n, part), each) for n, each in predictions.items()
    }
    return _mean(results, losses, part)


def mean_difference(
    results: Results, first: Mapping[int, Array], second: Mapping[int, Array], measure: str | None = None
) -> Estimate:
    """The first's mean test loss minus the second's, over the samples that both have."""
    measure = measure or results.spec.measure
    differences = {
        n: significance.difference(measure, results.truth(n), first[n], second[n])
        for n in first
        if n in second
    }
    return _mean(results, differences, "test")


def _mean(results: Results, estimates: Mapping[int, Estimate], part: str) -> Estimate:
    units = [
        each.sequences(part) if (groups := each.truth[part].groups) is None else np.unique(groups)
        for each in results.samples
    ]
    size = 1 + max(each.max() for each in units)
    return Estimate.mean(each.placed(units[sample], size) for sample, each in estimates.items())
