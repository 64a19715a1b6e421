"""Run a recipe on every target of a table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from weighin.arrays import Ints
from weighin.errors import InputError
from weighin.inference.repeats import copied_rows
from weighin.pipeline.prepare import FEWEST_ROWS
from weighin.pipeline.recipes.findings import Accuracy, RecipeFindings, RecipeTarget, SizeCheck
from weighin.pipeline.recipes.fitting import Rows
from weighin.pipeline.recipes.randomisation import randomisation_test
from weighin.pipeline.recipes.ranking import leaders
from weighin.pipeline.recipes.repeat import Repeat, gather, run_repeat
from weighin.pipeline.recipes.settings import Recipe
from weighin.pipeline.recipes.splits import Split, random_split
from weighin.tables.records import Dataset
from weighin.tasks import Runner, generator

# The first numbers of the generators' paths, apart from those of the default analysis.
_SPLITS, _FITS = 101, 102
_TIME_BLOCKS = 20


def run_recipe(
    dataset: Dataset, recipe: Recipe, seed: int = 0, runner: Runner | None = None
) -> RecipeFindings:
    """Each target gets networks of its own, on the rows where it is known. Copied rows count once."""
    table = pd.concat([dataset.inputs, dataset.targets, dataset.group_by, dataset.time], axis=1)
    distinct = ~copied_rows([pd.factorize(cells)[0].astype(float) for _, cells in table.items()])
    inputs, bundles = dataset.inputs[distinct], _bundles(dataset)[distinct]
    targets = tuple(
        _run_target(inputs, cells[distinct], bundles, recipe, seed, runner or Runner())
        for _, cells in dataset.targets.items()
    )
    return RecipeFindings(recipe, seed, targets, _correlated(inputs, recipe.correlation))


def _run_target(
    inputs: pd.DataFrame, cells: pd.Series, bundles: Ints, recipe: Recipe, seed: int, runner: Runner
) -> RecipeTarget:
    if cells.count() < FEWEST_ROWS:
        raise InputError(
            f"A recipe needs at least {FEWEST_ROWS} rows, and {cells.name!r} has {cells.count()}."
        )
    rows, bundles = Rows.of(inputs, cells, recipe), bundles[cells.notna().to_numpy()]
    strata = rows.observed[:, 0].astype(int) if rows.target.classes else np.zeros(len(bundles), int)
    splits = [
        random_split(bundles, strata, recipe.test, recipe.validation, generator(seed, _SPLITS, number))
        for number in range(recipe.repeats)
    ]
    # Other hidden sizes are tried on the first splits, for their score and ranking alone.
    bare = replace(recipe, direction="", check="", baseline="", refit=False)
    others = [replace(bare, hidden=size) for size in sorted({*recipe.sizes} - {recipe.hidden})]
    tasks = [(recipe, split, number) for number, split in enumerate(splits)]
    tasks += [
        (other, *task[1:]) for other in others for task in tasks[: min(recipe.size_repeats, len(splits))]
    ]
    repeats = runner.map(f"{recipe.name} networks", _run_task, tasks, rows, seed)

    def gathered(wanted: Recipe) -> RecipeTarget:
        return gather(
            rows, [one for one, task in zip(repeats, tasks, strict=True) if task[0] is wanted], wanted
        )

    target = gathered(recipe)
    if others:
        by_size = {recipe.hidden: target.full} | {other.hidden: gathered(other).full for other in others}
        target = replace(target, sizes=tuple(_size_check(size, by_size[size]) for size in sorted(by_size)))
    if recipe.randomisations:
        tested = randomisation_test(rows, splits[0], recipe, seed, (_FITS, 0), runner)
        target = replace(target, randomisation=tested)
    return target


def _run_task(task: tuple[Recipe, Split, int], rows: Rows, seed: int) -> Repeat:
    recipe, split, number = task
    return run_repeat(rows, split, recipe, generator(seed, _FITS, number))


def _size_check(hidden: int, accuracy: Accuracy) -> SizeCheck:
    return SizeCheck(hidden, accuracy.score, leaders(accuracy.shares.mean(axis=0))[:3])


def _bundles(dataset: Dataset) -> Ints:
    """Rows that must fall on one side of a split: a group, a stretch of time, or else each row alone."""
    if dataset.group_by is not None:
        return pd.factorize(dataset.group_by)[0]
    if dataset.time is not None:
        places = dataset.time.rank(method="min", na_option="bottom").to_numpy() - 1
        return (places * _TIME_BLOCKS // len(places)).astype(int)
    return np.arange(len(dataset.inputs))


def _correlated(inputs: pd.DataFrame, limit: float) -> tuple[tuple[str, str, float], ...]:
    numbers = inputs.select_dtypes("number")
    matrix = numbers.corr(min_periods=3).to_numpy()
    first, second = np.nonzero(np.triu(np.abs(matrix) > limit, 1))
    order = np.argsort(-np.abs(matrix[first, second]), kind="stable")
    names = numbers.columns.tolist()
    pairs = zip(first[order].tolist(), second[order].tolist(), strict=True)
    return tuple((names[one], names[other], float(matrix[one, other])) for one, other in pairs)
