"""From what the user passes to a checked history with its timeline."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.contract.history import Array, History
from tsplug.data.columns import Columns, as_columns
from tsplug.data.time.grids import Grid, NumberGrid
from tsplug.data.time.timeline import Timeline
from tsplug.data.xreg import past_regressors
from tsplug.errors import InputError

Frequency = float | Sequence[float]  # one season, or several as in R's msts


def ts(values: Any, start: float | Sequence[float] = 1, frequency: Frequency = 1) -> Any:
    """A Series (a DataFrame for several columns) indexed like R's `time()`. `start` may be (year, season).

    Several seasons, as in R's `msts`, are kept in `attrs["periods"]`.
    """
    frequency, periods = checked_seasons(frequency, low=1e-6)
    if isinstance(start, tuple | list | np.ndarray):
        if len(start) != 2:
            raise InputError(f"start must be a time or (year, season), such as (1970, 3), not {start!r}.")
        start = checks.number("start", start[0]) + (checks.number("start", start[1]) - 1) / frequency
    columns = as_columns(values, "y")
    start = checks.number("start", start)
    index = NumberGrid(frequency, start, start, 1 / frequency).span(0, len(columns.values))
    if len(columns.names) > 1 or isinstance(values, pd.DataFrame | Mapping):
        y: Any = pd.DataFrame(columns.values, index, list(columns.names))
    else:
        y = pd.Series(columns.values[:, 0], index, name=getattr(values, "name", None))
    if len(periods) > 1:
        y.attrs["periods"] = periods
    return y


def checked_seasons(frequency: Any, low: float = 1) -> tuple[float, tuple[float, ...]]:
    """The frequency and the periods that `frequency=` gives. As in R's `msts`, a list has the floor of its longest."""
    if not isinstance(frequency, tuple | list | np.ndarray):
        frequency = checks.number("frequency", frequency, low, checks.MAX_FREQUENCY)
        return frequency, (frequency,) if frequency > 1 else ()
    periods = sorted(
        {checks.number("frequency", each, 1, checks.MAX_FREQUENCY) for each in np.atleast_1d(frequency).tolist()}
    )
    if not periods:
        raise InputError("frequency lists no season. Give their lengths, such as (24, 168).")
    return periods[-1] // 1, tuple(each for each in periods if each > 1)


def checked(
    y: Any, xreg: Any = None, frequency: Frequency | None = None, h: int | None = None
) -> tuple[History, Timeline]:
    """Copy and check the user's data, and put them on a regular grid."""
    columns = as_columns(y, "y")
    _refuse_empty(columns)
    timeline = Timeline.of_rows(len(columns.values)) if columns.index is None else Timeline.of(columns.index)
    grid = timeline.grid
    frequency, periods = (
        (grid.frequency, _attached_periods(y, grid)) if frequency is None else checked_seasons(frequency)
    )
    regressors, names = past_regressors(xreg, timeline)
    history = History(
        timeline.place(columns.values),
        regressors,
        frequency,
        grid.start if frequency == grid.frequency else 1.0,
        columns.names,
        names,
        horizon=None if h is None else checks.horizon(h),
        given_periods=periods,
        calendar=grid,
    )
    return history, timeline


def labelled(values: Array, index: pd.Index, names: tuple[Hashable, ...]) -> Any:
    """A copy of (time, columns) values as a Series, or as a DataFrame for several columns."""
    if len(names) == 1:
        return pd.Series(values[:, 0].copy(), index, name=names[0], copy=False)
    return pd.DataFrame(values, index, list(names), copy=True)


def _attached_periods(y: Any, grid: Grid) -> tuple[float, ...] | None:
    """The seasons of an `msts`. pandas keeps `attrs` through a change of step, after which they no longer hold."""
    if not (isinstance(grid, NumberGrid) and isinstance(y, pd.Series | pd.DataFrame) and "periods" in y.attrs):
        return None
    _, periods = checked_seasons(y.attrs["periods"])
    return periods if any(abs(each - grid.frequency) < 1 for each in periods) else None


def _refuse_empty(columns: Columns) -> None:
    if columns.values.size == 0:
        raise InputError("y is empty. Pass a series with at least one value.")
    if not columns.complete and (empty := np.isnan(columns.values).all(axis=0)).any():
        which = "y" if len(columns.names) == 1 else f"the column {columns.names[int(empty.argmax())]!r}"
        raise InputError(f"Every value of {which} is missing. Check how it was read, or leave it out.")
