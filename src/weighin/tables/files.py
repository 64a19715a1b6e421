"""Finding a file, telling its format from its contents, and reading it."""

import difflib
import sys
import tempfile
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

from weighin.errors import InputError
from weighin.tables import limits
from weighin.tables.formats import binary
from weighin.tables.formats.damage import parsing
from weighin.tables.formats.matlab import read_matlab
from weighin.tables.formats.text import read_text
from weighin.tables.formats.variables import variables_table
from weighin.tables.formats.workbook import protected, read_workbook
from weighin.tables.frames import frame_table, turned
from weighin.tables.names import listed
from weighin.tables.records import Reading, ReadOptions, Table
from weighin.tables.sheets import grid_table

STANDARD_INPUT = "-"

_SIGNATURES = {
    b"\xd0\xcf\x11\xe0": "xls",
    b"MATLAB 5.0 MAT": "mat",
    b"MATLAB 7.3 MAT": "mat",
    b"\x93NUMPY": "npy",
}
_MEMBERS = {"xl/workbook.xml": "xlsx", "xl/workbook.bin": "xlsb", "content.xml": "ods"}
_ARCHIVES = (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd")
_PICKLES = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
_VARIABLE_READERS = {"mat": read_matlab, "npy": binary.read_npy, "npz": binary.read_npz}
_WORKBOOKS = ("xlsx", "xlsb", "xls", "ods")


def file_table(path: Path, options: ReadOptions) -> Table:
    try:
        if str(path) == STANDARD_INPUT:
            if sys.stdin is None or sys.stdin.isatty():
                raise InputError("'-' reads standard input, but nothing was piped in.")
            return _stream_table(sys.stdin.buffer, "stdin", options)
        path = Path(path).expanduser() if str(path).startswith(("~/", "~\\")) else path
        if path.is_dir():
            raise InputError(f"'{path}' is a folder. Give the file that holds the table.")
        if not path.exists():
            raise InputError(f"There is no file '{str(path)[:300]}'.{_near_files(path)}")
        if path.is_file():
            return _read(path, path.name, options)
        with path.open("rb") as pipe:
            return _stream_table(pipe, path.name, options)
    except OSError as error:
        raise InputError(f"'{str(path)[:300]}' cannot be read: {error.strerror or error}.") from None


def _near_files(path: Path) -> str:
    with suppress(OSError, ValueError):
        names = {one.name.lower(): one.name for one in path.parent.iterdir()}
        if near := difflib.get_close_matches(path.name.lower(), names, n=3):
            return f" Did you mean {listed(names[one] for one in near)}?"
    return ""


def _stream_table(stream: IO[bytes], name: str, options: ReadOptions) -> Table:
    """The readers need to seek, so a stream is kept on disk while it is read."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table"
        with path.open("wb") as copy:
            while block := stream.read(2**20):
                limits.check_file_size(copy.tell() + len(block))
                copy.write(block)
        return _read(path, name, options)


def _read(path: Path, name: str, options: ReadOptions) -> Table:
    size = path.stat().st_size
    if not size:
        raise InputError(f"'{name}' is empty.")
    limits.check_file_size(size)
    kind = _format(path)
    _check_options(kind, options)
    reading = Reading(name, kind, 0, ())
    if kind in _VARIABLE_READERS:
        return variables_table(_VARIABLE_READERS[kind](path), options, reading)
    if kind in _WORKBOOKS:
        sheet = read_workbook(path, kind, options.sheet)
        return grid_table(sheet.grid, options, replace(reading, sheet=sheet.name, other_sheets=sheet.others))
    if kind == "parquet":
        frame = binary.read_parquet(path)
        turn = bool(options.transpose) and not frame.empty
        return frame_table(turned(frame) if turn else frame, options, replace(reading, transposed=turn))
    return _text_table(path, options, reading)


def _text_table(path: Path, options: ReadOptions, reading: Reading) -> Table:
    text = read_text(path, options.encoding, options.decimal)
    reading = replace(reading, encoding=text.encoding)
    options = replace(options, decimal=options.decimal or text.decimal)
    table = grid_table(text.grid, options, reading, usual_decimal="." if text.separator == "," else "")
    last = text.grid.shape[0]
    if (
        text.cut_short
        and not options.range
        and not table.reading.transposed
        and table.row_numbers[-1] == last
    ):
        raise InputError(
            f"The file seems cut short: its last line, {last:,}, stops part-way. "
            f"Save it again, or read the rest with --range 1:{last - 1}."
        )
    return table


def _format(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(8192)
    if start.startswith(b"PK\x03\x04"):
        return _zip_format(path)
    if start.startswith(_ARCHIVES):
        raise _archive()
    if start.startswith(_PICKLES):
        raise binary.pickled()
    for signature, kind in _SIGNATURES.items():
        if start.startswith(signature):
            return kind
    if start.startswith(b"PAR1\x15"):
        return "parquet"
    if path.suffix.lower() == ".mat" and b"\0" in start:
        return "mat"
    return "text"


def _zip_format(path: Path) -> str:
    with parsing("a workbook or .npz file"), zipfile.ZipFile(path) as archive:
        limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
        names = archive.namelist()
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise protected()
    for member, kind in _MEMBERS.items():
        if member in names:
            return kind
    if names and all(name.endswith(".npy") for name in names):
        return "npz"
    raise _archive()


def _archive() -> InputError:
    return InputError(
        "The file is an archive, or a document that is not a workbook. Unpack it and give the table inside."
    )


def _check_options(kind: str, options: ReadOptions) -> None:
    """An option that cannot apply is refused, since the user expects it to change the reading."""
    in_grid = kind == "text" or kind in _WORKBOOKS
    unused = {
        "--sheet": options.sheet is not None and kind not in _WORKBOOKS,
        "--variable": bool(options.variables) and kind not in _VARIABLE_READERS,
        "--range": options.range is not None and not in_grid,
        "--header-row": bool(options.header_row) and not in_grid,
    }
    for option in filter(unused.get, unused):
        raise InputError(f"{option} does not apply to this {kind} file.")
