"""R's `accuracy()` table for one fit or forecast."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from tsplug.contract.history import Array
from tsplug.contract.panel import Panel
from tsplug.data.columns import Columns, as_columns
from tsplug.data.matching import counts_from_zero, restates, starts_with, steps_of
from tsplug.data.time.timeline import spell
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
        mean, (lower, upper, _) = forecast.prediction.mean, forecast.intervals
        rows["Test set"] |= scores.distribution_measures(
            future, mean, lower, upper, forecast.levels, _by_column(future)
        )
    return _table(rows, targets)


def _of_plain_predictions(predicted: Any, actual: Any) -> pd.DataFrame:
    if actual is None:
        raise InputError("accuracy takes a fit, a forecast, or predictions with the actual values. Pass actual too.")
    if isinstance(predicted, pd.Series | pd.DataFrame) and isinstance(actual, pd.Series | pd.DataFrame):
        predicted, actual = _paired(predicted, actual)
    mean, observed = as_columns(predicted, "forecast"), as_columns(actual, "actual")
    if mean.values.shape != observed.values.shape or not mean.values.size:
        raise InputError(
            f"The predictions have shape {mean.values.shape} and the actual values {observed.values.shape}. "
            "Give both for the same times and columns."
        )
    return _table({"Test set": _measures(observed.values, mean.values, np.array(np.nan))}, mean.names)


def beside(actual: Any, forecast: Forecast) -> Array:
    """`actual` at the forecast's steps: by time where both have times, else one for each step."""
    timeline, targets = forecast.fit.timeline, list(forecast.fit.trained.targets)
    if isinstance(actual, pd.DataFrame) and set(targets) <= set(actual.columns):
        actual = actual[targets]
    columns = as_columns(actual, "actual")
    if len(columns.names) != len(targets):
        raise InputError(f"actual has the columns {list(columns.names)}. Pass those of the forecast: {targets}.")
    steps = _steps_of_actual(columns, forecast) - timeline.length
    inside = (steps >= 0) & (steps < len(forecast)) & (steps == steps.round())
    if not inside.any():
        span = f"{spell(forecast.index[0])} to {spell(forecast.index[-1])}"
        raise InputError(f"actual has no value in the forecast's times, {span}. Pass the values of those times.")
    if (counts := np.bincount(steps[inside].astype(int))).max() > 1:
        raise InputError(f"actual has several rows for {spell(forecast.index[int(counts.argmax())])}. Give it one.")
    placed = np.full(forecast.prediction.mean.shape, np.nan)
    placed[steps[inside].astype(int)] = columns.values[inside]
    return placed


def _steps_of_actual(actual: Columns, forecast: Forecast) -> Array:
    fit, rows, h = forecast.fit, len(actual.values), len(forecast)
    steps, past = steps_of(actual.index, fit.timeline, "actual"), fit.trained.actual(fit.history)
    if steps is not None and not counts_from_zero(actual.index):
        return steps
    if restates(actual.values, past) or (len(past) < rows != h and starts_with(actual.values, past)):
        return np.arange(rows, dtype=float)
    if rows != h:
        raise InputError(
            f"actual has {rows:,} values with no times to match, but the forecast has {h:,} steps. "
            "Pass one value for each step, or a Series with the times of y."
        )
    return len(past) + np.arange(rows, dtype=float)


def _paired(predicted: Any, actual: Any) -> tuple[Any, Any]:
    """The rows that two pandas objects both have times for. Row numbers are no times, and must all be there."""
    own, other = predicted.index, actual.index
    if len(own) != len(other) and counts_from_zero(own) and counts_from_zero(other):
        return predicted, actual
    if (getattr(own, "tz", None) is None) != (getattr(other, "tz", None) is None):
        raise InputError("Only one of the predictions and the actual values has a time zone. Give both one.")
    if not own.equals(other) and not (own.is_unique and other.is_unique):
        raise InputError("The predictions or the actual values repeat a time. Keep one row for each.")
    return predicted.align(actual, "inner", axis=None if predicted.ndim == actual.ndim else 0)


def _by_column(values: Array) -> scores.Groups:
    return scores.Groups(np.broadcast_to(np.arange(values.shape[1]), values.shape), values.shape[1])


def _measures(actual: Array, mean: Array, scale: Array) -> dict[str, Array]:
    points = scores.Points(actual, mean, scores.lagged(actual), scale, scores.lagged(actual - mean))
    return scores.point_measures(points, _by_column(actual))


def _table(rows: dict[str, dict[str, Array]], targets: tuple[Hashable, ...]) -> pd.DataFrame:
    index = pd.Index(list(targets), name="target", tupleize_cols=False)
    table = pd.concat({name: pd.DataFrame(measures, index) for name, measures in rows.items()})
    return table if len(targets) > 1 else table.droplevel("target")
