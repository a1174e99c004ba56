"""The sums of squares of a series, in time proportional to its length times the order."""

import math
from typing import NamedTuple

import numpy as np

from tsplug import Array
from tsplug.jit import borrowing, inlined, subroutine
from tsplug_native import lanes
from tsplug_native.arima import arma
from tsplug_native.arima.problem import DIFFUSE_VARIANCE, NEAR, Indices, Problem, regression_error
from tsplug_native.lanes import Lanes, LanesArray

STEPS_BETWEEN_CHECKS = 32

# What the rows so far predict of the next NEAR. Each step waits for it, and registers are quicker than the ring.
Near = tuple[Lanes, Lanes, Lanes, Lanes, Lanes]


class Sums(NamedTuple):
    """Over the observations that count: squared scaled innovations, log innovation variances, and their number."""

    squares: Lanes
    logs: Lanes
    count: Lanes
    all_squares: Lanes  # with the diffuse observations too


@subroutine
def _ring(longest_lag: int) -> LanesArray:
    """Holds at `t & (len - 1)` the part of a later row t that the rows so far predict."""
    length = 2
    while length <= longest_lag:
        length *= 2
    return lanes.zeros(length)


@borrowing
@inlined
def _moved_on(near: Near, ahead: LanesArray, t: int) -> Near:
    """The parts of the rows after row t, given those from row t on. The farthest leaves the ring."""
    place = (t + NEAR) & (len(ahead) - 1)
    part, ahead[place] = ahead[place], 0.0
    return near[1], near[2], near[3], near[4], part


@borrowing
@inlined
def _with_effect(near: Near, weights: LanesArray, value: Lanes) -> Near:
    return (
        near[0] + weights[1] * value,
        near[1] + weights[2] * value,
        near[2] + weights[3] * value,
        near[3] + weights[4] * value,
        near[4] + weights[5] * value,
    )


@borrowing
@inlined
def _passed_on(near: Near, ahead: LanesArray, t: int, lags: Indices, weights: LanesArray, value: Lanes) -> Near:
    """Add the effect of row t's `value` to the `near` rows, and to the later ones at `lags` after it."""
    for term in range(len(lags) - 1, 0, -1):
        lag = lags[np.uintp(term)]  # an unsigned index is not tested for wrapping around
        if lag <= NEAR:
            break
        ahead[(t + lag) & (len(ahead) - 1)] += weights[lag] * value
    return _with_effect(near, weights, value)


@subroutine
def conditional_sums(
    problem: Problem, coefficients: LanesArray, phi: LanesArray, theta: LanesArray, errors: Array
) -> Sums:
    """The conditional sum of squares (Box and Jenkins 1970). Fills `errors`, if it has room, from the first lane.

    As in R, a gap spoils the errors within the AR's reach and, with MA terms, all later ones.
    """
    rows, ar_lags, ma_lags = problem.differenced, problem.ar_lags, problem.ma_lags
    lost, reach = len(problem.delta) - 1, ar_lags[-1]
    ahead = _ring(max(reach, ma_lags[-1]))
    squares = lanes.full(0.0)
    near = (squares, squares, squares, squares, squares)
    count, usable_from = 0, lost + reach
    for t in range(lost, len(rows)):
        value = regression_error(rows, t, coefficients)
        if math.isnan(rows[np.uintp(t), 0]):
            value, usable_from = lanes.full(0.0), t + reach + 1 if len(ma_lags) == 1 else len(rows)
        error = value - near[0]
        near = _passed_on(_moved_on(near, ahead, t), ahead, t, ar_lags, phi, value)
        if t >= usable_from:
            near = _passed_on(near, ahead, t, ma_lags, theta, error)
            squares += error * error
            count += 1
            if len(errors):
                errors[t] = lanes.lane(error, 0)
    return Sums(squares, lanes.full(0.0), lanes.full(float(count)), squares)


