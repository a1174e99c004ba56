"""`tsplug forecast`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tsplug.cli.options import Failures, Future, Levels, Many, Plot, Reading, Report, Writing


def forecast(
    data: Annotated[
        str | None, Argument(metavar="DATA", help="A file, a dataset's name, or - for standard input.")
    ] = None,
    model: Annotated[
        str | None, Option("--model", "-m", metavar="TEXT", help="See `tsplug models`. [default: auto_arima]")
    ] = None,
    horizon: Annotated[
        int | None,
        Option("--horizon", "-h", metavar="N", help="Steps ahead. [default: the regressors', else two seasons or 10]"),
    ] = None,
    level: Levels = None,
    *,
    reading: Reading,
    future: Future = None,
    many: Many,
    writing: Writing,
    failures: Failures = None,
    report: Report = None,
    plot: Plot = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Save the fit.")] = None,
    load: Annotated[
        Path | None, Option(metavar="FILE", help="Forecast from a saved fit: after DATA if given, with no refit.")
    ] = None,
) -> None:
    """Fit a model and forecast one series or many.

    \b
    Examples:
      tsplug forecast sales.csv --horizon 12
      tsplug forecast sales.csv -m "arima(order=(0,1,1), seasonal=(0,1,1))" -o forecast.csv
      tsplug forecast sales.xlsx --value units --xreg price --future plan.csv --report sales.html
      tsplug forecast shops.parquet --id shop -m ets -h 28 --jobs -1 -o forecasts.parquet
      tsplug forecast sales.csv --save sales.tsplug
      tsplug forecast newer-sales.csv --load sales.tsplug
    """
    from tsplug.cli.forecasting import Request
    from tsplug.cli.outputs import Outputs

    outputs = Outputs(writing, [data, future, load], failures=failures, report=report, plot=plot, save=save)
    request = Request(horizon, level, reading, future, many, outputs)
    if load is None:
        request.fit(data, model or "auto_arima")
    else:
        request.reuse(load, data, model)
