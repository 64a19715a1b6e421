"""Run tasks on threads of this process.

joblib's own threads are polled, which would cost each of an analysis's short stages up to 10 ms, and those
of `ThreadPoolExecutor` would keep an interrupted program from ending.
"""

import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any

# Shorter tasks than this, in seconds, spend their time handing over Python's lock.
_WORTH_THREADS = 0.008


def run_tasks(
    tasks: Sequence[Callable[..., Any]], shared: Sequence[Any], jobs: int
) -> Generator[Any, None, None]:
    """Yield `task(*shared)` for each task. One thread starts, and the others join once a task proves long."""
    futures: list[Future[Any]] = [Future() for _ in tasks]
    waiting, idle = deque(zip(futures, tasks, strict=True)), min(jobs, len(tasks)) - 1

    def work() -> None:
        with suppress(IndexError):
            while True:
                future, task = waiting.popleft()
                try:
                    future.set_result(task(*shared))
                except BaseException as error:
                    future.set_exception(error)

    try:
        threading.Thread(target=work, daemon=True).start()
        for future in futures:
            if idle and not wait([future], _WORTH_THREADS).done:
                for _ in range(idle):
                    threading.Thread(target=work, daemon=True).start()
                idle = 0
            yield future.result()
    finally:
        waiting.clear()
