"""A feed-forward network of dense layers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from weighin.arrays import Floats
from weighin.errors import InputError
from weighin.network.activations import ACTIVATIONS, activate


@dataclass(frozen=True, eq=False, init=False)
class Network:
    """Each layer computes `activation(values @ weights[layer] + biases[layer])`.

    `weights[layer]` is inputs x units. An activation is "tanh", "logistic", "relu", "linear" or, in the
    last layer only, "softmax". The arrays are copied and made read-only.
    """

    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]
    activations: tuple[str, ...]

    def __init__(
        self, weights: Sequence[ArrayLike], biases: Sequence[ArrayLike], activations: Sequence[str]
    ) -> None:
        object.__setattr__(self, "weights", tuple(_frozen(layer) for layer in weights))
        object.__setattr__(self, "biases", tuple(_frozen(layer).reshape(-1) for layer in biases))
        object.__setattr__(self, "activations", tuple(activations))
        self._check()

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of inputs, then of units in each layer."""
        return (self.weights[0].shape[0], *(layer.shape[1] for layer in self.weights))

    def predict(self, columns: ArrayLike) -> Floats:
        """Outputs (... x outputs) for the network's own input columns (... x inputs)."""
        return self.finish(self.first_sums(np.asarray(columns, dtype=float)))

    def first_sums(self, columns: Floats) -> Floats:
        """What the first layer's units receive, before their activation."""
        return columns @ self.weights[0] + self.biases[0]

    def finish(self, sums: Floats, start: int = 0) -> Floats:
        """Outputs from what the layer `start` receives, which is overwritten."""
        values = activate(self.activations[start], sums)
        for layer in range(start + 1, len(self.weights)):
            values = activate(self.activations[layer], values @ self.weights[layer] + self.biases[layer])
        return values

    def _check(self) -> None:
        if not len(self.weights) == len(self.biases) == len(self.activations) > 0:
            raise InputError(
                "A network needs one weight matrix, one bias vector and one activation for each layer; "
                f"got {len(self.weights)}, {len(self.biases)} and {len(self.activations)}."
            )
        layers = zip(self.weights, self.biases, self.activations, strict=True)
        for layer, (weights, biases, activation) in enumerate(layers):
            if weights.ndim != 2 or weights.shape[1] != biases.size:
                raise InputError(
                    f"weights[{layer}] has shape {weights.shape} for {biases.size} biases. It must be "
                    "inputs x units; MATLAB and PyTorch store the transpose."
                )
            if layer and weights.shape[0] != self.biases[layer - 1].size:
                raise InputError(
                    f"weights[{layer}] takes {weights.shape[0]} values, but the layer before it has "
                    f"{self.biases[layer - 1].size} units."
                )
            if activation not in ACTIVATIONS:
                raise InputError(f"Unknown activation {activation!r}. Choose from {', '.join(ACTIVATIONS)}.")
            if activation == "softmax" and layer != len(self.weights) - 1:
                raise InputError("Only the last layer can be softmax.")


def _frozen(values: ArrayLike) -> Floats:
    try:
        array = np.array(values, dtype=float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"Weights and biases must be rectangular arrays of numbers: {error}") from error
    if not np.isfinite(array).all():
        raise InputError("Weights and biases must be finite.")
    array.flags.writeable = False
    return array
