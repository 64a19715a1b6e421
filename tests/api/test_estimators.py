import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from weighin.sklearn import InputSelector, NetworkClassifier, NetworkRegressor


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"noise": rng.normal(size=120), "same": 1.0, "温度": rng.normal(size=120)})
    X["y"] = rng.normal(size=120)
    return X, (3 * X["温度"] - X["y"] + 0.1 * rng.normal(size=120)).to_numpy()


@parametrize_with_checks([NetworkRegressor(), NetworkClassifier(), InputSelector()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_importances_follow_the_columns(data):
    model = make_pipeline(StandardScaler(), NetworkRegressor()).set_output(transform="pandas").fit(*data)
    np.testing.assert_allclose(model[-1].feature_importances_, [0, 0, 0.75, 0.25], atol=0.05)
    assert model[-1].result_.table.index[0] == "温度" and model.score(*data) > 0.99


def test_a_classifier_keeps_its_labels(data):
    X, y = data
    labels = np.where(y > 0, "高", "低")
    model = NetworkClassifier().fit(X, labels)
    assert model.classes_.tolist() == model.result_.classes == ["低", "高"] and model.score(X, labels) > 0.9


def test_a_recipe_makes_the_predictions(data):
    X, y = data
    model = NetworkRegressor("pso-garson", settings={"repeats": 2}).fit(X, y)
    assert model.result_.recipe and model.score(X, y) > 0.95
    assert not np.allclose(model.predict(X), NetworkRegressor().fit(X, y).predict(X))


def test_a_search_over_the_number_of_inputs(data):
    pipeline = make_pipeline(InputSelector(), LinearRegression()).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"inputselector__keep": [1, 2]}, cv=2).fit(*data)
    assert search.best_estimator_[0].transform(data[0]).columns.tolist() == ["温度", "y"]


def test_a_counting_column_is_an_input():
    X = np.arange(1.0, 61)[:, None]
    assert NetworkRegressor().fit(X, 2 * X[:, 0]).score(X, 2 * X[:, 0]) > 0.99


def test_weighin_alone_imports_no_other_tool():
    code = "import sys, weighin; weighin.explain; print({'sklearn', 'torch', 'onnx'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
