"""New hidden units: nearly straight ones, and the best of a pool of random candidates."""

from dataclasses import replace

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.kernels.pool import shape_candidates
from weighin.training.forward import hidden_pair, pick
from weighin.training.layers import Layers
from weighin.training.objective import Batch, Point, Wiring, sample_rows

_POOL_SIZE = 900
_POOL_ROWS = 1000
# The spread of a straight unit's sum: tanh departs from a line by 2% at two such spreads.
_STRAIGHT = 0.12
_MOST_STRAIGHT_COLUMNS, _MOST_STRAIGHT_UNITS = 60, 8
_MOST_PAIRED_COLUMNS = 200


def pool_start(batch: Batch, rng: np.random.Generator, units: int | None = None) -> tuple[Wiring, Floats]:
    """A tanh network of `units` picked units, or as many as the rows support. Columns may have any scale."""
    centres, spreads = batch.columns[:-1].mean(axis=1), batch.columns[:-1].std(axis=1)
    spreads[spreads == 0] = 1
    columns = batch.columns.copy()
    columns[:-1] = (columns[:-1] - centres[:, None]) / spreads[:, None]
    scaled, most = replace(batch, columns=columns), units or max(2, min(24, batch.rows // 10))
    layers = add_units(scaled, Layers.constant(scaled), rng, most, spare=units or 2)
    first = layers.first.copy()
    first[:, :-1] /= spreads
    first[:, -1] -= first[:, :-1] @ centres
    return Layers(first, layers.second).wired()


def linear_start(batch: Batch) -> Layers:
    """Nearly straight units, on the columns that forward selection picks."""
    layers = Layers.constant(batch)
    roots, residuals = _newton_step(Point(batch, *layers.wired()))
    columns, most = batch.whiten(batch.columns), min(_MOST_STRAIGHT_COLUMNS, max(batch.rows // 4, 3))
    pair = hidden_pair(columns[:-1, :_POOL_ROWS], residuals[0, :_POOL_ROWS])
    picked = pair + pick(columns[:-1], columns[[*pair, -1]], residuals, batch.classes, most)
    if not picked:
        return layers
    picked.append(-1)
    design = columns[picked].astype(float)
    slopes = np.linalg.solve(design @ design.T + 1e-3 * np.eye(len(design)), design @ (residuals / roots).T).T
    # Many classes need no more units than the directions along which they differ.
    outgoing, sizes, _ = np.linalg.svd(slopes @ design, full_matrices=False)
    outgoing = outgoing[:, sizes >= 0.05 * sizes[0]][:, :_MOST_STRAIGHT_UNITS]
    slopes = outgoing.T @ slopes
    reach = (slopes @ batch.columns[picked]).std(axis=1) / (0.5 if batch.classes else _STRAIGHT) + 1e-9
    first = np.zeros((len(slopes), len(columns)))
    first[:, picked] = slopes / reach[:, None]
    return Layers(first, np.hstack([outgoing * reach, layers.second]))


def add_units(batch: Batch, layers: Layers, rng: np.random.Generator, most: int, spare: int = 0) -> Layers:
    """Add the candidates that explain what `layers` leaves, and `spare` more; at most `most`."""
    if batch.rows > _POOL_ROWS:
        batch = batch.take(sample_rows(batch.rows, _POOL_ROWS, rng, bool(batch.memory)))
    point = Point(batch, *layers.wired())
    roots, residuals = _newton_step(point)
    sources, weights, candidates = _draw(batch, _column_chances(batch, layers, residuals * roots), rng)
    present, candidates = batch.whiten(point.hidden) * roots, batch.whiten(candidates)
    if batch.classes:
        candidates *= roots
    # A wild row should not earn a unit of its own.
    limit = 5 * np.sqrt(np.mean(residuals**2))
    picked = pick(candidates, present, residuals.clip(-limit, limit), batch.classes, most, spare)
    if not picked:
        return layers
    first = np.zeros((len(picked), len(batch.columns)))
    np.add.at(first, (np.arange(len(picked))[:, None], sources[picked]), weights[picked])
    design = np.vstack([present[:-1], candidates[picked], present[-1:]], dtype=float)
    ridge = 1.0 if batch.classes else 1e-5 * batch.rows
    second = np.linalg.solve(design @ design.T + ridge * np.eye(len(design)), design @ residuals.T).T
    second[:, : layers.units] += layers.second[:, :-1]
    second[:, -1] += layers.second[:, -1]
    return Layers(np.vstack([layers.first, first]), second)


def _newton_step(point: Point) -> tuple[Floats, Floats]:
    """Row weights' roots and weighted residuals, whose least-squares fit is a cautious Newton step."""
    if not point.batch.classes:
        return np.ones(point.batch.rows, np.float32), -point.errors
    curvature = 1 - (point.chances**2).sum(axis=0)
    roots = np.sqrt(np.maximum(curvature, 0.5 * curvature.mean() + 0.01))
    return roots, -point.errors / roots


def _column_chances(batch: Batch, layers: Layers, residuals: Floats) -> Floats:
    """How often candidates look at each column: partly evenly, mostly where it is in use or shows promise.

    Promise is a squared z-score, of some shape of the column or of its product with another, over the
    score that the best column would reach by chance.
    """
    columns, count = batch.columns[:-1], len(batch.columns) - 1
    residuals = residuals - residuals.mean(axis=1, keepdims=True)
    residuals /= np.sqrt((residuals * residuals).mean(axis=1, keepdims=True) + 1e-20)
    shapes = np.vstack([columns, np.abs(columns), np.sin(4 * columns), np.cos(4 * columns)])
    shapes = batch.whiten(shapes - shapes.mean(axis=1, keepdims=True))
    scores = ((shapes @ residuals.T) ** 2).max(axis=1) / (np.einsum("ij,ij->i", shapes, shapes) + 1e-6)
    promise = scores.reshape(-1, count).max(axis=0) / (2 * np.log(count) + 8)
    if count <= _MOST_PAIRED_COLUMNS:
        weighted = columns * residuals[0]
        scores = (weighted @ columns.T) ** 2 / ((weighted * weighted) @ (columns * columns).T + 1e-6)
        promise = np.maximum(promise, scores.max(axis=1) / (4 * np.log(count) + 6))
    promise = np.maximum(np.minimum(promise, 1) ** 4, layers.first[:, :-1].any(axis=0), dtype=float)
    chances: Floats = (np.ptp(columns, axis=1) > 0) * (promise + (promise.sum() + 1) / (2 * count)) + 1e-12
    return chances / float(chances.sum())


def _draw(batch: Batch, chances: Floats, rng: np.random.Generator) -> tuple[Ints, Floats, Floats]:
    """Candidates that look at one to three columns and cross zero at a random row, with their values.

    The fourth source and weight of each is its bias.
    """
    sources = np.full((_POOL_SIZE, 4), len(chances))
    sources[:, :3] = np.searchsorted(np.cumsum(chances)[:-1], rng.random((_POOL_SIZE, 3)))
    widths, weights = rng.random(_POOL_SIZE), rng.standard_normal((_POOL_SIZE, 4))
    draws = np.array([widths, rng.random(_POOL_SIZE)])
    values = np.empty((_POOL_SIZE, batch.rows), np.float32)
    crossings = rng.integers(batch.rows, size=_POOL_SIZE)
    shape_candidates(batch.columns, sources, draws, crossings, weights, values)
    return sources, weights, values
