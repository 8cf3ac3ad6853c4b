"""How far results can be trusted: which trials are still out, and losses as estimates across folds."""

from collections.abc import Collection, Mapping

import numpy as np

from seqexplore.analysis import significance
from seqexplore.analysis.estimates import Estimate
from seqexplore.core.disk.arrays import Array
from seqexplore.data.splits import PROTOCOLS
from seqexplore.engine.results import Results


def awaited(results: Results, learner: str | None = None, samples: Collection[int] | None = None) -> bool:
    """Whether a trial of the learner on these samples (by default, any) has yet to run or has failed.

    Until it is in, nothing that it could change is called chosen, best or better.
    """
    return any(
        slot.key not in results.outcomes
        and learner in (None, slot.learner)
        and (samples is None or slot.sample in samples)
        for slot in results.slots
    )


def samples_of_size(results: Results, size: int) -> list[int]:
    return [number for number, each in enumerate(results.samples) if each.size == size]


def largest_samples(results: Results) -> list[int]:
    return samples_of_size(results, max(each.size for each in results.samples))


def tested_together(results: Results, sample: int) -> list[int]:
    """The samples that one test covers. A single group allows no test, so groups left out are pooled."""
    by_group = PROTOCOLS[results.spec.protocol.method].count == "groups"
    return samples_of_size(results, results.samples[sample].size) if by_group else [sample]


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
