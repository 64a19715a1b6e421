"""The four loops that kernels are mostly made of. Only kernels can call them.

They are written straight into the caller, since compiling each as a function first would add a tenth to the
first run's compiling. Sums and products have the precision of the first series.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@contextmanager
def _each_row(context: Any, builder: Any, *series: tuple[Any, Any]) -> Iterator[list[Any]]:
    """Loop over the first of some series, each a type and a value, with a pointer into each."""
    arrays = [(kind, context.make_array(kind)(context, builder, value)) for kind, value in series]
    with cgutils.for_range(builder, builder.extract_value(arrays[0][1].shape, 0)) as loop:
        yield [cgutils.get_item_pointer(context, builder, *array, [loop.index]) for array in arrays]


def _fill(_: Any, series: Any, value: Any) -> Any:
    """series[:] = value"""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        number = context.cast(builder, values[1], value, series.dtype)
        with _each_row(context, builder, (series, values[0])) as (cell,):
            builder.store(number, cell)

    return types.void(series, value), generate


def _scale(_: Any, series: Any, weight: Any) -> Any:
    """series *= weight"""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        factor = context.cast(builder, values[1], weight, series.dtype)
        with _each_row(context, builder, (series, values[0])) as (cell,):
            builder.store(builder.fmul(builder.load(cell), factor), cell)

    return types.void(series, weight), generate


def _add_scaled(_: Any, total: Any, weight: Any, series: Any) -> Any:
    """total += weight * series[: len(total)]"""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        factor = context.cast(builder, values[1], weight, total.dtype)
        with _each_row(context, builder, (total, values[0]), (series, values[2])) as (cell, other):
            term = context.cast(builder, builder.load(other), series.dtype, total.dtype)
            builder.store(builder.fadd(builder.load(cell), builder.fmul(factor, term)), cell)

    return types.void(total, weight, series), generate


def _dot(_: Any, first: Any, second: Any) -> Any:
    """float(first @ second[: len(first)])"""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        total = cgutils.alloca_once_value(builder, context.get_constant(first.dtype, 0))
        with _each_row(context, builder, (first, values[0]), (second, values[1])) as (cell, other):
            term = context.cast(builder, builder.load(other), second.dtype, first.dtype)
            builder.store(builder.fadd(builder.load(total), builder.fmul(builder.load(cell), term)), total)
        return context.cast(builder, builder.load(total), first.dtype, types.float64)

    return types.float64(first, second), generate


fill, scale, add_scaled, dot = map(intrinsic, (_fill, _scale, _add_scaled, _dot))
