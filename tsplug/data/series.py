"""From what the user passes to a checked history with its timeline."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.contract.history import Array, History
from tsplug.data.columns import Columns, as_columns
from tsplug.data.time.grids import NumberGrid
from tsplug.data.time.timeline import Timeline
from tsplug.data.xreg import past_regressors
from tsplug.errors import InputError


def ts(values: Any, start: float | Sequence[float] = 1, frequency: float = 1) -> Any:
    """A Series (a DataFrame for several columns) indexed like R's `time()`. `start` may be (year, season)."""
    frequency = checks.number("frequency", frequency, 1e-6, checks.MAX_FREQUENCY)
    if isinstance(start, tuple | list | np.ndarray):
        if len(start) != 2:
            raise InputError(f"start must be a time or (year, season), such as (1970, 3), not {start!r}.")
        start = checks.number("start", start[0]) + (checks.number("start", start[1]) - 1) / frequency
    columns = as_columns(values, "y")
    start = checks.number("start", start)
    index = NumberGrid(frequency, start, start, 1 / frequency).span(0, len(columns.values))
    if len(columns.names) > 1 or isinstance(values, pd.DataFrame | Mapping):
        return pd.DataFrame(columns.values, index, list(columns.names))
    return pd.Series(columns.values[:, 0], index, name=getattr(values, "name", None))


def checked(y: Any, xreg: Any = None, frequency: float | None = None, h: int | None = None) -> tuple[History, Timeline]:
    """Copy and check the user's data, and put them on a regular grid."""
    columns = as_columns(y, "y")
    _refuse_empty(columns)
    timeline = Timeline.of_rows(len(columns.values)) if columns.index is None else Timeline.of(columns.index)
    grid = timeline.grid
    frequency = grid.frequency if frequency is None else checks.number("frequency", frequency, 1, checks.MAX_FREQUENCY)
    regressors, names = past_regressors(xreg, timeline)
    history = History(
        timeline.place(columns.values),
        regressors,
        frequency,
        grid.start if frequency == grid.frequency else 1.0,
        columns.names,
        names,
        horizon=None if h is None else checks.horizon(h),
    )
    return history, timeline


def labelled(values: Array, index: pd.Index, names: tuple[Hashable, ...]) -> Any:
    """A copy of (time, columns) values as a Series, or as a DataFrame for several columns."""
    if len(names) == 1:
        return pd.Series(values[:, 0].copy(), index, name=names[0], copy=False)
    return pd.DataFrame(values, index, list(names), copy=True)


def _refuse_empty(columns: Columns) -> None:
    if columns.values.size == 0:
        raise InputError("y is empty. Pass a series with at least one value.")
    if not columns.complete and (empty := np.isnan(columns.values).all(axis=0)).any():
        which = "y" if len(columns.names) == 1 else f"the column {columns.names[int(empty.argmax())]!r}"
        raise InputError(f"Every value of {which} is missing. Check how it was read, or leave it out.")
