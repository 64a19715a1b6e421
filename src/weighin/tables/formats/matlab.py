"""MATLAB files to their variables."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from weighin.tables import limits
from weighin.tables.formats.damage import parsing
from weighin.tables.formats.matlab_tags import HEADER_BYTES, check_tags


def load_matlab(path: Path) -> dict[str, Any]:
    """Every variable as mat-io gives it, once the file is known to be sound and within the limits."""
    import matio

    with parsing("a MATLAB file"):
        if _is_version_5(_header(path)):
            check_tags(path.read_bytes())
        else:
            shapes = [shape for shape, _ in dict(matio.whosmat(str(path))).values()]
            limits.check_unpacked_size(8 * sum(math.prod(map(int, shape)) for shape in shapes))
        return dict(matio.load_from_mat(str(path)))


def read_matlab(path: Path) -> dict[str, Any]:
    """The arrays and tables. A structure's fields are variables too, named as in MATLAB: `data.X`."""
    with parsing("a MATLAB file"):
        loaded = _load_arrays(path) if _has_only_arrays(_header(path)) else load_matlab(path)
        found = (_values(name, value) for name, value in loaded.items() if not name.startswith("__"))
        return {name: value for values in found for name, value in values.items()}


def _header(path: Path) -> bytes:
    limits.check_file_size(path.stat().st_size)
    with path.open("rb") as file:
        return file.read(HEADER_BYTES)


def _is_version_5(header: bytes) -> bool:
    """Decided as the readers decide it: version 4 starts with a zero among four bytes, and 7.3 says 2."""
    return 0 not in header[:4] and header[124 + (header[126] == ord("I"))] != 2


def _has_only_arrays(header: bytes) -> bool:
    """Tables, strings and categories are kept in a subsystem, whose offset the header gives."""
    return _is_version_5(header) and not header[116:124].strip(b"\0 ")


def _load_arrays(path: Path) -> dict[str, Any]:
    """By SciPy, since mat-io cannot read the non-ASCII text that SciPy writes."""
    import scipy.io

    check_tags(path.read_bytes())
    codec = "utf-16-le" if _header(path).endswith(b"IM") else "utf-16-be"
    loaded = dict(scipy.io.loadmat(path, appendmat=False, uint16_codec=codec))
    logical = [name for name, _, kind in scipy.io.whosmat(path, appendmat=False) if kind == "logical"]
    return loaded | {name: loaded[name].astype(bool) for name in logical}


def _values(name: str, value: Any) -> dict[str, Any]:
    if isinstance(value, pd.DataFrame):
        frame = value if isinstance(value.index, pd.RangeIndex) else value.reset_index()
        return {name: frame.apply(lambda column: column.map(_cell) if column.dtype == object else column)}
    if isinstance(value, pd.Categorical):
        return {name: np.asarray(value, dtype=object)}
    if hasattr(value, "toarray"):
        limits.check_cells(*value.shape)
        return {name: value.toarray()}
    if type(value) is not np.ndarray:
        return {}
    fields = value.dtype.names
    if fields and value.size == 1:
        found = (_values(f"{name}.{field}", value[field].item()) for field in fields)
        return {key: one for values in found for key, one in values.items()}
    if fields:
        return {name: pd.DataFrame({field: list(map(_cell, value[field].flat)) for field in fields})}
    return {name: np.frompyfunc(_cell, 1, 1)(value) if value.dtype == object and value.ndim else value}


def _cell(cell: Any) -> Any:
    """Each cell of a cell array comes wrapped in an array of its own."""
    if not isinstance(cell, np.ndarray):
        return cell if isinstance(cell, str | float | int) else None
    if cell.size == 1 and cell.dtype.kind in "fiubUT":
        return cell.item()
    return None if cell.size == 0 else f"array of {cell.size}"
