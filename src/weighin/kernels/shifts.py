"""The outputs of tanh networks with one hidden layer when some columns are shifted, in float64."""

from weighin.arrays import Floats, Ints
from weighin.kernels.compiler import kernel
from weighin.kernels.elementary import exact_tanh
from weighin.kernels.vectors import add_scaled, fill


@kernel
def add_outputs(
    columns: Floats,
    which: Ints,
    shifts: Floats,
    first: Floats,
    second: Floats,
    tiles: Ints,
    scratch: Floats,
    outputs: Floats,
) -> None:
    """Add what the hidden units send to `outputs` (layers x outputs x draws x rows).

    `columns` is columns x rows, and `shifts` (which x draws x rows) are added to some of them. `first` is
    units x (columns + 1) and `second` units x outputs. Each of the `tiles` is a range of units, a range of
    rows, and a layer of the outputs. `scratch` has two lines as long as a tile.
    """
    for tile in range(len(tiles)):
        start, stop = tiles[tile, 2], tiles[tile, 3]
        sums, values, layer = scratch[0][: stop - start], scratch[1][: stop - start], outputs[tiles[tile, 4]]
        for unit in range(tiles[tile, 0], tiles[tile, 1]):
            weights, touched = first[unit], True
            fill(sums, weights[-1])
            for column in range(len(columns)):
                if weights[column]:
                    add_scaled(sums, weights[column], columns[column][start:])
            for draw in range(len(layer[0])):
                if touched:
                    touched = False
                    fill(values, 0.0)
                    for at in range(len(which)):
                        if weights[which[at]]:
                            add_scaled(values, weights[which[at]], shifts[at, draw][start:])
                            touched = True
                    for row in range(len(values)):
                        values[row] = exact_tanh(sums[row] + values[row])
                for output in range(len(layer)):
                    add_scaled(layer[output, draw][start:stop], second[unit, output], values)
