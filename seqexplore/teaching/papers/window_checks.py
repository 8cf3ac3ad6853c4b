"""Judges of what Joshi and Dietterich claim about windows. Validation data chooses every window."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from seqexplore.analysis.estimates import Estimate
from seqexplore.engine.results import Results
from seqexplore.experiments.context.windows import PAPER_CLASSIFIERS, UNITS, Place, best_cell, cells
from seqexplore.teaching.papers.claims import Judgement, name_of, within
from seqexplore.teaching.papers.scores import loss_of

BAYES, TREE, BAGGED, BOOSTED = PAPER_CLASSIFIERS
TREES = (TREE, BAGGED, BOOSTED)


class Plane:
    """One classifier's test accuracy over its windows, for items or for whole sequences."""

    def __init__(self, results: Results, learner: str, unit: str = "item") -> None:
        self._results, self._unit = results, unit
        self._cells = cells(results, unit)[learner]
        self.name = name_of(learner)
        self.best = self.best_where(lambda _: True)
        self.window = self._cells[self.best].window
        self.largest = Place(*map(max, zip(*self._cells, strict=True)))

    def best_where(self, wanted: Callable[[Place], bool]) -> Place:
        return best_cell({place: cell for place, cell in self._cells.items() if wanted(place)}).place

    def __getitem__(self, place: Place) -> Estimate:
        (trial,) = self._cells[place].trials
        return 1 - loss_of(self._results, trial.sample, trial.predictions["test"], UNITS[self._unit])

    def at_best(self) -> str:
        return f"{self.name} {self[self.best].value:.1%} ({self.window})"


def ranked(order: Sequence[str], results: Results) -> Judgement:
    planes = [Plane(results, learner) for learner in order]
    steps = [better[better.best] - worse[worse.best] for better, worse in pairwise(planes)]
    return Judgement.of("; ".join(plane.at_best() for plane in planes), steps)


def comes_first(learner: str, results: Results) -> Judgement:
    first = Plane(results, learner)
    others = [Plane(results, name) for name in results.spec.grids if name != learner]
    leads = {f"over {each.name}": first[first.best] - each[each.best] for each in others}
    return _each("It leads", leads)


def windows_grow(results: Results) -> Judgement:
    """Each next classifier's window is larger, and serves it better than the one before's would."""
    planes = [Plane(results, learner) for learner in TREES]
    evidence = [
        _evidence(after[after.best] - after[before.best], _size(after.best) - _size(before.best))
        for before, after in pairwise(planes)
    ]
    return Judgement.of("; ".join(f"{plane.name}: {plane.window}" for plane in planes), evidence)


def borrowing_costs(results: Results) -> Judgement:
    lender, plane = Plane(results, BAYES), Plane(results, BOOSTED)
    cost = plane[plane.best] - plane[lender.best]
    return Judgement.of(f"{lender.window} in place of {plane.window} costs {cost.points()}", [cost])


def input_context_is_needed(results: Results) -> Judgement:
    gains = {p.name: p[p.best] - p[p.best_where(lambda at: not at.input_context)] for p in _planes(results)}
    return _each("The best window gains", gains)


def wide_windows_overfit(results: Results) -> Judgement:
    losses = {p.name: p[p.best] - p[Place(p.largest.input_context, p.best.side)] for p in _planes(results)}
    return _each("The widest window loses", losses)


def right_beats_left(results: Results) -> Judgement:
    gains = {
        p.name: p[p.best_where(lambda at: at.side > 0)] - p[p.best_where(lambda at: at.side < 0)]
        for p in _planes(results)
    }
    return _each("Right gains", gains)


def no_output_context_is_best(results: Results) -> Judgement:
    gains = {
        p.name: p[p.best_where(lambda at: not at.side)] - p[p.best_where(lambda at: at.side != 0)]
        for p in _planes(results)
    }
    return _each("Doing without gains", gains)


def output_context_hurts_bayes(results: Results) -> Judgement:
    losses = {f"for {unit}s": _output_gain(Plane(results, BAYES, unit)) * -1 for unit in UNITS}
    return _each("The most OC loses", losses)


def output_context_is_idle(tolerance: float, results: Results) -> Judgement:
    gains = {plane.name: _output_gain(plane) for plane in _planes(results, TREES)}
    return Judgement.of(_each("The most OC gains", gains).measured, within(tolerance, gains.values()))


def output_context_helps_sequences(results: Results) -> Judgement:
    return _each("The most OC gains", {p.name: _output_gain(p) for p in _planes(results, TREES, "sequence")})


def sequences_want_more_output_context(results: Results) -> Judgement:
    items, sequences = Plane(results, TREE), Plane(results, TREE, "sequence")
    gain = sequences[sequences.best] - sequences[items.best]
    measured = (
        f"{items.window} for letters and {sequences.window} for words, which gains {gain.points()} of words"
    )
    return Judgement.of(measured, [_evidence(gain, abs(sequences.best.side) - abs(items.best.side))])


def no_sequence_is_right(results: Results) -> Judgement:
    """A count, with nothing to test."""
    perfect = sum(results.loss(trial, "test", "sequence_error") < 1 for trial in results.trials)
    measured = f"{perfect:,} of {len(results.trials):,} models label some test sequence perfectly"
    return Judgement(measured, "does not hold" if perfect else "holds")


def _planes(results: Results, learners: Iterable[str] = PAPER_CLASSIFIERS, unit: str = "item") -> list[Plane]:
    return [Plane(results, learner, unit) for learner in learners]


def _output_gain(plane: Plane) -> Estimate:
    """From no output context to the most on the right, at the best input context."""
    return plane[plane.best._replace(side=plane.largest.side)] - plane[plane.best._replace(side=0)]


def _size(place: Place) -> int:
    return 2 * place.input_context + abs(place.side)


def _evidence(gain: Estimate, growth: int) -> Estimate:
    """A window that serves better speaks for the claim if it is larger, and against it if it is smaller."""
    return gain * ((growth > 0) - (growth < 0)) * (gain.value > 0)


def _each(opening: str, differences: dict[str, Estimate]) -> Judgement:
    listed = ", ".join(f"{name} {100 * each.value:z.1f}" for name, each in differences.items())
    return Judgement.of(f"{opening}, in points: {listed.replace(' -', ' −')}", differences.values())
