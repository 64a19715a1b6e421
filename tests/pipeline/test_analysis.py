"""What users of other tools ran into, and what the findings must say."""

import itertools
import random

import numpy as np
import pandas as pd
import pytest

import weighin
from benchmarks.awkward import drift
from benchmarks.calibration import sample
from weighin.measures.curves import shape
from weighin.pipeline.analysis import analyze_dataset
from weighin.tables.load import table_from_arrays
from weighin.tables.roles import assign_roles


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def findings(X, y, **roles):
    table, targets = table_from_arrays(X, y)
    return analyze_dataset(assign_roles(table, targets=targets, **roles))


def notes(found):
    return {note.kind: note for note in (*found.notes, *found.targets[0].notes)}


def test_a_useless_input_is_rarely_confirmed(rng):
    tables = rng.normal(size=(100, 100, 3))
    verdicts = [findings(table[:, :2], table[:, 0] + table[:, 2]).overall.verdict for table in tables]
    assert sum(first == "matters" for first, _ in verdicts) == 100
    assert sum(second != "no evidence" for _, second in verdicts) <= 5


def test_a_close_proxy_never_matters_and_the_pair_is_pointed_out(rng):
    for _ in range(15):
        X = rng.normal(size=(200, 2)) @ [[1, 0.95], [0, np.sqrt(1 - 0.95**2)]]
        found = findings(X, X[:, 0] + rng.normal(size=200))
        assert found.overall.verdict[0] != "no evidence"
        assert found.overall.verdict[1] != "matters"
        assert found.overall.group[0] or notes(found)["correlated"].names == ("x1", "x2")


def test_the_right_block_of_near_copies_is_found(rng):
    sources = rng.normal(size=(200, 10))
    X = np.repeat(sources, 30, axis=1) + 0.05 * rng.normal(size=(200, 300))
    labels = np.array(list("abcd"))[np.searchsorted([-0.7, 0, 0.7], sources[:, 3])]
    overall = findings(X, labels).overall
    assert np.flatnonzero(np.array(overall.verdict) != "no evidence").tolist() == list(range(90, 120))
    assert np.isfinite([overall.share, overall.effect, overall.effect_high]).all()


def test_effects_are_in_the_users_units(rng):
    X = rng.uniform(100, 900, (300, 2))
    result = weighin.analyze(X, 1000 + 3 * X[:, 0] + rng.normal(size=300))
    assert result.table.loc["x1", "effect"] == pytest.approx(3 * X[:, 0].std(), rel=0.02)
    assert result.importance("gradient_mean")["x1"] == pytest.approx(3, rel=0.01)
    assert result.predict(np.array([[500.0, 500.0]])).item() == pytest.approx(2500, abs=2)


def test_directions_and_shapes(rng):
    X = rng.normal(size=(500, 3))
    target = findings(X, X[:, 0] - X[:, 1] + X[:, 2] ** 2 + 0.2 * rng.normal(size=500)).targets[0]
    np.testing.assert_allclose(target.verdicts.direction, [1, -1, 0], atol=0.15)
    assert [shape(target.model, target.values, at) for at in range(3)] == [
        "raises",
        "lowers",
        "falls then rises",
    ]


@pytest.mark.parametrize("labels", [(1, 2, 7), ("合格", "返工", "报废")])
def test_every_class_keeps_its_label_and_its_driver(rng, labels):
    X = rng.normal(size=(600, 3))
    y = np.where(X[:, 0] > 0.5, labels[0], np.where(X[:, 1] > 0, labels[1], labels[2]))
    result = weighin.analyze(X, y, task="classes")
    first, second = result[labels[0]].table, result[labels[1]].table
    assert first["share"]["x1"] > 90
    assert second["direction"]["x2"] > 0.9
    assert result[labels[2]].table["direction"]["x2"] < -0.9
    assert set(result.predict(X)) == set(labels)


def test_equal_effects_are_tied(rng):
    X = rng.normal(size=(600, 3))
    assert findings(X, X @ [1, 1, 0.1] + 0.2 * rng.normal(size=600)).overall.rank.tolist() == [1, 1, 3]


def test_the_seed_alone_decides_the_numbers(rng, threads):
    X = rng.normal(size=(3000, 4))
    X[:, 3] = X[:, 0] + 0.01 * X[:, 3]
    X[:, 2] += X[:, 0]
    y = X[:, 0] * X[:, 1] + rng.normal(size=3000)
    before = np.random.get_state()[1].copy(), random.getstate()
    one, two, other = (
        weighin.analyze(X, y, seed=seed, jobs=jobs).table for seed, jobs in [(0, 1), (0, 2), (1, 1)]
    )
    pd.testing.assert_frame_equal(one, two, check_exact=True)
    assert not one.equals(other)
    assert (one["verdict"] == "interchangeable").sum() == 2
    assert (np.random.get_state()[1] == before[0]).all()
    assert random.getstate() == before[1]


