"""Make a numeric target fit for least squares: straighten its skew, and find its gross errors."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from weighin.arrays import Flags, Floats, Ints
from weighin.inference.folds import shuffled_folds
from weighin.model.fitting import fences, standardised, straightened
from weighin.model.scale import Scale
from weighin.network.network import Network
from weighin.training.auto import fit_network
from weighin.training.objective import Batch

_PILOT_ROWS = 3000
# The gain in log-likelihood for each row that justifies leaving the user's own scale.
_WORTH_BENDING = 0.1


def clean_target(
    columns: Floats, observed: Floats, owners: Ints, rng: np.random.Generator
) -> tuple[Scale, Flags]:
    """The scale on which to fit a target, standardised without its gross errors, and the rows of those."""
    scale = choose_scale(columns, observed, owners, rng)
    gross = gross_errors(columns, observed, scale, owners, rng)
    return standardised(scale, observed[~gross]), gross


def choose_scale(columns: Floats, observed: Floats, owners: Ints, rng: np.random.Generator) -> Scale:
    """A bent scale if the target is skewed and a trial fit is clearly more likely on it; else a plain one."""
    bent = straightened(observed)
    piled = max(np.mean(observed == observed.min()), np.mean(observed == observed.max())) > 0.1
    if not bent.bend or piled:
        return Scale()
    low, high = fences(observed, bent)
    rows = np.flatnonzero((observed >= low) & (observed <= high))
    rows = rows[:: 1 + len(rows) // _PILOT_ROWS]
    evidences = []
    for scale in (standardised(Scale(), observed[rows]), standardised(bent, observed[rows])):
        batch = Batch.of(columns[rows], scale.forward(observed[rows])[:, None])
        stretch = np.hypot(observed[rows] - scale.origin, scale.bend) if scale.bend else np.ones(len(rows))
        evidence = max(fit_network(batch, owners, rng).trained.evidence, -len(rows) / 2)
        evidences.append(evidence - np.log(scale.spread * stretch).sum())
    return bent if evidences[1] - evidences[0] > _WORTH_BENDING * len(rows) else Scale()


def gross_errors(
    columns: Floats, observed: Floats, scale: Scale, owners: Ints, rng: np.random.Generator
) -> Flags:
    """Rows whose target is extreme and not foreseen by networks that never saw them.

    An extreme value stays if the ordinary rows lead up to it, or if it is one of several upsets that the
    inputs tell apart from the ordinary rows.
    """
    low, high = fences(observed, scale)
    gross = (observed < low) | (observed > high)
    if not gross.any():
        return gross
    scaled = standardised(scale, observed[~gross]).forward(observed)
    expected = _trial(columns, scaled, np.flatnonzero(~gross), owners, rng).predict(columns[gross])[:, 0]
    gross[gross] = expected * scaled[gross] < 0.4 * scaled[gross] ** 2
    for side in (observed < low, observed > high):
        if (gross & side).any() and side.sum() >= 3:
            gross &= ~_foreseen(columns, side, owners, rng)
    return gross


def _trial(columns: Floats, wanted: Floats, rows: Ints, owners: Ints, rng: np.random.Generator) -> Network:
    rows = rows[:: 1 + len(rows) // (5 * _PILOT_ROWS)]
    return fit_network(Batch.of(columns[rows], wanted[rows, None]), owners, rng).network


def _foreseen(columns: Floats, upsets: Flags, owners: Ints, rng: np.random.Generator) -> Flags:
    """The upsets among the likeliest quarter of rows, provided that upsets rank higher than chance allows."""
    wanted, ranks = (upsets - upsets.mean()) / upsets.std(), np.empty(len(upsets))
    for held in shuffled_folds(len(upsets), 4, rng, upsets.astype(float)).held_out():
        network = _trial(columns, wanted, np.delete(np.arange(len(upsets)), held), owners, rng)
        chances = network.predict(columns[held])[:, 0]
        ranks[held] = 1 - np.searchsorted(np.sort(chances), chances) / len(held)
    # Fisher's combination of the ranks, which are uniform for mere typing errors.
    surprising = chdtrc(2 * upsets.sum(), -2 * np.log(ranks[upsets]).sum()) < 0.003
    return np.asarray(upsets & (ranks <= 0.25) & surprising)


def for_predicting(scale: Scale, observed: Floats, predicted: Floats) -> Scale:
    """Finish a bent scale from held-out network outputs, so that the way back is unbiased and bounded."""
    if not scale.bend:
        return scale
    errors = (scale.forward(observed) - predicted) * scale.spread
    errors = np.clip(errors, *np.quantile(errors, [0.005, 0.995]))
    side = np.sign(np.median(observed) - scale.origin)
    margin = np.ptp(observed) / 2
    lift = float(np.mean(np.exp(side * errors)))
    return replace(scale, lift=lift, low=float(observed.min() - margin), high=float(observed.max() + margin))
