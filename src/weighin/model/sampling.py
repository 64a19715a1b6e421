"""Even samples of a tall table's rows."""

import numpy as np

from weighin.arrays import Floats, Ints


def even_rows(rows: int, most: int) -> Ints:
    """At most `most` positions in order, one from each stretch of the table.

    The place within a stretch follows the golden ratio, so that it cannot fall in step with a cycle in the
    rows, as equal steps do in a designed experiment or an hourly log.
    """
    if rows <= most:
        return np.arange(rows)
    edges = np.arange(most + 1) * rows // most
    places: Ints = (np.arange(most) * 0.6180339887 % 1 * np.diff(edges)).astype(int)
    return edges[:-1] + places


def even_sample(values: Floats, most: int) -> Floats:
    return values if len(values) <= most else values[even_rows(len(values), most)]
