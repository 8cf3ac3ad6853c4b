"""Forward selection of an ensemble, with replacement (Nguyen and Guo, algorithm 1), plain or bagged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import scipy.sparse

from seqexplore.analysis.combination import METHODS, batches, check_method, runs_for
from seqexplore.analysis.lattice import Votes, build_lattice
from seqexplore.analysis.legal import best_labels
from seqexplore.analysis.lookahead import open_items, try_voters
from seqexplore.analysis.measures import DEFAULT_MEASURE, loss, require_applicable
from seqexplore.analysis.scoring import Measure, ratio
from seqexplore.analysis.truth import Truth
from seqexplore.core import limits
from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array, digest, item_indices
from seqexplore.core.errors import InputError, require_in
from seqexplore.data.column import Column
from seqexplore.data.groups import bootstrap

STEPS = 200
WEIGHTINGS = {"uniform": "uniform", "validation": "1 − validation loss"}
_LEAST_WEIGHT = 1e-6  # a model that is always wrong still has a path to offer
_DIGITS = 12  # losses that agree this far differ only by rounding
_BATCH = 1_000_000  # predictions tried between checkpoints


@dataclass(frozen=True)
class Variant:
    """The four design decisions of the ensemble SLE (Nguyen and Guo 2007), for `sx.ensemble`.

    Parameters
    ----------
    method : "transition" or "vote"
        How the members' labels are combined; see `sx.combine`.
    start : int
        How many of the best models the ensemble begins with.
    weighting : "uniform" or "validation"
        Whether members count alike, or by one minus their validation loss.
    add_back : bool
        Whether each step's ensemble joins the pool, as one frozen voter.
    bags : int
        Above 0, this is bagged selection, which the paper lacks: the votes are shared among that many
        short selections, each on its own bootstrap of the validation data, and all are kept. Of the four
        decisions, only `method` then applies.

    Examples
    --------
    >>> sx.Variant("vote", start=5).described()
    {'combination': 'vote', 'start': '5 best', 'weights': 'uniform', 'added back': 'no'}
    """

    method: str = "transition"
    start: int = 0
    weighting: str = "uniform"
    add_back: bool = False
    bags: int = 0

    def __post_init__(self) -> None:
        check_method(self.method)
        if not isinstance(self.start, int | np.integer) or self.start < 0:
            raise InputError(f"start is {self.start!r}. Give a whole number of models, 0 or more.")
        if self.weighting not in WEIGHTINGS:
            raise InputError(f"weighting is {self.weighting!r}. It must be 'uniform' or 'validation'.")
        if not isinstance(self.bags, int | np.integer) or self.bags < 0:
            raise InputError(f"bags is {self.bags!r}. Give a whole number such as 20, or 0 for plain SLE.")
        if self.bags and (self.start or self.weighting != "uniform" or self.add_back):
            raise InputError(
                "Bagged selection takes no start, weighting or add_back. Leave those or bags out."
            )

    def described(self) -> dict[str, str]:
        """Put the decisions into words.

        Returns
        -------
        dict of str
            Under "combination", "start", "weights" and "added back".
        """
        return {
            "combination": METHODS[self.method],
            "start": f"{self.start} best" if self.start else "empty",
            "weights": WEIGHTINGS[self.weighting],
            "added back": "yes" if self.add_back else "no",
        }


VARIANTS = tuple(Variant(*each) for each in product(METHODS, (0, 5), WEIGHTINGS, (False, True)))
DEFAULT_VARIANT = VARIANTS[0]
BAGGED_SELECTION = "bagged-selection"
ENSEMBLES = {"sle": DEFAULT_VARIANT, BAGGED_SELECTION: Variant(bags=20)}  # by their names in tables


@dataclass(frozen=True, eq=False)
class Selection:
    """Voters 0 to n_models - 1 are the models; voter n_models + i is the ensemble of step i + 1.

    Steps count from 1. Wherever a step is optional, the default is the best one.
    """

    variant: Variant
    n_models: int
    picks: Array  # the voters that the ensemble began with, then one for each step
    weights: Array  # of each voter
    losses: Array  # on validation, after each step
    legal: Array | None = None  # the transitions that its answers keep to

    @property
    def best_step(self) -> int:
        """The earliest step with the least validation loss. Bagged selection keeps every step."""
        return len(self.losses) if self.variant.bags else int(np.argmin(self.losses)) + 1

    @property
    def loss(self) -> float:
        return float(self.losses[self.best_step - 1])

    def voters(self, step: int | None = None) -> Array:
        """The ensemble after a step, a voter as often as it was picked."""
        if step is not None:
            require_in(step, range(1, len(self.losses) + 1), "step")
        return self.picks[: len(self.picks) - len(self.losses) + (step or self.best_step)]

    def counts(self, step: int | None = None) -> Array:
        """Each model's votes. An added ensemble's one vote is shared out among its members."""
        voters, begun = self.voters(step), len(self.picks) - len(self.losses)
        running = np.zeros((len(voters) + 1, self.n_models))
        for place, voter in enumerate(voters):
            running[place + 1] = running[place]
            if voter < self.n_models:
                running[place + 1, voter] += 1
            else:
                size = begun + voter - self.n_models + 1
                running[place + 1] += running[size] / size
        return running[-1]

    def models(self, step: int | None = None) -> list[int]:
        """The models that have a say, directly or through an added ensemble."""
        voters = self.voters(step)
        return np.unique(voters[voters < self.n_models]).tolist()

    def ballots(self, predictions: Any, offsets: Array, step: int | None = None) -> tuple[list[Array], Array]:
        """The labels of each distinct voter, and its whole weight."""
        voters, times = np.unique(self.voters(step), return_counts=True)
        labels = [predictions[model] for model in self.models(step)]
        if frozen := (voters[voters >= self.n_models] - self.n_models + 1).tolist():
            labels += list(self.predict_steps(predictions, offsets, frozen))
        return labels, times * self.weights[voters]

    def predict(self, predictions: Any, offsets: Array, step: int | None = None) -> Array:
        """The ensemble's labels. Only the selected models are looked up in `predictions[model]`."""
        return self.predict_steps(predictions, offsets, [self.best_step if step is None else step])[0]

    def predict_steps(self, predictions: Any, offsets: Array, steps: Sequence[int]) -> Array:
        """The labels after each of some steps, (steps, items)."""
        self.voters(min(steps))
        voters, begun = self.voters(max(steps)), len(self.picks) - len(self.losses)
        models, method = self.models(max(steps)), self.variant.method
        frozen = set(voters[voters >= self.n_models].tolist())
        labels = np.empty((len(steps), offsets[-1]), np.int16)
        for items, bounds in batches(offsets, len(models) + len(frozen)):
            stacked = np.stack([predictions[model][items] for model in models])
            lattice, found = build_lattice(stacked, runs_for(method, bounds))
            votes, paths = Votes(lattice), dict(zip(models, found, strict=True))
            for step, voter in enumerate(voters.tolist(), 1 - begun):
                checkpoint()
                votes.add(paths[voter], self.weights[voter])
                if self.n_models + step - 1 in frozen:
                    paths[self.n_models + step - 1] = votes.best_path()
                if step in steps:
                    labels[np.equal(steps, step), items] = best_labels(votes, bounds, method, self.legal)
        return labels

    def rescored(
        self, predictions: Any, truth: Truth, measure: str | Measure, legal: Array | None = None
    ) -> "Selection":
        """The same picks, with the losses that they leave on `truth`; with `legal`, by legal answers only."""
        kept = replace(self, legal=legal)
        answers = kept.predict_steps(predictions, truth.offsets, range(1, len(self.losses) + 1))
        return replace(kept, losses=np.round([loss(measure, truth, each) for each in answers], _DIGITS))


