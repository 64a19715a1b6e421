"""How far, and which way, a model's prediction moves with an input."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.inference.replacement import Replacer, donors
from weighin.model.model import Model, Predictor
from weighin.model.sampling import even_sample

_PAIRS = 10_000
_DIRECTION_ROWS = 600


@dataclass(frozen=True, eq=False)
class Effect:
    """Root total-effect variances (Jansen 1999) for each output and, last, for all outputs together.

    `from_rows` is the variance of that figure from the sampling of rows, and `from_fits` its jackknife
    variance over the networks, each of which left out one fold.
    """

    size: Floats
    from_rows: Floats
    from_fits: Floats


def total_effect(
    model: Predictor, replacer: Replacer, inputs: Sequence[int], rng: np.random.Generator, rough: bool = False
) -> Effect:
    """The typical change in the prediction when `inputs` are together taken from another row."""
    present = replacer.present(inputs)
    values = replacer.values if present.all() else replacer.values[present]
    if rough:
        values = even_sample(values, 2000)
    rows = len(values)
    lenders = donors(
        np.ones(rows, bool), int(np.clip((_PAIRS // 10 if rough else _PAIRS) // rows, 2, rows - 1)), rng
    )
    replacements = values[:, inputs].take(np.vstack([np.arange(rows), lenders]), axis=0)
    if isinstance(model, Model):
        each = model.predict_changed_each(values, inputs, replacements)
    else:
        each = model.predict_changed(values, inputs, replacements)[None]
    changes = each[:, 1:] - each[:, :1]
    halves = with_total(changes.mean(axis=0) ** 2 / 2)
    size = np.sqrt(halves.mean(axis=(0, 1)))
    # A row counts twice: as itself, and as a donor.
    lent = np.empty_like(halves)
    lent[np.arange(len(lenders))[:, None], lenders] = halves
    from_rows = (halves + lent).mean(axis=0).var(axis=0) / rows / (4 * size**2 + 1e-300)
    sizes = np.sqrt(with_total(np.einsum("ndro,ndro->no", changes, changes)) / (2 * lenders.size))
    return Effect(size, from_rows, (len(sizes) - 1) * sizes.var(axis=0))


def slope_noise(replacer: Replacer, errors: Floats, blocks: Ints | None) -> Floats:
    """The variance that the errors give each input's standardised slope: inputs x (outputs + 1).

    Where rows come in blocks, an input that drifts with the errors is known less well than the rows suggest.
    """
    owners, rows = replacer.encoding.owners, len(errors)
    noise = np.tile((errors**2).mean(axis=0) / rows, (owners[-1] + 1, 1))
    if blocks is not None:
        starts = np.flatnonzero(np.diff(blocks, prepend=-1))[1:]
        pieces = zip(np.split(replacer.unit_columns, starts), np.split(errors, starts), strict=True)
        np.maximum.at(noise, owners, sum((columns.T @ piece) ** 2 for columns, piece in pieces) / rows)
    return with_total(noise)


def direction(model: Predictor, values: Floats, position: int, companions: Sequence[int] = ()) -> Floats:
    """Mean slope over mean absolute slope, for each output.

    Slopes are taken between neighbouring quantiles, so an input with few values is stepped between them.
    `companions`, the numbers in the input's group, move with it as they do in the data.
    """
    inputs = [position, *companions]
    values = values[~np.isnan(values[:, position])]
    values = even_sample(values, _DIRECTION_ROWS) if len(np.unique(values[:, position])) > 2 else values
    own, together = values[:, position], values[:, inputs]
    grid = np.unique(own)
    if len(grid) < 2:
        return np.full(len(model.target.outputs), np.nan)
    if len(grid) > 32:
        grid = grid[np.linspace(0, len(grid) - 1, 32).astype(int)]
    below = grid[np.maximum(np.searchsorted(grid, own, "left") - 1, 0)]
    above = grid[np.minimum(np.searchsorted(grid, own, "right"), len(grid) - 1)]
    centred = np.nan_to_num(together - np.nanmean(together, axis=0))
    along = centred[:, 0] @ centred / (centred[:, 0] @ centred[:, 0])
    low, high = model.predict_changed(
        values, inputs, together + (np.stack([below, above]) - own)[..., None] * along
    )
    slopes = (high - low) / (above - below)[:, None]
    sizes = np.abs(slopes).mean(axis=0)
    return np.where(sizes > 0, slopes.mean(axis=0) / np.maximum(sizes, 1e-300), np.nan)


def with_total(squares: Floats) -> Floats:
    return np.concatenate([squares, squares.sum(axis=-1, keepdims=True)], axis=-1)
