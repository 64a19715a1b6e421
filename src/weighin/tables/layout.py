"""The one rule that finds the table in a grid.

Columns that mostly hold numbers or dates show which rows are data. The words just above the longest run of
data are its header. Titles, notes, totals and repeats of the header are left out, and accounted for.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from weighin.arrays import Flags, Ints
from weighin.errors import InputError
from weighin.tables.cells import Mark, text_of
from weighin.tables.grid import Grid
from weighin.tables.header import Header, find_header, given_header
from weighin.tables.limits import MIN_ROWS
from weighin.tables.names import fold
from weighin.tables.survey import Survey, holds_names, numbers_in

_SUBTOTAL = re.compile(r"(?:subtotal|grandtotal|zwischensumme|[小合总總][计計]):?")
_SUMMARY = re.compile(
    r"(?:(?:grand|sub)?totals?|sum|summe|gesamt|overall|mean|average|avg|mittelwert|moyenne|median|count|"
    r"min(?:imum)?|max(?:imum)?|s\.?d|std?\.?(?:dev)?|standard(?:deviation|error)|variance|"
    r"[小合总總][计計]|总和|求和|汇总|平均[值数]?|均值|中位数|最[大小]值?|标准[偏误]?差|方差)\.?:?"
)
_PREAMBLE_ROWS = 200


@dataclass(frozen=True, eq=False)
class Layout:
    """Positions in the grid. The skipped rows and columns hold something, but not the table."""

    header: Header
    rows: Ints
    columns: Ints
    skipped_rows: Ints
    skipped_columns: Ints


def find_layout(seen: Survey, header_row: int | None = None) -> Layout:
    """`header_row` is the user's: counted from 1 in the file, or 0 for no header."""
    grid = seen.grid
    if header_row:
        header, start, stop = _given(seen, header_row)
    else:
        start, stop = _main_run(seen)
        first = start + int(seen.fits[start:stop].argmax())
        header = Header() if header_row == 0 else find_header(seen, start, first)
        start = header.rows[-1] + 1 if header.rows else start if header_row == 0 else _first_row(seen, first)
    body = np.zeros(len(seen.filled), bool)
    body[start:stop] = seen.filled[start:stop] > 0
    while header.rows and start < stop - 1 and seen.heads[start] and holds_names(seen, start):
        body[start], start = False, start + 1
    if header_row == 0:
        body &= seen.dense | (np.cumsum(seen.fits) > 0)
    _remove_intruders(seen, header, body)
    _trim_ends(seen, body)
    rows = np.flatnonzero(body)
    if not len(rows):
        raise InputError("The table is empty: there are no rows of data under its header.")
    columns, skipped_columns = _columns(grid, header, body)
    _check_side_by_side(grid, header, columns)
    body[header.rows] = True
    return Layout(header, rows, columns, np.flatnonzero(~body & (seen.filled > 0)), skipped_columns)


def _given(seen: Survey, header_row: int) -> tuple[Header, int, int]:
    row = header_row - int(seen.grid.row_numbers(0))
    if not (0 <= row < len(seen.filled) and seen.filled[row]):
        first, last = seen.grid.row_numbers(np.flatnonzero(seen.filled)[[0, -1]])
        raise InputError(
            f"--header-row {header_row} is an empty row. The filled rows run from {first} to {last}."
        )
    header = given_header(seen, row)
    start = header.rows[-1] + 1
    first = start + int(np.append(seen.fits[start:], True).argmax())
    return header, start, next((at for at in _breaks(seen) if at > first), len(seen.filled))


def _breaks(seen: Survey) -> list[int]:
    """The rows where a new header begins: after a blank row or a note, or after a preamble of settings."""
    breaks: list[int] = []
    known: set[tuple[str, ...]] = set()
    for row in np.flatnonzero(seen.heads).tolist():
        above = seen.above(row)
        follows = above is not None and (seen.fits[above] or seen.heads[above])
        if follows and not (breaks[-1:] == [above] or (len(breaks) < 5 and _ends_preamble(seen, row))):
            continue
        if (texts := tuple(seen.grid.texts(row))) not in known and holds_names(seen, row):
            known.add(texts)
            breaks.append(row)
    return breaks


