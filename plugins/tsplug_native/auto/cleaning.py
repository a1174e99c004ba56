"""The scale on which a series' errors are steady, its outliers, and the filling of its gaps."""

import math
from typing import NamedTuple

import numpy as np

from tsplug import Array, boxcox
from tsplug_native.auto.cycles import ROUNDING, by_cycle, interpolated, is_day, mean_season

MOST_ZEROS = 0.25  # as a share of the values; about the bound of Syntetos, Boylan and Croston (2005) for smooth demand
CHANCE = 5  # about three standard errors of the ratio of two medians, times the root of their sample size
SMALLEST_LEVEL = 0.02  # of the mean
FENCE = 3.0  # times the size that a tenth of the residuals exceed
FEWEST_TO_CLEAN, FEWEST_CYCLES = 12, 3
SHORTEST_SHIFT = 3  # a run of so many outliers that reaches the last row may be a new level


class Power(NamedTuple):
    """A Box-Cox power from `low` to `high`, and its tangents beyond: it takes any value, and never explodes."""

    power: float = 1.0
    low: float = 1.0
    high: float = 1.0

    def forward(self, y: Array) -> Array:
        if self.power == 1:
            return y
        inside = y.clip(self.low, self.high)
        return boxcox.box_cox(inside / self.high, self.power) + (y - inside) * self._slope(inside)

    def backward(self, z: Array) -> Array:
        if self.power == 1:
            return z
        inside = z.clip(*self.forward(np.array([self.low, self.high])))
        y = boxcox.inverse_box_cox(inside, self.power) * self.high
        return y + (z - inside) / self._slope(y)

    def _slope(self, y: Array) -> Array:
        return (y / self.high) ** self.power / y


def mostly_demands(y: Array) -> bool:
    """Whether few of the values are zeros."""
    return bool(np.count_nonzero(y == 0) <= MOST_ZEROS * np.count_nonzero(y == y))


def steadying_power(y: Array, unexplained: Array, period: int) -> Power:
    """Logs, square roots or neither, by how the errors grow from the low third of the values to the high third.

    The errors are the changes of what the regressors leave `unexplained`, less those of a cycle before.
    """
    known = y[y == y]
    if known.min() < 0 or not mostly_demands(y):
        return Power()
    changes, levels = np.diff(unexplained), (y[1:] + y[:-1]) / 2
    if period > 1:
        changes, levels = changes[period:] - changes[:-period], (levels[period:] + levels[:-period]) / 2
    levels, errors = levels[changes == changes], np.abs(changes[changes == changes])
    order, third = np.argsort(levels, kind="stable"), len(levels) // 3
    if not third:
        return Power()
    (low, small), (high, large) = (
        (levels[part].mean(), np.median(errors[part])) for part in (order[:third], order[-third:])
    )
    if not (small > 0 and high > low and large > small * (1 + CHANCE / math.sqrt(third))):
        return Power()
    growth = math.log(large / small) / math.log(high / low)
    power = max(1 - round(2 * growth) / 2, 0.0 if known.min() else 0.5)  # on logs, each zero would be a deep outlier
    return Power(power, float(max(known.min() / 2, SMALLEST_LEVEL * known.mean())), 2 * float(known.max()))


def without_outliers(y: Array, periods: tuple[int, ...]) -> Array:
    """With gaps for the values that lie far from their season and their neighbours, unless those a cycle away do."""
    period = max((each for each in periods if len(y) >= FEWEST_CYCLES * each), default=1)
    if np.count_nonzero(y == y) < FEWEST_TO_CLEAN or (periods and len(y) < 2 * periods[0]):
        return y
    adjusted = median_adjusted(y, period)
    # Within days, an anomaly such as an outage may last a whole day.
    residuals = adjusted - running_median(adjusted, 4 * periods[0] + 1 if periods and is_day(periods[0]) else 7)
    usual = max(upper_tenth(residuals), upper_tenth(np.diff(adjusted)), ROUNDING * np.nanmax(np.abs(y)))
    found = np.abs(residuals) > FENCE * usual
    if found[-SHORTEST_SHIFT:].all():
        found[len(y) - found[::-1].argmin() :] = False
    if periods and found.any():
        rows = np.flatnonzero(found)
        apart = np.add.outer([-periods[-1], periods[-1]], [-1, 0, 1] if periods[-1] > 12 else [0]).ravel()
        others = np.pad(residuals, periods[-1] + 1)[rows[:, None] + apart + periods[-1] + 1]
        found[rows] = ~(others / residuals[rows, None] > 0.5).any(axis=1)
    return np.where(found, np.nan, y)


def filled(y: Array, period: int) -> Array:
    """With straight lines across the gaps of its seasonally adjusted values."""
    if not np.isnan(y).any():
        return y
    season = mean_season(y, period)
    season = mean_season(interpolated(y - season) + season, period)  # about a trend that the gaps no longer bend
    return np.where(y == y, y, interpolated(y - season) + season)


def median_adjusted(y: Array, period: int) -> Array:
    """Without the median of each season about a running median."""
    if period == 1:
        return y
    cycles = np.sort(by_cycle(y - running_median(y, 2 * period + 1), period), axis=0)
    counts, seasons = np.count_nonzero(cycles == cycles, axis=0), np.arange(period)
    return y - np.resize(cycles[(counts - 1) // 2, seasons] + cycles[counts // 2, seasons], len(y)) / 2


def running_median(y: Array, width: int) -> Array:
    import pandas as pd

    return pd.Series(y).rolling(width, min_periods=1, center=True).median().to_numpy()


def upper_tenth(values: Array) -> float:
    """The size that a tenth of the known values exceed."""
    sizes = np.sort(np.abs(values[values == values]))
    return sizes.item(9 * (len(sizes) - 1) // 10) if len(sizes) else 0.0
