"""The error of many networks at once, which is nearly all the work of a swarm or a genetic search."""

import numpy as np

from weighin.arrays import Floats
from weighin.network.kernels import fast_tanh, kernel
from weighin.training.objective import Batch, Wiring

# Hidden sums held at once. Tiles of this size stay in the processor's cache.
_TILE = 1 << 16


def population_errors(batch: Batch, wiring: Wiring, population: Floats) -> Floats:
    """The mean error of each row of `population` (members x parameters), for a dense wiring."""
    members, units = len(population), wiring.units
    first = population[:, : wiring.connections].astype(np.float32).reshape(members * units, -1)
    second = population[:, wiring.connections :].astype(np.float32).reshape(members, -1, units + 1)
    if wiring.activation == "logistic":
        # logistic(z) = (1 + tanh(z / 2)) / 2
        first *= 0.5
        second[..., :-1] *= 0.5
        second[..., -1] += second[..., :-1].sum(axis=-1)
    outputs = np.empty((members, wiring.outputs, batch.rows), np.float32)
    step = max(1, _TILE // (units * batch.rows))
    for at in range(0, members, step):
        sums = first[at * units : (at + step) * units] @ batch.columns
        _output_sums(sums, second[at : at + step], outputs[at : at + step])
    if batch.classes:
        outputs -= outputs.max(axis=1, keepdims=True)
        right = np.einsum("mkr,kr->m", outputs, batch.targets)
        losses: Floats = np.log(np.exp(outputs, out=outputs).sum(axis=1)).sum(axis=1, dtype=float) - right
        return losses / batch.rows
    outputs -= batch.targets
    errors = outputs.reshape(members, -1)
    squares: Floats = np.vecdot(errors, errors).astype(float)
    return squares / batch.targets.size


@kernel
def _output_sums(sums: Floats, weights: Floats, outputs: Floats) -> None:
    """Fill `outputs` (members x outputs x rows) from tanh of `sums` ((members x units) x rows)."""
    members, count, rows = outputs.shape
    units = weights.shape[2] - 1
    for member in range(members):
        for output in range(count):
            total, bias = outputs[member, output], weights[member, output, units]
            for row in range(rows):
                total[row] = bias
        for unit in range(units):
            values = sums[member * units + unit]
            for row in range(rows):
                values[row] = fast_tanh(values[row])
            for output in range(count):
                total, weight = outputs[member, output], weights[member, output, unit]
                for row in range(rows):
                    total[row] += weight * values[row]
