"""What a measure is made of. `measures.py` lists them.

Each is a ratio of sums over sequences, or a mean of such ratios. So one `Tally` is all that a
bootstrap, a permutation test or a step of ensemble selection needs, whatever the measure.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seqexplore.analysis.truth import Truth
from seqexplore.core.disk.arrays import Array

_LOSSES = ("loss", "train", "validation", "test")  # these columns hold losses, as do those named "…_loss"
_DIFFERENCES = ("difference", "gap")  # of two losses


class Tally(NamedTuple):
    """What each sequence adds to a measure: (sequences, ratios), dense or sparse."""

    wrong: Any
    total: Any

    def loss(self) -> float:
        return float(ratio(self.wrong.sum(axis=0), self.total.sum(axis=0)))


@dataclass(frozen=True)
class Measure:
    """What is computed, stored and chosen by is always a loss. An F1 is turned round only to be shown."""

    name: str
    title: str
    help: str
    tally: Callable[[Truth, Array], Tally]
    applies: Callable[[Truth], bool] = lambda _: True
    needs: str = ""  # what `applies` asks of the data
    additive: bool = True  # one ratio whose total the predictions do not change, so a t-test can be used
    is_f1: bool = False  # the loss is 1 − F1, and readers see the F1

    @property
    def noun(self) -> str:
        """As in "validation loss"."""
        return "F1" if self.is_f1 else "loss"

    @property
    def plural(self) -> str:
        return "F1 scores" if self.is_f1 else "losses"

    @property
    def better(self) -> str:
        return "higher" if self.is_f1 else "lower"

    @property
    def best(self) -> str:
        return "highest" if self.is_f1 else "lowest"

    def shown(self, loss: Any) -> Any:
        """A loss (a number, a column or an `Estimate`) as readers see it."""
        return 1 - loss if self.is_f1 else loss

    def shown_table(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A frame with its losses and their differences as readers see them, under the same names."""
        return frame.assign(**self._as_f1(frame))

    def with_f1(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A frame that keeps its losses, and has each F1 too: `test_f1`, `f1_low`, `f1_difference`."""

        def renamed(name: str) -> str:
            if name.endswith("loss"):
                return name.removesuffix("loss") + "f1"
            return f"{name}_f1" if name in _LOSSES else f"f1_{name}"

        return frame.assign(**{renamed(name): column for name, column in self._as_f1(frame).items()})

    def _as_f1(self, frame: pd.DataFrame) -> dict[str, pd.Series]:
        if not self.is_f1:
            return {}
        turned = {name: 1 - frame[name] for name in frame if name in _LOSSES or name.endswith("_loss")}
        turned |= {name: 0 - frame[name] for name in frame if name in _DIFFERENCES}
        if "low" in frame:  # the ends of an interval: of the difference if there is one, else of the loss
            origin = 0 if "difference" in frame else 1
            turned |= {"low": origin - frame["high"], "high": origin - frame["low"]}
        return turned


def ratio(wrong: Array, total: Array) -> Array:
    """The mean of wrong / total along the last axis, over the totals that are not zero."""
    counted = total > 0
    with np.errstate(invalid="ignore"):
        return (wrong / np.where(counted, total, 1)).sum(axis=-1) / counted.sum(axis=-1)


def count_by_sequence(truth: Truth, marked: Array) -> Array:
    """How many items of each sequence are marked. The items lie along the last axis."""
    return np.add.reduceat(marked, truth.offsets[:-1], axis=-1, dtype=np.int32)


def one_ratio(wrong: Array, total: Array) -> Tally:
    """The tally of a measure that is sum(wrong) / sum(total), from two numbers for each sequence."""
    return Tally(wrong.astype(np.float64)[:, None], total.astype(np.float64)[:, None])
