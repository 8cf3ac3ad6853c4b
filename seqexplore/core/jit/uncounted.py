"""Turns off numba's reference counting in a compiled function that allocates nothing.

A compiled function that hands tuples of arrays to another counts references to every array at every call.
The counts are atomic, so they are slow, and slower still when two threads share the arrays.
"""

from typing import Any, TypeVar

F = TypeVar("F")


def uncounted(compiled: F) -> F:
    """Put this above the `@compiled` that Python calls; what that calls then counts nothing either."""
    options: dict[str, Any] = getattr(compiled, "targetoptions", {})  # absent under NUMBA_DISABLE_JIT
    options["_nrt"] = False
    return compiled
