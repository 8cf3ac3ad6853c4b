"""The one decorator for functions that numba compiles.

numba's own `cache=True` goes stale when a function or a constant in another file changes, and raises on
import where nothing is writable. Here a cache entry is stamped with all that its module imports, and
functions go uncached when there is nowhere to keep them.

Three parts of numba that are used here are not public: its cache class, the option `_nrt`, and what the
intrinsics are built from. Each only saves time, so the package goes on without any that is missing.
"""

import contextlib
import pkgutil
import sys
import threading
import time
from collections.abc import Callable
from functools import cache
from inspect import getfile, ismodule
from numbers import Number
from pathlib import Path
from typing import Any, TypeVar, overload

import numba
import numpy as np
from numba.core import event
from numba.extending import is_jitted

from seqexplore.core.arrays import digest

F = TypeVar("F", bound=Callable[..., Any])

# Enough for loops to vectorise, while infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def _if_present(name: str) -> Any:
    with contextlib.suppress(ImportError, AttributeError):
        return pkgutil.resolve_name(name)
    return None


INTRINSICS = None if numba.config.DISABLE_JIT else _if_present(f"{__package__}.intrinsics:")
# Without intrinsics every vector is a new array, and arrays cannot be made without counting references.
_CAN_SKIP_COUNTING = INTRINSICS and _if_present("numba.core.cpu:CPUTargetOptions._nrt")
_OWN_STAMP = digest(*(path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("*.py"))))


@cache
def _stamp(module_name: str) -> str:
    """A hash of a module's text, and of whatever it imports that numba could build into machine code."""
    module = sys.modules[module_name]
    parts: list[Any] = [Path(getfile(module)).read_text(encoding="utf-8")]
    for name, value in vars(module).items():
        if is_jitted(value) and value.__module__ != module_name:
            parts.append(_stamp(value.__module__))
        elif ismodule(value) and value.__name__.startswith("seqexplore."):
            parts.append(_stamp(value.__name__))
        elif isinstance(value, Number | str | tuple | np.ndarray) and not name.startswith("__"):
            parts.append(value if isinstance(value, np.ndarray) else repr(value))
        elif isinstance(value, type) and issubclass(value, tuple):
            parts.append(getattr(value, "_fields", ()))  # machine code finds a field by its place
    return digest(*parts)


def _stamped_cache(function: Any) -> Any:
    from numba.core.caching import FunctionCache

    class StampedCache(FunctionCache):
        def save_overload(self, *arguments: Any) -> None:
            with contextlib.suppress(OSError):  # a full disk only costs another compilation
                super().save_overload(*arguments)

    stamped = StampedCache(function)
    index = stamped._cache_file
    # Reading numba's own stamp fails if it has been renamed, where only setting it would go unnoticed.
    index._source_stamp = (index._source_stamp, _OWN_STAMP, _stamp(function.__module__))
    return stamped


@overload
def compiled(function: F, /) -> F: ...
@overload
def compiled(*, inline: bool = False, exact: bool = False, allocates: bool = True) -> Callable[[F], F]: ...
def compiled(
    function: Any = None, /, *, inline: bool = False, exact: bool = False, allocates: bool = True
) -> Any:
    """Compile a function, release the GIL while it runs, and cache the machine code.

    `exact` forbids reordering arithmetic, for code whose ties must fall the same way everywhere.
    A function that sums floats in a plain loop and is called by another needs it too: it is optimised
    once alone and again inside its caller, and which copy runs depends on whether the cache was warm.

    `allocates=False` promises that neither the function nor any that it calls makes an array. numba then
    stops counting the references to every array at every call, which is slow, above all between threads.
    """

    def decorate(plain: Callable[..., Any]) -> Any:
        dispatcher = numba.njit(
            plain,
            nogil=True,
            error_model="numpy",
            fastmath=False if exact else _FAST_MATH,
            inline="always" if inline else "never",
            **({"_nrt": False} if _CAN_SKIP_COUNTING and not allocates else {}),
        )
        if hasattr(dispatcher, "_cache"):  # absent under NUMBA_DISABLE_JIT
            with contextlib.suppress(RuntimeError, OSError, ImportError, AttributeError, TypeError):
                dispatcher._cache = _stamped_cache(plain)
        return dispatcher

    return decorate if function is None else decorate(function)


class _CompileClock(event.Listener, threading.local):
    """Each thread's CPU time in the compiler. Compilations nest, so only the outermost is timed."""

    depth = 0
    seconds = 0.0

    def on_start(self, _: Any) -> None:
        if not self.depth:
            self.seconds -= time.thread_time()
        self.depth += 1

    def on_end(self, _: Any) -> None:
        self.depth -= 1
        if not self.depth:
            self.seconds += time.thread_time()


_compile_clock = _CompileClock()
event.register("numba:compiler_lock", _compile_clock)


def compile_seconds() -> float:
    """The CPU time that this thread has spent compiling or loading machine code."""
    return _compile_clock.seconds


def is_compiling() -> bool:
    """Whether a function was compiled in the last few seconds, rather than loaded from the cache."""
    return _compilations.active > 0 or time.monotonic() < _compilations.ended + 2


class _Compilations(event.Listener):
    active = 0
    ended = -float("inf")

    def on_start(self, _: Any) -> None:
        self.active += 1

    def on_end(self, _: Any) -> None:
        self.active -= 1
        self.ended = time.monotonic()


_compilations = _Compilations()
event.register("numba:compile", _compilations)
