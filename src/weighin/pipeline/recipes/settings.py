"""The published methods, as settings for one pipeline."""

import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

import numpy as np

from weighin.errors import InputError
from weighin.measures.table import MEASURES
from weighin.training.plan import Checked, Plan, Training, one_of, require_choice, within
from weighin.training.starts import STARTS
from weighin.training.trainers import TRAINERS

Settings = TypeVar("Settings", bound=Checked)

# The steps that "none" leaves out.
_OPTIONAL = ("direction", "check", "baseline", "sizes")


@dataclass(frozen=True)
class Recipe(Plan):
    """Split, scale, train, measure, screen and refit, `repeats` times over. docs/recipes.md has each setting.

    `test` and `validation` are parts of all the rows. `measure` ranks the inputs, `direction` gives their
    signs and `check` is compared with the ranking; `baseline` is a start to compare with. "" leaves one out.
    """

    name: str = "custom"
    scaling: str = one_of("0..1", "-1..1", "standard", "none")
    target_scaling: str = one_of("0..1", "-1..1", "standard", "none")
    target_stretch: float = within(1.0, 1e-3, 1e3)
    test: float = within(0.25, 0, 0.9)
    validation: float = within(0.15, 0, 0.9)
    repeats: int = within(10, 1)
    measure: str = "garson"
    direction: str = ""
    check: str = ""
    miv_step: float = within(0.1, 1e-6, 1)
    perturbation_step: float = within(0.2, 1e-6)
    gate: float = within(0.8, -1, 1)
    unstable: float = within(0.5, 0)
    correlation: float = within(0.8, 0, 1)
    sizes: tuple[int, ...] = ()
    size_repeats: int = within(3, 1)
    screening: str = one_of("cumulative", "small", "none")
    cumulative: float = within(0.9, 0.01, 1)
    small_share: float = within(0.03, 0, 1)
    small_direction: float = within(0.2, 0)
    keep: int = within(0, 0)
    refit: bool = False
    baseline: str = ""
    randomisations: int = within(0, 0)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("start", self.start, STARTS)
        require_choice("trainer", self.trainer, TRAINERS)
        require_choice("measure", self.measure, MEASURES)
        for setting, choices in (("direction", MEASURES), ("check", MEASURES), ("baseline", STARTS)):
            if getattr(self, setting):
                require_choice(setting, getattr(self, setting), choices)
        if self.test + self.validation > 0.9:
            raise InputError("The settings test and validation must leave a tenth of the rows for training.")
        if min(self.sizes, default=1) < 1:
            raise InputError("The setting sizes must hold numbers of hidden units, each at least 1.")


RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe(
            name="pso-garson",
            activation="logistic",
            start="pso",
            training=Training(epochs=500, goal=1e-6),
            validation=0.1125,  # 15% of the rows that are not test rows
            direction="garson_direction",
            check="perturbation",
            sizes=(8, 12),
            screening="small",
        ),
        Recipe(
            name="miv",
            hidden=8,
            trainer="momentum",
            training=Training(epochs=2000),
            # The published rate suits the article's raw data, whose target has an sd of 14 and inputs of 0.9.
            scaling="standard",
            target_scaling="standard",
            target_stretch=10.0,
            test=0.2,
            validation=0.0,
            repeats=1,
            measure="miv",
            direction="miv",
            refit=True,
        ),
        Recipe(
            name="ga-sensitivity",
            start="ga",
            fitness_rows="validation",
            training=Training(goal=1e-6),
            test=0.1,
            validation=0.1,
            check="tchaban",
            cumulative=0.95,
            refit=True,
            baseline="nguyen-widrow",
        ),
    )
}


def make_recipe(recipe: str | Recipe, overrides: Mapping[str, object] | None = None) -> Recipe:
    """A recipe with some settings changed, such as {"hidden": 12, "swarm.particles": "50"}."""
    if not isinstance(recipe, Recipe):
        if recipe not in RECIPES:
            raise InputError(f"There is no recipe called {recipe!r}. Choose from {', '.join(RECIPES)}.")
        recipe = RECIPES[recipe]
    known = dict(listed(recipe))
    changes = {}
    for name, value in (overrides or {}).items():
        if name not in known:
            near = [one for one in known if one.endswith(f".{name}")] or difflib.get_close_matches(
                name, known
            )
            hint = f"Did you mean {' or '.join(near)}?" if near else f"Choose from {', '.join(known)}."
            raise InputError(f"A recipe has no setting called {name!r}. {hint}")
        changes[name] = _like(known[name], value, name)
    return _changed(recipe, changes)


def listed(settings: Checked, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every setting's dotted name and value."""
    for setting in fields(settings):
        value = getattr(settings, setting.name)
        if isinstance(value, Checked):
            yield from listed(value, f"{prefix}{setting.name}.")
        elif setting.name != "name":
            yield prefix + setting.name, value


def _changed(settings: Settings, changes: Mapping[str, object], prefix: str = "") -> Settings:
    values: dict[str, Any] = {}
    for setting in fields(settings):
        name, value = prefix + setting.name, getattr(settings, setting.name)
        inner = isinstance(value, Checked)
        values[setting.name] = _changed(value, changes, f"{name}.") if inner else changes.get(name, value)
    return replace(settings, **values)


def _like(present: object, value: Any, name: str) -> object:
    """`value`, which may be text from the command line, as the same kind of thing as `present`."""
    if name in _OPTIONAL and str(value).lower() == "none":
        value = ""
    text = str(value).strip()
    try:
        if isinstance(present, str):
            return text
        if isinstance(present, bool):
            wanted = "true or false"
            return ("false", "true", "no", "yes", "0", "1").index(text.lower()) % 2 == 1
        if isinstance(present, tuple):
            wanted = "whole numbers, such as 8,12"
            parts = text.replace(",", " ").split() if isinstance(value, str) else np.ravel(value)
            return tuple(int(str(part)) for part in parts)
        wanted = "a whole number" if isinstance(present, int) else "a number"
        return int(text) if isinstance(present, int) else float(text)
    except ValueError:
        raise InputError(f"The setting {name} takes {wanted}; got {value!r}.") from None
