"""Whether a table has its variables in rows."""

import re
from typing import Literal

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.tables.cells import Mark
from weighin.tables.kinds import names_samples
from weighin.tables.limits import MIN_ROWS
from weighin.tables.survey import Survey, is_even, numbers_in

_VARIABLE_STEM = re.compile(
    r"[xyuvfb]|var(?:iable)?|feat(?:ure)?|input|in|band|factor|sensor|变量|特征|指标|因素|波段"
)


_PERIODS = ("day", "week", "month", "hour", "第天")


def variables_in_rows(seen: Survey) -> bool:
    """Only a table wider than it is tall is turned, and only on evidence: a wide one is not unusual."""
    rows, columns, grid = np.flatnonzero(seen.dense), seen.columns, seen.grid
    if len(columns) <= max(len(rows), MIN_ROWS) or len(rows) < 2:
        return False
    side = [str(cell).strip() for cell in grid.cells(columns[0], rows)]
    inner = grid.marks[np.ix_(rows, columns[1:])]
    numbers = numbers_in(grid, rows[1:], columns[1:][:: 1 + len(columns) // 300])
    if np.mean(grid.marks[rows[1:], columns[0]] == Mark.WORD) < 0.9:
        return (
            not seen.words[rows].any() and _row_is_data(seen, rows[0]) and scale_runs_along(numbers) == "rows"
        )
    if len(set(side[1:])) < 0.9 * len(side[1:]) or (np.mean(inner >= Mark.DATE, axis=0) > 0.9).any():
        return False
    if any(
        _is_variable(seen, row, first=row == rows[0])
        for row in rows[np.mean(inner >= Mark.DATE, axis=1) > 0.8]
    ):
        return True
    if (stem := _stem(side[1:])) is not None:
        if not _VARIABLE_STEM.fullmatch(stem):
            return False
        if stem in ("x", "var", "variable", "feature", "input") and len(rows) < MIN_ROWS:
            return True
    return _top_lists_samples(seen, rows[0], columns[1:], scale_runs_along(numbers))


def scale_runs_along(numbers: Floats) -> Literal["rows", "columns"] | None:
    """Where each row keeps its own order of magnitude, the rows are quantities; and likewise for columns."""
    usable = np.isfinite(numbers) & (numbers != 0)
    if min(numbers.shape) < 2 or usable.mean() < 0.5:
        return None
    sizes = np.ma.masked_array(np.log10(np.abs(np.where(usable, numbers, 1))), ~usable)
    by_row, by_column = sizes.mean(axis=1), sizes.mean(axis=0)
    noise = (sizes - by_row[:, None] - by_column).var()
    row_chance, column_chance = noise / (numbers.shape[1] - 1), noise / (len(numbers) - 1)
    rows, columns = by_row.var(), by_column.var()
    if rows > max(0.1, 20 * row_chance, 10 * (columns - column_chance)):
        return "rows"
    return "columns" if columns > max(rows, 4 * column_chance) else None


def _row_is_data(seen: Survey, row: int) -> bool:
    return not is_even(numbers_in(seen.grid, np.array([row]), seen.columns[1:-1])[0])


def _is_variable(seen: Survey, row: int, first: bool) -> bool:
    """Whether a row holds dates, or a few labels over and over, as a column would."""
    if np.mean(seen.grid.marks[row, seen.columns] == Mark.DATE) > 0.8:
        return True
    texts = seen.grid.texts(row)
    labels = {texts[at] for at in seen.columns[1:]} - {""}
    # The upper of two header rows also repeats its words, and so does a row of units.
    below = seen.below(row)
    among_data = (below is not None and seen.fits[below]) if first else seen.fits[:row].any()
    return bool(among_data and 2 <= len(labels) <= len(seen.columns) / 2)


def _top_lists_samples(seen: Survey, row: int, columns: Ints, scale: str | None) -> bool:
    texts = seen.grid.texts(row)
    if np.mean(seen.grid.marks[row, columns] == Mark.WORD) > 0.5:
        stem = _stem([texts[at] for at in columns])
        is_variables = stem is None or _VARIABLE_STEM.fullmatch(stem)
        return not is_variables and (
            scale == "rows" or (scale is None and (stem in _PERIODS or names_samples(stem or "")))
        )
    numbers = numbers_in(seen.grid, np.array([row]), columns)[0]
    counts = numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    if not counts and (is_even(numbers[1:-1]) or (np.diff(numbers[1:-1]) > 0).all()):
        return scale == "rows" and not names_samples(texts[seen.columns[0]])
    return scale != "columns"


def _stem(labels: list[str]) -> str | None:
    """What nearly all labels share when they differ only by number, as S1, S2 and S3 do."""
    stems = [re.sub(r"[\d\W_]+", "", label).lower() for label in labels if re.search(r"\d", label)]
    common = max(set(stems), key=stems.count, default=None)
    return common if common is not None and stems.count(common) >= max(2, 0.7 * len(labels)) else None
