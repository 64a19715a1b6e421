import io

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from weighin.errors import InputError
from weighin.tables.formats import text
from weighin.tables.load import load_table


@pytest.fixture(autouse=True, params=["by line", "in bulk"])
def both_parsers(request, monkeypatch):
    monkeypatch.setattr(text, "BULK_BYTES", 0 if request.param == "in bulk" else 10**9)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        *[(one, "温度 流量 地点 数量 产率") for one in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gbk")],
        ("big5", "溫度 流量 地點 數量 產率"),
        ("cp932", "温度 流量 場所 カウント 収率"),
        ("cp1252", "Température Débit Région Quantité Coût€"),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(read, clean, encoding, names, end):
    frame = clean.set_axis(names.split(), axis=1)
    assert_frame_equal(read(frame.to_csv(index=False, lineterminator=end).encode(encoding)).frame, frame)


def test_a_named_encoding(read, clean):
    frame = clean.rename(columns={"flow": "расход"})
    content = frame.to_csv(index=False).encode("cp1251")
    assert_frame_equal(read(content, encoding="cp1251").frame, frame)
    for encoding in ("utf-8", "klingon", "hex"):
        with pytest.raises(InputError, match="encoding"):
            read(content, encoding=encoding)


@pytest.mark.parametrize("quoting", [0, 1])
@pytest.mark.parametrize("decimal", ".,")
@pytest.mark.parametrize("separator", ",;\t|")
def test_separators(read, clean, separator, decimal, quoting):
    assert_frame_equal(
        read(clean.to_csv(index=False, sep=separator, decimal=decimal, quoting=quoting)).frame, clean
    )


def test_thousands_follow_the_decimal_mark_of_the_file(read, clean):
    spelt = clean.assign(count=[f"{count:,}".replace(",", ".") for count in clean["count"]])
    assert_frame_equal(read(spelt.to_csv(index=False, sep=";", decimal=",")).frame, clean)
    spelt = clean.assign(count=[f"{count:,}" for count in clean["count"]])
    assert_frame_equal(read(spelt.to_csv(index=False)).frame, clean)


@pytest.mark.parametrize("blank", ["NaN", ""])
@pytest.mark.parametrize("name", ["flow", "flow rate"])
def test_aligned_text(read, clean, blank, name):
    frame = clean.rename(columns={"flow": name})
    assert_frame_equal(read(frame.to_string(index=False, na_rep=blank) + "\n").frame, frame)


def test_spaces_with_quotes(read, clean):
    assert_frame_equal(read(clean.to_csv(index=False, sep=" ", na_rep="NA")).frame, clean)


@pytest.mark.parametrize("separator", " ,")
def test_headers_that_numpy_and_r_write(read, clean, separator):
    frame = clean[["temperature", "count", "yield"]]
    file = io.StringIO()
    np.savetxt(file, frame, delimiter=separator, header="A remark\n" + separator.join(frame))
    assert_frame_equal(read(file.getvalue()).frame, frame)
    table = read(frame.to_csv(sep=separator, index_label=False))
    assert_frame_equal(table.frame.iloc[:, 1:], frame)
    assert table.reading.columns[0].kind == "id"


def test_a_name_with_a_line_break(read, clean):
    table = read(clean.rename(columns={"flow": "flow\n(L/h)"}).to_csv(index=False))
    assert_frame_equal(table.frame, clean.rename(columns={"flow": "flow (L/h)"}))


@pytest.mark.parametrize("position", [3, 38])
@pytest.mark.parametrize(
    ("separator", "line", "message"),
    [
        (",", "1.5,2,500.5,east,3,4.5", "has 6 fields"),
        (",", '1.5,2.5,"east,3,4.5', "quote"),
        (" ", "1.5 east 3 4.5", "has 4 values"),
    ],
)
def test_a_line_that_would_shift_values_is_refused(read, clean, position, separator, line, message):
    lines = clean.to_csv(index=False, sep=separator, na_rep="NA").splitlines()
    lines[position] = line
    with pytest.raises(InputError, match=f"Line {position + 1} .*{message}"):
        read("\n".join(lines) + "\n")


def test_a_file_cut_short(read, clean):
    content = clean.to_csv(index=False)[:-15]
    with pytest.raises(InputError, match=r"cut short.*--range 1:40"):
        read(content)
    assert len(read(content, range="1:40").frame) == 39


def test_a_late_stray_and_a_note(read):
    frame = pd.DataFrame(np.random.default_rng(0).random((400, 3)), columns=["a", "b", "y"])
    spelt = frame.astype(object)
    spelt.iloc[350, 1], frame.iloc[350, 1] = "off", np.nan
    table = read(spelt.to_csv(index=False) + "\nMeasured in May, by hand, with care, twice\n")
    assert_frame_equal(table.frame, frame, check_exact=True)
    assert table.reading.columns[1].strays == (("B352", "off"),)


def test_the_frame_can_be_edited(read, clean):
    frame = read(clean.to_csv(index=False)).frame
    frame.iloc[0, 0] = 1.0
    assert frame.iloc[0, 0] == 1.0


def test_standard_input(monkeypatch, clean):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(clean.to_csv(index=False).encode("utf-16"))))
    assert_frame_equal(load_table("-").frame, clean)
