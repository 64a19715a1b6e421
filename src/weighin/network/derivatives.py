"""Exact first and second derivatives of a network's outputs with respect to its input columns."""

import numpy as np

from weighin.arrays import Floats
from weighin.network.activations import activate
from weighin.network.network import Network


def jacobian(network: Network, columns: Floats) -> Floats:
    """Rows x columns x outputs, for `columns` of rows x columns."""
    values = _layer_values(network, columns)
    pull = _output_jacobian(network.activations[-1], values[-1])
    for layer in range(len(values) - 1, 0, -1):
        pull = _product(pull, network.weights[layer].T)
        pull *= _slope(network.activations[layer - 1], values[layer - 1])[:, None]
    return _product(pull, network.weights[0].T).transpose(0, 2, 1)


def hessian(network: Network, columns: Floats) -> Floats:
    """Rows x columns x columns x outputs. A ReLU unit adds no curvature of its own.

    Each unit adds its own curvature, times the output's pull on it, times the outer product of the
    gradient of its sum.
    """
    values = _layer_values(network, columns)
    gradients = _sum_gradients(network, values)
    (rows, outputs), width = values[-1].shape, network.sizes[0]
    total = np.zeros((rows, outputs, width, width))
    pull: Floats = np.broadcast_to(np.eye(outputs), (rows, outputs, outputs))
    for layer in reversed(range(len(values))):
        name = network.activations[layer]
        if name == "softmax":
            total += _softmax_curvature(values[layer], gradients[layer])
            pull = _output_jacobian(name, values[layer])
        else:
            if name in ("tanh", "logistic"):
                total += _outer_sum(pull * _curvature(name, values[layer])[:, None], gradients[layer])
            pull = pull * _slope(name, values[layer])[:, None]
        if layer:
            pull = _product(pull, network.weights[layer].T)
    return total.transpose(0, 2, 3, 1)


def _layer_values(network: Network, columns: Floats) -> list[Floats]:
    values = [columns]
    for weights, biases, name in zip(network.weights, network.biases, network.activations, strict=True):
        values.append(activate(name, values[-1] @ weights + biases))
    return values[1:]


def _sum_gradients(network: Network, values: list[Floats]) -> list[Floats]:
    """For each layer, the gradient of its sums: rows x columns x units, or columns x units for the first."""
    gradients = [network.weights[0]]
    for name, before, weights in zip(network.activations, values, network.weights[1:], strict=False):
        gradients.append(_product(gradients[-1] * _slope(name, before)[:, None], weights))
    return gradients


def _product(stack: Floats, matrix: Floats) -> Floats:
    """`stack @ matrix` as one matrix product, and not as one for each row."""
    rows, depth, inner = stack.shape
    return (stack.reshape(rows * depth, inner) @ matrix).reshape(rows, depth, matrix.shape[1])


def _outer_sum(factors: Floats, gradients: Floats) -> Floats:
    """The sum over units of `factors` (rows x outputs x units) times each gradient's outer product."""
    if gradients.ndim == 2:
        width, units = gradients.shape
        pairs = (gradients[:, None] * gradients).reshape(width * width, units)
        return _product(factors, pairs.T).reshape(*factors.shape[:2], width, width)
    return (factors[:, :, None] * gradients[:, None]) @ gradients[:, None].swapaxes(2, 3)


def _softmax_curvature(chances: Floats, gradients: Floats) -> Floats:
    centred = (gradients - gradients @ chances[:, :, None]).swapaxes(1, 2)
    weighted = chances[:, :, None, None] * centred[..., None] * centred[:, :, None]
    curvature: Floats = weighted - chances[:, :, None, None] * weighted.sum(axis=1, keepdims=True)
    return curvature


def _output_jacobian(name: str, outputs: Floats) -> Floats:
    """Rows x outputs x output sums."""
    identity = np.eye(outputs.shape[1])
    if name == "softmax":
        return outputs[:, :, None] * (identity - outputs[:, None])
    return identity * _slope(name, outputs)[:, None]


def _slope(name: str, values: Floats) -> Floats:
    """An activation's first derivative, from its own values."""
    if name == "tanh":
        return 1 - values * values
    if name == "logistic":
        return values * (1 - values)
    return (values > 0).astype(float) if name == "relu" else np.ones_like(values)


def _curvature(name: str, values: Floats) -> Floats:
    return _slope(name, values) * (-2 * values if name == "tanh" else 1 - 2 * values)
