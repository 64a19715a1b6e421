import io
import zipfile

import pytest
import xlwt
from pandas.testing import assert_frame_equal

from weighin.errors import InputError
from weighin.tables.load import load_table


def rows_of(frame):
    return [frame.columns.tolist(), *frame.to_numpy().tolist()]


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_written_by_pandas(tmp_path, clean, suffix):
    path = tmp_path / f"table.{suffix}"
    clean.to_excel(
        path, index=False, startrow=2, startcol=1, engine={"xlsx": "openpyxl", "ods": "odf"}[suffix]
    )
    table = load_table(path)
    assert_frame_equal(table.frame, clean)
    assert (table.reading.format, table.reading.header_rows) == (suffix, (3,))


def test_xls_under_any_name(read, clean):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("数据")
    for row, cells in enumerate(rows_of(clean)):
        for column, cell in enumerate(cells):
            sheet.write(row, column, None if cell != cell else cell)
    book.save(file)
    assert_frame_equal(read(file.getvalue(), "table.csv").frame, clean)


def test_the_sheet_with_the_data_is_chosen(read, workbook, clean):
    rows = rows_of(clean)
    sheets = {
        "Notes": [["About"], [1, 2]],
        "Old": rows * 5,
        "Data": rows,
        "Copy": rows + rows[1:9],
        "Blank": [],
    }
    content = workbook(sheets, hidden=["Old"])
    reading = read(content).reading
    assert (reading.sheet, reading.other_sheets) == ("Data", ("Notes", "Copy"))
    assert read(content, sheet="copy").reading.rows == read(content, sheet="4").reading.rows == 48
    with pytest.raises(InputError, match=r"no sheet 'Dta'.*'Data'"):
        read(content, sheet="Dta")
    with pytest.raises(InputError, match="'Blank' is empty"):
        read(content, sheet=5)


def test_error_cells_are_missing(read, clean):
    file = io.BytesIO()
    clean.to_excel(file, index=False, na_rep="#DIV/0!", engine="openpyxl")
    assert_frame_equal(read(file.getvalue()).frame, clean)


def test_damaged_and_empty_workbooks(read, workbook, clean):
    content = workbook({"data": rows_of(clean)})
    with pytest.raises(InputError, match="damaged or cut short"):
        read(content[: len(content) // 2])
    with pytest.raises(InputError, match="workbook is empty"):
        read(workbook({"data": []}))


def test_a_password(read, tmp_path, clean):
    clean.to_excel(tmp_path / "open.ods", engine="odf")
    file = io.BytesIO()
    with zipfile.ZipFile(tmp_path / "open.ods") as source, zipfile.ZipFile(file, "w") as locked:
        for name in source.namelist():
            content = source.read(name)
            if name.endswith("manifest.xml"):
                entry = b'<manifest:file-entry manifest:full-path="content.xml"><manifest:encryption-data/>'
                end = b"</manifest:manifest>"
                content = content.replace(end, entry + b"</manifest:file-entry>" + end)
            locked.writestr(name, content)
    with pytest.raises(InputError, match="password"):
        read(file.getvalue(), "locked.ods")
    with pytest.raises(InputError, match="password"):
        read(b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le"), "locked.xlsx")
