"""weighin and the tools it is compared with, behind one interface: (X, y) -> Answer."""

import io
import warnings
from contextlib import redirect_stderr
from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Answer:
    """`confirmed` includes members of a confirmed group, and `alone` does not. Both are None with no test."""

    effects: np.ndarray
    confirmed: np.ndarray | None = None
    alone: np.ndarray | None = None


def weighin_answer(X, y, jobs=1):
    import weighin

    table = weighin.analyze(X, y, jobs=jobs).table
    table = table.reindex(getattr(X, "columns", [f"x{at + 1}" for at in range(X.shape[1])]))
    alone = (table["verdict"] == "matters").to_numpy()
    grouped = (table["verdict"] == "interchangeable").to_numpy()
    return Answer(table["share"].fillna(0).to_numpy(), alone | grouped, alone)


def hidimstat_peer(X, y, jobs=1):
    """LightGBM, permutation effects, and hidimstat's cross-validated conditional test."""
    from hidimstat import CFICV
    from sklearn.metrics import log_loss
    from sklearn.model_selection import KFold, StratifiedKFold

    kinds = ["continuous" if kind.kind in "fiub" else "categorical" for kind in pd.DataFrame(X).dtypes]
    X, y, classes = _numbers(X, y)
    options = {"method": "predict_proba", "loss": log_loss} if classes else {}
    folds = (StratifiedKFold if classes else KFold)(5, shuffle=True, random_state=0)
    test = CFICV(
        _trees(classes, 1),
        folds,
        n_permutations=10,
        feature_types=kinds,
        random_state=0,
        n_jobs=jobs,
        **options,
    )
    with warnings.catch_warnings(), redirect_stderr(io.StringIO()):
        warnings.simplefilter("ignore")
        test.fit_importance(X, y)
        confirmed = np.asarray(test.fdr_selection(0.05), bool)
    return Answer(_permutation(_trees(classes, jobs).fit(X, y), X, confirmed), confirmed, confirmed)


def boruta_peer(X, y, jobs=1):
    """LightGBM, permutation effects, and Boruta's test on LightGBM's random forest."""
    from boruta import BorutaPy

    X, y, classes = _numbers(X, y)
    forest = _trees(classes, jobs).set_params(
        boosting_type="rf", max_depth=6, num_leaves=64, subsample=0.632, importance_type="gain"
    )
    confirmed = BorutaPy(forest, n_estimators=50, max_iter=30, random_state=0).fit(X, y).support_
    return Answer(_permutation(_trees(classes, jobs).fit(X, y), X, confirmed), confirmed, confirmed)


def tree_shap_peer(X, y, jobs=1):
    X, y, classes = _numbers(X, y)
    parts = _trees(classes, jobs).fit(X, y).predict(X, pred_contrib=True)
    return Answer(np.abs(parts.reshape(len(X), -1, X.shape[1] + 1)).mean(axis=(0, 1))[:-1])


def mlp_peer(X, y, jobs=1):
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    X, y, classes = _numbers(X, y)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    model = (MLPClassifier if classes else MLPRegressor)(max_iter=500, random_state=0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model.fit(X, y if classes else (y - y.mean()) / y.std())
    return Answer(_permutation(model, X, np.ones(X.shape[1], bool)))


def garson_peer(X, y, jobs=1):
    """PSO, Levenberg-Marquardt and Garson over ten networks, as weighin's own recipe runs them."""
    import weighin

    garson = weighin.analyze(X, y, recipe="pso-garson", jobs=jobs).importance("garson")
    return Answer(garson[[f"x{at + 1}" for at in range(X.shape[1])]].to_numpy())


METHODS = {
    "weighin": weighin_answer,
    "hidimstat": hidimstat_peer,
    "boruta": boruta_peer,
    "treeshap": tree_shap_peer,
    "mlp": mlp_peer,
    "garson": garson_peer,
}


def _numbers(X, y):
    frame, y = pd.DataFrame(X), np.asarray(y)
    columns = [cells if cells.dtype.kind in "fiub" else pd.factorize(cells)[0] for _, cells in frame.items()]
    classes = y.dtype.kind != "f"
    return np.column_stack(columns).astype(float), pd.factorize(y)[0] if classes else y, classes


def _trees(classes, jobs):
    from lightgbm import LGBMClassifier, LGBMRegressor

    return (LGBMClassifier if classes else LGBMRegressor)(
        n_estimators=300,
        learning_rate=0.03,
        num_leaves=8,
        min_child_samples=5,
        subsample=0.7,
        subsample_freq=1,
        random_state=0,
        n_jobs=jobs,
        verbose=-1,
    )


def _permutation(model, X, wanted, draws=5, most_rows=5000):
    """The same effect as weighin reports, for the wanted inputs; 0 for the others."""
    rng, X = np.random.default_rng(0), X[:most_rows]
    predict = getattr(model, "predict_proba", model.predict)
    base, effects = predict(X), np.zeros(X.shape[1])
    for position in np.flatnonzero(wanted):
        changed = np.tile(X, (draws, 1))
        changed[:, position] = np.concatenate([rng.permutation(X[:, position]) for _ in range(draws)])
        differences = predict(changed).reshape(draws, *base.shape) - base
        effects[position] = np.sqrt((differences**2).sum() / (2 * draws * len(X)))
    return effects
