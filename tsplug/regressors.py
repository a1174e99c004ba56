"""Regressors that are known in advance.

Each function returns a DataFrame on the times of `y`; with `h`, on the `h` steps after them; and with `past=True`
as well, on both, which serves `fit` and `forecast` alike, since they pick their rows by time.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.contract.history import Array
from tsplug.data.series import checked
from tsplug.data.time.days import DayRanges, day_ranges, public_holidays
from tsplug.data.time.timeline import Timeline
from tsplug.errors import InputError

MAX_CELLS = 1_000_000_000
MAX_DEGREE = 10

# For each field, pandas' attribute, its first value, and how many values it takes.
CALENDAR_FIELDS = {
    "hour": ("hour", 0, 24),
    "weekday": ("day_of_week", 0, 7),
    "day": ("day", 1, 31),
    "month": ("month", 1, 12),
    "quarter": ("quarter", 1, 4),
}


def fourier(
    y: Any,
    K: int | Sequence[int],
    period: float | Sequence[float] | None = None,
    h: int | None = None,
    *,
    past: bool = False,
) -> pd.DataFrame:
    """The first `K` sines and cosines of each `period` (by default the frequency), as `forecast::fourier`."""
    history, timeline = checked(y)
    if period is None and history.frequency < 2:
        raise InputError(f"Fourier terms need a season, but y has frequency {history.frequency:g}. Pass period=.")
    periods = [
        checks.number("period", each, 2) for each in checks.listed(history.frequency if period is None else period)
    ]
    if len(orders := checks.listed(K)) != len(periods):
        raise InputError(f"K has {len(orders)} values and period has {len(periods)}. Give one K for each period.")
    orders = [
        checks.whole_number(f"K for period {each:g}", order, 0, int(each / 2))
        for each, order in zip(periods, orders, strict=True)
    ]
    steps, index = _rows(timeline, h, past, 2 * sum(orders))
    if not {int(each) for each in periods}.isdisjoint(map(int, timeline.grid.periods)):
        steps = timeline.grid.regular_steps(steps)  # so that holidays and daylight saving do not shift the waves
    values, names = fourier_terms(steps + 1, periods, orders)
    return pd.DataFrame(values, index, names, copy=False)


def trend(y: Any, degree: int = 1, h: int | None = None, *, past: bool = False) -> pd.DataFrame:
    """The columns `trend` (1, 2, 3, ..., as in R's `tslm`), `trend^2` and so on, up to `degree`."""
    powers = np.arange(1, checks.whole_number("degree", degree, 1, MAX_DEGREE) + 1)
    steps, index = _rows(checked(y)[1], h, past, len(powers))
    names = ["trend", *(f"trend^{power}" for power in powers[1:])]
    return pd.DataFrame((steps[:, None] + 1.0) ** powers, index, names, copy=False)


def calendar(
    y: Any, fields: str | Sequence[str] | None = None, h: int | None = None, *, past: bool = False, cyclic: bool = False
) -> pd.DataFrame:
    """For each field, a dummy for every value but the first or, if `cyclic`, a sine and a cosine. Monday is 0.

    The default fields suit the step: hour and weekday within a day, then weekday, month, or quarter.
    """
    timeline = checked(y)[1]
    if not isinstance(timeline.given, pd.DatetimeIndex | pd.PeriodIndex) and timeline.labels(0, 1).dtype.kind != "M":
        raise InputError("Calendar regressors need dates, but y has none. Give it a date index, or use fourier.")
    chosen = _fields_for(timeline) if fields is None else checks.listed(fields)
    known = {name: CALENDAR_FIELDS[checks.choice("calendar field", name, list(CALENDAR_FIELDS))] for name in chosen}
    _, index = _rows(timeline, h, past, sum(2 if cyclic else count for _, _, count in known.values()))
    columns: dict[str, Array] = {}
    for name, (attribute, first, count) in known.items():
        place = getattr(index, attribute).to_numpy() - first
        if checks.flag("cyclic", cyclic):
            angle = 2 * np.pi * place / count
            columns |= {f"{name}_sin": np.sin(angle), f"{name}_cos": np.cos(angle)}
        else:
            columns |= {f"{name}_{first + each}": (place == each).astype(float) for each in range(1, count)}
    return pd.DataFrame(columns, index)


def monthdays(y: Any, h: int | None = None, *, past: bool = False) -> pd.DataFrame:
    """The number of days in each month or quarter, as `forecast::monthdays`."""
    spans, index = _spans(y, h, past)
    return pd.DataFrame({"monthdays": (spans.stop - spans.first).astype(float)}, index)


def bizdays(y: Any, place: str = "New York", h: int | None = None, *, past: bool = False) -> pd.DataFrame:
    """The number of days from Monday to Friday in each row that are no holiday in `place`, as `forecast::bizdays`."""
    spans, index = _spans(y, h, past)
    days = np.busday_count(*spans, holidays=public_holidays(place, spans.years))
    return pd.DataFrame({"bizdays": days.astype(float)}, index)


def holidays(y: Any, place: str, h: int | None = None, *, past: bool = False) -> pd.DataFrame:
    """The number of public holidays in each row, so 1 or 0 for days and hours.

    `place` is a country ("DE"), a region ("DE-BY") or a market ("NYSE") of the `holidays` package.
    """
    spans, index = _spans(y, h, past)
    return pd.DataFrame({"holidays": spans.covered(public_holidays(place, spans.years)).astype(float)}, index)


def easter(y: Any, easter_mon: bool = False, h: int | None = None, *, past: bool = False) -> pd.DataFrame:
    """Each row's share of the days from Good Friday to Easter Sunday or Monday, as `forecast::easter`.

    For days and hours it is 1 on each of those days.
    """
    from dateutil.easter import easter as easter_sunday

    spans, index = _spans(y, h, past)
    offsets = np.arange(-2, 1 + checks.flag("easter_mon", easter_mon))
    sundays = np.array([easter_sunday(year) for year in spans.years], "M8[D]")
    days = spans.covered(np.add.outer(sundays, offsets).ravel())
    most = np.minimum((spans.stop - spans.first).astype(int), len(offsets))
    return pd.DataFrame({"easter": np.round(days / most, 2)}, index)  # R keeps two decimals


def fourier_terms(times: np.ndarray, periods: Sequence[float], orders: Sequence[int]) -> tuple[Array, list[str]]:
    """The waves at `times`, and R's names for them. A wave that repeats another, or is zero, is left out."""
    waves: dict[float, tuple[int, float]] = {}
    for period, order in zip(periods, orders, strict=True):
        for k in range(1, order + 1):
            waves.setdefault(k / period, (k, period))
    columns = {}
    for k, period in waves.values():
        whole = period == int(period) and period < len(times)
        # A whole period has few distinct angles, and looking them up is cheaper than a sine at every time.
        places, rows = (np.arange(period), times % int(period)) if whole else (times, slice(None))
        angle = 2 * np.pi / period * (k * places % period)
        if f"C{k}-{round(period)}" in columns:
            raise InputError(f"Two periods round to {round(period)}, so their terms share a name. Keep one of them.")
        if 2 * k != period:
            columns[f"S{k}-{round(period)}"] = np.sin(angle)[rows]
        columns[f"C{k}-{round(period)}"] = np.cos(angle)[rows]
    return np.array(list(columns.values())).reshape(len(columns), len(times)).T, list(columns)


def _rows(timeline: Timeline, h: int | None, past: bool, columns: int) -> tuple[np.ndarray, pd.Index]:
    n = timeline.length
    first, stop = (0, n) if h is None else (0 if checks.flag("past", past) else n, n + checks.horizon(h))
    if (stop - first) * columns > MAX_CELLS:
        raise InputError(f"{stop - first:,} rows of {columns:,} regressors pass {MAX_CELLS:,} values. Ask for fewer.")
    if h is None:
        return np.arange(n), timeline.index
    ahead = timeline.labels(n, stop)
    return np.arange(first, stop), ahead if first else timeline.index.append(ahead)


def _spans(y: Any, h: int | None, past: bool) -> tuple[DayRanges, pd.Index]:
    timeline = checked(y)[1]
    steps, index = _rows(timeline, h, past, 1)
    return day_ranges(timeline.labels(steps[0], steps[-1] + 1), timeline.labels(0, 14)), index


def _fields_for(timeline: Timeline) -> list[str]:
    times = timeline.labels(0, 8)
    dates: Any = times.to_timestamp() if isinstance(times, pd.PeriodIndex) else times
    days = (dates[1:] - dates[:-1]).min() / pd.Timedelta(days=1)
    if days > 100:
        raise InputError("y has at most a few values a year, so it has no calendar pattern. Leave out the regressors.")
    return ["hour", "weekday"] if days < 0.9 else ["weekday"] if days < 6 else ["month"] if days < 80 else ["quarter"]
