"""Open a saved run of any kind."""

import pkgutil
from os import PathLike
from pathlib import Path
from typing import Any

from weighin.errors import InputError
from weighin.storage.folders import INDEX
from weighin.storage.runs import read_kind, read_run

# Named as text, so that opening one kind does not import the others.
KINDS = {
    "analysis": "weighin.api.result:Result",
    "bands": "weighin.api.bands:Bands",
    "selection": "weighin.api.selection:Selection",
}


def load(path: str | PathLike[str]) -> Any:
    """The result that was saved in a run's folder. Nothing in the folder is run as code."""
    folder = Path(path).expanduser()
    if folder.name == INDEX:
        folder = folder.parent
    kind = read_kind(folder)
    if kind not in KINDS:
        raise InputError(f"The run in {folder} is of a kind that this weighin does not know: {kind!r}.")
    outcome = pkgutil.resolve_name(KINDS[kind])
    return outcome(read_run(folder, outcome.record_type))
