"""The kernel that gives residuals and forecasts."""

import math

import numpy as np

from tsplug import Array
from tsplug.jit import borrowing, kernel, rolled, subroutine
from tsplug_native import lanes
from tsplug_native.arima import arma, kalman
from tsplug_native.arima.problem import Given, Indices, in_every_lane, problem_of
from tsplug_native.arima.sums import conditional_sums


@rolled
@kernel
def filter_and_forecast(
    orders: tuple[int, ...],
    given: Given,
    coefficients: Array,
    origins: Indices,
    h: int,
    errors: Array,
    conditional_errors: bool,
) -> Array:
    """The means and the unit standard errors of the regression error after each origin, as (2, origins, h).

    Fills `errors`, if it has room, up to the last origin.
    """
    problem, points = problem_of(orders, given), in_every_lane(coefficients)
    phi, theta = arma.polynomials(problem, points)
    forecasts = np.empty((2, len(origins), h))
    if conditional_errors:
        conditional_sums(problem, points, phi, theta, 0, errors)
        return forecasts

    running = kalman.start_filter(problem, phi, theta, arma.covariances_for(problem, phi, theta))
    stride = len(running.state)
    ar, weights, psi = np.empty(stride), np.empty(h), np.empty(h)
    for lag in range(stride):
        ar[lag] = lanes.lane(running.phi[lag], 0)
    for step in range(h):
        weights[step] = step == 0
        psi[step] = lanes.lane(theta[step], 0) if step < stride else 0.0
    _integrate(ar, weights)
    _integrate(ar, psi)

    reached = 0
    for row in range(len(origins)):
        kalman.advance(problem, points, running, reached, origins[row], errors)
        reached = origins[row]
        means, noise = forecasts[0, row], 0.0
        for step in range(h):
            means[step] = lanes.lane(running.state[min(step, stride - 1)], 0)
            variance = noise
            for i in range(min(step + 1, stride - 1)):
                total = 0.5 * lanes.lane(running.covariance[i * stride + i], 0) * weights[step - i]
                for j in range(i):
                    total += lanes.lane(running.covariance[i * stride + j], 0) * weights[step - j]
                variance += 2 * total * weights[step - i]
            forecasts[1, row, step] = math.sqrt(variance)
            noise += psi[step] * psi[step]
        _integrate(ar, means)
    return forecasts


@borrowing
@subroutine
def _integrate(ar: Array, values: Array) -> None:
    """Run the AR recursion, driven by `values`, in place."""
    for step in range(len(values)):
        for lag in range(1, min(step + 1, len(ar))):
            values[step] += ar[lag] * values[step - lag]
