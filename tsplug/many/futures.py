"""Looks up the regressors of the steps ahead of each series, by id and time."""

from __future__ import annotations

import numpy as np
import pandas as pd

from tsplug.arrays import Array
from tsplug.errors import InputError
from tsplug.many.layout import Layout
from tsplug.many.rows import Rows
from tsplug.many.table import Table
from tsplug.panel import Indices
from tsplug.time.timeline import spell


def future_regressors(
    table: Table, rows: Rows, layout: Layout, future: pd.DataFrame | None, h: int
) -> tuple[Array, dict[int, str]]:
    """The regressors as (series, h, regressors), and why some series lack one.

    They come from `future` or, where it has no row, from the table's own rows after the last value.
    """
    lengths = table.panel.lengths
    usable = np.flatnonzero(lengths)
    series = usable.repeat(h)
    times = table.calendars.labels(series, (lengths[usable, None] + np.arange(h)).ravel())
    found = np.full((len(series), len(layout.regressors)), np.nan)
    _fill(found, rows, series, times)
    if future is not None:
        given, numbers = _rows_of_future(future, layout, table.ids)
        _fill(found, given, numbers[series], times)
    faults: dict[int, str] = {}
    for row, column in np.argwhere(~np.isfinite(found)).tolist():
        if series[row] not in faults:
            faults[series.item(row)] = (
                f"The regressor {layout.regressors[column]!r} has no single number at {spell(times[row])}. "
                "Give its value for every step ahead, in future= or in rows with no value."
            )
    xreg = np.full((len(lengths), h, found.shape[1]), np.nan)
    xreg[usable] = found.reshape(len(usable), h, found.shape[1])
    return xreg, faults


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
    tolerance = {"method": "nearest", "tolerance": 1e-6} if times.dtype.kind == rows.times.dtype.kind == "f" else {}
    when, width = rows.times.get_indexer(times, **tolerance), len(rows.times) + 1
    keys, wanted = rows.series * width + rows.when, series * width + when
    places = np.searchsorted(keys, wanted, side="right") - 1
    present = (when >= 0) & (series >= 0) & (keys[places] == wanted)
    found[present] = np.where(rows.repeats()[places[present], None], np.nan, rows.xreg[places[present]])
