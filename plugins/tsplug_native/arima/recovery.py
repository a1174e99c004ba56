"""The series that an ARIMA model's residuals came from."""

import math
from dataclasses import replace

import numpy as np

from tsplug import Array, Future, History
from tsplug.jit import kernel, rolled
from tsplug.specs import ArimaOrders, ArimaSpec
from tsplug_native import lanes
from tsplug_native.arima import arma, forecasting, kalman
from tsplug_native.arima.preparation import difference
from tsplug_native.arima.problem import UNABRIDGED, Given, in_every_lane, problem_of
from tsplug_native.arima.sample import KAPPA
from tsplug_native.arima.simulation import polynomials
from tsplug_native.arima.state import ArimaState

NEGLIGIBLE = 1e-9


def error_forecasts(state: ArimaState, history: History, h: int) -> Array:
    """The forecasts of the regression error."""
    future = Future(h, np.zeros((h, len(history.xreg_names))))
    return forecasting.predict(state, history, future).mean - forecasting.regression_ahead(state, history, future)


def series_behind(state: ArimaState, residuals: Array, forecasts: Array) -> Array:
    """The series, without its regressors' effects, that has these residuals and these forecasts of its error."""
    from scipy.signal import lfilter

    orders, rows = ArimaOrders(*state.orders), len(residuals)
    terms = len(orders.arma_names)
    plain = replace(state, constants=(), regressors=(), coefficients=state.coefficients[:terms])
    table = residuals[:, None].copy()
    delta, differenced = difference(table, orders.d, orders.D, orders.period)
    if state.conditional:
        recursion, ma = polynomials(plain)
        errors = lfilter(ma, recursion, residuals)
    else:
        _unfilter(tuple(orders), (delta, KAPPA, table, differenced, False, *UNABRIDGED), plain.coefficients)
        recursion, errors = delta, table[:, 0]

    def ahead(values: Array) -> Array:
        return error_forecasts(plain, History(values[:, None], np.empty((rows, 0))), len(forecasts))

    # The residuals say little or nothing of the first values, so those are chosen to give the forecasts.
    misses = forecasts - ahead(errors)
    if len(recursion) > 1 and np.abs(misses).max() > NEGLIGIBLE * np.nanmax(np.abs(errors)):
        paths = lfilter([1], recursion, np.eye(len(recursion) - 1, rows))
        effects = np.column_stack([ahead(path + 0 * errors) for path in paths])
        # A start that has all but died away cannot be told from the forecasts.
        directions, sizes, starts = np.linalg.svd(effects, full_matrices=False)
        told = sizes > NEGLIGIBLE * max(sizes[0], 1)
        errors = errors + (misses @ directions[:, told] / sizes[told]) @ starts[told] @ paths
    constants = ArimaSpec.design(state.constants, np.empty((rows, 0)), 0)
    return errors + constants @ state.coefficients[terms : terms + len(state.constants)]


@rolled
@kernel
def _unfilter(orders: tuple[int, ...], given: Given, coefficients: Array) -> None:
    """Replace the Kalman filter's scaled innovations in the table by the values that give them."""
    problem, points = problem_of(orders, given), in_every_lane(coefficients)
    phi, theta = arma.polynomials(problem, points)
    running = kalman.start_filter(problem, phi, theta, arma.covariances_for(problem, phi, theta))
    table = problem.table
    for t in range(len(table)):
        table[t, 0] = lanes.lane(running.state[0], 0) + table[t, 0] * math.sqrt(lanes.lane(running.covariance[0], 0))
        kalman.advance(problem, points, running, t, t + 1, problem.delta[:0])
