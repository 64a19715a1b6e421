"""Quick seeded versions of the benchmarks' problems."""

import numpy as np
import pytest

import weighin
from benchmarks.awkward import CASES
from benchmarks.calibration import rates, sample
from benchmarks.peers import weighin_answer
from benchmarks.problems import KNOWN, NULL, misallocated


@pytest.mark.parametrize("name", KNOWN)
def test_real_inputs_are_found_with_their_shares(name):
    problem = KNOWN[name]
    answer = weighin_answer(*problem.sample(0))
    assert answer.alone[problem.effects > 0].all()
    assert misallocated(answer.effects, problem.effects) < (10 if name in ("small", "noisy") else 4)


def test_classes_get_their_shares_too():
    problem = KNOWN["friedman"]
    assert misallocated(weighin_answer(*problem.sample_classes(0)).effects, problem.class_effects) < 6


def test_noise_confirms_nothing():
    assert sum(weighin_answer(*NULL.sample(seed)).confirmed.any() for seed in range(20)) <= 2


@pytest.mark.parametrize("name", [name for name in CASES if name != "real set point"])
def test_awkward_tables_keep_the_verdict_right(name):
    confirmed, alone, found = rates("weighin", name, range(4))
    # A column that is all but a function of real inputs is their twin, and may share their group.
    assert (alone if "little noise" in name else confirmed) <= 25
    assert found >= 75


def test_nine_changes_of_a_set_point_are_often_enough():
    """The manual gives about a half."""
    confirmed, _, found = rates("weighin", "real set point", range(20))
    assert confirmed <= 10
    assert found >= 35


@pytest.mark.parametrize(
    ("name", "twins"), [("exact copy", "ac"), ("mixture", "acd"), ("all dummies", "acd")]
)
def test_inputs_that_determine_each_other_share_one_group(name, twins):
    case = sample(name, 0)
    table = weighin.analyze(case.X, case.y).table
    assert sorted(table.index[table["verdict"] == "interchangeable"]) == list(twins)
    assert table.loc[list(twins), "effect"].nunique() == 1
    assert table.loc["b", "verdict"] == "matters"
    assert np.isclose(table["share"].sum(), 100)
