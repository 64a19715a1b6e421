from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from weighin.errors import InputError
from weighin.measures.table import measure
from weighin.pipeline.recipes import RECIPES, make_recipe, recipe_table, run_recipe
from weighin.pipeline.recipes.fitting import Rows
from weighin.pipeline.recipes.repeat import run_repeat
from weighin.pipeline.recipes.splits import Split
from weighin.tables.examples import example
from weighin.tables.load import load_table
from weighin.tables.roles import assign_roles
from weighin.tasks import Runner, generator

QUICK = {"repeats": 2, "sizes": ()}


def run(frame, name, settings=QUICK, targets=("y",), seed=0, jobs=1, **roles):
    dataset = assign_roles(load_table(frame), targets=list(targets), **roles)
    return run_recipe(dataset, make_recipe(name, settings), seed, Runner(jobs=jobs))


def table(rows=200, inputs=4, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.uniform(1, 3, (rows, inputs)), columns=[f"x{at + 1}" for at in range(inputs)])
    return frame.assign(y=3 * frame.x1 - 2 * frame.x2 + rng.normal(0, 0.1, rows))


def test_the_pso_garson_experiment():
    found = run(example("pso-garson").frame, "pso-garson", {})
    ranked, target = recipe_table(found), found.targets[0]
    assert found.score == pytest.approx(0.97, abs=0.01)
    assert ranked.share.x1 > ranked.share.x2 > ranked.share.x3
    assert (ranked.positive.x1, ranked.negative.x2, ranked.positive.x3) == (1, 1, 1)
    assert ranked.share.sum() == pytest.approx(100)
    assert list(ranked.perturbation.nlargest(4).index) == ["x1", "x2", "x3", "x4"]
    assert target.rows == (510, 90, 200)
    assert [size.hidden for size in target.sizes] == [8, 10, 12]
    np.testing.assert_allclose(measure("garson", target.model)[:, 0], ranked.share.sort_index())
    assert len({curve[0] for curve in target.curves}) == 10, "each repeat starts from its own swarm"


def test_the_miv_experiment():
    found = run(example("miv").frame, "miv", {})
    ranked = recipe_table(found)
    assert set(ranked.index[:2]) == {"x1", "x2"}
    assert {pair[:2] for pair in found.correlated} == {("x1", "x2"), ("x3", "x4")}


def test_the_ga_sensitivity_experiment():
    found = run(example("ga-sensitivity").frame, "ga-sensitivity", {"keep": 5})
    ranked, target = recipe_table(found), found.targets[0]
    assert ranked.tchaban.sort_index().is_monotonic_decreasing
    assert list(ranked.index[:2]) == ["x1", "x2"]
    assert target.rows == (800, 100, 100)
    assert [one.variant for one in target.variants] == ["baseline", "full", "screened"]
    assert target.full.shares.shape == (10, 6)
    assert target.score > 0.999
    for network, kept in zip(target.variants[2].model.networks, target.kept_each, strict=True):
        assert kept.sum() == 5
        np.testing.assert_array_equal(network.weights[0].any(axis=1), kept)


def test_miv_is_in_the_users_units_and_screens():
    frame = table()
    frame = frame.assign(x1=frame.x1 * 1e4, x2=frame.x2 * 1e-3, y=frame.y * 500 + 1e6)
    found = run(frame, "miv", {"repeats": 1})
    ranked = recipe_table(found)
    np.testing.assert_allclose(ranked.miv[["x1", "x2"]], [0.2 * 1500 * 2, -0.2 * 1000 * 2], rtol=0.1)
    assert list(ranked.index[ranked.kept]) == ["x1", "x2"]
    assert min(one.score for one in found.targets[0].variants) > 0.98
    halved = recipe_table(run(frame, "miv", {"miv_step": 0.05}))
    assert halved.miv.x1 == pytest.approx(ranked.miv.x1 / 2, rel=0.05)


@pytest.mark.parametrize("name", RECIPES)
def test_test_rows_change_nothing_that_is_learnt(name):
    frame, recipe = table(), make_recipe(name, {"training.epochs": 50, "keep": 2})
    split = Split(np.arange(120), np.arange(120, 160), np.arange(160, 200))
    spoilt = frame.assign(y=np.where(frame.index >= 160, 50 - frame.y, frame.y))
    predictions = []
    for one in (frame, spoilt):
        rows = Rows.of(one.drop(columns="y"), one.y, recipe)
        repeat = run_repeat(rows, split, recipe, generator(0))
        predictions.append([variant.model.predict(rows.values) for variant in repeat.variants.values()])
    np.testing.assert_allclose(*predictions, atol=1e-6)


