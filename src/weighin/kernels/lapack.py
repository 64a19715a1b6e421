"""SciPy's LAPACK routines, for kernels. Each takes a tuple of its Fortran arguments.

Fortran sees an array transposed, so its `LOWER` triangle is the upper one here. A call gives back its last
argument, which is LAPACK's code of failure.
"""

from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic

LOWER, NO = map(ord, "LN")


def _routine(name: str) -> Any:
    # Compiled code knows the routine by a name, since an address could not be cached.
    symbol = f"weighin_{name}"
    binding.add_symbol(symbol, get_cython_function_address("scipy.linalg.cython_lapack", name))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(signature.args[0], cgutils.unpack_tuple(builder, values[0]), strict=True)
        pointers = [_pointer(context, builder, kind, value) for kind, value in pairs]
        prototype = ir.FunctionType(ir.VoidType(), [pointer.type for pointer in pointers])
        builder.call(cgutils.get_or_insert_function(builder.module, prototype, symbol), pointers)
        return builder.load(pointers[-1])

    return intrinsic(lambda _, arguments: (types.int32(arguments), generate))


def _pointer(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        return context.make_array(kind)(context, builder, value).data
    if isinstance(kind, types.Integer):
        value = context.cast(builder, value, kind, types.int32)
    return cgutils.alloca_once_value(builder, value)


dpotrf, dpotrs, dtrtri = (_routine(name) for name in ("dpotrf", "dpotrs", "dtrtri"))
