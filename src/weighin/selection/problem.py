"""The rows on which inputs are selected, and what each outer fold may see of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.inference.folds import Folds
from weighin.model.encoding import Encoding
from weighin.model.model import Target
from weighin.model.sampling import even_rows
from weighin.selection.sample import Sample

FOLDS = 5
ALL_ROWS = -1
"""In place of a fold: nothing is held out."""

_FEWEST_OF_A_CLASS = 50


@dataclass(frozen=True, eq=False)
class Problem:
    """`values` as in `Encoding`. `observed` is rows x target names, with a class as its position."""

    encoding: Encoding
    values: Floats
    target: Target
    observed: Floats
    folds: Folds

    @property
    def classes(self) -> bool:
        return bool(self.target.classes)

    @cached_property
    def columns(self) -> Floats:
        parts = zip(self.encoding.inputs, self.values.T, strict=True)
        return np.hstack([one.encode(cells).astype(np.float32) for one, cells in parts])

    @cached_property
    def targets(self) -> Floats:
        return self.target.encode(self.observed)

    def training_rows(self, fold: int, most: int) -> Ints:
        """The rows outside a fold, thinned to about `most` without losing a rare class."""
        rows = np.flatnonzero(self.folds.fold != fold)
        kept = [rows[even_rows(len(rows), most)]]
        for label in range(len(self.target.classes) if len(rows) > most else 0):
            if (self.observed[kept[0], 0] == label).sum() < _FEWEST_OF_A_CLASS:
                mine = rows[self.observed[rows, 0] == label]
                kept.append(mine[even_rows(len(mine), _FEWEST_OF_A_CLASS)])
        return np.unique(np.concatenate(kept))

    def sample(self, rows: Ints) -> Sample:
        return Sample.of(self.columns[rows], self.encoding.owners, self.targets[rows], self.classes)

    def held_out(self, fold: int) -> Floats:
        """The columns of a fold's own rows."""
        return self.columns.compress(self.folds.fold == fold, axis=0)

    def encoding_of(self, members: tuple[int, ...]) -> Encoding:
        return replace(self.encoding, inputs=tuple(self.encoding.inputs[at] for at in members))
