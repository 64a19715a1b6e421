"""Run tasks on a Dask cluster. Dask is imported only when one is in use."""

import hashlib
import pickle
import uuid
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import joblib

from weighin.errors import InputError

_CONNECT_SECONDS = 5

# How many shared values stay on the cluster for later stages. The least recently used goes first.
_KEPT = 32


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Make the scheduler at `address` joblib's backend."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('A cluster needs Dask: pip install "weighin[dask]".') from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client, joblib.parallel_config(backend="dask", client=client):
        yield


def run_tasks(
    backend: Any, tasks: Sequence[Callable[..., Any]], shared: Sequence[Any], sent: dict[object, Any]
) -> Generator[Any, None, None]:
    """Yield `task(*shared)` for each task. `sent` remembers what the cluster already holds.

    joblib's own dispatch is passed over, because it scatters big arguments to one worker, and they are lost
    with it.
    """
    from distributed import KilledWorker
    from distributed.client import FutureCancelledError

    try:
        backend.effective_n_jobs(-1)  # waits a few seconds for the first worker
    except TimeoutError as error:
        raise InputError("The Dask cluster has no workers. Start one with `dask worker ADDRESS`.") from error
    client = backend.client
    arguments = [_send(client, value, sent) for value in shared]
    futures = [client.submit(task, *arguments, key=f"weighin-{uuid.uuid4().hex}") for task in tasks]
    try:
        with backend.retrieval_context():
            for future in futures:
                yield future.result()
    except KilledWorker as error:
        raise InputError("The same task stopped several Dask workers; they may need more memory.") from error
    except FutureCancelledError as error:
        raise InputError("The Dask scheduler was lost, or it cancelled the run.") from error
    finally:
        for future in futures:
            future.release()


def _send(client: Any, value: object, sent: dict[object, Any]) -> Any:
    """A future of `value`. It travels as a task, so the scheduler can make it again if a worker dies."""
    import dask
    from distributed.protocol.pickle import dumps

    payload = dumps(value)
    identity = (client.id, hashlib.sha256(payload).digest())
    future = sent.pop(identity, None)
    if future is None:
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            future = client.submit(pickle.loads, payload, key=f"weighin-data-{uuid.uuid4().hex}")
    sent[identity] = future
    for old in list(sent)[:-_KEPT]:
        del sent[old]
    return future
