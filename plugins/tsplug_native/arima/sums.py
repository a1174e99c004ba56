"""The sums of squares of a series, in time proportional to its length times the order.

`skipped` is the number of rows in the middle that `abridgement` stands in for. The sums are NaN where it cannot.
"""

import math
from typing import NamedTuple

from tsplug import Array
from tsplug.jit import borrowing, subroutine
from tsplug_native import lanes
from tsplug_native.arima import arma, workspace
from tsplug_native.arima.abridgement import END, omitted_squares
from tsplug_native.arima.problem import DIFFUSE_VARIANCE, Problem, regression_error
from tsplug_native.arima.recursions import remove_ma, until_steady, without_ar
from tsplug_native.arima.workspace import zeros
from tsplug_native.lanes import Lanes, LanesArray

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
    values, margin = without_ar(problem, coefficients, phi, skipped, 1), problem.lags
    start, length = len(problem.delta) - 1, len(problem.differenced) - skipped
    squares, count = lanes.full(0.0), skipped
    while start < length:
        stop = length if problem.complete else start
        while stop < length and not math.isnan(problem.differenced[stop, 0]):
            stop += 1
        start = min(start + problem.ar_lags[-1], stop)
        squares += remove_ma(values, margin + start, margin + stop, theta, problem.ma_lags)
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
    values, length = without_ar(problem, coefficients, phi, skipped, -1), len(problem.differenced) - lost - skipped
    gains, change = arma.state_covariances(problem, phi, gamma), zeros(space, problem.lags)
    done, squares, logs, product = until_steady(problem, values, length, phi, gains, change)
    variance, end = gains[0], margin + length
    if done < length + skipped:
        theta, precision = zeros(space, problem.lags), 1.0 / variance
        for lag in problem.ma_lags:
            theta[lag] = gains[lag] * precision
        squares += precision * remove_ma(values, margin + done, end, theta, problem.ma_lags)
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
