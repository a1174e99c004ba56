"""Checks what goes into a plugin, and what comes out."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tsplug.contract.batch import Batch
from tsplug.contract.forecaster import Forecaster
from tsplug.contract.history import Array, History
from tsplug.contract.prediction import Prediction
from tsplug.errors import FitError, InputError, PluginError, TsplugError


def refuse_misuse(model: Forecaster, history: History) -> None:
    can = model.can()
    if len(history.columns) > 1 and not can.multivariate:
        raise InputError(
            f"{model.name} takes one series, but y has the columns {', '.join(map(str, history.columns))}. "
            "Pick one column, pass the others as xreg, or use forecast_many."
        )
    if history.xreg_names and not can.regressors:
        raise InputError(f"{model.name} takes no regressors. Leave out xreg, or use a model that does, such as arima.")
    if can.needs_horizon and history.horizon is None:
        raise InputError(f"{model.text} must know the horizon to fit. Pass it, as in fit(y, h=12).")
    if not can.missing and (gaps := np.count_nonzero(np.isnan(history.values)) + _gaps_in_regressors(history)):
        raise InputError(
            f"{model.name} takes no missing values, and the data have {gaps:,}. "
            "Fill them, or use a model that takes gaps, such as arima."
        )


def refuse_unobserved(history: History) -> None:
    """A series that has values can still have none in a fold, or in the part that a calibration trains on."""
    values = history.values
    if len(values) and any(map(math.isnan, values[0].tolist())) and np.isnan(values).all(axis=0).any():
        raise InputError(f"A series has only missing values in the {len(values):,} rows to train on. Train on more.")


def refusals(model: Forecaster, histories: Batch) -> dict[int, TsplugError]:
    """Why the model cannot take some of the histories, by their places."""
    found: dict[int, TsplugError] = {}
    for place in _suspects(model, histories):
        try:
            refuse_misuse(model, history := histories[place])
            refuse_unobserved(history)
        except InputError as error:
            found[place] = error
    return found


def refuse_infinite(model: Forecaster, mean: Array) -> None:
    finite = np.isfinite(mean)
    if np.count_nonzero(finite) < finite.size:
        raise FitError(
            f"{model.text} gives no finite forecast at step {np.argmin(finite.all(axis=1)) + 1}. "
            "Choose a shorter horizon or another model."
        )


def shaped(model: Forecaster, values: Any, shape: tuple[int, ...]) -> Array:
    """`values` in `shape`, whose last axis is for the targets. Only axes of length one may be absent or extra."""
    try:
        array = np.asarray(values, dtype=float)
    except TypeError, ValueError:
        raise PluginError(f"{model.name} returned a {type(values).__name__}, not numbers.") from None
    if array.shape == shape:
        return array
    if (*array.shape, 1) == shape or array.squeeze().shape == tuple(n for n in shape if n != 1):
        return array.reshape(shape)
    raise PluginError(f"{model.name} returned an array of shape {array.shape}, not {shape}.")


def shaped_prediction(
    model: Forecaster, raw: Prediction | Array, shape: tuple[int, ...], levels: tuple[float, ...]
) -> Prediction:
    """What `predict` returned, with a mean of that `shape`."""
    if not isinstance(raw, Prediction):
        return Prediction(shaped(model, raw, shape))
    mean, sd = shaped(model, raw.mean, shape), raw.sd
    if sd is not None:
        sd = np.full(shape, sd, float) if isinstance(sd, float | int | np.number) else shaped(model, sd, shape)
    if raw.lower is None or not levels:
        return Prediction(mean, sd)
    by_level = (len(levels), *shape)
    return Prediction(mean, sd, shaped(model, raw.lower, by_level), shaped(model, raw.upper, by_level))


def predict_each(
    model: Forecaster, state: Any, histories: Batch, shape: tuple[int, int], levels: tuple[float, ...]
) -> Prediction:
    """`predict` after each history, each of that `shape`; NaN where the model refuses one.

    Fitted values start from a single row, which is less than any training had. Until such a batch has its first
    forecast, any error counts as a refusal, but for an error on its last history.
    """
    parts = [Prediction(np.full(shape, np.nan))] * len(histories)
    too_short = bool(parts) and len(histories[0]) <= 1
    for place, history in enumerate(histories):
        try:
            raw = model.predict(state, history, histories.future(place, shape[0], levels))
        except InputError:
            continue
        except Exception:
            if too_short and place < len(histories) - 1:
                continue
            raise
        parts[place], too_short = shaped_prediction(model, raw, shape, levels), False
    return Prediction.joined(parts, [(1, *shape)] * len(parts)) if parts else Prediction(np.empty((0, *shape)))


def _suspects(model: Forecaster, histories: Batch) -> Sequence[int]:
    """The places of the histories that may be refused. They share their columns, so only gaps tell them apart."""
    try:
        refuse_misuse(model, histories.panel.rows)
    except InputError:
        return range(len(histories))
    return np.flatnonzero(histories.has_gaps).tolist()


def _gaps_in_regressors(history: History) -> int:
    return int(np.count_nonzero(np.isnan(history.xreg))) if history.xreg_names else 0
