"""How a model's predictions on fixed rows change when some inputs are replaced.

Nearly every measure asks this many times. For networks, the rows' hidden values are computed once, all
networks run side by side, and a change revisits only the units that read the changed inputs.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from weighin.arrays import Floats, Ints
from weighin.model.model import Model, Predictor
from weighin.network.activations import activate
from weighin.network.network import Network

# Hidden values held at once, so that they stay in the processor's cache.
TILE = 1 << 17

Precision = type[np.floating[Any]]


def read_inputs(model: Predictor) -> list[int]:
    """The positions of the inputs that can change a prediction."""
    return model.inputs_read if isinstance(model, Model) else list(range(len(model.encoding.inputs)))


class Stack:
    """Networks with the same activations, side by side as one. Values are units x rows."""

    def __init__(self, networks: Sequence[Network], columns: Sequence[int], precision: Precision) -> None:
        first = np.hstack([network.weights[0][list(columns)] for network in networks])
        later = [block_diag(*layer) for layer in zip(*(one.weights[1:] for one in networks), strict=True)]
        biases = zip(*(network.biases for network in networks), strict=True)
        self.weights = [np.ascontiguousarray(layer.T, dtype=precision) for layer in (first, *later)]
        self.biases = [np.concatenate(layer).astype(precision)[:, None] for layer in biases]
        self.activations = networks[0].activations
        self.count = len(networks)

    def finish(self, sums: Floats, layer: int = 0) -> Floats:
        """Networks x rows x outputs, from one layer's sums (units x rows), which are overwritten."""
        for at in range(layer + 1, len(self.weights)):
            sums = self.weights[at] @ activate(self.activations[at - 1], sums)
            sums += self.biases[at]
        return activate(self.activations[-1], sums.reshape(self.count, -1, sums.shape[1]).swapaxes(1, 2))


