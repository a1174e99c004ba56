"""One model fitted to each series of a table, with all the forecasts in one long table."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.backtesting.plan import MAX_FORECASTS, usable_model
from tsplug.backtesting.result import FailureWarning
from tsplug.contract.batch import Batch
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.panel import Panel
from tsplug.contract.prediction import Prediction
from tsplug.data.factors import recoded
from tsplug.data.series import Frequency
from tsplug.errors import InputError, warn
from tsplug.fitting.fit import default_horizon
from tsplug.fitting.forecast import column_names
from tsplug.fitting.gate import refuse_misuse
from tsplug.fitting.sampling import Sampling
from tsplug.hierarchy.formula import Hierarchy
from tsplug.hierarchy.reconciliation import floor_for, needs_errors
from tsplug.hierarchy.sums import typical_regressors
from tsplug.many.each import OneSeries, failures_among
from tsplug.many.futures import regressors_ahead, steps_covered
from tsplug.many.layout import Layout, as_frame
from tsplug.many.partitions import forecast_partitions, is_partitioned
from tsplug.many.polars import answers_in_kind
from tsplug.many.reconciled import ReconciledForecasts
from tsplug.many.regressors import Regressors
from tsplug.many.results import ManyForecasts, Source
from tsplug.many.rows import Rows
from tsplug.many.table import SeriesTable
from tsplug.many.totals import SummedTable, layout_of, refuse_lacking_parts, table_of
from tsplug.many.trainings import Pooled, Trainings, train
from tsplug.running.folds import FoldRun
from tsplug.running.outputs import Folds, Forecasts
from tsplug.running.parallel import Workers
from tsplug.running.pools import Pool, PooledRun


class Request(NamedTuple):
    h: int | None
    levels: tuple[float, ...]
    sampling: Sampling
    workers: Workers
    describes: bool = False
    hierarchy: Hierarchy | None = None


@answers_in_kind
def forecast_many(
    model: Forecaster | str,
    frame: Any,
    h: int | None = None,
    *,
    id: Any = None,
    time: Any = None,
    value: Any = None,
    xreg: Any = None,
    future: Any = None,
    absent: str | None = None,
    hierarchy: str | None = None,
    reconcile: str | None = None,
    frequency: Frequency | None = None,
    level: float | Iterable[float] | None = (80, 95),
    bootstrap: bool = False,
    floor: float | None = None,
    paths: int | None = None,
    seed: int | None = 1,
    describe: bool = False,
    n_jobs: int | None = None,
    cluster: Any = None,
    progress: bool | None = None,
) -> ManyForecasts:
    """Fit `model` to each series of a long or wide table, and forecast `h` steps from its last value.

    `id`, `time`, `value` and `xreg` name columns. The regressors' later values come from the table `future`, or from
    rows of `frame` that have no value. `h` is by default the steps that they cover, else as for one series.
    `absent` says whether a time with no row is "zero" or "missing". `describe` keeps each fit's label and coefficients.
    `hierarchy`, such as "state/region * product", adds the totals, and the method `reconcile` makes all add up.
    `bootstrap`, `floor`, `paths` and `seed` are as for one series. A Dask DataFrame or a folder of Parquet files is
    forecast where it lies, and gives `PartitionedForecasts`.
    """
    model, h, levels = usable_model(model), None if h is None else checks.horizon(h), checks.levels(level)
    sampling, workers = Sampling.checked(bootstrap, floor, paths, seed), Workers(n_jobs, cluster, progress)
    request = Request(
        h, levels, sampling, workers, checks.flag("describe", describe), Hierarchy.checked(hierarchy, reconcile)
    )
    if is_partitioned(frame):
        if h is None or describe or hierarchy or model.can().pooled:
            raise InputError(
                "A Dask table or a folder is forecast part by part, so it needs h, and takes no describe, hierarchy "
                "or pooled model. For those, pass a pandas DataFrame."
            )
        work = partial(_forecast_rows, model, frequency, absent, request._replace(workers=Workers(1, None, False)))
        roles, thread_safe = (id, time, value, xreg), model.can().thread_safe
        return forecast_partitions(work, frame, future, roles, cluster, thread_safe)  # type: ignore[return-value]
    frame, future = as_frame(frame, "The table"), None if future is None else as_frame(future, "future")
    layout = layout_of(frame, request.hierarchy, id, time, value, xreg, future)
    return warned(_forecast_rows(model, frequency, absent, request, Rows.of(frame, layout), layout, future))


def warned(result: ManyForecasts) -> ManyForecasts:
    if note := result.failure_note:
        warn(note, FailureWarning)
    return result


def _forecast_rows(
    model: Forecaster, frequency: Any, absent: str | None, request: Request, rows: Rows, layout: Layout, future: Any
) -> ManyForecasts:
    known = Regressors(rows, layout, future)
    table = table_of(rows, layout, known, frequency, request.h, absent, request.hierarchy)
    del rows
    return forecast_table(model, table, known, request)


def forecast_table(
    model: Forecaster, table: SeriesTable, known: Regressors, request: Request, trainings: Trainings | None = None
) -> ManyForecasts:
    """The forecasts of a checked table, from the given `trainings` or from new ones."""
    panel, regressors = table.panel, table.layout.regressors
    bottom = table.bottom if isinstance(table, SummedTable) else table
    table.reserve(table.time_name, "reason", *column_names(request.levels), *["target"] * (len(panel.rows.columns) > 1))
    known.carry_constants(bottom.panel)
    h = request.h or (steps_covered(bottom, known) if regressors else 0) or _usual_horizon(panel)
    if len(table.ids) * h > MAX_FORECASTS:
        raise InputError(f"{len(table.ids):,} series of {h:,} steps pass the limit of {MAX_FORECASTS:,}. Lower h.")
    if trainings is None:
        panel.rows.horizon = h
        refuse_misuse(model, panel.rows.rows(0, 0))
        if model.can().pooled and panel.lengths.any():
            trainings = train(model, panel, request.workers)
    lacking: dict[int, str] = {}
    if regressors:
        ahead, lacking = regressors_ahead(bottom, known, h)
        if isinstance(table, SummedTable):
            refuse_lacking_parts(table, lacking)
            ahead = np.vstack([ahead, typical_regressors(table.structure, ahead, known.names)])
        rows = replace(panel.rows, xreg=recoded(panel.rows.xreg, panel.rows.xreg_names, known.names))
        panel = replace(panel, rows=replace(rows, xreg_names=known.names)).followed_by(ahead)
    lacking |= trainings.failures if trainings and bottom is table else {}
    series = np.setdiff1d(np.flatnonzero(table.panel.lengths), list(lacking), assume_unique=True)
    histories = Batch.of_series(panel, series, table.panel.lengths)
    source = Source(model, histories, trainings, h, request.levels, request.sampling, request.workers)
    if not isinstance(table, SummedTable):
        return ManyForecasts(table, source, _forecasts(source, request.describes), lacking)
    source = source._replace(sampling=replace(request.sampling, floor=None))
    own = _forecasts(source, request.describes, needs_errors(table.hierarchy.method, request.levels))
    return ReconciledForecasts(table, source, own, floor_for(model, histories, request.sampling.floor))


def _usual_horizon(panel: Panel) -> int:
    return default_horizon(replace(panel.rows, frequency=pd.Series(panel.frequencies).mode()[0]))


def _forecasts(source: Source, describes: bool, keeps_errors: bool = False) -> Forecasts:
    model, histories, trainings, h, levels, sampling, workers = source
    folds = Folds(histories.series, histories.firsts, histories.origins, np.ones(len(histories), bool))
    run = FoldRun(model, histories.panel, folds, h, levels, describes=describes, keeps_errors=keeps_errors)
    if len(histories) and (sampling.bootstrap or (trainings and not isinstance(trainings, Pooled))):
        return _one_by_one(source, run)
    if len(histories) and isinstance(trainings, Pooled):
        pools = [Pool(folds, np.arange(len(histories)))]
        run = PooledRun(**vars(run), pools=pools, trained=trainings.trained, calibrations=trainings.calibrations)
        workers = Workers(1, None, workers.progress)
    made = run.with_intervals(run.forecast(workers, "Forecasting"), workers, "Calibrating")
    return replace(made, mean=sampling.floored(made.mean), bounds=sampling.floored(made.bounds))


def _one_by_one(source: Source, run: FoldRun) -> Forecasts:
    work = partial(_forecast_one, source.h, source.levels, source.sampling, run.describes)
    results, made = source.each(work, "Forecasting", calibrated=bool(source.levels)), run.blank(len(source.histories))
    made.failures = failures_among(results)
    for fold, result in enumerate(results):
        if fold not in made.failures:
            prediction, shortfalls, made.notes[fold], summary = result
            made.keep(fold, prediction)
            made.shortfalls |= {fold: shortfalls} if shortfalls else {}
            made.summaries |= {fold: summary} if summary else {}
    return made


def _forecast_one(h: int, levels: tuple[float, ...], sampling: Sampling, describes: bool, series: OneSeries) -> Any:
    distribution, trained = series.distribution(h, levels, sampling), series.learned.trained
    lower, upper, shortfalls = distribution.intervals
    prediction = Prediction(distribution.prediction.mean, None, lower, upper)
    return prediction, shortfalls, trained.notes, trained.summary if describes else None
