"""Test losses as estimates that can be compared across learners, folds and training sizes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from seqexplore.analysis.estimates import Estimate
from seqexplore.core.disk.arrays import Array
from seqexplore.engine.results import Results
from seqexplore.experiments.comparing.leaderboard import BASELINE, entries
from seqexplore.experiments.uncertainty import mean_loss
from seqexplore.teaching.papers.claims import span

AGREEMENT = 0.8  # the share of folds in which a difference must keep its sign
_UNSEEN = 0.00005  # a difference that would print as 0.00 points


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
        return self.mean * (self.agreeing / len(self.folds) >= AGREEMENT)

    @property
    def agreeing(self) -> int:
        """How many folds give a difference the sign of its mean."""
        mean = self.mean.value
        return sum(each.value * mean > 0 for each in self.folds)

    def __sub__(self, other: "Score") -> "Score":
        return Score([ours - theirs for ours, theirs in zip(self.folds, other.folds, strict=True)])

    @classmethod
    def average(cls, scores: Iterable["Score"]) -> "Score":
        return cls([Estimate.mean(same) for same in zip(*(each.folds for each in scores), strict=True)])


def by_size(results: Results, predict: Callable[[int], Array], measure: str | None = None) -> list[Score]:
    """For each training size, the loss of the test predictions that `predict` gives for a sample."""
    folds: dict[int, list[Estimate]] = {}
    for number, sample in enumerate(results.samples):
        folds.setdefault(sample.size, []).append(mean_loss(results, {number: predict(number)}, measure))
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
    if max(-least, most) < _UNSEEN:
        return "level"
    if least < 0 < most:
        return f"from {-100 * least:.2f} points behind to {100 * most:.2f} ahead"
    sign, word = (1, "ahead") if most > 0 else (-1, "behind")
    text = f"{word} by {span(each.mean * sign for each in leads)}"
    agreeing, folds = leads[0].agreeing, len(leads[0].folds)
    if len(leads) > 1 or folds == 1:
        return text
    return f"{text}, {'in' if agreeing / folds >= AGREEMENT else 'but in only'} {agreeing} of {folds} folds"


def losses_text(scores: list[Score]) -> str:
    """From the smallest training size to the largest."""
    return " to ".join(f"{each.mean.value:.2%}" for each in scores[:: max(len(scores) - 1, 1)])
