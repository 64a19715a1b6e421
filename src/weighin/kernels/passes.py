"""The forward and backward passes of a network with one hidden layer.

The first layer is a list of connections sorted by unit: unit `u` owns `starts[u]:starts[u + 1]`, and
connection `c` reads the column `sources[c]`. A bias is a connection to a column of ones. The output weights
follow the connections in `weights`, and their biases read the last line of `hidden`, which is ones too.
A unit is `gain * tanh(gain * sum) + 1 - gain`, which is the logistic function for a gain of a half.
"""

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.kernels.compiler import kernel, part
from weighin.kernels.series import activate
from weighin.kernels.vectors import add_scaled, dot, fill


@kernel
def evaluate(
    columns: Floats,
    targets: Floats,
    starts: Ints,
    sources: Ints,
    weights: Floats,
    gain: float,
    hidden: Floats,
    errors: Floats,
) -> float:
    """Fill in the `hidden` values and the output sums less the `targets`. Gives half their summed squares."""
    lines, loss = len(starts), 0.0
    for unit in range(lines - 1):
        values = hidden[unit]
        fill(values, 0.0)
        for connection in range(starts[unit], starts[unit + 1]):
            add_scaled(values, weights[connection], columns[sources[connection]])
        activate(values, gain)
    fill(hidden[-1], 1.0)
    for output in range(len(errors)):
        error = errors[output]
        fill(error, 0.0)
        for unit in range(lines):
            add_scaled(error, weights[starts[-1] + output * lines + unit], hidden[unit])
        add_scaled(error, -1.0, targets[output])
        loss += dot(error, error) / 2
    return loss


@kernel
def differentiate(
    columns: Floats,
    starts: Ints,
    sources: Ints,
    weights: Floats,
    gain: float,
    hidden: Floats,
    errors: Floats,
    picked: Ints,
    directions: Floats,
    scratch: Floats,
    gradient: Floats,
    jacobian: Floats,
) -> None:
    """Fill in the derivatives by each weight of `errors . output sums` and of `directions . output sums`.

    The first is summed over all rows. The second is kept for each of the `picked` rows (weights x picked).
    `scratch` has two lines, long enough for either.
    """
    lines, values = len(starts), scratch[0]
    for unit in range(lines):
        whole = hidden[unit]
        for term in range(len(picked)):
            values[term] = whole[picked[term]]
        for output in range(len(errors)):
            at = starts[-1] + output * lines + unit
            gradient[at], line, direction = dot(errors[output], whole), jacobian[at], directions[output]
            for term in range(len(line)):
                line[term] = values[term] * direction[term]
        if unit == lines - 1:
            break
        outgoing, pull = starts[-1] + unit, scratch[1][: len(whole)]
        _pull_back(errors, weights, outgoing, lines, whole, gain, pull)
        for connection in range(starts[unit], starts[unit + 1]):
            gradient[connection] = dot(pull, columns[sources[connection]])
        pull = scratch[1][: len(picked)]
        _pull_back(directions, weights, outgoing, lines, values, gain, pull)
        for connection in range(starts[unit], starts[unit + 1]):
            line, column = jacobian[connection], columns[sources[connection]]
            for term in range(len(line)):
                line[term] = pull[term] * column[picked[term]]


@part
def _pull_back(
    directions: Floats, weights: Floats, first: int, stride: int, values: Floats, gain: float, pull: Floats
) -> None:
    """Fill `pull` with the derivative of `directions . output sums` by the sum that a unit receives."""
    fill(pull, 0.0)
    for output in range(len(directions)):
        add_scaled(pull, weights[first + output * stride], directions[output])
    steepest, offset = np.float32(gain * gain), np.float32(1 - gain)
    for row in range(len(pull)):
        centred = values[row] - offset
        pull[row] *= steepest - centred * centred
