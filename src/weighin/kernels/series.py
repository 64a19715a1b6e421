"""Loops along series, which have rows on the last axis so that each is a vector loop."""

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.kernels.compiler import kernel, part
from weighin.kernels.elementary import fast_tanh


@part
def activate(sums: Floats, gain: float) -> None:
    factor, offset = np.float32(gain), np.float32(1 - gain)
    for row in range(len(sums)):
        sums[row] = factor * fast_tanh(factor * sums[row]) + offset


@kernel
def whiten(series: Floats, places: Ints, memory: float, together: bool, transposed: bool) -> None:
    """Leave what is new in each row: after Prais and Winsten (1954) in time, or random effects in groups."""
    carried, start = np.float32(memory), 0
    for stop in range(1, len(places) + 1):
        if stop < len(places) and abs(places[stop] - places[stop - 1]) <= 1:
            continue
        share = (1 - 1 / np.sqrt(1 + (stop - start) * memory / (1 - memory))) / (stop - start)
        for line in range(len(series)):
            run = series[line][start:stop]
            head, before = run[0], np.float32(0)
            if together:
                for row in range(len(run)):
                    before += run[row]
                for row in range(len(run)):
                    run[row] -= np.float32(share) * before
                continue
            if transposed:
                for row in range(len(run) - 1):
                    run[row] -= carried * run[row + 1]
            else:
                for row in range(len(run)):
                    before, run[row] = run[row], run[row] - carried * before
            run[0] += (np.sqrt(1 - memory * memory) - 1) * head
        start = stop
