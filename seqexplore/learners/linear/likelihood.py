"""Training by penalised likelihood, which the CRF and the MEMM share."""

from typing import ClassVar, NamedTuple

import numpy as np

from seqexplore.core.arrays import Array
from seqexplore.core.cancellation import checkpoint
from seqexplore.core.jit.lanes import aligned_zeros
from seqexplore.data.inputs import Inputs
from seqexplore.features.items import Items
from seqexplore.learners.linear.chain import ChainLearner
from seqexplore.learners.parameters import parameter
from seqexplore.learners.scorer import Probabilistic
from seqexplore.learners.solvers import lbfgs
from seqexplore.learners.solvers.conditioning import Merged, Preconditioner
from seqexplore.learners.solvers.weights import (
    Switches,
    add_items,
    batches,
    score_items,
    squared_norm,
    zero_weights,
)

_PATIENCE = 5  # passes over which progress is measured
_FOR_WORDS = (0.3, 1.0, 3.0, 10.0, 30.0)


class Batch(NamedTuple):
    start: int
    end: int
    offsets: Array  # from 0
    labels: Array
    previous: Array  # each item's row of the links: the true label before it, or the start row


class Expected(NamedTuple):
    """What a model expects of a batch; the gradient is this less what the batch holds."""

    log_partition: float
    labels: Array  # float32 (items, P)
    transitions: Array  # (K, K)


class Likelihood:
    """−Σ log P(y | x) + ‖w‖² / (2σ²). A subclass says how P is normalised."""

    def __init__(self, items: Items, labels: Array, n_labels: int, sigma: float, switches: Switches) -> None:
        self.n_labels = n_labels
        self._precision = 1 / sigma**2
        self._dense = items.dense  # left to BLAS
        self._sparse = items._replace(dense=np.empty((items.n_items, 0), np.float32))
        self._learnt = np.repeat(switches, [n_labels, 2])[:, None]
        previous = np.roll(labels, 1)
        previous[items.offsets[:-1]] = n_labels
        self._batches = []
        for first, last in batches(np.diff(items.offsets), n_labels, items.row_size / 4):
            start, end = items.offsets[[first, last]].tolist()
            offsets = items.offsets[first : last + 1] - start
            self._batches.append(Batch(start, end, offsets, labels[start:end], previous[start:end]))
        self._observed = np.zeros((n_labels + 2, n_labels))
        np.add.at(self._observed, (previous, labels), 1)
        np.add.at(self._observed[-1], labels[items.offsets[1:] - 1], 1)
        self.preconditioner = Preconditioner.of(items, self._observed.sum(axis=1), sigma)

    def expect(self, scores: Array, links: Array, batch: Batch) -> Expected:
        raise NotImplementedError

    def evaluate(self, point: Array, gradient: Array) -> float:
        """The value at `point`; the gradient is written to `gradient`."""
        np.multiply(point, np.float32(self._precision), out=gradient)
        links = (slice(self._sparse.n_features, None), slice(self.n_labels))
        value = self._precision * squared_norm(point) / 2 - np.sum(self._observed * point[links])
        surplus = -self._observed
        for batch in self._batches:
            checkpoint()
            scores = self._scores(batch, point)
            expected = self.expect(scores, point[links[0]], batch)
            true_labels = np.arange(len(scores)) * scores.shape[1] + batch.labels
            value += expected.log_partition - scores.take(true_labels).sum(dtype=np.float64)
            surplus += self._link_counts(batch, expected)
            expected.labels.reshape(-1)[true_labels] -= 1
            add_items(self._sparse, batch.start, batch.end, expected.labels, gradient)
            gradient[: self._dense.shape[1]] += self._dense[batch.start : batch.end].T @ expected.labels
        gradient[links] += surplus * self._learnt
        return float(value)

    def _scores(self, batch: Batch, weights: Array) -> Array:
        scores = aligned_zeros(batch.end - batch.start, weights.shape[1])
        score_items(self._sparse, batch.start, batch.end, weights, scores)
        if self._dense.size:
            scores += self._dense[batch.start : batch.end] @ weights[: self._dense.shape[1]]
        return scores

    def _link_counts(self, batch: Batch, expected: Expected) -> Array:
        edges = expected.labels[[batch.offsets[:-1], batch.offsets[1:] - 1], : self.n_labels]
        return np.vstack([expected.transitions, edges.sum(axis=1, dtype=np.float64)])


class LikelihoodLearner(Probabilistic, ChainLearner):
    """Minimises its `likelihood` by L-BFGS, from zero."""

    likelihood: ClassVar[type[Likelihood]]
    weight_copies: ClassVar[int] = 2 * lbfgs.MEMORY + 7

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
    tolerance: float = parameter(
        1e-4,
        "tolerance",
        f"Training stops when {_PATIENCE} passes lower the objective by less than this share of it.",
        low=0,
        high=1,
        log=True,
    )
    max_passes: int = parameter(
        1000,
        "most passes",
        "Training stops here, converged or not.",
        low=1,
        high=100_000,
        integer=True,
        log=True,
    )

    def _fit(self, inputs: Inputs, labels: Array) -> None:
        merged = Merged.of(self._encode(inputs))
        problem = self.likelihood(merged.items, labels, len(self.classes_), self.sigma, self._switches)
        point = zero_weights(merged.items.n_features + self._extra_rows(), len(self.classes_))

        def publish() -> None:
            merged.spread(point, self.weights_)

        steps = lbfgs.descend(problem.evaluate, problem.preconditioner, point)
        values = [next(steps)]
        for value in steps:
            values.append(value)
            self._end_pass(publish, objective=value)
            if len(values) > _PATIENCE and values[-1 - _PATIENCE] - value <= self.tolerance * value:
                break
            if len(self.history_) == self.max_passes:
                self.converged_ = False
                break
        publish()
        self.objective_ = values[-1]
