"""Which rows of a tall table are tested, and which are kept with the findings."""

import numpy as np

from weighin.arrays import Ints

TESTED_ROWS = 30_000
KEPT_ROWS = 20_000


def even_rows(rows: int, most: int) -> Ints:
    """At most `most` positions in order, one from each stretch of the table.

    The place within a stretch follows the golden ratio, so that it cannot fall in step with a daily cycle.
    """
    if rows <= most:
        return np.arange(rows)
    edges = np.arange(most + 1) * rows // most
    places: Ints = (np.arange(most) * 0.6180339887 % 1 * np.diff(edges)).astype(int)
    return edges[:-1] + places
