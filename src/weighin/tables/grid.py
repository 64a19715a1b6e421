"""A rectangle of cells, as any sheet or text file gives it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from weighin.arrays import Ints
from weighin.errors import InputError
from weighin.tables import limits
from weighin.tables.cells import Cells, Mark, any_number, mark_of, text_of

Marks = NDArray[np.int8]
Span = tuple[tuple[int, int], tuple[int, int]]

_CORNER = r"\$?([A-Z]{1,3})?\$?([1-9][0-9]{0,8})?"
_RANGE = re.compile(f"{_CORNER}[:：]{_CORNER}")


@dataclass(frozen=True, eq=False)
class Grid:
    """`top` is rows x columns of Python values, with None where a line has no such field.

    A long text file continues below it in `rest`, one array a column, so that its numbers need not be
    objects. `origin` is the file's row and column of the first cell, and `merged` lists its merged cells,
    all counted from 0.
    """

    top: Cells
    rest: tuple[Cells, ...] = ()
    origin: tuple[int, int] = (0, 0)
    merged: tuple[Span, ...] = ()
    transposed: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.top) + (len(self.rest[0]) if self.rest else 0), self.top.shape[1]

    @cached_property
    def marks(self) -> Marks:
        marks = np.empty(self.shape, np.int8, order="F")
        for position, cells in enumerate(self.rest):
            marks[len(self.top) :, position] = _marks(cells)
        marks[: len(self.top)] = _marks(self.top.ravel()).reshape(self.top.shape)
        return marks

    def row(self, row: int) -> list[Any]:
        if row < len(self.top):
            return list(self.top[row])
        return [cells.item(row - len(self.top)) for cells in self.rest]

    def texts(self, row: int) -> list[str]:
        return [text_of(cell) for cell in self.row(row)]

    def cells(self, column: int, rows: Ints) -> Cells:
        """Part of a column as Python values. `rows` are in order."""
        return np.concatenate([part.astype(object) for part in self._split(column, rows)])

    def values(self, column: int, rows: Ints, decimal: str) -> Cells:
        """Like `cells`, but an array of numbers where `rest` is one and the cells above it agree."""
        upper, lower = self._split(column, rows)
        if not len(upper):
            return lower
        if lower.dtype.kind == "f" or (lower.dtype.kind == "i" and np.abs(lower).max() < 2**53):
            numbers = np.array([any_number(cell, decimal) for cell in upper], float)
            if (np.isnan(numbers) == (self.marks[rows[: len(upper)], column] <= Mark.MISSING)).all():
                return np.concatenate([numbers, lower])
        return self.cells(column, rows)

    def _split(self, column: int, rows: Ints) -> tuple[Cells, Cells]:
        """The cells in `top` and in `rest`. An unbroken run of the second is not copied."""
        count = int(np.searchsorted(rows, len(self.top)))
        upper, below = self.top[rows[:count], column], rows[count:]
        if not len(below):
            return upper, upper[:0]
        first, last = below[0] - len(self.top), below[-1] - len(self.top)
        unbroken = last - first + 1 == len(below)
        return upper, self.rest[column][slice(first, last + 1) if unbroken else below - len(self.top)]

    def filled_down(self, first_row: int) -> "Grid":
        """From this row on, a value merged over several rows stands in each of them."""
        cells = self.top.copy() if self.merged else self.top
        for first, last in self.merged:
            row, column = first[0] - self.origin[0], first[1] - self.origin[1]
            if first_row <= row < len(cells) and 0 <= column < cells.shape[1]:
                cells[row : last[0] - self.origin[0] + 1, column] = cells[row, column]
        return replace(self, top=cells) if self.merged else self

    def row_numbers(self, rows: Any) -> Ints:
        """As the user counts them: the file's columns, when the grid is transposed."""
        return np.asarray(rows, np.int64) + (self.origin[self.transposed] + 1)

    def address(self, row: int, column: int) -> str:
        down, across = (column, row) if self.transposed else (row, column)
        return f"{column_letters(across + self.origin[1])}{down + self.origin[0] + 1}"

    def row_label(self, row: int) -> str:
        return column_letters(row + self.origin[1]) if self.transposed else str(row + self.origin[0] + 1)

    def column_label(self, column: int) -> str:
        return (
            str(column + self.origin[0] + 1) if self.transposed else column_letters(column + self.origin[1])
        )

    def turned(self) -> "Grid":
        cells = self.top
        if self.rest:
            limits.check_sheet(*self.shape)
            cells = np.vstack([cells, np.stack([column.astype(object) for column in self.rest], axis=1)])
        return Grid(cells.T, origin=self.origin, transposed=True)

    def within(self, text: str) -> "Grid":
        """The cells of a range such as B2:F17, B:F or 2:17."""
        found = _RANGE.fullmatch(text.upper().replace(" ", ""))
        if not found or not any(found.groups()):
            raise InputError(
                f"--range takes cells such as B2:F17, columns such as B:F or rows such as 2:17, not '{text}'."
            )
        rows = _between(found[2] and int(found[2]), found[4] and int(found[4]), self.origin[0])
        columns = _between(_column_number(found[1]), _column_number(found[3]), self.origin[1])
        below = slice(max(rows.start - len(self.top), 0), max(rows.stop - len(self.top), 0))
        inside = replace(
            self,
            top=self.top[rows, columns],
            rest=tuple(cells[below] for cells in self.rest[columns]),
            origin=(self.origin[0] + rows.start, self.origin[1] + columns.start),
        )
        if not inside.marks.any():
            last = self.address(self.shape[0] - 1, self.shape[1] - 1)
            raise InputError(f"The range {text} is empty. The cells run from {self.address(0, 0)} to {last}.")
        return inside


def cells_of(rows: Sequence[Sequence[Any]], width: int = 0) -> Cells:
    """Rows of any lengths as one array, padded with None."""
    width = max(width, max(map(len, rows), default=0))
    limits.check_sheet(len(rows), width)
    cells = np.full((len(rows), width), None, object)
    for position, row in enumerate(rows):
        cells[position, : len(row)] = row
    return cells


def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def column_number(letters: str) -> int:
    """From 1."""
    return sum(26**place * (ord(letter) - ord("A") + 1) for place, letter in enumerate(reversed(letters)))


def _column_number(letters: str | None) -> int | None:
    return column_number(letters) if letters else None


def _between(first: Any, last: Any, origin: int) -> slice:
    low, high = sorted((first or 1, last or 2**40))
    return slice(max(low - 1 - origin, 0), max(high - origin, 0))


def _marks(cells: Cells) -> Marks:
    if cells.dtype != object:
        marks: Marks = (cells == cells).view(np.int8)
        marks *= int(Mark.DATE if cells.dtype.kind == "M" else Mark.NUMBER)
        return marks
    codes, distinct = pd.factorize(cells)
    return np.asarray(np.array([*map(mark_of, distinct), Mark.EMPTY], np.int8)[codes])
