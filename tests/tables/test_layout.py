import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from weighin.errors import InputError


def lines_of(frame, **options):
    return frame.to_csv(index=False, lineterminator="\n", **options).splitlines()


@pytest.mark.parametrize(
    "above",
    [
        ["Trial 7"],
        ["Trial 7,,,,", ",,,,", ""],
        ["Operator:,Li", "Samples:,40", "Date:,2024-01-02"],
        ["Exported by,Li"],
        ["# comment, with, four, commas, inside"],
        ["sep=,"],
        ["limit,low,high,unit,source", "heat,1,2,K,plant", ""],
        ["2024"],
    ],
)
def test_rows_above_the_header(read, clean, above):
    table = read("\n".join(above + lines_of(clean)) + "\n")
    assert_frame_equal(table.frame, clean)
    assert table.reading.header_rows == (len(above) + 1,)
    assert table.row_numbers[0] == len(above) + 2


@pytest.mark.parametrize(
    "below",
    [
        ["Source: plant log"],
        ["", "name,unit", "flow,L/h", "temperature,K"],
        ["Mean,4000.2,,200,0.1", "SD,12.5,,3,0.2"],
        ["20.1,4000.2,合计,200,0.1"],
        ["", "Rows:,40"],
        ["", "n,39,40,40,40"],
        ["", ",,,,0.31"],
    ],
)
def test_rows_below_the_data(read, clean, below):
    frame = clean[["site", "temperature", "flow", "count", "yield"]] if "合计" in below[0] else clean
    below = ["合计,20.1,4000.2,200,0.1"] if "合计" in below[0] else below
    table = read("\n".join(lines_of(frame) + below) + "\n")
    assert_frame_equal(table.frame, frame)
    assert table.reading.skipped_rows[-1][1] == 41 + len(below)


def test_sums_without_a_label(read, clean):
    numbers = clean.drop(columns="site")
    sums = ",".join(f"{total:.3f}" for total in numbers.sum())
    assert_frame_equal(read("\n".join([*lines_of(numbers), sums])).frame, numbers)


def test_average_can_be_a_label(read):
    text = "grade,y\n" + "".join(f"{grade},{y}\n" for y, grade in enumerate(["good"] * 5 + ["average"] * 5))
    assert len(read(text).frame) == 10


def test_rows_among_the_data(read, clean):
    lines = lines_of(clean)
    table = read(
        "\n".join([*lines[:10], "", "Batch two", lines[0], *lines[10:20], "Subtotal,1,,2,3", *lines[20:]])
    )
    assert_frame_equal(table.frame, clean)
    assert table.reading.skipped_rows == ((12, 13), (24, 24))


@pytest.mark.parametrize("position", [1, 20, 40])
@pytest.mark.parametrize("row", ["err,err,east,err,err", "1.5,,,,", "NA,NA,NA,NA,NA", "bad,2.5,east,3,4.5"])
def test_poor_rows_are_still_rows(read, clean, position, row):
    lines = lines_of(clean)
    lines[position] = row
    table = read("\n".join(lines) + "\n")
    assert table.frame.columns.equals(clean.columns)
    assert table.row_numbers.tolist() == list(range(2, 42))


def test_strays_are_reported_with_their_cells(read, clean):
    lines = lines_of(clean)
    lines[6] = "1.5,broken,east,3,4.5"
    flow = read("\n".join(["Title", *lines])).reading.columns[1]
    assert (flow.kind, flow.strays, flow.stray_count, flow.missing) == ("number", (("B8", "broken"),), 1, 1)


@pytest.mark.parametrize("first", [None, "oops,2000.5,east,3000,0.5"])
def test_no_header(read, clean, first):
    lines = lines_of(clean, header=False)
    table = read("\n".join([first or lines[0], *lines[1:]]))
    assert table.frame.columns.tolist() == ["x1", "x2", "x3", "x4", "x5"]
    assert (len(table.frame), table.reading.header_rows) == (40, ())


@pytest.mark.parametrize(
    "units", ["°C,L/h,,-,%", "(deg),(gallons),,(n),(-)", "℃,m³/h,,个,mg/L", ",kg,,,", "-,-,,-,-", "1,2,3,4,5"]
)
def test_a_row_of_units_leaves_the_names(read, clean, units):
    names, *rows = lines_of(clean)
    table = read("\n".join([names, units, *rows]))
    assert_frame_equal(table.frame, clean)
    assert table.reading.header_rows == (1, 2)


@pytest.mark.parametrize("merge", [(), ("B1:C1", "D1:E1", "A1:A2")])
def test_merged_header_rows(read, workbook, clean, merge):
    header = [["heat", "feed", None, "product", None], [None, "flow", "site", "flow", "yield"]]
    table = read(workbook({"data": header + clean.to_numpy().tolist()}, merge))
    assert table.frame.columns.tolist() == ["heat", "feed flow", "site", "product flow", "yield"]
    assert table.reading.columns[4].parts == ("product", "yield")


@pytest.mark.parametrize(
    "names",
    [
        [900, 902, 904, 906, 908, 910, 912],
        ["octane", 900, 902.5],
        ["y", 900],
        [0, 1, 2],
        [450, 550, 680, 865, "class"],
        [1650.2, 1402.7, 1011.9, 870.3],
        ["2024-01-01", "2024-01-02", "y"],
    ],
)
def test_numeric_headers(read, names):
    frame = pd.DataFrame(np.random.default_rng(0).random((20, len(names))), columns=list(map(str, names)))
    assert_frame_equal(read(frame.to_csv(index=False)).frame, frame)


