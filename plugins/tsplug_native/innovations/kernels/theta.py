"""The recursions of the dynamic optimised Theta model (Fiorucci, Pellegrini, Louzada, Petropoulos and Koehler 2016).

The parameters are the first level, alpha, and the share of the linear trend that is kept, which is 1 - 1 / theta.
"""

import math
from typing import Any

import numpy as np

from tsplug import Array
from tsplug.jit import inlined, kernel
from tsplug_native import simplex
from tsplug_native.lanes import QUAD, Lanes, lane, load, quad, where_less

LOWEST_ALPHA, HIGHEST_ALPHA = 0.1, 0.99
MAX_EVALUATIONS = 1000
FORGOTTEN = 1e-100  # keeps a decaying weight above the smallest floats, on which arithmetic is slow

States = tuple[Lanes, Lanes, Lanes, Lanes, float]  # level, mean, slope, (1 - alpha) ** rows, rows


@inlined
def _forecast(alpha: Lanes, share: Lanes, states: States) -> Lanes:
    level, mean, slope, weight, rows = states
    intercept = mean - slope * ((rows + 1) / 2)
    return level + share * (weight * intercept + (1 - weight * (1 - alpha)) / alpha * slope)


@inlined
def _updated(alpha: Lanes, states: States, value: Lanes) -> States:
    level, mean, slope, weight, rows = states
    rows += 1
    slope = slope * ((rows - 2) / (rows + 1)) + (value - mean) * (6 * (rows > 1) / (rows * (rows + 1)))
    weight = weight * (1 - alpha) + FORGOTTEN
    return level + alpha * (value - level), mean + (value - mean) * (1 / rows), slope, weight, rows


@inlined
def _clipped(values: Lanes, low: float, high: float) -> Lanes:
    return where_less(values, low, low, min(values, high))


@inlined
def _evaluate(unscored: int, y: Array, points: Array, work: Array) -> Lanes:
    alpha = _clipped(load(points, 1, 0), LOWEST_ALPHA, HIGHEST_ALPHA)
    share = _clipped(load(points, 2, 0), 0.0, 1.0)
    # The distance past a bound counts a little, so that the search finds its way back.
    squares = (abs(alpha - load(points, 1, 0)) + abs(share - load(points, 2, 0))) * 1e-3
    zero = quad(0, 0, 0, 0)
    states = (load(points, 0, 0), zero, zero, zero + 1, 0.0)
    for row in range(len(y)):
        forecast = _forecast(alpha, share, states)
        error = zero if math.isnan(y[row]) else y[row] - forecast
        squares += error * error * (1.0 if row >= unscored else 0.0)
        states = _updated(alpha, states, forecast + error)
    return squares


@inlined
def _loss(unscored: int, rows: int, squares: Lanes, which: int, penalty: float) -> Any:
    return lane(squares, which)


_descend = simplex.minimiser(_evaluate, _loss)


@kernel
def minimise(y: Array, unscored: int, point: Array) -> None:
    """Move `point` to the least squares of the one-step errors after the `unscored` rows."""
    _descend(unscored, y, np.empty((0, QUAD)), point, MAX_EVALUATIONS, len(y))
    point[1], point[2] = min(max(point[1], LOWEST_ALPHA), HIGHEST_ALPHA), min(max(point[2], 0.0), 1.0)


@kernel
def run(point: Array, y: Array, origins: np.ndarray, innovations: Array, fitted: Array, paths: Array) -> None:
    """Fill `fitted`, and `paths` (origins, paths, h) with what the `innovations` lead to. The origins increase."""
    alpha, share, place = point[1], point[2], 0
    states = (point[0], 0.0, 0.0, 1.0, 0.0)
    for row in range(len(y) + 1):
        while place < len(origins) and origins[place] == row:
            for path in range(len(innovations)):
                ahead = states
                for step in range(innovations.shape[1]):
                    value = paths[place, path, step] = _forecast(alpha, share, ahead) + innovations[path, step]
                    ahead = _updated(alpha, ahead, value)
            place += 1
        if row < len(y):
            forecast = fitted[row] = _forecast(alpha, share, states)
            if not math.isnan(y[row]):
                states = _updated(alpha, states, y[row])
            elif states[4]:
                states = _updated(alpha, states, forecast)
