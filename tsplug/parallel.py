"""Runs numbered items in batches: in this thread, on threads, on spawned processes or on a Dask cluster."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pickle import PicklingError
from typing import Any, Generic, TypeVar

from tsplug import checks
from tsplug.errors import FitError, InputError, PluginError, TsplugError

Result = TypeVar("Result")

BATCH_SECONDS = 0.1  # short enough for Ctrl-C and the progress bar
MOST_BATCH_ITEMS = 2_000
THREADS_REPAY_SECONDS = 0.05
PROCESSES_REPAY_SECONDS = 8.0
GIL_BOUND_SECONDS = 2e-4  # an item quicker than this is mostly Python, which threads only slow down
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

    def run(self, job: Job[Result], title: str) -> list[Result]:
        """The result of each batch, in the order of the items."""
        with _progress_bar(title, job.count, self.progress) as advance:
            run = _Run(job, advance)
            if (cluster := self.cluster or _configured_cluster()) is not None:
                from tsplug.cluster import dask_backend

                with dask_backend(cluster) as backend:
                    run.spread(backend, backend.effective_n_jobs(-1))
            else:
                self._on_this_machine(run)
        return [result for _, result in sorted(run.results.items())]

    def _on_this_machine(self, run: _Run[Any]) -> None:
        threads = run.job.thread_safe
        if threads or self.n_jobs in (None, 1):
            run.here(until_worth_spreading=self.n_jobs != 1)
        if run.next < run.job.count and (cores := _cores(self.n_jobs)) > 1:
            try:
                run.spread("threading" if threads else "loky", cores)
            except PluginError:
                if self.n_jobs is not None:
                    raise
                for span in run.unfinished():  # nobody asked for processes, so do without them
                    run.record(span, run.job.batch(span.start, span.stop)())
        run.here(until_worth_spreading=False)


@dataclass(frozen=True)
class Job(Generic[Result]):
    count: int
    batch: Callable[[int, int], Callable[[], Result]]  # makes the picklable work for items `first` to `stop - 1`
    lost: Callable[[int, TsplugError], Result]  # the result of an item that kills every process that runs it
    thread_safe: bool


@dataclass
class _Run(Generic[Result]):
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

    def here(self, until_worth_spreading: bool) -> None:
        """Run batches of growing size in this thread, timing them."""
        size, warming = 1, 0.0
        while self.next < self.job.count:
            span = range(self.next, min(self.next + size, self.job.count))
            started = time.perf_counter()
            self.record(span, self.job.batch(span.start, span.stop)())
            taken, self.next = time.perf_counter() - started, span.stop
            each = max(taken / len(span), 1e-9)
            self.batch_items = max(1, min(MOST_BATCH_ITEMS, int(BATCH_SECONDS / each)))
            size = min(4 * size, self.batch_items)
            if span.start == 0:
                warming = taken  # includes loading the engine, which each new process would repeat
            elif until_worth_spreading and self._worth_spreading(each, warming):
                return

    def _worth_spreading(self, each: float, warming: float) -> bool:
        left = each * (self.job.count - self.next)
        if self.job.thread_safe:
            return each > GIL_BOUND_SECONDS and left > THREADS_REPAY_SECONDS
        return left > PROCESSES_REPAY_SECONDS + 3 * warming

    def spread(self, backend: Any, workers: int) -> None:
        """Run the rest on joblib's `backend`, in batches that shrink towards the end so that workers finish together."""
        largest = min(self.batch_items, self.job.count // (8 * workers))
        while self.next < self.job.count:
            size = max(1, min(largest, (self.job.count - self.next) // (2 * workers)))
            self.spans.append(range(self.next, self.next + size))
            self.next += size
        while not self._survives(backend, workers, self.unfinished()):
            for suspect in self.unfinished()[: 2 * workers]:
                self._isolate(backend, workers, suspect)

    def _isolate(self, backend: Any, workers: int, span: range) -> None:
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

    def _survives(self, backend: Any, workers: int, spans: list[range]) -> bool:
        import joblib
        from joblib.externals.loky.process_executor import BrokenProcessPool, TerminatedWorkerError

        # The data travel inside the function. joblib would scatter large arguments to one Dask worker, and lose them
        # with it.
        calls = (
            joblib.delayed(partial(_labelled, span, self.job.batch(span.start, span.stop), self.job.thread_safe))()
            for span in spans
        )
        parallel = joblib.Parallel(workers, backend, batch_size=1, return_as="generator_unordered", max_nbytes=None)
        try:
            for span, result in parallel(calls):
                self.record(span, result)
        except TerminatedWorkerError:
            return False
        except (BrokenProcessPool, PicklingError) as error:
            raise PluginError(
                f"The model or its results cannot pass between processes ({error}) "
                "Install its plugin for every worker, or run with n_jobs=1 and no cluster."
            ) from error
        return True


def _labelled(span: range, work: Callable[[], Result], thread_safe: bool) -> tuple[range, Result]:
    if thread_safe:
        return span, work()
    with _ONE_AT_A_TIME:  # a Dask worker may have several threads
        return span, work()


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


@contextmanager
def _progress_bar(title: str, total: int, wanted: bool | None) -> Iterator[Callable[[int], None]]:
    if not (sys.stderr is not None and sys.stderr.isatty() if wanted is None else wanted):
        yield lambda done: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=wanted is None, redirect_stdout=False) as bar:
        yield partial(bar.advance, bar.add_task(escape(title), total=total))
