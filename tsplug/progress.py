"""A progress bar on standard error. Only the outermost job of a process draws one."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

QUIET_SECONDS = 0.3  # a quicker job draws no bar unless it was asked for

_OUTERMOST = threading.Lock()


@contextmanager
def progress_bar(title: str, total: int, wanted: bool | None = None) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each number of items done. `wanted=None` draws on a terminal only."""
    with ExitStack() as stack:
        if outermost := _OUTERMOST.acquire(blocking=False):
            stack.callback(_OUTERMOST.release)
        shown = outermost and (sys.stderr is not None and sys.stderr.isatty() if wanted is None else wanted)
        due, done = time.monotonic() + QUIET_SECONDS * (not wanted), 0
        update: Callable[[int], None] | None = None

        def advance(items: int) -> None:
            nonlocal done, update
            done += items
            if shown and (update or time.monotonic() >= due):
                update = update or stack.enter_context(_drawn(title, total, transient=not wanted))
                update(done)

        advance(0)
        yield advance


@contextmanager
def _drawn(title: str, total: int, transient: bool) -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=transient, redirect_stdout=False) as bar:
        task = bar.add_task(escape(title), total=total)
        yield lambda done: bar.update(task, completed=done)
