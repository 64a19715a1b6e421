"""Refusing data that cannot be analysed, with the cause and the way out."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from weighin.arrays import Ints
from weighin.errors import InputError
from weighin.tables.kinds import Extremes, dtype_kinds, extremes
from weighin.tables.limits import MAX_CLASSES, MAX_LEVELS, MIN_ROWS
from weighin.tables.names import fold, listed
from weighin.tables.records import Reading, Table

# The square of anything larger overflows.
_LARGEST = 1e150


def check_finite(frame: pd.DataFrame, found: Extremes, row_numbers: Ints) -> None:
    for position in np.flatnonzero((found.high > _LARGEST) | (found.low < -_LARGEST))[:1]:
        values = frame.iloc[:, position].to_numpy(dtype=float)
        rows = np.flatnonzero(np.abs(values) > _LARGEST)
        what = (
            "an infinite value"
            if np.isinf(values[rows[0]])
            else f"the unusably large value {values[rows[0]]:g}"
        )
        more = f" and in {len(rows) - 1:,} more" if len(rows) > 1 else ""
        raise InputError(
            f"Column '{frame.columns[position]}' has {what} in row {row_numbers[rows[0]]}{more}. "
            "Correct such cells, or leave them blank."
        )


def check_targets(targets: pd.DataFrame, row_numbers: Ints, reading: Reading) -> None:
    found = extremes(targets)
    check_finite(targets, found, row_numbers)
    for position, name in enumerate(targets.columns):
        column, rows = targets[name], len(targets) - found.missing[position]
        if rows == 0:
            raise InputError(f"The target '{name}' is empty.")
        if rows < MIN_ROWS:
            raise _too_few(f"only {rows} with a value of '{name}'", reading)
        if found.low[position] == found.high[position]:
            raise InputError(
                f"The target '{name}' is constant: it is {column.dropna().iloc[0]} in every row, "
                "so there is nothing to explain."
            )
        if isinstance(column.dtype, pd.CategoricalDtype):
            _check_classes(name, column.cat.categories, rows)


def _check_classes(name: str, labels: pd.Index, rows: int) -> None:
    if len(labels) > min(MAX_CLASSES, rows / 2):
        cause = (
            f"the limit is {MAX_CLASSES} classes"
            if len(labels) > MAX_CLASSES
            else "a class needs several rows"
        )
        fix = "leave out --task classes" if labels.dtype.kind in "fiu" else "use --numeric"
        raise InputError(
            f"The target '{name}' has {len(labels):,} different labels in {rows:,} rows, such as "
            f"{listed(labels[:3])}; {cause}. If it is a quantity, {fix}."
        )


def check_inputs(
    inputs: pd.DataFrame, targets: pd.DataFrame, aside: Mapping[str, str], reading: Reading
) -> None:
    if inputs.shape[1] == 0:
        reasons = ", ".join(f"'{name}' ({why})" for name, why in list(aside.items())[:8])
        cause = f"These were set aside: {reasons}." if aside else "The table holds nothing but the target."
        keep = (
            " --numeric or --categorical keeps an id or a date." if {"id", "date"} & {*aside.values()} else ""
        )
        raise InputError(f"No column is left as an input. {cause}{keep}")
    for position, letter in enumerate(dtype_kinds(inputs)):
        if letter == "C" and (count := len(inputs.iloc[:, position].cat.categories)) > MAX_LEVELS:
            raise InputError(
                f"Column '{inputs.columns[position]}' has {count:,} categories; the limit is {MAX_LEVELS:,}. "
                "Merge the rare ones, or use --drop or --group-by."
            )
    _check_distinct(inputs, targets, reading)


def _check_distinct(inputs: pd.DataFrame, targets: pd.DataFrame, reading: Reading) -> None:
    """Copies of a few rows are too few. A few discrete columns that cross repeat by chance, and are not."""
    if any(frame.iloc[:1000, 0].nunique() >= MIN_ROWS for frame in (targets, inputs)):
        return
    rows = pd.concat([inputs, targets], axis=1)
    if len(rows.head(100).drop_duplicates()) >= MIN_ROWS:
        return
    distinct = rows.drop_duplicates()
    crossed = len(rows) >= 3 * MIN_ROWS and len(distinct) > distinct.nunique().max()
    if len(distinct) < MIN_ROWS and not crossed:
        raise _too_few(f"only {len(distinct)} distinct among its {len(rows):,}", reading)


def _too_few(count: str, reading: Reading) -> InputError:
    advice = ""
    if len(reading.columns) >= MIN_ROWS > reading.rows:
        advice = " If its variables are in rows, use --transpose."
    return InputError(
        f"Too few rows: the table has {count}, and an analysis needs at least {MIN_ROWS}.{advice}"
    )


def checked_groups(column: pd.Series, row_numbers: Ints) -> pd.Series:
    _check_complete(column, row_numbers, "--group-by")
    if column.nunique() < 2:
        raise InputError(f"--group-by needs several groups, but '{column.name}' is the same in every row.")
    return column


def checked_time(column: pd.Series, row_numbers: Ints, reading: Reading) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        if not (column.cat.ordered or column.cat.categories.dtype.kind in "fiuM"):
            raise InputError(
                f"--time needs dates or numbers, but '{column.name}' has {listed(column.cat.categories[:3])}."
            )
        column = (
            column.cat.codes.where(column.notna()).rename(str(column.name)) if column.cat.ordered else column
        )
    _check_complete(column, row_numbers, "--time")
    guessed = any(one.name == column.name and one.date_order for one in reading.columns)
    if guessed and not (column.is_monotonic_increasing or column.is_monotonic_decreasing):
        raise InputError(
            f"The dates in '{column.name}' could have the day or the month first, so their order is unclear. "
            "Write them as year-month-day, or sort the rows by date."
        )
    return column


def _check_complete(column: pd.Series, row_numbers: Ints, option: str) -> None:
    if column.hasnans:
        rows = row_numbers[column.isna().to_numpy()]
        more = f" and {len(rows) - 1:,} more" if len(rows) > 1 else ""
        raise InputError(
            f"{option} needs a value in every row, but '{column.name}' has none in row {rows[0]}{more}."
        )


def reading_advice(table: Table, wanted: Sequence[str | int]) -> str:
    """Which option might bring up a column that was not found."""
    reading, first = table.reading, table.frame.iloc[:1000, 0]
    if reading.transposed and reading.source:
        return "The variables were read from rows; --no-transpose reads them from columns."
    if isinstance(first.dtype, pd.CategoricalDtype) and isinstance(wanted, list | tuple):
        labels = {fold(str(label)) for label in first.dropna()}
        if any(fold(str(one)) in labels for one in wanted):
            return "That name is in the first column: if the variables are in rows, use --transpose."
    if reading.other_sheets:
        return f"Sheet '{reading.sheet}' was read; --sheet chooses among {listed(reading.other_sheets)}."
    if reading.format in ("text", "xlsx", "xls", "xlsb", "ods") and not reading.header_rows:
        return "No header was found: give a position, or name the header's row with --header-row."
    return ""