@pytest.mark.parametrize("name", RECIPES)
def test_the_seed_decides_the_numbers_whatever_the_jobs(name):
    state = np.random.get_state()[1].copy()
    settings = {**QUICK, "training.epochs": 30}
    one, two, other = (
        recipe_table(run(table(), name, settings, seed=seed, jobs=jobs))
        for seed, jobs in ((0, 1), (0, 2), (1, 1))
    )
    pd.testing.assert_frame_equal(one, two, check_exact=True)
    assert not one.equals(other)
    np.testing.assert_array_equal(np.random.get_state()[1], state)


@pytest.mark.parametrize("name", RECIPES)
def test_categories_missing_cells_classes_and_several_targets(name):
    frame = table(300)
    frame["line"] = np.random.default_rng(1).choice(["A", "B", "C"], 300)
    frame["y"] += 2 * (frame.line == "B")
    frame["grade"] = np.where(frame.x3 > 2.3, "优", np.where(frame.x3 > 1.6, "良", "差"))
    frame.loc[::25, ["x4", "line"]] = np.nan
    frame.loc[3::30, "y"] = np.nan
    found = run(frame, name, targets=("y", "grade"))
    numbers, classes = found.targets
    assert (sum(numbers.rows), sum(classes.rows)) == (290, 300)
    assert numbers.score > 0.9
    assert classes.score > 0.85
    assert classes.full.by_class.shape == (2, 3)
    assert recipe_table(found, 1).index[0] == "x3"
    assert recipe_table(found, 0).kept["line"]
    assert recipe_table(found).share.sum() == pytest.approx(100)
    assert recipe_table(found, 1, 0).share.sum() == pytest.approx(100)


@pytest.mark.parametrize("name", RECIPES)
@pytest.mark.parametrize(("rows", "inputs"), [(10, 2), (30, 200)])
def test_small_and_wide_tables_give_finite_numbers(name, rows, inputs):
    found = run(table(rows, inputs), name)
    assert np.isfinite(found.score)
    assert np.isfinite(recipe_table(found).astype(float)).all(axis=None)


def test_copied_rows_and_groups_do_not_flatter_the_score():
    rng = np.random.default_rng(0)
    noise = table(40).assign(y=rng.normal(size=40))
    copies = pd.concat([noise] * 5, ignore_index=True)
    assert sum(run(copies, "ga-sensitivity").targets[0].rows) == 40
    batches = (copies + rng.normal(0, 1e-3, copies.shape)).assign(batch=np.tile(np.arange(40), 5))
    assert run(batches, "miv", drop=["batch"]).score > 0.7
    assert run(batches, "miv", group_by="batch").score < 0.2


def test_too_few_rows_are_refused():
    dataset = assign_roles(load_table(table(30)), targets=["y"])
    sparse = replace(dataset, targets=dataset.targets.where(dataset.targets.index.to_series() < 5, axis=0))
    with pytest.raises(InputError, match="at least 10 rows"):
        run_recipe(sparse, RECIPES["miv"])


def test_the_randomisation_test_finds_signal_and_holds_its_level_without_any():
    settings = {
        "repeats": 1,
        "start": "random",
        "hidden": 3,
        "baseline": "",
        "refit": False,
        "randomisations": 39,
    }
    found = run(table(), "pso-garson", {"repeats": 1, "sizes": (), "randomisations": 39})
    ranked = recipe_table(found)
    assert ranked.olden_p[["x1", "x2"]].max() <= 0.075
    assert ranked.olden_p[["x3", "x4"]].min() > 0.2
    assert found.targets[0].randomisation.paths.shape == (4, 10, 1)
    nulls = [table(60, seed=seed).assign(y=generator(seed, 1).normal(size=60)) for seed in range(25)]
    p_values = [
        recipe_table(run(one, "ga-sensitivity", settings | {"randomisations": 19})).olden_p for one in nulls
    ]
    assert np.mean(np.array(p_values) <= 0.05) <= 0.1
    assert np.mean(p_values) == pytest.approx(0.525, abs=0.1)
