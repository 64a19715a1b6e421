"""Whether the order of the rows carries information."""

import numpy as np

from weighin.arrays import Flags, Floats

_MOST_CELLS = 2_000_000
_PIECES = 8


def is_sorted(values: Floats, unordered: bool) -> bool:
    """Whether a column only rises, only falls or, for labels, has each label in a single run."""
    values = values[~np.isnan(values)]
    steps = np.diff(values)
    if unordered:
        return bool(0 < np.count_nonzero(steps) == len(np.unique(values)) - 1)
    return bool(steps.any() and (steps.min() >= 0 or steps.max() <= 0))


def is_planned(values: Floats, unordered: bool) -> bool:
    """Whether a column is sorted, or takes a few levels in runs of equal length, as a designed factor does.

    Its slow changes are then the order itself, and not a drift that something else might share by chance.
    """
    values = values[~np.isnan(values)]
    runs = np.diff(np.flatnonzero(np.diff(values, prepend=np.nan, append=np.nan)))
    even = len(runs) > 1 and np.abs(runs / np.median(runs) - 1).mean() < 0.1 and np.median(runs) > 1
    return is_sorted(values, unordered) or bool(even and len(np.unique(values)) <= max(5, len(runs) / 2))


def drifting(columns: Floats, sorted_by: Floats | None = None) -> Flags:
    """Which columns resemble their neighbouring rows more than chance allows."""
    return drift_evidence(columns, sorted_by) > 1


def drift_evidence(columns: Floats, sorted_by: Floats | None = None) -> Floats:
    """Each column's likeness to its neighbouring rows, over the most that chance gives; 0 if it is slight.

    Whatever follows from the table being sorted by the values `sorted_by` is taken out first.
    """
    most = max(2000, _MOST_CELLS // columns.shape[1])
    if len(columns) > most:
        # Short runs from all over the table keep both neighbours and slow changes in view.
        starts = np.linspace(0, len(columns) - 100, most // 100).astype(int)
        rows = (starts[:, None] + np.arange(100)).ravel()
        columns, sorted_by = columns[rows], None if sorted_by is None else sorted_by[rows]
    columns = columns - columns.mean(axis=0, dtype=float)
    spread = columns.std(axis=0)
    columns = np.clip(columns, -3 * spread, 3 * spread)
    trend = np.ones((len(columns), 1)) if sorted_by is None else _trend_basis(sorted_by)
    columns -= trend @ np.linalg.lstsq(trend, columns)[0]
    power = (columns * columns).sum(axis=0)
    rows_count, found = len(columns), np.zeros(columns.shape[1])
    for reach in (1, min(10, rows_count // 20 + 1)):
        totals = np.cumsum(columns, axis=0)
        before = totals[reach - 1 : -1] - np.vstack([0 * totals[:1], totals[: -reach - 1]])
        products = columns[reach:] * before
        # The larger of two standard errors, so that two rare values side by side are not a drift.
        noise = np.maximum(
            power * np.sqrt(reach / rows_count), np.sqrt((products * products).sum(axis=0)) / 1.5
        )
        limit, likeness = np.sqrt(2 * np.log(columns.shape[1]) + 7), products.sum(axis=0)
        found = np.maximum(found, likeness * (likeness > 0.03 * reach * power) / (limit * noise + 1e-300))
    return np.asarray(found * (power > 1e-3 * rows_count * spread**2))


def _trend_basis(values: Floats) -> Floats:
    """Indicators of a column's few values, or else broken lines through its ranks."""
    levels, codes = np.unique(values, return_inverse=True)
    if len(levels) <= _PIECES:
        return np.eye(len(levels))[codes]
    knots = np.linspace(0, len(levels) - 1, _PIECES + 1)
    lines = np.maximum(1 - np.abs(codes[:, None] - knots) / knots[1], 0)
    return np.column_stack([lines, np.nan_to_num(values) / (np.nanstd(values) or 1)])
