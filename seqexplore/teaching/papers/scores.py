"""Test losses as estimates that can be compared across learners, folds and training sizes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from seqexplore.analysis import measures
from seqexplore.analysis.estimates import Estimate
from seqexplore.core.arrays import Array
from seqexplore.engine.results import Results
from seqexplore.experiments.leaderboard import BASELINE, entries
from seqexplore.teaching.papers.claims import span

AGREEMENT = 0.8  # the share of folds in which a difference must keep its sign


@dataclass(frozen=True, eq=False)
class Score:
    """A figure in each fold, at one training size."""

    folds: list[Estimate]

    @property
    def mean(self) -> Estimate:
        return Estimate.mean(self.folds)

    @property
    def steady(self) -> Estimate:
        """The mean of a difference, or zero where the folds disagree about its sign."""
        mean = self.mean
        agreeing = np.mean([each.value * mean.value > 0 for each in self.folds])
        return mean if agreeing >= AGREEMENT else mean * 0

    def __sub__(self, other: "Score") -> "Score":
        return Score([ours - theirs for ours, theirs in zip(self.folds, other.folds, strict=True)])

    @classmethod
    def average(cls, scores: Iterable["Score"]) -> "Score":
        return cls([Estimate.mean(same) for same in zip(*(each.folds for each in scores), strict=True)])


def loss_of(results: Results, sample: int, predicted: Array, measure: str | None = None) -> Estimate:
    """The test loss, with each sequence's influence on it (its shift) kept at its place in the corpus.

    A sequence that is tested in several folds then counts once when the folds are averaged.
    """
    drawn = results.samples[sample]
    wrong, total = measures.tally(measure or results.spec.measure, drawn.truth["test"], predicted)
    found = Estimate.ratio(wrong[:, 0], total[:, 0])
    shifts = np.zeros(1 + max(each.sequences("test").max() for each in results.samples))
    shifts[drawn.sequences("test")] = found.shifts
    return replace(found, shifts=shifts)


def by_size(results: Results, predict: Callable[[int], Array], measure: str | None = None) -> list[Score]:
    """For each training size, the loss of the test predictions that `predict` gives for a sample."""
    folds: dict[int, list[Estimate]] = {}
    for number, sample in enumerate(results.samples):
        folds.setdefault(sample.size, []).append(loss_of(results, number, predict(number), measure))
    return [Score(each) for each in folds.values()]


def tuned(results: Results, learner: str, measure: str | None = None) -> list[Score]:
    """For each training size, a learner or SLE as validation chose it."""
    return by_size(results, lambda sample: entries(results, sample, measure)[learner].test, measure)


def standings(results: Results) -> list[dict[str, Score]]:
    """For each training size, every learner's score and SLE's."""
    scores = {name: tuned(results, name) for name in entries(results) if name != BASELINE}
    return [dict(zip(scores, same, strict=True)) for same in zip(*scores.values(), strict=True)]


def gaps(first: list[Score], second: list[Score]) -> list[Score]:
    """First minus second, at each training size."""
    return [ours - theirs for ours, theirs in zip(first, second, strict=True)]


def standing(leads: list[Score]) -> str:
    """A lead at each training size in words, such as "ahead by 0.4 to 0.7 points"."""
    least, most = (extreme(each.mean.value for each in leads) for extreme in (min, max))
    if least < 0 < most:
        return f"from {-100 * least:.2f} points behind to {100 * most:.2f} ahead"
    sign, word = (1, "ahead") if most > 0 else (-1, "behind")
    text = f"{word} by {span(each.mean * sign for each in leads)}"
    folds = leads[0].folds
    if len(leads) == 1 and len(folds) > 1:
        text += f", in {sum(each.value * sign > 0 for each in folds)} of {len(folds)} folds"
    return text if least or most else "level"


def losses_text(scores: list[Score]) -> str:
    """From the smallest training size to the largest."""
    return " to ".join(f"{each.mean.value:.2%}" for each in scores[:: max(len(scores) - 1, 1)])
