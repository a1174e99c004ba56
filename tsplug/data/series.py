"""From what the user passes to a checked history with its timeline."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.contract.history import Array, History
from tsplug.data.columns import Columns, as_columns
from tsplug.data.time.grids import ClockGrid, Grid, NumberGrid
from tsplug.data.time.timeline import Timeline, spell
from tsplug.data.xreg import past_regressors
from tsplug.errors import InputError

Frequency = float | Sequence[float]  # one season, or several as in R's msts
SPARSE_SHARE = 0.1  # of a series' times
MANY_ABSENT = 10  # rows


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
    if timeline.steps is not None:
        _refuse_absent_zeros(columns.values, timeline.length)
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


def checked_like(
    known: History, known_timeline: Timeline, y: Any, xreg: Any = None, untimed_at: int = 0
) -> tuple[History, Timeline]:
    """Other rows of a `known` series, placed in its time and seasons.

    Training started at the offset `untimed_at`, and so do rows that have no times to compare with the known ones.
    """
    columns = as_columns(y, "y")
    _refuse_empty(columns)
    if len(columns.names) != len(known.columns):
        raise InputError(f"y has {len(columns.names)} columns. Pass the {len(known.columns)} of the fit.")
    index, trained_from = columns.index, untimed_at - known.offset
    timeline = Timeline.of_rows(len(columns.values)) if index is None else Timeline.of(index, known_timeline)
    shift = _steps_between(known_timeline, timeline)
    comparable = shift is not None
    if shift is None:
        shift = _steps_by_years(known, timeline.grid, otherwise=trained_from)
    calendar, first_step = known.calendar, known.first_step + shift
    if comparable and calendar is not None and not (_is_zoned(calendar) and _is_zoned(timeline.grid)):
        # The new times may list other holidays, so the steps since training began are counted on their own grid.
        calendar, first_step = timeline.grid, 0
        since = -timeline.grid.locate(known_timeline.labels(trained_from, trained_from + 1))[0]
        shift = trained_from + int(since) if since % 1 == 0 else shift
    history = replace(
        known,
        values=timeline.place(columns.values),
        xreg=past_regressors(xreg, timeline, known.xreg_names)[0],
        start=known.start + shift / known.frequency,
        offset=known.offset + shift,
        calendar=calendar,
        first_step=first_step,
    )
    return history, timeline


def labelled(values: Array, index: pd.Index, names: tuple[Hashable, ...]) -> Any:
    """A copy of (time, columns) values as a Series, or as a DataFrame for several columns."""
    if len(names) == 1:
        return pd.Series(values[:, 0].copy(), index, name=names[0], copy=False)
    return pd.DataFrame(values, index, list(names), copy=True)


def _steps_between(known: Timeline, other: Timeline) -> int | None:
    """The steps from the first row of `known` to that of `other`; None if their times cannot be compared."""
    if other.given is None or not known.comparable(other.given):
        return None
    if isinstance(other.given, pd.RangeIndex) and known.index.dtype.kind == "f":
        return None
    times = other.labels(0, min(2, other.length))
    steps = known.grid.locate(times)
    if steps[0] % 1 != 0 or steps[-1] - steps[0] != len(times) - 1:
        own = " and ".join(map(spell, known.labels(0, 2)))
        raise InputError(
            f"The new series has the times {' and '.join(map(spell, times))}, which are not on the fit's step "
            f"({own}). Resample it, or pass y.to_numpy()."
        )
    if other.length > 2 and other.grid.frequency != known.grid.frequency and known.grid.dates(0, 1) is not None:
        raise InputError(
            f"The times of the new series have the frequency {other.grid.frequency:g}, and those of the fit "
            f"{known.grid.frequency:g}. Keep to the days and hours of the fit, or fit the model again."
        )
    if other.length == 1:
        other.grid = known.grid.moved(int(steps[0]))
    return int(steps[0])


def _is_zoned(calendar: Any) -> bool:
    """Rows shown in another zone are the same rows, and keep the seasons of the fit's clock."""
    return isinstance(calendar, ClockGrid) and calendar.zone is not None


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


def _refuse_absent_zeros(values: Array, length: int) -> None:
    """Small counts with no zero and many absent rows are what an extract of sales gives."""
    absent = length - len(values)
    counts = absent >= max(MANY_ABSENT, SPARSE_SHARE * length) and ((values % 1 == 0) & (values > 0)).all()
    if counts and max(1, SPARSE_SHARE * values.size) < np.count_nonzero(values == 1) < values.size:
        raise InputError(
            f"The values are counts with no zero, and {absent:,} of the {length:,} times are absent. Give those times "
            'a row: y.asfreq("D", fill_value=0) if nothing happened on those days, or y.asfreq("D") if it is unknown.'
        )


def _steps_by_years(known: History, grid: Grid, otherwise: int) -> int:
    """Months, quarters and years lie at the same place whether they are written as dates or as R's decimal years."""
    in_years = all(1500 < start < 2500 for start in (known.start, grid.start))
    if in_years and known.frequency == grid.frequency in (1, 4, 12):
        return round((grid.start - known.start) * known.frequency)
    return otherwise
