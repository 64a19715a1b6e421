"""Tables and columns as the public functions take them."""

from collections.abc import Iterable, Sequence
from typing import Any, TypedDict, Unpack

import pandas as pd

from weighin.errors import InputError
from weighin.tables.load import load_table, table_from_arrays
from weighin.tables.records import Reading, ReadOptions, Table
from weighin.tables.roles import assign_roles, columns_named

Columns = str | int | Sequence[str | int]
"""One column or several, each a name, a position from 1, or a range such as "8-16"."""


class ReadKeywords(TypedDict, total=False):
    """Overrides for how a file is read; see `ReadOptions`."""

    sheet: str | int | None
    header_row: int | None
    range: str | None
    transpose: bool | None
    encoding: str | None
    decimal: str | None
    categorical: Columns | None
    numeric: Columns | None
    variables: str | Sequence[str] | None


def read_table(path: Any, **reading: Unpack[ReadKeywords]) -> pd.DataFrame:
    """A file's table, as the commands read it.

    `sheet`, `header_row`, `range`, `transpose`, `encoding`, `decimal`, `categorical`, `numeric` and
    `variables` override what is found from the file.
    """
    return load_table(path, read_options(reading)).frame


def inspect_table(
    source: Any, target: Columns | None, drop: Columns | None, **reading: Unpack[ReadKeywords]
) -> tuple[Reading, tuple[tuple[str, str], ...]]:
    """How a table is read, and which columns an analysis would set aside and why."""
    table = load_table(source, read_options(reading))
    if target:
        dataset = assign_roles(table, targets=several(target), drop=several(drop))
        return dataset.reading, dataset.set_aside
    columns = table.reading.columns
    set_aside = {one.name: str(one.kind) for one in columns if one.kind not in ("number", "category")}
    dropped = columns_named(table, several(drop))
    return table.reading, tuple((set_aside | dict.fromkeys(dropped, "dropped")).items())


def read_options(keywords: ReadKeywords) -> ReadOptions:
    if unknown := keywords.keys() - ReadKeywords.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    options: dict[str, Any] = dict(keywords)
    for name in ("categorical", "numeric", "variables"):
        options[name] = several(options.get(name))
    return ReadOptions(**options)


def several(columns: Any) -> tuple[Any, ...]:
    """None, one column or many, as a tuple."""
    if columns is None:
        return ()
    return tuple(columns) if isinstance(columns, Iterable) and not isinstance(columns, str) else (columns,)


def table_and_targets(
    data: Any, y: Any, target: Columns | None, options: ReadOptions
) -> tuple[Table, Sequence[str | int]]:
    """From the two ways to call: a table with `target`, or inputs with `y`."""
    if y is not None and target is not None:
        raise InputError("Give either y, the target's values, or target, its column; not both.")
    if isinstance(y, str | int):
        y, target = None, y
    if y is not None:
        return table_from_arrays(data, y, options)
    return load_table(data, options), several(target)
