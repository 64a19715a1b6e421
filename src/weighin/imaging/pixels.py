"""A scene's labelled pixels as rows, held out by spatial block."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.errors import InputError
from weighin.imaging.scene import Scene
from weighin.inference.folds import Folds
from weighin.model.encoding import Encoding, Input
from weighin.model.fitting import standardised
from weighin.model.model import Target
from weighin.model.sampling import even_rows
from weighin.model.scale import Scale
from weighin.pipeline.prepare import FEWEST_ROWS
from weighin.tables.limits import MAX_CLASSES

_MOST_PIXELS, _FEWEST_OF_A_CLASS = 40_000, 200
# A band that lacks more of the pixels than this is left out, rather than those pixels.
_GAPPY = 0.1
_BLOCKS, _BLOCKS_OF_A_CLASS, _SMALLEST_SIDE = 40, 3, 4


@dataclass(frozen=True, eq=False)
class Pixels:
    """`values` is pixels x `bands` (positions in the scene), and `places` is each pixel's line and sample.

    `observed` gives each pixel's class as a position in `classes`. Of the `labelled` pixels, a large scene
    gives a sample, and `no_data` of those were left out.
    """

    values: Floats
    bands: tuple[int, ...]
    places: Ints
    observed: Ints
    classes: tuple[int, ...]
    labelled: int
    no_data: int

    @property
    def target(self) -> Target:
        return Target(("class",), classes=self.classes)

    def encoding(self, names: Sequence[str]) -> Encoding:
        """Plain standardisation, which keeps the differences between bands. `names` are the scene's."""
        return Encoding(
            tuple(
                Input(names[band], standardised(Scale(), cells), fill=float(cells.mean()))
                for band, cells in zip(self.bands, self.values.T, strict=True)
            )
        )


def labelled_pixels(scene: Scene, labels: Ints, bands: Sequence[int]) -> Pixels:
    """Bands that are constant or have many gaps are left out, and then any pixel that still has a gap."""
    places = _sampled(labels)
    values = np.empty((len(places), len(bands)))
    for strip, tile in scene.tiles(bands):
        first = strip.start * labels.shape[1]
        rows = slice(*np.searchsorted(places, [first, first + len(tile)]))
        values[rows] = tile[places[rows] - first]
    gaps = np.isnan(values)
    present = ~gaps.all(axis=1)
    usable = gaps[present].sum(axis=0) <= _GAPPY * present.sum()
    kept = present & ~gaps[:, usable].any(axis=1)
    numbers = labels.ravel()[places[kept]]
    classes, observed = np.unique(numbers, return_inverse=True)
    if len(classes) < 2 or kept.sum() < FEWEST_ROWS:
        raise InputError(
            f"At least 2 classes and {FEWEST_ROWS} labelled pixels with data are needed; "
            f"there are {len(classes)} and {kept.sum()}."
        )
    usable &= np.ptp(values[kept], axis=0) > 0
    if not usable.any():
        raise InputError("No band has values that vary over the labelled pixels.")
    return Pixels(
        values[np.ix_(kept, usable)],
        tuple(np.asarray(bands)[usable].tolist()),
        np.column_stack(np.divmod(places[kept], labels.shape[1])),
        observed,
        tuple(classes.tolist()),
        int(np.count_nonzero(labels)),
        int((~kept).sum()),
    )


def block_side(pixels: Pixels) -> int:
    """The largest side that gives enough blocks, and spreads every class over a few of them."""
    side = max(_SMALLEST_SIDE, int(np.sqrt(np.prod(np.ptp(pixels.places, axis=0) + 1.0) / _BLOCKS)))
    # A class too small to be split would otherwise shrink the blocks for all the others.
    splittable = _spread(pixels, _SMALLEST_SIDE)[1] >= _BLOCKS_OF_A_CLASS
    while side > _SMALLEST_SIDE:
        blocks, by_class = _spread(pixels, side)
        if blocks >= _BLOCKS // 2 and (by_class[splittable] >= _BLOCKS_OF_A_CLASS).all():
            break
        side = max(_SMALLEST_SIDE, side * 4 // 5)
    return side


def spatial_folds(pixels: Pixels, side: int, count: int, rng: np.random.Generator) -> Folds:
    """Whole blocks in each fold, each dealt to the fold that has the least of its classes so far."""
    block, counts = _blocks(pixels, side)
    if len(counts) < count:
        raise InputError(
            f"The labels lie in only {len(counts)} blocks of {side} x {side} pixels, and {count} are needed. "
            "Choose a smaller --block."
        )
    parts = counts / counts.sum(axis=0)
    loads, fold = np.zeros((count, len(pixels.classes))), np.empty(len(parts), int)
    shuffled = rng.permutation(len(parts))
    for at in shuffled[np.argsort(-parts[shuffled].max(axis=1), kind="stable")]:
        fold[at] = np.argmin(loads @ parts[at] + 1e-9 * loads.sum(axis=1))
        loads[fold[at]] += parts[at]
    return Folds(fold[block], block)


def _sampled(labels: Ints) -> Ints:
    """Flat positions of labelled pixels, in order: all of them, or an even sample that keeps rare classes."""
    places = np.flatnonzero(labels)
    numbers = labels.ravel()[places]
    classes, sizes = np.unique(numbers, return_counts=True)
    if len(classes) > MAX_CLASSES:
        raise InputError(f"The labels have {len(classes):,} classes; the limit is {MAX_CLASSES}.")
    if len(places) <= _MOST_PIXELS:
        return places
    quotas = np.maximum(sizes * _MOST_PIXELS // len(places), _FEWEST_OF_A_CLASS)
    each = zip(classes, sizes.tolist(), quotas.tolist(), strict=True)
    return np.sort(
        np.concatenate([places[numbers == one][even_rows(size, most)] for one, size, most in each])
    )


def _blocks(pixels: Pixels, side: int) -> tuple[Ints, Ints]:
    """Each pixel's block, and the pixels of each class in each block."""
    cells = pixels.places // side
    block = np.unique(cells[:, 0] * (cells[:, 1].max() + 1) + cells[:, 1], return_inverse=True)[1]
    counts = np.zeros((block.max() + 1, len(pixels.classes)), int)
    np.add.at(counts, (block, pixels.observed), 1)
    return block, counts


def _spread(pixels: Pixels, side: int) -> tuple[int, Floats]:
    """The number of blocks with labels, and for each class its effective number (inverse Simpson)."""
    counts = _blocks(pixels, side)[1]
    return len(counts), counts.sum(axis=0) ** 2 / (counts**2).sum(axis=0)
