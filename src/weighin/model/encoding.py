"""From a table's columns to the columns that a network sees.

Two matrices are named throughout. *Values* are rows x inputs in the user's units, with a category as its
level's position and NaN for a missing cell or an unseen level. *Columns* are what the network receives.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike

from weighin.arrays import Floats, Ints
from weighin.model.scale import Scale


@dataclass(frozen=True)
class Input:
    """One input. A number is one column, with `fill` for missing cells.

    A category has `levels` and one column for each: its indicator less the level's entry in `frequencies`,
    so that a missing or unseen level is all zeros.
    """

    name: str
    scale: Scale = field(default_factory=Scale)
    fill: float = 0.0
    levels: tuple[str, ...] = ()
    frequencies: tuple[float, ...] = ()

    @property
    def width(self) -> int:
        return len(self.levels) or 1

    def encode(self, values: Floats) -> Floats:
        """Columns (... x width) for this input's values (...)."""
        missing = np.isnan(values)
        if not self.levels:
            return self.scale.forward(np.where(missing, self.fill, values))[..., None]
        columns: Floats = (values[..., None] == np.arange(self.width)) - np.array(self.frequencies)
        columns[missing] = 0
        return columns


@dataclass(frozen=True)
class Encoding:
    inputs: tuple[Input, ...]

    @property
    def names(self) -> list[str]:
        return [one.name for one in self.inputs]

    @cached_property
    def owners(self) -> Ints:
        """For each network column, the position of its input."""
        return np.repeat(np.arange(len(self.inputs)), [one.width for one in self.inputs])

    def columns_of(self, inputs: Sequence[int]) -> list[int]:
        """The network columns of some inputs, in the order given."""
        firsts = np.searchsorted(self.owners, inputs).tolist()
        widths = [self.inputs[position].width for position in inputs]
        return [first + step for first, width in zip(firsts, widths, strict=True) for step in range(width)]

    def values(self, frame: pd.DataFrame) -> Floats:
        """Values from a typed table that has a column named after each input."""
        values = np.empty((len(frame), len(self.inputs)), order="F")
        for position, one in enumerate(self.inputs):
            cells = frame[one.name]
            if one.levels:
                codes = pd.Index(one.levels).get_indexer(pd.Index(cells.astype("str")))
                values[:, position] = np.where(codes < 0, np.nan, codes)
            else:
                values[:, position] = cells.to_numpy(dtype=float, na_value=np.nan)
        return values

    def encode(self, values: Floats, inputs: Sequence[int] | None = None, kind: DTypeLike = float) -> Floats:
        """Columns (... x columns) for values (... x inputs); with `inputs`, `values` holds only those."""
        chosen = np.arange(len(self.inputs)) if inputs is None else np.asarray(inputs, int)
        widths = np.bincount(self.owners)[chosen]
        starts = np.cumsum(widths) - widths
        columns = np.empty((*values.shape[:-1], widths.sum()), kind)
        fills, centres, spreads = self._plain_scales[:, chosen]
        plain = ~np.isnan(fills) & (len(chosen) >= 8 and values.size < 1 << 22)
        if plain.any():
            # Many plain numbers at once: a call for each would be most of the cost on a wide table.
            filled = np.where(np.isnan(values[..., plain]), fills[plain], values[..., plain])
            columns[..., starts[plain]] = (filled - centres[plain]) / spreads[plain]
        for at in np.flatnonzero(~plain).tolist():
            one = self.inputs[chosen[at]]
            columns[..., starts[at] : starts[at] + one.width] = one.encode(values[..., at])
        return columns

    @cached_property
    def _plain_scales(self) -> Floats:
        """Fills, centres and spreads (3 x inputs); NaN where an input is more than shifted and stretched."""
        table = np.full((3, len(self.inputs)), np.nan)
        for at, one in enumerate(self.inputs):
            if not one.levels and one.scale == Scale(one.scale.centre, one.scale.spread):
                table[:, at] = one.fill, one.scale.centre, one.scale.spread
        return table


def value_ranges(values: Floats) -> Floats:
    """Each input's lowest and highest value: inputs x 2."""
    return np.column_stack([np.fmin.reduce(values), np.fmax.reduce(values)])
