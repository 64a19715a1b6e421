"""NumPy and Parquet files to their variables. Nothing is ever unpickled."""

import math
import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from weighin.errors import InputError
from weighin.tables import limits
from weighin.tables.formats.damage import parsing


def read_npy(path: Path) -> dict[str, Any]:
    with parsing("a NumPy file"), path.open("rb") as file:
        if _holds_objects(file):
            raise pickled()
        return {"array": np.load(path, allow_pickle=False)}


def read_npz(path: Path) -> dict[str, Any]:
    with parsing("a NumPy file"), zipfile.ZipFile(path) as archive:
        variables = {}
        for name in archive.namelist():
            with archive.open(name) as file:
                if _holds_objects(file):
                    raise pickled()
                file.seek(0)
                variables[name.removesuffix(".npy")] = np.lib.format.read_array(file, allow_pickle=False)
        return variables


def _holds_objects(file: IO[bytes]) -> bool:
    """From the array's header, which also shows whether it is too large."""
    npy = np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    limits.check_cells(shape[0] if shape else 1, math.prod(shape[1:]))
    limits.check_unpacked_size(math.prod(shape) * dtype.itemsize)
    return bool(dtype.hasobject)


def pickled() -> InputError:
    return InputError(
        "The file holds pickled Python objects, which can run code when loaded and are never read. "
        "Save plain arrays of numbers or text, or CSV."
    )


def read_parquet(path: Path) -> pd.DataFrame:
    try:
        import pyarrow.parquet
    except ImportError:
        raise InputError("Reading Parquet needs pyarrow: pip install 'weighin[parquet]'") from None
    with parsing("Parquet"), pyarrow.parquet.ParquetFile(path) as file:
        about = file.metadata
        limits.check_shape(about.num_rows, about.num_columns)
        limits.check_unpacked_size(
            sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        )
        frame: pd.DataFrame = file.read().to_pandas()
        return frame if frame.index.names == [None] else frame.reset_index()
