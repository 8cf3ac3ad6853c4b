"""What a lesson file can quote: its models' figures, and the functions that compare them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any

from seqexplore.analysis import significance
from seqexplore.analysis.decomposition import TERMS
from seqexplore.analysis.estimates import ROUNDING, Estimate
from seqexplore.analysis.measures import measure_named
from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import InputError
from seqexplore.core.wording import upper_first
from seqexplore.data.splits import PARTS
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Spec
from seqexplore.engine.storage.trial import Trial, format_value
from seqexplore.experiments import bias_variance
from seqexplore.experiments.comparing.mistakes import tokens_of
from seqexplore.experiments.context.word_list import known_and_new_losses
from seqexplore.experiments.sle.diversity import ensemble_gains
from seqexplore.experiments.uncertainty import mean_difference, mean_loss
from seqexplore.learners.registry import family
from seqexplore.teaching.lessons.expressions import Share, Subject, Vocabulary, in_words
from seqexplore.teaching.lessons.slips import entry, require_among
from seqexplore.teaching.lessons.text import Text

CLOSE = 0.01  # losses that differ by less are "within one point"
ENSEMBLE_PARTS = ("test", "single", "wins", "defeats", "ties", "mendable")

_ENDS = {"smallest": min, "largest": max}


@dataclass(frozen=True)
class Pick:
    """An entry of [models]: a learner, and some of its parameters. Validation chooses the others."""

    learner: str
    fixed: Mapping[str, Any]
    size: int | str
    title: Text | None
    parts: list[str]

    @classmethod
    def read(cls, entries: Mapping[str, Any], spec: Spec) -> "Pick":
        only = next(iter(spec.grids)) if len(spec.grids) == 1 else None
        learner = entry(entries, "learner", str, only)
        require_among(learner, spec.grids, "learner in [spec] called")
        grid, declared = spec.grids[learner], family(learner).parameters
        fixed = {}
        for name in (name for name in entries if name not in ("title", "learner", "size")):
            require_among(name, [*declared, "title", "size"], "entry")
            fixed[name] = family(learner).checked(name, entries[name])
            require_among(fixed[name], grid.get(name, [declared[name].default]), f"{name} in [spec] of")
        if spec.replicates and (
            loose := [name for name in grid if len(grid[name]) > 1 and name not in fixed]
        ):
            raise InputError(f"Replicates have no validation data to choose {loose[0]} by. Give it a value.")
        size = entries.get("size", "largest")
        require_among(size, [*_ENDS, *spec.protocol.train_sizes], "training size")
        title = entry(entries, "title", str, "")
        own = Vocabulary({name: {} for name in (*declared, "size")}, {}, (), {})
        figures = list(TERMS) if spec.replicates else ["test", "validation", "train", "score", "known", "new"]
        parts = [*figures, "size", *declared]
        return cls(learner, fixed, size, Text.read(title, None, own) if title else None, parts)

    def heading(self, spec: Spec, part: Callable[[str], Any] | None = None) -> str:
        """Its title. Before the run there is no `part`, and a question mark stands for what is chosen."""
        part = part or (lambda name: self.fixed.get(name, "?"))
        if self.title:
            return self.title.written(part, escape=str)
        varied = [name for name, values in spec.grids[self.learner].items() if len(values) > 1]
        alone = len(spec.grids) == 1
        setting = ", ".join(
            f"{name} = {in_words(part(name))}" for name in varied if alone or name in self.fixed
        )
        if alone and setting:
            return setting
        return family(self.learner).title + (f" with {setting}" if setting else "")

    def matches(self, learner: str, params: Mapping[str, Any]) -> bool:
        """Settings that give the same model are one trial, which matches each of them."""
        if learner != self.learner:
            return False
        own = {name: each.default for name, each in family(learner).parameters.items()} | dict(params)
        return family(learner).canonical(own | dict(self.fixed)) == family(learner).canonical(own)


@dataclass(frozen=True, eq=False)
class Model(Subject):
    """A pick among finished results. Its figures are means over the draws of the data."""

    pick: Pick
    results: Results

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and [t.key for t in self.trials] == [t.key for t in other.trials]

    @cached_property
    def size(self) -> int:
        wanted = self.pick.size
        return (
            _ENDS[wanted](each.size for each in self.results.samples) if isinstance(wanted, str) else wanted
        )

    @cached_property
    def trials(self) -> list[Trial]:
        """Validation's choice on each draw; or all the replicates, on the first."""
        samples = self.results.samples
        slots = [
            slot
            for slot in self.results.slots
            if samples[slot.sample].size == self.size and self.pick.matches(slot.learner, slot.params)
        ]
        if not slots:
            raise InputError(
                f"These results have no such trial of {self.pick.learner}. Run the lesson's spec."
            )
        own = replace(self.results, slots=slots)
        if self.results.spec.replicates:
            return [trial for trial in own.trials if trial.sample == slots[0].sample]
        return [own.trials[place] for place in own.best().index]

    @cached_property
    def title(self) -> str:  # type: ignore[override]
        return self.pick.heading(self.results.spec, self.part)

    @property
    def predictions(self) -> dict[int, Array]:
        return {trial.sample: trial.predictions["test"] for trial in self.trials}

    @property
    def replicates(self) -> bias_variance.Replicates:
        return bias_variance.Replicates(self.trials, self.results.samples[self.trials[0].sample])

    @property
    def estimate(self) -> Estimate:
        """Its test loss, with an interval."""
        if self.results.spec.replicates:
            return self.replicates.tally().estimate("error")
        if len(self.trials) > 1:
            return mean_loss(self.results, self.predictions)
        ((sample, predicted),) = self.predictions.items()
        return significance.estimate(self.results.spec.measure, self.results.truth(sample), predicted)

    def part(self, name: str) -> Any:
        require_among(name, self.pick.parts, "value at this setting called")
        if name in PARTS:
            return Share(fmean(self.results.loss(trial, name) for trial in self.trials))
        if name == "score":
            return Share(measure_named(self.results.spec.measure).shown(self.part("test")))
        if name in TERMS:
            return Share(getattr(self.replicates.tally().terms(), name))
        if name in ("known", "new"):
            losses = [known_and_new_losses(self.results, trial)[name == "new"] for trial in self.trials]
            return Share(fmean([each for each in losses if not math.isnan(each)] or losses))
        if name == "size":
            return self.size
        default = family(self.pick.learner).parameters[name].default
        values = list(dict.fromkeys(trial.params.get(name, default) for trial in self.trials))
        return values[0] if len(values) == 1 else " or ".join(map(format_value, values))


