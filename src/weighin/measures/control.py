"""Tighten or relax: what holding an input steady would gain, and how far it may move.

Both take one input, or the members of a group, which then move together as they do in the data.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from weighin.arrays import Floats
from weighin.errors import InputError
from weighin.measures.probe import Probe
from weighin.measures.rows import commonest, known, spread
from weighin.model.model import Predictor
from weighin.model.sampling import even_sample

COVERAGE = 0.95
"""The share of rows whose prediction must stay within the tolerance."""

_ROWS = 100
_GROUP_SETTINGS = 400
_SEARCH_POINTS = (48, 8, 8)


@dataclass(frozen=True)
class Steady:
    """The target's standard deviation `before` and `after` the inputs are held at `setting`.

    The shares are negative when the inputs had been offsetting others, so that holding them adds spread.
    """

    setting: tuple[float, ...]
    before: float
    after: float

    @property
    def share(self) -> float:
        """The share of the standard deviation that goes."""
        return 1 - self.after / self.before if self.before else 0.0

    @property
    def variance_share(self) -> float:
        """The share of the variance that goes."""
        return 1 - (1 - self.share) ** 2


@dataclass(frozen=True)
class Leeway:
    """One input may move from `low` to `high` around `setting`; a category, among `levels`.

    `low_is_edge` and `high_is_edge` say that the data ended there before the tolerance was used up.
    A category's `setting` is its level's position, its `low` and `high` are NaN, and both flags say whether
    every level is allowed.
    """

    setting: float
    low: float
    high: float
    low_is_edge: bool
    high_is_edge: bool
    levels: tuple[str, ...] = ()


def held_steady(
    model: Predictor, values: Floats, inputs: Sequence[int], *, output: int = 0, unexplained: float = 0.0
) -> Steady:
    """Hold some inputs at their usual setting while the others vary as they did.

    `unexplained` is the variance of the model's held-out errors. No control of these inputs removes it, so
    it counts in the spread both before and after.
    """
    probe, setting = Probe(model, values), usual_setting(model, values, inputs)
    before = probe.predicted[:, output]
    after = before + probe.changes(inputs, setting[None, None])[0, :, output]
    spreads = [float(np.sqrt(np.var(predicted) + unexplained)) for predicted in (before, after)]
    return Steady(tuple(setting.tolist()), *spreads)


def tolerance_range(
    model: Predictor, values: Floats, inputs: Sequence[int], tolerance: float, *, output: int = 0
) -> tuple[Leeway, ...]:
    """How far each of `inputs` may move from its usual setting, within the data.

    Throughout the range, the prediction stays within `tolerance` of the one at the usual setting for 95% of
    the rows. Rows are judged one by one, because an effect whose sign depends on another input would vanish
    in their mean.
    """
    if not 0 < tolerance < np.inf:
        raise InputError(f"The tolerance must be a positive number in the target's units, not {tolerance}.")
    setting = usual_setting(model, values, inputs)
    rows = even_sample(values, _ROWS).copy()
    rows[:, inputs] = setting
    probe = Probe(model, rows)

    def excess(settings: Floats) -> Floats:
        sizes = np.abs(probe.changes(inputs, settings.reshape(len(settings), 1, -1))[..., output])
        return np.asarray(np.quantile(sizes, COVERAGE, axis=1) - tolerance)

    one = model.encoding.inputs[inputs[0]]
    present = known(one, values[:, inputs[0]])
    if len(inputs) > 1:
        allowed = _nearest_allowed(excess, model, values, inputs, setting)
    elif one.levels:
        levels = np.unique(present)
        allowed = levels[excess(levels) <= 0, None]
    else:
        allowed = np.array([[_reach(excess, setting[0], edge)] for edge in (present.min(), present.max())])
    return tuple(
        _leeway(model, values, position, setting[at], np.append(allowed[:, at], setting[at]))
        for at, position in enumerate(inputs)
    )


def usual_setting(model: Predictor, values: Floats, inputs: Sequence[int]) -> Floats:
    """An input's median or commonest level. For a group, the real row nearest to those."""
    columns = [(model.encoding.inputs[position], values[:, position]) for position in inputs]
    centre = np.array(
        [commonest(one, cells) if one.levels else np.median(known(one, cells)) for one, cells in columns]
    )
    settings = _real_settings(model, values, inputs)
    if len(inputs) == 1 or not len(settings):
        return centre
    nearest: Floats = settings[_distances(model, values, inputs, settings, centre).argmin()]
    return nearest


def _real_settings(model: Predictor, values: Floats, inputs: Sequence[int]) -> Floats:
    scales = [model.encoding.inputs[position].scale for position in inputs]
    settings = np.clip(values[:, inputs], [one.low for one in scales], [one.high for one in scales])
    complete: Floats = settings[~np.isnan(settings).any(axis=1)]
    return complete


def _distances(
    model: Predictor, values: Floats, inputs: Sequence[int], settings: Floats, centre: Floats
) -> Floats:
    """The largest gap over the inputs, in standard deviations; another level counts as one."""
    gaps = np.abs(settings - centre)
    for at, position in enumerate(inputs):
        one = model.encoding.inputs[position]
        gaps[:, at] = gaps[:, at] > 0 if one.levels else gaps[:, at] / (spread(one, values[:, position]) or 1)
    largest: Floats = gaps.max(axis=1)
    return largest


def _nearest_allowed(
    excess: Callable[[Floats], Floats],
    model: Predictor,
    values: Floats,
    inputs: Sequence[int],
    setting: Floats,
) -> Floats:
    """A group's real settings that are nearer to the usual one than any that breaks the tolerance."""
    settings = np.unique(_real_settings(model, values, inputs), axis=0)
    if not len(settings):
        return settings
    extremes = settings[np.concatenate([settings.argmin(axis=0), settings.argmax(axis=0)])]
    settings = np.concatenate([even_sample(settings, _GROUP_SETTINGS), extremes])
    distances = _distances(model, values, inputs, settings, setting)
    allowed: Floats = settings[distances < distances[excess(settings) > 0].min(initial=np.inf)]
    return allowed


def _reach(excess: Callable[[Floats], Floats], start: float, end: float) -> float:
    """Where the tolerance is first used up on the way from `start` to `end`; or `end`."""
    for points in _SEARCH_POINTS:
        steps = np.linspace(start, end, points + 1)
        over = excess(steps)
        if not (over > 0).any():
            return end
        first = max(int((over > 0).argmax()), 1)
        start, end = float(steps[first - 1]), float(steps[first])
    return float(np.interp(0, over[first - 1 : first + 1], [start, end]))


def _leeway(model: Predictor, values: Floats, position: int, setting: float, allowed: Floats) -> Leeway:
    one = model.encoding.inputs[position]
    present = known(one, values[:, position])
    if one.levels:
        levels = tuple(one.levels[int(level)] for level in np.unique(allowed))
        every = len(levels) == len(np.unique(present))
        return Leeway(float(setting), np.nan, np.nan, every, every, levels)
    low, high = float(allowed.min()), float(allowed.max())
    return Leeway(float(setting), low, high, bool(low <= present.min()), bool(high >= present.max()))
