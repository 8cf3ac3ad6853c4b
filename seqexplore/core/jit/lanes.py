"""Vectors of sixteen single-precision numbers, the lanes, for use inside compiled functions.

Loops over a few dozen labels are too short for the compiler to speed up by itself. So the label axis
is padded to whole vectors, and the loops work on a vector at a time. `+`, `-` and `*` work lane by lane.

Each operation is written here in NumPy, which is what runs under NUMBA_DISABLE_JIT=1. Compiled code
gets its quick twin from `intrinsics.py`. As a vector may be an array, never give one two names and
then change it with `+=`.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit import LANES
from seqexplore.core.jit.decorator import INTRINSICS

_ALIGNMENT = 64  # bytes in a cache line


def padded(n_labels: int) -> int:
    return -(-n_labels // LANES) * LANES


def aligned_zeros(n_rows: int, width: int) -> Array:
    """A float32 matrix that starts on a cache line, so that no vector straddles two."""
    buffer = np.zeros(n_rows * width + LANES, np.float32)
    skip = -buffer.ctypes.data % _ALIGNMENT // 4
    return buffer[skip : skip + n_rows * width].reshape(n_rows, width)


def pad_labels(matrix: Array) -> Array:
    """A copy in the compiled functions' layout: float32, with the last axis padded with zeros."""
    result = aligned_zeros(len(matrix), padded(matrix.shape[1]))
    result[:, : matrix.shape[1]] = matrix
    return result


def _operation(plain: Any) -> Any:
    """Swap a function for its intrinsic. Without intrinsics, numba compiles it as it stands."""
    return getattr(INTRINSICS, plain.__name__) if INTRINSICS else register_jitable(plain)


@_operation
def load(matrix: Array, row: int, column: int) -> Array:
    return matrix[row, column : column + LANES].copy()


@_operation
def store(matrix: Array, row: int, column: int, vector: Array) -> None:
    matrix[row, column : column + LANES] = vector


@_operation
def splat(number: Any) -> Array:
    """One number in every lane."""
    return np.full(LANES, number, np.float32)


@_operation
def keep(vector: Array, count: int, filler: Array) -> Array:
    """The first `count` lanes of `vector`, then those of `filler`: this masks the padding."""
    return np.where(np.arange(LANES) < count, vector, filler)


@_operation
def prefetch(array: Array, index: int) -> None:
    """Hint that `array.flat[index]` will soon be read. An index out of range does no harm."""


# Lane by lane, then over the lanes of one vector.
maximum, exp = (INTRINSICS.maximum, INTRINSICS.exp) if INTRINSICS else (np.maximum, np.exp)
total, largest = (INTRINSICS.total, INTRINSICS.largest) if INTRINSICS else (np.sum, np.max)
