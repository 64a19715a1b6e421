"""The default fit: grow a tanh network in rounds, for as long as the evidence rises."""

from dataclasses import dataclass, replace

import numpy as np

from weighin.arrays import Flags, Ints
from weighin.network.network import Network
from weighin.training.evidence import Trained, starting_decays, train_by_evidence
from weighin.training.layers import Layers
from weighin.training.objective import Batch, Point
from weighin.training.pool import add_units, linear_start

_ROUNDS = 6
_FIRST_STEPS, _ROUND_STEPS = 8, 24
_FIRST_UNITS, _ROUND_UNITS, _MOST_UNITS = 20, 8, 48
_SMOOTH_UNITS, _SMOOTH_STEPS = 12, 60
# A step costs the square of the number of weights.
_MOST_WEIGHTS = 300


@dataclass(frozen=True)
class Style:
    """How freely a network grows.

    A connection from an input in use opens when its squared z-score passes `opening`, and any weight goes
    when its own falls under `closing`. Each round adds `spare` units beyond those that pay at once.
    """

    opening: float
    closing: float
    spare: int


SPARSE = Style(opening=3.0, closing=1.0, spare=0)
DENSE = Style(opening=0.0, closing=0.1, spare=3)


@dataclass(frozen=True, eq=False)
class Fit:
    network: Network
    trained: Trained
    memory: float


def fit_network(batch: Batch, owners: Ints, rng: np.random.Generator, style: Style = SPARSE) -> Fit:
    """Fit standardised columns. `owners` gives each column's input, whose columns share a decay."""
    batch = with_memory(batch)
    layers = add_units(batch, linear_start(batch), rng, min(_most_units(batch), _FIRST_UNITS))
    if not layers.units:
        nothing = Trained(layers, starting_decays(layers), 1.0, -np.inf, settled=True)
        return Fit(layers.network(batch.classes), nothing, batch.memory)
    return _grow(batch, layers, starting_decays(layers), owners, rng, style, _ROUNDS)


