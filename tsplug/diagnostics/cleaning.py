"""Gaps and outliers, and their replacements. A replacement draws on later values, so split off test data first."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from tsplug import boxcox, checks
from tsplug.contract.history import Array, History
from tsplug.data.series import Frequency
from tsplug.diagnostics.gaps import filled
from tsplug.diagnostics.inputs import ROUNDING, centred, labelled_like, on_calendar, one_series, power_for
from tsplug.diagnostics.loess import Stl
from tsplug.diagnostics.supersmoother import supersmoother

STRONG_SEASON = 0.6
FEWEST_CYCLES = 10  # of a season that dates imply; with fewer it absorbs the noise, and sound values stand out
FENCE = 3  # interquartile ranges beyond the quartiles


def interpolate(
    y: Any, frequency: Frequency | None = None, *, box_cox: float | str | None = None, linear: bool = False
) -> pd.Series:
    """`y` with its gaps filled, as `forecast::na.interp`. It uses several seasons only where they are given."""
    history, timeline = one_series(y, frequency)
    periods = () if checks.flag("linear", linear) else history.given_periods or (history.frequency,)
    return labelled_like(_interpolated(history, periods, box_cox), history, timeline)


def outliers(
    y: Any, iterate: int = 2, box_cox: float | str | None = None, *, frequency: Frequency | None = None
) -> pd.Series:
    """The replacement for each outlier, at its time, as `forecast::tsoutliers`."""
    history, timeline = one_series(y, frequency)
    found, replaced = _outliers(history, iterate, box_cox)
    return labelled_like(replaced, history, timeline)[found]


def clean(
    y: Any,
    replace_missing: bool = True,
    iterate: int = 2,
    box_cox: float | str | None = None,
    *,
    frequency: Frequency | None = None,
) -> pd.Series:
    """`y` with its outliers replaced and its gaps filled, as `forecast::tsclean`."""
    history, timeline = one_series(y, frequency)
    values = np.where(*_outliers(history, iterate, box_cox), history.y)
    if checks.flag("replace_missing", replace_missing):
        values = _interpolated(history.with_values(values), history.usable_periods(FEWEST_CYCLES), box_cox)
    return labelled_like(values, history, timeline)


def _interpolated(history: History, periods: Sequence[float], box_cox: float | str | None) -> Array:
    regular, rows = on_calendar(history)
    return np.where(
        np.isnan(history.y), filled(regular.y, periods, power_for(regular.y, history, box_cox))[rows], history.y
    )


def _outliers(history: History, iterate: int, box_cox: float | str | None) -> tuple[np.ndarray, Array]:
    """Which rows are outliers, and the series with those and its gaps filled."""
    regular, rows = on_calendar(history)
    y, periods, found = regular.y, history.usable_periods(FEWEST_CYCLES), np.zeros(len(regular), bool)
    complete = filled(y, periods, power_for(y, history, box_cox))
    power = power_for(complete, history, box_cox)
    for _ in range(checks.whole_number("iterate", iterate, 1, 2)):
        new = _outlying(complete if power is None else boxcox.box_cox(complete, power), np.isnan(y), periods)
        if new.any() and not (found | new).all():
            found |= new
            complete = filled(np.where(found, np.nan, y), periods, power)
        y = complete
    return found[rows], y[rows]


def _outlying(y: Array, gaps: np.ndarray, periods: Sequence[float]) -> np.ndarray:
    """Tukey's (1977) far-out values, among the residuals from a smooth trend and, if it is strong, the season."""
    x, _, constant = centred(y)
    if constant:
        return np.zeros(len(y), bool)
    if periods and periods[0] >= 2 and len(x) > 2 * periods[-1]:
        seasons, trend = Stl(robust=True).seasons(x, periods)
        adjusted = x - seasons.sum(axis=0)
        if np.var(adjusted - trend) <= (1 - STRONG_SEASON) * np.var(x - trend):
            x = adjusted
    residuals = np.where(gaps, np.nan, x - supersmoother(x))
    low, high = np.quantile(residuals[~gaps], [0.25, 0.75])
    reach = max(FENCE * (high - low), ROUNDING)
    return (residuals < low - reach) | (residuals > high + reach)
