"""How the prediction moves along one input, as a curve and in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.errors import InputError
from weighin.measures.probe import Probe
from weighin.measures.rows import commonest, known
from weighin.model.encoding import Input
from weighin.model.model import Predictor
from weighin.model.sampling import even_sample

Shape = Literal[
    "raises", "lowers", "rises then falls", "falls then rises", "depends on another input", "varies", "flat"
]
KINDS = ("ale", "pdp", "lek")

_POINTS = 33
_LEK_POINTS = 25
_LEK_QUANTILES = (0, 0.25, 0.5, 0.75, 1)
_SWEPT_ROWS = 500
_SHAPE_ROWS = 48
# A curve's turn counts when it then comes back by this share of its whole height.
_TURN = 0.15
# Under this share of the rows' own movement surviving in their mean, the rows disagree on the direction.
_AGREEMENT = 0.5


@dataclass(frozen=True, eq=False)
class Curve:
    """`mean`, `low` and `high` are points x outputs, in the target's units or as probabilities.

    The band runs from the lowest to the highest of the model's networks. `grid` is in the input's units; for
    a category it holds positions in `levels`.
    """

    grid: Floats
    mean: Floats
    low: Floats
    high: Floats
    levels: tuple[str, ...] = ()


def curve(
    model: Predictor, values: Floats, position: int, kind: str = "ale", *, together: Sequence[int] = ()
) -> Curve:
    """The effect of one input.

    "ale" is accumulated local effects (Apley and Zhu 2020), centred on the mean prediction; "pdp" is partial
    dependence (Friedman 2001); "lek" is the median of Lek's profiles (Lek et al. 1996). A category's "ale"
    is its partial dependence, since its levels have no order to accumulate in. The inputs in `together`,
    such as the rest of its group, move along with it in "ale" as they do in the data.
    """
    if kind not in KINDS:
        raise InputError(f"Unknown kind of curve {kind!r}. Choose from {', '.join(KINDS)}.")
    one = model.encoding.inputs[position]
    if kind == "lek":
        grid, profiles = lek_profiles(lek_probe(model, values), values, position)
        mean, each = np.median(profiles.mean(axis=0), axis=1), np.median(profiles, axis=2)
    else:
        grid = quantile_grid(one, values[:, position], _POINTS)
        if kind == "pdp" or one.levels or len(grid) == 1:
            each = _swept(Probe(model, even_sample(values, _SWEPT_ROWS)), position, grid).mean(axis=2)
        else:
            each = _accumulated(model, values, position, grid, together)
        mean = each.mean(axis=0)
    band = np.concatenate([each, mean[None]])
    return Curve(grid, mean, band.min(axis=0), band.max(axis=0), one.levels)


def shape(
    model: Predictor, values: Floats, position: int, output: int = 0, *, together: Sequence[int] = ()
) -> Shape:
    """One output's curve in words, judged on the middle 95% of the input's values.

    "varies" is more than one turn, or a category; "flat" is no effect at all.
    """
    one, probe = model.encoding.inputs[position], Probe(model, even_sample(values, _SHAPE_ROWS))
    grid = quantile_grid(one, values[:, position], _POINTS)
    if position not in probe.read and not set(together) & set(probe.read):
        return "flat"
    if one.levels or len(grid) == 1:
        return "varies" if len(grid) > 1 else "flat"
    middle = slice(1, -1) if len(grid) == _POINTS else slice(None)
    moving, path = _path(model, values, position, grid, together)
    steps = np.diff(probe.changes(moving, path[middle, None])[..., output], axis=0)
    if np.abs(steps.mean(axis=1)).sum() < _AGREEMENT * np.abs(steps).mean(axis=1).sum():
        return "depends on another input"
    heights = _accumulated(model, values, position, grid, together).mean(axis=0)[:, output]
    # An input that acts only in its extremes is still not flat.
    return describe(heights[middle] if np.ptp(heights[middle]) > _TURN * np.ptp(heights) else heights)


def describe(heights: Floats) -> Shape:
    """A line's shape in words. Turns that are small beside its whole height are overlooked."""
    least = max(_TURN * np.ptp(heights), 1e-12 * np.abs(heights).max())
    legs, lowest, highest = "", heights[0], heights[0]
    for height in heights:
        lowest, highest = min(lowest, height), max(highest, height)
        if height - lowest > least and not legs.endswith("+"):
            legs, highest = legs + "+", height
        elif highest - height > least and not legs.endswith("-"):
            legs, lowest = legs + "-", height
    words: dict[str, Shape] = {
        "": "flat",
        "+": "raises",
        "-": "lowers",
        "+-": "rises then falls",
        "-+": "falls then rises",
    }
    return words.get(legs, "varies")


