"""Labels sequences with a window classifier, one position at a time across all sequences."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array, offsets_of
from seqexplore.core.jit.decorator import compiled
from seqexplore.core.jit.lanes import pad_labels
from seqexplore.features.windows import LEFT_TO_RIGHT, Window, Windows
from seqexplore.inference.viterbi import best_paths
from seqexplore.learners.windows.classifier import Rule

# A tree's leaf gives most labels probability 0. The beam counts that as this, so the logarithm is finite.
LEAST_PROBABILITY = 1e-9
_BEAM_CELLS = 2**21  # the scores and attributes held at one position


def _steps(offsets: Array, direction: str) -> tuple[Array, Array]:
    """The items in the order that they are decided, and how many each step takes: one from every sequence.

    Longer sequences come first, so finished ones drop off the end.
    """
    lengths = np.diff(offsets)
    order = np.argsort(-lengths, kind="stable")
    sizes = len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
    steps = np.repeat(np.arange(len(sizes)), sizes)
    sequences = order[np.arange(len(steps)) - offsets_of(sizes)[steps]]
    items = offsets[sequences] + steps if direction == LEFT_TO_RIGHT else offsets[sequences + 1] - 1 - steps
    return items, sizes


def decode_greedily(rule: Rule, windows: Windows, offsets: Array, window: Window) -> Array:
    """Take the best label at each step, and write it where later windows will read it."""
    if not window.outputs:
        return rule.decide(windows)
    items, sizes = _steps(offsets, window.direction)
    rule.decide_in_steps(windows.take(items), sizes)
    return windows.cells[windows.starts]


def decide_again(rule: Rule, windows: Windows, window: Window, decoded: Array) -> Array:
    """Each window's best label. Where greedy decoding fed back the same labels, its answer stands."""
    differs = np.zeros(len(windows.cells), bool)
    differs[windows.starts] = decoded != windows.cells[windows.starts]
    misled = np.flatnonzero(differs[windows.reach[-window.outputs :, None] + windows.starts].any(axis=0))
    labels = decoded.copy()
    if len(misled):
        labels[misled] = rule.decide(windows.take(misled))
    return labels


def decode_legally(rule: Rule, windows: Windows, offsets: Array, penalties: Array) -> Array:
    """Without output context: the legal labelling with the greatest product of probabilities."""
    return best_paths(pad_labels(_log_probabilities(rule, windows)), pad_labels(penalties), offsets)


def decide_legally(
    rule: Rule, windows: Windows, offsets: Array, window: Window, penalties: Array, labels: Array
) -> Array:
    """Each item's best label among those that are legal beside the one of `labels` that is fed back."""
    forward = window.direction == LEFT_TO_RIGHT
    firsts, lasts = (offsets[:-1], offsets[1:] - 1)[:: 1 if forward else -1]
    previous, is_last = np.roll(labels, 1 if forward else -1), np.zeros(len(labels), bool)
    previous[firsts], is_last[lasts] = penalties.shape[1], True
    added = _penalties_after(penalties, window, previous, is_last)
    return (_log_probabilities(rule, windows) + added).argmax(axis=1)


def _penalties_after(penalties: Array, window: Window, previous: Array, is_last: Array) -> Array:
    """Each label's penalty, given the one decided just before it: K if there is none, and −1 if unknown."""
    if window.direction != LEFT_TO_RIGHT:
        penalties = np.vstack([penalties[:-2].T, penalties[-1], penalties[-2]])
    following = np.where(previous[:, None] >= 0, penalties[previous], 0)
    return following + np.where(is_last[:, None], penalties[-1], 0)


def _log_probabilities(rule: Rule, windows: Windows) -> Array:
    return np.log(np.fmax(rule.probabilities(windows), LEAST_PROBABILITY), dtype=np.float64, order="C")


class _Beams(NamedTuple):
    """For each sequence, its partial labellings from best to worst."""

    scores: Array  # (sequences, width) log probabilities; -inf marks an empty place
    histories: Array  # (sequences, width, outputs) the latest labels, nearest first
    parents: Array  # (sequences, width) the place on the previous step's beam

    @classmethod
    def empty(cls, n_sequences: int, width: int, outputs: int) -> "_Beams":
        shape = (n_sequences, width)
        return cls(np.full(shape, -np.inf), np.zeros((*shape, outputs), np.int32), np.zeros(shape, np.int32))


