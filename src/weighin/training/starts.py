"""The table of starts: ways to choose a network's first weights."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from weighin.arrays import Floats
from weighin.training.genetic import genetic_search
from weighin.training.objective import Batch, Point
from weighin.training.plan import Plan
from weighin.training.pool import pool_start
from weighin.training.population import PopulationErrors
from weighin.training.problem import Problem, Start, mean_error
from weighin.training.swarm import swarm_search
from weighin.training.trainers import TRAINERS


def random(problem: Problem, plan: Plan, rng: np.random.Generator) -> Start:
    """Uniform weights, within a bound that shrinks as the layers grow (Glorot and Bengio 2010)."""
    wiring = problem.wiring
    first = rng.uniform(-1, 1, wiring.mask.shape) * np.sqrt(6 / (wiring.mask.shape[1] - 1 + wiring.units))
    second = rng.uniform(-1, 1, (wiring.outputs, wiring.units + 1)) * np.sqrt(
        6 / (wiring.units + wiring.outputs)
    )
    return Start(wiring.pack(first, second))


def nguyen_widrow(problem: Problem, plan: Plan, rng: np.random.Generator) -> Start:
    """Units whose steep parts are spread over the inputs' range (Nguyen and Widrow 1990), as in initnw."""
    wiring, columns = problem.wiring, problem.training.columns[:-1]
    low, high = columns.min(axis=1), columns.max(axis=1)
    varying = high > low
    length = 0.7 * wiring.units ** (1 / max(varying.sum(), 1)) * (4 if wiring.activation == "logistic" else 2)
    weights = rng.uniform(-1, 1, (wiring.units, len(columns))) * varying
    weights *= length / np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1e-300)
    places = np.linspace(-1, 1, wiring.units) if wiring.units > 1 else 0
    biases = length * places * np.sign(weights[:, varying.argmax()])
    weights /= np.where(varying, (high - low) / 2, 1)
    first = np.column_stack([weights, biases - weights @ (low + high) / 2])
    return Start(wiring.pack(first, rng.uniform(-1, 1, (wiring.outputs, wiring.units + 1))))


def pso(problem: Problem, plan: Plan, rng: np.random.Generator) -> Start:
    return swarm_search(_fitness_rows(problem, plan), problem.wiring, plan.swarm, rng)


def ga(problem: Problem, plan: Plan, rng: np.random.Generator) -> Start:
    rows, wiring = _fitness_rows(problem, plan), problem.wiring

    def after_training(population: Floats) -> Floats:
        short = replace(plan.training, epochs=plan.genetic.epochs)
        trained = (
            TRAINERS[plan.trainer](Problem(wiring, problem.training), one, short) for one in population
        )
        return np.array([mean_error(Point(rows, wiring, one)) for one in trained])

    fitness = after_training if plan.genetic.epochs else PopulationErrors(rows, wiring)
    return genetic_search(fitness, wiring.size, plan.genetic, rng)


def pool(problem: Problem, plan: Plan, rng: np.random.Generator) -> Start:
    """The units that the default analysis would pick. Any that the rows cannot support start unconnected."""
    wiring = problem.wiring
    picked, parameters = pool_start(problem.training, rng, wiring.units)
    picked_first, picked_second = picked.unpack(parameters)
    first, second = np.zeros(wiring.mask.shape), np.zeros((wiring.outputs, wiring.units + 1))
    first[: picked.units], second[:, [*range(picked.units), -1]] = picked_first, picked_second
    if wiring.activation == "logistic":
        # tanh(z) = 2 logistic(2z) - 1
        second[:, -1] -= second[:, :-1].sum(axis=1)
        second[:, :-1] *= 2
        first *= 2
    return Start(wiring.pack(first, second))


def _fitness_rows(problem: Problem, plan: Plan) -> Batch:
    if plan.fitness_rows == "validation" and problem.validation:
        return problem.validation
    return problem.training if plan.fitness_rows == "training" else problem.both


STARTS: dict[str, Callable[[Problem, Plan, np.random.Generator], Start]] = {
    "random": random,
    "nguyen-widrow": nguyen_widrow,
    "pso": pso,
    "ga": ga,
    "pool": pool,
}
