"""Named arrays to compressed bytes and back, with no pickle."""

import json
import zlib
from collections.abc import Mapping

import numpy as np

from seqexplore.core.disk.arrays import Array, State


def to_bytes(arrays: Mapping[str, Array]) -> bytes:
    """A line of JSON with each array's name, type and shape, then their contents, deflated."""
    header = [[name, array.dtype.str, array.shape] for name, array in arrays.items()]
    contents = [array.tobytes() for array in arrays.values()]
    return zlib.compress(b"".join([json.dumps(header).encode(), b"\n", *contents]), 3)


def from_bytes(packed: bytes) -> State:
    """Raises `ValueError` where the bytes are damaged."""
    try:
        header, _, contents = zlib.decompress(packed).partition(b"\n")
        arrays, start = {}, 0
        for name, dtype, shape in json.loads(header):
            array = np.frombuffer(contents, dtype, int(np.prod(shape)), start)
            arrays[name] = array.reshape(shape).copy()
            start += array.nbytes
    except (zlib.error, TypeError) as error:
        raise ValueError(str(error)) from error
    return arrays
