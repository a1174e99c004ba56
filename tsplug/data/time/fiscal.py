"""Fiscal calendars, whose periods are whole weeks and whose years have 52 weeks or 53."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tsplug.contract.history import Array
from tsplug.data.time.grids import DAY, DateGrid, Steps, start_in_year

YEAR = 364  # days
# The weeks in each period of a year. The year may start at any of them, so 4-4-5 stands for 4-5-4 and 5-4-4 too.
PATTERNS = ((4, 4, 5) * 4, (4,) * 13, (13,) * 4, (12, 12, 12, 16), (26, 26), (52,))
# The first day of the week in which a year may end, from the 1st of a month: nearest to the month's end, or last in
# the month; then the same for labels that are first days.
USUAL_SHIFTS = (-4, -7, -3, -6)
NO_LONG_YEAR = (
    "The dates follow a fiscal calendar but show no year of 53 weeks, so every year ahead is given 52. "
    "If a long year is due, the later labels are a week early."
)


@dataclass(frozen=True)
class FiscalGrid(DateGrid):
    """A 53rd week goes to the last of the `weeks`, whenever the year's fixed label would otherwise come too early."""

    weeks: tuple[int, ...]  # from each label to the next
    lead: int = 0  # days from a year's first label to its fixed one
    shift: int | None = None  # the fixed label is in the week from so many days after a 1st; None without long years
    early: int = 0  # steps by which the first label of a year precedes `first`

    @property
    def notes(self) -> tuple[str, ...]:
        return (NO_LONG_YEAR,) if self.shift is None else ()

    def days(self, steps: Steps) -> NDArray[np.datetime64]:
        years, periods = np.divmod(steps + self.early, len(self.weeks))
        into_year = 7 * np.cumsum([0, *self.weeks])
        opening = self.first.astype("M8[D]") - into_year[self.early]
        openings = opening + YEAR * years
        if self.shift is not None:
            month = (opening + self.lead - self.shift).astype("M8[M]")
            earliest = (month + 12 * years).astype("M8[D]") + self.shift - self.lead
            openings = earliest + (opening - earliest).astype(np.int64) % 7
        return openings + into_year[periods]

    def locate(self, index: pd.Index) -> Array:
        days = self._wall(index).astype("M8[D]")
        year = YEAR if self.shift is None else 365.2425
        steps = ((days - self.first.astype("M8[D]")).astype(np.int64) * self.frequency / year).round().astype(np.int64)
        return np.where(self.days(steps) == days, steps, np.nan)

    def moved(self, steps: int) -> FiscalGrid:
        return replace(super().moved(steps), early=(self.early + steps) % len(self.weeks))  # type: ignore[call-arg,return-value]


def infer_fiscal(first: np.datetime64, days: NDArray[np.datetime64], zone: Any) -> FiscalGrid | None:
    """The fiscal calendar of increasing dates that fall on one weekday, unevenly; None if none fits."""
    elapsed = ((days - days[0]) // DAY).astype(np.int64)
    if (elapsed % 7).any():
        return None
    for pattern in PATTERNS:
        count = len(pattern)
        steps = np.append(0, np.cumsum((np.diff(elapsed) * count / YEAR).round())).astype(np.int64)
        if not np.diff(steps).all() or len(days) < max(min(count + 1, 6), 0.6 * steps[-1]):
            continue
        rotations = dict.fromkeys(pattern[turn:] + pattern[:turn] for turn in range(count))
        for weeks, early in product(rotations, range(count)):
            into_year = 7 * np.cumsum([0, *weeks[:-1]])
            years, periods = np.divmod(steps + early, count)
            openings = days - into_year[periods]
            late = np.diff((openings - YEAR * years).astype(np.int64))
            if (late < 0).any() or (late > 7 * np.diff(years)).any():
                continue
            for lead, shift in _fixed_labels(openings, years, into_year) if late.any() else [(0, None)]:
                start = start_in_year(days[0], count)
                return FiscalGrid(float(count), start, first, zone, weeks, lead, shift, early)
    return None


def _fixed_labels(openings: NDArray[np.datetime64], years: Steps, into_year: Steps) -> list[tuple[int, int | None]]:
    """The labels of the year that keep to one week of the calendar, each with its shift, the likeliest first."""

    def days_after_a_first(lead: int, shift: int) -> Steps:
        month = (openings[0] + lead - shift).astype("M8[M]")
        return (openings + lead - (month + 12 * years).astype("M8[D]")).astype(np.int64) - shift

    tried = [*product(into_year.tolist(), USUAL_SHIFTS), *product([0], range(-7, 24))]
    return [(lead, shift) for lead, shift in tried if not (days_after_a_first(lead, shift) // 7).any()]
