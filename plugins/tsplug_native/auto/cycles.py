"""Small tools for series that have seasons and gaps."""

import numpy as np

from tsplug import Array

ROUNDING = 1e-10  # of the values' size


def is_day(period: int) -> bool:
    """Whether a first season is taken for a day of hours or less, and not for a week or a year."""
    return period > 13 and period not in (26, 52, 53)


def interpolated(y: Array) -> Array:
    known = np.flatnonzero(y == y)
    return y if len(known) in (0, len(y)) else np.interp(np.arange(len(y)), known, y[known])


def moving_mean(y: Array, width: int) -> Array:
    """Of a series with no gap. Near the ends, it goes on along the series' overall slope."""
    totals = np.cumsum(np.append(0, y - y[0]))
    means = (totals[width:] - totals[:-width]) / width + y[0]
    rows = np.arange(len(y)) - width // 2
    inside = rows.clip(0, len(means) - 1)
    return means[inside] + (rows - inside) * (means[-1] - means[0]) / max(len(means) - 1, 1)


def by_cycle(y: Array, period: int) -> Array:
    """A row for each cycle, the last filled up with NaN."""
    return np.append(y, np.full(-len(y) % period, np.nan)).reshape(-1, period)


def mean_known(table: Array, axis: int) -> Array:
    """NaN, with no warning, where no value is known."""
    counts = np.count_nonzero(table == table, axis=axis)
    return np.nansum(table, axis=axis) / np.where(counts, counts, np.nan)


def mean_season(y: Array, period: int) -> Array:
    """For each row, the mean departure of its season from the trend."""
    if not 1 < period <= len(y):
        return np.zeros(len(y))
    means = mean_known(by_cycle(y - moving_mean(interpolated(y), period), period), 0)
    return np.resize(np.nan_to_num(means), len(y))
