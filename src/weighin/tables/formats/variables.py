"""From the named arrays of a .mat or .npz file to one table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from weighin.errors import InputError
from weighin.tables import limits
from weighin.tables.frames import frame_table
from weighin.tables.grid import Grid
from weighin.tables.names import fold, unique_names
from weighin.tables.orientation import scale_runs_along
from weighin.tables.records import Reading, ReadOptions, Table
from weighin.tables.sheets import grid_table

Variables = Mapping[str, Any]


def variables_table(variables: Variables, options: ReadOptions, reading: Reading) -> Table:
    """Matrices and vectors that share a length stand side by side, whichever way round each is stored."""
    usable = {name: _flat(value) for name, value in variables.items() if _is_usable(value)}
    if not usable:
        shapes = f" It has {_described(variables)}." if variables else ""
        raise InputError(f"The file holds no matrix, vector or table.{shapes}")
    chosen = (
        _asked_for(usable, options.variables) if options.variables else _evident(usable, options.transpose)
    )
    reading = replace(reading, variables=tuple(chosen))
    main = max(chosen, key=lambda name: (chosen[name].ndim, chosen[name].size))
    if len(chosen) == 1 and isinstance(chosen[main], np.ndarray) and chosen[main].dtype.kind in "OU":
        return grid_table(Grid(chosen[main].astype(object).reshape(len(chosen[main]), -1)), options, reading)
    rows = _sample_count(chosen, main, options.transpose)
    turn = chosen[main].ndim == 2 and (len(chosen[main]) != rows or bool(options.transpose))
    frame, parts = _side_by_side(usable, chosen, main, rows, turn)
    return frame_table(frame, options, replace(reading, transposed=turn), parts if len(chosen) > 1 else None)


def _side_by_side(
    usable: Variables, chosen: Variables, main: str, rows: int, turn: bool
) -> tuple[pd.DataFrame, dict[str, tuple[str, ...]]]:
    """The main matrix is unnamed, unless the file lists names. Columns answer to their variable too."""
    frames = {name: _frame(name, value, rows, turn) for name, value in chosen.items()}
    limits.check_shape(rows, sum(frame.shape[1] for frame in frames.values()))
    names: list[str] = []
    parts: list[tuple[str, ...]] = []
    for name, frame in frames.items():
        own = frame.columns.tolist()
        if chosen[name].ndim == 2 and isinstance(chosen[name], np.ndarray):
            given = _names_in(usable, chosen, len(own))
            names += given or ([""] * len(own) if name == main else own)
        else:
            names += map(str, own)
        parts += [(name, str(label)) for label in own]
    frame = pd.concat(frames.values(), axis=1).set_axis(unique_names(names), axis=1)
    by_name = {name: both for name, both in zip(frame.columns, parts, strict=True) if both != (name, name)}
    return frame, by_name


def _is_usable(value: Any) -> bool:
    return bool(value.size > 1 and sum(length > 1 for length in value.shape) <= 2)


def _flat(value: Any) -> Any:
    """A frame, a matrix, or a vector with one dimension."""
    if isinstance(value, pd.DataFrame) or value.dtype.names:
        return pd.DataFrame(value)
    value = value.squeeze()
    if value.dtype.kind in "ST":
        return value.astype(object if value.dtype.kind == "T" else str)
    return value.astype(value.dtype.newbyteorder("="), copy=False)


def _described(variables: Variables) -> str:
    shapes = [f"{name} ({' x '.join(map(str, value.shape)) or 1})" for name, value in variables.items()]
    return ", ".join(shapes[:20]) + (", ..." if len(shapes) > 20 else "")


def _asked_for(usable: Variables, wanted: Sequence[str]) -> Variables:
    chosen = {}
    for text in (piece.strip() for one in wanted for piece in one.split(",")):
        matches = [text] if text in usable else [name for name in usable if fold(name) == fold(text)]
        if len(matches) != 1:
            raise InputError(f"There is no variable '{text}'. The file has {_described(usable)}.")
        chosen[matches[0]] = usable[matches[0]]
    return chosen


def _evident(usable: Variables, transpose: bool | None) -> Variables:
    """The variables that plainly belong together: one table, or inputs with targets of the same length."""
    matrices = sorted(
        (name for name in usable if usable[name].ndim == 2), key=lambda name: -usable[name].size
    )
    tables = [name for name in matrices if isinstance(usable[name], pd.DataFrame)]
    if len(matrices) > 0 and tables == matrices[:1]:
        return {tables[0]: usable[tables[0]]}
    vectors = {name: value for name, value in usable.items() if value.ndim == 1}
    lengths = _evident_lengths([usable[name] for name in matrices], list(vectors.values()), transpose)
    if len(tables) > 1 or len(lengths) != 1:
        raise InputError(
            f"The file has {_described(usable)}, and it is unclear which belong together. "
            "Name the inputs and the targets with --variable NAME --variable NAME."
        )
    beside = [name for name, value in vectors.items() if len(value) in lengths]
    return {name: usable[name] for name in (*matrices, *beside)}


def _evident_lengths(matrices: list[Any], vectors: list[Any], transpose: bool | None) -> set[int]:
    """The counts of samples that the variables allow; none where they may be a training and a test set."""
    if not matrices:
        return {max(map(len, vectors))}
    main, *others = matrices
    lengths = set(main.shape if transpose is None else [main.shape[transpose]])
    measured = lengths & {len(vector) for vector in vectors if not _is_axis(vector)}
    if not others:
        # A sorted target looks like an axis, and is kept if it is as long as the matrix is tall, or as its
        # long side is when that leaves too few rows.
        return measured or {max(lengths) if len(main) < limits.MIN_ROWS or transpose else len(main)}
    shared = {length for length in lengths & set(others[0].shape) if length >= limits.MIN_ROWS}
    return shared if len(others) == 1 and others[0].size < main.size and measured <= shared else set()


def _is_axis(vector: Any) -> bool:
    """Whether a vector looks like the names or wavelengths of a matrix's columns."""
    if vector.dtype.kind in "fiu":
        steps = np.diff(vector.astype(float))
        return bool((steps > 0).all() or (steps < 0).all())
    return _are_names(vector)


