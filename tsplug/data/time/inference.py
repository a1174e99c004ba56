"""Finds the grid that an increasing index lies on."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tsplug.data.time.fiscal import FiscalGrid, infer_fiscal
from tsplug.data.time.grids import (
    A_MONDAY,
    DAY,
    MINUTE,
    MONDAY_TO_FRIDAY,
    ClockGrid,
    DayGrid,
    Grid,
    HalfMonthGrid,
    MonthGrid,
    NumberGrid,
    PeriodGrid,
    WorkdayGrid,
    digits_of,
    instants,
    wall_clock,
)
from tsplug.data.time.hours import HoursGrid, infer_hours
from tsplug.data.time.offsets import OffsetGrid

GRIDS = (
    NumberGrid, PeriodGrid, MonthGrid, HalfMonthGrid, DayGrid, WorkdayGrid, ClockGrid, HoursGrid, FiscalGrid, OffsetGrid
)  # fmt: skip
CYCLE_BY_DAYS = {1: 7, 7: 52, 14: 26, 28: 13, 91: 4}
MONTHS_IN_PERIOD = {pd.offsets.MonthEnd: 1, pd.offsets.QuarterEnd: 3, pd.offsets.YearEnd: 12}
HALF_MONTHS = ((1, 15), (1, 16), (15, 31))
PLAIN_OFFSETS = {"Day", "Week", "MonthBegin", "MonthEnd", "QuarterBegin", "QuarterEnd", "YearBegin", "YearEnd"}


def infer_grid(index: pd.Index) -> Grid:
    """The most likely grid. The caller checks that every time lies on it."""
    if isinstance(index, pd.DatetimeIndex):
        return _stepless_grid(index) if index.freq is None else _offset_grid(index, index.freq)
    if isinstance(index, pd.PeriodIndex):
        return _period_grid(index)
    if isinstance(index, pd.TimedeltaIndex):
        lengths = (
            index.values
            if index.freq is None
            else pd.timedelta_range(index[0], periods=2, freq=index.freqstr).as_unit(index.unit).values
        )
        return _clock_grid(lengths, None, index.values[0])
    times = index.to_numpy()
    if times.dtype.kind == "f":
        return _decimal_grid(times)
    return NumberGrid(1.0, max(float(times[0]), 1.0), int(times[0]), int(_usual_step(times.astype(np.int64), 1)))


def _stepless_grid(index: pd.DatetimeIndex) -> Grid:
    """For dates with no `freq`. Those 13 weeks apart are fiscal quarters that have not yet had a long year."""
    grid = _date_grid(index)
    if isinstance(grid, DayGrid) and grid.step == 91:
        return infer_fiscal(grid.first, wall_clock(index).astype("M8[D]"), index.tz) or grid
    return grid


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


def _offset_grid(index: pd.DatetimeIndex, offset: Any) -> Grid:
    """The grid that continues the index as pandas does. Ours are vectorised, so they come before pandas' own steps."""
    if type(offset) is pd.DateOffset and not offset.kwds:
        offset = pd.offsets.Day(offset.n)
    kind, zone = type(offset).__name__, index.tz
    if kind in PLAIN_OFFSETS or isinstance(offset, pd.offsets.Tick):
        grid = _date_grid(index if len(index) >= 16 else _continued(index, offset, 16))
        if kind in PLAIN_OFFSETS or zone is None or isinstance(grid, ClockGrid):
            return grid
        return ClockGrid(grid.frequency, grid.start, instants(index)[0], pd.Timedelta(offset).as_unit("s").asm8, zone)
    if getattr(pd.offsets, kind, None) is not type(offset):
        return _date_grid(index)
    if business := _business_grid(wall_clock(index[:1])[0], zone, offset):
        return business
    sample = _continued(index, offset, 400 if isinstance(offset, pd.offsets.BusinessHour) else 60)
    # A sample cannot show a holiday or a 53rd week that comes after it.
    if len(sample) > len(index) and not getattr(offset, "holidays", ()) and not kind.startswith("FY5253"):
        grid = _date_grid(sample)
        if (grid.span(0, len(sample)) == sample).all():
            return grid
    return OffsetGrid.of(sample, offset)


def _continued(index: pd.DatetimeIndex, offset: Any, steps: int) -> Any:
    with suppress(ValueError, OverflowError):  # past the last date that pandas can hold
        return index[:-1].append(pd.date_range(index[-1], periods=steps, freq=offset, unit=index.unit))
    return index


def _business_grid(first: np.datetime64, zone: Any, offset: Any) -> Grid | None:
    """For every working day, or for business hours that end before midnight and are the same every day."""
    hourly = isinstance(offset, pd.offsets.BusinessHour)
    if not (hourly or (isinstance(offset, pd.offsets.BusinessDay) and offset.n == 1)) or offset.offset:
        return None
    calendar = getattr(offset, "calendar", None) or np.busdaycalendar()
    if not hourly:
        return _workday_grid(first, zone, digits_of(calendar.weekmask), tuple(calendar.holidays))
    opens, closes = (np.array([60 * time.hour + time.minute for time in side]) for side in (offset.start, offset.end))
    minutes, step = np.concatenate([np.arange(*hours) for hours in zip(opens, closes, strict=True)]), 60 * offset.n
    at = np.flatnonzero(minutes == (first - first.astype("M8[D]")) / MINUTE)
    if (closes <= opens).any() or len(minutes) % step or not len(at):
        return None
    seconds = 60 * minutes[at[0] % step :: step]
    return HoursGrid.of(first, zone, seconds, calendar.weekmask[:, None].repeat(len(seconds), 1), calendar.holidays)


