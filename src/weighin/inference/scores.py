"""How well predictions match what was observed."""

import numpy as np

from weighin.arrays import Floats
from weighin.model.model import Target


def score(target: Target, observed: Floats, predicted: Floats) -> float:
    """Accuracy for classes; otherwise R², as a mean over the outputs. `predicted` is rows x outputs."""
    observed = observed.reshape(len(observed), -1)
    if target.classes:
        return float(np.mean(predicted.argmax(axis=1) == observed[:, 0]))
    errors = ((observed - predicted) ** 2).mean(axis=0)
    return float(np.mean(1 - errors / np.maximum(observed.var(axis=0), np.finfo(float).tiny ** 0.5)))


def baseline(target: Target, observed: Floats) -> float:
    """The score of always guessing the mean, or the commonest class."""
    return float(target.encode(observed).mean(axis=0).max()) if target.classes else 0.0


def beats_guessing(targets: Floats, predicted: Floats, classes: bool) -> bool:
    """Whether predictions have a lower squared error or log-loss than a constant. Both are rows x outputs."""
    constant = targets.mean(axis=0)
    if classes:
        return bool((targets * np.log((predicted + 1e-3) / (constant + 1e-3))).sum() > 0)
    return bool(((targets - predicted) ** 2).sum() < ((targets - constant) ** 2).sum())
