"""Whether a signal and a residual rise together by more than chance, when rows may depend on each other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import solve_toeplitz
from scipy.special import ndtr, stdtr

from weighin.arrays import Floats, Ints
from weighin.inference.folds import Folds

# A residual counts for at most this many robust standard deviations.
_MOST_PULL = 2.5
_MOST_LAGS = 10
_TREND_DEGREE = 4


@dataclass(frozen=True, eq=False)
class Covariance:
    """`errors` (rows x outputs) are those of the full model, and set the noise.

    `trend_counts` is for an input that the table is sorted by: the trend is then that input itself.
    """

    folds: Folds
    errors: Floats
    trend_counts: bool = False

    def p_value(
        self, left: Floats, signals: Floats, outputs: slice, chances: Floats | None, overlap: float
    ) -> float:
        """The one-sided p-value of the sum of `left` x `signals`, both halves x rows x outputs.

        `chances` are the classes' probabilities if the signal is useless. Rows in time order are looked at in
        two ways that each remove a drift, since two drifts agree by chance alone.
        """
        views = [self._whiten, self._centre_blocks] if self.folds.in_order else [np.asarray]
        p_values = []
        for view in views:
            residuals, errors, seen = view(left), view(self.errors[:, outputs]), view(signals)
            if chances is not None:
                signal = seen.mean(axis=0)
                spread = np.sum(chances * signal**2) - np.sum((chances * signal).sum(axis=1) ** 2)
                spread *= np.sum(errors**2) / (np.sum(self.errors[:, outputs] ** 2) + 1e-300)
                p_values.append(self._tail(residuals, errors, seen, overlap, spread))
                continue
            # Limiting the residuals' pull keeps power under heavy tails. Without it a few rows can carry the
            # test, as they must for rare upsets, and the square root makes up for its rougher tail.
            sizes = np.abs(residuals[0, :, 0])
            limit = _MOST_PULL * np.partition(sizes, len(sizes) * 4 // 5)[len(sizes) * 4 // 5] / 1.28 + 1e-12
            limited = self._tail(residuals.clip(-limit, limit), errors.clip(-limit, limit), seen, overlap)
            p_values.append(min(limited, self._tail(residuals, errors, seen, overlap) ** 0.5))
        return min(1.0, len(views) * min(p_values))

    def _tail(
        self,
        residuals: Floats,
        errors: Floats,
        signals: Floats,
        overlap: float,
        modelled: float | None = None,
    ) -> float:
        """Student's tail, on the largest of the variances by model, by row and by stretch of rows."""
        signal = (signals[0] + signals[1]) / 2
        if modelled is None:
            modelled = float(np.vdot(errors, errors) * np.vdot(signal, signal)) / len(errors)
        products = np.einsum("hro,hro->r", residuals, signals[::-1]) / 2
        terms = np.einsum("ro,ro->r", errors, signal)
        variance, total = max(modelled, terms @ terms), products.sum()
        if self.folds.block is None:
            return float(stdtr(len(terms) - 1, -total / np.sqrt(overlap * variance + 1e-300)))
        sums = np.bincount(self._stretches, terms)
        # Satterthwaite: a variance that rests on a few stretches is itself uncertain.
        freedom = min(int(np.count_nonzero(sums)), 3 * (sums @ sums) ** 2 / (np.sum(sums**4) + 1e-300)) - 1
        p_value = stdtr(max(freedom, 1), -total / np.sqrt(overlap * max(variance, sums @ sums) + 1e-300))
        # A few lucky jumps leave small errors, and so a small variance. Modest evidence must therefore also
        # be spread over the stretches; overwhelming evidence keeps half of its strength regardless.
        spread = ndtr(-total / (np.linalg.norm(np.bincount(self._stretches, products)) + 1e-300))
        return float(max(p_value, min(2 * spread, np.sqrt(p_value) / 2)))

    @cached_property
    def _stretches(self) -> Ints:
        """Rows whose terms may be correlated. With the drift taken out, that is less than a whole block."""
        if not self.folds.in_order:
            return np.asarray(self.folds.block)
        rows = len(self.errors)
        return np.arange(rows) * max(self.folds.blocks, int(1.5 * np.sqrt(rows))) // rows

    def _centre_blocks(self, series: Floats) -> Floats:
        """Take out each block's mean, and with it every drift slower than a block."""
        starts = np.flatnonzero(np.diff(np.asarray(self.folds.block), prepend=-1))
        sizes = np.diff(starts, append=len(self.errors))
        return series - np.repeat(np.add.reduceat(series, starts, axis=-2) / sizes[:, None], sizes, axis=-2)

    @cached_property
    def _memory(self) -> Floats:
        """The autoregression of the errors on earlier rows."""
        errors, rows = self.errors - self.errors.mean(axis=0), len(self.errors)
        lags = int(np.clip(rows // 40, 1, _MOST_LAGS))
        covariances = np.array([np.vdot(errors[lag:], errors[: rows - lag]) for lag in range(lags + 1)])
        covariances[0] = 1.001 * covariances[0] + 1e-12
        return np.asarray(solve_toeplitz(covariances[:-1], covariances[1:]))

    @cached_property
    def _trends(self) -> Floats:
        """An orthonormal basis (rows x terms) of the slowest changes, as they look after whitening."""
        trends = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(self.errors)), _TREND_DEGREE)
        return np.asarray(np.linalg.qr(self._fresh(trends))[0])

    def _fresh(self, series: Floats) -> Floats:
        """Take out what earlier rows foretell (Cochrane and Orcutt 1949)."""
        fresh = series.copy()
        for lag, weight in enumerate(self._memory, 1):
            fresh[..., lag:, :] -= weight * series[..., :-lag, :]
        fresh[..., :1, :] = 0
        return fresh

    def _whiten(self, series: Floats) -> Floats:
        """The fresh part, less any trend: two trends agree so well that they leave no error to warn of it."""
        fresh = self._fresh(series)
        return fresh if self.trend_counts else fresh - self._trends @ (self._trends.T @ fresh)
