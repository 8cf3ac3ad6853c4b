"""What a measure is made of. `measures.py` lists them.

Each is a ratio of sums over sequences, or a mean of such ratios. So one `Tally` is all that a
bootstrap, a permutation test or a step of ensemble selection needs, whatever the measure.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from seqexplore.analysis.truth import Truth
from seqexplore.core.arrays import Array


class Tally(NamedTuple):
    """What each sequence adds to a measure: (sequences, ratios), dense or sparse."""

    wrong: Any
    total: Any

    def loss(self) -> float:
        return float(ratio(self.wrong.sum(axis=0), self.total.sum(axis=0)))


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    help: str
    tally: Callable[[Truth, Array], Tally]
    applies: Callable[[Truth], bool] = lambda _: True
    needs: str = ""  # what `applies` asks of the data
    additive: bool = True  # one ratio whose total the predictions do not change, so a t-test can be used


def ratio(wrong: Array, total: Array) -> Array:
    """The mean of wrong / total along the last axis, over the totals that are not zero."""
    counted = total > 0
    with np.errstate(invalid="ignore"):
        return (wrong / np.where(counted, total, 1)).sum(axis=-1) / counted.sum(axis=-1)


def count_by_sequence(truth: Truth, marked: Array) -> Array:
    """How many items of each sequence are marked."""
    return np.add.reduceat(marked, truth.offsets[:-1], dtype=np.int32)


def one_ratio(wrong: Array, total: Array) -> Tally:
    """The tally of a measure that is sum(wrong) / sum(total), from two numbers for each sequence."""
    return Tally(wrong.astype(np.float64)[:, None], total.astype(np.float64)[:, None])
