"""Forward selection by orthogonal least squares (Chen, Cowan and Grant 1991)."""

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.kernels.compiler import kernel
from weighin.kernels.vectors import add_scaled, dot, scale

# Picks that may fail to pay in a row, since some candidates are only useful as a pair.
_LOOK_AHEAD = 3


@kernel
def select(
    candidates: Floats, basis: Floats, residuals: Floats, freedom: int, spare: int, work: Floats, picked: Ints
) -> int:
    """Fill in the `picked` candidates, and give the number that are worth adding, plus `spare`.

    `basis` holds the series that are present, then a line of zeros for each pick. It and the `residuals`,
    which have `freedom` free lines, are overwritten. `work` has a line for each candidate and one more:
    its overlap with each residual, the squared length that is left of it, and the least that counts.
    """
    outputs, rows = residuals.shape
    present, along = len(basis) - len(picked), work[-1]
    price = 1.35 * np.log(len(candidates)) + 2 * freedom
    error, balance, best_balance, worthwhile = 0.0, 0.0, 0.0, 0
    for size in range(len(basis)):
        direction, count = basis[size], size + 1 - present
        whole = dot(direction, direction)
        for earlier in range(2 * size):
            add_scaled(direction, -dot(direction, basis[earlier % size]), basis[earlier % size])
        length = dot(direction, direction)
        scale(direction, 1 / np.sqrt(length) if length > 1e-10 * whole else 0.0)
        before, error = error, 1e-20
        for output in range(outputs):
            along[output] = dot(residuals[output], direction)
            add_scaled(residuals[output], -along[output], direction)
            error += dot(residuals[output], residuals[output])
        if count < 0:
            continue
        if count:
            fall = before / error
            balance += freedom * (rows - size - 1) * np.log(fall if fall < 1e7 else 1e7) - price
        if balance > best_balance:
            best_balance, worthwhile = balance, count
        beyond = count - worthwhile
        if count == len(picked) or (beyond >= spare and beyond >= _LOOK_AHEAD) or error < 1e-12:
            break
        best, highest = -1, 0.0
        for at in range(len(candidates)):
            candidate, own, gain = candidates[at], work[at], 0.0
            if not count:
                own[-2] = dot(candidate, candidate)
                # In float32, a candidate this close to the span of the others is only rounding error.
                own[-1] = 1e-4 * own[-2] + 1e-6
            for earlier in range(size if count else 0, size + 1):
                shared = dot(candidate, basis[earlier])
                own[-2] -= shared * shared
            for output in range(outputs):
                own[output] = (
                    own[output] - along[output] * shared if count else dot(candidate, residuals[output])
                )
                gain += own[output] * own[output]
            if own[-2] > own[-1] and gain > highest * own[-2]:
                best, highest = at, gain / own[-2]
        if best < 0:
            break
        picked[count] = best
        add_scaled(basis[size + 1], 1.0, candidates[best])
    return count if count < worthwhile + spare else worthwhile + spare
