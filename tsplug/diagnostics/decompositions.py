"""A series taken apart into trend, season and remainder. At a gap, the remainder is missing."""

from typing import Any

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.contract.history import Array
from tsplug.diagnostics.inputs import one_series
from tsplug.diagnostics.loess import Smoother, default_smoothers, filled, seasonal_trend_loess
from tsplug.diagnostics.results import Decomposition
from tsplug.diagnostics.seasonality import require_cycles
from tsplug.errors import InputError

MAX_PASSES = 1_000


def stl(
    y: Any,
    frequency: float | None = None,
    s_window: int | str = "periodic",
    *,
    s_degree: int = 0,
    t_window: int | None = None,
    t_degree: int = 1,
    l_window: int | None = None,
    l_degree: int | None = None,
    s_jump: int | None = None,
    t_jump: int | None = None,
    l_jump: int | None = None,
    robust: bool = False,
    inner: int | None = None,
    outer: int | None = None,
) -> Decomposition:
    """Seasonal-trend decomposition by loess, with the parameters of R's `stl`. Gaps are filled first, as by `mstl`."""
    history, timeline = one_series(y, frequency)
    require_cycles(history, "STL")
    periodic = isinstance(s_window, str) and bool(checks.choice("s_window (or a number)", s_window, ["periodic"]))
    span = 10 * len(history) + 1 if periodic else checks.whole_number("s_window", s_window, 2)
    of_season, of_trend, of_low_pass = default_smoothers(history.frequency, span)
    smoothers = (
        _adjusted(of_season, "s", None, 0 if periodic else s_degree, s_jump),
        _adjusted(of_trend, "t", t_window, t_degree, t_jump),
        _adjusted(of_low_pass, "l", l_window, t_degree if l_degree is None else l_degree, l_jump),
    )
    robust = checks.flag("robust", robust)
    inner = (1 if robust else 2) if inner is None else checks.whole_number("inner", inner, 1, MAX_PASSES)
    outer = (15 if robust else 0) if outer is None else checks.whole_number("outer", outer, 0, MAX_PASSES)
    complete = filled(history.y, history.frequency)
    seasonal, trend = seasonal_trend_loess(complete, history.frequency, smoothers, inner, outer)
    if periodic:
        seasonal = _repeated(_season_means(seasonal, history.period), len(history))
    return Decomposition("STL decomposition", (history.y, trend, seasonal, history.y - seasonal - trend), timeline)


def decompose(y: Any, frequency: float | None = None, type: str = "additive") -> Decomposition:
    """Classical decomposition by a moving average over one cycle, as R's `decompose`."""
    history, timeline = one_series(y, frequency)
    multiplicative = checks.choice("type", type, ("additive", "multiplicative")) == "multiplicative"
    require_cycles(history, "Decomposition", spare=0)
    if multiplicative and (history.y <= 0).any():
        raise InputError(f"A multiplicative season needs values above 0, not {np.nanmin(history.y):g}. Use 'additive'.")
    without = np.divide if multiplicative else np.subtract
    complete = filled(history.y, history.frequency)
    trend = centred_moving_average(complete, history.period)
    remainder = without(complete, trend)
    seasonal = _repeated(_figure(remainder, history.period, without), len(history))
    without(remainder, seasonal, out=remainder)
    remainder[np.isnan(history.y)] = np.nan
    parts = (history.y, trend, seasonal, remainder)
    return Decomposition(f"Classical {type} decomposition", parts, timeline, multiplicative)


def interpolate(y: Any, frequency: float | None = None) -> pd.Series:
    """`y` with its gaps filled, as `forecast::na.interp`. A filled value draws on later ones, so split first."""
    history, timeline = one_series(y, frequency)
    return pd.Series(filled(history.y, history.frequency), timeline.index, name=history.columns[0], copy=True)


def seasonal_figure(y: Array, period: int, multiplicative: bool = False) -> Array:
    """The first cycle of `decompose`'s season, for plugins: `y` is a plain array of two cycles or more, with no gap."""
    without = np.divide if multiplicative else np.subtract
    return _figure(without(y, centred_moving_average(y, period)), period, without)


def centred_moving_average(y: Array, period: int) -> Array:
    """The mean over one cycle, with half weights at both ends if the period is even; NaN near the ends."""
    # Summing the changes from one cycle to the next keeps the running total as small as the data.
    totals = np.empty(len(y) - period + 1)
    totals[0] = y[:period].sum()
    np.subtract(y[period:], y[:-period], out=totals[1:])
    totals.cumsum(out=totals)
    trend = np.full(len(y), np.nan)
    inside = trend[period // 2 : len(y) - period // 2]
    np.add(totals[: len(inside)], totals[-len(inside) :], out=inside)
    inside /= 2 * period
    return trend


def _figure(detrended: Array, period: int, without: np.ufunc) -> Array:
    half = period // 2
    means = _season_means(detrended[half:-half], period, half)
    return without(means, means.sum() / period)


def _season_means(values: Array, period: int, first: int = 0) -> Array:
    """The mean of each season, where `values` begin in the season `first`."""
    cycles, rest = divmod(len(values), period)
    totals = values[: cycles * period].reshape(cycles, period).sum(axis=0)
    totals[:rest] += values[cycles * period :]
    return (totals / (cycles + (np.arange(period) < rest)))[np.arange(-first, period - first)]


def _repeated(figure: Array, length: int) -> Array:
    return figure[None].repeat(length // len(figure) + 1, axis=0).ravel()[:length]


def _adjusted(default: Smoother, letter: str, window: int | None, degree: int, jump: int | None) -> Smoother:
    return Smoother(
        default.window if window is None else checks.whole_number(f"{letter}_window", window, 1),
        checks.whole_number(f"{letter}_degree", degree, 0, 1),
        None if jump is None else checks.whole_number(f"{letter}_jump", jump, 1),
    )
