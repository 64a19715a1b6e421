"""Excel and OpenDocument workbooks to a grid."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from weighin.errors import InputError
from weighin.tables import limits
from weighin.tables.cells import Mark
from weighin.tables.formats.damage import parsing
from weighin.tables.formats.extent import check_ods, check_xlsx
from weighin.tables.grid import Grid, cells_of
from weighin.tables.names import fold, listed

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


@dataclass(frozen=True)
class Sheet:
    """`others` are the other sheets that hold anything."""

    grid: Grid
    name: str
    others: tuple[str, ...]


def read_workbook(path: Path, kind: str, wanted: str | int | None) -> Sheet:
    with parsing("a workbook"), path.open("rb") as file:
        if kind == "xlsx":
            check_xlsx(path)
        elif kind == "ods":
            _check_unlocked(path)
            check_ods(path)
        book = _open(path, file, kind)
        sheets = [one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
        names = [one.name for one in sheets]
        if wanted is None:
            visible = [one.name for one in sheets if one.visible == SheetVisibleEnum.Visible]
            return _fullest(book, visible or names, kind)
        name = _find_sheet(names, wanted)
        grid = _grid(book.get_sheet_by_name(name, load_merged_cells=kind != "ods"), kind)
        if not grid.marks.any():
            raise InputError(f"Sheet '{name}' is empty. The sheets are {listed(names, 20)}.")
        return Sheet(grid, name, ())


def _open(path: Path, file: IO[bytes], kind: str) -> CalamineWorkbook:
    """By path the parser trusts the suffix; otherwise it tries every format, and hides why each failed."""
    try:
        if path.suffix == f".{kind}":
            return CalamineWorkbook.from_path(path)
        return CalamineWorkbook.from_filelike(file)
    except CalamineError as error:
        # An encrypted .xlsx is stored in the container of an .xls.
        if isinstance(error, PasswordError) or (kind == "xls" and _ENCRYPTED in path.read_bytes()):
            raise protected() from None
        raise


def _check_unlocked(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise protected()


def protected() -> InputError:
    return InputError("The workbook is protected by a password. Open it and save a copy without one.")


def _find_sheet(names: list[str], wanted: str | int) -> str:
    """A name beats a position, unless the position is given as a number."""
    text = str(wanted)
    by_name = [name for name in names if name == text] or [name for name in names if fold(name) == fold(text)]
    by_position = [name for position, name in enumerate(names, 1) if str(position) == text]
    found = by_name + by_position if isinstance(wanted, str) else by_position + by_name
    if not found:
        raise InputError(f"There is no sheet '{wanted}'. The sheets are {listed(names, 20)}.")
    return found[0]


def _fullest(book: CalamineWorkbook, names: list[str], kind: str) -> Sheet:
    """The first sheet, unless a later one holds over twice as much data. A word counts for little."""
    best, most, used = None, 0.0, []
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=kind != "ods")
        if sheet.start is not None:
            used.append(name)
        if sheet.height * sheet.width > 2 * most:
            grid = _grid(sheet, kind)
            size = float((grid.marks == Mark.NUMBER).sum() + 0.2 * (grid.marks > Mark.NUMBER).sum())
            if size > 2 * most:
                best, most = (grid, name), size
    if best is None:
        raise InputError(
            "The workbook is empty. If its cells are formulas, open it and save it to store their values."
        )
    return Sheet(*best, tuple(name for name in used if name != best[1]))


def _grid(sheet: CalamineSheet, kind: str) -> Grid:
    limits.check_sheet(sheet.height, sheet.width)
    merged = () if kind == "ods" else tuple(sheet.merged_cell_ranges)
    return Grid(cells_of(sheet.to_python()), origin=sheet.start or (0, 0), merged=merged)
