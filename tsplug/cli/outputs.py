"""Delivers a command's results: to standard output, and to files that are written together or not at all."""

import io
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from os.path import expanduser, isdir, isfile, realpath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tsplug.cli import console
from tsplug.cli.options import Format, Writing
from tsplug.errors import FitError, InputError
from tsplug.files.table import MAX_FILE_BYTES
from tsplug.reports import tables
from tsplug.storage.atomic import replacing

if TYPE_CHECKING:
    import pandas as pd

    from tsplug.fitting.fit import Fit
    from tsplug.many import ManyFits

PICTURES = ("png", "svg", "pdf")


class Outputs:
    """Made before the work starts, so that a file that cannot be written costs no time."""

    def __init__(self, writing: Writing, inputs: Iterable[str | Path | None] = (), **files: Path | None) -> None:
        piped = str(writing.output) == "-"
        named = {"output": None if piped else writing.output, **files}
        self._paths = {option: path for option, path in named.items() if path is not None}
        self._contents: dict[Path, bytes] = {}
        refuse_unwritable(self._paths, [Path(each) for each in inputs if each is not None])
        if writing.format is None and "output" in self._paths:
            self._format = _by_suffix(self._paths["output"], "--output", tables.WRITERS, "csv")
        else:
            self._format = (writing.format or (Format.csv if piped else Format.table)).value
        if "plot" in self._paths:
            _by_suffix(self._paths["plot"], "--plot", PICTURES)
        self._text: str | None = None
        self._piped: bytes | None = None
        self._failures: list[str] = []

    def table(
        self,
        table: pd.DataFrame,
        heading: str = "",
        *,
        layout: Callable[[pd.DataFrame], str] = console.figures,
        readable: Callable[[], str] | None = None,
        envelope: dict[str, Any] | None = None,
        sheets: dict[str, pd.DataFrame] | None = None,
    ) -> None:
        """The main result. A reader gets the `heading` and the table, or else `readable`; JSON has the `envelope`.

        A workbook has the other `sheets` too.
        """
        if self._format == "table":
            text = readable() if readable else "\n\n".join(part for part in (heading, layout(table)) if part)
            content = f"{text}\n".encode()
        elif self._format == "xlsx":
            content = tables.as_workbook(table, sheets)
        else:
            content = tables.as_json(table, envelope) if self._format == "json" else tables.WRITERS[self._format](table)
        if "output" in self._paths:
            self._contents[self._paths["output"]], self._text = content, heading
        elif self._format == "table":
            self._text = text
        else:
            self._piped = content
            if heading:
                console.say(heading.partition("\n")[0])

    def table_of_many(self, table: pd.DataFrame, time: Any) -> None:
        """A table of many series. A workbook of their forecasts has a wide sheet too."""
        table, sheets = table.rename(columns={time: "time"}), {}
        if self._format == "xlsx" and {"time", "mean"} <= set(table):
            if (wide := tables.wide_sheet(table)) is None:
                console.note("The forecasts have too many different times for a wide sheet, so there is none.")
            else:
                sheets["wide"] = wide
        self.table(table, sheets=sheets)

    def report(self, result: Any, **options: str) -> None:
        if "report" in self._paths:
            from tsplug import reports

            self._contents[self._paths["report"]] = reports.page(result, **options).encode()

    def plot(self, draw: Callable[[Any], object], height: float = 1) -> None:
        """`draw` is given a figure that is `height` times as tall as a single plot."""
        if path := self._paths.get("plot"):
            from tsplug.plots.canvas import detached

            draw(figure := detached(height))
            figure.savefig(picture := io.BytesIO(), format=path.suffix[1:].lower(), dpi=150)
            self._contents[path] = picture.getvalue()

    def failures(self, table: pd.DataFrame) -> None:
        self._failures = list(console.by_series(table))
        if "failures" in self._paths:
            self._contents[self._paths["failures"]] = tables.as_text(table)

    def deliver(self, fit: Fit | ManyFits | None = None) -> None:
        """Write all the files, with `fit` if it is to be saved, and then print. Exits 1 if anything failed."""
        with ExitStack() as drafts:
            for path, content in self._contents.items():
                file = drafts.enter_context(replacing(path))
                file.write(content)
                file.flush()
            if fit is not None and "save" in self._paths:
                fit.save(self._paths["save"])
        self._print()
        for option, path in self._paths.items():
            if (option == "save" and fit is not None) or path in self._contents:
                console.say(f"Wrote {path}")
        if self._failures:
            console.notes(self._failures, "Failed")
            listed = "" if "failures" in self._paths else " To list them in a file, pass --failures."
            raise FitError(f"{len(self._failures):,} failed.{listed}")

    def _print(self) -> None:
        try:
            if self._text:
                console.show(self._text)
            if self._piped is not None:
                console.results().buffer.write(self._piped)
                console.results().buffer.flush()
        except BrokenPipeError:
            raise  # as after `| head`, which typer ends quietly
        except OSError as error:
            raise InputError(f"Cannot write to standard output: {error.strerror}.") from None

    def wants(self, option: str) -> bool:
        return option in self._paths

    def add(self, option: str, content: str) -> None:
        if option in self._paths:
            self._contents[self._paths[option]] = content.encode()

    def refuse(self, *options: str, reason: str) -> None:
        for option in options:
            if option in self._paths:
                raise InputError(f"--{option.replace('_', '-')} {reason}")


def _by_suffix(path: Path, option: str, known: Iterable[str], default: str | None = None) -> str:
    suffix = path.suffix[1:].lower()
    if default and suffix in ("", "txt", "dat", "out", "tmp"):
        return default
    if suffix not in known:
        remedy = ", or pass --format" if default else ""
        raise InputError(f"{option} cannot write {path.name}. End the name in .{' or .'.join(known)}{remedy}.")
    return suffix


def refuse_unwritable(paths: dict[str, Path], inputs: list[Path]) -> None:
    seen: dict[Path, str] = {}
    existing = [_real(each) for each in paths.values() if isfile(_real(each))]
    piped = _standard_input() if existing and Path("-") in inputs else None
    for target in existing:
        if any(isfile(_real(each)) and target.samefile(_real(each)) for each in inputs):
            seen[target] = "an input"
        elif piped and target.stat().st_size == len(piped) and target.read_bytes() == piped:
            seen[target] = "the file that is on standard input"
    for option, path in paths.items():
        target, given = _real(path), f"--{option.replace('_', '-')} {path}"
        if target in seen:
            raise InputError(f"{given} would overwrite {seen[target]}. Choose another name.")
        if isdir(target):
            raise InputError(f"{given} is a folder. Give the name of a file.")
        if not isdir(target.parent):
            raise InputError(f"{given}: there is no folder {path.parent}. Make it, or choose another.")
        seen[target] = f"the file of --{option}"


def _standard_input() -> bytes | None:
    """What is piped in, which can then be read again. After `cat a.csv |`, only the content tells its file."""
    if sys.stdin is None or sys.stdin.isatty():
        return None
    content = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    sys.stdin = io.TextIOWrapper(io.BytesIO(content))
    return content


def _real(path: Path) -> Path:
    return Path(realpath(expanduser(path)))
