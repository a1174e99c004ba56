"""What `forecast_many` returns."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.contract.batch import Batch
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array
from tsplug.contract.panel import Indices
from tsplug.data.series import labelled
from tsplug.errors import InputError, warn
from tsplug.fitting.fit import Fit
from tsplug.fitting.forecast import column_names, forecast_columns
from tsplug.fitting.printing import paragraphs
from tsplug.fitting.sampling import Sampling
from tsplug.many import overview
from tsplug.many.each import EachSeries, Learned, OneSeries, failures_among
from tsplug.many.table import SeriesTable
from tsplug.many.trainings import Trainings
from tsplug.running.outputs import Forecasts
from tsplug.running.parallel import Workers

SEEDS = 2**31


class Source(NamedTuple):
    """What the forecasts were made from, which gives the rest of their distributions too."""

    model: Forecaster
    histories: Batch  # whose panel goes on with the regressors ahead
    trainings: Trainings | None  # None where they were not kept
    h: int
    levels: tuple[float, ...]
    sampling: Sampling
    workers: Workers

    def each(self, work: Callable[[OneSeries], Any], title: str, calibrated: bool = True) -> list[Any]:
        trainings, kept = self.trainings, None
        if trainings and calibrated:
            trainings.calibrate(self.workers)
        if trainings:
            kept = trainings.learned if calibrated else trainings.uncalibrated
        return EachSeries(self.model, self.histories, kept).run(work, self.workers, title)


class ManyForecasts:
    """The result of `forecast_many`. Each series is in `forecasts` or in `failures`."""

    def __init__(self, table: SeriesTable, source: Source, made: Forecasts, lacking: dict[int, str]) -> None:
        self.model, self.h, self.levels = source.model, source.h, source.levels
        self.targets = self.model.target_columns(table.panel.rows.columns)
        kept, series = np.delete(np.arange(len(source.histories)), list(made.failures)), source.histories.series
        self._table, self._series = table, series[kept]
        # A cluster may be gone by the time that quantiles or paths are asked for.
        self._source = source._replace(
            histories=source.histories.take(kept), workers=replace(source.workers, cluster=None)
        )
        self._reasons = lacking | {series.item(fold): str(error) for fold, error in made.failures.items()}
        self._summaries = [made.summaries[fold] for fold in kept.tolist()] if made.summaries else None
        self._by_fold = series, made.notes, made.shortfalls
        self._unbounded = kept[np.logical_or.reduce(~np.isfinite(made.bounds), axis=(0, 1, 3, 4))[kept]]
        which = kept if made.failures else slice(None)
        lower, upper = made.bounds[:, :, which]
        self.forecasts = self._long_table(forecast_columns(made.mean[which], lower, upper, self.levels))

    def quantiles(self, probabilities: float | Iterable[float]) -> pd.DataFrame:
        """A row for each series and time, and a column a probability, as `Forecast.quantiles` gives them."""
        wanted = checks.probabilities(probabilities)
        values = self._quantiles(wanted)
        return self._long_table({each: values[:, place].ravel() for place, each in enumerate(wanted)})

    def total(self) -> pd.DataFrame:
        """A row for each series, with the sum over the horizon and its bounds, as `Forecast.total` gives them."""
        names, width = column_names(self.levels), len(self.targets)
        values = self._totals()
        columns = {name: values[:, place].ravel() for place, name in enumerate(names)}
        return self._table.beside_ids(self._series.repeat(width), self._target_column(len(self) * width) | columns)

    def simulate(self, paths: int = 1000, seed: int | None = 1, bootstrap: bool | None = None) -> pd.DataFrame:
        """Possible futures: a row for each series and time, and a column a path.

        The series are independent: the table's first has the paths of `Fit.simulate` with `seed`, the next those with
        `seed + 1`, and so on. `bootstrap` is by default that of the forecasts.
        """
        own = self._source.sampling
        sampling = Sampling.checked(own.bootstrap if bootstrap is None else bootstrap, own.floor, paths, seed)
        count = sampling.count(max(1, len(self.forecasts)))
        values = self._paths(sampling, count)
        paths_by_row = pd.DataFrame(np.moveaxis(values, 1, -1).reshape(-1, count), copy=False)
        return pd.concat([self._long_table({}), paths_by_row], axis=1)

    def summary(self) -> pd.DataFrame:
        """A row for each series: its `forecast` summed over the horizon, that sum at its `recent` rate, its `share` of
        all the forecasts in percent, and why it needs `attention`, if it does."""
        return overview.summary(*self._first_target, self._by_fold[0][self._unbounded])

    def summed(self, history: int) -> tuple[pd.Series, pd.Series, int]:
        """The last `history` values and the forecasts, summed over the series that share their times; and how many."""
        return overview.summed(*self._first_target, history)

    def __len__(self) -> int:
        return len(self._series)

    def __iter__(self) -> Iterator[Hashable]:
        """The ids of the series that have a forecast."""
        return self._table.ids_of(self._series)

    def __getitem__(self, series_id: Hashable) -> pd.DataFrame:
        """One series' forecasts, as `Forecast.to_frame` lays them out."""
        series, size = self._table.find(series_id), self.h * len(self.targets)
        if series in self._reasons:
            raise InputError(f"The series {series_id!r} has no forecast. {self._reasons[series]}")
        first = size * int(np.searchsorted(self._series, series))
        rows = self.forecasts.iloc[first : first + size, self._table.ids.shape[1] :]
        return rows.set_index(list(rows.columns[: 1 + (len(self.targets) > 1)]))

    def history(self, series_id: Hashable) -> Any:
        """One series on its grid of times, with NaN for its gaps."""
        history, timeline = self._table.alone(self._table.find(series_id))
        return labelled(history.select(self.targets), timeline.index, self.targets)

    def fit(self, series_id: Hashable) -> Fit:
        """One series' fit, to look at its residuals or to save it. Unless the fits were kept, it is made again."""
        series, trainings = self._table.find(series_id), self._source.trainings
        if trainings and series not in trainings.failures:
            return self._table.fit(series, trainings.learned(series))
        return self._table.fit(series, Learned(self.model.train(self._table.alone(series)[0])))

    @cached_property
    def failures(self) -> pd.DataFrame:
        """The id and the reason of each series that has no forecast."""
        return self._table.failures(self._reasons)

    @cached_property
    def fits(self) -> pd.DataFrame:
        """Each series' label, statistics and coefficients."""
        summaries, fitted = self._summaries, self._series
        if trainings := self._source.trainings:
            fitted = np.setdiff1d(fitted, list(trainings.failures))
            summaries = [trainings.trained_of(series).summary for series in fitted.tolist()]
        if summaries is None and len(self):
            raise InputError("The fits were not kept. Pass describe=True to forecast_many, or call .fit(series_id).")
        return self._table.described(fitted, summaries or [])

    @cached_property
    def notes(self) -> pd.DataFrame:
        """A row for each series with absent rows, each note of a fit, and each interval that is missing."""
        return self._table.noted(self._notes)

    @property
    def grouped_notes(self) -> list[str]:
        """A line for each kind of note, with the number of series that have it."""
        return self._table.grouped(self._notes)

    def __repr__(self) -> str:
        return "\n".join([self.title, str(self.forecasts), *self._remarks])

    def _repr_html_(self) -> str:
        return paragraphs([self.title], heading=True) + self.forecasts.to_html(max_rows=20) + paragraphs(self._remarks)

    @property
    def title(self) -> str:
        return f"Forecasts of {len(self):,} series from {self.model.text}"

    @property
    def failure_note(self) -> str | None:
        """How many series failed, and why the first did."""
        return self._table.failure_note(self.failures) if len(self) < len(self._table.ids) else None

    @property
    def _remarks(self) -> list[str]:
        return [*filter(None, [self.failure_note]), *self.grouped_notes]

    @property
    def _first_target(self) -> tuple[SeriesTable, Indices, Hashable, Array]:
        mean = self.forecasts["mean"].to_numpy()[:: len(self.targets)].reshape(len(self), self.h)
        return self._table, self._series, self.targets[0], mean

    @cached_property
    def _notes(self) -> list[tuple[int, str]]:
        series, notes, shortfalls = self._by_fold
        by_fold = [(fold, note) for fold, own in notes.items() for note in own]
        for fold in self._unbounded.tolist():
            reasons = shortfalls.get(fold) or {0: "The model gave no finite interval."}
            by_fold += [(fold, reason) for reason in reasons.values()]
        return [(series.item(fold), note) for fold, note in by_fold]

    def _quantiles(self, probabilities: tuple[float, ...]) -> Array:
        work = partial(quantiles_of, self.h, self._source.sampling, probabilities)
        return self._of_each(work, "quantiles", (len(probabilities), self.h))

    def _totals(self) -> Array:
        work = partial(total_of, self.h, self.levels, self._source.sampling)
        return self._of_each(work, "total", (len(column_names(self.levels)),))

    def _paths(self, sampling: Sampling, count: int) -> Array:
        return self._of_each(partial(_paths, self.h, sampling), "paths", (count, self.h))

    def _of_each(self, work: Callable[[OneSeries], Array], name: str, shape: tuple[int, ...]) -> Array:
        """(series, *shape, targets). It is NaN where a series has none, and a warning says why."""
        results, values = (
            self._source.each(work, name.capitalize()),
            np.full((len(self), *shape, len(self.targets)), np.nan),
        )
        failures = failures_among(results)
        for place, result in enumerate(results):
            values[place] = np.nan if place in failures else result
        if len(lacking := np.flatnonzero(np.isnan(values).any(axis=tuple(range(1, values.ndim))))):
            reason = failures.get(lacking.item(0), "There is too little data to calibrate them all.")
            who = self._table.counted(self._series[lacking].tolist())
            warn(f"Missing {name} for {who}. {reason}")
        return values

    def _long_table(self, columns: dict[Any, Array]) -> pd.DataFrame:
        table, width = self._table, len(self.targets)
        steps = table.panel.lengths[self._series, None] + np.arange(self.h).repeat(width)
        series = self._series.repeat(self.h * width)
        times = {table.time_name: table.calendars.labels(series, steps.ravel())}
        return table.beside_ids(series, times | self._target_column(len(series)) | columns)

    def _target_column(self, rows: int) -> dict[Any, Any]:
        if len(self.targets) == 1:
            return {}
        return {"target": pd.Index(self.targets, tupleize_cols=False).take(np.arange(rows) % len(self.targets))}


def quantiles_of(h: int, sampling: Sampling, probabilities: tuple[float, ...], series: OneSeries) -> Array:
    return series.distribution(h, (), sampling).quantiles(probabilities)[0]


def total_of(h: int, levels: tuple[float, ...], sampling: Sampling, series: OneSeries) -> Array:
    total = series.distribution(h, levels, sampling).total()
    return np.array(
        list(forecast_columns(total.mean, np.asarray(total.lower), np.asarray(total.upper), levels).values())
    )


def _paths(h: int, sampling: Sampling, series: OneSeries) -> Array:
    return series.distribution(h, (), replace(sampling, seed=(sampling.seed + series.number) % SEEDS)).paths
