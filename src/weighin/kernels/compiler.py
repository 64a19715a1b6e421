"""How functions are compiled. Every line of a kernel lengthens a user's first run, so keep to plain loops.

`min` and `max` each cost a compilation of their own.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_rewrites": True,
    "_nrt": False,  # Kernels allocate nothing, so there are no references to count, and less to compile.
}
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_EDITION = hashlib.sha256(_SOURCES).hexdigest()[:8]


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL while running."""
    # Numba's cache notices a change to the function's own file, but not to the functions that it calls.
    function.__qualname__ += f"_{_EDITION}"
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    except RuntimeError:
        # Neither the install folder nor the user's cache can be written to.
        return cast(Function, numba.njit(nogil=True, **_OPTIONS)(function))


def part(function: Function) -> Function:
    """For a function that only kernels call. From Python it is the plain, slow function."""
    # Left as a call, it would reach one copy after compiling and another from the cache, which round apart.
    return cast(Function, numba.extending.register_jitable(forceinline=True, **_OPTIONS)(function))
