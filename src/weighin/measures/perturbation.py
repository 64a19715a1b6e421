"""Measures that nudge one input and watch the prediction. Rows where it is missing are left out."""

from collections.abc import Callable

import numpy as np

from weighin.arrays import Floats
from weighin.measures.probe import Probe
from weighin.measures.rows import level_shares, mean_present, spread
from weighin.model.encoding import Input


def miv(probe: Probe, step: float = 0.1) -> Floats:
    """Mean impact value (Dombi et al. 1995): the mean of f(1.1 x) - f(0.9 x), on raw values."""
    return _mean_rise(probe, lambda one, cells: step * cells)


def miv_sd(probe: Probe, step: float = 0.1) -> Floats:
    """The mean of f(x + 0.1 sd) - f(x - 0.1 sd), which does not depend on the input's origin."""
    return _mean_rise(probe, lambda one, cells: step * spread(one, cells))


def perturbation(probe: Probe, step: float = 0.2) -> Floats:
    """The mean of |f(x + 0.2 sd) - f(x)|; for a category, 0.2 of the prediction's spread over its levels."""
    scores = probe.zeros()
    for position in probe.read:
        one, cells = probe.inputs[position], probe.values[:, position]
        if one.levels:
            sizes = step * level_spread(probe, position)
        else:
            sizes = np.abs(probe.moved(position, cells[None] + step * spread(one, cells))[0])
        scores[position] = mean_present(sizes, cells)
    return scores


def level_spread(probe: Probe, position: int) -> Floats:
    """Rows x outputs: the standard deviation of a row's prediction over the levels of a category."""
    shares = level_shares(probe.inputs[position], probe.values[:, position])
    seen = np.flatnonzero(shares)
    changes = np.concatenate([probe.moved(position, np.full((1, 1), float(level))) for level in seen])
    changes -= np.tensordot(shares[seen], changes, axes=1)
    return np.sqrt(np.tensordot(shares[seen], changes**2, axes=1))


def _mean_rise(probe: Probe, half_step: Callable[[Input, Floats], Floats | float]) -> Floats:
    scores = probe.zeros()
    for position in probe.read:
        one, cells = probe.inputs[position], probe.values[:, position]
        if not one.levels:
            step = half_step(one, cells)
            up, down = probe.moved(position, np.stack([cells + step, cells - step]))
            scores[position] = mean_present(up - down, cells)
    return scores
