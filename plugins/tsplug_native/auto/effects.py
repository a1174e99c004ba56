"""What is known of a series in advance: the effects of its regressors, of the time of year, and of fixed holidays."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

import tsplug
from tsplug import Array, History
from tsplug.linalg import least_squares
from tsplug_native.auto.cleaning import (
    FENCE,
    FEWEST_CYCLES,
    median_adjusted,
    mostly_demands,
    running_median,
    upper_tenth,
)
from tsplug_native.auto.cycles import ROUNDING, by_cycle, interpolated, is_day, mean_known
from tsplug_native.auto.seasons import Seasons, weekly_levels

if TYPE_CHECKING:
    import pandas as pd

MOST_WAVES = 12
WEEKS_A_WAVE = 8
SPARE_ROWS = 3  # beyond one for each coefficient
PASSES = 6
NEGLIGIBLE = 1e-9  # the norm of a column that repeats others, where the columns' values are at most 1
HOLIDAY_FENCE = 3.2  # like FENCE, for one year; it falls with the root of the years


class Slopes(NamedTuple):
    weights: Array
    centres: Array  # the regressors' means, at which they have no effect

    def at(self, xreg: Array) -> Array:
        used = self.weights != 0
        return (xreg[:, used] - self.centres[used]) @ self.weights[used]


class Holidays(NamedTuple):
    dates: tuple[int, ...] = ()  # such as 1225
    shifts: tuple[float, ...] = ()

    def at(self, history: History, rows: np.ndarray) -> Array | float:
        """On consecutive `rows`, counted from the first of `history`."""
        if not self.dates or (times := history.rows(rows.item(0), rows.item(0)).times_ahead(len(rows))) is None:
            return 0.0
        return (_dates(times)[:, None] == self.dates) @ np.array(self.shifts)


def regressor_slopes(y: Array, xreg: Array, period: int) -> Slopes:
    """Least squares beside a trend and the season, with autoregressive errors (Cochrane and Orcutt 1949).

    The first pass is on the changes, which no shift of level misleads. Each pass pulls in the outliers of
    the last. The slopes shrink by the share of their fit that chance would give (James and Stein 1961).
    """
    slopes, table = np.zeros(xreg.shape[1]), np.column_stack([np.arange(len(y)), xreg, y])
    incomplete = np.isnan(table).any(axis=1)
    if not len(slopes) or incomplete.all():
        return Slopes(slopes, slopes)
    table[incomplete] = np.nan
    centres, sizes = mean_known(table, 0), np.nanmax(np.abs(table), axis=0)
    sizes[sizes == 0] = 1
    table /= sizes
    # Within days, a regressor may hardly change from one row to the next, so its effect shows only a cycle apart.
    lag = period if is_day(period) else 1
    y, correlation, negligible = table[:, -1].copy(), 1.0, np.full(len(sizes) - 1, NEGLIGIBLE)
    for _ in range(PASSES):
        centred = table - np.resize(mean_known(by_cycle(table.ravel(), period * len(sizes)), 0), table.shape)
        rows = centred[lag:] - correlation * centred[:-lag]
        if len(rows := rows[~np.isnan(rows[:, 0])]) < SPARE_ROWS:
            break
        rows -= rows.mean(axis=0)
        fit, trend = (least_squares(rows[:, :stop], rows[:, -1], negligible[:stop]) for stop in (len(sizes) - 1, 1))
        if (freedom := len(rows) - fit.rank - period // lag) < SPARE_ROWS:
            break
        left, without = fit.residuals @ fit.residuals, trend.residuals @ trend.residuals
        kept = 1 - (fit.rank - trend.rank) * left / freedom / (without - left) if without > left else 0
        slopes = max(kept, 0) * fit.coef[1:] * sizes[-1] / sizes[1:-1]
        correlation = _correlation(np.nan_to_num(centred[:, -1] - centred[:, :-1] @ fit.coef), lag)
        table[:, -1] = y - _excess(y - table[:, :-1] @ fit.coef, period)
    return Slopes(slopes, centres[1:-1])


def yearly_waves(y: Array, seasons: Seasons) -> Array:
    """A harmonic regression of the weekly means, with a trend and AR(1) errors. The AIC chooses the number of waves."""
    weeks = weekly_levels(y, seasons)
    known, times = weeks == weeks, seasons.week * (np.arange(len(weeks)) + 0.5) - 0.5
    size = np.nanmax(np.abs(weeks)) or 1.0
    waves = _waves(times, seasons.year, MOST_WAVES)
    table = np.column_stack([np.ones(len(weeks)), times / times[-1], waves, interpolated(weeks) / size])
    best, pairs = (math.inf, np.empty(0)), known[1:] & known[:-1]
    for count in range(1, min(MOST_WAVES, int(np.count_nonzero(pairs)) // WEEKS_A_WAVE) + 1):
        columns = 2 + 2 * count
        correlation = _correlation(least_squares(table[:, :columns], table[:, -1]).residuals, 1)
        rows = (table[1:] - correlation * table[:-1])[pairs]
        fit = least_squares(rows[:, :columns], rows[:, -1])
        penalty = 2 * columns * len(rows) / (len(rows) - columns - 1)
        criterion = len(rows) * math.log(fit.residuals @ fit.residuals + 1e-20) + penalty
        if criterion < best[0]:
            best = criterion, fit.coef[2:] * size
    return best[1]


def waves_at(weights: Array, year: float, times: np.ndarray) -> Array | float:
    return _waves(times, year, len(weights) // 2) @ weights if len(weights) else 0.0


def fixed_holidays(history: History, period: int) -> Holidays:
    """In daily data, the dates that lie far to one side of their weeks in most years, and in two at least."""
    y, daily = history.y, len(history.periods) == 2 and history.periods[0] <= 7
    if not daily or len(y) <= history.periods[1] or (times := history.times) is None or not mostly_demands(y):
        return Holidays()
    adjusted = median_adjusted(y, period)
    residuals = adjusted - running_median(adjusted, 29)
    by_date = tsplug.ts(residuals).groupby(_dates(times))
    years, shifts = by_date.count(), by_date.median()
    nearest = np.maximum(by_date.quantile(0.5, "lower"), -by_date.quantile(0.5, "higher"))
    usual = max(upper_tenth(residuals), ROUNDING * np.nanmax(np.abs(y)))
    found = shifts[(years > 1) & (nearest * years**0.5 > HOLIDAY_FENCE * usual)]
    return Holidays(tuple(found.index.tolist()), tuple(found.tolist()))


def _dates(times: pd.DatetimeIndex) -> np.ndarray:
    return 100 * times.month.to_numpy() + times.day.to_numpy()


def _excess(errors: Array, period: int) -> Array:
    """How far each lies beyond the fence about its neighbours."""
    adjusted = median_adjusted(errors, period if len(errors) >= FEWEST_CYCLES * period else 1)
    residuals, reach = adjusted - running_median(adjusted, 7), FENCE * upper_tenth(np.diff(adjusted))
    return residuals - residuals.clip(-reach, reach) if reach else 0 * errors


def _waves(times: np.ndarray, year: float, count: int) -> Array:
    return tsplug.regressors.fourier_terms(times, [year], [count])[0]


def _correlation(errors: Array, lag: int) -> float:
    earlier = errors[:-lag] @ errors[:-lag]
    return min(max(float(errors[lag:] @ errors[:-lag] / earlier), 0.0), 1.0) if earlier else 0.0
