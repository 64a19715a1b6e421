"""What every addition, removal and swap would do to a guide's cost, foretold without training.

Near the guide, the cost is quadratic in the weights, including those that a new column would bring. An
addition is then Rao's score test, and a removal is the Wald test of Optimal Brain Surgeon (Hassibi and Stork
1993). A swap is an addition followed by the removal of the one direction that the new set cannot span.
"""

from functools import cached_property

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.selection.guide import FIRST_DECAY, Guide
from weighin.selection.sample import NO_VARIANCE, Sample

_MOST_CANDIDATES = 500
_HOLD = 1e4


class Prospects:
    """Each method gives changes in cost, so lower is better. Infinity marks what was not considered."""

    def __init__(self, sample: Sample, guide: Guide) -> None:
        self._sample, self._guide = sample, guide
        axes, spreads = sample.axes(guide.members)
        self._loadings, self._owners = axes * spreads, sample.owners[sample.columns_of(guide.members)]
        point = guide.point
        # Classes need fewer terms for the curvature, since most rows add nothing to it.
        terms = max(1200 if sample.classes else 3000, 6 * point.wiring.size)
        gradient, self._jacobian, self._rows = point.derivatives(terms)
        self._jacobian *= np.float32(np.sqrt(guide.precision))
        curvature = (self._jacobian @ self._jacobian.T).astype(float)
        # A nearly straight unit can trade its input weights against its output weights, and the quadratic
        # would let it do so all the way to zero. The output weights are therefore held near where they are.
        holding = np.where(np.arange(point.wiring.size) < point.wiring.connections, 0, _HOLD)
        ridge = guide.decays + holding / (point.parameters**2 + 0.25) + 1e-6 * curvature.diagonal()
        self._inverse = np.linalg.inv(curvature + np.diag(ridge))
        self._gradient = guide.precision * gradient + guide.decays * point.parameters
        self._weights = point.parameters - self._inverse @ self._gradient

    def removal(self, member: int) -> float:
        own = self._own_directions(member)
        picker = self._picker(own)
        weights = picker @ self._weights
        rise = weights @ np.linalg.solve(picker @ self._inverse @ picker.T, weights) / 2
        return float(rise - self._guide.column_price * max(own.shape[1] - 1, 0))

    @cached_property
    def additions(self) -> Floats:
        """For each input. A category's columns are judged one by one, and their changes summed."""
        new, sample = self._newcomers, self._sample
        price = self._guide.column_price
        summed = np.bincount(sample.owners[new.columns], price - new.gains, sample.inputs) - price
        return np.where(np.isin(np.arange(sample.inputs), sample.owners[new.columns]), summed, np.inf)

    def swaps(self, member: int) -> Floats:
        """For each input in the place of `member`. Categories are taken to share nothing with the others."""
        changes, own = self.additions + self.removal(member), self._own_directions(member)
        if own.shape[1] != 1:
            return changes
        new, picker, owners = self._newcomers, self._picker(own), self._sample.owners
        along, beyond = new.overlaps @ own[:, 0], new.spreads
        plain = (np.bincount(owners)[owners[new.columns]] == 1) & (along**2 + beyond**2 > NO_VARIANCE)
        along, beyond = along[plain, None, None], beyond[plain, None, None]
        mixing = along * np.eye(len(picker)) + beyond * (picker @ new.responses[plain])
        lost = mixing @ new.weights[plain] - beyond * (picker @ self._weights)[:, None]
        spread = beyond**2 * (picker @ self._inverse @ picker.T) + mixing @ new.covariances[plain] @ mixing.mT
        rises = (lost * np.linalg.solve(spread, lost)).sum(axis=(1, 2)) / 2
        changes[owners[new.columns[plain]]] = rises - new.gains[plain]
        return changes

    @cached_property
    def _newcomers(self) -> "_Newcomers":
        return _Newcomers(
            self._sample, self._guide, self._jacobian, self._rows, self._inverse, self._gradient
        )

    def _own_directions(self, member: int) -> Floats:
        """The directions (whitened columns x any number) that no other member reaches."""
        others = self._loadings[self._owners != member]
        variances, directions = np.linalg.eigh(others.T @ others)
        return np.asarray(directions[:, variances <= NO_VARIANCE])

    def _picker(self, directions: Floats) -> Floats:
        """The matrix that takes all weights to each unit's weight along each direction."""
        wiring, (width, count) = self._guide.point.wiring, directions.shape
        picker = np.zeros((wiring.units, count, wiring.size))
        for unit, start in enumerate(wiring.starts[:-1]):
            picker[unit, :, start : start + width] = directions.T
        return picker.reshape(-1, wiring.size)


class _Newcomers:
    """The columns outside a guide, each cut down to the part that the guide's inputs do not explain.

    A column is `overlaps` times the guide's whitened columns, plus `spreads` times that part. For the part,
    `weights` are the best weights to the units, with their `covariances` and `gains` in cost; `responses`
    say how far the present weights retreat for each of them.
    """

    def __init__(
        self, sample: Sample, guide: Guide, jacobian: Floats, rows: Ints, inverse: Floats, gradient: Floats
    ) -> None:
        point, wiring = guide.point, guide.point.wiring
        basis = point.batch.columns[:-1]
        overlaps = basis @ sample.columns / sample.rows
        parts = sample.columns - basis.T @ overlaps
        spreads = np.sqrt(np.einsum("ij,ij->j", parts, parts) / sample.rows)
        spreads[spreads**2 <= NO_VARIANCE] = 0
        parts /= np.where(spreads > 0, spreads, np.inf)
        pulls = (guide.layers[1][:, :-1].T.astype(np.float32) @ point.errors) * point.slopes
        gradients = guide.precision * (pulls @ parts).T.astype(float)

        self.columns = _likeliest(np.flatnonzero(~np.isin(sample.owners, guide.members)), gradients, overlaps)
        self.overlaps, self.spreads = (
            overlaps.T[self.columns].astype(float),
            spreads[self.columns].astype(float),
        )
        parts = parts[rows][:, self.columns].T
        # A new weight's row of the Jacobian is its column times the row of its unit's bias.
        biases, shape = jacobian[wiring.starts[1:] - 1], (len(parts), wiring.units)
        crossed = np.stack([parts @ (jacobian * bias).T for bias in biases], axis=2, dtype=float)
        own = (parts**2 @ (biases[:, None] * biases).reshape(-1, len(rows)).T).reshape(*shape, wiring.units)
        self.responses = inverse @ crossed
        stiffness = own * (1 + 1e-5 * np.eye(wiring.units)) - crossed.mT @ self.responses
        self.covariances = np.linalg.inv(stiffness + FIRST_DECAY * np.eye(wiring.units))
        slopes = (gradients[self.columns] - gradient @ self.responses)[..., None]
        self.weights = -self.covariances @ slopes
        self.gains = -(slopes * self.weights).sum(axis=(1, 2)) / 2


def _likeliest(columns: Ints, gradients: Floats, overlaps: Floats) -> Ints:
    """In a very wide table, only the columns with the steepest gradients and those most like the members."""
    if len(columns) <= _MOST_CANDIDATES:
        return columns
    merits = ((gradients**2).sum(axis=1), (overlaps**2).sum(axis=0))
    return np.union1d(*(columns[np.argsort(-merit[columns])[: _MOST_CANDIDATES // 2]] for merit in merits))
