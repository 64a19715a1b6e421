"""What a network with several outputs needs besides."""

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.kernels.compiler import kernel
from weighin.kernels.elementary import fast_exp
from weighin.kernels.series import add_scaled, fill


@kernel
def softmax(errors: Floats, targets: Floats, chances: Floats, scratch: Floats) -> float:
    """From output sums less `targets`, fill in the `chances` and their `errors`. Gives the log-loss."""
    classes, rows = errors.shape
    fill(scratch, -1e30)
    for at in range(classes):
        for row in range(rows):
            scratch[row] = max(scratch[row], errors[at, row] + targets[at, row])
    for at in range(classes):
        for row in range(rows):
            chances[at, row] = fast_exp(errors[at, row] + targets[at, row] - scratch[row])
    fill(scratch, 0.0)
    for at in range(classes):
        add_scaled(scratch, 1.0, chances[at])
    for at in range(classes):
        for row in range(rows):
            chances[at, row] /= scratch[row]
            errors[at, row] = chances[at, row] - targets[at, row]
    fill(scratch, 0.0)
    for at in range(classes):
        for row in range(rows):
            scratch[row] += chances[at, row] * targets[at, row]
    loss = 0.0
    for row in range(rows):
        loss -= np.log(scratch[row])
    return loss


@kernel
def sample_terms(outputs: Floats, classes: bool, picked: Ints, directions: Floats) -> int:
    """Choose terms of the Gauss-Newton matrix, a row and a direction each, and give their number.

    If there is no room for one term for each row and output, they are chosen in proportion to their size,
    which skips the rows that a classifier is already sure of. `directions` starts as zeros.
    """
    count, rows = outputs.shape
    most, term, total = len(picked), 0, 0.0
    for turn in range(2):
        # The first turn sums the sizes, and the second takes terms that are evenly spaced in that sum.
        density = 1e100 if most == outputs.size else most / (total + 1e-30)
        total = turn / 2
        for row in range(rows):
            squares = 0.0
            for at in range(count):
                squares += outputs[at, row] * outputs[at, row]
            for at in range(count):
                # diag(p) - pp' is the sum over classes k of p_k (e_k - p)(e_k - p)'.
                chance = outputs[at, row] if classes else 1.0
                size = chance * max(1 - 2 * chance + squares, 1e-7) if classes else 1.0
                inclusion = min(size * density, 1.0) if turn else size
                total += inclusion
                if turn and total >= term + 1 and term < most:
                    weight = np.sqrt(chance / inclusion)
                    for other in range(count if classes else 0):
                        directions[other, term] = -weight * outputs[other, row]
                    directions[at, term] += weight
                    picked[term], term = row, term + 1
    return term
