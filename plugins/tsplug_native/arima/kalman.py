"""The Kalman filter, for series with gaps and for residuals and forecasts.

The state is Harvey's (1989) for the undifferenced series: element j is what is known of y[t+j] less its AR terms from
t on. Observing y[t] then takes the AR out of the covariance update, and the covariance shrinks to the MA's width.
"""

import math
from typing import NamedTuple

from tsplug import Array
from tsplug.jit import borrowing, subroutine
from tsplug_native import lanes
from tsplug_native.arima import arma
from tsplug_native.arima.problem import DIFFUSE_VARIANCE, Problem, regression_error
from tsplug_native.arima.sums import Sums
from tsplug_native.arima.workspace import zeros
from tsplug_native.interrupts import check_signals
from tsplug_native.lanes import LanesArray

UPDATES_BETWEEN_SIGNALS = 50_000_000


class Filter(NamedTuple):
    phi: LanesArray  # with the differencing
    theta: LanesArray
    state: LanesArray  # its length is the stride of `covariance`; the last element stays zero
    covariance: LanesArray  # the lower triangle
    column: LanesArray  # the covariance's first column at the latest update


@borrowing
@subroutine
def start_filter(problem: Problem, phi: LanesArray, theta: LanesArray, gamma: LanesArray) -> Filter:
    """The stationary start, from the autocovariances `gamma`, plus the prior of the values before the sample."""
    column = arma.state_covariances(problem, phi, gamma)
    ar_lags, delta = problem.ar_lags, problem.delta
    p, lost = ar_lags[-1], len(delta) - 1
    stride = max(p + lost, problem.ma_lags[-1] + 1) + 1
    covariance = zeros(problem.space, stride * stride)
    for i in range(max(p - 1, problem.ma_lags[-1]), -1, -1):
        carried = phi[i + 1] * column[0] + column[i + 1]
        for j in range(i + 1):
            fresh = carried * phi[j + 1] + phi[i + 1] * column[j + 1] + theta[i] * theta[j]
            covariance[i * stride + j] = covariance[(i + 1) * stride + j + 1] + fresh

    effects = zeros(problem.space, (p + lost) * lost)  # of each value before the sample on each element of the state
    for before in range(lost):
        for shift in range(lost - before):
            weight = delta[before + shift + 1] * math.sqrt(problem.kappa)
            if weight != 0:
                effects[shift * lost + before] -= weight
                for lag in ar_lags:
                    effects[(shift + lag) * lost + before] += weight * phi[lag]
    for i in range(p + lost if lost else 0):
        for j in range(i + 1):
            total = covariance[i * stride + j]
            for before in range(min(lost, p + lost - i)):
                total += effects[i * lost + before] * effects[j * lost + before]
            covariance[i * stride + j] = total
    return Filter(arma.integrated(problem, phi), theta, zeros(problem.space, stride), covariance, column)


@borrowing
@subroutine
def advance(problem: Problem, coefficients: LanesArray, kalman: Filter, first: int, stop: int, errors: Array) -> Sums:
    """Filter rows `first` to `stop - 1`. Fills `errors`, if it has room, with the first lane's scaled innovations."""
    phi, theta, state, covariance, column = kalman
    rows, stride, narrowest = problem.table, len(state), problem.ma_lags[-1] + 1
    width, unchanged, updates = stride - 1, 0, 0
    squares = all_squares = logs = count = precision = lanes.full(0.0)
    product = squares + 1.0
    for t in range(first, stop):
        missing = math.isnan(rows[t, 0])
        steady = unchanged > stride and not missing
        if not steady:
            updates += stride * stride
            if updates > UPDATES_BETWEEN_SIGNALS:
                updates = 0
                check_signals()
            for i in range(stride):
                column[i] = covariance[i * stride]
            precision = 1.0 / column[0]
        variance, predicted = column[0], state[0]

        if missing:
            width, unchanged = stride - 1, 0
            for i in range(width):
                state[i] = state[i + 1] + phi[i + 1] * predicted
                carried = phi[i + 1] * variance + column[i + 1]
                for j in range(i + 1):
                    fresh = carried * phi[j + 1] + phi[i + 1] * column[j + 1] + theta[i] * theta[j]
                    covariance[i * stride + j] = covariance[(i + 1) * stride + j + 1] + fresh
            continue

        value = regression_error(rows, t, coefficients)
        error = value - predicted
        weighted = error * precision
        for i in range(stride - 1):
            state[i] = state[i + 1] + phi[i + 1] * value + column[i + 1] * weighted
        if not steady:
            for i in range(width):
                gain, noise = column[i + 1] * precision, theta[i]
                for j in range(i + 1):
                    known = covariance[(i + 1) * stride + j + 1] - gain * column[j + 1]
                    covariance[i * stride + j] = known + noise * theta[j]
            width = max(width - 1, narrowest)
            fall = (covariance[0] - variance) * precision
            unchanged = 0 if lanes.any_less(1e-31, fall * fall) else unchanged + 1

        square = lanes.where_less(0.0, variance, error * weighted, math.nan)
        all_squares += square
        squares += lanes.where_less(variance, DIFFUSE_VARIANCE, square, 0.0)
        count += lanes.where_less(variance, DIFFUSE_VARIANCE, 1.0, 0.0)
        product *= lanes.where_less(variance, DIFFUSE_VARIANCE, variance, 1.0)
        if lanes.any_less(1e100, product):
            logs += lanes.log(product)
            product = lanes.full(1.0)
        if len(errors):
            errors[t] = lanes.lane(error, 0) / math.sqrt(lanes.lane(variance, 0))
    return Sums(squares, logs + lanes.log(product), count, all_squares)
