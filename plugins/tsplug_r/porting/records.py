"""Runs a script in R, and reads the records of its calls while it runs."""

import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import numpy as np

from tsplug import spelling
from tsplug_r import session

PLUGIN = Path(__file__).parents[1]
RECORDER = Path(__file__).with_name("R")
HEADER = 4  # doubles: the time, and the counts of fields, numbers and bytes of text
PAUSE = 0.05
# Steps towards a model, which are listed only through the call that uses them.
PREPARATIONS = ("stats::stl", "forecast::mstl", "forecast::bld.mbb.bootstrap")
FORECASTS = ("forecast::forecast", "forecast::forecast.ets", "generics::forecast", "stats::predict")
# What forecasts in R and has no map, so that the report can say so.
UNMAPPED = {
    "stats": "StructTS arima0 ar.burg ar.mle ar.yw simulate",
    "forecast": "CVar dshw modelAR spline_model splinef tsCV",
    "fabletools": "model forecast",
    "hts": "forecast.gts",
    "prophet": "prophet",
    "smooth": "adam ces es msarima",
    "thief": "thief",
    "vars": "VAR",
}

Record = dict[str, Any]  # each value is an array of numbers or a list of text


class Recording:
    """One run of a script. What the script prints goes to `output`."""

    def __init__(self, script: Path, source: bytes, arguments: Sequence[str], output: IO[Any] | int | None) -> None:
        self.script, self.source, self.arguments, self.output = script, source, arguments, output
        self.exit_code = 0

    def __iter__(self) -> Iterator[Record]:
        with tempfile.TemporaryDirectory(prefix="tsplug-port-", ignore_cleanup_errors=True) as name:
            self._prepare(folder := Path(name))
            variables = {"TSPLUG_PORT": name, "TSPLUG_PORT_STARTED": "", "R_PROFILE_USER": str(RECORDER / "profile.R")}
            with session.running_script(self.script, self.arguments, variables, name, stdout=self.output) as process:
                yield from _followed(folder, process)
            self.exit_code = process.returncode

    def _prepare(self, folder: Path) -> None:
        mapped = [f"{each.package}::{name}" for name, each in spelling.r_functions().items()] + [*PREPARATIONS]
        unmapped = [f"{package}::{name}" for package, names in UNMAPPED.items() for name in names.split()]
        own = [RECORDER / f"{name}.R" for name in ("watch", "places", "arguments", "answers")]
        lists: dict[str, Sequence[object]] = {
            "watched": [*mapped, *FORECASTS, *unmapped],
            "mapped": [each.partition("::")[2] for each in mapped],
            "sources": [session.PROFILE, *sorted((PLUGIN / "R").glob("*.R")), *own],
        }
        for name, lines in lists.items():
            (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        (folder / "script").write_bytes(self.source)


def _followed(folder: Path, process: subprocess.Popen[Any]) -> Iterator[Record]:
    """The records of all of the script's processes, in the order in which they were written."""
    read: dict[Path, int] = {}
    while True:
        has_ended = process.poll() is not None
        # A later record may build on one that reaches a file after that file was read.
        until = np.inf if has_ended else time.time()
        batch = [each for path in folder.glob("*.records") for each in _new_records(path, read, until)]
        yield from (record for _, record in sorted(batch, key=lambda each: each[0]))
        if has_ended:
            return
        with suppress(subprocess.TimeoutExpired):
            process.wait(PAUSE)


def _new_records(path: Path, read: dict[Path, int], until: float) -> Iterator[tuple[float, Record]]:
    with path.open("rb") as file:
        file.seek(read.get(path, 0))
        while len(header := file.read(8 * HEADER)) == 8 * HEADER:
            written, *counts = np.frombuffer(header).tolist()
            fields, numbers, letters = map(int, counts)
            if written >= until or len(content := file.read(8 * numbers + letters)) < 8 * numbers + letters:
                return
            read[path] = file.tell()
            words = content[8 * numbers :].decode(errors="replace").split("\0")
            yield written, _record(fields, np.frombuffer(content, count=numbers), words)


def _record(fields: int, numbers: Any, words: list[str]) -> Record:
    """The numbers begin with each field's length and whether it is text, and the words with the fields' names."""
    lengths, is_text = numbers[: 2 * fields].astype(int).reshape(2, fields).tolist()
    with np.errstate(invalid="ignore"):
        values = [numbers[2 * fields :] + 0, words[fields:]]  # the sum makes R's NA a plain NaN
    starts, record = [0, 0], {}
    for name, length, kind in zip(words, lengths, is_text, strict=False):
        record[name] = values[kind][starts[kind] : starts[kind] + length]
        starts[kind] += length
    return record
