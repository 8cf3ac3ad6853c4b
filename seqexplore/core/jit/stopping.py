"""A checkpoint for compiled loops over one sequence, which can take minutes if there are many labels.

An exception would leak the loop's arrays. So the loop gives up instead, leaves every index in range, and
the next `checkpoint()` raises.
"""

import ctypes

import llvmlite.binding
import numba

from seqexplore.core.cancellation import is_cancelled
from seqexplore.core.jit.decorator import compiled

_WORK_BETWEEN_QUESTIONS = 2**28  # multiply-adds: under half a second, and far more than a question costs

# Machine code can be cached if it finds the function by name, rather than by its address.
_NAME = "seqexplore_is_cancelled"
_callback = ctypes.CFUNCTYPE(ctypes.c_int32)(is_cancelled)
llvmlite.binding.add_symbol(_NAME, ctypes.cast(_callback, ctypes.c_void_p).value)
_ask = is_cancelled if numba.config.DISABLE_JIT else numba.types.ExternalFunction(_NAME, numba.int32())


@compiled(inline=True)
def is_stopped(step: int, work: int) -> bool:
    """Whether a loop whose steps each take `work` multiply-adds should give up at this one."""
    return ((step + 1) * work) & (_WORK_BETWEEN_QUESTIONS - 1) < work and _ask() != 0
