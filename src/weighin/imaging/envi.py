"""ENVI files: a text header beside plain binary cells."""

import math
import re
from pathlib import Path

import numpy as np

from weighin.arrays import Ints
from weighin.errors import InputError
from weighin.imaging.scene import About, Place, Scene, band_names, cube_scene, short_unit

DATA_SUFFIXES = (".img", ".dat", ".raw", ".bsq", ".bil", ".bip", "")

_TYPES = {1: "u1", 2: "i2", 3: "i4", 4: "f4", 5: "f8", 12: "u2", 13: "u4", 14: "i8", 15: "u8"}
# The order of lines (0), samples (1) and bands (2) in the file.
_ORDERS = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}
_PLACE_FIELDS = (
    "map info",
    "projection info",
    "coordinate system string",
    "geo points",
    "x start",
    "y start",
)
_FIELD = re.compile(r"^[ \t]*([^=;\n]+?)[ \t]*=[ \t]*(\{[^}]*\}|.*)", re.MULTILINE)


def header_of(path: Path) -> Path | None:
    beside = (path.with_suffix(".hdr"), path.with_suffix(".HDR"), Path(f"{path}.hdr"))
    return next((one for one in beside if one.is_file()), None)


def open_envi(path: Path, header: Path) -> Scene:
    """`path` is the header or the data file."""
    text = header.read_text("utf-8", errors="replace")
    fields = {key.lower(): value.strip() for key, value in _FIELD.findall(text)}
    data = _data_of(header) if path.suffix.lower() == ".hdr" else path
    try:
        shape = [int(fields[key]) for key in ("lines", "samples", "bands")]
        kind = np.dtype("<>"[int(fields.get("byte order", 0))] + _TYPES[int(fields["data type"])])
        order, offset = _ORDERS[fields.get("interleave", "bsq").lower()], int(fields.get("header offset", 0))
        wavelengths = tuple(map(float, _items(fields, "wavelength")))
        bad = tuple(at for at, flag in enumerate(_items(fields, "bbl")) if not float(flag))
        nodata = float(fields["data ignore value"]) if "data ignore value" in fields else None
        if min(shape) < 1 or offset < 0:
            raise ValueError("a size is not positive")
    except (KeyError, IndexError, ValueError) as error:
        raise InputError(
            f"{header.name} is not an ENVI header that can be read: a field is missing or wrong ({error})."
        ) from error
    needed = offset + math.prod(shape) * kind.itemsize
    if data.stat().st_size < needed:
        raise InputError(
            f"{data.name} has {data.stat().st_size:,} bytes, but its header describes {needed:,}."
        )
    cells = np.memmap(data, kind, "r", offset, tuple(shape[axis] for axis in order))
    about = About(
        path.name,
        "ENVI",
        shape[0],
        shape[1],
        band_names(shape[2], _items(fields, "band names")),
        wavelengths if len(wavelengths) == shape[2] else (),
        short_unit(fields.get("wavelength units", "")),
        bad,
        Place(fields=tuple((key, fields[key]) for key in _PLACE_FIELDS if key in fields)),
    )
    return cube_scene(cells.transpose(np.argsort(order)), about, nodata)


def envi_files(classes: Ints, place: Place) -> dict[str, bytes]:
    """A map's header and cells, by suffix."""
    code = next(code for code, kind in _TYPES.items() if np.dtype(kind) == classes.dtype)
    fields = {
        "samples": classes.shape[1],
        "lines": classes.shape[0],
        "bands": 1,
        "header offset": 0,
        "file type": "ENVI Standard",
        "data type": code,
        "interleave": "bsq",
        "byte order": 0,
        "data ignore value": 0,
        **dict(place.fields),
    }
    header = "ENVI\n" + "".join(f"{key} = {value}\n" for key, value in fields.items())
    return {".img": classes.astype(classes.dtype.newbyteorder("<")).tobytes(), ".hdr": header.encode()}


def _items(fields: dict[str, str], key: str) -> list[str]:
    return [item.strip() for item in fields.get(key, "").strip("{}").split(",") if item.strip()]


def _data_of(header: Path) -> Path:
    for suffix in (*DATA_SUFFIXES, *map(str.upper, DATA_SUFFIXES)):
        if (data := header.with_suffix(suffix)).is_file():
            return data
    raise InputError(
        f"There is no data file, such as {header.with_suffix('.img').name}, beside {header.name}."
    )
