"""A generated hyperspectral scene whose useful bands are known."""

import numpy as np

from weighin.arrays import Ints
from weighin.imaging.scene import About, Scene, band_names, cube_scene

DIPS = (680.0, 1200.0, 2200.0)
"""Where the classes differ, in nanometres."""

DESCRIPTION = (
    "A generated scene of fields, 36 x 48 pixels in 51 bands. Its six classes differ only in the depth of "
    "three dips, at 680, 1200 and 2200 nm. Brightness and haze vary more, and tell nothing."
)

# Classes x dips.
_DEPTHS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1]]) * 0.12


def example_scene(lines: int = 36, samples: int = 48, bands: int = 51, field: int = 6) -> tuple[Scene, Ints]:
    """A scene of square fields and its labels. The tracks between the fields have none."""
    rng = np.random.default_rng(0)
    wavelengths = np.linspace(400, 2400, bands).round()
    line, sample = np.indices((lines, samples))
    plots = line // field * -(-samples // field) + sample // field
    kinds = (rng.permutation(plots.max() + 1) % len(_DEPTHS))[plots]
    dips = np.exp(-(((wavelengths - np.array(DIPS)[:, None]) / 35) ** 2))
    spectra = (2500 + 1500 * np.exp(-(((wavelengths - 1000) / 500) ** 2))) * (1 - _DEPTHS @ dips)
    light = rng.uniform(0.75, 1.25, plots.max() + 1)[plots] * rng.normal(1, 0.04, plots.shape)
    haze = 300 * rng.random(plots.shape)
    cube = np.empty((lines, samples, bands), np.int16)
    for at in range(lines):
        clear = spectra[kinds[at]] * light[at, :, None] + haze[at, :, None] * 400 / wavelengths
        cube[at] = clear + rng.normal(0, 35, clear.shape)
    labels = np.where((line % field > 0) & (sample % field > 0), kinds + 1, 0).astype(np.uint8)
    about = About("", "NumPy", lines, samples, band_names(bands), tuple(wavelengths.tolist()), "nm")
    return cube_scene(cube, about), labels