def quantile_grid(one: Input, cells: Floats, points: int) -> Floats:
    """Up to `points` of the input's own values, with equal numbers of rows between; or every level seen."""
    present = known(one, cells)
    distinct = np.unique(present)
    if one.levels or len(distinct) <= points:
        return distinct
    return np.unique(np.quantile(present, np.linspace(0, 1, points), method="nearest"))


def lek(model: Predictor, values: Floats) -> Floats:
    """Inputs x outputs: the height of the median Lek profile, in the target's units."""
    probe = lek_probe(model, values)
    scores = probe.zeros()
    for position in probe.read:
        profiles = lek_profiles(probe, values, position)[1].mean(axis=0)
        scores[position] = np.ptp(np.median(profiles, axis=1), axis=0)
    return scores


def lek_probe(model: Predictor, values: Floats, quantiles: Sequence[float] = _LEK_QUANTILES) -> Probe:
    """A probe with one row for each quantile, at which all numbers are held. A category is its commonest."""
    held = np.zeros((len(quantiles), values.shape[1]))
    for position in Probe(model, held[:1]).read:
        one, cells = model.encoding.inputs[position], values[:, position]
        held[:, position] = commonest(one, cells) if one.levels else np.quantile(known(one, cells), quantiles)
    return Probe(model, held)


def lek_profiles(
    held: Probe, values: Floats, position: int, points: int = _LEK_POINTS
) -> tuple[Floats, Floats]:
    """Equal steps over an input's range, and the predictions: networks x points x quantiles x outputs."""
    one = held.inputs[position]
    present = known(one, values[:, position])
    grid = np.unique(present if one.levels else np.linspace(present.min(), present.max(), points))
    return grid, _swept(held, position, grid)


def _swept(probe: Probe, position: int, grid: Floats) -> Floats:
    return probe.each[:, None] + probe.changes_each([position], grid[:, None, None])


def _accumulated(
    model: Predictor, values: Floats, position: int, grid: Floats, together: Sequence[int]
) -> Floats:
    """Networks x points x outputs. Each row crosses only the interval that it lies in."""
    values = values[~np.isnan(values[:, position])]
    probe, cells = Probe(model, values), np.clip(values[:, position], grid[0], grid[-1])
    moving, path = _path(model, values, position, grid, together)
    upper = np.searchsorted(grid, cells).clip(1)
    on_path = np.column_stack([np.interp(cells, grid, line) for line in path.T])
    offsets = values[:, moving] - on_path
    offsets[:, 0] = 0
    changes = probe.changes_each(moving, np.stack([path[upper - 1], path[upper]]) + offsets)
    inside = (upper == np.arange(len(grid))[:, None]).astype(float)
    rises = inside @ (changes[:, 1] - changes[:, 0]) / np.maximum(inside.sum(axis=1, keepdims=True), 1)
    heights = rises.cumsum(axis=1)
    centre = _row_weights(cells, grid, upper) @ heights
    centred: Floats = heights + (probe.each.mean(axis=1) - centre)[:, None]
    return centred


def _row_weights(cells: Floats, grid: Floats, upper: Ints) -> Floats:
    """Weights on the grid's points that give a curve's mean over the rows."""
    along = (cells - grid[upper - 1]) / (grid[upper] - grid[upper - 1])
    return (np.bincount(upper, along, len(grid)) + np.bincount(upper - 1, 1 - along, len(grid))) / len(cells)


def _path(
    model: Predictor, values: Floats, position: int, grid: Floats, together: Sequence[int]
) -> tuple[list[int], Floats]:
    """The inputs that move, this one first, and their usual values at each point of its grid."""
    inputs = model.encoding.inputs
    others = [other for other in together if other != position and not inputs[other].levels]
    lines = [_usual_along(values[:, position], values[:, other], grid) for other in others]
    return [position, *others], np.column_stack([grid, *lines])


def _usual_along(cells: Floats, other: Floats, grid: Floats) -> Floats:
    """A running mean of `other` against `cells`, whose window narrows to nothing at the ends."""
    both = ~np.isnan(cells + other)
    if not both.any():
        return np.zeros_like(grid)
    distinct, places, counts = np.unique(cells[both], return_inverse=True, return_counts=True)
    means = np.stack([distinct, np.bincount(places, other[both]) / counts])
    sums = np.pad(means.cumsum(axis=1), ((0, 0), (1, 0)))
    at = np.arange(len(distinct))
    reach = np.minimum(np.minimum(at, at[::-1]), len(distinct) // _POINTS)
    smooth = (sums[:, at + reach + 1] - sums[:, at - reach]) / (2 * reach + 1)
    return np.asarray(np.interp(grid, smooth[0], smooth[1]))
