"""Keeps what is derived from stored predictions, so that changing a view is instant."""

from collections.abc import Callable
from typing import Any, TypeVar

import pandas as pd

from seqexplore.core.cache import BoundedCache

T = TypeVar("T")

_derived: BoundedCache[Any] = BoundedCache()


def remembered(key: tuple[Any, ...], compute: Callable[[], T]) -> T:
    """What `compute` gives, kept under `key` while there is room. A table is copied, so it may be altered."""
    value = _derived.get(key, compute)
    return value.copy() if isinstance(value, pd.DataFrame) else value
