"""Which inputs of a table matter, in which direction, and can that be trusted?"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from weighin.api.analysis import analyze
    from weighin.api.bands import bands
    from weighin.api.explain import explain
    from weighin.api.loading import load
    from weighin.api.reading import read_table
    from weighin.api.result import Result
    from weighin.api.selection import select
    from weighin.errors import InputError
    from weighin.network.network import Network
    from weighin.tables.examples import example

__all__ = [
    "InputError",
    "Network",
    "Result",
    "analyze",
    "bands",
    "example",
    "explain",
    "load",
    "read_table",
    "select",
]
__version__: str

# Each name is imported on first use, so that `weighin --help` does not wait for numpy and pandas.
_HOMES = {
    "InputError": "errors",
    "Network": "network.network",
    "Result": "api.result",
    "analyze": "api.analysis",
    "bands": "api.bands",
    "example": "tables.examples",
    "explain": "api.explain",
    "load": "api.loading",
    "read_table": "api.reading",
    "select": "api.selection",
}

if not TYPE_CHECKING:  # type checkers would otherwise accept any name

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        if name in _HOMES:
            return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
