"""Run tasks on threads of this process.

joblib's own threads are polled, which would cost each of an analysis's short stages up to 10 ms, and those
of `ThreadPoolExecutor` would keep an interrupted program from ending.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future
from typing import Any

# Shorter tasks than this, in seconds, spend their time handing over Python's lock.
_WORTH_THREADS = 0.008


def run_tasks(
    tasks: Sequence[Callable[..., Any]], shared: Sequence[Any], jobs: int, heavy: bool
) -> Generator[Any, None, None]:
    """Yield `task(*shared)` for each task.

    The caller works too. Its helpers join at once if the tasks are `heavy`, or else once one proves long.
    """
    futures: list[Future[Any]] = [Future() for _ in tasks]
    waiting, over, begun = deque(zip(futures, tasks, strict=True)), threading.Event(), time.monotonic()

    def work(caught: type[BaseException]) -> bool:
        nonlocal begun
        try:
            future, task = waiting.popleft()
        except IndexError:
            return False
        begun = time.monotonic()
        try:
            future.set_result(task(*shared))
        except caught as error:
            future.set_exception(error)
        return True

    def assist() -> None:
        while not heavy and (left := begun + _WORTH_THREADS - time.monotonic()) > 0:
            if over.wait(left):
                return
        while work(BaseException):
            pass

    try:
        for _ in range(min(jobs, len(tasks)) - 1):
            threading.Thread(target=assist, daemon=True).start()
        for future in futures:
            # Errors wait for their turn, so that the same one is raised for any jobs. Ctrl-C does not.
            while not future.done() and work(Exception):
                pass
            yield future.result()
    finally:
        waiting.clear()
        over.set()
