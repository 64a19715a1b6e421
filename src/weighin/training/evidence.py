"""Levenberg-Marquardt with weight decays that are re-estimated by the evidence rule (MacKay 1992).

The weights that leave one input share a prior spread, so an input that does not help shrinks to nothing.
Each weight's own decay may stray from its family's, which lets a sharp unit stand beside smooth ones.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs, dtrtri

from weighin.arrays import Floats, Ints
from weighin.training.layers import Layers
from weighin.training.objective import Batch, Point

_BIASES, _OUTGOING, _FIRST_INPUT = range(3)
# How many weights' worth of say the family has in each member's decay.
_INPUT_POOLING, _OUTGOING_POOLING = 10.0, 3.0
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
        self.batch, self.owners, self.damping, self.precision = batch, owners, 1e-2, 1.0
        self._adopt(Point(batch, *layers.wired()), decays)
        self._estimate_noise(layers.units + 1)

    def _adopt(self, point: Point, decays: Layers) -> None:
        wiring = point.wiring
        self.point, self.decay = point, wiring.pack(decays.first, decays.second)
        outgoing = np.full((wiring.outputs, wiring.units + 1), _OUTGOING)
        outgoing[:, -1] = _BIASES
        incoming = np.append(self.owners + _FIRST_INPUT, _BIASES)[wiring.sources]
        self.families = np.concatenate([incoming, outgoing.ravel()])
        self.pooling = np.where(self.families == _OUTGOING, _OUTGOING_POOLING, _INPUT_POOLING)

    def _estimate_noise(self, parameters: float) -> None:
        if not self.batch.classes:
            freedom = max(self.batch.targets.size - parameters, 0.2 * self.batch.targets.size)
            self.precision = min(freedom / (2 * self.point.loss + 1e-30), 1e6)

    def _factor(self, curvature: Floats, damping: float = 0.0) -> tuple[Floats, Floats]:
        """The Cholesky factor of the cost's curvature, and what was added to the data's diagonal."""
        rounding = 1e-6  # The curvature was summed in float32, and may fall short of positive definite.
        while True:
            matrix = curvature * self.precision
            diagonal = matrix.ravel()[:: len(matrix) + 1]
            added = self.decay + rounding * diagonal + damping * diagonal.sum() / len(diagonal)
            diagonal += added
            factor, failed = dpotrf(matrix.T, lower=1, overwrite_a=1)
            if not failed or rounding > 1:
                return factor, added
            rounding *= 10

    def _cost(self, point: Point) -> float:
        return float(self.precision * point.loss + self.decay @ (point.parameters * point.parameters) / 2)

    def weigh(self, curvature: Floats) -> tuple[float, Floats]:
        """The log evidence, and how well the data determine each weight, from 0 to 1."""
        factor, added = self._factor(curvature)
        evidence = self.batch.targets.size / 2 * np.log(self.precision) - self._cost(self.point)
        evidence += np.log(self.decay).sum() / 2 - np.log(factor.diagonal()).sum()
        inverse = dtrtri(factor, lower=1, overwrite_c=1)[0]
        return float(evidence), np.maximum(1 - added * np.einsum("ij,ij->j", inverse, inverse), 1e-6)

    def renew(self, determined: Floats, decays: bool) -> None:
        self._estimate_noise(float(determined.sum()))
        if not decays:
            return
        families, squares = self.families, self.point.parameters**2
        spreads = (np.bincount(families, squares) + 1e-12) / (np.bincount(families, determined) + 1e-12)
        wanted = (determined + self.pooling) / (squares + self.pooling * spreads[families])
        wanted = np.minimum(np.maximum(wanted, self.decay / _FASTEST_CHANGE), self.decay * _FASTEST_CHANGE)
        self.decay = np.where(families == _BIASES, self.decay, np.minimum(np.maximum(wanted, 1e-4), 1e9))

    def descend(self, curvature: Floats, gradient: Floats) -> None:
        """One step that lowers the cost, with the damping raised until it does."""
        weights, cost = self.point.parameters, self._cost(self.point)
        gradient = self.precision * gradient + self.decay * weights
        for _ in range(8):
            step = dpotrs(self._factor(curvature, self.damping)[0], gradient, lower=1)[0]
            trial = Point(self.batch, self.point.wiring, weights - step)
            if self._cost(trial) < cost:
                self.point, self.damping = trial, max(self.damping / 4, 1e-9)
                return
            self.damping = min(self.damping * 5, 1e6)

    def prune(self, stiffness: Floats, least_use: float) -> None:
        """Remove idle connections and units, which makes every later step cheaper."""
        point, wiring = self.point, self.point.wiring
        first, second = wiring.unpack(point.parameters.copy())
        incoming_use, outgoing_use = wiring.unpack(self.precision * stiffness * point.parameters**2)
        idle = wiring.mask[:, :-1] & (incoming_use[:, :-1] < least_use)
        first[:, :-1][idle] = 0
        means = point.hidden.mean(axis=1)
        squares = np.einsum("ij,ij->i", point.hidden, point.hidden) / self.batch.rows
        kept = outgoing_use.sum(axis=0) * (1 - means * means / (squares + 1e-20)) > least_use
        kept[:-1] &= first[:, :-1].any(axis=1)
        kept[-1] = True
        if kept.all() and not idle.any():
            return
        second[:, -1] += second[:, ~kept] @ means[~kept]
        pruned = Point(self.batch, *Layers(first[kept[:-1]], second[:, kept]).wired())
        # Curvature vanishes where classes are cleanly separated, and then every weight looks idle.
        if self.precision * (pruned.loss - point.loss) < 2 + least_use * (wiring.size - pruned.wiring.size):
            incoming, outgoing = wiring.unpack(self.decay)
            self._adopt(pruned, Layers(incoming[kept[:-1]], outgoing[:, kept]))
