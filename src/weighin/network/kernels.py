"""Compiled loops for training a network with one hidden layer.

Arrays are float32 with rows on the last axis, so every inner loop is a vector loop. The first layer is a
list of connections sorted by unit: unit `u` owns `starts[u]:starts[u + 1]`, and connection `c` reads the
column `sources[c]`. A bias is a connection to a column of ones.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from weighin.arrays import Floats, Ints

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL while running."""
    flags = {"reassoc", "contract", "arcp", "nsz"}
    options = {"nogil": True, "fastmath": flags, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:
        # Neither the install folder nor the user's cache can be written to.
        return cast(Function, numba.njit(**options)(function))


@kernel
def fast_tanh(value: np.float32) -> np.float32:
    """Lambert's continued fraction for tanh, cut after eleven terms; within 1e-5, and it vectorises."""
    f = np.float32
    x = min(max(value, f(-6.4)), f(6.4))
    s = x * x
    above = f(13749310575.0) + s * (
        f(1964187225.0) + s * (f(64324260.0) + s * (f(675675.0) + s * (f(2145.0) + s)))
    )
    below = f(13749310575.0) + s * (
        f(6547290750.0) + s * (f(413513100.0) + s * (f(7567560.0) + s * (f(45045.0) + s * f(66.0))))
    )
    return x * above / below


@kernel
def hidden_values(
    columns: Floats, starts: Ints, sources: Ints, weights: Floats, logistic: bool, hidden: Floats
) -> None:
    """Fill `hidden` (units x rows) with tanh or logistic of each unit's sum."""
    gain = np.float32(0.5 if logistic else 1.0)
    offset = np.float32(1.0) - gain
    for unit in range(len(starts) - 1):
        values = hidden[unit]
        for row in range(len(values)):
            values[row] = 0
        for connection in range(starts[unit], starts[unit + 1]):
            weight = np.float32(weights[connection]) * gain
            column = columns[sources[connection]]
            for row in range(len(values)):
                values[row] += weight * column[row]
        for row in range(len(values)):
            values[row] = gain * fast_tanh(values[row]) + offset


@kernel
def jacobian_rows(
    columns: Floats,
    starts: Ints,
    sources: Ints,
    hidden: Floats,
    output_weights: Floats,
    directions: Floats,
    logistic: bool,
    jacobian: Floats,
) -> None:
    """Fill `jacobian` (parameters x rows) with the derivative of each row's `directions . output sums`.

    `directions` is outputs x rows and `output_weights` is outputs x (units + 1). Parameters are the
    connections, then the output weights; the last row of `hidden` is ones, for the output biases.
    """
    gain = np.float32(0.5 if logistic else 1.0)
    offset = np.float32(1.0) - gain
    units, rows = len(starts) - 1, hidden.shape[1]
    for unit in range(units):
        # The unit's last row doubles as scratch space, and is the last to be finished.
        pull = jacobian[starts[unit + 1] - 1]
        values = hidden[unit]
        for row in range(rows):
            pull[row] = 0
        for output in range(len(directions)):
            weight, direction = output_weights[output, unit], directions[output]
            for row in range(rows):
                pull[row] += weight * direction[row]
        for row in range(rows):
            centred = values[row] - offset
            pull[row] *= gain * gain - centred * centred
        for connection in range(starts[unit], starts[unit + 1] - 1):
            column, line = columns[sources[connection]], jacobian[connection]
            for row in range(rows):
                line[row] = pull[row] * column[row]
        column = columns[sources[starts[unit + 1] - 1]]
        for row in range(rows):
            pull[row] *= column[row]
    for output in range(len(directions)):
        for unit in range(units + 1):
            line = jacobian[starts[units] + output * (units + 1) + unit]
            values, direction = hidden[unit], directions[output]
            for row in range(rows):
                line[row] = values[row] * direction[row]
