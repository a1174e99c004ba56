"""The backtest of one series."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.backtesting.dates import Date, Duration
from tsplug.backtesting.outcome import Outcome
from tsplug.backtesting.plan import Plan, Schedule, named_models
from tsplug.backtesting.result import Backtest, SeriesLabels
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.panel import Indices, Panel
from tsplug.data.series import checked
from tsplug.data.spans import Spans
from tsplug.data.time.timeline import Timeline
from tsplug.errors import InputError
from tsplug.running.parallel import Workers


def backtest(
    model: Forecaster | str | Mapping[Any, Forecaster | str] | Sequence[Forecaster | str],
    y: Any,
    h: int | Duration = 1,
    initial: int | Date | None = None,
    *,
    xreg: Any = None,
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
    """Forecast `h` steps from origins `step` rows apart, as R's `tsCV` does, and score the forecasts.

    The first fold trains on `initial` rows, or up to that date; or `folds` takes that many origins from the end; or
    `cutoffs` lists the last time of each fold. `window` is "expanding", "sliding" or a number of rows. `refit` is
    True, False or the number of origins from one training to the next. `h`, `step` and `window` may be durations.
    """
    models, workers = named_models(model), Workers(n_jobs, cluster, progress)
    schedule, levels = Schedule(h, initial, step, folds, cutoffs, window, refit), checks.levels(level)
    history, timeline = checked(y, xreg, frequency)
    panel = Panel.of(history)
    plan = Plan.of(schedule, Spans([timeline.grid], *np.array([[0], [0], [len(history)]])))
    if not len(plan.folds.origins):
        raise InputError(plan.too_short.format(len(history)))
    labelled = SeriesLabels(partial(_times, timeline), notes=timeline.notes)
    return Backtest(
        Outcome(models, panel, plan, levels, workers, floor), labelled, compared=not isinstance(model, Forecaster | str)
    )


def _times(timeline: Timeline, series: Indices, steps: Indices) -> pd.Index:
    return timeline.index.take(steps)
