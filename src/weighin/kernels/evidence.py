"""The algebra of a Levenberg-Marquardt step, and of the evidence rule (MacKay 1992).

The cost is `precision` times the loss, plus half of each weight's square times its `decay`. `curvature` is
the loss's, and `factor` is room for a matrix of the same shape.
"""

import numpy as np

from weighin.arrays import Floats
from weighin.kernels.compiler import kernel, part
from weighin.kernels.lapack import LOWER, NO, dpotrf, dpotrs, dtrtri


@kernel
def step(
    curvature: Floats,
    gradient: Floats,
    precision: float,
    weights: Floats,
    decay: Floats,
    damping: float,
    factor: Floats,
    moved: Floats,
) -> float:
    """Fill in the `moved` weights, and give the rise in their part of the cost."""
    size, rise = len(weights), 0.0
    _factorise(curvature, precision, decay, damping, factor, moved)
    for at in range(size):
        moved[at] = precision * gradient[at] + decay[at] * weights[at]
    dpotrs((LOWER, size, 1, factor, size, moved, size, 0))
    for at in range(size):
        rise += decay[at] * moved[at] * (moved[at] / 2 - weights[at])
        moved[at] = weights[at] - moved[at]
    return rise


@kernel
def weigh(
    curvature: Floats, precision: float, weights: Floats, decay: Floats, factor: Floats, determined: Floats
) -> float:
    """Fill in how well the data determine each weight, from 0 to 1, and give the log of Occam's factor."""
    size, occam = len(weights), 0.0
    _factorise(curvature, precision, decay, 0.0, factor, determined)
    dtrtri((LOWER, NO, size, factor, size, 0))
    for at in range(size):
        line, variance = factor[at][at:], 0.0
        for other in range(len(line)):
            variance += line[other] * line[other]
        occam += np.log(decay[at] * line[0] * line[0]) - decay[at] * weights[at] * weights[at]
        determined[at] = 1 - determined[at] * variance
    return occam / 2


@part
def _factorise(
    curvature: Floats, precision: float, decay: Floats, damping: float, factor: Floats, added: Floats
) -> None:
    """Fill in the Cholesky factor of the cost's curvature, and what was added to the data's diagonal."""
    size, mean = len(added), 0.0
    for at in range(size):
        mean += precision * curvature[at, at] / size
    rounding = 1e-6  # The curvature was summed in float32, and may fall short of positive definite.
    while True:
        for at in range(size):
            for other in range(size):
                factor[at, other] = precision * curvature[at, other]
            added[at] = decay[at] + rounding * factor[at, at] + damping * mean
            factor[at, at] += added[at]
        if not dpotrf((LOWER, size, factor, size, 0)) or rounding > 1:
            return
        rounding *= 10
