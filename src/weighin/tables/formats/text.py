"""CSV, TSV and space-aligned text to a grid."""

import codecs
import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from weighin.errors import InputError
from weighin.tables import limits
from weighin.tables.cells import Cells, Mark, decimal_mark, mark_of
from weighin.tables.formats.fields import SPACES, find_separator, is_data, records, split_spaced, usual_width
from weighin.tables.grid import Grid, cells_of

# Past this size pandas parses all but the top rows. The table is the same either way.
BULK_BYTES = 50_000
_TOP_ROWS = 30
_CHUNK_CELLS = 400_000
_SAMPLE_BYTES = 200_000
_ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "gb18030",
    "big5hkscs",
    "cp932",
    "cp1252",
)
_BLANKS = ["", "NA", "N/A", "NaN", "nan", "NULL", "#N/A", "?"]
_NOT_ASCII = re.compile(rb"[\x00\x80-\xff]")
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19]")
_MARKUP = re.compile(r'\s*(?:<[?!a-zA-Z][^>]*>\s*<|\[?\s*\{\s*"|\[\s*\[)')


@dataclass(frozen=True)
class Text:
    """`comma_is_separator` rules out a decimal comma in a number that shows neither."""

    grid: Grid
    encoding: str
    comma_is_separator: bool
    cut_short: bool


@dataclass(frozen=True)
class _Scan:
    lines: int
    unusual: bytes
    ends_line: bool


def read_text(path: Path, encoding: str | None, decimal: str | None) -> Text:
    scan = _scan(path)
    encoding = _known(encoding) if encoding else _detect(scan.unusual)
    try:
        with path.open(encoding=encoding) as file:
            return _read(file, scan, encoding, decimal, bulk=path.stat().st_size > BULK_BYTES)
    except UnicodeError:
        raise InputError(
            f"The file is not valid {encoding} text. Name its encoding with --encoding, such as gbk or cp1252."
        ) from None
    except csv.Error:
        raise InputError(
            "A cell runs on for over 100,000 characters. Look for a quote that is never closed."
        ) from None


def _scan(path: Path) -> _Scan:
    """One pass over the bytes, for the limits and for the lines that show the encoding."""
    lines, run, unusual, last = 0, 0, b"", b""
    with path.open("rb") as file:
        while block := file.read(2**18):
            if len(unusual) < _SAMPLE_BYTES and (not block.isascii() or b"\0" in block):
                block += file.readline(2**16)
                unusual += b"".join(filter(_NOT_ASCII.search, block.splitlines(keepends=True)))
            last = block
            ends = np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")) or block.count(b"\r")
            lines, run = lines + int(ends), 0 if ends else run + len(block)
            if lines > limits.MAX_ROWS + 1_000:
                raise InputError(
                    f"The file has over {limits.MAX_ROWS:,} lines, the limit. Use a sample of the rows."
                )
            if run > limits.MAX_LINE_BYTES:
                raise InputError(
                    f"A line is over the limit of {limits.MAX_LINE_BYTES // 2**20} MB: this is no table."
                )
    return _Scan(lines, unusual, last.rstrip(b"\0\x1a").endswith((b"\n", b"\r")))


