"""The sums of squares of a series, in time proportional to its length times the order.

`skipped` is the number of rows in the middle that `abridgement` stands in for. The sums are NaN where it cannot.
"""

import math
from typing import NamedTuple

import numpy as np

from tsplug import Array
from tsplug.jit import borrowing, subroutine
from tsplug_native import lanes
from tsplug_native.arima import arma, workspace
from tsplug_native.arima.abridgement import END, omitted_squares
from tsplug_native.arima.problem import DIFFUSE_VARIANCE, Indices, Problem, regression_error
from tsplug_native.arima.workspace import zeros
from tsplug_native.lanes import Lanes, LanesArray

STEPS_BETWEEN_CHECKS = 32
EXPLOSIVE = 1e100  # a growth over the two ends that would overflow over the whole series


class Sums(NamedTuple):
    """Over the observations that count: squared scaled innovations, log innovation variances, and their number."""

    squares: Lanes
    logs: Lanes
    count: Lanes
    all_squares: Lanes  # with the diffuse observations too


@borrowing
@subroutine
def conditional_sums(
    problem: Problem, coefficients: LanesArray, phi: LanesArray, theta: LanesArray, skipped: int, errors: Array
) -> Sums:
    """The conditional sum of squares (Box and Jenkins 1970). Fills `errors`, if it has room, from the first lane.

    As in R, a gap spoils the errors within the AR's reach and, with MA terms, all later ones.
    """
    values, margin = _without_ar(problem, coefficients, phi, skipped, 1), problem.lags
    start, length = len(problem.delta) - 1, len(problem.differenced) - skipped
    squares, count = lanes.full(0.0), skipped
    while start < length:
        stop = length if problem.complete else start
        while stop < length and not math.isnan(problem.differenced[stop, 0]):
            stop += 1
        start = min(start + problem.ar_lags[-1], stop)
        squares += _remove_ma(values, margin + start, margin + stop, theta, problem.ma_lags)
        count += stop - start
        for t in range(start, min(stop, len(errors))):
            errors[t] = lanes.lane(values[margin + t], 0)
        start = stop + 1 if len(problem.ma_lags) == 1 else length
    if skipped:
        whole = squares + omitted_squares(problem, coefficients, phi, theta)
        squares = lanes.where_less(squares, EXPLOSIVE * problem.omitted[0, 0], whole, math.inf)
    return Sums(squares, lanes.full(0.0), lanes.full(float(count)), squares)


@borrowing
@subroutine
def exact_sums(problem: Problem, coefficients: LanesArray, phi: LanesArray, gamma: LanesArray, skipped: int) -> Sums:
    """R's likelihood for a series with no gaps.

    R's start makes the first rows z noisy observations of the process, which the recursions cannot begin with.
    But a stationary process reads the same backwards, so they run from the last row down to z, and
    p(rest | z) = p(rest) p(z | rest) / p(z).
    """
    space, delta, kappa, margin = problem.space, problem.delta, problem.kappa, problem.lags
    lost = len(delta) - 1
    values, length = _without_ar(problem, coefficients, phi, skipped, -1), len(problem.differenced) - lost - skipped
    gains, change = arma.state_covariances(problem, phi, gamma), zeros(space, problem.lags)
    done, squares, logs, product = _until_steady(problem, values, length, phi, gains, change)
    variance, end = gains[0], margin + length
    if done < length + skipped:
        theta, precision = zeros(space, problem.lags), 1.0 / variance
        for lag in problem.ma_lags:
            theta[lag] = gains[lag] * precision
        squares += precision * _remove_ma(values, margin + done, end, theta, problem.ma_lags)
        logs += (length + skipped - done) * lanes.log(variance)
        if skipped:
            squares += precision * omitted_squares(problem, coefficients, phi, theta) if done < END else math.nan
        for lag in problem.ma_lags:
            for t in range(end, end + min(lag, lost)):
                values[t] -= theta[lag] * values[t - lag]
    count = lanes.full(float(length + skipped))
    if lost == 0:
        return Sums(squares, logs + lanes.log(product), count, squares)

    errors, covariance = lanes.part(values, end, lost), workspace.empty(space, lost * lost)
    noise = arma.integrated(problem, phi)
    noise[0] = -1.0
    for i in range(lost):
        gain, shifted, spread = gains[i] / variance, change[i] / variance, kappa * noise[i]
        for j in range(i + 1):
            above = covariance[(i - 1) * lost + j - 1] if j else 0.0
            covariance[i * lost + j] = above + gain * gains[j] - shifted * change[j] + spread * noise[j]
    given_rest, determinant_given_rest, _ = _eliminate(covariance, errors, kappa, 0.0)

    for lag in range(lost):
        errors[lag] = regression_error(problem.differenced, lag, coefficients)
        prior = 0.0
        for i in range(lost - 1, lag - 1, -1):
            prior += kappa * delta[i + 1] * delta[i + 1 - lag]
            covariance[i * lost + i - lag] = gamma[lag] + prior
    alone, determinant_alone, diffuse = _eliminate(covariance, errors, kappa, DIFFUSE_VARIANCE)

    counted = float(lost) - diffuse
    logs += lanes.log(product * determinant_given_rest / determinant_alone) + counted * math.log(kappa)
    return Sums(squares + (given_rest - alone), logs, count + counted, squares + given_rest)


