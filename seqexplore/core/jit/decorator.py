"""The one decorator for functions that numba compiles.

numba's own `cache=True` goes stale when a compiled function in another file changes, and raises on import
where nothing is writable. Here a cache entry is stamped with the text of every compiled module
that its module imports, and compiled functions go uncached when there is nowhere to keep them.
"""

import contextlib
import hashlib
import re
import threading
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, overload

import numba
from numba.core import caching, event

from seqexplore.core.folders import PACKAGE

F = TypeVar("F", bound=Callable[..., Any])

# Enough for loops to vectorise, while infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}
_IMPORT = re.compile(r"^from seqexplore\.([\w.]+) import (\w+)?", re.MULTILINE)


@cache
def _source(path: Path) -> str:
    return path.read_text(encoding="utf-8") if path.is_file() else ""


@cache
def _stamp(path: Path) -> str:
    """A hash of a module and, recursively, of the compiled modules that it imports."""
    found, waiting = {path}, [path]
    while waiting:
        for module, name in _IMPORT.findall(_source(waiting.pop())):
            stem = PACKAGE.joinpath(*module.split("."))
            for other in {stem.with_suffix(".py"), stem / f"{name}.py"} - found:
                if re.search(r"^@(compiled|intrinsic)", _source(other), re.MULTILINE):
                    found.add(other)
                    waiting.append(other)
    text = "".join(_source(each) for each in [Path(__file__), *sorted(found)])
    return hashlib.sha256(text.encode()).hexdigest()


class _StampedCache(caching.FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _stamp(Path(function.__code__.co_filename).resolve())

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk only costs another compilation
            super().save_overload(signature, compiled)


@overload
def compiled(function: F, /) -> F: ...
@overload
def compiled(*, inline: bool = False, exact: bool = False) -> Callable[[F], F]: ...
def compiled(function: Any = None, /, *, inline: bool = False, exact: bool = False) -> Any:
    """Compile a function, release the GIL while it runs, and cache the machine code.

    `exact` forbids reordering arithmetic, for code whose ties must fall the same way everywhere.
    A function that sums floats in a plain loop and is called by another needs it too: it is optimised
    once alone and again inside its caller, and which copy runs depends on whether the cache was warm.
    """

    def decorate(plain: Callable[..., Any]) -> Any:
        dispatcher = numba.njit(
            plain,
            nogil=True,
            error_model="numpy",
            fastmath=False if exact else _FAST_MATH,
            inline="always" if inline else "never",
        )
        if hasattr(dispatcher, "_cache"):  # absent under NUMBA_DISABLE_JIT
            with contextlib.suppress(RuntimeError, OSError):
                dispatcher._cache = _StampedCache(plain)
        return dispatcher

    return decorate if function is None else decorate(function)


class _CompileClock(event.Listener, threading.local):
    """Each thread's CPU time in the compiler, whose lock is taken again and again inside itself."""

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
