"""Predictions for new rows, with a mark on each cell that the model had no experience of."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from weighin.arrays import Flags, Floats, Ints
from weighin.errors import InputError
from weighin.model.model import Label, Predictor, Target
from weighin.tables.load import load_table
from weighin.tables.records import ReadOptions, Table
from weighin.tables.roles import align

MARKS = ("outside_range", "unseen_category", "missing_input")


@dataclass(frozen=True, eq=False)
class Predicted:
    """One target's predictions: rows x 1, or rows x `classes` of probabilities."""

    name: str
    outputs: Floats
    classes: tuple[Label, ...] = ()

    def series(self) -> pd.Series:
        """The number, or the likeliest class."""
        if self.classes:
            return pd.Series(pd.Series(self.classes).array.take(self.outputs.argmax(axis=1)), name=self.name)
        return pd.Series(self.outputs[:, 0], name=self.name)


@dataclass(frozen=True, eq=False)
class Predictions:
    """The marks are rows x `inputs`: `outside` the training range, an `unseen` category, a `missing` cell."""

    targets: tuple[Predicted, ...]
    row_numbers: Ints
    inputs: tuple[str, ...]
    outside: Flags
    unseen: Flags
    missing: Flags

    def frame(self) -> pd.DataFrame:
        """By row number: each target, each class's probability, and the names of the marked inputs."""
        columns = []
        for target in self.targets:
            columns.append(target.series())
            for at, label in enumerate(target.classes):
                columns.append(pd.Series(target.outputs[:, at], name=f"P({target.name} = {label})"))
        marks = zip(MARKS, (self.outside, self.unseen, self.missing), strict=True)
        columns += [self._names(flags).rename(name) for name, flags in marks]
        return pd.concat(columns, axis=1).set_axis(pd.Index(self.row_numbers, name="row"))

    def _names(self, flags: Flags) -> pd.Series:
        names = np.full(len(flags), "", dtype=object)
        for position in np.flatnonzero(flags.any(axis=0)):
            rows = flags[:, position]
            names[rows] += f"; {self.inputs[position]}"
        return pd.Series(names, dtype="str").str.removeprefix("; ")


@dataclass(frozen=True, eq=False)
class Fitted:
    """What it takes to predict: models that share their inputs, and what they were trained on.

    `targets` pairs each target's name with its model. `ranges` is inputs x 2, the lowest and highest value
    trained on, if that is known. `columns` names every column of the training table, in order.
    """

    targets: tuple[tuple[str, Predictor], ...]
    ranges: Floats | None = None
    columns: tuple[str, ...] = ()

    def as_rows(self, data: Any) -> Any:
        """One row, given as a Series, a dict of cells or a flat array, as a table of one row."""
        names = self.targets[0][1].encoding.names
        if isinstance(data, pd.Series) and (len(names) > 1 or names[0] in data.index):
            return data.to_frame().T.infer_objects()
        if isinstance(data, Mapping) and all(np.ndim(cell) == 0 for cell in data.values()):
            return pd.DataFrame([data])
        is_flat = (
            isinstance(data, np.ndarray | list | tuple) and len(data) and isinstance(data[0], Real | str)
        )
        return [list(data)] if is_flat and len(names) > 1 else data

    def read(self, data: Any, options: ReadOptions) -> Table:
        """New rows as a table. Columns without names take those of the training table."""
        table = load_table(data, options)
        if not _is_unnamed(data, table) or (isinstance(data, str | os.PathLike) and not self._was_unnamed()):
            return table
        names = self._names_for(table.frame.shape[1])
        columns = tuple(
            replace(one, name=name) for one, name in zip(table.reading.columns, names, strict=True)
        )
        return replace(
            table, frame=table.frame.set_axis(names, axis=1), reading=replace(table.reading, columns=columns)
        )

    def predict(self, table: Table) -> Predictions:
        inputs = self.targets[0][1].encoding.inputs
        numbers = [one.name for one in inputs if not one.levels]
        frame = align(table, numbers, {one.name: one.levels for one in inputs if one.levels})
        return self.predict_typed(frame, table.row_numbers)

    def predict_typed(self, frame: pd.DataFrame, row_numbers: Ints) -> Predictions:
        """For a frame whose columns are named, typed and labelled as in training."""
        encoding = self.targets[0][1].encoding
        values = encoding.values(frame)
        missing = frame[encoding.names].isna().to_numpy()
        outside = np.zeros_like(missing)
        if self.ranges is not None:
            is_number = np.array([not one.levels for one in encoding.inputs])
            outside = ((values < self.ranges[:, 0]) | (values > self.ranges[:, 1])) & is_number
        outputs = {
            key: model.predict(values if model.encoding == encoding else model.encoding.values(frame))
            for key, model in {id(model): model for _, model in self.targets}.items()
        }
        targets = tuple(_predicted(name, model.target, outputs[id(model)]) for name, model in self.targets)
        unseen = np.isnan(values) & ~missing
        return Predictions(targets, row_numbers, tuple(encoding.names), outside, unseen, missing)

    def _was_unnamed(self) -> bool:
        return _are_numbered(self.targets[0][1].encoding.names)

    def _names_for(self, width: int) -> list[str]:
        """Position alone would shift every name when new rows leave out a target that stood first."""
        inputs = self.targets[0][1].encoding.names
        targets = {name for name, _ in self.targets}
        layouts = [inputs, [name for name in self.columns if name not in targets], list(self.columns)]
        for names in layouts:
            if len(names) == width and set(inputs) <= set(names):
                return names
        whole = (
            f", or all {len(self.columns)} of the training table" if len(self.columns) > len(inputs) else ""
        )
        raise InputError(
            f"The new rows have {width} columns and no names to match them by. Give the model's "
            f"{len(inputs)} inputs in order{whole}, or name the columns. If samples are in columns, use "
            "--transpose."
        )


def index_like(data: Any, row_numbers: Ints) -> pd.Index:
    """A frame's own index; row numbers for a file; positions from 0 for anything else."""
    if isinstance(data, str | os.PathLike):
        return pd.Index(row_numbers, name="row")
    has_own = isinstance(data, pd.DataFrame) and len(data) == len(row_numbers)
    return data.index if has_own else pd.Index(row_numbers - 1)


def _predicted(name: str, target: Target, outputs: Floats) -> Predicted:
    if target.classes:
        return Predicted(name, outputs, target.classes)
    return Predicted(name, outputs[:, [target.names.index(name)]])


def _is_unnamed(data: Any, table: Table) -> bool:
    if hasattr(data, "columns"):
        return isinstance(data.columns, pd.RangeIndex)
    return not table.reading.header_rows and _are_numbered(list(table.frame.columns))


def _are_numbered(names: Sequence[str]) -> bool:
    return all(name[:1] == "x" and name[1:].isdigit() for name in names)
