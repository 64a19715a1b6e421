"""What a network with several outputs needs besides."""

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.kernels.compiler import kernel
from weighin.kernels.elementary import fast_exp
from weighin.kernels.vectors import add_scaled, fill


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
def sample_terms(outputs: Floats, classes: bool, sizes: Floats, picked: Ints, directions: Floats) -> int:
    """Choose terms of the Gauss-Newton matrix, a row and a direction each, and give their number.

    If there is no room for one term for each row and output, they are evenly spaced in their summed size,
    which skips the rows that a classifier is already sure of. `directions` starts as zeros, and `sizes` is
    room for each row's.
    """
    count, rows = outputs.shape
    fill(sizes, 1.0 if classes else float(count))
    for at in range(count if classes else 0):
        for row in range(rows):
            sizes[row] -= outputs[at, row] * outputs[at, row]
    total = 1e-30
    for row in range(rows):
        sizes[row] = max(sizes[row], np.float32(1e-7))
        total += sizes[row]
    density, reached, term = 1e100 if len(picked) == outputs.size else len(picked) / total, 0.5, 0
    for row in range(rows):
        if reached + sizes[row] * density < term + 1:
            reached += sizes[row] * density
            continue
        for at in range(count):
            # diag(p) - pp' is the sum over classes k of p_k (e_k - p)(e_k - p)'.
            chance = outputs[at, row] if classes else 1.0
            inclusion = min(
                density * (chance * max(2 - 2 * chance - sizes[row], 1e-7) if classes else 1.0), 1.0
            )
            reached += inclusion
            if reached >= term + 1 and term < len(picked):
                weight = np.sqrt(chance / inclusion)
                for other in range(count if classes else 0):
                    directions[other, term] = -weight * outputs[other, row]
                directions[at, term] += weight
                picked[term], term = row, term + 1
    return term
