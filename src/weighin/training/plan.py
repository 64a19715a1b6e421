"""How one network is started and trained, as frozen settings that check themselves."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

from weighin.errors import InputError


def within(default: float, low: float, high: float = math.inf) -> Any:
    """A numeric setting, with the range that it must lie in."""
    return field(default=default, metadata={"range": (low, high)})


def one_of(default: str, *others: str) -> Any:
    """A setting that is one of a few words."""
    return field(default=default, metadata={"choices": (default, *others)})


@dataclass(frozen=True)
class Checked:
    """Settings that refuse a value outside its range or choices."""

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, rules = getattr(self, setting.name), setting.metadata
            if "choices" in rules:
                require_choice(setting.name, value, rules["choices"])
            if "range" in rules:
                low, high = rules["range"]
                if not (low <= value <= high and math.isfinite(value)):
                    bounds = f"at least {low:g}" if high == math.inf else f"between {low:g} and {high:g}"
                    raise InputError(f"The setting {setting.name} must be {bounds}; got {value:g}.")


def require_choice(setting: str, value: str, choices: Any) -> None:
    if value not in choices:
        raise InputError(f"The setting {setting} cannot be {value!r}. Choose from {', '.join(choices)}.")


@dataclass(frozen=True)
class Swarm(Checked):
    """Particle swarm search (Kennedy and Eberhart 1995; inertia after Shi and Eberhart 1998).

    With `schedule` "falling", inertia goes from `first_inertia` to `last_inertia`. Positions stay within
    `limit` and velocities within `speed_limit`. The search ends once `patience` generations (0: never) gain
    less than `tolerance`. A table of more than `batch` rows is sampled afresh in every generation.
    """

    particles: int = within(30, 2)
    generations: int = within(100, 1)
    schedule: str = one_of("constant", "falling")
    inertia: float = within(0.6, 0, 2)
    first_inertia: float = within(0.9, 0, 2)
    last_inertia: float = within(0.4, 0, 2)
    c1: float = within(1.5, 0)
    c2: float = within(1.5, 0)
    limit: float = within(1.0, 1e-6, 1e6)
    first_speed: float = within(0.1, 0)
    speed_limit: float = within(0.6, 1e-6)
    patience: int = within(20, 0)
    tolerance: float = within(1e-6, 0)
    batch: int = within(2000, 10)


@dataclass(frozen=True)
class Genetic(Checked):
    """Genetic search over weights within `limit`, ending early at the error `goal`.

    The roulette favours the inverse of the error, or its rank. `gap` is the part of the population that
    children replace. `crossover` is a chance for each pair, and `mutation` for each bit, or each weight in
    real coding. With `epochs`, an individual is judged after that much training, as in the textbook form.
    """

    population: int = within(40, 2)
    generations: int = within(50, 1)
    coding: str = one_of("binary", "gray", "real")
    bits: int = within(10, 1, 24)
    limit: float = within(0.5, 1e-6, 1e6)
    fitness: str = one_of("inverse", "rank")
    gap: float = within(0.9, 0, 1)
    crossover: float = within(0.7, 0, 1)
    mutation: float = within(0.01, 0, 1)
    goal: float = within(1e-4, 0)
    epochs: int = within(0, 0)


@dataclass(frozen=True)
class Training(Checked):
    """Training ends after `epochs`, at the error `goal`, or after `patience` validation failures (0: never).

    `rate` and `momentum` are for gradient descent, and `damping` is Levenberg-Marquardt's first mu.
    """

    epochs: int = within(1000, 0)
    goal: float = within(0.0, 0)
    patience: int = within(6, 0)
    rate: float = within(0.05, 1e-12)
    momentum: float = within(0.9, 0, 0.9999)
    damping: float = within(0.001, 1e-12, 1e9)


@dataclass(frozen=True)
class Plan(Checked):
    """`start` names one of `STARTS` and `trainer` one of `TRAINERS`. A search is judged on `fitness_rows`."""

    hidden: int = within(10, 1)
    activation: str = one_of("tanh", "logistic")
    start: str = "nguyen-widrow"
    trainer: str = "levenberg-marquardt"
    fitness_rows: str = one_of("both", "training", "validation")
    swarm: Swarm = field(default_factory=Swarm)
    genetic: Genetic = field(default_factory=Genetic)
    training: Training = field(default_factory=Training)
