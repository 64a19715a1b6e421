"""CSV, TSV and space-aligned text to a grid."""

import codecs
import csv
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

from weighin.errors import InputError
from weighin.tables import limits
from weighin.tables.cells import Cells, Mark, decimal_mark, mark_of
from weighin.tables.dates import iso_dates
from weighin.tables.formats.fields import SPACES, find_separator, is_data, records, split_spaced, usual_width
from weighin.tables.grid import Grid, cells_of

# Past this size pandas parses all but the top rows. The table is the same either way.
BULK_BYTES = 50_000
_TOP_ROWS = 30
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
    """`decimal` is the mark that numbers were parsed with, if any were."""

    grid: Grid
    encoding: str
    separator: str
    decimal: str | None = None
    cut_short: bool = False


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
            return _read(file, scan, decimal, bulk=path.stat().st_size > BULK_BYTES)
    except UnicodeError:
        raise InputError(
            f"The file is not valid {encoding} text. Name the right one with --encoding, such as gbk."
        ) from None
    except csv.Error:
        raise InputError(
            "A cell runs on for over 100,000 characters. Look for a quote that is never closed."
        ) from None


def _scan(path: Path) -> _Scan:
    """One pass over the bytes, for the limits and for the lines that show the encoding."""
    lines, run, unusual, last = 0, 0, b"", b""
    with path.open("rb") as file:
        while block := file.read(2**16):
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


def _lines(file: TextIO) -> Iterable[str]:
    file.seek(0)
    yield file.readline().lstrip("\ufeff")
    yield from iter(file.readline, "")


def _read(file: TextIO, scan: _Scan, decimal: str | None, bulk: bool) -> Text:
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
    if bulk and len(head) > _TOP_ROWS + 5 and (text := _read_bulk(file, head, separator, decimal, scan)):
        return text
    limits.check_sheet(scan.lines, _width(head[-3:], separator))
    rows = _rows(_lines(file), separator)
    width = usual_width(rows)
    short = sum(1 < len(row) < width and is_data(row) for row in rows[-50:-1])
    cut_short = not scan.ends_line and bool(rows) and len(rows[-1]) < width and not short
    return Text(Grid(cells_of(rows)), file.encoding, separator, cut_short=cut_short)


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
    file: TextIO, head: list[str], separator: str, decimal: str | None, scan: _Scan
) -> Text | None:
    """None when the lines are uneven, and need looking at one by one."""
    if any(line.count('"') % 2 for line in head[:_TOP_ROWS]):
        return None
    rows = _rows(head[: 2 * _TOP_ROWS], separator)
    later = rows[_TOP_ROWS:]
    width = usual_width(later)
    uneven = any(len(row) > width and is_data(row) for row in rows)
    if width < 2 or uneven or (separator == SPACES and _width(head[_TOP_ROWS:][:5], SPACES) > width):
        return None
    some = [cell for row in later for cell in row[:100]]
    mark = decimal or decimal_mark(some) or ("" if separator != "," and "," in "".join(some) else ".")
    # pandas cannot be told of a decimal comma between commas, nor that a comma is in doubt.
    if mark in ("", separator):
        return None
    top = _top_rows(rows, head, separator, width)
    padded = separator != SPACES and any(f"{separator} " in line for line in head[top:])
    rest = _parse(file, top, separator, width, mark, padded)
    if rest is None or _is_uneven(rest, separator, scan.lines - top, scan.ends_line):
        return None
    cells = cells_of(rows[:top], width)
    blanks = [np.broadcast_to(np.nan, len(rest[0]))] * (cells.shape[1] - width)
    return Text(Grid(cells, (*rest, *blanks)), file.encoding, separator, mark)


def _top_rows(rows: list[list[str]], head: list[str], separator: str, width: int) -> int:
    """How many rows to keep from pandas: up to the last with a word where the rows below have a number."""
    model = next(row for row in rows[_TOP_ROWS:] if len(row) == width)
    numeric = [at for at, cell in enumerate(model) if mark_of(cell) == Mark.NUMBER]
    for count in range(_TOP_ROWS, 0, -1):
        row = rows[count - 1]
        if len(row) != width or not numeric or _width(head[count - 1 : count], separator) < width:
            return count
        if head[count - 1].startswith(("#", "%")) or any(mark_of(row[at]) >= Mark.DATE for at in numeric):
            return count
    return 0


def _parse(
    file: TextIO, top: int, separator: str, width: int, decimal: str, padded: bool
) -> list[Cells] | None:
    # Given a path, pandas reads UTF-8 on all cores; but it miscounts skipped lines that end in a bare CR.
    by_path = file.encoding.startswith("utf-8") and file.newlines in ("\n", "\r\n")
    file.seek(0)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            frame = pd.read_csv(
                Path(file.name).absolute() if by_path else file,
                sep=r"\s+" if separator == SPACES else separator,
                engine="c",
                compression=None,
                skiprows=top,
                names=range(width),
                decimal=decimal,
                na_values=_BLANKS,
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=padded,
            )
    except UnicodeError:
        raise
    except (ValueError, OverflowError):
        return None
    # pandas takes the leading fields of over-long lines as an index.
    if not frame.index.equals(pd.RangeIndex(len(frame))):
        return None
    columns = [
        cells.to_numpy(dtype=None if cells.dtype.kind in "fiu" else object) for _, cells in frame.items()
    ]
    for cells in columns:
        cells.flags.writeable = True
    return [cells if (moments := iso_dates(cells)) is None else moments for cells in columns]


def _is_uneven(rest: list[Cells], separator: str, lines: int, ends_line: bool) -> bool:
    """Whether lines may have run together in a quote, or a short one may have shifted or been cut."""
    if len(rest[0]) < lines:
        words = (cell for cells in rest if cells.dtype == object for cell in cells if isinstance(cell, str))
        if any("\n" in cell and _holds_rows(cell, separator, len(rest)) for cell in words):
            return True
    if ends_line and separator != SPACES:
        return False
    short = pd.isna(rest[-1]) & pd.notna(rest[0])
    return bool(short.any() if separator == SPACES else short[-1:].any() and short.sum() == 1)
