"""Writes for a reader: results on standard output, and notes on standard error."""

import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    import pandas as pd

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
MOST_NOTES = 10
UNWRAPPED = 10_000  # columns, for output that is not a terminal


_results: list[TextIO] = []


@contextmanager
def chatter_set_aside() -> Iterator[None]:
    """Sends what models print, such as the trace of a search, to standard error, where it cannot spoil a result."""
    _results.append(sys.stdout)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _results.pop()


def results() -> TextIO:
    """Standard output."""
    return _results[0] if _results else sys.stdout


def show(text: str, stream: TextIO | None = None) -> None:
    """Print text that may hold a file's content, whose control characters must not reach the terminal."""
    stream = stream or results()
    text = CONTROLS.sub(lambda found: repr(found[0])[1:-1], text)
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def say(text: str) -> None:
    show(text, sys.stderr)


def note(text: str) -> None:
    say(f"Note: {text}")


def notes(texts: Iterable[str], kind: str = "Note") -> None:
    """The first few of `texts`, and a count of the rest."""
    listed = list(dict.fromkeys(texts))
    for text in listed[:MOST_NOTES]:
        say(f"{kind}: {text}")
    if len(listed) > MOST_NOTES:
        say(f"{kind}: ... and {len(listed) - MOST_NOTES:,} more.")


def by_series(table: pd.DataFrame) -> Iterable[str]:
    """A line for each row of failures, whose last column is the text and whose others say where."""
    from tsplug.reports.tables import rounded

    return (
        f"{', '.join(filter(None, row[:-1]))}: {row[-1]}"
        for row in rounded(table.astype(object)).itertuples(index=False)
    )


@contextmanager
def failures_reported() -> Iterator[None]:
    """Hides the library's warning that points to `.failures`, since the command lists them itself."""
    from tsplug.backtesting import FailureWarning

    with warnings.catch_warnings(action="ignore", category=FailureWarning):
        yield


def figures(table: pd.DataFrame) -> str:
    """A table of numbers, in full."""
    from tsplug.reports.tables import rounded

    return rounded(table).to_string(index=False) if len(table) else "There are no rows."


def prose(table: pd.DataFrame) -> str:
    """A table of words, wrapped to the terminal's width."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from tsplug.reports.tables import rounded

    columns = (Column(Text(str(name)), overflow="fold", no_wrap=not at) for at, name in enumerate(table.columns))
    laid_out = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, safe_box=True)
    for row in rounded(table).itertuples(index=False):
        laid_out.add_row(*map(Text, row))
    console = Console(color_system=None, width=None if results().isatty() else UNWRAPPED)
    with console.capture() as captured:
        console.print(laid_out)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())
