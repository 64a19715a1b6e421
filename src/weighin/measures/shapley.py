"""Shapley values (Štrumbelj and Kononenko 2014; Lundberg and Lee 2017).

An input that is left out of a coalition takes its value from a background row, and the values are averaged
over the background. A row's values add up to its prediction less the background's mean prediction.
"""

from collections.abc import Callable
from functools import partial
from math import comb

import numpy as np

from weighin.arrays import Flags, Floats
from weighin.errors import InputError
from weighin.measures.probe import TILE, Precision, Stack, read_inputs
from weighin.model.model import Model, Predictor
from weighin.model.sampling import even_sample
from weighin.tasks import generator

BACKGROUND_ROWS = 100
_MEASURED_ROWS = 200
_MOST_EXACT_INPUTS = 16
# Every coalition is tried when that takes no more predictions than this.
_EXACT_PREDICTIONS = 3_000_000

Blend = Callable[[int, Flags], Floats]
"""Predictions (coalitions x rows x outputs) for one background row and coalitions x inputs."""


def shapley_values(
    model: Predictor,
    values: Floats,
    background: Floats | None = None,
    *,
    exact: bool | None = None,
    orders: int = 1,
    seed: int = 0,
) -> Floats:
    """Rows x inputs x outputs, in the target's units. The background is 100 of the rows unless given.

    Left to itself it is exact where that is quick. Otherwise each background row gets `orders` random orders
    of the inputs of its own, each walked forwards and backwards: that is exact for effects of single inputs
    and of pairs, and a hundred background rows try a hundred orders for the cost of one.
    """
    background = even_sample(values, BACKGROUND_ROWS) if background is None else background
    members: list[Predictor] = [*model.members()] if isinstance(model, Model) else [model]
    total = np.zeros((len(values), len(model.encoding.inputs), len(model.target.outputs)))
    for at, member in enumerate(members):
        if not (read := read_inputs(member)):
            continue
        predictions = 2 ** len(read) * len(values) * len(background) * len(members)
        every = len(read) <= 3 or predictions <= _EXACT_PREDICTIONS if exact is None else exact
        if isinstance(member, Model):
            blend = _network_blend(member.narrowed(read), values[:, read], background[:, read], every)
        else:
            blend = partial(_plain_blend, member, values, background)
        if every:
            found = _exact(blend, len(read), len(background))
        else:
            found = _sampled(blend, len(read), len(background), orders, generator(seed, at))
        total[:, read] += found.swapaxes(0, 1)
    return total / len(members)


def mean_absolute_shapley(model: Predictor, values: Floats, seed: int) -> Floats:
    """Inputs x outputs, over at most 200 of the rows."""
    rows, background = even_sample(values, _MEASURED_ROWS), even_sample(values, BACKGROUND_ROWS)
    mean: Floats = np.abs(shapley_values(model, rows, background, seed=seed)).mean(axis=0)
    return mean


def _exact(blend: Blend, inputs: int, backgrounds: int) -> Floats:
    if inputs > _MOST_EXACT_INPUTS:
        raise InputError(f"Exact Shapley values take at most {_MOST_EXACT_INPUTS} inputs, not {inputs}.")
    coalitions = (np.arange(2**inputs)[:, None] >> np.arange(inputs) & 1).astype(bool)
    worth = sum(blend(row, coalitions) for row in range(backgrounds))
    by_others = np.array([1 / (inputs * comb(inputs - 1, others)) for others in range(inputs)])
    others = coalitions.sum(axis=1, keepdims=True) - coalitions
    factors = np.where(coalitions, 1, -1) * by_others[others]
    return np.tensordot(factors.T, worth, axes=1) / backgrounds


def _sampled(blend: Blend, inputs: int, backgrounds: int, orders: int, rng: np.random.Generator) -> Floats:
    def walk(row: int) -> Floats:
        places = rng.permutation(inputs)
        joined = places < np.arange(inputs)[:, None]
        # From nobody to everybody, and on round to nobody as the inputs leave in the order that they came.
        worth = blend(row, np.concatenate([joined, ~joined]))
        steps = np.roll(worth, -1, axis=0) - worth
        gains: Floats = (steps[:inputs] - steps[inputs:])[places]
        return gains

    total = sum(walk(row) for row in range(backgrounds) for _ in range(orders))
    return np.asarray(total / (2 * backgrounds * orders))


def _plain_blend(model: Predictor, values: Floats, background: Floats, row: int, coalitions: Flags) -> Floats:
    step = max(16 * TILE // values.size, 1)
    parts = []
    for start in range(0, len(coalitions), step):
        blended = np.where(coalitions[start : start + step, None], values, background[row])
        predicted = model.predict(blended.reshape(-1, values.shape[1]))
        parts.append(predicted.reshape(len(blended), len(values), -1))
    return np.concatenate(parts)


def _network_blend(model: Model, values: Floats, background: Floats, exact: bool) -> Blend:
    """Blends rows by masking the first layer's weights, so that no blended row is ever built."""
    precision: Precision = np.float64 if exact else np.float32
    owners = model.encoding.owners
    stack = Stack(model.networks, range(len(owners)), precision)
    columns, others = model.encoding.encode(values), model.encoding.encode(background)
    weights, units = stack.weights[0], len(stack.weights[0])
    step = max(TILE // (units * len(values)), 1)

    def blend(row: int, coalitions: Flags) -> Floats:
        gaps = np.vstack([(columns - others[row]).T, np.ones(len(columns))]).astype(precision)
        start_sums = weights @ others[row] + stack.biases[0][:, 0]
        with_bias = np.column_stack([weights, start_sums]).astype(precision)
        masks = np.column_stack([coalitions[:, owners], np.ones(len(coalitions))]).astype(precision)
        parts = []
        for start in range(0, len(masks), step):
            masked = (with_bias[:, None] * masks[start : start + step]).reshape(-1, len(gaps))
            parts.append(stack.finish((masked @ gaps).reshape(units, -1))[0])
        outputs = np.concatenate(parts, dtype=float).reshape(len(coalitions), len(values), -1)
        return model.target.decode(outputs)

    return blend
