"""Images and label maps from any format, and classified maps to it."""

import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weighin.arrays import Ints
from weighin.errors import InputError
from weighin.imaging.envi import envi_files, header_of, open_envi
from weighin.imaging.geotiff import geotiff_files, open_geotiff
from weighin.imaging.scene import About, Format, Place, Scene, band_names, cube_scene
from weighin.tables.formats.damage import parsing
from weighin.tables.formats.matlab import read_matlab
from weighin.tables.names import listed

FORMATS: dict[str, Format] = {
    ".tif": "GeoTIFF",
    ".tiff": "GeoTIFF",
    ".hdr": "ENVI",
    ".img": "ENVI",
    ".mat": "MATLAB",
    ".npy": "NumPy",
}

_TABLES = (".csv", ".tsv", ".txt", ".xls", ".xlsx", ".ods", ".parquet")

Arrays = dict[str, NDArray[Any]]


class NoImageError(InputError):
    """The source is not an image at all; it may be a table."""


def open_scene(source: Any, variables: Sequence[str] = (), bands: int | None = None) -> Scene:
    """A file or an array of lines x samples x bands. With `bands`, an array may have them first instead."""
    opened = _open(source)
    if isinstance(opened, Scene):
        return opened
    cube = _cube(source, opened, variables)
    return _array_scene(source, cube, bands_first=cube.shape[2] != bands and cube.shape[0] == bands)


def open_labelled(image: Any, labels: Any, variables: Sequence[str] = ()) -> tuple[Scene, Ints]:
    """A scene and its class numbers (lines x samples, 0 where there is none), checked against each other."""
    scene = _open(image)
    if isinstance(scene, Scene):
        classes, place = _read_labels(labels, variables, [(scene.about.lines, scene.about.samples)])
    else:
        cube = _cube(image, scene, variables)
        same = _is_path(labels) and _is_path(image) and Path(labels) == Path(image)
        classes, place = _read_labels(
            labels, variables, [cube.shape[:2], cube.shape[1:]], scene if same else None
        )
        scene = _array_scene(image, cube, bands_first=cube.shape[:2] != classes.shape)
    if not _same_grid(place, scene.about.place):
        raise InputError(
            "The labels have other coordinates than the image. Resample them to the image's grid."
        )
    return scene, classes


def map_files(classes: Ints, file_format: Format, place: Place) -> dict[str, bytes]:
    """The contents of a map's file or files, by suffix."""
    if file_format == "GeoTIFF":
        return geotiff_files(classes, place)
    if file_format == "ENVI":
        return envi_files(classes, place)
    file = io.BytesIO()
    if file_format == "NumPy":
        np.save(file, classes)
        return {".npy": file.getvalue()}
    from scipy.io import savemat

    savemat(file, {"map": classes}, do_compression=True)
    return {".mat": file.getvalue()}


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def _name(source: Any) -> str:
    return Path(source).name if _is_path(source) else "The array"


def _open(source: Any) -> Scene | Arrays:
    if not _is_path(source):
        return {
            "array": np.ma.filled(source.astype(float), np.nan) if np.ma.isMA(source) else np.asarray(source)
        }
    path = Path(source).expanduser()
    if not path.is_file():
        raise NoImageError(f"There is no file '{path}'.")
    match FORMATS.get(path.suffix.lower()):
        case "GeoTIFF":
            return open_geotiff(path)
        case "MATLAB":
            return {name: one for name, one in read_matlab(path).items() if isinstance(one, np.ndarray)}
        case "NumPy":
            with parsing("a NumPy file of numbers"):
                return {"array": np.load(path, mmap_mode="r", allow_pickle=False)}
    if path.suffix.lower() not in _TABLES and (header := header_of(path)):
        return open_envi(path, header)
    raise NoImageError(f"{path.name} is not a GeoTIFF, .mat or .npy file, and has no ENVI header beside it.")


def _numeric(arrays: Arrays) -> Arrays:
    return {name: one for name, one in arrays.items() if one.dtype.kind in "fiub" and one.size}


def _the_one(source: Any, arrays: Arrays, variables: Sequence[str], what: str) -> NDArray[Any]:
    named = [name for name in arrays if name in variables] or list(arrays)
    if len(named) > 1:
        raise InputError(
            f"{_name(source)} has several possible {what}: {listed(named)}. Name one with --variable."
        )
    return arrays[named[0]]


def _cube(source: Any, arrays: Arrays, variables: Sequence[str]) -> NDArray[Any]:
    cubes = {name: one for name, one in _numeric(arrays).items() if one.ndim == 3}
    if not cubes:
        raise NoImageError(f"{_name(source)} holds no numbers in the shape lines x samples x bands.")
    return _the_one(source, cubes, variables, "images")


def _array_scene(source: Any, cube: NDArray[Any], bands_first: bool) -> Scene:
    cube = np.moveaxis(cube, 0, -1) if bands_first else cube
    name, (lines, samples, bands) = Path(source).name if _is_path(source) else "", cube.shape
    file_format = FORMATS.get(Path(name).suffix.lower(), "NumPy")
    return cube_scene(cube, About(name, file_format, lines, samples, band_names(bands)))


def _read_labels(
    source: Any, variables: Sequence[str], shapes: Sequence[tuple[int, ...]], loaded: Arrays | None = None
) -> tuple[Ints, Place]:
    opened, place = loaded or _open(source), Place()
    if isinstance(opened, Scene):
        if (count := len(opened.about.names)) != 1:
            raise InputError(f"{_name(source)} has {count} bands; labels are one band of class numbers.")
        place = opened.about.place
        opened = {"band": opened.read(slice(0, opened.about.lines), [0])[..., 0]}
    maps = {name: one.squeeze() if one.ndim == 3 else one for name, one in _numeric(opened).items()}
    fitting = {name: one for name, one in maps.items() if one.shape in shapes}
    if not fitting:
        found = ", ".join(" x ".join(map(str, one.shape)) for one in maps.values()) or "no numbers"
        raise InputError(
            f"The labels must be {shapes[0][0]} x {shapes[0][1]}, like the image; found {found}."
        )
    cells = np.nan_to_num(_the_one(source, fitting, variables, "label maps"), posinf=-1, neginf=-1)
    if cells.min() < 0 or cells.max() >= 2**32 or (cells.dtype.kind == "f" and (cells % 1).any()):
        raise InputError("Labels must be whole class numbers from 1, with 0 for a pixel that has no label.")
    return cells.astype(np.min_scalar_type(int(cells.max()))), place


def _same_grid(first: Place, second: Place) -> bool:
    """To within half a pixel at the corner. A file without coordinates fits any."""
    if not (first.transform and second.transform):
        return True
    pixel = float(np.hypot(first.transform[0], first.transform[3]))
    limits = pixel * np.array([1e-3, 1e-3, 0.5, 1e-3, 1e-3, 0.5])
    return bool((np.abs(np.subtract(first.transform, second.transform)) < limits).all())
