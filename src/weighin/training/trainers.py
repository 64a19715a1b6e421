"""The table of trainers, and the one rule that stops them."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

import numpy as np

from weighin.arrays import Floats
from weighin.training import descent, marquardt
from weighin.training.objective import Point
from weighin.training.plan import Training
from weighin.training.problem import Problem, error_scale, mean_error

Trainer = Callable[[Problem, Floats, Training], Floats]
"""From starting parameters to trained ones."""


class Watch:
    """Keeps the best parameters seen: on the validation rows if there are any, else on the training rows.

    A *failure* is an epoch that beats the best training error and not the best validation error. Epochs in
    which momentum merely overshoots do not count, or gradient descent would stop at its first swing.
    """

    def __init__(self, problem: Problem, start: Point, training: Training) -> None:
        self._validation = problem.validation if training.patience else None
        self._training, self._failures, self._trained_to = training, 0, start.loss
        self.best, self._lowest = start.parameters, self._loss(start)

    def done(self, point: Point) -> bool:
        """Take note of one epoch's network, and say whether training should end."""
        loss = self._loss(point)
        if loss < self._lowest:
            self.best, self._lowest, self._failures = point.parameters, loss, 0
        elif loss > self._lowest and point.loss < self._trained_to:
            self._failures += 1
        self._trained_to = min(self._trained_to, point.loss)
        return 0 < self._training.patience <= self._failures or mean_error(point) <= self._training.goal

    def _loss(self, point: Point) -> float:
        return (Point(self._validation, point.wiring, point.parameters) if self._validation else point).loss


def _watched(
    epochs: Callable[[Point, Training], Iterator[Point]], problem: Problem, start: Floats, training: Training
) -> Floats:
    point = problem.at(start)
    watch = Watch(problem, point, training)
    any(map(watch.done, islice(epochs(point, training), training.epochs)))
    return watch.best


def bayesian(problem: Problem, start: Floats, training: Training) -> Floats:
    """The decay guards against overfitting, so validation rows are trained on and the last weights stand."""
    point = Point(problem.both, problem.wiring, start)
    for point in islice(marquardt.bayesian(point, training), training.epochs):  # noqa: B020
        if mean_error(point) <= training.goal:
            break
    return point.parameters


def lbfgs(problem: Problem, start: Floats, training: Training) -> Floats:
    """SciPy's L-BFGS (Liu and Nocedal 1989). An epoch is one iteration."""
    from scipy.optimize import minimize

    latest = problem.at(start)
    watch, scale = Watch(problem, latest, training), error_scale(problem.training)

    def error_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        nonlocal latest
        latest = problem.at(np.array(parameters))
        return latest.loss * scale, latest.gradient() * scale

    def after_epoch(_: Floats) -> None:
        if watch.done(latest):
            raise StopIteration

    if training.epochs:
        options = {"maxiter": training.epochs, "ftol": 1e-12, "gtol": 1e-7}
        minimize(
            error_and_gradient, start, jac=True, method="L-BFGS-B", callback=after_epoch, options=options
        )
    return watch.best


TRAINERS: dict[str, Trainer] = {
    "levenberg-marquardt": partial(_watched, marquardt.levenberg_marquardt),
    "bayesian": bayesian,
    "momentum": partial(_watched, descent.momentum),
    "adaptive": partial(_watched, descent.adaptive),
    "lbfgs": lbfgs,
}
