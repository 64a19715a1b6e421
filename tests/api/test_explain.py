import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import weighin
from weighin import InputError, Network, explain

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

LINE = Network([[[3.0], [-1.0], [0.0]]], [[1000.0]], ["linear"])
SCORES = Network([[[4.0, -4, 0], [0, 0, 5], [0, 0, 0]]], [np.zeros(3)], ["linear"])


@pytest.fixture
def X():
    return np.random.default_rng(0).normal(size=(250, 3))


@pytest.fixture
def y(X):
    return LINE.predict(X)[:, 0] + np.random.default_rng(1).normal(0, 0.3, 250)


def test_without_rows_there_are_only_weight_measures():
    result = explain(LINE)
    assert result.importance("garson").to_dict() == {"x1": 75, "x2": 25, "x3": 0}
    assert result.predict([[1, 1, 1]]).tolist() == [1002]
    for ask in (lambda: result.table, lambda: result.importance("miv"), lambda: explain(LINE, y=[1])):
        with pytest.raises(InputError, match="rows of data"):
            ask()


def test_without_targets_there_are_effects_and_no_test(X):
    result = explain(LINE, X)
    np.testing.assert_allclose(result.table["effect"], [3, 1, 0] * X.std(axis=0), rtol=0.05)
    assert result.table["direction"].tolist()[:2] == [1, -1]
    assert result.table["p_value"].isna().all() and np.isnan(result.score)


def test_targets_add_the_score_and_the_test(X, y):
    result = explain(LINE, X, y)
    assert result.table["verdict"].tolist() == ["matters", "matters", "no evidence"] and result.score > 0.98
    with pytest.raises(InputError, match="'y' is constant"):
        explain(LINE, X, np.ones(250))


def test_a_trend_that_an_input_shares_with_the_target_is_no_evidence(X, y):
    trend = np.linspace(-3, 3, 250)
    X[:, 2], leaning = trend + 0.1 * X[:, 2], Network([[[3.0], [-1.0], [1.0]]], [[1000.0]], ["linear"])
    result = explain(leaning, X, y + trend)
    assert result.table["verdict"][["x1", "x2", "x3"]].tolist() == ["matters", "matters", "no evidence"]
    assert "allowed for drift along the rows in “x3”" in " ".join(str(result).split())
    assert explain(leaning, X, np.where(np.arange(250) % 70, np.nan, y + trend)).score > 0.9


def test_variables_in_rows_are_turned(X, y):
    pd.testing.assert_frame_equal(explain(LINE, X.T, y).table, explain(LINE, X, y).table)
    pd.testing.assert_frame_equal(explain(LINE, X.T).table, explain(LINE, X).table)
    with pytest.raises(InputError, match="transpose"):
        explain(LINE, pd.DataFrame(X.T))


def test_a_deep_network_with_five_outputs_has_directions_for_each():
    rng, sizes = np.random.default_rng(0), (48, 30, 17, 5)
    weights = [rng.normal(size=sizes[at : at + 2]) / 6 for at in range(3)]
    network = Network(weights, [np.zeros(size) for size in sizes[1:]], ["tanh", "tanh", "linear"])
    result = explain(network, rng.normal(size=(40, 48)))
    directions = pd.DataFrame({name: result[name].table["direction"] for name in result})
    slopes = pd.DataFrame({name: result[name].importance("gradient_mean") for name in result})
    assert directions.shape == (48, 5) and directions.notna().all(axis=None)
    assert (directions * slopes)[directions.abs() > 0.3].min(axis=None) > 0


@pytest.mark.parametrize("sizes", [(2, 1, 1), (1, 3, 1), (3, 1)])
def test_the_smallest_shapes(sizes, X):
    weights = [np.ones(sizes[at : at + 2]) for at in range(len(sizes) - 1)]
    network = Network(weights, [np.ones(size) for size in sizes[1:]], ["tanh"] * len(weights))
    result = explain(network, X[:, : sizes[0]])
    assert result.table["share"].sum() == pytest.approx(100) and (result.table["direction"] == 1).all()


def test_columns_by_position_leave_out_targets_ids_and_dropped(X, y):
    frame = pd.DataFrame({"id": np.arange(1, 251), "out": y, "a": X[:, 0], "b": X[:, 1], "c": 7.0, "d": y**2})
    result = explain(LINE, frame, target="out", drop="d")
    assert result.inputs == ["a", "b", "c"] and result.score > 0.98
    assert dict(result.findings.set_aside) == {"c": "constant", "id": "id", "d": "dropped"}
    with pytest.raises(InputError, match="takes 3 inputs, and the data have 6"):
        explain(LINE, frame)


def test_columns_by_name_may_come_in_any_order(X, y):
    frame = pd.DataFrame(X, columns=["温度", "b", "c"])
    model = make_pipeline(StandardScaler(), MLPRegressor(hidden_layer_sizes=4, max_iter=5)).fit(frame, y)
    shuffled = frame[["c", "温度", "b"]].assign(extra=1.5)
    np.testing.assert_allclose(explain(model, shuffled).predict(shuffled), model.predict(frame))
    assert explain(model).inputs == explain(model, X).inputs == ["温度", "b", "c"]
    with pytest.raises(InputError, match="lacks 'b'"):
        explain(model, shuffled.drop(columns="b"))


