"""The recursions of Holt (1957) and Winters (1960). A gap moves the level by the trend, and nothing else.

A vector of states holds the level, the trend, and the seasons in the order of their use.
"""

import math

import numpy as np
from numpy.typing import NDArray

from tsplug import Array
from tsplug.jit import inlined, kernel, subroutine
from tsplug_native import lanes, lbfgsb
from tsplug_native.lanes import Lanes, LanesArray

Problem = tuple[Array, Array, bool, float]  # the series, the first states, whether the season multiplies, a scale


@inlined
def _forecast(level: Lanes, season: Lanes, multiplies: bool) -> Lanes:
    return level * season if multiplies else level + season


@inlined
def _updated(y: float, states: tuple[Lanes, ...], gains: tuple[Lanes, ...], multiplies: bool) -> tuple[Lanes, ...]:
    (level, trend, season), (alpha, beta, gamma) = states, gains
    new = alpha * (y / season if multiplies else y - season) + (1.0 - alpha) * (level + trend)
    seen = y / new if multiplies else y - new
    return new, beta * (new - level) + (1.0 - beta) * trend, gamma * seen + (1.0 - gamma) * season


@subroutine
def _squared_errors(problem: Problem, gains: LanesArray) -> Lanes:
    y, initial, multiplies, scale = problem
    period = len(initial) - 2
    seasons = lanes.zeros(period)
    for i in range(period):
        seasons[i] = initial[2 + i]
    level, trend, total, at = lanes.full(initial[0]), lanes.full(initial[1]), lanes.full(0.0), 0
    smoothing = gains[0], gains[1], gains[2]
    for value in y:
        if value == value:
            error = value - _forecast(level + trend, seasons[at], multiplies)
            total += error * error
            level, trend, seasons[at] = _updated(value, (level, trend, seasons[at]), smoothing, multiplies)
        else:
            level += trend
        at = at + 1 if at + 1 < period else 0
    return scale * total


_minimise = lbfgsb.minimiser(_squared_errors)


@kernel
def descend(problem: Problem, gains: Array, free: NDArray[np.intp]) -> float:
    """The scaled squared error, after the `gains` at the places `free` have moved to its minimum."""
    return _minimise(problem, gains, free)


@kernel
def smooth(y: Array, states: Array, multiplies: bool, gains: Array) -> Array:
    """The one-step forecast, the level, the trend and the season before each row, and on for a cycle after the last."""
    period = len(states) - 2
    found = np.full((4, len(y) + period), np.nan)
    fitted, seasons, level, trend = found[0], found[3], states[0], states[1]
    for i in range(period):
        seasons[i] = states[2 + i]
    for t in range(len(y) + 1):
        fitted[t], found[1, t], found[2, t] = _forecast(level + trend, seasons[t], multiplies), level, trend
        if t < len(y) and math.isnan(y[t]):
            level, seasons[t + period] = level + trend, seasons[t]
        elif t < len(y):
            smoothing = gains[0], gains[1], gains[2]
            level, trend, seasons[t + period] = _updated(y[t], (level, trend, seasons[t]), smoothing, multiplies)
    return found


@kernel
def paths(states: Array, multiplies: bool, gains: Array, innovations: Array) -> Array:
    found, period = np.empty(innovations.shape), len(states) - 2
    for path in range(len(innovations)):
        level, trend, seasons = states[0], states[1], states[2:].copy()
        for t in range(innovations.shape[1]):
            at, smoothing = t % period, (gains[0], gains[1], gains[2])
            y = found[path, t] = _forecast(level + trend, seasons[at], multiplies) + innovations[path, t]
            level, trend, seasons[at] = _updated(y, (level, trend, seasons[at]), smoothing, multiplies)
    return found


@kernel
def moments(
    smoothed: Array,
    multiplies: bool,
    gains: Array,
    period: int,
    origins: NDArray[np.intp],
    gaps: NDArray[np.intp],
    h: int,
) -> Array:
    """The means and the variances, over that of one step (Yar and Chatfield 1990; Chatfield and Yar 1991).

    Each forecast starts from before the `gaps` rows that are missing at its origin.
    """
    alpha, beta, gamma = gains[0], gains[1], gains[2]
    found = np.empty((2, len(origins), h))
    for place in range(len(origins)):
        origin = origins[place] - gaps[place]
        level, trend, seasons = smoothed[1, origin], smoothed[2, origin], smoothed[3, origin : origin + period]
        by_lag = np.zeros(period if multiplies else 1)  # the squared weights of the errors, by their lag in the cycle
        for j in range(gaps[place] + h):
            weight = alpha * (1 + j * beta) + (j % period == 0) * gamma * (1 - alpha) if j else 1.0
            by_lag[j % len(by_lag)] += weight * weight
            season, variance = seasons[j % period], by_lag[0]
            for lag in range(1, min(len(by_lag), j + 1)):
                variance += by_lag[lag] * (season / seasons[(j - lag) % period]) ** 2
            step = max(j - gaps[place], 0)
            found[0, place, step] = _forecast(level + (j + 1) * trend, season, multiplies)
            found[1, place, step] = variance
    return found
