"""Plots of one fit and its forecast."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tsplug import checks
from tsplug.contract.history import Array
from tsplug.fitting.fit import Fit
from tsplug.fitting.forecast import Forecast, forecast_columns
from tsplug.many import ManyForecasts
from tsplug.many.polars import in_pandas
from tsplug.plots.backtests import LEGIBLE_STEPS
from tsplug.plots.canvas import ACTUAL, axes, finish, line, position, times
from tsplug.scoring.assessment import beside

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
    fit = forecast.fit
    column = position("target", target, fit.trained.targets)
    outcome = None if actual is None else beside(actual, forecast)[:, column]
    past = pd.Series(fit.trained.actual(fit.history)[:, column], fit.timeline.index)
    lower, upper, _ = forecast.intervals
    ahead = forecast_columns(
        forecast.prediction.mean[:, column], lower[..., column], upper[..., column], forecast.levels
    )
    ax = _fan(ax, past, pd.DataFrame(ahead, forecast.index), forecast.levels, history, color)
    if outcome is not None:
        line(ax, forecast.index, outcome, color="C3", label="actual")
    return finish(ax, f"Forecasts from {fit.label}", fit.trained.targets[column], forecast.index)


def series_fan_chart(
    result: ManyForecasts, series: Hashable, ax: Axes | None = None, *, history: int | None = None, color: Any = "C0"
) -> Axes:
    """The fan chart of one series of `forecast_many`; of its first target, if it has several."""
    result = in_pandas(result)
    past, ahead = pd.DataFrame(result.history(series)).iloc[:, 0], result[series]
    ahead = ahead.iloc[:: len(result.targets)].droplevel(1) if ahead.index.nlevels > 1 else ahead
    name = ", ".join(map(str, series)) if isinstance(series, tuple) else series
    return finish(_fan(ax, past, ahead, result.levels, history, color), name, past.name, ahead.index)


def fitted_over_actual(
    fit: Fit, ax: Axes | None = None, *, history: int = LEGIBLE_STEPS, target: Hashable = None, color: Any = "C1"
) -> Axes:
    """The one-step forecasts of the last `history` values, over those values."""
    column, rows = position("target", target, fit.trained.targets), checks.whole_number("history", history, 1)
    ax, index = axes(ax), fit.timeline.index[-rows:]
    line(ax, index, fit.trained.actual(fit.history)[-rows:, column], color=ACTUAL, label="actual")
    line(ax, index, fit.one_step[0][-rows:, column], color=color, label="fitted")
    title = f"Fitted values of {fit.label}" + f", over the last {rows:,} steps" * (rows < len(fit.history))
    return finish(ax, title, fit.trained.targets[column], index)


def _fan(
    ax: Axes | None, past: pd.Series, ahead: pd.DataFrame, levels: tuple[float, ...], history: int | None, color: Any
) -> Axes:
    default = max(LEAST_HISTORY, HORIZONS_OF_HISTORY * len(ahead))
    past = past.tail(default if history is None else checks.whole_number("history", history))
    ax = axes(ax)
    line(ax, past.index, past.to_numpy(), color=ACTUAL, label="history" if len(past) else None)
    line(ax, ahead.index, ahead["mean"].to_numpy(), color=color, linewidth=1.8, label="forecast")
    for place, level in enumerate(levels):
        lower, upper = (ahead[f"{side}_{level:g}"].to_numpy() for side in ("lower", "upper"))
        _band(ax, ahead.index, lower, upper, {"color": color, "alpha": 0.3 / (1 + place), "label": f"{level:g}%"})
    return ax


def _band(ax: Axes, index: pd.Index, lower: Array, upper: Array, shade: dict[str, Any]) -> None:
    if not np.isfinite(upper - lower).any():
        return
    if len(index) == 1:
        ax.vlines(times(index), lower, upper, linewidth=8, **shade)
    else:
        # As a polygon, a band of a million steps would make a huge vector file.
        ax.fill_between(times(index), lower, upper, linewidth=0, rasterized=len(index) > 5000, **shade)