@borrowing
@subroutine
def _without_ar(
    problem: Problem, coefficients: LanesArray, phi: LanesArray, skipped: int, direction: int
) -> LanesArray:
    """The regression errors less their AR terms, forwards (1) or backwards (-1), between margins of `problem.lags`."""
    rows, margin, ar_lags = problem.differenced, problem.lags, problem.ar_lags
    length, head = len(rows) - skipped, len(problem.delta) - 1 + END
    values = workspace.empty(problem.space, length + 2 * margin)
    for t in range(margin):
        values[t] = values[margin + length + t] = 0.0
    first = margin if direction > 0 else margin + length - 1
    for t in range(length):
        values[first + direction * t] = rows[np.uintp(t if t < head else t + skipped), 0]
    for column in range(1, rows.shape[1]):
        slope = coefficients[len(coefficients) - rows.shape[1] + column]
        for t in range(length):
            values[first + direction * t] -= rows[np.uintp(t if t < head else t + skipped), column] * slope
    # Four rows share each weight, and the last come first so that no row is overwritten before it is used.
    for t in range(margin + length - 4, margin - 4 if len(ar_lags) > 1 else margin + length, -4):
        a, b, c, d = values[t], values[t + 1], values[t + 2], values[t + 3]
        for term in range(1, len(ar_lags)):
            lag = ar_lags[np.uintp(term)]  # an unsigned index is not tested for wrapping around
            weight, at = phi[lag], t - lag
            a, b = a - weight * values[at], b - weight * values[at + 1]
            c, d = c - weight * values[at + 2], d - weight * values[at + 3]
        values[t], values[t + 1], values[t + 2], values[t + 3] = a, b, c, d
    return values


@borrowing
@subroutine
def _remove_ma(values: LanesArray, start: int, stop: int, theta: LanesArray, ma_lags: Indices) -> Lanes:
    """Replace the values by their errors, taking those before `start` as zero. Returns the sum of their squares."""
    for t in range(start - ma_lags[-1], start):
        values[t] = 0.0
    far = 1
    while far < len(ma_lags) and ma_lags[far] <= 2:
        far += 1
    # Each step waits for the last two errors, and registers are quicker than memory.
    squares = last = before = lanes.full(0.0)
    first, second = theta[1], theta[2]
    for t in range(start, stop):
        error = values[t]
        for term in range(far, len(ma_lags)):
            lag = ma_lags[np.uintp(term)]
            error -= theta[lag] * values[t - lag]
        before, last = last, error - second * before - first * last
        values[t] = last
        squares += last * last
    return squares


@borrowing
@subroutine
def _until_steady(
    problem: Problem, values: LanesArray, length: int, phi: LanesArray, gains: LanesArray, change: LanesArray
) -> tuple[int, Lanes, Lanes, Lanes]:
    """The Chandrasekhar recursions (Morf, Sidhu and Kailath 1974), for as long as the gains change.

    `gains` starts as the state covariances, of which the first is the variance. Each row's effects are taken from the
    later `values`. Returns the rows done, their scaled squares, and their variances as a log and a product.
    """
    p, q, variance = problem.ar_lags[-1], problem.ma_lags[-1], gains[0]
    # Two rows a pass halve the trips to memory. An odd length begins with a row of the margin, which changes nothing.
    t = -(length % 2)
    for lag in range(1, max(p, q) + 1):
        change[lag - t] = gains[lag] + variance * phi[lag]
    squares = logs = lanes.full(0.0)
    product, least = 1.0 / variance if t else squares + 1.0, variance
    while t < length:
        at, width = problem.lags + t, max(max(q, 1), p - 1 - t)
        gains[width + 1] = change[width + 2] = 0.0
        error, precision = values[at], 1.0 / variance
        weighted, reflection = error * precision, change[1] * precision
        squares += error * weighted
        # Written so that the second division need not wait for the first.
        variances = (variance - change[1]) * (variance + change[1])
        halfway = variances * precision
        product, least = product * variances, min(least, min(variance, halfway))

        error, precision = values[at + 1] - gains[1] * weighted, variance / variances
        next_gain, shifted = gains[1] - reflection * change[2], change[2] - reflection * gains[1]
        next_weighted, next_reflection = error * precision, shifted * precision
        squares += error * next_weighted
        variance = halfway - next_reflection * shifted
        for lag in range(2, width + 2):
            gain, shifted = gains[lag], change[lag + 1]
            values[at + lag] = values[at + lag] - gain * weighted - next_gain * next_weighted
            gain, shifted = gain - reflection * shifted, shifted - reflection * gain
            gains[lag - 1] = next_gain - next_reflection * shifted
            change[lag - 1] = shifted - next_reflection * next_gain
            next_gain = gain
        change[width + 1] = 0.0
        t += 2
        due = t & (STEPS_BETWEEN_CHECKS - 2) == 0
        if due and lanes.any_less(1e100, product):
            logs += lanes.log(product)
            product = lanes.full(1.0)
        if t > p and (due or q == 0) and _died_out(change, q):
            break
    gains[0] = variance
    return t, lanes.where_less(0.0, least, squares, math.nan), logs, product


@borrowing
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
