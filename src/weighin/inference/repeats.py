"""Tell copied rows from rows that are equal by chance."""

import numpy as np
import pandas as pd

from weighin.arrays import Flags, Floats, Ints

# Equal rows are copies when there are this many times more of them than chance would give.
_EXCESS = 5.0
# A column is coarse when two rows agree in it at least this often.
_COARSE = 0.01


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
    if not _by_chance(columns, keys, turn == 0, counts // times):
        return np.asarray(turn > 0)
    return np.asarray(turn % times > 0)


def _hashed(column: Floats, position: int) -> Ints:
    # Hashing twice keeps the sum from being the same when two columns swap values.
    return pd.util.hash_array(pd.util.hash_array(column + 0.0) + np.uint64(position))


def _pairs(counts: Ints) -> float:
    return float((counts * (counts - 1.0)).sum() / 2)


def _equal_pairs(keys: Ints | Floats) -> float:
    return _pairs(np.bincount(pd.factorize(keys, use_na_sentinel=False)[0]))


def _by_chance(columns: list[Floats], keys: Ints, firsts: Flags, counts: Ints) -> bool:
    """Whether independent columns would give about as many equal rows, or the columns are all coarse and
    repeated rows have neighbours that differ in one cell. `counts` says how often each distinct row occurs.
    """
    chances = np.array([_equal_pairs(column) for column in columns]) / _pairs(np.array([len(keys)]))
    if _pairs(counts) <= _EXCESS * np.prod(chances) * _pairs(counts.sum(keepdims=True)):
        return True
    if chances.min() < _COARSE:
        return False
    neighboured = np.zeros(len(counts), bool)
    for position, column in enumerate(columns):
        neighboured |= pd.Index(keys[firsts] - _hashed(column[firsts], position)).duplicated(keep=False)
    return bool(neighboured[counts > 1].mean() > 0.5)
