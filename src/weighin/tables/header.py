"""The rows that name a table's columns, and the names that they give."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from weighin.arrays import Ints
from weighin.tables.cells import Mark, is_missing
from weighin.tables.grid import Grid
from weighin.tables.names import join_headers
from weighin.tables.survey import Survey, holds_names, is_numeric_header, recurs
from weighin.tables.units import is_unit


@dataclass(frozen=True)
class Header:
    """Rows of the grid: the names, the wider names above them and the units below them."""

    names: int | None = None
    upper: int | None = None
    units: int | None = None

    @property
    def rows(self) -> list[int]:
        return [row for row in (self.upper, self.names, self.units) if row is not None]


def find_header(seen: Survey, start: int, first: int) -> Header:
    """The header between row `start` and `first`, the first row that looks like data."""
    if not seen.valued.any():
        return Header(None if recurs(seen, first) else first)
    candidates = start + np.flatnonzero(seen.heads[start:first])[::-1]
    row = next((at for at in candidates[:50].tolist() if holds_names(seen, at)), None)
    named_above = row is not None and bool(seen.filled[row] >= seen.filled[first])
    numeric = is_numeric_header(seen, first, named_above)
    if row is not None and named_above and _counts_columns(seen, first, numeric):
        return replace(_around(seen, row), units=first)
    if numeric:
        row = first
    elif row is None:
        row = seen.above(first)
        if row is None or not _names_some(seen, row):
            return Header()
    return _around(seen, row)


def given_header(seen: Survey, row: int) -> Header:
    """The header when the user has named its row. Units may still follow it."""
    below = seen.below(row)
    return Header(row, units=below if below is not None and _are_units(seen, below, row) else None)


def _around(seen: Survey, row: int) -> Header:
    above, below = seen.above(row), seen.below(row)
    units = None
    # Data loggers write names, units and then a row such as "Avg, Avg, Total".
    if above is not None and (top := seen.above(above)) is not None and _are_units(seen, above, top):
        return Header(top, units=above)
    if above is not None and _are_units(seen, row, above):
        row, units = above, row
    elif below is not None and _are_units(seen, below, row):
        units = below
    elif below is not None and _is_lower(seen, below, row):
        return Header(below, upper=row)
    above = seen.above(row)
    return Header(row, above if above is not None and _is_upper(seen, above, row) else None, units)


def _counts_columns(seen: Survey, row: int, unlike_data: bool) -> bool:
    """A row of 1, 2, 3, ... under the names numbers them, and is no better a name."""
    texts = [text for text in seen.grid.texts(row) if text]
    among_labels = len(texts) > max(3, seen.values[row])
    return texts == [str(place + 1) for place in range(len(texts))] and bool(unlike_data or among_labels)


def _names_some(seen: Survey, row: int) -> bool:
    """A sparse row that names a few columns, such as "inputs" and "output", unlike a title."""
    if seen.values[row] or not seen.words[row] or seen.heads[row] or seen.is_caption(row):
        return False
    return bool(seen.grid.marks[row, seen.columns[-1]] == Mark.WORD)


def _are_units(seen: Survey, row: int, names: int) -> bool:
    texts = seen.grid.texts(row)
    if set(texts) <= {"", "-", "--", "---", "/", "—"}:
        return bool(seen.heads[names])
    units = [text for text in texts if not is_missing(text) and text != "1"]
    if not seen.words[row] or seen.values[row] > texts.count("1") + seen.words[row] // 4:
        return False
    named = np.count_nonzero((seen.grid.marks[row] != 0) & (seen.grid.marks[names] != 0))
    covered = named >= seen.filled[row] - (seen.filled[row] > 2) and 2 * seen.filled[names] > seen.width
    return bool(covered and 2 * sum(map(is_unit, units)) >= len(units) and not seen.is_caption(names))


def _is_lower(seen: Survey, row: int, upper: int) -> bool:
    """Names under a few wide cells, while the other columns keep the name above."""
    under_blank = (seen.grid.marks[row] >= Mark.NUMBER) & (seen.grid.marks[upper] == 0)
    return bool(seen.words[row] > 1 and not seen.values[row] and under_blank.any())


def _is_upper(seen: Survey, row: int, lower: int) -> bool:
    """A second row of names, or of names that span columns, unlike a title."""
    if seen.is_caption(row):
        return False
    marks, texts = seen.grid.marks[row, seen.columns], seen.grid.texts(lower)
    names = [texts[at] for at in seen.columns]
    uses = Counter(names)
    wanting = np.array([not name or uses[name] > 1 for name in names])
    used = np.flatnonzero(marks)
    if len(used) < 2:
        return bool(len(used) and used[0] > 0 and wanting[used[0]])
    spaced = used[-1] >= len(used)
    return bool(wanting[used[1:]].any() or (not seen.values[row] and (spaced or len(used) == len(names))))


def header_names(grid: Grid, header: Header, columns: Ints) -> tuple[list[str], list[tuple[str, ...]]]:
    """For each column its name, which may be blank or repeat, and the two parts that it answers to."""

    def texts(row: int) -> list[str]:
        cells = grid.texts(row)
        return [cells[at] for at in columns]

    if header.names is None:
        return [""] * len(columns), []
    names = texts(header.names)
    if header.upper is not None:
        upper = _spread(grid, header.upper, columns, texts(header.upper), names)
        return join_headers(upper, names), list(zip(upper, names, strict=True))
    if header.units is None:
        return names, []
    uses, units = Counter(names), texts(header.units)
    both = [(name, "" if is_missing(unit) else unit) for name, unit in zip(names, units, strict=True)]
    return [" ".join(pair).strip() if pair[0] and uses[pair[0]] > 1 else pair[0] for pair in both], list(both)


def _spread(grid: Grid, row: int, columns: Ints, upper: list[str], lower: list[str]) -> list[str]:
    """An upper name covers its merged cells; where merging is not recorded, the blanks to its right."""
    down, across = grid.origin
    spans = [
        (first[1], last[1]) for first, last in grid.merged if first[0] == row + down and last[1] > first[1]
    ]
    covered = {column - across for first, last in spans for column in range(first + 1, min(last, 2**15) + 1)}
    upper = list(upper)
    for at in range(1, len(upper)):
        if not upper[at] and (columns[at] in covered if spans else lower[at] and lower[at - 1]):
            upper[at] = upper[at - 1]
    return upper
