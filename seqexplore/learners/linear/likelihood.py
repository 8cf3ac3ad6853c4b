"""Training by penalised likelihood, which the CRF and the MEMM share."""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple

import numpy as np

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.lanes import aligned_zeros, padded
from seqexplore.data.inputs import Inputs
from seqexplore.features.items import Items
from seqexplore.inference.triples import Triples, triples_along
from seqexplore.learners.class_weights import ClassWeighted
from seqexplore.learners.linear.chain import ChainLearner, max_passes_parameter, tolerance_parameter
from seqexplore.learners.parameters import parameter
from seqexplore.learners.scorer import Probabilistic
from seqexplore.learners.solvers import lbfgs
from seqexplore.learners.solvers.conditioning import Merged, Preconditioner, Trades, find_constant
from seqexplore.learners.solvers.weighting import Weighted, hold_fixed
from seqexplore.learners.solvers.weights import (
    Switches,
    add_items,
    batches,
    score_items,
    squared_norm,
    zero_weights,
)

_PATIENCE = 5  # passes over which progress is measured
_FIRST_ADAPTATION = 8  # the curvature is measured after this pass, and whenever the passes have doubled
_ORDER_2_BATCHES = 8  # times the usual size: its inference sorts each batch by length, and can be cancelled
_FOR_WORDS = (0.3, 1.0, 3.0, 10.0, 30.0)


class Batch(NamedTuple):
    """Some whole sequences: the items `start:end`."""

    start: int
    end: int
    offsets: Array  # of the sequences, counted from `start`
    labels: Array
    previous: Array  # each item's row of the links: the true label before it, or the start row
    counts: Array | None  # how many times each item counts; None without class weights

    def counted(self, probabilities: Array) -> Array:
        """Multiply each item's row by its count, in place."""
        if self.counts is not None:
            probabilities *= self.counts.astype(np.float32)[:, None]
        return probabilities


class Expected(NamedTuple):
    """What a model expects of a batch, given its inputs alone. Everything is multiplied by its count."""

    log_partition: float  # Σ log Z(x)
    labels: Array  # float32 (items, P): the probability of each label at each item
    transitions: Array  # (K, K): the expected number of times that j follows i
    triples: Array | None = None  # the same at order 2, laid out as the triples' weights