def test_smooth_spectra_without_a_header_keep_their_first_row(read):
    spectra = np.random.default_rng(0).random((20, 1)) + np.linspace(0, 1, 30)
    assert read("\n".join(lines_of(pd.DataFrame(spectra), header=False))).frame.shape == (20, 30)


def test_repeated_names_empty_columns_and_side_notes(read, workbook):
    rows = [[None, "a", None, "a", "later", "y", None, None]]
    rows += [
        [None, at, None, at % 3, None, at * 1.5, None, "see log" if at == 2 else None] for at in range(12)
    ]
    table = read(workbook({"data": rows}))
    kinds = {column.name: column.kind for column in table.reading.columns}
    assert kinds == {"a": "number", "a_2": "number", "later": "empty", "y": "number"}
    assert table.reading.skipped_columns == ("H",)


@pytest.mark.parametrize("top", ["none", "counter", "samples", "dates"])
@pytest.mark.parametrize("labels", [True, False])
def test_variables_in_rows(read, clean, top, labels):
    frame = clean if labels else clean.drop(columns="site")
    tops = {"samples": [f"Sample {at}" for at in range(40)], "dates": pd.date_range("2024-01-01", periods=40)}
    table = read(frame.set_axis(tops.get(top, range(40))).T.to_csv(header=top != "none"))
    assert table.reading.transposed
    assert_frame_equal(table.frame[frame.columns], frame)


@pytest.mark.parametrize("names", [range(400, 500, 2), range(1, 51), [f"band {at}" for at in range(50)]])
@pytest.mark.parametrize("samples", [[f"S{at}" for at in range(12)], list("abcdefghijkl")])
def test_a_wide_table_is_not_turned(read, names, samples):
    rng = np.random.default_rng(0)
    spectra = (1.5 + np.sin(np.arange(50) / 5)) * rng.uniform(0.8, 1.2, (12, 1))
    assert read(pd.DataFrame(spectra, samples, names).to_csv()).frame.shape == (12, 51)


def test_a_title_above_variables_in_rows(read, clean):
    table = read("Plant log\n\n" + clean.T.to_csv(header=False) + "Source: shift book\n")
    assert_frame_equal(table.frame, clean)
    assert table.reading.skipped_columns == ("1", "8")


def test_only_words(read):
    frame = pd.DataFrame(np.random.default_rng(0).choice(["low", "high"], (20, 3)), columns=["a", "b", "c"])
    assert read("Survey\n" + frame.to_csv(index=False)).frame.astype("str").equals(frame)
    assert read(frame.to_csv(index=False, header=False)).frame.shape == (20, 3)


def test_two_tables_ask_for_a_range(read, clean):
    text = "\n".join([*lines_of(clean), "", *lines_of(clean.add_suffix("2"))])
    with pytest.raises(InputError, match="--range 1:41 or --range 43:83"):
        read(text)
    assert_frame_equal(read(text, range="1:41").frame, clean)
    assert_frame_equal(read(text, header_row=43).frame, clean.add_suffix("2"))


def test_tables_side_by_side_ask_for_a_range(read, clean):
    with pytest.raises(InputError, match="--range A:E or --range G:K"):
        read("\n".join(f"{line},,{line}" for line in lines_of(clean)))


def test_a_data_loggers_header(read, clean):
    names, *rows = lines_of(clean)
    table = read("\n".join(["TOA5,CR1000,1234", names, "Deg C,L/h,,counts,%", "Avg,Avg,Smp,Tot,Smp", *rows]))
    assert_frame_equal(table.frame, clean)


def test_a_label_merged_down_its_rows(read, workbook):
    rows = [["plot", "y"]] + [[{0: "a", 6: "b"}.get(at), at * 1.5] for at in range(12)]
    assert read(workbook({"data": rows}, ["A2:A7", "A8:A13"])).frame["plot"].tolist() == ["a"] * 6 + ["b"] * 6


def test_a_first_row_that_looks_like_units(read):
    assert len(read("sex,a,b\nF,1,1\n" + "M,2,3\n" * 5).frame) == 6


def test_overrides(read, clean):
    text = clean.to_csv(index=False)
    assert_frame_equal(read(text, range="A1:B21").frame, clean.iloc[:20, :2])
    assert read(text, range="d3:e12").row_numbers.tolist() == list(range(3, 13))
    assert read("1,5,2\n3,4,4\n7,1,0\n", header_row=1).frame.columns.tolist() == ["1", "5", "2"]
    assert len(read("0,1,2\n" + "7.5,8.5,6.5\n" * 9, header_row=0).frame) == 10
    assert read("a,1,2,3\nb,4,6,5\n", transpose=True).frame.to_dict("list") == {
        "a": [1, 2, 3],
        "b": [4, 6, 5],
    }
    assert read(text, categorical=("count",)).frame["count"].dtype == "category"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"range": "B2"}, "such as B2:F17"),
        ({"range": "X1:Y5"}, "A1 to E41"),
        ({"header_row": 99}, "1 to 41"),
        ({"header_row": 41}, "no rows"),
        ({"sheet": "a"}, "--sheet does not apply"),
        ({"numeric": ("site",)}, "holds no numbers"),
        ({"numeric": (1,), "categorical": (1,)}, "both"),
        ({"decimal": ";"}, "--decimal takes"),
    ],
)
def test_overrides_that_cannot_hold(read, clean, options, message):
    with pytest.raises(InputError, match=message):
        read(clean.to_csv(index=False), **options)
