"""The saved form of a run: a readable result.json, and its records as JSON and plain arrays."""

import json
import math
import zipfile
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from weighin.errors import InputError
from weighin.storage import codec
from weighin.storage.folders import INDEX, digest, files_in, locate, read_stamp, replacing

FORMAT = 1
"""Goes up whenever a saved record or field is renamed, removed or changes its meaning."""

RECORDS = "records.json"
ARRAYS = "arrays.npz"


def write_run(
    folder: Path,
    kind: str,
    record: object,
    headline: Mapping[str, object],
    add_files: Callable[[Path], object] | None = None,
) -> None:
    """Save a tree of frozen records, all or nothing. `add_files` writes more into the folder it is given."""
    tree, arrays = codec.encode(record)
    codec.decode(tree, arrays, type(record))  # never replace a run by one that cannot be read back
    with replacing(folder) as draft:
        (draft / RECORDS).write_text(json.dumps(tree, allow_nan=False), encoding="ascii")
        np.savez(draft / ARRAYS, allow_pickle=False, **arrays)
        if add_files:
            add_files(draft)
        files = {name: digest(path) for name, path in files_in(draft).items()}
        stamp = {"format": FORMAT, "version": version("weighin"), "kind": kind, "files": files}
        (draft / INDEX).write_text(readable_json({**headline, "weighin": stamp}), encoding="utf-8")


def read_kind(folder: Path) -> str:
    """The kind that the run in `folder` was saved as."""
    return str(_stamp(folder).get("kind"))


def read_run(folder: Path, record_type: type[codec.Record]) -> codec.Record:
    """The record saved in `folder`. A file that differs from the one written is refused."""
    written = _stamp(folder).get("files")
    try:
        for name in (RECORDS, ARRAYS):
            if not isinstance(written, dict) or digest(locate(folder, name)) != written.get(name):
                raise ValueError(f"{name} has changed since it was saved")
        tree = json.loads(locate(folder, RECORDS).read_bytes())
        return codec.decode(tree, _read_arrays(locate(folder, ARRAYS)), record_type)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or folder}: {error.strerror or error}.") from error
    except (ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"The run in {folder} is damaged: {error}.") from error


def readable_json(content: object, *, ascii_only: bool = False) -> str:
    """Standard JSON, indented, with null for a number that is not finite."""
    return json.dumps(_finite(content), indent=2, ensure_ascii=ascii_only, allow_nan=False) + "\n"


def _finite(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _stamp(folder: Path) -> dict[str, Any]:
    try:
        if not folder.exists():
            raise InputError(f"There is no folder {folder}.")
        stamp = read_stamp(locate(folder, INDEX))
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from error
    if stamp is None:
        raise InputError(
            f"{folder} is not a saved run: a run is a folder with the {INDEX} that weighin wrote."
        )
    if stamp["format"] > FORMAT:
        raise InputError(
            f"The run in {folder} was saved by a newer weighin, in format {stamp['format']}. This one reads "
            f"format {FORMAT}: upgrade weighin to open it."
        )
    return stamp


def _read_arrays(path: Path) -> codec.Arrays:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > path.stat().st_size:
                raise ValueError("it unpacks to more than its own size")
            return {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
                for name in archive.namelist()
            }
    except Exception as error:  # zipfile and numpy raise a dozen kinds of error for a broken file
        raise ValueError(f"{ARRAYS} is not an archive of plain arrays") from error
