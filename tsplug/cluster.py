"""joblib's Dask backend, mended where it would hang or bypass the cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager
from functools import partial
from pickle import PicklingError, loads
from typing import Any

from joblib._dask import DaskDistributedBackend
from joblib.externals.loky.process_executor import BrokenProcessPool, TerminatedWorkerError

from tsplug import registry
from tsplug.errors import InputError, PluginError


@contextmanager
def dask_backend(cluster: Any) -> Iterator[DaskDistributedBackend]:
    """The backend for a client, a cluster or a scheduler's address. A client that is made here is closed here."""
    if reason := registry.missing_modules(("distributed",), "dask"):
        raise PluginError(f"A cluster needs Dask. {reason}")
    from distributed import Client

    with ExitStack() as stack:
        try:
            client = cluster
            if not isinstance(cluster, Client):
                client = Client(cluster, set_as_default=False)
                stack.callback(client.close)
            backend = _Backend(client=client, wait_for_workers_timeout=60)
            backend.effective_n_jobs(-1)
        except (OSError, TypeError, ValueError) as error:
            raise InputError(
                f"Cannot use the Dask cluster {cluster}: {str(error).splitlines()[0]} "
                "Start `dask scheduler` and at least one `dask worker`, and pass the scheduler's address."
            ) from error
        yield backend


class _Backend(DaskDistributedBackend):
    def sealed(self, work: Callable[[], Any]) -> Callable[[], Any]:
        """`work`, pickled here, because joblib would lose a failure to pickle it and wait for ever."""
        import cloudpickle

        try:
            return partial(_unsealed, cloudpickle.dumps(work))
        except Exception as error:
            raise PicklingError(f"{error}.") from error

    def effective_n_jobs(self, n_jobs: int) -> int:
        # Given one job, joblib would run everything in this process.
        return max(2, super().effective_n_jobs(n_jobs))

    def submit(self, func: Any, callback: Any = None) -> Future[Any]:
        # joblib does not call back for a task that Dask itself gave up on, and would wait for ever.
        future = super().submit(func, callback)
        future.add_done_callback(lambda done: done.exception() and callback(_as_loky_says(done.exception())))
        return future

    def retrieve_result_callback(self, out: Any) -> Any:
        if isinstance(out, CancelledError):
            raise PluginError(f"The Dask cluster dropped the work: {out} Check its scheduler, then run again.")
        return super().retrieve_result_callback(out)


def _unsealed(pickled: bytes) -> Any:
    try:
        work = loads(pickled)
    except Exception as error:
        raise PicklingError(f"{type(error).__name__}: {error}.") from error
    return work()


def _as_loky_says(error: BaseException) -> Exception:
    from distributed import KilledWorker

    kind = TerminatedWorkerError if isinstance(error, KilledWorker) else BrokenProcessPool
    return kind(f"{type(error).__name__}: {error}.")
