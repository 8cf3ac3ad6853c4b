"""Checks on what was read from a file. Each raises ValueError, which a `Bundle` reports as damage.

Compiled code and SciPy do not check their indices, so a wrong one would crash the process.
"""

import dataclasses
import types
from collections.abc import Mapping, Sequence
from functools import cache
from numbers import Integral, Real
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from seqexplore.core.disk.arrays import Array

_LARGEST_WHOLE = 2**64
_SCALARS: dict[Any, Any] = {
    str: str,
    bool: bool | np.bool_,
    int: Integral,
    float: Real,
    types.NoneType: types.NoneType,
}


def require(condition: Any, problem: str = "its parts do not fit together") -> None:
    if not condition:
        raise ValueError(problem)


def plain(array: Array) -> Array:
    """Finite numbers of a usual type, in this machine's byte order."""
    require(array.dtype.kind in "biuf" and array.dtype.itemsize <= 8, f"an array holds {array.dtype}")
    require(array.dtype.kind != "f" or np.isfinite(array).all(), "a number is not finite")
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def reals(array: Array, *shape: int | None) -> Array:
    """Floats of this shape, in which None is any size."""
    require(array.dtype in (np.float32, np.float64) and _has_shape(array, shape))
    return array


def flags(array: Array, *shape: int | None) -> Array:
    require(array.dtype == bool and _has_shape(array, shape))
    return array


def places(array: Array, *shape: int | None, below: Any = 2**31) -> Array:
    """Whole numbers of this shape, from 0. `below` is one bound, or one for each column."""
    require(array.dtype.kind in "iu" and array.dtype != np.uint64 and _has_shape(array, shape))
    require(((array >= 0) & (array < below)).all(), "an index is out of range")
    return array


def _has_shape(array: Array, shape: Sequence[int | None]) -> bool:
    return array.ndim == len(shape) and all(
        size in (None, own) for size, own in zip(shape, array.shape, strict=True)
    )


def check_held(value: Any, annotation: Any = Any) -> None:
    """Check a value and all that it holds, however deep.

    The fields of dataclasses and named tuples must be what their annotations say. An object with rules of
    its own states them in a method `check_stored`, which is called once its parts have passed.
    """
    _check(value, annotation, set())


def _check(value: Any, annotation: Any, seen: set[int]) -> None:
    if getattr(annotation, "_is_protocol", False):  # it stands for something outside the file
        return None
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if origin in (Union, types.UnionType):
        fitting = [each for each in arguments if _is_a(value, each)]
        require(fitting, f"a value is not {annotation}")
        return _check(value, fitting[0], seen)
    require(_is_a(value, annotation), "a value is of the wrong type")
    if type(value).__module__.startswith("seqexplore."):
        _check_object(value, seen)
    elif isinstance(value, Mapping):
        for each in value.values():
            _check(each, arguments[-1] if arguments else Any, seen)
    elif isinstance(value, list | tuple):
        is_uniform = len(arguments) == 1 or arguments[1:] == (...,)
        inner = arguments[0] if is_uniform else Any
        if inner not in (str, Any) or not set(map(type, value)) <= {str}:  # vocabularies are long
            for each in value:
                _check(each, inner, seen)
    elif isinstance(value, np.ndarray) and value.dtype.kind == "f":
        plain(value)  # again, as a large number may have overflowed in single precision
    return None


def _check_object(value: Any, seen: set[int]) -> None:
    if id(value) in seen:
        return
    seen.add(id(value))
    kind: Any = type(value)
    annotations = _annotations(kind)
    parts = value._asdict() if hasattr(value, "_asdict") else getattr(value, "__dict__", {})
    for name, part in list(parts.items()):
        _check(part, annotations.get(name, Any), seen)
    if hasattr(value, "check_stored"):
        value.check_stored()


@cache
def _annotations(kind: type) -> dict[str, Any]:
    is_record = dataclasses.is_dataclass(kind) or issubclass(kind, tuple)
    if not is_record or hasattr(kind, "check_parameters"):  # a learner's fields have their own checks
        return {}
    try:
        return get_type_hints(kind)
    except NameError:  # it names a type that is imported for mypy alone
        return {}


def _is_a(value: Any, annotation: Any) -> bool:
    """As far as JSON tells types apart. An annotation that is not known here admits anything."""
    origin = get_origin(annotation) or annotation
    if origin is Literal:
        return value in get_args(annotation)
    if origin in (list, tuple, Sequence):
        return isinstance(value, list | tuple)
    if origin in (dict, Mapping):
        return isinstance(value, Mapping)
    if origin in (int, float) and isinstance(value, int):
        return abs(value) < _LARGEST_WHOLE
    return origin not in _SCALARS or isinstance(value, _SCALARS[origin])
