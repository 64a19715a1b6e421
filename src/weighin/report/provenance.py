"""What is needed to repeat a run."""

import platform
from dataclasses import dataclass
from importlib.metadata import version


@dataclass(frozen=True)
class Provenance:
    """`command` repeats the run, in the shell or in Python. `versions` pairs a program with its version."""

    command: str = ""
    versions: tuple[tuple[str, str], ...] = ()


def current_provenance(command: str = "") -> Provenance:
    packages = ((name, version(name)) for name in ("weighin", "numpy", "scipy", "numba"))
    return Provenance(command, (*packages, ("Python", platform.python_version())))
