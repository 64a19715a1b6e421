"""GeoTIFF files, through rasterio."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.errors import InputError
from weighin.imaging.scene import About, Place, Scene, band_names, short_unit
from weighin.tables.formats.damage import parsing


def open_geotiff(path: Path) -> Scene:
    rasterio = _rasterio()

    def opened() -> Any:
        # Naming the driver keeps GDAL from following a disguised VRT file to other files or to addresses.
        return rasterio.open(path.resolve(), driver="GTiff")

    def read(lines: slice, bands: Sequence[int]) -> Floats:
        window = ((lines.start, lines.stop), (0, about.samples))
        with parsing("a GeoTIFF"), opened() as file:
            cells = file.read([at + 1 for at in bands], window=window, masked=True, out_dtype=float)
        return np.asarray(np.moveaxis(np.ma.masked_invalid(cells).filled(np.nan), 0, -1))

    with parsing("a GeoTIFF"), opened() as file:
        names = band_names(file.count, file.descriptions)
        wavelengths, unit = _wavelengths(file)
        about = About(
            path.name, "GeoTIFF", file.height, file.width, names, wavelengths, unit, (), _place(file)
        )
    return Scene(about, read)


def geotiff_files(classes: Ints, place: Place) -> dict[str, bytes]:
    rasterio = _rasterio()
    profile = {
        "driver": "GTiff",
        "height": classes.shape[0],
        "width": classes.shape[1],
        "count": 1,
        "dtype": classes.dtype,
        "nodata": 0,
        "compress": "deflate",
        "crs": place.crs or None,
        "transform": rasterio.Affine(*place.transform) if place.transform else None,
        "gcps": [rasterio.control.GroundControlPoint(*point) for point in place.points] or None,
    }
    with warnings.catch_warnings(), rasterio.MemoryFile() as memory:
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        with memory.open(**profile) as file:
            file.write(classes, 1)
        return {".tif": memory.read()}


def _rasterio() -> Any:
    try:
        import rasterio.control
    except ImportError:
        raise InputError("GeoTIFF files need rasterio: pip install 'weighin[raster]'") from None
    return rasterio


def _place(file: Any) -> Place:
    points, crs = file.gcps if file.gcps[0] else ((), file.crs)
    return Place(
        crs.to_wkt() if crs else "",
        () if file.transform.is_identity else tuple(file.transform)[:6],
        tuple(tuple(map(float, (one.row, one.col, one.x, one.y, one.z or 0))) for one in points),
    )


def _wavelengths(file: Any) -> tuple[tuple[float, ...], str]:
    """From the tags that GDAL copies from an ENVI header, or else from its own."""
    for domain, key in ((None, "wavelength"), ("IMAGERY", "CENTRAL_WAVELENGTH_UM")):
        tags = [file.tags(band, ns=domain) for band in file.indexes]
        with suppress(KeyError, ValueError):
            unit = "µm" if domain else short_unit(tags[0].get("wavelength_units", ""))
            return tuple(float(one[key]) for one in tags), unit
    return (), ""
