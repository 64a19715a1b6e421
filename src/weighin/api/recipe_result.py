"""A published method's own answer."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from weighin.api.views import records
from weighin.network.network import Network
from weighin.pipeline.recipes import RecipeFindings, recipe_table
from weighin.pipeline.recipes.settings import listed


@dataclass(frozen=True, eq=False, repr=False)
class RecipeResult:
    """`output` narrows the table to one class."""

    findings: RecipeFindings
    output: int | None = None

    @property
    def name(self) -> str:
        return self.findings.recipe.name

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting, by the name that `settings=` and `--set` take."""
        return dict(listed(self.findings.recipe))

    @property
    def table(self) -> pd.DataFrame:
        """The method's own numbers for each input."""
        return recipe_table(self.findings, 0 if len(self.findings.targets) == 1 else None, self.output)

    @property
    def score(self) -> float:
        """R² or accuracy on the method's own test rows, averaged over its repeats."""
        return self.findings.score

    @property
    def kept(self) -> list[str]:
        """The inputs that pass the method's screening."""
        table = self.table
        return list(table.index[table["kept"]])

    @property
    def networks(self) -> list[Network]:
        """One network for each repeat, target after target. They take and give scaled values."""
        return [network for target in self.findings.targets for network in target.model.networks]

    def headline(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "table": records(self.table),
            "score": self.score,
            "settings": self.settings,
        }

    def __repr__(self) -> str:
        return f"Recipe {self.name}, score {self.score:.3f}\n{self.table}"