def check_steps(variant: Variant, steps: int) -> None:
    if variant.bags > steps:
        raise InputError(f"{variant.bags} bags cannot share {steps} steps. Give at most {steps} bags.")


def select(
    predictions: Array | Sequence[Array],
    truth: Truth,
    measure: str | Measure = DEFAULT_MEASURE,
    variant: Variant = DEFAULT_VARIANT,
    steps: int = STEPS,
) -> Selection:
    """Grow an ensemble from (models, items) predictions on validation data.

    Each step adds the voter that leaves the least loss. Ties go to the least used, then to the
    lower loss alone, then to the first. An ensemble is added back only if it labels the validation
    data differently from every voter in the pool.
    """
    if not len(predictions) or steps < 1:
        raise InputError("Selection needs at least one model and one step.")
    check_steps(variant, steps)
    chosen = require_applicable(measure, truth, "the validation data")
    capacity = len(predictions) + steps * variant.add_back
    limits.check_memory("Selecting an ensemble", (40 * len(predictions) + 8 * capacity) * len(truth.labels))
    search = _Search(np.asarray(predictions), truth, chosen, variant, capacity)
    if variant.bags:
        return _bagged(search, steps).rescored(predictions, truth, chosen)
    for model in np.argsort(search.alone[: search.size], kind="stable")[: variant.start]:
        search.add(model)
    losses, voters = np.empty(steps), list(range(len(predictions)))
    for step in range(steps):
        losses[step] = search.add_best()
        # Add the ensemble back only if it differs from every voter. Ties go to the least used voter,
        # so a fresh copy would be picked at every step, and the ensemble would never change.
        if variant.add_back and not search.has(search.path):
            search.offer(search.path, losses[step])
            voters.append(len(predictions) + step)
    weights = np.zeros(capacity)
    weights[voters] = search.weights[: search.size]
    return Selection(variant, len(predictions), np.array(voters)[search.picks], weights, losses)


