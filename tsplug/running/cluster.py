"""joblib's Dask backend, mended where it would hang or bypass the cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager
from functools import partial
from pickle import PicklingError, loads
from typing import Any

from joblib import parallel_config
from joblib._dask import DaskDistributedBackend
from joblib.externals.loky.process_executor import BrokenProcessPool, TerminatedWorkerError

from tsplug.errors import InputError, PluginError
from tsplug.plugin_system import registry

WAIT_FOR_WORKERS_SECONDS = 60


@contextmanager
def dask_backend(cluster: Any) -> Iterator[DaskDistributedBackend]:
    """The backend for a client, a cluster or a scheduler's address. A client that is made here is closed here."""
    if reason := registry.missing_modules(("distributed",), "dask"):
        raise PluginError(f"A cluster needs Dask. {reason}")
    from distributed import Client

    with ExitStack() as stack:
        client = cluster
        if not isinstance(cluster, Client):
            try:
                client = Client(cluster, set_as_default=False)
            except (OSError, TypeError, ValueError) as error:
                raise InputError(
                    f"Cannot use the Dask cluster {cluster}: {error}. Start `dask scheduler`, and pass its address."
                ) from error
            stack.callback(client.close)
        if client.status != "running":
            raise InputError(f"The Dask client is {client.status}. Pass a running client, or the scheduler's address.")
        yield _Backend(client=client, wait_for_workers_timeout=WAIT_FOR_WORKERS_SECONDS)


class _Backend(DaskDistributedBackend):
    def sealed(self, work: Callable[[], Any]) -> Callable[[], Any]:
        """`work`, pickled here, because joblib would lose a failure to pickle it and wait for ever."""
        import cloudpickle

        try:
            return partial(_unsealed, cloudpickle.dumps(work))
        except Exception as error:
            raise PicklingError(f"{error}.") from error

    def effective_n_jobs(self, n_jobs: int) -> int:
        try:
            return max(2, super().effective_n_jobs(n_jobs))  # given one job, joblib would run it all in this process
        except TimeoutError as error:
            raise PluginError(
                f"The Dask cluster has had no worker for {self.wait_for_workers_timeout} s. Start one: `dask worker`."
            ) from error

    def abort_everything(self, ensure_ready: bool = True) -> None:
        # joblib only stops listening, so the tasks would go on, and one that kills workers would go on killing.
        super().abort_everything(ensure_ready)
        if self.client.status == "running":
            self.client.cancel(list(self._results))

    def submit(self, func: Any, callback: Any = None) -> Future[Any]:
        # joblib does not call back for a task that Dask itself gave up on, and would wait for ever.
        future = super().submit(func, callback)
        future.add_done_callback(lambda done: done.exception() and callback(_as_loky_says(done.exception())))
        return future

    def retrieve_result_callback(self, out: Any) -> Any:
        if isinstance(out, CancelledError):
            raise PluginError("The Dask cluster dropped the work. Check its scheduler, then run again.") from out
        return super().retrieve_result_callback(out)


def _unsealed(pickled: bytes) -> Any:
    try:
        work = loads(pickled)
    except Exception as error:
        raise PicklingError(f"{type(error).__name__}: {error}.") from error
    # joblib would send a model's own parallel loops back to the cluster, whose workers may all be waiting for them.
    with parallel_config(backend="sequential"):
        return work()


def _as_loky_says(error: BaseException) -> Exception:
    from distributed import KilledWorker

    kind = TerminatedWorkerError if isinstance(error, KilledWorker) else BrokenProcessPool
    return kind(f"{type(error).__name__}: {error}.")
