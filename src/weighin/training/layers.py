"""A growing network's weights as two plain matrices, in which a zero is a connection that does not exist."""

from dataclasses import dataclass

import numpy as np

from weighin.arrays import Floats
from weighin.network.network import Network
from weighin.training.objective import Batch, Wiring


@dataclass(frozen=True, eq=False)
class Layers:
    """`first` is units x (columns + 1) and `second` is outputs x (units + 1); biases come last in both."""

    first: Floats
    second: Floats

    @classmethod
    def constant(cls, batch: Batch) -> "Layers":
        """No hidden units: the targets' mean, or the classes' smoothed frequencies."""
        sums = batch.targets.sum(axis=1, dtype=float)[:, None]
        biases = np.log((sums + 0.5) / sums.mean()) if batch.classes else sums / batch.rows
        return cls(np.zeros((0, len(batch.columns))), biases)

    @classmethod
    def random(cls, batch: Batch, units: int, rng: np.random.Generator) -> "Layers":
        """Fully connected, with weights small enough to leave every unit broad."""
        first = rng.normal(0, 0.7, (units, len(batch.columns)))
        first[:, :-1] /= np.sqrt(len(batch.columns))
        return cls(first, rng.normal(0, 0.2, (len(batch.targets), units + 1)))

    @classmethod
    def mean(cls, members: "list[Layers]") -> "Layers":
        """One wide network whose output sums are the mean of the members'."""
        biases = sum(member.second[:, -1:] for member in members)
        second = np.hstack([*(member.second[:, :-1] for member in members), biases]) / len(members)
        return cls(np.vstack([member.first for member in members]), second)

    @property
    def units(self) -> int:
        return len(self.first)

    def wired(self) -> tuple[Wiring, Floats]:
        """The wiring of the connections that exist, and their vector."""
        mask = self.first != 0
        mask[:, -1] = True
        wiring = Wiring(mask, len(self.second))
        return wiring, wiring.pack(self.first, self.second)

    def network(self, classes: bool) -> Network:
        layers = self
        if not self.units:
            # One idle unit, since a layer cannot be empty.
            layers = Layers(np.zeros((1, self.first.shape[1])), np.hstack([0 * self.second, self.second]))
        wiring, weights = layers.wired()
        return wiring.network(weights, classes)
