"""Fiscal calendars, whose periods are whole weeks and whose years have 52 weeks or 53."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tsplug.contract.history import Array
from tsplug.data.time.grids import DAY, MONTH, DateGrid, Steps, start_in_year

YEAR = 364  # days
YEARS_COMPARED = 8  # past the next long year
# The weeks in each period of a year. The year may start at any of them, so 4-4-5 stands for 4-5-4 and 5-4-4 too.
PATTERNS = ((4, 4, 5) * 4, (4,) * 13, (13,) * 4, (12, 12, 12, 16), (26, 26), (52,))
# The first day of the week in which a year may end, from the 1st of a month: nearest to the month's end, or last in
# the month; then the same for labels that are first days.
USUAL_SHIFTS = (-4, -7, -3, -6)
NO_LONG_YEAR = (
    "The dates follow a fiscal calendar but show no year of 53 weeks, so every year ahead is given 52. "
    "If a long year is due, the later labels are a week early."
)
SEVERAL_RULES = "The dates fit several rules for the year of 53 weeks, so labels from {} on may be a week off."


@dataclass(frozen=True)
class FiscalGrid(DateGrid):
    """A 53rd week goes to the last of the `weeks`, whenever the year's fixed label would otherwise come too early."""

    weeks: tuple[int, ...]  # from each label to the next
    lead: int = 0  # days from a year's first label to its fixed one
    shift: int | None = None  # the fixed label is in the week from so many days after a 1st; None without long years
    early: int = 0  # steps by which the first label of a year precedes `first`
    doubtful_from: np.datetime64 | None = None  # the first label on which another rule that fits the dates differs

    @property
    def notes(self) -> tuple[str, ...]:
        if self.doubtful_from is not None:
            return (SEVERAL_RULES.format(self.doubtful_from),)
        return (NO_LONG_YEAR,) if self.shift is None else ()

    def days(self, steps: Steps) -> NDArray[np.datetime64]:
        years, periods = np.divmod(steps + self.early, len(self.weeks))
        into_year = 7 * np.cumsum([0, *self.weeks])
        opening = self.first.astype("M8[D]") - into_year[self.early] * DAY
        openings = opening + YEAR * years * DAY
        if self.shift is not None:
            lead = (self.lead - self.shift) * DAY
            earliest = ((opening + lead).astype("M8[M]") + 12 * years * MONTH).astype("M8[D]") - lead
            openings = earliest + (opening - earliest) % (7 * DAY)
        return openings + into_year[periods] * DAY

    def locate(self, index: pd.Index) -> Array:
        days = self._wall(index).astype("M8[D]")
        year = YEAR if self.shift is None else 365.2425
        steps = ((days - self.first.astype("M8[D]")).astype(np.int64) * self.frequency / year).round().astype(np.int64)
        return np.where(self.days(steps) == days, steps, np.nan)

    def moved(self, steps: int) -> FiscalGrid:
        return replace(super().moved(steps), early=(self.early + steps) % len(self.weeks))  # type: ignore[call-arg,return-value]


def infer_fiscal(first: np.datetime64, days: NDArray[np.datetime64], zone: Any) -> FiscalGrid | None:
    """The likeliest fiscal calendar of increasing dates that fall on one weekday; None if none fits."""
    elapsed = ((days - days[0]) // DAY).astype(np.int64)
    if (elapsed % 7).any():
        return None
    for pattern in PATTERNS:
        count = len(pattern)
        steps = np.append(0, np.cumsum((np.diff(elapsed) * count / YEAR).round())).astype(np.int64)
        if not np.diff(steps).all() or len(days) < max(min(count + 1, 6), 0.6 * steps[-1]):
            continue
        start = start_in_year(days[0], count)
        grids = [FiscalGrid(float(count), start, first, zone, *rule) for rule in _rules(pattern, days, steps)]
        if grids:
            likeliest, *others = sorted(grids, key=_oddness)
            rivals = [each for each in others if each.shift in USUAL_SHIFTS or likeliest.shift not in USUAL_SHIFTS]
            ahead = steps[-1] + np.arange(1, YEARS_COMPARED * count)
            labels = likeliest.days(ahead)
            doubtful = [label for each in rivals for label in labels[each.days(ahead) != labels][:1]]
            return replace(likeliest, doubtful_from=min(doubtful, default=None))
    return None


def _rules(pattern: tuple[int, ...], days: NDArray[np.datetime64], steps: Steps) -> Iterator[tuple[Any, ...]]:
    """The `weeks`, `lead`, `shift` and `early` of each calendar that has `days` at `steps`."""
    count = len(pattern)
    rotations = dict.fromkeys(pattern[turn:] + pattern[:turn] for turn in range(count))
    for weeks, early in product(rotations, range(count)):
        into_year = 7 * np.cumsum([0, *weeks[:-1]])
        years, periods = np.divmod(steps + early, count)
        openings = days - into_year[periods]
        late = np.diff((openings - YEAR * years * DAY).astype(np.int64))
        if (late < 0).any() or (late > 7 * np.diff(years)).any():
            continue
        if not late.any():
            yield weeks, 0, None, early
            return
        for lead, shift in _fixed_labels(openings, years, into_year):
            yield weeks, lead, shift, early


def _oddness(grid: FiscalGrid) -> tuple[bool, bool]:
    """Most years end near the end of a month, and take the 53rd week in their last period."""
    return grid.shift not in USUAL_SHIFTS, grid.lead > 0


def _fixed_labels(openings: NDArray[np.datetime64], years: Steps, into_year: Steps) -> list[tuple[int, int | None]]:
    """The labels of the year that keep to one week of the calendar, each with its shift, the likeliest first."""

    def days_after_a_first(lead: int, shift: int) -> Steps:
        month = (openings[0] + (lead - shift) * DAY).astype("M8[M]")
        return (openings - (month + 12 * years * MONTH).astype("M8[D]")).astype(np.int64) + lead - shift

    tried = [*product(into_year.tolist(), USUAL_SHIFTS), *product([0], range(-7, 24))]
    return [(lead, shift) for lead, shift in tried if not (days_after_a_first(lead, shift) // 7).any()]
