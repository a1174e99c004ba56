"""One model fitted to each series of a table, with all the forecasts in one long table."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.backtesting.notes import by_kind
from tsplug.backtesting.plan import MAX_FORECASTS, usable_model
from tsplug.backtesting.result import FailureWarning
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.panel import Panel
from tsplug.data.series import labelled
from tsplug.errors import InputError
from tsplug.fitting.fit import Fit, default_horizon
from tsplug.fitting.forecast import column_names, forecast_columns
from tsplug.fitting.gate import refuse_misuse
from tsplug.many.futures import regressors_ahead, steps_covered
from tsplug.many.layout import Layout, as_frame
from tsplug.many.regressors import Regressors
from tsplug.many.rows import Rows
from tsplug.many.table import SeriesTable
from tsplug.running.folds import FoldRun, Folds, Forecasts, Pool
from tsplug.running.parallel import Workers

STATISTICS = ("sigma2", "loglik", "aic", "aicc", "bic")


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
    frequency: float | None = None,
    level: float | Iterable[float] | None = (80, 95),
    describe: bool = False,
    n_jobs: int | None = None,
    cluster: Any = None,
    progress: bool | None = None,
) -> ManyForecasts:
    """Fit `model` to each series of a long or wide table, and forecast `h` steps from its last value.

    `id`, `time`, `value` and `xreg` name columns. The regressors' later values come from the table `future`, or from
    rows of `frame` that have no value. `h` is by default the steps that they cover, else as for one series.
    `absent` says whether a time with no row is "zero" or "missing". `describe` keeps each fit's label and coefficients.
    """
    model, h, levels = usable_model(model), None if h is None else checks.horizon(h), checks.levels(level)
    workers, describe = Workers(n_jobs, cluster, progress), checks.flag("describe", describe)
    frame, future = as_frame(frame, "The table"), None if future is None else as_frame(future, "future")
    layout = Layout.of(frame, id, time, value, xreg, future)
    rows = Rows.of(frame, layout)
    known = Regressors(rows, layout, future if layout.regressors else None)
    table = SeriesTable.of(rows, layout, known, frequency, h, absent)
    table.reserve(
        table.time_name, "reason", *column_names(levels), *["target"] * (table.panel.rows.values.shape[1] > 1)
    )
    h = h or (steps_covered(table, known) if layout.regressors else 0) or _usual_horizon(table.panel)
    table.panel.rows.horizon = h
    if len(rows.ids) * h > MAX_FORECASTS:
        raise InputError(f"{len(rows.ids):,} series of {h:,} steps pass the limit of {MAX_FORECASTS:,}. Lower h.")
    panel = table.panel
    lacking: dict[int, str] = {}
    refuse_misuse(model, panel.rows.rows(0, 0))
    if layout.regressors:
        ahead, lacking = regressors_ahead(table, known, h)
        panel = panel.followed_by(ahead)
    del rows, known
    series = np.setdiff1d(np.flatnonzero(table.panel.lengths), list(lacking), assume_unique=True)
    folds = Folds(series, np.zeros_like(series), table.panel.lengths[series], np.ones(len(series), bool))
    run = FoldRun(model, panel, folds, h, levels, describes=describe, pools=[Pool(folds, np.arange(len(series)))])
    made = run.with_intervals(run.forecast(workers, "Forecasting"), workers, "Calibrating")
    result = ManyForecasts(table, run, made, lacking)
    if len(result) < len(table.ids):
        warnings.warn(table.failure_note(result.failures), FailureWarning, stacklevel=2)
    return result


def _usual_horizon(panel: Panel) -> int:
    return default_horizon(replace(panel.rows, frequency=pd.Series(panel.frequencies).mode()[0]))


class ManyForecasts:
    """The result of `forecast_many`. Each series is in `forecasts` or in `failures`."""

    def __init__(self, table: SeriesTable, run: FoldRun, made: Forecasts, lacking: dict[int, str]) -> None:
        self.model, self.h, self.levels = run.model, run.h, run.levels
        self.targets = self.model.target_columns(table.panel.rows.columns)
        self._table, self._series, self._described = table, run.folds.series, run.describes
        self._summaries, self._shortfalls = made.summaries, made.shortfalls
        self._reasons = lacking | {self._series.item(fold): str(error) for fold, error in made.failures.items()}
        self._kept = np.delete(np.arange(len(self._series)), list(made.failures))
        self._unbounded = self._kept[np.logical_or.reduce(np.isnan(made.bounds), axis=(0, 1, 3, 4))[self._kept]]
        self.forecasts = self._long_table(made)

    def __len__(self) -> int:
        return len(self._kept)

    def __iter__(self) -> Any:
        """The ids of the series that have a forecast."""
        ids = self._table.keyed(self._series[self._kept])
        return iter(ids.iloc[:, 0]) if ids.shape[1] == 1 else ids.itertuples(index=False, name=None)

    def __getitem__(self, series_id: Hashable) -> pd.DataFrame:
        """One series' forecasts, as `Forecast.to_frame` lays them out."""
        series, size = self._table.find(series_id), self.h * len(self.targets)
        if series in self._reasons:
            raise InputError(f"The series {series_id!r} has no forecast. {self._reasons[series]}")
        first = size * int(np.searchsorted(self._series[self._kept], series))
        rows = self.forecasts.iloc[first : first + size, self._table.ids.shape[1] :]
        return rows.set_index(list(rows.columns[: 1 + (len(self.targets) > 1)]))

    def history(self, series_id: Hashable) -> Any:
        """One series on its grid of times, with NaN for its gaps."""
        history, timeline = self._table.alone(self._table.find(series_id))
        return labelled(history.select(self.targets), timeline.index, self.targets)

    def fit(self, series_id: Hashable) -> Fit:
        """Fit one series again, to look at its residuals or to save it."""
        history, timeline = self._table.alone(self._table.find(series_id))
        return Fit(self.model.train(history), history, timeline)

    @cached_property
    def failures(self) -> pd.DataFrame:
        """The id and the reason of each series that has no forecast."""
        return self._table.failures(self._reasons)

    @cached_property
    def fits(self) -> pd.DataFrame:
        """Each series' label, statistics and coefficients."""
        if not self._described:
            raise InputError("The fits were not kept. Pass describe=True to forecast_many, or call .fit(series_id).")
        summaries = [self._summaries[fold] for fold in self._kept.tolist()]
        columns = {name: [getattr(each, name) for each in summaries] for name in ("label", *STATISTICS)}
        coefficients = pd.DataFrame([dict(each.coef) for each in summaries])
        table = self._table.keyed(self._series[self._kept], **columns)
        return table.join(coefficients.rename(columns={name: f"{name}_coef" for name in table}))

    @cached_property
    def notes(self) -> pd.DataFrame:
        """A row for each gap that was filled in, interval that is missing and, with `describe`, note of a fit."""
        notes = self._notes
        return self._table.keyed([each[0] for each in notes], note=pd.Index([each[1] for each in notes], dtype=str))

    @cached_property
    def _notes(self) -> list[tuple[int, str]]:
        by_fold = [(fold, note) for fold, summary in self._summaries.items() for note in summary.notes]
        for fold in self._unbounded.tolist():
            reasons = self._shortfalls.get(fold) or {0: "The model gave no interval, for want of data."}
            by_fold += [(fold, reason) for reason in reasons.values()]
        notes = self._table.gap_notes() + [(self._series.item(fold), note) for fold, note in by_fold]
        return sorted(notes, key=lambda each: each[0])

    @property
    def grouped_notes(self) -> list[str]:
        """A line for each kind of note, with the number of series that have it."""
        return [f"{self._table.counted(series)}: {note}" for note, series in by_kind(self._notes)]

    def __repr__(self) -> str:
        return "\n".join([self.title, str(self.forecasts), *self._remarks])

    def _repr_html_(self) -> str:
        remarks = "".join(f"<p>{escape(remark)}</p>" for remark in self._remarks)
        return f"<p><strong>{escape(self.title)}</strong></p>{self.forecasts.to_html(max_rows=20)}{remarks}"

    @property
    def title(self) -> str:
        return f"Forecasts of {len(self):,} series from {self.model.text}"

    @property
    def _remarks(self) -> list[str]:
        remarks = [self._table.failure_note(self.failures)] if len(self.failures) else []
        return [*remarks, *self.grouped_notes]

    def _long_table(self, made: Forecasts) -> pd.DataFrame:
        table, width = self._table, len(self.targets)
        kept = self._kept if made.failures else slice(None)
        series = self._series[kept]
        steps = table.panel.lengths[series, None] + np.arange(self.h).repeat(width)
        series = series.repeat(self.h * width)
        columns: dict[Any, Any] = {table.time_name: table.calendars.labels(series, steps.ravel())}
        if width > 1:
            columns["target"] = pd.Index(self.targets, tupleize_cols=False).take(np.arange(len(series)) % width)
        lower, upper = made.bounds[:, :, kept]
        return table.beside_ids(series, columns | forecast_columns(made.mean[kept], lower, upper, self.levels))
