"""Regular grids of times. Each counts steps from the first observation, in both directions between step and label."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tsplug.arrays import Array

Steps = NDArray[np.int64]
DAY = np.timedelta64(1, "D")
A_MONDAY = np.datetime64("1970-01-05")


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

    def moved(self, steps: int) -> Grid:
        """The same grid, counted from `steps` further on."""
        first = self._as_first(self.labels(np.array([steps])))
        return replace(self, start=self.start + steps / self.frequency, first=first)

    def _as_first(self, index: Any) -> Any:
        return index.values[0]


@dataclass(frozen=True)
class NumberGrid(Grid):
    """Row numbers, years or decimal years."""

    first: float
    step: float  # `first` and `step` are ints for an index of ints

    def labels(self, steps: Steps) -> pd.Index:
        return pd.Index(self.first + steps * self.step, copy=False)

    def locate(self, index: pd.Index) -> Array:
        steps = (index.to_numpy() - self.first) / self.step
        if isinstance(self.step, int):
            return steps
        # Decimal years are often rounded when they are written down.
        return np.where(np.abs(steps - steps.round()) < 0.3 / (1 + 9 * (self.step >= 1)), steps.round(), steps)


@dataclass(frozen=True)
class PeriodGrid(Grid):
    first: int  # the ordinal of step 0
    step: int
    period: str  # pandas' name for it

    def labels(self, steps: Steps) -> pd.Index:
        return pd.PeriodIndex.from_ordinals(self.first + steps * self.step, freq=self.period)

    def locate(self, index: pd.Index) -> Array:
        periods: Any = index.to_period(self.period) if isinstance(index, pd.DatetimeIndex) else index
        return (periods.asfreq(self.period).asi8 - self.first) / self.step

    def _as_first(self, index: Any) -> Any:
        return int(index.asi8[0])


@dataclass(frozen=True)
class DateGrid(Grid):
    """Dates that follow the calendar and the wall clock, so that daylight saving does not move them."""

    first: np.datetime64  # on the wall clock
    zone: Any

    def _dated(self, wall: NDArray[np.datetime64]) -> pd.Index:
        index = pd.DatetimeIndex(wall.astype(self.first.dtype, copy=False))
        if self.zone is None:
            return index
        return index.tz_localize(self.zone, ambiguous=np.ones(len(index), bool), nonexistent="shift_forward")

    def _as_first(self, index: Any) -> Any:
        return wall_clock(index)[0]

    def _wall(self, index: Any) -> NDArray[np.datetime64]:
        if isinstance(index, pd.PeriodIndex):
            index = index.to_timestamp()
        return wall_clock(index.tz_convert(self.zone) if self.zone is not None and index.tz is not None else index)

    @property
    def _time_of_day(self) -> np.timedelta64:
        return self.first - self.first.astype("M8[D]")


@dataclass(frozen=True)
class MonthGrid(DateGrid):
    """Every `months` months on `day`, or the month's last day if it is shorter; `roll` moves it off a weekend."""

    months: int
    day: int
    roll: Any = None

    def labels(self, steps: Steps) -> pd.Index:
        months = self.first.astype("M8[M]") + steps * self.months
        days = months.astype("M8[D]") + (self.day - 1)
        if self.day > 28:
            days = np.minimum(days, (months + 1).astype("M8[D]") - 1)
        if self.roll:
            days = np.busday_offset(days, 0, roll=self.roll)
        return self._dated(days + self._time_of_day)

    def locate(self, index: pd.Index) -> Array:
        return (self._wall(index).astype("M8[M]") - self.first.astype("M8[M]")).astype(np.int64) / self.months


@dataclass(frozen=True)
class DayGrid(DateGrid):
    days: int

    def labels(self, steps: Steps) -> pd.Index:
        return self._dated(self.first + steps * self.days * DAY)

    def locate(self, index: pd.Index) -> Array:
        return (self._wall(index).astype("M8[D]") - self.first.astype("M8[D]")).astype(np.int64) / self.days


@dataclass(frozen=True)
class WorkdayGrid(DateGrid):
    weekmask: str  # seven digits from Monday, 1 for a working day
    holidays: tuple[np.datetime64, ...] = ()

    def labels(self, steps: Steps) -> pd.Index:
        days = np.busday_offset(self.first.astype("M8[D]"), steps, weekmask=self.weekmask, holidays=self.holidays)
        return self._dated(days + self._time_of_day)

    def locate(self, index: pd.Index) -> Array:
        days = self._wall(index).astype("M8[D]")
        calendar = np.busdaycalendar(self.weekmask, self.holidays)
        counts = np.busday_count(self.first.astype("M8[D]"), days, busdaycal=calendar)
        return np.where(np.is_busday(days, busdaycal=calendar), counts, np.nan)


@dataclass(frozen=True)
class ClockGrid(Grid):
    """A fixed length of elapsed time."""

    first: Any  # a datetime64, in UTC if there is a zone, or a timedelta64
    step: np.timedelta64
    zone: Any

    def labels(self, steps: Steps) -> pd.Index:
        index: Any = pd.Index(self.first + steps * self.step)
        return index if self.zone is None else index.tz_localize("UTC").tz_convert(self.zone)

    def locate(self, index: Any) -> Array:
        if isinstance(index, pd.PeriodIndex):
            index = index.to_timestamp()
        if self.zone is not None and index.tz is None:
            index = index.tz_localize(self.zone, ambiguous="NaT", nonexistent="NaT")
        instants = wall_clock(index) if self.zone is None and isinstance(index, pd.DatetimeIndex) else index.values
        return (instants - self.first) / self.step


def wall_clock(index: pd.DatetimeIndex) -> NDArray[np.datetime64]:
    return (index if index.tz is None else index.tz_localize(None)).values
