"""Generated regression problems whose true effects are known."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np


def normal(rng, rows, inputs):
    return rng.normal(size=(rows, inputs))


def uniform(low, high):
    return lambda rng, rows, inputs: rng.uniform(low, high, (rows, inputs))


def chained(rng, rows, inputs):
    steps = np.arange(inputs)
    return normal(rng, rows, inputs) @ np.linalg.cholesky(0.8 ** np.abs(steps[:, None] - steps)).T


def log_normal(rng, rows, inputs):
    return np.exp(0.8 * normal(rng, rows, inputs))


@dataclass(frozen=True)
class Problem:
    """`formula` takes the inputs as separate arguments, and ignores those that it does not name."""

    rows: int
    inputs: int
    draw: Callable
    formula: Callable
    noise: float

    def sample(self, seed):
        rng = np.random.default_rng([seed, self.rows, self.inputs])
        X = self.draw(rng, self.rows, self.inputs)
        return X, self.formula(*X.T) + self.noise * rng.normal(size=self.rows)

    def sample_classes(self, seed):
        """The same rows, with the target cut into three classes of equal expected size."""
        X, y = self.sample(seed)
        return X, np.array(["low", "middle", "high"])[np.searchsorted(self._cuts, y)]

    @cached_property
    def effects(self):
        return self._total_effects(lambda X: self.formula(*X.T)[:, None])

    @cached_property
    def class_effects(self):
        from scipy.special import ndtr

        def chances(X):
            below = ndtr((self._cuts - self.formula(*X.T)[:, None]) / self.noise)
            return np.diff(below, prepend=0, append=1)

        return self._total_effects(chances)

    @cached_property
    def _cuts(self):
        rng = np.random.default_rng(0)
        y = self.formula(*self.draw(rng, 100_000, self.inputs).T) + self.noise * rng.normal(size=100_000)
        return np.quantile(y, [1 / 3, 2 / 3])

    def _total_effects(self, function):
        rng = np.random.default_rng(0)
        X, other = (np.asfortranarray(self.draw(rng, 200_000, self.inputs)) for _ in range(2))
        base, effects = function(X), np.zeros(self.inputs)
        for position in range(self.formula.__code__.co_argcount):
            changed = X.copy(order="F")
            changed[:, position] = other[:, position]
            effects[position] = np.sqrt(((function(changed) - base) ** 2).sum(axis=1).mean() / 2)
        return effects


def friedman(a, b, c, d, e, *_):
    return 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e


def ishigami(a, b, c, *_):
    return np.sin(a) + 7 * np.sin(b) ** 2 + 0.1 * c**4 * np.sin(a)


def rastrigin(a, b, *_):
    return 20 + sum(x**2 - 10 * np.cos(2 * np.pi * x) for x in (a, b))


def spaced(x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, *_):
    return x1 * x5 + np.sin(1.5 * x8) - 0.6 * x11


def steps(a, b, c, d, *_):
    return 3 * (a > 0.5) + 2 * (b > 0.3) * (c < 0.6) + d


KNOWN = {
    "linear": Problem(800, 7, normal, lambda a, b, c, d, *_: 2 * a - 1.5 * b + 0.8 * c - 0.2 * d, 0.45),
    "small": Problem(60, 10, normal, lambda a, b, c, *_: 2 * a - 1.5 * b + np.tanh(2 * c), 0.5),
    "friedman": Problem(500, 10, uniform(0, 1), friedman, 1),
    "friedman wide": Problem(500, 50, uniform(0, 1), friedman, 1),
    "ishigami": Problem(600, 8, uniform(-np.pi, np.pi), ishigami, 0.5),
    "rastrigin": Problem(800, 4, uniform(-1.5, 1.5), rastrigin, 0.5),
    "xor": Problem(600, 16, uniform(-1, 1), lambda a, b, c, *_: np.sign(a * b) + 0.5 * c, 0.3),
    "correlated": Problem(600, 12, chained, spaced, 0.5),
    "skewed": Problem(
        600, 10, log_normal, lambda a, b, c, d, *_: 2 * np.log(a) - np.sqrt(b * c) + 1 / (1 + d), 0.4
    ),
    "steps": Problem(600, 10, uniform(0, 1), steps, 0.5),
    "noisy": Problem(400, 10, normal, lambda a, b, c, *_: a + 0.7 * b**2 - 0.5 * c, 2),
}
NULL = Problem(300, 10, normal, lambda a, *_: 0 * a, 1)


def misallocated(reported, true):
    """Points out of 100 given to the wrong input: half the summed difference between the shares."""
    total = np.sum(reported)
    if total == 0:
        return 100.0
    return 50 * float(np.abs(reported / total - true / true.sum()).sum())
