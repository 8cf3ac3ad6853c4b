"""From items to their labels' scores. Importing this needs the `neural` extra.

It is written as functions of named weights, since PyTorch's layers draw from a random state that all threads
share. An item's embedding, the filters' view of its spelling, and its numbers go side by side into two LSTMs.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import scipy.sparse
import torch
from torch import Tensor
from torch.nn import functional

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array, State, offsets_of
from seqexplore.features.pretrained.batching import windows_of
from seqexplore.features.pretrained.pytorch import one_thread
from seqexplore.learners.neural.reading import Reading
from seqexplore.learners.neural.weights import DIRECTIONS, FILTER_WIDTH, WINDOW

_ITEMS_AT_ONCE = 2048  # in prediction


class Batch(NamedTuple):
    items: Array  # places in the reading, one window after another
    offsets: Array  # of the windows in `items`
    kept: Array  # whether an item's scores are taken from this window, and not from one that overlaps it


def windows_in(offsets: Array) -> Array:
    """A row for each window of these sequences: the items that are read, and those kept, as start and end."""
    return np.array(
        [
            (start + read.start, start + read.stop, start + kept.start, start + kept.stop)
            for start, length in zip(offsets.tolist(), np.diff(offsets).tolist(), strict=False)
            for read, kept in windows_of(length, WINDOW)
        ]
    )


def batched(windows: Array, size: int, jitter: Array | float = 1.0) -> Iterator[Batch]:
    """Windows of about one length together, `size` items at a time, so that little work goes on padding."""
    lengths = windows[:, 1] - windows[:, 0]
    order = np.argsort(lengths * jitter, kind="stable")
    numbers = offsets_of(lengths[order])[:-1] // size
    for chosen in np.split(order, np.flatnonzero(np.diff(numbers)) + 1):
        offsets = offsets_of(lengths[chosen])
        first, _, start, end = np.repeat(windows[chosen], lengths[chosen], axis=0).T
        items = first + np.arange(offsets[-1]) - np.repeat(offsets[:-1], lengths[chosen])
        yield Batch(items, offsets, (start <= items) & (items < end))


def states_of(
    weights: Mapping[str, Tensor],
    reading: Reading,
    entries: scipy.sparse.csr_array,
    batch: Batch,
    dropout: Callable[[Tensor], Tensor] = lambda values: values,
) -> Tensor:
    """(items, 2 × hidden): what the two LSTMs hold at each item. `entries` picks rows of the table."""
    parts = []
    if "table" in weights:
        rows, starts = (torch.from_numpy(each.astype(np.int64)) for each in (entries.indices, entries.indptr))
        amounts = torch.from_numpy(entries.data)
        parts.append(
            functional.embedding_bag(
                rows, weights["table"], starts[:-1], mode="sum", per_sample_weights=amounts
            )
        )
    if "characters" in weights:
        distinct, places = np.unique(reading.words[batch.items], return_inverse=True)
        parts.append(_picked(_spelling_features(weights, reading.spellings[distinct]), places))
    inputs = dropout(torch.cat([*parts, torch.from_numpy(reading.numbers[batch.items])], dim=1))

    lengths = np.diff(batch.offsets)
    window = np.repeat(np.arange(len(lengths)), lengths)
    position = np.arange(len(window)) - batch.offsets[window]
    states = []
    for direction, step in zip(DIRECTIONS, (position, lengths[window] - 1 - position), strict=True):
        # Either way the padding comes after the items, where it cannot affect them.
        grid = np.zeros((lengths.max(), len(lengths)), np.int64)
        grid[step, window] = np.arange(len(window))
        read = _lstm(weights, direction, _picked(inputs, grid.ravel()).view(*grid.shape, -1))
        states.append(_picked(read.flatten(0, 1), step * len(lengths) + window))
    return dropout(torch.cat(states, dim=1))


def scores_of(weights: Mapping[str, Tensor], states: Tensor) -> Tensor:
    return functional.linear(states, weights["output"], weights["output bias"])


def predicted(arrays: State, reading: Reading, offsets: Array, scores: bool = True) -> Array:
    """The scores, or else the states, of the items of the neighbouring sequences at `offsets`."""
    weights = {name: torch.from_numpy(array) for name, array in arrays.items()}
    result = np.empty((offsets[-1] - offsets[0], arrays["output"].shape[0 if scores else 1]), np.float32)
    with one_thread(), torch.inference_mode():
        for batch in batched(windows_in(offsets), _ITEMS_AT_ONCE):
            checkpoint()
            states = states_of(weights, reading, reading.entries[batch.items], batch)
            found = scores_of(weights, states) if scores else states
            result[batch.items[batch.kept] - offsets[0]] = found.numpy()[batch.kept]
    return result


def _spelling_features(weights: Mapping[str, Tensor], spellings: Array) -> Tensor:
    """How well each filter matches each word, wherever it matches best."""
    runs = np.lib.stride_tricks.sliding_window_view(spellings, FILTER_WIDTH, axis=1)
    letters = _picked(weights["characters"], runs.flatten()).view(*runs.shape[:2], -1)
    return functional.linear(letters, weights["filters"]).max(dim=1).values.tanh()


def _lstm(weights: Mapping[str, Tensor], direction: str, inputs: Tensor) -> Tensor:
    """Over (positions, windows, width), from a state of zeros."""
    by_input, by_state, bias = (weights[f"{direction} {part}"] for part in ("input", "state", "bias"))
    zeros = torch.zeros(1, inputs.shape[1], by_state.shape[1])
    return torch.lstm(
        inputs,
        (zeros, zeros),
        (by_input, by_state, bias, torch.zeros_like(bias)),
        has_biases=True,
        num_layers=1,
        dropout=0.0,
        train=torch.is_grad_enabled(),
        bidirectional=False,
        batch_first=False,
    )[0]


def _picked(rows: Tensor, places: Array) -> Tensor:
    return rows.index_select(0, torch.from_numpy(places))
