"""Keeps what is derived from stored predictions, so that changing a view is instant."""

from collections.abc import Callable
from typing import Any, TypeVar

import pandas as pd

from seqexplore.core.cache import BoundedCache

T = TypeVar("T")

_derived: BoundedCache[Any] = BoundedCache(200 * 2**20, lambda value: getattr(value, "nbytes", 0) + 50_000)


def remembered(key: tuple[Any, ...], compute: Callable[[], T]) -> T:
    """A frame is copied, so that a caller may alter it."""
    value = _derived.get(key, compute)
    return value.copy() if isinstance(value, pd.DataFrame) else value
