"""A history with new rows appended to it, or put in place of its own."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from tsplug.contract.history import Array, History, read_only
from tsplug.data import factors
from tsplug.data.columns import Columns, as_columns, as_rows
from tsplug.data.factors import Numbered
from tsplug.data.matching import counts_from_zero, overlap, restates, starts_with, steps_of, time_at
from tsplug.data.time.fiscal import FiscalGrid
from tsplug.data.time.grids import Grid, Steps
from tsplug.data.time.inference import infer_grid
from tsplug.data.time.timeline import Timeline, as_times, most_steps, spell
from tsplug.data.xreg import coded, regressors_at
from tsplug.errors import InputError


def updated(history: History, timeline: Timeline, rows: Any, xreg: Any, refit: bool) -> tuple[History, Timeline]:
    """The merged history and its times. Only for a `refit` may a factor gain levels."""
    columns = _new_columns(rows, history.columns, timeline)
    if not len(columns.values):
        return history, timeline
    if grid := _fiscal_grid_of_both(timeline, columns.index):
        history, timeline = replace(history, calendar=grid, first_step=0), replace(timeline, grid=grid)
    steps = _steps(columns, history, timeline)
    first, stop = min(0, int(steps.min())), max(len(history), int(steps.max()) + 1)
    _refuse_too_far(steps, stop - first, timeline)
    values = _padded(history.values, first, stop)
    blanks = np.isnan(columns.values) & ~np.isnan(values[steps - first])
    values[steps - first] = np.where(blanks, values[steps - first], columns.values)
    longer = _timeline(timeline, columns.index, steps, first, stop)
    if blanks.any():
        time = time_at(timeline, steps[blanks.any(axis=1)].min())
        longer.notes += (f"Missing values in the new rows left the known values as they were, starting with {time}.",)
    numbered = _regressors(xreg, history, timeline, columns.index, steps, first, stop)
    names = numbered.names_in_use() if refit else history.xreg_names
    regressors = coded(numbered, names, timeline, first)
    return replace(history.rows(first, stop), values=read_only(values), xreg=regressors, xreg_names=names), longer


def _new_columns(rows: Any, names: tuple[Hashable, ...], timeline: Timeline) -> Columns:
    """The new values in the order of the fit's columns. One row may come alone, as a number or as `frame.iloc[-1]`."""
    rows = [rows] if isinstance(rows, Real) else as_rows(rows, names)
    if isinstance(rows, pd.DataFrame) and rows.index.dtype.kind == "i":
        dated = [name for name, kind in rows.dtypes.items() if kind.kind == "M" or isinstance(kind, pd.PeriodDtype)]
        times = [timeline.name] if timeline.name in rows.columns and timeline.name not in names else dated
        rows = rows.set_index(times) if times else rows
    if isinstance(rows, pd.DataFrame | dict) and set(names) <= set(rows):
        rows = rows[list(names)] if isinstance(rows, pd.DataFrame) else {name: rows[name] for name in names}
    columns = as_columns(rows, "new_rows")
    if isinstance(rows, dict) and not any(isinstance(each, pd.Series) for each in rows.values()):
        columns = columns._replace(index=None)
    if len(names) > 1 and columns.index is None and not columns.named and np.ndim(rows) == 1:
        return _new_columns(columns.values.T, names, timeline)
    by_name = columns.named and (len(names) > 1 or isinstance(rows, dict))
    if len(columns.names) != len(names) or (by_name and columns.names != names):
        raise InputError(f"new_rows has the columns {list(columns.names)}. Pass those of the fit: {list(names)}.")
    return columns


def _fiscal_grid_of_both(timeline: Timeline, index: pd.Index | None) -> Grid | None:
    """The rule for years of 53 weeks is read from the dates, so later ones may correct it."""
    old, known = timeline.grid, timeline.given
    if not (isinstance(old, FiscalGrid) and isinstance(known, pd.DatetimeIndex)) or index is None:
        return None
    if not isinstance(index := as_times(index), pd.DatetimeIndex) or str(index.tz) != str(known.tz):
        return None
    grid = infer_grid(known.union(index.dropna().unique()).sort_values())
    if not isinstance(grid, FiscalGrid) or np.isnan(steps := grid.locate(known)).any():
        return None
    return grid.moved(int(steps.min())) if np.array_equal(steps - steps.min(), old.locate(known)) else None


def _steps(columns: Columns, history: History, timeline: Timeline) -> Steps:
    """Where the new rows belong. Those with no times follow the history, unless they repeat its start or its end."""
    index, count = columns.index, len(columns.values)
    steps = steps_of(index, timeline, "new_rows")
    if index is not None and timeline.given is None and index.dtype.kind == "i":
        steps = timeline.grid.locate(index)  # a plain series is labelled by its row numbers
    if steps is None or counts_from_zero(index):
        if restates(columns.values, history.values) or (
            count > len(history) > 2 and counts_from_zero(index) and starts_with(columns.values, history.values)
        ):
            return np.arange(count)
        if steps is None or timeline.given is None or steps.max() < 0:
            return len(history) - overlap(columns.values, history.values) + np.arange(count)
        if isinstance(index, pd.RangeIndex):
            raise InputError(
                "The new rows are numbered from 0, so they may follow the series or revise its first rows. "
                "To append them, pass new_rows.to_numpy(); to revise, label them with a list, as in index=[0, 1]."
            )
    return _on_the_grid(steps, as_times(index), timeline)  # type: ignore[arg-type]


