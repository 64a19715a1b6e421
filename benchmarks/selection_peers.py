"""The tables, outer folds and scikit-learn selectors of `benchmarks.selection`."""

import time
import warnings
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy.io import loadmat
from sklearn import feature_selection, model_selection
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, Ridge, RidgeClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import scale

from benchmarks.real import SHARED as DATA

KEEP = 5
TABLES = ("Salinas-A", "landsat", "tecator", "octane", "zhengqi")
TIMED = (("Salinas-A", 1), ("tecator", KEEP), ("zhengqi", KEEP))


@dataclass(frozen=True)
class Problem:
    X: np.ndarray
    y: np.ndarray
    classes: bool
    folds: list


@cache
def problem(name):
    shuffled = model_selection.KFold(5, shuffle=True, random_state=0)
    if name == "Salinas-A":
        cube = loadmat(DATA / "images/SalinasA_corrected.mat")["salinasA_corrected"]
        labels = loadmat(DATA / "images/SalinasA_gt.mat")["salinasA_gt"]
        lines, samples = np.nonzero(labels)
        X, y = cube[lines, samples].astype(float), labels[lines, samples]
        by_tile = model_selection.StratifiedGroupKFold(5, shuffle=True, random_state=0)
        return Problem(X, y, True, list(by_tile.split(X, y, lines // 12 * 100 + samples // 12)))
    if name == "landsat":
        rows = np.loadtxt(DATA / "tables/landsat_sat.trn")
        return Problem(rows[:, :-1], rows[:, -1].astype(int), True, list(shuffled.split(rows)))
    if name == "tecator":
        frame = pd.read_csv(DATA / "tables/tecator.csv")
        frame = frame[~frame.iloc[:, 1:101].duplicated()]
        X, y = frame.iloc[:, 1:101].to_numpy(), frame["fat"].to_numpy()
        return Problem(X, y, False, list(shuffled.split(X)))
    if name == "octane":
        saved = loadmat(DATA / "tables/spectra_data.mat")
        return Problem(saved["NIR"], saved["octane"][:, 0], False, list(shuffled.split(saved["NIR"])))
    rows = np.loadtxt(DATA / "tables/zhengqi_train.txt", skiprows=1)
    return Problem(rows[:, :-1], rows[:, -1], False, list(model_selection.KFold(5).split(rows)))


def by_variance(X, y, classes):
    return np.argsort(-X.var(axis=0))[:KEEP]


def by_information(X, y, classes):
    measure = feature_selection.mutual_info_classif if classes else feature_selection.mutual_info_regression
    return np.argsort(-measure(X, y, random_state=0))[:KEEP]


def by_forest(X, y, classes):
    kind = RandomForestClassifier if classes else RandomForestRegressor
    forest = kind(100, max_features="sqrt" if classes else 1 / 3, random_state=0).fit(X, y)
    return np.argsort(-forest.feature_importances_)[:KEEP]


def by_elimination(X, y, classes):
    selector = feature_selection.RFE(RidgeClassifier() if classes else Ridge(), n_features_to_select=KEEP)
    return selector.fit(scale(X), y).get_support(indices=True)


def by_sequence(X, y, classes):
    """Around the Gaussian maximum-likelihood classifier, or least squares, with three inner folds."""
    estimator = QuadraticDiscriminantAnalysis(reg_param=1e-3) if classes else LinearRegression()
    kind = model_selection.StratifiedKFold if classes else model_selection.KFold
    inner = kind(3, shuffle=True, random_state=0)
    selector = feature_selection.SequentialFeatureSelector(estimator, n_features_to_select=KEEP, cv=inner)
    return selector.fit(scale(X), y).get_support(indices=True)


RANKINGS = {"variance": by_variance, "mutual information": by_information, "random forest": by_forest}
PEERS = RANKINGS | {"RFE": by_elimination, "sequential": by_sequence}


def choices(name, peer):
    """The columns that a peer picks from each outer fold's training rows."""
    one = problem(name)
    with warnings.catch_warnings(action="ignore"):
        return [PEERS[peer](one.X[rows], one.y[rows], one.classes).tolist() for rows, _ in one.folds]


def seconds_around_mlp(name, keep):
    """CPU time of one forward selection on all rows, around a ten-unit MLP with at most 100 L-BFGS steps."""
    one = problem(name)
    kind = MLPClassifier if one.classes else MLPRegressor
    network = kind(hidden_layer_sizes=(10,), activation="tanh", solver="lbfgs", max_iter=100, random_state=0)
    selector = feature_selection.SequentialFeatureSelector(network, n_features_to_select=keep)
    y = one.y if one.classes else scale(one.y)
    start = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        selector.fit(scale(one.X), y)
    return time.process_time() - start
