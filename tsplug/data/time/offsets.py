"""The grid of an index whose `freq` follows a rule that only pandas knows, such as Easter or every third workday."""

from __future__ import annotations

import datetime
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
        before, after = (
            self._walk(-1, periods=1 - steps.min(initial=0)),
            self._walk(1, periods=1 + steps.max(initial=0)),
        )
        return before[:0:-1].append(after).take(steps + len(before) - 1)

    def days(self, steps: Steps) -> Any:
        return self._wall(self.labels(steps)).astype("M8[D]")

    def locate(self, index: pd.Index) -> Array:
        wall = self._wall(index)
        ends = self._localised(np.sort(np.append(wall[~np.isnat(wall)], self.first))[[0, -1]])
        before, after = self._walk(-1, end=ends[0]), self._walk(1, end=ends[1])
        places = pd.Index(wall_clock(before[:0:-1].append(after))).get_indexer(pd.Index(wall))  # type: ignore[arg-type]
        return np.where(places < 0, np.nan, places - (len(before) - 1))

    @cached_property
    def _offset(self) -> Any:
        kind, arguments = getattr(pd.offsets, self.kind), dict(self.arguments)
        if not issubclass(kind, pd.offsets.BaseOffset):
            raise TypeError(f"{self.kind} is not an offset")
        if isinstance(arguments.get("weekday"), tuple):
            arguments["weekday"] = relativedelta.weekday(*arguments["weekday"])
        return kind(**arguments)

    def _walk(self, direction: int, **extent: Any) -> pd.DatetimeIndex:
        first: Any = self._localised(np.array([self.first]))
        if extent.get("periods") == 1 or extent.get("end") == first[0]:
            return first
        try:
            return pd.date_range(first[0], freq=self._offset * direction, unit=first.unit, **extent)
        except (ValueError, OverflowError) as error:
            raise InputError(f"pandas cannot take the index's freq so far ({error}). Use a shorter horizon.") from None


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
