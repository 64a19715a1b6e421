"""Fit and false discoveries on public tables.

python -m benchmarks.real_tables fit      # R² beside LightGBM and scikit-learn's MLP, and the verdicts
python -m benchmarks.real_tables decoys   # planted useless columns, independent and drifting
"""

import argparse
import warnings

import numpy as np

import weighin
from benchmarks.awkward import drift
from benchmarks.real import real_table
from weighin.inference.folds import shuffled_folds
from weighin.tasks import generator

NAMES = ["concrete", "enb2012", "airfoil", "wine_red", "gas_turbine", "zhengqi"]


def peers():
    from lightgbm import LGBMRegressor
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.neural_network import MLPRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    trees = LGBMRegressor(n_estimators=500, learning_rate=0.05, num_leaves=16, n_jobs=1, verbose=-1)
    network = make_pipeline(StandardScaler(), MLPRegressor(max_iter=500, random_state=0))
    return trees, TransformedTargetRegressor(network, transformer=StandardScaler())


def fit(names):
    from sklearn.metrics import r2_score
    from sklearn.model_selection import PredefinedSplit, cross_val_predict

    warnings.simplefilter("ignore")
    print(
        "| table | weighin | LightGBM | MLP | weighin by default | no evidence |\n|---|---|---|---|---|---|"
    )
    for name in names:
        X, y = real_table(name)
        distinct = ~X.assign(target=y).duplicated().to_numpy()
        X, y = X[distinct].reset_index(drop=True), y[distinct]
        # The folds that weighin deals for seed 0.
        folds = PredefinedSplit(shuffled_folds(len(y), 10, generator(0, 0)).fold)
        theirs = [r2_score(y, cross_val_predict(peer, X.to_numpy(float), y, cv=folds)) for peer in peers()]
        shuffled, default = weighin.analyze(X, y, order="shuffled", jobs=1), weighin.analyze(X, y, jobs=1)
        verdicts = default.table["verdict"]
        silent = [column.split(" (")[0].strip() for column in X if verdicts.get(column) == "no evidence"]
        scores = " | ".join(f"{value:.4f}" for value in (shuffled.score, *theirs, default.score))
        print(f"| {name} | {scores} | {', '.join(silent) if len(silent) < 9 else len(silent)} |", flush=True)


def decoys(names, runs, each=5):
    print("| table | independent decoys confirmed | drifting decoys confirmed |\n|---|---|---|")
    total = np.zeros(2, int)
    for name in names:
        X, y = real_table(name)
        distinct = ~X.assign(target=y).duplicated().to_numpy()
        X, y, confirmed = X[distinct], y[distinct], np.zeros(2, int)
        for run in range(runs):
            rng = np.random.default_rng([run, len(y)])
            planted = {f"noise {at}": rng.normal(size=len(y)) for at in range(each)}
            # Memories of 1% to 50% of the table's length.
            memories = 1 - 1 / (len(y) * np.geomspace(0.01, 0.5, each))
            planted |= {f"drift {at}": drift(rng, len(y), memory) for at, memory in enumerate(memories)}
            verdicts = weighin.analyze(X.assign(**planted), y, jobs=1).table["verdict"][list(planted)]
            confirmed += (verdicts != "no evidence").to_numpy().reshape(2, each).sum(axis=1)
        total += confirmed
        print(f"| {name} | {' | '.join(f'{count} of {runs * each}' for count in confirmed)} |", flush=True)
    print(f"| all | {' | '.join(f'{count} of {len(names) * runs * each}' for count in total)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["fit", "decoys"])
    parser.add_argument("--tables", nargs="+", default=NAMES)
    parser.add_argument("--runs", type=int, default=10)
    options = parser.parse_args()
    if options.part == "fit":
        fit(options.tables)
    else:
        decoys(options.tables, options.runs)


if __name__ == "__main__":
    main()
