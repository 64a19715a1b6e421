"""Olden and Jackson's (2002) randomisation test.

Shuffling the target breaks its tie to every input at once. A small p-value therefore says that a weight is
larger than it would be if *no* input mattered. It does not say that this input adds anything to the others.
"""

from dataclasses import replace

import numpy as np

from weighin.arrays import Floats
from weighin.measures.table import measure
from weighin.pipeline.recipes.findings import Randomisation
from weighin.pipeline.recipes.fitting import Rows, fit
from weighin.pipeline.recipes.settings import Recipe
from weighin.pipeline.recipes.splits import Split
from weighin.tasks import Runner, generator


def randomisation_test(
    rows: Rows, split: Split, recipe: Recipe, seed: int, path: tuple[int, ...], runner: Runner
) -> Randomisation:
    """Refit `recipe.randomisations` times on a shuffled target, each time with `generator(seed, *path)`.

    Every fit so begins from the same weights, or from the same swarm or population, which searches afresh.
    """
    shuffles = range(recipe.randomisations + 1)
    outcomes = runner.map("randomisation test", _sizes, shuffles, rows, split, recipe, seed, path)
    sizes = (np.array(statistic) for statistic in zip(*outcomes, strict=True))
    return Randomisation(*(np.where(np.isnan(one[0]), np.nan, (one >= one[0]).mean(axis=0)) for one in sizes))


def _sizes(
    shuffle: int, rows: Rows, split: Split, recipe: Recipe, seed: int, path: tuple[int, ...]
) -> tuple[Floats, Floats, Floats]:
    """The sizes of the statistics in `Randomisation`. Shuffle 0 leaves the target as it is."""
    if shuffle:
        observed = rows.observed.copy()
        observed[split.seen] = generator(seed, *path, shuffle).permutation(observed[split.seen])
        rows = replace(rows, observed=observed)
    network = fit(rows, split, recipe, generator(seed, *path))[0]
    model = rows.model([network])
    paths = network.weights[0][:, :, None] * network.weights[1]
    return np.abs(measure("olden", model)), measure("garson_goh", model), np.abs(paths)
