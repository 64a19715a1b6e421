"""From named columns of cells, wherever they came from, to a typed table and the account of it."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from weighin.arrays import Floats, Ints
from weighin.errors import InputError
from weighin.tables.cells import Cells
from weighin.tables.columns import Typed, Wanted, type_column
from weighin.tables.kinds import counts_rows, extremes, find_kinds
from weighin.tables.names import Parts, find_columns, listed, unique_names
from weighin.tables.records import Column, Kind, Reading, ReadOptions, Table

_LISTED = 50
# A frame carries what its values cannot show, so that it is analysed as its file would be. The entry is one
# string because pandas deep-copies `attrs` at every step.
_ATTRIBUTE = "weighin"


@dataclass(frozen=True, eq=False)
class Heading:
    """What is known of the columns apart from their cells. `settled` kinds are not inferred again."""

    names: list[str]
    parts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    wanted: Mapping[str, Wanted] = field(default_factory=dict)
    settled: Mapping[str, Kind] = field(default_factory=dict)


def make_heading(names: Sequence[str], parts: Sequence[tuple[str, ...]], options: ReadOptions) -> Heading:
    """`names` may be blank or repeated. `parts` has an entry for each name, or none at all."""
    unique = unique_names(names)
    by_name = {name: both for name, both in zip(unique, parts, strict=False) if any(both)}
    return Heading(unique, by_name, wanted_kinds(unique, by_name, options))


def wanted_kinds(names: Sequence[str], parts: Parts, options: ReadOptions) -> dict[str, Wanted]:
    if not (options.categorical or options.numeric):
        return {}
    categories = find_columns(names, options.categorical, parts)
    numbers = find_columns(names, options.numeric, parts)
    if both := [name for name in categories if name in numbers]:
        raise InputError(f"{listed(both)} is given to both --categorical and --numeric.")
    wanted: dict[str, Wanted] = dict.fromkeys(categories, "category")
    return wanted | dict.fromkeys(numbers, "number")


def read_column(
    name: str, cells: Cells, wanted: Wanted, decimal: str, address: Callable[[int], str]
) -> tuple[Any, Column]:
    """A column's values, and its account but for the kind and the count of missing cells."""
    typed = type_column(name, cells, wanted, decimal)
    if wanted == "number":
        typed = _as_numbers(name, typed, cells)
    strays = tuple((address(row), str(cells[row]).strip()[:80]) for row in typed.strays[:_LISTED].tolist())
    merged = typed.merged[:_LISTED]
    return typed.values, Column(
        name,
        "number",
        strays=strays,
        stray_count=len(typed.strays),
        merged=merged,
        date_order=typed.date_order,
    )


def days(moments: Any) -> Floats:
    """Dates as days since 1970."""
    return np.asarray((np.asarray(moments) - np.datetime64(0, "s")) / np.timedelta64(1, "D"))


def _as_numbers(name: str, typed: Typed, cells: Cells) -> Typed:
    if typed.values.dtype.kind == "M":
        return replace(typed, values=days(typed.values))
    if len(typed.strays) and np.isnan(typed.values).all():
        raise InputError(
            f"Column '{name}' holds no numbers: it has words such as '{cells[typed.strays[0]]}'."
        )
    return typed


def is_counter(values: Any) -> bool:
    """Whether a column numbers the rows from 0 or 1, as an index saved with a table does."""
    return bool(values.dtype.kind in "iu" and 0 <= values.min() <= 1 and counts_rows(values))


def finish(
    frame: pd.DataFrame, heading: Heading, accounts: Mapping[str, Column], row_numbers: Ints, reading: Reading
) -> Table:
    """The table of a typed frame. `accounts` holds what `read_column` found, for the columns it read."""
    found = extremes(frame)
    special = {*accounts, *heading.parts, *heading.wanted, *heading.settled}
    columns = []
    for name, kind, missing in zip(
        heading.names, find_kinds(frame, found), found.missing.tolist(), strict=True
    ):
        if name not in special:
            columns.append(Column(name, kind, missing))
            continue
        wanted = heading.wanted.get(name)
        keeps_kind = kind == "empty" or (kind == "constant" and wanted != "category")
        columns.append(
            replace(
                accounts.get(name, Column(name, kind)),
                kind=kind if keeps_kind else wanted or heading.settled.get(name, kind),
                missing=missing,
                parts=heading.parts.get(name, ()),
                declared=wanted is not None,
            )
        )
    if heading.parts or heading.wanted or heading.settled:
        frame.attrs = {_ATTRIBUTE: json.dumps([heading.parts, heading.wanted, heading.settled])}
    return Table(frame, row_numbers, replace(reading, rows=len(frame), columns=tuple(columns)))


def carried_heading(frame: pd.DataFrame, names: list[str]) -> Heading:
    """What `finish` left on a frame, for the columns that it still has."""
    parts, wanted, settled = json.loads(frame.attrs.get(_ATTRIBUTE, "[{}, {}, {}]"))
    present = set(names)
    return Heading(
        names,
        {name: tuple(both) for name, both in parts.items() if name in present},
        {
            name: kind
            for name, kind in wanted.items()
            if name in present and (kind == "category") == isinstance(frame[name].dtype, pd.CategoricalDtype)
        },
        {name: kind for name, kind in settled.items() if name in present and is_counter(frame[name])},
    )
