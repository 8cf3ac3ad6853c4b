"""Judges of what Joshi and Dietterich claim about windows. Each reads the curves that its figure draws."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise

from seqexplore.analysis.estimates import Estimate
from seqexplore.engine.results import Results
from seqexplore.experiments.context.windows import (
    PAPER_CLASSIFIERS,
    UNITS,
    Place,
    best_cell,
    cells,
    context_curve,
    side_name,
)
from seqexplore.experiments.uncertainty import mean_loss
from seqexplore.teaching.papers.claims import Judgement, name_of, spans, within

BAYES, TREE, BAGGED, BOOSTED = PAPER_CLASSIFIERS
TREES = (TREE, BAGGED, BOOSTED)
LEFT, RIGHT = -1, 1  # the signs of a cell's side


class Plane:
    """One classifier's test accuracy over its windows, for items or for whole sequences."""

    def __init__(self, results: Results, learner: str, unit: str = "item") -> None:
        self._results, self._learner, self._unit = results, learner, unit
        self._cells = cells(results, unit)[learner]
        self.name = name_of(learner)
        self.best = best_cell(self._cells).place
        self.window = self._cells[self.best].window

    def __getitem__(self, place: Place) -> Estimate:
        (trial,) = self._cells[place].trials
        return 1 - mean_loss(self._results, {trial.sample: trial.predictions["test"]}, UNITS[self._unit])

    def curve(self, along: str) -> dict[int, Estimate]:
        """The points of its line in the figure along "input_context" or "side"."""
        rows = context_curve(self._results, along, self._unit)
        drawn = rows.loc[rows["learner"] == self._learner, list(Place._fields)]
        return {getattr(place, along): self[place] for place in map(Place._make, drawn.to_numpy().tolist())}

    def gains(self, side: int) -> dict[int, Estimate]:
        """What each amount of output context on one side gains over none, along that line."""
        curve = self.curve("side")
        return {abs(at): each - curve[0] for at, each in curve.items() if at * side > 0}

    def chosen_on(self, side: int) -> Place:
        """Validation's choice among those amounts."""
        places = [self.best._replace(side=amount * side) for amount in self.gains(side)]
        return best_cell({place: self._cells[place] for place in places}).place

    def at_best(self) -> str:
        return f"{self.name} {self[self.best].value:.1%} ({self.window})"


def ranked(order: Sequence[str], results: Results) -> Judgement:
    planes = _planes(results, order)
    steps = [better[better.best] - worse[worse.best] for better, worse in pairwise(planes)]
    measured = "; ".join(plane.at_best() for plane in planes)
    return Judgement.of(f"{measured}. Each leads the next by {', '.join(s.points() for s in steps)}", steps)


def comes_first(learner: str, results: Results) -> Judgement:
    first = Plane(results, learner)
    others = _planes(results, [name for name in results.spec.grids if name != learner])
    return _each("Its lead", {f"over {p.name}": first[first.best] - p[p.best] for p in others})


def windows_grow(results: Results) -> Judgement:
    """Each next classifier's window is larger, and serves it better than the one before's would."""
    planes = _planes(results, TREES)
    evidence = [
        _evidence(after[after.best] - after[before.best], _size(after.best) - _size(before.best))
        for before, after in pairwise(planes)
    ]
    return Judgement.of("; ".join(f"{plane.name}: {plane.window}" for plane in planes), evidence)


def borrowing_costs(results: Results) -> Judgement:
    lender, plane = Plane(results, BAYES), Plane(results, BOOSTED)
    cost = plane[plane.best] - plane[lender.best]
    return Judgement.of(f"{lender.window} in place of {plane.window} costs {cost.points()}", [cost])


def best_input_context_beats(context: int, results: Results) -> Judgement:
    gains = {
        plane.name: plane[plane.best] - plane.curve("input_context")[context] for plane in _planes(results)
    }
    return _each(f"The gain over IC {context}", gains)


def right_beats_left(results: Results) -> Judgement:
    gains = {}
    for plane in _planes(results):
        right, left = plane.chosen_on(RIGHT), plane.chosen_on(LEFT)
        gains[f"{plane.name} ({side_name(right.side)} over {side_name(left.side)})"] = (
            plane[right] - plane[left]
        )
    return _each("The gain", gains)


def no_output_context_is_best(results: Results) -> Judgement:
    leads = {
        plane.name: [gain * -1 for side in (LEFT, RIGHT) for gain in plane.gains(side).values()]
        for plane in _planes(results)
    }
    return Judgement.of(
        f"The lead of OC 0 over the others: {spans(leads)}", chain.from_iterable(leads.values())
    )


def most_output_context_hurts_bayes(results: Results) -> Judgement:
    losses = {}
    for unit, counted in zip(UNITS, ("letters", "words"), strict=True):
        for side in (LEFT, RIGHT):
            most, gain = max(Plane(results, BAYES, unit).gains(side).items())
            losses[f"on {counted} at {side_name(most * side)}"] = gain * -1
    return _each("The fall", losses)


def output_context_is_idle(side: int, tolerance: float, results: Results) -> Judgement:
    measured, gains = _gains_of_trees(results, side, "item")
    return Judgement.of(measured, within(tolerance, gains))


def output_context_helps_sequences(side: int, results: Results) -> Judgement:
    return Judgement.of(*_gains_of_trees(results, side, "sequence"))


def sequences_want_more_output_context(results: Results) -> Judgement:
    items, sequences = Plane(results, TREE), Plane(results, TREE, "sequence")
    for_items, for_sequences, curve = items.best.side, sequences.best.side, sequences.curve("side")
    gain = curve[for_sequences] - curve[for_items]
    measured = (
        f"OC {side_name(for_items)} for letters and OC {side_name(for_sequences)} for words, where it "
        f"gains {gain.points()}"
    )
    return Judgement.of(measured, [_evidence(gain, abs(for_sequences) - abs(for_items))])


def no_sequence_is_right(results: Results) -> Judgement:
    """A count, with nothing to test."""
    perfect = sum(results.loss(trial, "test", "sequence_error") < 1 for trial in results.trials)
    measured = f"{perfect:,} of {len(results.trials):,} models label some test sequence perfectly"
    return Judgement(measured, "does not hold" if perfect else "holds")


def _planes(results: Results, learners: Iterable[str] = PAPER_CLASSIFIERS, unit: str = "item") -> list[Plane]:
    return [Plane(results, learner, unit) for learner in learners]


def _gains_of_trees(results: Results, side: int, unit: str) -> tuple[str, Iterable[Estimate]]:
    gains = {plane.name: list(plane.gains(side).values()) for plane in _planes(results, TREES, unit)}
    return f"The change from OC 0: {spans(gains)}", chain.from_iterable(gains.values())


def _size(place: Place) -> int:
    return 2 * place.input_context + abs(place.side)


def _evidence(gain: Estimate, growth: int) -> Estimate:
    """A window that serves better speaks for the claim if it is larger, and against it if it is smaller."""
    return gain * ((growth > 0) - (growth < 0)) * (gain.value > 0)


def _each(opening: str, differences: Mapping[str, Estimate]) -> Judgement:
    listed = spans({name: [each] for name, each in differences.items()})
    return Judgement.of(f"{opening}: {listed}", differences.values())
