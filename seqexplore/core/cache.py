"""A bounded cache that threads share."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

V = TypeVar("V")


class BoundedCache(Generic[V]):
    """Keeps the most recently used values up to a total size, and computes each once at a time."""

    def __init__(self, capacity: int, size_of: Callable[[V], int] = lambda _: 1) -> None:
        self._capacity = capacity
        self._size_of = size_of
        self._entries: OrderedDict[Hashable, tuple[V, int]] = OrderedDict()
        self._size = 0
        self._computing: set[Hashable] = set()
        self._changed = threading.Condition()

    def get(self, key: Hashable, compute: Callable[[], V]) -> V:
        with self._changed:
            self._changed.wait_for(lambda: key not in self._computing)
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key][0]
            self._computing.add(key)
        try:
            value = compute()
            self._keep(key, value, self._size_of(value))
            return value
        finally:
            with self._changed:
                self._computing.remove(key)
                self._changed.notify_all()

    def _keep(self, key: Hashable, value: V, size: int) -> None:
        with self._changed:
            self._entries[key] = (value, size)
            self._size += size
            # The newest stays even when too large: its caller holds it anyway.
            while self._size > self._capacity and len(self._entries) > 1:
                self._size -= self._entries.popitem(last=False)[1][1]

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def clear(self) -> None:
        with self._changed:
            self._entries.clear()
            self._size = 0
