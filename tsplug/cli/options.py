"""The options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass, replace
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from tsplug.errors import InputError


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


class Absent(StrEnum):
    zero = "zero"
    missing = "missing"


Data = Annotated[str, Argument(metavar="DATA", help="A file, a dataset's name, or - for standard input.")]
Levels = Annotated[
    list[str] | None, Option("--level", metavar="PERCENT", help="Interval levels, such as 90,99. [default: 80,95]")
]
Future = Annotated[
    str | None,
    Option(
        metavar="FILE", help="The regressors ahead, which it names. [default: DATA's last rows, which have no value]"
    ),
]
Floor = Annotated[float | None, Option(metavar="X", help="The lowest value there can be, such as 0.")]
Failures = Annotated[Path | None, Option(metavar="FILE", help="Write what failed and why, as CSV.")]
Report = Annotated[Path | None, Option(metavar="FILE", help="Write a self-contained HTML report.")]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Write a plot: .png, .svg or .pdf.")]


def horizon_option(help: str) -> Any:
    def steps(text: str) -> int:
        try:
            return int(text)
        except ValueError:
            raise BadParameter(f"Count the data's steps, as in 7 for a week of days, not {text!r}.") from None

    return Option("--horizon", "-h", metavar="N", parser=steps, help=help)


def _columns(help: str) -> Any:
    return Option(metavar="COLUMN", help=help)


@dataclass(frozen=True)
class Reading:
    """How to read DATA."""

    time: Annotated[list[str] | None, _columns("The time, in one column or several. [default: found]")] = None
    no_time: Annotated[bool, Option("--no-time", help="Take the rows in order, whatever their times.")] = False
    value: Annotated[list[str] | None, _columns("What to forecast. [default: the only column of numbers]")] = None
    frequency: Annotated[
        str | None, Option(metavar="N", help="Rows in a season, or in several: 24,168. [default: from the times]")
    ] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet, or the R file's object.")] = None
    dayfirst: Annotated[
        bool | None, Option("--dayfirst/--monthfirst", help="How to read 01/02/2024. [default: by the step]")
    ] = None
    timezone: Annotated[str | None, Option(metavar="ZONE", help="The times' zone, such as Europe/Berlin.")] = None
    decimal: Annotated[str | None, Option(metavar="MARK", help="The decimal mark, '.' or ','.")] = None
    separator: Annotated[str | None, Option(metavar="MARK", help=r"What separates cells, such as ';' or '\t'.")] = None
    encoding: Annotated[str | None, Option(metavar="NAME", help="The text's encoding, such as cp1250.")] = None
    xreg: Annotated[list[str] | None, _columns("Regressors, known in advance. Text is a factor.")] = None

    @property
    def seasons(self) -> Any:
        """`frequency` as `fit` takes it."""
        if self.frequency is None:
            return None
        listed = numbers_in([self.frequency], "--frequency takes the rows in a season, such as 12 or 24,168")
        return listed[0] if len(listed) == 1 else tuple(listed)


@dataclass(frozen=True)
class Many:
    """How to tell many series apart, and where to run them."""

    id: Annotated[list[str] | None, _columns("What names the series, in a long table of many.")] = None
    wide: Annotated[bool, Option("--wide", help="Take each column of numbers as a series.")] = False
    absent: Annotated[Absent | None, Option(help="What a time with no row is. [default: missing, or ask]")] = None
    jobs: Annotated[int | None, Option("--jobs", "-j", metavar="N", help="Cores to use; -1 for all.")] = None
    cluster: Annotated[
        str | None, Option("--cluster", "--dask", metavar="ADDRESS", help="A Dask scheduler to run on.")
    ] = None

    @property
    def absent_as(self) -> str | None:
        return None if self.absent is None else self.absent.value

    @property
    def workers(self) -> dict[str, Any]:
        return {"n_jobs": self.jobs, "cluster": self.cluster}


@dataclass(frozen=True)
class Totals:
    """Which series add up, and how their forecasts are made to."""

    hierarchy: Annotated[
        str | None, Option(metavar="TEXT", help="Add totals over ids, nested or crossed: 'state/region * product'.")
    ] = None
    reconcile: Annotated[
        str | None,
        Option(metavar="METHOD", help="bottom_up, top_down, ols, wls_struct, wls_var or mint_shrink, the default."),
    ] = None

    def with_ids(self, many: Many) -> Many:
        """A hierarchy's columns are the ids."""
        from tsplug.hierarchy.formula import Hierarchy

        hierarchy = Hierarchy.checked(self.hierarchy, self.reconcile)
        return replace(many, id=many.id or hierarchy.columns) if hierarchy else many


@dataclass(frozen=True)
class Uncertainty:
    """What to show of a forecast's distribution, and how to draw from it."""

    level: Levels = None
    quantiles: Annotated[
        list[str] | None, Option(metavar="P", help="Add a column for each probability, such as 0.5,0.95.")
    ] = None
    total: Annotated[bool, Option("--total", help="Give the sum over the horizon, with its intervals.")] = False
    paths: Annotated[int | None, Option(metavar="N", help="Give this many simulated futures, a column each.")] = None
    bootstrap: Annotated[bool, Option("--bootstrap", help="Resample the residuals, in place of normal errors.")] = False
    floor: Floor = None
    seed: Annotated[int, Option(metavar="N", help="Of the simulations, as in R's set.seed.")] = 1

    def __post_init__(self) -> None:
        if bool(self.quantiles) + self.total + (self.paths is not None) > 1:
            raise InputError(
                "--quantiles, --total and --paths each give another table. Choose one; "
                "the 95% point of a total is its upper_90, with --total --level 90."
            )

    @property
    def options(self) -> dict[str, Any]:
        """As `fit.forecast` and `forecast_many` take them."""
        return {"level": levels_of(self.level), "bootstrap": self.bootstrap, "floor": self.floor, "seed": self.seed}

    @property
    def probabilities(self) -> tuple[float, ...]:
        from tsplug import checks

        if not self.quantiles:
            return ()
        return checks.probabilities(numbers_in(self.quantiles, "--quantiles takes probabilities, such as 0.5,0.95"))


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

    return checks.levels(numbers_in(given or ["80,95"], "--level takes percentages, such as 80,95", "%"))


def numbers_in(given: list[str], expected: str, unit: str = "") -> list[float]:
    try:
        return [float(each.removesuffix(unit)) for text in given for each in text.split(",")]
    except ValueError:
        raise InputError(f"{expected}, not {','.join(given)!r}.") from None
