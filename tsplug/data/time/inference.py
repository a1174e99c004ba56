"""Finds the grid that a rising index lies on."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tsplug.data.time.grids import (
    A_MONDAY,
    DAY,
    MONDAY_TO_FRIDAY,
    ClockGrid,
    DayGrid,
    Grid,
    HalfMonthGrid,
    MonthGrid,
    NumberGrid,
    PeriodGrid,
    WorkdayGrid,
    instants,
    wall_clock,
)

CYCLE_BY_DAYS = {1: 7, 7: 52, 14: 26, 28: 13}
MONTHS_IN_PERIOD = {pd.offsets.MonthEnd: 1, pd.offsets.QuarterEnd: 3, pd.offsets.YearEnd: 12}
HALF_MONTHS = ((1, 15), (1, 16), (15, 31))
MINUTE = np.timedelta64(60, "s")


def infer_grid(index: pd.Index) -> Grid:
    """The most likely grid. The caller checks that every time lies on it."""
    if isinstance(index, pd.DatetimeIndex):
        return _date_grid(index)
    if isinstance(index, pd.PeriodIndex):
        return _period_grid(index)
    if isinstance(index, pd.TimedeltaIndex):
        return _clock_grid(index.values, None, index.values[0])
    times = index.to_numpy()
    if times.dtype.kind == "f":
        return _decimal_grid(times)
    return NumberGrid(1.0, max(float(times[0]), 1.0), int(times[0]), int(_usual_step(times.astype(np.int64), 1)))


def _usual_step(times: NDArray[Any], default: Any) -> Any:
    """The smallest difference that is not rare, so that a stray row is reported and does not shorten the step."""
    differences = times[1:] - times[:-1]
    if len(differences) == 0:
        return default
    smallest = differences.min()
    if 10 * np.count_nonzero(differences == smallest) >= len(differences):
        return smallest
    return np.sort(differences)[len(differences) // 10]


def _decimal_grid(times: NDArray[np.float64]) -> Grid:
    first = float(times[0])
    if len(times) == 1:
        return NumberGrid(1.0, first, first, 1.0)
    differences = np.diff(times)
    rough = np.sort(differences)[len(differences) // 10]
    rough = differences[differences <= 2.01 * rough if _too_coarse(times, rough) else differences < 1.5 * rough].mean()
    steps = np.concatenate([[0], np.cumsum(np.maximum(1, np.round(differences / rough)))])
    step = float(times[-1] - first) / steps[-1]
    if step > 0.75:
        return NumberGrid(1.0, first, first, round(step, 9))
    # Take the simplest frequency that explains the times as well as their rounding allows.
    slack = 3 * np.abs(times - first - steps * step).max() + 1e-9
    simple = (round(1 / step), round(4 / step) / 4, round(1 / step, 2), round(1 / step, 6))
    frequency = next((each for each in simple if abs(steps[-1] * (1 / each - step)) <= slack), 1 / step)
    on_season = round(first) + round((first - round(first)) * frequency) / frequency
    first = on_season if abs(on_season - first) <= slack else first
    return NumberGrid(float(frequency), first, first, 1 / frequency)


def _too_coarse(times: NDArray[np.float64], step: float) -> bool:
    """Whether the times are rounded to about one step, as weekly data are at two decimals."""
    return abs(step - 0.01) < 1e-9 and bool(np.allclose(times, times.round(2), rtol=0, atol=1e-9))


def _period_grid(index: Any) -> Grid:
    ordinals = index.asi8
    first, step = int(ordinals[0]), int(_usual_step(ordinals, index.freq.n))
    if months := MONTHS_IN_PERIOD.get(type(index.freq)):
        month_number = pd.Period(ordinal=first, freq=index.freq).asfreq("M", "start").ordinal
        return PeriodGrid(*_monthly_cycle(month_number, step * months), first, step, index.freqstr)
    sample = pd.PeriodIndex.from_ordinals(first + step * np.arange(16), freq=index.freq)
    dated = _date_grid(sample.to_timestamp())
    return PeriodGrid(dated.frequency, dated.start, first, step, index.freqstr)


def _date_grid(index: pd.DatetimeIndex) -> Grid:
    wall, zone = wall_clock(index), index.tz
    if len(index) < 16 and index.freq is not None:
        return _date_grid(pd.date_range(index[0], periods=16, freq=index.freq, unit=index.unit))
    days = wall.astype("M8[D]")
    step = int(_usual_step(days.view(np.int64), 1))
    if step == 0 or _keeps_elapsed_time(wall - days, index):
        return _clock_grid(instants(index), zone, wall[0] - days[0])
    if step >= 25 and (monthly := _month_grid(wall[0], days, zone, step)):
        return monthly
    if 13 <= step <= 17 and (twice_monthly := _half_month_grid(wall[0], days, zone)):
        return twice_monthly
    since_monday = int((days[0] - A_MONDAY) / DAY)
    if (step == 1 or _fills_its_weekdays(days, step)) and (weekmask := _working_week(days, index.freq)):
        cycle, holidays = weekmask.count("1"), tuple(getattr(index.freq, "holidays", ()))
        start = 1 + weekmask[: since_monday % 7].count("1") / cycle
        return WorkdayGrid(float(cycle), start, wall[0], zone, weekmask, holidays)
    cycle = CYCLE_BY_DAYS.get(step, 1)
    new_year = days[0].astype("M8[Y]")
    year, season = (
        (1, since_monday) if step == 1 else (1970 + int(new_year.view(np.int64)), (days[0] - new_year) // DAY)
    )
    return DayGrid(float(cycle), year + int(season) // step % cycle / cycle, wall[0], zone, step)


def _keeps_elapsed_time(time_of_day: NDArray[np.timedelta64], index: pd.DatetimeIndex) -> bool:
    """Whether a step of a day or more is a length of time, such as 36 hours, and not a number of days."""
    if len(index) < 3 or (time_of_day == time_of_day[0]).all():
        return False
    differences = np.diff(instants(index))
    return bool((differences == differences[0]).all())


def _working_week(days: NDArray[np.datetime64], offset: Any) -> str | None:
    """The weekdays that have rows, if the others never do."""
    if isinstance(offset, pd.offsets.BusinessDay):
        mask = np.busdaycalendar(getattr(offset, "weekmask", MONDAY_TO_FRIDAY)).weekmask
    else:
        span = (days[-1] - days[0]) // DAY
        if span < len(days):
            return None
        mask = _weekdays_of(days)
        skips_a_weekend = span > len(days) and not mask[5:].any()
        if skips_a_weekend and (span < 28 or mask[:5].all()):
            return MONDAY_TO_FRIDAY
        if span < 28 or mask.all():
            return None
    return _weekmask(mask)


def _fills_its_weekdays(days: NDArray[np.datetime64], step: int) -> bool:
    """Whether rows a few days apart keep to some weekdays, such as Tuesday and Friday, and seldom miss one."""
    if step >= 7 or days[-1] - days[0] < 28 * DAY or not (np.diff(days).view(np.int64) % step).any():
        return False
    return bool(len(days) > 0.8 * np.busday_count(days[0], days[-1], _weekdays_of(days)))


def _weekdays_of(days: NDArray[np.datetime64]) -> NDArray[np.bool_]:
    return np.bincount((days - A_MONDAY).astype(np.int64) % 7, minlength=7) > 0


def _weekmask(weekdays: NDArray[np.bool_]) -> str:
    return "".join("01"[int(each)] for each in weekdays)


def _month_grid(first: np.datetime64, days: NDArray[np.datetime64], zone: Any, step_in_days: int) -> Grid | None:
    months = days.astype("M8[M]")
    month_numbers = months.view(np.int64)
    step = int(_usual_step(month_numbers, 1))
    day_numbers = (days - months.astype("M8[D]")).view(np.int64) + 1
    if step == 0:
        return None
    cycle, start = _monthly_cycle(int(month_numbers[0]), step)
    latest, earliest = int(day_numbers.max()), int(day_numbers.min())

    def grid(day: int, *rolling: str) -> MonthGrid:
        return MonthGrid(cycle, start, first, zone, step, day, *rolling)

    def first_that_fits(*candidates: MonthGrid) -> MonthGrid | None:
        steps = (month_numbers - month_numbers[0]) // step
        return next((each for each in candidates if (each.days(steps) == days).all()), None)

    if latest == earliest < 28:
        return grid(latest)
    if exact := first_that_fits(grid(31), grid(latest), grid(1, "forward"), grid(31, "backward")):
        return exact
    if (np.diff(days).view(np.int64) % step_in_days == 0).all():
        return None
    weekday = _weekmask(_weekdays_of(days[:1]))  # as in "the third Friday"
    by_weekday = first_that_fits(
        grid(31, "backward", weekday), *(grid(day, "forward", weekday) for day in (1, 8, 15, 22))
    )
    # Else there is one row a month on a varying day, such as the last trading day.
    return by_weekday or grid(int(np.bincount(day_numbers).argmax()))


def _half_month_grid(first: np.datetime64, days: NDArray[np.datetime64], zone: Any) -> Grid | None:
    if not (np.diff(days).view(np.int64) % 14).any():
        return None
    index = pd.DatetimeIndex(days)
    for early, late in HALF_MONTHS:
        start = index[0].year + (2 * (index[0].month - 1) + (index[0].day > early)) / 24
        grid = HalfMonthGrid(24.0, start, first, zone, early, late)
        if not np.isnan(grid.locate(index)).any():
            return grid
    return None


def _monthly_cycle(month_number: int, step: int) -> tuple[float, float]:
    """The frequency and R's start, for a step in months from a month counted from January 1970."""
    cycle = 12 // step if 12 % step == 0 else 1
    return float(cycle), 1970 + month_number // (12 // cycle) / cycle


def _clock_grid(times: NDArray[Any], zone: Any, time_of_day: np.timedelta64) -> Grid:
    step = _usual_step(times, DAY)
    span = 7 * DAY if step == DAY else DAY if step >= MINUTE else MINUTE
    cycle = float(span / step) if not span % step and span / step <= 1440 else 1.0
    return ClockGrid(cycle, 1 + float(time_of_day % span // step % cycle / cycle), times[0], step, zone)
