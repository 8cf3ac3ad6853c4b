"""Plain arrays as the one currency of state: hashed, nested and saved without pickle."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

Array = np.ndarray[Any, np.dtype[Any]]
State = dict[str, Array]


def offsets_of(lengths: Iterable[int] | Array) -> Array:
    """Sequence i holds the items `offsets[i]:offsets[i + 1]`."""
    sizes = lengths if isinstance(lengths, np.ndarray) else np.fromiter(lengths, np.int64)
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64)


def item_indices(offsets: Array, sequences: Array) -> tuple[Array, Array]:
    """The items of the given sequences, in order, and the offsets of that selection."""
    lengths = offsets[sequences + 1] - offsets[sequences]
    chosen = offsets_of(lengths)
    return np.arange(chosen[-1]) + np.repeat(offsets[sequences] - chosen[:-1], lengths), chosen


def unflatten(items: list[Any], offsets: Array) -> list[list[Any]]:
    return [items[start:end] for start, end in pairwise(offsets.tolist())]


def digest(*parts: Any) -> str:
    """A stable hash of arrays and JSON values."""
    hasher = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            hasher.update(f"{part.dtype.str}{part.shape}".encode())
            hasher.update(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)
        else:
            hasher.update(json.dumps(part, sort_keys=True, default=repr).encode() + b"\n")
    return hasher.hexdigest()[:32]


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} cannot be saved")


def pack_json(value: Any) -> Array:
    """Text and small structures as bytes, since numpy's own strings drop trailing NULs."""
    return np.frombuffer(json.dumps(value, default=_plain).encode(), np.uint8).copy()


def unpack_json(packed: Array) -> Any:
    return json.loads(packed.tobytes())


def nest(prefix: str, state: Mapping[str, Array]) -> State:
    return {f"{prefix}/{name}": array for name, array in state.items()}


def unnest(prefix: str, state: Mapping[str, Array]) -> State:
    start = f"{prefix}/"
    return {name.removeprefix(start): array for name, array in state.items() if name.startswith(start)}
