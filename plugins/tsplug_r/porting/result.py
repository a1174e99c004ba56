"""The port of a script, with its calls grouped by line."""

import os
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import pandas as pd

import tsplug
from tsplug import InputError, crosschecking
from tsplug_r import environment, session
from tsplug_r.porting.places import Places
from tsplug_r.porting.records import Recording
from tsplug_r.porting.steps import Follower, Step

MAX_SCRIPT_BYTES = 50_000_000
VERDICTS = crosschecking.VERDICTS | {
    "unchecked": "Ported, but R drew random numbers that cannot be drawn again",
    "not-ported": "tsplug cannot reproduce the call or one of its arguments",
}
WORST_FIRST = ("differ", "not-ported", "unchecked", "r-unstable", "r-fails", "equivalent", "agree")


@dataclass(frozen=True)
class Line:
    """The calls of one function on one line."""

    steps: list[Step]

    @property
    def worst(self) -> Step:
        return min(self.steps, key=lambda step: WORST_FIRST.index(step.judgement.verdict))

    @property
    def verdict(self) -> str:
        counts = Counter(step.judgement.verdict for step in self.steps)
        return next(iter(counts)) if len(counts) == 1 else counted(counts)

    @property
    def spelling(self) -> str:
        first, *others = list(dict.fromkeys(filter(None, (step.spelling for step in self.steps)))) or [""]
        return f"{first} and {len(others):,} more" if others else first

    @property
    def remarks(self) -> list[str]:
        """The first reason for each verdict but "agree", and what was not compared."""
        reasons = {each.verdict: each.reason for each in (step.judgement for step in reversed(self.steps))}
        caveats = {step.judgement.caveat for step in self.steps} - {""}
        return [f"{each}: {reasons[each]}" for each in WORST_FIRST[:-1] if each in reasons] + sorted(caveats)


@dataclass(frozen=True)
class Port:
    """What `port` returns."""

    script: Path
    source: bytes
    steps: list[Step]
    stopped: str | None  # why the script did not reach its end
    versions: dict[str, str]

    @cached_property
    def lines(self) -> list[Line]:
        grouped: dict[tuple[str, int, str], list[Step]] = {}
        for step in self.steps:
            grouped.setdefault((step.place.file, step.place.line, step.function), []).append(step)
        return [Line(steps) for steps in grouped.values()]

    @property
    def counts(self) -> Counter[str]:
        """The calls, by verdict."""
        return Counter(step.judgement.verdict for step in self.steps)

    @property
    def table(self) -> pd.DataFrame:
        rows = [
            (str(each.steps[0].place), each.steps[0].function, len(each.steps), each.spelling, each.verdict)
            for each in self.lines
        ]
        return pd.DataFrame(rows, columns=["line", "R", "calls", "tsplug", "verdict"])

    @property
    def remarks(self) -> list[str]:
        heads = {f"Line {line.steps[0].place}, {line.steps[0].function}": line for line in self.lines}
        return [f"{head}: {remark}" for head, line in heads.items() for remark in line.remarks]

    @property
    def summary(self) -> str:
        if not self.steps:
            return "The script made no call of a model that tsplug knows."
        return f"{len(self.steps):,} {'call' if len(self.steps) == 1 else 'calls'}: {counted(self.counts)}."


def port(script: str | os.PathLike[str], *arguments: str, output: IO[Any] | int | None = None) -> Port:
    """Run an R script, as Rscript would, and fit each of its models again. What it prints goes to `output`."""
    path = session.script_path(script)
    if path.stat().st_size > MAX_SCRIPT_BYTES:
        raise InputError(f"{path.name} is larger than {MAX_SCRIPT_BYTES // 10**6} MB. Keep its data in another file.")
    source = path.read_bytes()
    recording, follower = Recording(path, source, arguments, output), Follower(Places(path, source))
    steps, error, versions = [], "", {"tsplug": tsplug.__version__}
    for record in recording:
        if "stopped" in record:
            line = f" at line {record['line'][0]:.0f}" if "line" in record else ""
            error = f"The script stopped{line}: {' '.join(record['stopped'][0].split())}"
            error += f". {environment.remedy_for(record['absent'][0])}" if "absent" in record else ""
        elif "versions" in record:
            versions |= dict(zip(record["of"], record["versions"], strict=True))
        elif step := follower.step(record):
            steps.append(step)
    stopped = (error or f"The script ended with the exit code {recording.exit_code}.") if recording.exit_code else None
    return Port(path, source, steps, stopped, versions)


def counted(counts: Counter[str]) -> str:
    return ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in VERDICTS if counts[verdict])
