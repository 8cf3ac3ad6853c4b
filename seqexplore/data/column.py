"""One value per item, held as small integers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from seqexplore.core.disk.arrays import Array


@dataclass(frozen=True, eq=False)
class Column:
    """Item i has the value `values[codes[i]]`. `values` may hold more than the items use."""

    name: str
    codes: Array  # int32
    values: tuple[Any, ...]
    kind: Literal["text", "nominal"] = "nominal"

    @classmethod
    def of(cls, name: str, items: Iterable[Any], kind: Literal["text", "nominal"] = "nominal") -> "Column":
        """Number the values as they are first seen."""
        numbers: dict[Any, int] = {}
        codes = np.array([numbers.setdefault(item, len(numbers)) for item in items], np.int32)
        return cls(name, codes, tuple(numbers), kind)

    @property
    def holds_words(self) -> bool:
        """Text that is more than single letters or symbols. `compact` it first, to judge only its items."""
        return self.kind == "text" and any(len(value) > 1 for value in self.values)

    def take(self, items: Array | slice) -> "Column":
        return replace(self, codes=self.codes[items])

    def compact(self) -> "Column":
        """The same items, numbered as first seen, without the values that none of them has."""
        first = np.full(len(self.values), len(self.codes))
        np.minimum.at(first, self.codes, np.arange(len(self.codes)))
        order = np.argsort(first, kind="stable")[: np.count_nonzero(first < len(self.codes))]
        numbers = np.zeros(len(self.values), np.int32)
        numbers[order] = np.arange(len(order))
        return replace(self, codes=numbers[self.codes], values=tuple(self.values[i] for i in order.tolist()))

    def codes_in(self, values: Sequence[Any], unknown: int = -1) -> Array:
        """Each item's place in another list of values."""
        numbers = {value: number for number, value in enumerate(values)}
        return np.array([numbers.get(value, unknown) for value in self.values], np.int32)[self.codes]

    def tolist(self) -> list[Any]:
        return [self.values[code] for code in self.codes.tolist()]
