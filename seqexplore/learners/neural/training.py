"""Gradient descent for the BiLSTM, by Adam. Importing this needs the `neural` extra."""

import math

import numpy as np
import scipy.sparse
import torch
from torch import Tensor

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array, State
from seqexplore.core.errors import InputError
from seqexplore.features.pretrained.pytorch import one_thread
from seqexplore.learners.neural.network import Batch, batched, scores_of, states_of, windows_in
from seqexplore.learners.neural.output import output_loss
from seqexplore.learners.neural.reading import Reading

_MOMENTUM, _SQUARE_MOMENTUM = 0.9, 0.99
_LONGEST_GRADIENT = 5.0  # of the mean loss of a batch's items
_JITTER = 0.3  # lengths this far apart may share a batch, so that batches differ between epochs
# A value seen n times is hidden with probability _HIDING / (_HIDING + n), to learn what to do with new ones.
_HIDING = 1.0


class _Adam:
    """Kingma and Ba's step. It may move only some rows, as a batch uses few of the embedding table's."""

    def __init__(self, weights: Tensor) -> None:
        self.weights = weights
        self._means, self._squares = torch.zeros_like(weights), torch.zeros_like(weights)
        self._steps = 0

    def step(self, gradient: Tensor, rate: float, rows: Tensor | None = None) -> None:
        self._steps += 1
        whole = (self.weights, self._means, self._squares)
        weights, means, squares = parts = whole if rows is None else tuple(each[rows] for each in whole)
        means.lerp_(gradient, 1 - _MOMENTUM)
        squares.lerp_(gradient * gradient, 1 - _SQUARE_MOMENTUM)
        # Both averages start at 0, and this makes up for it.
        rate *= math.sqrt(1 - _SQUARE_MOMENTUM**self._steps) / (1 - _MOMENTUM**self._steps)
        weights.addcdiv_(means, squares.sqrt().add_(1e-8), value=-rate)
        if rows is not None:
            for each, part in zip(whole, parts, strict=True):
                each[rows] = part


class Trainer:
    def __init__(
        self, first: State, reading: Reading, labels: Array, dropout: float, batch_size: int
    ) -> None:
        self._reading, self._labels, self._dropout, self._batch_size = reading, labels, dropout, batch_size
        self._windows = windows_in(reading.offsets)
        self._seen = np.bincount(reading.entries.indices, minlength=reading.entries.shape[1])
        self._table = _Adam(torch.from_numpy(first["table"].copy())) if "table" in first else None
        # All else lies in one vector, so that a step takes a few long operations and not many short ones.
        self._shapes = {name: array.shape for name, array in first.items() if name != "table"}
        self._rest = _Adam(torch.from_numpy(np.concatenate([first[name].ravel() for name in self._shapes])))

    def weights(self) -> State:
        """As they stand. Further training changes these arrays."""
        table = {"table": self._table.weights} if self._table else {}
        return {name: each.numpy() for name, each in (table | self._named(self._rest.weights)).items()}

    def epoch(self, rate: float, random: np.random.Generator) -> float:
        """Visit every sequence once. Returns the mean loss of an item, as it was at its visit."""
        jitter = 1 + _JITTER * random.random(len(self._windows))
        batches = list(batched(self._windows, self._batch_size, jitter))
        total = 0.0
        with one_thread(), torch.enable_grad():
            for number in random.permutation(len(batches)):
                checkpoint()
                total += self._step(batches[number], rate, random)
        return total / sum(len(batch.items) for batch in batches)

    def _step(self, batch: Batch, rate: float, random: np.random.Generator) -> float:
        def dropout(values: Tensor) -> Tensor:
            kept = random.random(tuple(values.shape), np.float32) >= self._dropout
            return values * torch.from_numpy(kept / np.float32(1 - self._dropout))

        rest = self._rest.weights.detach().requires_grad_()
        weights, (rows, entries) = self._named(rest), self._entries(batch, random)
        if self._table:
            weights["table"] = self._table.weights[rows].requires_grad_()
        scores = scores_of(weights, states_of(weights, self._reading, entries, batch, dropout))
        links = weights["links"].detach().numpy() if "links" in weights else None
        loss = output_loss(scores.detach().numpy(), links, self._labels[batch.items], batch.offsets)
        # This sum has the loss's gradient, which PyTorch carries back through the network.
        linear = (scores * torch.from_numpy(loss.by_scores)).sum()
        if loss.by_links is not None:
            linear = linear + (weights["links"] * torch.from_numpy(loss.by_links)).sum()
        leaves = [rest, weights["table"]] if self._table else [rest]
        gradients = torch.autograd.grad(linear / self._batch_size, leaves)

        length = math.hypot(*(float(torch.linalg.vector_norm(each)) for each in gradients))
        if not math.isfinite(length):
            raise InputError("The BiLSTM's training diverged. Lower its learning_rate.")
        if length > _LONGEST_GRADIENT:
            gradients = tuple(each * (_LONGEST_GRADIENT / length) for each in gradients)
        self._rest.step(gradients[0], rate)
        if self._table:
            self._table.step(gradients[1], rate, rows)
        return loss.value

    def _entries(self, batch: Batch, random: np.random.Generator) -> tuple[Tensor, scipy.sparse.csr_array]:
        """The rows of the table that a batch uses, and its entries as places among those rows."""
        entries = self._reading.entries[batch.items]
        shown = random.random(entries.nnz) >= _HIDING / (_HIDING + self._seen[entries.indices])
        rows, places = np.unique(entries.indices, return_inverse=True)
        among = scipy.sparse.csr_array(
            (entries.data * shown, places, entries.indptr), (len(batch.items), len(rows))
        )
        return torch.from_numpy(rows.astype(np.int64)), among

    def _named(self, vector: Tensor) -> dict[str, Tensor]:
        parts = vector.split([math.prod(shape) for shape in self._shapes.values()])
        return {
            name: part.view(shape) for (name, shape), part in zip(self._shapes.items(), parts, strict=True)
        }
