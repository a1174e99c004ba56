"""Compiles kernels ahead of their use, side by side on the cores."""

import multiprocessing
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from contextvars import ContextVar
from io import StringIO

from tsplug.plugin_system import registry
from tsplug.progress import progress_bar

_needed: ContextVar[list[str] | None] = ContextVar("needed", default=None)


@contextmanager
def side_by_side(*warm_ups: str) -> Iterator[None]:
    """If the block meets a kernel that is not compiled yet, these warm-ups run first. Name the longest first."""
    token = _needed.set(list(warm_ups) if _needed.get() is None else _needed.get())
    try:
        yield
    finally:
        _needed.reset(token)


def warm_what_is_needed() -> bool:
    """Run the warm-ups of the block that this is called in, once, if there are cores to share them. Says if it did."""
    import joblib

    needed = _needed.get()
    if needed is None or len(needed) < 2 or multiprocessing.parent_process() is not None or joblib.cpu_count() < 2:
        return False
    names, needed[:] = needed.copy(), []
    warm(names)
    return True


def warm(names: Sequence[str]) -> None:
    """Run the plugins' warm-ups of these names, in other processes."""
    import joblib

    workers = min(len(names), joblib.cpu_count())
    running = joblib.Parallel(workers, "loky", return_as="generator_unordered", batch_size=1, pre_dispatch="n_jobs")
    with progress_bar("Compiling", len(names)) as advance:
        for _ in running(map(joblib.delayed(_warm_here), names)):
            advance(1)


def _warm_here(name: str) -> None:
    with redirect_stderr(StringIO()):  # the caller has given the notice
        registry.current().find("warm_ups", name, "warm-up")()
