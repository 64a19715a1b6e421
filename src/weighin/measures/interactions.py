"""How far the effect of one input depends on another."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from weighin.arrays import Flags, Floats
from weighin.errors import InputError
from weighin.measures.probe import TILE, Probe, read_inputs
from weighin.measures.rows import known
from weighin.measures.slopes import curvatures
from weighin.model.encoding import Input
from weighin.model.model import Model, Predictor
from weighin.model.sampling import even_sample
from weighin.tasks import generator

_ROWS = 400
_SURFACE_ROWS = 32
_SURFACE_POINTS = 16


@dataclass(frozen=True, eq=False)
class Surface:
    """`mean` is first x second x outputs: the partial dependence on two inputs.

    A category's grid holds its levels' positions. `seen` is first x second, and true where a row of the data
    is near; elsewhere the surface is the model's guess.
    """

    first: Floats
    second: Floats
    mean: Floats
    seen: Flags


def interactions(model: Predictor, values: Floats, *, most: int = 16, seed: int = 0) -> Floats:
    """Inputs x inputs x outputs: the typical size of what two inputs do only together, in the target's units.

    It is half the root mean square of f(a, b) - f(a', b) - f(a, b') + f(a', b'), with a' and b' redrawn from
    other rows: the root of the pair's superset importance (Liu and Owen 2006). For y = c a b it is
    |c| sd(a) sd(b). No pair can exceed either input's own effect, so only the `most` strongest inputs are
    paired, and the other pairs are left at 0.
    """
    rows = even_sample(values, _ROWS)
    # A small table is passed over several times, with new draws each time.
    probe = Probe(model, np.tile(rows, (_ROWS // len(rows), 1)))
    redrawn = {at: generator(seed, at).permutation(probe.values[:, at]) for at in probe.read}
    alone = {at: probe.moved(at, cells[None])[0] for at, cells in redrawn.items()}
    sizes = probe.zeros()
    for at, changes in alone.items():
        sizes[at] = (changes**2).mean(axis=0)
    shares = (sizes / np.maximum(sizes.sum(axis=0), 1e-300)).max(axis=1)
    strongest = sorted(probe.read, key=lambda at: -shares[at])[:most]
    strengths = np.zeros((len(sizes), *sizes.shape))
    rounding = 1e-12 * np.abs(probe.predicted).max(axis=0)
    for first, second in combinations(strongest, 2):
        both = probe.changes([first, second], np.column_stack([redrawn[first], redrawn[second]])[None])[0]
        strength = np.sqrt(((both - alone[first] - alone[second]) ** 2).mean(axis=0)) / 2
        strengths[first, second] = strengths[second, first] = np.where(strength > rounding, strength, 0)
    return strengths


def pad2(model: Predictor, values: Floats) -> Floats:
    """Inputs x inputs x outputs: the sum over rows of the squared mixed second derivative, on scaled inputs.

    This is PaD2 (Gevrey, Dimopoulos and Lek 2006). It is NaN for a pair with a category, and blind to the
    corners of a ReLU network.
    """
    if not isinstance(model, Model):
        raise InputError("pad2 needs a network's weights, and this model only predicts.")
    sums = np.zeros((values.shape[1], values.shape[1], len(model.target.outputs)))
    if read := read_inputs(model):
        small = model.narrowed(read)
        owners = small.encoding.owners
        step = max(4 * TILE // (len(owners) ** 2 * sums.shape[2]), 16)
        parts = (curvatures(small, values[at : at + step, read]) for at in range(0, len(values), step))
        squares = np.asarray(sum(np.einsum("rabk,rabk->abk", part, part) for part in parts))
        firsts = np.searchsorted(owners, np.arange(len(read)))
        sums[np.ix_(read, read)] = squares[np.ix_(firsts, firsts)]
    categories = [at for at, one in enumerate(model.encoding.inputs) if one.levels]
    sums[categories] = sums[:, categories] = np.nan
    sums[np.diag_indices(len(sums))] = 0
    return sums


def surface(model: Predictor, values: Floats, first: int, second: int) -> Surface:
    """The mean prediction over a grid of two inputs."""
    probe = Probe(model, even_sample(values, _SURFACE_ROWS))
    grids = [_even_grid(probe.inputs[at], values[:, at]) for at in (first, second)]
    points = np.stack(np.meshgrid(*grids, indexing="ij"), axis=-1)
    changes = probe.changes([first, second], points.reshape(-1, 1, 2)).mean(axis=1)
    mean = (probe.predicted.mean(axis=0) + changes).reshape(*points.shape[:2], -1)
    near = [
        _near(probe.inputs[at], values[:, at], grid) for at, grid in zip((first, second), grids, strict=True)
    ]
    return Surface(grids[0], grids[1], mean, near[0] @ near[1].T > 0)


def _even_grid(one: Input, cells: Floats) -> Floats:
    present = known(one, cells)
    distinct = np.unique(present)
    if one.levels or len(distinct) <= _SURFACE_POINTS:
        return distinct
    low, high = np.quantile(present, [0.01, 0.99])
    if low == high:
        low, high = distinct[0], distinct[-1]
    return np.linspace(float(low), float(high), _SURFACE_POINTS)


def _near(one: Input, cells: Floats, grid: Floats) -> Floats:
    """Points x rows: 1 where the row is at that level, or within a tenth of the grid's span."""
    reach = 0 if one.levels else np.ptp(grid) / 10
    return (np.abs(cells - grid[:, None]) <= reach).astype(float)
