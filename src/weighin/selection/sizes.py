"""How many inputs to keep, judged by their held-out losses."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from weighin.arrays import Flags, Floats, Ints

# Sizes that must fail to improve on the best before the search stops.
_PATIENCE = 3


def standard_error(terms: Floats, blocks: Ints | None) -> float:
    """Of the mean of one term for each row. Rows of one block are not taken to be independent."""
    deviations = terms - terms.mean()
    sums = (
        deviations if blocks is None else np.bincount(np.unique(blocks, return_inverse=True)[1], deviations)
    )
    spread = max(sums @ sums * len(sums) / max(len(sums) - 1, 1), deviations @ deviations)
    return float(np.sqrt(spread) / len(terms))


def clearly_lower(losses: Floats, others: Floats, blocks: Ints | None) -> bool:
    """By two standard errors of the difference on the same rows."""
    return bool((others - losses).mean() > 2 * standard_error(others - losses, blocks))


@dataclass(frozen=True, eq=False)
class Losses:
    """Each row's held-out loss for each number of inputs, where 0 is the plain guess.

    No standard error is taken to be below `resolution`.
    """

    by_size: Mapping[int, Floats]
    blocks: Ints | None
    resolution: float = 0.0

    def take(self, rows: Flags) -> "Losses":
        blocks = None if self.blocks is None else self.blocks[rows]
        return replace(self, by_size={size: one[rows] for size, one in self.by_size.items()}, blocks=blocks)

    @property
    def best(self) -> Floats:
        return min((losses for size, losses in self.by_size.items() if size), key=lambda one: one.mean())

    def smallest_good(self) -> int:
        """The smallest size within one standard error of the best (Breiman et al. 1984)."""
        best = self.best
        return min(size for size, losses in self.by_size.items() if size and self._close(losses, best))

    def beats_guessing(self) -> bool:
        return clearly_lower(self.best, self.by_size[0], self.blocks)

    def levelled_off(self, full: Floats) -> bool:
        """Whether more inputs have stopped helping, and all of them (`full`) do no better."""
        behind = not self._close(self.best, full)
        hopeful = behind and clearly_lower(full, self.by_size[0], self.blocks)
        return not hopeful and max(self.by_size) >= self.smallest_good() + _PATIENCE

    def _close(self, losses: Floats, best: Floats) -> bool:
        """The difference's own error counts too, as the best size may be right on a few rows by luck."""
        errors = (standard_error(terms, self.blocks) for terms in (best, losses - best))
        return bool((losses - best).mean() <= max(*errors, self.resolution))
