"""The one test of significance, and figures that carry it through sums and differences.

It is the paired sign-flip test. Cut the test set into two random parts, and work a figure out on each.
The p-value of a supposed true value is the share of cuts whose two parts fall on either side of it.
The interval holds the values that the test does not reject, so the two cannot disagree.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal

import numpy as np

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array

Verdict = Literal["holds", "does not hold", "not distinguishable"]
ALPHA = 0.05
ROUNDING = 1e-12
_ENUMERATED = 15  # with this many units or fewer, every cut is tried
_CUTS = 2**_ENUMERATED
_FLIPPED = 32  # the units that matter most; the sum over the many small ones is as good as normal


@dataclass(frozen=True, eq=False)
class Estimate:
    """A value, and how far each independent unit of the test set (a sequence or a group) moves it.

    Estimates over the same units, in the same order, can be added and subtracted, which pairs them.
    """

    value: float
    shifts: Array  # one for each unit, then one for each other source of chance
    weights: Array  # each unit's share of the test set
    unit: str = "sequence"
    among: int = 1  # the test and the interval are at the level ALPHA / among: see `together`

    @classmethod
    def ratio(cls, counted: Array, totals: Array, groups: Array | None = None) -> "Estimate":
        """sum(counted) / sum(totals), from a pair of numbers for each test sequence."""
        if groups is not None:
            _, places = np.unique(groups, return_inverse=True)
            return replace(cls.ratio(np.bincount(places, counted), np.bincount(places, totals)), unit="group")
        value, weights = float(counted.sum() / totals.sum()), totals / totals.sum()
        return cls(value, counted / totals.sum() - value * weights, weights)

    @classmethod
    def mean(cls, estimates: Iterable["Estimate"]) -> "Estimate":
        """Each one's shifts are from its own value, so its units also get that value's gap from the mean.

        Where a fold tests a single group, that gap is all that the group's result tells.
        """
        given = list(estimates)
        mean = sum(given[1:], given[0]) * (1 / len(given))
        weights = np.mean([each.weights for each in given], axis=0)
        gaps = np.mean([(each.value - mean.value) * each.weights for each in given], axis=0)
        shifts = mean.shifts + np.pad(gaps, (0, len(mean.shifts) - len(gaps)))
        return replace(mean, shifts=shifts, weights=weights)

    def placed(self, places: Array, size: int) -> "Estimate":
        """The same over `size` units, of which its own are at `places`: to pair different test sets."""
        shifts, weights = (np.bincount(places, each, size) for each in (self.shifts, self.weights))
        return replace(self, shifts=shifts, weights=weights)

    @property
    def n_units(self) -> int:
        return int(np.count_nonzero(self.weights))

    @property
    def confidence(self) -> float:
        return 1 - ALPHA / self.among

    @property
    def p_value(self) -> float:
        """Two-sided and uncorrected, for a true value of zero. It is never zero."""
        return self._test[0]

    @property
    def interval(self) -> tuple[float, float]:
        """The values that the test does not reject; NaN where the units are too few to reject any."""
        _, lows, highs = self._test
        place = int(ALPHA * _CUTS / self.among)
        return (float(lows[place]), float(highs[place])) if np.isfinite(lows[place]) else (np.nan, np.nan)

    @property
    def margin(self) -> float:
        """Half the width of the interval."""
        low, high = self.interval
        return (high - low) / 2

    @property
    def sign(self) -> int:
        """1 or -1 where the interval leaves out zero, else 0."""
        low, high = self.interval
        return (low > 0) - (high < 0)

    def percent(self) -> str:
        """Such as "72.1% (70.9 to 73.3)"."""
        low, high = np.clip(self.interval, 0, 1)
        return f"{100 * self.value:.1f}% ({self._ends(f'{100 * low:.1f} to {100 * high:.1f}')})"

    def points(self) -> str:
        """A difference, such as "2.9 points (2.4 to 3.4)"."""
        value, low, high = in_points(self.value, *self.interval)
        return f"{value} points ({self._ends(f'{low} to {high}')})"

    def change(self) -> str:
        """A difference as the rest of a sentence, such as "falls by 2.9 points (2.4 to 3.4)"."""
        if self.sign:
            return f"{'rises' if self.sign > 0 else 'falls'} by {(self * self.sign).points()}"
        if np.isnan(self.margin):
            return f"changes by {self.points()}"
        return f"does not measurably change ({self.points().replace(' (', ', ')}"

    def _ends(self, text: str) -> str:
        return f"too few {self.unit}s for an interval" if np.isnan(self.margin) else text

    @cached_property
    def _test(self) -> tuple[float, Array, Array]:
        """The p-value, and the lowest and the highest 5% of the parts' figures, the most extreme first."""
        checkpoint()
        weights = np.pad(self.weights, (0, len(self.shifts) - len(self.weights)))
        lows, highs = _parts(self.value, self.shifts + self.value * weights, weights)
        kept = int(ALPHA * _CUTS) + 1
        p_value = float(np.mean((lows <= 0) & (highs >= 0)))
        return p_value, np.sort(lows)[:kept].copy(), np.sort(highs)[::-1][:kept].copy()

    def __add__(self, other: "Estimate | float") -> "Estimate":
        if not isinstance(other, Estimate):
            return replace(self, value=self.value + other)
        weights = (self.weights + other.weights) / 2
        return Estimate(self.value + other.value, self.shifts + other.shifts, weights, self.unit)

    def __mul__(self, factor: float) -> "Estimate":
        return replace(self, value=self.value * factor, shifts=self.shifts * factor)

    def __sub__(self, other: "Estimate | float") -> "Estimate":
        return self + other * -1

    def __rsub__(self, other: float) -> "Estimate":
        return self * -1 + other