def _are_names(vector: Any) -> bool:
    return all(isinstance(cell, str) for cell in vector) and len(set(vector)) == len(vector)


def _names_in(usable: Variables, chosen: Variables, count: int) -> list[str]:
    """Names for a matrix's columns, where the file has just one list of the right length."""
    lists = [
        one
        for name, one in usable.items()
        if name not in chosen and one.shape == (count,) and _are_names(one)
    ]
    return [str(name).strip() for name in lists[0]] if len(lists) == 1 else []


def _sample_count(chosen: Variables, main: str, transpose: bool | None) -> int:
    shape = chosen[main].shape
    if isinstance(chosen[main], pd.DataFrame) or len(shape) == 1:
        lengths = shape[:1]
    else:
        lengths = shape if transpose is None else (shape[transpose],)
    shared = [length for length in lengths if all(length in value.shape for value in chosen.values())]
    if not shared:
        raise InputError(
            f"The variables {_described(chosen)} have no length in common, so their rows cannot be matched."
        )
    return int(shared[-1] if len(shared) > 1 and _samples_in_columns(chosen[main]) else shared[0])


def _samples_in_columns(matrix: Any) -> bool:
    rows, columns = matrix.shape
    if columns <= rows or matrix.dtype.kind not in "fiu":
        return False
    scale = scale_runs_along(matrix[:300, :300].astype(float))
    return scale == "rows" or (scale is None and rows < limits.MIN_ROWS and columns >= 5 * limits.MIN_ROWS)


def _frame(name: str, value: Any, rows: int, turn: bool) -> pd.DataFrame:
    if isinstance(value, pd.DataFrame):
        return value
    if value.ndim == 1:
        return pd.DataFrame({name.rpartition(".")[2]: value})
    matrix = value.T if value.shape[1] == rows and (turn or len(value) != rows) else value
    limits.check_shape(*matrix.shape)
    return pd.DataFrame(
        matrix, columns=[f"{name}{place + 1}" for place in range(matrix.shape[1])], copy=False
    )
