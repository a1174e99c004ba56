"""Regular grids of times. Each counts steps from the first observation, in both directions between step and label."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tsplug import checks
from tsplug.contract.history import Array

Steps = NDArray[np.int64]
DAY, MONTH = np.timedelta64(1, "D"), np.timedelta64(1, "M")
MINUTE = np.timedelta64(60, "s")
A_MONDAY = np.datetime64("1970-01-05")
DAYS_IN_A_YEAR = 365.25
BLOCK = 1024  # steps that are converted to the local clock together
MONDAY_TO_FRIDAY = "1111100"
LAST_NANOSECOND_DAY = np.datetime64("2262-04-10")  # later dates need a coarser unit


@dataclass(frozen=True)
class Grid(ABC):
    frequency: float  # the seasonal cycle that the step implies
    start: float  # R's time() of step 0, in cycles
    first: Any  # the time of step 0

    @abstractmethod
    def labels(self, steps: Steps) -> pd.Index:
        """The times at `steps`."""

    @abstractmethod
    def locate(self, index: pd.Index) -> Array:
        """The steps at the times in `index`: whole numbers for times on the grid, and other values for the rest."""

    def span(self, first: int, stop: int) -> pd.Index:
        """The times of steps `first` to `stop - 1`."""
        return self.labels(np.arange(first, stop))

    def dates(self, first: int, stop: int) -> pd.DatetimeIndex | None:
        times = self.span(first, stop)
        times = times.to_timestamp() if isinstance(times, pd.PeriodIndex) else times
        return times if isinstance(times, pd.DatetimeIndex) else None

    @property
    def periods(self) -> tuple[float, ...]:
        """The frequency and, above it, the steps in an hour, a day, a week and a year."""
        if self.frequency <= 1:
            return ()
        week = self._steps_in_a_week()
        longer = (week / 168, week / 7, week, week * DAYS_IN_A_YEAR / 7)
        return (self.frequency, *(each for each in longer if self.frequency < each <= checks.MAX_FREQUENCY))

    @property
    def notes(self) -> tuple[str, ...]:
        """What had to be assumed about the times ahead."""
        return ()

    @property
    def regular(self) -> Grid | None:
        """The same times with no holiday or change of clocks, on which seasons repeat evenly; None if they do here."""
        return None

    def regular_steps(self, steps: Steps) -> Steps:
        """Where `steps` lie on the `regular` grid."""
        return steps

    def _steps_in_a_week(self) -> float:
        """0 where the frequency is the only season."""
        return 0.0

    def moved(self, steps: int) -> Grid:
        """The same grid, counted from `steps` further on."""
        at = np.array([steps])
        start = self.start + self.regular_steps(at).item() / self.frequency
        return replace(self, start=start, first=self._as_first(self.labels(at)))

    def _as_first(self, index: Any) -> Any:
        return instants(index)[0]


@dataclass(frozen=True)
class NumberGrid(Grid):
    """Row numbers, years or decimal years."""

    first: float
    step: float  # `first` and `step` are ints for an index of ints

    def labels(self, steps: Steps) -> pd.Index:
        if isinstance(self.step, int) or self.frequency == 1:
            return pd.Index(self.first + steps * self.step, copy=False)
        # Counted in whole seasons, a time is the same float wherever the series starts, so that pandas aligns it.
        seasons = self.first * self.frequency
        if abs(seasons - round(seasons)) < 1e-6 and self.frequency % 1 == 0:
            return pd.Index((round(seasons) + steps) / self.frequency, copy=False)
        return pd.Index(self.first + steps / self.frequency, copy=False)

    def span(self, first: int, stop: int) -> pd.Index:
        if isinstance(self.step, int):
            return pd.RangeIndex(self.first + first * self.step, self.first + stop * self.step, self.step)  # type: ignore[arg-type]
        return self.labels(np.arange(first, stop))

    def locate(self, index: pd.Index) -> Array:
        steps = (index.values.astype(float) - self.first) / self.step
        if isinstance(self.step, int):
            return steps
        # Decimal years are often rounded when they are written down.
        slack = 0.3 if self.step < 1 else 0.03
        return np.where(np.abs(steps - steps.round()) < slack, steps.round(), steps)

    def _as_first(self, index: Any) -> Any:
        return index.values[0].item()


@dataclass(frozen=True)
class PeriodGrid(Grid):
    first: int  # the ordinal of step 0
    step: int
    period: str  # pandas' name for it

    def labels(self, steps: Steps) -> pd.Index:
        periods = pd.arrays.PeriodArray(self.first + steps * self.step, pd.PeriodDtype(self.period))
        return pd.PeriodIndex(periods, copy=False)

    def locate(self, index: pd.Index) -> Array:
        periods: Any = index.to_period(self.period) if isinstance(index, pd.DatetimeIndex) else index
        if periods.dtype != pd.PeriodDtype(self.period):
            periods = periods.asfreq(self.period)
        return (periods.asi8 - self.first) / self.step

    def _steps_in_a_week(self) -> float:
        if self.period == "B":
            return self.frequency
        first, second = pd.PeriodIndex(self.span(0, 2)).to_timestamp().values
        return float(7 * DAY / (second - first)) if second - first <= DAY else 0.0

    def _as_first(self, index: Any) -> Any:
        return int(index.asi8[0])


@dataclass(frozen=True)
class DateGrid(Grid):
    """Dates that follow the calendar and the wall clock, so that daylight saving does not move them."""

    first: np.datetime64  # on the wall clock
    zone: Any

    @abstractmethod
    def days(self, steps: Steps) -> NDArray[np.datetime64]:
        """The calendar days at `steps`."""

    def labels(self, steps: Steps) -> pd.Index:
        days = self.days(steps)
        unit = self.first.dtype if len(days) == 0 or days[-1] < LAST_NANOSECOND_DAY else np.dtype("M8[s]")
        return self._localised(days.astype(unit) + self._times_of_day(steps).astype(unit.str.replace("M", "m")))

    def _times_of_day(self, steps: Steps) -> Any:
        return self.first - self.first.astype("M8[D]")

    def _localised(self, wall: NDArray[np.datetime64]) -> pd.DatetimeIndex:
        index = pd.DatetimeIndex(wall, copy=False)
        if self.zone is None:
            return index
        return index.tz_localize(self.zone, ambiguous=np.ones(len(index), bool), nonexistent="shift_forward")

    def _as_first(self, index: Any) -> Any:
        return wall_clock(index)[0]

    def _wall(self, index: Any) -> NDArray[np.datetime64]:
        if isinstance(index, pd.PeriodIndex):
            index = index.to_timestamp()
        return wall_clock(index.tz_convert(self.zone) if self.zone is not None and index.tz is not None else index)


@dataclass(frozen=True)
class MonthGrid(DateGrid):
    """Every `months` months on `day`, or the month's last day if it is shorter; `roll` moves it into `weekmask`."""

    months: int
    day: int
    roll: Any = None
    weekmask: str = MONDAY_TO_FRIDAY

    def days(self, steps: Steps) -> NDArray[np.datetime64]:
        months = self.first.astype("M8[M]") + steps * self.months * MONTH
        days = _day_of(months, self.day) if self.day > 28 else months.astype("M8[D]") + (self.day - 1) * DAY
        return np.busday_offset(days, 0, roll=self.roll, weekmask=self.weekmask) if self.roll else days

    def locate(self, index: pd.Index) -> Array:
        return (self._wall(index).astype("M8[M]") - self.first.astype("M8[M]")).astype(np.int64) / self.months


