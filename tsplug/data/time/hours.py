"""Opening and trading hours: several rows a day, at the same times of the local clock every week."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tsplug.contract.history import Array
from tsplug.data.time.grids import A_MONDAY, DAY, DateGrid, Grid, Steps, digits_of
from tsplug.errors import InputError

SECOND = np.timedelta64(1, "s")
HOUR = np.timedelta64(1, "h")
SECONDS_IN_A_DAY = 86_400
SESSIONS_TO_SHOW_A_SHIFT = 3
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class HoursGrid(DateGrid):
    """The frequency is the number of times in a full day. A cell is one of those times on one weekday."""

    seconds: tuple[int, ...]  # the times of day, increasing
    week: tuple[str, ...]  # for each day from Monday, a digit for each time: 1 if it is open
    holidays: tuple[np.datetime64, ...] = ()

    @classmethod
    def of(cls, first: np.datetime64, zone: Any, seconds: Steps, is_open: Mask, holidays: Any = ()) -> HoursGrid:
        start = 1 + float(seconds.searchsorted(_days_and_seconds(first)[1])) / len(seconds)
        week = tuple(map(digits_of, is_open))
        return cls(float(len(seconds)), start, first, zone, tuple(seconds.tolist()), week, tuple(holidays))

    def days(self, steps: Steps) -> NDArray[np.datetime64]:
        weeks, weekdays, _ = self._cells_at(steps)
        return A_MONDAY + (7 * weeks + weekdays) * DAY

    def _times_of_day(self, steps: Steps) -> Any:
        return self._seconds[self._cells_at(steps)[2]] * SECOND

    def locate(self, index: pd.Index) -> Array:
        wall = self._wall(index)
        steps = self._open_before(wall) - self._first_count
        return np.where(self.days(steps) + self._times_of_day(steps) == wall, steps, np.nan)

    @cached_property
    def regular(self) -> Grid | None:
        week = tuple("1" * len(day) if "1" in day else day for day in self.week)
        return replace(self, week=week, holidays=()) if self.holidays or week != self.week else None

    def regular_steps(self, steps: Steps) -> Steps:
        weeks, weekdays, slots = self._cells_at(np.append(0, steps))
        open_days = np.cumsum(["1" in day for day in self.week])
        counts = (weeks * open_days[-1] + open_days[weekdays]) * len(self.seconds) + slots
        return counts[1:] - counts[0]

    def _steps_in_a_week(self) -> float:
        return self.frequency * sum("1" in day for day in self.week)

    @cached_property
    def _seconds(self) -> Steps:
        return np.array(self.seconds)

    @cached_property
    def _cells(self) -> Steps:
        return np.flatnonzero(np.frombuffer("".join(self.week).encode(), "S1") == b"1")

    @cached_property
    def _closures(self) -> tuple[Steps, Steps]:
        """The cells before each holiday, and the running number that holidays close, from 0."""
        days = np.unique(np.array(self.holidays, "M8[D]"))
        before = self._cells_before(days)
        return before, np.append(0, np.cumsum(self._cells_before(days + DAY) - before))

    @cached_property
    def _first_count(self) -> int:
        return int(self._open_before(self.first))

    def _cells_before(self, wall: Any) -> Any:
        days, seconds = _days_and_seconds(wall)
        cells = days % 7 * len(self.seconds) + self._seconds.searchsorted(seconds)
        return days // 7 * len(self._cells) + self._cells.searchsorted(cells)

    def _open_before(self, wall: Any) -> Any:
        (before, closed), cells = self._closures, self._cells_before(wall)
        return cells - closed[before.searchsorted(cells)]

    def _cells_at(self, steps: Steps) -> tuple[Steps, Steps, Steps]:
        """The week, the weekday and the place in the day of each step."""
        (before, closed), counts = self._closures, steps + self._first_count
        weeks, ranks = np.divmod(
            counts + closed[(before - closed[:-1]).searchsorted(counts, "right")], len(self._cells)
        )
        return weeks, *np.divmod(self._cells[ranks], len(self.seconds))


def infer_hours(wall: NDArray[np.datetime64], zone: Any, step: np.timedelta64, on_step: bool) -> HoursGrid | None:
    """The hours that increasing times keep; None if what they leave out of a steady `step` may be gaps.

    Times that are not `on_step` need leave nothing out: those every six hours of a local clock are not, in summer.
    """
    days, seconds = _days_and_seconds(wall)
    if (wall != wall.astype("M8[s]")).any() or (wall[1:] <= wall[:-1]).any() or len(dates := np.unique(days)) < 3:
        return None
    _refuse_hours_of_another_zone(wall)
    times, slots = np.unique(seconds, return_inverse=True)
    rows = np.bincount(days % 7 * len(times) + slots, minlength=7 * len(times)).reshape(7, -1)
    # The chances that each cell had of a row, on the days that have any.
    chances = np.bincount(dates % 7, minlength=7)[:, None].repeat(len(times), axis=1)
    chances[days[0] % 7, : slots[0]] -= 1
    chances[days[-1] % 7, slots[-1] + 1 :] -= 1
    rare = (rows.sum(axis=0) < 2) | (2 * rows < chances).all(axis=0, where=chances > 0)
    if (rare & ((times - times[rare.argmin()]) * SECOND % step != 0 * SECOND)).any():
        return None  # a stray row, which the caller reports
    unused = np.arange(max(len(times), int(DAY // step))) >= len(times)
    nights = _closed(unused, len(dates) - 1, 1 - len(wall) / chances.sum())
    short_days = _closed(rows == 0, chances, 1 - len(wall) / chances[rows > 0].sum())
    days_off = _days_off(dates)
    if not nights.any() and (unused.any() or (on_step and not (days_off.any() or short_days.any()))):
        return None
    return HoursGrid.of(wall[0], zone, times, ~(short_days | days_off[:, None]))


def _refuse_hours_of_another_zone(wall: NDArray[np.datetime64]) -> None:
    """Sessions that all move by an hour in spring or autumn keep to a clock that is not that of their labels."""
    pauses = np.diff(wall)
    firsts = 1 + np.flatnonzero(pauses > max(3 * HOUR, 2 * pauses.min()))
    if len(firsts) < 2 * SESSIONS_TO_SHOW_A_SHIFT:
        return
    rows = np.diff(firsts, append=len(wall))
    whole = rows == np.bincount(rows).argmax()
    opens = wall[firsts[whole]]
    clock = _days_and_seconds(opens)[1]
    moves, (_, sessions) = np.flatnonzero(np.diff(clock)), np.unique(clock, return_counts=True)
    if (
        whole.mean() > 0.7
        and np.ptp(clock) in (3600, SECONDS_IN_A_DAY - 3600)
        and len(sessions) == 2
        and sessions.min() >= SESSIONS_TO_SHOW_A_SHIFT
        and len(moves) <= 1 + (opens[-1] - opens[0]) // (120 * DAY)
        and np.isin(pd.DatetimeIndex(opens[moves + 1]).month, (3, 4, 9, 10, 11)).all()
    ):
        raise InputError(
            f"The opening hours move by an hour on {opens[moves[0] + 1].astype('M8[D]')}, as those of a place with "
            "daylight saving do in UTC. Give the times in the zone of that place, with tz_convert (after "
            "tz_localize('UTC') if they have no zone). If the hours did change, pass y.to_numpy() with frequency=."
        )


def _days_off(dates: Steps) -> Mask:
    """The weekdays that are closed. One weekend shows it for Saturday and Sunday together."""
    rows = np.bincount(dates % 7, minlength=7)
    chances = np.bincount(np.arange(dates[0], dates[-1] + 1) % 7, minlength=7)
    days_off = _closed(rows == 0, chances, 1 - len(dates) / chances[rows > 0].sum())
    days_off[5:] |= chances[5:].all() and not rows[5:].any()
    return days_off


def _closed(empty: Mask, chances: Any, missed: float) -> Mask:
    """Those that are `empty` after two chances or more, if gaps at the rate `missed` would hardly empty so many."""
    chances = np.broadcast_to(chances, empty.shape)
    closed = empty & (chances >= 2)
    by_chance = (missed ** chances[chances >= 2]).sum() / max(1, count := int(closed.sum()))
    return closed & (by_chance < 0.1 and by_chance**count < 0.01)


def _days_and_seconds(wall: Any) -> tuple[Any, Any]:
    """The days since a Monday, and the seconds since midnight."""
    return np.divmod((wall.astype("M8[s]") - A_MONDAY).astype(np.int64), SECONDS_IN_A_DAY)
