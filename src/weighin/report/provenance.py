"""What is needed to repeat a run."""

import platform
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version

import numba
import numpy
import scipy


@dataclass(frozen=True)
class Provenance:
    """`command` repeats the run, in the shell or in Python. `versions` pairs a program with its version."""

    command: str = ""
    versions: tuple[tuple[str, str], ...] = ()


def current_provenance(command: str = "") -> Provenance:
    return Provenance(command, _versions())


@cache
def _versions() -> tuple[tuple[str, str], ...]:
    packages = ((package.__name__, package.__version__) for package in (numpy, scipy, numba))
    return (("weighin", version("weighin")), *packages, ("Python", platform.python_version()))
