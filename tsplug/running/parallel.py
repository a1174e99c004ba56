"""Runs numbered items in batches: in this thread, on threads, on spawned processes or on a Dask cluster."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pickle import PicklingError
from typing import Any, NamedTuple

from tsplug import checks
from tsplug.errors import FitError, InputError, PluginError, TsplugError
from tsplug.progress import progress_bar

Backend = Callable[[int, Iterator[Callable[[], Any]]], Iterator[Any]]  # runs works on that many workers, in any order

BATCH_SECONDS = 0.1  # short enough for Ctrl-C and the progress bar
MOST_BATCH_ITEMS = 2_000
THREADS_REPAY_SECONDS = 0.05
PROCESSES_REPAY_SECONDS = 8.0
MOSTLY_PYTHON_SECONDS = 2e-4  # threads only slow down items that are quicker than this
MOSTLY_KERNEL_SECONDS = 1e-3  # and match processes on items that are slower than this,
FEW_CORES = 3  # until they are so many that they queue for the GIL between kernels
HOPELESS_CRASHES = 3

_ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True)
class Workers:
    """Where to run. With `n_jobs` None, all cores are used once the job proves long enough to repay starting them."""

    n_jobs: int | None = None
    cluster: Any = None  # a Dask client or cluster, or a scheduler's address
    progress: bool | None = None  # None shows a bar on a terminal only

    def __post_init__(self) -> None:
        if self.n_jobs is not None and checks.whole_number("n_jobs", self.n_jobs, -1024, 1024) == 0:
            raise InputError("n_jobs cannot be 0. Pass a number of cores, or -1 for all.")
        if self.progress is not None:
            checks.flag("progress", self.progress)

    def run[Result](self, job: Job[Result], title: str) -> list[Result]:
        """The result of each batch, in the order of the items."""
        with progress_bar(title, job.count, self.progress) as advance:
            run = _Run(job, advance)
            if (cluster := self.cluster or _configured_cluster()) is not None:
                from tsplug.running.cluster import dask_client, on_cluster, worker_threads

                with dask_client(cluster) as client:
                    run.spread(partial(on_cluster, client), worker_threads(client))
            else:
                self._on_this_machine(run)
        return [result for _, result in sorted(run.results.items())]

    def _on_this_machine(self, run: _Run[Any]) -> None:
        insists = self.n_jobs not in (None, 1) and not run.job.thread_safe
        choose = partial(self._backend_that_repays, run.job.thread_safe)
        backend = "loky" if insists else run.here(None if self.n_jobs == 1 else choose)
        if backend and (cores := _cores(self.n_jobs)) > 1:
            try:
                run.spread(partial(_on_cores, backend), cores)
            except PluginError:
                if insists:
                    raise
                for span in run.unfinished():  # nobody asked for processes, so do without them
                    run.record(span, run.job.batch(span.start, span.stop)())
        run.here(None)

    def _backend_that_repays(self, thread_safe: bool, pace: _Pace) -> str | None:
        if pace.left > PROCESSES_REPAY_SECONDS + 3 * pace.warming:
            threads_match = thread_safe and pace.each > MOSTLY_KERNEL_SECONDS and _cores(self.n_jobs) <= FEW_CORES
            return "threading" if threads_match else "loky"
        threads_repay = pace.each > MOSTLY_PYTHON_SECONDS and pace.left > THREADS_REPAY_SECONDS
        return "threading" if thread_safe and threads_repay else None


class _Pace(NamedTuple):
    """In seconds."""

    each: float
    left: float
    warming: float  # the first batch, which loaded the engine, as each new process would


@dataclass(frozen=True)
class Job[Result]:
    count: int
    batch: Callable[[int, int], Callable[[], Result]]  # makes the picklable work for items `first` to `stop - 1`
    lost: Callable[[int, TsplugError], Result]  # the result of an item that kills every process that runs it
    thread_safe: bool
    least_batch: int = 1  # for items that are far quicker together


@dataclass
class _Run[Result]:
    job: Job[Result]
    advance: Callable[[int], None]
    results: dict[int, Result] = field(default_factory=dict)  # by the batch's first item
    spans: list[range] = field(default_factory=list)  # the batches that were sent out
    next: int = 0
    batch_items: int = MOST_BATCH_ITEMS
    crashes: int = 0

    def record(self, span: range, result: Result) -> None:
        self.results[span.start] = result
        self.advance(len(span))

    def unfinished(self) -> list[range]:
        return [span for span in self.spans if span.start not in self.results]

    def here(self, choose: Callable[[_Pace], str | None] | None) -> str | None:
        """Run batches of growing size in this thread, until `choose` names a backend for the rest."""
        size, warming = self.job.least_batch, 0.0
        while self.next < self.job.count:
            span = range(self.next, min(self.next + size, self.job.count))
            started = time.perf_counter()
            self.record(span, self.job.batch(span.start, span.stop)())
            taken, self.next = time.perf_counter() - started, span.stop
            each = max(taken / len(span), 1e-9)
            self.batch_items = max(self.job.least_batch, min(MOST_BATCH_ITEMS, int(BATCH_SECONDS / each)))
            size = min(4 * size, self.batch_items)
            if span.start == 0:
                warming = taken
            elif choose and (backend := choose(_Pace(each, each * (self.job.count - self.next), warming))):
                return backend
        return None

    def spread(self, backend: Backend, workers: int) -> None:
        """Run the rest on `backend`, in batches that shrink at the end so that workers finish together."""
        largest = min(self.batch_items, self.job.count // (8 * workers))
        while self.next < self.job.count:
            size = max(1, min(largest, (self.job.count - self.next) // (2 * workers)))
            self.spans.append(range(self.next, self.next + size))
            self.next += size
        while not self._survives(backend, workers, self.unfinished()):
            for suspect in self.unfinished()[: 2 * workers]:
                self._isolate(backend, workers, suspect)

    def _isolate(self, backend: Backend, workers: int, span: range) -> None:
        """Run a batch alone and, if it kills its worker again, find the item at fault by halving."""
        if self._survives(backend, workers, [span]):
            return
        if len(span) > 1:
            halves = span[: len(span) // 2], span[len(span) // 2 :]
            self.spans[self.spans.index(span) : self.spans.index(span) + 1] = halves
            for half in halves:
                self._isolate(backend, workers, half)
            return
        self.crashes += 1
        self.record(span, self.job.lost(span.start, FitError("It crashed each worker process that ran it.")))
        if self.crashes == HOPELESS_CRASHES == len(self.results):
            raise FitError("Every worker process crashes. Run with n_jobs=1 and no cluster to see why.")

    def _survives(self, backend: Backend, workers: int, spans: list[range]) -> bool:
        from joblib.externals.loky.process_executor import BrokenProcessPool, TerminatedWorkerError

        works = (
            partial(_labelled, span, self.job.batch(span.start, span.stop), self.job.thread_safe) for span in spans
        )
        try:
            for span, result in backend(workers, works):
                self.record(span, result)
        except TerminatedWorkerError:
            return False
        except (BrokenProcessPool, PicklingError) as error:
            raise PluginError(
                f"The model or its results cannot pass between processes ({error}) "
                "Install its plugin for every worker, or run with n_jobs=1 and no cluster."
            ) from error
        return True


def _on_cores(backend: str, workers: int, works: Iterator[Callable[[], Any]]) -> Iterator[Any]:
    import joblib

    parallel = joblib.Parallel(workers, backend, batch_size=1, return_as="generator_unordered", max_nbytes=None)
    return parallel(joblib.delayed(work)() for work in works)


def _labelled[Result](span: range, work: Callable[[], Result], thread_safe: bool) -> tuple[range, Result]:
    with as_a_worker(thread_safe):
        return span, work()


@contextmanager
def as_a_worker(thread_safe: bool) -> Iterator[None]:
    """A Dask worker may have several threads, and no worker may draw a bar over its parent's."""
    with nullcontext() if thread_safe else _ONE_AT_A_TIME, progress_bar("", 0, wanted=False):
        yield


def as_failure(error: Exception) -> TsplugError:
    """An error that can be kept and sent between processes: it holds no traceback, and no class of a plugin's."""
    for kind in (InputError, FitError, PluginError):
        if isinstance(error, kind):
            return kind(str(error))
    return FitError(f"{type(error).__name__}: {error}")


def _cores(n_jobs: int | None) -> int:
    import joblib

    return int(n_jobs) if n_jobs and n_jobs > 0 else joblib.cpu_count() + 1 + int(n_jobs or -1)


def _configured_cluster() -> Any:
    """The client of an enclosing `joblib.parallel_config(backend="dask")`. Short jobs never import joblib."""
    joblib = sys.modules.get("joblib.parallel") if "distributed" in sys.modules else None
    return None if joblib is None else getattr(joblib.get_active_backend()[0], "client", None)
