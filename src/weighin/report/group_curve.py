"""The effect curve of a group, whose members only ever move together."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from weighin.arrays import Floats
from weighin.measures.curves import Curve
from weighin.measures.probe import Probe
from weighin.model.model import Predictor
from weighin.model.sampling import even_sample

_POINTS = 10
_SETTINGS = 48
_OTHER_ROWS = 24


def group_curve(model: Predictor, values: Floats, members: Sequence[int], leader: int) -> Curve:
    """Accumulated local effects over bins of one member, centred on the mean prediction.

    Each step moves the whole group from real settings in one bin to real settings in the next, so members
    may be categories, or tied to one another in any way.
    """
    one = model.encoding.inputs[leader]
    values = values[~np.isnan(values[:, leader])]
    cells = values[:, leader] if one.levels else np.clip(values[:, leader], one.scale.low, one.scale.high)
    edges = np.unique(cells)
    if len(edges) > _POINTS and not one.levels:
        edges = np.unique(np.quantile(cells, np.arange(_POINTS) / _POINTS, method="nearest"))
    places = np.searchsorted(edges, cells, "right") - 1
    counts = np.bincount(places)
    bins = [even_sample(values[places == at], _SETTINGS) for at in range(len(edges))]
    level = Probe(model, values).each.mean(axis=1)
    each = np.cumsum([0 * level, *(_step(model, members, *pair) for pair in pairwise(bins))], axis=0)
    each += level - np.average(each, axis=0, weights=counts)
    grid = edges if one.levels else np.bincount(places, cells) / counts
    return Curve(grid, each.mean(axis=1), each.min(axis=1), each.max(axis=1), one.levels)


def _step(model: Predictor, members: Sequence[int], lower: Floats, upper: Floats) -> Floats:
    """Networks x outputs."""
    both = np.concatenate([lower, upper])
    changes = Probe(model, even_sample(both, _OTHER_ROWS)).changes_each(members, both[:, None, members])
    step: Floats = changes[:, len(lower) :].mean(axis=(1, 2)) - changes[:, : len(lower)].mean(axis=(1, 2))
    return step
