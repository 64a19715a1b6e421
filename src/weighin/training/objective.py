"""The loss of a network with one hidden layer as a function of a flat parameter vector.

Every trainer works through this, so the forward pass, the gradient and the Gauss-Newton matrix exist once.
"""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from weighin.arrays import Flags, Floats, Ints
from weighin.kernels.outputs import sample_terms, softmax
from weighin.kernels.passes import differentiate, evaluate
from weighin.kernels.series import whiten
from weighin.network.network import Network


@dataclass(frozen=True, eq=False)
class Batch:
    """Training rows in network units, as float32 with rows on the last axis.

    `columns` ends in a row of ones. `targets` is outputs x rows, one-hot when `classes` is set.
    Where rows are in time order or in groups, `places` rise by 1 from a row to the next in time, stay the
    same within a group, and jump otherwise. `memory` is the correlation between the errors of neighbours.
    In time it fades with distance; in a group (`together`) it is the same for every pair.
    """

    columns: Floats
    targets: Floats
    classes: bool
    places: Ints | None = None
    memory: float = 0.0
    together: bool = False

    @classmethod
    def of(
        cls, columns: Floats, targets: Floats, classes: bool = False, places: Ints | None = None
    ) -> "Batch":
        """From rows x columns and rows x outputs."""
        padded = np.ones((columns.shape[1] + 1, len(columns)), np.float32)
        padded[:-1] = columns.T
        together = places is not None and bool((np.diff(places) == 0).any())
        return cls(padded, np.array(targets.T, np.float32, order="C"), classes, places, together=together)

    @property
    def rows(self) -> int:
        return int(self.columns.shape[1])

    def take(self, rows: Ints) -> "Batch":
        columns, targets = self.columns.take(rows, axis=1), self.targets.take(rows, axis=1)
        places = None if self.places is None else self.places[rows]
        return replace(self, columns=columns, targets=targets, places=places)

    def whiten(self, series: Floats, transposed: bool = False) -> Floats:
        """What is new in each row of `series` (lines x rows); without memory, the series itself."""
        if self.places is None or not self.memory:
            return series
        fresh = np.array(series, np.float32, order="C")
        whiten(fresh, self.places, self.memory, self.together, transposed)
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
        self.units, self.gain = len(mask), 0.5 if activation == "logistic" else 1.0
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
    """A network evaluated on a batch. `loss` is half the summed squared error, or the summed log-loss.

    `errors` are the outputs less the targets, whitened. With classes, the outputs are `chances`.
    """

    def __init__(self, batch: Batch, wiring: Wiring, parameters: Floats) -> None:
        self.batch, self.wiring, self.parameters = batch, wiring, parameters
        self._net = (wiring.starts, wiring.sources, np.ascontiguousarray(parameters, float), wiring.gain)
        self.hidden = np.empty((wiring.units + 1, batch.rows), np.float32)
        self.errors: Floats = np.empty(batch.targets.shape, np.float32)
        self.chances = np.empty(batch.targets.shape if batch.classes else (0, 0), np.float32)
        self.loss = evaluate(batch.columns, batch.targets, *self._net, self.hidden, self.errors)
        if batch.classes:
            self.loss = softmax(self.errors, batch.targets, self.chances, np.empty(batch.rows, np.float32))
        elif batch.memory:
            self.errors = batch.whiten(self.errors)
            self.loss = 0.5 * float(np.vdot(self.errors, self.errors))

    @cached_property
    def slopes(self) -> Floats:
        """The derivative of each hidden unit's activation, units x rows."""
        hidden = self.hidden[:-1]
        return hidden * (1 - hidden) if self.wiring.activation == "logistic" else 1 - hidden * hidden

    def gradient(self) -> Floats:
        """The gradient of `loss`, by back-propagation."""
        return self.derivatives(0)[0]

    def normal_equations(self, most_terms: int = 20_000) -> tuple[Floats, Floats]:
        """The Gauss-Newton matrix of `loss`, in float32, and its exact gradient."""
        whole = self.wiring.outputs == 1 and self.batch.rows <= 2 * most_terms
        gradient, jacobian, _ = self.derivatives(self.batch.rows if whole else most_terms)
        return jacobian @ jacobian.T, gradient

    def derivatives(self, most_terms: int) -> tuple[Floats, Floats, Ints]:
        """The gradient of `loss`, a Jacobian (parameters x terms), and each term's row.

        The Jacobian times its transpose is the Gauss-Newton matrix: a sum of one term for each row and
        output, or an estimate from `most_terms` of them.
        """
        batch, size = self.batch, self.wiring.size
        rows, directions = self._terms(min(most_terms, self.errors.size))
        gradient, jacobian = np.empty(size), np.empty((size, len(rows)), np.float32)
        scratch = np.empty((2, max(len(rows), batch.rows)), np.float32)
        errors = batch.whiten(self.errors, transposed=True)
        differentiate(
            batch.columns, *self._net, self.hidden, errors, rows, directions, scratch, gradient, jacobian
        )
        if batch.places is not None and batch.memory:
            whiten(jacobian, batch.places[rows], batch.memory, batch.together, False)
        return gradient, jacobian, rows

    def _terms(self, most: int) -> tuple[Ints, Floats]:
        """Each term's row, and its direction among the outputs (outputs x terms, or more)."""
        batch = self.batch
        if self.wiring.outputs == 1 and most:
            return _even_terms(batch.rows, most, min(25, most) if batch.memory and most < batch.rows else 1)
        rows, directions = np.empty(most, np.uint32), np.zeros((self.wiring.outputs, most), np.float32)
        if not most:
            return rows, directions
        outputs = self.chances if batch.classes else self.errors
        count = sample_terms(outputs, batch.classes, np.empty(batch.rows, np.float32), rows, directions)
        return rows[:count], directions


@lru_cache(32)
def _even_terms(rows: int, most: int, run: int) -> tuple[Ints, Floats]:
    """Terms of equal size need no weighing. Short runs of rows keep their neighbours for whitening."""
    runs = most // run
    picked = ((np.arange(runs) * rows // runs)[:, None] + np.arange(run)).ravel().astype(np.uint32)
    return picked, np.full((1, len(picked)), np.sqrt(rows / len(picked)), np.float32)