class Likelihood:
    """The objective −Σ log P(y | x) + ‖w‖² / (2σ²), where log P(y | x) = w · φ(x, y) − log Z(x).

    A subclass says how P is normalised, which decides Z and the expectations, and what the class weights
    multiply. With `triples`, their rows are the last of the weights.
    """

    def __init__(
        self,
        items: Items,
        labels: Array,
        n_labels: int,
        sigma: float,
        switches: Switches,
        class_weights: Array | None = None,
        triples: Triples | None = None,
    ) -> None:
        self._triples = triples
        items, labels, counts, self._fixed = self.weigh(items, labels, class_weights)
        self.n_labels = n_labels
        self._precision = 1 / sigma**2
        self._dense = items.dense  # NumPy multiplies these sooner than the compiled loops do
        self._sparse = items._replace(dense=np.empty((items.n_items, 0), np.float32))
        self._is_learnt = np.repeat(switches, [n_labels, 2])[:, None]  # for each row of the links
        previous = np.roll(labels, 1)
        previous[items.offsets[:-1]] = n_labels
        self._batches = []
        scale = 1 if triples is None else _ORDER_2_BATCHES
        for first, last in batches(np.diff(items.offsets), n_labels, items.row_size / 4, scale):
            start, end = items.offsets[[first, last]].tolist()
            offsets = items.offsets[first : last + 1] - start
            own = None if class_weights is None else counts[start:end]
            self._batches.append(Batch(start, end, offsets, labels[start:end], previous[start:end], own))
        self._true_links = np.zeros((n_labels + 2, n_labels))  # how often each transition, start, end occurs
        np.add.at(self._true_links, (previous, labels), counts)
        np.add.at(self._true_links[-1], labels[items.offsets[1:] - 1], counts[items.offsets[1:] - 1])
        self._true_triples = np.zeros((0, 0) if triples is None else triples.seen.shape)
        if triples is not None:
            places, codes = triples_along(labels, items.offsets, n_labels)
            np.add.at(
                self._true_triples, (triples.rows[codes[:, 0], codes[:, 1]], codes[:, 2]), counts[places]
            )
            self._true_triples *= triples.seen
        row_counts = np.append(self._true_links.sum(axis=1), self._true_triples.sum(axis=1))
        self.preconditioner = Preconditioner(items, row_counts, sigma, padded(n_labels))

    def weigh(self, items: Items, labels: Array, class_weights: Array | None) -> Weighted:
        raise NotImplementedError

    def expect(self, scores: Array, links: Array, triples: Triples | None, batch: Batch) -> Expected:
        raise NotImplementedError

    def links_beside(self, links: Array) -> list[Array]:
        """Sets of links, a row for each label, of which an item with that label uses exactly one."""
        return [links[:-1].T]  # it follows a label, or starts the sequence

    def trades(self) -> Trades:
        """What a label's constant gains, the links beside it can lose, and no score changes."""
        constant, n_labels = find_constant(self._sparse), self.n_labels
        if constant is None or not self._is_learnt.all():
            return Trades()
        rows = np.append(constant[0], self._sparse.n_features + np.arange(n_labels + 2))
        places = rows[:, None] * padded(n_labels) + np.arange(n_labels)
        amounts = np.append(1 / constant[1], np.full(n_labels + 1, -1))
        moves = [np.column_stack([places[0], links]) for links in self.links_beside(places[1:])]
        return Trades(np.vstack(moves), (amounts / np.linalg.norm(amounts)).astype(np.float32))

    def evaluate(self, weights: Array, gradient: Array) -> float:
        """Return the objective at `weights`, and write its gradient to `gradient`.

            objective = ‖w‖² / (2σ²) + Σ (log Z(x) − w · φ(x, y))
            gradient  = w / σ²       + Σ (E φ(x, ·) − φ(x, y))

        φ has two parts: each item's features under its label, and the counts of the links and triples.
        """
        _, links, triple_weights = self._parts(weights)
        _, link_gradient, triple_gradient = self._parts(gradient)
        objective = self._precision * squared_norm(weights) / 2
        np.multiply(weights, np.float32(self._precision), out=gradient)

        objective -= np.sum(self._true_links * links[:, : self.n_labels])
        expected_links, expected_triples = np.zeros_like(self._true_links), np.zeros_like(self._true_triples)
        for batch, scores, expected in self._expectations(weights):
            truth = np.arange(len(scores)) * scores.shape[1] + batch.labels  # places in the flattened scores
            true_scores = scores.take(truth) if batch.counts is None else batch.counts * scores.take(truth)
            objective += expected.log_partition - true_scores.sum(dtype=np.float64)
            expected_links += self._link_counts(batch, expected)
            if expected.triples is not None:
                expected_triples += expected.triples
            self._add_item_gradient(batch, expected.labels, truth, gradient)
        link_gradient[:, : self.n_labels] += (expected_links - self._true_links) * self._is_learnt
        if self._triples is not None:
            objective -= np.sum(self._true_triples * triple_weights)
            triple_gradient += expected_triples - self._true_triples
        return float(objective)

    def curvatures(self, weights: Array) -> Array:
        """Roughly the loss's second derivative along each weight: Σₜ xₜ² p (1 − p) for a feature and label.

        A link's or a triple's is its expected count, but no more than Σₜ p (1 − p) of any of its labels.
        """
        result, n_labels = aligned_zeros(*weights.shape), self.n_labels
        features, links, triples = self._parts(result)
        squares = self._sparse._replace(values=self._sparse.values**2)
        of_labels = np.zeros(weights.shape[1], np.float32)
        for batch, _, expected in self._expectations(weights):
            counts = 1 if batch.counts is None else np.maximum(batch.counts, 1e-9, dtype=np.float32)[:, None]
            spreads = expected.labels
            spreads *= np.maximum(1 - spreads / counts, 0)
            add_items(squares, batch.start, batch.end, spreads, result)
            features[: self._dense.shape[1]] += np.square(self._dense[batch.start : batch.end]).T @ spreads
            links[:, :n_labels] += self._link_counts(batch, expected)  # which sums the spreads at the ends
            if expected.triples is not None:
                triples += expected.triples
            of_labels += np.einsum("ij->j", spreads)
        np.minimum(links[:n_labels], of_labels[:n_labels, None], out=links[:n_labels])
        np.minimum(result[len(features) :], of_labels, out=result[len(features) :])
        return result

    def _parts(self, weights: Array) -> list[Array]:
        """The rows of the features, of the links and of the triples."""
        return np.split(weights, (self._sparse.n_features, self._sparse.n_features + self.n_labels + 2))

    def _expectations(self, weights: Array) -> Iterator[tuple[Batch, Array, Expected]]:
        """Each batch, with its scores and what the model expects of it."""
        _, links, triple_weights = self._parts(weights)
        triples = None if self._triples is None else self._triples._replace(weights=triple_weights)
        for batch in self._batches:
            checkpoint()
            scores = self._scores(batch, weights)
            yield batch, scores, self.expect(scores, links, triples, batch)

    def _scores(self, batch: Batch, weights: Array) -> Array:
        """scores[t, j] = xₜ · wⱼ."""
        scores = aligned_zeros(batch.end - batch.start, weights.shape[1])
        score_items(self._sparse, batch.start, batch.end, weights, scores)
        if self._dense.size:
            scores += self._dense[batch.start : batch.end] @ weights[: self._dense.shape[1]]
        hold_fixed(self._fixed[batch.start : batch.end], batch.labels, 0, len(scores), scores)
        return scores

    def _add_item_gradient(self, batch: Batch, probabilities: Array, truth: Array, gradient: Array) -> None:
        """gradient[:, j] += Σₜ xₜ (P(label t is j) − [yₜ = j]). It overwrites `probabilities`."""
        probabilities.reshape(-1)[truth] -= 1 if batch.counts is None else batch.counts
        add_items(self._sparse, batch.start, batch.end, probabilities, gradient)
        gradient[: self._dense.shape[1]] += self._dense[batch.start : batch.end].T @ probabilities

    def _link_counts(self, batch: Batch, expected: Expected) -> Array:
        """The expected transitions, then the expected first labels and last labels."""
        ends = expected.labels[[batch.offsets[:-1], batch.offsets[1:] - 1], : self.n_labels]
        return np.vstack([expected.transitions, ends.sum(axis=1, dtype=np.float64)])


