"""Inputs and targets given apart, as X and y, joined into one table."""

from dataclasses import replace
from typing import Any

import pandas as pd

from weighin.errors import InputError
from weighin.tables.frames import IN_MEMORY, as_frame, column_names, frame_table, turned
from weighin.tables.names import unique_names
from weighin.tables.records import ReadOptions, Table


def join_pair(X: Any, y: Any, options: ReadOptions) -> tuple[Table, list[str]]:
    inputs, targets = as_frame(X), as_frame(y)
    if inputs.empty or targets.empty:
        raise InputError(f"{'X' if inputs.empty else 'y'} is empty.")
    labelled = all(isinstance(one, pd.DataFrame | pd.Series) for one in (X, y))
    if labelled and not options.transpose:
        targets = _by_label(inputs.index, targets)
    turn_inputs, turn_targets = _orientation(inputs.shape, targets.shape, options.transpose)
    inputs, targets = turned(inputs) if turn_inputs else inputs, turned(targets) if turn_targets else targets
    names, parts = column_names(inputs.columns)
    left = inputs.set_axis(names, axis=1).reset_index(drop=True)
    right = targets.set_axis(_target_names(targets.columns), axis=1).reset_index(drop=True)
    # A target that X also holds would explain itself.
    if copies := [name for name in right if name in left and left[name].equals(right[name])]:
        left = left.drop(columns=copies)
    frame = pd.concat([left, right], axis=1)
    if not frame.columns.is_unique:
        frame.columns = pd.Index(unique_names(frame.columns.tolist()))
    frame.attrs = inputs.attrs
    table = frame_table(frame, options, replace(IN_MEMORY, transposed=turn_inputs), parts)
    return table, frame.columns[left.shape[1] :].tolist()


def _target_names(labels: pd.Index) -> list[str]:
    if all(label == "" for label in labels) or labels.tolist() == list(range(len(labels))):
        return ["y"] if len(labels) == 1 else [f"y{place + 1}" for place in range(len(labels))]
    return column_names(labels)[0]


def _orientation(
    inputs: tuple[int, int], targets: tuple[int, int], transpose: bool | None
) -> tuple[bool, bool]:
    """Whether X and y each hold their samples in columns, as MATLAB's networks want them."""
    for turn_inputs in (False, True) if transpose is None else (transpose,):
        for turn_targets in (False, True):
            if inputs[turn_inputs] == targets[turn_targets] and (
                inputs[turn_inputs] > 1 or targets == (1, 1)
            ):
                return turn_inputs, turn_targets
    raise InputError(
        f"X has {inputs[bool(transpose)]:,} rows and y has {max(targets):,}. Both need a row for each sample."
    )


def _by_label(index: pd.Index, targets: pd.DataFrame) -> pd.DataFrame:
    """The rows of y for those of X: by label or by position, whichever alone makes sense."""
    own = targets.index
    if own.equals(index):
        return targets
    reset = [one.equals(pd.RangeIndex(len(one))) for one in (index, own)]
    covered = own.is_unique and own.nlevels == index.nlevels and bool(index.isin(own).all())
    if len(own) != len(index):
        return targets.loc[index] if covered and not any(reset) else targets
    if covered and not any(reset):
        return targets.loc[index]
    if any(reset) and not covered:
        return targets
    raise InputError(
        "X and y have different indexes, so it is unclear which rows belong together. "
        "Pass y.loc[X.index] to match them by label, or y.to_numpy() to match them by position."
    )
