"""How far a workbook's filled cells reach, found before it is parsed.

The parser sets memory aside for each sheet's whole rectangle, so one far-off cell could exhaust it.
"""

import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from xml.parsers import expat

from weighin.tables import limits
from weighin.tables.grid import column_number

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d+)"')
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d+)"[^>/]*>')


def check_xlsx(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                with archive.open(name) as sheet:
                    _check_worksheet(sheet)


def _check_worksheet(sheet: IO[bytes]) -> None:
    """The stated extent also counts cells that are only formatted, so a large one is not yet a refusal."""
    block = sheet.read(4096)
    stated = _DIMENSION.search(block)
    if stated and column_number(stated[1].decode()) * int(stated[2]) <= limits.MAX_SHEET_CELLS:
        return
    rows = columns = 0
    while block:
        if cells := _FILLED_CELL.findall(block):
            rows = max(rows, int(cells[-1][1]))
            columns = max(columns, *(column_number(one.decode()) for one in {cell[0] for cell in cells}))
            limits.check_sheet(rows, columns)
        more = sheet.read(2**20)
        block = more and block[-200:] + more


def check_ods(path: Path) -> None:
    parser = expat.ParserCreate()
    parser.StartElementHandler = _Reach().step
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as content:
        parser.ParseFile(content)


@dataclass
class _Reach:
    """An OpenDocument sheet gives no positions: each row and cell says how often it repeats."""

    row: int = 0
    column: int = 0
    widest: int = 0

    def step(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.row = self.widest = 0
        elif tag == "table:table-row":
            self.row, self.column = self.row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            self.column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                self.widest = max(self.widest, self.column)
                limits.check_sheet(self.row, self.widest)
