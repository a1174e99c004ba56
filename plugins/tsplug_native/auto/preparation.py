"""The steps from a series to what the members of `auto` see, and back."""

from dataclasses import dataclass, replace

import numpy as np

from tsplug import Array, History, InputError
from tsplug_native.auto.cleaning import filled, mostly_demands, without_outliers
from tsplug_native.auto.effects import Holidays, Slopes, fixed_holidays, regressor_slopes, waves_at, yearly_waves
from tsplug_native.auto.power import Power, steadying_power
from tsplug_native.auto.seasons import Seasons, find_seasons, recent_rows

LONG = 200  # rows, from which a backtest tells the models apart
LONGEST_SMOOTHED_SEASON = 24


@dataclass
class Preparation:
    seasons: Seasons
    long: bool  # whether the members are those for long series, which are handed no gaps
    frequency: int  # of the members
    power: Power
    slopes: Slopes
    waves: Array  # the weights of the yearly sines and cosines
    holidays: Holidays

    @classmethod
    def of(cls, history: History) -> Preparation:
        y, xreg = history.y, history.xreg
        dated = history.given_periods is None and len(history.periods) > 1
        seasons = find_seasons(y, history.periods, dated)
        slopes, power = regressor_slopes(y, xreg, seasons.longest), Power()
        if slopes.weights.any():  # they may hide a season, or make one
            seasons = find_seasons(y - slopes.at(xreg), history.periods, dated)
        if long := _is_long(y, seasons.periods):
            power = steadying_power(y, y - slopes.at(xreg), min(seasons.periods, default=1))
        y = power.forward(y)
        slopes = regressor_slopes(y, xreg, seasons.longest)
        y = y - slopes.at(xreg)
        waves = np.empty(0)
        if seasons.year:
            waves = yearly_waves(y, seasons)
            y = y - waves_at(waves, seasons.year, np.arange(len(y)))
        # The models for short series test a short season themselves, and find some that are too weak to show here.
        untested = history.period if history.period <= 12 and not long else 1
        holidays = fixed_holidays(history.with_values(y), seasons.longest)
        return cls(seasons, long, min(seasons.periods, default=untested), power, slopes, waves, holidays)

    def for_demands(self) -> Preparation:
        """Intermittent demand goes to its models as it is."""
        return replace(self, long=False, frequency=1, power=Power(), holidays=Holidays())

    def effects(self, history: History, first: int, xreg: Array) -> Array:
        """What is known in advance of the rows from `first` on, which have the regressors `xreg`."""
        rows = first + np.arange(len(xreg))
        known = self.slopes.at(xreg) + self.holidays.at(history, rows)
        return known + waves_at(self.waves, self.seasons.year, history.offset + rows)

    def remainder(self, history: History) -> Array:
        """The series on its steady scale, without the effects."""
        return self.power.forward(history.y) - self.effects(history, 0, history.xreg)

    def recent(self, history: History) -> History:
        """The rows that the members read: the latest, from a known value to the last."""
        known = np.flatnonzero(~np.isnan(history.y + self.slopes.at(history.xreg)))
        if not len(known):
            raise InputError("auto needs a history with at least one value.")
        first = known[known.searchsorted(known[-1] + 1 - recent_rows(self.seasons.longest))]
        return history.rows(int(first), int(known[-1]) + 1)

    def without_outliers(self, history: History) -> Array:
        """The remainder, with gaps in their place. Among many zeros, a spike is a demand."""
        y = self.remainder(history)
        return without_outliers(y, self.seasons.periods) if mostly_demands(history.y) else y

    def cleaned(self, history: History) -> History:
        """What the members see: no regressors, no calendar, and the seasons that were found."""
        y = self.without_outliers(history)
        periods = self.seasons.periods if self.long else (self.frequency,) * (self.frequency > 1)
        return replace(
            history.without_regressors().with_values(filled(y, self.seasons.longest) if self.long else y),
            frequency=float(self.frequency),
            start=1 + history.offset / self.frequency,
            given_periods=tuple(map(float, periods)),
            calendar=None,
        )


def _is_long(y: Array, periods: tuple[int, ...]) -> bool:
    """For months and quarters, equal weights are hard to beat at any length."""
    rows = int(np.count_nonzero(y == y))
    if periods and periods[-1] > LONGEST_SMOOTHED_SEASON:
        return rows > 2 * periods[0]
    return rows >= LONG and periods not in ((4,), (12,))
