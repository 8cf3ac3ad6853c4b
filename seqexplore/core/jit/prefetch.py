"""Asks the processor for memory ahead of time, for loops that visit their data in random order."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_READ, _KEEP_CLOSE, _DATA = (ir.IntType(32)(flag) for flag in (0, 3, 1))


@intrinsic
def prefetch(_typing: Any, array: Any, index: Any) -> Any:
    """Start loading the cache line of `array.flat[index]`. An index out of range does no harm."""

    def build(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[_READ.type] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _READ, _KEEP_CLOSE, _DATA])
        return context.get_dummy_value()

    return types.void(array, types.intp), build
