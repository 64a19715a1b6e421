"""What a band run keeps of its scene, as plain frozen records."""

from dataclasses import dataclass

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.imaging.pixels import Pixels
from weighin.imaging.scene import About
from weighin.inference.folds import Folds


@dataclass(frozen=True, eq=False)
class Survey:
    """`bands` are the candidates' positions in the scene, and `unusable` those of the bands left out.

    `spectra` is 3 x classes x candidates: the quartiles of each class. The pixels were held out in `blocks`
    squares of `side` pixels. `confined` lists the classes that lie in one fold alone.
    """

    about: About
    labels: Ints
    bands: tuple[int, ...]
    unusable: tuple[int, ...]
    spectra: Floats
    labelled: int
    no_data: int
    side: int
    blocks: int
    confined: tuple[int, ...]

    @classmethod
    def of(
        cls, about: About, labels: Ints, asked: list[int], pixels: Pixels, side: int, folds: Folds
    ) -> "Survey":
        members = [pixels.observed == at for at in range(len(pixels.classes))]
        spectra = [np.quantile(pixels.values[rows], [0.25, 0.5, 0.75], axis=0) for rows in members]
        confined = (
            one for one, rows in zip(pixels.classes, members, strict=True) if not np.ptp(folds.fold[rows])
        )
        return cls(
            about,
            labels,
            pixels.bands,
            tuple(sorted(set(asked) - set(pixels.bands))),
            np.stack(spectra, axis=1),
            pixels.labelled,
            pixels.no_data,
            side,
            folds.blocks,
            tuple(confined),
        )


def kappa(confusion: Ints) -> float:
    """Cohen's (1960) agreement beyond chance, from counts of actual x predicted classes."""
    parts = confusion / confusion.sum()
    chance = parts.sum(axis=0) @ parts.sum(axis=1)
    return float((np.trace(parts) - chance) / (1 - chance))
