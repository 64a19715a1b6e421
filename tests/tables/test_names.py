import pytest

from weighin.errors import InputError
from weighin.tables.names import find_columns, join_headers, unique_names

NAMES = ["Flow rate", "Température", "3", "x10", "pH", "PH", "strength (MPa)", "压力（kPa）"]


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        (["flowrate"], ["Flow rate"]),
        (["TEMPE\u0301RATURE "], ["Température"]),
        (["压力(kpa)"], ["压力（kPa）"]),
        (["pH"], ["pH"]),
        ([3], ["3"]),
        ([1, "2"], ["Flow rate", "Température"]),
        (["4-6", 5], ["x10", "pH", "PH"]),
        (["stren"], ["strength (MPa)"]),
        (["flow rate, x10"], ["Flow rate", "x10"]),
        ("x10", ["x10"]),
    ],
)
def test_finds(wanted, found):
    assert find_columns(NAMES, wanted) == found


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ("ph", "could mean 'pH', 'PH'"),
        ("strenght (MPa)", r"Did you mean 'strength \(MPa\)'"),
        ("x1", "no column 'x1'"),
        (0, "1 to 8"),
        ("7-9", "1 to 8"),
        (-1, "no column"),
        ("", "no column"),
    ],
)
def test_refuses(wanted, message):
    with pytest.raises(InputError, match=message):
        find_columns(NAMES, [wanted])


def test_two_header_rows():
    upper, lower = ["id", "feed", "feed", "product", "product"], ["", "RON", "S", "RON", "loss"]
    names = join_headers(upper, lower)
    parts = dict(zip(names, zip(upper, lower, strict=True), strict=True))
    assert names == ["id", "feed RON", "S", "product RON", "loss"]
    assert find_columns(names, ["product loss"], parts) == ["loss"]
    assert find_columns(names, ["feed"], parts) == ["feed RON", "S"]
    with pytest.raises(InputError, match="could mean"):
        find_columns(names, ["RON"], parts)


def test_unique_names():
    assert unique_names(["a", "", "a", "a_2", "", "x5"]) == ["a", "x2", "a_3", "a_2", "x5_2", "x5"]
