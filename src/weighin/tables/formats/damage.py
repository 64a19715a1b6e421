"""A plain message for a file that a library cannot parse."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from weighin.errors import InputError


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Parsers report damage by any exception at all, and those written in Rust by a panic."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise InputError(
            f"The file is damaged or cut short: it cannot be read as {what}. Save it again."
        ) from error
