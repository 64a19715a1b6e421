"""The targets that a result is about, and the networks that its measures read."""

from dataclasses import dataclass

import numpy as np

from weighin.arrays import Floats
from weighin.measures.table import measure
from weighin.model.model import Label, Model, Predictor
from weighin.pipeline.findings import Findings, TargetFindings
from weighin.pipeline.recipes.findings import RecipeFindings, RecipeTarget


@dataclass(frozen=True, eq=False)
class Part:
    """One target of a result, and which `outputs` of its model are in view."""

    name: str
    model: Predictor
    outputs: list[int]
    found: TargetFindings | None = None
    recipe: RecipeTarget | None = None

    @property
    def labels(self) -> list[Label]:
        return [self.model.target.outputs[output] for output in self.outputs]

    def measure(self, name: str, seed: int) -> Floats:
        """Inputs x outputs, from the recipe's networks, or else from those that saw every input."""
        if recipe := self.recipe:
            if (repeats := recipe.measured(name)) is not None:
                return np.asarray(repeats.mean(axis=0)[:, self.outputs])
            scores = measure(name, recipe.model, recipe.values, recipe.observed, seed)
        elif found := self.found:
            observed = None if found.observed is None else found.observed.reshape(-1, 1)
            scores = measure(name, found.full_model, found.values, observed, seed)
        else:
            scores = measure(name, self.model)
        return scores[:, self.outputs]


def parts(subject: Findings | Model, recipe: RecipeFindings | None, output: int | None) -> list[Part]:
    """The targets in view. `output` narrows them to one class, or to one output of a bare model."""

    def outputs(model: Predictor, own: int) -> list[int]:
        if output is not None:
            return [output]
        return list(range(len(model.target.classes))) or [own]

    if isinstance(subject, Model):
        names = subject.target.names
        shown = range(len(names)) if output is None or subject.target.classes else [output]
        return [Part(names[at], subject, outputs(subject, at)) for at in shown]
    return [
        Part(one.name, one.model, outputs(one.model, one.output), one, recipe.targets[at] if recipe else None)
        for at, one in enumerate(subject.targets)
    ]
