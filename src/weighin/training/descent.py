"""Full-batch gradient descent in the forms of MATLAB's traingdm and traingdx."""

from collections.abc import Iterator

from weighin.arrays import Floats
from weighin.training.objective import Point
from weighin.training.plan import Training
from weighin.training.problem import error_scale


def momentum(point: Point, training: Training) -> Iterator[Point]:
    """Each step is `momentum` x the last one plus (1 - `momentum`) x a plain gradient step.

    No step is refused unless the descent is diverging, with four times the error it began with. It then goes
    back to its best network at half the rate.
    """
    rate, best, ceiling = training.rate, point, 4 * point.loss
    step = None
    while True:
        point, step = _advance(point, step, rate, training.momentum)
        if not point.loss <= ceiling:
            point, step, rate = best, None, rate / 2
        elif point.loss < best.loss:
            best = point
        yield point


def adaptive(point: Point, training: Training) -> Iterator[Point]:
    """Momentum with a rate that grows 5% while the error falls, and is cut to 70% when it rises over 4%."""
    rate, step = training.rate, None
    while True:
        trial, step = _advance(point, step, rate, training.momentum)
        if trial.loss <= 1.04 * point.loss:
            rate *= 1.05 if trial.loss < point.loss else 1
            point = trial
        else:
            step, rate = None, rate * 0.7
        yield point


def _advance(point: Point, last_step: Floats | None, rate: float, keep: float) -> tuple[Point, Floats]:
    step = point.gradient() * (-rate * error_scale(point.batch))
    if last_step is not None:
        step = keep * last_step + (1 - keep) * step
    return Point(point.batch, point.wiring, point.parameters + step), step
