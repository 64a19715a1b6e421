"""From a data set to numbers and folds: copies counted once, inputs encoded, row order respected."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from weighin.arrays import Floats, Ints
from weighin.errors import InputError
from weighin.inference.folds import Folds, blocked_folds, grouped_folds, shuffled_folds
from weighin.inference.repeats import copied_rows
from weighin.model.encoding import Encoding
from weighin.model.fitting import fit_encoding, read_target
from weighin.model.model import Target
from weighin.pipeline.findings import Note, Scheme, Settings
from weighin.pipeline.notes import cell_notes, row_notes
from weighin.pipeline.row_order import RowOrder
from weighin.tables.records import Dataset
from weighin.tasks import generator

FEWEST_ROWS = 10
_FEWEST_GROUPS = 5


@dataclass(frozen=True, eq=False)
class Prepared:
    """The rows to analyse, in time order where there is one.

    `observed` is rows x targets, NaN where missing, and `kept` gives each row's position in the data set.
    `clocks` are the inputs that plainly drift, although the rows are shuffled because no target seemed to.
    """

    encoding: Encoding
    values: Floats
    targets: tuple[Target, ...]
    observed: Floats
    kept: Ints
    row_numbers: Ints
    folds: Folds
    scheme: Scheme
    notes: tuple[Note, ...]
    clocks: frozenset[str]


def prepare(dataset: Dataset, settings: Settings, confirmed: frozenset[str] = frozenset()) -> Prepared:
    """A target is taken to drift if one of the inputs `confirmed` so far does."""
    if settings.folds < 2:
        raise InputError(f"At least 2 folds are needed; got {settings.folds}.")
    labels = [cells for cells in (dataset.group_by, dataset.time) if cells is not None]
    columns = [cells for frame in (dataset.inputs, dataset.targets) for _, cells in frame.items()]
    copies = copied_rows([_numbers(cells) for cells in (*columns, *labels)])
    kept = np.flatnonzero(~copies)
    if len(kept) < FEWEST_ROWS:
        raise InputError(f"Too few rows: {len(kept)} distinct, and an analysis needs at least {FEWEST_ROWS}.")
    inputs = dataset.inputs.iloc[kept] if copies.any() else dataset.inputs
    encoding = fit_encoding(inputs)
    values = encoding.values(inputs)
    targets, parts = zip(
        *(read_target(cells.iloc[kept]) for _, cells in dataset.targets.items()), strict=True
    )
    observed = np.hstack(parts)
    planner = _Planner(dataset, settings, kept, RowOrder(encoding, values, targets, observed), confirmed)
    order, folds, scheme = planner.plan()
    if order is not None:
        kept, values, observed = kept[order], values[order], observed[order]
    row_numbers, unlabelled = dataset.row_numbers[kept], dataset.unlabelled.index.to_numpy()
    notes = (
        *row_notes("no_target", np.ones(len(unlabelled), bool), unlabelled, list(dataset.targets.columns)),
        *row_notes("repeated_rows", copies, dataset.row_numbers),
        *cell_notes(encoding, values, row_numbers),
    )
    clocks = frozenset(planner.clocks if scheme.kind == "shuffled" else ())
    return Prepared(encoding, values, targets, observed, kept, row_numbers, folds, scheme, notes, clocks)


def _numbers(cells: pd.Series) -> Floats:
    """A column as numbers that keep its equalities and its order, with NaN for a missing cell."""
    if cells.dtype.kind in "fiub":
        return cells.to_numpy(dtype=float, na_value=np.nan)
    codes = pd.factorize(cells, sort=True)[0]
    return np.where(codes < 0, np.nan, codes)


Plan = tuple[Ints | None, Folds, Scheme]


@dataclass(frozen=True, eq=False)
class _Planner:
    """Chooses how rows are held out. A plan is a new order for the rows, if any, and their folds."""

    dataset: Dataset
    settings: Settings
    kept: Ints
    rows: RowOrder
    confirmed: frozenset[str]
    clocks: set[str] = field(default_factory=set)

    @property
    def count(self) -> int:
        return min(self.settings.folds, len(self.kept))

    def plan(self) -> Plan:
        dataset, asked = self.dataset, self.settings.order
        if dataset.group_by is not None:
            return self._by_groups(dataset.group_by)
        if asked == "shuffled":
            return self._shuffled(Scheme("shuffled", "asked", self.count))
        if dataset.time is not None:
            return self._in_blocks(self._order_of(dataset.time), str(dataset.time.name), None)
        if asked == "blocks":
            return self._in_blocks(None, "", None)
        for name, dates in dataset.dates.items():
            order = self._order_of(dates)
            if names := self._drifting(self.rows.take(order), None):
                return self._in_blocks(order, str(name), names)
        if (target := self.rows.sorted_target()) is not None:
            return self._shuffled(Scheme("shuffled", "sorted", self.count, column=target))
        key = self.rows.sorted_input()
        if names := self._drifting(self.rows, key):
            return self._in_blocks(None, "", names)
        if key is None:
            return self._shuffled(Scheme("shuffled", "no_order", self.count))
        return self._shuffled(Scheme("shuffled", "sorted", self.count, column=self.rows.encoding.names[key]))

    def _order_of(self, times: pd.Series) -> Ints:
        return np.argsort(_numbers(times)[self.kept], kind="stable")

    def _drifting(self, rows: RowOrder, key: int | None) -> tuple[str, ...]:
        """The inputs that drift, provided that a target does too. The `clocks` among them are noted."""
        drifts = rows.drifts(key)
        self.clocks.update(drifts.clocks)
        return drifts.inputs if drifts.in_target or drifts.clocks & self.confirmed else ()

    def _shuffled(self, scheme: Scheme) -> Plan:
        strata = next(
            (self.rows.observed[:, at] for at, target in enumerate(self.rows.targets) if target.classes), None
        )
        return (
            None,
            shuffled_folds(len(self.kept), self.count, generator(self.settings.seed, 0), strata),
            scheme,
        )

    def _in_blocks(self, order: Ints | None, column: str, names: tuple[str, ...] | None) -> Plan:
        folds = blocked_folds(len(self.kept), self.count)
        scheme = Scheme(
            "blocks", "drift" if names else "asked", self.count, folds.blocks, column, names or ()
        )
        return order, folds, scheme

    def _by_groups(self, cells: pd.Series) -> Plan:
        groups = pd.factorize(cells.iloc[self.kept], use_na_sentinel=False)[0]
        found = int(groups.max()) + 1
        if found < _FEWEST_GROUPS:
            raise InputError(
                f"{cells.name!r} has only {found} groups, and holding out whole groups needs at least "
                f"{_FEWEST_GROUPS}. Leave out --group-by to use it as an input."
            )
        count = min(self.count, found)
        order = np.argsort(groups, kind="stable")
        folds = grouped_folds(groups[order], count, generator(self.settings.seed, 0))
        return order, folds, Scheme("groups", "asked", count, found, str(cells.name))
