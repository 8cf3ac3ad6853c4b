"""Caches that threads share, within one memory budget."""

import gc
import sys
import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Iterable
from types import FunctionType, ModuleType
from typing import Any, Generic, TypeVar

import numpy as np

from seqexplore.core.limits import cache_budget

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")
Blocks = dict[int, int]  # the sizes of a value's pieces of memory, by id, so that a shared piece counts once
Place = tuple[object, Hashable]  # a cache, and a key in it

_SAMPLED = 200  # of a long list or dict, about this many members are measured


def blocks_of(value: object) -> Blocks:
    """The bytes of each array in a value, and an estimate of all the rest together."""
    arrays: Blocks = {}
    met: dict[int, tuple[int, int]] = {}  # an object's bytes, and how many like it it stands for
    waiting: list[tuple[Any, int]] = [(value, 1)]
    while waiting:
        part, times = waiting.pop()
        while isinstance(part, np.ndarray) and isinstance(part.base, np.ndarray):
            part = part.base  # a view keeps the whole array alive
        if isinstance(part, type | ModuleType | FunctionType) or met.get(id(part), (0, 0))[1] == 1:
            continue
        times = 1 if id(part) in met else times  # met twice: the members share it, and have no copy each
        if isinstance(part, np.ndarray):
            arrays[id(part)] = part.nbytes * times
        met[id(part)] = (0 if id(part) in arrays else sys.getsizeof(part, 0), times)
        if not hasattr(type(part), "memory_usage"):  # pandas has counted its contents
            groups = [list(part), list(part.values())] if type(part) is dict else [gc.get_referents(part)]
            for members in groups:
                step = len(members) // _SAMPLED + 1
                waiting += [(member, times * step) for member in members[::step]]
    return arrays | {id(value): arrays.get(id(value), 0) + sum(size * times for size, times in met.values())}


class Budget:
    """The entries of some caches. When they grow too large, the least recently used go first."""

    def __init__(self, capacity: int, measure: Callable[[Any], Blocks] = blocks_of) -> None:
        self.capacity, self.measure = capacity, measure
        self.used = 0
        self.changed = threading.Condition()
        self.entries: OrderedDict[Place, tuple[Any, Blocks]] = OrderedDict()
        self._latest: dict[object, Place] = {}  # the entry that each cache used last
        self._holders: Counter[tuple[int, int]] = Counter()

    def use(self, place: Place) -> Any:
        self.entries.move_to_end(place)
        self._latest[place[0]] = place
        return self.entries[place][0]

    def add(self, place: Place, value: Any, blocks: Blocks) -> None:
        if place in self.entries:
            self.drop(place)
        self.entries[place], self._latest[place[0]] = (value, blocks), place
        self.used += sum(size for block, size in blocks.items() if not self._holders[block, size])
        self._holders.update(blocks.items())
        # Each cache keeps its latest entry, which is probably in use. A huge one, such as a large corpus,
        # stretches the budget, or there would be no room to work on it.
        in_use = [each for each in self._latest.values() if each in self.entries]
        room = max(self.capacity, *(sum(self.entries[each][1].values()) * 3 // 2 for each in in_use))
        while self.used > room and len(self.entries) > len(in_use):
            self.drop(next(each for each in self.entries if each not in in_use))

    def drop(self, place: Place) -> None:
        for block in self.entries.pop(place)[1].items():
            self._holders[block] -= 1
            if not self._holders[block]:
                del self._holders[block]
                self.used -= block[1]


SHARED = Budget(cache_budget())


class BoundedCache(Generic[V]):
    """Keeps values while the shared budget has room, and computes each once at a time.

    With `keep`, it holds that many values outside the budget: for state that cannot be computed again.
    """

    def __init__(self, *, keep: int | None = None) -> None:
        self._budget = SHARED if keep is None else Budget(keep, lambda value: {id(value): 1})
        self._computing: set[Hashable] = set()

    def get(self, key: Hashable, compute: Callable[[], V]) -> V:
        budget = self._budget
        with budget.changed:
            budget.changed.wait_for(lambda: key not in self._computing)
            if key in self:
                return self.find([key])[key]
            self._computing.add(key)
        try:
            return self.put(key, compute())
        finally:
            with budget.changed:
                self._computing.remove(key)
                budget.changed.notify_all()

    def find(self, keys: Iterable[K]) -> dict[K, V]:
        """The values that are held, which now count as recently used."""
        with self._budget.changed:
            return {key: self._budget.use((self, key)) for key in keys if key in self}

    def put(self, key: Hashable, value: V, size: int | None = None) -> V:
        """`size`, in bytes, saves measuring the value."""
        blocks = self._budget.measure(value) if size is None else {id(value): size}
        with self._budget.changed:
            self._budget.add((self, key), value, blocks)
        return value

    def __contains__(self, key: Hashable) -> bool:
        return (self, key) in self._budget.entries

    def clear(self) -> None:
        with self._budget.changed:
            for place in [place for place in self._budget.entries if place[0] is self]:
                self._budget.drop(place)
