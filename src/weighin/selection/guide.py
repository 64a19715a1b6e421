"""The small dense network that steers a search.

Every guide of a search has the same size and the same weight decay, and sees whitened columns. Their costs
can therefore be compared, and one can start from another's weights.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from weighin.arrays import Floats
from weighin.kernels import evidence as algebra
from weighin.selection.sample import Members, Sample
from weighin.training.layers import Layers
from weighin.training.objective import Batch, Point, Wiring

# A useless weight lowers the cost by 0.5 on average.
_WEIGHT_PRICE = 0.6
FIRST_DECAY, _SECOND_DECAY = 0.5, 0.1
_ROWS_PER_UNIT = 30
_MOST_UNITS = 8
_STEPS = 30


@dataclass(frozen=True, eq=False)
class Guide:
    members: Members
    point: Point

    @classmethod
    def fresh(cls, sample: Sample, members: Members, rng: np.random.Generator) -> "Guide":
        """Untrained, with small random weights."""
        batch, outputs = _whitened(sample, members), sample.targets.shape[1]
        units = int(np.clip(sample.rows // _ROWS_PER_UNIT, min(outputs, 3), _MOST_UNITS + outputs // 4))
        layers = Layers.random(batch, units, rng)
        return cls._of(members, batch, layers.first, layers.second)

    def moved(self, sample: Sample, members: Members) -> "Guide":
        """Untrained on other inputs, with each unit receiving as nearly as possible what it does now."""
        batch, (first, second) = _whitened(sample, members), self.layers
        overlaps = self.point.batch.columns @ batch.columns.T / sample.rows
        return self._of(members, batch, first @ overlaps, second)

    @classmethod
    def _of(cls, members: Members, batch: Batch, first: Floats, second: Floats) -> "Guide":
        wiring = Wiring.dense(len(batch.columns) - 1, len(first), len(second))
        return cls(members, Point(batch, wiring, wiring.pack(first, second)))

    @property
    def layers(self) -> tuple[Floats, Floats]:
        return self.point.wiring.unpack(self.point.parameters)

    @property
    def decays(self) -> Floats:
        return _decays(self.point.wiring.connections, self.point.wiring.size)

    @property
    def precision(self) -> float:
        """One over the variance of the errors; 1 for classes."""
        point = self.point
        return 1.0 if point.batch.classes else 1 / (2 * point.loss / point.errors.size + 1e-7)

    @property
    def column_price(self) -> float:
        """A little more than a useless column would gain. Classes that all but separate leave it less."""
        point = self.point
        room = min(1.0, point.loss / point.wiring.size) if point.batch.classes else 1.0
        return _WEIGHT_PRICE * point.wiring.units * room

    @cached_property
    def cost(self) -> float:
        """The negative log posterior, up to a constant, plus a price for the further levels of categories."""
        point = self.point
        misfit = point.loss if point.batch.classes else -point.errors.size / 2 * np.log(self.precision)
        further = max(len(point.batch.columns) - 1 - len(self.members), 0)
        return float(misfit + self.decays @ point.parameters**2 / 2 + self.column_price * further)

    def trained(self, rival: float = np.inf) -> "Guide":
        """By Levenberg-Marquardt, which gives up once the cost is unlikely to get below `rival`."""
        guide, damping, slow = self, 1.0, 0
        for step in range(_STEPS):
            better, damping = guide._stepped(damping)
            gain, guide = guide.cost - better.cost, better
            slow = slow + 1 if gain < 0.1 + guide.point.batch.rows / 10_000 else 0
            if slow == 2 or (step >= 3 and guide.cost - rival > 10 * gain):
                break
        return guide

    def _stepped(self, damping: float) -> tuple["Guide", float]:
        point, size, precision, cost = self.point, self.point.wiring.size, self.precision, self.cost
        curvature, gradient = point.normal_equations(max(1000, 8 * size))
        factor, moved = np.empty((size, size)), np.empty(size)
        equations = (curvature, gradient, precision, point.parameters, self.decays)
        typical = float(curvature.trace()) / size + 1e-9
        for _ in range(10):
            algebra.step(*equations, damping / typical, factor, moved)
            trial = Guide(self.members, Point(point.batch, point.wiring, moved))
            if trial.cost < cost:
                return trial, damping / 4
            damping = max(5 * damping, 0.01)
        return self, damping


@cache
def _decays(connections: int, size: int) -> Floats:
    return np.where(np.arange(size) < connections, FIRST_DECAY, _SECOND_DECAY)


def _whitened(sample: Sample, members: Members) -> Batch:
    axes, spreads = sample.axes(members)
    return Batch.of(
        sample.columns[:, sample.columns_of(members)] @ (axes / spreads), sample.targets, sample.classes
    )
