"""One model fitted to each series of a table, and kept: to forecast, to update with new rows, and to save."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.backtesting.plan import usable_model
from tsplug.backtesting.result import FailureWarning
from tsplug.contract.forecaster import Forecaster
from tsplug.data.series import Frequency
from tsplug.errors import InputError, warn
from tsplug.fitting.fit import Fit
from tsplug.fitting.gate import refuse_misuse
from tsplug.fitting.sampling import Sampling
from tsplug.hierarchy.formula import Hierarchy
from tsplug.many.forecasts import Request, forecast_table, warned
from tsplug.many.layout import as_frame
from tsplug.many.merging import carry_refusals, merged_rows, shifts_of, still_refused
from tsplug.many.polars import answers_in_kind
from tsplug.many.regressors import Regressors
from tsplug.many.results import ManyForecasts
from tsplug.many.rows import Rows
from tsplug.many.table import SeriesTable
from tsplug.many.totals import SummedTable, read_table, table_of
from tsplug.many.trainings import Trainings, train
from tsplug.running.parallel import Workers


@answers_in_kind
def fit_many(
    model: Forecaster | str,
    frame: Any,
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
    h: int | None = None,
    n_jobs: int | None = None,
    cluster: Any = None,
    progress: bool | None = None,
) -> ManyFits:
    """Fit `model` to each series of a table, whose columns are named as for `forecast_many`, and keep the fits.

    `future` only names the regressors and gives those of absent rows. `h` is for a model that must know it to fit.
    """
    model, workers = usable_model(model), Workers(n_jobs, cluster, progress)
    totals = Hierarchy.checked(hierarchy, reconcile)
    h = None if h is None else checks.horizon(h)
    table, known = read_table(frame, (id, time, value, xreg), frequency, h, absent, future, totals)
    table.reserve("reason", "note")
    refuse_misuse(model, table.panel.rows.rows(0, 0))
    return ManyFits(table, known.rows_with_no_value(), train(model, table.panel, workers))._warned()


class ManyFits:
    """What `fit_many` returns. Each series has a fit, as in `fits["north"]`, or is in `failures`."""

    def __init__(
        self, table: SeriesTable, ahead: Rows, trainings: Trainings, read: Callable[[int | None], None] | None = None
    ) -> None:
        """`ahead` has the regressors of the rows with no value. `read` fills in one series, or all, from a file."""
        self.model, self.layout = trainings.model, table.layout
        self._table, self._ahead, self._trainings, self._unread = table, ahead, trainings, read

    def forecast(
        self,
        h: int | None = None,
        future: Any = None,
        level: float | Iterable[float] | None = (80, 95),
        *,
        bootstrap: bool = False,
        floor: float | None = None,
        paths: int | None = None,
        seed: int | None = 1,
        n_jobs: int | None = None,
        cluster: Any = None,
        progress: bool | None = None,
    ) -> ManyForecasts:
        """What `forecast_many` returns, without training again."""
        sampling, workers = Sampling.checked(bootstrap, floor, paths, seed), Workers(n_jobs, cluster, progress)
        h = self._table.panel.rows.horizon if h is None else checks.horizon(h)
        request = Request(h, checks.levels(level), sampling, workers)
        if future is not None and not self.layout.regressors:
            raise InputError("The fits have no regressors. Leave out future, or name its columns in fit_many's xreg.")
        table, ahead, trainings = self.contents(workers if request.levels else None)
        known = Regressors(ahead, self.layout, None if future is None else as_frame(future, "future"))
        return warned(forecast_table(self.model, table, known, request, trainings))

    def update(
        self,
        new_rows: Any,
        refit: bool = False,
        *,
        future: Any = None,
        absent: str | None = None,
        n_jobs: int | None = None,
        cluster: Any = None,
        progress: bool | None = None,
    ) -> ManyFits:
        """New fits, with these rows appended or revised. Only `refit` changes the estimates of a series that has any.

        `new_rows` is laid out as the table was. A new series is fitted now, and so is one that had failed.
        If its rows were refused, they must all come again.
        """
        refit, workers = checks.flag("refit", refit), Workers(n_jobs, cluster, progress)
        frame, future = as_frame(new_rows, "new_rows"), None if future is None else as_frame(future, "future")
        old, ahead, trainings = self.contents(None if refit else workers)
        layout = self.layout.in_frame(frame)
        bottom, totals = (old.bottom, old.hierarchy) if isinstance(old, SummedTable) else (old, None)
        rows, numbers = merged_rows(bottom, ahead, Rows.of(frame, layout, ahead.names), layout)
        if refused := still_refused(old, rows, numbers):
            valued = ~np.isnan(rows.values).all(axis=1)  # the others have the regressors ahead
            rows = rows.take(np.flatnonzero(~(valued & np.isin(rows.series, numbers[refused]))))
        known = Regressors(rows, layout, future)
        table = table_of(rows, layout, known, old.frequency, old.panel.rows.horizon, absent or old.absent_as, totals)
        if totals:
            numbers = np.array([table.numbers[series_id] for series_id in old.numbers])
        table.layout = self.layout
        shifts = shifts_of(old, table, numbers, refit)
        carry_refusals(old, table, numbers, refused)
        if refit:
            trainings = train(self.model, table.panel, workers)
        else:
            trainings = trainings.moved_to(table.panel, shifts).completed(workers)
        return ManyFits(table, known.rows_with_no_value(), trainings)._warned()

    def save(self, path: str | PathLike[str]) -> None:
        """Write all the fits to one file, from which `tsplug.load` reads each only when it is used."""
        from tsplug.storage.many import save_many

        save_many(self, path)

    def contents(self, calibrating: Workers | None) -> tuple[SeriesTable, Rows, Trainings]:
        """All that the fits consist of. With workers, a model that has no intervals is calibrated first."""
        if self._unread:
            self._unread(None)
            self._unread = None
        if calibrating:
            self._trainings.calibrate(calibrating)
        return self._table, self._ahead, self._trainings

    def __len__(self) -> int:
        return len(self._fitted)

    def __iter__(self) -> Iterator[Hashable]:
        """The ids of the series that have a fit."""
        return self._table.ids_of(self._fitted)

    def __contains__(self, series_id: Hashable) -> bool:
        series = self._table.numbers.get(series_id)
        return series is not None and series not in self._table.refused and series not in self._trainings.failures

    def __getitem__(self, series_id: Hashable) -> Fit:
        series = self._table.find(series_id)
        if series in self._trainings.failures:
            raise InputError(f"The series {series_id!r} has no fit. {self._trainings.failures[series]}")
        if self._unread:
            self._unread(None if self._trainings.needs_others(series) else series)
        return self._table.fit(series, self._trainings.learned(series))

    @cached_property
    def failures(self) -> pd.DataFrame:
        """The id and the reason of each series that has no fit."""
        return self._table.failures(self._trainings.failures)

    @cached_property
    def fits(self) -> pd.DataFrame:
        """Each series' label, statistics and coefficients."""
        trainings = self.contents(None)[2]
        return self._table.described(self._fitted, [trainings.trained_of(k).summary for k in self._fitted.tolist()])

    @cached_property
    def notes(self) -> pd.DataFrame:
        """A row for each series with absent rows, and for each note of a fit."""
        return self._table.noted(self._notes)

    @property
    def grouped_notes(self) -> list[str]:
        """A line for each kind of note, with the number of series that have it."""
        return self._table.grouped(self._notes)

    def __repr__(self) -> str:
        title = f"Fits of {self.model.text} to {len(self):,} series"
        return "\n".join([title, self._table.failure_note(self.failures)]) if len(self.failures) else title

    def __getstate__(self) -> dict[str, Any]:
        self.contents(None)
        return vars(self)

    @cached_property
    def _fitted(self) -> np.ndarray:
        return np.setdiff1d(np.flatnonzero(self._table.panel.lengths), list(self._trainings.failures))

    @cached_property
    def _notes(self) -> list[tuple[int, str]]:
        trainings = self.contents(None)[2]
        return [(series, note) for series in self._fitted.tolist() for note in trainings.trained_of(series).notes]

    def _warned(self) -> ManyFits:
        if len(self.failures):
            warn(self._table.failure_note(self.failures), FailureWarning)
        return self
