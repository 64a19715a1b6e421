"""The way in: any file, frame or array to a table."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from weighin.errors import InputError
from weighin.tables.files import file_table
from weighin.tables.frames import IN_MEMORY, as_frame, frame_table, turned
from weighin.tables.pairs import join_pair
from weighin.tables.records import ReadOptions, Table

DEFAULTS = ReadOptions()


def load_table(source: Any, options: ReadOptions = DEFAULTS) -> Table:
    """The table in a file (a path, or "-" for standard input), a pandas or polars frame, or an array."""
    if options.decimal not in (None, ".", ","):
        raise InputError(f"--decimal takes '.' or ',', not '{options.decimal}'.")
    if isinstance(source, str | os.PathLike):
        return file_table(Path(source), options)
    frame = as_frame(source)
    if options.transpose and not frame.empty:
        return frame_table(turned(frame), options, replace(IN_MEMORY, transposed=True))
    return frame_table(frame, options)


def table_from_arrays(X: Any, y: Any, options: ReadOptions = DEFAULTS) -> tuple[Table, list[str]]:
    """One table from inputs and targets given apart, and the names of its targets."""
    return join_pair(X, y, options)
