"""Let the stand-ins for an input keep its own slow changes, when rows follow time.

A slow input can serve a network as a clock, by which it learns how the target's level, or its answer to the
other inputs, changes along the record. The second leaves quick errors when the input is redrawn, so taking
the drift out of the errors is not enough. Stand-ins that tell the same time leave a clock nothing to show.
"""

from dataclasses import replace

import numpy as np
from scipy.fft import dct, idct

from weighin.arrays import Floats, Ints
from weighin.inference.dependence import Dependence
from weighin.inference.folds import BLOCKS

# Fewer rows than this in a row are not a slow change, nor a set point.
_SHORTEST_RUN = 5


def with_drift(dependence: Dependence, rows: Ints, wanted: Floats, parents: Floats | None) -> Dependence:
    """Add the drift, if there is one, of what `dependence` leaves of the input: `wanted`, on `rows`.

    A number comes with its `parents`' columns (all rows x columns), and a category with None.
    """
    if not _drifts(wanted - dependence.fitted[rows]):
        return dependence
    if parents is not None and dependence.parents:
        design = np.hstack([dependence.fitted, parents])
        slopes = _quick_slopes(design[rows], wanted - dependence.fitted[rows])
        dependence = replace(dependence, fitted=dependence.fitted + design @ slopes)
    # A smooth curve through a few set points would ask the networks about values that never occurred.
    held = len(rows) // (1 + int(np.count_nonzero(np.diff(wanted[:, 0]))))
    if parents is not None and held >= _SHORTEST_RUN:
        return replace(dependence, reach=min(held, len(rows) // _slow_waves(len(rows))))
    drift = np.zeros(dependence.fitted.shape)
    drift[rows] = _slow_part(wanted - dependence.fitted[rows])
    return replace(dependence, drift=drift)


def _slow_waves(rows: int) -> int:
    """How many cosines, counting the constant, keep their sign for a block or more."""
    return min(BLOCKS, rows // _SHORTEST_RUN)


def _drifts(series: Floats) -> bool:
    slow, powers = _slow_waves(len(series)), dct(series, axis=0, norm="ortho") ** 2
    return bool(slow > 1 and powers[1:slow].mean() > 2 * powers[slow:].mean())


def _slow_part(series: Floats) -> Floats:
    """A sharp cut in frequency: however the rest is filtered later, it stays uncorrelated with this."""
    waves = dct(series, axis=0, norm="ortho")
    waves[_slow_waves(len(series)) :] = 0
    return np.asarray(idct(waves, axis=0, norm="ortho"))


def _quick_slopes(design: Floats, left: Floats) -> Floats:
    """Slopes from the quick changes alone. They undo what a parent owes to a drift that it merely shares."""
    quick = np.hstack([design, left])
    quick -= _slow_part(quick)
    memory = quick[1:, -1] @ quick[:-1, -1] / (quick[:, -1] @ quick[:, -1] + 1e-30)
    fresh = quick[1:] - memory * quick[:-1]
    return np.asarray(np.linalg.lstsq(fresh[:, :-1], fresh[:, -1:], rcond=1e-4)[0])
