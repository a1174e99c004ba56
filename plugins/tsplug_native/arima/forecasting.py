"""Residuals and forecasts from a learned ARIMA, on any history."""

from collections.abc import Sequence

import numpy as np

from tsplug import Array, Future, History, InputError, OneStep, Prediction
from tsplug.specs import ArimaOrders, ArimaSpec
from tsplug_native.arima.fitting import design_of, selected
from tsplug_native.arima.prediction import filter_and_forecast
from tsplug_native.arima.preparation import difference
from tsplug_native.arima.problem import UNABRIDGED, Indices
from tsplug_native.arima.sample import CENTRED_KAPPA, KAPPA, carried_start, joined
from tsplug_native.arima.state import ArimaState

NO_ERRORS = np.empty(0)


def predict(state: ArimaState, history: History, future: Future) -> Prediction:
    rows = len(history)
    if rows < ArimaOrders(*state.orders).lost:
        raise InputError(f"The history has {rows} values, too few to undo the differencing. Give a longer one.")
    mean, sd = _filtered(state, history, np.array([rows]), future.h)[:, 0]
    if state.constants or state.regressors:
        mean += regression_ahead(state, history, future)
    return Prediction(mean, sd * state.sigma2**0.5)


def predict_origins(state: ArimaState, history: History, origins: Sequence[int], h: int) -> Prediction:
    starts = np.array(origins, np.int64)
    mean, sd = _filtered(state, history, starts, h)
    if state.constants or state.regressors:
        xreg = selected(history.future_from(0, len(history) + h).xreg, state.regressors)
        design = ArimaSpec.design(state.constants, xreg, history.offset - state.skipped)
        mean += _regression(state, design)[starts[:, None] + np.arange(h)]
    if lost := ArimaOrders(*state.orders).lost:
        mean[starts < max(lost, int(np.isnan(history.y).argmin()) + 1)] = np.nan
    return Prediction(mean, sd * state.sigma2**0.5)


def one_step(state: ArimaState, history: History) -> OneStep:
    """As in R, the residuals are the innovations scaled to equal variance, and the fitted values are y less them."""
    orders, errors = ArimaOrders(*state.orders), np.full(len(history), np.nan)
    first = int(np.isnan(history.y).argmin()) if state.skipped else 0  # as auto.arima, which drops leading gaps
    if state.conditional:
        errors[first : first + orders.lost + orders.p + orders.P * orders.period] = 0
    rest = history.rows(first, len(history)) if first else history
    _filtered(state, rest, np.array([len(rest)]), 0, errors[first:])
    return OneStep(history.y - errors, errors)


def regression_errors(state: ArimaState, history: History) -> Array:
    """The series less its constants and the effects of its regressors."""
    return history.y - _regression(state, design_of(history, state.constants, state.regressors, state.skipped))


def regression_ahead(state: ArimaState, history: History, future: Future) -> Array:
    xreg, first = selected(future.xreg, state.regressors), history.offset - state.skipped + len(history)
    return _regression(state, ArimaSpec.design(state.constants, xreg, first))


def _regression(state: ArimaState, design: Array) -> Array:
    return design @ state.coefficients[len(state.coefficients) - design.shape[1] :]


def _filtered(state: ArimaState, history: History, origins: Indices, h: int, errors: Array = NO_ERRORS) -> Array:
    """The forecasts of the regression error and their unit standard errors, as (2, origins, h)."""
    orders, coefficients = tuple(state.orders), state.coefficients
    _, d, _, _, D, _, period = orders
    table = joined(history.y, design_of(history, state.constants, state.regressors, state.skipped))
    delta, differenced = difference(table, d, D, period)
    conditional_errors = state.conditional and len(errors) > 0
    centre = None
    if state.centred:
        path = carried_start(table, delta, len(table) + h)
        table -= path[: len(table)]
        centre = path[:, 0] - path[:, 1:] @ coefficients[len(coefficients) - path.shape[1] + 1 :]
    given = delta, CENTRED_KAPPA if state.centred else KAPPA, table, differenced, False, *UNABRIDGED
    forecasts = filter_and_forecast(orders, given, coefficients, origins, h, errors, conditional_errors)
    if centre is not None:
        forecasts[0] += centre[origins[:, None] + np.arange(h)]
    return forecasts
