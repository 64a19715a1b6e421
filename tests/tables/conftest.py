import io

import numpy as np
import pandas as pd
import pytest

from weighin.tables.load import load_table
from weighin.tables.records import ReadOptions


@pytest.fixture
def clean():
    """A small table with each kind of column."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "temperature": rng.normal(20, 5, 40).round(2),
            "flow": rng.uniform(900, 9000, 40).round(1),
            "site": rng.choice(["east", "north bank", "west"], 40),
            "count": rng.integers(500, 40_000, 40),
            "yield": rng.normal(0, 1, 40).round(3),
        }
    )
    frame.loc[5, "flow"] = np.nan
    return frame.astype({"site": "category"})


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as a file."""

    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_table(path, ReadOptions(**options))

    return read


@pytest.fixture
def workbook():
    """The bytes of a workbook, from lists of rows by sheet name."""

    def workbook(sheets, merge=(), hidden=()):
        import xlsxwriter

        file = io.BytesIO()
        with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for cells in merge:
                    sheet.merge_range(cells, "")
                for position, row in enumerate(rows):
                    sheet.write_row(position, 0, [None if cell != cell else cell for cell in row])
                sheet.hide() if name in hidden else sheet.activate()
        return file.getvalue()

    return workbook
