import numpy as np
import pandas as pd
import pytest
from sklearn import preprocessing
from sklearn.compose import TransformedTargetRegressor
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline

from weighin.errors import InputError
from weighin.interchange.sources import Opaque, open_model

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def regressor(**settings):
    return MLPRegressor(hidden_layer_sizes=(5, 3), max_iter=3, random_state=0, **settings)


@pytest.mark.parametrize("activation", ["identity", "logistic", "tanh", "relu"])
@pytest.mark.parametrize(
    "scalers",
    [
        [],
        [preprocessing.StandardScaler()],
        [preprocessing.StandardScaler(with_mean=False), preprocessing.MinMaxScaler((-1, 1))],
        [preprocessing.RobustScaler(), "passthrough", preprocessing.MaxAbsScaler()],
        [preprocessing.StandardScaler(with_std=False), preprocessing.RobustScaler(with_centering=False)],
    ],
)
def test_regressors(activation, scalers, rows, run):
    model = make_pipeline(*scalers, regressor(activation=activation)).fit(rows, rows[:, 1:3])
    np.testing.assert_allclose(run(open_model(model), rows), model.predict(rows), atol=1e-11)


def test_a_search_around_a_scaled_target(rows, run):
    inner = make_pipeline(preprocessing.StandardScaler(), regressor())
    model = GridSearchCV(
        TransformedTargetRegressor(inner, transformer=preprocessing.MinMaxScaler()), {}, cv=2
    )
    frame = pd.DataFrame(rows, columns=list("abcd"))
    imported = open_model(model.fit(frame, rows[:, 0]))
    assert imported.names == tuple("abcd")
    np.testing.assert_allclose(run(imported, rows)[:, 0], model.predict(frame))


def test_a_classifier_keeps_its_labels(rows, run):
    model = make_pipeline(preprocessing.StandardScaler(), MLPClassifier(hidden_layer_sizes=4, max_iter=3))
    imported = open_model(model.fit(rows, np.resize(["晴", "雨", "阴"], len(rows))))
    assert imported.classes == tuple(model.classes_)
    np.testing.assert_allclose(run(imported, rows), model.predict_proba(rows))


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (make_pipeline(PCA(2), regressor()), "PCA"),
        (make_pipeline(preprocessing.MinMaxScaler(clip=True), regressor()), "clip=True"),
        (TransformedTargetRegressor(regressor(), func=np.log, inverse_func=np.exp), "FunctionTransformer"),
        (type("Mine", (MLPRegressor,), {})(max_iter=2), "Mine"),
    ],
)
def test_a_step_with_no_weights_is_named_and_never_dropped(model, words, rows):
    opened = open_model(model.fit(rows, rows[:, 0]))
    assert isinstance(opened, Opaque) and words in opened.reason


def test_an_unfitted_model_is_refused():
    with pytest.raises(InputError, match="MLPRegressor has not been fitted"):
        open_model(regressor())
