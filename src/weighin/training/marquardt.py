"""Levenberg-Marquardt (Hagan and Menhaj 1994), plain and with Bayesian regularisation."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import lapack

from weighin.arrays import Floats
from weighin.training.objective import Point
from weighin.training.plan import Training

_MOST_DAMPING = 1e10
# The side of the largest matrix that is factorised.
_LARGEST = 1500


class Curvature:
    """Solves with the Gauss-Newton matrix JJ', through the smaller J'J when weights outnumber errors."""

    matrix: Floats
    gradient: Floats

    def __init__(self, point: Point) -> None:
        size = point.wiring.size
        self.jacobian: Floats | None = None
        if size > min(point.errors.size, _LARGEST):
            self.gradient, jacobian, _ = point.derivatives(_LARGEST)
            self.jacobian = jacobian.astype(float)
            self.matrix = self.jacobian.T @ self.jacobian
        else:
            terms = max(2000, 6 * size) if point.batch.classes else 20_000
            matrix, self.gradient = point.normal_equations(terms)
            self.matrix = matrix.astype(float)

    def solve(self, ridge: float, vector: Floats) -> Floats | None:
        """(JJ' + ridge I)⁻¹ vector, or None if rounding has made the matrix singular."""
        factor = self._factor(ridge)
        if factor is None:
            return None
        if self.jacobian is None:
            return np.asarray(lapack.dpotrs(factor, vector)[0])
        # Woodbury's identity.
        return np.asarray((vector - self.jacobian @ lapack.dpotrs(factor, vector @ self.jacobian)[0]) / ridge)

    def well_determined(self, decay: float) -> float | None:
        """MacKay's gamma: how many weights the data, rather than the decay, decide."""
        factor = self._factor(decay)
        return (
            None if factor is None else len(factor) - decay * float(np.square(lapack.dtrtri(factor)[0]).sum())
        )

    def _factor(self, ridge: float) -> Floats | None:
        damped = self.matrix.copy()
        damped.flat[:: len(damped) + 1] += ridge
        factor, failed = lapack.dpotrf(damped.T, overwrite_a=True)
        return None if failed else factor


def levenberg_marquardt(point: Point, training: Training) -> Iterator[Point]:
    """The network after each epoch, until no damping finds a lower error."""
    damping = training.damping
    while found := _step(point, Curvature(point), damping, decay=0):
        point, damping = found
        yield point


def bayesian(point: Point, training: Training) -> Iterator[Point]:
    """As above, with one weight decay re-estimated in every epoch (MacKay 1992; Foresee and Hagan 1997)."""
    damping, determined = training.damping, min(point.wiring.size, point.errors.size / 2)
    # The start's own errors say nothing of the noise, so the first steps decay little.
    decay, curvature = training.damping, Curvature(point)
    while found := _step(point, curvature, damping, decay):
        point, damping = found
        yield point
        curvature = Curvature(point)
        determined = curvature.well_determined(decay) or determined
        noise = 1.0 if point.batch.classes else 2 * point.loss / max(point.errors.size - determined, 1)
        wanted = determined * noise / max(float(point.parameters @ point.parameters), 1e-12)
        decay = min(max(wanted, decay / 3), decay * 3)


def _step(point: Point, curvature: Curvature, damping: float, decay: float) -> tuple[Point, float] | None:
    """The first point with a lower penalised loss as damping rises tenfold, and the damping to try next."""

    def penalised(at: Point) -> float:
        return at.loss + decay / 2 * float(at.parameters @ at.parameters)

    gradient = curvature.gradient + decay * point.parameters
    while damping <= _MOST_DAMPING:
        step = curvature.solve(damping + decay, gradient)
        if step is not None:
            trial = Point(point.batch, point.wiring, point.parameters - step)
            if penalised(trial) < penalised(point):
                return trial, max(damping / 10, 1e-12)
        damping *= 10
    return None
