"""The rows that one search may see, and the networks that are kept for a set of inputs."""

from dataclasses import dataclass

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.network.network import Network
from weighin.training.auto import fit_network, fit_smooth
from weighin.training.evidence import Trained
from weighin.training.layers import Layers
from weighin.training.objective import Batch

Members = tuple[int, ...]
"""The positions of some inputs, in rising order."""

# A direction with less variance than this is the rounding error of float32 columns.
NO_VARIANCE = 1e-10


@dataclass(frozen=True, eq=False)
class Sample:
    """`columns` (rows x columns, float32) have had `centres` taken off. `owners` gives each one's input."""

    columns: Floats
    centres: Floats
    owners: Ints
    targets: Floats
    classes: bool

    @classmethod
    def of(cls, columns: Floats, owners: Ints, targets: Floats, classes: bool) -> "Sample":
        centres = columns.mean(axis=0, dtype=float).astype(np.float32)
        return cls(
            np.subtract(columns, centres, dtype=np.float32, order="F"), centres, owners, targets, classes
        )

    @property
    def rows(self) -> int:
        return len(self.columns)

    @property
    def inputs(self) -> int:
        return int(self.owners[-1]) + 1

    def columns_of(self, members: Members) -> Ints:
        wanted = np.zeros(self.inputs, bool)
        wanted[list(members)] = True
        return np.flatnonzero(wanted[self.owners])

    def axes(self, members: Members) -> tuple[Floats, Floats]:
        """The principal axes of the members' columns, and the spread along each."""
        columns = self.columns[:, self.columns_of(members)].astype(float)
        variances, axes = np.linalg.eigh(columns.T @ columns / self.rows)
        real = variances > NO_VARIANCE
        return axes[:, real], np.sqrt(variances[real])

    def fit(self, members: Members, rng: np.random.Generator) -> tuple[Network, float]:
        """A network that takes the members' columns, and its log evidence.

        It is the mean of a grown network and a smooth one, unless the evidence is far higher for either. Both
        are trained on decorrelated columns, since the small differences between neighbouring bands would
        otherwise need weights that the decay forbids. The grown one sees independent columns unchanged.
        """
        which = self.columns_of(members)
        columns, (axes, spreads) = self.columns[:, which], self.axes(members)
        principal = axes / spreads
        nearest = principal @ axes.T * columns.std(axis=0)
        fits = [(self._grown(columns @ nearest, which, rng), nearest)]
        if len(spreads):
            fits.append(
                (fit_smooth(Batch.of(columns @ principal, self.targets, self.classes), rng), principal)
            )
        evidence = max(one.evidence for one, _ in fits)
        least = evidence - 20 - self.rows / 25
        kept = [self._unmixed(one.layers, which, mixing) for one, mixing in fits if one.evidence >= least]
        return Layers.mean(kept).network(self.classes), evidence

    def fit_all(self, rng: np.random.Generator) -> Network:
        """A network on every column as it stands, as the default analysis fits it."""
        which = np.arange(len(self.owners))
        return self._unmixed(self._grown(self.columns, which, rng).layers, which).network(self.classes)

    def _grown(self, columns: Floats, which: Ints, rng: np.random.Generator) -> Trained:
        owners = np.unique(self.owners[which], return_inverse=True)[1]
        return fit_network(Batch.of(columns, self.targets, self.classes), owners, rng).trained

    def _unmixed(self, layers: Layers, which: Ints, mixing: Floats | None = None) -> Layers:
        """For the columns as they were before centring and `mixing`."""
        first = layers.first[:, :-1] if mixing is None else layers.first[:, :-1] @ mixing.T
        return Layers(
            np.column_stack([first, layers.first[:, -1] - first @ self.centres[which]]), layers.second
        )
