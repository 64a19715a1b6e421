"""Summaries of an input's values that several measures share."""

import numpy as np

from weighin.arrays import Floats
from weighin.model.encoding import Input


def known(one: Input, cells: Floats) -> Floats:
    """The cells that are not missing, limited to the range that the model responds to."""
    present = cells[~np.isnan(cells)]
    if not len(present):
        return np.array([one.fill])
    return present if one.levels else np.clip(present, one.scale.low, one.scale.high)


def spread(one: Input, cells: Floats) -> float:
    """The standard deviation, with divisor n - 1."""
    present = known(one, cells)
    return float(present.std(ddof=1)) if len(present) > 1 else 0.0


def level_shares(one: Input, cells: Floats) -> Floats:
    """How often each of a category's levels occurs."""
    present = known(one, cells).astype(int)
    return np.bincount(present, minlength=one.width) / len(present)


def commonest(one: Input, cells: Floats) -> float:
    return float(level_shares(one, cells).argmax())


def mean_present(numbers: Floats, cells: Floats) -> Floats:
    """The mean of `numbers` (rows x outputs) over the rows where the input is not missing."""
    present = ~np.isnan(cells)
    mean: Floats = present @ numbers / max(present.sum(), 1)
    return mean
