"""What is needed to repeat a run."""

import platform
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version


@dataclass(frozen=True)
class Provenance:
    """`command` repeats the run, in the shell or in Python. `versions` pairs a program with its version."""

    command: str = ""
    versions: tuple[tuple[str, str], ...] = ()


def current_provenance(command: str = "") -> Provenance:
    return Provenance(command, _versions())


@cache
def _versions() -> tuple[tuple[str, str], ...]:
    packages = ((name, version(name)) for name in ("weighin", "numpy", "scipy", "numba"))
    return (*packages, ("Python", platform.python_version()))