def _ends_preamble(seen: Survey, row: int) -> bool:
    """Whether the rows before this one that seem data are settings, such as "Samples, 200"."""
    if row > _PREAMBLE_ROWS or seen.values[row]:
        return False
    before = np.flatnonzero(seen.fits[:row])
    if not len(before):
        return True
    labelled = (seen.grid.marks[before, seen.columns[0]] == Mark.WORD).all()
    unlike = (seen.filled[before] < seen.width).all() or all(map(seen.is_caption, before.tolist()))
    return bool(labelled and unlike and seen.filled[row] >= seen.width)


def _main_run(seen: Survey) -> tuple[int, int]:
    """The rows of the largest table, from the end of the data before it to the header after it."""
    if not seen.fits.any():
        raise InputError(
            "No table was found: no row holds data. If there is one, give its cells with --range."
        )
    grid = seen.grid
    edges = sorted({0, *_breaks(seen), len(seen.filled)})
    runs = [
        rows for start, stop in pairwise(edges) if len(rows := start + np.flatnonzero(seen.fits[start:stop]))
    ]
    sizes = [int(seen.filled[rows].sum()) for rows in runs]
    best = int(np.argmax(sizes))
    tops = [edges[np.searchsorted(edges, rows[0], side="right") - 1] for rows in runs]
    for other, rows in enumerate(runs):
        is_table = len(rows) >= MIN_ROWS and (
            seen.heads[tops[other]] or seen.filled[rows].min() >= seen.width
        )
        if other != best and is_table and 4 * sizes[other] > sizes[best]:
            spans = [(tops[at], runs[at][-1]) for at in sorted((best, other))]
            raise _several_tables(
                f"--range {grid.row_label(first)}:{grid.row_label(last)}" for first, last in spans
            )
    start = int(runs[best - 1][-1]) + 1 if best else 0
    return start, next(edge for edge in edges if edge > runs[best][-1])


def _first_row(seen: Survey, first: int) -> int:
    """Without a header, the data starts at the first full row or with the gappy rows just above it."""
    while (above := seen.above(first)) is not None and _is_gappy_data(seen, above):
        first = above
    return first


def _is_gappy_data(seen: Survey, row: int) -> bool:
    """Data with most of its numbers missing, or with words in their place."""
    if seen.is_caption(row):
        return False
    full = seen.filled[row] >= max(seen.width, 2)
    return bool(
        seen.values[row] > seen.words[row] or (full and (not seen.heads[row] or not holds_names(seen, row)))
    )


def _remove_intruders(seen: Survey, header: Header, body: Flags) -> None:
    """Takes out the rows among the data that are comments, subtotals or the header again."""
    grid = seen.grid
    if seen.width > 1:
        body &= ~((seen.filled == 1) & (seen.words == 1))
    for row in header.rows:
        texts = grid.texts(row)
        named = np.flatnonzero(grid.marks[row] == Mark.WORD)
        for column in named[np.argsort(~seen.valued[named], kind="stable")][:1]:
            rows = np.flatnonzero(body & (grid.marks[:, column] == Mark.WORD))
            for again in rows[grid.cells(column, rows) == grid.row(row)[column]].tolist():
                body[again] = grid.texts(again) != texts
    for column in seen.columns[:2]:
        body[_summary_rows(seen, column, body, _SUMMARY if seen.valued[column] else _SUBTOTAL)] = False


def _summary_rows(
    seen: Survey, column: int, body: Flags, pattern: re.Pattern[str], once: bool = False
) -> Ints:
    rows = np.flatnonzero(body & (seen.grid.marks[:, column] == Mark.WORD))
    codes, labels = pd.factorize(seen.grid.cells(column, rows))
    matches = np.array(
        [len(label) < 25 and bool(pattern.fullmatch(fold(text_of(label)))) for label in labels], bool
    )
    if once:
        matches &= np.bincount(codes, minlength=len(labels)) == 1
    return np.compress(matches[codes], rows)


