import numpy as np
import pandas as pd
import pytest

from weighin.errors import InputError
from weighin.tables.load import table_from_arrays

X = np.random.default_rng(0).random((250, 3))
FRAME = pd.DataFrame(X, columns=["a", "b", "c"], index=np.arange(250) + 1000)


@pytest.mark.parametrize("inputs", [X, X.T, X.tolist(), pd.DataFrame(X.T)])
@pytest.mark.parametrize("shape", [(250,), (250, 1), (1, 250)])
def test_either_way_round(inputs, shape):
    table, targets = table_from_arrays(inputs, X[:, 0].reshape(shape) * 2)
    assert (table.frame.columns.tolist(), targets) == (["x1", "x2", "x3", "y"], ["y"])
    assert (table.frame["y"] == 2 * table.frame["x1"]).all()


def test_target_names():
    assert table_from_arrays(X, X[:, :2] + 1)[1] == ["y1", "y2"]
    assert table_from_arrays(FRAME, (FRAME["a"] + 1).rename("out"))[1] == ["out"]
    assert table_from_arrays(FRAME, FRAME["a"] + FRAME["b"])[1] == ["y"]
    assert table_from_arrays(FRAME.rename(columns={"a": "y"}), X[:, 1])[1] == ["y_2"]


def test_a_target_left_in_x_is_no_input():
    table, targets = table_from_arrays(FRAME, FRAME["b"])
    assert (table.frame.columns.tolist(), targets) == (["a", "c", "b"], ["b"])


@pytest.mark.parametrize(
    ("inputs", "target"),
    [
        (FRAME, FRAME["a"][::-1]),
        (FRAME[::2], FRAME["a"]),
        (FRAME, FRAME["a"].reset_index(drop=True)),
        (FRAME.reset_index(drop=True), FRAME["a"]),
    ],
)
def test_a_pandas_target_is_matched(inputs, target):
    frame = table_from_arrays(inputs, target.rename("y"))[0].frame
    assert len(frame) == len(inputs)
    assert (frame["y"] == frame["a"]).all()


@pytest.mark.parametrize(
    ("inputs", "target", "message"),
    [
        (FRAME.reset_index(drop=True)[::-1], pd.Series(X[:, 0]), "different indexes"),
        (FRAME, FRAME["a"].set_axis(FRAME.index + 100), "different indexes"),
        (X, X[:200, 0], "250 rows and y has 200"),
        (X, [], "y is empty"),
    ],
)
def test_a_target_that_cannot_be_matched(inputs, target, message):
    with pytest.raises(InputError, match=message):
        table_from_arrays(inputs, target)
