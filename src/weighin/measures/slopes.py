"""Measures from the prediction's derivatives at each row."""

from collections.abc import Iterator

import numpy as np

from weighin.arrays import Floats
from weighin.measures.perturbation import level_spread
from weighin.measures.probe import Probe
from weighin.measures.rows import spread
from weighin.model.encoding import Input
from weighin.model.model import Model, Target
from weighin.model.scale import Scale
from weighin.network.derivatives import hessian, jacobian

# A model with no weights is differenced over this many standard deviations either way. A much smaller step
# would fall between the splits of a tree.
_STEP = 0.05


def slopes(probe: Probe, *, scaled: bool = False) -> Floats:
    """Rows x `probe.read` x outputs: the target's units per unit of the input, and NaN for a missing cell.

    With `scaled`, per unit of the scaled input that the network sees. A category has no slope; in its place
    stands the spread of the row's prediction over the levels, which compares with a slope per standard
    deviation.
    """
    model, values = probe.model, probe.values
    found = np.zeros((len(probe.read), len(values), len(model.target.outputs)))
    if isinstance(model, Model) and probe.read:
        exact = _column_slopes(model.narrowed(probe.read), values[:, probe.read])
    for at, position in enumerate(probe.read):
        one, cells = probe.inputs[position], values[:, position]
        if one.levels:
            found[at] = level_spread(probe, position)
        elif isinstance(model, Model):
            found[at] = exact[at] * (_within(one, cells) * (1 if scaled else _gain(one, cells)))[:, None]
        else:
            found[at] = _differenced(probe, position) / (_gain(one, cells)[:, None] if scaled else 1)
        found[at, np.isnan(cells)] = np.nan
    return found.swapaxes(0, 1)


def pad(probe: Probe) -> Floats:
    """The sum of squared derivatives over the rows (Dimopoulos, Bourret and Lek 1995), on scaled inputs."""
    return _placed(probe, len(probe.values) * _mean(slopes(probe, scaled=True) ** 2))


def ruck(probe: Probe, points: int = 0) -> Floats:
    """The sum of absolute derivatives over the rows (Ruck, Rogers and Kabrisky 1990), on scaled inputs.

    With `points`, the long form: each input also takes that many evenly spaced values across its range.
    """
    if not points:
        return _placed(probe, len(probe.values) * _mean(np.abs(slopes(probe, scaled=True))))
    scores = probe.zeros()
    for position in probe.read:
        for values in _swept(probe, position, points):
            scores[position] += ruck(Probe(probe.model, values))[position]
    return scores


def gradient_mean(probe: Probe) -> Floats:
    return _placed(probe, _mean(slopes(probe)))


def gradient_sd(probe: Probe) -> Floats:
    found = slopes(probe)
    return _placed(probe, np.sqrt(_mean((found - _mean(found)) ** 2, lost=1)))


def gradient_rms(probe: Probe) -> Floats:
    return _placed(probe, np.sqrt(_mean(slopes(probe) ** 2)))


def curvatures(model: Model, values: Floats) -> Floats:
    """Rows x columns x columns x outputs: second derivatives, in the target's units, on the scaled inputs."""
    columns = model.encoding.encode(values)
    total = np.zeros((len(columns), columns.shape[1], columns.shape[1], len(model.target.outputs)))
    for network in model.networks:
        first, second = _decode_slopes(model.target, network.predict(columns))
        total += hessian(network, columns) * first[:, None, None]
        if second.any():
            gradients = jacobian(network, columns)
            total += gradients[:, :, None] * gradients[:, None] * second[:, None, None]
    return total / len(model.networks)


def _column_slopes(model: Model, values: Floats) -> Floats:
    """Inputs x rows x outputs: the slope along each input's first column."""
    columns = model.encoding.encode(values)
    total = np.zeros((*columns.shape, len(model.target.outputs)))
    for network in model.networks:
        gradients = jacobian(network, columns)
        total += gradients * _decode_slopes(model.target, network.predict(columns))[0][:, None]
    firsts = np.searchsorted(model.encoding.owners, np.arange(values.shape[1]))
    return total.swapaxes(0, 1)[firsts] / len(model.networks)


def _decode_slopes(target: Target, outputs: Floats) -> tuple[Floats, Floats]:
    """The first and second derivatives of `target.decode`, each rows x outputs."""
    first, second = np.ones_like(outputs), np.zeros_like(outputs)
    for at, scale in enumerate(target.scales):
        first[:, at], second[:, at] = _inverse_slopes(scale, outputs[:, at])
    return first, second


def _inverse_slopes(scale: Scale, scaled: Floats) -> tuple[Floats, Floats]:
    decoded = scale.inverse(scaled)
    free = (scale.low < decoded) & (decoded < scale.high)
    if not scale.bend:
        return free * scale.spread, np.zeros_like(scaled)
    offset = decoded - scale.origin
    return free * scale.spread * np.hypot(offset, scale.lift * scale.bend), free * scale.spread**2 * offset


def _within(one: Input, cells: Floats) -> Floats:
    return ((one.scale.low <= cells) & (cells <= one.scale.high)).astype(float)


def _gain(one: Input, cells: Floats) -> Floats:
    """Scaled units per unit of the input."""
    scale = one.scale
    stretch = np.hypot(cells - scale.origin, scale.bend) if scale.bend else np.ones_like(cells)
    gain: Floats = 1 / (scale.spread * stretch)
    return gain


def _differenced(probe: Probe, position: int) -> Floats:
    cells = probe.values[:, position]
    step = _STEP * (spread(probe.inputs[position], cells) or 1.0)
    up, down = probe.moved(position, np.stack([cells + step, cells - step]))
    slope: Floats = (up - down) / (2 * step)
    return slope


def _swept(probe: Probe, position: int, points: int) -> Iterator[Floats]:
    cells = probe.values[:, position]
    for value in np.linspace(np.nanmin(cells), np.nanmax(cells), points):
        values = probe.values.copy()
        if not probe.inputs[position].levels:
            values[:, position] = value
        yield values


def _mean(numbers: Floats, lost: int = 0) -> Floats:
    """Over the rows that are not missing, less `lost` degrees of freedom."""
    mean: Floats = np.nansum(numbers, axis=0) / np.maximum((~np.isnan(numbers)).sum(axis=0) - lost, 1)
    return mean


def _placed(probe: Probe, scores: Floats) -> Floats:
    placed = probe.zeros()
    placed[probe.read] = scores
    return placed
