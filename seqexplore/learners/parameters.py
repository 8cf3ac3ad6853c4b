"""A parameter is declared once; checks, widgets, sweep axes and specs follow from that."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, dataclass_transform

import numpy as np
from sklearn.base import BaseEstimator

from seqexplore.core.errors import InputError


@dataclass(frozen=True)
class Parameter:
    """A number between `low` and `high`, one of `choices`, or either where it has both."""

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

    @property
    def numeric(self) -> bool:
        return self.low is not None

    def checked(self, value: Any, place: str) -> Any:
        """The value in its one canonical form, so that 1 and 1.0 name the same trial."""
        if isinstance(value, np.generic):
            value = value.item()
        if self.low is not None and isinstance(value, Real) and not isinstance(value, bool):
            number = float(value)
            in_range = math.isfinite(number) and self.low <= number <= (self.high or math.inf)
            if in_range and not self.integer:
                return number
            if in_range and (isinstance(value, Integral) or number.is_integer()):
                return int(number)
        if isinstance(value, str) and value == "none" and None in self.choices:
            return None  # as TOML and URLs spell it
        if isinstance(value, str | Real | None) and value in self.choices:
            return self.choices[self.choices.index(value)]
        raise InputError(f"{place} is {value!r}. It must be {self.allowed()}.")

    def allowed(self) -> str:
        options = [repr(choice) for choice in self.choices]
        if self.low is not None:
            bounds = f"from {self.low:g} to {self.high:g}" if self.high else f"of at least {self.low:g}"
            options.insert(0, f"a {'whole ' if self.integer else ''}number {bounds}")
        return " or ".join(options)


def parameter(default: Any, title: str, help: str, *, positional: bool = False, **details: Any) -> Any:
    """Declare a constructor argument of a `Configurable`. `details` are the fields of `Parameter`."""
    declared = Parameter(default, title, help, **details)
    return field(default=default, kw_only=not positional, metadata={"parameter": declared})


def seed_parameter() -> Any:
    return parameter(
        0, "seed", "Fixes every random choice.", low=0, high=2**32 - 1, integer=True, choices=(None,)
    )


@dataclass_transform(eq_default=False, field_specifiers=(field,))
class Configurable(BaseEstimator):
    """A scikit-learn estimator whose annotated class attributes are its constructor's arguments."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        dataclass(cls, repr=False, eq=False, init="__init__" not in vars(cls))

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        """The declared parameters, the class's own before those that it inherits."""
        fields = dataclasses.fields(cls)
        declared = {each.name: each.metadata["parameter"] for each in fields if each.metadata}
        names = [name for owner in cls.__mro__ for name in vars(owner) if name in declared]
        return {name: declared[name] for name in names}

    def check_parameters(self) -> None:
        for name, declared in self.parameters().items():
            given = getattr(self, name)
            checked = declared.checked(given, f"{type(self).__name__}'s {name}")
            if type(checked) is not type(given):
                setattr(self, name, checked)  # compiled functions compile once for each type
