"""CSV that a spreadsheet opens with the right characters and without running anything."""

import re
from pathlib import Path

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def csv_text(frame: pd.DataFrame, index: bool = True) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe before it."""
    safe = frame.rename(index=_defuse, columns=_defuse).rename_axis([*map(_defuse, frame.index.names)])
    for at, dtype in enumerate(safe.dtypes):
        if dtype.kind == "O":
            safe.isetitem(at, safe.iloc[:, at].map(_defuse).array)
    return safe.to_csv(index=index, lineterminator="\r\n")


def write_csv(frame: pd.DataFrame, path: Path, index: bool = True) -> None:
    """Excel reads a CSV file as UTF-8 only when it starts with a byte-order mark."""
    path.write_bytes(csv_text(frame, index).encode("utf-8-sig"))


def _defuse(cell: object) -> object:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
