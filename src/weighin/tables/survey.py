"""What each row of a grid looks like: data, names, or something else."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from weighin.arrays import Flags, Floats, Ints
from weighin.tables.cells import Mark, any_number, is_missing_number
from weighin.tables.grid import Grid, Marks
from weighin.tables.units import is_unit

_CAPTION = re.compile(r"^# |[:：]$")
_LOOKAHEAD = 60


@dataclass(frozen=True, eq=False)
class Survey:
    """`width` is how many cells a row of the table fills, and `valued` which columns hold numbers or dates.

    For each row: `filled` counts its cells; `values` and `words` count those that do and do not suit a valued
    column; `gap` is true after more blank rows than usual. `dense` rows are filled enough to be in the table,
    `fits` rows look like data and `heads` rows like names.
    """

    grid: Grid
    width: int
    columns: Ints
    valued: Flags
    filled: Ints
    values: Ints
    words: Ints
    gap: Flags
    dense: Flags
    fits: Flags
    heads: Flags

    def above(self, row: int) -> int | None:
        """The row that this one directly follows."""
        return None if self.gap[row] else next((at for at in range(row - 1, -1, -1) if self.filled[at]), None)

    def below(self, row: int) -> int | None:
        """The row that directly follows this one."""
        after = next((at for at in range(row + 1, len(self.filled)) if self.filled[at]), None)
        return None if after is None or self.gap[after] else after

    def sample_after(self, row: int) -> Ints:
        return (row + 1 + np.flatnonzero(self.fits[row + 1 : row + 20 * _LOOKAHEAD]))[:_LOOKAHEAD]

    def is_caption(self, row: int) -> bool:
        """A comment, or a label with its value, such as "Operator:"."""
        texts = [text for text in self.grid.texts(row) if text]
        return bool(texts and _CAPTION.search(texts[0]) and len(texts) <= 2)


def survey(grid: Grid) -> Survey:
    marks = grid.marks
    filled = _count_by_row(marks, (column != 0 for column in marks.T))
    at_least = np.bincount(filled)[::-1].cumsum()[::-1]
    areas = at_least * np.arange(len(at_least))
    width = len(areas) - 1 - int(areas[::-1].argmax())
    dense = (2 * filled >= width) & (filled > 0)
    step = 1 + np.count_nonzero(dense) // 5_000
    voters = marks[np.flatnonzero(dense)[::step]]
    numbers, dates, others = ((voters == mark).sum(axis=0) for mark in (Mark.NUMBER, Mark.DATE, Mark.WORD))
    valued = (numbers + dates >= others) & (numbers + dates > 0)
    # A date above numbers is a name, but a number among dates is one that lost its format.
    last_values = np.where(dates > numbers, Mark.DATE, Mark.NUMBER).tolist()
    used = np.flatnonzero(valued).tolist()
    words = _count_by_row(marks, (marks[:, at] > last_values[at] for at in used))
    values = _count_by_row(marks, (marks[:, at] >= int(Mark.NUMBER) for at in used)) - words
    uses = (voters != 0).sum(axis=0)
    columns = np.flatnonzero(2 * uses >= uses.max())
    wide = (2 * filled > width) | (dense & (marks[:, columns[0]] == 0))
    return Survey(
        grid=grid,
        width=width,
        columns=columns,
        valued=valued,
        filled=filled,
        values=values,
        words=words,
        gap=_gaps(filled),
        dense=dense,
        fits=dense & (values > words) if valued.any() else wide,
        heads=wide & (words > 0) & (words >= values),
    )


def _count_by_row(marks: Marks, columns: Iterable[Flags]) -> Ints:
    """Summed in the narrowest type that will do, which is several times quicker on a tall table."""
    counts = np.zeros(len(marks), np.min_scalar_type(marks.shape[1]))
    for flags in columns:
        counts += flags.view(np.uint8)
    return counts.astype(np.int16 if marks.shape[1] < 2**13 else np.int32)


def _gaps(filled: Ints) -> Flags:
    """Blank rows part things, unless every row has them."""
    gap = np.zeros(len(filled), bool)
    if not filled.all() and len(rows := np.flatnonzero(filled)) > 1:
        steps = np.diff(rows)
        gap[rows[1:]] = steps > steps.min()
    return gap


def holds_names(seen: Survey, row: int) -> bool:
    """Whether a row of words names columns, or is data with words such as "failed" for its numbers."""
    marks, texts = seen.grid.marks[row], seen.grid.texts(row)
    words = [texts[at] for at in np.flatnonzero(seen.valued & (marks >= Mark.DATE))]
    if seen.is_caption(row) or _are_stand_ins(seen, row, words):
        return False
    if seen.values[row] >= seen.words[row] and not _numbers_are_names(seen, row, lenient=True):
        return False
    return not recurs(seen, row)


def _are_stand_ins(seen: Survey, row: int, words: list[str]) -> bool:
    if all(map(is_unit, words)):
        return False
    above = seen.above(row)
    follows = above is not None and (seen.heads[above] or seen.fits[above])
    return all(map(is_missing_number, words)) or bool(follows and len(words) > 1 and len(set(words)) == 1)


def recurs(seen: Survey, row: int) -> bool:
    """Whether most of a row's labels come again in the data next to it, as names do not."""
    grid, rows = seen.grid, seen.sample_after(row)
    rows = rows if len(rows) else np.flatnonzero(seen.fits[:row])[-_LOOKAHEAD:]
    cells = grid.row(row)
    labels = np.flatnonzero(~seen.valued & (grid.marks[row] == Mark.WORD))[:20]
    again = np.array([grid.cells(at, rows) == cells[at] for at in labels], bool).reshape(
        len(labels), len(rows)
    )
    # Where every column holds labels, a copy of the header looks like data.
    if not seen.valued.any() and again.all(axis=0).sum() == again.any(axis=0).sum():
        return False
    return bool(2 * again.any(axis=1).sum() > len(labels))


