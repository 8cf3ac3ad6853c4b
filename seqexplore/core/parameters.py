"""The one way to declare an option, be it a learner's, a dataset's or a lesson's.

Checks, widgets, sweep axes, specs and docstrings all follow from the declaration.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np

from seqexplore.core.errors import InputError

# What a parameter does, whatever its learner calls it: a chain's `order` is its output context.
Role = Literal["input_context", "output_context", "direction", "beam", "regulariser", "seed"]


@dataclass(frozen=True)
class Parameter:
    """A number between `low` and `high`, one of `choices`, or either. With neither, any string."""

    default: Any
    title: str
    help: str
    low: float | None = None
    high: float | None = None
    integer: bool = False
    log: bool = False  # drawn on a logarithmic axis
    choices: tuple[Any, ...] = ()
    grid: tuple[Any, ...] = ()  # swept by default; without one, the parameter is an advanced control
    grid_for: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)  # by `Inputs.kind`
    role: Role | None = None
    options: Mapping[Any, str] = field(default_factory=dict)  # each choice with its label; see `among`
    if_higher: str = ""  # the remedy for a number above `high`

    @classmethod
    def among(cls, title: str, options: Mapping[Any, str], default: Any, help: str = "") -> Self:
        """A choice among values, each shown by its label."""
        return cls(default, title, help, choices=tuple(options), options=options)

    @property
    def numeric(self) -> bool:
        return self.low is not None

    def checked(self, value: Any, place: str) -> Any:
        """The value in its one canonical form, so that 1 and 1.0 name the same trial."""
        if isinstance(value, np.generic):
            value = value.item()
        if self.low is not None and isinstance(value, Real) and not isinstance(value, bool):
            number = _as_float(value)
            in_range = math.isfinite(number) and self.low <= number <= (self.high or math.inf)
            if in_range and not self.integer:
                return number
            if in_range and (isinstance(value, Integral) or number.is_integer()):
                return int(number)
        if isinstance(value, str) and value == "none" and None in self.choices:
            return None  # as TOML and URLs spell it
        if isinstance(value, str) and not self.numeric and not self.choices:
            return value
        if isinstance(value, str | Real | None) and value in self.choices:
            return self.choices[self.choices.index(value)]
        is_higher = isinstance(value, Real) and _as_float(value) > (self.high or math.inf)
        remedy = f" {self.if_higher}" if is_higher and self.if_higher else ""
        raise InputError(f"{place} is {value!r}. It must be {self.allowed()}.{remedy}")

    def allowed(self) -> str:
        """The values that it takes, in words."""
        options = [repr(choice) for choice in self.choices]
        if self.low is not None:
            low, high = (format(end or 0, ",.0f" if self.integer else "g") for end in (self.low, self.high))
            bounds = f"from {low} to {high}" if self.high else f"of at least {low}"
            options.insert(0, f"a {'whole ' if self.integer else ''}number {bounds}")
        return " or ".join(options) or "a string"


def _as_float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:  # a whole number of hundreds of digits
        return math.inf if number > 0 else -math.inf
