from pathlib import Path

import pytest

from weighin.errors import InputError
from weighin.pipeline.recipes import RECIPES, make_recipe
from weighin.pipeline.recipes.settings import listed


def test_the_recipes_hold_the_published_settings():
    pso, miv, ga = (dict(listed(RECIPES[name])) for name in ("pso-garson", "miv", "ga-sensitivity"))
    swarm = {"swarm.particles": 30, "swarm.generations": 100, "swarm.inertia": 0.6, "swarm.c1": 1.5}
    assert (
        pso.items() >= (swarm | {"hidden": 10, "activation": "logistic", "test": 0.25, "repeats": 10}).items()
    )
    assert (
        miv.items() >= {"hidden": 8, "training.rate": 0.05, "training.epochs": 2000, "miv_step": 0.1}.items()
    )
    assert ga.items() >= {"genetic.bits": 10, "genetic.gap": 0.9, "test": 0.1, "validation": 0.1}.items()


def test_text_and_python_values_change_settings_alike():
    text = {"swarm.particles": "50", "sizes": "4,6", "refit": "Yes", "test": "0.3", "check": "none"}
    plain = {"swarm.particles": 50, "sizes": [4, 6], "refit": True, "test": 0.3, "check": None}
    recipe = make_recipe("pso-garson", text)
    assert recipe == make_recipe(RECIPES["pso-garson"], plain)
    assert (recipe.swarm.particles, recipe.sizes, recipe.refit, recipe.swarm.c1) == (50, (4, 6), True, 1.5)
    assert (recipe.check, make_recipe(recipe, {"sizes": "none"}).sizes) == ("", ())
    assert RECIPES["pso-garson"].swarm.particles == 30


@pytest.mark.parametrize("name", RECIPES)
def test_every_setting_can_be_given_back(name):
    assert make_recipe(name, dict(listed(RECIPES[name]))) == RECIPES[name]


def test_settings_are_checked_together():
    assert make_recipe("pso-garson", {"test": 0.85, "validation": 0}).test == 0.85


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"particles": 5}, "Did you mean swarm.particles"),
        ({"hiden": 5}, "Did you mean hidden"),
        ({"hidden": "2.5"}, "hidden takes a whole number"),
        ({"hidden": 0}, "hidden must be at least 1"),
        ({"test": "nan"}, "test must be between"),
        ({"training.rate": "inf"}, "rate must be"),
        ({"refit": "perhaps"}, "true or false"),
        ({"sizes": "8,0"}, "at least 1"),
        ({"start": "ants"}, "Choose from random, nguyen-widrow, pso, ga, pool"),
        ({"genetic.coding": "morse"}, "Choose from binary, gray, real"),
        ({"measure": ""}, "Choose from garson"),
        ({"test": 0.6, "validation": 0.4}, "a tenth of the rows"),
    ],
)
def test_a_bad_setting_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        make_recipe("pso-garson", changes)


def test_an_unknown_recipe_lists_the_known_ones():
    with pytest.raises(InputError, match="pso-garson, miv, ga-sensitivity"):
        make_recipe("garson")


def test_the_manual_names_every_setting():
    manual = (Path(__file__).parents[3] / "docs/recipes.md").read_text("utf-8")
    assert [name for name, _ in listed(RECIPES["miv"]) if f"`{name}`" not in manual] == []