def _on_the_grid(steps: Array, index: pd.Index, timeline: Timeline) -> Steps:
    own = f"the fit's step ({time_at(timeline, 0)} and {time_at(timeline, 1)})"
    other_periods = isinstance(timeline.given, pd.PeriodIndex) and isinstance(index, pd.PeriodIndex)
    if (off := (steps != np.round(steps)) | (other_periods and index.dtype != timeline.index.dtype)).any():
        raise InputError(f"The new row for {spell(index[off][0])} is not on {own}. Correct its time, or resample.")
    if (repeated := pd.Index(steps).duplicated()).any():
        raise InputError(
            f"Several new rows fall on the time {time_at(timeline, steps[repeated][0])}. "
            f"Keep one for each time, on {own}."
        )
    strides = np.diff(np.sort(steps[steps >= timeline.length]))
    if len(strides) > 1 and strides.min() > 1 and timeline.steps is None:
        raise InputError(f"No two new rows are as close as {own}. Resample them, or give NaN for the times between.")
    return steps.astype(np.int64)


def _refuse_too_far(steps: Steps, length: int, timeline: Timeline) -> None:
    if timeline.given is None and steps.min() < 0:
        raise InputError("A new row has a negative number, and so lies before the series. Number them from its end.")
    rows = timeline.length + len(steps)
    if length > most_steps(rows):
        raise InputError(
            f"Too many gaps to fill: with the new rows, {rows:,} rows span {length:,} steps. "
            f"Check their times: the series ends at {time_at(timeline, timeline.length - 1)}."
        )


def _padded(values: Array, first: int, stop: int) -> Array:
    return np.pad(values, ((-first, stop - len(values)), (0, 0)), constant_values=np.nan)


def _timeline(old: Timeline, index: pd.Index | None, steps: Steps, first: int, stop: int) -> Timeline:
    if old.given is None:
        return Timeline.of_rows(stop)
    labels, known = old.labels(first, stop), np.arange(old.length) if old.steps is None else old.steps
    if not old.index.equals(labels[-first : old.length - first]):  # such as the last trading day of each month
        given, source = [(old.index, np.arange(old.length))], np.arange(len(labels))
        if index is not None and index.dtype == labels.dtype:
            given.append((index, steps))
        for times, places in given:
            source[places - first] = len(labels) + np.arange(len(places))
            labels = labels.append(times)
        labels = labels.take(source).rename(old.name)
    elif isinstance(old.given, pd.DatetimeIndex) and old.given.freq is not None:
        with suppress(ValueError):  # rows in reverse have a negative freq
            labels = pd.DatetimeIndex(labels, freq=old.given.freq)
    present, grid = np.union1d(known, steps) - first, old.grid.moved(first) if first else old.grid
    if len(present) == len(labels):
        return Timeline(grid, len(labels), labels, notes=grid.notes)
    timeline = Timeline(grid, len(labels), labels[present], present)
    timeline.notes = (*timeline.gap_notes(present), *grid.notes)
    return timeline


def _regressors(
    xreg: Any, history: History, timeline: Timeline, index: pd.Index | None, steps: Steps, first: int, stop: int
) -> Numbered:
    """The regressors of the merged rows. Revised rows keep theirs if `xreg` has none for them."""
    old = Numbered.of_coded(_padded(history.xreg, first, stop), history.xreg_names)
    is_new = np.isnan(np.hstack([old.values, _padded(history.values, first, stop)])[steps - first]).all(axis=1)
    if xreg is None and not (history.xreg_names and is_new.any()):
        return old
    if index is not None and isinstance(xreg, pd.Series | pd.DataFrame) and xreg.index.equals(index):
        xreg = xreg.set_axis(timeline.grid.labels(steps)) if timeline.given is not None else xreg.reset_index(drop=True)
    wanted = np.union1d(steps, np.r_[first:0, len(history) : stop])
    places = np.searchsorted(wanted, steps)
    new = regressors_at(xreg, history, timeline, wanted, places, places[is_new], "new_rows has")
    terms = {name: levels and _joined(levels, new.terms[name] or ()) for name, levels in old.terms.items()}
    values, given = old.renumbered(terms), new.renumbered(terms)
    values[wanted - first] = np.where(np.isnan(given), values[wanted - first], given)
    return Numbered(values, terms)


def _joined(old: factors.Levels, new: factors.Levels) -> factors.Levels:
    levels = tuple(dict.fromkeys(old + new))
    return factors.in_order(levels) if old == factors.in_order(old) else levels
