"""Does a swarm or a genetic search help? Each start gets the same CPU time, and Levenberg-Marquardt after it.

The allowance is what one PSO start and its training take. A cheaper start spends it on fresh starts, and
keeps the network with the lowest validation error; the genetic search is lengthened or shortened to fill it.

python -m benchmarks.starts
"""

import time
from dataclasses import replace

import numpy as np

from benchmarks.problems import KNOWN, misallocated
from weighin.measures.table import measure
from weighin.pipeline.recipes import make_recipe
from weighin.pipeline.recipes.fitting import Rows, fit
from weighin.pipeline.recipes.ranking import shares, wander
from weighin.pipeline.recipes.splits import random_split
from weighin.tables.load import table_from_arrays
from weighin.tables.roles import assign_roles
from weighin.tasks import generator, one_blas_thread
from weighin.training.starts import STARTS

PROBLEMS = ("linear", "friedman", "ishigami", "rastrigin", "correlated", "skewed", "steps", "noisy")
TABLES, REPEATS = 3, 10
RECIPE = make_recipe("pso-garson", {"swarm.patience": 0, "genetic.goal": 0, "fitness_rows": "training"})


def squared_error(rows, network, some):
    return np.mean((rows.model([network]).predict(rows.values[some]) - rows.observed[some]) ** 2)


def best_within(seconds, rows, split, recipe, rng):
    """The best of as many fits as come nearest to `seconds`, how many that was, and the time taken."""
    began, tried = time.process_time(), []
    while not tried or (time.process_time() - began) * (1 + 0.5 / len(tried)) < seconds:
        network = fit(rows, split, recipe, rng)[0]
        tried.append((squared_error(rows, network, split.validation), network))
    return min(tried, key=lambda one: one[0])[1], len(tried), time.process_time() - began


def allowance(rows, split):
    """Seconds for one PSO fit, and the generations at which a genetic search takes as long as the swarm."""

    def seconds(recipe):
        return np.mean([best_within(0, rows, split, recipe, generator(seed))[2] for seed in range(5)])

    swarm, genetic = (
        seconds(make_recipe(RECIPE, {"start": one, "training.epochs": 0})) for one in ("pso", "ga")
    )
    return seconds(RECIPE), round(RECIPE.genetic.generations * swarm / genetic)


def compare(problem, seed):
    """For each start, on one table and one split: test R², stability, accuracy of shares, fits and time."""
    table, targets = table_from_arrays(*problem.sample(seed))
    dataset = assign_roles(table, targets=targets)
    rows = Rows.of(dataset.inputs, dataset.targets.iloc[:, 0], RECIPE)
    everyone = np.arange(problem.rows)
    split = random_split(everyone, 0 * everyone, RECIPE.test, RECIPE.validation, generator(seed))
    seconds, generations = allowance(rows, split)
    for start in STARTS:
        recipe = replace(make_recipe(RECIPE, {"genetic.generations": generations}), start=start)
        limit = 0 if start in ("pso", "ga") else seconds
        runs = [best_within(limit, rows, split, recipe, generator(seed, at)) for at in range(REPEATS)]
        networks, fits, taken = zip(*runs, strict=True)
        errors = [squared_error(rows, one, split.test) for one in networks]
        garson, slopes = (
            shares(np.array([measure(name, rows.model([one]), rows.values)[:, 0] for one in networks]))
            for name in ("garson", "perturbation")
        )
        score = 1 - np.median(errors) / rows.observed[split.test].var()
        wrong = misallocated(garson.mean(axis=0), problem.effects)
        yield score, wander(garson), wander(slopes), wrong, np.mean(fits), 1000 * np.mean(taken)


def print_table(first, names, rows):
    print(f"| {first} | {' | '.join(STARTS)} |\n|---{'|---' * len(STARTS)}|")
    for (name, digits), row in zip(names, rows, strict=True):
        print(f"| {name} | {' | '.join(f'{one:.{digits}f}' for one in row)} |")
    print()


def main():
    list(compare(KNOWN["noisy"], 0))  # compiles the kernels
    results = np.array([[list(compare(KNOWN[name], seed)) for seed in range(TABLES)] for name in PROBLEMS])
    print_table("test R²", [(name, 3) for name in PROBLEMS], results[..., 0].mean(axis=1))
    figures = [
        ("test R²", 3),
        ("Garson points that move between repeats", 1),
        ("perturbation points that move between repeats", 1),
        ("Garson points given to the wrong input", 1),
        ("networks trained for each one kept", 1),
        ("CPU ms for each one kept", 1),
    ]
    print_table("mean over the problems", figures, results.mean(axis=(0, 1)).T)


if __name__ == "__main__":
    with one_blas_thread():
        main()
