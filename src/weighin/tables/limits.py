"""The largest tables that are read. Each limit is checked before the memory is spent."""

from weighin.errors import InputError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000
MAX_FILE_BYTES = 4 * 2**30
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_LINE_BYTES = 64 * 2**20
# A cell of a sheet, or of text with uneven lines, is a Python object: ten times the memory of a number.
MAX_SHEET_CELLS = 30_000_000
MAX_LEVELS = 1_000
MAX_CLASSES = 200
MIN_ROWS = 10


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"The table has {rows:,} rows; the limit is {MAX_ROWS:,}. Use a sample of the rows.")
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}. "
            "If its variables are in rows, use --transpose."
        )
    check_cells(rows, columns)


def check_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"The table has {rows:,} x {columns:,} cells; the limit is {MAX_CELLS:,}. Use fewer rows."
        )


def check_sheet(rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise InputError(
            f"The filled cells span {rows:,} rows and {columns:,} columns; "
            f"the limit is {MAX_SHEET_CELLS:,} cells. "
            "Delete any stray cells far from the table, or save the table alone as CSV."
        )


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"The file is over the limit of {MAX_FILE_BYTES // 2**30} GB. Use a sample of the rows."
        )


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to over the limit of {MAX_UNPACKED_BYTES // 2**30} GB. "
            "Save the table alone, or a sample of its rows."
        )
