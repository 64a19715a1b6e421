"""Run independent pieces of work on threads, or on whichever joblib backend is active."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import joblib
import numpy as np
import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the controller below sees it)
from threadpoolctl import ThreadpoolController

from weighin import cluster, threads
from weighin.errors import InputError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Python's lock leaves no more threads than this busy.
_MOST_THREADS = 4

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the tasks done and the tasks in all."""


@dataclass(frozen=True)
class Runner:
    """Where tasks run and who hears of their progress. `jobs` is the most threads, or -1 for all.

    Short tasks run one after another regardless, because threads would mostly wait for Python's lock.
    """

    jobs: int | None = None
    progress: Progress | None = None
    _sent: dict[object, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.jobs is not None and (not isinstance(self.jobs, int | np.integer) or self.jobs == 0):
            raise InputError(f"jobs must be a number of threads, or -1 for every core; got {self.jobs!r}.")

    def map(
        self,
        stage: str,
        function: Callable[..., Outcome],
        items: Sequence[Item],
        *shared: Any,
        heavy: bool = False,
    ) -> list[Outcome]:
        """`function(item, *shared)` for each item, in order.

        A cluster receives `shared` once, so big arrays belong there. `function` must be importable and
        take its randomness from its item: the outcome then does not depend on where it runs.
        `heavy` tasks spend their time in kernels or on long arrays, so threads pay even when they are short.
        """
        tasks = [partial(_run, function, item) for item in items]
        outcomes: list[Outcome] = []
        self._tell(stage, 0, len(tasks))
        with one_blas_thread(), closing(self._start(tasks, shared, heavy)) as running:
            for outcome in running:
                outcomes.append(outcome)
                self._tell(stage, len(outcomes), len(tasks))
        return outcomes

    def _start(self, tasks: Sequence[Callable[..., Any]], shared: Sequence[Any], heavy: bool) -> Any:
        backend, _ = joblib.parallel.get_active_backend(prefer="threads")
        if hasattr(backend, "client"):
            return cluster.run_tasks(backend, tasks, shared, self._sent)
        jobs = backend.effective_n_jobs(self.jobs or min(joblib.cpu_count(), _MOST_THREADS))
        if jobs == 1 or len(tasks) < 2:
            return (task(*shared) for task in tasks)
        if getattr(backend, "uses_threads", False):
            return threads.run_tasks(tasks, shared, jobs, heavy)
        return joblib.Parallel(jobs, return_as="generator")(joblib.delayed(task)(*shared) for task in tasks)

    def _tell(self, stage: str, done: int, total: int) -> None:
        if self.progress and total:
            self.progress(stage, done, total)


def _run(function: Callable[..., Outcome], item: object, *shared: Any) -> Outcome:
    with one_blas_thread():  # again here, for a worker in another process
        return function(item, *shared)


class _BlasLimit:
    """The limit is one setting for the whole process, so the first holder sets it and the last lifts it."""

    def __init__(self) -> None:
        self._controller = ThreadpoolController()
        self._lock = threading.Lock()
        self._holders = 0
        self._limit: Any = None

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._holders:
                self._limit = self._controller.limit(limits=1, user_api="blas")
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._limit.restore_original_limits()


_BLAS_LIMIT = _BlasLimit()


def one_blas_thread() -> AbstractContextManager[None]:
    """Hold BLAS to one thread: the matrices are small, and sums then round alike for any jobs."""
    return _BLAS_LIMIT.held()


def generator(seed: int, *path: int) -> np.random.Generator:
    """The random generator for one task, named by a path of numbers under the run's seed."""
    check_seed(seed)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=path))


def check_seed(seed: object) -> None:
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"The seed must be a whole number, 0 or more; got {seed!r}.")