@compiled(exact=True)
def _first_alike(histories: Array, place: int) -> int:
    """The first place whose history differs from this one's at most in the label about to be forgotten."""
    for other in range(place):
        depth = 0
        while depth < histories.shape[1] - 1 and histories[other, depth] == histories[place, depth]:
            depth += 1
        if depth == histories.shape[1] - 1:
            return other
    return place


@compiled(exact=True)
def _extend(old: _Beams, log_probabilities: Array, new: _Beams, best: Array, best_parent: Array) -> None:
    """Extend each partial labelling by each label, and keep the best on the new beam.

    Labellings that end in the same labels have the same future, so only the best of them is kept.
    """
    width, n_labels = best.shape
    row = 0
    for sequence in range(len(new.scores)):
        scores, histories, parents = new.scores[sequence], new.histories[sequence], new.parents[sequence]
        n_live = 0
        while n_live < width and old.scores[sequence, n_live] > -np.inf:
            group = _first_alike(old.histories[sequence], n_live)
            for label in range(n_labels):
                best[n_live, label] = -np.inf
                score = old.scores[sequence, n_live] + log_probabilities[row, label]
                if score > best[group, label]:
                    best[group, label], best_parent[group, label] = score, n_live
            n_live, row = n_live + 1, row + 1
        for group in range(n_live):
            for label in range(n_labels):
                place = width - 1
                if best[group, label] > scores[place]:
                    while place and best[group, label] > scores[place - 1]:
                        scores[place], parents[place] = scores[place - 1], parents[place - 1]
                        histories[place, 0] = histories[place - 1, 0]
                        place -= 1
                    scores[place], parents[place] = best[group, label], best_parent[group, label]
                    histories[place, 0] = label
        for place in range(width):
            for depth in range(1, histories.shape[1]):
                histories[place, depth] = old.histories[sequence, parents[place], depth - 1]


def decode_with_beam(
    rule: Rule, windows: Windows, offsets: Array, window: Window, width: int, penalties: Array | None = None
) -> Array:
    """Search for the labelling with the greatest product of the classifier's probabilities."""
    n_labels = int(windows.arity[-1]) - 1
    batch = max(1, _BEAM_CELLS // (width * (n_labels + len(windows.reach))))
    labels = np.empty(windows.size, np.int32)
    for first in range(0, len(offsets) - 1, batch):
        trail = list(_search(rule, windows, offsets[first : first + batch + 1], window, width, penalties))
        places = np.zeros(len(trail[0][0]), np.int32)  # a sequence ends on its best labelling
        for items, chosen, parents in reversed(trail):
            active = np.arange(len(items))
            labels[items] = chosen[active, places[active]]
            places[active] = parents[active, places[active]]
    return labels


def _search(
    rule: Rule, windows: Windows, offsets: Array, window: Window, width: int, penalties: Array | None
) -> Iterator[tuple[Array, Array, Array]]:
    """For each step: its items, and the label and parent of every place on their beams."""
    n_labels = int(windows.arity[-1]) - 1
    beams = _Beams.empty(len(offsets) - 1, width, window.outputs)
    beams.scores[:, 0], beams.histories[:] = 0.0, n_labels  # the code of padding
    best, best_parent = np.empty((width, n_labels)), np.empty((width, n_labels), np.int32)
    lengths = np.sort(np.diff(offsets))[::-1]  # in the order of the steps' items
    in_order, sizes = _steps(offsets, window.direction)
    for step, (first, end) in enumerate(pairwise(offsets_of(sizes).tolist()), start=1):
        checkpoint()
        items = in_order[first:end]
        sequences, places = np.nonzero(beams.scores[: len(items)] > -np.inf)
        rows = windows.take(items[sequences]).rows()
        rows[:, -window.outputs :] = beams.histories[sequences, places]
        log_probabilities = _log_probabilities(rule, Windows.of_rows(rows, windows.arity))
        if penalties is not None:
            previous = beams.histories[sequences, places, 0]
            log_probabilities += _penalties_after(penalties, window, previous, lengths[sequences] == step)
        old, beams = beams, _Beams.empty(len(items), width, window.outputs)
        _extend(old, log_probabilities, beams, best, best_parent)
        yield items, beams.histories[:, :, 0].copy(), beams.parents
