"""Figures that carry their uncertainty through sums and differences, so that comparisons are paired."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtr, stdtrit

from seqexplore.analysis.significance import ALPHA, holm
from seqexplore.core.arrays import Array

Verdict = Literal["holds", "does not hold", "not distinguishable"]
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Estimate:
    """A value, and how far each independent source of chance moves it.

    The squares of `shifts` sum to its variance. Estimates whose shifts come from the same sources, in
    the same order, can be added and subtracted. For a mean over sequences this is the paired t-test.
    """

    value: float
    shifts: Array
    n_sequences: int

    @classmethod
    def ratio(cls, counted: Array, totals: Array) -> "Estimate":
        """sum(counted) / sum(totals), from a pair of numbers for each test sequence."""
        n, value = len(totals), float(counted.sum() / totals.sum())
        return cls(value, (counted - value * totals) / totals.sum() * np.sqrt(n / max(n - 1, 1)), n)

    @classmethod
    def mean(cls, estimates: Iterable["Estimate"]) -> "Estimate":
        first, *others = estimates
        return sum(others, first) * (1 / (1 + len(others)))

    @property
    def margin(self) -> float:
        """The half-width of the 95% interval; NaN with a single sequence."""
        return float(stdtrit(self.n_sequences - 1, 1 - ALPHA / 2) * np.linalg.norm(self.shifts))

    @property
    def p_value(self) -> float:
        """Two-sided, for a true value of zero."""
        if abs(self.value) < _ROUNDING or self.n_sequences < 2:
            return 1.0
        error = max(float(np.linalg.norm(self.shifts)), _ROUNDING)
        return 2 * float(stdtr(self.n_sequences - 1, -abs(self.value) / error))

    @property
    def sign(self) -> int:
        """1 or -1 where the value is distinguishable from zero, else 0."""
        return int(np.sign(self.value)) if self.p_value <= ALPHA else 0

    def percent(self) -> str:
        """Such as "72.1% (70.9 to 73.3)"."""
        return f"{100 * self.value:.1f}% ({self._ends(1)})"

    def points(self) -> str:
        """A difference, such as "2.9 points (2.4 to 3.4)"."""
        digits = 2 if abs(self.value) < 0.01 else 1
        return f"{100 * self.value:z.{digits}f} points ({self._ends(digits)})".replace("-", "−")

    def change(self) -> str:
        """A difference as the rest of a sentence, such as "falls by 2.9 points (2.4 to 3.4)"."""
        if self.sign:
            return f"{'rises' if self.sign > 0 else 'falls'} by {(self * self.sign).points()}"
        return f"does not measurably change ({self.points().replace(' (', ', ')}"

    def _ends(self, digits: int) -> str:
        if np.isnan(self.margin):
            return "too few sequences for an interval"
        low, high = 100 * (self.value - self.margin), 100 * (self.value + self.margin)
        return f"{low:z.{digits}f} to {high:z.{digits}f}"

    def __add__(self, other: "Estimate | float") -> "Estimate":
        if not isinstance(other, Estimate):
            return Estimate(self.value + other, self.shifts, self.n_sequences)
        n_sequences = min(self.n_sequences, other.n_sequences)
        return Estimate(self.value + other.value, self.shifts + other.shifts, n_sequences)

    def __mul__(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.shifts * factor, self.n_sequences)

    def __sub__(self, other: "Estimate | float") -> "Estimate":
        return self + other * -1

    def __rsub__(self, other: float) -> "Estimate":
        return self * -1 + other


def all_positive(estimates: Iterable[Estimate]) -> Verdict:
    """Whether every one of some differences is above zero.

    Each must be shown to be, which needs no correction. One shown to be below zero refutes the
    claim, and as there are several chances of that, it must survive Holm's correction.
    """
    given = list(estimates)
    corrected = holm(np.array([each.p_value for each in given]))
    if any(each.value < 0 and p_value <= ALPHA for each, p_value in zip(given, corrected, strict=True)):
        return "does not hold"
    return "holds" if given and all(each.sign > 0 for each in given) else "not distinguishable"
