"""The three recipes on their articles' experiments, and their CPU time against the usual Python tools.

python -m benchmarks.recipes [demos|speed]
"""

import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd

import weighin
from benchmarks import recipe_peers
from benchmarks.problems import rastrigin
from weighin.inference.scores import score
from weighin.pipeline.recipes import make_recipe, recipe_table, run_recipe
from weighin.pipeline.recipes.fitting import Rows, fit
from weighin.pipeline.recipes.ranking import spearman, wander
from weighin.pipeline.recipes.splits import Split
from weighin.tables.examples import example
from weighin.tables.load import load_table
from weighin.tables.roles import assign_roles
from weighin.tasks import Runner, generator, one_blas_thread
from weighin.training.objective import Batch, Point, Wiring
from weighin.training.problem import Problem, mean_error
from weighin.training.starts import STARTS

SEEDS = range(20)


def run(name, seed, **settings):
    dataset = assign_roles(load_table(example(name, seed).frame), targets=["y"])
    return run_recipe(dataset, make_recipe(name, settings), seed, Runner(jobs=1))


def tally(flags):
    return f"{sum(flags)} of {len(SEEDS)} seeds"


def middle(values, digits=3):
    low, median, high = np.quantile(values, [0.1, 0.5, 0.9])
    return f"{median:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def by_input(tables, column, digits):
    return ", ".join(
        f"{one:.{digits}f}"
        for one in pd.concat([table[column] for table in tables], axis=1).sort_index().median(axis=1)
    )


def pso_garson():
    found = [run("pso-garson", seed) for seed in SEEDS]
    tables, targets = [recipe_table(one) for one in found], [one.targets[0] for one in found]
    ordered = [table.share.x1 > table.share.x2 > table.share.x3 for table in tables]
    signed = [np.sign(table.garson_direction[["x1", "x2", "x3"]]).tolist() == [1, -1, 1] for table in tables]
    near = [abs(one.score - 0.97) < 0.01 for one in found]
    rhos = [spearman(table.share.to_numpy(), table.perturbation.to_numpy()) for table in tables]
    yield "test R²", middle([one.score for one in found])
    yield (
        "RMSE of the scaled target",
        middle([one.full.errors.mean() / one.model.target.scales[0].spread for one in targets]),
    )
    yield (
        "R² within 0.01 of 0.97, x1 > x2 > x3, signs + - +",
        tally(map(all, zip(near, ordered, signed, strict=True))),
    )
    yield (
        "x1, x2, x3 also ahead of all others",
        tally(list(table.index[:3]) == ["x1", "x2", "x3"] for table in tables),
    )
    yield "Garson shares, x1 to x7", by_input(tables, "share", 1)
    yield "Spearman with perturbation", f"{middle(rhos, 2)}; above 0.8 in {tally(rho > 0.8 for rho in rhos)}"
    yield "the drop rule drops anything", tally(not table.kept.all() for table in tables)


def miv():
    found = [run("miv", seed) for seed in SEEDS]
    tables = [recipe_table(one) for one in found]
    yield "x1 and x2 first", tally(set(table.index[:2]) == {"x1", "x2"} for table in tables)
    yield "MIV, x1 to x4", by_input(tables, "miv", 2)
    yield "test R²", middle([one.score for one in found], 2)
    tables = [np.random.default_rng(seed).uniform(-1.5, 1.5, (301, 4)) for seed in SEEDS]
    scores = [weighin.analyze(X, rastrigin(*X.T), seed=seed, jobs=1).score for seed, X in enumerate(tables)]
    yield (
        "default analysis, 301 rows of independent inputs: R²",
        f"{middle(scores, 4)}; 0.99 in {tally(one >= 0.99 for one in scores)}",
    )


def ga_sensitivity():
    found = [run("ga-sensitivity", seed) for seed in SEEDS]
    tables = [recipe_table(one) for one in found]
    yield "Garson shares, x1 to x6", by_input(tables, "share", 1)
    for column in ("garson", "tchaban"):
        yield (
            f"{column} has all six in order",
            tally(table[column].sort_index().is_monotonic_decreasing for table in tables),
        )
    for at, name in enumerate(["BP", "GA-BP", "SA-GA-BP"]):
        each = [one.targets[0].variants[at] for one in found]
        yield f"{name}: test R²", middle([one.score for one in each], 5)
        yield f"{name}: points that move between repeats", middle([wander(one.shares) for one in each], 1)


