"""An image that is read a strip at a time, and what is known about it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from weighin.arrays import Floats
from weighin.tables.names import unique_names

Format = Literal["GeoTIFF", "ENVI", "MATLAB", "NumPy"]

_TILE_CELLS = 1 << 21
_TILE_PIXELS = 1 << 17


@dataclass(frozen=True)
class Place:
    """Where the pixels lie on the ground, as the file gave it.

    A GeoTIFF has a `crs` in WKT, and an affine `transform` or control `points` (line, sample, x, y, z).
    An ENVI file has `fields` of its header.
    """

    crs: str = ""
    transform: tuple[float, ...] = ()
    points: tuple[tuple[float, ...], ...] = ()
    fields: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class About:
    """`source` is the file's name. `wavelengths` are in `unit`, and `bad` bands are marked so in it."""

    source: str
    format: Format
    lines: int
    samples: int
    names: tuple[str, ...]
    wavelengths: tuple[float, ...] = ()
    unit: str = ""
    bad: tuple[int, ...] = ()
    place: Place = Place()

    @property
    def is_named(self) -> bool:
        return self.names != band_names(len(self.names))


@dataclass(frozen=True, eq=False)
class Scene:
    """`read` takes lines and band positions, and gives lines x samples x bands, NaN for no data."""

    about: About
    read: Callable[[slice, Sequence[int]], Floats]

    def tiles(self, bands: Sequence[int]) -> Iterator[tuple[slice, Floats]]:
        """Strips of whole lines, each as pixels x bands."""
        lines, samples = self.about.lines, self.about.samples
        step = max(1, min(_TILE_CELLS // len(bands), _TILE_PIXELS) // samples)
        for start in range(0, lines, step):
            strip = slice(start, min(start + step, lines))
            yield strip, self.read(strip, bands).reshape(-1, len(bands))


def band_names(count: int, given: Sequence[str | None] = ()) -> tuple[str, ...]:
    """The file's own names, made distinct. A band without one is B1, B2, ... by position."""
    given = given if len(given) == count else [None] * count
    return tuple(unique_names([(name or "").strip() or f"B{at}" for at, name in enumerate(given, 1)]))


def cube_scene(cube: NDArray[Any], about: About, nodata: float | None = None) -> Scene:
    """From an array of lines x samples x bands, which may be mapped from a file."""

    def read(lines: slice, bands: Sequence[int]) -> Floats:
        cells = cube[lines][:, :, list(bands)]
        absent = ~np.isfinite(cells) if nodata is None else ~np.isfinite(cells) | (cells == nodata)
        return np.where(absent, np.nan, np.asarray(cells, dtype=float))

    return Scene(about, read)


def short_unit(unit: str) -> str:
    known = {"nanometers": "nm", "micrometers": "µm", "um": "µm", "microns": "µm", "unknown": ""}
    return known.get(unit.strip().lower(), unit.strip())
