"""`tsplug backtest`."""

import re
from enum import StrEnum
from typing import Annotated, Any

from typer import Option

from tsplug.cli import console
from tsplug.cli.options import Data, Failures, Floor, Levels, Many, Plot, Reading, Report, Totals, Writing, levels_of
from tsplug.errors import InputError

MINOR_SCORES = (
    r"ME|MPE|ACF1|Theil's U|MSE|R2|sMAPE|winkler_.*|pinball_.*"  # left out, so that the rest fit on a terminal
)


class Shown(StrEnum):
    scores = "scores"
    horizons = "horizons"
    series = "series"
    forecasts = "forecasts"


def backtest(
    data: Data,
    model: Annotated[
        list[str] | None, Option("--model", "-m", metavar="TEXT", help="Repeat it to compare. [default: auto]")
    ] = None,
    horizon: Annotated[str, Option("--horizon", "-h", metavar="N", help="Steps ahead, or a span: '28 days'.")] = "1",
    initial: Annotated[
        str | None, Option(metavar="N", help="Rows that the first fold trains on, or its last date.")
    ] = None,
    folds: Annotated[int | None, Option(metavar="N", help="Take only this many origins, from the end.")] = None,
    step: Annotated[str, Option(metavar="N", help="Rows, or a span, from one origin to the next.")] = "1",
    cutoff: Annotated[
        list[str] | None, Option(metavar="TIME", help="The last time that a fold trains on. Repeat it.")
    ] = None,
    window: Annotated[
        str, Option(metavar="KIND", help="expanding, sliding, a number of rows, or a span.")
    ] = "expanding",
    refit: Annotated[str, Option(metavar="WHEN", help="always, never, or every so many origins.")] = "always",
    level: Levels = None,
    floor: Floor = None,
    *,
    reading: Reading,
    future: Annotated[
        str | None, Option(metavar="FILE", help="For many series, the regressors of the times that have no row.")
    ] = None,
    many: Many,
    totals: Totals,
    table: Annotated[Shown, Option(help="Scores by model, by horizon or by series, or every forecast.")] = Shown.scores,
    by: Annotated[str, Option(metavar="SCORE", help="What ranks the models.")] = "RMSE",
    writing: Writing,
    failures: Failures = None,
    report: Report = None,
    plot: Plot = None,
) -> None:
    """Score models on forecasts from rolling origins.

    \b
    Examples:
      tsplug backtest AirPassengers -m ets -m auto_arima -m snaive --horizon 12 --initial 96
      tsplug backtest sales.csv -m ets -h 3 --folds 24 --table forecasts -o folds.csv
      tsplug backtest shops.csv --id shop -m ets -m naive -h 7 --folds 4 --step 7 --report shops.html
    """
    import tsplug
    from tsplug.cli.data import Several, future_of_many, load
    from tsplug.cli.outputs import Outputs
    from tsplug.spelling.model_text import parse_model

    outputs = Outputs(writing, [data, future], failures=failures, report=report, plot=plot)
    models = {text.strip(): parse_model(text) for text in model or ["auto"]}
    plan: dict[str, Any] = {"folds": folds, "level": levels_of(level), "floor": floor, "refit": _refit(refit)}
    sizes = {"h": horizon, "initial": initial, "step": step, "window": window}
    plan |= {name: _number_or_text(text) for name, text in sizes.items() if text is not None}
    plan["cutoffs"] = cutoff and list(map(_number_or_text, cutoff))
    loaded = load(data, reading, totals.with_ids(many), models.values(), future)
    with console.failures_reported():
        if isinstance(loaded, Several):
            plan["future"] = None if future is None else future_of_many(loaded.roles, future, reading)
            result = tsplug.backtest_many(models, loaded.frame, **plan, **loaded.roles, **vars(totals))
        elif table is Shown.series or future:
            option = "--future" if future else "--table series"
            raise InputError(f"{option} is for many series. Leave it out, or pass --id or --wide.")
        else:
            plan |= {"xreg": loaded.xreg, "frequency": reading.seasons, **many.workers}
            result = tsplug.backtest(models, loaded.y, **plan)
    console.notes(note for note in result.notes if note not in result.failure_notes)
    outputs.table(_table(result, table, by), result.title, layout=lambda each: _brief(each, by))
    outputs.report(result, by=by)
    draw = result.plot
    outputs.plot(lambda figure: draw("horizon" if plan["h"] != 1 else "scores", figure.subplots(), score=by))
    outputs.failures(result.failures)
    outputs.deliver()


def _brief(table: Any, by: str) -> str:
    return console.figures(table[[name for name in table if name == by or not re.fullmatch(MINOR_SCORES, name)]])


def _number_or_text(text: str) -> float | str:
    """Text that is no number is a date or a span of time, which the library reads."""
    if re.fullmatch(r"-?[0-9]+", text):
        return int(text)
    return float(text) if re.fullmatch(r"[0-9]+\.[0-9]+", text) else text


def _refit(text: str) -> bool | int:
    words = {"always": True, "true": True, "yes": True, "never": False, "false": False, "no": False}
    if not (text.isdecimal() or text.lower() in words):
        raise InputError(f"--refit takes always, never or a number of origins, not {text!r}.")
    return int(text) if text.isdecimal() else words[text.lower()]


def _table(result: Any, shown: Shown, by: str) -> Any:
    if shown is Shown.forecasts:
        return result.forecasts
    if shown is Shown.scores:
        return result.leaderboard(by).reset_index()
    return (result.scores_by_horizon if shown is Shown.horizons else result.scores_by_series).reset_index()
