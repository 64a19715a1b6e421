"""Genetic search for starting weights, with the operators of Chipperfield and Fleming's toolbox (1995)."""

from collections.abc import Callable

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.training.plan import Genetic
from weighin.training.problem import Start

Fitness = Callable[[Floats], Floats]
"""From members x parameters to each member's error."""


def genetic_search(fitness: Fitness, size: int, genetic: Genetic, rng: np.random.Generator) -> Start:
    """The best vector of `size` weights that any generation held. A chromosome is a row of float32 genes."""
    if genetic.coding == "real":
        population = rng.random((genetic.population, size), np.float32)
    else:
        population = rng.integers(2, size=(genetic.population, size * genetic.bits)).astype(np.float32)
    errors = fitness(decode(population, genetic))
    best, curve = population[errors.argmin()].copy(), [errors.min()]
    count = max(2, int(genetic.population * genetic.gap + 0.5))
    while len(curve) <= genetic.generations and curve[-1] > genetic.goal:
        chances = rank_fitness(errors) if genetic.fitness == "rank" else 1 / errors
        children = population[roulette(chances, count, rng)]
        cross(children, genetic.crossover, rng)
        mutate(children, genetic, rng)
        worst = np.argsort(errors)[-count:]
        population[worst], errors[worst] = children, fitness(decode(children, genetic))
        if errors.min() < curve[-1]:
            best = population[errors.argmin()].copy()
        curve.append(min(curve[-1], errors.min()))
    evaluations = genetic.population + count * (len(curve) - 1)
    return Start(decode(best[None], genetic)[0], np.array(curve), evaluations)


def decode(chromosomes: Floats, genetic: Genetic) -> Floats:
    """Weights (members x weights) from genes: bits, the highest first, or real numbers in 0 to 1."""
    levels = chromosomes.astype(float) if genetic.coding == "real" else _levels(chromosomes, genetic)
    return (2 * levels - 1) * genetic.limit


def _levels(chromosomes: Floats, genetic: Genetic) -> Floats:
    bits = chromosomes.reshape(-1, genetic.bits)
    if genetic.coding == "gray":
        bits = bits.cumsum(axis=1) % 2
    whole = bits @ 2 ** np.arange(genetic.bits - 1, -1, -1, dtype=np.float32)
    levels: Floats = whole.astype(float).reshape(len(chromosomes), -1) / (2**genetic.bits - 1)
    return levels


def rank_fitness(errors: Floats) -> Floats:
    """Baker's linear ranking: 0 for the worst, 2 for the best, and equal errors share their mean."""
    ordered = np.sort(errors)
    places = (ordered.searchsorted(errors, "left") + ordered.searchsorted(errors, "right") - 1) / 2
    return 2 - 2 * places / (len(errors) - 1)


def roulette(fitness: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Independent draws in proportion to fitness."""
    wheel = fitness.cumsum()
    return np.asarray(wheel.searchsorted(rng.random(count) * wheel[-1], "right"))


def cross(chromosomes: Floats, chance: float, rng: np.random.Generator) -> None:
    """Swap the tails of neighbouring pairs, in place, at one cut anywhere along the chromosome."""
    pairs = np.flatnonzero(rng.random(len(chromosomes) // 2) < chance)
    for pair, cut in zip(pairs, rng.integers(1, chromosomes.shape[1], len(pairs)), strict=True):
        tails = chromosomes[2 * pair : 2 * pair + 2, cut:]
        tails[:] = tails[::-1]


def mutate(chromosomes: Floats, genetic: Genetic, rng: np.random.Generator) -> None:
    """Flip each bit, or redraw each real gene, with the chance `genetic.mutation`, in place."""
    genes = chromosomes.reshape(-1)
    hit = rng.choice(genes.size, rng.binomial(genes.size, genetic.mutation), replace=False, shuffle=False)
    genes[hit] = rng.random(len(hit)) if genetic.coding == "real" else 1 - genes[hit]
