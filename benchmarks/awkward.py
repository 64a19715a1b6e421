"""Generated tables with the awkward features of real ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter

ROWS = 200


@dataclass(frozen=True)
class Case:
    """`strong` inputs must be found and `useless` ones must not be. Others, such as twins, are not judged."""

    X: pd.DataFrame
    y: np.ndarray
    strong: tuple[int, ...] = (0, 1)
    useless: tuple[int, ...] = (4,)


def drift(rng, rows, memory=0.98):
    """A slow wander of unit variance."""
    steps = rng.normal(size=rows) * np.sqrt(1 - memory**2)
    return lfilter([1], [1, -memory], steps, zi=[memory * rng.normal()])[0]


def _inputs(rng):
    return pd.DataFrame(rng.normal(size=(ROWS, 5)), columns=list("abcde"))


def _target(rng, X, noise=0.5):
    return (X["a"] + 0.8 * X["b"]).to_numpy() + noise * rng.normal(size=len(X))


def _derived(formula, noise):
    def case(rng):
        X = _inputs(rng)
        part = formula(X["a"], X["b"]).to_numpy()
        y = _target(rng, X) + part
        X["e"] = part + noise * part.std() * rng.normal(size=ROWS)
        return Case(X, y)

    return case


def _copied(noise):
    def case(rng):
        X = _inputs(rng)
        X["c"] = X["a"] + noise * rng.normal(size=ROWS)
        return Case(X, _target(rng, X))

    return case


def mixture(rng):
    X = _inputs(rng)
    X[["a", "c", "d"]] = 4 * rng.dirichlet([2, 2, 2], ROWS)
    return Case(X, _target(rng, X))


def dummies(rng):
    X = _inputs(rng)
    X[["a", "c", "d"]] = np.eye(3)[rng.integers(3, size=ROWS)]
    return Case(X, _target(rng, X) + X["a"].to_numpy())


def tripled(rng):
    X = _inputs(rng)
    order = rng.permutation(np.repeat(np.arange(ROWS), 3))
    return Case(X.iloc[order].reset_index(drop=True), _target(rng, X)[order])


def drifting(rng):
    """The useless input and an unmeasured cause both wander."""
    X = _inputs(rng)
    X["d"], X["e"] = drift(rng, ROWS), drift(rng, ROWS)
    return Case(X, _target(rng, X) + drift(rng, ROWS))


def all_drifting(rng):
    X = _inputs(rng).apply(lambda _: drift(rng, ROWS, 0.9))
    return Case(X, _target(rng, X, 0.3) + 0.6 * drift(rng, ROWS))


def shared_trend(rng):
    """The useless input and the target both creep upwards."""
    X, trend = _inputs(rng), np.linspace(0, 3, ROWS)
    X["e"] = trend + 0.2 * X["e"]
    return Case(X, _target(rng, X) + trend)


def _unmeasured(cause, useless):
    """An unmeasured cause moves the target and the gain of a real input. The useless input is a clock."""

    def case(rng):
        X, course = _inputs(rng), cause(np.linspace(-1, 1, ROWS))
        X["e"] = useless(rng, course)
        return Case(X, _target(rng, X) + course * (1 + 0.8 * X["a"].to_numpy()))

    return case


def _follower(rng, course):
    return course + 0.1 * rng.normal(size=ROWS)


def _set_points(rng, _=None):
    return rng.normal(size=10)[np.searchsorted(np.sort(rng.integers(ROWS, size=9)), np.arange(ROWS))]


def ageing_gain(rng):
    """Only the gain of a real input drifts, so the target's level shows nothing."""
    X, trend = _inputs(rng), np.linspace(-1, 1, ROWS)
    X["e"] = _follower(rng, trend)
    return Case(X, _target(rng, X) + 0.8 * trend * X["a"].to_numpy())


def real_set_point(rng):
    """A real input changes only nine times, while an unmeasured cause wanders."""
    X = _inputs(rng)
    X["a"], X["e"] = _set_points(rng), _set_points(rng)
    return Case(X, _target(rng, X, 0.3) + 0.4 * drift(rng, ROWS), strong=(0,))


