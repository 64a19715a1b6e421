"""A recipe's own result table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from weighin.arrays import Floats
from weighin.pipeline.recipes.findings import RecipeFindings, RecipeTarget
from weighin.pipeline.recipes.ranking import leaders, pooled, shares, spread
from weighin.pipeline.recipes.settings import Recipe


def recipe_table(
    findings: RecipeFindings, target: int | None = None, output: int | None = None
) -> pd.DataFrame:
    """One row for each input, the largest share first. `target` and `output` (a class) are positions.

    Several targets together give the mean share, and keep an input that any of them keeps.
    """
    targets = findings.targets if target is None else findings.targets[target : target + 1]
    columns = _columns(targets, findings.recipe, slice(None) if output is None else slice(output, output + 1))
    table = pd.DataFrame(columns, index=pd.Index(findings.inputs, name="input"))
    return table.iloc[leaders(table["share"].to_numpy())]


def _columns(targets: Sequence[RecipeTarget], recipe: Recipe, outputs: slice) -> dict[str, object]:
    each = [
        {one.measure: pooled(one.measure, one.values[..., outputs]) for one in target.scores}
        for target in targets
    ]
    share = np.mean([shares(scores[recipe.measure]) for scores in each], axis=0)
    mean, deviation = share.mean(axis=0), spread(share)
    columns: dict[str, object] = {"share": mean, "share_sd": deviation}
    if recipe.repeats > 1:
        columns["unstable"] = (deviation >= recipe.unstable * mean) & (deviation > 0)
    if len(targets) == 1:
        columns |= _own_columns(targets[0], each[0], recipe, outputs)
    columns["kept"] = np.any([target.kept for target in targets], axis=0)
    columns["kept_rate"] = np.any([target.kept_each for target in targets], axis=0).mean(axis=0)
    return columns


def _own_columns(
    target: RecipeTarget, scores: dict[str, Floats], recipe: Recipe, outputs: slice
) -> dict[str, Floats]:
    """The columns in one target's own units. Classes taken together have no direction."""
    one_output = len(target.model.target.outputs[outputs]) == 1
    shown = [name for name in scores if one_output or name != recipe.direction or name == recipe.measure]
    columns = {name: scores[name].mean(axis=0) for name in shown}
    if recipe.direction and one_output:
        signs = np.sign(scores[recipe.direction])
        columns |= {"positive": signs.clip(min=0).mean(axis=0), "negative": (-signs).clip(min=0).mean(axis=0)}
    if tested := target.randomisation:
        for name, values in (("olden_p", tested.olden[:, outputs]), ("goh_p", tested.goh[:, outputs])):
            columns[name] = np.minimum(values.min(axis=1) * values.shape[1], 1)
    return columns
