"""All of a summary's tables as one .xlsx file."""

import io
import math
import re
from typing import Any

import xlsxwriter
from rich.cells import cell_len

from weighin.report.blocks import Cell, Number, Summary, Table, cell_text

_NOT_IN_SHEET_NAMES = re.compile(r"[\[\]:*?/\\'\x00-\x1f]")
_FIRST_ROW = 2


def workbook_bytes(summary: Summary) -> bytes:
    """One sheet a table: its title, its caption, then its header and rows."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for position, table in enumerate(summary.tables, 1):
            # The number keeps names distinct after they are cut to Excel's 31 characters.
            name = f"{position} {_NOT_IN_SHEET_NAMES.sub(' ', table.title)}"[:31].strip()
            _write_table(book.add_worksheet(name), table, bold)
    return file.getvalue()


def _write_table(sheet: Any, table: Table, bold: Any) -> None:
    sheet.write_string(0, 0, table.title, bold)
    sheet.write_string(1, 0, table.caption)
    sheet.freeze_panes(_FIRST_ROW + 1, 1)
    for column, heading in enumerate(table.columns):
        sheet.write_string(_FIRST_ROW, column, heading, bold)
        texts = [heading, *(cell_text(row[column]) for row in table.rows[:50])]
        sheet.set_column(column, column, min(60, max(11, 2 + max(map(cell_len, texts)))))
    for at, row in enumerate(table.rows, _FIRST_ROW + 1):
        for column, cell in enumerate(row):
            _write_cell(sheet, at, column, cell)


def _write_cell(sheet: Any, row: int, column: int, cell: Cell) -> None:
    """Text is written as a string, which Excel never evaluates."""
    value = cell.value if isinstance(cell, Number) else cell
    if isinstance(value, str):
        sheet.write_string(row, column, value)
    elif math.isfinite(value):
        sheet.write_number(row, column, value)
