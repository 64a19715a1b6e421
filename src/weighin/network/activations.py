"""Activation functions, in float64."""

import numpy as np

from weighin.arrays import Floats

ACTIVATIONS = ("tanh", "logistic", "relu", "linear", "softmax")


def activate(name: str, sums: Floats) -> Floats:
    """Apply an activation in place. Units are on the last axis."""
    if name == "tanh":
        np.tanh(sums, out=sums)
    elif name == "logistic":
        # Through tanh, which is vectorised and cannot overflow.
        sums *= 0.5
        np.tanh(sums, out=sums)
        sums *= 0.5
        sums += 0.5
    elif name == "relu":
        sums.clip(0, np.inf, out=sums)
    elif name == "softmax":
        sums -= sums.max(axis=-1, keepdims=True)
        np.exp(sums, out=sums)
        sums /= sums.sum(axis=-1, keepdims=True)
    return sums
