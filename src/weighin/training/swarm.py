"""Particle swarm search for starting weights. The whole swarm moves at once."""

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.kernels.compiler import kernel
from weighin.training.objective import Batch, Wiring
from weighin.training.plan import Swarm
from weighin.training.population import PopulationErrors
from weighin.training.problem import Start


def swarm_search(batch: Batch, wiring: Wiring, swarm: Swarm, rng: np.random.Generator) -> Start:
    """The best particle after `swarm.generations` evaluations of the swarm, the first where it starts."""
    shape = (swarm.particles, wiring.size)
    positions = rng.uniform(-swarm.limit, swarm.limit, shape).astype(np.float32)
    velocities = rng.uniform(-swarm.first_speed, swarm.first_speed, shape).astype(np.float32)
    bests, best_errors = positions.copy(), np.full(swarm.particles, np.inf)
    rules = np.array([swarm.c1 / 65535, swarm.c2 / 65535, swarm.speed_limit, swarm.limit], np.float32)
    curve: list[float] = []
    sampled, evaluations = batch.rows > swarm.batch, 0
    judge = PopulationErrors(batch.take(np.arange(min(batch.rows, swarm.batch))), wiring)
    for inertia in inertias(swarm):
        if sampled:
            # Errors on different samples do not compare, so the bests are judged again on this one.
            judge = PopulationErrors(batch.take(rng.integers(batch.rows, size=swarm.batch)), wiring)
            best_errors = judge(bests)
            evaluations += swarm.particles
        errors = judge(positions)
        evaluations += swarm.particles
        np.copyto(bests, positions, where=(errors < best_errors)[:, None])
        best_errors = np.minimum(errors, best_errors)
        leader = int(best_errors.argmin())
        curve.append(best_errors[leader])
        if not sampled and _stalled(curve, swarm):
            break
        # Four 16-bit random factors from each raw draw: a third of the cost of drawing floats.
        draws = rng.bit_generator.random_raw((positions.size + 1) // 2).view(np.uint16)
        _move(positions, velocities, bests, leader, draws, inertia, rules)
    return Start(bests[leader].astype(float), np.array(curve), evaluations)


def inertias(swarm: Swarm) -> Floats:
    """The inertia in each generation."""
    ends = (swarm.first_inertia, swarm.last_inertia) if swarm.schedule == "falling" else (swarm.inertia,) * 2
    return np.linspace(ends[0], ends[1], swarm.generations, dtype=np.float32)


def _stalled(curve: list[float], swarm: Swarm) -> bool:
    return 0 < swarm.patience < len(curve) and curve[-1 - swarm.patience] - curve[-1] < swarm.tolerance


@kernel
def _move(
    positions: Floats,
    velocities: Floats,
    bests: Floats,
    leader: int,
    draws: Ints,
    inertia: float,
    rules: Floats,
) -> None:
    """Pull each particle towards its own best and the leader's, by fresh factors in every dimension."""
    own, shared, speed_limit, limit = rules[0], rules[1], rules[2], rules[3]
    count, size = positions.shape
    for particle in range(count):
        first, second = draws[2 * particle * size :], draws[(2 * particle + 1) * size :]
        for at in range(size):
            position = positions[particle, at]
            velocity = inertia * velocities[particle, at]
            velocity += own * np.float32(first[at]) * (bests[particle, at] - position)
            velocity += shared * np.float32(second[at]) * (bests[leader, at] - position)
            velocity = min(max(velocity, -speed_limit), speed_limit)
            velocities[particle, at] = velocity
            positions[particle, at] = min(max(position + velocity, -limit), limit)
