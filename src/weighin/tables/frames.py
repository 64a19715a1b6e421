"""Tables that already have columns: pandas and polars frames, arrays, and the contents of binary files."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from weighin.errors import InputError
from weighin.tables import limits
from weighin.tables.assemble import Heading, carried_heading, finish, read_column, wanted_kinds
from weighin.tables.cells import decimal_mark, text_of
from weighin.tables.columns import Wanted, complex_refusal
from weighin.tables.kinds import dtype_kinds
from weighin.tables.names import join_headers, unique_names
from weighin.tables.records import Column, Reading, ReadOptions, Table

IN_MEMORY = Reading("", "frame", 0, ())
_FEW_CODES = 20


def as_frame(data: Any) -> pd.DataFrame:
    """A pandas view of a frame, a series, a mapping of columns or an array. The data is not copied."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series | pd.Categorical | pd.Index):
        series = pd.Series(data)
        return series.to_frame("" if series.name is None else series.name)
    if type(data).__module__.partition(".")[0] == "polars":
        return _from_polars(data)
    if hasattr(data, "to_pandas"):
        return as_frame(data.to_pandas())
    if hasattr(data, "toarray"):
        limits.check_cells(data.shape[0], data.shape[-1])
        data = data.toarray()
    try:
        return _from_values(data)
    except InputError:
        raise
    except (ValueError, TypeError):
        raise InputError("The data is not a table: its rows or columns differ in length.") from None


def _from_values(data: Any) -> pd.DataFrame:
    is_list = isinstance(data, list | tuple)
    if isinstance(data, Mapping) or (is_list and data and isinstance(data[0], Mapping)):
        return pd.DataFrame(data)
    array = np.asanyarray(data)
    if array.dtype.names:
        return pd.DataFrame(array.ravel())
    if array.ndim == 0:
        raise InputError(f"Expected a file's path, a data frame or an array, not {type(data).__name__}.")
    if array.ndim > 2:
        raise InputError(f"The array has shape {array.shape}; a table has two dimensions, rows and columns.")
    limits.check_cells(len(array), array.shape[-1] if array.ndim == 2 else 1)
    if is_list and array.dtype.kind == "U":
        array = np.array(data, dtype=object)
    frame = pd.DataFrame(array, copy=False)
    return frame.set_axis([""] * frame.shape[1], axis=1)


def _from_polars(data: Any) -> pd.DataFrame:
    """Column by column, since polars' own conversion needs pyarrow."""
    data = data.collect() if hasattr(data, "collect") else data
    columns = {}
    for column in data.get_columns() if hasattr(data, "get_columns") else [data]:
        values = column.to_numpy()
        if values.ndim > 1:
            values = pd.Series(list(values))
        declared = str(column.dtype).startswith(("Categorical", "Enum"))
        columns[column.name] = pd.Categorical(values) if declared else values
    return pd.DataFrame(columns, copy=False)


def turned(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame with its variables in rows, the right way round. Names come from its index or first column."""
    limits.check_shape(frame.shape[1], len(frame))
    if isinstance(frame.index, pd.RangeIndex):
        first = frame.iloc[:, 0]
        if not (first.is_unique and pd.api.types.infer_dtype(first) == "string"):
            return frame.T.set_axis([""] * len(frame), axis=1).reset_index(drop=True)
        frame = frame.iloc[:, 1:].set_axis(first.tolist())
    return frame.T.reset_index(drop=True)


def frame_table(
    data: pd.DataFrame,
    options: ReadOptions,
    reading: Reading = IN_MEMORY,
    parts: Mapping[str, tuple[str, ...]] | None = None,
) -> Table:
    if data.empty:
        raise InputError(f"The table is empty: it has {len(data)} rows and {data.shape[1]} columns.")
    limits.check_shape(*data.shape)
    names, own_parts = column_names(data.columns)
    frame = data.set_axis(pd.Index(names, dtype="str"), axis=1)
    frame.index = pd.RangeIndex(len(frame))
    heading = carried_heading(frame, names)
    all_parts = {**heading.parts, **own_parts, **(parts or {})}
    wanted = {**heading.wanted, **wanted_kinds(names, all_parts, options)}
    heading = replace(heading, parts=all_parts, wanted=wanted)
    frame.attrs = {}
    accounts = _type_columns(frame, heading, options.decimal)
    return finish(frame, heading, accounts, np.arange(1, len(frame) + 1), reading)


def column_names(labels: pd.Index) -> tuple[list[str], dict[str, tuple[str, ...]]]:
    """Unique names, and the other names that some columns answer to."""
    if isinstance(labels, pd.MultiIndex):
        upper = [" ".join(map(_label_text, label[:-1])).strip() for label in labels]
        lower = [_label_text(label[-1]) for label in labels]
        names = unique_names(join_headers(upper, lower))
        return names, dict(zip(names, zip(upper, lower, strict=True), strict=True))
    given = labels.tolist()
    if given[:1] == [0] and given == list(range(len(given))):
        # Unnamed, but one who asks for column 5 of such a frame means its label, not the fifth.
        names = unique_names([""] * len(given))
        return names, {name: ("", str(label)) for label, name in enumerate(names)}
    return unique_names([label if isinstance(label, str) else text_of(label) for label in given]), {}


def _label_text(label: object) -> str:
    text = text_of(label)
    return "" if text.startswith("Unnamed: ") else text


def _type_columns(frame: pd.DataFrame, heading: Heading, decimal: str | None) -> dict[str, Column]:
    """Types, in place, the columns that are not plain numbers already."""
    letters = zip(heading.names, dtype_kinds(frame), strict=True)
    untyped = [name for name, letter in letters if letter not in "fiub" or name in heading.wanted]
    cells = {name: _cells(name, frame[name], heading.wanted.get(name)) for name in untyped}
    loose = {name: values for name, values in cells.items() if isinstance(values, np.ndarray)}
    decimal = decimal or decimal_mark(cell for values in loose.values() for cell in values[:100])
    accounts = {}
    for name, values in cells.items():
        if isinstance(values, np.ndarray):
            wanted = heading.wanted.get(name)
            values, accounts[name] = read_column(name, values, wanted, decimal, lambda row: f"row {row + 1}")
        frame[name] = values
    return accounts


def _cells(name: str, column: pd.Series, wanted: Wanted) -> Any:
    """A column as an array to be typed, or as categories when the user has made it so."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype) and wanted != "number":
        return pd.Categorical(column).remove_unused_categories()
    if dtype.kind == "c":
        raise complex_refusal(name)
    if isinstance(dtype, pd.PeriodDtype):
        return column.dt.to_timestamp().to_numpy()
    if dtype.kind == "M":
        return pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy()
    if dtype.kind == "m":
        return column.dt.total_seconds().to_numpy(dtype=float, na_value=np.nan)
    if dtype.kind in "fiu":
        return column.to_numpy(dtype=float, na_value=np.nan) if column.hasnans else column.to_numpy()
    cells = column.to_numpy(dtype=object)
    if isinstance(cells[0], bytes):
        return np.array(
            [cell.decode(errors="replace") if isinstance(cell, bytes) else cell for cell in cells], object
        )
    return pd.Categorical(cells) if wanted is None and _are_codes(column) else cells


def _are_codes(column: pd.Series) -> bool:
    """A few whole numbers that were made text on purpose, such as the classes "1", "2" and "7"."""
    if pd.api.types.infer_dtype(column) != "string":
        return False
    labels = column.dropna().unique()
    return len(labels) <= min(_FEW_CODES, len(column) // 3) and all(label.isdigit() for label in labels)
