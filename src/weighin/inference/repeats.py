"""Tell copied rows from rows that are equal by chance."""

import numpy as np
import pandas as pd

from weighin.arrays import Flags, Floats, Ints

# Equal rows are copies when there are this many times more of them than chance would give.
_EXCESS = 5.0


def copied_rows(columns: list[Floats]) -> Flags:
    """Which rows repeat an earlier one and should not be counted again.

    In a table of a few discrete columns, equal rows are separate observations. They are kept, unless every
    row is there a multiple of times.
    """
    keys = np.zeros(len(columns[0]), np.uint64)
    for position, column in enumerate(columns):
        keys += _hashed(column, position)
    kinds = pd.factorize(keys)[0]
    counts = np.bincount(kinds)
    if counts.max() == 1:
        return np.zeros(len(keys), bool)
    turn = pd.Series(kinds).groupby(kinds).cumcount().to_numpy()
    times = np.gcd.reduce(counts)
    if _pairs(counts // times) > _EXCESS * _chance_pairs(columns, keys) / times**2:
        return np.asarray(turn > 0)
    return np.asarray(turn % times > 0)


def _hashed(column: Floats, position: int) -> Ints:
    # Hashing twice keeps the sum from being the same when two columns swap values.
    return pd.util.hash_array(pd.util.hash_array(column + 0.0) + np.uint64(position))


def _pairs(counts: Ints) -> float:
    return float((counts * (counts - 1.0)).sum() / 2)


def _equal_pairs(keys: Ints | Floats) -> float:
    return _pairs(np.bincount(pd.factorize(keys, use_na_sentinel=False)[0]))


def _chance_pairs(columns: list[Floats], keys: Ints) -> float:
    """Pairs of equal rows to expect: from independent columns, or from the pairs that differ in one cell."""
    every, equal = len(keys) * (len(keys) - 1) / 2, _equal_pairs(keys)
    agreeing = np.array([_equal_pairs(column) for column in columns])
    # Measured on the unequal pairs, so that the copies themselves do not raise the chance.
    chances = (agreeing - equal) / max(every - equal, 1)
    nearly = np.array([_equal_pairs(keys - _hashed(column, at)) - equal for at, column in enumerate(columns)])
    from_neighbours = (nearly * chances).sum() / max((1 - chances).sum(), 1e-9)
    return float(max(every * np.prod(agreeing / every), from_neighbours))