def test_a_constant_column_is_named_and_the_others_stay_aligned(rng):
    X = rng.normal(size=(100, 3))
    X[:, 0] = 4
    found = findings(X, X[:, 2] + 0.1 * rng.normal(size=100))
    assert found.set_aside == (("x1", "constant"),)
    assert dict(zip(found.inputs, found.overall.verdict, strict=True)) == {
        "x2": "no evidence",
        "x3": "matters",
    }


def test_a_named_group_is_replaced_together(rng):
    X = rng.normal(size=(500, 3))
    overall = findings(X, X @ [3, 4, 5] + rng.normal(size=500), groups={"feed": ["x1", "x2"]}).overall
    assert overall.group == ("feed", "feed", "")
    np.testing.assert_allclose(overall.effect, 5, rtol=0.1)
    np.testing.assert_allclose(overall.share, [25, 25, 50], atol=3)


def test_when_nothing_predicts_nothing_is_ranked(rng):
    X, y = rng.normal(size=(150, 4)), 10 + rng.normal(size=150)
    target = findings(X, y).targets[0]
    assert not target.predictive
    assert not target.verdicts.share.any()
    assert (target.verdicts.effect_high > 1 / np.sqrt(150)).all()
    np.testing.assert_allclose(target.model.predict(X), y.mean())


def test_leaks_are_pointed_out(rng):
    X = rng.normal(size=(200, 3))
    assert notes(findings(X, 2 * X[:, 1] + 0.01 * rng.normal(size=200)))["likely_leak"].names == ("x2",)
    assert set(notes(findings(X, X[:, 0] - X[:, 2]))["exact_sum"].names) == {"x1", "x3"}


def test_troublesome_rows_are_listed_by_number(rng):
    X = rng.normal(size=(200, 3))
    y = X[:, 0] + 0.3 * rng.normal(size=200)
    X[9, 1], X[19, 2], y[29], X[40], y[40] = -9999, np.nan, 500, X[0], y[0]
    listed = {kind: note.rows for kind, note in notes(findings(X, y)).items()}
    assert listed == {
        "extreme_cells": (10,),
        "missing_cells": (20,),
        "gross_errors": (30,),
        "repeated_rows": (41,),
    }


def test_a_skewed_target_is_predicted_without_bias(rng):
    X = rng.normal(size=(2000, 2))
    found = findings(X, np.exp(X[:, 0] + 0.7 * rng.normal(size=2000)))
    assert "bent_target" in notes(found)
    assert found.targets[0].model.predict(np.zeros((1, 2))).item() == pytest.approx(
        np.exp(0.7**2 / 2), rel=0.1
    )


@pytest.mark.parametrize(
    ("name", "kind", "reason"),
    [
        ("drifting columns", "blocks", "drift"),
        ("sorted by target", "shuffled", "sorted"),
        ("sorted by an input", "shuffled", "sorted"),
        ("near copy", "shuffled", "no_order"),
    ],
)
def test_the_scheme_follows_the_order(name, kind, reason):
    case = sample(name, 0)
    scheme = findings(case.X, case.y).scheme
    assert (scheme.kind, scheme.reason) == (kind, reason)


def test_a_date_column_restores_the_order_of_shuffled_rows(rng):
    X = pd.DataFrame(
        {"day": pd.date_range("2020", periods=300), "a": rng.normal(size=300), "b": drift(rng, 300)}
    )
    y, order = X["a"].to_numpy() + drift(rng, 300), rng.permutation(300)
    found = findings(X.iloc[order].reset_index(drop=True), y[order])
    assert (found.scheme.kind, found.scheme.column, found.scheme.drifting) == ("blocks", "day", ("b",))


