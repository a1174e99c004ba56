"""What gaps add to the variance of forecast errors, since the states drift unobserved through each.

The covariance of the states' errors follows the linear model (Hyndman, Koehler, Ord and Snyder 2008, chapters 6 and
12), which holds to first order for the relative errors of the others.
"""

import math

import numpy as np

from tsplug import Array
from tsplug.jit import kernel, subroutine
from tsplug_native.ets.form import Smoothing

LEVEL, GROWTH, FIRST_SEASON = range(3)


@kernel
def variance_inflation(smoothing: Smoothing, period: int, y: Array, origins: np.ndarray, h: int) -> tuple[Array, Array]:
    """The variances of the one-step errors along `y`, and of the `h` forecasts from each of the increasing `origins`,
    as multiples of what they would be with no gap.
    """
    alpha, beta, gamma, phi = smoothing
    size = FIRST_SEASON + period
    covariance, column = np.zeros((size, size)), np.empty(size)
    one_step, ahead = np.ones(len(y)), np.ones((len(origins), h))
    reached, begun = 0, False
    for t in range(len(y) + 1):
        while reached < len(origins) and origins[reached] == t:
            _inflation_ahead(smoothing, period, covariance, t, ahead[reached])
            reached += 1
        if t == len(y):
            break
        missing = math.isnan(y[t])
        begun |= not missing
        if not begun:  # the initial states are fitted to the first values, however late those come
            continue
        for i in range(size):
            covariance[LEVEL, i] += phi * covariance[GROWTH, i]
            covariance[GROWTH, i] *= phi
        season = FIRST_SEASON + t % period
        for i in range(size):
            covariance[i, LEVEL] += phi * covariance[i, GROWTH]
            covariance[i, GROWTH] *= phi
            column[i] = covariance[i, LEVEL] + covariance[i, season]
        excess = column[LEVEL] + column[season]
        one_step[t] += excess
        gains = ((LEVEL, alpha), (GROWTH, beta), (season, gamma))
        for i, gain in gains:
            for j, other in gains:
                covariance[i, j] += gain * other * (1.0 if missing else excess)
            for j in range(0 if missing else size):
                covariance[i, j] -= gain * column[j]
                covariance[j, i] -= gain * column[j]
    return one_step, ahead


@subroutine
def _inflation_ahead(smoothing: Smoothing, period: int, covariance: Array, origin: int, inflation: Array) -> None:
    alpha, beta, gamma, phi = smoothing
    usual, span = 1.0, 0.0
    for step in range(len(inflation)):
        span = phi * (1 + span)
        weights = ((LEVEL, 1.0), (GROWTH, span), (FIRST_SEASON + (origin + step) % period, 1.0))
        for i, weight in weights:
            for j, other in weights:
                inflation[step] += weight * other * covariance[i, j] / usual
        usual += (alpha + beta * span + gamma * ((step + 1) % period == 0)) ** 2
