"""Levenberg-Marquardt with weight decays that are re-estimated by the evidence rule (MacKay 1992).

The weights that leave one input share a prior spread, so an input that does not help shrinks to nothing.
Each weight's own decay may stray from its family's, which lets a sharp unit stand beside smooth ones.
"""

import math
from dataclasses import dataclass

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.kernels import evidence as algebra
from weighin.training.layers import Layers
from weighin.training.objective import Batch, Point, Wiring

_BIASES, _OUTGOING, _FIRST_INPUT = range(3)
# How many weights' worth of say a family of each kind has in its members' decays.
_POOLING = np.array([1.0, 3.0, 10.0])
_FASTEST_CHANGE = 5.0


@dataclass(frozen=True, eq=False)
class Trained:
    """`decays` has the shape of `layers`. `precision` is one over the noise variance, and 1 for classes.

    `evidence` is the log marginal likelihood, up to a constant, and `settled` says that it stopped rising.
    """

    layers: Layers
    decays: Layers
    precision: float
    evidence: float
    settled: bool


def starting_decays(layers: Layers) -> Layers:
    """Decays weak enough to leave the weights where they are. Those of the biases never change."""
    first, second = 1 / (layers.first**2 + 1), 1 / (layers.second**2 + 1)
    first[:, -1], second[:, -1] = 0.1, 0.01
    return Layers(first, second)


def train_by_evidence(
    batch: Batch, layers: Layers, decays: Layers, owners: Ints, steps: int, least_use: float
) -> Trained:
    """Train until the evidence settles. Weights and units whose squared z-score is under `least_use` go."""
    state = _State(batch, layers, decays, owners)
    evidence, calm = -np.inf, 0
    for step in range(steps):
        curvature, gradient = state.point.normal_equations(max(2000, 8 * state.point.wiring.size))
        if step % 2 == 0:
            previous, (evidence, determined) = evidence, state.weigh(curvature)
            calm = calm + 1 if evidence - previous < 0.3 * (1 + batch.rows / 500) else 0
            if calm == 2:
                break
            state.renew(determined, decays=step > 0)
        state.descend(curvature, gradient)
        if step % 4 == 3:
            state.prune(curvature.diagonal(), least_use)
    wiring = state.point.wiring
    layers, decays = Layers(*wiring.unpack(state.point.parameters)), Layers(*wiring.unpack(state.decay))
    return Trained(layers, decays, state.precision, evidence, settled=calm == 2)


class _State:
    """The weights, their decays and the noise level, as training changes them."""

    def __init__(self, batch: Batch, layers: Layers, decays: Layers, owners: Ints) -> None:
        self.batch, self.damping, self.precision = batch, 1e-2, 1.0
        wiring, weights = layers.wired()
        self.point, self.decay = Point(batch, wiring, weights), wiring.pack(decays.first, decays.second)
        outgoing = np.full((wiring.outputs, wiring.units + 1), _OUTGOING)
        outgoing[:, -1] = _BIASES
        incoming = np.append(owners + _FIRST_INPUT, _BIASES)[wiring.sources]
        self.families = np.concatenate([incoming, outgoing.ravel()])
        self._estimate_noise(layers.units + 1)

    def _estimate_noise(self, parameters: float) -> None:
        if not self.batch.classes:
            freedom = max(self.batch.targets.size - parameters, 0.2 * self.batch.targets.size)
            self.precision = min(freedom / (2 * self.point.loss + 1e-30), 1e6)

    def weigh(self, curvature: Floats) -> tuple[float, Floats]:
        """The log evidence, and how well the data determine each weight, from 0 to 1."""
        weights, factor, determined = (
            self.point.parameters,
            np.empty(curvature.shape),
            np.empty(len(curvature)),
        )
        occam = algebra.weigh(curvature, self.precision, weights, self.decay, factor, determined)
        fit = self.batch.targets.size / 2 * math.log(self.precision) - self.precision * self.point.loss
        return fit + occam, np.maximum(determined, 1e-6)

    def renew(self, determined: Floats, decays: bool) -> None:
        self._estimate_noise(float(determined.sum()))
        if not decays:
            return
        families, squares = self.families, self.point.parameters**2
        pooling = _POOLING[np.minimum(families, _FIRST_INPUT)]
        spreads = (np.bincount(families, squares) + 1e-12) / (np.bincount(families, determined) + 1e-12)
        wanted = (determined + pooling) / (squares + pooling * spreads[families])
        wanted = np.minimum(np.maximum(wanted, self.decay / _FASTEST_CHANGE), self.decay * _FASTEST_CHANGE)
        self.decay = np.where(families == _BIASES, self.decay, np.minimum(np.maximum(wanted, 1e-4), 1e9))

    def descend(self, curvature: Floats, gradient: Floats) -> None:
        """One step that lowers the cost, with the damping raised until it does."""
        point, factor, moved = self.point, np.empty(curvature.shape), np.empty(len(curvature))
        for _ in range(8):
            rise = algebra.step(
                curvature, gradient, self.precision, point.parameters, self.decay, self.damping, factor, moved
            )
            trial = Point(self.batch, point.wiring, moved)
            if self.precision * (trial.loss - point.loss) + rise < 0:
                self.point, self.damping = trial, max(self.damping / 4, 1e-9)
                return
            self.damping = min(self.damping * 5, 1e6)

    def prune(self, stiffness: Floats, least_use: float) -> None:
        """Remove idle connections and units, which makes every later step cheaper."""
        point, wiring, weights = self.point, self.point.wiring, self.point.parameters.copy()
        use, edge, biases = self.precision * stiffness * weights**2, wiring.connections, wiring.starts[1:] - 1
        kept = use >= least_use
        kept[biases] = True
        means = point.hidden @ point.hidden[-1] / self.batch.rows
        varying = 1 - means * means / (np.vecdot(point.hidden, point.hidden) / self.batch.rows + 1e-20)
        alive = use[edge:].reshape(wiring.outputs, -1).sum(axis=0) * varying > least_use
        alive[:-1] &= np.bincount(wiring.owners, kept[:edge]) > 1
        alive[-1] = True
        kept[:edge] &= alive[wiring.owners]
        kept[edge:].reshape(wiring.outputs, -1)[:] = alive
        if kept.all():
            return
        second, mask = weights[edge:].reshape(wiring.outputs, -1), wiring.mask.copy()
        second[:, -1] += (second * (means * ~alive)).sum(axis=1)
        mask[wiring.owners, wiring.sources] = kept[:edge]
        pruned = Point(self.batch, Wiring(mask[alive[:-1]], wiring.outputs), weights[kept])
        # Curvature vanishes where classes are cleanly separated, and then every weight looks idle.
        if self.precision * (pruned.loss - point.loss) < 2 + least_use * (wiring.size - pruned.wiring.size):
            self.point, self.decay, self.families = pruned, self.decay[kept], self.families[kept]
