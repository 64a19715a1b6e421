"""Collects another tool's steps, one after another, into a network with scales on either side."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from weighin.arrays import Floats, Ints
from weighin.errors import InputError
from weighin.model.model import Label
from weighin.model.scale import Scale
from weighin.network.network import Network


@dataclass(frozen=True, eq=False)
class Imported:
    """A network from elsewhere, with whatever its source says about its inputs and outputs.

    `constant` lists the inputs that the source had dropped as constant. `ranges` is inputs x 2: the values
    that it was trained on. `rescalings` offers, by name, scales found beside the network that were not
    applied. Outputs that are classes with no known labels count from `first_class`.
    """

    network: Network
    input_scales: tuple[Scale, ...]
    output_scales: tuple[Scale, ...]
    names: tuple[str, ...] = ()
    classes: tuple[Label, ...] = ()
    first_class: int = 0
    constant: tuple[int, ...] = ()
    ranges: Floats | None = None
    rescalings: tuple[tuple[str, tuple[Scale, ...]], ...] = ()

    @property
    def width(self) -> int:
        return self.network.sizes[0]


class Chain:
    """Steps in the order that a row passes through them.

    Rescaling before the first dense layer becomes the inputs' scales, so that the weights stay as they were
    trained; after the last, the outputs' scales. In between, it is folded into the weights.
    """

    def __init__(self) -> None:
        self._weights: list[Floats] = []
        self._biases: list[Floats] = []
        self._activations: list[str] = []
        self._input_scales: tuple[Scale, ...] = ()
        self._kept: Ints | None = None
        self._gain: Floats = np.ones(1)
        self._offset: Floats = np.zeros(1)

    def rescale(self, gain: ArrayLike = 1.0, offset: ArrayLike = 0.0) -> None:
        """`values * gain + offset`, with one number for each value or one for all."""
        gains, offsets = _vector(gain), _vector(offset)
        if self._kept is not None and not self._weights:
            gains, offsets = self._widened(gains, 1), self._widened(offsets, 0)
        width = max(len(gains), len(offsets))
        gain, offset = self._pending(width) if width > 1 else (self._gain, self._offset)
        self._gain, self._offset = gain * gains, offset * gains + offsets

    def keep_inputs(self, kept: Ints, of: int) -> None:
        """Pass on only some of the inputs. The others keep their places, with no weights."""
        if self._kept is None:
            self._kept = np.arange(of)
            self._gain, self._offset = self._pending(of)
        self._kept = self._kept[kept]

    def add_constant_outputs(self, kept: Ints, constants: ArrayLike) -> None:
        """Move the outputs to the places in `kept`, and fill the other places with constants."""
        filling = _vector(constants)
        places = np.argsort(np.concatenate([kept, np.setdiff1d(np.arange(len(kept) + len(filling)), kept)]))
        gain, offset = self._pending(len(self._biases[-1]))
        self._weights[-1] = np.pad(self._weights[-1], ((0, 0), (0, len(filling))))[:, places]
        self._biases[-1] = np.pad(self._biases[-1], (0, len(filling)))[places]
        self._gain, self._offset = np.pad(gain, (0, len(filling)))[places], np.append(offset, filling)[places]

    def dense(self, weights: ArrayLike, biases: ArrayLike = 0.0) -> None:
        """`values @ weights + biases`."""
        matrix = np.array(weights, dtype=float)
        if matrix.ndim != 2 or not matrix.size:
            raise InputError(f"A dense layer's weights must be a matrix; these have shape {matrix.shape}.")
        bias = np.broadcast_to(_vector(biases), matrix.shape[1])
        if self._weights:
            gain, offset = self._pending(len(matrix))
            matrix, bias = gain[:, None] * matrix, offset @ matrix + bias
        else:
            matrix, bias = self._first_layer(matrix, bias)
        self._weights.append(matrix)
        self._biases.append(bias)
        self._activations.append("linear")
        self._gain, self._offset = np.ones(1), np.zeros(1)

    def activate(self, name: str) -> None:
        if name == "linear":
            return
        if not self._weights:
            raise InputError(f"A {name} activation before the first dense layer cannot be represented.")
        self._fold()
        self._activations[-1] = name

    def finish(self) -> Imported:
        if not self._weights:
            raise InputError("The model has no dense layer.")
        if (self._gain <= 0).any() or (self._activations[-1] == "linear" and (self._gain == 1).all()):
            self._fold()
        gain, offset = self._pending(len(self._biases[-1]))
        dropped = () if self._kept is None else np.setdiff1d(np.arange(len(self._input_scales)), self._kept)
        return Imported(
            Network(self._weights, self._biases, self._activations),
            self._input_scales,
            _scales(offset, gain),
            constant=tuple(map(int, dropped)),
        )

    def _first_layer(self, matrix: Floats, bias: Floats) -> tuple[Floats, Floats]:
        if self._kept is not None:
            narrow, matrix = matrix, np.zeros((len(self._gain), matrix.shape[1]))
            matrix[self._kept] = narrow.reshape(len(self._kept), matrix.shape[1])
        gain, offset = self._pending(len(matrix))
        self._input_scales = input_scales(gain, offset)
        return np.sign(gain)[:, None] * matrix, bias + np.where(gain == 0, offset, 0) @ matrix

    def _fold(self) -> None:
        """Take the pending rescaling into the last layer's sums, adding a layer if those are not at hand."""
        if self._activations[-1] != "linear":
            self.dense(np.eye(len(self._biases[-1])))
        gain, offset = self._pending(len(self._biases[-1]))
        self._weights[-1], self._biases[-1] = self._weights[-1] * gain, self._biases[-1] * gain + offset
        self._gain, self._offset = np.ones(1), np.zeros(1)

    def _pending(self, width: int) -> tuple[Floats, Floats]:
        if len(self._gain) not in (1, width) or len(self._offset) not in (1, width):
            count = max(len(self._gain), len(self._offset))
            raise InputError(f"A scaling step is for {count} variables, where the network has {width}.")
        return np.broadcast_to(self._gain, width), np.broadcast_to(self._offset, width)

    def _widened(self, numbers: Floats, neutral: float) -> Floats:
        wide = np.full(len(self._gain), float(neutral))
        wide[self._kept] = numbers
        return wide


def input_scales(gain: Floats, offset: Floats) -> tuple[Scale, ...]:
    """Rising scales that equal `values * gain + offset`, but for the sign of the gain."""
    safe = np.where(gain == 0, 1, gain)
    return _scales(-offset / safe, 1 / np.abs(safe))


def batch_normalise(chain: Chain, mean: Floats, variance: Floats, gain: ArrayLike, offset: ArrayLike) -> None:
    chain.rescale(offset=-mean)
    chain.rescale(_vector(gain) / np.sqrt(variance), offset)


@contextmanager
def reading(source: str) -> Iterator[None]:
    """Around code that takes a file's fields on trust: a missing or misshapen one is the file's fault."""
    try:
        with np.errstate(all="ignore"):
            yield
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"{source} is damaged or incomplete: {cause}.") from error


def _scales(centres: Floats, spreads: Floats) -> tuple[Scale, ...]:
    if not (np.isfinite(centres).all() and np.isfinite(spreads).all() and spreads.all()):
        raise InputError("The model's scaling holds a number that is not finite.")
    return tuple(map(Scale, (centres + 0.0).tolist(), spreads.tolist()))


def _vector(numbers: ArrayLike) -> Floats:
    return np.array(numbers, dtype=float).reshape(-1)
