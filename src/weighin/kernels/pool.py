"""Random candidates for hidden units."""

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.kernels.compiler import kernel
from weighin.kernels.series import activate
from weighin.kernels.vectors import add_scaled, fill

# The range of a candidate's weight norm. One that looks at a single column may be as sharp as a threshold.
_SOFTEST, _SHARPEST, _SHARPEST_ALONE = 0.4, 6.0, 16.0


@kernel
def shape_candidates(
    columns: Floats, sources: Ints, draws: Floats, crossings: Ints, weights: Floats, values: Floats
) -> None:
    """Turn normal `weights` into those of candidates, and fill in their `values`.

    Each looks at its first one to three `sources`, and its bias, the fourth, makes it cross zero at its row
    in `crossings`. Two lines of uniform `draws` set how many it looks at, and how sharp it is.
    """
    for at in range(len(values)):
        own, read = weights[at], sources[at]
        used = 1 + (draws[0, at] > 0.45) + (draws[0, at] > 0.8)
        norm = _SOFTEST * np.exp(
            draws[1, at] * np.log((_SHARPEST if used > 1 else _SHARPEST_ALONE) / _SOFTEST)
        )
        squares = 0.0
        for slot in range(used):
            squares += own[slot] * own[slot]
        own[3] = 0
        for slot in range(3):
            own[slot] *= norm / np.sqrt(squares) if slot < used else 0.0
            own[3] -= own[slot] * columns[read[slot], crossings[at]]
        fill(values[at], own[3])
        for slot in range(used):
            add_scaled(values[at], own[slot], columns[read[slot]])
        activate(values[at], 1.0)
