"""The grid of an index whose `freq` follows a rule that only pandas knows, such as Easter or every third workday."""

import datetime
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from dateutil import relativedelta

from tsplug.contract.history import Array
from tsplug.data.time.grids import DAY, DAYS_IN_A_YEAR, DateGrid, Steps, digits_of, start_in_year, wall_clock
from tsplug.errors import InputError

STEPS_IN_A_YEAR = (2, 3, 4, 6, 12, 13, 24, 26, 52)


@dataclass(frozen=True)
class OffsetGrid(DateGrid):
    """pandas takes each step. The offset is kept as plain data, so that it can be saved."""

    kind: str  # a class of pandas.offsets
    arguments: tuple[tuple[str, Any], ...]

    @classmethod
    def of(cls, sample: pd.DatetimeIndex, offset: Any) -> OffsetGrid:
        """`sample` starts the series, and is long enough to show the seasons."""
        wall = wall_clock(sample)
        days = wall.astype("M8[D]")
        in_a_year = DAYS_IN_A_YEAR * (len(wall) - 1) / max((wall[-1] - wall[0]) / DAY, 1e-9)
        cycle = next((each for each in STEPS_IN_A_YEAR if abs(in_a_year / each - 1) < 0.02), 1)
        start = start_in_year(days[0], cycle)
        if len(same_time := np.flatnonzero(wall - days == wall[0] - days[0])) > 1 and in_a_year > 200:
            cycle, start = int(same_time[1]), 1.0
        return cls(float(cycle), start, wall[0], sample.tz, type(offset).__name__, _arguments(offset))

    def labels(self, steps: Steps) -> pd.Index:
        least, most = int(steps.min(initial=0)), int(steps.max(initial=0))
        times, first = self._walked(lambda count, _: count > -least, lambda count, _: count > most)
        if first + least < 0 or first + most >= len(times):
            raise InputError(f"pandas cannot take the index's freq beyond {times[0]} and {times[-1]}. Ask for less.")
        return times.take(first + steps)

    def days(self, steps: Steps) -> Any:
        return self._wall(self.labels(steps)).astype("M8[D]")

    def locate(self, index: pd.Index) -> Array:
        wall = self._wall(index)
        least, most = self._localised(np.sort(np.append(wall[~np.isnat(wall)], self.first))[[0, -1]])
        times, first = self._walked(lambda _, time: time <= least, lambda _, time: time >= most)
        distinct, places = np.unique(wall_clock(times), return_index=True)
        found = distinct.searchsorted(wall).clip(max=len(distinct) - 1)
        return np.where(distinct[found] == wall, places[found] - first, np.nan)

    @cached_property
    def _offset(self) -> Any:
        kind, arguments = getattr(pd.offsets, self.kind), dict(self.arguments)
        if not issubclass(kind, pd.offsets.BaseOffset):
            raise TypeError(f"{self.kind} is not an offset")
        if isinstance(arguments.get("weekday"), tuple):
            arguments["weekday"] = relativedelta.weekday(*arguments["weekday"])
        return kind(**arguments)

    @cached_property
    def _walks(self) -> dict[int, list[pd.Timestamp]]:
        """The times found so far, from the first backwards and forwards."""
        return {direction: list(self._localised(np.array([self.first]))) for direction in (-1, 1)}

    def _walked(self, *far_enough: Callable[[int, pd.Timestamp], bool]) -> tuple[pd.DatetimeIndex, int]:
        """The times as far back and as far ahead as is asked or pandas can go, and the place of the first."""
        walks = {direction: list(times) for direction, times in self._walks.items()}  # threads share the grid
        for (direction, times), reached in zip(walks.items(), far_enough, strict=True):
            step = self._offset * direction
            with suppress(ValueError, OverflowError, NotImplementedError):
                while not reached(len(times), times[-1]):
                    time = times[-1] + step
                    if (time <= times[-1] if direction > 0 else time >= times[-1]) or time.year > 9999:
                        break
                    times.append(time)
        self._walks.update(walks)
        return pd.DatetimeIndex(walks[-1][:0:-1] + walks[1]), len(walks[-1]) - 1


def _arguments(offset: Any) -> tuple[tuple[str, Any], ...]:
    arguments = {"n": offset.n, "normalize": offset.normalize, **offset.kwds}
    if (calendar := arguments.pop("calendar", None)) is not None:
        arguments |= {"weekmask": digits_of(calendar.weekmask), "holidays": tuple(calendar.holidays)}
    return tuple((name, _plain(value)) for name, value in arguments.items())


def _plain(value: Any) -> Any:
    match value:
        case (datetime.time(), *_):
            return tuple(f"{time:%H:%M}" for time in value)
        case datetime.timedelta():
            return pd.Timedelta(value)
        case relativedelta.weekday():
            return value.weekday, value.n
    return value
