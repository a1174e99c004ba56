"""The recursions that turn a series into its innovations, in place."""

import math

import numpy as np

from tsplug.jit import borrowing, subroutine
from tsplug_native import lanes
from tsplug_native.arima import workspace
from tsplug_native.arima.abridgement import END
from tsplug_native.arima.problem import Indices, Problem
from tsplug_native.lanes import Lanes, LanesArray

STEPS_BETWEEN_CHECKS = 32


@borrowing
@subroutine
def without_ar(problem: Problem, coefficients: LanesArray, phi: LanesArray, skipped: int, direction: int) -> LanesArray:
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
def remove_ma(values: LanesArray, start: int, stop: int, theta: LanesArray, ma_lags: Indices) -> Lanes:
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
def until_steady(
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