def holm(p_values: Array) -> Array:
    """Holm's step-down correction: the chance of any false claim among them all stays under ALPHA."""
    given = np.asarray(p_values, np.float64)
    order = np.argsort(given, kind="stable")
    corrected = np.empty(len(given))
    corrected[order] = np.minimum(1, np.maximum.accumulate(given[order] * np.arange(len(given), 0, -1)))
    return corrected


def together(differences: Iterable[Estimate]) -> list[Estimate]:
    """Differences that are tested at once, with their signs and intervals under Holm's correction.

    Holm's steps end at the level ALPHA / (the differences left standing). At that level, an interval
    leaves out zero just where the corrected test rejects it.
    """
    given = list(differences)
    standing = int(np.sum(holm(np.array([each.p_value for each in given])) > ALPHA))
    corrected = [replace(each, among=max(standing, 1)) for each in given]
    for old, new in zip(given, corrected, strict=True):
        vars(new)["_test"] = old._test  # the same cuts, read at another level
    return corrected


def all_positive(estimates: Iterable[Estimate]) -> Verdict:
    """Whether every one of some differences is above zero.

    Each must be shown to be, which needs no correction. One shown to be below zero refutes the
    claim, and as there are several chances of that, it must survive Holm's correction.
    """
    given = list(estimates)
    if given and all(each.sign > 0 for each in given):
        return "holds"
    return "does not hold" if any(each.sign < 0 for each in together(given)) else "not distinguishable"


def in_points(value: float, low: float, high: float, digits: int | None = None) -> list[str]:
    """A difference and its interval in points, with enough digits that no gap from zero rounds away."""
    digits = digits or (2 if ROUNDING < abs(value) < 0.01 else 1)
    shown = [value, *((low, high) if low > 0 or high < 0 else ())]
    while any(abs(each) > ROUNDING and round(100 * each, digits) == 0 for each in shown):
        digits += 1
    return [f"{100 * each:z.{digits}f}".replace("-", "−") for each in (value, low, high)]


def _parts(value: float, terms: Array, weights: Array) -> tuple[Array, Array]:
    """The lesser and the greater of the two parts' figures, for each cut. `terms` sum to `value`."""
    if np.isnan(value):
        return np.full(_CUTS, -np.inf), np.full(_CUTS, np.inf)
    # Rounded, so that the last bits of a sum do not decide the order.
    order = np.lexsort((-weights.round(12), -np.abs(terms).round(12)))
    units = np.column_stack([terms * np.copysign(1, value), weights])[order]
    # Two normal draws through R, of the QR factors, vary just as the signed sum of the other units does.
    rest = np.linalg.qr(np.vstack([units[_FLIPPED:], np.zeros((2, 2))]), mode="r")
    rest *= np.copysign(1, np.diag(rest))[:, None]
    rest[:, 0] *= np.abs(rest[:, 0]) > ROUNDING
    flipped = np.pad(units[:_FLIPPED], ((0, max(_FLIPPED - len(units), 0)), (0, 0)))
    moved, share = np.vstack([flipped, rest]).T @ _signs()
    whole = np.abs(share) > 1 - ROUNDING  # one part is empty, so the cut rules nothing out
    whole[0] = True  # the test set as it is
    share[whole] = 0
    parts = np.copysign(1, value) * np.array(
        [(abs(value) + moved) / (1 + share), (abs(value) - moved) / (1 - share)]
    )
    parts[np.abs(parts) < ROUNDING] = 0
    return np.where(whole, -np.inf, parts.min(axis=0)), np.where(whole, np.inf, parts.max(axis=0))


@cache
def _signs() -> Array:
    """(_FLIPPED + 2, _CUTS): the part that each unit falls in, as 1 or -1, and then two normal draws."""
    random = np.random.default_rng(0)
    bits = random.integers(2, size=(_FLIPPED, _CUTS))
    bits[:_ENUMERATED] = np.arange(_CUTS) >> np.arange(_ENUMERATED)[:, None] & 1
    return np.vstack([1.0 - 2 * bits, random.standard_normal((2, _CUTS))])