def _workday_grid(first: np.datetime64, zone: Any, weekmask: str, holidays: tuple[np.datetime64, ...] = ()) -> Grid:
    cycle, weekday = weekmask.count("1"), int((first - A_MONDAY) // DAY) % 7
    return WorkdayGrid(float(cycle), 1 + weekmask[:weekday].count("1") / cycle, first, zone, weekmask, holidays)


def _date_grid(index: pd.DatetimeIndex) -> Grid:
    wall, zone = wall_clock(index), index.tz
    days = wall.astype("M8[D]")
    step = int(_usual_step(days.view(np.int64), 1))
    if step == 0 or _keeps_elapsed_time(wall - days, index):
        clock = _clock_grid(times := instants(index), zone, wall[0] - days[0])
        if times[-1] - times[0] == clock.step * (len(times) - 1):
            return clock
        on_step = not ((times - times[0]) % clock.step).any()
        return infer_hours(wall, zone, _usual_step(wall, DAY), on_step) or clock
    if step >= 25 and (monthly := _month_grid(wall[0], days, zone, step)):
        return monthly
    if 13 <= step <= 17 and (twice_monthly := _half_month_grid(wall[0], days, zone)):
        return twice_monthly
    since_monday = int((days[0] - A_MONDAY) / DAY)
    if (step == 1 or _fills_its_weekdays(days, step)) and (weekmask := _working_week(days)):
        return _workday_grid(wall[0], zone, weekmask)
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


def _working_week(days: NDArray[np.datetime64]) -> str | None:
    """The weekdays that have rows, if the others never do."""
    span = (days[-1] - days[0]) // DAY
    if span < len(days):
        return None
    mask = _weekdays_of(days)
    skips_a_weekend = span > len(days) and not mask[5:].any()
    if skips_a_weekend and (span < 28 or mask[:5].all()):
        return MONDAY_TO_FRIDAY
    return None if span < 28 or mask.all() else digits_of(mask)


def _fills_its_weekdays(days: NDArray[np.datetime64], step: int) -> bool:
    """Whether rows a few days apart keep to some weekdays, such as Tuesday and Friday, and seldom miss one."""
    if step >= 7 or days[-1] - days[0] < 28 * DAY or _keeps_to(days, step):
        return False
    return bool(len(days) > 0.8 * np.busday_count(days[0], days[-1], digits_of(_weekdays_of(days))))


def _weekdays_of(days: NDArray[np.datetime64]) -> NDArray[np.bool_]:
    return np.bincount((days - A_MONDAY).astype(np.int64) % 7, minlength=7) > 0


def _month_grid(first: np.datetime64, days: NDArray[np.datetime64], zone: Any, step_in_days: int) -> Grid | None:
    months = days.astype("M8[M]")
    month_numbers = months.view(np.int64)
    step = int(_usual_step(month_numbers, 1))
    day_numbers = (days - months.astype("M8[D]")).view(np.int64) + 1
    if step == 0:
        return None if _keeps_to(days, step_in_days) else infer_fiscal(first, days, zone)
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
    if _keeps_to(days, step_in_days):
        return None
    weekday = digits_of(_weekdays_of(days[:1]))  # as in "the third Friday"
    by_weekday = first_that_fits(
        grid(31, "backward", weekday), *(grid(day, "forward", weekday) for day in (1, 8, 15, 22))
    )
    # Else there is one row a month on a varying day, such as the last trading day.
    return by_weekday or infer_fiscal(first, days, zone) or grid(int(np.bincount(day_numbers).argmax()))


def _keeps_to(days: NDArray[np.datetime64], step: int) -> bool:
    return not (np.diff(days).view(np.int64) % step).any()


def _half_month_grid(first: np.datetime64, days: NDArray[np.datetime64], zone: Any) -> Grid | None:
    if _keeps_to(days, 14):
        return None
    index = pd.DatetimeIndex(days)
    own = np.unique(index.day).tolist()
    for early, late in [*HALF_MONTHS, *([own] if len(own) == 2 and len(days) > 3 else [])]:
        start = index[0].year + (2 * (index[0].month - 1) + (index[0].day > early)) / 24
        grid = HalfMonthGrid(24.0, start, first, zone, early, late)
        if not np.isnan(grid.locate(index)).any():
            return grid
    return None


def _monthly_cycle(month_number: int, step: int) -> tuple[float, float]:
    """The frequency and R's start, for a step in months from a month counted from January 1970."""
    cycle = 12 // step if 12 % step == 0 else 1
    return float(cycle), 1970 + month_number // (12 // cycle) / cycle


def _clock_grid(times: NDArray[Any], zone: Any, time_of_day: np.timedelta64) -> ClockGrid:
    step = _usual_step(times, DAY)
    span = 7 * DAY if step == DAY else DAY if step >= MINUTE else MINUTE
    cycle = float(span / step) if not span % step and span / step <= 1440 else 1.0
    return ClockGrid(cycle, 1 + float(time_of_day % span // step % cycle / cycle), times[0], step, zone)
