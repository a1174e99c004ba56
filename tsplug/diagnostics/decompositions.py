"""A series taken apart into trend, season and remainder. At a gap, the remainder is missing."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tsplug import boxcox, checks
from tsplug.contract.history import Array, History
from tsplug.data.series import Frequency
from tsplug.diagnostics.gaps import filled
from tsplug.diagnostics.inputs import ROUNDING, labelled_like, on_calendar, one_series, power_for
from tsplug.diagnostics.loess import MAX_PASSES, Stl, repeated
from tsplug.diagnostics.results import Decomposition
from tsplug.diagnostics.seasonality import require_cycles
from tsplug.diagnostics.supersmoother import supersmoother
from tsplug.errors import InputError


def stl(
    y: Any,
    s_window: int | str = "periodic",
    *,
    frequency: float | None = None,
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
    options = Stl(s_degree, t_window, t_degree, l_window, l_degree, s_jump, t_jump, l_jump, robust, inner, outer)
    regular, rows = on_calendar(history)
    parts = options.one_season(filled(regular.y, [history.frequency]), history.frequency, s_window)
    seasonal, trend = (part[rows] for part in parts)
    return Decomposition("STL decomposition", (history.y, trend, seasonal, history.y - seasonal - trend), timeline)


def mstl(
    y: Any,
    *,
    frequency: Frequency | None = None,
    box_cox: float | str | None = None,
    iterate: int = 2,
    s_window: int | str | Sequence[int] | None = None,
    **options: Any,
) -> Decomposition:
    """STL for each season in turn, as `forecast::mstl`, with the `options` of `stl`.

    With `box_cox`, all parts are on the transformed scale. With no season, the trend is Friedman's super smoother.
    """
    history, timeline = one_series(y, frequency)
    loess, iterate = Stl(**options), checks.whole_number("iterate", iterate, 1, MAX_PASSES)
    periods, too_long = mstl_periods(history, "MSTL") if history.periods else ((), ())
    for period in too_long:
        warnings.warn(f"The season of {period:g} steps is left out: it needs more than two cycles.", stacklevel=2)
    regular, rows = on_calendar(history)
    observed, complete = history.y, filled(regular.y, periods, power_for(regular.y, history, box_cox))
    if (power := power_for(complete, history, box_cox)) is not None:
        observed, complete = boxcox.box_cox(observed, power), boxcox.box_cox(complete, power)
    if periods:
        seasons, trend = loess.seasons(complete, periods, s_window, iterate)
    else:
        seasons, trend = np.empty((0, len(complete))), supersmoother(complete)
    seasons, trend = seasons[:, rows], trend[rows]
    seasonal = seasons.sum(axis=0)
    parts = (observed, trend, seasonal, observed - seasonal - trend)
    return Decomposition("MSTL decomposition", parts, timeline, seasons=dict(zip(periods, seasons, strict=True)))


def mstl_periods(history: History, job: str) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """For plugins: the seasons that `mstl` estimates, and the given ones that are too long. `job` needs one."""
    periods = history.usable_periods() or (history.frequency,)
    require_cycles(replace(history, frequency=periods[0]), job)
    count = sum(len(history) > 2 * period for period in periods)
    return periods[:count], periods[count:]


def mstl_seasons(y: Array, periods: Sequence[float], s_window: Any = None, **options: Any) -> Array:
    """For plugins: a row for each season of `mstl`. `y` is a plain array of more than two cycles, and may have gaps."""
    for period in periods:
        if len(y) <= 2 * checks.number("Each period", period, 2):
            raise InputError(
                f"STL needs more than two cycles of {period:g} steps, and the series has {len(y):,} values. "
                "Give a longer one."
            )
    return Stl(**options).seasons(filled(y, periods), periods, s_window)[0]


def decompose(y: Any, type: str = "additive", *, frequency: float | None = None) -> Decomposition:
    """Classical decomposition by a moving average over one cycle, as R's `decompose`."""
    history, timeline = one_series(y, frequency)
    multiplicative = checks.choice("type", type, ("additive", "multiplicative")) == "multiplicative"
    require_cycles(history, "Decomposition", spare=0)
    if multiplicative and (history.y <= 0).any():
        raise InputError(f"A multiplicative season needs values above 0, not {np.nanmin(history.y):g}. Use 'additive'.")
    without = np.divide if multiplicative else np.subtract
    regular, rows = on_calendar(history)
    complete = filled(regular.y, [history.frequency])
    trend, figure = _trend_and_figure(complete, history.period, multiplicative)
    seasonal = repeated(figure, len(complete))[rows]
    remainder = without(history.y, trend[rows])
    parts = (history.y, trend[rows], seasonal, without(remainder, seasonal, out=remainder))
    return Decomposition(f"Classical {type} decomposition", parts, timeline, multiplicative)


def ma(y: Any, order: int, centre: bool = True) -> pd.Series:
    """The moving average about each time, as `forecast::ma`; NaN where its window has a gap or passes an end.

    With `centre`, an even order has half weights at both ends.
    """
    history, timeline = one_series(y)
    order = checks.whole_number("order", order, 1, len(history))
    means = labelled_like(history.y, history, timeline).rolling(order).mean()
    if checks.flag("centre", centre) and order % 2 == 0:
        means = (means + means.shift()) / 2
    return means.shift(-(order // 2))


def seasonal_figure(y: Array, period: int, multiplicative: bool = False) -> Array:
    """The first cycle of `decompose`'s season, for plugins. `y` is a plain array of two cycles or more, with no gap.

    It may hold several series, along its last axis.
    """
    return _trend_and_figure(y, period, multiplicative)[1]


def _trend_and_figure(y: Array, period: int, multiplicative: bool) -> tuple[Array, Array]:
    import tsplug.diagnostics.kernels.cycles as cycles

    if not 1 <= period <= y.shape[-1] / 2:  # the kernel checks no bounds
        raise InputError(f"A seasonal figure needs two cycles of {period} steps, and there are {y.shape[-1]} values.")
    table = np.array(y, float, order="C", ndmin=2)
    trends, figures = np.empty(table.shape), np.empty((len(table), period))
    cycles.trends_and_figures(table, int(period), bool(multiplicative), ROUNDING, trends, figures)
    return (trends, figures) if y.ndim > 1 else (trends[0], figures[0])
