"""Fit, and later refit, the networks of every fold."""

from dataclasses import dataclass

from weighin.arrays import Flags, Floats, Ints
from weighin.inference.folds import Folds
from weighin.network.network import Network
from weighin.tasks import Runner, generator
from weighin.training.auto import DENSE, SPARSE, Fit, Style, choose_style, fit_network, refit_network
from weighin.training.layers import Layers
from weighin.training.objective import Batch, sample_rows

_MOST_ROWS = 30_000
# With fewer rows than this, dense networks differ enough from start to start that a pair is worth averaging.
_PAIRED_ROWS = 3000


@dataclass(frozen=True, eq=False)
class Training:
    """What a fold's task needs: all rows in network units, and each row's fold."""

    columns: Floats
    targets: Floats
    classes: bool
    folds: Folds
    owners: Ints
    seed: int

    def batch(self, fold: int) -> Batch:
        rows, places = self.folds.training(fold), self.folds.places
        rows = rows[sample_rows(len(rows), _MOST_ROWS, generator(self.seed, 6, fold), places is not None)]
        places = None if places is None else places[rows]
        return Batch.of(self.columns[rows], self.targets[rows], self.classes, places)


@dataclass(frozen=True, eq=False)
class FoldFits:
    """For each fold, the fits whose mean is its network."""

    training: Training
    style: Style
    fits: list[list[Fit]]

    @classmethod
    def of(cls, training: Training, runner: Runner) -> "FoldFits":
        """Two folds are tried first, to settle the style of all."""
        folds = range(int(training.folds.fold.max()) + 1)
        trials = runner.map("trial", _try, folds[:2], training, heavy=True)
        if any(style == DENSE for _, style in trials):
            return cls(training, DENSE, runner.map("fit", _fit, folds, training, DENSE, heavy=True))
        others = runner.map("fit", _fit, folds[2:], training, SPARSE, heavy=True)
        return cls(training, SPARSE, [*([fit] for fit, _ in trials), *others])

    def refitted(self, allowed: Flags, runner: Runner) -> "FoldFits":
        """The same folds with only the `allowed` columns."""
        tasks = list(enumerate(self.fits))
        fits = runner.map("refit", _refit, tasks, self.training, self.style, allowed, heavy=True)
        return FoldFits(self.training, self.style, fits)

    def networks(self) -> tuple[Network, ...]:
        means = [Layers.mean([fit.trained.layers for fit in fits]) for fits in self.fits]
        return tuple(layers.network(self.training.classes) for layers in means)


def _try(fold: int, training: Training) -> tuple[Fit, Style]:
    (fit,) = _fit(fold, training, SPARSE)
    return fit, choose_style(training.batch(fold), training.owners, fit)


def _fit(fold: int, training: Training, style: Style) -> list[Fit]:
    batch, rng = training.batch(fold), generator(training.seed, 2, fold)
    members = 2 if style == DENSE and batch.rows < _PAIRED_ROWS else 1
    return [fit_network(batch, training.owners, rng, style) for _ in range(members)]


def _refit(task: tuple[int, list[Fit]], training: Training, style: Style, allowed: Flags) -> list[Fit]:
    fold, fits = task
    batch, rng = training.batch(fold), generator(training.seed, 4, fold)
    return [refit_network(batch, training.owners, rng, fit, allowed, style) for fit in fits]
