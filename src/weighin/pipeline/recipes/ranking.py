"""From a measure's values to shares, screening, and how far rankings agree."""

import numpy as np
import pandas as pd

from weighin.arrays import Flags, Floats, Ints
from weighin.measures.table import pool_outputs
from weighin.pipeline.recipes.settings import Recipe


def pooled(measure: str, values: Floats) -> Floats:
    """Repeats x inputs, from repeats x inputs x outputs."""
    return np.array([pool_outputs(measure, one) for one in values])


def shares(scores: Floats) -> Floats:
    """Each input's size in percent of them all, along the last axis. NaN (no such measure) stays NaN."""
    sizes = np.abs(scores)
    total = np.nansum(sizes, axis=-1, keepdims=True)
    percent: Floats = 100 * sizes / np.where(total > 0, total, 1)
    return percent


def leaders(share: Floats) -> Ints:
    """Positions from the largest share to the smallest, with NaN last."""
    return np.argsort(-share, kind="stable")


def screen(share: Floats, direction: Floats | None, recipe: Recipe) -> Flags:
    """Which inputs stay. The leader always does, and so does an input that the measure cannot judge."""
    order, kept = leaders(share), np.ones(len(share), bool)
    if recipe.keep:
        kept[order[recipe.keep :]] = False
    elif recipe.screening == "cumulative":
        kept[order[1:]] = share[order[:-1]].cumsum() < 100 * recipe.cumulative - 1e-9
    elif recipe.screening == "small":
        kept = share >= 100 * recipe.small_share
        if direction is not None:
            kept |= np.abs(direction) >= recipe.small_direction
    kept[order[0]] = True
    return kept | np.isnan(share)


def spearman(first: Floats, second: Floats) -> float:
    """The rank correlation over the inputs that have both scores; NaN if there is no order to compare."""
    ranks = pd.DataFrame({"first": first, "second": second}).dropna().rank()
    return float(ranks["first"].corr(ranks["second"])) if ranks.nunique().min() > 1 else np.nan


def spread(per_repeat: Floats) -> Floats:
    """The standard deviation over repeats (the first axis); NaN for a single repeat."""
    deviations: Floats = per_repeat.std(axis=0, ddof=1) if len(per_repeat) > 1 else per_repeat[0] * np.nan
    return deviations


def wander(share: Floats) -> float:
    """The points out of 100 that move between inputs from one repeat to another, on average."""
    if len(share) < 2:
        return np.nan
    moved = np.nansum(np.abs(share[:, None] - share), axis=-1) / 2
    return float(moved.sum() / (len(share) * (len(share) - 1)))
