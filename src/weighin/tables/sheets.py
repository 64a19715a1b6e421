"""From a grid of cells to a table."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from weighin.arrays import Ints
from weighin.errors import InputError
from weighin.tables import limits
from weighin.tables.assemble import finish, is_counter, make_heading, read_column
from weighin.tables.cells import decimal_mark
from weighin.tables.columns import is_whole
from weighin.tables.grid import Grid
from weighin.tables.header import header_names
from weighin.tables.layout import Layout, find_layout
from weighin.tables.orientation import variables_in_rows
from weighin.tables.records import Reading, ReadOptions, Table
from weighin.tables.survey import Survey, survey


def grid_table(grid: Grid, options: ReadOptions, reading: Reading, usual_decimal: str = "") -> Table:
    """`usual_decimal` is the decimal mark to assume when no cell shows it."""
    grid, layout = _locate(grid, options)
    rows = layout.rows
    grid = grid.filled_down(rows[0])
    limits.check_shape(len(rows), len(layout.columns))
    names, parts = header_names(grid, layout.header, layout.columns)
    heading = make_heading(names, parts, options)
    sample = rows[: 1 + 2_000 // len(layout.columns)]
    decimal = options.decimal or decimal_mark(
        cell for at in layout.columns for cell in grid.cells(at, sample)
    )
    decimal = decimal or usual_decimal
    columns, accounts = {}, {}
    for name, at in zip(heading.names, layout.columns.tolist(), strict=True):
        cells, address = grid.values(at, rows, decimal or "."), partial(_address, grid, rows, at)
        values, accounts[name] = read_column(name, cells, heading.wanted.get(name), decimal, address)
        columns[name] = (
            values.astype(np.int64) if isinstance(values, np.ndarray) and is_whole(values) else values
        )
    if not names[0] and is_counter(columns[heading.names[0]]):
        heading = replace(heading, settled={heading.names[0]: "id"})
    reading = replace(
        reading,
        header_rows=tuple(grid.row_numbers(layout.header.rows).tolist()),
        transposed=grid.transposed,
        skipped_rows=_spans(grid.row_numbers(layout.skipped_rows)),
        skipped_columns=tuple(map(grid.column_label, layout.skipped_columns.tolist())),
    )
    return finish(pd.DataFrame(columns, copy=False), heading, accounts, grid.row_numbers(rows), reading)


def _locate(grid: Grid, options: ReadOptions) -> tuple[Grid, Layout]:
    if not grid.marks.any():
        raise InputError("The table is empty.")
    grid = grid.within(options.range) if options.range else grid
    seen = survey(grid)
    if options.transpose or (
        options.transpose is None and not options.header_row and variables_in_rows(seen)
    ):
        return _turned(seen, options.header_row)
    layout = find_layout(seen, options.header_row)
    if not (grid.rest or options.range):
        _check_fields(grid, layout)
    return grid, layout


def _turned(seen: Survey, header_row: int | None) -> tuple[Grid, Layout]:
    """Titles and notes still run across the page, so they are taken out before they become columns."""
    limits.check_shape(*seen.grid.shape[::-1])
    cells = seen.grid.turned()
    notes = np.flatnonzero((seen.filled > 0) & (seen.filled <= min(4, seen.width // 6)))
    grid = replace(cells, top=cells.top.copy())
    grid.top[:, notes] = None
    layout = find_layout(survey(grid), header_row)
    return grid, replace(layout, skipped_columns=np.union1d(layout.skipped_columns, notes))


def _check_fields(grid: Grid, layout: Layout) -> None:
    """A line of text with a field too many has its values under the wrong names."""
    fields = (~np.equal(grid.top[layout.rows], np.array(None))).sum(axis=1)
    usual = int(np.bincount(fields).argmax())
    if layout.header.rows:
        usual = max(usual, int(np.flatnonzero(grid.marks[layout.header.rows].any(axis=0))[-1]) + 1)
    longer = np.flatnonzero(grid.marks[layout.rows, usual:].any(axis=1))
    if len(longer):
        raise InputError(
            f"Line {grid.row_numbers(layout.rows[longer[0]])} has {fields[longer[0]]} fields, not {usual}. "
            "Put quotes around any cell that holds the separator, or choose the columns with --range."
        )


def _address(grid: Grid, rows: Ints, column: int, position: int) -> str:
    return grid.address(int(rows[position]), column)


def _spans(numbers: Ints) -> tuple[tuple[int, int], ...]:
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    return tuple((int(run[0]), int(run[-1])) for run in runs if len(run))
