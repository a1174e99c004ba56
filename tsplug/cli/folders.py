"""`tsplug forecast` on a folder of Parquet files, which is forecast where it lies. Only the results are gathered."""

from typing import TYPE_CHECKING, Any

import tsplug
from tsplug.cli import console
from tsplug.errors import InputError

if TYPE_CHECKING:
    from tsplug.cli.forecasting import Request
    from tsplug.contract.forecaster import Forecaster


def forecast_folder(request: Request, model: Forecaster, folder: str) -> None:
    reading, many, uncertainty, outputs = request.reading, request.many, request.uncertainty, request.outputs
    outputs.refuse("save", "plot", "report", reason="needs the whole table, and a folder is forecast part by part.")
    if uncertainty.total or uncertainty.paths or uncertainty.quantiles:
        raise InputError("A folder gives forecasts and intervals only. Leave out --total, --paths and --quantiles.")
    given = {"id": many.id, "time": reading.time, "value": reading.value, "xreg": reading.xreg}
    options: dict[str, Any] = {
        role: names and [name for text in names for name in text.split(",")] for role, names in given.items()
    }
    options |= {"frequency": reading.seasons, "absent": many.absent_as, **many.workers, **uncertainty.options}
    options |= vars(request.totals)
    with console.failures_reported():
        result: Any = tsplug.forecast_many(model, folder, request.horizon, future=request.future, **options)
    forecasts, failures = result.forecasts.compute(), result.failures.compute()
    ids = list(failures.columns[:-1])
    console.notes(result.notes["note"].drop_duplicates().compute())
    if len(forecasts):
        outputs.table_of_many(forecasts.sort_values(ids, kind="stable"), forecasts.columns[len(ids)])
    outputs.failures(failures)
    outputs.deliver()