def is_numeric_header(seen: Survey, row: int, named_above: bool) -> bool:
    """Whether a first row of numbers holds names all the same: wavelengths, years, 0, 1, 2, ..."""
    return _numbers_are_names(seen, row, lenient=seen.words[row] > 0 and not named_above)


def _numbers_are_names(seen: Survey, row: int, lenient: bool) -> bool:
    """They must be unlike the numbers below them. With words beside them, that is nearly enough."""
    at = np.flatnonzero(seen.valued & (seen.grid.marks[row] == Mark.NUMBER))
    rows = seen.sample_after(row)
    if not len(at) or len(rows) < 2:
        return False
    own = numbers_in(seen.grid, np.array([row]), at)[0]
    some = np.linspace(0, len(at) - 1, min(len(at), 40)).astype(int)
    below = numbers_in(seen.grid, rows, at[some])
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    far = (own[some] < 2 * low - high) | (own[some] > 2 * high - low)
    whole = (own[some] % 1 == 0) & (np.mean(below % 1 > 0, axis=0) > 0.8)
    steps = np.diff(own)
    ordered = bool((steps > 0).all() or (steps < 0).all())
    if lenient:
        return bool(np.mean(far | whole) > 0.7 or (ordered and is_even(own) and not is_even(below[0])))
    if not ordered or len(at) < 3:
        return False
    counts = own[0] in (0, 1) and bool((steps == 1).all())
    if is_even(own) and (len(at) >= 6 or counts) and not any(map(is_even, below[:2])):
        return len(at) >= 6 or np.mean(far | whole) > 0.6
    return bool(len(rows) >= 5 and far.mean() > 0.9)


def is_even(numbers: Floats) -> bool:
    """Whether three or more numbers go up or down in steps that are mostly alike."""
    steps = np.diff(numbers)
    if len(steps) < 2 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    return bool(np.mean(np.abs(steps / np.median(steps) - 1) < 0.05) > 0.8)


def numbers_in(grid: Grid, rows: Ints, columns: Ints) -> Floats:
    """Rows x columns, with NaN for anything but a finite number."""
    numbers = np.array([[any_number(cell) for cell in grid.cells(at, rows)] for at in columns], float)
    return np.where(np.abs(numbers) < 1e150, numbers, np.nan).reshape(len(columns), len(rows)).T
