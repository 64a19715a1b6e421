"""Model one input from the others, by a plane or, where that is clearly better, a network."""

from dataclasses import dataclass, replace

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.network.network import Network
from weighin.training.auto import fit_network, with_memory
from weighin.training.objective import Batch
from weighin.training.pool import linear_start

# A network is used when it leaves less than this share of a plane's error.
_WORTH_CURVING = 0.9


@dataclass(frozen=True, eq=False)
class Dependence:
    """One input as predicted from others.

    `fitted` is rows x 1 in network units or, for a category, rows x levels in probability. `unexplained` is
    the share of variance left, and `unexplained_linearly` what a plane through the same `parents` leaves.
    `parents` are inputs, strongest first, and `main` those with at least a quarter of the strongest's pull.
    In time order, what is left may have a `drift`, shaped like `fitted`. A drifting input that moves in steps
    has a `reach` instead: its stand-ins come from within that many rows.
    """

    fitted: Floats
    unexplained: float = 1.0
    unexplained_linearly: float = 1.0
    parents: tuple[int, ...] = ()
    main: tuple[int, ...] = ()
    drift: Floats | None = None
    reach: int = 0

    @property
    def informative(self) -> bool:
        """Whether a stand-in is anything but the value of a random row."""
        return bool(self.parents) or self.drift is not None or self.reach > 0

    @property
    def expected(self) -> Floats:
        return self.fitted if self.drift is None else self.fitted + self.drift


def fit_dependence(
    batch: Batch, columns: Floats, owners: Ints, rng: np.random.Generator, quick: bool
) -> Dependence:
    """Learn from `batch` and predict for `columns` (rows x columns). `quick` looks only for a plane."""
    if quick and not batch.classes:
        batch = with_memory(batch)
        network = linear_start(batch).network(False)
    else:
        fit = fit_network(batch, owners, rng)
        batch, network = replace(batch, memory=fit.memory), fit.network
    read = np.flatnonzero(network.weights[0].any(axis=1))
    if not len(read):
        return Dependence(network.predict(columns))
    slopes = _plane(batch, read)
    linear, curved = _plane_error(batch, read, slopes), _network_error(batch, network)
    if not batch.classes and batch.places is not None and curved < _WORTH_CURVING * linear:
        curved = max(curved, linear * _held_out_ratio(batch, read, owners, rng))
    if batch.classes or curved < _WORTH_CURVING * linear:
        fitted, pulls = network.predict(columns), _pulls(network, batch)[read]
    else:
        fitted, curved, pulls = columns[:, read] @ slopes[:-1] + slopes[-1], linear, slopes[:-1, 0] ** 2
    strengths = np.sqrt(np.bincount(owners[read], pulls * (batch.columns[read].var(axis=1) + 1e-12)))
    parents = np.argsort(-strengths)[: np.count_nonzero(strengths)].tolist()
    main = [parent for parent in parents if strengths[parent] > strengths.max() / 4]
    return Dependence(fitted, curved, linear, tuple(parents), tuple(main))


def _plane(batch: Batch, read: Ints) -> Floats:
    """Least-squares slopes on the columns `read`, then the intercept."""
    design = batch.whiten(batch.columns[[*read, -1]]).astype(float)
    return np.asarray(np.linalg.lstsq(design @ design.T, design @ batch.whiten(batch.targets).T)[0])


def _plane_error(batch: Batch, read: Ints, slopes: Floats) -> float:
    return _unexplained(batch, slopes.T @ batch.columns[[*read, -1]])


def _network_error(batch: Batch, network: Network) -> float:
    return _unexplained(batch, network.predict(batch.columns[:-1].T).T)


def _unexplained(batch: Batch, fitted: Floats) -> float:
    """The share of the targets' variance that is left; for rows in time order, of their fresh variation."""
    left, whole = batch.targets - fitted, batch.targets - batch.targets.mean(axis=1, keepdims=True)
    return float(np.sum(batch.whiten(left) ** 2) / (np.sum(batch.whiten(whole) ** 2) + 1e-30))


def _held_out_ratio(batch: Batch, read: Ints, owners: Ints, rng: np.random.Generator) -> float:
    """A network's error over a plane's, on stretches of rows that neither saw.

    Only rows in order need asking: near-repeats among neighbours let a network learn them by heart.
    """
    held = np.arange(batch.rows) * 9 // batch.rows % 3 == 1
    seen, unseen = batch.take(np.flatnonzero(~held)), batch.take(np.flatnonzero(held))
    curved = _network_error(unseen, fit_network(seen, owners, rng).network)
    return curved / (_plane_error(unseen, read, _plane(seen, read)) + 1e-30)


def _pulls(network: Network, batch: Batch) -> Floats:
    """For each column, the mean squared slope of the network's output sums."""
    columns = batch.columns[:-1, :: 1 + batch.rows // 300].T
    slopes = 1 - np.tanh(network.first_sums(columns)) ** 2
    first, second = network.weights
    squares = ((first @ ((slopes.T @ slopes) * (second @ second.T))) * first).sum(axis=1) / len(columns)
    return np.asarray(np.abs(squares))