def batches(rng):
    """About twenty batches in a row; the useless input and an unmeasured cause change from batch to batch."""
    X, batch = _inputs(rng), np.searchsorted(np.sort(rng.integers(ROWS, size=19)), np.arange(ROWS))
    X["e"] = rng.normal(size=20)[batch] + 0.1 * X["e"]
    return Case(X, _target(rng, X) + rng.normal(size=20)[batch])


def sentinels(rng):
    X = _inputs(rng)
    y = _target(rng, X)
    X.loc[rng.choice(ROWS, 4, replace=False), "a"] = -9999
    return Case(X, y)


def gross_errors(rng):
    X = _inputs(rng)
    y = _target(rng, X)
    y[rng.choice(ROWS, 3, replace=False)] = [100, -250, 999]
    return Case(X, y)


def rare_upsets(rng):
    X = _inputs(rng)
    upset = X["c"] >= X["c"].nlargest(8).min()
    return Case(X, _target(rng, X) + 20 * upset.to_numpy(), strong=(2,))


def log_normal(rng):
    X = _inputs(rng)
    return Case(X, np.exp(1.2 * _target(rng, X)))


def heavy_tails(rng):
    X = _inputs(rng)
    return Case(X, _target(rng, X, 0) + 0.8 * rng.standard_t(2, ROWS))


def spread_only(rng):
    X = _inputs(rng)
    return Case(X, _target(rng, X, 0.5 * np.exp(0.6 * X["e"].to_numpy())))


def rare_binary(rng):
    X = _inputs(rng)
    X["e"] = (rng.permutation(ROWS) < rng.integers(1, 7)).astype(float)
    return Case(X, _target(rng, X))


def few_discrete(rng):
    """Equal rows arise by chance here, and are real observations."""
    X = (_inputs(rng) > 0).astype(float)
    return Case(X, np.round(_target(rng, X)))


def _sorted_by(key):
    def case(rng):
        X = _inputs(rng)
        y = _target(rng, X)
        order = np.argsort(key(X, y))
        return Case(X.iloc[order].reset_index(drop=True), y[order])

    return case


def missing_cells(rng):
    """The useless input is correlated with a real one that is often missing."""
    X = _inputs(rng)
    y = _target(rng, X)
    X["e"] = 0.8 * X["a"] + 0.6 * X["e"]
    X.loc[rng.random(ROWS) < 0.25, "a"] = np.nan
    return Case(X, y)


def derived_category(rng):
    """The useless input is a noisy grade of a real one."""
    X = _inputs(rng)
    X["e"] = np.array(list("pqrs"))[np.searchsorted([-0.7, 0, 0.7], X["a"] + 0.4 * X["e"])]
    return Case(X, _target(rng, X))


def rare_class(rng):
    X = _inputs(rng)
    y = _target(rng, X, 0.3)
    return Case(X, np.where(y > np.quantile(y, 0.9), "fault", "normal"), strong=(0,))


CASES = {
    "derived: square": _derived(lambda a, b: a**2, 0.4),
    "derived: product": _derived(lambda a, b: a * b, 0.4),
    "derived: saturation": _derived(lambda a, b: np.tanh(2 * a), 0.4),
    "square, little noise": _derived(lambda a, b: a**2, 0.03),
    "product, little noise": _derived(lambda a, b: a * b, 0.03),
    "exact copy": _copied(0),
    "near copy": _copied(0.1),
    "mixture": mixture,
    "all dummies": dummies,
    "every row three times": tripled,
    "drifting columns": drifting,
    "everything drifts": all_drifting,
    "shared trend": shared_trend,
    "ageing plant": _unmeasured(np.negative, _follower),
    "ageing gain alone": ageing_gain,
    "seasons": _unmeasured(lambda time: np.sin(2 * np.pi * time), _follower),
    "ageing, idle set point": _unmeasured(np.negative, _set_points),
    "real set point": real_set_point,
    "batches": batches,
    "-9999 in an input": sentinels,
    "gross errors in y": gross_errors,
    "rare upsets": rare_upsets,
    "log-normal y": log_normal,
    "t(2) noise": heavy_tails,
    "spread only": spread_only,
    "rare binary": rare_binary,
    "few discrete columns": few_discrete,
    "sorted by target": _sorted_by(lambda X, y: y),
    "sorted by an input": _sorted_by(lambda X, y: X["a"].to_numpy()),
    "missing cells": missing_cells,
    "derived category": derived_category,
    "rare class": rare_class,
}