@dataclass(frozen=True)
class HalfMonthGrid(DateGrid):
    """Twice a month, as on the 1st and the 15th. Day 31 stands for the month's last."""

    early: int
    late: int

    def days(self, steps: Steps) -> NDArray[np.datetime64]:
        months, is_late = np.divmod(self._halves(self.first) + steps, 2)
        return _day_of(months.astype("M8[M]"), np.where(is_late, self.late, self.early))

    def locate(self, index: pd.Index) -> Array:
        wall = self._wall(index)
        steps = self._halves(wall) - self._halves(self.first)
        return np.where(self.days(steps) == wall.astype("M8[D]"), steps, np.nan)

    def _halves(self, times: Any) -> Any:
        months = times.astype("M8[M]")
        return 2 * months.astype(np.int64) + (times.astype("M8[D]") > _day_of(months, self.early))


@dataclass(frozen=True)
class DayGrid(DateGrid):
    step: int  # in days

    def days(self, steps: Steps) -> NDArray[np.datetime64]:
        return self.first.astype("M8[D]") + steps * self.step

    def locate(self, index: pd.Index) -> Array:
        wall = self._wall(index)
        elapsed = (wall - self.first) / DAY
        whole = elapsed.round()
        # Local midnights that were saved in UTC move by an hour in summer, which may change their date.
        if (apart := np.abs(elapsed - whole) > 1.01 / 24).any():
            whole[apart] = (wall[apart].astype("M8[D]") - self.first.astype("M8[D]")) / DAY
        return whole / self.step

    def _steps_in_a_week(self) -> float:
        return 7.0 if self.step == 1 else 0.0


