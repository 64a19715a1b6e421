"""The held-out test: does an input explain what the other inputs leave unexplained?

Let f be the prediction and g its mean when the input is redrawn. If the input tells nothing beyond the
others, (y - g) and (f - g) are uncorrelated, however poor the model: the projected covariance of Lundborg,
Kim, Shah and Samworth (2024). An error in the redrawing enters only multiplied by another error.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, ndtri

from weighin.arrays import Flags, Floats, Ints
from weighin.inference.covariance import Covariance
from weighin.inference.folds import Folds
from weighin.inference.order import is_sorted
from weighin.model.model import Model, Predictor

# Probabilities are softened by this much before their logarithm is taken.
_SOFTENING = 0.02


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
    """Rows with their `targets` (rows x outputs), and a model that never saw them.

    If it is `crossed`, the model has a network for each fold, which saw the other folds.
    """

    model: Predictor
    folds: Folds
    values: Floats
    targets: Floats
    classes: bool
    crossed: bool

    def take(self, rows: Ints) -> "HeldOut":
        if len(rows) == len(self.values):
            return self
        return replace(
            self, folds=self.folds.take(rows), values=self.values[rows], targets=self.targets[rows]
        )

    @cached_property
    def predicted(self) -> Floats:
        return self._in_turn.predict() if self._in_turn else self.model.predict(self.values)

    @cached_property
    def _in_turn(self) -> "_InTurn | None":
        model = self.model
        return _InTurn(model, self.folds, self.values) if self.crossed and isinstance(model, Model) else None

    @property
    def overlap(self) -> float:
        """Under cross-validation each pair of rows meets twice, which can as much as double a variance.

        That bound is reached only by a network that spends many weights on a useless input, as on a drift.
        """
        return 1.0 if not self.crossed else 1.5 if self.folds.block is None else 2.0

    @property
    def draws(self) -> int:
        return 2 * int(np.clip(4000 // len(self.values), 2, 12))

    def test(
        self, inputs: Sequence[int], replacements: Floats, usable: Flags, news: Floats | None = None
    ) -> Evidence:
        """Test `inputs` on the `usable` rows, given draws x rows x inputs that stand in for them.

        For a single number, `news` (draws x rows) is its value less each draw.
        """
        if self._in_turn:
            changed = self._in_turn.predict_changed(inputs, replacements)
        else:
            changed = self.model.predict_changed(self.values, inputs, replacements)
        change = float(np.sqrt(((changed - self.predicted) ** 2).mean(axis=(0, 1)).sum() / 2))
        # Each factor takes g from its own half of the draws, so that their noise does not correlate.
        halves = changed.reshape(2, -1, *self.targets.shape)
        expected, mask = halves.mean(axis=1), usable[:, None]
        is_key = self.folds.in_order and all(is_sorted(self.values[:, at], False) for at in inputs)
        covariance = Covariance(self.folds, self.targets - self.predicted, trend_counts=is_key)
        if news is not None:
            news = news.reshape(2, -1, len(usable), 1).mean(axis=1) * mask
        if not self.classes:
            p_value = self._p_value(
                covariance, expected, (self.predicted - expected) * mask, news, slice(None)
            )
            return Evidence(p_value, np.empty(0), change)
        logs = (np.log(self.predicted + _SOFTENING) - np.log(halves + _SOFTENING).mean(axis=1)) * mask
        against = np.log(1 + _SOFTENING - self.predicted) - np.log(1 + _SOFTENING - halves).mean(axis=1)
        odds = logs - against * mask
        each = [
            self._p_value(covariance, expected, odds, news, slice(at, at + 1)) for at in range(odds.shape[-1])
        ]
        return Evidence(self._p_value(covariance, expected, logs, news, slice(None)), np.array(each), change)

    def _p_value(
        self, covariance: Covariance, expected: Floats, signals: Floats, news: Floats | None, outputs: slice
    ) -> float:
        """`expected` (g), `signals` (f - g, in logs for classes) and `news` are halves x rows x outputs."""
        expected, signals = expected[..., outputs], signals[..., outputs]
        if np.abs(signals).max() < 1e-7:
            return 1.0
        left, chances = self.targets[:, outputs] - expected, expected.mean(axis=0) if self.classes else None
        p_value = covariance.p_value(left, signals, outputs, chances, self.overlap)
        if news is None or not news.any():
            return p_value
        # The straight part of the signal has no wiggles to overfit, so it shows a weak slope sooner (Shah and
        # Peters 2020). Only its sign, or its pattern over the classes, comes from the data.
        straight = news * (news[::-1] * signals).sum(axis=(0, 1)) / np.sum(news**2)
        if np.abs(straight).max() < 1e-7:
            return p_value
        score = -ndtri(min(covariance.p_value(left, straight, outputs, chances, 1.0), 0.5))
        return min(p_value, 2 * float(chdtrc(max(signals.shape[-1] - 1, 1), score**2)))


@dataclass(frozen=True, eq=False)
class _InTurn:
    """Each row as predicted by the network of its own fold."""

    model: Model
    folds: Folds
    values: Floats

    def predict(self) -> Floats:
        members, predicted = (
            self.model.members(),
            np.empty((len(self.values), len(self.model.target.outputs))),
        )
        for rows in self.folds.held_out():
            predicted[rows] = members[self.folds.fold[rows[0]]].predict(self.values[rows])
        return predicted

    def predict_changed(self, inputs: Sequence[int], replacements: Floats) -> Floats:
        order, edges, columns = self._sorted
        found = self.model.predict_shifted(columns, inputs, replacements.take(order, axis=1), edges)
        changed = np.empty(found.shape[1:])
        changed[:, order] = found[0]
        return changed

    @cached_property
    def _sorted(self) -> tuple[Ints, Ints, Floats]:
        """The rows in the order of their folds, where each fold begins, and the rows' columns."""
        order = np.argsort(self.folds.fold, kind="stable")
        edges = np.searchsorted(self.folds.fold[order], np.arange(len(self.model.networks) + 1))
        return order, edges, self.model.columns_read(self.values[order])
