"""The three recipes on their articles' experiments, and their CPU time against the usual Python tools.

python -m benchmarks.recipes [demos|speed]
"""

import sys
import time
from functools import partial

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


def side_by_side(works, rounds):
    """Each work's median CPU seconds and outcome. They take turns, and the first round is not timed."""
    seconds = np.empty((rounds + 1, len(works)))
    for turn in seconds:
        outcomes = []
        for at, work in enumerate(works):
            began = time.process_time()
            outcomes.append(work())
            turn[at] = time.process_time() - began
    return list(zip(np.median(seconds[1:], axis=0), outcomes, strict=True))


def scaled(name):
    table = example(name).frame.to_numpy()
    table = (table - table.min(axis=0)) / np.ptp(table, axis=0)
    return table[:, :-1], table[:, -1]


def swarm_speed():
    X, y = scaled("pso-garson")
    frame, recipe = example("pso-garson").frame, make_recipe("pso-garson", {"swarm.patience": 0})
    orders = [np.random.default_rng(seed).permutation(len(y)) for seed in range(10)]
    splits = [Split(order[:510], order[510:600], order[600:]) for order in orders]

    def peer():
        return [
            recipe_peers.swarm_then_scikit(X[split.seen], y[split.seen], seed).score(
                X[split.test], y[split.test]
            )
            for seed, split in enumerate(splits)
        ]

    def training():
        rows, scores = Rows.of(frame.drop(columns="y"), frame.y, recipe), []
        for seed, split in enumerate(splits):
            network, start = fit(rows, split, recipe, generator(seed))
            assert start.evaluations == 3000
            predicted = rows.model([network]).predict(rows.values[split.test])
            scores.append(score(rows.target, rows.observed[split.test], predicted))
        return scores

    def whole():
        return (
            weighin.analyze(frame, target="y", recipe=recipe, jobs=1).recipe.findings.targets[0].full.scores
        )

    trained, analysed, theirs = side_by_side([training, whole, peer], rounds=9)
    yield "pso-garson training, 10 x 3,000 evaluations (test R²)", "pyswarms + scikit-learn", trained, theirs
    yield 'the whole `analyze(recipe="pso-garson")` (test R²)', "the same training alone", analysed, theirs


def genetic_speed(searches=40):
    X, y = scaled("ga-sensitivity")
    rows, test = Batch.of(X[:100], y[:100, None]), Batch.of(X[100:200], y[100:200, None])
    problem = Problem(Wiring.dense(6, 10, 1), rows)

    def ours(coding):
        recipe = make_recipe("ga-sensitivity", {"genetic.coding": coding, "genetic.goal": 0})
        starts = [STARTS["ga"](problem, recipe, generator(seed)) for seed in range(searches)]
        return [1000 * mean_error(Point(test, problem.wiring, one.parameters)) for one in starts]

    def theirs(coding):
        found = [recipe_peers.pygad_search(X[:100], y[:100], seed, coding) for seed in range(searches)]
        assert max(evaluations for _, evaluations in found) <= 1840
        return 1000 * recipe_peers.errors(np.array([best for best, _ in found]), X[100:200], y[100:200], 10)

    for coding in ("binary", "real"):
        timings = side_by_side([partial(ours, coding), partial(theirs, coding)], rounds=1)
        yield f"{searches} GA searches, {coding} genes (test MSE x 1,000)", "PyGAD", *timings


def speed():
    print("| work | peer | weighin, s | peer, s | ratio | weighin, ± SE | peer, ± SE |\n" + "|---" * 7 + "|")
    for comparisons in (swarm_speed, genetic_speed):
        for work, peer, (seconds, results), (peer_seconds, peer_results) in comparisons():
            times = f"{seconds:.3f} | {peer_seconds:.2f} | {peer_seconds / seconds:.1f}x"
            means = (f"{np.mean(one):.3f} ± {pd.Series(one).sem():.3f}" for one in (results, peer_results))
            print(f"| {work} | {peer} | {times} | {' | '.join(means)} |", flush=True)


if __name__ == "__main__":
    with one_blas_thread():
        for part in sys.argv[1:] or ["demos", "speed"]:
            {"demos": demos, "speed": speed}[part]()
            print()