def demos():
    print("| recipe | figure | median (10% to 90%) |\n|---|---|---|")
    for experiment in (pso_garson, miv, ga_sensitivity):
        for figure, value in experiment():
            print(f"| {experiment.__name__.replace('_', '-')} | {figure} | {value} |", flush=True)


def timed(work, rounds=5):
    """The median CPU seconds, after one run that pays for imports and compiling, and the last outcome."""
    seconds = []
    for _ in range(rounds + 1):
        began = time.process_time()
        outcome = work()
        seconds.append(time.process_time() - began)
    return np.median(seconds[1:]), outcome


def scaled(name):
    table = example(name).frame.to_numpy()
    table = (table - table.min(axis=0)) / np.ptp(table, axis=0)
    return table[:, :-1], table[:, -1]


def swarm_speed():
    X, y = scaled("pso-garson")
    orders = [np.random.default_rng(seed).permutation(len(y)) for seed in range(10)]

    def peer():
        models = [
            recipe_peers.swarm_then_scikit(X[one[:600]], y[one[:600]], seed)
            for seed, one in enumerate(orders)
        ]
        return np.mean(
            [model.score(X[one[600:]], y[one[600:]]) for model, one in zip(models, orders, strict=True)]
        )

    frame, recipe = example("pso-garson").frame, make_recipe("pso-garson", {"swarm.patience": 0})

    def training():
        rows, scores = Rows.of(frame.drop(columns="y"), frame.y, recipe), []
        for seed, one in enumerate(orders):
            network, start = fit(rows, Split(one[:510], one[510:600], one[600:]), recipe, generator(seed))
            assert start.evaluations == 3000
            predicted = rows.model([network]).predict(rows.values[one[600:]])
            scores.append(score(rows.target, rows.observed[one[600:]], predicted))
        return np.mean(scores)

    ours, theirs = timed(training), timed(peer)
    yield "pso-garson training, 10 x 3,000 evaluations (test R²)", "pyswarms + scikit-learn", ours, theirs
    ours = timed(lambda: weighin.analyze(frame, target="y", recipe="pso-garson", jobs=1).recipe.score)
    yield 'the whole `analyze(recipe="pso-garson")` (test R²)', "the same training alone", ours, theirs


def genetic_speed():
    X, y = scaled("ga-sensitivity")
    rows, test = Batch.of(X[:100], y[:100, None]), Batch.of(X[100:200], y[100:200, None])
    problem, recipe = Problem(Wiring.dense(6, 10, 1), rows), make_recipe("ga-sensitivity")
    for coding in ("binary", "real"):
        plan = replace(recipe, genetic=replace(recipe.genetic, coding=coding, goal=0))

        def ours(plan=plan):
            starts = [STARTS["ga"](problem, plan, np.random.default_rng(seed)) for seed in range(10)]
            return np.mean([mean_error(Point(test, problem.wiring, one.parameters)) for one in starts])

        def theirs(coding=coding):
            bests, counts = zip(
                *(recipe_peers.pygad_search(X[:100], y[:100], seed, coding) for seed in range(10)),
                strict=True,
            )
            assert max(counts) <= 1840
            return recipe_peers.errors(np.array(bests), X[100:200], y[100:200], 10).mean()

        yield (
            f"10 GA searches, {coding} genes (test MSE)",
            "PyGAD",
            timed(ours),
            timed(theirs, 1),
        )


def speed():
    print("| work | peer | weighin, s | peer, s | ratio | weighin's result | peer's |\n" + "|---" * 7 + "|")
    for comparisons in (swarm_speed, genetic_speed):
        for work, peer, (seconds, result), (peer_seconds, peer_result) in comparisons():
            times = f"{seconds:.3f} | {peer_seconds:.2f} | {peer_seconds / seconds:.1f}x"
            print(f"| {work} | {peer} | {times} | {result:.4f} | {peer_result:.4f} |", flush=True)


if __name__ == "__main__":
    with one_blas_thread():
        for part in sys.argv[1:] or ["demos", "speed"]:
            {"demos": demos, "speed": speed}[part]()
            print()
