"""Looks up the regressors of the steps ahead of each series, by id and time."""

from __future__ import annotations

import numpy as np
import pandas as pd

from tsplug.contract.history import Array
from tsplug.contract.panel import Indices
from tsplug.data.time.timeline import spell
from tsplug.errors import InputError
from tsplug.many.layout import Layout
from tsplug.many.rows import Rows
from tsplug.many.table import SeriesTable

SAMPLED_SERIES = 25


class FutureRegressors:
    """The regressors come from `future` or, where it has no row, from the table's own rows after the last value."""

    def __init__(self, table: SeriesTable, rows: Rows, layout: Layout, future: pd.DataFrame | None) -> None:
        self._table, self._names = table, layout.regressors
        self._usable = np.flatnonzero(table.panel.lengths)
        self._sources = [(rows, np.arange(len(table.ids)))]
        if future is not None:
            self._sources.append(_rows_of_future(future, layout, table.ids))

    def regressors(self, h: int) -> tuple[Array, dict[int, str]]:
        """The regressors as (series, h, regressors), and why some series lack one."""
        found, times = self._look_up(self._usable, h)
        lacking, faults = ~np.isfinite(found), {}
        for row in np.flatnonzero(lacking.any(axis=(1, 2))).tolist():
            step, column = np.argwhere(lacking[row])[0]
            faults[self._usable.item(row)] = (
                f"The regressor {self._names[column]!r} has no single number at {spell(times[row * h + step])}. "
                "Give its value for every step ahead, in future= or in rows with no value."
            )
        xreg = np.full((len(self._table.ids), h, len(self._names)), np.nan)
        xreg[self._usable] = found
        return xreg, faults

    def steps_covered(self) -> int:
        """The number of steps ahead that have regressors, for most of a sample of the series."""
        sample = self._usable[:: 1 + len(self._usable) // SAMPLED_SERIES]
        most = max(len(rows.times) for rows, _ in self._sources)
        covered = np.isfinite(self._look_up(sample, most)[0]).all(axis=2).cumprod(axis=1).sum(axis=1)
        return int(np.bincount(covered[covered > 0], minlength=1).argmax())

    def _look_up(self, series: Indices, h: int) -> tuple[Array, pd.Index]:
        steps, owners = self._table.panel.lengths[series, None] + np.arange(h), series.repeat(h)
        times = self._table.calendars.labels(owners, steps.ravel())
        found = np.full((len(owners), len(self._names)), np.nan)
        for rows, numbers in self._sources:
            _fill(found, rows, numbers[owners], times)
        return found.reshape(len(series), h, len(self._names)), times


def _rows_of_future(future: pd.DataFrame, layout: Layout, ids: pd.DataFrame) -> tuple[Rows, Indices]:
    """The rows of `future`, and each series' number among them. The id columns that it lacks do not matter to it."""
    for name in layout.regressors:
        if name not in future.columns:
            raise InputError(f"future lacks the regressor {name!r}. Give it a column for each one.")
    if layout.time not in future.columns and layout.time is not None and isinstance(future.index, pd.RangeIndex):
        raise InputError(f"future lacks the time column {layout.time!r}. Say which time each row is for.")
    keys = [name for name in layout.ids if name in future.columns]
    if not keys:
        shared = Layout([], layout.time, layout.regressors[:1], layout.regressors)
        return Rows.of(future, shared), np.zeros(len(ids), np.intp)
    rows = Rows.of(future, Layout(keys, layout.time, [], layout.regressors))
    return rows, pd.MultiIndex.from_frame(rows.ids).get_indexer(pd.MultiIndex.from_frame(ids[keys]))


def _fill(found: Array, rows: Rows, series: Indices, times: pd.Index) -> None:
    """Copy the regressors of the rows that have the given series and times. A time with several rows gives NaN."""
    decimal, width = times.dtype.kind == rows.times.dtype.kind == "f", len(rows.times) + 1
    when = rows.times.get_indexer(times, "nearest", tolerance=1e-6) if decimal else rows.times.get_indexer(times)
    keys, wanted = rows.series * width + rows.when, series * width + when
    places = np.searchsorted(keys, wanted, side="right") - 1
    present = (when >= 0) & (series >= 0) & (keys[places] == wanted)
    found[present] = np.where(rows.repeats()[places[present], None], np.nan, rows.xreg[places[present]])
