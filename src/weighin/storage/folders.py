"""Replace the files of a run as one step, and leave everything else in its folder alone.

A new run is written to a hidden draft inside the folder. One rename turns the finished draft into the
*pending* run; its files are then moved into place, the index last. Before that rename the earlier run is
untouched. After it the new run is whole: `locate` finds its files on either side of the move, and the next
write completes a move that was cut short. The folder itself is never renamed, so it can be the working
directory or a mounted volume.
"""

import hashlib
import itertools
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from weighin.errors import InputError
from weighin.storage.interrupts import cleaning_up_on_interrupt

INDEX = "result.json"
"""Marks a folder as a run. Under "weighin", its "files" holds the SHA-256 of every file that we wrote."""

_DRAFT = ".weighin-draft-"
_PENDING = ".weighin-pending"

# Less than the smallest run, so that the check refuses no disk that would have had room.
_PROBE_BYTES = 1 << 14


def check_folder(folder: Path) -> None:
    """Raise `InputError` now if a run could not be written to `folder` later. Leaves nothing behind."""
    with _draft(folder) as draft:
        (draft / "probe").write_bytes(bytes(_PROBE_BYTES))


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """An empty folder whose files, which must include the index, become the run in `folder` on success."""
    with _draft(folder) as draft:
        yield draft
        for path in files_in(draft).values():
            _flush(path)
        _settle(folder)
        try:
            draft.rename(folder / _PENDING)
            _settle(folder)
        except KeyboardInterrupt:
            _settle(folder)
            raise
        for abandoned in folder.glob(f"{_DRAFT}*"):
            shutil.rmtree(abandoned, ignore_errors=True)


@contextmanager
def replacing_file(path: Path) -> Iterator[Path]:
    """A temporary path with the same suffix, whose content becomes `path` on success."""
    with _plain_errors(path), cleaning_up_on_interrupt():
        if path.exists() and not path.is_file() and not path.is_dir():  # a device or a pipe
            yield path
            return
        target = path.resolve()
        draft = target.with_name(f"{_DRAFT}{uuid.uuid4().hex}{path.suffix}")
        with _parents_made(target.parent):
            try:
                yield draft
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)


def locate(folder: Path, name: str) -> Path:
    """Where the newest whole run in `folder` keeps one of its files."""
    pending = folder / _PENDING / name
    return pending if pending.exists() else folder / name


def read_stamp(index: Path) -> dict[str, Any] | None:
    """What weighin noted in an index, or None if the file is absent or is not ours."""
    try:
        content = json.loads(index.read_bytes())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError, RecursionError):
        return None
    match content:
        case {"weighin": {"format": int()} as stamp}:
            return dict(stamp)
    return None


def files_in(folder: Path) -> dict[str, Path]:
    """Every file under a folder, by its name there."""
    return {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _draft(folder: Path) -> Iterator[Path]:
    with _plain_errors(folder), cleaning_up_on_interrupt():
        _check_ours(folder)
        draft = folder / f"{_DRAFT}{uuid.uuid4().hex}"
        with _parents_made(folder):
            try:
                draft.mkdir()
                yield draft
            finally:
                shutil.rmtree(draft, ignore_errors=True)


def _check_ours(folder: Path) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file. A run needs a folder: choose another name.")
    is_empty = all(path.name.startswith(".weighin-") for path in folder.iterdir())
    if not is_empty and read_stamp(locate(folder, INDEX)) is None:
        raise InputError(
            f"{folder} holds files and is not a weighin run, so it is left alone. "
            "Choose a new or empty folder."
        )
    for name in _listed(folder / INDEX):
        with suppress(FileNotFoundError, IsADirectoryError, NotADirectoryError):
            # On Windows this fails for a table that is still open in Excel.
            (folder / name).open("r+b").close()


def _listed(index: Path) -> dict[str, object]:
    """The digests in an index, by file name. A name that leads out of the folder is not one of ours."""
    match read_stamp(index):
        case {"files": dict(files)}:
            inside = index.parent.resolve()
            return {name: files[name] for name in files if (inside / name).resolve().is_relative_to(inside)}
    return {}


def _settle(folder: Path) -> None:
    """Move a pending run into place. Safe to repeat from any point."""
    pending = folder / _PENDING
    if (pending / INDEX).exists():
        ours = {
            name
            for name, written in _listed(folder / INDEX).items()
            if (folder / name).is_file() and digest(folder / name) == written
        }
        for name in ours - _listed(pending / INDEX).keys():
            (folder / name).unlink()
        for name, path in files_in(pending).items():
            if name != INDEX:
                if name not in ours:
                    _keep(folder / name)
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                path.replace(folder / name)
        (pending / INDEX).replace(folder / INDEX)
    shutil.rmtree(pending, ignore_errors=True)


def _keep(path: Path) -> None:
    """Give another name to a file that the user added or edited, and that is in the way."""
    if os.path.lexists(path):
        names = (path.with_name(f"{path.stem}.kept-{count}{path.suffix}") for count in itertools.count(1))
        path.rename(next(name for name in names if not os.path.lexists(name)))


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


@contextmanager
def _parents_made(folder: Path) -> Iterator[None]:
    """Make a folder and its parents, and remove again those that stay empty."""
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    finally:
        for path in missing:
            with suppress(OSError):
                path.rmdir()


@contextmanager
def _plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        culprit = Path(error.filename or path)
        named = culprit if culprit.is_relative_to(path) and ".weighin-" not in str(culprit) else path
        raise InputError(f"Cannot write {named}: {error.strerror or error}.") from error
