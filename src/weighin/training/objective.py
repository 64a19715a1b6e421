"""The loss of a network with one hidden layer as a function of a flat parameter vector.

Every trainer works through this, so the forward pass, the gradient and the Gauss-Newton matrix exist once.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from weighin.arrays import Flags, Floats, Ints
from weighin.network.activations import activate
from weighin.network.kernels import hidden_values, jacobian_rows
from weighin.network.network import Network


@dataclass(frozen=True, eq=False)
class Batch:
    """Training rows in network units, as float32 with rows on the last axis.

    `columns` ends in a row of ones. `targets` is outputs x rows, one-hot when `classes` is set.
    Where rows are in time order or in groups, `follows` marks those that continue the run of the row before
    them, and `memory` is the correlation between the errors of such neighbours. In time it fades with
    distance; in a group (`together`) it is the same for every pair.
    """

    columns: Floats
    targets: Floats
    classes: bool
    follows: Flags | None = None
    memory: float = 0.0
    together: bool = False

    @classmethod
    def of(
        cls, columns: Floats, targets: Floats, classes: bool = False, places: Ints | None = None
    ) -> "Batch":
        """From rows x columns and rows x outputs.

        `places` rise by 1 from a row to the next in time, stay the same within a group, and jump otherwise.
        """
        padded = np.ones((columns.shape[1] + 1, len(columns)), np.float32)
        padded[:-1] = columns.T
        batch = cls(padded, np.ascontiguousarray(targets.T, np.float32), classes)
        if places is None:
            return batch
        steps = np.abs(np.diff(places, prepend=-2))
        return replace(batch, follows=steps <= 1, together=bool((steps == 0).any()))

    @property
    def rows(self) -> int:
        return int(self.columns.shape[1])

    def take(self, rows: Ints) -> "Batch":
        follows = self.follows
        if follows is not None:
            same_run = np.diff(np.cumsum(~follows)[rows], prepend=-1) == 0
            follows = same_run if self.together else same_run & (np.diff(rows, prepend=-2) == 1)
        columns, targets = self.columns.take(rows, axis=1), self.targets.take(rows, axis=1)
        return replace(self, columns=columns, targets=targets, follows=follows)

    def whiten(self, series: Floats, transposed: bool = False) -> Floats:
        """What is new in each row of `series` (... x rows); without memory, the series itself.

        In time this is the transformation of Prais and Winsten (1954), and in groups that of random effects.
        """
        if self.follows is None or not self.memory:
            return series
        if self.together:
            starts = np.flatnonzero(~self.follows)
            sizes = np.diff(starts, append=self.rows)
            shares = (1 - (1 + sizes * self.memory / (1 - self.memory)) ** -0.5) / sizes
            means = np.add.reduceat(series, starts, axis=-1) * shares.astype(np.float32)
            return np.asarray(series - np.repeat(means, sizes, axis=-1))
        fresh = series * np.where(self.follows, 1, np.sqrt(1 - self.memory**2)).astype(np.float32)
        carried = np.float32(self.memory) * self.follows[1:]
        if transposed:
            fresh[..., :-1] -= series[..., 1:] * carried
        else:
            fresh[..., 1:] -= series[..., :-1] * carried
        return fresh


def sample_rows(rows: int, most: int, rng: np.random.Generator, in_runs: bool) -> Ints:
    """At most `most` random positions, in order; `in_runs` keeps neighbours together."""
    if rows <= most:
        return np.arange(rows)
    run = 10 if in_runs else 1
    starts = np.sort(rng.choice(rows // run, most // run, replace=False))
    return (run * starts[:, None] + np.arange(run)).ravel()


class Wiring:
    """Which first-layer weights exist, and where each weight sits in the parameter vector.

    `mask` is units x (columns + 1); its last column stands for the biases and is all set. The vector holds
    each unit's weights and bias, then each output's weights and bias.
    """

    def __init__(self, mask: Flags, outputs: int, activation: str = "tanh") -> None:
        self.mask, self.outputs, self.activation = mask, outputs, activation
        self.units = len(mask)
        self.owners, sources = np.nonzero(mask)
        self.sources = np.ascontiguousarray(sources)
        self.starts = np.searchsorted(self.owners, np.arange(self.units + 1))
        self.connections = len(sources)
        self.size = self.connections + outputs * (self.units + 1)

    @classmethod
    def dense(cls, columns: int, units: int, outputs: int, activation: str = "tanh") -> "Wiring":
        return cls(np.ones((units, columns + 1), bool), outputs, activation)

    def pack(self, first: Floats, second: Floats) -> Floats:
        """The vector for `first` (units x (columns + 1)) and `second` (outputs x (units + 1))."""
        return np.concatenate([first[self.mask], second.ravel()], dtype=float)

    def unpack(self, parameters: Floats) -> tuple[Floats, Floats]:
        first = np.zeros(self.mask.shape)
        first[self.mask] = parameters[: self.connections]
        return first, parameters[self.connections :].reshape(self.outputs, self.units + 1)

    def network(self, parameters: Floats, classes: bool) -> Network:
        first, second = self.unpack(parameters)
        return Network(
            [first[:, :-1].T, second[:, :-1].T],
            [first[:, -1], second[:, -1]],
            [self.activation, "softmax" if classes else "linear"],
        )


class Point:
    """A network evaluated on a batch. `loss` is half the summed squared error, or the summed log-loss."""

    def __init__(self, batch: Batch, wiring: Wiring, parameters: Floats) -> None:
        self.batch, self.wiring, self.parameters = batch, wiring, parameters
        self._logistic = wiring.activation == "logistic"
        self.hidden = np.empty((wiring.units + 1, batch.rows), np.float32)
        self.hidden[-1] = 1
        hidden_values(batch.columns, wiring.starts, wiring.sources, parameters, self._logistic, self.hidden)
        self._output_weights = parameters[wiring.connections :].astype(np.float32).reshape(wiring.outputs, -1)
        self.outputs: Floats = self._output_weights @ self.hidden
        if batch.classes:
            activate("softmax", self.outputs.T)
        self.errors = batch.whiten(self.outputs - batch.targets)
        if batch.classes:
            self.loss = -float(np.log((self.outputs * batch.targets).sum(axis=0) + 1e-30).sum(dtype=float))
        else:
            self.loss = 0.5 * float(np.vdot(self.errors, self.errors))

    @cached_property
    def slopes(self) -> Floats:
        """The derivative of each hidden unit's activation, units x rows."""
        hidden = self.hidden[:-1]
        return hidden * (1 - hidden) if self._logistic else 1 - hidden * hidden

    def gradient(self) -> Floats:
        """The gradient of `loss`, by back-propagation."""
        errors = self.batch.whiten(self.errors, transposed=True)
        pulls = np.dot(self._output_weights[:, :-1].T, errors)
        pulls *= self.slopes
        return self.wiring.pack(pulls @ self.batch.columns.T, errors @ self.hidden.T)

    def jacobian(self, directions: Floats, rows: Ints | None = None) -> Floats:
        """The derivative (parameters x rows) of the output sums along `directions` (outputs x rows)."""
        columns, hidden, wiring = self.batch.columns, self.hidden, self.wiring
        if rows is not None:
            columns, hidden = columns.take(rows, axis=1), hidden.take(rows, axis=1)
        jacobian = np.empty((wiring.size, hidden.shape[1]), np.float32)
        directions = np.ascontiguousarray(directions, np.float32)
        jacobian_rows(
            columns,
            wiring.starts,
            wiring.sources,
            hidden,
            self._output_weights,
            directions,
            self._logistic,
            jacobian,
        )
        return jacobian

    def normal_equations(self, most_terms: int = 20_000) -> tuple[Floats, Floats]:
        """The Gauss-Newton matrix of `loss` and its exact gradient, in float64.

        The matrix is a sum of one term for each row and output. Beyond `most_terms`, terms are sampled in
        proportion to their size, which skips the rows that a classifier is already sure of.
        """
        if self.wiring.outputs == 1 and self.batch.rows <= 2 * most_terms:
            jacobian = self.batch.whiten(self.jacobian(self.batch.columns[-1:]))
            return (jacobian @ jacobian.T).astype(float), (jacobian @ self.errors[0]).astype(float)
        directions, rows = self.curvature_terms(most_terms)
        jacobian = self.jacobian(directions, rows)
        if self.batch.memory:
            jacobian = self.batch.take(rows).whiten(jacobian)
        return (jacobian @ jacobian.T).astype(float), self.gradient()

    def curvature_terms(self, most_terms: int) -> tuple[Floats, Ints]:
        """Directions and rows whose Jacobian, times its transpose, estimates the Gauss-Newton matrix."""
        chances = self.outputs
        if len(chances) == 1:
            # Terms of equal size need no weighing. Short runs of rows keep their neighbours for whitening.
            run = min(25 if self.batch.memory else 1, most_terms)
            runs = min(most_terms, self.batch.rows) // run
            rows = ((np.arange(runs) * self.batch.rows // runs)[:, None] + np.arange(run)).ravel()
            return np.full((1, len(rows)), np.sqrt(self.batch.rows / len(rows)), np.float32), rows
        if self.batch.classes:
            # diag(p) - pp' is the sum over classes k of p_k (e_k - p)(e_k - p)'.
            sizes = chances * np.maximum(1 - 2 * chances + (chances * chances).sum(axis=0), 1e-7)
        else:
            sizes = np.ones_like(chances)
        kept, inclusion = _systematic_sample(sizes.ravel(), most_terms)
        outputs, rows = np.divmod(kept, self.batch.rows)
        directions = np.zeros((len(chances), len(rows)), np.float32)
        directions[outputs, np.arange(len(rows))] = 1
        if self.batch.classes:
            directions -= chances.take(rows, axis=1)
            directions *= np.sqrt(chances.ravel()[kept])
        directions /= np.sqrt(inclusion)
        return directions, rows


def _systematic_sample(sizes: Floats, most: int) -> tuple[Ints, Floats]:
    """At most `most` positions, evenly spaced in cumulative size, and each one's chance of inclusion."""
    if len(sizes) <= most:
        return np.arange(len(sizes)), np.ones(len(sizes), np.float32)
    inclusion = np.minimum(sizes * (most / sizes.sum()), 1)
    kept = np.flatnonzero(np.diff(np.floor(np.cumsum(inclusion, dtype=float) + 0.5), prepend=0))
    return kept, inclusion[kept]
