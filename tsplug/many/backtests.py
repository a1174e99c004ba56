"""The backtest of each series of a table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from tsplug.backtesting.outcome import Outcome
from tsplug.backtesting.plan import Plan, named_models
from tsplug.backtesting.result import Backtest, Subject
from tsplug.contract.forecaster import Forecaster
from tsplug.errors import InputError
from tsplug.fitting.forecast import column_names
from tsplug.many.table import SeriesTable
from tsplug.running.parallel import Workers


def backtest_many(
    model: Forecaster | str | Mapping[Any, Forecaster | str] | Sequence[Forecaster | str],
    frame: Any,
    h: int = 1,
    initial: int | None = None,
    *,
    id: Any = None,
    time: Any = None,
    value: Any = None,
    xreg: Any = None,
    absent: str | None = None,
    frequency: float | None = None,
    step: int = 1,
    folds: int | None = None,
    window: int | str | None = "expanding",
    refit: bool | int | str = True,
    level: float | Iterable[float] | None = (80, 95),
    n_jobs: int | None = None,
    cluster: Any = None,
    progress: bool | None = None,
) -> Backtest:
    """`backtest` on each series of a table, whose columns are named as for `forecast_many`."""
    models, workers = named_models(model), Workers(n_jobs, cluster, progress)
    plan = Plan.of(h, initial, step, folds, window, refit, level)
    table = SeriesTable.read(frame, id, time, value, xreg, frequency, plan.h, absent)
    table.reserve("model", "origin", "horizon", "time", "target", "actual", "reason", *column_names(plan.levels))
    lengths = table.panel.lengths
    plan = plan.within(lengths)
    planned = plan.folds_of(lengths)
    short = np.flatnonzero(np.bincount(planned.series, minlength=len(lengths)) == 0).tolist()
    refused = table.failures({series: plan.too_short(lengths.item(series)) for series in short})
    if not len(planned.series):
        raise InputError(f"No series has a fold. The first: {refused['reason'].iloc[0]}")
    gappy = np.count_nonzero(table.absent)
    notes = (f"{gappy:,} series have times with no row, which are treated as {table.absent_as}.",) * bool(gappy)
    subject = Subject(table.calendars.labels, table.ids, refused, notes)
    outcome = Outcome(models, table.panel, plan, planned, workers)
    return Backtest(outcome, subject, compared=not isinstance(model, Forecaster | str))
