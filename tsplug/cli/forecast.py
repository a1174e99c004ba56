"""`tsplug forecast`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tsplug.cli.options import (
    Failures,
    Future,
    Many,
    Plot,
    Reading,
    Report,
    Totals,
    Uncertainty,
    Writing,
    horizon_option,
)
from tsplug.errors import InputError


def forecast(
    data: Annotated[
        str | None, Argument(metavar="DATA", help="A file, a dataset's name, or - for standard input.")
    ] = None,
    model: Annotated[
        str | None, Option("--model", "-m", metavar="TEXT", help="See `tsplug models`. [default: auto]")
    ] = None,
    horizon: Annotated[
        int | None, horizon_option("Steps ahead. [default: the regressors', else two seasons or 10]")
    ] = None,
    *,
    uncertainty: Uncertainty,
    reading: Reading,
    future: Future = None,
    many: Many,
    totals: Totals,
    writing: Writing,
    failures: Failures = None,
    report: Report = None,
    plot: Plot = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Save the fit, or the fits of many series.")] = None,
    load: Annotated[
        Path | None,
        Option(metavar="FILE", help="Forecast from a saved fit. DATA's rows append to its own, or revise them."),
    ] = None,
    replace: Annotated[bool, Option("--replace", help="With --load, DATA takes the place of the saved rows.")] = False,
    refit: Annotated[bool, Option("--refit", help="With --load and DATA, estimate the model again.")] = False,
) -> None:
    """Fit a model and forecast one series or many.

    \b
    Examples:
      tsplug forecast sales.csv --horizon 12
      tsplug forecast sales.csv -m "arima(order=(0,1,1), seasonal=(0,1,1))" -o forecast.csv
      tsplug forecast sales.xlsx --value units --xreg price --future plan.csv --report sales.html
      tsplug forecast shops.parquet --id shop -m ets -h 28 --jobs -1 -o forecasts.parquet
      tsplug forecast sales.csv --hierarchy "region/shop * item" -m ets -h 28 --floor 0
      tsplug forecast sales.csv -h 6 --total --level 90 --floor 0
      tsplug forecast sales.csv --save sales.tsplug
      tsplug forecast newer-sales.csv --load sales.tsplug
    """
    from tsplug.cli.forecasting import Request
    from tsplug.cli.outputs import Outputs

    outputs = Outputs(writing, [data, future, load], failures=failures, report=report, plot=plot, save=save)
    request = Request(horizon, uncertainty, reading, future, totals.with_ids(many), totals, outputs)
    if (replace or refit) and (load is None or data is None or (replace and refit)):
        raise InputError("--replace and --refit each need --load and DATA, and exclude one another.")
    if load is None:
        request.fit(data, model or "auto")
    else:
        request.reuse(load, data, model, replace, refit)
