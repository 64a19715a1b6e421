"""Measures of a scikit-learn MLP against the packages that people use for them, in CPU time on one thread.

    python -m benchmarks.explaining [MEASURE ...]

weighin's times include reading the MLP's weights. An error is the root mean square distance from the exact
answer, in percent of that answer's own root mean square.
"""

import sys
import time
import warnings
from functools import cache, partial

import numpy as np
import pandas as pd
import shap
from neuralsens import partial_derivatives as neuralsens
from sklearn.inspection import permutation_importance
from sklearn.neural_network import MLPRegressor
from threadpoolctl import threadpool_limits

from weighin.interchange.inputs import network_encoding
from weighin.interchange.outputs import network_target
from weighin.interchange.sources import open_model
from weighin.measures.probe import Probe
from weighin.measures.shapley import shapley_values
from weighin.measures.slopes import curvatures, slopes
from weighin.measures.table import measure
from weighin.model.model import Model

# Rows, inputs, hidden layers and activation. The second is scikit-learn's default.
NETWORKS = [(1000, 10, (16,), "tanh"), (2000, 10, (100,), "relu"), (2000, 14, (64, 32), "tanh")]
EXPLAINED_ROWS = 50


@cache
def trained(rows, inputs, hidden, activation):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, inputs))
    y = np.sin(X[:, 0] * X[:, 1]) + X[:, 2] ** 2 + X[:, 3] - 0.5 * X[:, 4] * X[:, 5] * X[:, 6]
    y += 0.3 * rng.normal(size=rows)
    mlp = MLPRegressor(
        hidden_layer_sizes=hidden, activation=activation, learning_rate_init=0.01, random_state=0
    )
    return mlp.fit(X, y), X, y


def imported(mlp):
    opened = open_model(mlp)
    network, target = network_target(opened, pd.DataFrame(), None)
    return Model(network_encoding(opened, [f"x{at}" for at in range(mlp.n_features_in_)]), (network,), target)


def race(function, exact, seeds=3):
    """The median seconds and the error of `function(seed)`, after one call to warm it up."""
    function(0)
    seconds, errors = [], []
    for seed in range(seeds):
        start = time.process_time()
        found = function(seed)
        seconds.append(time.process_time() - start)
        errors.append(np.mean((np.reshape(found, exact.shape) - exact) ** 2))
    return np.median(seconds), 100 * np.sqrt(np.mean(errors) / max(np.mean(exact**2), 1e-300))


def permutation(mlp, X, y):
    """Ten independent shuffles against five stratified ones.

    The exact answer gives every row each other row's value.
    """
    probe = Probe(imported(mlp), X, rough=True)
    errors = probe.predicted[:, 0] - y
    changes = (probe.moved(at, X[:, [at]])[..., 0] for at in range(X.shape[1]))
    exact = np.array([np.mean(change * (change + 2 * errors)) for change in changes])

    def theirs(seed):
        found = permutation_importance(
            mlp, X, y, scoring="neg_mean_squared_error", n_repeats=10, random_state=seed
        )
        return found.importances_mean

    def ours(seed):
        return measure("permutation", imported(mlp), X, y, seed)

    return race(theirs, exact, 40), race(ours, exact, 40)


def shapley(mlp, X, _):
    """shap at its defaults, and weighin with as many orders as it takes to be as accurate."""
    rows, background = X[-EXPLAINED_ROWS:], X[:100]
    exact = shapley_values(imported(mlp), rows, background, exact=True)

    def theirs(seed):
        return shap.explainers.Permutation(mlp.predict, background, seed=seed)(rows, silent=True).values

    def ours(seed, orders):
        return shapley_values(imported(mlp), rows, background, exact=False, orders=orders, seed=seed)

    peer = race(theirs, exact)
    attempts = (race(partial(ours, orders=orders), exact) for orders in range(1, 100))
    return peer, next(attempt for attempt in attempts if attempt[1] <= peer[1])


def derivatives(mlp, X, y, second):
    """Every row's derivatives, with their mean, sd and root mean square. The error is against neuralsens."""
    hidden = mlp.activation.replace("logistic", "sigmoid")
    activations = ["identity", *[hidden] * (len(mlp.coefs_) - 1), "identity"]
    arguments = (
        mlp.coefs_,
        mlp.intercepts_,
        activations,
        pd.DataFrame(X).add_prefix("x"),
        pd.DataFrame({"y": y}),
    )

    def theirs(_):
        return (
            (neuralsens.hessian_mlp if second else neuralsens.jacobian_mlp)(*arguments).raw_sens[0].to_numpy()
        )

    def ours(_):
        found = curvatures(imported(mlp), X) if second else slopes(Probe(imported(mlp), X))
        found.mean(axis=0), found.std(axis=0), np.sqrt(np.mean(found**2, axis=0))
        return found

    exact = theirs(0)
    return race(theirs, exact), race(ours, exact)


# neuralsens 0.0.26 fails on the Hessians of tanh, and holds units x units x units numbers for every row.
SMOOTH = [(1000, 10, (16,), "logistic"), (200, 14, (32, 16), "logistic")]
RACES = [
    ("permutation", "scikit-learn", permutation, NETWORKS),
    ("Shapley values", "shap", shapley, NETWORKS),
    ("derivatives", "neuralsens", partial(derivatives, second=False), NETWORKS),
    ("Hessians", "neuralsens", partial(derivatives, second=True), SMOOTH),
]


def main(only):
    warnings.simplefilter("ignore")
    print(
        "| measure | network | rows | peer | peer ms | weighin ms | times faster | peer error | weighin "
        "error |"
    )
    print("|---|---|---|---|---|---|---|---|---|")
    for name, peer, function, networks in (one for one in RACES if not only or one[0] in only):
        for rows, inputs, hidden, activation in networks:
            (theirs, their_error), (ours, our_error) = function(*trained(rows, inputs, hidden, activation))
            shape = "-".join(map(str, (inputs, *hidden, 1)))
            print(
                f"| {name} | {shape} {activation} | {EXPLAINED_ROWS if function is shapley else rows} | "
                f"{peer} | {1000 * theirs:.1f} | {1000 * ours:.1f} | {theirs / ours:.1f} | "
                f"{their_error:.2f}% | "
                f"{our_error:.2f}% |",
                flush=True,
            )


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1:])
