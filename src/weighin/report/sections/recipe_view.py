"""A recipe's table for one target, or for all, joined to the default analysis's verdicts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from weighin.arrays import Floats
from weighin.pipeline.findings import Findings, Verdicts
from weighin.pipeline.recipes import Recipe, RecipeFindings, recipe_table
from weighin.pipeline.recipes.findings import RecipeTarget
from weighin.report.words import Words, catalogue


@dataclass(frozen=True, eq=False)
class View:
    """`position` is the target's among `found.targets`, or None for them all together."""

    found: RecipeFindings
    position: int | None
    verdicts: Verdicts
    default_score: float
    guessing_score: float
    say: Words

    @classmethod
    def overall(cls, found: RecipeFindings, findings: Findings, say: Words) -> "View":
        return cls(found, None, findings.overall, np.nan, np.nan, say)

    @cached_property
    def table(self) -> pd.DataFrame:
        """`recipe_table`, plus `verdict` and `held_out` (the default analysis's share)."""
        beside = {"verdict": self.verdicts.verdict, "held_out": self.verdicts.share}
        return recipe_table(self.found, self.position).join(pd.DataFrame(beside, index=self.found.inputs))

    @property
    def recipe(self) -> Recipe:
        return self.found.recipe

    @property
    def pooled(self) -> bool:
        return self.position is None

    @property
    def target(self) -> RecipeTarget:
        return self.found.targets[self.position or 0]

    @property
    def classes(self) -> list[str]:
        return [str(label) for label in self.target.model.target.classes]

    @property
    def measure(self) -> str:
        return self.named(self.recipe.measure)

    def named(self, measure: str) -> str:
        """A measure as the articles call it, or else by its own name."""
        key = f"recipe.measure.{measure}"
        return self.say(key) if key in catalogue() else measure

    def titled(self, key: str) -> str:
        """A table's title, with the target's name when there are several."""
        if self.pooled or len(self.found.targets) == 1:
            return self.say(key)
        return self.say("list.titled", title=self.say(key), name=self.target.name)

    def ranked(self, per_repeat: Floats) -> Floats:
        """Repeats x inputs, with the inputs in the table's order."""
        return per_repeat[:, pd.Index(self.found.inputs).get_indexer(self.table.index)]


def views(found: RecipeFindings, findings: Findings, say: Words) -> list[View]:
    """One for each of the targets in `findings`, which may have been cut to fewer than the recipe's."""
    names = [target.name for target in found.targets]
    return [
        View(found, names.index(one.name), one.verdicts, one.score, one.baseline, say)
        for one in findings.targets
    ]
