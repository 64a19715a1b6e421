"""What reading a table gives: the cells, and an account of how they were read."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from weighin.arrays import Ints

Kind = Literal["number", "category", "date", "id", "constant", "empty"]


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for how a file is read. Everything left unset is found from the file.

    `sheet` and `header_row` count from 1; a `header_row` of 0 means no header. `decimal` is "." or ",".
    """

    sheet: str | int | None = None
    header_row: int | None = None
    range: str | None = None
    transpose: bool | None = None
    encoding: str | None = None
    categorical: tuple[str | int, ...] = ()
    numeric: tuple[str | int, ...] = ()
    variables: tuple[str, ...] = ()
    decimal: str | None = None


@dataclass(frozen=True)
class Column:
    """`strays` are (cell, text) pairs for the first of `stray_count` words among numbers, read as missing.

    `parts` are the upper and lower names under two header rows. `merged` pairs a spelling with the label
    it was counted as. `declared` is true when the user gave the kind. `date_order` is "day first" or
    "month first" when the dates themselves allow either.
    """

    name: str
    kind: Kind
    missing: int = 0
    strays: tuple[tuple[str, str], ...] = ()
    stray_count: int = 0
    parts: tuple[str, ...] = ()
    merged: tuple[tuple[str, str], ...] = ()
    declared: bool = False
    date_order: str = ""


@dataclass(frozen=True)
class Reading:
    """How a table was read. `source` is the file's name, or empty for data from memory.

    `skipped_rows` (first, last) and `skipped_columns` (letters) hold cells that are not part of the table:
    titles, notes and totals. `variables` are those read from a .mat or .npz file.
    """

    source: str
    format: str
    rows: int
    columns: tuple[Column, ...]
    encoding: str = ""
    sheet: str = ""
    header_rows: tuple[int, ...] = ()
    transposed: bool = False
    other_sheets: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    skipped_rows: tuple[tuple[int, int], ...] = ()
    skipped_columns: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` has unique text names, and columns of numbers, pandas categories, booleans or dates.

    `row_numbers` are 1-based, as the user sees them in the file; for data from memory, positions.
    """

    frame: pd.DataFrame
    row_numbers: Ints
    reading: Reading


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table split into the roles of an analysis. The frames and series share rows and a plain index.

    `inputs` holds floats (NaN where missing) and pandas categories of text. A column of `targets` is floats,
    or a pandas category of the user's own labels when it is classes. Rows with no target at all are in
    `unlabelled`, indexed by row number; with several targets a row may still lack some.
    `set_aside` pairs a name with its `Kind`, or with "dropped", "time" or "group_by". `dates` holds the date
    columns that were set aside, and `groups` the inputs that the user named as groups.
    """

    inputs: pd.DataFrame
    targets: pd.DataFrame
    row_numbers: Ints
    reading: Reading
    unlabelled: pd.DataFrame
    dates: pd.DataFrame
    set_aside: tuple[tuple[str, str], ...] = ()
    group_by: pd.Series | None = None
    time: pd.Series | None = None
    groups: tuple[tuple[str, tuple[str, ...]], ...] = ()
