"""What the order of a table's rows shows: that it is sorted, or that its columns drift."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from weighin.arrays import Flags, Floats, Ints
from weighin.inference.order import drift_evidence, drifting, is_planned, is_sorted
from weighin.model.encoding import Encoding
from weighin.model.model import Target

_FEWEST_ROWS = 40
# An input's drift counts by itself only at this multiple of the usual evidence.
_PLAINLY = 1.5


@dataclass(frozen=True)
class Drifts:
    """The `inputs` that drift, and whether a target does too.

    `clocks` are those that drift beyond doubt and not by design, so that a model could tell the time by them.
    """

    inputs: tuple[str, ...] = ()
    clocks: frozenset[str] = frozenset()
    in_target: bool = False


@dataclass(frozen=True, eq=False)
class RowOrder:
    """Rows of `values`, with a standardising `encoding`, and of `observed`, with a column for each target."""

    encoding: Encoding
    values: Floats
    targets: Sequence[Target]
    observed: Floats

    def take(self, order: Ints) -> "RowOrder":
        return replace(self, values=self.values[order], observed=self.observed[order])

    def sorted_target(self) -> str | None:
        pairs = zip(self.targets, self.observed.T, strict=True)
        return next((one.names[0] for one, cells in pairs if is_sorted(cells, bool(one.classes))), None)

    def sorted_input(self) -> int | None:
        inputs = enumerate(self.encoding.inputs)
        return next((at for at, one in inputs if is_sorted(self.values[:, at], bool(one.levels))), None)

    def drifts(self, key: int | None) -> Drifts:
        """What drifts, beyond what follows from the rows being sorted by the input `key`."""
        if len(self.values) < _FEWEST_ROWS:
            return Drifts()
        inputs, owners = self.encoding.inputs, self.encoding.owners
        sorted_by = None if key is None else self.values[:, key]
        columns = self.encoding.encode(self.values, kind=np.float32)
        evidence = drift_evidence(columns, sorted_by)
        slow = evidence > 1
        names = tuple(inputs[at].name for at in np.unique(owners[slow]) if at != key)
        if not names:
            return Drifts()
        plain = np.unique(owners[evidence > _PLAINLY])
        clocks = (
            inputs[at].name for at in plain if not is_planned(self.values[:, at], bool(inputs[at].levels))
        )
        left = self._unexplained(columns, ~slow & (owners != key))
        return Drifts(names, frozenset(clocks), bool(drifting(left, sorted_by).any()))

    def _unexplained(self, columns: Floats, quick: Flags) -> Floats:
        """The targets as ranks or indicators, less what the `quick` columns explain, which hides a drift."""
        ranked = np.column_stack(
            [
                one.encode(cells[:, None]) if one.classes else pd.Series(cells).rank(pct=True).fillna(0.5)
                for one, cells in zip(self.targets, self.observed.T, strict=True)
            ]
        )
        if not quick.any() or quick.sum() >= len(columns) / 4:
            return ranked
        step, centred = 1 + len(columns) // 20_000, columns[:, quick] - columns[:, quick].mean(axis=0)
        slopes = np.linalg.lstsq(centred[::step], ranked[::step] - ranked.mean(axis=0))[0]
        return np.asarray(ranked - centred @ slopes)
