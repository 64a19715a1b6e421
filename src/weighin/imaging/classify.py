"""Classify a whole scene, a strip at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.errors import InputError
from weighin.imaging.scene import About, Scene
from weighin.model.model import Model
from weighin.tables.names import listed

_NANOMETRES = {"nm": 1.0, "µm": 1000.0}
# Two bands are the same when their wavelengths differ by less than this part.
_SAME_WAVELENGTH = 0.003


@dataclass(frozen=True, eq=False)
class ClassMap:
    """`classes` is lines x samples of class numbers, 0 where a band has no data.

    For each of the model's classes, `counts` gives its pixels, and `outside` those of them that have a
    band outside the training range.
    """

    classes: Ints
    counts: Ints
    outside: Ints


def classify(scene: Scene, bands: Sequence[int], model: Model, ranges: Floats) -> ClassMap:
    """`bands` are the positions in the scene of the model's inputs."""
    numbers = np.array(model.target.classes)
    classes = np.zeros((scene.about.lines, scene.about.samples), np.min_scalar_type(numbers.max()))
    counts, outside = np.zeros((2, len(numbers)), int)
    for strip, tile in scene.tiles(bands):
        known = ~np.isnan(tile).any(axis=1)
        values = tile[known]
        picked = model.predict(values).argmax(axis=1)
        classes[strip].reshape(-1)[known] = numbers[picked]
        strange = ((values < ranges[:, 0]) | (values > ranges[:, 1])).any(axis=1)
        counts += np.bincount(picked, minlength=len(numbers))
        outside += np.bincount(picked[strange], minlength=len(numbers))
    return ClassMap(classes, counts, outside)


def matching_bands(trained: About, names: Sequence[str], new: About) -> list[int]:
    """Where a new image has the named bands: by wavelength, else by name, else by position."""
    bands = [trained.names.index(name) for name in names]
    found: list[int | None]
    if trained.wavelengths and new.wavelengths:
        found, way = [_at_wavelength(trained, band, new) for band in bands], "wavelength"
    elif trained.is_named and new.is_named:
        found, way = [new.names.index(name) if name in new.names else None for name in names], "name"
    elif len(new.names) == len(trained.names):
        return bands
    else:
        raise InputError(
            f"The new image has {len(new.names)} bands and the run's had {len(trained.names)}, and they "
            "share no names or wavelengths to match them by."
        )
    if lacking := [name for name, at in zip(names, found, strict=True) if at is None or found.count(at) > 1]:
        raise InputError(f"The new image lacks these bands, matched by {way}: {listed(lacking)}.")
    return [at for at in found if at is not None]


def _at_wavelength(trained: About, band: int, new: About) -> int | None:
    both_known = trained.unit in _NANOMETRES and new.unit in _NANOMETRES
    wanted = trained.wavelengths[band] * (
        _NANOMETRES[trained.unit] / _NANOMETRES[new.unit] if both_known else 1
    )
    gaps = np.abs(np.array(new.wavelengths) - wanted)
    # Overlapping spectrometers give one wavelength twice; the same position then decides.
    nearest = band if band < len(gaps) and gaps[band] == gaps.min() else int(gaps.argmin())
    return nearest if gaps[nearest] <= _SAME_WAVELENGTH * abs(wanted) else None
