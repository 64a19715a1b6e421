"""What every start and trainer works on, and what each hands back."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from weighin.arrays import Floats
from weighin.training.objective import Batch, Point, Wiring


@dataclass(frozen=True, eq=False)
class Problem:
    """A densely wired network, the rows that it learns from, and the rows (if any) that say when to stop."""

    wiring: Wiring
    training: Batch
    validation: Batch | None = None

    @cached_property
    def both(self) -> Batch:
        """The training and validation rows together."""
        if self.validation is None:
            return self.training
        first, second = self.training, self.validation
        columns, targets = (
            np.hstack([first.columns, second.columns]),
            np.hstack([first.targets, second.targets]),
        )
        return Batch(columns, targets, first.classes)

    def at(self, parameters: Floats) -> Point:
        return Point(self.training, self.wiring, parameters)


@dataclass(frozen=True, eq=False)
class Start:
    """Starting parameters. A search adds its best error after each generation, and the networks it tried."""

    parameters: Floats
    curve: Floats = field(default_factory=lambda: np.empty(0))
    evaluations: int = 0


def error_scale(batch: Batch) -> float:
    """What turns `Point.loss` into the *error*: the mean squared error, or the mean log-loss of classes."""
    return 1 / batch.rows if batch.classes else 2 / batch.targets.size


def mean_error(point: Point) -> float:
    return point.loss * error_scale(point.batch)
