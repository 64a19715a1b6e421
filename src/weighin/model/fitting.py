"""Choose the scales of inputs and targets from the data."""

from dataclasses import replace

import numpy as np
import pandas as pd

from weighin.arrays import Floats
from weighin.model.encoding import Encoding, Input
from weighin.model.model import Target
from weighin.model.sampling import even_rows, even_sample
from weighin.model.scale import Scale

# Quantile skewness past which a variable is bent. A log-normal with a log-sd of 0.5 has 0.39.
_SKEWED = 0.35
# A value is extreme when it lies this many 10-90% ranges beyond that range: 6.4 sd for a normal variable.
_FENCE = 2.0
_MOST_ROWS = 50_000
# The correlation past which two inputs are near copies.
NEAR_COPY = 0.95


def fit_encoding(frame: pd.DataFrame) -> Encoding:
    """Standardise numbers, straightening skewed ones and limiting extreme ones; indicate categories."""
    inputs = [_fit_input(str(name), cells) for name, cells in frame.items()]
    # Near copies stay straight: bending each by its own skew would swamp the differences between them.
    for at in _bent_near_copies(Encoding(tuple(inputs)), frame):
        straight = replace(inputs[at].scale, origin=0.0, bend=0.0)
        inputs[at] = replace(
            inputs[at], scale=standardised(straight, frame.iloc[:, at].dropna().to_numpy(float))
        )
    return Encoding(tuple(inputs))


def _bent_near_copies(encoding: Encoding, frame: pd.DataFrame) -> list[int]:
    bent = [at for at, one in enumerate(encoding.inputs) if one.scale.bend]
    if not bent:
        return []
    cells = encoding.values(frame.iloc[even_rows(len(frame), 1000)])
    cells = np.where(np.isnan(cells), [one.fill for one in encoding.inputs], cells)
    cells = np.clip(cells, *np.array([(one.scale.low, one.scale.high) for one in encoding.inputs]).T)
    cells -= cells.mean(axis=0)
    cells /= np.linalg.norm(cells, axis=0) + 1e-300
    return [at for at in bent if np.sum(np.abs(cells[:, at] @ cells) > NEAR_COPY) > 1]


def read_target(cells: pd.Series) -> tuple[Target, Floats]:
    """A plainly standardised target and its observed values (rows x 1), NaN where missing."""
    name = str(cells.name)
    if isinstance(cells.dtype, pd.CategoricalDtype):
        cells = cells.cat.remove_unused_categories()
        codes = cells.cat.codes.to_numpy()
        classes = tuple(cells.cat.categories.tolist())
        return Target((name,), classes=classes), np.where(codes < 0, np.nan, codes)[:, None]
    observed = cells.to_numpy(dtype=float, na_value=np.nan)
    return Target((name,), (standardised(Scale(), observed[~np.isnan(observed)]),)), observed[:, None]


def standardised(scale: Scale, values: Floats) -> Scale:
    """`scale` with the centre and spread that give `values` a mean of 0 and a standard deviation of 1."""
    bent = replace(scale, centre=0.0, spread=1.0).forward(values)
    return replace(scale, centre=float(bent.mean()), spread=float(bent.std()) or 1.0)


def straightened(values: Floats) -> Scale:
    """A scale that makes skewed values roughly symmetric; the identity when they already are.

    The origin is that of the three-parameter log-normal through the median and the outer quantiles.
    Values piled on either end, such as the zeros of an ingredient often left out, are not counted.
    """
    ordered = _ordered(values)
    inner = ordered[(ordered > ordered[0]) & (ordered < ordered[-1])]
    if len(inner) < max(30, len(ordered) // 10):
        return Scale()
    low, middle, high = (_quantile(inner, share) for share in (0.05, 0.5, 0.95))
    near, far = sorted([middle - low, high - middle])
    if near <= 0 or (far - near) / (far + near) < _SKEWED + 1 / np.sqrt(len(inner)):
        return Scale()
    gap = near * near / (far - near)
    return Scale(origin=low - gap if high - middle > middle - low else high + gap, bend=gap)


def fences(values: Floats, scale: Scale) -> tuple[float, float]:
    """The range, in the variable's own units, outside which a value is extreme on `scale`."""
    ordered = _ordered(values)
    ends = np.array([_quantile(ordered, 0.1), _quantile(ordered, 0.9)])
    if ends[0] == ends[1]:
        return -np.inf, np.inf
    low, high = scale.forward(ends)
    limits = scale.inverse(np.array([low - _FENCE * (high - low), high + _FENCE * (high - low)]))
    # On the short side of a bent scale, a small step in plain units is a long one.
    reach = _FENCE * (ends[1] - ends[0])
    return float(min(limits[0], ends[0] - reach)), float(max(limits[1], ends[1] + reach))


def _fit_input(name: str, cells: pd.Series) -> Input:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        shares = cells.value_counts(normalize=True, sort=False)
        shares = shares[shares > 0]
        return Input(name, levels=tuple(map(str, shares.index)), frequencies=tuple(shares.tolist()))
    return fit_number(name, cells.to_numpy(dtype=float, na_value=np.nan))


def fit_number(name: str, values: Floats) -> Input:
    values = values[~np.isnan(values)]
    if not len(values):
        return Input(name)
    scale = straightened(values)
    low, high = fences(values, scale)
    scale = replace(
        scale, low=low if values.min() < low else -np.inf, high=high if values.max() > high else np.inf
    )
    return Input(name, standardised(scale, values), fill=_quantile(_ordered(values), 0.5))


def _ordered(values: Floats) -> Floats:
    return np.sort(even_sample(values, _MOST_ROWS))


def _quantile(ordered: Floats, share: float) -> float:
    return float(ordered[round(share * (len(ordered) - 1))])
