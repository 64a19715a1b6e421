"""Forward selection by orthogonal least squares (Chen, Cowan and Grant 1991)."""

import numpy as np

from weighin.arrays import Floats

# Picks that may fail to pay in a row, since some candidates are only useful as a pair.
_LOOK_AHEAD = 3


def pick(
    candidates: Floats, present: Floats, residuals: Floats, classes: bool, most: int, spare: int = 0
) -> list[int]:
    """The candidates worth adding to `present` to explain `residuals`, and `spare` more; at most `most`.

    Each array holds a series in each row, as float32. To be worth adding, a candidate must gain more than the
    best of so many would gain by chance.
    """
    outputs, rows = residuals.shape
    free_outputs, size = max(outputs - classes, 1), min(len(present), rows)
    basis = np.zeros((size + most, rows), np.float32)
    basis[:size] = np.linalg.qr(present.T)[0].T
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
