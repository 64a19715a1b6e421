"""Run independent pieces of work on threads, or on whichever joblib backend is active."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import joblib
import numpy as np
import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the controller below sees it)
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the tasks done and the tasks in all."""


@dataclass(frozen=True)
class Runner:
    """Where tasks run and who hears of their progress. `jobs=None` uses every core."""

    jobs: int | None = None
    progress: Progress | None = None

    def map(
        self, stage: str, function: Callable[..., Outcome], items: Sequence[Item], *shared: Any
    ) -> list[Outcome]:
        """`function(item, *shared)` for each item, in order.

        A cluster receives `shared` once, so big arrays belong there. `function` must be importable and
        take its randomness from its item: the outcome then does not depend on where it runs.
        """
        outcomes: list[Outcome] = []
        with one_blas_thread():
            parallel = joblib.Parallel(n_jobs=self.jobs or -1, prefer="threads", return_as="generator")
            for outcome in parallel(joblib.delayed(function)(item, *shared) for item in items):
                outcomes.append(outcome)
                if self.progress:
                    self.progress(stage, len(outcomes), len(items))
        return outcomes


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread: the matrices are small, and sums then round alike for any jobs."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


def generator(seed: int, *path: int) -> np.random.Generator:
    """The random generator for one task, named by a path of numbers under the run's seed."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=path))
