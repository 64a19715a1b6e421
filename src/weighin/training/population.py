"""The error of many networks at once, which is nearly all the work of a swarm or a genetic search."""

import math

import numpy as np

from weighin.arrays import Floats
from weighin.kernels.compiler import kernel
from weighin.kernels.elementary import fast_tanh
from weighin.training.objective import Batch, Wiring

# The kernel takes this many rows and columns at a time. Fixed sizes let it be unrolled into vector registers.
_ROWS, _COLUMNS = 128, 8


class PopulationErrors:
    """Called with members x parameters of a dense wiring, gives each member's mean error on `batch`."""

    def __init__(self, batch: Batch, wiring: Wiring) -> None:
        self._batch, self._wiring = batch, wiring
        padded = np.pad(batch.columns, [(0, -len(batch.columns) % _COLUMNS), (0, -batch.rows % _ROWS)])
        self._tiles = _aligned(padded.shape[1] // _ROWS, len(padded), _ROWS)
        self._tiles[:] = padded.reshape(len(padded), -1, _ROWS).swapaxes(0, 1)
        if wiring.activation == "logistic":
            self._tiles *= 0.5
        self._hidden = _aligned(_ROWS)

    def __call__(self, population: Floats) -> Floats:
        batch, wiring, members = self._batch, self._wiring, len(population)
        first = np.zeros((members, wiring.units, self._tiles.shape[1]), np.float32)
        first[..., : len(batch.columns)] = population[:, : wiring.connections].reshape(
            members, wiring.units, -1
        )
        second = population[:, wiring.connections :].astype(np.float32).reshape(members, wiring.outputs, -1)
        outputs = np.empty((members, wiring.outputs, len(self._tiles) * _ROWS), np.float32)
        _output_sums(self._tiles, first, second, wiring.activation == "logistic", self._hidden, outputs)
        outputs = outputs[..., : batch.rows]
        if batch.classes:
            outputs -= outputs.max(axis=1, keepdims=True)
            losses = np.log(np.exp(outputs).sum(axis=1)) - np.einsum("mkr,kr->mr", outputs, batch.targets)
            return np.asarray(losses.mean(axis=1, dtype=float))
        errors = (outputs - batch.targets).reshape(members, -1)
        return np.asarray(np.vecdot(errors, errors) / batch.targets.size, float)


def _aligned(*shape: int) -> Floats:
    """An empty float32 array that begins on a cache line, so that no vector load straddles two."""
    room = np.empty(math.prod(shape) + 16, np.float32)
    skipped: int = -room.ctypes.data % 64 // 4
    return room[skipped : skipped + math.prod(shape)].reshape(shape)


@kernel
def _output_sums(
    tiles: Floats, first: Floats, second: Floats, logistic: bool, hidden: Floats, outputs: Floats
) -> None:
    """Fill `outputs` (members x outputs x rows) from `tiles` (tiles x columns x rows); `hidden` is scratch.

    logistic(z) is (1 + tanh(z / 2)) / 2, and its columns come halved. Unsigned positions spare the check for
    a negative index, which would keep a loop from being vectorised.
    """
    gain = np.float32(0.5 if logistic else 1.0)
    offset = np.float32(1.0) - gain
    members, units, width = first.shape
    for tile in range(len(tiles)):
        cells, top = tiles[tile].reshape(-1), tile * _ROWS
        for member in range(members):
            for output in range(second.shape[1]):
                bias = second[member, output, units]
                for row in range(_ROWS):
                    outputs[member, output, np.uint64(top + row)] = bias
            for unit in range(units):
                for row in range(_ROWS):
                    hidden[row] = 0
                for left in range(0, width, _COLUMNS):
                    for row in range(_ROWS):
                        total = hidden[row]
                        for step in range(_COLUMNS):
                            weight = first[member, unit, np.uint64(left + step)]
                            total += weight * cells[np.uint64((left + step) * _ROWS + row)]
                        hidden[row] = total
                for row in range(_ROWS):
                    hidden[row] = gain * fast_tanh(hidden[row]) + offset
                for output in range(second.shape[1]):
                    weight = second[member, output, unit]
                    for row in range(_ROWS):
                        outputs[member, output, np.uint64(top + row)] += weight * hidden[row]
