"""Ctrl-C may end a program outright, except while it has a draft on disk to remove."""

import signal
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any


@contextmanager
def interrupt_handled_by(handler: Any, *, instead_of: Any) -> Iterator[None]:
    """Exchange one SIGINT handler for another for a while. Any third handler is left in place."""
    if (
        threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGINT) != instead_of
    ):
        yield
        return
    signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, instead_of)


def cleaning_up_on_interrupt() -> AbstractContextManager[None]:
    return interrupt_handled_by(signal.default_int_handler, instead_of=signal.SIG_DFL)
