"""What several networks give for the same rows when some columns are shifted."""

from collections.abc import Sequence

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.kernels.shifts import add_outputs
from weighin.network.activations import activate
from weighin.network.network import Network

_TILE_ROWS = 512


class Shifter:
    """Networks with the same inputs and outputs. Those like the default fit's run compiled, side by side."""

    def __init__(self, networks: Sequence[Network]) -> None:
        self._networks = networks
        kinds = {network.activations for network in networks}
        self._compiled = kinds in ({("tanh", "linear")}, {("tanh", "softmax")})
        if self._compiled:
            first = np.hstack([np.vstack([one.weights[0], one.biases[0]]) for one in networks])
            self._first, self._second = first.T.copy(), np.vstack([one.weights[1] for one in networks])
            self._biases = np.array([one.biases[1] for one in networks])
            self._units = np.cumsum([0, *(one.sizes[1] for one in networks)]).tolist()

    def outputs(self, columns: Floats, which: Ints, shifts: Floats, edges: Sequence[int] = ()) -> Floats:
        """Networks x draws x rows x outputs. `columns` is columns x rows, `shifts` which x draws x rows.

        With `edges`, network `n` takes only the rows `edges[n]:edges[n + 1]`, and all share one answer.
        """
        (_, draws, rows), last = shifts.shape, self._networks[0].activations[-1]
        outputs = np.empty((1 if edges else len(self._networks), self._networks[0].sizes[-1], draws, rows))
        tiles = []
        for at, network in enumerate(self._networks):
            layer, start, stop = (0, edges[at], edges[at + 1]) if edges else (at, 0, rows)
            if self._compiled:
                for top in range(start, stop, _TILE_ROWS):
                    tiles.append((*self._units[at : at + 2], top, min(top + _TILE_ROWS, stop), layer))
                continue
            plain = network.first_sums(columns.T[start:stop])
            for draw in range(draws):
                sums = plain + np.dot(shifts[:, draw, start:stop].T, network.weights[0][which])
                outputs[layer, :, draw, start:stop] = network.finish(sums).T
        if not tiles:
            return outputs.transpose(0, 2, 3, 1)
        columns, shifts = np.ascontiguousarray(columns), np.ascontiguousarray(shifts)
        outputs[:] = (
            np.repeat(self._biases.T, np.diff(edges), axis=1)[:, None]
            if edges
            else self._biases[..., None, None]
        )
        scratch = np.empty((2, _TILE_ROWS))
        add_outputs(columns, which, shifts, self._first, self._second, np.array(tiles), scratch, outputs)
        return activate(last, outputs.transpose(0, 2, 3, 1))