def test_missing_cells_are_filled_with_the_median(X, y):
    X[0, 0], y[1] = np.nan, np.nan
    result = explain(LINE, X, y)
    assert result.predict(X)[0] == pytest.approx(1000 + 3 * np.nanmedian(X[:, 0]) - X[0, 1])
    assert [(note.kind, note.count) for note in result.notes] == [("missing_cells", 1), ("no_target", 1)]


@pytest.mark.parametrize("labels", [["no", "yes"], [1, 2, 7]])
def test_a_classifier_keeps_its_labels(labels, X):
    y = np.array(labels)[np.digitize(X[:, 0], [0, 0.8][: len(labels) - 1])]
    model = MLPClassifier(hidden_layer_sizes=4, solver="lbfgs", max_iter=30, random_state=0).fit(X, y)
    result = explain(model, X, y)
    assert result.classes == labels and result.score == pytest.approx(model.score(X, y))
    np.testing.assert_allclose(result.predict_proba(X), model.predict_proba(X), atol=1e-12)
    assert result[labels[-1]].table.loc["x1", "direction"] > 0.9
    with pytest.raises(InputError, match="holds 'other', but the model's classes are"):
        explain(model, X, np.where(X[:, 1] > 1, "other", y.astype(str)))


def test_scores_of_classes_take_the_targets_labels(X):
    best = SCORES.predict(X).argmax(axis=1)
    for y in (best, np.array(["a", "b", "c"])[best]):
        result = explain(SCORES, X, y)
        assert result.score == 1 and result.predict(X).tolist() == y.tolist()
    assert explain(SCORES, X[best > 0], best[best > 0]).classes == [0, 1, 2]
    assert explain(SCORES, X, np.eye(3)[best], task="classes").score == 1
    with pytest.raises(InputError, match="3 outputs, and the target 'y' has 250"):
        explain(SCORES, X, X[:, 0])
    with pytest.raises(InputError, match="3 outputs, and 2 target columns"):
        explain(SCORES, X, X[:, :2])


def test_one_logistic_output_is_the_second_of_two_classes(X):
    network = Network([[[3.0], [0], [0]]], [[0.5]], ["logistic"])
    result = explain(network, X, np.where(X[:, 0] > 0, "pass", "fail"))
    np.testing.assert_allclose(result.predict_proba(X)["pass"], expit(3 * X[:, 0] + 0.5))


class Rule:
    def predict(self, rows):
        return 3 * rows[:, 0] + rows[:, 1] ** 2


def test_anything_with_predict(X, tmp_path):
    result = explain(Rule(), X, Rule().predict(X) + X[::-1, 2] / 9)
    assert result.table["verdict"].tolist() == ["matters", "matters", "no evidence"]
    assert result.importance("gradient_mean")["x1"] == pytest.approx(3)
    assert result.report(tmp_path / "report.html").stat().st_size
    for ask in (lambda: result.importance("garson"), lambda: result.export(tmp_path / "rule.onnx")):
        with pytest.raises(InputError, match="only predicts"):
            ask()
    with pytest.raises(InputError, match="Rule is not a network"):
        explain(Rule())


def test_a_pipeline_gets_its_own_kinds_of_column(X):
    frame = pd.DataFrame(
        {
            "site": np.where(X[:, 0] > 0, "北", "南"),
            "on": X[:, 1] > 0,
            "line": (X[:, 2] > 0) + 1,
            "t": X[::-1, 0],
        }
    )
    y = 4.0 * (frame["site"] == "北") + 2 * frame["on"] + frame["line"] + 0.1 * frame["t"]
    coding = make_column_transformer((OneHotEncoder(), ["site", "on", "line"]), remainder="passthrough")
    model = make_pipeline(coding, LinearRegression()).fit(frame, y)
    result = explain(model, frame, categorical="line")
    assert result.table.index.tolist() == ["site", "on", "line", "t"]
    np.testing.assert_allclose(result.predict(frame), y)
    with pytest.raises(InputError, match="ColumnTransformer cannot be represented"):
        result.importance("olden")
    with pytest.raises(InputError, match="categorical="):
        explain(model, frame).importance("miv_sd")


@pytest.mark.parametrize("kind", [LogisticRegression, RidgeClassifier])
def test_other_classifiers_with_or_without_probabilities(kind, X):
    y = np.where(X[:, 1] > 0, "高", "低")
    model = kind().fit(X, y)
    result = explain(model, X, y)
    assert result.score == pytest.approx(model.score(X, y)) and result.table.index[0] == "x2"


def test_a_saved_explanation_reloads(X, y, tmp_path):
    result = explain(LINE, X, y)
    pd.testing.assert_frame_equal(
        weighin.load(result.save(tmp_path / "run", report=False)).table, result.table
    )


def test_what_is_no_model_is_refused(tmp_path):
    (tmp_path / "model.pkl").write_bytes(b"")
    for model, words in [
        (tmp_path / "model.pkl", "pickle"),
        (tmp_path / "none.mat", "no file"),
        ({}, "dict is not"),
    ]:
        with pytest.raises(InputError, match=words):
            explain(model)