def fit_smooth(batch: Batch, rng: np.random.Generator) -> Trained:
    """A fully connected network from small random weights, for a few decorrelated columns.

    Its units stay broad and read every column, which suits a smooth function of mixed columns, such as bands.
    """
    width, outputs = len(batch.columns), len(batch.targets)
    most = (_MOST_WEIGHTS + 16 * outputs) // (width + outputs)
    layers = Layers.random(batch, max(min(max(batch.rows // 25, 3), _SMOOTH_UNITS, most), 1), rng)
    return train_by_evidence(
        batch, layers, starting_decays(layers), np.arange(width - 1), _SMOOTH_STEPS, 0.05
    )


def refit_network(
    batch: Batch, owners: Ints, rng: np.random.Generator, fit: Fit, allowed: Flags, style: Style = SPARSE
) -> Fit:
    """Carry on from `fit` with only the `allowed` columns."""
    layers = fit.trained.layers
    read = np.count_nonzero(layers.first[:, :-1], axis=0) > 0
    if read.any() and not read[~allowed].any():
        return fit
    kept = np.append(allowed, True)
    batch = replace(batch, columns=batch.columns * kept[:, None], memory=fit.memory)
    if not read[allowed].any():
        return fit_network(batch, owners, rng, style)
    return _grow(batch, Layers(layers.first * kept, layers.second), fit.trained.decays, owners, rng, style, 3)


def choose_style(batch: Batch, owners: Ints, fit: Fit) -> Style:
    """Dense if opening every connection of a sparse fit clearly helps, as it does on most plant data."""
    sparse, batch = fit.trained, replace(batch, memory=fit.memory)
    if sparse.layers.units < 8:
        return SPARSE
    layers = _open(batch, sparse, owners, DENSE)
    dense = train_by_evidence(batch, layers, _carried(sparse, layers), owners, _ROUND_STEPS, DENSE.closing)
    return (
        DENSE
        if dense.evidence > sparse.evidence + 20 or dense.precision > 1.15 * sparse.precision
        else SPARSE
    )


def with_memory(batch: Batch) -> Batch:
    """Set how far an error carries over to the next row, from what a linear fit leaves.

    Otherwise any input that drifts would serve the network as a clock, by which to learn the target's drift.
    """
    if batch.places is None or batch.classes:
        return batch
    plain, follows = replace(batch, memory=0.0), np.abs(np.diff(batch.places)) <= 1
    for _ in range(2):
        errors = Point(plain, *linear_start(batch).wired()).errors
        errors -= errors.mean()
        carried = np.vdot(errors[:, 1:] * follows, errors[:, :-1]) / max(follows.mean(), 0.1)
        fresh = 1 - float(np.clip(carried / (np.vdot(errors, errors) + 1e-12), 0, 0.999))
        # In time, long memory is understated: in full, it would mute real inputs that seldom change.
        batch = replace(plain, memory=1 - (fresh if batch.together else max(fresh, min(4 * fresh, 0.2))))
    return batch


def _grow(
    batch: Batch,
    layers: Layers,
    decays: Layers,
    owners: Ints,
    rng: np.random.Generator,
    style: Style,
    rounds: int,
) -> Fit:
    best = train_by_evidence(batch, layers, decays, owners, _FIRST_STEPS, style.closing)
    for turn in range(rounds):
        layers = _open(batch, best, owners, style)
        affordable = _room(batch, layers) // (2 + len(batch.targets))
        if (room := min(_most_units(batch) - layers.units, _ROUND_UNITS, affordable)) > 0:
            layers = add_units(batch, layers, rng, room, style.spare)
        if best.settled and np.array_equal(layers.first, best.layers.first):
            break
        grown = train_by_evidence(batch, layers, _carried(best, layers), owners, _ROUND_STEPS, style.closing)
        gain = grown.evidence - best.evidence
        if gain > 0 or turn == 0:
            best = grown
        if gain < 3 * (1 + batch.rows / 500):
            break
    return Fit(best.layers.network(batch.classes), best, batch.memory)


def _most_units(batch: Batch) -> int:
    return max(2, min(batch.rows // 10, _MOST_UNITS))


def _room(batch: Batch, layers: Layers) -> int:
    """How many more weights the network may have."""
    most = min(_MOST_WEIGHTS + 16 * (len(batch.targets) - 1), max(batch.targets.size, 30))
    return max(0, most - int(np.count_nonzero(layers.first)) - layers.second.size)


def _carried(trained: Trained, layers: Layers) -> Layers:
    """Decays for a grown network: those learnt so far, and starting ones for the new weights."""
    decays, old = starting_decays(layers), trained.decays
    decays.first[: old.units] = np.where(old.first > 0, old.first, decays.first[: old.units])
    decays.second[:, : old.units] = old.second[:, :-1]
    return decays


def _open(batch: Batch, trained: Trained, owners: Ints, style: Style) -> Layers:
    """Open the connections whose gradient stands out from the noise; a new input's must do so by far."""
    layers, columns = trained.layers, batch.columns[:-1]
    point = Point(batch, *layers.wired())
    outgoing = layers.second[:, :-1].T.astype(np.float32)
    gradients = (np.dot(outgoing, batch.whiten(point.errors, transposed=True)) * point.slopes) @ columns.T
    if batch.classes:
        spreads = (outgoing**2) @ point.chances - (outgoing @ point.chances) ** 2
    else:
        spreads = (outgoing**2).sum(axis=1, keepdims=True)
    stiffness = (spreads * point.slopes**2) @ (columns * columns).T
    if batch.memory:
        neighbours = (point.slopes[:, 1:] * point.slopes[:, :-1]) @ (columns[:, 1:] * columns[:, :-1]).T
        stiffness = (1 + batch.memory**2) * stiffness - 2 * batch.memory * spreads * neighbours
    scores = (trained.precision * gradients) ** 2 / (trained.precision * np.abs(stiffness) + 1)
    in_use = np.bincount(owners, layers.first[:, :-1].any(axis=0))[owners] > 0
    scores -= np.where(in_use, style.opening, 2 * np.log(scores.size + 1))
    scores[layers.first[:, :-1] != 0] = -1
    chosen = np.argsort(-scores, axis=None)[: min(_room(batch, layers) * 2 // 3, int((scores > 0).sum()))]
    first = layers.first.copy()
    first[np.unravel_index(chosen, scores.shape)] = 1e-6
    return Layers(first, layers.second)
