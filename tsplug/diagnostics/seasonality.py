"""How seasonal a series is, and the number of seasonal differences that it calls for."""

import math
import warnings
from typing import Any

import numpy as np

from tsplug import checks
from tsplug.contract.history import Array, History
from tsplug.diagnostics.gaps import filled
from tsplug.diagnostics.inputs import ROUNDING, centred, is_constant, one_series
from tsplug.diagnostics.loess import FIRST_WINDOW, Stl
from tsplug.diagnostics.regression import lag_matrix
from tsplug.errors import InputError
from tsplug.linalg import Regression, least_squares

STRONG_SEASON = 0.64
OCSB_MAX_LAGS = 3


def seasonal_strength(y: Any, frequency: float | None = None) -> float:
    """From 0 to 1, the share of the detrended variance that the season explains (Wang, Smith and Hyndman 2006)."""
    history = one_series(y, frequency)[0]
    require_cycles(history, "Seasonal strength")
    return _strength(centred(history.y).x, history.frequency)


def nsdiffs(y: Any, test: str = "seas", max_D: int = 1, *, alpha: float = 0.05, frequency: float | None = None) -> int:
    """The seasonal differences that `y` needs, as `forecast::nsdiffs`. As there, neither test depends on `alpha`."""
    checks.number("alpha", alpha, 0, 1)
    checks.choice("test", test, ("seas", "ocsb"))
    max_D = checks.whole_number("max_D", max_D)
    history = one_series(y, frequency)[0]
    x, frequency = centred(history.y).x, history.frequency
    if frequency == 1 and not is_constant(x):
        raise _no_season("nsdiffs", frequency)
    for D in range(max_D):
        too_short = len(x) < 2 * frequency if D else len(x) <= frequency
        if too_short or is_constant(x) or not _needs_difference(x, frequency, test):
            return D
        frequency = round(frequency)
        x = x[frequency:] - x[:-frequency]
    return max_D


def require_cycles(history: History, job: str, spare: int = 1) -> None:
    """Refuse a series with no season, or with fewer than two cycles and `spare` values."""
    if history.frequency < 2:
        raise _no_season(job, history.frequency)
    if len(history) < (needed := int(2 * history.frequency) + spare):
        raise InputError(
            f"{job} needs at least {needed:,} values at frequency {history.frequency:g}, and y has {len(history):,}. "
            "Give more data, or pass a shorter season as frequency=."
        )


def ocsb_statistic(x: Array, period: int) -> float:
    """Osborn, Chui, Smith and Birchenhall (1988). As in R, the lags are one fewer than the best by AIC."""
    if len(x) <= period + 1 + OCSB_MAX_LAGS:
        return math.nan

    def aic(lags: int) -> float:
        fit = _ocsb_regression(x, period, lags, OCSB_MAX_LAGS)
        rows = len(fit.residuals)
        squares = fit.residuals @ fit.residuals if rows > fit.rank else 0
        return rows * math.log(squares) + 2 * fit.rank if squares else -math.inf

    lags = min(range(1, OCSB_MAX_LAGS + 1), key=aic) - 1
    fit = _ocsb_regression(x, period, lags, lags)
    return float(fit.coef[-1] / fit.se[-1]) if (fit.se[-2:] > 0).all() else math.nan


def _ocsb_regression(x: Array, period: int, lags: int, skipped: int) -> Regression:
    seasonal, ordinary = x[period:] - x[:-period], np.diff(x)
    both = lag_matrix(np.diff(seasonal), skipped)[:, : lags + 1]
    whitener = np.append(1, -least_squares(both[:, 1:], both[:, 0]).coef)
    lagged = [np.convolve(each, whitener, "valid")[-len(both) :] for each in (seasonal[:-1], ordinary[:-period])]
    return least_squares(np.column_stack([both[:, 1:], *lagged]), both[:, 0])


def _ocsb_critical_value(period: int) -> float:
    """The forecast package's curve through simulated 5% quantiles."""
    shifted = math.log(period) - 0.7656451
    return -1.652202 - 0.2937411 * math.exp(-0.2850853 * shifted - 0.05983644 * shifted**2)


def _needs_difference(x: Array, frequency: float, test: str) -> bool:
    if test == "seas":
        return frequency >= 2 and len(x) > 2 * frequency and _strength(x, frequency) > STRONG_SEASON
    known, period = np.flatnonzero(~np.isnan(x)), round(frequency)
    if known[-1] - known[0] >= len(known):
        warnings.warn("The OCSB test takes no gaps, so it calls for no difference. Use test='seas'.", stacklevel=3)
        return False
    return period > 1 and ocsb_statistic(x[known], period) > _ocsb_critical_value(period)


def _strength(x: Array, frequency: float) -> float:
    seasonal, trend = Stl().one_season(filled(x, [frequency]), frequency, FIRST_WINDOW)
    known = x == x
    detrended = (x - trend)[known]
    total = _squares_about_mean(detrended)
    if total <= len(detrended) * (ROUNDING / 100) ** 2:
        return 0.0
    return max(0.0, 1 - _squares_about_mean(detrended - seasonal[known]) / total)


def _squares_about_mean(x: Array) -> float:
    centred = x - x.sum() / len(x)
    return float(centred @ centred)


def _no_season(job: str, frequency: float) -> InputError:
    return InputError(f"{job} needs a season, but y has frequency {frequency:g}. Pass frequency=, or give y dates.")