@pytest.mark.parametrize("form", ["number", "gaps", "grades", "set points", "classes"])
def test_a_creeping_input_gets_no_credit_for_an_ageing_gain(form, rng):
    age, X = np.linspace(0, 1, 600), pd.DataFrame(rng.normal(size=(600, 3)), columns=["a", "b", "clock"])
    y = ((2 - 1.5 * age) * X["a"] + 0.8 * X["b"]).to_numpy() + 2 * age + 0.4 * rng.normal(size=600)
    X["clock"] = 3 * age + 0.2 * X["clock"]
    if form == "gaps":
        X.loc[(rng.random(600) < 0.1) | (np.abs(age - 0.5) < 0.07), "clock"] = np.nan
    elif form == "grades":
        X["clock"] = pd.cut(X["clock"], 4, labels=list("pqrs"))
    elif form == "set points":
        X["clock"] = np.array([0.3, -1, 2, 0.9, 1.4])[np.searchsorted([0.1, 0.45, 0.6, 0.9], age)]
    found = findings(X, np.where(y > 1, "high", "low") if form == "classes" else y)
    assert 2 in found.targets[0].full_model.inputs_read
    assert found.overall.verdict == ("matters", "matters", "no evidence")


def test_a_drifting_input_leads_to_blocks_only_if_it_seems_to_matter(rng):
    age, X = np.linspace(-1, 1, 1000), rng.normal(size=(1000, 2))
    X[:, 1], noise = age + 0.1 * X[:, 1], 0.4 * rng.normal(size=1000)
    idle, ageing = findings(X, X[:, 0] + noise), findings(X, (1 + 0.7 * age) * X[:, 0] + noise)
    assert (idle.scheme.kind, ageing.scheme.kind) == ("shuffled", "blocks")
    assert ageing.overall.verdict == ("matters", "no evidence")


def test_a_twin_of_the_sorting_column_does_not_lead_to_blocks(rng):
    kind = np.repeat([0, 1, 2], [150, 70, 130])
    site = np.concatenate([np.repeat([0, 1, 0, 2, 1], [20, 45, 15, 40, 30]), 3 + kind[150:]])
    X = pd.DataFrame({"kind": np.array(list("abc"))[kind], "site": np.array(list("pqrstu"))[site]})
    X["size"] = rng.normal(size=350)
    found = findings(X, 2 * kind + X["size"].to_numpy() + 0.4 * rng.normal(size=350))
    assert found.overall.verdict == ("interchangeable", "interchangeable", "matters")
    assert found.scheme.kind == "shuffled"


def test_a_slow_input_that_is_real_is_still_found(rng):
    X = np.column_stack([drift(rng, 1000, 0.99), rng.normal(size=1000), drift(rng, 1000, 0.99)])
    y = X[:, 0] + X[:, 1] + 0.4 * drift(rng, 1000, 0.99) + 0.3 * rng.normal(size=1000)
    assert findings(X, y).overall.verdict == ("matters", "matters", "no evidence")


def test_grouping_by_site_stops_a_site_trait_from_standing_in(rng):
    site = rng.integers(15, size=450)
    X = pd.DataFrame({"site": site, "a": rng.normal(size=450), "height": rng.normal(size=15)[site]})
    y = X["a"].to_numpy() + rng.normal(size=15)[site] + 0.3 * rng.normal(size=450)
    grouped, mixed = findings(X, y, group_by="site"), findings(X, y, drop=["site"])
    assert grouped.overall.verdict == ("matters", "no evidence")
    assert grouped.targets[0].score < mixed.targets[0].score - 0.1


def test_targets_with_different_gaps_are_analysed_apart(rng):
    X = rng.normal(size=(200, 3))
    y = pd.DataFrame({"u": X[:, 0], "v": X[:, 1]}) + 0.3 * rng.normal(size=(200, 2))
    y.loc[:49, "v"] = np.nan
    found = findings(X, y)
    assert [target.rows for target in found.targets] == [200, 150]
    np.testing.assert_allclose(found.overall.share, [50, 50, 0])


def test_two_codings_of_a_category_with_many_levels_are_one_group(rng):
    site = rng.integers(25, size=400)
    X = pd.DataFrame({"name": [f"site {at}" for at in site], "code": [f"S-{at * 7}" for at in site]})
    assert findings(X, (site < 8) + 0.3 * rng.normal(size=400)).overall.verdict == ("interchangeable",) * 2


@pytest.mark.parametrize("labels", [[0.0, 1, 2], ["low", "medium", "high"]])
def test_a_designed_experiment_in_standard_order_keeps_its_slowest_factors(labels, rng):
    X = np.array(list(itertools.product([0.0, 1], [0, 1], [0, 1, 2], [0, 1, 2], [0, 1, 2])))
    y = X @ [1, 1, 0.5, 0.5, 0] + 0.4 * rng.normal(size=len(X))
    verdicts = findings(pd.DataFrame(np.array(labels)[X.astype(int)]), y).overall.verdict
    assert verdicts == (*["matters"] * 4, "no evidence")
