"""Particle swarm search for starting weights. The whole swarm moves at once."""

import numpy as np

from weighin.arrays import Floats
from weighin.training.objective import Batch, Wiring
from weighin.training.plan import Swarm
from weighin.training.population import population_errors
from weighin.training.problem import Start


def swarm_search(batch: Batch, wiring: Wiring, swarm: Swarm, rng: np.random.Generator) -> Start:
    """The best particle after `swarm.generations` evaluations of the swarm, the first where it starts."""
    shape = (swarm.particles, wiring.size)
    positions = rng.uniform(-swarm.limit, swarm.limit, shape).astype(np.float32)
    velocities = rng.uniform(-swarm.first_speed, swarm.first_speed, shape).astype(np.float32)
    bests, best_errors = positions.copy(), np.full(swarm.particles, np.inf)
    curve: list[float] = []
    evaluations = 0
    for inertia in inertias(swarm):
        rows = batch
        if batch.rows > swarm.batch:
            # Errors on different samples do not compare, so the bests are judged again on this one.
            rows = batch.take(rng.integers(batch.rows, size=swarm.batch))
            best_errors = population_errors(rows, wiring, bests)
            evaluations += swarm.particles
        errors = population_errors(rows, wiring, positions)
        evaluations += swarm.particles
        better = errors < best_errors
        bests[better], best_errors[better] = positions[better], errors[better]
        leader = best_errors.argmin()
        curve.append(best_errors[leader])
        if rows is batch and _stalled(curve, swarm):
            break
        own, shared = rng.random((2, *shape), np.float32)
        velocities *= inertia
        velocities += swarm.c1 * own * (bests - positions) + swarm.c2 * shared * (bests[leader] - positions)
        positions += velocities.clip(-swarm.speed_limit, swarm.speed_limit, out=velocities)
        positions.clip(-swarm.limit, swarm.limit, out=positions)
    return Start(bests[leader].astype(float), np.array(curve), evaluations)


def inertias(swarm: Swarm) -> Floats:
    """The inertia in each generation."""
    ends = (swarm.first_inertia, swarm.last_inertia) if swarm.schedule == "falling" else (swarm.inertia,) * 2
    return np.linspace(ends[0], ends[1], swarm.generations, dtype=np.float32)


def _stalled(curve: list[float], swarm: Swarm) -> bool:
    return 0 < swarm.patience < len(curve) and curve[-1 - swarm.patience] - curve[-1] < swarm.tolerance
