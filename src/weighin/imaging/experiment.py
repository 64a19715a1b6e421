"""The published band experiment: a recipe on the bands of highest variance, with few training pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from weighin.arrays import Flags, Floats, Ints
from weighin.imaging.pixels import Pixels
from weighin.imaging.scene import Scene
from weighin.inference.folds import Folds
from weighin.pipeline.recipes import Recipe
from weighin.pipeline.recipes.findings import Variant
from weighin.pipeline.recipes.fitting import Rows
from weighin.pipeline.recipes.repeat import Repeat, run_repeat
from weighin.pipeline.recipes.splits import Split, random_split
from weighin.tasks import Runner, generator

CANDIDATES, PIXELS_OF_A_CLASS, KEEP = 10, 500, 5


@dataclass(frozen=True, eq=False)
class Tally:
    """One kind of network's confusion matrices (actual x predicted), summed over the repeats.

    `whole` counts every labelled pixel, training pixels too. `shares` is repeats x bands, in percent.
    """

    variant: Variant
    held_out: Ints
    whole: Ints
    shares: Floats


@dataclass(frozen=True, eq=False)
class Experiment:
    """`bands` are positions in the scene, and `kept` (repeats x bands) is each repeat's screening of them."""

    recipe: Recipe
    bands: tuple[int, ...]
    kept: Flags
    tallies: tuple[Tally, ...]


def run_experiment(
    scene: Scene, pixels: Pixels, folds: Folds, recipe: Recipe, seed: int, runner: Runner
) -> Experiment:
    """Each repeat holds out another fold of blocks, and draws its training pixels from the rest."""
    widest = np.sort(np.argsort(-_variances(scene, pixels.bands), kind="stable")[:CANDIDATES])
    bands = tuple(pixels.bands[at] for at in widest)
    frame = pd.DataFrame(pixels.values[:, widest], columns=[scene.about.names[band] for band in bands])
    rows = Rows.of(frame, pd.Series(pd.Categorical(pixels.observed), name="class"), recipe)
    repeats = runner.map(f"{recipe.name} networks", _repeat, range(recipe.repeats), rows, folds, recipe, seed)
    tallies = tuple(_tally(variant, repeats, rows) for variant in repeats[0].variants)
    return Experiment(recipe, bands, np.array([one.kept for one in repeats]), tallies)


def draw_split(
    observed: Ints, folds: Folds, number: int, validation: float, rng: np.random.Generator
) -> Split:
    held_out = folds.held_out()
    test = held_out[number % len(held_out)]
    others = np.setdiff1d(np.arange(len(observed)), test)
    each = (rng.permutation(others[observed[others] == label]) for label in np.unique(observed))
    seen = np.concatenate([mine[:PIXELS_OF_A_CLASS] for mine in each])
    inner = random_split(seen, observed[seen], 0, validation, rng)
    return Split(seen[inner.training], seen[inner.validation], test)


def _repeat(number: int, rows: Rows, folds: Folds, recipe: Recipe, seed: int) -> Repeat:
    rng = generator(seed, 211, number)
    split = draw_split(rows.observed[:, 0].astype(int), folds, number, recipe.validation, rng)
    return run_repeat(rows, split, recipe, rng)


def _tally(variant: Variant, repeats: Sequence[Repeat], rows: Rows) -> Tally:
    count = len(rows.target.classes)
    actual, (held_out, whole) = rows.observed[:, 0].astype(int), np.zeros((2, count, count), int)
    for one in repeats:
        predicted = one.variants[variant].model.predict(rows.values).argmax(axis=1)
        np.add.at(whole, (actual, predicted), 1)
        np.add.at(held_out, (actual[one.split.test], predicted[one.split.test]), 1)
    return Tally(variant, held_out, whole, np.vstack([one.variants[variant].shares for one in repeats]))


def _variances(scene: Scene, bands: Sequence[int]) -> Floats:
    """Over the whole scene, as published. No label plays a part."""
    counts, sums, squares = np.zeros((3, len(bands)))
    for _, tile in scene.tiles(bands):
        counts += (~np.isnan(tile)).sum(axis=0)
        sums += np.nansum(tile, axis=0)
        squares += np.nansum(tile * tile, axis=0)
    return np.asarray(squares / counts - (sums / counts) ** 2)
