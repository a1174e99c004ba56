"""The backtest of each series of a table."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from tsplug import checks
from tsplug.backtesting.dates import Date, Duration
from tsplug.backtesting.outcome import Outcome
from tsplug.backtesting.plan import Plan, Schedule, named_models
from tsplug.backtesting.result import Backtest, SeriesLabels
from tsplug.contract.forecaster import Forecaster
from tsplug.errors import InputError
from tsplug.fitting.forecast import column_names
from tsplug.hierarchy.folds import Summed
from tsplug.hierarchy.formula import Hierarchy
from tsplug.many.polars import answers_in_kind
from tsplug.many.totals import SummedTable, read_table
from tsplug.running.parallel import Workers


@answers_in_kind
def backtest_many(
    model: Forecaster | str | Mapping[Any, Forecaster | str] | Sequence[Forecaster | str],
    frame: Any,
    h: int | Duration = 1,
    initial: int | Date | None = None,
    *,
    id: Any = None,
    time: Any = None,
    value: Any = None,
    xreg: Any = None,
    future: Any = None,
    absent: str | None = None,
    hierarchy: str | None = None,
    reconcile: str | None = None,
    frequency: float | None = None,
    step: int | Duration = 1,
    folds: int | None = None,
    cutoffs: Any = None,
    window: int | Duration | None = "expanding",
    refit: bool | int | str = True,
    level: float | Iterable[float] | None = (80, 95),
    floor: float | None = None,
    n_jobs: int | None = None,
    cluster: Any = None,
    progress: bool | None = None,
) -> Backtest:
    """`backtest` on each series of a table, whose columns are named as for `forecast_many`.

    `future` only names the regressors and gives those of absent rows.
    """
    models, workers = named_models(model), Workers(n_jobs, cluster, progress)
    schedule, levels = Schedule(h, initial, step, folds, cutoffs, window, refit), checks.levels(level)
    totals = Hierarchy.checked(hierarchy, reconcile)
    table = read_table(frame, (id, time, value, xreg), frequency, None, absent, future, totals)[0]
    table.reserve("model", "origin", "horizon", "time", "target", "actual", "reason", *column_names(levels))
    lengths = table.panel.lengths
    if not lengths.any():
        raise InputError(f"No series can be used. The first: {table.refused[min(table.refused)]}")
    together = bool(totals) or any(each.can().pooled for each in models.values())
    plan = Plan.of(schedule, table.calendars.spans(lengths), together)
    planned = plan.folds
    short = np.flatnonzero(np.bincount(planned.series, minlength=len(lengths)) == 0).tolist()
    refused = table.failures({series: plan.too_short.format(lengths.item(series)) for series in short})
    if not len(planned.series):
        raise InputError(f"No series has a fold. The first: {refused['reason'].iloc[0]}")
    gappy = np.count_nonzero(table.absent)
    notes = (f"{gappy:,} series have times with no row, which are treated as {absent or 'missing'}.",) * bool(gappy)
    labelled = SeriesLabels(table.calendars.labels, table.ids, refused, notes)
    summed = Summed(table.structure, table.hierarchy.method, table.observed) if isinstance(table, SummedTable) else None
    outcome = Outcome(models, table.panel, plan, levels, workers, floor, summed)
    return Backtest(outcome, labelled, compared=not isinstance(model, Forecaster | str))
