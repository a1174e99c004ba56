"""A series' outliers, and the filling of its gaps."""

import numpy as np

from tsplug import Array
from tsplug_native.auto.cycles import ROUNDING, by_cycle, interpolated, is_day, mean_season

MOST_ZEROS = 0.25  # as a share of the values; about the bound of Syntetos, Boylan and Croston (2005) for smooth demand
FENCE = 3.0  # times the size that a tenth of the residuals exceed
FEWEST_TO_CLEAN, FEWEST_CYCLES = 12, 3
SHORTEST_SHIFT = 3  # a run of so many outliers that reaches the last row may be a new level


def mostly_demands(y: Array) -> bool:
    """Whether few of the values are zeros."""
    return bool(np.count_nonzero(y == 0) <= MOST_ZEROS * np.count_nonzero(y == y))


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
