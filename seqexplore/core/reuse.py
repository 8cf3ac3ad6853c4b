"""Lets the app's visitors share the charts, tables and sentences that they all ask for.

A result is kept under its function and all its arguments. So nobody is given one unless they hold the
very data that it was made from, and one more finished trial makes it afresh.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast
from weakref import WeakKeyDictionary

import pandas as pd

from seqexplore.core.cache import BoundedCache
from seqexplore.core.disk.arrays import digest

P = ParamSpec("P")
T = TypeVar("T")

_MOST_CELLS = 2_000  # of a table that is an argument; reading more would cost what it saves

_reusing = ContextVar("reusing", default=False)
_kept: BoundedCache[Any] = BoundedCache()
_tokens: WeakKeyDictionary[object, object] = WeakKeyDictionary()


@contextmanager
def reusing() -> Iterator[None]:
    """Where `reused` functions share their results. Elsewhere, as in a notebook, each is its caller's own."""
    before = _reusing.set(True)
    try:
        yield
    finally:
        _reusing.reset(before)


def reused(make: Callable[P, T]) -> Callable[P, T]:
    """For a function of its arguments alone. While `reusing`, it runs once however many ask at a time.

    Callers may alter a DataFrame, list or dict that it returns, but nothing else and nothing inside them.
    """

    @wraps(make)
    def shared(*arguments: P.args, **keywords: P.kwargs) -> T:
        key = _call_key(make, arguments, keywords) if _reusing.get() else None
        if key is None:
            return make(*arguments, **keywords)
        value = _kept.get(key, lambda: make(*arguments, **keywords))
        return cast(T, copy(value)) if isinstance(value, pd.DataFrame | list | dict) else value

    return shared


def _call_key(*call: object) -> Hashable | None:
    try:
        return _key(call)
    except TypeError:  # an argument, such as an array, could change unnoticed
        return None


def _key(value: Any) -> Hashable:
    """Equal for arguments that stand for the same. A class can say what it stands for in `_reuse_key_`."""
    kind: Any = type(value)
    if hasattr(kind, "_reuse_key_"):
        return kind, _key(value._reuse_key_)
    if isinstance(value, tuple | list):
        return kind, *map(_key, value)
    if isinstance(value, dict):
        return kind, *map(_key, value.items())
    if isinstance(value, pd.DataFrame) and value.size <= _MOST_CELLS:
        frame = [list(value.columns), list(value.dtypes), list(value.index.names), list(value.index)]
        return kind, digest(frame, value.to_numpy(object).tolist())
    hash(value)
    if value is None or value is ... or kind.__eq__ is not object.__eq__:
        return kind, value  # with its type, since 1 == 1.0 == True
    # This very object, such as a corpus or a model. A token does not keep it in memory, as it would itself.
    return _tokens.setdefault(value, object())
