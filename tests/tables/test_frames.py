import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal

from weighin.errors import InputError
from weighin.tables.load import load_table
from weighin.tables.roles import assign_roles


def kinds(frame):
    return [column.kind for column in load_table(frame).reading.columns]


def test_pandas_polars_and_plain_python_agree(clean):
    columns = clean.astype({"site": "str"}).to_dict("list")
    for source in (clean, clean.convert_dtypes(), pl.DataFrame(columns), pl.LazyFrame(columns), columns):
        assert_frame_equal(load_table(source).frame, clean, check_categorical=False)
    assert kinds(clean.to_numpy().tolist()) == kinds(clean.astype("str")) == kinds(clean)


def test_the_users_frame_is_untouched(clean):
    frame = clean.astype({"flow": object, "site": "str"}).set_axis(range(100, 140)).assign(flag=True)
    frame.loc[101, ["flow", "site"]] = ["broken", "EAST"]
    frame.attrs["mine"] = 1
    before = frame.copy(deep=True)
    table = load_table(frame)
    dataset = assign_roles(table, targets=["yield"])
    table.frame.iloc[0, 0] = dataset.inputs.iloc[0, 0] = dataset.targets.iloc[0, 0] = 0.0
    assert_frame_equal(frame, before)
    assert frame.attrs == {"mine": 1}


def test_floats_are_not_copied():
    values = np.random.default_rng(0).random((50, 5))
    dataset = assign_roles(load_table(values), targets=[3])
    assert all(np.shares_memory(column.to_numpy(), values) for _, column in dataset.inputs.items())


def test_an_unnamed_frame_answers_to_its_labels():
    table = load_table(pd.DataFrame(np.random.default_rng(0).random((20, 4))))
    assert assign_roles(table, targets=[3]).targets.columns.tolist() == ["x4"]


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("id", np.arange(30), "id"),
        ("SampleID", np.arange(30)[::-1] * 37, "id"),
        ("Unnamed: 0", np.arange(30), "id"),
        ("Run no.", np.arange(1, 31), "id"),
        ("序号", np.arange(1, 31), "id"),
        ("name", [f"plant {at}" for at in range(30)], "id"),
        ("remark", ["late", "redone"] + [None] * 28, "id"),
        ("Date", 45_000 + np.arange(30) / 2, "date"),
        ("time", 45_000 + np.arange(30), "number"),
        ("dose", np.arange(1, 31), "number"),
        ("x1", np.arange(30), "number"),
        ("acid", np.arange(30), "number"),
        ("year", np.arange(1990, 2020), "number"),
        ("NO", np.arange(30) * 7, "number"),
        ("index", np.linspace(1, 2, 30), "number"),
        ("date", 20240101 + np.arange(30), "date"),
        ("when", pd.date_range("2024-01-01", periods=30, tz="Asia/Shanghai"), "date"),
        ("when", pd.period_range("2024-01", periods=30, freq="M"), "date"),
        ("wait", pd.to_timedelta(np.arange(30), "min"), "number"),
        ("code", ["1", "2", "7"] * 10, "category"),
        ("flag", [True, False] * 15, "number"),
        ("same", [2.5] * 29 + [np.nan], "constant"),
        ("blank", [None] * 30, "empty"),
    ],
)
def test_kinds(name, values, kind):
    assert kinds(pd.DataFrame({name: values})) == [kind]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (pd.DataFrame(), "empty"),
        (np.ones((20, 2)) * 1j, "complex"),
        (pd.DataFrame({"a": [1, 2j, "x"]}), "complex"),
        (np.ones((4, 4, 4)), "two dimensions"),
        ([[1, 2], [3]], "differ in length"),
        (pd.DataFrame({"a": [[1], [2]]}), "lists"),
        (None, "not NoneType"),
    ],
)
def test_what_is_no_table(source, message):
    with pytest.raises(InputError, match=message):
        load_table(source)


def test_a_frame_that_was_read_is_analysed_as_its_file(read, clean):
    frame = clean.assign(tag=[f"t{at}" for at in range(40)], day=pd.date_range("2024-01-01", periods=40))
    text = ",热,流,地,数,产率,签,日\n" + frame.to_csv()
    table = read(text, categorical=("tag",))
    direct, again = (assign_roles(one, targets=["产率"]) for one in (table, load_table(table.frame)))
    assert_frame_equal(direct.inputs, again.inputs)
    assert_frame_equal(direct.targets, again.targets)
    assert direct.set_aside == again.set_aside == (("x1", "id"), ("day", "date"))