class Committee(Subject):
    """SLE over all the trials, against the single model that validation prefers, draw by draw."""

    title = "SLE"

    def __init__(self, results: Results) -> None:
        draws = ensemble_gains(results)
        gains, mean = draws["single"] - draws["ensemble"], draws.mean()
        wins, defeats = int((gains > ROUNDING).sum()), int((gains < -ROUNDING).sum())
        figures = [Share(mean["ensemble"]), Share(mean["single"]), wins, defeats, len(draws) - wins - defeats]
        self._parts = dict(zip(ENSEMBLE_PARTS, [*figures, Share(mean["mendable"])], strict=True))

    def part(self, name: str) -> Any:
        return self._parts[name]


def _misprinted(results: Results) -> Share:
    """Where every letter is labelled with its word: the share of test words that are spelt otherwise."""
    truth = results.samples[0].truth["test"]
    meant = [truth.names[code] for code in truth.labels[truth.offsets[:-1]]]
    return Share(
        fmean("".join(tokens_of(results, 0, place) or ()) != word for place, word in enumerate(meant))
    )


OF_RESULTS: dict[str, Callable[[Results], Any]] = {
    "draws": lambda results: len({sample.fold for sample in results.samples}),
    "replicates": lambda results: results.spec.replicates,
    "measure": lambda results: measure_named(results.spec.measure).noun,
    "misprinted": _misprinted,
    "ensemble": Committee,
}


def difference(first: Model, second: Model) -> Estimate:
    """The first's test loss minus the second's, paired by test sequence."""
    results, ours, theirs = first.results, first.predictions, second.predictions
    if results.spec.replicates:
        return first.estimate - second.estimate
    if ours.keys() != theirs.keys():
        return mean_loss(results, ours) - mean_loss(results, theirs)
    if len(ours) > 1:
        return mean_difference(results, ours, theirs)
    (sample,) = ours
    return significance.difference(results.spec.measure, results.truth(sample), ours[sample], theirs[sample])


def better(first: Model, second: Model) -> bool:
    return difference(first, second).sign < 0


def verdict(first: Model, second: Model) -> str:
    pair = significance.pair_table({(first.title, second.title): difference(first, second)}).iloc[0]
    spec = first.results.spec
    where = "on this test set" if len(first.predictions) == 1 else "on these test sets"
    return upper_first(significance.verdict(pair, where, "item_error" if spec.replicates else spec.measure))


def diagnosis(other: Model, chosen: Model) -> str:
    """What the losses say of another setting than validation's choice."""
    sign = difference(other, chosen).sign
    if sign == 0:
        return f"The test data cannot tell {other.title} from validation's choice."
    if sign < 0:
        return (
            f"On the test data {other.title} beats validation's choice: a small validation set can mislead."
        )
    start = f"With {other.title} the model does"
    if other.part("train") < chosen.part("train"):
        return f"{start} better on its training data and worse on the test data: it overfits."
    return f"{start} worse on the test data, and no better even on its training data."


def change(before: Model, after: Model) -> str:
    if not before.results.spec.replicates:
        raise InputError("Bias and variance need replicates. Add a line such as replicates = 30 to [spec].")
    return bias_variance.describe_change(before.replicates, after.replicates)


def close(first: float, second: float) -> bool:
    return abs(first - second) < CLOSE


def gap(first: float, second: float) -> str:
    if math.isnan(first - second):
        return "not comparable with"
    if close(first, second):
        return "within one point of"
    return f"{100 * abs(first - second):.1f} points {'less' if first < second else 'more'} than"


def percent(share: float, decimals: int) -> str:
    return in_words(share) if math.isnan(share) else f"{share:.{min(decimals, 6)}%}"


_FUNCTIONS: list[Callable[..., Any]] = [better, verdict, difference, diagnosis, change, close, gap, percent]
FUNCTIONS = {each.__name__: each for each in _FUNCTIONS}