def _bagged(search: "_Search", steps: int) -> Selection:
    """Caruana and others (2004) bag the pool. Here the validation data is bagged, and the pool is whole.

    A bag that lacked the one good model of a pool would have to vote for poor ones.
    """
    bags, truth = search.variant.bags, search.truth
    groups = None if truth.groups is None else Column.of("group", truth.groups.tolist())
    picks: list[int] = []
    for bag, share in enumerate(np.array_split(np.arange(steps), bags)):
        drawn = bootstrap(len(truth), groups, np.random.default_rng(bag))
        search.restart(np.bincount(drawn, minlength=len(truth)))
        if np.isnan(search.alone).any():  # the bag has nothing to measure, such as no span
            search.restart(np.ones(len(truth)))
        for _ in share:
            search.add_best()
        picks += search.picks
    return Selection(search.variant, search.size, np.array(picks), search.weights, np.full(steps, np.nan))


class _Search:
    """The pool of voters and the ensemble so far."""

    def __init__(
        self, predictions: Array, truth: Truth, measure: Measure, variant: Variant, capacity: int
    ) -> None:
        self.truth, self.measure, self.variant = truth, measure, variant
        self.lattice, paths = build_lattice(predictions, runs_for(variant.method, truth.offsets))
        self.votes = Votes(self.lattice)
        # An upper bound on each count after one more voter joins: the count plus the heaviest weight.
        self.hopes, self.heaviest = Votes(self.lattice), 0.0
        self.sequence_of = np.repeat(np.arange(len(truth)), truth.lengths)
        self.paths = np.empty((capacity, *paths.shape[1:]), np.int32)
        self.alone, self.weights, self.size = np.empty(capacity), np.empty(capacity), 0
        self.picks: list[int] = []
        self.offered: set[str] = set()
        self.times: Array = np.ones(len(truth))  # how often each sequence counts
        self.tallies = [measure.tally(truth, predicted) for predicted in predictions]
        for path, tally in zip(paths, self.tallies, strict=True):
            self.offer(path, round(tally.loss(), _DIGITS))

    def restart(self, times: Array) -> None:
        """Begin an empty ensemble of the same voters, on the sequences counted that many times each."""
        self.times, self.picks = times.astype(np.float64), []
        self.votes, self.hopes = Votes(self.lattice), Votes(self.lattice)
        self.hopes.counts += self.heaviest
        self.hopes.scores = np.log(self.hopes.counts)
        sums = np.array([[part.T @ self.times for part in tally] for tally in self.tallies])
        self.alone[: self.size] = np.round(ratio(sums[:, 0], sums[:, 1]), _DIGITS)

    def has(self, path: Array) -> bool:
        return digest(path[0]) in self.offered

    def offer(self, path: Array, alone: float) -> None:
        self.offered.add(digest(path[0]))
        weight = 1.0 if self.variant.weighting == "uniform" else max(1 - alone, _LEAST_WEIGHT)
        self.paths[self.size], self.alone[self.size], self.weights[self.size] = path, alone, weight
        self.size += 1
        if weight > self.heaviest:
            self.heaviest = weight
            self.hopes.counts = self.votes.counts + weight
            self.hopes.scores = np.log(self.hopes.counts)

    def add(self, voter: int) -> None:
        self.picks.append(int(voter))
        self.votes.add(self.paths[voter], self.weights[voter])
        self.hopes.add(self.paths[voter], self.weights[voter])
        self.path = self.votes.best_path()

    def add_best(self) -> float:
        """Add the voter that leaves the least loss, and return that loss."""
        tried, used = self.losses_with_each(), np.bincount(self.picks, minlength=self.size)
        best = np.lexsort((self.alone[: self.size], used, tried))[0]
        self.add(best)
        return float(tried[best])

    def losses_with_each(self) -> Array:
        """The ensemble's loss if each voter in turn were added."""
        checkpoint()
        if not self.picks:
            return self.alone[: self.size].copy()
        labels = self.lattice.label[self.path[0]]
        now = self.measure.tally(self.truth, labels)
        wrong, total = (np.tile(part.T @ self.times, (self.size, 1)) for part in now)
        for voters, sequences, truth, predicted in self._changes(labels):
            after = self.measure.tally(truth, predicted)
            # Row v sums the changed sequences of voter v.
            starts = np.searchsorted(voters, np.arange(self.size + 1))
            by_voter = scipy.sparse.csr_array((self.times[sequences], np.arange(len(voters)), starts))
            wrong = wrong + by_voter @ (after.wrong - now.wrong[sequences])
            total = total + by_voter @ (after.total - now.total[sequences])
        return np.round(ratio(wrong, total), _DIGITS)

    def _changes(self, labels: Array) -> Iterator[tuple[Array, Array, Truth, Array]]:
        """The pairs of a voter and a sequence that it would change, with their truth and new labels."""
        is_open = open_items(self.votes, self.hopes.scores, self.path) & (self.times > 0)[self.sequence_of]
        items, truth = np.flatnonzero(is_open), self.truth
        if not len(items):
            return
        at_once = max(1, _BATCH // len(labels))
        for first in range(0, self.size, at_once):
            checkpoint()
            batch = slice(first, min(first + at_once, self.size))
            tried = try_voters(self.votes, self.path, is_open, self.paths[batch], self.weights[batch])
            rows, columns = np.nonzero(tried != labels[items])
            if not len(rows):
                continue
            changed, owners = items[columns], self.sequence_of[items[columns]]
            is_new = np.diff(rows * len(truth) + owners, prepend=-1) > 0
            sequences = owners[is_new]
            taken, offsets = item_indices(truth.offsets, sequences)
            predicted = labels[taken]
            predicted[offsets[np.cumsum(is_new) - 1] + changed - truth.offsets[owners]] = tried[rows, columns]
            unseen = None if truth.unseen is None else truth.unseen[taken]
            part = Truth(truth.labels[taken], offsets, truth.names, unseen)
            yield first + rows[is_new], sequences, part, predicted
