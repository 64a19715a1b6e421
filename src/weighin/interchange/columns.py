"""An encoding as one entry for each network column, which is the form that other tools can compute with."""

from dataclasses import dataclass

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.model.encoding import Encoding
from weighin.model.scale import Scale


@dataclass(frozen=True, eq=False)
class ColumnLayout:
    """`owners` is each column's input, and `levels` the level that it indicates, or -1 for a number."""

    owners: Ints
    levels: Ints
    frequencies: Floats
    fills: Floats
    scales: tuple[Scale, ...]


def column_layout(encoding: Encoding) -> ColumnLayout:
    inputs = [encoding.inputs[owner] for owner in encoding.owners]
    return ColumnLayout(
        encoding.owners,
        np.concatenate([np.arange(one.width) if one.levels else [-1] for one in encoding.inputs]),
        np.concatenate([one.frequencies or [0.0] for one in encoding.inputs]),
        np.array([one.fill for one in inputs], dtype=float),
        tuple(one.scale for one in inputs),
    )
