"""Turns off numba's reference counting in a kernel that allocates nothing.

A kernel that hands tuples of arrays to another counts references to every array at every call.
The counts are atomic, so they are slow, and slower still when two threads share the arrays.
"""

from typing import Any, TypeVar

F = TypeVar("F")


def uncounted(compiled: F) -> F:
    """Put this above the `@kernel` that Python calls; the kernels under it then count nothing either."""
    options: dict[str, Any] = getattr(compiled, "targetoptions", {})  # absent under NUMBA_DISABLE_JIT
    options["_nrt"] = False
    return compiled
