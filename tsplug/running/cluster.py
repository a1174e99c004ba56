"""Runs batches of work on a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from itertools import islice
from pickle import PicklingError, loads
from typing import Any

from joblib import parallel_config
from joblib.externals.loky.process_executor import TerminatedWorkerError

from tsplug.contract.engines import missing_modules
from tsplug.errors import InputError, PluginError

WAIT_FOR_WORKERS_SECONDS = 60


def require_dask() -> None:
    if reason := missing_modules(("distributed",), "dask"):
        raise PluginError(f"A cluster or a partitioned table needs Dask. {reason}")


def connected(cluster: Any, as_default: bool = False) -> Any:
    """The running client for a client, a cluster or a scheduler's address."""
    require_dask()
    from distributed import Client

    try:
        client = cluster if isinstance(cluster, Client) else Client(cluster, set_as_default=as_default)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(
            f"Cannot use the Dask cluster {cluster}: {error}. Start `dask scheduler`, and pass its address."
        ) from error
    if client.status != "running":
        raise InputError(f"The Dask client is {client.status}. Pass a running client, or the scheduler's address.")
    return client


@contextmanager
def dask_client(cluster: Any) -> Iterator[Any]:
    """A client that is made here is closed here."""
    client = connected(cluster)
    try:
        yield client
    finally:
        if client is not cluster:
            client.close()


def worker_threads(client: Any) -> int:
    """The threads of all the workers, once there is one."""
    probe = client.submit(int, pure=False)  # a task makes an adaptive cluster start a worker
    try:
        probe.result(WAIT_FOR_WORKERS_SECONDS)
    except TimeoutError as error:
        raise PluginError(
            f"The Dask cluster has had no worker for {WAIT_FOR_WORKERS_SECONDS} s. Start one: `dask worker`."
        ) from error
    finally:
        probe.release()
    return max(1, sum(client.nthreads().values()))


def on_cluster(client: Any, workers: int, works: Iterator[Callable[[], Any]]) -> Iterator[Any]:
    """The results as they come, with two batches out for each worker. A worker's death is raised as joblib's is."""
    from distributed import KilledWorker, as_completed

    running, finished = set(), as_completed(loop=client.loop)

    def send(count: int) -> None:
        for work in islice(works, count):
            running.add(future := client.submit(_unsealed, _sealed(work), pure=False))
            finished.add(future)

    try:
        send(2 * workers)
        for future in finished:
            result = future.result()
            running.remove(future)
            send(1)
            yield result
    except KilledWorker as error:
        raise TerminatedWorkerError(str(error)) from error
    except CancelledError as error:
        raise PluginError("The Dask cluster dropped the work. Check its scheduler, then run again.") from error
    finally:
        if running and client.status == "running":  # or a batch that kills workers would go on killing
            client.cancel(list(running))


def _sealed(work: Callable[[], Any]) -> bytes:
    """Pickled here, so that a model that cannot travel fails as a task, and not in the scheduler."""
    import cloudpickle

    try:
        return cloudpickle.dumps(work)
    except Exception as error:
        raise PicklingError(f"{error}.") from error


def _unsealed(pickled: bytes) -> Any:
    try:
        work = loads(pickled)
    except Exception as error:
        raise PicklingError(f"{type(error).__name__}: {error}.") from error
    # joblib would send a model's own parallel loops back to the cluster, whose workers may all be waiting for them.
    with parallel_config(backend="sequential"):
        return work()