class _LoadedStack:
    """A stack together with its sums for fixed rows."""

    def __init__(self, stack: Stack, columns: Floats) -> None:
        self._stack = stack
        self._sums = stack.weights[0] @ columns + stack.biases[0]
        self._deep = len(stack.weights) > 1
        if self._deep:
            self._hidden = activate(stack.activations[0], self._sums.copy())
            self._next_sums = stack.weights[1] @ self._hidden + stack.biases[1]

    def outputs(self) -> Floats:
        if self._deep:
            return self._stack.finish(self._next_sums.copy(), 1)
        return self._stack.finish(self._sums.copy())

    def shifted(self, which: Ints, shifts: Floats) -> Floats:
        """Networks x draws x rows x outputs, with `shifts` (which x draws x rows) added to some columns."""
        stack, (_, draws, rows) = self._stack, shifts.shape
        weights = stack.weights[0][:, which]
        units = np.flatnonzero(weights.any(axis=1)) if self._deep else np.arange(len(weights))
        sums = self._sums
        if len(units) < len(weights):
            weights, sums = weights[units], sums[units]
        if self._deep:
            onward, rest = stack.weights[1][:, units], self._without(units)
        outputs = np.empty((stack.count, len(stack.biases[-1]) // stack.count, draws, rows), shifts.dtype)
        for some, part in _tiles(draws, rows, max(len(units), len(stack.biases[-1]))):
            tile: Floats = np.tensordot(weights, shifts[:, some, part], axes=1)
            tile += sums[:, None, part]
            shape = tile.shape[1:]
            if self._deep:
                hidden = activate(stack.activations[0], tile).reshape(len(units), shape[0] * shape[1])
                tile = (onward @ hidden).reshape(len(onward), *shape)
                tile += rest[:, None, part]
            done = stack.finish(tile.reshape(len(tile), -1), int(self._deep))
            outputs[:, :, some, part] = done.swapaxes(1, 2).reshape(stack.count, -1, *shape)
        return outputs.transpose(0, 2, 3, 1)

    def _without(self, units: Ints) -> Floats:
        """The second layer's sums, less what some first-layer units give them."""
        if len(units) == len(self._hidden):
            return np.broadcast_to(self._stack.biases[1], self._next_sums.shape)
        rest: Floats = self._next_sums - self._stack.weights[1][:, units] @ self._hidden[units]
        return rest


def _tiles(draws: int, rows: int, width: int) -> list[tuple[slice, slice]]:
    size = max(TILE // width, 256)
    together = max(size // rows, 1)
    return [
        (slice(draw, draw + together), slice(row, row + size))
        for draw in range(0, draws, together)
        for row in range(0, rows, size)
    ]


class Probe:
    """A model and some rows. `read` lists the inputs that can change a prediction.

    A *member* is one of the model's networks, or the model itself when it has none. With `rough`, networks
    run in float32: enough for a measure whose random draws are far coarser than that.
    """

    def __init__(self, model: Predictor, values: Floats, *, rough: bool = False) -> None:
        self.model, self.values = model, values
        self.inputs = model.encoding.inputs
        self.read = read_inputs(model)
        self._precision: Precision = np.float32 if rough else np.float64
        self._stacks: list[_LoadedStack] = []
        if isinstance(model, Model) and self.read:
            self._load(model)

    def _load(self, model: Model) -> None:
        self._used = model.encoding.columns_of(self.read)
        self._columns = model.encoding.encode(self.values[:, self.read], self.read).T
        columns = self._columns.astype(self._precision)
        for kind in dict.fromkeys(network.activations for network in model.networks):
            alike = [network for network in model.networks if network.activations == kind]
            self._stacks.append(_LoadedStack(Stack(alike, self._used, self._precision), columns))

    @cached_property
    def each(self) -> Floats:
        """Members x rows x outputs: the predictions for the rows as they are."""
        if self._stacks:
            return self._decode([stack.outputs() for stack in self._stacks])
        if not self.read:
            return np.repeat(self.model.predict(self.values[:1])[None], len(self.values), axis=1)
        return self.model.predict(self.values)[None]

    @cached_property
    def predicted(self) -> Floats:
        """Rows x outputs."""
        mean: Floats = self.each.mean(axis=0)
        return mean

    def zeros(self) -> Floats:
        """Inputs x outputs, to be filled for the inputs that are read."""
        return np.zeros((len(self.inputs), len(self.model.target.outputs)))

    def changes_each(self, inputs: Sequence[int], replacements: Floats) -> Floats:
        """Members x draws x rows x outputs: the predictions with `inputs` replaced, less those without.

        `replacements` is draws x rows x those inputs, or draws x 1 x those inputs for the same in every row.
        """
        shape = (len(replacements), len(self.values))
        live = [at for at, position in enumerate(inputs) if position in self.read]
        if not live:
            return np.zeros((len(self.each), *shape, self.each.shape[2]))
        if not self._stacks:
            full = np.broadcast_to(replacements, (*shape, len(inputs)))
            return self.model.predict_changed(self.values, inputs, full)[None] - self.each[:, None]
        positions = [inputs[at] for at in live]
        which = np.searchsorted(self._used, self.model.encoding.columns_of(positions))
        columns = self.model.encoding.encode(replacements[..., live], positions).transpose(2, 0, 1)
        shifts = np.ascontiguousarray(columns - self._columns[which, None], dtype=self._precision)
        return self._decode([stack.shifted(which, shifts) for stack in self._stacks]) - self.each[:, None]

    def changes(self, inputs: Sequence[int], replacements: Floats) -> Floats:
        """Draws x rows x outputs: `changes_each` for the model as a whole."""
        mean: Floats = self.changes_each(inputs, replacements).mean(axis=0)
        return mean

    def moved(self, position: int, cells: Floats) -> Floats:
        """`changes` for one input, whose new `cells` are draws x rows, or draws x 1."""
        return self.changes([position], cells[..., None])

    def _decode(self, outputs: list[Floats]) -> Floats:
        return self.model.target.decode(np.concatenate(outputs, dtype=float))
