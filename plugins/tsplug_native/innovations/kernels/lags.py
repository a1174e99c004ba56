"""The recursion of an autoregression on some lags."""

import math

import numpy as np

from tsplug import Array
from tsplug.jit import inlined, kernel


@inlined
def _forecast(constant: float, lags: np.ndarray, weights: Array, values: Array, row: int) -> float:
    for i in range(len(lags)):
        constant += weights[i] * values[row - lags[i]]
    return constant


@kernel
def run(
    constant: float,
    lags: np.ndarray,
    weights: Array,
    y: Array,
    origins: np.ndarray,
    innovations: Array,
    fitted: Array,
    paths: Array,
) -> None:
    """Fill `fitted`, the gaps of `y`, and `paths` (origins, paths, h). The lags increase."""
    reach, h = lags[-1], innovations.shape[1]
    for row in range(len(y)):
        fitted[row] = _forecast(constant, lags, weights, y, row) if row >= reach else math.nan
        if math.isnan(y[row]) and row:
            y[row] = y[row - 1] if math.isnan(fitted[row]) else fitted[row]
    ahead = np.empty(reach + h)
    for place in range(len(origins)):
        if not reach <= origins[place] <= len(y):
            continue
        for i in range(reach):
            ahead[i] = y[origins[place] - reach + i]
        for path in range(len(innovations)):
            for step in range(h):
                value = _forecast(constant, lags, weights, ahead, reach + step) + innovations[path, step]
                paths[place, path, step] = ahead[reach + step] = value
