"""The right answers that predictions are scored against."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from seqexplore.core.disk.arrays import Array


class Foreign(str):
    """A label that outside predictions use and the data lacks. It is never right."""


def own_names(names: tuple[str, ...]) -> tuple[str, ...]:
    """The data's own labels. They alone decide whether labels mark spans."""
    return tuple(name for name in names if not isinstance(name, Foreign))


def with_foreign(names: tuple[str, ...], labels: Iterable[str]) -> tuple[str, ...]:
    """The data's own labels, and then those of these that it lacks."""
    own = own_names(names)
    return (*own, *(Foreign(label) for label in dict.fromkeys(labels) if label not in own))


@dataclass(frozen=True, eq=False)
class Truth:
    """True labels of some sequences, flat. A prediction is an integer array like `labels`.

    Labels are numbered as first seen in training; those that training never saw follow, and then any
    `Foreign` ones.
    """

    labels: Array  # (items,) numbers into `names`
    offsets: Array  # (sequences + 1,) int64; no sequence is empty
    names: tuple[str, ...]
    unseen: Array | None = None  # (items,) whether training lacked the token; None without text
    groups: Array | None = None  # (sequences,) equal numbers for sequences of one group; they may have gaps

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1
