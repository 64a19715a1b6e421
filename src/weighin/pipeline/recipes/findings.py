"""What a recipe finds, as plain frozen records that can be saved and drawn."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from weighin.arrays import Flags, Floats, Ints
from weighin.model.model import Model
from weighin.pipeline.recipes.settings import Recipe

Variant = Literal["baseline", "full", "screened"]
"""The networks from the baseline start (BP), the recipe's own (GA-BP), and those refitted (SA-GA-BP)."""


@dataclass(frozen=True, eq=False)
class Scores:
    """One measure's values: repeats x inputs x outputs."""

    measure: str
    values: Floats


@dataclass(frozen=True, eq=False)
class Accuracy:
    """One variant's networks, and how they did in each repeat on its test rows.

    `scores` are R² or accuracy. `errors` are the RMSE in the target's units, NaN for classes. `by_class` is
    repeats x classes: the part of each class's rows that it got right. A screened network has zero weights
    from the inputs that its repeat dropped. `shares` is repeats x inputs, by the ranking measure, in percent.
    """

    variant: Variant
    model: Model
    scores: Floats
    errors: Floats
    by_class: Floats
    shares: Floats

    @property
    def score(self) -> float:
        """The mean over the repeats that have a score: R² has none if the test rows' targets are equal."""
        known = self.scores[~np.isnan(self.scores)]
        return float(known.mean()) if len(known) else np.nan


@dataclass(frozen=True, eq=False)
class SizeCheck:
    """The mean score and the three leading inputs (positions, first to third) with `hidden` units."""

    hidden: int
    score: float
    top: Ints


@dataclass(frozen=True, eq=False)
class Randomisation:
    """Olden and Jackson's p-values: inputs x outputs, and network columns x hidden units x outputs."""

    olden: Floats
    goh: Floats
    paths: Floats


@dataclass(frozen=True, eq=False)
class RecipeTarget:
    """A recipe's work on one target.

    `kept` is the screening of the mean over repeats, and `kept_each` (repeats x inputs) that of each repeat.
    `curves` holds each repeat's search: its best error by generation, in network units. `rows` counts the
    training, validation and test rows of the first repeat. `values` and `observed` are a sample of the rows.
    """

    name: str
    variants: tuple[Accuracy, ...]
    scores: tuple[Scores, ...]
    kept: Flags
    kept_each: Flags
    curves: tuple[Floats, ...]
    rows: tuple[int, int, int]
    values: Floats
    observed: Floats
    sizes: tuple[SizeCheck, ...] = ()
    randomisation: Randomisation | None = None

    @property
    def full(self) -> Accuracy:
        return next(one for one in self.variants if one.variant == "full")

    @property
    def model(self) -> Model:
        """One network from each repeat, on every input."""
        return self.full.model

    @property
    def score(self) -> float:
        return self.full.score

    def measured(self, measure: str) -> Floats | None:
        """Repeats x inputs x outputs, if the recipe used this measure."""
        return next((one.values for one in self.scores if one.measure == measure), None)


@dataclass(frozen=True, eq=False)
class RecipeFindings:
    """`correlated` holds the pairs of inputs beyond the recipe's limit, strongest first."""

    recipe: Recipe
    seed: int
    targets: tuple[RecipeTarget, ...]
    correlated: tuple[tuple[str, str, float], ...]

    @property
    def inputs(self) -> list[str]:
        return self.targets[0].model.encoding.names

    @property
    def score(self) -> float:
        return float(np.mean([target.score for target in self.targets]))
