import datetime as dt

import numpy as np
import pandas as pd
import pytest

from weighin.errors import InputError
from weighin.tables.columns import type_column

NAN = np.nan


def typed(cells, wanted=None, decimal=""):
    return type_column("c", np.array(cells, object), wanted, decimal)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "2,25", "1,234"], [1.5, 2.25, 1.234]),
        (["1.234,5", "1.234", "7"], [1234.5, 1234, 7]),
        (["1,234.5", "1,234", "7"], [1234.5, 1234, 7]),
        (["1,234", "987", "12,345"], [1234, 987, 12345]),
        (["1 234,5", "1\u00a0000", "2'500", "12,34,567"], [1234.5, 1000, 2500, 1234567]),
        (["1.5", "2,5", "3.5"], [1.5, 2.5, 3.5]),
        (["12.5%", "7 %", "５０％"], [0.125, 0.07, 0.5]),
        (["12", "13%", "14"], [12, 13, 14]),
        ([0.12, "13%", 0.14], [0.12, 0.13, 0.14]),
        ([" １２．５ ", "−3", "+4.", "1.5D+02", "2.6e-001", "'8"], [12.5, -3, 4, 150, 0.26, 8]),
        (["$1,200.50", "($5.00)", "-$3", "7 €"], [1200.5, -5, -3, 7]),
        (["1.5-", "2"], [-1.5, 2]),
        (["12 kg", "15.5kg", "9"], [12, 15.5, 9]),
        (["1", "NA", "?", "/", "-", "#N/A", "#DIV/0!", "", None, "none", "无"], [1] + [NAN] * 10),
        ([dt.timedelta(minutes=2), dt.timedelta(seconds=5)], [120, 5]),
    ],
)
def test_numbers(cells, numbers):
    found = typed(cells)
    np.testing.assert_array_equal(found.values, numbers)
    assert not len(found.strays)


def test_a_comma_that_could_be_either_is_settled_or_refused():
    cells = ["1,234", "2,500"]
    assert typed(cells, decimal=",").values.tolist() == [1.234, 2.5]
    assert typed(cells, decimal=".").values.tolist() == [1234, 2500]
    with pytest.raises(InputError, match=r"'1,234'.*--decimal"):
        typed(cells)


@pytest.mark.parametrize("word", ["broken", "<0.01", "10²", "1_000", "12..5", dt.date(2024, 3, 1)])
def test_a_stray_word_leaves_numbers_numbers(word):
    found = typed(["1.5", "2.5", word, "4"])
    np.testing.assert_array_equal(found.values, [1.5, 2.5, NAN, 4])
    assert found.strays.tolist() == [2]


def test_many_strays_among_many_numbers():
    assert len(typed([*map(str, range(20)), *["<LOD"] * 30]).strays) == 30


@pytest.mark.parametrize(
    "labels", [["2", "4", "5more"], ["+", "-"], ["Na", "K", "None"], ["1A", "2A"], ["40-30-30", "50-25-25"]]
)
def test_labels_stay_labels(labels):
    assert typed(labels * 10).values.tolist() == labels * 10


def test_spellings_of_a_label_are_one():
    found = typed(["site a", "Site A", " Site  A ", "SITEA", "B", "NA"])
    assert found.values.tolist()[:5] == ["Site A"] * 4 + ["B"]
    assert pd.isna(found.values[5])
    assert dict(found.merged) == {"site a": "Site A", "SITEA": "Site A"}


def test_booleans():
    assert typed(["TRUE", "false", True]).values.tolist() == [True, False, True]
    assert typed(["TRUE", "", "false"]).values.tolist() == [True, pd.NA, False]


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024-03-25", "2024-03-25"),
        ("2024/3/25 8:05", "2024-03-25 08:05"),
        ("2024-03-25T08:05:00+02:00", "2024-03-25 06:05"),
        ("25.03.2024 08:05:00 +0200", "2024-03-25 06:05"),
        ("3/25/24 8:05 PM", "2024-03-25 20:05"),
        ("25-Mar-2024", "2024-03-25"),
        ("Monday, March 25, 2024", "2024-03-25"),
        ("2024年3月25日 下午8:05", "2024-03-25 20:05"),
        ("3月25日", "2000-03-25"),
        ("2024-03", "2024-03-01"),
        ("2024Q2", "2024-04-01"),
        ("08:05", "2000-01-01 08:05"),
    ],
)
def test_dates(text, moment):
    assert typed([text, "NA"]).values[0] == pd.Timestamp(moment)


@pytest.mark.parametrize(("spelling", "order"), [("%d/%m/%Y", "day first"), ("%m/%d/%Y", "month first")])
def test_open_dates_take_the_order_that_keeps_rows_close(spelling, order):
    days = pd.date_range("2024-03-01", periods=10)
    found = typed(days.strftime(spelling).tolist())
    assert (found.values == days).all()
    assert found.date_order == order


def test_declared_kinds():
    assert typed(["1", "2.0", "7"], "category").values.tolist() == [1, 2, 7]
    assert typed(["1", "2.0", "2"], "category").values.tolist() == [1, 2, 2]
    long = ["110101199003070011", "110101199003070012"]
    assert typed(long, "category").values.tolist() == long
    assert typed(["1", "x", "y", "z"], "number").strays.tolist() == [1, 2, 3]
