"""Draw stand-ins for inputs, either freely or given the other inputs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from weighin.arrays import Flags, Floats, Ints
from weighin.model.encoding import Encoding
from weighin.network.network import Network
from weighin.training.auto import fit_network, with_memory
from weighin.training.objective import Batch, sample_rows
from weighin.training.pool import linear_start

_MOST_ROWS = 10_000
# Rarer levels of a category are modelled as one.
_MOST_LEVELS = 12


@dataclass(frozen=True, eq=False)
class Dependence:
    """One input as a network predicts it from others.

    `fitted` is rows x 1 in network units or, for a category, rows x pooled levels in probability.
    `unexplained` is the share of variance left, and `unexplained_linearly` what a plane through the same
    `parents` leaves. `parents` are inputs, strongest first, and `strengths` their typical pull.
    """

    fitted: Floats
    unexplained: float
    unexplained_linearly: float
    parents: tuple[int, ...]
    strengths: tuple[float, ...]

    @property
    def main(self) -> list[int]:
        pairs = zip(self.parents, self.strengths, strict=True)
        return [parent for parent, strength in pairs if strength > 0.25 * self.strengths[0]]


def donors(usable: Flags, draws: int, rng: np.random.Generator) -> Ints:
    """Draws x rows of usable rows other than the row itself, each of them used equally often in a draw."""
    pool = rng.permutation(np.flatnonzero(usable))
    places = rng.integers(len(pool), size=len(usable))
    places[pool] = np.arange(len(pool))
    steps = 1 + np.arange(draws) % max(len(pool) - 1, 1)
    return pool[(places + steps[:, None]) % len(pool)]


@dataclass(frozen=True, eq=False)
class Replacer:
    """The rows' `values`, with a standardising `encoding`. It never sees the target, so it may use all rows."""

    encoding: Encoding
    values: Floats
    places: Ints | None = None

    @cached_property
    def columns(self) -> Floats:
        return self.encoding.encode(self.values, kind=np.float32)

    @cached_property
    def unit_columns(self) -> Floats:
        centred = self.columns - self.columns.mean(axis=0)
        return centred / (np.linalg.norm(centred, axis=0) + 1e-12)

    def correlations(self, inputs: Sequence[int]) -> Floats:
        """For every input, its largest absolute correlation with each of `inputs`: inputs x all inputs."""
        owners, own = self.encoding.owners, self.encoding.columns_of(inputs)
        table = np.abs(self.unit_columns[:, own].T @ self.unit_columns)
        table = np.maximum.reduceat(table, np.searchsorted(owners, np.arange(owners[-1] + 1)), axis=1)
        return np.maximum.reduceat(table, np.flatnonzero(np.diff(owners[own], prepend=-1)), axis=0)

    def own_shares(self) -> Floats:
        """For each input, roughly the share of its variance that is its own: what its closest partner leaves."""
        count = len(self.encoding.inputs)
        closest = np.empty(count)
        for start in range(0, count, 1000):
            inputs = list(range(start, min(start + 1000, count)))
            table = self.correlations(inputs)
            table[np.arange(len(inputs)), inputs] = 0
            closest[inputs] = table.max(axis=1)
        return 1 - closest**2

    def present(self, inputs: Sequence[int]) -> Flags:
        """Rows that have these inputs, taking them in turn for as long as a quarter of the rows is left."""
        usable = np.ones(len(self.values), bool)
        for turn, position in enumerate(inputs):
            fewer = usable & ~np.isnan(self.values[:, position])
            if fewer.sum() >= (max(len(usable) / 4, 5) if turn else 2):
                usable = fewer
        return usable

    def free(self, inputs: Sequence[int], draws: int, rng: np.random.Generator) -> tuple[Floats, Flags]:
        """Other rows' values (draws x rows x inputs), and the rows on which they can be compared."""
        usable = self.present(inputs)
        return self.values[:, inputs][donors(usable, draws, rng)], usable

    def dependence(
        self, position: int, without: Sequence[int], rng: np.random.Generator, quick: bool = False
    ) -> Dependence:
        """Model one input from all inputs except `without`, which includes it. `quick` looks only for a plane."""
        owners = self.encoding.owners
        given = np.flatnonzero(~np.isin(owners, without))
        rows = np.flatnonzero(self.present([position]))
        rows = rows[sample_rows(len(rows), _MOST_ROWS, rng, self.places is not None)]
        categorical = bool(self.encoding.inputs[position].levels)
        if categorical:
            pooled = self._pooled_levels(position)
            wanted = np.eye(pooled.max() + 1)[pooled[np.nan_to_num(self.values[rows, position]).astype(int)]]
        else:
            wanted = self.columns[rows, self.encoding.columns_of([position])[0], None].astype(float)
        variance = float(wanted.var(axis=0).sum())
        if not len(given) or variance < 1e-12:
            return Dependence(np.tile(wanted.mean(axis=0), (len(self.values), 1)), 1.0, 1.0, (), ())
        columns, places = self.columns[:, given], None if self.places is None else self.places[rows]
        batch = Batch.of(columns[rows], wanted, categorical, places)
        if quick and not categorical:
            batch = with_memory(batch)
            network = linear_start(batch).network(False)
        else:
            fit = fit_network(batch, owners[given], rng)
            batch, network = replace(batch, memory=fit.memory), fit.network
        read, fitted = np.flatnonzero(network.weights[0].any(axis=1)), network.predict(columns)
        if not len(read):
            return Dependence(fitted, 1.0, 1.0, (), ())
        plane = np.column_stack([columns[:, read], np.ones(len(columns))])
        slopes = _least_squares(batch, plane[rows])
        linear, curved = _unexplained(batch, plane[rows] @ slopes), _unexplained(batch, fitted[rows])
        if not categorical and batch.follows is not None and curved < 0.9 * linear:
            curved = max(curved, linear * _held_out_ratio(batch, plane[rows], owners[given], rng))
        if not categorical and curved >= 0.9 * linear:
            fitted, curved = plane @ slopes, linear
            pulls = (slopes[:-1, 0] * columns[:, read].std(axis=0)) ** 2
        else:
            pulls = _pulls(network, columns[rows[:: 1 + len(rows) // 300]])[read]
        strengths = np.sqrt(np.bincount(owners[given][read], pulls))
        parents = [int(parent) for parent in np.argsort(-strengths) if strengths[parent] > 0]
        return Dependence(fitted, curved, linear, tuple(parents), tuple(strengths[parents].tolist()))

    def conditional(
        self, dependences: dict[int, Dependence], draws: int, rng: np.random.Generator
    ) -> tuple[Floats, Flags]:
        """Like `free`, but each draw keeps what the other inputs imply, and takes only the rest from a donor.

        Donors have a similar prediction, so the spread may change with the level. A group shares its donors.
        """
        parents = [parent for dependence in dependences.values() for parent in dependence.parents]
        usable = self.present(list(dict.fromkeys([*dependences, *parents])))
        leading = min(dependences.values(), key=lambda dependence: dependence.unexplained)
        lenders = (
            _neighbours(leading.fitted[:, 0], usable, draws, rng)
            if leading.parents
            else donors(usable, draws, rng)
        )
        drawn = np.empty((draws, len(usable), len(dependences)))
        for at, (position, dependence) in enumerate(dependences.items()):
            one, own = self.encoding.inputs[position], self.values[:, position]
            if not dependence.parents:
                drawn[..., at] = own[lenders]
            elif one.levels:
                drawn[..., at] = self._levels(position, dependence.fitted, draws, rng)
            else:
                fitted = dependence.fitted[:, 0]
                moved = one.scale.inverse(fitted + (one.encode(own)[:, 0] - fitted)[lenders])
                drawn[..., at] = np.clip(moved, np.nanmin(own), np.nanmax(own))
        return drawn, usable

    def _pooled_levels(self, position: int) -> Ints:
        frequencies = np.array(self.encoding.inputs[position].frequencies)
        return np.minimum(np.argsort(np.argsort(-frequencies)), _MOST_LEVELS - 1)

    def _levels(self, position: int, chances: Floats, draws: int, rng: np.random.Generator) -> Floats:
        pooled, frequencies = (
            self._pooled_levels(position),
            np.array(self.encoding.inputs[position].frequencies),
        )
        picks = (rng.random((draws, len(chances), 1)) > chances.cumsum(axis=1)[:, :-1]).sum(axis=-1)
        levels = np.argsort(pooled)[picks]
        rare, last = np.flatnonzero(pooled == pooled.max()), picks == pooled.max()
        levels[last] = rng.choice(
            rare, last.sum(), p=(frequencies[rare] + 1e-12) / (frequencies[rare] + 1e-12).sum()
        )
        return levels.astype(float)


def _neighbours(fitted: Floats, usable: Flags, draws: int, rng: np.random.Generator) -> Ints:
    """Draws x rows of usable rows whose fitted values are near the row's own."""
    pool = np.flatnonzero(usable)
    pool = pool[np.argsort(fitted[pool] + 1e-9 * rng.random(len(pool)))]
    width = min(len(pool), max(20, int(2 * np.sqrt(len(pool)))))
    places = np.searchsorted(fitted[pool], fitted)
    places[pool] = np.arange(len(pool))
    firsts = np.clip(places - width // 2, 0, len(pool) - width)
    return pool[firsts + rng.integers(width, size=(draws, len(fitted)))]


def _least_squares(batch: Batch, plane: Floats) -> Floats:
    return np.linalg.lstsq(batch.whiten(plane.T).T, batch.whiten(batch.targets).T)[0]


def _unexplained(batch: Batch, fitted: Floats) -> float:
    """The share of the targets' variance that is left; for rows in time order, of their fresh variation."""
    left, whole = batch.targets - fitted.T, batch.targets - batch.targets.mean(axis=1, keepdims=True)
    return float(np.sum(batch.whiten(left) ** 2) / (np.sum(batch.whiten(whole) ** 2) + 1e-30))


def _held_out_ratio(batch: Batch, plane: Floats, owners: Ints, rng: np.random.Generator) -> float:
    """A network's error over a plane's, on stretches of rows that neither saw.

    Only rows in order need asking: near-repeats among neighbours let a network learn them by heart.
    """
    held = np.arange(batch.rows) * 9 // batch.rows % 3 == 1
    seen, unseen = batch.take(np.flatnonzero(~held)), batch.take(np.flatnonzero(held))
    curved = _unexplained(unseen, fit_network(seen, owners, rng).network.predict(unseen.columns[:-1].T))
    return curved / (_unexplained(unseen, plane[held] @ _least_squares(seen, plane[~held])) + 1e-30)


def _pulls(network: Network, columns: Floats) -> Floats:
    """For each column, the mean squared slope of the network's output sums, times the column's variance."""
    slopes = 1 - np.tanh(network.first_sums(columns)) ** 2
    first, second = network.weights
    squares = ((first @ ((slopes.T @ slopes) * (second @ second.T))) * first).sum(axis=1) / len(columns)
    return np.asarray(np.abs(squares) * (columns.var(axis=0) + 1e-12))