def _detect(unusual: bytes) -> str:
    """Lines of plain ASCII say nothing about the encoding, and drown those that do."""
    import chardet

    found = chardet.detect(unusual, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    if found is None:
        raise InputError(
            "The file is not a table in a known format: CSV or other text, Excel, .ods, .mat or NumPy."
        )
    return found


def _known(encoding: str) -> str:
    try:
        "".encode(encoding)
        return codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise InputError(
            f"There is no encoding '{encoding}'. Common ones are utf-8, gbk, big5 and cp1252."
        ) from None


def _lines(file: IO[str]) -> Iterable[str]:
    """From the start. Unlike iterating over the file, this leaves it ready to be read on from."""
    file.seek(0)
    yield file.readline().lstrip("\ufeff")
    yield from iter(file.readline, "")


def _read(file: IO[str], scan: _Scan, encoding: str, decimal: str | None, bulk: bool) -> Text:
    head, size = [], 0
    for line in islice(_lines(file), 300):
        head.append(line)
        if (size := size + len(line)) > _SAMPLE_BYTES and (
            len(head) > _TOP_ROWS + 5 or size > 10 * _SAMPLE_BYTES
        ):
            break
    _check_is_table(head)
    separator = find_separator(head)
    limits.check_cells(scan.lines, _width(head[-3:], separator))
    grid = _read_bulk(file, head, separator, decimal, scan) if bulk and len(head) > _TOP_ROWS + 5 else None
    if grid is not None:
        return Text(grid, encoding, separator == ",", False)
    limits.check_sheet(scan.lines, _width(head[-3:], separator))
    rows = _rows(_lines(file), separator)
    width = usual_width(rows)
    short = sum(1 < len(row) < width and is_data(row) for row in rows[-50:-1])
    cut_short = not scan.ends_line and bool(rows) and len(rows[-1]) < width and not short
    return Text(Grid(cells_of(rows)), encoding, separator == ",", cut_short)


def _width(lines: list[str], separator: str) -> int:
    return min(len(line.split()) if separator == SPACES else line.count(separator) + 1 for line in lines)


def _check_is_table(head: list[str]) -> None:
    start = "".join(head)[:10_000]
    if 100 * len(_CONTROLS.findall(start.rstrip("\0"))) > len(start):
        raise InputError(
            "The file is not a table in a known format, or is text in an encoding that needs --encoding."
        )
    if _MARKUP.match(start):
        raise InputError(
            "The file holds HTML, XML or JSON. Open it in a spreadsheet and save it as .xlsx or CSV."
        )


def _rows(lines: Iterable[str], separator: str) -> list[list[str]]:
    lines = (line.rstrip("\x1a").replace("\0", "") for line in lines)
    rows = split_spaced(list(lines)) if separator == SPACES else list(records(lines, separator))
    width = usual_width(rows)
    if separator != SPACES:
        _check_quotes(rows, separator, width)
    return _mend_header(rows, separator, width)


def _check_quotes(rows: list[list[str]], separator: str, width: int) -> None:
    for number, row in enumerate(rows, 1):
        if "\n" in "".join(row) and any(_holds_rows(cell, separator, width) for cell in row):
            raise InputError(
                f"Line {number} opens a quote that is not closed, so the lines after it run together."
            )


def _holds_rows(cell: str, separator: str, width: int) -> bool:
    later = cell.split("\n")[1:4]
    return any(line.count(separator) >= width - 1 and is_data(line.split(separator)) for line in later)


def _mend_header(rows: list[list[str]], separator: str, width: int) -> list[list[str]]:
    """Undoes two habits of programs: NumPy writes its header as a comment, and R leaves row names unnamed."""
    first = next((at for at, row in enumerate(rows[:200]) if len(row) == width and is_data(row)), 0)
    for at, row in enumerate(rows):
        if row and row[0].startswith("# ") and not row[0].startswith("# of "):
            is_header = at == first - 1 and len(row) == width
            rows[at] = [row[0][2:], *row[1:]] if is_header else [separator.join(row)]
    if first and width > 2 and len(rows[first - 1]) == width - 1:
        data = [row for row in rows[first : first + 200] if len(row) == width]
        names = [row[0] for row in data]
        labelled = all(name.isdigit() or mark_of(name) == Mark.WORD for name in names)
        if labelled and len(set(names)) == len(names) and any(row[-1] for row in data):
            rows[first - 1] = ["", *rows[first - 1]]
    return rows


def _read_bulk(
    file: IO[str], head: list[str], separator: str, decimal: str | None, scan: _Scan
) -> Grid | None:
    """None when the lines are uneven, and need looking at one by one."""
    if any(line.count('"') % 2 for line in head[:_TOP_ROWS]):
        return None
    rows = _rows(head[: _TOP_ROWS + 30], separator)
    top, later = rows[:_TOP_ROWS], rows[_TOP_ROWS:]
    width = usual_width(later)
    uneven = any(len(row) > width and is_data(row) for row in rows)
    if width < 2 or uneven or (separator == SPACES and _width(head[_TOP_ROWS:][:5], SPACES) > width):
        return None
    mark = decimal or decimal_mark(cell for row in rows for cell in row[:100])
    # With a comma between fields, numbers with a decimal comma are quoted, and pandas cannot be told so.
    if mark == "," == separator or (
        not mark and any("," in cell for row in later for cell in row) and separator != ","
    ):
        return None
    for _ in islice(_lines(file), _TOP_ROWS):
        pass
    rest = _parse(file, separator, width, mark or ".")
    if rest is None or _is_uneven(rest, separator, scan):
        return None
    cells = cells_of(top, width)
    limits.check_cells(len(rest[0]), cells.shape[1])
    return Grid(cells, (*rest, *(np.full(len(rest[0]), np.nan) for _ in range(width, cells.shape[1]))))


def _parse(file: IO[str], separator: str, width: int, decimal: str) -> list[Cells] | None:
    """One array a column, of floats or of objects, with room left for the top rows."""
    pieces: list[list[Cells]] = [[np.full(_TOP_ROWS, np.nan)] for _ in range(width)]
    try:
        for chunk in pd.read_csv(
            file,
            sep=r"\s+" if separator == SPACES else separator,
            names=range(width),
            decimal=decimal,
            na_values=_BLANKS,
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=separator != SPACES,
            low_memory=False,
            chunksize=max(_CHUNK_CELLS // width, 1_000),
        ):
            # pandas takes the leading fields of over-long lines as an index.
            if not chunk.index.equals(pd.RangeIndex(len(chunk)) + sum(map(len, pieces[0][1:]))):
                return None
            for column, (_, cells) in zip(pieces, chunk.items(), strict=True):
                column.append(cells.to_numpy(dtype=None if _fits_floats(cells) else object))
    except UnicodeError:
        raise
    except (ValueError, OverflowError):
        return None
    return [np.concatenate(pieces.pop(0)) for _ in range(width)]


def _fits_floats(cells: pd.Series) -> bool:
    return cells.dtype.kind == "f" or (cells.dtype.kind == "i" and np.abs(cells.to_numpy()).max() < 2**53)


def _is_uneven(rest: list[Cells], separator: str, scan: _Scan) -> bool:
    """Whether lines may have run together in a quote, or a short one may have shifted or been cut."""
    if len(rest[0]) < scan.lines:
        words = (cell for cells in rest if cells.dtype == object for cell in cells if isinstance(cell, str))
        if any("\n" in cell and _holds_rows(cell, separator, len(rest)) for cell in words):
            return True
    short = pd.isna(rest[-1]) & pd.notna(rest[0])
    return bool(
        short.any() if separator == SPACES else not scan.ends_line and short[-1:].any() and short.sum() == 1
    )
