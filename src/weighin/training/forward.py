"""Forward selection by orthogonal least squares (Chen, Cowan and Grant 1991)."""

import numpy as np

from weighin.arrays import Floats

# Picks that may fail to pay in a row, since some candidates are only useful as a pair.
_LOOK_AHEAD = 3
_MOST_PAIRED = 600


def pick(
    candidates: Floats, present: Floats, residuals: Floats, classes: bool, most: int, spare: int = 0
) -> list[int]:
    """The candidates worth adding to `present` to explain `residuals`, and `spare` more; at most `most`.

    Each array holds a series in each row, as float32. To be worth adding, a candidate must gain more than the
    best of so many would gain by chance.
    """
    outputs, rows = residuals.shape
    free_outputs, size = max(outputs - classes, 1), len(present)
    basis = np.zeros((size + most, rows), np.float32)
    basis[:size] = _orthonormal(present)
    residuals = residuals - (residuals @ basis[:size].T) @ basis[:size]
    products = np.vstack([basis[:size], residuals]) @ candidates.T
    lengths = np.einsum("ij,ij->i", candidates, candidates)
    # In float32, a candidate this close to the span of the others is only rounding error.
    floor = 1e-4 * lengths + 1e-6
    lengths -= (products[:size] ** 2).sum(axis=0)
    overlaps, error = products[size:], float(np.vdot(residuals, residuals)) + 1e-20
    price = 1.35 * np.log(len(candidates)) + 2 * free_outputs
    picked: list[int] = []
    balance, best_balance, worthwhile = 0.0, 0.0, 0
    while len(picked) < min(most, worthwhile + max(spare, _LOOK_AHEAD)):
        gains = (overlaps * overlaps).sum(axis=0) / np.maximum(lengths, floor) * (lengths > floor)
        best = int(gains.argmax())
        if gains[best] <= 0 or error < 1e-12:
            break
        direction = candidates[best] - (basis[:size] @ candidates[best]) @ basis[:size]
        direction /= np.linalg.norm(direction) + 1e-20
        basis[size], size = direction, size + 1
        along, parts = residuals @ direction, candidates @ direction
        overlaps -= along[:, None] * parts
        lengths -= parts * parts
        left = max(error - float(along @ along), 1e-7 * error)
        balance += free_outputs * (rows - size) * np.log(error / left) - price
        error = left
        picked.append(best)
        if balance > best_balance:
            best_balance, worthwhile = balance, len(picked)
    return picked[: worthwhile + spare]


def hidden_pair(candidates: Floats, residuals: Floats) -> list[int]:
    """Two candidates that explain far more together than any does alone, as when their difference counts.

    Forward selection would pass over both. The list is empty when there is no such pair.
    """
    count, rows = candidates.shape
    if not 3 < count <= _MOST_PAIRED:
        return []
    series = np.vstack([candidates, residuals])
    series -= series.mean(axis=1, keepdims=True)
    series /= np.sqrt(np.einsum("ij,ij->i", series, series) + 1e-12)[:, None]
    alike, alone = series[:-1] @ series[:-1].T, series[:-1] @ series[-1]
    together = alone[:, None] ** 2 + (alone - alike * alone[:, None]) ** 2 / np.maximum(1 - alike**2, 1e-3)
    first, second = divmod(int(together.argmax()), count)
    left, left_alone = (max(1 - float(fit), 1e-6) for fit in (together[first, second], np.max(alone**2)))
    hidden = max(alone[first] ** 2, alone[second] ** 2) < np.max(alone**2)
    return (
        [first, second] if hidden and (rows - 3) * np.log(left_alone / left) > 5 * np.log(count) + 8 else []
    )


def _orthonormal(series: Floats) -> Floats:
    """An orthonormal basis of some series, through their Gram matrix: several times faster than QR."""
    series = series.astype(float)
    gram = series @ series.T
    gram[np.diag_indices_from(gram)] += 1e-10 * gram.trace() + 1e-30
    return np.asarray(np.linalg.inv(np.linalg.cholesky(gram)) @ series)
