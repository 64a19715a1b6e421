import numpy as np
import pandas as pd
import pytest

from weighin.errors import InputError
from weighin.tables.load import load_table
from weighin.tables.records import ReadOptions
from weighin.tables.roles import align, assign_roles


def roles(frame, targets=("yield",), options=None, **others):
    return assign_roles(load_table(frame, ReadOptions(**options or {})), targets=targets, **others)


def test_columns_are_set_aside_by_name(clean):
    days = pd.date_range("2024-01-01", periods=40)
    frame = clean.assign(id=range(40), day=days, same=1.0, blank=np.nan, lot=list("ab") * 20, hour=range(40))
    dataset = roles(frame, drop=["COUNT"], group_by="lot", time="hour", groups={"state": [1, 2, "same"]})
    assert dataset.inputs.columns.tolist() == ["temperature", "flow", "site"]
    assert dataset.set_aside == (
        *(("count", "dropped"), ("id", "id"), ("day", "date"), ("same", "constant"), ("blank", "empty")),
        *(("lot", "group_by"), ("hour", "time")),
    )
    assert (dataset.dates["day"] == days).all()
    assert dataset.groups == (("state", ("temperature", "flow")),)
    assert (dataset.group_by.tolist(), dataset.time.tolist()) == (frame["lot"].tolist(), list(range(40)))


def test_targets_and_declared_columns_are_kept(clean):
    frame = clean.assign(id=range(40), no=range(40), tag=[f"t{at}" for at in range(40)])
    dataset = roles(frame, ["id"], {"categorical": ("tag", "count"), "numeric": ("no",)})
    assert not dataset.set_aside
    assert dataset.inputs["count"].tolist() == clean["count"].astype("str").tolist()


def test_rows_without_a_target_are_kept_apart(clean):
    frame = clean.assign(late=[0] * 37 + [1] * 3, site=[*clean["site"][:39], "new"])
    frame.loc[37:, "yield"] = np.nan
    dataset = roles(frame)
    assert dataset.row_numbers.tolist() == list(range(1, 38))
    assert dataset.unlabelled.index.tolist() == [38, 39, 40]
    assert dataset.unlabelled.columns.equals(dataset.inputs.columns)
    assert dataset.set_aside == (("late", "constant"),)
    assert "new" not in dataset.inputs["site"].cat.categories
    assert len(roles(frame, ["yield", "flow"]).inputs) == 40


@pytest.mark.parametrize(
    ("labels", "task"),
    [
        ([1, 2, 7], "classes"),
        ([False, True], None),
        (["乙", "甲"], None),
        (["1", "2"], None),
        ([0.5, 1.5], "classes"),
    ],
)
@pytest.mark.parametrize("gap", [False, True])
def test_classes_keep_their_labels(clean, labels, task, gap):
    cells = [*(labels * 20)[:39], None if gap else labels[0]]
    found = roles(clean.assign(y=cells), ["y"], task=task).targets["y"].cat.categories.tolist()
    assert [(type(label), label) for label in found] == [(type(label), label) for label in labels]


def test_numbers_are_a_regression(clean):
    assert roles(clean.assign(y=[1, 2] * 20), ["y"]).targets["y"].dtype == float
    assert roles(clean.assign(y=[True, False] * 20), ["y"], task="regression").targets["y"].sum() == 20


@pytest.mark.parametrize(
    ("change", "others", "message"),
    [
        (lambda f: f, {"targets": ["yeild"]}, "Did you mean 'yield'"),
        (lambda f: f, {"targets": []}, "with -t"),
        (lambda f: f, {"drop": ["yield"]}, "--drop"),
        (lambda f: f, {"drop": ["1-4"]}, "No column is left"),
        (lambda f: f, {"task": "ranking"}, "no task"),
        (lambda f: f, {"task": "classes"}, "different labels"),
        (lambda f: f, {"targets": ["site"], "task": "regression"}, "holds words"),
        (lambda f: f, {"time": "site"}, "dates or numbers"),
        (lambda f: f, {"group_by": "flow"}, "none in row 6"),
        (lambda f: f, {"groups": {"a": [1, 2], "b": [2]}}, "two groups"),
        (lambda f: f.assign(t=["01/02/2024", "03/01/2024"] * 20), {"time": "t"}, "day or the month"),
        (lambda f: f.assign(y=3.5), {"targets": ["y"]}, "constant: it is 3.5"),
        (lambda f: f.assign(y=np.nan), {"targets": ["y"]}, "is empty"),
        (lambda f: f.assign(y=pd.Timestamp("2024")), {"targets": ["y"]}, "holds dates"),
        (lambda f: f[:9], {}, "only 9"),
        (lambda f: pd.concat([f[:5]] * 8), {}, "only 5 distinct"),
        (lambda f: f.fillna({"flow": np.inf}), {}, "'flow' has an infinite value in row 6"),
        (lambda f: f.fillna({"flow": -np.inf}), {"targets": ["flow"]}, "infinite value in row 6"),
        (lambda f: f.T.reset_index(), {}, "--transpose"),
    ],
)
def test_refusals(clean, change, others, message):
    with pytest.raises(InputError, match=message):
        roles(change(clean), **others)


def test_few_rows_that_are_enough(clean):
    assert len(roles(clean[:10]).inputs) == 10
    bits = pd.DataFrame(np.random.default_rng(0).integers(2, size=(100, 2)), columns=["a", "b"])
    assert len(roles(bits.assign(y=bits["a"] ^ bits["b"]), ["y"]).inputs) == 100


def test_new_rows_are_matched_and_typed_as_in_training():
    new = pd.DataFrame(
        {
            "other": 0,
            "SITE ": ["EAST", "moon", None],
            "code": [7.0, 1.0, 7.0],
            "Flow": ["1,5", "?", "2"],
            "on": True,
        }
    )
    frame = align(load_table(new), ["flow", "on"], {"site": ["east", "west"], "code": ["007", "1"]})
    np.testing.assert_array_equal(frame[["flow", "on"]], [[1.5, 1], [np.nan, 1], [2, 1]])
    assert frame["site"].tolist()[:2] == ["east", "moon"]
    assert frame["site"].isna().tolist() == [False, False, True]
    assert frame["code"].tolist() == ["007", "1", "007"]


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ({"flow rate": [1.0]}, "lacks 'flow'.*'flow rate'"),
        ({"flow": ["high", "low"]}, "row 1 has 'high'"),
        ({"flow": [1, np.inf]}, "infinite value in row 2"),
        ({"Flow": [1], "FLOW": [2]}, "could be"),
    ],
)
def test_new_rows_that_do_not_fit(new, message):
    with pytest.raises(InputError, match=message):
        align(load_table(new), ["flow"], {})


def test_a_single_new_row(read):
    frame = align(read("site,flow\neast,2.5\n"), ["flow"], {"site": ["east"]})
    assert frame.iloc[0].tolist() == [2.5, "east"]
