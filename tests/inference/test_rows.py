"""Repeats, order and folds."""

import numpy as np
import pytest

from benchmarks.awkward import drift
from weighin.inference.folds import blocked_folds, grouped_folds, shuffled_folds
from weighin.inference.order import drifting, is_planned, is_sorted
from weighin.inference.repeats import copied_rows

RNG = np.random.default_rng(0)


def test_copies_of_measured_rows_are_found():
    rows = RNG.normal(size=(50, 3)).round(2)
    rows[3, 1] = np.nan
    assert np.flatnonzero(copied_rows(list(rows[[*range(50), 3, 3, 9]].T))).tolist() == [50, 51, 52]


@pytest.mark.parametrize("shared", [0, 2])
def test_equal_rows_of_a_discrete_table_are_observations(shared):
    rows = (RNG.normal(size=(400, 9)) + shared * RNG.normal(size=(400, 1)) > 0).astype(float)
    assert not copied_rows(list(rows.T)).any()
    assert copied_rows(list(np.tile(rows, (3, 1)).T)).sum() == 800


def test_drift_is_told_from_noise():
    noise = np.array([drifting(RNG.normal(size=(200, 5))).any() for _ in range(200)])
    slow = np.column_stack([drift(RNG, 200) + RNG.normal(size=200) / 2 for _ in range(50)])
    assert noise.mean() < 0.04
    assert drifting(slow).mean() > 0.95


def test_what_follows_from_sorting_is_not_drift():
    key = np.sort(RNG.normal(size=300))
    columns = np.column_stack([key**2 + RNG.normal(size=300), drift(RNG, 300, 0.9)])
    assert drifting(columns).tolist() == [True, True]
    assert drifting(columns, key).tolist() == [False, True]
    assert is_sorted(key[::-1], False)
    assert is_sorted(np.array([2.0, 2, 0, 1, 1]), True)
    assert not is_sorted(np.array([2.0, 0, 2]), True)


def test_a_designed_factor_is_told_from_a_set_point():
    factor = np.repeat([1.0, 0, 2] * 3, 20)
    assert is_planned(factor, False)
    assert is_planned(np.where(np.arange(180) % 17, factor, np.nan), False)
    assert not is_planned(np.repeat([1.0, 0, 2, 0], [10, 70, 25, 40]), False)
    assert not is_planned(np.repeat(RNG.normal(size=9), 20), False)
    assert not is_planned(drift(RNG, 180), False)


def test_a_rare_class_is_spread_over_the_folds():
    rare = np.arange(200) < 10
    assert sorted(shuffled_folds(200, 10, RNG, rare).fold[rare]) == list(range(10))


def test_a_group_is_never_split():
    groups = RNG.integers(25, size=300)
    folds = grouped_folds(groups, 10, RNG)
    assert len(set(zip(groups, folds.fold, strict=True))) == 25
    assert len(folds.held_out()) == 10


def test_training_rows_keep_their_distance_from_a_held_out_block():
    folds = blocked_folds(400, 10)
    distances = np.abs(folds.training(3)[:, None] - folds.held_out()[3])
    assert distances.min() == 11