class LikelihoodLearner(ClassWeighted, Probabilistic, ChainLearner):
    """Minimises its `likelihood` by L-BFGS, or with `l1` by OWL-QN, from zero."""

    revision = 2
    likelihood: ClassVar[type[Likelihood]]
    weight_copies: ClassVar[int] = 2 * lbfgs.MEMORY + 9

    sigma: float = parameter(
        1.0,
        "sigma",
        "The standard deviation σ of the Gaussian prior on each weight: the penalty is ‖w‖²/(2σ²), so a "
        "small σ keeps the weights small. Nguyen and Guo tune the variance σ²: σ = 0.3, 1, 3 and 10 are "
        "σ² = 0.09, 1, 9 and 100.",
        positional=True,
        role="regulariser",
        low=1e-4,
        high=1e4,
        log=True,
        grid=(0.1, 0.2, 0.4, 0.7, 1.0, 2.0, 4.0, 10.0),
        grid_for={"words": _FOR_WORDS, "features": _FOR_WORDS, "symbols": (0.1, 0.3, 0.6, 1.0, 2.0, 4.0)},
    )
    l1: float = parameter(
        0.0,
        "L1 penalty",
        "Adds this many times the sum of the weights' sizes to the objective, which sets most weights to "
        "exactly 0. It is CRFsuite's c1; try 0.01 to 1. The penalty of sigma applies as well.",
        low=0,
        high=1e4,
    )
    tolerance: float = tolerance_parameter(
        1e-4, f"Training stops when {_PATIENCE} passes lower the objective by less than this share of it."
    )
    max_passes: int = max_passes_parameter()

    def _fit(self, inputs: Inputs, labels: Array) -> None:
        merged, triples = Merged.of(self._encode(inputs)), self._start_triples(inputs, labels)
        n_labels, class_weights = len(self.classes_), self._class_weights(labels)
        problem = self.likelihood(
            merged.items, labels, n_labels, self.sigma, self._switches, class_weights, triples
        )
        sizes = merged.sizes(self._extra_rows() + (0 if triples is None else len(triples.weights)))
        # The Σ |w| of m merged features is √m times that of the one which stands for them.
        l1 = (self.l1 * np.sqrt(sizes)).astype(np.float32) if self.l1 else None
        point, links_end = zero_weights(len(sizes), n_labels), merged.items.n_features + self._extra_rows()

        def publish() -> None:
            merged.spread(point[:links_end], self.weights_)
            if triples is not None:
                triples.weights[:] = point[links_end:]

        if l1 is None:  # with it, these would move weights that should stay at 0
            problem.preconditioner.trades = problem.trades()
            problem.preconditioner.centred = (merged.items.n_features, n_labels)
        steps = lbfgs.descend(problem.evaluate, problem.preconditioner, point, l1)
        values = [next(steps)]
        for number, value in enumerate(steps, start=1):
            values.append(value)
            self._end_pass(publish, objective=value, **({} if l1 is None else self._survivors(point, sizes)))
            if len(values) > _PATIENCE and values[-1 - _PATIENCE] - value <= self.tolerance * value:
                break
            if number == self.max_passes:
                self.converged_ = False
                break
            if number >= _FIRST_ADAPTATION and number.bit_count() == 1:
                problem.preconditioner.adapt(problem.curvatures(point))
        publish()
        self.objective_ = values[-1]

    def _survivors(self, point: Array, sizes: Array) -> dict[str, float]:
        """How many weights are not 0, and their share of those that are learnt."""
        nonzero = float(np.count_nonzero(point, axis=1) @ sizes)
        n_labels, (transitions, boundaries) = len(self.classes_), self._switches
        learnt = n_labels * (self.n_features_ + transitions * n_labels + 2 * boundaries)
        learnt += 0 if self._triples is None else int(self._triples.seen.sum())
        return {"nonzero_weights": nonzero, "nonzero_share": nonzero / max(learnt, 1)}