@subroutine
def exact_sums(
    problem: Problem, coefficients: LanesArray, phi: LanesArray, gamma: LanesArray, gains: LanesArray
) -> Sums:
    """R's likelihood for a series with no gaps, by the Chandrasekhar recursions (Morf, Sidhu and Kailath 1974).

    R's start makes the first rows z noisy observations of the process, which the recursions cannot begin with.
    But a stationary process reads the same backwards, so they run from the last row down to z, and
    p(rest | z) = p(rest) p(z | rest) / p(z). `gains` starts as the state covariances, and is overwritten.
    """
    rows, ar_lags, ma_lags = problem.differenced, problem.ar_lags, problem.ma_lags
    p, q, lost = ar_lags[-1], ma_lags[-1], len(problem.delta) - 1
    ahead, change = _ring(max(p, q)), lanes.zeros(len(phi))
    wrap, last = len(ahead) - 1, len(rows) - 1
    variance = gamma[0]
    for lag in range(1, max(p, q) + 1):
        change[lag] = gains[lag] + variance * phi[lag]

    squares = logs = lanes.full(0.0)
    near = (squares, squares, squares, squares, squares)
    product, precision, steady = squares + 1.0, squares, False
    for t in range(len(rows) - lost):
        value = regression_error(rows, last - t, coefficients)
        error = value - near[0]
        near = _passed_on(_moved_on(near, ahead, t), ahead, t, ar_lags, phi, value)
        product *= variance
        if steady:
            weighted = error * precision
            near = _passed_on(near, ahead, t, ma_lags, gains, weighted)
        else:
            precision = lanes.where_less(0.0, variance, 1.0 / variance, math.nan)
            weighted, reflection = error * precision, change[1] * precision
            variance -= reflection * change[1]
            width = max(q, p - 1 - t)
            gains[width + 1] = 0.0
            near = _with_effect(near, gains, weighted)
            for lag in range(1, width + 1):
                gain, shifted = gains[lag], change[lag + 1]
                if lag > NEAR:
                    ahead[(t + lag) & wrap] += gain * weighted
                gains[lag] = gain - reflection * shifted
                change[lag] = shifted - reflection * gain
            change[width + 1] = 0.0
        squares += error * weighted
        if t % STEPS_BETWEEN_CHECKS == STEPS_BETWEEN_CHECKS - 1:
            steady = steady or (t > p and _died_out(change, q))
            if lanes.any_less(1e100, product):
                logs += lanes.log(product)
                product = lanes.full(1.0)

    count = lanes.full(float(len(rows) - lost))
    if lost == 0:
        return Sums(squares, logs + lanes.log(product), count, squares)

    gains[0], kappa = variance, problem.kappa
    errors, covariance = lanes.zeros(lost), lanes.zeros(lost * lost)
    noise = arma.integrated(phi, ar_lags, problem.delta)
    noise[0] = -1.0
    for i in range(lost):
        t = len(rows) - lost + i
        value = regression_error(rows, last - t, coefficients)
        errors[i] = value - near[0]
        near = _passed_on(_moved_on(near, ahead, t), ahead, t, ar_lags, phi, value)
        gain, shifted, spread = gains[i] / variance, change[i] / variance, kappa * noise[i]
        for j in range(i + 1):
            above = covariance[(i - 1) * lost + j - 1] if j else 0.0
            covariance[i * lost + j] = above + gain * gains[j] - shifted * change[j] + spread * noise[j]
    given_rest, determinant_given_rest, _ = _eliminate(covariance, errors, kappa, 0.0)

    delta = problem.delta
    for lag in range(lost):
        errors[lag] = regression_error(rows, lag, coefficients)
        prior = 0.0
        for i in range(lost - 1, lag - 1, -1):
            prior += kappa * delta[i + 1] * delta[i + 1 - lag]
            covariance[i * lost + i - lag] = gamma[lag] + prior
    alone, determinant_alone, diffuse = _eliminate(covariance, errors, kappa, DIFFUSE_VARIANCE)

    counted = float(lost) - diffuse
    logs += lanes.log(product * determinant_given_rest / determinant_alone) + counted * math.log(kappa)
    return Sums(squares + (given_rest - alone), logs, count + counted, squares + given_rest)


@subroutine
def _died_out(change: LanesArray, width: int) -> bool:
    """Whether the gains have stopped changing, which they do by the square of `change`."""
    size = lanes.full(0.0)
    for lag in range(1, width + 1):
        square = change[lag] * change[lag]
        size += square
        change[lag] = lanes.where_less(square, 1e-100, 0.0, change[lag])  # subnormal numbers are slow
    return not lanes.any_less(1e-18, size)


@borrowing
@subroutine
def _eliminate(covariance: LanesArray, errors: LanesArray, unit: float, floor: float) -> tuple[Lanes, Lanes, Lanes]:
    """Cholesky's method in place. Over the innovations whose variance passes `floor`: the sum of their scaled
    squares, the product of their variances in `unit`s, and their number.
    """
    size = len(errors)
    squares = count = lanes.full(0.0)
    determinant = squares + 1.0
    for j in range(size):
        variance = covariance[j * size + j]
        precision = lanes.where_less(0.0, variance, 1.0 / variance, math.nan)
        for i in range(j + 1, size):
            covariance[j * size + i] = covariance[i * size + j]
            weight = covariance[i * size + j] * precision
            errors[i] -= weight * errors[j]
            for k in range(j + 1, i + 1):
                covariance[i * size + k] -= weight * covariance[j * size + k]
        counts = lanes.where_less(variance, floor, 0.0, 1.0)
        squares += counts * errors[j] * errors[j] * precision
        determinant *= lanes.where_less(variance, floor, 1.0, variance * (1 / unit))
        count += counts
    return squares, determinant, count