@dataclass(frozen=True)
class WorkdayGrid(DateGrid):
    weekmask: str  # seven digits from Monday, 1 for a working day
    holidays: tuple[np.datetime64, ...] = ()

    def days(self, steps: Steps) -> NDArray[np.datetime64]:
        return np.busday_offset(self.first.astype("M8[D]"), steps, weekmask=self.weekmask, holidays=self._holidays)

    def locate(self, index: pd.Index) -> Array:
        days = self._wall(index).astype("M8[D]")
        calendar = np.busdaycalendar(self.weekmask, self._holidays)
        counts = np.busday_count(self.first.astype("M8[D]"), days, busdaycal=calendar)
        return np.where(np.is_busday(days, busdaycal=calendar), counts, np.nan)

    @cached_property
    def regular(self) -> Grid | None:
        return replace(self, holidays=()) if self.holidays else None

    def regular_steps(self, steps: Steps) -> Steps:
        return np.busday_count(self.first.astype("M8[D]"), self.days(steps), self.weekmask)

    def _steps_in_a_week(self) -> float:
        return self.frequency

    @cached_property
    def _holidays(self) -> NDArray[np.datetime64]:
        return np.array(self.holidays, "M8[D]")


@dataclass(frozen=True)
class ClockGrid(Grid):
    """A fixed length of elapsed time."""

    first: Any  # a datetime64, in UTC if there is a zone, or a timedelta64
    step: np.timedelta64
    zone: Any

    def labels(self, steps: Steps) -> pd.Index:
        first, step = self.first, self.step
        if len(steps) and abs(int(first.view(np.int64)) + int(steps[-1]) * int(step.view(np.int64))) >= 2**63:
            first, step = first.astype(f"{first.dtype.kind}8[s]"), step.astype("m8[s]")  # past pandas' nanoseconds
        times = first + steps * step
        if times.dtype.kind == "m":
            return pd.TimedeltaIndex(times)
        return pd.DatetimeIndex(times) if self.zone is None else pd.DatetimeIndex(times, tz="UTC").tz_convert(self.zone)

    def locate(self, index: Any) -> Array:
        if isinstance(index, pd.PeriodIndex):
            index = index.to_timestamp()
        if self.zone is not None and index.tz is None:
            index = index.tz_localize(self.zone, ambiguous="NaT", nonexistent="NaT")
        times = wall_clock(index) if self.zone is None and isinstance(index, pd.DatetimeIndex) else instants(index)
        return (times - self.first) / self.step

    @cached_property
    def regular(self) -> Grid | None:
        if self.zone is None or self.zone.utcoffset(None) is not None or not MINUTE <= self.step <= 60 * MINUTE:
            return None
        return replace(self, first=wall_clock(self.span(0, 1))[0], zone=None)  # type: ignore[arg-type]

    def regular_steps(self, steps: Steps) -> Steps:
        if self.regular is None:
            return steps
        first, stop = steps.min(initial=0) // BLOCK * BLOCK, (steps.max(initial=0) // BLOCK + 1) * BLOCK
        return _steps_on_the_local_clock(self, first, stop)[steps - first]

    def _steps_in_a_week(self) -> float:
        return float(7 * DAY / self.step)


@lru_cache(maxsize=4)
def _steps_on_the_local_clock(grid: Any, first: int, stop: int) -> Steps:
    """Every fold and every series asks for much the same steps, and pandas takes longer over them than a small fit."""
    return grid.regular.locate(grid.span(first, stop)).round().astype(np.int64)


def _day_of(months: Any, day: Any) -> NDArray[np.datetime64]:
    """That day of each month, or the last day of a shorter one."""
    return np.minimum(months.astype("M8[D]") + (day - 1) * DAY, (months + MONTH).astype("M8[D]") - DAY)


def start_in_year(day: np.datetime64, frequency: int) -> float:
    """R's time() of the season that `day` falls in."""
    year = day.astype("M8[Y]")
    return 1970 + int(year.view(np.int64)) + int((day - year) // DAY) * frequency // 366 / frequency


def digits_of(mask: NDArray[np.bool_]) -> str:
    return "".join("01"[each] for each in mask.tolist())


def instants(index: pd.Index) -> NDArray[Any]:
    """The index as an array; in UTC, if it has a zone."""
    return np.asarray((index if getattr(index, "tz", None) is None else index.tz_convert(None)).values)  # type: ignore[attr-defined]


def wall_clock(index: pd.DatetimeIndex) -> NDArray[np.datetime64]:
    return (index if index.tz is None else index.tz_localize(None)).values
