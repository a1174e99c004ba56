"""The options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


Data = Annotated[str, Argument(metavar="DATA", help="A file, a dataset's name, or - for standard input.")]
Levels = Annotated[
    list[str] | None, Option("--level", metavar="PERCENT", help="Interval levels, such as 90,99. [default: 80,95]")
]
Future = Annotated[
    str | None, Option(metavar="FILE", help="The regressors ahead. [default: DATA's last rows, which have no value]")
]
Failures = Annotated[Path | None, Option(metavar="FILE", help="Write what failed and why, as CSV.")]
Report = Annotated[Path | None, Option(metavar="FILE", help="Write a self-contained HTML report.")]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Write a plot: .png, .svg or .pdf.")]


def _columns(help: str) -> Any:
    return Option(metavar="COLUMN", help=help)


@dataclass(frozen=True)
class Reading:
    """How to read DATA."""

    time: Annotated[list[str] | None, _columns("The time, in one column or several. [default: found]")] = None
    no_time: Annotated[bool, Option("--no-time", help="Take the rows in order, whatever their times.")] = False
    value: Annotated[list[str] | None, _columns("What to forecast. [default: the only column of numbers]")] = None
    frequency: Annotated[
        float | None, Option(metavar="N", help="Observations in a season, as in R. [default: from the times]")
    ] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet, or the R file's object.")] = None
    dayfirst: Annotated[
        bool | None, Option("--dayfirst/--monthfirst", help="How to read 01/02/2024. [default: by the step]")
    ] = None
    timezone: Annotated[str | None, Option(metavar="ZONE", help="The times' zone, such as Europe/Berlin.")] = None
    decimal: Annotated[str | None, Option(metavar="MARK", help="The decimal mark, '.' or ','.")] = None
    separator: Annotated[str | None, Option(metavar="MARK", help=r"What separates cells, such as ';' or '\t'.")] = None
    encoding: Annotated[str | None, Option(metavar="NAME", help="The text's encoding, such as cp1250.")] = None
    xreg: Annotated[list[str] | None, _columns("Regressors, known in advance.")] = None


@dataclass(frozen=True)
class Many:
    """How to tell many series apart, and where to run them."""

    id: Annotated[list[str] | None, _columns("What names the series, in a long table of many.")] = None
    wide: Annotated[bool, Option("--wide", help="Take each column of numbers as a series.")] = False
    jobs: Annotated[int | None, Option("--jobs", "-j", metavar="N", help="Cores to use; -1 for all.")] = None
    cluster: Annotated[
        str | None, Option("--cluster", "--dask", metavar="ADDRESS", help="A Dask scheduler to run on.")
    ] = None

    @property
    def workers(self) -> dict[str, Any]:
        return {"n_jobs": self.jobs, "cluster": self.cluster}


@dataclass(frozen=True)
class Writing:
    """Where the result goes."""

    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write the table: .csv .tsv .json .xlsx .parquet.")
    ] = None
    format: Annotated[Format | None, Option(case_sensitive=False, help="How to write it. [default: table]")] = None


def flattened(command: Callable[..., None]) -> Callable[..., None]:
    """`command` with the fields of each dataclass among its parameters as options, since typer has no groups."""
    own = inspect.signature(command).parameters
    groups = {name: each.annotation for name, each in own.items() if is_dataclass(each.annotation)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}  # type: ignore[arg-type]
    flat = [
        each.replace(kind=each.KEYWORD_ONLY)
        for name, parameter in own.items()
        for each in (members[name].values() if name in groups else [parameter])
    ]

    @wraps(command)
    def run(**given: Any) -> None:
        built = {name: group(**{each: given.pop(each) for each in members[name]}) for name, group in groups.items()}  # type: ignore[operator]
        command(**given, **built)

    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in flat}
    return run


def levels_of(given: list[str] | None) -> tuple[float, ...]:
    """The levels in texts such as "80,95" and "99%"."""
    from tsplug import checks
    from tsplug.errors import InputError

    try:
        listed = [float(each.rstrip("%")) for text in given or ["80,95"] for each in text.split(",")]
    except ValueError:
        raise InputError(f"--level takes percentages, such as 80,95, not {','.join(given or [])!r}.") from None
    return checks.levels(listed)
