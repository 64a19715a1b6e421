"""Draw stand-ins for inputs, either freely or given the other inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weighin.arrays import Flags, Floats, Ints
from weighin.inference.dependence import Dependence, fit_dependence
from weighin.inference.drift import with_drift
from weighin.inference.order import is_planned
from weighin.model.encoding import Encoding
from weighin.training.objective import Batch, sample_rows

_MOST_ROWS = 10_000
_TALL_ROWS = 3000
# Rarer levels of a category are modelled as one.
_MOST_LEVELS = 12


def donors(usable: Flags, draws: int, rng: np.random.Generator) -> Ints:
    """Draws x rows of usable rows other than the row itself, each of them used equally often in a draw."""
    pool = rng.permutation(np.flatnonzero(usable))
    places = rng.integers(len(pool), size=len(usable))
    places[pool] = np.arange(len(pool))
    steps = 1 + np.arange(draws) % max(len(pool) - 1, 1)
    return pool.take(places + steps[:, None], mode="wrap")


@dataclass(frozen=True, eq=False)
class Replacer:
    """The rows' `values`, with a standardising `encoding`. Not seeing the target, it may use all rows."""

    encoding: Encoding
    values: Floats
    places: Ints | None = None

    @property
    def tall(self) -> bool:
        """Whether a call on a column outlasts the handing over of Python's lock, so that threads pay."""
        return len(self.values) >= _TALL_ROWS

    @cached_property
    def _in_order(self) -> bool:
        return self.places is not None and bool((np.diff(self.places) == 1).all())

    @cached_property
    def _has_gaps(self) -> Flags:
        return np.asarray(np.isnan(self.values).any(axis=0))

    @cached_property
    def columns(self) -> Floats:
        return self.encoding.encode(self.values, kind=np.float32)

    @cached_property
    def unit_columns(self) -> Floats:
        centred = self.columns - self.columns.mean(axis=0)
        return np.asarray(centred / (np.linalg.norm(centred, axis=0) + 1e-12))

    def correlations(self, inputs: Sequence[int]) -> Floats:
        """For every input, its largest absolute correlation with each of `inputs`: inputs x all inputs."""
        owners, own = self.encoding.owners, self.encoding.columns_of(inputs)
        table = np.abs(self.unit_columns[:, own].T @ self.unit_columns)
        table = np.maximum.reduceat(table, np.searchsorted(owners, np.arange(owners[-1] + 1)), axis=1)
        return np.maximum.reduceat(table, np.flatnonzero(np.diff(owners[own], prepend=-1)), axis=0)

    def own_shares(self) -> Floats:
        """For each input, the share of its variance that its closest partner leaves."""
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
            if self._has_gaps[position]:
                fewer = usable & ~np.isnan(self.values[:, position])
                if fewer.sum() >= (max(len(usable) / 4, 5) if turn else 2):
                    usable = fewer
        return usable

    def free(self, inputs: Sequence[int], draws: int, rng: np.random.Generator) -> tuple[Floats, Flags]:
        """Other rows' values (draws x rows x inputs), and the rows on which they can be compared."""
        usable = self.present(inputs)
        return self.values[:, inputs].take(donors(usable, draws, rng), axis=0), usable

    def dependence(
        self, position: int, without: Sequence[int], rng: np.random.Generator, quick: bool
    ) -> Dependence:
        """Model one input from all inputs except `without`, which includes it, and from its own drift."""
        inputs, rows = self.encoding.inputs, np.flatnonzero(self.present([position]))
        found = self._from_others(position, without, rows, rng, quick)
        if not self._in_order or is_planned(self.values[:, position], bool(inputs[position].levels)):
            return found
        numbers = self.encoding.columns_of([parent for parent in found.parents if not inputs[parent].levels])
        parents = None if inputs[position].levels else self.columns[:, numbers]
        return with_drift(found, rows, self._wanted(position, rows), parents)

    def _from_others(
        self, position: int, without: Sequence[int], rows: Ints, rng: np.random.Generator, quick: bool
    ) -> Dependence:
        owners = self.encoding.owners
        given = np.flatnonzero(~np.isin(owners, without))
        rows = rows[sample_rows(len(rows), _MOST_ROWS, rng, self.places is not None)]
        categorical, wanted = bool(self.encoding.inputs[position].levels), self._wanted(position, rows)
        if categorical and (source := self._determining(position, without, rows)) is not None:
            return Dependence(self._wanted(position, slice(None)), 0.0, 0.0, (source,), (source,))
        if not len(given) or not np.ptp(wanted, axis=0).any():
            return Dependence(np.tile(wanted.mean(axis=0), (len(self.values), 1)))
        columns, places = self.columns[:, given], None if self.places is None else self.places[rows]
        batch = Batch.of(columns if len(rows) == len(columns) else columns[rows], wanted, categorical, places)
        return fit_dependence(batch, columns, owners[given], rng, quick)

    def _wanted(self, position: int, rows: Ints | slice) -> Floats:
        """An input in the form of `Dependence.fitted`."""
        if not self.encoding.inputs[position].levels:
            return self.columns[rows, self.encoding.columns_of([position])[0], None].astype(float)
        pooled, levels = self._pooled_levels(position), np.nan_to_num(self.values[rows, position]).astype(int)
        return np.asarray(np.eye(pooled.max() + 1)[pooled[levels]])

    def conditional(
        self, dependences: dict[int, Dependence], draws: int, rng: np.random.Generator
    ) -> tuple[Floats, Flags]:
        """Like `free`, but each draw keeps what the other inputs imply, and takes only the rest from a donor.

        Donors have a similar prediction, so the spread may change with the level, or lie within the `reach`.
        A group shares its donors.
        """
        parents = [parent for dependence in dependences.values() for parent in dependence.parents]
        usable = self.present(list(dict.fromkeys([*dependences, *parents])))
        leading, rows = min(dependences.values(), key=lambda one: one.unexplained), int(usable.sum())
        if reach := max(dependence.reach for dependence in dependences.values()):
            lenders = _neighbours(np.arange(len(usable), dtype=float), usable, 2 * reach + 1, draws, rng)
        elif leading.parents:
            lenders = _neighbours(leading.fitted[:, 0], usable, max(20, int(2 * np.sqrt(rows))), draws, rng)
        else:
            lenders = donors(usable, draws, rng)
        drawn = np.empty((draws, len(usable), len(dependences)))
        for at, (position, dependence) in enumerate(dependences.items()):
            one, own = self.encoding.inputs[position], self.values[:, position]
            if not dependence.parents and dependence.drift is None:
                drawn[..., at] = own[lenders]
            elif one.levels:
                drawn[..., at] = self._levels(position, dependence.expected, draws, rng)
            else:
                fitted = dependence.expected[:, 0]
                moved = one.scale.inverse(fitted + (one.encode(own)[:, 0] - fitted)[lenders])
                drawn[..., at] = np.clip(moved, np.nanmin(own), np.nanmax(own))
        return drawn, usable

    def _determining(self, position: int, without: Sequence[int], rows: Ints) -> int | None:
        """Another input whose value gives away a category's level, as a site's name and number do."""
        levels, width = self.values[rows, position].astype(int), self.encoding.inputs[position].width
        errors = len(rows) - np.bincount(levels).max()
        for other in np.setdiff1d(np.arange(self.values.shape[1]), without).tolist():
            kinds, codes = np.unique(self.values[rows, other], return_inverse=True)
            if len(kinds) <= min(len(rows) / 3, 4 * width):
                counts = np.bincount(codes * width + levels, minlength=len(kinds) * width).reshape(-1, width)
                if len(rows) - counts.max(axis=1).sum() < 0.02 * errors:
                    return int(other)
        return None

    def _pooled_levels(self, position: int) -> Ints:
        frequencies = np.array(self.encoding.inputs[position].frequencies)
        return np.minimum(np.argsort(np.argsort(-frequencies)), _MOST_LEVELS - 1)

    def _levels(self, position: int, chances: Floats, draws: int, rng: np.random.Generator) -> Floats:
        """Draws from the pooled levels' `chances`, and within the pool of rare levels by their frequency."""
        pooled, edges = self._pooled_levels(position), np.maximum(chances, 0).cumsum(axis=1)
        picks = (rng.random((draws, len(chances), 1)) > edges[:, :-1] / edges[:, -1:]).sum(axis=-1)
        levels: Floats = np.argsort(pooled)[picks].astype(float)
        rare, last = np.flatnonzero(pooled == pooled.max()), picks == pooled.max()
        frequencies = np.array(self.encoding.inputs[position].frequencies)[rare] + 1e-12
        levels[last] = rng.choice(rare, last.sum(), p=frequencies / frequencies.sum())
        return levels


def _neighbours(fitted: Floats, usable: Flags, width: int, draws: int, rng: np.random.Generator) -> Ints:
    """Draws x rows from the `width` usable rows whose fitted values are nearest to the row's own."""
    pool = np.flatnonzero(usable)
    pool = pool[np.argsort(fitted[pool] + 1e-9 * rng.random(len(pool)))]
    width = min(len(pool), width)
    places = np.empty(len(fitted), int)
    places[pool], places[~usable] = np.arange(len(pool)), np.searchsorted(fitted[pool], fitted[~usable])
    firsts = np.clip(places - width // 2, 0, len(pool) - width)
    return np.asarray(pool[firsts + rng.integers(width, size=(draws, len(fitted)))])
