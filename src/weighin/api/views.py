"""Findings and measures as pandas tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from weighin.api.prediction import Predicted
from weighin.arrays import Floats
from weighin.measures import control, curves, interactions
from weighin.measures.table import measure
from weighin.model.model import Label, Model, Predictor
from weighin.pipeline.findings import Findings, TargetFindings, Verdicts
from weighin.pipeline.recipes import RecipeFindings
from weighin.pipeline.recipes.findings import RecipeTarget

_COLUMNS = ("verdict", "effect", "effect_low", "effect_high", "share", "direction", "p_value", "group")


@dataclass(frozen=True, eq=False)
class Part:
    """One target of a result, and which `outputs` of its model are in view. Tables come one an output."""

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

    def curves(self, position: int, kind: str) -> list[pd.DataFrame]:
        curve = curves.curve(self.model, self._values, position, kind, together=self._group_of(position))
        points = [curve.levels[int(at)] for at in curve.grid] if curve.levels else curve.grid
        index = pd.Index(points, name=self.model.encoding.names[position])
        return [
            pd.DataFrame(
                {"mean": curve.mean[:, at], "low": curve.low[:, at], "high": curve.high[:, at]}, index
            )
            for at in self.outputs
        ]

    def interactions(self) -> list[pd.DataFrame]:
        strengths = interactions.interactions(self.model, self._values)
        has_weights = isinstance(self.model, Model)
        pad2 = interactions.pad2(self.model, self._values) if has_weights else np.nan * strengths
        names = np.array(self.model.encoding.names, dtype=object)
        tables = []
        for at in self.outputs:
            first, second = np.nonzero(np.triu((strengths[..., at] > 0) | (pad2[..., at] > 0), 1))
            index = pd.MultiIndex.from_arrays([names[first], names[second]], names=["first", "second"])
            table = pd.DataFrame({"strength": strengths[first, second, at], "pad2": pad2[first, second, at]})
            tables.append(table.set_axis(index).sort_values("strength", ascending=False, kind="stable"))
        return tables

    def control(self, tolerance: float | None) -> list[pd.DataFrame]:
        names = self.model.encoding.names
        groups = dict.fromkeys(tuple(self._group_of(position)) for position in range(len(names)))
        tables = []
        for output in self.outputs:
            rows = {
                names[position]: row
                for group in groups
                for position, row in zip(group, self._controlled(list(group), output, tolerance), strict=True)
            }
            table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("input")
            tables.append(table.sort_values("spread_removed", ascending=False, kind="stable"))
        return tables

    def _controlled(self, group: list[int], output: int, tolerance: float | None) -> list[dict[str, Any]]:
        model, values = self.model, self._values
        steady = control.held_steady(
            model, values, group, output=output, unexplained=self._unexplained(output)
        )
        rows: list[dict[str, Any]] = []
        for position, setting in zip(group, steady.setting, strict=True):
            levels = model.encoding.inputs[position].levels
            shown = levels[int(setting)] if levels else setting
            rows.append({"spread_removed": 100 * steady.share, "setting": shown})
        if tolerance is not None:
            leeways = control.tolerance_range(model, values, group, tolerance, output=output)
            for row, leeway in zip(rows, leeways, strict=True):
                whole = leeway.low_is_edge and leeway.high_is_edge
                row.update(low=leeway.low, high=leeway.high, levels=leeway.levels, whole_range=whole)
        return rows

    def _unexplained(self, output: int) -> float:
        assert self.found
        if self.found.observed is None:
            return 0.0
        observed = self.found.observed.reshape(-1)
        actual = observed == output if self.model.target.classes else observed
        return float(
            np.nanmean((actual - _predicted(self.found)[:, output if self.model.target.classes else 0]) ** 2)
        )

    @property
    def _values(self) -> Floats:
        assert self.found
        return self.found.values

    def _group_of(self, position: int) -> list[int]:
        assert self.found
        groups = self.found.verdicts.group
        return (
            [at for at, one in enumerate(groups) if one == groups[position]]
            if groups[position]
            else [position]
        )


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


def verdict_table(inputs: list[str], verdicts: Verdicts) -> pd.DataFrame:
    table = pd.DataFrame({name: getattr(verdicts, name) for name in _COLUMNS}, pd.Index(inputs, name="input"))
    return table.sort_values("share", ascending=False, kind="stable")


def held_out(found: TargetFindings) -> pd.DataFrame:
    classes, predicted = found.model.target.classes, _predicted(found)
    table = pd.DataFrame({"predicted": Predicted(found.name, predicted, classes).series()})
    if found.observed is not None:
        observed = found.observed.reshape(-1)
        table.insert(0, "actual", [classes[int(at)] for at in observed] if classes else observed)
    for at, label in enumerate(classes):
        table[f"P({label})"] = predicted[:, at]
    return table.set_axis(pd.Index(found.row_numbers, name="row"))


def stacked(tables: Mapping[Any, pd.DataFrame], level: str) -> pd.DataFrame:
    """The only table, or all of them under an outer index."""
    return pd.concat(tables, names=[level]) if len(tables) > 1 else next(iter(tables.values()))


def records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """A table's rows for JSON, each led by its index."""
    return table.reset_index().to_dict("records")


def _predicted(found: TargetFindings) -> Floats:
    """This target's own columns of the held-out predictions."""
    is_shared = not found.model.target.classes and found.predicted.shape[1] > 1
    return found.predicted[:, [found.output]] if is_shared else found.predicted
