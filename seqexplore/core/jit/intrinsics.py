"""The operations of `lanes.py` as LLVM instructions, under the same names.

A vector becomes one value, which LLVM splits into whatever registers the machine has. Nothing here
checks an index.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import create_struct_proxy
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from seqexplore.core.jit import LANES

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_READ, _KEEP_CLOSE, _DATA = (ir.IntType(32)(flag) for flag in (0, 3, 1))  # the options of llvm.prefetch


class _Vector(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_VECTOR = _Vector()


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    type_callable(symbol)(lambda _: lambda left, right: _VECTOR if left == right == _VECTOR else None)
    lower_builtin(symbol, _Vector, _Vector)(
        lambda _context, builder, _signature, values: getattr(builder, instruction)(
            *values, flags=["contract"]
        )
    )


for _name in ("add", "sub", "mul"):
    _define(getattr(operator, _name), f"f{_name}")
    _define(getattr(operator, f"i{_name}"), f"f{_name}")


def _is_matrix(kind: Any) -> bool:
    return isinstance(kind, types.Array) and (kind.dtype, kind.ndim, kind.layout) == (types.float32, 2, "C")


def _address(context: Any, builder: Any, kind: Any, values: Any) -> Any:
    matrix, row, column = create_struct_proxy(kind)(context, builder, values[0]), values[1], values[2]
    width = builder.extract_value(matrix.shape, 1)
    first = builder.gep(matrix.data, [builder.add(builder.mul(row, width), column)])
    return builder.bitcast(first, _FLOATS.as_pointer())


def _shuffled(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(_INTEGERS, lanes))


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _folded(builder: Any, vector: Any, combine: Callable[[Any, Any], Any]) -> Any:
    for step in (8, 4, 2, 1):
        vector = combine(vector, _shuffled(builder, vector, [lane ^ step for lane in range(LANES)]))
    return builder.extract_element(vector, ir.IntType(32)(0))


@intrinsic
def load(_typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    def build(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, matrix, values), align=4, typ=_FLOATS)

    return (_VECTOR(matrix, types.intp, types.intp), build) if _is_matrix(matrix) else None


@intrinsic
def store(_typing: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        builder.store(values[3], _address(context, builder, matrix, values), align=4)

    return (types.void(matrix, types.intp, types.intp, _VECTOR), build) if _is_matrix(matrix) else None


@intrinsic
def splat(_typing: Any, number: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        first = builder.insert_element(ir.Constant(_FLOATS, None), values[0], ir.IntType(32)(0))
        return _shuffled(builder, first, [0] * LANES)

    return _VECTOR(types.float32), build


@intrinsic
def maximum(_typing: Any, left: Any, right: Any) -> Any:
    return _VECTOR(_VECTOR, _VECTOR), lambda _context, builder, _signature, values: _larger(builder, *values)


@intrinsic
def total(_typing: Any, vector: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _folded(builder, values[0], builder.fadd)

    return types.float32(_VECTOR), build


@intrinsic
def largest(_typing: Any, vector: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _folded(builder, values[0], lambda left, right: _larger(builder, left, right))

    return types.float32(_VECTOR), build


@intrinsic
def keep(_typing: Any, vector: Any, count: Any, filler: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        first = builder.insert_element(ir.Constant(_INTEGERS, None), values[1], ir.IntType(32)(0))
        lanes = ir.Constant(_INTEGERS, list(range(LANES)))
        kept = builder.icmp_signed("<", lanes, _shuffled(builder, first, [0] * LANES))
        return builder.select(kept, values[0], values[2])

    return _VECTOR(_VECTOR, types.int32, _VECTOR), build


@intrinsic
def exp(_typing: Any, vector: Any) -> Any:
    """eˣ for x from −87 to 88, as 2ⁿ eʳ with a Taylor series for the remainder |r| ≤ ½ ln 2."""

    def build(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        def times_plus(left: Any, right: Any, addend: Any) -> Any:
            return builder.fadd(builder.fmul(left, right, flags=["contract"]), addend, flags=["contract"])

        def each(number: float) -> Any:
            return ir.Constant(_FLOATS, [float(np.float32(number))] * LANES)

        # Truncating a positive number rounds it down; 127 is the exponent's bias.
        biased = builder.fptosi(times_plus(values[0], each(1 / np.log(2)), each(127.5)), _INTEGERS)
        whole = builder.fsub(builder.sitofp(biased, _FLOATS), each(127))
        remainder = times_plus(whole, each(-np.log(2)), values[0])
        series = each(1)
        for power in range(7, 0, -1):
            series = times_plus(series, builder.fmul(remainder, each(1 / power)), each(1))
        scale = builder.shl(biased, ir.Constant(_INTEGERS, [23] * LANES))
        return builder.fmul(series, builder.bitcast(scale, _FLOATS))

    return _VECTOR(_VECTOR), build


@intrinsic
def prefetch(_typing: Any, array: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        data = create_struct_proxy(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[_READ.type] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [address, _READ, _KEEP_CLOSE, _DATA])

    return types.void(array, types.intp), build