def _trim_ends(seen: Survey, body: Flags) -> None:
    """Takes off the notes and the rows of totals or means that follow the data."""
    summaries = {
        row for at in seen.columns[:2] for row in _summary_rows(seen, at, body, _SUMMARY, True).tolist()
    }
    rows = np.flatnonzero(body)
    for count in range(len(rows), 0, -1):
        row = int(rows[count - 1])
        if row not in summaries and _is_last_data(seen, row, rows[: count - 1]):
            return
        body[row] = False


def _is_last_data(seen: Survey, row: int, before: Ints) -> bool:
    if not len(before):
        return True
    first = seen.columns[0]
    if seen.gap[row] and seen.valued[first] and seen.grid.marks[row, first] == Mark.WORD:
        return False
    if seen.fits[row] and seen.filled[row] >= seen.width:
        return not seen.is_caption(row) and not _totals(seen, row, before)
    if seen.fits[row] or _is_gappy_data(seen, row):
        # Sparse rows are data if they run on from full ones.
        apart = before[len(before) - int((seen.filled[before] >= seen.width)[::-1].argmax()) :]
        detached = seen.gap[row] or seen.gap[apart].any()
        if detached and 2 * seen.filled[row] <= seen.width:
            return False
        return not seen.is_caption(row) and not _totals(seen, row, before)
    return False


def _totals(seen: Survey, row: int, before: Ints) -> bool:
    """Whether a row with no label holds the sums of the columns, or their means after a blank row."""
    grid = seen.grid
    at = np.flatnonzero(seen.valued & (grid.marks[row] == Mark.NUMBER))[-3:]
    if len(before) < 5 or len(at) < min(2, seen.width) or len(before) > 50_000:
        return False
    own = numbers_in(grid, np.array([row]), at)[0]
    recent = np.abs(numbers_in(grid, before[-20:], at))
    if not own.all() or not (seen.gap[row] or (np.abs(own) > np.fmax.reduce(recent)).any()):
        return False
    numbers = numbers_in(grid, before, at)
    sums = np.nansum(numbers, axis=0)
    means = sums / np.maximum(np.isfinite(numbers).sum(axis=0), 1)
    return bool(
        np.allclose(own, sums, rtol=1e-3, atol=0) or (seen.gap[row] and np.allclose(own, means, 1e-3, 0))
    )


def _check_side_by_side(grid: Grid, header: Header, columns: Ints) -> None:
    """The same names again after an empty column are a second table, such as a test set."""
    if header.names is None or header.upper is not None:
        return
    names = grid.texts(header.names)
    for left, right in pairwise(np.split(columns, np.flatnonzero(np.diff(columns) > 1) + 1)):
        if len(left) > 1 and [names[at] for at in left] == [names[at] for at in right]:
            options = (
                f"--range {grid.column_label(one[0])}:{grid.column_label(one[-1])}" for one in (left, right)
            )
            raise _several_tables(options)


def _several_tables(options: Iterable[str]) -> InputError:
    return InputError(
        f"There is more than one table, each with its own header. Choose with {' or '.join(options)}."
    )


def _columns(grid: Grid, header: Header, body: Flags) -> tuple[Ints, Ints]:
    """The table's columns, and those beside it that hold a few notes or sums under no name."""
    uses = np.array([np.count_nonzero(body & (column != 0)) for column in grid.marks.T])
    named = grid.marks[header.rows].any(axis=0)
    solid = np.flatnonzero((2 * uses >= uses.max()) | (named & (uses == 0)))
    present = named | (uses > 0)
    # A sparse column belongs if it is among the solid ones, or joins them with a name.
    joined = present & (named | (not header.rows))
    first, last = int(solid[0]), int(solid[-1])
    while first > 0 and joined[first - 1]:
        first -= 1
    while last + 1 < len(joined) and joined[last + 1]:
        last += 1
    kept = present & (np.arange(len(uses)) >= first) & (np.arange(len(uses)) <= last)
    kept |= named & (4 * uses >= uses.max())
    return np.flatnonzero(kept), np.flatnonzero(present & ~kept)
