"""Deal rows into folds."""

from dataclasses import dataclass

import numpy as np

from weighin.arrays import Flags, Floats, Ints

BLOCKS = 20
_WIDEST_GAP = 10


@dataclass(frozen=True, eq=False)
class Folds:
    """Each row's fold and, where rows are not independent, its block. `in_order` means rows follow time."""

    fold: Ints
    block: Ints | None = None
    in_order: bool = False

    @property
    def blocks(self) -> int:
        return 0 if self.block is None else len(np.unique(self.block))

    @property
    def places(self) -> Ints | None:
        """Each row's place as `Batch.of` takes it, or None when rows are independent."""
        if self.block is None:
            return None
        return np.arange(len(self.block)) if self.in_order else 2 * self.block

    def take(self, rows: Ints | Flags) -> "Folds":
        return Folds(self.fold[rows], None if self.block is None else self.block[rows], self.in_order)

    def training(self, fold: int) -> Ints:
        """The rows to train on. In time order, those just beside a held-out block would give it away."""
        held = self.fold == fold
        if self.in_order:
            gap = min(int(len(held) * 0.025), _WIDEST_GAP)
            counts = np.concatenate([[0], np.cumsum(held)])
            rows = np.arange(len(held))
            held = counts[np.minimum(rows + gap + 1, len(held))] > counts[np.maximum(rows - gap, 0)]
        return np.flatnonzero(~held)

    def held_out(self) -> list[Ints]:
        """The rows of each fold that has any."""
        return [np.flatnonzero(self.fold == fold) for fold in np.unique(self.fold)]


def shuffled_folds(rows: int, count: int, rng: np.random.Generator, strata: Floats | None = None) -> Folds:
    """Random folds of equal size, with each stratum spread evenly over them."""
    order = rng.permutation(rows)
    if strata is not None:
        order = order[np.argsort(strata[order], kind="stable")]
    fold = np.empty(rows, int)
    fold[order] = np.arange(rows) % count
    return Folds(fold)


def blocked_folds(rows: int, count: int) -> Folds:
    """Runs of neighbouring rows, dealt in turn."""
    block = np.arange(rows) * min(max(BLOCKS, count), rows) // rows
    return Folds(block % count, block, in_order=True)


def grouped_folds(groups: Ints, count: int, rng: np.random.Generator) -> Folds:
    """Whole groups in each fold: the largest group first, each to the emptiest fold."""
    sizes = np.bincount(groups)
    order = rng.permutation(len(sizes))
    loads, folds = np.zeros(count), np.empty(len(sizes), int)
    for group in order[np.argsort(-sizes[order], kind="stable")]:
        folds[group] = loads.argmin()
        loads[folds[group]] += sizes[group]
    return Folds(folds[groups], groups)
