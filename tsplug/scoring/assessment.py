"""R's `accuracy()` table for one fit or forecast."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from tsplug.contract.history import Array
from tsplug.contract.panel import Panel
from tsplug.data.columns import as_columns
from tsplug.data.time.timeline import as_times, spell
from tsplug.errors import InputError
from tsplug.fitting.fit import Fit
from tsplug.fitting.forecast import Forecast
from tsplug.scoring import scores


def accuracy(forecast: Any, actual: Any = None) -> pd.DataFrame:
    """Score a fit on its history, a forecast against `actual` too, or plain predictions against `actual`.

    The rows are "Training set" and "Test set". The columns are R's, then MSE, R2, sMAPE and the intervals' scores.
    """
    if isinstance(forecast, Fit) and actual is not None:
        raise InputError("A fit has no forecasts to compare with. Use fit.forecast(h).accuracy(actual).")
    if not isinstance(forecast, Fit | Forecast):
        return _of_plain_predictions(forecast, actual)
    fit = forecast if isinstance(forecast, Fit) else forecast.fit
    targets, past = fit.trained.targets, fit.trained.actual(fit.history)
    scale = scores.naive_errors(Panel.of(fit.history), targets, 0, 0, len(past))
    rows = {"Training set": _measures(past, fit.one_step[0], scale) | {"Theil's U": np.full(len(targets), np.nan)}}
    if isinstance(forecast, Forecast) and actual is not None:
        future = beside(actual, forecast)
        rows["Test set"] = _measures(future, forecast.prediction.mean, scale)
        for level, lower, upper in zip(forecast.levels, *forecast.intervals[:2], strict=True):
            rows["Test set"] |= scores.interval_measures(future, lower, upper, level, _by_column(future))
    return _table(rows, targets)


def _of_plain_predictions(predicted: Any, actual: Any) -> pd.DataFrame:
    if actual is None:
        raise InputError("accuracy takes a fit, a forecast, or predictions with the actual values. Pass actual too.")
    if isinstance(predicted, pd.Series | pd.DataFrame) and isinstance(actual, type(predicted)):
        predicted, actual = predicted.align(actual, "inner")
    mean, observed = as_columns(predicted, "forecast"), as_columns(actual, "actual")
    if mean.values.shape != observed.values.shape or not mean.values.size:
        raise InputError(
            f"The predictions have shape {mean.values.shape} and the actual values {observed.values.shape}. "
            "Give both for the same times and columns."
        )
    return _table({"Test set": _measures(observed.values, mean.values, np.array(np.nan))}, mean.names)


def beside(actual: Any, forecast: Forecast) -> Array:
    """`actual` at the forecast's steps: by time where both have times, else from the first step on."""
    timeline, targets = forecast.fit.timeline, list(forecast.fit.trained.targets)
    if isinstance(actual, pd.DataFrame) and set(targets) <= set(actual.columns):
        actual = actual[targets]
    columns = as_columns(actual, "actual")
    if len(columns.names) != len(targets):
        raise InputError(f"actual has the columns {list(columns.names)}. Pass those of the forecast: {targets}.")
    steps = np.arange(len(columns.values), dtype=float)
    if columns.index is not None and timeline.given is not None and timeline.comparable(as_times(columns.index)):
        located = timeline.grid.locate(as_times(columns.index)) - timeline.length
        counts_from_zero = columns.index.equals(pd.RangeIndex(len(steps))) and located.max(initial=-1) < 0
        steps = steps if counts_from_zero else located
    inside = (steps >= 0) & (steps < len(forecast)) & (steps == steps.round())
    if not inside.any():
        span = f"{spell(forecast.index[0])} to {spell(forecast.index[-1])}"
        raise InputError(f"actual has no value in the forecast's times, {span}. Pass the values of those times.")
    placed = np.full(forecast.prediction.mean.shape, np.nan)
    placed[steps[inside].astype(int)] = columns.values[inside]
    return placed


def _by_column(values: Array) -> scores.Groups:
    return scores.Groups(np.broadcast_to(np.arange(values.shape[1]), values.shape), values.shape[1])


def _measures(actual: Array, mean: Array, scale: Array) -> dict[str, Array]:
    points = scores.Points(actual, mean, scores.lagged(actual), scale, scores.lagged(actual - mean))
    return scores.point_measures(points, _by_column(actual))


def _table(rows: dict[str, dict[str, Array]], targets: tuple[Hashable, ...]) -> pd.DataFrame:
    index = pd.Index(list(targets), name="target", tupleize_cols=False)
    table = pd.concat({name: pd.DataFrame(measures, index) for name, measures in rows.items()})
    return table if len(targets) > 1 else table.droplevel("target")
