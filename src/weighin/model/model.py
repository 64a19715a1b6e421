"""An encoding, some networks and the way back to the target's units."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.model.encoding import Encoding
from weighin.model.scale import Scale
from weighin.network.network import Network
from weighin.network.shifting import Shifter

Label = str | int | float | bool

# Hidden values held at once. Tiles of this size stay in the processor's cache.
_TILE = 1 << 17


@dataclass(frozen=True)
class Target:
    """What a model's outputs mean.

    Numbers have one name and one scale for each output. Classes have one name, no scales, and one output
    for each label in `classes`: its probability.
    """

    names: tuple[str, ...]
    scales: tuple[Scale, ...] = ()
    classes: tuple[Label, ...] = ()

    @property
    def outputs(self) -> tuple[Label, ...]:
        return self.classes or self.names

    def encode(self, observed: Floats) -> Floats:
        """Network targets (rows x outputs) from rows x names, where a class is its label's position."""
        if self.classes:
            return np.equal(observed, np.arange(len(self.classes))).astype(float)
        return np.stack([scale.forward(observed[..., at]) for at, scale in enumerate(self.scales)], axis=-1)

    def decode(self, outputs: Floats) -> Floats:
        """Users' units, or probabilities, from network outputs (... x outputs)."""
        if self.classes:
            return outputs
        return np.stack([scale.inverse(outputs[..., at]) for at, scale in enumerate(self.scales)], axis=-1)


class Predictor(Protocol):
    """What a measure needs when it reads no weights."""

    @property
    def encoding(self) -> Encoding: ...

    @property
    def target(self) -> Target: ...

    def predict(self, values: Floats) -> Floats:
        """Rows x outputs, in the target's units or as class probabilities."""

    def predict_changed(self, values: Floats, inputs: Sequence[int], replacements: Floats) -> Floats:
        """Draws x rows x outputs, with some inputs set to `replacements` (draws x rows x those inputs)."""


@dataclass(frozen=True, eq=False)
class Model:
    """Predicts the mean of its networks' decoded outputs."""

    encoding: Encoding
    networks: tuple[Network, ...]
    target: Target

    def members(self) -> list["Model"]:
        """Each network as a model of its own."""
        return [Model(self.encoding, (network,), self.target) for network in self.networks]

    @cached_property
    def inputs_read(self) -> list[int]:
        """The positions of the inputs that some network has a weight for."""
        read = np.any([network.weights[0].any(axis=1) for network in self.networks], axis=0)
        return list(dict.fromkeys(self.encoding.owners[read].tolist()))

    def narrowed(self, inputs: Sequence[int]) -> "Model":
        """The same model with only some of its inputs, which must include all that it reads."""
        columns = self.encoding.columns_of(inputs)
        networks = tuple(
            Network([one.weights[0][columns], *one.weights[1:]], one.biases, one.activations)
            for one in self.networks
        )
        return Model(Encoding(tuple(self.encoding.inputs[at] for at in inputs)), networks, self.target)

    @cached_property
    def _trimmed(self) -> tuple[list[int], Encoding, tuple[Network, ...]]:
        """The inputs read, with an encoding and networks for them alone: wide tables then cost no more."""
        inputs = self.inputs_read or [0]
        narrow = self.narrowed(inputs)
        return inputs, narrow.encoding, narrow.networks

    def predict(self, values: Floats) -> Floats:
        inputs, encoding, networks = self._trimmed
        total = np.zeros((len(values), len(self.target.outputs)))
        for rows in _tiles(len(values), len(encoding.owners)):
            columns = encoding.encode(values[rows, inputs])
            for network in networks:
                total[rows] += self.target.decode(network.predict(columns))
        return total / len(networks)

    def predict_changed(self, values: Floats, inputs: Sequence[int], replacements: Floats) -> Floats:
        mean: Floats = self.predict_changed_each(values, inputs, replacements).mean(axis=0)
        return mean

    def predict_changed_each(self, values: Floats, inputs: Sequence[int], replacements: Floats) -> Floats:
        """`predict_changed` for each network: networks x draws x rows x outputs."""
        return self.predict_shifted(self.columns_read(values), inputs, replacements)

    def columns_read(self, values: Floats) -> Floats:
        """The columns (columns x rows) of the inputs that are read."""
        read, encoding, _ = self._trimmed
        return np.ascontiguousarray(encoding.encode(values[:, read]).T)

    def predict_shifted(
        self, columns: Floats, inputs: Sequence[int], replacements: Floats, edges: Ints | None = None
    ) -> Floats:
        """`predict_changed_each` from `columns_read`. For `edges`, see `Shifter.outputs`."""
        read, encoding, _ = self._trimmed
        given = [at for at, position in enumerate(inputs) if position in read]
        moved = [read.index(inputs[at]) for at in given]
        which, parts = np.array(encoding.columns_of(moved), int), []
        for rows in _tiles(columns.shape[1], len(replacements) * len(which) // 8, least=8):
            shifts = encoding.encode(replacements[:, rows][..., given], moved).transpose(2, 0, 1)
            shifts = shifts - columns[which, None, rows]
            within = [] if edges is None else np.clip(edges - rows.start, 0, shifts.shape[2]).tolist()
            parts.append(self._shifter.outputs(columns[:, rows], which, shifts, within))
        return self.target.decode(parts[0] if len(parts) == 1 else np.concatenate(parts, axis=2))

    @cached_property
    def _shifter(self) -> Shifter:
        return Shifter(self._trimmed[2])


def _tiles(rows: int, width: int, least: int = 1024) -> list[slice]:
    step = max(least, _TILE // max(width, 1))
    return [slice(start, start + step) for start in range(0, rows, step)]
