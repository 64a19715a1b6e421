"""The held-out test: does an input explain what the other inputs leave unexplained?

Let f be the prediction and g its mean when the input is redrawn. If the input tells nothing beyond the others,
(y - g) and (f - g) are uncorrelated, however poor the model: the projected covariance of Lundborg, Kim, Shah
and Samworth (2024). An error in the redrawing enters only multiplied by another error.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import solve_toeplitz
from scipy.special import stdtr

from weighin.arrays import Flags, Floats, Ints
from weighin.inference.folds import Folds
from weighin.model.model import Predictor

# Probabilities are softened by this much before their logarithm is taken.
_SOFTENING = 0.02
# Residuals count for at most this many robust standard deviations.
_MOST_PULL = 2.5


@dataclass(frozen=True, eq=False)
class Evidence:
    """A p-value overall and for each class, and the size of the change in the predictions."""

    p_value: float
    class_p_values: Floats
    change: float

    @classmethod
    def none(cls, classes: int) -> "Evidence":
        return cls(1.0, np.ones(classes), 0.0)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Rows with their `targets` (rows x outputs), and for each fold a model that never saw its rows.

    `overlap` multiplies variances. It is 2 under cross-validation, where each pair of rows meets twice: once
    with the first in training and the second held out, and once the other way round.
    """

    models: tuple[Predictor, ...]
    folds: Folds
    values: Floats
    targets: Floats
    classes: bool
    overlap: float

    def take(self, rows: Ints) -> "HeldOut":
        if len(rows) == len(self.values):
            return self
        return replace(
            self, folds=self.folds.take(rows), values=self.values[rows], targets=self.targets[rows]
        )

    @cached_property
    def _parts(self) -> list[tuple[Predictor, Ints, Floats]]:
        return [
            (self.models[self.folds.fold[rows[0]]], rows, self.values[rows]) for rows in self.folds.held_out()
        ]

    @cached_property
    def predicted(self) -> Floats:
        predicted = np.empty(self.targets.shape)
        for model, rows, values in self._parts:
            predicted[rows] = model.predict(values)
        return predicted

    @property
    def draws(self) -> int:
        return 2 * int(np.clip(4000 // len(self.values), 2, 12))

    def test(self, inputs: Sequence[int], replacements: Floats, usable: Flags) -> Evidence:
        """Test `inputs` on the `usable` rows, given draws x rows x inputs that stand in for them."""
        changed = np.empty((len(replacements), *self.targets.shape))
        for model, rows, values in self._parts:
            changed[:, rows] = model.predict_changed(values, inputs, replacements[:, rows])
        # Each factor takes g from its own half of the draws, so that their noise does not correlate.
        halves = changed.reshape(2, -1, *self.targets.shape)
        expected = halves.mean(axis=1)
        change = float(np.sqrt(((changed - self.predicted) ** 2).mean(axis=(0, 1)).sum() / 2))
        if not self.classes:
            p_value = self._p_value(expected, self.predicted - expected, usable, slice(None))
            return Evidence(p_value, np.empty(0), change)
        logs, logs_changed = np.log(self.predicted + _SOFTENING), np.log(halves + _SOFTENING).mean(axis=1)
        p_value = self._p_value(expected, logs - logs_changed, usable, slice(None))
        odds = logs - np.log(1 + _SOFTENING - self.predicted)
        odds = odds - logs_changed + np.log(1 + _SOFTENING - halves).mean(axis=1)
        each = [self._p_value(expected, odds, usable, slice(at, at + 1)) for at in range(odds.shape[-1])]
        return Evidence(p_value, np.array(each), change)

    def _p_value(self, expected: Floats, signals: Floats, usable: Flags, outputs: slice) -> float:
        """`expected` (g) and `signals` (f - g) are halves x rows x outputs."""
        expected, signals = expected[..., outputs], signals[..., outputs] * usable[:, None]
        if np.abs(signals).max() < 1e-7:
            return 1.0
        targets = self.targets[:, outputs]
        left, errors = targets - expected, targets - self.predicted[:, outputs]
        views = [self._whiten, self._centre_blocks] if self.folds.in_order else [np.asarray]
        p_values = []
        for view in views:
            parts = view(left), view(errors), view(signals)
            if self.classes:
                chances, signal = expected.mean(axis=0), parts[2].mean(axis=0)
                spread = np.sum(chances * signal**2) - np.sum((chances * signal).sum(axis=1) ** 2)
                p_values.append(
                    self._tail(*parts, spread * np.sum(parts[1] ** 2) / (np.sum(errors**2) + 1e-300))
                )
                continue
            # Limiting the residuals' pull keeps power under heavy tails. Without it a few rows can carry the
            # test, as they must for rare upsets, and the square root makes up for its rougher tail.
            limit = _MOST_PULL * np.quantile(np.abs(parts[0]), 0.8) / 1.28 + 1e-12
            limited = parts[0].clip(-limit, limit), parts[1].clip(-limit, limit), parts[2]
            p_values.append(min(np.sqrt(self._tail(*parts)), self._tail(*limited)))
        return min(1.0, len(views) * min(p_values))

    def _tail(self, left: Floats, errors: Floats, signals: Floats, modelled: float | None = None) -> float:
        """The one-sided p-value, on the largest of the variances by model, by row and by block."""
        signal = signals.mean(axis=0)
        if modelled is None:
            modelled = float(np.mean(errors**2) * np.sum(signal**2))
        total = (left * signals[::-1]).sum() / 2
        terms = (errors * signal).sum(axis=1)
        variance, freedom = max(modelled, terms @ terms), len(terms) - 1
        if self.folds.block is not None:
            sums = np.bincount(self._stretches, terms)
            variance, freedom = max(variance, sums @ sums), max(np.count_nonzero(sums) - 1, 1)
        return float(stdtr(freedom, -total / np.sqrt(self.overlap * variance + 1e-300)))

    @cached_property
    def _stretches(self) -> Ints:
        """Rows whose terms may be correlated. With the drift taken out, that is no longer a whole block."""
        if not self.folds.in_order:
            return np.asarray(self.folds.block)
        rows = len(self.values)
        return np.arange(rows) * max(self.folds.blocks, int(1.5 * np.sqrt(rows))) // rows

    def _centre_blocks(self, series: Floats) -> Floats:
        """Take out each block's mean, and with it every drift slower than a block."""
        _, starts, sizes = np.unique(np.asarray(self.folds.block), return_index=True, return_counts=True)
        return series - np.repeat(np.add.reduceat(series, starts, axis=-2) / sizes[:, None], sizes, axis=-2)

    @cached_property
    def _memory(self) -> Floats:
        """The autoregression of the errors on earlier rows."""
        errors = self.targets - self.predicted
        errors -= errors.mean(axis=0)
        lags = int(np.clip(len(errors) // 40, 1, 10))
        covariances = np.array(
            [np.vdot(errors[lag:], errors[: len(errors) - lag]) for lag in range(lags + 1)]
        )
        covariances[0] = 1.001 * covariances[0] + 1e-12
        return np.asarray(solve_toeplitz(covariances[:-1], covariances[1:]))

    def _whiten(self, series: Floats) -> Floats:
        """Take out what earlier rows foretell (Cochrane and Orcutt 1949): two drifts agree by chance alone."""
        fresh = series.copy()
        for lag, weight in enumerate(self._memory, 1):
            fresh[..., lag:, :] -= weight * series[..., :-lag, :]
        fresh[..., :1, :] = 0
        return fresh
