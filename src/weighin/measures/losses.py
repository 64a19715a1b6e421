"""Measures that spoil one input and watch the mean squared error rise.

`truth` is rows x outputs in the target's units, with NaN where it is unknown. For classes it is each
class's indicator, so the error is that class's part of the Brier score.
"""

from collections.abc import Callable

import numpy as np

from weighin.arrays import Floats
from weighin.errors import InputError
from weighin.measures.probe import Probe
from weighin.measures.rows import commonest, known
from weighin.model.encoding import Input
from weighin.tasks import generator

_NOISE_WIDTHS = np.array([0.1, 0.2, 0.3, 0.4, 0.5])

Spoil = Callable[[Input, Floats, np.random.Generator], Floats]
"""From an input and its cells to draws x rows of new cells."""


def permutation(probe: Probe, truth: Floats, seed: int, repeats: int = 5) -> Floats:
    """The rise when an input is shuffled among the rows (Breiman 2001).

    Each shuffle alone is uniformly random, but together they hand every row values from evenly spaced
    quantiles, which makes their mean far steadier than that of independent shuffles.
    """
    rows = len(truth)
    ranks = (generator(seed).permutation(rows) + np.arange(repeats)[:, None] * rows // repeats) % rows
    return _rise(probe, truth, seed, lambda one, cells, _: np.sort(cells)[ranks])


def mean_substitution(probe: Probe, truth: Floats, seed: int) -> Floats:
    """The rise when an input is fixed at its mean, or commonest level (Gevrey, Dimopoulos and Lek 2003)."""

    def usual(one: Input, cells: Floats, _: np.random.Generator) -> Floats:
        return np.full((1, 1), commonest(one, cells) if one.levels else known(one, cells).mean())

    return _rise(probe, truth, seed, usual)


def noise(probe: Probe, truth: Floats, seed: int, repeats: int = 4) -> Floats:
    """The rise in percent under uniform noise of 10% to 50% of an input's range (Scardi and Harding 1999).

    A category is redrawn in that share of the rows.
    """
    widths = np.repeat(_NOISE_WIDTHS, repeats)[:, None]

    def blurred(one: Input, cells: Floats, rng: np.random.Generator) -> Floats:
        draws = rng.uniform(-1, 1, (len(widths), len(cells)))
        if one.levels:
            return np.where(np.abs(draws) < widths, rng.choice(cells, draws.shape), cells)
        moved: Floats = cells + draws * widths * np.ptp(known(one, cells))
        return moved

    error = np.nanmean((probe.predicted - truth) ** 2, axis=0)
    if probe.read and not error.all():
        raise InputError("noise is a percentage of the model's error, and on these rows it has none.")
    percent: Floats = 100 * _rise(probe, truth, seed, blurred) / np.where(error == 0, 1, error)
    return percent


def _rise(probe: Probe, truth: Floats, seed: int, spoil: Spoil) -> Floats:
    present = ~np.isnan(truth)
    weights = present / np.maximum(present.sum(axis=0), 1)
    errors = np.where(present, probe.predicted - truth, 0)
    scores = probe.zeros()
    for position in probe.read:
        cells = spoil(probe.inputs[position], probe.values[:, position], generator(seed, position))
        changes = probe.moved(position, cells)
        scores[position] = np.einsum("drk,rk->k", changes * (changes + 2 * errors), weights) / len(changes)
    return scores
