"""Plots of one fit and its forecast."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.arrays import Array
from tsplug.assessment import _beside as beside
from tsplug.plots.canvas import ACTUAL, axes, finish, line, position, times

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from tsplug.fit import Fit
    from tsplug.forecast import Forecast

LEAST_HISTORY, HORIZONS_OF_HISTORY = 200, 6


def fan_chart(
    forecast: Forecast,
    ax: Axes | None = None,
    *,
    history: int | None = None,
    actual: Any = None,
    target: Hashable = None,
    color: Any = "C0",
) -> Axes:
    """The last `history` values, then the forecast in its intervals, beside the `actual` values if they are known."""
    fit, h = forecast.fit, len(forecast)
    column = position("target", target, fit.trained.targets)
    default = max(LEAST_HISTORY, HORIZONS_OF_HISTORY * h)
    first = max(0, len(fit.history) - (default if history is None else checks.whole_number("history", history)))
    outcome = None if actual is None else beside(actual, forecast)[:, column]
    ax = axes(ax)
    past = fit.trained.actual(fit.history)[first:, column]
    line(ax, fit.timeline.index[first:], past, color=ACTUAL, label="history" if len(past) else None)
    line(ax, forecast.index, forecast.prediction.mean[:, column], color=color, linewidth=1.8, label="forecast")
    for place, (level, lower, upper) in enumerate(zip(forecast.levels, *forecast.intervals[:2], strict=True)):
        shade = {"color": color, "alpha": 0.3 / (1 + place), "label": f"{level:g}%"}
        _band(ax, forecast.index, lower[:, column], upper[:, column], shade)
    if outcome is not None:
        line(ax, forecast.index, outcome, color="C3", label="actual")
    return finish(ax, f"Forecasts from {fit.label}", fit.trained.targets[column], forecast.index)


def fitted_over_actual(fit: Fit, ax: Axes | None = None, *, target: Hashable = None, color: Any = "C1") -> Axes:
    """The one-step forecasts of the history, over the history."""
    column, index = position("target", target, fit.trained.targets), fit.timeline.index
    ax = axes(ax)
    line(ax, index, fit.trained.actual(fit.history)[:, column], color=ACTUAL, label="actual")
    line(ax, index, fit.one_step[0][:, column], color=color, label="fitted")
    return finish(ax, f"Fitted values of {fit.label}", fit.trained.targets[column], index)


def _band(ax: Axes, index: pd.Index, lower: Array, upper: Array, shade: dict[str, Any]) -> None:
    if not np.isfinite(upper - lower).any():
        return
    if len(index) == 1:
        ax.vlines(times(index), lower, upper, linewidth=8, **shade)
    else:
        # As a polygon, a band of a million steps would make a huge vector file.
        ax.fill_between(times(index), lower, upper, linewidth=0, rasterized=len(index) > 5000, **shade)
