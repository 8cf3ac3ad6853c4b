"""The one decorator for functions that numba compiles.

Three parts of numba that are used here are not public: its cache class, the option `_nrt`, and what the
intrinsics are built from. Each only saves time, so the package goes on without any that is missing.
"""

import contextlib
import pkgutil
import time
from collections.abc import Callable
from typing import Any, TypeVar, overload

import numba
from numba.core import event

from seqexplore.core.jit.caching import stamped_cache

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
                dispatcher._cache = stamped_cache(plain)
        return dispatcher

    return decorate if function is None else decorate(function)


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
