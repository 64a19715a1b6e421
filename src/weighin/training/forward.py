"""Pick, from many series, those that explain some residuals."""

import numpy as np

from weighin.arrays import Floats
from weighin.kernels.forward import select

_MOST_PAIRED = 600


def pick(
    candidates: Floats, present: Floats, residuals: Floats, classes: bool, most: int, spare: int = 0
) -> list[int]:
    """The candidates worth adding to `present` to explain `residuals`, and `spare` more; at most `most`.

    Each array holds a series in each row, as float32. To be worth adding, a candidate must gain more than the
    best of so many would gain by chance.
    """
    basis = np.zeros((len(present) + most, residuals.shape[1]), np.float32)
    basis[: len(present)] = present
    work, picked = np.empty((len(candidates) + 1, len(residuals) + 2)), np.empty(most, np.int64)
    freedom = max(len(residuals) - classes, 1)
    count = select(candidates, basis, residuals.copy(), freedom, spare, work, picked)
    return list(picked[:count].tolist())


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
